//! How is a layer of int8 weights applied to a few rows of states?
//!
//! As ONNX's `DynamicQuantizeLinear` and `MatMulInteger` do it: a text's states share one scale, and the products are
//! exact. So every kernel gives the same bits, whichever other texts share the call. The weights are laid out once, so
//! that a call reads them from start to end.

#[cfg(target_arch = "x86_64")]
mod x86;

use crate::laid::{Laying, Piece};

/// Outputs whose weights fill one cache line.
const PANEL: usize = 16;
/// Inputs whose weights for one output lie side by side.
const QUAD: usize = 4;
/// The most panels that a kernel computes together.
const PANELS: usize = 4;
/// With larger weights, AVX2's sums of two products would overflow.
const LARGEST: u8 = 64;

type Step = [u8; PANEL * QUAD];

pub struct Dense {
    inputs: usize,
    /// For each panel of outputs, a step for each quad of inputs.
    steps: Piece,
    /// For each output, the sum of its weights.
    totals: Vec<i32>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

/// States as bytes.
pub(crate) struct Quantized {
    pub bytes: Vec<u8>,
    /// One for each row.
    pub levels: Vec<Level>,
}

/// A byte is `scale` times its distance from `zero`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Level {
    pub scale: f32,
    pub zero: i32,
}

dispatched! {
    /// `weights` has a row of `totals.len()` signed bytes for each input.
    fn interleave(weights: &[u8], steps: &mut [Step], totals: &mut [i32]) {
        let (outputs, quads) = (totals.len(), weights.len() / (QUAD * totals.len()));
        for (quad, rows) in weights.chunks_exact(QUAD * outputs).enumerate() {
            let rows: [_; QUAD] = std::array::from_fn(|row| rows[row * outputs..].as_chunks::<PANEL>().0);
            for (panel, totals) in totals.as_chunks_mut::<PANEL>().0.iter_mut().enumerate() {
                let (mut words, mut sums) = ([0; PANEL], *totals);
                for (row, columns) in rows.iter().enumerate() {
                    for (at, weight) in columns[panel].into_iter().enumerate() {
                        words[at] |= u32::from(weight) << (8 * row);
                        sums[at] += i32::from(weight.cast_signed());
                    }
                }
                steps[panel * quads + quad].copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
                *totals = sums;
            }
        }
    }
}

impl Dense {
    /// `weights` has a row of signed bytes for each input. `None` if their shape or size does not suit the kernel.
    pub fn new(weights: &[u8], scales: Vec<f32>, bias: Vec<f32>) -> Option<Self> {
        let (outputs, inputs) = (bias.len(), weights.len().checked_div(bias.len())?);
        let largest = weights.iter().fold(0, |most, weight| {
            weight.cast_signed().unsigned_abs().max(most)
        });
        let shaped = outputs % (PANEL * PANELS) == 0
            && inputs % QUAD == 0
            && inputs * outputs == weights.len();
        if !shaped || scales.len() != outputs || largest > LARGEST {
            return None;
        }
        let mut totals = vec![0; outputs];
        let steps = Piece::filled(weights.len(), |steps| {
            interleave(weights, steps.as_chunks_mut().0, &mut totals)
        })?;
        Some(Self {
            inputs,
            steps,
            totals,
            scales,
            bias,
        })
    }

    pub(crate) fn write(&self, file: &mut Laying) {
        file.bytes(&self.steps);
        file.floats(
            &self
                .totals
                .iter()
                .map(|&total| total as f32)
                .collect::<Vec<_>>(),
        );
        file.floats(&self.scales);
        file.floats(&self.bias);
    }

    pub(crate) fn read(file: &mut Piece) -> Option<Self> {
        let (steps, totals) = (file.bytes()?, file.floats()?);
        Some(Self {
            inputs: steps.len().checked_div(totals.len())?,
            steps,
            totals: totals.into_iter().map(|total| total as i32).collect(),
            scales: file.floats()?,
            bias: file.floats()?,
        })
    }

    pub(crate) fn apply(&self, states: &Quantized) -> Vec<f32> {
        #[cfg(target_arch = "x86_64")]
        if let Some(kernel) = x86::kernels().next() {
            return kernel(self, states);
        }
        self.by_tiles(states, portable)
    }

