//! `auto`: tries the methods in turn, each from the best answer so far. It looks only at the problem's
//! structure and at its own progress. `docs/solvers.md` states the strategy.

use std::rc::Rc;

use super::admm::{Admm, Splitting};
use super::apgd::Accelerated;
use super::ipm::{FIRST_WEIGHT, Path};
use super::linear::Scaled;
use super::newton::Proximal;
use super::newtonian::Stepwise;
use super::progress::{ANY_PROGRESS, ProgressWatch};
use super::{Cadence, Details, Method, Progress, Solve, Solver, Started, Stop, Task, lemke, nsgs};
use crate::problems::{FrictionModel, Judge, Law};

/// Sweeps go on while their trend promises the tolerance within so many more.
const SWEEP_BUDGET: f64 = 400.0;
/// Where a factorisation costs more than this many sweeps, a long run of sweeps comes before it.
const COSTLY_FACTORISATION: f64 = 250.0;
/// The search ends after this many cycles without progress, the last of them 32 times as long as the first.
const FRUITLESS_CYCLES: u32 = 6;
/// The interior point and a polish give way after this many steps that do not halve their error.
const INTERIOR_POINT_PATIENCE: u32 = 15;
const POLISH_PATIENCE: u32 = 50;
/// With no tolerance to aim at, this one steers the strategy.
const TIGHTEST: f64 = 1e-15;

pub(super) fn method() -> Method {
    Method::new(
        "auto",
        "Sweeps, the interior point, Newton and the others in turn, as progress suggests",
        |options| {
            options.model(FrictionModel::COULOMB)?;
            Ok(Box::new(Auto))
        },
    )
}

struct Auto;

impl Solver for Auto {
    fn iteration(&self) -> &str {
        "round (a factorisation, or a batch of cheaper steps)"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        let (judge, rows) = (
            Judge::new(task.problem, task.model, task.settings.measure),
            task.problem.rows(),
        );
        let best = task.guess.map_or_else(|| vec![0.0; rows], <[f64]>::to_vec);
        // A guess is an answer too. Zero is none: the methods go on from their own iterates, however poor.
        let least = if task.guess.is_some() {
            judge.residual(&best)
        } else {
            f64::INFINITY
        };
        Ok(Started::Stepwise(Box::new(Search {
            task: *task,
            judge,
            scaled: None,
            least,
            best,
            trial: vec![0.0; rows],
            attempt: None,
            plan: vec![Stage::Probe],
            cycle: 0,
            progress: ProgressWatch::new(ANY_PROGRESS, FRUITLESS_CYCLES),
            log: Vec::new(),
        })))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    /// Sweeps, for as long as they look cheaper than a factorisation.
    Probe,
    Sweeps,
    Gradient,
    InteriorPoint,
    /// Newton's method from a good answer, and from a poor one.
    Polish,
    Newton,
    Admm,
    Pivoting,
}

/// A method at work.
struct Attempt<'a> {
    stage: Stage,
    solve: Box<dyn Solve + 'a>,
    done: u64,
    /// It ends after this many steps, unless it is about to finish.
    budget: f64,
    residual: f64,
}

struct Search<'a> {
    task: Task<'a>,
    judge: Judge<'a>,
    /// Analysed when first needed; the inner `None` if a factorisation does not fit.
    scaled: Option<Option<Rc<Scaled<'a>>>>,
    best: Vec<f64>,
    least: f64,
    trial: Vec<f64>,
    attempt: Option<Attempt<'a>>,
    /// The stages to come, the next one last.
    plan: Vec<Stage>,
    cycle: i32,
    /// Of `least`, from cycle to cycle.
    progress: ProgressWatch,
    log: Vec<(Stage, u64)>,
}

impl<'a> Search<'a> {
    fn next_cycle(&mut self) {
        self.progress.observe(self.least);
        self.cycle += 1;
        let (relaxed, pyramid) = (
            self.task.model.law() == Law::Relaxed,
            self.task.model.facets().is_some(),
        );
        let first_order = if relaxed {
            Stage::Gradient
        } else {
            Stage::Sweeps
        };
        self.plan = match self
            .scaled
            .get_or_insert_with(|| Scaled::new(&self.task).ok().map(Rc::new))
        {
            None => vec![first_order, Stage::Sweeps],
            Some(_) => {
                vec![
                    Stage::InteriorPoint,
                    Stage::Polish,
                    first_order,
                    Stage::Polish,
                    Stage::Admm,
                    Stage::Newton,
                ]
            }
        };
        if self.sweeps_per_factorisation() > COSTLY_FACTORISATION {
            self.plan.insert(0, first_order);
        }
        if pyramid && self.cycle == 1 {
            self.plan.insert(2.min(self.plan.len()), Stage::Pivoting);
        }
        self.plan.reverse();
    }

    /// A block's sweep takes about as long as a thousand operations of a factorisation.
    fn sweeps_per_factorisation(&self) -> f64 {
        let flops = self
            .scaled
            .iter()
            .flatten()
            .map(|scaled| scaled.flops())
            .next();
        flops.map_or(100.0, |flops| {
            20.0 + flops / (1000.0 * self.task.problem.blocks().len() as f64)
        })
    }

