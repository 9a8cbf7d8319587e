//! What a solver has to provide.
//!
//! A [`Solver`] sets a [`Task`] up, and the [`Solve`] that it returns does iterations on request.
//! The driver owns the clock, the limits, the history and the verdict.

use std::time::{Duration, Instant};

use super::cost::Spending;
use super::{Device, Process, Settings, Stop};
use crate::common::Interruption;
use crate::problems::{FrictionModel, Problem, Work};

/// Work that cannot be cut short may end this share of the time limit after it. The rest of the
/// half that a run may overrun is left for judging.
const GRACE_IN_TIME_LIMITS: f64 = 0.3;

/// A method with its options set. It outlives problems, so it can keep devices and buffers.
///
/// This one is Jacobi's method, γ ← γ − ωu/m, for problems that have only bilateral rows:
///
/// ```
/// use conebench::{Block, Method, Options, Problem, Progress, Registry, Result, Settings};
/// use conebench::{Solve, Solver, SparseMatrix, Started, Status, Stop, Task};
///
/// fn build_jacobi(options: &mut Options) -> Result<Box<dyn Solver>> {
///     let omega = options.number("omega", 0.5, 0.0..=2.0, "the step length")?;
///     Ok(Box::new(Jacobi { omega }))
/// }
///
/// struct Jacobi {
///     omega: f64,
/// }
///
/// impl Solver for Jacobi {
///     fn iteration(&self) -> &str {
///         "sweep"
///     }
///
///     fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
///         if task.problem.blocks().iter().any(|&block| block != Block::Bilateral) {
///             return Err(Stop::new(Status::Unsupported, "it takes only bilateral rows"));
///         }
///         let solve = JacobiSolve {
///             problem: task.problem,
///             omega: self.omega,
///             impulses: task.initial_impulses(),
///         };
///         Ok(Started::Stepwise(Box::new(solve)))
///     }
/// }
///
/// struct JacobiSolve<'a> {
///     problem: &'a Problem,
///     omega: f64,
///     impulses: Vec<f64>,
/// }
///
/// impl JacobiSolve<'_> {
///     fn sweep(&mut self) {
///         let velocities = self.problem.velocities(&self.impulses).expect("one impulse a row");
///         // Each block is one row, so its scale m is that row's diagonal entry of N.
///         let diagonal = self.problem.block_scales();
///         for row in 0..self.impulses.len() {
///             self.impulses[row] -= self.omega * velocities[row] / diagonal[row];
///         }
///     }
/// }
///
/// impl Solve for JacobiSolve<'_> {
///     fn advance(&mut self, iterations: u64) -> Progress {
///         for _ in 0..iterations {
///             self.sweep();
///         }
///         Progress::Continuing
///     }
///
///     fn copy_impulses(&mut self, impulses: &mut [f64]) {
///         impulses.copy_from_slice(&self.impulses);
///     }
/// }
///
/// let mut registry = Registry::standard();
/// registry.add(Method::new("jacobi", "Jacobi's method", build_jacobi))?;
///
/// let delassus = SparseMatrix::from_rows(&[[2.0]])?;
/// let problem = Problem::assembled(vec![Block::Bilateral], delassus, vec![1.0])?;
/// let outcome = registry.contender("jacobi:omega=0.8")?.run(&problem, &Settings::default())?;
/// assert_eq!(outcome.run.status, Status::Solved);
/// assert_eq!(outcome.work.products, outcome.run.iterations);
/// # Ok::<(), conebench::Error>(())
/// ```
pub trait Solver: Send {
    /// What one iteration is, in the singular: "sweep", "pivot", "Newton step".
    fn iteration(&self) -> &str;

    /// Whether an unfinished iterate is a usable approximation. A pivoting method's is not.
    fn approximates(&self) -> bool {
        true
    }

    /// Does what needs no problem, such as opening a device and compiling shaders. It is called
    /// before each [`Self::start`], and is not solver time.
    fn prepare(&mut self, _settings: &Settings) -> Result<(), Stop> {
        Ok(())
    }

    /// Sets a solve up. This counts as solver time. A problem that does not suit the method is
    /// refused as [`Unsupported`](crate::Status::Unsupported) or
    /// [`TooLarge`](crate::Status::TooLarge).
    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop>;

    /// The built-in GPU solvers, which work on many problems at once.
    #[doc(hidden)]
    fn as_batch_solver(&mut self) -> Option<&mut dyn BatchSolver> {
        None
    }
}

