//! How is arithmetic made fast on whatever processor this is?
//!
//! Nearly every kernel is plain Rust, compiled once for each instruction set and chosen at run time.
//! This is a crate of its own so that it is optimised in test builds too, and holds the only unsafe code.

#![allow(unsafe_code)]

macro_rules! dispatched {
    ($(#[$doc:meta])* fn $name:ident($($arg:ident: $type:ty),*) $body:block) => {
        $(#[$doc])*
        pub fn $name($($arg: $type),*) {
            #[inline(always)]
            fn portable($($arg: $type),*) $body

            #[cfg(target_arch = "x86_64")]
            {
                #[target_feature(enable = "avx512f,avx512bw,avx512vl,popcnt")]
                fn avx512($($arg: $type),*) { portable($($arg),*) }
                #[target_feature(enable = "avx2,fma,popcnt")]
                fn avx2($($arg: $type),*) { portable($($arg),*) }

                let counts_bits = is_x86_feature_detected!("popcnt");
                if counts_bits && is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl") {
                    // SAFETY: the processor has the features that the function was compiled for.
                    return unsafe { avx512($($arg),*) };
                }
                if counts_bits && is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
                    // SAFETY: as above.
                    return unsafe { avx2($($arg),*) };
                }
            }
            portable($($arg),*)
        }
    };
}

mod dense;
mod laid;
mod layer;
mod signs;

pub use dense::Dense;
pub use laid::{Laying, Piece};
pub use layer::{Layer, Norm, Stack, gelu};
pub use signs::{Probe, Signs, best_cosines, signs};

dispatched! {
    /// Adds to each of `out` the dot product of `vector` with one row of `matrix`.
    fn add_products(matrix: &[f32], vector: &[f32], out: &mut [f32]) {
        let (chunks, rest) = vector.as_chunks::<32>();
        for (out, row) in out.iter_mut().zip(matrix.chunks_exact(vector.len().max(1))) {
            let (row, row_rest) = row.as_chunks::<32>();
            let mut lanes = [0.0; 32];
            for (a, b) in row.iter().zip(chunks) {
                for lane in 0..32 {
                    lanes[lane] += a[lane] * b[lane];
                }
            }
            *out += total(lanes) + row_rest.iter().zip(rest).map(|(a, b)| a * b).sum::<f32>();
        }
    }
}

dispatched! {
    /// Multiplies each of `out` by the dot product of `vector` with one row of `matrix`.
    fn scale_by_products(matrix: &[i8], vector: &[i16], out: &mut [f32]) {
        for (out, row) in out.iter_mut().zip(matrix.chunks_exact(vector.len().max(1))) {
            let product = |sum: i32, (&a, &b): (&i8, &i16)| sum.wrapping_add(i32::from(a) * i32::from(b));
            *out *= row.iter().zip(vector).fold(0, product) as f32;
        }
    }
}

dispatched! {
    /// Sets each of `out` to the dot product of `vector` with one row of bytes. Its length is a multiple of 32.
    fn byte_products(matrix: &[u8], vector: &[f32], out: &mut [f32]) {
        sum_rows(matrix, vector, out, |byte, value| byte * value);
    }
}

dispatched! {
    /// The same for each row's squared distance from `vector`.
    fn byte_distances(matrix: &[u8], vector: &[f32], out: &mut [f32]) {
        sum_rows(matrix, vector, out, |byte, value| (byte - value) * (byte - value));
    }
}

#[inline(always)]
fn sum_rows(matrix: &[u8], vector: &[f32], out: &mut [f32], term: impl Fn(f32, f32) -> f32) {
    for (out, row) in out.iter_mut().zip(matrix.chunks_exact(vector.len().max(1))) {
        let mut lanes = [0.0; 32];
        for (bytes, values) in row
            .as_chunks::<32>()
            .0
            .iter()
            .zip(vector.as_chunks::<32>().0)
        {
            for lane in 0..32 {
                lanes[lane] += term(bytes[lane].into(), values[lane]);
            }
        }
        *out = total(lanes);
    }
}

#[inline(always)]
fn total(mut lanes: [f32; 32]) -> f32 {
    for width in [16, 8, 4, 2, 1] {
        for lane in 0..width {
            lanes[lane] += lanes[lane + width];
        }
    }
    lanes[0]
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut out = [0.0];
    add_products(a, b, &mut out);
    out[0]
}
