//! What does the built-in model make of a text?
//!
//! One pass gives the text's embedding and each word's states, which the reader uses. The int8 model's
//! output depends on what shares its batch, so every text runs alone and always gets the same result.

mod weights;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rayon::prelude::*;

use tokenizers::{Encoding, Tokenizer, TruncationParams};

use self::weights::Weights;
use super::hub::Pinned;
use super::{Embedder, ModelSource};
use crate::model::{Error, ErrorCode, Result};

/// The width of one layer's states, and of the embedding.
pub(crate) const WIDTH: usize = 384;

const GRAPH: Pinned = Pinned {
    repository: "Xenova/all-MiniLM-L6-v2",
    revision: "751bff37182d3f1213fa05d7196b954e230abad9",
    path: "onnx/model_quantized.onnx",
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    size: 22_972_370,
};
const TOKENIZER: Pinned = Pinned {
    path: "tokenizer.json",
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    size: 711_661,
    ..GRAPH
};
/// No text needs more bytes than this to fill the model's 512 positions.
const MOST_BYTES: usize = 8192;

/// The built-in embedder, all-MiniLM-L6-v2. It loads on first use, and its clones share it.
#[derive(Clone)]
pub struct MiniLm(Arc<Lazy>);

struct Lazy {
    source: ModelSource,
    loaded: OnceLock<Loaded>,
    loading: Mutex<()>,
}

struct Loaded {
    weights: Weights,
    tokenizer: Tokenizer,
}

pub(crate) struct Encoded {
    /// Of length one.
    pub vector: Vec<f32>,
    pub words: Vec<Word>,
}

/// A word or a punctuation mark.
pub(crate) struct Word {
    pub range: Range<usize>,
    pub pieces: usize,
    /// Layers 2, 4 and 6, one after another, each averaged over the word's pieces.
    pub states: Vec<f32>,
}

impl Word {
    pub fn last_layer(&self) -> &[f32] {
        &self.states[2 * WIDTH..]
    }
}

impl MiniLm {
    pub fn new(source: ModelSource) -> Self {
        Self(Arc::new(Lazy { source, loaded: OnceLock::new(), loading: Mutex::new(()) }))
    }

    pub(crate) fn is_loaded(&self) -> bool {
        self.0.loaded.get().is_some()
    }

    fn loaded(&self) -> Result<&Loaded> {
        if let Some(loaded) = self.0.loaded.get() {
            return Ok(loaded);
        }
        let _alone = self.0.loading.lock();
        match self.0.loaded.get() {
            Some(loaded) => Ok(loaded),
            None => Loaded::new(&self.0.source).map(|loaded| self.0.loaded.get_or_init(|| loaded)),
        }
    }

    pub(crate) fn encode(&self, text: &str) -> Result<Encoded> {
        self.loaded()?.encode(text)
    }

    /// Encodes each text, on every core, and keeps what `keep` makes of it.
    pub(crate) fn map<T: Send>(&self, texts: &[&str], keep: impl Fn(usize, Encoded) -> T + Sync) -> Result<Vec<T>> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let loaded = self.loaded()?;
        let one = |(at, text): (usize, &&str)| loaded.encode(text).map(|encoded| keep(at, encoded));
        if let [only] = texts {
            return Ok(vec![one((0, only))?]);
        }
        texts.par_iter().enumerate().map(one).collect()
    }
}

impl Embedder for MiniLm {
    fn id(&self) -> &str {
        "all-MiniLM-L6-v2"
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        self.map(texts, |_, encoded| encoded.vector)
    }
}

fn broken(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::ModelUnavailable, format!("the built-in model failed: {cause}"), "Run `stillso doctor`.")
}

