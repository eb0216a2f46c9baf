//! What does the reader's network see in a sentence?
//!
//! This mirrors `reader/network.py`, which says what each layer is for and writes the weights.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use half::f16;
use serde::Deserialize;

use crate::model::Act;
use crate::providers::Word;
use stillso_simd::add_products;

const WEIGHTS: &[u8] = include_bytes!("../../data/reader.bin");
const ACTS: [Act; 8] =
    [Act::Assert, Act::Change, Act::Correct, Act::Retract, Act::Void, Act::Past, Act::Future, Act::Hedged];

static FILE: LazyLock<File> = LazyLock::new(File::new);
static STATEMENTS: LazyLock<Statements> = LazyLock::new(Statements::new);
static QUESTIONS: LazyLock<[Linear; 2]> = LazyLock::new(|| [Linear::named("ask_project"), Linear::named("ask")]);

/// The first pass's view of a sentence.
pub(super) struct Sentence {
    context: Vec<Vec<f32>>,
    /// For each word, the chances of: outside, value begins, value goes on, cue begins, cue goes on.
    pub tags: Vec<Vec<f32>>,
    /// The chance that it states something.
    pub states: f32,
    /// The chance that it changes or ends something.
    pub shifts: f32,
    /// The chance that what follows it is not in the writer's own voice.
    pub frames: f32,
}

/// The part that a word plays in a claim, beside being its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Subject = 1,
    Attribute,
    Scope,
    Old,
}

/// The second pass's view of one claim.
pub(super) struct Labels {
    /// For each word, the chance of no role and of each [`Role`].
    pub roles: Vec<Vec<f32>>,
    pub acts: Vec<(Act, f32)>,
    /// The likeliest first: common attributes, `*` for an open one, and `_` for none.
    pub attributes: Vec<(&'static str, f32)>,
    pub many: bool,
    pub negated: bool,
    pub also: bool,
}

pub(super) fn read(text: &str, words: &[Word]) -> Sentence {
    let net = &*STATEMENTS;
    let words: Vec<_> = words.iter().map(|word| [&word.states[..], &shape(text, word)].concat()).collect();
    let words: Vec<_> = net.project.apply_to_each(&words).into_iter().map(relu).collect();
    let states = both_ways(&net.first, &words);
    let moods = net.moods.apply(&greatest(&states));
    Sentence {
        tags: states.iter().map(|state| softmax(net.tags.apply(state))).collect(),
        context: states.iter().zip(&words).map(|(state, word)| sum(state, word)).collect(),
        states: sigmoid(moods[0]),
        shifts: sigmoid(moods[1]),
        frames: sigmoid(moods[2]),
    }
}

impl Sentence {
    /// Labels the claim whose value is the words `anchor`, which is one of `anchors`.
    pub fn label(&self, anchor: &Range<usize>, anchors: &[Range<usize>]) -> Labels {
        let net = &*STATEMENTS;
        let placed = self.context.iter().enumerate().map(|(at, word)| {
            let place = match anchors.iter().any(|other| other.contains(&at)) {
                _ if anchor.contains(&at) => 1,
                true => 3,
                false if at < anchor.start => 0,
                false => 2,
            };
            sum(word, &net.places[place * word.len()..])
        });
        let states = both_ways(&net.second, &placed.collect::<Vec<_>>());
        let pooled = [mean(&states[anchor.clone()]), mean(&self.context[anchor.clone()]), greatest(&states)].concat();
        let flags = net.flags.apply(&pooled);
        let names = FILE.header.attributes.iter().map(String::as_str);
        Labels {
            roles: states.iter().map(|state| softmax(net.roles.apply(state))).collect(),
            acts: ranked(ACTS.into_iter(), softmax(net.act.apply(&pooled))),
            attributes: ranked(names, softmax(net.attribute.apply(&pooled))),
            many: flags[0] > 0.0,
            negated: flags[1] > 0.0,
            also: flags[2] > 0.0,
        }
    }
}

/// The common attributes that a question may be about, or `profile`, each with its chance.
pub(crate) fn asks(words: &[Word]) -> Vec<(&'static str, f32)> {
    if words.is_empty() {
        return Vec::new();
    }
    let [project, ask] = &*QUESTIONS;
    let words: Vec<_> = words.iter().map(Word::last_layer).collect();
    let words: Vec<_> = project.apply_to_each(&words).into_iter().map(relu).collect();
    let chances = ask.apply(&greatest(&words)).into_iter().map(sigmoid);
    FILE.header.asks.iter().map(String::as_str).zip(chances).filter(|&(_, chance)| chance > 0.03).collect()
}

fn shape(text: &str, word: &Word) -> [f32; 8] {
    let letters = || text[word.range.clone()].chars();
    [
        letters().take(1).any(char::is_uppercase),
        letters().skip(1).any(char::is_uppercase),
        letters().any(|letter| letter.is_ascii_digit()),
        !letters().any(char::is_alphanumeric),
        text[..word.range.start].chars().next_back().is_some_and(|before| !before.is_whitespace()),
        word.pieces > 1,
        word.pieces > 2,
        word.range.start == 0,
    ]
    .map(f32::from)
}

#[derive(Deserialize)]
struct Header {
    attributes: Vec<String>,
    asks: Vec<String>,
    tensors: Vec<(String, Vec<usize>)>,
}

struct File {
    header: Header,
    tensors: HashMap<String, &'static [u8]>,
}

impl File {
    fn new() -> Self {
        let (length, rest) = WEIGHTS.split_first_chunk().expect("the compiled-in weights have a header");
        let (header, mut rest) = rest.split_at(u32::from_le_bytes(*length) as usize);
        let header: Header = serde_json::from_slice(header).expect("the compiled-in header is JSON");
        let mut tensors = HashMap::new();
        for (name, shape) in &header.tensors {
            let tensor;
            (tensor, rest) = rest.split_at(2 * shape.iter().product::<usize>());
            tensors.insert(name.clone(), tensor);
        }
        Self { header, tensors }
    }

