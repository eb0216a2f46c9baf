//! How does a BERT model that is published only as safetensors run?
//!
//! Each text runs alone, so nothing is padded or masked, and no result depends on its neighbours.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;
use rten::{Model, Value};
use tokenizers::{Encoding, Tokenizer, TruncationParams};

use super::ModelSource;
use super::cores;
use super::hub::Pinned;
use super::onnx::{Node, OnnxGraph, Outcome, Setting};
use crate::model::{Error, ErrorCode, Result};

/// The attention heads of every MiniLM, and below, the width of each.
const HEADS: i64 = 12;
const HEAD_WIDTH: i64 = 32;
pub(super) const WIDTH: usize = (HEADS * HEAD_WIDTH) as usize;
/// BERT's own `layer_norm_eps`.
const NORM_EPSILON: f32 = 1e-12;

/// One published model of MiniLM's width.
pub(super) struct Checkpoint {
    pub weights: Pinned,
    pub tokenizer: Pinned,
    pub layers: usize,
    /// The number of tokens at which the tokenizer stops reading.
    pub cut: Option<usize>,
    /// It ends in a classifier that gives one score, and not in each token's states.
    pub scores: bool,
}

/// A model that loads on first use. A load that failed is tried again by the next call.
pub(super) struct LazyBert {
    checkpoint: &'static Checkpoint,
    source: ModelSource,
    loaded: Mutex<Option<Arc<Bert>>>,
}

pub(super) struct Bert {
    pub tokenizer: Tokenizer,
    model: Model,
}

impl LazyBert {
    pub fn new(checkpoint: &'static Checkpoint, source: ModelSource) -> Self {
        Self {
            checkpoint,
            source,
            loaded: Mutex::new(None),
        }
    }

    /// What `work` makes of each text, on every core.
    pub fn map<T: Send>(
        &self,
        texts: &[&str],
        work: impl Fn(&Bert, &str) -> Outcome<T> + Sync,
    ) -> Result<Vec<T>> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let bert = self.load()?;
        let each = || {
            texts
                .par_iter()
                .map(|text| work(&bert, text))
                .collect::<Outcome<_>>()
        };
        // The tokenizer's errors can quote the text.
        cores()
            .run(each)
            .map_err(|_| self.unavailable("could not read a text"))
    }

    fn load(&self) -> Result<Arc<Bert>> {
        let mut loaded = self.loaded.lock();
        if let Some(bert) = &*loaded {
            return Ok(bert.clone());
        }
        let words = self.source.read(&self.checkpoint.tokenizer)?;
        let weights = self.source.read(&self.checkpoint.weights)?;
        let bert = Bert::new(self.checkpoint, &words, weights);
        let bert = bert.map_err(|cause| self.unavailable(&format!("did not load: {cause}")))?;
        Ok(loaded.insert(Arc::new(bert)).clone())
    }

    fn unavailable(&self, what: &str) -> Error {
        let message = format!("{} {what}", self.checkpoint.weights.repository);
        Error::new(
            ErrorCode::ModelUnavailable,
            message,
            "Run `stillso doctor`.",
        )
    }
}

impl Bert {
    fn new(checkpoint: &Checkpoint, words: &[u8], weights: Vec<u8>) -> Outcome<Self> {
        let mut tokenizer = Tokenizer::from_bytes(words)?;
        tokenizer.with_padding(None);
        tokenizer.with_truncation(checkpoint.cut.map(|max_length| TruncationParams {
            max_length,
            ..Default::default()
        }))?;
        let mut graph = OnnxGraph::over(weights)?;
        let root = if checkpoint.scores { "bert." } else { "" };
        let mut output = embeddings(&mut graph, &format!("{root}embeddings"))?;
        for number in 0..checkpoint.layers {
            output = layer(&mut graph, output, &format!("{root}encoder.layer.{number}"))?;
        }
        if checkpoint.scores {
            output = classifier(&mut graph, output)?;
        }
        Ok(Self {
            tokenizer,
            model: graph.load(output)?,
        })
    }

