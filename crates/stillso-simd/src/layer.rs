//! What does one layer of a quantized BERT do to a text's states?
//!
//! A general runtime spends more on a short text's hundreds of small operations than on their arithmetic, so the
//! built-in model's layer is written out here. It runs on the caller's thread. Several texts go through end to end, with
//! no padding, and each gets just what it would alone.

use std::ops::Range;

use crate::dense::{Dense, Level, Quantized};
use crate::laid::{Laying, Piece};

/// The width of an attention head.
const HEAD: usize = 32;
const LANES: usize = 16;
/// So many queries take each step of attention in turn, so that the processor need not wait for one to finish.
const ABREAST: usize = 8;
/// Adding this rounds a small float to a whole number, and leaves that number in its low bits.
const ROUNDING: f32 = 12_582_912.0;

pub struct Norm {
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
}

pub struct Layer {
    pub query: Dense,
    pub key: Dense,
    pub value: Dense,
    pub attended: Dense,
    pub after_attention: Norm,
    pub widen: Dense,
    pub narrow: Dense,
    pub after_all: Norm,
}

/// An encoder, but for its tables of embeddings.
pub struct Stack {
    pub norm: Norm,
    pub layers: Vec<Layer>,
}

impl Stack {
    /// The last state of each token, given its embedding and that of its place. `lengths` are the tokens of each text.
    pub fn apply(&self, tokens: Vec<f32>, places: &[f32], lengths: &[usize]) -> Vec<f32> {
        let mut end = 0;
        let texts: Vec<_> = lengths
            .iter()
            .map(|length| {
                end += length;
                end - length..end
            })
            .collect();
        self.layers
            .iter()
            .fold(self.norm.apply(tokens, places), |states, layer| {
                layer.apply(&states, &texts)
            })
    }

    pub fn write(&self, file: &mut Laying) {
        self.norm.write(file);
        for layer in &self.layers {
            for dense in [
                &layer.query,
                &layer.key,
                &layer.value,
                &layer.attended,
                &layer.widen,
                &layer.narrow,
            ] {
                dense.write(file);
            }
            layer.after_attention.write(file);
            layer.after_all.write(file);
        }
    }

    pub fn read(file: &mut Piece, layers: usize) -> Option<Self> {
        let norm = Norm::read(file)?;
        let layer = |_| {
            Some(Layer {
                query: Dense::read(file)?,
                key: Dense::read(file)?,
                value: Dense::read(file)?,
                attended: Dense::read(file)?,
                widen: Dense::read(file)?,
                narrow: Dense::read(file)?,
                after_attention: Norm::read(file)?,
                after_all: Norm::read(file)?,
            })
        };
        Some(Self {
            norm,
            layers: (0..layers).map(layer).collect::<Option<_>>()?,
        })
    }
}

impl Norm {
    fn write(&self, file: &mut Laying) {
        file.floats(&self.weight);
        file.floats(&self.bias);
    }

    fn read(file: &mut Piece) -> Option<Self> {
        Some(Self {
            weight: file.floats()?,
            bias: file.floats()?,
        })
    }

    /// Normalises each token's sum of `states` and `residual`.
    fn apply(&self, mut states: Vec<f32>, residual: &[f32]) -> Vec<f32> {
        normalise(&mut states, residual, &self.weight, &self.bias);
        states
    }
}

impl Layer {
    /// `states` has a row for each token, and `texts` are the rows of each text.
    fn apply(&self, states: &[f32], texts: &[Range<usize>]) -> Vec<f32> {
        let width = self.after_all.bias.len();
        let (input, mut mixed) = (quantize(states, texts), vec![0.0; states.len()]);
        let [queries, keys, values] =
            [&self.query, &self.key, &self.value].map(|dense| dense.apply(&input));
        for text in texts {
            let its = || text.start * width..text.end * width;
            attend(
                &queries[its()],
                &keys[its()],
                &values[its()],
                width,
                &mut mixed[its()],
            );
        }
        let states = self
            .after_attention
            .apply(self.attended.apply(&quantize(&mixed, texts)), states);
        let mut wide = self.widen.apply(&quantize(&states, texts));
        gelu(&mut wide);
        self.after_all
            .apply(self.narrow.apply(&quantize(&wide, texts)), &states)
    }
}

fn quantize(states: &[f32], texts: &[Range<usize>]) -> Quantized {
    let (mut bytes, mut levels) = (vec![0; states.len()], Vec::new());
    let width = states.len() / texts.last().map_or(0, |last| last.end).max(1);
    for text in texts {
        let (its, mut level) = (text.start * width..text.end * width, Level::default());
        to_bytes(&states[its.clone()], &mut bytes[its], &mut level);
        levels.resize(text.end, level);
    }
    Quantized { bytes, levels }
}

/// Folds in lanes, which unlike a plain fold can be vectorised. The length must be a multiple of [`LANES`].
#[inline(always)]
fn fold(
    values: &[f32],
    start: f32,
    each: impl Fn(f32) -> f32,
    join: impl Fn(f32, f32) -> f32,
) -> f32 {
    let mut lanes = [start; LANES];
    for chunk in values.as_chunks::<LANES>().0 {
        for at in 0..LANES {
            lanes[at] = join(lanes[at], each(chunk[at]));
        }
    }
    lanes.into_iter().fold(start, join)
}

