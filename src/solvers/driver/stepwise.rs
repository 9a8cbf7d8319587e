//! Drives a solve that advances on request.

use std::time::Instant;

use super::schedule::{StallWatch, next_check, next_point};
use super::{Driver, timed};
use crate::problems::real::{difference, norm};
use crate::solvers::{Progress, Solve, Status, Stop};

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
        let stride = if self.task.deadline.is_some() { 1 } else { u64::MAX };
        let mut odometer = Odometer { iterations: 0, seconds: self.setup_seconds, stride };
        self.kept.seconds = self.setup_seconds;
        self.record(None);
        let mut stall_watch = StallWatch::default();
        let mut earlier = (0, self.kept.residual);
        loop {
            let latest = (self.kept.iteration, self.kept.residual);
            if settings.tolerance > 0.0 && self.passes(&self.kept) {
                return Stop::finished("the judge accepts it");
            } else if latest.0 >= settings.max_iterations {
                return Stop::iteration_limit(settings);
            } else if self.out_of_time() {
                return Stop::time_limit(settings);
            } else if settings.tolerance > 0.0
                && let Some(since) = stall_watch.stalled_since(latest.0, &self.kept.impulses)
            {
                return Stop::new(Status::Stalled, format!("the impulses have not changed since iteration {since}"));
            }
            let check = next_check(solve.cadence(), settings.tolerance, earlier, latest).min(settings.max_iterations);
            if let Some(stop) = self.reach(solve, &mut odometer, check) {
                return stop;
            }
            earlier = latest;
        }
    }

    /// Advances to iteration `check`, or until time runs out, and keeps that iterate. The history's
    /// points on the way are recorded but decide nothing.
    fn reach(&mut self, solve: &mut dyn Solve, odometer: &mut Odometer, check: u64) -> Option<Stop> {
        loop {
            let recorded = self.history.last().map_or(0, |point| point.iteration);
            let point = self.task.settings.history.then(|| next_point(solve.cadence(), recorded));
            let target = point.map_or(check, |point| point.clamp(odometer.iterations + 1, check));
            let mut ending = self.advance(solve, odometer, target - 1);
            let mut previous = None;
            if ending.is_none() {
                let unmoved = odometer.iterations == self.kept.iteration;
                previous = Some(if unmoved { self.kept.impulses.clone() } else { self.fetch(solve) });
                ending = self.advance(solve, odometer, odometer.iterations + 1);
            }
            let impulses = self.fetch(solve);
            let mut iterate = self.judged(odometer.iterations, odometer.seconds, impulses);
            if let Some(previous) = previous.filter(|_| ending.is_none() || odometer.iterations == check) {
                iterate.increment = timed(&mut self.judge_seconds, || norm(&difference(&iterate.impulses, &previous)));
            }
            if point.is_some_and(|point| odometer.iterations >= point) {
                self.record(Some(&iterate));
            }
            if ending.is_some() || odometer.iterations == check || self.out_of_time() {
                return self.keep(iterate).or(ending);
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
