//! How well does a passage answer a query, when a model reads the two together?
//!
//! A small local BERT model scores each pair. That is one pass for each passage, so it only
//! reorders what a search has already found.

use super::bert::{Checkpoint, LazyBert};
use super::hub::Pinned;
use super::{ModelSource, Reranker};
use crate::model::Result;

const WEIGHTS: Pinned = Pinned {
    repository: "cross-encoder/ms-marco-MiniLM-L6-v2",
    revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    path: "model.safetensors",
    sha256: "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
    size: 90_870_598,
};
const TOKENIZER: Pinned = Pinned {
    path: "tokenizer.json",
    sha256: "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
    size: 711_396,
    ..WEIGHTS
};
static MODEL: Checkpoint = Checkpoint {
    weights: WEIGHTS,
    tokenizer: TOKENIZER,
    layers: 6,
    cut: Some(512),
    scores: true,
};

/// Enough to fill the model's positions, so the rest need not be tokenised.
const BYTES_READ: usize = 8192;

/// A local reranker for English, ms-marco-MiniLM-L6-v2.
///
/// A score is a logit, from about -12 to 12. Only the first 512 tokens of a query and passage together are judged.
pub struct CrossEncoder(LazyBert);

impl CrossEncoder {
    /// Loads the model on first use, after one download of 92 MB.
    pub fn new(source: ModelSource) -> Self {
        Self(LazyBert::new(&MODEL, source))
    }
}

impl Reranker for CrossEncoder {
    fn score(&self, query: &str, passages: &[&str]) -> Result<Vec<f32>> {
        self.0.map(passages, |bert, passage| {
            let [query, passage] =
                [query, passage].map(|text| &text[..text.floor_char_boundary(BYTES_READ)]);
            Ok(bert
                .run(&bert.tokenizer.encode((query, passage), true)?)?
                .pop()
                .ok_or("no score")?)
        })
    }
}
