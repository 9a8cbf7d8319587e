//! Norms, sums and scalings of whole vectors, such as γ and u.

use std::ops::Range;

/// A sum of squares in this range has lost nothing that matters to overflow or underflow.
const SAFE_SQUARES: Range<f64> = 1e-280..1e280;
/// Powers of two up to this exponent, and their reciprocals, are normal doubles.
const LARGEST_EXPONENT: f64 = 1000.0;

/// The largest magnitude in a vector; NaN if it holds one.
#[inline]
pub(crate) fn max_abs(values: &[f64]) -> f64 {
    // The bits of a non-negative double order as it does, with NaN above infinity.
    let largest = values.iter().map(|value| value.abs().to_bits()).max();
    f64::from_bits(largest.unwrap_or(0))
}

/// A power of two that brings `size` near 1. Multiplying by it is exact.
#[inline]
pub(crate) fn unit_scale(size: f64) -> f64 {
    if size > 0.0 && size.is_finite() {
        let exponent = size.log2().clamp(-LARGEST_EXPONENT, LARGEST_EXPONENT) as i32;
        2.0_f64.powi(-exponent)
    } else {
        1.0
    }
}

/// The Euclidean norm, free of overflow and underflow in the squares.
pub(crate) fn norm(values: &[f64]) -> f64 {
    let square = inner(values, values);
    if SAFE_SQUARES.contains(&square) {
        return square.sqrt();
    }
    let factor = unit_scale(max_abs(values));
    let mut scaled_square = 0.0;
    for value in values {
        scaled_square += (value * factor).powi(2);
    }
    scaled_square.sqrt() / factor
}

/// a − b.
pub(crate) fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// a ← a + b.
#[inline]
pub(super) fn add_to(sum: &mut [f64], addend: &[f64]) {
    for (sum, addend) in sum.iter_mut().zip(addend) {
        *sum += addend;
    }
}

/// aᵀb.
pub(crate) fn inner(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}
