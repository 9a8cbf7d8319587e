//! What the driver knows of a run so far: its answer, its history and its costs.

use std::time::Instant;

use super::divergence::has_diverged;
use crate::problems::{Judge, Residual, Work};
use crate::solvers::{Details, HistoryPoint, Spending, Status, Stop, Task};

/// Impulses that the judge has seen.
pub(super) struct JudgedIterate {
    pub iteration: u64,
    /// Solver time up to here.
    pub seconds: f64,
    /// The solver's work up to here, if it is known.
    pub work: Option<Work>,
    pub impulses: Vec<f64>,
    pub velocities: Vec<f64>,
    /// Cross-checked only if the first measure passes. What the driver does next follows from that
    /// alone.
    pub residual: Residual,
    /// ‖Δγ‖ of this iteration; NaN if it is not known.
    pub increment: f64,
}

/// A run in progress. It outlives a solver's panic, so a crashed run keeps its last answer.
pub(super) struct RunState<'a> {
    pub task: Task<'a>,
    pub judge: Judge<'a>,
    /// The answer so far: the latest finite iterate, and at first the guess.
    pub answer: JudgedIterate,
    /// The guess's residual, without the cross-check.
    pub initial_residual: f64,
    /// The earliest iterate that only the cross-check failed.
    pub natural_pass: Option<HistoryPoint>,
    pub history: Vec<HistoryPoint>,
    pub setup_seconds: f64,
    pub judge_seconds: f64,
    /// What the solver has done in its set-up and its iterations.
    pub work: Work,
    pub work_is_partial: bool,
    pub details: Details,
}

impl<'a> RunState<'a> {
    /// Judges the guess, or zero impulses.
    pub fn new(task: Task<'a>) -> Self {
        let begun = Instant::now();
        let problem = task.problem;
        let judge = Judge::new(problem, task.model, task.settings.measure);
        let impulses = task.initial_impulses();
        let velocities = match task.guess {
            Some(guess) => problem.velocities_at(guess),
            None => problem.free_velocities().to_vec(),
        };
        let residual = judge.screen(&impulses, &velocities, task.settings.tolerance);
        Self {
            task,
            judge,
            answer: JudgedIterate {
                iteration: 0,
                seconds: 0.0,
                work: None,
                impulses,
                velocities,
                residual,
                increment: f64::NAN,
            },
            initial_residual: residual.first,
            natural_pass: None,
            history: Vec::new(),
            setup_seconds: 0.0,
            judge_seconds: begun.elapsed().as_secs_f64(),
            work: Work::default(),
            work_is_partial: false,
            details: Details::default(),
        }
    }

    /// Does `work`, and books its time as judging.
    pub fn as_judging<T>(&mut self, work: impl FnOnce(&Self) -> T) -> T {
        let begun = Instant::now();
        let result = work(self);
        self.judge_seconds += begun.elapsed().as_secs_f64();
        result
    }

    /// Judges the impulses that a solver reached with this spending.
    pub fn judge_iterate(&mut self, spending: Spending, impulses: Vec<f64>) -> JudgedIterate {
        self.as_judging(|state| {
            let tolerance = state.task.settings.tolerance;
            let velocities = state.task.problem.velocities_at(&impulses);
            let residual = state.judge.screen(&impulses, &velocities, tolerance);
            JudgedIterate {
                iteration: spending.iterations,
                seconds: spending.seconds,
                work: spending.work,
                impulses,
                velocities,
                residual,
                increment: f64::NAN,
            }
        })
    }

    pub fn passes(&self, iterate: &JudgedIterate) -> bool {
        iterate.residual.value() <= self.task.settings.tolerance
    }

    pub fn answer_passes(&self) -> bool {
        self.passes(&self.answer)
    }

