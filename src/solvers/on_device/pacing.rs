//! How much work goes into one submission. It changes no iterate.
//!
//! A card that drives a display is reset if one submission takes about two seconds, and cards
//! differ a hundredfold in speed. So the first submission is small, and its time sizes the next.

use std::time::Instant;

/// In updates of one contact. The slowest adapter does them in a tenth of a second, and they hold
/// thousands of sweeps of a small problem.
const FIRST_WORK: f64 = (1 << 21) as f64;
/// The seconds that a card's submission should take.
const SECONDS_ON_A_CARD: f64 = 0.25;
/// A software adapter has no watchdog, so only the wait for a cancellation bounds its submissions.
const SECONDS_IN_SOFTWARE: f64 = 10.0;
/// Under a time limit a submission aims at this share of the time left, since its speed is a guess.
const SHARE_OF_TIME_LEFT: f64 = 0.5;

pub(super) struct SubmissionPacing {
    longest_seconds: f64,
    /// Of the last submission.
    work_per_second: Option<f64>,
}

impl SubmissionPacing {
    pub fn new(is_software: bool) -> Self {
        Self {
            longest_seconds: if is_software {
                SECONDS_IN_SOFTWARE
            } else {
                SECONDS_ON_A_CARD
            },
            work_per_second: None,
        }
    }

    pub fn next_work(&self, deadline: Option<Instant>) -> f64 {
        let Some(speed) = self.work_per_second else {
            return FIRST_WORK;
        };
        let mut seconds = self.longest_seconds;
        if let Some(deadline) = deadline {
            let left = deadline.saturating_duration_since(Instant::now());
            seconds = seconds.min(SHARE_OF_TIME_LEFT * left.as_secs_f64());
        }
        speed * seconds
    }

    /// Takes the time of a submission. A small one's is mostly the wait for it, so the speed that
    /// it gives is on the safe side.
    pub fn observe(&mut self, work: f64, seconds: f64) {
        self.work_per_second = Some(work / seconds);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_slow_card_stays_far_within_its_watchdog_and_its_time_limit() {
        let speed = 1e7;
        let mut pacing = SubmissionPacing::new(false);
        for _ in 0..5 {
            let work = pacing.next_work(None);
            assert!(work / speed <= 0.3);
            pacing.observe(work, work / speed);
        }
        assert!(pacing.next_work(None) / speed >= 0.2);
        let deadline = Instant::now() + Duration::from_millis(100);
        assert!(pacing.next_work(Some(deadline)) / speed <= 0.05);
    }
}