    /// `None` if the stage does not suit the problem.
    fn begin(&self, stage: Stage) -> Option<Attempt<'a>> {
        let (task, scaled) = (self.task, || self.scaled.clone().flatten());
        let guess =
            Some(self.best.as_slice()).filter(|_| stage != Stage::Probe || task.guess.is_some());
        // Later cycles give each method longer, and start the interior point elsewhere.
        let effort = 2.0_f64.powi(self.cycle - 1);
        let sweeps_per_factorisation = self.sweeps_per_factorisation();
        let (started, budget) = match stage {
            Stage::Probe => (nsgs::sweeping(&task, guess), SWEEP_BUDGET),
            Stage::Sweeps => (
                nsgs::sweeping(&task, guess),
                60.0 * sweeps_per_factorisation * effort,
            ),
            Stage::Gradient => (
                Started::Stepwise(Box::new(Accelerated::new(&task, guess))),
                200.0 * sweeps_per_factorisation * effort,
            ),
            Stage::InteriorPoint => (
                Stepwise::started(
                    Path::new(
                        scaled()?,
                        FIRST_WEIGHT
                            * [1.0, 1e2, 1e-2, 1e4, 10.0, 1e3, 0.1][(self.cycle as usize - 1) % 7],
                        ProgressWatch::of_stage(INTERIOR_POINT_PATIENCE),
                    ),
                    None,
                ),
                120.0,
            ),
            Stage::Polish => (
                Stepwise::started(
                    Proximal::new(
                        scaled()?,
                        guess,
                        self.least.clamp(1e-9, 1e-2),
                        ProgressWatch::of_stage(POLISH_PATIENCE),
                    ),
                    None,
                ),
                200.0 * effort,
            ),
            Stage::Newton => (
                Stepwise::started(
                    Proximal::new(
                        scaled()?,
                        guess,
                        0.1,
                        ProgressWatch::of_stage((60.0 * effort) as u32),
                    ),
                    None,
                ),
                200.0 * effort,
            ),
            Stage::Admm => (
                Stepwise::started(Splitting::new(scaled()?, guess, Admm::DEFAULT), None),
                500.0 * effort,
            ),
            Stage::Pivoting => (lemke::small(&task)?, 20.0 * task.problem.rows() as f64),
        };
        let Started::Stepwise(solve) = started else {
            return None;
        };
        Some(Attempt {
            stage,
            solve,
            done: 0,
            budget,
            residual: self.least,
        })
    }

    fn round(&mut self) -> Option<Stop> {
        let mut attempt = loop {
            if let Some(attempt) = self.attempt.take() {
                break attempt;
            }
            if self.progress.has_stalled() {
                return self.progress.stop("cycles of all the methods");
            }
            match self.plan.pop() {
                Some(stage) => {
                    self.attempt = self.begin(stage).inspect(|_| self.log.push((stage, 0)))
                }
                None => self.next_cycle(),
            }
        };
        let batch = match attempt.solve.cadence() {
            Cadence::EveryIteration => 1,
            _ if attempt.done == 0 && self.task.problem.blocks().len() < 4 => 1,
            _ => (attempt.done / 4).clamp(
                8,
                2000.min(20_000_000 / self.task.problem.rows() as u64)
                    .max(8),
            ),
        };
        let ended = !matches!(attempt.solve.advance(batch), Progress::Continuing);
        attempt.done += batch;
        self.log
            .last_mut()
            .into_iter()
            .for_each(|(_, steps)| *steps += batch);
        attempt.solve.copy_impulses(&mut self.trial);
        let velocities = self.task.problem.velocities_at(&self.trial);
        let residual = self
            .judge
            .screen(&self.trial, &velocities, self.least)
            .value();
        if residual < self.least {
            self.least = residual;
            std::mem::swap(&mut self.best, &mut self.trial);
        }
        let goal = self.task.settings.tolerance.max(TIGHTEST);
        let rate =
            (std::mem::replace(&mut attempt.residual, residual) / residual).ln() / batch as f64;
        let remaining = if rate > 0.0 {
            (residual / goal).ln() / rate
        } else {
            f64::INFINITY
        };
        let goes_on = match attempt.stage {
            Stage::Probe => {
                attempt.done <= 16
                    || remaining < attempt.budget && (attempt.done as f64) < 3.0 * attempt.budget
            }
            _ => {
                (attempt.done as f64)
                    < attempt.budget
                        * if remaining < 2.0 * attempt.budget {
                            4.0
                        } else {
                            1.0
                        }
            }
        };
        self.attempt = (goes_on && !ended && residual.is_finite()).then_some(attempt);
        (self.least <= TIGHTEST)
            .then(|| Stop::finished("the residual is at the limit of double precision"))
    }
}

impl Solve for Search<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        Progress::of_each(iterations, || self.round())
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses.copy_from_slice(&self.best);
    }

    fn cadence(&self) -> Cadence {
        Cadence::EveryIteration
    }

    fn describe(&self, details: &mut Details) {
        let name = |stage: Stage| {
            [
                "nsgs", "nsgs", "apgd", "ipm", "newton", "newton", "admm", "lemke",
            ][stage as usize]
        };
        let steps: Vec<String> = self
            .log
            .iter()
            .map(|&(stage, steps)| format!("{} {steps}", name(stage)))
            .collect();
        details
            .notes
            .extend((!steps.is_empty()).then(|| format!("steps: {}", steps.join(", "))));
    }
}
