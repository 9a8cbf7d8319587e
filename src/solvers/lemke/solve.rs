//! Lemke's method on a whole problem: one island after another, each started again if need be.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::lcp::Lcp;
use super::pivoting::{Pivoting, PivotingEnd};
use super::ratio_test::TieRule;
use super::unknowns::LcpBlock;
use crate::problems::{Laws, Problem, SparseMatrix};
use crate::solvers::{Cadence, Details, Progress, Solve, Status, Stop, Task};

/// `auto` pivots only on islands of up to this many unknowns, which take about a second.
const SMALL_SIZE: u64 = 2500;
/// The LCP's matrix may have this many entries for each unknown that `max_size` allows.
const ENTRIES_PER_UNKNOWN: u64 = 2000;
/// How often an island starts again with another covering vector after rounding has led it astray.
const MOST_RESTARTS: u64 = 4;

/// The island that is being solved.
struct IslandLcp {
    lcp: Lcp,
    /// Its rows in the problem, and their r.
    rows: Vec<usize>,
    free_velocities: Vec<f64>,
    restarts_left: u64,
}

impl IslandLcp {
    /// Whether rounding, rather than the problem, is the likely cause of this end.
    fn has_gone_astray(&self, end: PivotingEnd) -> bool {
        match end {
            PivotingEnd::Solved => false,
            // A plain LCP's ray is the method's verdict. Where friction has added unknowns, a ray
            // is most often rounding's doing.
            PivotingEnd::Ray => self.lcp.size() > self.rows.len(),
            PivotingEnd::Cycle | PivotingEnd::Breakdown => true,
        }
    }

    /// Adds the impulses of the current basis to those of the whole problem.
    fn add_impulses(&self, pivoting: &Pivoting, impulses: &mut [f64]) {
        for (&row, origin) in self.rows.iter().zip(self.lcp.origin()) {
            impulses[row] += origin;
        }
        pivoting.add_impulses(&self.lcp, |row, value| impulses[self.rows[row]] += value);
    }
}

pub(crate) struct LemkeSolve<'a> {
    problem: &'a Problem,
    laws: Laws,
    delassus: Cow<'a, SparseMatrix>,
    /// The blocks of each island that has not been begun.
    waiting: VecDeque<Vec<usize>>,
    current: Option<IslandLcp>,
    pivoting: Pivoting,
    /// Of the finished islands.
    impulses: Vec<f64>,
    /// Of the first island that was not solved.
    first_failure: Option<Stop>,
    restarts_per_island: u64,
    /// Over all islands.
    restarts: u64,
    has_ignored_guess: bool,
}

impl<'a> LemkeSolve<'a> {
    /// Fails as `too-large` if an island has over `max_size` unknowns, or too many entries for
    /// that, and as `unsupported` on friction sets that are no pyramid.
    pub(super) fn new(task: &Task<'a>, max_size: u64, tie_rule: TieRule) -> Result<Self, Stop> {
        let problem = task.problem;
        let laws = Laws::new(task.model);
        let block_unknowns = unknowns_of_blocks(problem, &laws)?;
        let islands = problem.islands();
        let unknowns = most_unknowns(&block_unknowns, &islands);
        if unknowns > max_size {
            return Err(too_large(&format!(
                "an island's LCP has {unknowns} unknowns, above the limit of {max_size}"
            )));
        }
        task.form_delassus()?;
        let delassus = problem.delassus();
        let entries =
            most_entries(problem, &block_unknowns, &islands, &delassus).min(unknowns.pow(2));
        if entries > max_size.saturating_mul(ENTRIES_PER_UNKNOWN) {
            let reason = format!("an island's LCP has about {entries} entries");
            return Err(too_large(&reason));
        }
        // Restarts would hide what the method does without its rule.
        let restarts_per_island = match tie_rule {
            TieRule::Lexicographic => MOST_RESTARTS,
            TieRule::First => 0,
        };
        Ok(Self {
            problem,
            laws,
            delassus,
            waiting: islands.into(),
            current: None,
            pivoting: Pivoting::new(tie_rule),
            impulses: vec![0.0; problem.rows()],
            first_failure: None,
            restarts_per_island,
            restarts: 0,
            has_ignored_guess: task.guess.is_some(),
        })
    }

    /// The solve, if the problem is small enough for it to take about a second.
    pub fn if_small(task: &Task<'a>) -> Option<Self> {
        Self::new(task, SMALL_SIZE, TieRule::Lexicographic).ok()
    }

    /// Makes one pivot, on the next island if need be. Returns false when all have ended.
    fn pivot(&mut self) -> bool {
        while let Some(island) = self.current.take().or_else(|| self.begin_next_island()) {
            let end = self.pivoting.pivot(&island.lcp);
            let factorizations = self.pivoting.take_factorizations();
            self.problem.count_factorizations(factorizations);
            // The name is a valid one, and the solver has no other counter.
            _ = self.problem.count("pivots", u64::from(end.is_none()));
            let Some(end) = end else {
                self.current = Some(island);
                return true;
            };
            if island.has_gone_astray(end) && island.restarts_left > 0 {
                self.restart(island);
            } else {
                self.finish(&island, end);
            }
        }
        false
    }

