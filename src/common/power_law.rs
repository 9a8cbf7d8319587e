//! The power law y = c·xᵖ that fits some points best, by least squares on their logarithms.

use super::sample::student_quantile;

/// Whatever the points do not decide is NaN, as is all of it if one of them is.
pub(crate) struct PowerLaw {
    /// p.
    pub exponent: f64,
    /// Half the width of p's 95% confidence interval. It takes the points' scatter about the line
    /// for independent noise, and needs three of them.
    pub margin: f64,
    /// ln c.
    log_factor: f64,
}

impl PowerLaw {
    pub fn fit(points: &[[f64; 2]]) -> Self {
        let logarithms: Vec<[f64; 2]> = points.iter().map(|[x, y]| [x.ln(), y.ln()]).collect();
        let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
            logarithms.iter().map(|&[x, y]| term(x, y)).sum()
        };
        let mean_x = sum(&|x, _| x) / points.len() as f64;
        let mean_y = sum(&|_, y| y) / points.len() as f64;
        let x_squares = sum(&|x, _| (x - mean_x).powi(2));
        let exponent = sum(&|x, y| (x - mean_x) * (y - mean_y)) / x_squares;
        let log_factor = mean_y - exponent * mean_x;

        let misfit_squares = sum(&|x, y| (y - log_factor - exponent * x).powi(2));
        let freedoms = points.len().saturating_sub(2);
        let standard_error = (misfit_squares / freedoms as f64 / x_squares).sqrt();
        Self {
            exponent,
            margin: student_quantile(freedoms) * standard_error,
            log_factor,
        }
    }

    pub fn at(&self, x: f64) -> f64 {
        (self.log_factor + self.exponent * x.ln()).exp()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_that_of_a_straight_line_through_the_logarithms() {
        // By hand: the slope is 1.4, the misfits' squares sum to 0.2, and Σ(x − x̄)² is 5.
        let points =
            [[0.0, 0.0], [1.0, 1.0], [2.0, 3.0], [3.0, 4.0]].map(|pair| pair.map(f64::exp));
        let law = PowerLaw::fit(&points);
        assert!((law.exponent - 1.4).abs() < 1e-12);
        assert!((law.margin - 4.303 * (0.2_f64 / 2.0 / 5.0).sqrt()).abs() < 1e-12);
        assert!((law.at(1.0).ln() + 0.1).abs() < 1e-12);
        assert!(PowerLaw::fit(&points[..2]).margin.is_nan());
    }
}
