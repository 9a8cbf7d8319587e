//! What a few measurements of one quantity say about it.

/// Student's t at 97.5%, for 1 to 10 degrees of freedom.
const STUDENT_QUANTILES: [f64; 10] = [
    12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228,
];
/// For more, the terms of its series in 1/ν (Abramowitz & Stegun, 26.7.5).
const STUDENT_SERIES: [f64; 4] = [1.95996, 2.3723, 2.8225, 2.5558];

/// The middle value, or the mean of the middle two. NaN if there is none, or if any is NaN.
pub(crate) fn median(values: &[f64]) -> f64 {
    if values.is_empty() || values.iter().any(|value| value.is_nan()) {
        return f64::NAN;
    }
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

/// The 95% confidence interval of the mean, for independent values. It needs two of them.
pub(crate) fn confidence_interval(values: &[f64]) -> [f64; 2] {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let standard_error = (squares / (count - 1.0) / count).sqrt();
    let margin = student_quantile(values.len().saturating_sub(1)) * standard_error;
    [mean - margin, mean + margin]
}

/// The standard errors that half of a 95% confidence interval spans.
pub(super) fn student_quantile(freedoms: usize) -> f64 {
    if freedoms == 0 {
        return f64::NAN;
    }
    if let Some(&listed) = STUDENT_QUANTILES.get(freedoms - 1) {
        return listed;
    }
    let terms = STUDENT_SERIES.iter().zip(0..);
    terms
        .map(|(term, power)| term / (freedoms as f64).powi(power))
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_is_the_middle_and_never_passes_over_a_missing_value() {
        assert_eq!(median(&[9.0, 1.0, 2.0]), 2.0);
        assert_eq!(median(&[9.0, 1.0, 2.0, 3.0]), 2.5);
        assert!(median(&[1.0, 2.0, f64::NAN]).is_nan());
        assert!(median(&[]).is_nan());
    }

    #[test]
    fn three_values_of_unit_deviation_give_students_interval() {
        let [low, high] = confidence_interval(&[1.0, 2.0, 3.0]);
        let margin = 4.303 / 3.0_f64.sqrt();
        assert!((low - (2.0 - margin)).abs() < 1e-12);
        assert!((high - (2.0 + margin)).abs() < 1e-12);
    }

    #[test]
    fn the_series_meets_the_published_quantiles() {
        for (freedoms, published) in [(11, 2.201), (20, 2.086), (120, 1.980)] {
            assert!((student_quantile(freedoms) - published).abs() < 1e-3);
        }
    }
}
