//! Which words are near a word of a question?
//!
//! People seldom ask in the words that they told it in. The built-in model has a vector for each whole word that it
//! knows, and "purchased" lies near "bought" there. So an answer about "my parent" may speak of a mother.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use stillso_simd::{byte_distances, byte_products, dot};

use super::corpus::best_first;
use super::query::unit;
use crate::model::Result;
use crate::providers::{MiniLm, WIDTH};
use crate::text::terms::{Term, TermMap, hash, term};

/// Words at this cosine are unrelated, and at the next as good as the same.
const UNRELATED: f32 = 0.25;
const ALIKE: f32 = 0.8;
/// How many near words one word has at most.
const NEAREST: usize = 64;
/// How many words' lists are kept. Questions are the callers' to invent, so the cache needs an end.
const KEPT_WORDS: usize = 4096;
/// The mean of all vectors is taken from every so manyth.
const SAMPLED: usize = 16;

/// Terms, each with how well it stands in for a word, from 0 to 1.
pub(crate) type Near = Arc<[(Term, f32)]>;

#[derive(Default)]
pub(crate) struct Lexicon {
    table: OnceLock<Table>,
    known: Mutex<TermMap<Near>>,
}

/// The model's own bytes are compared where they lie, so that a new process need not lay them out again.
struct Table {
    /// What all vectors have in common, which would make any two words look alike.
    mean: Vec<f32>,
    /// For each token, one over its distance from that, or 0 if it is no whole word.
    scales: Vec<f32>,
}

impl Lexicon {
    pub fn near(&self, model: &MiniLm, word: &str) -> Result<Near> {
        if let Some(known) = self.known.lock().get(&hash([word])) {
            return Ok(known.clone());
        }
        let table = match self.table.get() {
            Some(table) => table,
            None => Table::new(model).map(|table| self.table.get_or_init(|| table))?,
        };
        let tokens: Vec<_> = model
            .spell(word)?
            .into_iter()
            .flat_map(|it| it.tokens)
            .collect();
        let bytes = model.token_bytes()?;
        let own = mean_of(bytes, &tokens).into_iter().zip(&table.mean);
        let direction = unit(&own.map(|(own, mean)| own - mean).collect::<Vec<_>>());
        let (mut products, common) = (vec![0.0; table.scales.len()], dot(&direction, &table.mean));
        byte_products(bytes, &direction, &mut products);
        let cosines = products
            .iter()
            .zip(&table.scales)
            .map(|(product, scale)| (product - common) * scale);
        let related = cosines
            .zip(0..)
            .filter(|it| it.0 > UNRELATED && !tokens.is_empty());
        let strength = |cosine: f32| ((cosine - UNRELATED) / (ALIKE - UNRELATED)).min(1.0);
        let near: Near = best_first(related.collect(), i64::from)
            .filter_map(|(cosine, token)| {
                Some((
                    term(&model.whole_word(token as u32).ok()??)?,
                    strength(cosine),
                ))
            })
            .take(NEAREST)
            .collect();
        let mut known = self.known.lock();
        if known.len() >= KEPT_WORDS {
            known.clear();
        }
        known.insert(hash([word]), near.clone());
        Ok(near)
    }

    /// Forgets which words were asked for.
    pub fn clear(&self) {
        self.known.lock().clear();
    }
}

impl Table {
    fn new(model: &MiniLm) -> Result<Self> {
        let (bytes, mut words) = (model.token_bytes()?, Vec::new());
        let count = bytes.len() / WIDTH;
        for token in 0..count as u32 {
            words.extend(model.whole_word(token)?.map(|_| token));
        }
        let sample: Vec<_> = words.iter().copied().step_by(SAMPLED).collect();
        let (mean, mut distances, mut scales) =
            (mean_of(bytes, &sample), vec![0.0; count], vec![0.0; count]);
        byte_distances(bytes, &mean, &mut distances);
        for token in words {
            scales[token as usize] = distances[token as usize].sqrt().recip();
        }
        Ok(Self { mean, scales })
    }
}

fn mean_of(bytes: &[u8], tokens: &[u32]) -> Vec<f32> {
    let mut sum = vec![0.0; WIDTH];
    for row in tokens
        .iter()
        .filter_map(|&token| bytes.as_chunks::<WIDTH>().0.get(token as usize))
    {
        sum.iter_mut()
            .zip(row)
            .for_each(|(sum, &byte)| *sum += f32::from(byte));
    }
    sum.iter()
        .map(|sum| sum / tokens.len().max(1) as f32)
        .collect()
}
