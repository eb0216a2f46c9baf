//! How does a write get its vectors?
//!
//! Through a cache that lasts for the call, so that a write which must start again embeds nothing twice, and one that
//! embedded before it locked its space does not wait for a model while others wait for it.

use std::collections::HashMap;

use parking_lot::Mutex;

use crate::model::{Error, ErrorCode, Result, Vector, Vectors, limits};
use crate::providers::Embedder;

/// Beyond so many vectors the cache starts afresh, so that a call which walks a whole store does
/// not keep them all.
const MOST_CACHED: usize = 2 * limits::BATCH;

pub(crate) struct Embeddings<'a> {
    embedder: &'a dyn Embedder,
    known: Mutex<HashMap<String, Vector>>,
}

impl<'a> Embeddings<'a> {
    pub(super) fn new(embedder: &'a dyn Embedder) -> Self {
        Self {
            embedder,
            known: Mutex::default(),
        }
    }

    /// One vector for each text.
    pub fn of(&self, texts: &[String]) -> Result<Vectors> {
        let (embedder, mut known) = (self.embedder, self.known.lock());
        if known.len() > MOST_CACHED {
            known.clear();
        }
        let mut missing: Vec<_> = texts
            .iter()
            .filter(|text| !known.contains_key(*text))
            .map(String::as_str)
            .collect();
        missing.sort_unstable();
        missing.dedup();
        let vectors = if missing.is_empty() {
            Vec::new()
        } else {
            embedder.embed(&missing)?
        };
        if vectors.len() != missing.len()
            || vectors
                .iter()
                .any(|vector| vector.len() != vectors[0].len())
        {
            return Err(Error::new(
                ErrorCode::ProviderFailed,
                "the embedder gave the wrong vectors",
                "Run `stillso doctor`.",
            ));
        }
        known.extend(
            missing
                .into_iter()
                .map(String::from)
                .zip(vectors.iter().map(|vector| Vector::quantize(vector))),
        );
        Ok(Vectors {
            model: embedder.id().into(),
            rows: texts.iter().map(|text| known[text].clone()).collect(),
        })
    }
}
