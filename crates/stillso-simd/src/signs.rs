//! How near is a state to one of which only the signs were kept?
//!
//! The signs take a bit each. The other side keeps its sizes too, to three bits, so a product is a few counts of bits.

/// The width of a state.
const WIDTH: usize = 384;
const BLOCKS: usize = WIDTH / 64;
/// How many bits a size has.
const PLANES: usize = 3;

/// A bit for each value of a state, from the lowest, which is set if the value is positive.
pub type Signs = [u8; WIDTH / 8];

/// The signs of a state. Values that it lacks count as negative.
pub fn signs(state: &[f32]) -> Signs {
    packed(state, |value| value > 0.0)
}

fn packed(state: &[f32], is_set: impl Fn(f32) -> bool) -> Signs {
    let mut bytes = [0; WIDTH / 8];
    for (byte, values) in bytes.iter_mut().zip(state.chunks(8)) {
        for (bit, &value) in values.iter().enumerate() {
            *byte |= u8::from(is_set(value)) << bit;
        }
    }
    bytes
}

#[inline(always)]
fn blocks(bytes: &Signs) -> [u64; BLOCKS] {
    std::array::from_fn(|at| u64::from_le_bytes(bytes.as_chunks().0[at]))
}

/// A state, laid out to be compared with many [`Signs`].
pub struct Probe {
    signs: [u64; BLOCKS],
    planes: [[u64; BLOCKS]; PLANES],
    /// The sum of its sizes, which is its product with its own signs.
    total: f32,
    /// Makes a product a cosine.
    scale: f32,
}

impl Probe {
    pub fn new(state: &[f32]) -> Self {
        let largest = state
            .iter()
            .map(|it| it.abs())
            .fold(f32::MIN_POSITIVE, f32::max);
        let size = |value: f32| (value.abs() / largest * ((1 << PLANES) - 1) as f32).round();
        let squares: f32 = state.iter().map(|&value| size(value).powi(2)).sum();
        let plane = |bit: usize| packed(state, |value| size(value) as u8 >> bit & 1 == 1);
        Self {
            signs: blocks(&signs(state)),
            planes: std::array::from_fn(|bit| blocks(&plane(bit))),
            total: state.iter().map(|&value| size(value)).sum(),
            scale: (squares.max(1.0) * WIDTH as f32).sqrt().recip(),
        }
    }

    #[inline(always)]
    fn cosine(&self, other: &Signs) -> f32 {
        let (other, mut against) = (blocks(other), 0);
        for (bit, plane) in self.planes.iter().enumerate() {
            for at in 0..BLOCKS {
                against += ((self.signs[at] ^ other[at]) & plane[at]).count_ones() << bit;
            }
        }
        (self.total - 2.0 * against as f32) * self.scale
    }
}

dispatched! {
    /// Sets each of `out` to one probe's greatest cosine with any of `others`, or to 0 if that is more.
    fn best_cosines(probes: &[Probe], others: &[Signs], out: &mut [f32]) {
        for (out, probe) in out.iter_mut().zip(probes) {
            *out = 0.0;
            for other in others {
                *out = out.max(probe.cosine(other));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dot;

    #[test]
    fn a_probe_gives_nearly_the_exact_cosine_with_the_nearest_signs() {
        let wave = |step: f32| (0..WIDTH).map(move |at| (at as f32 * step).sin());
        let state: Vec<_> = wave(0.7).collect();
        let near: Vec<_> = wave(0.7).zip(wave(1.9)).map(|(a, b)| a + b).collect();
        let far: Vec<_> = wave(2.3).collect();
        let ones: Vec<_> = near
            .iter()
            .map(|&it| if it > 0.0 { 1.0 } else { -1.0 })
            .collect();
        let exact = dot(&state, &ones) / (dot(&state, &state) * WIDTH as f32).sqrt();

        let (probes, mut best) = ([Probe::new(&state), Probe::new(&[])], [1.0; 2]);
        best_cosines(&probes, &[signs(&far), signs(&near)], &mut best);
        assert!(
            exact > 0.5 && (best[0] - exact).abs() < 0.01,
            "{best:?} for {exact}"
        );
        assert_eq!(best[1], 0.0);
        best_cosines(&probes, &[], &mut best);
        assert_eq!(best, [0.0; 2]);
    }
}
