//! When a method whose steps never come to rest has stopped making progress.

use super::{Settings, Status, Stop};

/// A method on its own goes on for as long as its error still falls to this share of its least. Rounding
/// sets a new low now and then, but seldom one by a tenth.
pub(super) const ANY_PROGRESS: f64 = 0.9;
/// A stage of `auto` gives way to the next unless its error keeps halving.
const BRISK_PROGRESS: f64 = 0.5;

/// Counts the steps since an error last fell to a share of its least.
pub(super) struct ProgressWatch {
    share: f64,
    /// The steps without progress that make a stall.
    patience: u32,
    least: Option<f64>,
    steps_since_progress: u32,
}

impl ProgressWatch {
    pub fn new(share: f64, patience: u32) -> Self {
        Self {
            share,
            patience,
            least: None,
            steps_since_progress: 0,
        }
    }

    /// For a method on its own. With a tolerance of 0 it never stalls.
    pub fn of_method(settings: &Settings, patience: u32) -> Self {
        Self::new(
            ANY_PROGRESS,
            if settings.tolerance > 0.0 {
                patience
            } else {
                u32::MAX
            },
        )
    }

    /// For a stage of `auto`.
    pub fn of_stage(patience: u32) -> Self {
        Self::new(BRISK_PROGRESS, patience)
    }

    pub fn observe(&mut self, error: f64) {
        self.steps_since_progress = self.steps_since_progress.saturating_add(1);
        if self.least.is_none_or(|least| error < self.share * least) {
            self.least = Some(error);
            self.steps_since_progress = 0;
        }
    }

    pub fn has_stalled(&self) -> bool {
        self.steps_since_progress >= self.patience
    }

    /// The stop of a method that has stalled. `steps` names them in the plural.
    pub fn stop(&self, steps: &str) -> Option<Stop> {
        let percent = 100.0 * (1.0 - self.share);
        let reason = || {
            format!(
                "the error has not fallen by {percent:.0}% in {} {steps}",
                self.patience
            )
        };
        self.has_stalled()
            .then(|| Stop::new(Status::Stalled, reason()))
    }
}
