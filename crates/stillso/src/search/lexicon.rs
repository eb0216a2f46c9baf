//! Which words are near a word of a question?
//!
//! People seldom ask in the words that they told it in. The built-in model has a vector for each whole word that it
//! knows, and "purchased" lies near "bought" there. Looking those up in an index's postings finds a paraphrase
//! without a vector for each stored word.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use stillso_simd::scale_by_products;

use super::corpus::best_first;
use super::query::unit;
use crate::model::{Result, Vector};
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

struct Table {
    /// What all vectors have in common, which would make any two words look alike.
    mean: Vec<f32>,
    terms: Vec<Term>,
    matrix: Vec<i8>,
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
        let vector = centred(&model.look_up(&tokens)?, &table.mean);
        let values: Vec<_> = vector.values.iter().map(|&value| value.into()).collect();
        let mut cosines: Vec<_> = table.scales.iter().map(|it| it * vector.scale).collect();
        scale_by_products(&table.matrix, &values, &mut cosines);
        let related = cosines.into_iter().zip(0..).filter(|it| it.0 > UNRELATED);
        let strength = |cosine: f32| ((cosine - UNRELATED) / (ALIKE - UNRELATED)).min(1.0);
        let near: Near = best_first(related.collect(), i64::from)
            .take(NEAREST)
            .map(|(cosine, row)| (table.terms[row], strength(cosine)))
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
        let mut words = model.whole_words()?;
        words.sort_by_key(|(_, token)| *token);
        let sample: Vec<_> = words.iter().step_by(SAMPLED).map(|it| it.1).collect();
        let mut table = Self {
            mean: crate::providers::mean(&model.look_up(&sample)?, 0..sample.len()),
            terms: Vec::new(),
            matrix: Vec::with_capacity(words.len() * WIDTH),
            scales: Vec::new(),
        };
        for (word, token) in words {
            if let Some(term) = term(&word) {
                let vector = centred(&model.look_up(&[token])?, &table.mean);
                table.terms.push(term);
                table.matrix.extend(vector.values);
                table.scales.push(vector.scale);
            }
        }
        Ok(table)
    }
}

/// The direction of a word's pieces together, from the mean.
fn centred(pieces: &[f32], mean: &[f32]) -> Vector {
    let mut sum = vec![0.0; WIDTH];
    for piece in pieces.chunks(WIDTH) {
        for ((sum, value), mean) in sum.iter_mut().zip(piece).zip(mean) {
            *sum += value - mean;
        }
    }
    Vector::quantize(&unit(&sum))
}
