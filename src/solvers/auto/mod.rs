//! `auto`: runs the other methods in turn, and keeps the best answer that any of them reaches.
//!
//! It looks only at the problem's structure and at residuals, never at the clock. These are all of
//! its rules. Each number in them is a constant in the file that the rule names, but for the
//! shares that count as progress, which are in `../progress.rs`.
//!
//! 1. **The best answer** is the iterate with the least residual so far, and `auto` returns it.
//!    A guess is the first; the zeros of a cold start give way to any iterate that the driver
//!    would not call diverged. Each stage starts from the best answer, except `ipm` and `lemke`,
//!    which cannot.
//!
//! 2. **The order of the stages** (`cycle.rs`). First comes a *probe* of `nsgs` sweeps. Then come
//!    cycles 1, 2, …, each with these stages. The *effort* e of cycle c is 2ᶜ⁻¹.
//!
//!    | Stage | Method | Budget in its own steps |
//!    |---|---|---|
//!    | interior point | `ipm` | 120 |
//!    | polish | `newton`, with σ the best residual, kept within 10⁻⁹ to 10⁻² | 200e |
//!    | first order | `apgd` under the relaxed law; `nsgs` under Coulomb's | 200fe; 60fe |
//!    | polish | as above | 200e |
//!    | ADMM | `admm` | 500e |
//!    | Newton | `newton`, with its default σ | 200e |
//!
//!    Here f is the cost of a factorisation in sweeps: 20 + its flops / (1000 × the blocks). The
//!    interior point's first impulses are its default times 1, 10², 10⁻², 10⁴, 10, 10³ and 10⁻¹ in
//!    cycles 1 to 7, and then the same again. Four cases change a cycle, in this order:
//!    - If a factorisation is too large to be made at all, the cycle is only the first-order stage
//!      and then `nsgs` (60fe), with f = 100.
//!    - If f is above 250, a further first-order stage comes first.
//!    - On a pyramid, cycle 1 has `lemke` as its third stage, with a budget of 20 pivots a row. It
//!      is passed over if the problem is too large for `LemkeSolve::if_small`.
//!    - If every row has a compliance, N is positive definite and Newton needs no path to lead it.
//!      Cycle 1 then has a further Newton stage before the interior point.
//!
//!    `nsgs` sweeps in file order, with `local=sphere` if every block allows it and otherwise with
//!    `local=newton`. `ipm` knows only round cones, so on a pyramid it solves the cone's problem.
//!    Its iterates are judged on the pyramid like any others.
//!
//! 3. **A round** (`attempt.rs`) is one iteration of `auto`: a batch of the current stage's steps,
//!    whose result is then judged. For `ipm` and `newton` a batch is one step. For the others it is
//!    a quarter of the stage's steps so far, at most 2,000 and at most 2·10⁷ / the rows, but at
//!    least 8. With fewer than 4 blocks a stage's first batch is one step.
//!
//! 4. **A stage ends** (`attempt.rs`) when its method ends or its residual is not finite. `ipm`
//!    ends after 15 steps that do not halve its own error, a polish after 50, and Newton after 60e
//!    (`cycle.rs`). Otherwise the *forecast* decides: the further steps that would reach the
//!    tolerance if the residual kept falling as it did over the last batch. For a stage's first
//!    batch that fall is from the best residual.
//!    - The probe goes on while it has done at most 16 sweeps, and after that while the forecast is
//!      under 400 sweeps and it has done under 1,200.
//!    - Any other stage goes on while it is under its budget. Past that it goes on while the
//!      forecast is under twice the budget and it has done under four times the budget.
//!
//! 5. **The search ends** (here) as `stalled` after 6 cycles in a row without progress. A cycle
//!    makes progress if it leaves the best residual below 90% of what that was after the last
//!    progress, or at first after the probe. The search also ends when the best residual is at most
//!    10⁻¹⁵, which the forecast aims at if the tolerance is smaller. Both hold even for a tolerance
//!    of 0. The driver applies the tolerance and the limits after each round.
//!
//! 6. **A last step** (here). If every row has a compliance, redundant contacts no longer leave
//!    the impulses open, and people compare them. But their error can be a thousand times the
//!    residual. So unless f is above 250, the round that meets the tolerance ends with one step of
//!    polish.
//!
//! Its own judging counts as its time, and its notes list each stage's method and steps.

mod attempt;
mod cycle;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use attempt::StageAttempt;
use cycle::{AutoStage, Cycle};

use super::driver::has_diverged;
use super::progress::ProgressWatch;
use super::{
    Advice, Cadence, Details, Method, Options, Progress, Solve, Solver, Started, Stop, Task,
};
use crate::common::Result;
use crate::problems::{FrictionModel, Judge};

/// The search has stalled after this many cycles without progress. The last of them is 32 times as
/// long as the first.
const CYCLES_TO_STALL: u32 = 6;
/// A residual this small is at the limit of double precision.
const SMALLEST_RESIDUAL: f64 = 1e-15;
/// The zeros of a cold start have a residual of about this, since the load is its divisor.
const COLD_START_RESIDUAL: f64 = 1.0;

pub(super) fn method() -> Method {
    let summary = "Sweeps, the interior point, Newton and the others in turn, as progress suggests";
    Method::new("auto", summary, build)
        .without_device()
        .with_advice(|_| Some(Advice::suits("it tries the others in turn")))
        .with_advice_rank(1)
}

fn build(options: &mut Options) -> Result<Box<dyn Solver>> {
    options.model(FrictionModel::COULOMB)?;
    Ok(Box::new(Auto))
}

struct Auto;

impl Solver for Auto {
    fn iteration(&self) -> &str {
        "round (a factorisation, or a batch of cheaper steps)"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        Ok(Started::Stepwise(Box::new(AutoSolve::new(task))))
    }
}

