//! How do several vectors become one?
//!
//! They are added up, and the sum is scaled to unit length. A longer vector counts for more, which
//! lets a caller weigh the parts of a text.

/// The direction of the sum of `vectors`, at unit length.
pub(super) fn pool<V: AsRef<[f32]>>(vectors: impl IntoIterator<Item = V>) -> Vec<f32> {
    let mut sum: Vec<f64> = Vec::new();
    for vector in vectors {
        sum.resize(vector.as_ref().len(), 0.0);
        sum.iter_mut()
            .zip(vector.as_ref())
            .for_each(|(total, part)| *total += f64::from(*part));
    }
    let length = sum
        .iter()
        .map(|part| part * part)
        .sum::<f64>()
        .sqrt()
        .max(f64::MIN_POSITIVE);
    sum.iter().map(|part| (part / length) as f32).collect()
}
