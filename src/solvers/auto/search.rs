//! The search through the stages, on one problem or on one part of it. It has rules 5 and 6.

use std::collections::VecDeque;
use std::sync::Arc;

use super::attempt::StageAttempt;
use super::cycle::{AutoStage, Cycle, FactorizationCost, StageRecord, note_of};
use super::sweeps::AutoSweeps;
use crate::problems::Judge;
use crate::solvers::driver::has_diverged;
use crate::solvers::linear::ScaledProblem;
use crate::solvers::progress::ProgressWatch;
use crate::solvers::{Cadence, Details, Progress, Solve, Stop, Task};

/// The search has stalled after this many cycles without progress. The last of them is 32 times as
/// long as the first.
const CYCLES_TO_STALL: u32 = 6;
/// A residual this small is at the limit of double precision.
const SMALLEST_RESIDUAL: f64 = 1e-15;
/// The zeros of a cold start have a residual of about this, since the load is its divisor.
const COLD_START_RESIDUAL: f64 = 1.0;
/// Within this many tolerances, the cross-check decides which iterate is the best.
const CROSS_CHECKED_TOLERANCES: f64 = 1e3;
/// The last step is left out where a factorisation costs more than this many sweeps.
const COSTLY_FACTORIZATION_IN_SWEEPS: f64 = 250.0;

/// The iterate with the least residual so far.
pub(super) struct BestAnswer<'a> {
    task: Task<'a>,
    judge: Judge<'a>,
    pub impulses: Vec<f64>,
    /// Infinite while `impulses` are the zeros of a cold start.
    pub residual: f64,
    /// That of the guess, or of a cold start.
    first_residual: f64,
    /// The iterate that is being judged.
    trial: Vec<f64>,
}

impl<'a> BestAnswer<'a> {
    fn new(task: &Task<'a>) -> Self {
        let judge = Judge::new(task.problem, task.model, task.settings.measure);
        let of_guess = task.guess.map(|guess| judge.residual(guess));
        Self {
            task: *task,
            residual: of_guess.unwrap_or(f64::INFINITY),
            first_residual: of_guess.unwrap_or(COLD_START_RESIDUAL),
            judge,
            impulses: task.initial_impulses(),
            trial: vec![0.0; task.problem.rows()],
        }
    }

    /// Judges the impulses that `fill` writes, and keeps them if they are the best. Returns their
    /// residual, which is cross-checked only if they may be the best and are near the tolerance.
    pub fn offer(&mut self, fill: impl FnOnce(&mut [f64])) -> f64 {
        fill(&mut self.trial);
        let near = CROSS_CHECKED_TOLERANCES * self.task.settings.tolerance.max(SMALLEST_RESIDUAL);
        let residual = self
            .judge
            .screened_residual(&self.trial, near.min(self.residual));
        // One method's divergence must not end the search, as it would if the driver saw it.
        let is_usable = self.residual.is_finite() || !self.has_diverged(residual);
        if is_usable && residual < self.residual {
            self.residual = residual;
            std::mem::swap(&mut self.impulses, &mut self.trial);
        }
        residual
    }

    /// Whether the driver would call an iterate with this residual diverged.
    fn has_diverged(&self, residual: f64) -> bool {
        !residual.is_finite()
            || has_diverged(
                self.task.problem,
                &self.judge,
                self.first_residual,
                residual,
            )
    }
}

/// The stage at work.
enum CurrentStage<'a> {
    /// It began after so many sweeps.
    Sweeps {
        stage: AutoStage,
        first: u64,
    },
    Other(StageAttempt<'a>),
}