struct AutoSolve<'a> {
    task: Task<'a>,
    judge: Judge<'a>,
    best_impulses: Vec<f64>,
    /// Infinite while `best_impulses` are the zeros of a cold start.
    best_residual: f64,
    /// The iterate that is being judged.
    trial_impulses: Vec<f64>,
    cycle: Cycle<'a>,
    /// The stages of this cycle that have not begun.
    stages_to_come: VecDeque<AutoStage>,
    /// `None` between two stages.
    current: Option<StageAttempt<'a>>,
    /// Each stage that has ended, as the notes list it.
    ended_stages: Vec<String>,
    /// Of `best_residual`, from cycle to cycle.
    progress: ProgressWatch,
}

impl<'a> AutoSolve<'a> {
    fn new(task: &Task<'a>) -> Self {
        let judge = Judge::new(task.problem, task.model, task.settings.measure);
        let best_residual = match task.guess {
            Some(guess) => judge.residual(guess),
            None => f64::INFINITY,
        };
        let cycle = Cycle::of_probe(task);
        Self {
            task: *task,
            judge,
            best_impulses: task.initial_impulses(),
            best_residual,
            trial_impulses: vec![0.0; task.problem.rows()],
            stages_to_come: cycle.stages().into(),
            cycle,
            current: None,
            ended_stages: Vec::new(),
            progress: ProgressWatch::of_any_progress(CYCLES_TO_STALL),
        }
    }

    /// One iteration of `auto`. Fails when the search has ended.
    fn round(&mut self) -> Result<(), Stop> {
        if self.ended_stages.is_empty() && self.current.is_none() && let Some(answer) = super::primal::solve_at_once(&self.task) {
            self.best_impulses = answer.impulses;
            self.ended_stages.push(format!("primal-newton {} primal-cg {}", answer.newton_steps, answer.conjugate_steps));
            return Ok(());
        }
        let mut attempt = match self.current.take() {
            Some(attempt) => attempt,
            None => self.begin_next_stage()?,
        };
        attempt.advance_one_batch(self.task.problem);
        let residual = self.judge_and_keep_if_best(&mut attempt);
        let goal = self.task.settings.tolerance.max(SMALLEST_RESIDUAL);
        attempt.observe(residual, goal);
        if attempt.goes_on() {
            self.current = Some(attempt);
        } else {
            self.ended_stages.push(attempt.summary());
        }
        if (SMALLEST_RESIDUAL..=self.task.settings.tolerance).contains(&self.best_residual) {
            self.take_last_step();
        }
        if self.best_residual <= SMALLEST_RESIDUAL {
            let reason = "the residual is at the limit of double precision";
            return Err(Stop::finished(reason));
        }
        Ok(())
    }

    /// Rule 6.
    fn take_last_step(&mut self) {
        if !self.cycle.prepare_last_step() {
            return;
        }
        let Some(mut polish) = self.attempt(AutoStage::Polish) else {
            return;
        };
        polish.advance_one_batch(self.task.problem);
        self.judge_and_keep_if_best(&mut polish);
        for attempt in self.current.take().into_iter().chain([polish]) {
            self.ended_stages.push(attempt.summary());
        }
    }

    /// Sets a stage up from the best answer. `None` if it does not suit the problem.
    fn attempt(&self, stage: AutoStage) -> Option<StageAttempt<'a>> {
        let solve = self
            .cycle
            .start(stage, &self.best_impulses, self.best_residual)?;
        let budget = self.cycle.budget(stage);
        Some(StageAttempt::new(stage, solve, budget, self.best_residual))
    }

    /// Begins the next stage that suits the problem. Fails if the search has stalled.
    fn begin_next_stage(&mut self) -> Result<StageAttempt<'a>, Stop> {
        loop {
            let Some(stage) = self.stages_to_come.pop_front() else {
                self.begin_next_cycle()?;
                continue;
            };
            if let Some(attempt) = self.attempt(stage) {
                return Ok(attempt);
            }
        }
    }

    fn begin_next_cycle(&mut self) -> Result<(), Stop> {
        self.progress.observe(self.best_residual);
        if let Some(stall) = self.progress.stop("cycles of all the methods") {
            return Err(stall);
        }
        self.cycle.advance();
        self.stages_to_come = self.cycle.stages().into();
        Ok(())
    }

    /// Returns the residual of the attempt's iterate, cross-checked only if it may be the best.
    fn judge_and_keep_if_best(&mut self, attempt: &mut StageAttempt<'a>) -> f64 {
        let trial = &mut self.trial_impulses;
        attempt.copy_impulses(trial);
        let velocities = self.task.problem.velocities_at(trial);
        let screened = self.judge.screen(trial, &velocities, self.best_residual);
        let residual = screened.value();
        // One method's divergence must not end the search, as it would if the driver saw it.
        let is_usable = self.best_residual.is_finite()
            || !has_diverged(
                self.task.problem,
                &self.judge,
                COLD_START_RESIDUAL,
                residual,
            );
        if is_usable && residual < self.best_residual {
            self.best_residual = residual;
            std::mem::swap(&mut self.best_impulses, trial);
        }
        residual
    }
}

impl Solve for AutoSolve<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        Progress::of_each(iterations, || self.round().err())
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses.copy_from_slice(&self.best_impulses);
    }

    fn cadence(&self) -> Cadence {
        Cadence::EveryIteration
    }

    fn describe(&self, details: &mut Details) {
        let mut stages = self.ended_stages.clone();
        if let Some(attempt) = &self.current {
            stages.push(attempt.summary());
        }
        if !stages.is_empty() {
            details.notes.push(format!("steps: {}", stages.join(", ")));
        }
    }
}
