//! Which of the ONNX file's tensors does each part of the model use?
//!
//! Only the weights are read. The file is pinned by its hash, so its graph is known.

use std::collections::HashMap;

use rten_onnx::onnx::{ModelProto, NodeProto, TensorProto};
use stillso_simd::{Dense, Layer, Laying, Norm, Piece, Stack};

use super::WIDTH;

/// The L6 of all-MiniLM-L6-v2.
const LAYERS: usize = 6;

pub(super) struct Weights {
    words: Table,
    positions: Table,
    /// What marks a text as the first of a pair.
    first: Vec<f32>,
    stack: Stack,
}

/// Rows of bytes, each `scale` times its distance from `zero`.
struct Table {
    bytes: Piece,
    scale: f32,
    zero: i32,
}

impl Table {
    fn write(&self, file: &mut Laying) {
        file.bytes(&self.bytes);
        file.floats(&[self.scale, self.zero as f32]);
    }

    fn read(file: &mut Piece) -> Option<Self> {
        let (bytes, &[scale, zero]) = (file.bytes()?, file.floats()?.first_chunk()?);
        Some(Self {
            bytes,
            scale,
            zero: zero as i32,
        })
    }

    fn rows(&self, numbers: impl Iterator<Item = usize>) -> Vec<f32> {
        let mut rows = Vec::new();
        numbers.for_each(|number| rows.extend(self.row(number)));
        rows
    }

    fn row(&self, number: usize) -> impl Iterator<Item = f32> {
        let bytes = self
            .bytes
            .chunks_exact(WIDTH)
            .nth(number)
            .unwrap_or(&[0; WIDTH]);
        bytes
            .iter()
            .map(|&byte| (i32::from(byte) - self.zero) as f32 * self.scale)
    }
}

impl Weights {
    pub fn write(&self, file: &mut Laying) {
        self.words.write(file);
        self.positions.write(file);
        file.floats(&self.first);
        self.stack.write(file);
    }

    pub fn read(file: &mut Piece) -> Option<Self> {
        Some(Self {
            words: Table::read(file)?,
            positions: Table::read(file)?,
            first: file.floats()?,
            stack: Stack::read(file, LAYERS)?,
        })
    }

    pub fn of_onnx(file: Vec<u8>) -> Option<Self> {
        let graph = ModelProto::parse_buf(&file).ok()?.graph?;
        drop(file);
        let tensors = graph
            .initializer
            .into_iter()
            .filter_map(|tensor| Some((tensor.name.clone()?, tensor)))
            .collect();
        let mut file = File {
            nodes: graph.node,
            tensors,
        };
        Some(Self {
            words: file.table("word")?,
            positions: file.table("position")?,
            first: file.table("token_type")?.row(0).collect(),
            stack: Stack {
                norm: file.norm("embeddings")?,
                layers: (0..LAYERS)
                    .map(|number| file.layer(number))
                    .collect::<Option<_>>()?,
            },
        })
    }

    pub fn token_bytes(&self) -> &[u8] {
        &self.words.bytes
    }

    pub fn look_up(&self, tokens: &[u32]) -> Vec<f32> {
        self.words.rows(tokens.iter().map(|&token| token as usize))
    }

    /// The last states of each text's tokens, one after another.
    pub fn run(&self, texts: &[&[u32]]) -> Vec<f32> {
        let (mut words, lengths) = (
            self.look_up(&texts.concat()),
            texts.iter().map(|text| text.len()).collect::<Vec<_>>(),
        );
        for word in words.chunks_exact_mut(WIDTH) {
            word.iter_mut()
                .zip(&self.first)
                .for_each(|(word, first)| *word += first);
        }
        let positions = self
            .positions
            .rows(lengths.iter().flat_map(|&length| 0..length));
        self.stack.apply(words, &positions, &lengths)
    }
}

struct File {
    nodes: Vec<NodeProto>,
    tensors: HashMap<String, TensorProto>,
}

impl File {
    fn bytes(&mut self, name: &str) -> Option<Vec<u8>> {
        Some(self.tensors.remove(name)?.raw_data?.into_inner())
    }

    fn floats(&mut self, name: &str) -> Option<Vec<f32>> {
        let tensor = self.tensors.remove(name)?;
        let unpacked = |bytes: Vec<u8>| {
            bytes
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(f32::from_le_bytes)
                .collect()
        };
        Some(
            tensor
                .raw_data
                .map_or(tensor.float_data, |bytes| unpacked(bytes.into_inner())),
        )
    }

    fn table(&mut self, name: &str) -> Option<Table> {
        let part = |part: &str| format!("embeddings.{name}_embeddings.weight_{part}");
        let zero = *self.tensors.get(&part("zero_point"))?.int32_data.first()?;
        let bytes = self.bytes(&part("quantized"))?;
        Some(Table {
            bytes: Piece::copied(&bytes)?,
            scale: self.floats(&part("scale"))?.pop()?,
            zero,
        })
    }

    fn norm(&mut self, name: &str) -> Option<Norm> {
        let [weight, bias] =
            ["weight", "bias"].map(|part| self.floats(&format!("{name}.LayerNorm.{part}")));
        Some(Norm {
            weight: weight?,
            bias: bias?,
        })
    }

    /// A matrix has only a number for a name, so it is found by the node that uses it.
    fn dense(&mut self, layer: usize, part: &str) -> Option<Dense> {
        let user = Some(format!("/encoder/layer.{layer}/{part}/MatMul_quant"));
        let name = self
            .nodes
            .iter()
            .find(|node| node.name == user)?
            .input
            .get(1)?
            .clone();
        let scales = self.floats(&name.replace("_quantized", "_scale"))?;
        let bias = self.floats(&format!(
            "encoder.layer.{layer}.{}.bias",
            part.replace('/', ".")
        ))?;
        Dense::new(&self.bytes(&name)?, scales, bias)
    }

    fn layer(&mut self, number: usize) -> Option<Layer> {
        Some(Layer {
            query: self.dense(number, "attention/self/query")?,
            key: self.dense(number, "attention/self/key")?,
            value: self.dense(number, "attention/self/value")?,
            attended: self.dense(number, "attention/output/dense")?,
            after_attention: self.norm(&format!("encoder.layer.{number}.attention.output"))?,
            widen: self.dense(number, "intermediate/dense")?,
            narrow: self.dense(number, "output/dense")?,
            after_all: self.norm(&format!("encoder.layer.{number}.output"))?,
        })
    }
}
