//! How fast an error falls, and when a method whose steps never come to rest has stalled.

use super::{Settings, Status, Stop};

/// A method on its own goes on for as long as its error still falls to this share of its least.
/// Rounding sets a new low now and then, but seldom one by a tenth.
const ANY_PROGRESS: f64 = 0.9;
/// The stricter share, for a method that is to end as soon as it slows, such as a stage of `auto`.
const HALVING: f64 = 0.5;

/// Two residuals of one solve, some steps apart.
pub(super) struct ResidualTrend {
    pub earlier: f64,
    pub latest: f64,
    pub steps_between: u64,
}

impl ResidualTrend {
    /// The further steps that reach `goal` if each cuts the residual by the same factor as these
    /// did. They are infinite if it has not fallen.
    pub fn steps_to_reach(&self, goal: f64) -> f64 {
        let rate = (self.earlier / self.latest).ln() / self.steps_between as f64;
        if rate > 0.0 {
            (self.latest / goal).ln() / rate
        } else {
            f64::INFINITY
        }
    }
}

/// Counts the steps since an error last made progress.
pub(super) struct ProgressWatch {
    /// An error makes progress if it is below this share of `error_at_last_progress`.
    required_share: f64,
    /// This many steps in a row without progress are a stall.
    steps_to_stall: u32,
    /// `None` before the first step, which always counts as progress.
    error_at_last_progress: Option<f64>,
    steps_since_progress: u32,
}

impl ProgressWatch {
    /// Any fall by a tenth is progress.
    pub fn of_any_progress(steps_to_stall: u32) -> Self {
        Self::new(ANY_PROGRESS, steps_to_stall)
    }

    /// For a method on its own: as [`Self::of_any_progress`], but a tolerance of 0 never stalls.
    pub fn of_method(settings: &Settings, steps_to_stall: u32) -> Self {
        if settings.tolerance > 0.0 {
            Self::of_any_progress(steps_to_stall)
        } else {
            Self::of_any_progress(u32::MAX)
        }
    }

    /// Only a fall by half is progress.
    pub fn of_halving(steps_to_stall: u32) -> Self {
        Self::new(HALVING, steps_to_stall)
    }

    fn new(required_share: f64, steps_to_stall: u32) -> Self {
        Self {
            required_share,
            steps_to_stall,
            error_at_last_progress: None,
            steps_since_progress: 0,
        }
    }

    /// Takes the error after one more step.
    pub fn observe(&mut self, error: f64) {
        let is_progress = self
            .error_at_last_progress
            .is_none_or(|before| error < self.required_share * before);
        if is_progress {
            self.error_at_last_progress = Some(error);
            self.steps_since_progress = 0;
        } else {
            self.steps_since_progress = self.steps_since_progress.saturating_add(1);
        }
    }

    pub fn has_stalled(&self) -> bool {
        self.steps_since_progress >= self.steps_to_stall
    }

    /// The stop of a method that has stalled. `steps` names them in the plural.
    pub fn stop(&self, steps: &str) -> Option<Stop> {
        if !self.has_stalled() {
            return None;
        }
        let percent = 100.0 * (1.0 - self.required_share);
        let count = self.steps_to_stall;
        let reason = format!("the error has not fallen by {percent:.0}% in {count} {steps}");
        Some(Stop::new(Status::Stalled, reason))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether errors that fall by this factor at each step ever stall the watch.
    fn stalls(mut watch: ProgressWatch, factor: f64) -> bool {
        (0..100).any(|step| {
            watch.observe(factor.powi(step));
            watch.has_stalled()
        })
    }

    #[test]
    fn small_falls_add_up_to_progress() {
        // 0.98⁶ < 0.9 < 0.98⁵, and 0.8⁴ < 0.5 < 0.8³.
        assert!(!stalls(ProgressWatch::of_any_progress(6), 0.98));
        assert!(stalls(ProgressWatch::of_any_progress(5), 0.98));
        assert!(!stalls(ProgressWatch::of_halving(4), 0.8));
        assert!(stalls(ProgressWatch::of_halving(3), 0.8));
    }

    #[test]
    fn a_tolerance_of_zero_never_stalls() {
        let settings = Settings {
            tolerance: 0.0,
            ..Settings::default()
        };
        assert!(!stalls(ProgressWatch::of_method(&settings, 3), 1.0));
    }

    #[test]
    fn a_trend_extrapolates_geometrically() {
        let trend_from = |earlier| ResidualTrend {
            earlier,
            latest: 1e-3,
            steps_between: 10,
        };
        assert!((trend_from(1e-2).steps_to_reach(1e-8) - 50.0).abs() < 1e-9);
        assert_eq!(trend_from(1e-3).steps_to_reach(1e-8), f64::INFINITY);
        assert_eq!(trend_from(1e-4).steps_to_reach(1e-8), f64::INFINITY);
    }
}
