//! What does the built-in model make of a text?
//!
//! One pass gives the text's embedding and each word's states, which the reader uses. The int8 model's
//! output depends on what shares its batch, so every text runs alone and always gets the same result.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rayon::prelude::*;
use rten::{Model, ModelOptions, NodeId, Value};
use tokenizers::{Encoding, Tokenizer, TruncationParams};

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
const INPUTS: [&str; 3] = ["input_ids", "attention_mask", "token_type_ids"];
const LAYERS: [&str; 3] = [
    "/encoder/layer.1/output/LayerNorm/Add_1_output_0",
    "/encoder/layer.3/output/LayerNorm/Add_1_output_0",
    "last_hidden_state",
];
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
    model: Model,
    tokenizer: Tokenizer,
    inputs: Vec<NodeId>,
    layers: Vec<NodeId>,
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
        rten::thread_pool().run(|| texts.par_iter().enumerate().map(one).collect())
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
        let (model, tokenizer) = std::thread::scope(|threads| {
            let tokenizer = threads.spawn(|| Tokenizer::from_bytes(&words));
            let load = |graph| ModelOptions::with_all_ops().prepack_weights(true).load(graph).map_err(broken);
            (source.read(&GRAPH).and_then(load), tokenizer.join())
        });
        let (model, mut tokenizer) = (model?, tokenizer.map_err(|_| broken("its tokenizer"))?.map_err(broken)?);
        let cut = TruncationParams { max_length: 512, ..Default::default() };
        tokenizer.with_padding(None).with_truncation(Some(cut)).map_err(broken)?;
        let nodes = |names: [&str; 3]| names.iter().map(|name| model.node_id(name).map_err(broken)).collect();
        let (inputs, layers): (Result<_>, Result<_>) = (nodes(INPUTS), nodes(LAYERS));
        Ok(Self { inputs: inputs?, layers: layers?, model, tokenizer })
    }

    fn encode(&self, text: &str) -> Result<Encoded> {
        let text = &text[..text.floor_char_boundary(MOST_BYTES)];
        let encoding = self.tokenizer.encode(text, true).map_err(broken)?;
        let count = encoding.len();
        let columns = [encoding.get_ids().iter().map(|&id| id as i32).collect(), vec![1; count], vec![0; count]];
        let mut inputs = Vec::new();
        for (&node, column) in self.inputs.iter().zip(columns) {
            inputs.push((node, Value::from_shape([1, count], column).map_err(broken)?.into()));
        }
        let mut layers = Vec::new();
        for output in self.model.run(inputs, &self.layers, None).map_err(broken)? {
            layers.push(output.into_shape_vec::<f32, 3>().map_err(broken)?.1);
        }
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