    /// The score, or each token's states one after another.
    pub fn run(&self, tokens: &Encoding) -> Outcome<Vec<f32>> {
        let positions: Vec<u32> = (0..).take(tokens.len()).collect();
        let mut inputs = Vec::new();
        for (&node, ids) in
            self.model
                .input_ids()
                .iter()
                .zip([tokens.get_ids(), tokens.get_type_ids(), &positions])
        {
            let ids: Vec<i32> = ids.iter().map(|id| id.cast_signed()).collect();
            inputs.push((node, Value::from_shape([ids.len()], ids)?.into()));
        }
        let output = self
            .model
            .run(
                inputs,
                self.model.output_ids(),
                Some(rten::RunOptions::default().with_thread_pool(Some(cores()))),
            )?
            .pop()
            .ok_or("no output")?;
        Ok(output.into_shape_vec::<f32, 2>()?.1)
    }
}

fn embeddings(graph: &mut OnnxGraph, name: &str) -> Outcome<Node> {
    let mut look_up = |table: &str| -> Outcome<Node> {
        let inputs = [
            graph.weight(&format!("{name}.{table}_embeddings.weight"))?,
            graph.input(),
        ];
        Ok(graph.op("Gather", &inputs))
    };
    let words = look_up("word")?;
    let types = look_up("token_type")?;
    let positions = look_up("position")?;
    let typed = graph.op("Add", &[words, types]);
    add_and_norm(graph, [typed, positions], name)
}

fn layer(graph: &mut OnnxGraph, states: Node, name: &str) -> Outcome<Node> {
    let attended = attention(graph, states, &format!("{name}.attention.self"))?;
    let attended = linear(graph, attended, &format!("{name}.attention.output.dense"))?;
    let states = add_and_norm(
        graph,
        [attended, states],
        &format!("{name}.attention.output"),
    )?;
    let wide = linear(graph, states, &format!("{name}.intermediate.dense"))?;
    let wide = graph.op("Gelu", &[wide]);
    let narrow = linear(graph, wide, &format!("{name}.output.dense"))?;
    add_and_norm(graph, [narrow, states], &format!("{name}.output"))
}

fn attention(graph: &mut OnnxGraph, states: Node, name: &str) -> Outcome<Node> {
    let mut heads = |part: &str, order| -> Outcome<Node> {
        let inputs = [
            linear(graph, states, &format!("{name}.{part}"))?,
            graph.integers(&[-1, HEADS, HEAD_WIDTH]),
        ];
        let split = graph.op("Reshape", &inputs);
        Ok(transpose(graph, split, order))
    };
    let queries = heads("query", &[1, 0, 2])?;
    let keys = heads("key", &[1, 2, 0])?;
    let values = heads("value", &[1, 0, 2])?;
    let inputs = [
        graph.op("MatMul", &[queries, keys]),
        graph.scalar((HEAD_WIDTH as f32).sqrt()),
    ];
    let scaled = graph.op("Div", &inputs);
    let shares = graph.op("Softmax", &[scaled]);
    let mixed = graph.op("MatMul", &[shares, values]);
    let inputs = [
        transpose(graph, mixed, &[1, 0, 2]),
        graph.integers(&[-1, HEADS * HEAD_WIDTH]),
    ];
    Ok(graph.op("Reshape", &inputs))
}

fn classifier(graph: &mut OnnxGraph, states: Node) -> Outcome<Node> {
    let first = graph.integers(&[0]);
    let first = graph.op("Gather", &[states, first]);
    let pooled = linear(graph, first, "bert.pooler.dense")?;
    let pooled = graph.op("Tanh", &[pooled]);
    linear(graph, pooled, "classifier")
}

fn linear(graph: &mut OnnxGraph, input: Node, name: &str) -> Outcome<Node> {
    let (weight, bias) = parameters(graph, name)?;
    let weight = transpose(graph, weight, &[1, 0]);
    let product = graph.op("MatMul", &[input, weight]);
    Ok(graph.op("Add", &[product, bias]))
}

fn add_and_norm(graph: &mut OnnxGraph, terms: [Node; 2], name: &str) -> Outcome<Node> {
    let sum = graph.op("Add", &terms);
    let (weight, bias) = parameters(graph, &format!("{name}.LayerNorm"))?;
    Ok(graph.op_with(
        "LayerNormalization",
        &[sum, weight, bias],
        Some(Setting::Float("epsilon", NORM_EPSILON)),
    ))
}

fn transpose(graph: &mut OnnxGraph, input: Node, order: &'static [i64]) -> Node {
    graph.op_with("Transpose", &[input], Some(Setting::Ints("perm", order)))
}

fn parameters(graph: &mut OnnxGraph, name: &str) -> Outcome<(Node, Node)> {
    Ok((
        graph.weight(&format!("{name}.weight"))?,
        graph.weight(&format!("{name}.bias"))?,
    ))
}