impl Loaded {
    fn new(source: &ModelSource) -> Result<Self> {
        let words = source.read(&TOKENIZER)?;
        let (weights, tokenizer) = std::thread::scope(|threads| {
            let tokenizer = threads.spawn(|| Tokenizer::from_bytes(&words));
            (source.read(&GRAPH).map(Weights::read), tokenizer.join())
        });
        let weights = weights?.ok_or_else(|| broken("its weights cannot be read"))?;
        let mut tokenizer = tokenizer.map_err(|_| broken("its tokenizer"))?.map_err(broken)?;
        let cut = TruncationParams { max_length: 512, ..Default::default() };
        tokenizer.with_padding(None).with_truncation(Some(cut)).map_err(broken)?;
        Ok(Self { weights, tokenizer })
    }

    fn encode(&self, text: &str) -> Result<Encoded> {
        let text = &text[..text.floor_char_boundary(MOST_BYTES)];
        let encoding = self.tokenizer.encode(text, true).map_err(broken)?;
        let (count, layers) = (encoding.len(), self.weights.run(encoding.get_ids()));
        let mut vector = mean(&layers[2], 0..count);
        let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt().max(1e-9);
        vector.iter_mut().for_each(|x| *x /= length);
        Ok(Encoded { vector, words: words(text, &encoding, &layers) })
    }
}

fn words(text: &str, encoding: &Encoding, layers: &[Vec<f32>]) -> Vec<Word> {
    let (offsets, mut words, mut at) = (encoding.get_offsets(), Vec::new(), 0);
    for word in encoding.get_word_ids().chunk_by(|a, b| a == b) {
        let pieces = at..at + word.len();
        at = pieces.end;
        let range = offsets[pieces.start].0..offsets[pieces.end - 1].1;
        if word[0].is_some() && text.get(range.clone()).is_some_and(|word| !word.is_empty()) {
            let states = layers.iter().flat_map(|layer| mean(layer, pieces.clone())).collect();
            words.push(Word { range, pieces: word.len(), states });
        }
    }
    words
}

fn mean(layer: &[f32], tokens: Range<usize>) -> Vec<f32> {
    let (mut sum, share) = (vec![0.0; WIDTH], 1.0 / tokens.len() as f32);
    for token in layer[tokens.start * WIDTH..tokens.end * WIDTH].chunks(WIDTH) {
        sum.iter_mut().zip(token).for_each(|(sum, x)| *sum += x * share);
    }
    sum
}

#[cfg(test)]
mod tests {
    use rten::{Model, Value};

    use super::*;

    #[test]
    fn the_states_are_those_of_a_general_runtime_on_the_same_file() {
        let source = crate::support::models();
        let (ours, theirs) = (Loaded::new(&source).unwrap(), Model::load(source.read(&GRAPH).unwrap()).unwrap());
        let node = |name: &str| theirs.node_id(name).unwrap();
        let layers = [1, 3].map(|layer| node(&format!("/encoder/layer.{layer}/output/LayerNorm/Add_1_output_0")));
        for text in ["", "Where do I live?", "青禾书店 opens at 9:30.", &"The ferry leaves Bergen at noon. ".repeat(30)]
        {
            let tokens = ours.tokenizer.encode(text, true).unwrap().get_ids().to_vec();
            let count = tokens.len();
            let columns = [tokens.iter().map(|&id| id as i32).collect(), vec![1; count], vec![0; count]];
            let inputs = ["input_ids", "attention_mask", "token_type_ids"].into_iter().zip(columns);
            let inputs =
                inputs.map(|(name, column)| (node(name), Value::from_shape([1, count], column).unwrap().into()));
            let outputs =
                theirs.run(inputs.collect(), &[layers[0], layers[1], node("last_hidden_state")], None).unwrap();
            for (ours, theirs) in ours.weights.run(&tokens).iter().zip(outputs) {
                let (theirs, dot) = (theirs.into_shape_vec::<f32, 3>().unwrap().1, stillso_simd::dot);
                // A last bit can round a state to another byte, so no two runtimes agree exactly.
                let cosine = dot(ours, &theirs) / (dot(ours, ours) * dot(&theirs, &theirs)).sqrt();
                assert!(cosine > 0.99, "{cosine} for {count} tokens");
            }
        }
    }
}
