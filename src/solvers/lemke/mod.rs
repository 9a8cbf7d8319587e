//! `lemke`: lexicographic Lemke on the whole mixed LCP, one island at a time.

mod basis;
mod lcp;
mod pivoting;

use std::borrow::Cow;

pub(super) use lcp::Lcp;
pub(super) use pivoting::{Pivoting, PivotingEnd};

use super::{
    Cadence, Details, Method, Options, Progress, Solve, Solver, Started, Status, Stop, Task,
};
use crate::common::{Result, ensure};
use crate::problems::friction::Friction;
use crate::problems::{Fit, FrictionModel, Law, Problem, SparseMatrix, islands};

/// With this many unknowns in an island, the dense part of the basis stays under 512 MiB.
const DEFAULT_MAX_SIZE: u64 = 8000;
/// The LCP's matrix may have this many entries for each unknown that `max_size` allows.
const ENTRIES_PER_UNKNOWN: u64 = 2000;

/// How often an island starts again with another covering vector after rounding has led it astray.
const MOST_RESTARTS: u64 = 4;

/// Reads the model of a method that works on pyramids only.
pub(super) fn read_pyramid(options: &mut Options) -> Result<FrictionModel> {
    let model = options.model(FrictionModel::pyramid(Law::Coulomb, 8, Fit::Inner)?)?;
    ensure!(
        model.facets().is_some(),
        "an LCP has no round cone; give facets=3 or more"
    );
    Ok(model)
}

pub(super) fn method() -> Method {
    Method::new(
        "lemke",
        "Lexicographic Lemke on the whole mixed LCP (Hart & Anitescu)",
        |options| {
            read_pyramid(options)?;
            Ok(Box::new(Lemke {
                max_size: options.count(
                    "max_size",
                    DEFAULT_MAX_SIZE,
                    "the most unknowns in an island; a contact has facets + 2",
                )?,
                lexicographic: options.flag(
                    "lexicographic",
                    true,
                    "break ties by the rule that prevents cycling",
                )?,
            }))
        },
    )
}

struct Lemke {
    max_size: u64,
    lexicographic: bool,
}

impl Solver for Lemke {
    fn iteration(&self) -> &str {
        "pivot"
    }

    fn approximates(&self) -> bool {
        false
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        Ok(Started::Stepwise(Box::new(self.islands(task)?)))
    }
}

/// The pivoting, if the problem is small enough for it to take about a second.
#[deprecated(note = "use LemkeSolve::if_small")]
pub(super) fn small<'a>(task: &Task<'a>) -> Option<Started<'a>> {
    Some(Started::Stepwise(Box::new(LemkeSolve::if_small(task)?)))
}

impl<'a> LemkeSolve<'a> {
    pub fn if_small(task: &Task<'a>) -> Option<Self> {
        Lemke {
            max_size: 2500,
            lexicographic: true,
        }
        .islands(task)
        .ok()
    }
}

impl Lemke {
    fn islands<'a>(&self, task: &Task<'a>) -> Result<LemkeSolve<'a>, Stop> {
        let (problem, friction) = (task.problem, Friction::new(task.model));
        let too_large = |what: String| {
            Stop::new(
                Status::TooLarge,
                format!("{what}; use nsgs:local=lemke, or raise max_size"),
            )
        };
        let unknowns = |block: usize| lcp::unknowns(problem.blocks()[block], &friction) as u64;
        let islands = islands::of_problem(problem);
        let largest = islands
            .iter()
            .map(|island| island.iter().copied().map(unknowns).sum())
            .max()
            .unwrap_or(0);
        if largest > self.max_size {
            return Err(too_large(format!(
                "an island's LCP has {largest} unknowns, above the limit of {}",
                self.max_size
            )));
        }
        let delassus = problem.delassus();
        let growth = (0..problem.blocks().len())
            .map(|block| unknowns(block).div_ceil(problem.block_rows(block).len() as u64));
        let stored = |island: &Vec<usize>| -> usize {
            island
                .iter()
                .flat_map(|&block| problem.block_rows(block))
                .map(|row| delassus.row(row).count())
                .sum()
        };
        let entries = (islands.iter().map(stored).max().unwrap_or(0) as u64
            * growth.max().unwrap_or(1).pow(2))
        .min(largest.pow(2));
        if entries > self.max_size.saturating_mul(ENTRIES_PER_UNKNOWN) {
            return Err(too_large(format!(
                "an island's LCP has about {entries} entries"
            )));
        }
        Ok(LemkeSolve {
            problem,
            friction,
            delassus,
            waiting: islands.into_iter(),
            current: None,
            pivoting: Pivoting::with_rule(self.lexicographic),
            impulses: vec![0.0; problem.rows()],
            failure: None,
            ray: Vec::new(),
            may_restart: self.lexicographic,
            restarts: 0,
            restarts_left: 0,
            ignored_guess: task.guess.is_some(),
        })
    }
}