#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// e to a power that is not positive, by a polynomial.
#[inline(always)]
fn decay(power: f32) -> f32 {
    let power = greater(power, -50.0);
    let halvings = power * std::f32::consts::LOG2_E + ROUNDING;
    let rest = power - (halvings - ROUNDING) * std::f32::consts::LN_2;
    let series = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]
        .iter()
        .fold(1.0 / 720.0, |sum, c| sum * rest + c);
    series * f32::from_bits(halvings.to_bits().wrapping_add(127) << 23)
}

dispatched! {
    fn to_bytes(states: &[f32], bytes: &mut [u8], out: &mut Level) {
        let (below, above) = (fold(states, 0.0, |x| -x, greater), fold(states, 0.0, |x| x, greater));
        let scale = greater((above + below) / 255.0, f32::MIN_POSITIVE);
        let zero = (below / scale).round_ties_even();
        for (byte, state) in bytes.iter_mut().zip(states) {
            let level = (state / scale + ROUNDING) - ROUNDING + zero;
            *byte = (ROUNDING - greater(-greater(level, 0.0), -255.0)).to_bits() as u8;
        }
        (out.scale, out.zero) = (scale, zero as i32);
    }
}

dispatched! {
    fn normalise(states: &mut [f32], residual: &[f32], weight: &[f32], bias: &[f32]) {
        states.iter_mut().zip(residual).for_each(|(state, residual)| *state += residual);
        let width = weight.len() as f32;
        for row in states.chunks_exact_mut(weight.len()) {
            let mean = fold(row, 0.0, |x| x, |a, b| a + b) / width;
            let spread = (fold(row, 0.0, |x| (x - mean) * (x - mean), |a, b| a + b) / width + 1e-12).sqrt();
            for ((state, weight), bias) in row.iter_mut().zip(weight).zip(bias) {
                *state = (*state - mean) / spread * weight + bias;
            }
        }
    }
}

dispatched! {
    /// The error function is Abramowitz and Stegun's formula 7.1.26.
    fn gelu(states: &mut [f32]) {
        for state in states {
            let x = state.abs() * std::f32::consts::FRAC_1_SQRT_2;
            let t = 1.0 / (1.0 + 0.327_591_1 * x);
            let series = [-1.453_152_1, 1.421_413_8, -0.284_496_72, 0.254_829_6].iter().fold(1.061_405_4, |sum, c| sum * t + c);
            let erf = 1.0 - series * t * decay(-x * x);
            *state = 0.5 * (*state + state.abs() * erf);
        }
    }
}

dispatched! {
    fn attend(queries: &[f32], keys: &[f32], values: &[f32], width: usize, out: &mut [f32]) {
        let (count, heads) = (out.len() / width, width / HEAD);
        let [queries, keys, values] = [queries, keys, values].map(|states| states.as_chunks::<HEAD>().0);
        // A head's keys, turned so that several tokens are scored at once.
        let mut turned = vec![[[0.0; LANES]; HEAD]; count.div_ceil(LANES)];
        let (padded, out) = (turned.len() * LANES, out.as_chunks_mut::<HEAD>().0);
        let (mut scores, mut totals) = (vec![0.0; ABREAST * padded], [0.0; ABREAST]);
        for head in 0..heads {
            for (token, key) in keys.iter().skip(head).step_by(heads).enumerate() {
                (0..HEAD).for_each(|at| turned[token / LANES][at][token % LANES] = key[at] / (HEAD as f32).sqrt());
            }
            for first in (0..count).step_by(ABREAST) {
                let scores = &mut scores[..ABREAST.min(count - first) * padded];
                for (at, scores) in scores.chunks_exact_mut(padded).enumerate() {
                    for (scores, keys) in scores.as_chunks_mut::<LANES>().0.iter_mut().zip(&turned) {
                        *scores = weighted(queries[(first + at) * heads + head].iter().copied().zip(keys));
                    }
                    scores[count..].fill(f32::MIN);
                }
                for (scores, top) in scores.chunks_exact(padded).zip(&mut totals) {
                    *top = fold(scores, f32::MIN, |x| x, greater);
                }
                for (scores, top) in scores.chunks_exact_mut(padded).zip(totals) {
                    for scores in scores.as_chunks_mut::<LANES>().0 {
                        for score in scores {
                            *score = decay(*score - top);
                        }
                    }
                }
                for (scores, total) in scores.chunks_exact(padded).zip(&mut totals) {
                    *total = fold(scores, 0.0, |x| x, |a, b| a + b);
                }
                for (at, scores) in scores.chunks_exact(padded).enumerate() {
                    let values = values[head..].iter().step_by(heads);
                    out[(first + at) * heads + head] = weighted(scores.iter().copied().zip(values)).map(|x| x / totals[at]);
                }
            }
        }
    }
}

#[inline(always)]
fn weighted<'a, const WIDTH: usize>(
    rows: impl Iterator<Item = (f32, &'a [f32; WIDTH])>,
) -> [f32; WIDTH] {
    let mut sum = [0.0; WIDTH];
    for (weight, row) in rows {
        for at in 0..WIDTH {
            sum[at] += weight * row[at];
        }
    }
    sum
}
