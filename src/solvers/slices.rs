//! Work on vectors in place, for the methods that reuse their buffers.

/// sum ← sum + factor·addend. Most factors are zero, and cost nothing.
#[inline]
pub(super) fn add_multiple(sum: &mut [f64], factor: f64, addend: &[f64]) {
    if factor == 0.0 {
        return;
    }
    for (sum, addend) in sum.iter_mut().zip(addend) {
        *sum += factor * addend;
    }
}

/// Makes the vector this many zeros, and keeps its memory.
#[inline]
pub(super) fn set_to_zeros(vector: &mut Vec<f64>, length: usize) {
    vector.clear();
    vector.resize(length, 0.0);
}