pub(super) struct Search<'a> {
    task: Task<'a>,
    /// Where Newton and ADMM's trial start in cycle 1. Both take longer from what a few sweeps
    /// leave.
    first_guess: Option<&'a [f64]>,
    pub best: BestAnswer<'a>,
    cycle: Cycle,
    /// The stages of this cycle that have not begun.
    stages_to_come: VecDeque<AutoStage>,
    /// `None` between two stages.
    current: Option<CurrentStage<'a>>,
    /// These two go on from cycle to cycle, until they end or diverge.
    sweeps: Option<AutoSweeps<'a>>,
    newton: Option<StageAttempt<'a>>,
    /// What the methods that factor share. `None` before cycle 1, and if a factorisation is too
    /// large.
    scaled: Option<Arc<ScaledProblem<'a>>>,
    pub ended_stages: Vec<StageRecord>,
    /// Of the best residual, from cycle to cycle.
    progress: ProgressWatch,
}

impl<'a> Search<'a> {
    pub fn new(task: &Task<'a>, first_guess: Option<&'a [f64]>) -> Self {
        let cycle = Cycle::OF_FIRST_SWEEPS;
        Self {
            task: *task,
            first_guess,
            best: BestAnswer::new(task),
            stages_to_come: cycle.stages(task).into(),
            cycle,
            current: None,
            sweeps: None,
            newton: None,
            scaled: None,
            ended_stages: Vec::new(),
            progress: ProgressWatch::of_any_progress(CYCLES_TO_STALL),
        }
    }

    /// Whether the first sweeps have just given way.
    pub fn is_before_first_cycle(&self) -> bool {
        self.cycle.number == 0 && self.current.is_none() && self.stages_to_come.is_empty()
    }

    fn goal(&self) -> f64 {
        self.task.settings.tolerance.max(SMALLEST_RESIDUAL)
    }

    /// One iteration of `auto`. Fails when the search has ended.
    pub fn round(&mut self) -> Result<(), Stop> {
        self.task.form_delassus()?;
        let current = match self.current.take() {
            Some(current) => current,
            None => self.begin_next_stage()?,
        };
        match current {
            CurrentStage::Sweeps { stage, first } => self.round_of_sweeps(stage, first),
            CurrentStage::Other(attempt) => self.round_of(attempt),
        }
        if (SMALLEST_RESIDUAL..=self.task.settings.tolerance).contains(&self.best.residual) {
            self.take_last_step();
        }
        if self.best.residual <= SMALLEST_RESIDUAL {
            return Err(Stop::finished(
                "the residual is at the limit of double precision",
            ));
        }
        Ok(())
    }

    fn round_of_sweeps(&mut self, stage: AutoStage, first: u64) {
        let Some(sweeps) = &mut self.sweeps else {
            return;
        };
        let budget =
            self.cycle
                .sweep_budget(stage, first, self.task.problem, sweeps.solve.is_on_lanes());
        sweeps.advance_one_round(budget);
        let residual = self
            .best
            .offer(|impulses| sweeps.solve.copy_impulses(impulses));
        sweeps.observe(residual);
        let is_sound = !self.best.has_diverged(residual);
        self.current = Some(CurrentStage::Sweeps { stage, first });
        if !is_sound || !sweeps.goes_on(budget) {
            self.end_stage();
        }
        if !is_sound {
            self.sweeps = None;
        }
    }

    fn round_of(&mut self, mut attempt: StageAttempt<'a>) {
        attempt.advance_one_batch();
        let residual = self.best.offer(|impulses| attempt.copy_impulses(impulses));
        attempt.observe(residual, self.goal());
        let goes_on = attempt.goes_on();
        self.current = Some(CurrentStage::Other(attempt));
        if !goes_on {
            self.end_stage();
        }
    }

    fn end_stage(&mut self) {
        self.ended_stages.extend(self.record_of_current());
        if let Some(CurrentStage::Other(attempt)) = self.current.take()
            && attempt.can_be_resumed()
        {
            self.newton = Some(attempt);
        }
    }

    fn record_of_current(&self) -> Option<StageRecord> {
        match self.current.as_ref()? {
            CurrentStage::Sweeps { stage, first } => Some(StageRecord {
                method: stage.method_name(),
                steps: self.sweeps.as_ref()?.sweeps - first,
            }),
            CurrentStage::Other(attempt) => Some(attempt.record()),
        }
    }

