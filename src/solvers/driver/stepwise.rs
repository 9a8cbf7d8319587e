//! Drives a solve that advances on request.
//!
//! The solve goes from check to check. At each the driver finds the residual, and from that decides
//! whether to stop and where to check next. The history's points lie on the way. They are judged
//! and recorded but decide nothing, so a history never changes a run.

use std::time::Instant;

use super::schedule::{ResidualCheck, next_check, next_early_look, next_history_point, spacing_of};
use super::stall::StallWatch;
use super::state::{JudgedIterate, RunState};
use crate::problems::Problem;
use crate::problems::slices::{difference, norm};
use crate::solvers::{Budget, Cadence, Progress, Solve, Spending, Stop};

/// The driver sees the clock and the cancellation only between calls to the solver. Calls grow
/// until one takes this many seconds, beside which the cost of making a call is nothing.
const LONG_CALL_SECONDS: f64 = 0.02;
/// Under a time limit calls grow by this factor, so a run overshoots by hundredths of a second.
const CALL_GROWTH_UNDER_TIME_LIMIT: u64 = 2;
/// Otherwise by this one, which takes few calls and still meets a cancellation in a third of a
/// second.
const CALL_GROWTH_WITHOUT_TIME_LIMIT: u64 = 16;
/// A solver's own estimate may stand in for the judge until the iterations have grown by this
/// factor since the judge last looked. A wrong estimate thus costs no more than this factor.
const LONGEST_TRUST_IN_ESTIMATE: u64 = 2;

/// Takes a solve to its end. `solved_problem` is the solver's copy, which counts its work.
pub(super) fn follow(
    solve: &mut dyn Solve,
    solved_problem: &Problem,
    state: &mut RunState<'_>,
) -> Stop {
    if let Some(seconds) = solve.own_seconds() {
        state.setup_seconds = seconds;
    }
    state.record_guess();
    let has_own_test = solve.cadence() == Cadence::OwnTest;
    let mut run = StepwiseRun {
        solve,
        solved_problem,
        iterations: 0,
        seconds: state.setup_seconds,
        iterations_per_call: if has_own_test { u64::MAX } else { 1 },
        is_paused: false,
        stall_watch: StallWatch::default(),
        last_within_budget: None,
        state,
    };
    run.run_to_end()
}

struct StepwiseRun<'run, 'task> {
    solve: &'run mut dyn Solve,
    solved_problem: &'run Problem,
    state: &'run mut RunState<'task>,
    /// The iterations done.
    iterations: u64,
    /// Solver time so far, set-up included.
    seconds: f64,
    /// The most iterations to ask for at once.
    iterations_per_call: u64,
    /// The solver has stopped short for the judge, and has not been resumed.
    is_paused: bool,
    stall_watch: StallWatch,
    /// The impulses that stand for the solver's own, once those have cost more than the budget.
    last_within_budget: Option<Vec<f64>>,
}

/// How an advance to a check or to a point of the history went.
struct AdvanceOutcome {
    /// The method's own stop, if it has ended.
    ending: Option<Stop>,
    /// The impulses before the last iteration, if they were fetched.
    previous_impulses: Option<Vec<f64>>,
}

impl StepwiseRun<'_, '_> {
    fn run_to_end(&mut self) -> Stop {
        let settings = self.state.task.settings;
        let mut latest = ResidualCheck {
            iteration: 0,
            residual: self.state.answer.residual.value(),
        };
        let mut earlier = latest;
        loop {
            if let Some(stop) = self.reason_to_stop() {
                return stop;
            }
            if std::mem::take(&mut self.is_paused) {
                self.solve.resume(latest.residual / settings.tolerance);
            }
            let due = next_check(
                self.solve.cadence(),
                self.spacing(),
                settings.tolerance,
                earlier,
                latest,
            );
            let residual = match self.advance_to_check(due.min(settings.max_iterations)) {
                Ok(residual) => residual,
                Err(stop) => return stop,
            };
            earlier = latest;
            latest = ResidualCheck {
                iteration: self.iterations,
                residual,
            };
        }
    }

    /// The iterations that may lie between two checks, however few have been done. A late check
    /// adds to the solver's count, so there is no spacing where checks are cheap: beside the steps
    /// of a method that factors, or where they rest on the solver's estimate.
    fn spacing(&self) -> u64 {
        let factors = self.solved_problem.work().factorizations > 0;
        let estimates = self.solve.has_estimate() && self.state.judge.scaled_divisor().is_some();
        if factors || estimates {
            0
        } else {
            spacing_of(self.solved_problem.rows())
        }
    }

