//! Statistics in which a missing number, NaN, is never passed over.

pub(super) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub(super) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values
        .into_iter()
        .reduce(|most, value| {
            if value > most || value.is_nan() {
                value
            } else {
                most
            }
        })
        .unwrap_or(f64::NAN)
}

pub(super) fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    -largest(values.into_iter().map(|value| -value))
}

/// The least factor by which one value exceeds the next. It is above 1 if they fall throughout.
pub(super) fn least_fall(values: impl IntoIterator<Item = f64>) -> f64 {
    least(
        values
            .into_iter()
            .collect::<Vec<_>>()
            .array_windows()
            .map(|[earlier, later]| earlier / later),
    )
}

/// The p of the power law y = c·xᵖ that fits best, by least squares on the logarithms.
pub(super) fn exponent(points: &[[f64; 2]]) -> f64 {
    let logarithms = || points.iter().map(|point| point.map(f64::ln));
    let [centre_x, centre_y] = [0, 1].map(|axis| mean(logarithms().map(|point| point[axis])));
    mean(logarithms().map(|[x, y]| (x - centre_x) * (y - centre_y)))
        / mean(logarithms().map(|[x, _]| (x - centre_x).powi(2)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_power_law_gives_its_exponent_and_a_missing_number_spreads() {
        assert!(
            (exponent(&[1.0_f64, 2.0, 7.0].map(|x| [x, 3.0 * x.powf(-1.5)])) + 1.5).abs() < 1e-12
        );
        assert_eq!(
            (
                least_fall([12.0, 4.0, 2.0]),
                least([2.0, 1.0]),
                largest([2.0, 1.0])
            ),
            (2.0, 1.0, 2.0)
        );
        for values in [
            [f64::NAN, 1.0, 2.0],
            [1.0, f64::NAN, 2.0],
            [2.0, 1.0, f64::NAN],
        ] {
            assert!(
                [
                    mean(values),
                    largest(values),
                    least(values),
                    least_fall(values)
                ]
                .iter()
                .all(|value| value.is_nan())
            );
        }
    }
}