    /// Rule 6.
    fn take_last_step(&mut self) {
        if !self.task.problem.is_compliant_in_every_row() {
            return;
        }
        self.analyse();
        let factorization = self.cycle.factorization.in_sweeps(self.task.problem, false);
        if factorization > COSTLY_FACTORIZATION_IN_SWEEPS {
            return;
        }
        if let Some(polish) = self.attempt(AutoStage::Polish) {
            self.end_stage();
            self.round_of(polish);
            self.end_stage();
        }
    }

    fn analyse(&mut self) {
        if let FactorizationCost::Unknown = self.cycle.factorization {
            self.scaled = ScaledProblem::new(&self.task).ok().map(Arc::new);
            self.cycle.factorization = FactorizationCost::of(self.scaled.as_deref());
        }
    }

    /// Sets a stage up. `None` if it does not suit the problem.
    fn attempt(&mut self, stage: AutoStage) -> Option<StageAttempt<'a>> {
        if stage == AutoStage::Newton
            && let Some(mut newton) = self.newton.take()
        {
            newton.resume(self.cycle.budget(stage, self.task.problem));
            return Some(newton);
        }
        let scaled = Arc::clone(self.scaled.as_ref()?);
        let guess = if matches!(stage, AutoStage::Newton | AutoStage::AdmmTrial)
            && self.cycle.number == 1
        {
            self.first_guess
        } else {
            Some(self.best.impulses.as_slice())
        };
        StageAttempt::start(
            stage,
            &self.task,
            self.cycle,
            scaled,
            guess,
            self.best.residual,
        )
    }

    /// `None` if the stage would end before its first sweep.
    fn begin_sweeps(&mut self, stage: AutoStage) -> Option<CurrentStage<'a>> {
        let goal = self.goal();
        let guess = self
            .best
            .residual
            .is_finite()
            .then_some(self.best.impulses.as_slice());
        let sweeps = self
            .sweeps
            .get_or_insert_with(|| AutoSweeps::new(&self.task, guess, goal));
        let first = sweeps.sweeps;
        let budget =
            self.cycle
                .sweep_budget(stage, first, self.task.problem, sweeps.solve.is_on_lanes());
        sweeps
            .goes_on(budget)
            .then_some(CurrentStage::Sweeps { stage, first })
    }

    /// Begins the next stage that suits the problem. Fails if the search has stalled.
    fn begin_next_stage(&mut self) -> Result<CurrentStage<'a>, Stop> {
        loop {
            if self.task.interruption().is_due() {
                return Err(self.task.stop_for_interruption());
            }
            let begun = match self.stages_to_come.pop_front() {
                Some(stage @ (AutoStage::FirstSweeps | AutoStage::Sweeps)) => {
                    self.begin_sweeps(stage)
                }
                Some(stage) => self.attempt(stage).map(CurrentStage::Other),
                None => {
                    self.begin_next_cycle()?;
                    None
                }
            };
            if let Some(current) = begun {
                return Ok(current);
            }
        }
    }

    fn begin_next_cycle(&mut self) -> Result<(), Stop> {
        self.progress.observe(self.best.residual);
        if let Some(stall) = self.progress.stop("cycles of all the methods") {
            return Err(stall);
        }
        self.analyse();
        self.cycle.number += 1;
        self.stages_to_come = self.cycle.stages(&self.task).into();
        Ok(())
    }
}

impl Solve for Search<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        Progress::of_each(iterations, || self.round().err())
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses.copy_from_slice(&self.best.impulses);
    }

    fn has_estimate(&self) -> bool {
        true
    }

    /// It has judged its best answer already.
    fn estimate_error(&mut self) -> f64 {
        self.best.residual * self.best.judge.scaled_divisor().unwrap_or(0.0)
    }

    fn cadence(&self) -> Cadence {
        Cadence::EveryIteration
    }

    fn describe(&self, details: &mut Details) {
        let ended = self.ended_stages.iter().copied();
        details
            .notes
            .extend(note_of(ended.chain(self.record_of_current())));
    }
}
