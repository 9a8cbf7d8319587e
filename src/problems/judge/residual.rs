//! A residual with its parts, and the reason why it misses a tolerance.

/// The cross-check may be this many times the tolerance. On ordinary answers the two measures are
/// within this factor of each other, so the cross-check decides only where the first one is fooled.
pub(crate) const CROSS_CHECK_SLACK: f64 = 100.0;
/// Rounding in the sums of Nγ leaves an exact answer within this many floors.
const NEAR_FLOOR: f64 = 10.0;

/// A residual whose cross-check may still be to come.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Residual {
    /// The first measure, which is the residual without the cross-check.
    pub first: f64,
    /// ε‖mγ‖/‖r̃‖, which `first` includes; 0 under a published measure.
    pub(super) floor: f64,
    /// `None` if it has not been computed, or the measure has none.
    pub(super) cross_check: Option<f64>,
}

impl Residual {
    pub(super) const NOT_FINITE: Self = Self {
        first: f64::INFINITY,
        floor: 0.0,
        cross_check: None,
    };

    /// The residual, or a lower bound while the cross-check is to come.
    pub fn value(self) -> f64 {
        let cross_check = self.cross_check.unwrap_or(0.0);
        self.first.max(cross_check / CROSS_CHECK_SLACK)
    }

    /// Why the residual is above this tolerance, where ‖F‖ alone does not explain it.
    pub fn obstacle(self, tolerance: f64) -> Option<String> {
        if tolerance == 0.0 || self.value() <= tolerance {
            return None;
        }
        if self.floor > tolerance {
            return Some(self.floor_obstacle());
        }
        if self.first <= tolerance {
            let natural = self.first;
            let cross_check = self.cross_check?;
            return Some(format!(
                "the natural residual {natural:.1e} passes, but the cross-check {cross_check:.1e} \
                 is above {CROSS_CHECK_SLACK} tolerances"
            ));
        }
        None
    }

    fn floor_obstacle(self) -> String {
        let certifiable = rounded_up(self.floor);
        let mut reason = format!(
            "the rounding floor alone exceeds the tolerance: with impulses this large, the \
             smallest tolerance that f64 can certify is {certifiable:.1e}"
        );
        if self.value() > NEAR_FLOOR * self.floor {
            reason.push_str(", and this answer's error is far above even that");
        }
        reason
    }
}

/// The next number of two significant digits.
fn rounded_up(value: f64) -> f64 {
    let last_digit = 10.0_f64.powf(value.log10().floor() - 1.0);
    ((value / last_digit).floor() + 1.0) * last_digit
}
