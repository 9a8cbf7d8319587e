//! Drives a solve that advances on request.

use std::time::Instant;

use super::schedule::{next_check, next_point};
use super::stall::StallWatch;
use super::{Driver, timed};
use crate::problems::real::{difference, norm};
use crate::solvers::{Cadence, Progress, Solve, Status, Stop};

/// Under a time limit, calls to the solver grow until one takes this many seconds.
const LONGEST_CALL: f64 = 0.02;

/// How far a solve has come.
struct Odometer {
    iterations: u64,
    seconds: f64,
    /// The most iterations to ask for at once.
    stride: u64,
}

impl Driver<'_> {
    pub(super) fn follow(&mut self, solve: &mut dyn Solve) -> Stop {
        let settings = self.task.settings;
        let stride = if self.task.deadline.is_some() {
            1
        } else {
            u64::MAX
        };
        let mut odometer = Odometer {
            iterations: 0,
            seconds: self.setup_seconds,
            stride,
        };
        self.kept.seconds = self.setup_seconds;
        self.natural_pass = self.natural_pass_with(&self.kept);
        self.record(None);
        let mut stall_watch = StallWatch::default();
        // The last two checks, each an iteration and its residual.
        let (mut earlier, mut latest) = (
            (0, self.kept.residual.value()),
            (0, self.kept.residual.value()),
        );
        loop {
            if settings.tolerance > 0.0 && self.passes(&self.kept) {
                return Stop::finished("the judge accepts it");
            } else if latest.0 >= settings.max_iterations {
                return Stop::iteration_limit(settings);
            } else if self.out_of_time() && self.kept.iteration == latest.0 {
                return Stop::time_limit(settings);
            } else if settings.tolerance > 0.0
                && solve.cadence() == Cadence::Sweeps
                && let Some(since) = stall_watch.stalled_since(self.task.problem, &self.kept, solve)
            {
                let cycling = self.kept.increment > 1e-12 * norm(&self.kept.impulses);
                let reason = if cycling {
                    "the iterates go round in a cycle"
                } else {
                    "the impulses have not changed"
                };
                return Stop::new(Status::Stalled, format!("{reason} since iteration {since}"));
            }
            let check = next_check(solve.cadence(), settings.tolerance, earlier, latest)
                .min(settings.max_iterations);
            match self.reach(solve, &mut odometer, check) {
                Ok(residual) => (earlier, latest) = (latest, (odometer.iterations, residual)),
                Err(stop) => return stop,
            }
        }
    }

    /// Advances to iteration `check`, or until time runs out, and returns the residual there. The
    /// history's points on the way are recorded but decide nothing.
    fn reach(
        &mut self,
        solve: &mut dyn Solve,
        odometer: &mut Odometer,
        check: u64,
    ) -> Result<f64, Stop> {
        // A solver's own estimate may stand in for the judge until the iterations have doubled.
        let settings = self.task.settings;
        let may_skip = settings.tolerance > 0.0
            && check < settings.max_iterations.min(2 * self.kept.iteration);
        let divisor = self
            .judge
            .scaled_divisor()
            .filter(|_| may_skip && solve.has_estimate());
        loop {
            let recorded = self.history.last().map_or(0, |point| point.iteration);
            let point = settings
                .history
                .then(|| next_point(solve.cadence(), recorded));
            let target = point.map_or(check, |point| point.clamp(odometer.iterations + 1, check));
            let (mut ending, mut previous) = (None, None);
            if divisor.is_none() || target < check {
                ending = self.advance(solve, odometer, target - 1);
                if ending.is_none() {
                    let unmoved = odometer.iterations == self.kept.iteration;
                    previous = Some(if unmoved {
                        self.kept.impulses.clone()
                    } else {
                        self.fetch(solve)
                    });
                }
            }
            ending = ending.or_else(|| {
                self.advance(
                    solve,
                    odometer,
                    if previous.is_some() {
                        odometer.iterations + 1
                    } else {
                        check
                    },
                )
            });
            let mut estimate = None;
            if let Some(divisor) =
                divisor.filter(|_| ending.is_none() && odometer.iterations == check)
            {
                let residual = timed(&mut self.judge_seconds, || solve.estimate_error()) / divisor;
                estimate = (residual > settings.tolerance
                    && residual <= self.first_residual
                    && !self.out_of_time())
                .then_some(residual);
            }
            let is_point = point.is_some_and(|point| odometer.iterations >= point);
            if let (Some(residual), false) = (estimate, is_point) {
                return Ok(residual);
            }
            let impulses = self.fetch(solve);
            let mut iterate = self.judged(odometer.iterations, odometer.seconds, impulses);
            if let Some(previous) =
                previous.filter(|_| ending.is_none() || odometer.iterations == check)
            {
                iterate.increment = timed(&mut self.judge_seconds, || {
                    norm(&difference(&iterate.impulses, &previous))
                });
            }
            if is_point {
                self.record(Some(&iterate));
            }
            if let Some(residual) = estimate {
                return Ok(residual);
            } else if ending.is_some() || odometer.iterations == check || self.out_of_time() {
                return self
                    .keep(iterate)
                    .or(ending)
                    .map_or(Ok(self.kept.residual.value()), Err);
            }
        }
    }

    /// Advances to iteration `target`. When time runs out it stops short, after one call at least.
    fn advance(&self, solve: &mut dyn Solve, odometer: &mut Odometer, target: u64) -> Option<Stop> {
        while odometer.iterations < target {
            let asked = odometer.stride.min(target - odometer.iterations);
            let begun = Instant::now();
            let progress = solve.advance(asked);
            let seconds = begun.elapsed().as_secs_f64();
            odometer.seconds += seconds;
            if let Progress::Ended { iterations, stop } = progress {
                odometer.iterations += iterations.min(asked);
                return Some(stop);
            }
            odometer.iterations += asked;
            if self.out_of_time() {
                break;
            } else if asked == odometer.stride && seconds < LONGEST_CALL {
                odometer.stride = asked.saturating_mul(2);
            }
        }
        None
    }

    fn fetch(&mut self, solve: &mut dyn Solve) -> Vec<f64> {
        timed(&mut self.judge_seconds, || {
            let mut impulses = vec![0.0; self.task.problem.rows()];
            solve.copy_impulses(&mut impulses);
            impulses
        })
    }
}