    /// Starts an island again from z = 0, with another covering vector.
    fn restart(&mut self, mut island: IslandLcp) {
        self.restarts += 1;
        island.restarts_left -= 1;
        island.lcp.vary_cover(island.restarts_left);
        self.pivoting.begin(&island.lcp, &island.free_velocities);
        self.current = Some(island);
    }

    /// Keeps an island's impulses, solved or not, and its failure if it is the first.
    fn finish(&mut self, island: &IslandLcp, end: PivotingEnd) {
        island.add_impulses(&self.pivoting, &mut self.impulses);
        if self.first_failure.is_none() {
            self.first_failure = failure(end, island, &self.pivoting, self.problem);
        }
    }

    /// Builds the next island's LCP and starts the pivoting on it. `None` if no island is left.
    fn begin_next_island(&mut self) -> Option<IslandLcp> {
        let island = self.waiting.pop_front()?;
        let problem = self.problem;
        let mut blocks = Vec::new();
        let mut rows = Vec::new();
        for index in island {
            blocks.extend(LcpBlock::of(&problem.part(index), &self.laws));
            rows.extend(problem.block_rows(index));
        }
        let lcp = Lcp::new(&blocks, &self.delassus.principal(&rows));
        let free_velocities: Vec<f64> = rows
            .iter()
            .map(|&row| problem.free_velocities()[row])
            .collect();
        self.pivoting.begin(&lcp, &free_velocities);
        Some(IslandLcp {
            lcp,
            rows,
            free_velocities,
            restarts_left: self.restarts_per_island,
        })
    }

    fn ended_after(&self, iterations: u64) -> Progress {
        let stop = match &self.first_failure {
            Some(failure) => failure.clone(),
            None => Stop::finished(
                "the last basis is complementary, but rounding in it leaves this error",
            ),
        };
        Progress::Ended { iterations, stop }
    }
}

/// The stop that an island's end earns, unless it is a solution.
fn failure(
    end: PivotingEnd,
    island: &IslandLcp,
    pivoting: &Pivoting,
    problem: &Problem,
) -> Option<Stop> {
    match end {
        PivotingEnd::Solved => None,
        PivotingEnd::Ray => {
            let mut ray = vec![0.0; problem.rows()];
            pivoting.add_ray(&island.lcp, |row, value| ray[island.rows[row]] += value);
            Some(Stop::ray(ray, "the pivoting ended on a secondary ray"))
        }
        PivotingEnd::Cycle => Some(Stop::new(Status::Stalled, "the pivoting cycles")),
        PivotingEnd::Breakdown => Some(Stop::finished(
            "rounding made the basis infeasible; the problem is nearly singular",
        )),
    }
}

fn too_large(reason: &str) -> Stop {
    let with_way_out = format!("{reason}; use nsgs:local=lemke, or raise max_size");
    Stop::new(Status::TooLarge, with_way_out)
}

/// The number of each block's unknowns. Fails on a block that has no LCP.
fn unknowns_of_blocks(problem: &Problem, laws: &Laws) -> Result<Vec<usize>, Stop> {
    let mut unknowns = Vec::with_capacity(problem.blocks().len());
    for part in problem.block_parts() {
        let Some(block) = LcpBlock::of(&part, laws) else {
            return Err(Stop::unsupported_block(&part, "an LCP", "newton or nsgs"));
        };
        unknowns.push(block.unknowns());
    }
    Ok(unknowns)
}

/// The size of the largest island's LCP.
fn most_unknowns(block_unknowns: &[usize], islands: &[Vec<usize>]) -> u64 {
    let mut most = 0;
    for island in islands {
        let unknowns: usize = island.iter().map(|&block| block_unknowns[block]).sum();
        most = most.max(unknowns);
    }
    most as u64
}

/// About the most entries in an island's M. An entry of N gives one for each pair of the unknowns
/// that stand for its row and its column.
fn most_entries(
    problem: &Problem,
    block_unknowns: &[usize],
    islands: &[Vec<usize>],
    delassus: &SparseMatrix,
) -> u64 {
    let mut unknowns_per_row = 1;
    for (block, unknowns) in problem.blocks().iter().zip(block_unknowns) {
        unknowns_per_row = unknowns_per_row.max(unknowns.div_ceil(block.rows()));
    }
    let mut most_in_delassus = 0;
    for island in islands {
        let rows = island.iter().flat_map(|&block| problem.block_rows(block));
        let entries: usize = rows.map(|row| delassus.row(row).count()).sum();
        most_in_delassus = most_in_delassus.max(entries);
    }
    most_in_delassus as u64 * (unknowns_per_row as u64).pow(2)
}

impl Solve for LemkeSolve<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        for done in 0..iterations {
            if !self.pivot() {
                return self.ended_after(done);
            }
        }
        // The last pivot that was asked for may have been the last one needed.
        if self.waiting.is_empty() && self.pivoting.is_solved() {
            return self.ended_after(iterations);
        }
        Progress::Continuing
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses.copy_from_slice(&self.impulses);
        if let Some(island) = &self.current {
            island.add_impulses(&self.pivoting, impulses);
        }
    }

    fn cadence(&self) -> Cadence {
        Cadence::AtEnd
    }

    fn describe(&self, details: &mut Details) {
        if self.restarts > 0 {
            let note = format!("restarts with another covering vector: {}", self.restarts);
            details.notes.push(note);
        }
        if self.has_ignored_guess {
            let note = "pivoting cannot use the guess";
            details.notes.push(note.to_owned());
        }
    }
}
