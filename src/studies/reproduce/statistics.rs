//! Statistics in which a missing number, NaN, is never passed over.
//!
//! A failed run gives NaN, so whatever is computed from it is NaN too and meets no criterion.

use crate::common::power_law::PowerLaw;
use crate::common::sample::confidence_interval;

/// The arithmetic mean; NaN if there are no values.
pub(super) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut sum = 0.0;
    let mut count = 0.0;
    for value in values {
        sum += value;
        count += 1.0;
    }
    sum / count
}

/// The maximum; NaN if there are no values.
pub(super) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = values.into_iter();
    let mut largest = values.next().unwrap_or(f64::NAN);
    for value in values {
        if value > largest || value.is_nan() {
            largest = value;
        }
    }
    largest
}

/// The minimum; NaN if there are no values.
pub(super) fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    -largest(values.into_iter().map(|value| -value))
}

/// The least factor by which one value exceeds the next. It is above 1 if they fall throughout.
pub(super) fn least_fall(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    let factors = values
        .array_windows()
        .map(|[earlier, later]| earlier / later);
    least(factors)
}

/// The least range that holds every sample, and the 95% confidence interval of their mean. Positive
/// numbers, which are mostly ratios, are averaged by their logarithms.
pub(super) fn interval(samples: &[f64]) -> [f64; 2] {
    let lowest = least(samples.iter().copied());
    let highest = largest(samples.iter().copied());
    let is_spread = lowest < highest && (highest - lowest).is_finite();
    if !is_spread {
        return [lowest, highest];
    }
    let [low, high] = if lowest > 0.0 {
        let logarithms: Vec<f64> = samples.iter().map(|sample| sample.ln()).collect();
        confidence_interval(&logarithms).map(f64::exp)
    } else {
        confidence_interval(samples)
    };
    // A count that is sometimes zero is never less.
    let floor = if lowest < 0.0 { f64::NEG_INFINITY } else { 0.0 };
    [low.clamp(floor, lowest), high.max(highest)]
}

/// The p of the power law y = c·xᵖ that fits best, by least squares on the logarithms.
pub(super) fn exponent(points: &[[f64; 2]]) -> f64 {
    PowerLaw::fit(points).exponent
}

/// The points of a curve, from their two coordinates.
pub(super) fn paired<X: Into<f64>>(
    xs: impl IntoIterator<Item = X>,
    ys: impl IntoIterator<Item = f64>,
) -> Vec<[f64; 2]> {
    xs.into_iter().zip(ys).map(|(x, y)| [x.into(), y]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_power_law_gives_its_exponent() {
        let points = [1.0_f64, 2.0, 7.0].map(|x| [x, 3.0 * x.powf(-1.5)]);
        assert!((exponent(&points) + 1.5).abs() < 1e-12);
    }

    #[test]
    fn an_interval_holds_the_samples_and_is_one_of_ratios_if_they_are_positive() {
        let [low, high] = interval(&[0.5, 1.0, 2.0]);
        assert!((high - 2.0_f64.powf(4.303 / 3.0_f64.sqrt())).abs() < 1e-12);
        assert!((low * high - 1.0).abs() < 1e-12);
        let mut with_outlier = vec![0.0; 20];
        with_outlier.push(1.0);
        assert_eq!(interval(&with_outlier), [0.0, 1.0]);
        assert_eq!(interval(&[3.0; 3]), [3.0, 3.0]);
    }

    #[test]
    fn the_extremes_are_found() {
        assert_eq!(least_fall([12.0, 4.0, 2.0]), 2.0);
        assert_eq!(least([2.0, 1.0]), 1.0);
        assert_eq!(largest([2.0, 1.0]), 2.0);
    }

    #[test]
    fn a_missing_number_spreads_from_any_place() {
        for values in [
            [f64::NAN, 1.0, 2.0],
            [1.0, f64::NAN, 2.0],
            [2.0, 1.0, f64::NAN],
        ] {
            assert!(mean(values).is_nan());
            assert!(largest(values).is_nan());
            assert!(least(values).is_nan());
            assert!(least_fall(values).is_nan());
        }
    }
}
