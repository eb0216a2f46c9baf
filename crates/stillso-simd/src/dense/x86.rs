//! Which instructions multiply bytes fastest on this processor?
//!
//! Each kernel keeps a tile of sums in as many registers as there are, and adds four inputs' products to it at each step.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Dense, PANEL, PANELS, QUAD, Quantized, Step};

type Kernel = fn(&Dense, &Quantized) -> Vec<f32>;

/// Those that can run here, the fastest first.
pub(super) fn kernels() -> impl Iterator<Item = Kernel> {
    // SAFETY: each is given out only if the processor has the features that it was compiled for.
    let all: [(bool, Kernel); 3] = [
        (
            is_x86_feature_detected!("avx512vnni"),
            |dense, states| unsafe { avx512_vnni::apply(dense, states) },
        ),
        (
            is_x86_feature_detected!("avxvnni"),
            |dense, states| unsafe { avx_vnni::apply(dense, states) },
        ),
        (is_x86_feature_detected!("avx2"), |dense, states| unsafe {
            avx2::apply(dense, states)
        }),
    ];
    all.into_iter()
        .filter_map(|(is_there, kernel)| is_there.then_some(kernel))
}

/// A kernel for tiles of `$rows` rows and `$panels` panels. A step fills `$parts` registers.
macro_rules! kernel {
    ($name:ident, $features:literal, $register:ty, $parts:literal x $panels:expr, rows [$($fewer:literal),*] $rows:literal, $spread:ident, $add:expr) => {
        mod $name {
            use super::*;

            type Sums = [[[$register; $parts]; $panels]; $rows];
            type Tile = [[i32; $panels * PANEL]; $rows];

            #[target_feature(enable = $features)]
            pub fn apply(dense: &Dense, states: &Quantized) -> Vec<f32> {
                dense.by_tiles(states, |rows, steps| match rows.len() / dense.inputs {
                    $($fewer => tile::<$fewer>(rows, steps),)*
                    _ => tile::<$rows>(rows, steps),
                })
            }

            #[target_feature(enable = $features)]
            fn tile<const ROWS: usize>(rows: &[u8], steps: &[Step]) -> Tile {
                let count = steps.len() / $panels;
                let mut quads: [&[[u8; QUAD]]; ROWS] = [&[]; ROWS];
                for (row, quads) in quads.iter_mut().enumerate() {
                    *quads = &rows.as_chunks().0[row * count..][..count];
                }
                let mut panels: [&[Step]; $panels] = [&[]; $panels];
                for (panel, its) in panels.iter_mut().enumerate() {
                    *its = &steps[panel * count..][..count];
                }
                let mut sums: Sums = [[[$spread(0); $parts]; $panels]; $rows];
                for at in 0..count {
                    // The next panels are fetched meanwhile. A hint reads nothing, so it may point past the end.
                    for line in 0..$panels {
                        _mm_prefetch::<_MM_HINT_T1>(steps.as_ptr_range().end.wrapping_add($panels * at + line).cast());
                    }
                    for (row, sums) in quads.iter().zip(&mut sums) {
                        let quad = $spread(i32::from_le_bytes(row[at]));
                        for (sums, steps) in sums.iter_mut().zip(&panels) {
                            // SAFETY: both types are 64 plain bytes.
                            let weights = unsafe { transmute::<Step, [$register; $parts]>(steps[at]) };
                            for (sum, weights) in sums.iter_mut().zip(weights) {
                                *sum = $add(*sum, quad, weights);
                            }
                        }
                    }
                }
                // SAFETY: both types are plain integers of one size.
                unsafe { transmute::<Sums, Tile>(sums) }
            }
        }
    };
}

kernel!(avx512_vnni, "avx512f,avx512vnni", __m512i, 1 x PANELS, rows [1, 2, 3, 4, 5] 6, _mm512_set1_epi32, _mm512_dpbusd_epi32);
kernel!(avx_vnni, "avx2,avxvnni", __m256i, 2 x 1, rows [1, 2, 3, 4, 5] 6, _mm256_set1_epi32, _mm256_dpbusd_avx_epi32);
kernel!(avx2, "avx2", __m256i, 2 x 1, rows [1, 2, 3] 4, _mm256_set1_epi32, add_by_pairs);

#[inline]
#[target_feature(enable = "avx2")]
fn add_by_pairs(sum: __m256i, quad: __m256i, weights: __m256i) -> __m256i {
    _mm256_add_epi32(
        sum,
        _mm256_madd_epi16(_mm256_maddubs_epi16(quad, weights), _mm256_set1_epi16(1)),
    )
}
