//! How do weights in a safetensors file become a graph that can run?
//!
//! The graph is written here, in ONNX's protobuf form, and holds no weights: it points into the file's bytes.
//! Field numbers are those of `onnx.proto`.

use std::collections::HashMap;
use std::error::Error;

use rten::{Model, ModelOptions};
use serde::Deserialize;

/// The name under which the runtime knows the weights. It insists on this extension.
const WEIGHTS: &str = "weights.data";
const OPSET: i64 = 20;
const FLOAT: i64 = 1;
const INT32: i64 = 6;
const INT64: i64 = 7;

pub(super) type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// A protobuf message being written.
#[derive(Default)]
struct Protobuf(Vec<u8>);

impl Protobuf {
    fn varint(mut self, mut number: u64) -> Self {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
        self
    }

    fn int(self, field: u64, value: i64) -> Self {
        self.varint(field << 3).varint(value as u64)
    }

    fn ints(self, field: u64, values: &[i64]) -> Self {
        values
            .iter()
            .fold(self, |message, &value| message.int(field, value))
    }

    fn float(self, field: u64, value: f32) -> Self {
        self.varint(field << 3 | 5).raw(&value.to_le_bytes())
    }

    fn bytes(self, field: u64, bytes: impl AsRef<[u8]>) -> Self {
        self.varint(field << 3 | 2)
            .varint(bytes.as_ref().len() as u64)
            .raw(bytes.as_ref())
    }

    fn raw(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }
}

/// An operator's attribute.
pub(super) enum Setting {
    Float(&'static str, f32),
    Ints(&'static str, &'static [i64]),
}

/// A value in the graph.
#[derive(Clone, Copy)]
pub(super) struct Node(usize);

impl Node {
    fn name(self) -> String {
        format!("v{}", self.0)
    }
}

/// An entry of a safetensors header. The defaults let the entry for metadata pass.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Stored {
    dtype: String,
    shape: Vec<i64>,
    data_offsets: (u64, u64),
}

pub(super) struct OnnxGraph {
    fields: Protobuf,
    nodes: usize,
    stored: HashMap<String, Stored>,
    weights: Vec<u8>,
}

impl OnnxGraph {
    pub fn over(mut safetensors: Vec<u8>) -> Outcome<Self> {
        let (length, rest) = safetensors
            .split_first_chunk()
            .ok_or("the weights have no header")?;
        let header = rest
            .get(..usize::try_from(u64::from_le_bytes(*length))?)
            .ok_or("the header is cut short")?;
        let stored = serde_json::from_slice(header)?;
        let start = length.len() + header.len();
        // Older files do not pad the header, which leaves every float after it misaligned.
        safetensors.drain(..start);
        Ok(Self {
            fields: Protobuf::default(),
            nodes: 0,
            stored,
            weights: safetensors,
        })
    }

    /// An input that is a list of integers. Inputs keep the order in which they are made.
    pub fn input(&mut self) -> Node {
        let tensor = Protobuf::default().int(1, INT32);
        self.add(11, |name| {
            Protobuf::default()
                .bytes(1, name)
                .bytes(2, Protobuf::default().bytes(1, tensor.0).0)
        })
    }

    pub fn weight(&mut self, key: &str) -> Outcome<Node> {
        let stored = self
            .stored
            .get(key)
            .filter(|stored| stored.dtype == "F32")
            .ok_or(format!("{key} is missing"))?;
        let (start, end) = stored.data_offsets;
        let mut tensor = Protobuf::default()
            .ints(1, &stored.shape)
            .int(2, FLOAT)
            .int(14, 1);
        let length = end.saturating_sub(start);
        for (key, value) in [
            ("location", WEIGHTS.into()),
            ("offset", start.to_string()),
            ("length", length.to_string()),
        ] {
            tensor = tensor.bytes(13, Protobuf::default().bytes(1, key).bytes(2, value).0);
        }
        Ok(self.add(5, |name| tensor.bytes(8, name)))
    }

    pub fn scalar(&mut self, value: f32) -> Node {
        self.add(5, |name| {
            Protobuf::default()
                .int(2, FLOAT)
                .bytes(8, name)
                .bytes(9, value.to_le_bytes())
        })
    }

    pub fn integers(&mut self, values: &[i64]) -> Node {
        let raw: Vec<u8> = values
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect();
        self.add(5, |name| {
            Protobuf::default()
                .int(1, values.len() as i64)
                .int(2, INT64)
                .bytes(8, name)
                .bytes(9, raw)
        })
    }

    pub fn op(&mut self, kind: &str, inputs: &[Node]) -> Node {
        self.op_with(kind, inputs, None)
    }

    pub fn op_with(&mut self, kind: &str, inputs: &[Node], setting: Option<Setting>) -> Node {
        let mut node = inputs.iter().fold(Protobuf::default(), |node, input| {
            node.bytes(1, input.name())
        });
        if let Some(setting) = setting {
            let attribute = match setting {
                Setting::Float(name, value) => Protobuf::default()
                    .bytes(1, name)
                    .float(2, value)
                    .int(20, 1),
                Setting::Ints(name, values) => Protobuf::default()
                    .bytes(1, name)
                    .ints(8, values)
                    .int(20, 7),
            };
            node = node.bytes(5, attribute.0);
        }
        self.add(1, |name| node.bytes(2, name).bytes(4, kind))
    }

    pub fn load(self, output: Node) -> Outcome<Model> {
        let graph = self
            .fields
            .bytes(12, Protobuf::default().bytes(1, output.name()).0);
        let model = Protobuf::default()
            .int(1, 9)
            .bytes(7, graph.0)
            .bytes(8, Protobuf::default().int(2, OPSET).0);
        Ok(ModelOptions::with_all_ops()
            .prepack_weights(super::cores::may_prepack())
            .external_data(WEIGHTS, self.weights)
            .load(model.0)?)
    }

    /// Adds to the graph's `field` the message that defines a new value.
    fn add(&mut self, field: u64, define: impl FnOnce(String) -> Protobuf) -> Node {
        self.nodes += 1;
        let node = Node(self.nodes);
        self.fields = std::mem::take(&mut self.fields).bytes(field, define(node.name()).0);
        node
    }
}
