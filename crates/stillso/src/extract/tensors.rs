//! How are the weights that are compiled in read?
//!
//! `reader/weights.py` writes them as safetensors. They are part of the binary and every test loads them, so a
//! missing tensor is a broken build and not bad input.

use half::f16;
use safetensors::{Dtype, SafeTensors};
use stillso_simd::{Dense, Layer, Norm, Stack, add_products};

pub(super) struct Tensors {
    file: SafeTensors<'static>,
    /// The classes of the head that chooses an attribute.
    pub names: Vec<String>,
}

impl Tensors {
    pub fn new(bytes: &'static [u8]) -> Self {
        let (_, header) = SafeTensors::read_metadata(bytes).expect("the weights have a header");
        let names = header
            .metadata()
            .as_ref()
            .and_then(|notes| serde_json::from_str(notes.get("names")?).ok());
        Self {
            file: SafeTensors::deserialize(bytes).expect("the weights are whole"),
            names: names.expect("the weights name their classes"),
        }
    }

    pub fn floats(&self, name: &str) -> Vec<f32> {
        let tensor = self
            .file
            .tensor(name)
            .expect("the weights have every tensor");
        match tensor.dtype() {
            Dtype::F16 => tensor
                .data()
                .as_chunks()
                .0
                .iter()
                .map(|&half| f16::from_le_bytes(half).to_f32())
                .collect(),
            _ => tensor
                .data()
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(f32::from_le_bytes)
                .collect(),
        }
    }

    pub fn linear(&self, name: &str) -> Linear {
        let Norm { weight, bias } = self.norm(name);
        Linear { weight, bias }
    }

    fn norm(&self, name: &str) -> Norm {
        Norm {
            weight: self.floats(&format!("{name}.weight")),
            bias: self.floats(&format!("{name}.bias")),
        }
    }

    fn dense(&self, name: &str) -> Dense {
        let bytes = self
            .file
            .tensor(&format!("{name}.weight"))
            .expect("the weights have every matrix");
        Dense::new(
            bytes.data(),
            self.floats(&format!("{name}.scale")),
            self.floats(&format!("{name}.bias")),
        )
        .expect("the matrices suit the kernel")
    }

    pub fn stack(&self, name: &str, layers: usize) -> Stack {
        let layer = |number: usize| {
            let part = |part: &str| format!("{name}.layers.{number}.{part}");
            Layer {
                query: self.dense(&part("query")),
                key: self.dense(&part("key")),
                value: self.dense(&part("value")),
                attended: self.dense(&part("attended")),
                after_attention: self.norm(&part("after_attention")),
                widen: self.dense(&part("widen")),
                narrow: self.dense(&part("narrow")),
                after_all: self.norm(&part("after_all")),
            }
        };
        Stack {
            norm: self.norm(&format!("{name}.norm")),
            layers: (0..layers).map(layer).collect(),
        }
    }
}

/// A head's weights, which stay as floats.
pub(super) struct Linear {
    weight: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        let mut out = self.bias.clone();
        add_products(&self.weight, input, &mut out);
        out
    }

    /// The chance of each of several things that do not exclude each other.
    pub fn chances<const N: usize>(&self, input: &[f32]) -> [f32; N] {
        let logits = self.apply(input);
        std::array::from_fn(|at| sigmoid(logits[at]))
    }

    /// The chance of each of several things, of which one is so.
    pub fn choice(&self, input: &[f32]) -> Vec<f32> {
        let logits = self.apply(input);
        let top = logits.iter().copied().fold(f32::MIN, f32::max);
        let total: f32 = logits.iter().map(|x| (x - top).exp()).sum();
        logits
            .into_iter()
            .map(|x| (x - top).exp() / total)
            .collect()
    }
}

pub(super) fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

/// The greatest of each column.
pub(super) fn greatest(rows: &[Vec<f32>]) -> Vec<f32> {
    let greater = |a: Vec<f32>, b: Vec<f32>| a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect();
    rows.iter().cloned().reduce(greater).unwrap_or_default()
}