/// A solver that takes many problems at once. It is no part of the public interface.
#[doc(hidden)]
pub trait BatchSolver {
    /// Why it would not take this problem.
    fn refusal(&self, task: &Task<'_>) -> Option<Stop>;

    /// As [`Solver::prepare`], which has been called, for what depends on the kind of problem.
    fn prepare_for(&mut self, tasks: &[Task<'_>]) -> Result<(), Stop>;

    /// Sets the solves up. The tasks share their model, their settings and their deadline.
    fn start_batch<'a>(&'a mut self, tasks: &[Task<'a>]) -> Result<Box<dyn BatchSolve + 'a>, Stop>;
}

/// Solves in progress, each with the [`Cadence::OwnTest`] and named by its place among the tasks.
#[doc(hidden)]
pub trait BatchSolve {
    /// Why this problem was left out, if it was.
    fn refusal(&self, problem: usize) -> Option<Stop>;

    /// [`Solve::advance`] of each problem.
    fn advance_all(&mut self, iterations: &[u64]) -> Result<Vec<Progress>, Stop>;

    /// The impulses of each problem.
    fn all_impulses(&mut self) -> Result<Vec<Vec<f64>>, Stop>;

    /// [`Solve::resume`] of one problem.
    fn resume_one(&mut self, problem: usize, excess: f64);

    /// [`Solve::describe`] of one problem, whose answer is `impulses`.
    fn describe_one(&self, problem: usize, impulses: &[f64], details: &mut Details);
}

/// One problem to solve.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Task<'a> {
    /// The problem. It has at least one row.
    pub problem: &'a Problem,
    /// The model under which the answer will be judged.
    pub model: FrictionModel,
    /// Finite starting impulses, one for each row; `None` for a cold start from zero.
    pub guess: Option<&'a [f64]>,
    /// The driver applies these. A solver needs them only if it runs to its end in one call, and
    /// should then also stop when [`Settings::cancellation`] is set.
    pub settings: &'a Settings,
    /// When the time limit runs out.
    pub deadline: Option<Instant>,
}

impl<'a> Task<'a> {
    /// The guess, or zeros for a cold start.
    pub fn initial_impulses(&self) -> Vec<f64> {
        match self.guess {
            Some(guess) => guess.to_vec(),
            None => vec![0.0; self.problem.rows()],
        }
    }

    /// What long work within one call must look at.
    pub(super) fn interruption(&self) -> Interruption<'a> {
        Interruption::new(&self.settings.cancellation, self.deadline)
    }

    /// Forms N within the limits, if the problem's M is such that solvers need it.
    pub(super) fn form_delassus(&self) -> Result<(), Stop> {
        if self.problem.form_delassus(self.interruption()) {
            Ok(())
        } else {
            Err(self.stop_for_interruption())
        }
    }

    /// The time by which a run under a time limit must have ended, untimed reruns included.
    pub(super) fn latest_end(&self) -> Option<Instant> {
        let grace = GRACE_IN_TIME_LIMITS * self.settings.time_limit?;
        self.deadline?
            .checked_add(Duration::try_from_secs_f64(grace).ok()?)
    }

    /// The stop of a solve whose [`Self::interruption`] is due.
    pub(super) fn stop_for_interruption(&self) -> Stop {
        if self.settings.cancellation.is_cancelled() {
            Stop::cancelled()
        } else {
            Stop::time_limit(self.settings)
        }
    }
}

/// A solve that has been set up.
#[non_exhaustive]
pub enum Started<'a> {
    /// It advances on request.
    Stepwise(Box<dyn Solve + 'a>),
    /// It has run to its end, and can tell what it went through.
    Recorded(Box<dyn Recording + 'a>),
}

/// A solve in progress.
pub trait Solve {
    /// Does this many iterations, unless the method ends first. The iterates must not depend on
    /// how the iterations are split over calls, and the work must be complete when a call returns.
    fn advance(&mut self, iterations: u64) -> Progress;

    /// Copies the current impulses out, in the problem's row order.
    fn copy_impulses(&mut self, impulses: &mut [f64]);

    /// Whether [`Self::estimate_error`] is much cheaper than copying the impulses out. The driver
    /// then calls the judge only when the estimate passes or the iterations have doubled.
    fn has_estimate(&self) -> bool {
        false
    }

    /// ‖F‖ of the natural residual, as the solver sees it.
    fn estimate_error(&mut self) -> f64 {
        0.0
    }

    /// The judge did not accept the iterate at which the solve [paused](Progress::Paused): its
    /// residual is `excess` times the tolerance. The solver's own test should now ask for more.
    fn resume(&mut self, _excess: f64) {}

    /// What the next iterates depend on besides the impulses, such as multipliers. While this
    /// moves, the solve has not stalled.
    fn hidden_state(&self) -> Vec<f64> {
        Vec::new()
    }

    /// How often judging is worth its cost from here on.
    fn cadence(&self) -> Cadence {
        Cadence::Sweeps
    }

    /// The time of the set-up and the iterations so far, from an adapter that times the method
    /// which it wraps, and so leaves its own copying out. With `None` the driver times each call.
    fn own_seconds(&self) -> Option<f64> {
        None
    }

    /// Whether it may have multiplied by N or factorised without counting that. Its work then
    /// ranks nowhere, and no budget of work can hold it.
    fn has_uncounted_work(&self) -> bool {
        false
    }

    /// Adds what a reader of the result should know. It is called once, at the end.
    fn describe(&self, _details: &mut Details) {}
}

/// How a call to [`Solve::advance`] went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Progress {
    /// It did every iteration and can go on.
    Continuing,
    /// The method has ended.
    Ended {
        /// The iterations done in this call.
        iterations: u64,
        /// Why it ended.
        stop: Stop,
    },
    /// It has stopped for the judge, because its own test passes or its time is up, and can go on.
    Paused {
        /// The iterations done in this call.
        iterations: u64,
    },
}

impl Progress {
    /// Calls `iterate` up to `iterations` times. An iteration that returns a stop still counts.
    pub fn of_each(iterations: u64, mut iterate: impl FnMut() -> Option<Stop>) -> Self {
        for done in 1..=iterations {
            if let Some(stop) = iterate() {
                return Self::Ended {
                    iterations: done,
                    stop,
                };
            }
        }
        Self::Continuing
    }
}

/// When the driver judges a solve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cadence {
    /// Iterations are cheap: at intervals that follow the residual.
    Sweeps,
    /// Iterations cost more than judging: after each.
    EveryIteration,
    /// Only the last iterate can be a solution, as in pivoting.
    AtEnd,
    /// As [`Self::Sweeps`], but the first iterations are also judged closely, since the method may
    /// be Newton's. Sweeps that converge steadily end at the same iteration under either.
    Unknown,
    /// The solver tests its iterates itself, as on a device, and [pauses](Progress::Paused) when
    /// they pass. It is asked for thousands of iterations at once, so it must also heed the task's
    /// deadline and cancellation.
    OwnTest,
}

/// The iterates of a solve that ran in one go.
pub trait Recording {
    /// The iterates on offer, oldest first. The last is the answer. There is at least one.
    fn marks(&self) -> &[Mark];