    /// The stop of a run that passes, or that has met a limit after so many iterations. A tolerance
    /// of 0 asks for a run to a limit, so then nothing passes.
    pub fn verdict_or_limit(&self, iterations: u64) -> Option<Stop> {
        let settings = self.task.settings;
        if settings.tolerance > 0.0 && self.answer_passes() {
            return Some(Stop::finished("the judge accepts it"));
        }
        if iterations >= settings.max_iterations {
            return Some(Stop::iteration_limit(settings));
        }
        // After a check that rested on an estimate, the latest iterate has yet to be judged.
        let answer_is_latest = self.answer.iteration == iterations;
        (self.is_out_of_time() && answer_is_latest).then(|| Stop::time_limit(settings))
    }

    pub fn is_out_of_time(&self) -> bool {
        let deadline = self.task.deadline;
        deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub fn is_cancelled(&self) -> bool {
        self.task.settings.cancellation.is_cancelled()
    }

    /// All that the judge finds in an iterate.
    pub fn history_point(&self, iterate: &JudgedIterate) -> HistoryPoint {
        let assessment =
            self.judge
                .assessment_with(&iterate.impulses, &iterate.velocities, iterate.residual);
        HistoryPoint {
            iteration: iterate.iteration,
            seconds: iterate.seconds,
            assessment,
            increment: iterate.increment,
            work: iterate.work,
        }
    }

    /// Adds an iterate to the history, if one is wanted.
    pub fn record(&mut self, iterate: &JudgedIterate) {
        if self.belongs_in_history(iterate) {
            let point = self.as_judging(|state| state.history_point(iterate));
            self.history.push(point);
            self.log_states(iterate);
        }
    }

    /// Takes the guess as iterate 0 of a solve whose set-up is done.
    pub fn record_guess(&mut self) {
        self.answer.seconds = self.setup_seconds;
        self.answer.work = Some(self.work);
        if self.is_earliest_natural_pass(&self.answer) {
            self.natural_pass = Some(self.history_point(&self.answer));
        }
        if self.belongs_in_history(&self.answer) {
            let point = self.as_judging(|state| state.history_point(&state.answer));
            self.history.push(point);
        }
    }

    fn log_states(&self, iterate: &JudgedIterate) {
        if let Some(log) = &self.task.settings.state_log {
            let states = self
                .judge
                .block_states(&iterate.impulses, &iterate.velocities);
            log.add(iterate.iteration, states);
        }
    }

    fn belongs_in_history(&self, iterate: &JudgedIterate) -> bool {
        self.task.settings.history && iterate.residual.value().is_finite()
    }

    /// Remembers an iterate if it is the earliest that only the cross-check failed.
    pub fn note_natural_pass(&mut self, iterate: &JudgedIterate) {
        if self.is_earliest_natural_pass(iterate) {
            self.natural_pass = Some(self.history_point(iterate));
        }
    }

    fn is_earliest_natural_pass(&self, iterate: &JudgedIterate) -> bool {
        let is_earliest = self
            .natural_pass
            .is_none_or(|known| iterate.iteration < known.iteration);
        let passes_first_measure = iterate.residual.first <= self.task.settings.tolerance;
        is_earliest && passes_first_measure && !self.passes(iterate)
    }

    /// Makes an iterate the answer so far if it is finite. Fails if the run has diverged.
    pub fn accept(&mut self, iterate: JudgedIterate) -> Result<(), Stop> {
        let residual = iterate.residual.first;
        if !residual.is_finite() {
            let reason = format!(
                "the impulses were not finite by iteration {}; these are from iteration {}",
                iterate.iteration, self.answer.iteration
            );
            return Err(Stop::new(Status::Diverged, reason));
        }
        self.note_natural_pass(&iterate);
        self.answer = iterate;
        let initial = self.initial_residual;
        if has_diverged(self.task.problem, &self.judge, initial, residual) {
            let reason = format!("the residual grew from {initial:.1e} to {residual:.1e}");
            return Err(Stop::new(Status::Diverged, reason));
        }
        Ok(())
    }
}
