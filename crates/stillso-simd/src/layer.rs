//! What does one layer of a quantized BERT do to a text's states?
//!
//! A general runtime spends more on a short text's hundreds of small operations than on their arithmetic, so the
//! built-in model's layer is written out here. It runs on the caller's thread. Several texts go through end to end, with
//! no padding, and each gets just what it would alone.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};
use std::ops::Range;

use crate::dense::{Dense, Level, Quantized};
use crate::laid::{Laying, Piece};

/// The width of an attention head.
const HEAD: usize = 32;
const LANES: usize = 16;
/// So many sums take each step of attention in turn, so that the processor need not wait for one to finish.
const ABREAST: usize = 4;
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

/// Sums in lanes, which unlike a plain sum can be vectorised. The length must be a multiple of [`LANES`].
#[inline(always)]
fn sum(values: &[f32], each: impl Fn(f32) -> f32) -> f32 {
    let mut lanes = [0.0; LANES];
    for chunk in values.as_chunks::<LANES>().0 {
        for at in 0..LANES {
            lanes[at] += each(chunk[at]);
        }
    }
    lanes.into_iter().sum()
}

/// The least and the greatest of some values and zero. They are found among the values' bits, as that can be vectorised:
/// the greatest is greatest as a signed number, and the least as an unsigned one.
#[inline(always)]
fn extremes(values: &[f32]) -> (f32, f32) {
    let (mut least, mut most) = ((-0.0f32).to_bits(), 0);
    for value in values {
        least = value.to_bits().max(least);
        most = value.to_bits().cast_signed().max(most);
    }
    (f32::from_bits(least), f32::from_bits(most.cast_unsigned()))
}

#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The highest power's coefficient comes first.
#[inline(always)]
fn polynomial(x: f32, coefficients: [f32; 7]) -> f32 {
    coefficients[1..]
        .iter()
        .fold(coefficients[0], |sum, &next| sum.mul_add(x, next))
}

/// e to a power that is not positive.
#[inline(always)]
fn decay(power: f32) -> f32 {
    const SERIES: [f32; 7] = [
        1.0 / 720.0,
        1.0 / 120.0,
        1.0 / 24.0,
        1.0 / 6.0,
        0.5,
        1.0,
        1.0,
    ];
    let power = greater(power, -50.0);
    let halvings = power.mul_add(LOG2_E, ROUNDING);
    let rest = (ROUNDING - halvings).mul_add(LN_2, power);
    polynomial(rest, SERIES) * f32::from_bits(halvings.to_bits().wrapping_add(127) << 23)
}

dispatched! {
    fn to_bytes(states: &[f32], bytes: &mut [u8], out: &mut Level) {
        let (least, most) = extremes(states);
        let scale = greater((most - least) / 255.0, f32::MIN_POSITIVE);
        let (zero, steps) = ((-least / scale).round_ties_even(), 1.0 / scale);
        for (byte, state) in bytes.iter_mut().zip(states) {
            let level = state.mul_add(steps, ROUNDING + zero);
            *byte = lesser(greater(level, ROUNDING), ROUNDING + 255.0).to_bits() as u8;
        }
        (out.scale, out.zero) = (scale, zero as i32);
    }
}

dispatched! {
    fn normalise(states: &mut [f32], residual: &[f32], weight: &[f32], bias: &[f32]) {
        states.iter_mut().zip(residual).for_each(|(state, residual)| *state += residual);
        let width = weight.len() as f32;
        for row in states.chunks_exact_mut(weight.len()) {
            let mean = sum(row, |x| x) / width;
            let variance = sum(row, |x| (x - mean) * (x - mean)) / width;
            let shrink = 1.0 / (variance + 1e-12).sqrt();
            for ((state, &weight), &bias) in row.iter_mut().zip(weight).zip(bias) {
                *state = ((*state - mean) * shrink).mul_add(weight, bias);
            }
        }
    }
}