    /// `multiply` gives the sums of up to `ROWS` rows for `WIDE` outputs.
    #[inline(always)]
    fn by_tiles<const ROWS: usize, const WIDE: usize>(
        &self,
        states: &Quantized,
        multiply: impl Fn(&[u8], &[Step]) -> [[i32; WIDE]; ROWS],
    ) -> Vec<f32> {
        let outputs = self.bias.len();
        let size = states.levels.len() * outputs;

        let mut filled = Vec::with_capacity(size);
        let (out, mut written) = (&mut filled.spare_capacity_mut()[..size], 0);
        let columns = self
            .totals
            .as_chunks::<WIDE>()
            .0
            .iter()
            .zip(self.scales.as_chunks::<WIDE>().0)
            .zip(self.bias.as_chunks::<WIDE>().0);
        let panels = self
            .steps
            .as_chunks()
            .0
            .chunks_exact(WIDE / PANEL * self.inputs / QUAD);
        for (panel, (steps, ((totals, scales), bias))) in panels.zip(columns).enumerate() {
            let tiles = states
                .bytes
                .chunks(ROWS * self.inputs)
                .zip(states.levels.chunks(ROWS));
            for ((rows, levels), out) in tiles.zip(out.chunks_mut(ROWS * outputs)) {
                for ((sums, level), out) in multiply(rows, steps)
                    .iter()
                    .zip(levels)
                    .zip(out.chunks_exact_mut(outputs))
                {
                    let out = &mut out.as_chunks_mut::<WIDE>().0[panel];
                    for at in 0..WIDE {
                        let sum = (sums[at] - totals[at] * level.zero) as f32;
                        out[at].write(sum * (scales[at] * level.scale) + bias[at]);
                    }
                    written += WIDE;
                }
            }
        }
        assert_eq!(written, size);
        // SAFETY: no place was written twice, so each has been once.
        unsafe { filled.set_len(size) };
        filled
    }
}

fn portable(row: &[u8], steps: &[Step]) -> [[i32; PANEL]; 1] {
    let mut lanes = [0; PANEL * QUAD];
    for (quad, step) in row.as_chunks::<QUAD>().0.iter().zip(steps) {
        for at in 0..PANEL * QUAD {
            lanes[at] += i32::from(i16::from(quad[at % QUAD]) * i16::from(step[at].cast_signed()));
        }
    }
    [std::array::from_fn(|at| {
        lanes[at * QUAD..][..QUAD].iter().sum()
    })]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_plain_products_at_any_height() {
        let (inputs, outputs) = (24, 128);
        // The first rows hold the extremes, where a sum could overflow.
        let weight = |at: usize| {
            if at < 4 * outputs {
                [64, -64][at % 2]
            } else {
                (at * 37 % 129) as i32 - 64
            }
        };
        let weights: Vec<_> = (0..inputs * outputs).map(|at| weight(at) as u8).collect();
        let dense = Dense::new(&weights, vec![0.5; outputs], vec![1.0; outputs]).unwrap();
        for count in 1..15 {
            let bytes = (0..count * inputs)
                .map(|at| if at < 4 { 255 } else { (at * 91) as u8 })
                .collect();
            let states = Quantized {
                bytes,
                levels: vec![
                    Level {
                        scale: 2.0,
                        zero: 7
                    };
                    count
                ],
            };
            let product = |row: usize, to: usize, from: usize| {
                (i32::from(states.bytes[row * inputs + from]) - 7) * weight(from * outputs + to)
            };
            let output = |at: usize| {
                (0..inputs)
                    .map(|from| product(at / outputs, at % outputs, from))
                    .sum::<i32>()
            };
            let expected: Vec<_> = (0..count * outputs)
                .map(|at| output(at) as f32 + 1.0)
                .collect();
            #[cfg(target_arch = "x86_64")]
            x86::kernels().for_each(|kernel| assert_eq!(kernel(&dense, &states), expected));
            assert_eq!(dense.by_tiles(&states, portable), expected);
        }
    }

    #[test]
    fn weights_that_could_overflow_are_refused() {
        assert!(Dense::new(&[65; 256], vec![1.0; 64], vec![0.0; 64]).is_none());
    }
}