    /// A tolerance of 0 asks for a run to a limit, so then nothing stalls.
    fn reason_to_stop(&mut self) -> Option<Stop> {
        let state = &*self.state;
        if let Some(stop) = state.verdict_or_limit(self.iterations) {
            return Some(stop);
        }
        let has_tolerance = state.task.settings.tolerance > 0.0;
        let may_be_sweeps = matches!(
            self.solve.cadence(),
            Cadence::Sweeps | Cadence::Unknown | Cadence::OwnTest
        );
        if has_tolerance && may_be_sweeps {
            let problem = state.task.problem;
            return self
                .stall_watch
                .check(problem, &state.answer, || self.solve.hidden_state());
        }
        None
    }

    /// Advances to iteration `check`, or until time runs out, and returns the residual there. Each
    /// turn of the loop goes as far as the history's next point or the next early look. Fails if
    /// the solve ends or diverges.
    fn advance_to_check(&mut self, check: u64) -> Result<f64, Stop> {
        let estimate_divisor = self.divisor_if_estimate_will_do(check);
        loop {
            let history_point = self.next_history_point();
            let tolerance = self.state.task.settings.tolerance;
            let early_look = next_early_look(self.solve.cadence(), tolerance, self.iterations);
            let target = match history_point.into_iter().chain(early_look).min() {
                Some(point) => point.clamp(self.iterations + 1, check),
                None => check,
            };
            let advance = if target == check && estimate_divisor.is_some() {
                self.advance_without_increment(check)
            } else {
                self.advance_with_increment(target)
            };
            let is_at_check = self.iterations == check;
            let has_ended = advance.ending.is_some();
            let is_history_point = history_point.is_some_and(|point| self.iterations >= point);
            // A method that ends short of the check may not have done the iteration asked of it.
            let previous_impulses = advance
                .previous_impulses
                .filter(|_| is_at_check || !has_ended);

            if let Some(divisor) = estimate_divisor
                && is_at_check
                && !has_ended
                && let Some(estimate) = self.estimate_of_unfinished_solve(divisor)
            {
                if is_history_point {
                    let iterate = self.judge_latest(previous_impulses);
                    self.state.record(&iterate);
                }
                return Ok(estimate);
            }

            let iterate = self.judge_latest(previous_impulses);
            if is_history_point {
                self.state.record(&iterate);
            }
            let has_arrived = early_look == Some(self.iterations) && self.state.passes(&iterate);
            let must_look = is_at_check || has_ended || has_arrived || self.is_paused;
            if must_look || self.state.is_out_of_time() {
                self.state.accept(iterate)?;
                return match advance.ending {
                    Some(stop) => Err(stop),
                    None => Ok(self.state.answer.residual.value()),
                };
            }
        }
    }

    /// `None` if no history is wanted.
    fn next_history_point(&self) -> Option<u64> {
        if !self.state.task.settings.history {
            return None;
        }
        if self.state.task.settings.state_log.is_some() {
            return Some(self.iterations + 1);
        }
        let last_point = self.state.history.last();
        let recorded = last_point.map_or(0, |point| point.iteration);
        Some(next_history_point(self.solve.cadence(), recorded))
    }

    /// What turns the solver's estimate of ‖F‖ into a residual, if that may stand in for the judge
    /// at iteration `check`.
    fn divisor_if_estimate_will_do(&self, check: u64) -> Option<f64> {
        let settings = self.state.task.settings;
        let judged = self.state.answer.iteration;
        let spacing = spacing_of(self.solved_problem.rows());
        let judge_is_due = (LONGEST_TRUST_IN_ESTIMATE * judged).max(judged + spacing);
        let may_skip_judge =
            settings.tolerance > 0.0 && check < settings.max_iterations && check < judge_is_due;
        if may_skip_judge && self.solve.has_estimate() {
            self.state.judge.scaled_divisor()
        } else {
            None
        }
    }

    /// The solver's estimate of its residual, unless the run may end here. Only the judge can say
    /// that a run is solved or has diverged, and it must see the answer of one that is out of time.
    fn estimate_of_unfinished_solve(&mut self, divisor: f64) -> Option<f64> {
        let estimate = self.state.as_judging(|_| self.solve.estimate_error()) / divisor;
        let state = &*self.state;
        let is_unfinished = estimate > state.task.settings.tolerance
            && estimate <= state.initial_residual.max(1.0)
            && !state.is_out_of_time();
        is_unfinished.then_some(estimate)
    }

    fn advance_without_increment(&mut self, target: u64) -> AdvanceOutcome {
        AdvanceOutcome {
            ending: self.advance_to(target),
            previous_impulses: None,
        }
    }