    fn tensor(&self, name: &str) -> Vec<f32> {
        self.tensors[name].as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32_const()).collect()
    }
}

struct Statements {
    project: Linear,
    first: [Lstm; 2],
    tags: Linear,
    moods: Linear,
    places: Vec<f32>,
    second: [Lstm; 2],
    roles: Linear,
    act: Linear,
    attribute: Linear,
    flags: Linear,
}

impl Statements {
    fn new() -> Self {
        let pair = |name| ["", "_reverse"].map(|way| Lstm::named(name, way));
        let [project, tags, moods, roles, act, attribute, flags] =
            ["project", "tags", "moods", "roles", "act", "attribute", "flags"].map(Linear::named);
        let (first, second, places) = (pair("first"), pair("second"), FILE.tensor("places.weight"));
        Self { project, first, tags, moods, places, second, roles, act, attribute, flags }
    }
}

struct Linear {
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    fn named(name: &str) -> Self {
        Self { weights: FILE.tensor(&format!("{name}.weight")), bias: FILE.tensor(&format!("{name}.bias")) }
    }

    fn apply(&self, input: &[f32]) -> Vec<f32> {
        let mut out = self.bias.clone();
        add_products(&self.weights, input, &mut out);
        out
    }

    /// A few rows of weights at a time meet every input, so that the weights are fetched from memory once.
    fn apply_to_each(&self, inputs: &[impl AsRef<[f32]>]) -> Vec<Vec<f32>> {
        const FLOATS_IN_CACHE: usize = 4096;
        let (width, mut outs) = (self.weights.len() / self.bias.len(), vec![self.bias.clone(); inputs.len()]);
        let rows = (FLOATS_IN_CACHE / width).max(1);
        for (block, weights) in self.weights.chunks(rows * width).enumerate() {
            for (input, out) in inputs.iter().zip(&mut outs) {
                add_products(weights, input.as_ref(), &mut out[block * rows..]);
            }
        }
        outs
    }
}

struct Lstm {
    input: Linear,
    hidden: Vec<f32>,
}

impl Lstm {
    fn named(name: &str, way: &str) -> Self {
        let part = |part| FILE.tensor(&format!("{name}.{part}_l0{way}"));
        let input = Linear { weights: part("weight_ih"), bias: sum(&part("bias_ih"), &part("bias_hh")) };
        Self { input, hidden: part("weight_hh") }
    }

    fn run<'a>(&self, words: impl Iterator<Item = &'a Vec<f32>>) -> Vec<Vec<f32>> {
        let size = self.input.bias.len() / 4;
        let (mut state, mut cell) = (vec![0.0; size], vec![0.0; size]);
        let tanh = |x: f32| 2.0 * sigmoid(2.0 * x) - 1.0;
        let step = |mut gates: Vec<f32>| {
            add_products(&self.hidden, &state, &mut gates);
            for at in 0..size {
                let [input, forget, fresh, output] = [0, 1, 2, 3].map(|gate| gates[gate * size + at]);
                cell[at] = sigmoid(forget) * cell[at] + sigmoid(input) * tanh(fresh);
                state[at] = sigmoid(output) * tanh(cell[at]);
            }
            state.clone()
        };
        self.input.apply_to_each(&words.collect::<Vec<_>>()).into_iter().map(step).collect()
    }
}

fn both_ways([forward, backward]: &[Lstm; 2], words: &[Vec<f32>]) -> Vec<Vec<f32>> {
    let back = backward.run(words.iter().rev()).into_iter().rev();
    forward.run(words.iter()).into_iter().zip(back).map(|(a, b)| [a, b].concat()).collect()
}

fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

fn relu(values: Vec<f32>) -> Vec<f32> {
    values.into_iter().map(|x| x.max(0.0)).collect()
}

fn softmax(logits: Vec<f32>) -> Vec<f32> {
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    let total: f32 = logits.iter().map(|x| (x - top).exp()).sum();
    logits.into_iter().map(|x| (x - top).exp() / total).collect()
}

fn ranked<T>(names: impl Iterator<Item = T>, chances: Vec<f32>) -> Vec<(T, f32)> {
    let mut pairs: Vec<_> = names.zip(chances).collect();
    pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
    pairs
}

fn sum(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

fn mean(rows: &[Vec<f32>]) -> Vec<f32> {
    (0..rows[0].len()).map(|at| rows.iter().map(|row| row[at]).sum::<f32>() / rows.len() as f32).collect()
}

fn greatest(rows: &[Vec<f32>]) -> Vec<f32> {
    (0..rows[0].len()).map(|at| rows.iter().map(|row| row[at]).fold(f32::MIN, f32::max)).collect()
}