pub(super) struct LemkeSolve<'a> {
    problem: &'a Problem,
    friction: Friction,
    delassus: Cow<'a, SparseMatrix>,
    waiting: std::vec::IntoIter<Vec<usize>>,
    /// The island being solved, with its rows in the problem.
    current: Option<(Lcp, Vec<usize>)>,
    pivoting: Pivoting,
    /// Of the finished islands.
    impulses: Vec<f64>,
    /// The first ending that was no solution.
    failure: Option<PivotingEnd>,
    /// The direction of the impulses, if that ending was a ray.
    ray: Vec<f64>,
    may_restart: bool,
    restarts: u64,
    restarts_left: u64,
    ignored_guess: bool,
}

impl LemkeSolve<'_> {
    fn open(&mut self, island: &[usize]) {
        let problem = self.problem;
        let rows: Vec<usize> = island
            .iter()
            .flat_map(|&block| problem.block_rows(block))
            .collect();
        let (blocks, scales): (Vec<_>, Vec<_>) = island
            .iter()
            .map(|&block| (problem.blocks()[block], problem.block_scales()[block]))
            .unzip();
        let lcp = Lcp::new(
            &blocks,
            &scales,
            &self.delassus.principal(&rows),
            &self.friction,
        );
        self.restarts_left = if self.may_restart { MOST_RESTARTS } else { 0 };
        self.current = Some((lcp, rows));
        self.begin();
    }

    fn begin(&mut self) {
        if let Some((lcp, rows)) = &self.current {
            self.pivoting.begin(
                lcp,
                &rows
                    .iter()
                    .map(|&row| self.problem.free_velocities()[row])
                    .collect::<Vec<_>>(),
            );
        }
    }

    /// Makes one pivot, on the next island if need be. Returns false when all have ended.
    fn pivot(&mut self) -> bool {
        loop {
            if let Some((lcp, rows)) = &mut self.current {
                let Some(ending) = self.pivoting.pivot(lcp) else {
                    return true;
                };
                // A frictional problem's ray is most often rounding's doing. A plain LCP's is the method's verdict.
                let astray = if ending == PivotingEnd::Ray {
                    lcp.size() > rows.len()
                } else {
                    ending != PivotingEnd::Solved
                };
                if astray && self.restarts_left > 0 {
                    (self.restarts, self.restarts_left) =
                        (self.restarts + 1, self.restarts_left - 1);
                    lcp.vary_cover(self.restarts_left);
                    self.begin();
                    continue;
                }
                self.pivoting
                    .add_impulses(lcp, |row, value| self.impulses[rows[row]] += value);
                if ending == PivotingEnd::Ray && self.failure.is_none() {
                    self.ray = vec![0.0; self.problem.rows()];
                    self.pivoting
                        .add_ray(lcp, |row, value| self.ray[rows[row]] += value);
                }
                self.failure = self
                    .failure
                    .or(Some(ending).filter(|&ending| ending != PivotingEnd::Solved));
                self.current = None;
            }
            let Some(island) = self.waiting.next() else {
                return false;
            };
            self.open(&island);
        }
    }
}

impl Solve for LemkeSolve<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        let done = (0..iterations).take_while(|_| self.pivot()).count() as u64;
        let just_ended =
            self.waiting.len() == 0 && self.pivoting.ending() == Some(PivotingEnd::Solved);
        if done == iterations && !just_ended {
            return Progress::Continuing;
        }
        let stop = match self.failure {
            None | Some(PivotingEnd::Solved) => Stop::finished(
                "the last basis is complementary, but rounding in it leaves this error",
            ),
            Some(PivotingEnd::Ray) => {
                Stop::ray(self.ray.clone(), "the pivoting ended on a secondary ray")
            }
            Some(PivotingEnd::Cycle) => Stop::new(Status::Stalled, "the pivoting cycles"),
            Some(PivotingEnd::Breakdown) => {
                Stop::finished("rounding made the basis infeasible; the problem is nearly singular")
            }
        };
        Progress::Ended {
            iterations: done,
            stop,
        }
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses.copy_from_slice(&self.impulses);
        if let Some((lcp, rows)) = &self.current {
            self.pivoting
                .add_impulses(lcp, |row, value| impulses[rows[row]] += value);
        }
    }

    fn cadence(&self) -> Cadence {
        Cadence::AtEnd
    }

    fn describe(&self, details: &mut Details) {
        let restarts = self.restarts;
        details.notes.extend(
            (restarts > 0).then(|| format!("restarts with another covering vector: {restarts}")),
        );
        details.notes.extend(
            self.ignored_guess
                .then(|| "pivoting cannot use the guess".to_owned()),
        );
    }
}

#[deprecated(note = "use PivotingEnd")]
pub(super) type Ending = PivotingEnd;
