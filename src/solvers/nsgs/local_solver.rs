//! Solves one block by the chosen method, with a safe answer where that fails.

use super::local_problem::{ACCEPTED_ERROR, LocalProblem};
use super::qp::ActiveSet;
use super::sets::LocalSetProblem;
use super::{newton, slip, sphere};
use crate::common::named_enum;
use crate::problems::{BlockLaw, BlockVector, PaddedLaw, SparseMatrix};
use crate::solvers::lemke::{Lcp, LcpBlock, Pivoting, PivotingEnd};

/// Lemke's method is given up after this many pivots. One contact's LCP needs about five.
const MOST_PIVOTS: usize = 1000;

named_enum! {
    /// The values of the option `local`.
    pub(super) enum LocalMethod {
        /// Semismooth Newton.
        Newton = "newton",
        /// The closed form for W = diag(a, b, b).
        Sphere = "sphere",
        /// Lemke's method on the contact's LCP.
        Lemke = "lemke",
        /// An active-set method on that LCP's quadratic program.
        Qp = "qp",
    }
}

/// A local method, with its work space and the count of its failures.
pub(super) struct LocalSolver {
    pub method: LocalMethod,
    /// Each contact's LCP, built when it is first needed and then kept.
    lcps: Vec<Option<Box<Lcp>>>,
    pivoting: Pivoting,
    active_set: ActiveSet,
    /// The failures that another method made good.
    rescued: u64,
    /// The failures that ended in a projection step.
    unsolved: u64,
}

impl LocalSolver {
    /// For a problem with this many blocks.
    pub fn new(method: LocalMethod, blocks: usize) -> Self {
        let mut lcps = Vec::new();
        lcps.resize_with(blocks, || None);
        Self {
            method,
            lcps,
            pivoting: Pivoting::default(),
            active_set: ActiveSet::default(),
            rescued: 0,
            unsolved: 0,
        }
    }

    /// The new impulse of block `index`. The two cases that need no iteration come first: no
    /// impulse, and no motion.
    #[inline(always)]
    pub fn solve(&mut self, index: usize, local: &LocalProblem<'_>) -> [f64; 3] {
        if local.takes_off() {
            return [0.0; 3];
        }
        if self.method == LocalMethod::Sphere && local.block.block().is_contact() {
            return sphere::solve(local);
        }
        let sticking = local.law.project(local.sticking_impulse(), local.block.mu);
        let is_singular = sticking.point[0].is_nan();
        if sticking.inside && !is_singular {
            return sticking.point;
        }

        // One row's solution is the projection of the impulse that would stop it.
        if matches!(local.law, BlockLaw::Bounded(_))
            && !is_singular
            && local.block.matrix[0][0] > 0.0
        {
            return sticking.point;
        }

        let has_friction = local.block.mu > 0.0;
        let found = match self.method {
            LocalMethod::Lemke if has_friction => self.by_lemke(index, local),
            LocalMethod::Qp if has_friction => self.by_qp(index, local),
            // A block that was loaded in the last sweep starts from where it was.
            _ if local.impulse[0] > 0.0 || is_singular => newton::solve(local, local.impulse),
            _ => newton::solve(local, sticking.point),
        };
        match found {
            Some(impulse) => impulse,
            None => self.fall_back(index, local),
        }
    }

    /// The new impulse of a contact with friction sets.
    pub fn solve_sets(&mut self, local: &LocalSetProblem<'_>) -> BlockVector {
        if let Some(impulse) = local.solve() {
            return impulse;
        }
        let fallback = local.fall_back();
        if fallback.is_solution {
            self.rescued += 1;
        } else {
            self.unsolved += 1;
        }
        fallback.impulse
    }

    fn by_lemke(&mut self, index: usize, local: &LocalProblem<'_>) -> Option<[f64; 3]> {
        let lcp = self.lcps[index].get_or_insert_with(|| lcp_of(local));
        self.pivoting.begin(lcp, &local.free_velocity);
        let end = (0..MOST_PIVOTS).find_map(|_| self.pivoting.pivot(lcp));
        if end != Some(PivotingEnd::Solved) {
            return None;
        }
        let mut impulse = [0.0; 3];
        self.pivoting
            .add_impulses(lcp, |row, value| impulse[row] += value);
        if_solution(local, impulse)
    }

    fn by_qp(&mut self, index: usize, local: &LocalProblem<'_>) -> Option<[f64; 3]> {
        let lcp = self.lcps[index].get_or_insert_with(|| lcp_of(local));
        let minimum = self.active_set.minimise(lcp, local.free_velocity)?;
        if_solution(local, minimum)
    }

    /// Tries another method, and else takes a step that at least keeps the sweeps going.
    #[cold]
    fn fall_back(&mut self, index: usize, local: &LocalProblem<'_>) -> [f64; 3] {
        let found = match local.law {
            BlockLaw::Cone(_) => best_solution(local, &slip::candidates_on_cone(local)),
            BlockLaw::Wedge(_) => best_solution(local, &slip::candidates_on_wedge(local)),
            BlockLaw::Pyramid(..) if self.method == LocalMethod::Lemke => {
                newton::solve(local, local.impulse)
            }
            BlockLaw::Pyramid(..) => self.by_lemke(index, local),
            BlockLaw::Unilateral | BlockLaw::Bilateral | BlockLaw::Bounded(_) => None,
        };
        if let Some(impulse) = found {
            self.rescued += 1;
            return impulse;
        }
        self.unsolved += 1;
        local.projection_step()
    }

    /// What a reader of the result should know about the failures, if there were any.
    pub fn note(&self) -> Option<String> {
        let failures = self.rescued + self.unsolved;
        if failures == 0 {
            return None;
        }
        Some(format!(
            "local={} failed on {failures} of its solves: a fallback solved {}, \
             and {} took a projection step",
            self.method, self.rescued, self.unsolved
        ))
    }
}

/// The LCP of a contact alone. W is scaled already, so its m_i is 1.
fn lcp_of(local: &LocalProblem<'_>) -> Box<Lcp> {
    let block = local.block;
    let rows = block.kind.rows();
    let mut entries = Vec::with_capacity(rows * rows);
    for row in 0..rows {
        for column in 0..rows {
            entries.push((row, column, block.matrix[row][column]));
        }
    }
    let matrix = SparseMatrix::assemble(rows, rows, entries);
    let law = PaddedLaw {
        law: local.law,
        mu: block.mu,
    };
    Box::new(Lcp::new(&[LcpBlock::of_padded(law, 1.0)], &matrix))
}

/// The impulse, if it solves the block's problem.
fn if_solution(local: &LocalProblem<'_>, impulse: [f64; 3]) -> Option<[f64; 3]> {
    (local.error(impulse) <= ACCEPTED_ERROR).then_some(impulse)
}

/// The first candidate with the least error, if it solves the block's problem.
fn best_solution(local: &LocalProblem<'_>, candidates: &[[f64; 3]]) -> Option<[f64; 3]> {
    let best = candidates
        .iter()
        .min_by(|&&a, &&b| local.error(a).total_cmp(&local.error(b)))?;
    if_solution(local, *best)
}