dispatched! {
    /// The error function is Abramowitz and Stegun's formula 7.1.28.
    fn gelu(states: &mut [f32]) {
        const SERIES: [f32; 7] = [4.306_38e-5, 2.765_672e-4, 1.520_143e-4, 9.270_527e-3, 4.228_201e-2, 7.052_308e-2, 1.0];
        for state in states {
            let root = polynomial(state.abs() * FRAC_1_SQRT_2, SERIES);
            let sixteenth_power = (0..4).fold(root, |power, _| power * power);
            *state = (state.abs() / sixteenth_power).mul_add(-0.5, greater(*state, 0.0));
        }
    }
}

dispatched! {
    fn attend(queries: &[f32], keys: &[f32], values: &[f32], width: usize, out: &mut [f32]) {
        let (count, heads) = (out.len() / width, width / HEAD);
        let [queries, keys, values] = [queries, keys, values].map(|states| states.as_chunks::<HEAD>().0);
        let out = out.as_chunks_mut::<HEAD>().0;
        // A head's queries, turned so that several are scored at once. Each has a lane of its own to the end.
        let (mut turned, mut scores) = ([[0.0; LANES]; HEAD], vec![[0.0; LANES]; count.next_multiple_of(ABREAST)]);
        for head in 0..heads {
            let of = |token: usize| token.min(count - 1) * heads + head;
            for first in (0..count).step_by(LANES) {
                let lanes = LANES.min(count - first);
                for lane in 0..lanes {
                    let query = &queries[of(first + lane)];
                    (0..HEAD).for_each(|at| turned[at][lane] = query[at]);
                }
                for (nth, scores) in scores.as_chunks_mut::<ABREAST>().0.iter_mut().enumerate() {
                    let keys: [_; ABREAST] = std::array::from_fn(|at| &keys[of(nth * ABREAST + at)]);
                    *scores = weighted(&turned, |at| keys.map(|key| key[at]));
                }
                let shares = soften(&mut scores[..count]);
                for lane in (0..lanes).step_by(ABREAST) {
                    let mut sums = [[0.0; HEAD]; ABREAST];
                    for (token, scores) in scores[..count].iter().enumerate() {
                        add_weighted(&mut sums, scores.as_chunks().0[lane / ABREAST], &values[token * heads + head]);
                    }
                    for (lane, sums) in (lane..lanes).zip(&sums) {
                        out[of(first + lane)] = sums.map(|sum| sum * shares[lane]);
                    }
                }
            }
        }
    }
}

/// Makes each lane's scores a softmax's numerators, and gives one over each lane's sum.
#[inline(always)]
fn soften(scores: &mut [[f32; LANES]]) -> [f32; LANES] {
    let (mut tops, mut totals) = ([f32::MIN; LANES], [0.0; LANES]);
    for scores in &*scores {
        for lane in 0..LANES {
            tops[lane] = greater(tops[lane], scores[lane]);
        }
    }
    for scores in scores {
        for lane in 0..LANES {
            scores[lane] = decay((scores[lane] - tops[lane]) * (1.0 / (HEAD as f32).sqrt()));
            totals[lane] += scores[lane];
        }
    }
    totals.map(|total| 1.0 / total)
}

#[inline(always)]
fn weighted(
    rows: &[[f32; LANES]; HEAD],
    weights: impl Fn(usize) -> [f32; ABREAST],
) -> [[f32; LANES]; ABREAST] {
    let mut sums = [[0.0; LANES]; ABREAST];
    for (at, row) in rows.iter().enumerate() {
        add_weighted(&mut sums, weights(at), row);
    }
    sums
}

#[inline(always)]
fn add_weighted<const WIDE: usize>(
    sums: &mut [[f32; WIDE]; ABREAST],
    weights: [f32; ABREAST],
    row: &[f32; WIDE],
) {
    for (sums, weight) in sums.iter_mut().zip(weights) {
        for at in 0..WIDE {
            sums[at] = row[at].mul_add(weight, sums[at]);
        }
    }
}
