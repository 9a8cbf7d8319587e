//! Euclidean norms.

pub fn norm(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum::<f64>().sqrt()
}

pub fn distance(first: &[f64], second: &[f64]) -> f64 {
    assert_eq!(first.len(), second.len());
    let difference: Vec<f64> = first.iter().zip(second).map(|(a, b)| a - b).collect();
    norm(&difference)
}

pub fn is_finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_finite())
}
