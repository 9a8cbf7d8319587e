//! What a solver has to provide. The driver owns the clock, the limits, the history and the verdict.

use std::time::Instant;

use super::{Device, Process, Settings, Status};
use crate::problems::{FrictionModel, Problem};

/// A method with its options set. It outlives problems, so it can keep devices and buffers.
///
/// This one is Jacobi's method for problems that have only bilateral rows:
///
/// ```
/// use conebench::*;
///
/// struct Jacobi(f64);
/// struct Sweeps<'a>(f64, &'a Problem, Vec<f64>);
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
///         let impulses = task.guess.map_or(vec![0.0; task.problem.rows()], <[f64]>::to_vec);
///         Ok(Started::Stepwise(Box::new(Sweeps(self.0, task.problem, impulses))))
///     }
/// }
///
/// impl Solve for Sweeps<'_> {
///     fn advance(&mut self, iterations: u64) -> Progress {
///         let Self(omega, problem, impulses) = self;
///         Progress::of_each(iterations, || {
///             for (row, velocity) in problem.velocities(impulses).ok()?.into_iter().enumerate() {
///                 impulses[row] -= *omega * velocity / problem.block_scales()[row];
///             }
///             None
///         })
///     }
///
///     fn copy_impulses(&mut self, impulses: &mut [f64]) {
///         impulses.copy_from_slice(&self.2);
///     }
/// }
///
/// let mut registry = Registry::standard();
/// registry.add(Method::new("jacobi", "Jacobi's method", |options| {
///     Ok(Box::new(Jacobi(options.number("omega", 0.5, 0.0..=2.0, "the step length")?)))
/// }))?;
/// let problem = Problem::assembled(vec![Block::Bilateral], SparseMatrix::from_rows(&[[2.0]])?, vec![1.0])?;
/// let outcome = registry.contender("jacobi:omega=0.8")?.run(&problem, &Settings::default())?;
/// assert_eq!(outcome.run.status, Status::Solved);
/// # Ok::<(), Error>(())
/// ```
pub trait Solver: Send {
    /// What one iteration is, in the singular: "sweep", "pivot", "Newton step".
    fn iteration(&self) -> &str;

    /// Whether an unfinished iterate is a usable approximation. A pivoting method's is not.
    fn approximates(&self) -> bool {
        true
    }

    /// Does what needs no problem, such as opening a device and compiling shaders. It is called before
    /// each [`Self::start`], and is not solver time.
    fn prepare(&mut self, _settings: &Settings) -> Result<(), Stop> {
        Ok(())
    }

    /// Sets a solve up. This counts as solver time. A problem that does not suit the method is
    /// refused with [`Status::Unsupported`] or [`Status::TooLarge`].
    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop>;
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
    /// The driver applies these; a solver needs them only if it runs to its end in one call.
    pub settings: &'a Settings,
    /// When the time limit runs out.
    pub deadline: Option<Instant>,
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
    /// Does this many iterations, unless the method ends first. The iterates must not depend on how
    /// the iterations are split over calls, and the work must be complete when the call returns.
    fn advance(&mut self, iterations: u64) -> Progress;

    /// Copies the current impulses out, in the problem's row order.
    fn copy_impulses(&mut self, impulses: &mut [f64]);

    /// Whether [`Self::estimate_error`] is much cheaper than copying the impulses out. The driver then
    /// calls the judge only when the estimate passes, and each time the iterations have doubled.
    fn has_estimate(&self) -> bool {
        false
    }

    /// ‖F‖ of the natural residual, as the solver sees it.
    fn estimate_error(&mut self) -> f64 {
        0.0
    }

    /// What the next iterates depend on besides the impulses, such as multipliers. While this moves, the
    /// solve has not stalled.
    fn hidden_state(&self) -> Vec<f64> {
        Vec::new()
    }

    /// How often judging is worth its cost from here on.
    fn cadence(&self) -> Cadence {
        Cadence::Sweeps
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
}

impl Progress {
    /// Calls `iterate` up to `iterations` times. An iteration that returns a stop still counts.
    pub fn of_each(iterations: u64, mut iterate: impl FnMut() -> Option<Stop>) -> Self {
        (1..=iterations)
            .find_map(|done| {
                iterate().map(|stop| Self::Ended {
                    iterations: done,
                    stop,
                })
            })
            .unwrap_or(Self::Continuing)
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
}

impl Mark {
    /// The iterate after `iteration` iterations and `seconds` of solver time.
    pub fn new(iteration: u64, seconds: f64) -> Self {
        Self { iteration, seconds }
    }
}

/// Why a solve ended. The run is `solved` exactly if the judge agrees, whatever this says.
#[derive(Clone, Debug)]
pub struct Stop {
    pub(super) status: Status,
    pub(super) reason: String,
    pub(super) process: Option<Process>,
    /// The certificate of a ray.
    pub(super) direction: Option<Vec<f64>>,
}

impl Stop {
    /// The status that the run gets if the judge does not accept its answer, and the reason.
    pub fn new(status: Status, reason: impl Into<String>) -> Self {
        Self {
            status: if status == Status::Solved {
                Status::Inaccurate
            } else {
                status
            },
            reason: reason.into(),
            process: None,
            direction: None,
        }
    }

    /// The impulses can grow for ever along `direction`, which has an entry for each row. The run ends as
    /// `ray` only if the judge confirms that. Otherwise, as for a [`Status::Ray`] with no direction, it
    /// is `inaccurate`.
    pub fn ray(direction: Vec<f64>, reason: impl Into<String>) -> Self {
        Self {
            direction: Some(direction),
            ..Self::new(Status::Ray, reason)
        }
    }

    pub(super) fn with_process(self, process: Process) -> Self {
        Self {
            process: Some(process),
            ..self
        }
    }

    /// The method holds its answer to be a solution. If the judge disagrees, the run is `inaccurate`.
    pub fn finished(reason: impl Into<String>) -> Self {
        Self::new(Status::Inaccurate, reason)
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