    /// The impulses at `marks()[mark]`; `None` if they cannot be had. Finding them
    /// is not solver time.
    fn impulses(&mut self, mark: usize) -> Option<Vec<f64>>;

    /// Whether [`Self::impulses`] costs nothing. The driver then judges every iterate in turn, and
    /// otherwise looks for the first that passes by bisection.
    fn is_in_memory(&self) -> bool {
        false
    }

    /// Why it ended.
    fn stop(&self) -> Stop;

    /// Adds what a reader of the result should know.
    fn describe(&self, _details: &mut Details) {}
}

/// When an iterate was reached.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Mark {
    /// The number of iterations done.
    pub iteration: u64,
    /// Solver time so far, set-up included.
    pub seconds: f64,
    /// The work so far. With `None`, only the whole run's is known: what was counted on the
    /// task's problem.
    pub work: Option<Work>,
}

impl Mark {
    /// The iterate after `iteration` iterations and `seconds` of solver time.
    pub fn new(iteration: u64, seconds: f64) -> Self {
        Self {
            iteration,
            seconds,
            work: None,
        }
    }

    pub(super) fn spending(&self) -> Spending {
        Spending {
            iterations: self.iteration,
            seconds: self.seconds,
            work: self.work,
        }
    }
}

/// What a solver adds to its result.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Details {
    /// Remarks such as "N was symmetrised".
    pub notes: Vec<String>,
    /// The graphics adapter, if one was used.
    pub device: Option<Device>,
    /// The external program, if the solver is one.
    pub process: Option<Process>,
}
