//! How is a layer of int8 weights applied to a few rows of states?
//!
//! As ONNX's `DynamicQuantizeLinear` and `MatMulInteger` do it: the states share one scale, and the products are
//! exact. The weights are laid out once, so that a call reads them from start to end.

/// Outputs that are computed together.
const PANEL: usize = 16;
/// Inputs whose weights for one output lie side by side.
const QUAD: usize = 4;
/// Rows that are computed together.
const TILE: usize = 4;
/// With larger weights, AVX2's sums of two products would overflow.
const LARGEST: u8 = 64;

type Step = [i8; PANEL * QUAD];
type Tile = [[i32; PANEL]; TILE];

pub struct Dense {
    inputs: usize,
    /// For each panel of outputs, a step for each quad of inputs.
    steps: Vec<Step>,
    /// For each output, the sum of its weights.
    totals: Vec<i32>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

/// States as bytes. Each is `scale` times its distance from `zero`.
pub(crate) struct Quantized {
    pub bytes: Vec<u8>,
    pub scale: f32,
    pub zero: i32,
}

impl Dense {
    /// `weights` has a row of signed bytes for each input. `None` if their shape or size does not suit the kernel.
    pub fn new(weights: &[u8], scales: Vec<f32>, bias: Vec<f32>) -> Option<Self> {
        let (outputs, inputs) = (bias.len(), weights.len().checked_div(bias.len())?);
        let largest = weights
            .iter()
            .map(|weight| weight.cast_signed().unsigned_abs())
            .max()?;
        let shaped =
            outputs % PANEL == 0 && inputs % QUAD == 0 && inputs * outputs == weights.len();
        if !shaped || scales.len() != outputs || largest > LARGEST {
            return None;
        }
        let (mut steps, mut totals) = (
            vec![[0; PANEL * QUAD]; weights.len() / (PANEL * QUAD)],
            vec![0; outputs],
        );
        for (quad, rows) in weights.chunks_exact(QUAD * outputs).enumerate() {
            let rows: [_; QUAD] =
                std::array::from_fn(|row| rows[row * outputs..].as_chunks::<PANEL>().0);
            for (panel, totals) in totals.as_chunks_mut::<PANEL>().0.iter_mut().enumerate() {
                let columns = rows.map(|row| row[panel]);
                let step = steps[panel * inputs / QUAD + quad]
                    .as_chunks_mut::<QUAD>()
                    .0;
                for (at, (weights, total)) in step.iter_mut().zip(totals).enumerate() {
                    let word = (0..QUAD).fold(0, |word, row| {
                        word | u32::from(columns[row][at]) << (8 * row)
                    });
                    *weights = word.to_le_bytes().map(u8::cast_signed);
                    *total += columns
                        .iter()
                        .map(|row| i32::from(row[at].cast_signed()))
                        .sum::<i32>();
                }
            }
        }
        Some(Self {
            inputs,
            steps,
            totals,
            scales,
            bias,
        })
    }

    pub(crate) fn apply(&self, states: &Quantized) -> Vec<f32> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2.
            return unsafe { avx2::apply(self, states) };
        }
        self.by_tiles(states, portable)
    }

    #[inline(always)]
    fn by_tiles(&self, states: &Quantized, multiply: impl Fn(&[u8], &[Step]) -> Tile) -> Vec<f32> {
        let (outputs, count) = (self.bias.len(), states.bytes.len() / self.inputs);
        let (panels, mut sums) = (outputs / PANEL, vec![[0; PANEL]; count * outputs / PANEL]);
        for (panel, steps) in self.steps.chunks_exact(self.inputs / QUAD).enumerate() {
            for (tile, rows) in states.bytes.chunks(TILE * self.inputs).enumerate() {
                let found = multiply(rows, steps).into_iter().take(count - tile * TILE);
                found
                    .enumerate()
                    .for_each(|(row, found)| sums[(tile * TILE + row) * panels + panel] = found);
            }
        }
        let mut out = vec![0.0; count * outputs];
        for (row, sums) in out
            .chunks_exact_mut(outputs)
            .zip(sums.as_flattened().chunks_exact(outputs))
        {
            let columns = self.totals.iter().zip(&self.scales).zip(&self.bias);
            for ((out, sum), ((total, scale), bias)) in row.iter_mut().zip(sums).zip(columns) {
                *out = (sum - total * states.zero) as f32 * (scale * states.scale) + bias;
            }
        }
        out
    }
}

fn portable(rows: &[u8], steps: &[Step]) -> Tile {
    let mut tile = Tile::default();
    for (row, sums) in rows.chunks_exact(steps.len() * QUAD).zip(&mut tile) {
        let mut lanes = [0; PANEL * QUAD];
        for (quad, step) in row.as_chunks::<QUAD>().0.iter().zip(steps) {
            for at in 0..PANEL * QUAD {
                lanes[at] += i32::from(i16::from(quad[at % QUAD]) * i16::from(step[at]));
            }
        }
        *sums = std::array::from_fn(|at| lanes[at * QUAD..][..QUAD].iter().sum());
    }
    tile
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::*;

    #[target_feature(enable = "avx2")]
    pub fn apply(dense: &Dense, states: &Quantized) -> Vec<f32> {
        dense.by_tiles(states, |rows, steps| {
            match rows.len() / (steps.len() * QUAD) {
                1 => tile::<1>(rows, steps),
                2 => tile::<2>(rows, steps),
                3 => tile::<3>(rows, steps),
                _ => tile::<TILE>(rows, steps),
            }
        })
    }

    #[target_feature(enable = "avx2")]
    fn tile<const ROWS: usize>(rows: &[u8], steps: &[Step]) -> Tile {
        let mut quads: [&[[u8; QUAD]]; ROWS] = [&[]; ROWS];
        for (row, quads) in quads.iter_mut().enumerate() {
            *quads = &rows.as_chunks().0[row * steps.len()..][..steps.len()];
        }
        let (ones, mut totals) = (_mm256_set1_epi16(1), [[_mm256_setzero_si256(); 2]; TILE]);
        for at in 0..steps.len() {
            // SAFETY: both types are 64 plain bytes.
            let weights = unsafe { transmute::<Step, [__m256i; 2]>(steps[at]) };
            for (row, totals) in quads.iter().zip(&mut totals) {
                let quad = _mm256_set1_epi32(i32::from_le_bytes(row[at]));
                for (total, weights) in totals.iter_mut().zip(weights) {
                    *total = _mm256_add_epi32(
                        *total,
                        _mm256_madd_epi16(_mm256_maddubs_epi16(quad, weights), ones),
                    );
                }
            }
        }
        // SAFETY: both types are plain integers of one size.
        unsafe { transmute::<[[__m256i; 2]; TILE], Tile>(totals) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_plain_products_at_any_height() {
        let (inputs, outputs) = (24, 32);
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
        for count in 1..10 {
            let bytes = (0..count * inputs)
                .map(|at| if at < 4 { 255 } else { (at * 91) as u8 })
                .collect();
            let states = Quantized {
                bytes,
                scale: 2.0,
                zero: 7,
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
            assert_eq!(dense.apply(&states), expected);
            assert_eq!(dense.by_tiles(&states, portable), expected);
        }
    }

    #[test]
    fn weights_that_could_overflow_are_refused() {
        assert!(Dense::new(&[65; 64], vec![1.0; 16], vec![0.0; 16]).is_none());
    }
}