    /// Pauses before the last iteration to fetch the impulses, from which ‖Δγ‖ follows.
    fn advance_with_increment(&mut self, target: u64) -> AdvanceOutcome {
        let ending = self.advance_to(target - 1);
        if ending.is_some() || self.is_paused {
            return AdvanceOutcome {
                ending,
                previous_impulses: None,
            };
        }
        let previous_impulses = if self.iterations == self.state.answer.iteration {
            self.state.answer.impulses.clone()
        } else {
            self.fetch_impulses()
        };
        AdvanceOutcome {
            ending: self.advance_to(self.iterations + 1),
            previous_impulses: Some(previous_impulses),
        }
    }

    /// Advances to iteration `target`, unless the solve ends first. When time runs out it stops
    /// short, after one call at least.
    fn advance_to(&mut self, target: u64) -> Option<Stop> {
        while self.iterations < target {
            if self.state.is_cancelled() {
                return Some(Stop::cancelled());
            }
            let ending = match &self.state.task.settings.budget {
                Some(budget) => self.iterate_within(budget),
                None => self.iterate(self.iterations_per_call.min(target - self.iterations)),
            };
            if ending.is_some() {
                return ending;
            }
            if self.is_paused || self.state.is_out_of_time() {
                break;
            }
        }
        None
    }

    /// Does this many iterations, unless the solve ends first.
    fn iterate(&mut self, asked: u64) -> Option<Stop> {
        match self.call_solver(asked) {
            Progress::Continuing => self.iterations += asked,
            Progress::Paused { iterations } => {
                self.iterations += iterations.min(asked);
                self.is_paused = true;
            }
            Progress::Ended { iterations, stop } => {
                self.iterations += iterations.min(asked);
                return Some(stop);
            }
        }
        None
    }

    /// Does one iteration, and takes it back if it goes beyond the budget.
    fn iterate_within(&mut self, budget: &Budget) -> Option<Stop> {
        let impulses_before = self.fetch_impulses();
        let before = self.spending();
        let work_before = self.state.work;
        let ending = self.iterate(1);
        let has_iterated = self.iterations > before.iterations;
        let is_unseen = budget.cost.is_matrix_work() && self.solve.has_uncounted_work();
        let is_counted = budget.cost.is_counted_in(Some(self.state.work)) && !is_unseen;
        let stop = if has_iterated && !is_counted {
            Stop::budget_uncounted(budget)
        } else if budget.covers(self.spending()) {
            return ending;
        } else if !budget.covers(before) {
            Stop::budget_spent_on_setup(budget)
        } else {
            Stop::budget_spent(budget)
        };
        self.iterations = before.iterations;
        self.seconds = before.seconds;
        self.state.work = work_before;
        self.last_within_budget = Some(impulses_before);
        Some(stop)
    }

    fn spending(&self) -> Spending {
        Spending {
            iterations: self.iterations,
            seconds: self.seconds,
            work: Some(self.state.work),
        }
    }

    /// Asks for some iterations, and books their time and their work.
    fn call_solver(&mut self, iterations: u64) -> Progress {
        let work_before = self.solved_problem.work();
        let begun = Instant::now();
        let progress = self.solve.advance(iterations);
        let seconds = begun.elapsed().as_secs_f64();
        let work_after = self.solved_problem.work();

        self.seconds = self.solve.own_seconds().unwrap_or(self.seconds + seconds);
        self.state.work.add_growth(&work_before, &work_after);

        if iterations == self.iterations_per_call && seconds < LONG_CALL_SECONDS {
            let growth = match self.state.task.deadline {
                Some(_) => CALL_GROWTH_UNDER_TIME_LIMIT,
                None => CALL_GROWTH_WITHOUT_TIME_LIMIT,
            };
            self.iterations_per_call = iterations.saturating_mul(growth);
        }
        progress
    }

    fn judge_latest(&mut self, previous_impulses: Option<Vec<f64>>) -> JudgedIterate {
        let impulses = self.fetch_impulses();
        let spending = self.spending();
        let state = &mut *self.state;
        let mut iterate = state.judge_iterate(spending, impulses);
        if let Some(previous) = previous_impulses {
            let increment = state.as_judging(|_| norm(&difference(&iterate.impulses, &previous)));
            iterate.increment = increment;
        }
        iterate
    }

    fn fetch_impulses(&mut self) -> Vec<f64> {
        if let Some(impulses) = &self.last_within_budget {
            return impulses.clone();
        }
        self.state.as_judging(|state| {
            let mut impulses = vec![0.0; state.task.problem.rows()];
            self.solve.copy_impulses(&mut impulses);
            impulses
        })
    }
}
