//! How is text in languages other than English embedded?
//!
//! The model was trained on 128 tokens. A longer text is read in windows of that size, and all of them count.

use tokenizers::TruncationDirection;

use super::bert::{Checkpoint, LazyBert, WIDTH};
use super::hub::Pinned;
use super::vectors::pool;
use super::{Embedder, ModelSource};
use crate::model::Result;

const WEIGHTS: Pinned = Pinned {
    repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    path: "model.safetensors",
    sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    size: 470_641_600,
};
const TOKENIZER: Pinned = Pinned {
    path: "tokenizer.json",
    sha256: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    size: 9_081_518,
    ..WEIGHTS
};
static MODEL: Checkpoint = Checkpoint {
    weights: WEIGHTS,
    tokenizer: TOKENIZER,
    layers: 12,
    cut: None,
    scores: false,
};

/// Tokens in a window, without the two that mark its ends.
const WINDOW: usize = 126;

/// A local embedder for some fifty languages, paraphrase-multilingual-MiniLM-L12-v2.
pub struct Multilingual(LazyBert);

impl Multilingual {
    /// Loads the model on first use, after one download of 480 MB.
    pub fn new(source: ModelSource) -> Self {
        Self(LazyBert::new(&MODEL, source))
    }
}

impl Embedder for Multilingual {
    fn id(&self) -> &str {
        "paraphrase-multilingual-MiniLM-L12-v2"
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        self.0.map(texts, |bert, text| {
            let mut all = bert.tokenizer.encode(text, false)?;
            all.truncate(WINDOW, 0, TruncationDirection::Right);
            let first = bert.tokenizer.post_process(all, None, true)?;
            let mut windows = Vec::new();
            for tokens in [&first].into_iter().chain(first.get_overflowing()) {
                let direction = pool(bert.run(tokens)?.chunks(WIDTH));
                windows.push(
                    direction
                        .iter()
                        .map(|part| part * tokens.len() as f32)
                        .collect::<Vec<_>>(),
                );
            }
            Ok(pool(windows))
        })
    }
}
