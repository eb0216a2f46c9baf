//! How does a write get its vectors?
//!
//! Through a cache that lasts for the call, so that a write which must start again embeds nothing twice, and one that
//! embedded before it locked its space does not wait for a model while others wait for it.

use std::collections::{HashMap, HashSet};

use parking_lot::Mutex;
use stillso_simd::{Signs, dot, signs};

use crate::model::{Error, ErrorCode, Kind, Result, Vector, Vectors, limits};
use crate::providers::{Embedder, Encoded, MiniLm};
use crate::text::terms::term_at;

/// Beyond so many vectors the cache starts afresh, so that a call which walks a whole store does
/// not keep them all.
const MOST_CACHED: usize = 2 * limits::BATCH;
/// How many of a passage's words keep their signs.
const MOST_WORDS: usize = 32;

/// A text's vector, and its words' signs if they were wanted.
type Embedded = (Vector, Option<Vec<Signs>>);

pub(crate) struct Embeddings<'a> {
    embedder: &'a dyn Embedder,
    /// The embedder again, if it is the built-in one. No other gives its words' states.
    built_in: Option<&'a MiniLm>,
    known: Mutex<HashMap<String, Embedded>>,
}

impl<'a> Embeddings<'a> {
    pub(super) fn new(embedder: &'a dyn Embedder, built_in: Option<&'a MiniLm>) -> Self {
        Self {
            embedder,
            built_in,
            known: Mutex::default(),
        }
    }

    /// Whether an item of this kind would get other vectors than those that it has.
    pub fn outdate(&self, kind: Kind, vectors: &Vectors) -> bool {
        vectors.model != self.embedder.id()
            || self.by_word(kind).is_some() && vectors.words.is_empty()
    }

    fn by_word(&self, kind: Kind) -> Option<&MiniLm> {
        self.built_in.filter(|_| kind == Kind::Message)
    }

    /// One vector for each text of an item of this kind.
    pub fn of(&self, kind: Kind, texts: &[String]) -> Result<Vectors> {
        let (by_word, mut known) = (self.by_word(kind), self.known.lock());
        if known.len() > MOST_CACHED {
            known.clear();
        }
        let is_missing = |text: &&str| {
            known
                .get(*text)
                .is_none_or(|(_, words)| by_word.is_some() && words.is_none())
        };
        let mut missing: Vec<_> = texts
            .iter()
            .map(String::as_str)
            .filter(is_missing)
            .collect();
        missing.sort_unstable();
        missing.dedup();
        let made = match by_word {
            _ if missing.is_empty() => Vec::new(),
            Some(model) => model.encode_each(&missing, |text, encoded| {
                (
                    Vector::quantize(&encoded.vector),
                    Some(telling_words(text, &encoded)),
                )
            })?,
            None => self
                .embed(&missing)?
                .iter()
                .map(|vector| (Vector::quantize(vector), None))
                .collect(),
        };
        known.extend(missing.into_iter().map(String::from).zip(made));
        let known = texts.iter().map(|text| &known[text]);
        Ok(Vectors {
            model: self.embedder.id().into(),
            rows: known.clone().map(|(vector, _)| vector.clone()).collect(),
            words: known
                .filter_map(|(_, words)| by_word.and(words.clone()))
                .collect(),
        })
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let vectors = self.embedder.embed(texts)?;
        if vectors.len() != texts.len() || vectors.iter().any(|it| it.len() != vectors[0].len()) {
            return Err(Error::new(
                ErrorCode::ProviderFailed,
                "the embedder gave the wrong vectors",
                "Run `stillso doctor`.",
            ));
        }
        Ok(vectors)
    }
}

/// The signs of the words that say most, each word once. The longer a word's state, the more of the text's vector is its.
fn telling_words(text: &str, encoded: &Encoded) -> Vec<Signs> {
    let words = encoded
        .words
        .iter()
        .filter(|word| text[word.range.clone()].starts_with(char::is_alphanumeric));
    let mut words: Vec<_> = words
        .filter_map(|word| {
            Some((
                term_at(text, &word.range)?,
                dot(&word.state, &word.state),
                word,
            ))
        })
        .collect();
    words.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut seen = HashSet::new();
    words.retain(|(term, ..)| seen.insert(*term));
    words
        .iter()
        .take(MOST_WORDS)
        .map(|(.., word)| signs(&word.state))
        .collect()
}
