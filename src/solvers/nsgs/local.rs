//! Solves one block by the chosen method, with a safe answer where that fails.

use super::contact::{Contact, LocalProblem};
use super::qp::ActiveSet;
use super::{newton, slip, sphere};
use crate::common::named_enum;
use crate::problems::friction::Friction;
use crate::problems::{Block, SparseMatrix};
use crate::solvers::lemke::{Ending, Lcp, Pivoting};

/// An answer counts as a local solution up to this [`LocalProblem::error`].
const ACCEPTED_ERROR: f64 = 1e-11;
/// One contact's LCP needs about five.
const MOST_PIVOTS: usize = 1000;

named_enum! {
    pub(super) enum Local {
        Newton = "newton",
        Sphere = "sphere",
        Lemke = "lemke",
        Qp = "qp",
    }
}

pub(super) struct LocalSolver {
    pub kind: Local,
    /// Each contact's LCP, built when it is first needed and then kept.
    lcps: Vec<Option<Box<Lcp>>>,
    pivoting: Pivoting,
    active_set: ActiveSet,
    rescued: u64,
    unsolved: u64,
}

fn build_lcp(contact: &Contact, friction: &Friction) -> Box<Lcp> {
    let rows = contact.rows;
    let entries = (0..rows)
        .flat_map(|row| (0..rows).map(move |column| (row, column, contact.matrix[row][column])));
    Box::new(Lcp::new(
        &[Block::contact(rows, contact.mu)],
        &[1.0],
        &SparseMatrix::assemble(rows, rows, entries),
        friction,
    ))
}

impl LocalSolver {
    pub fn new(kind: Local, blocks: usize) -> Self {
        let lcps = std::iter::repeat_with(|| None).take(blocks).collect();
        Self {
            kind,
            lcps,
            pivoting: Pivoting::default(),
            active_set: ActiveSet::default(),
            rescued: 0,
            unsolved: 0,
        }
    }

    /// Every method first tries the two cases that need no iteration: no impulse, and no motion.
    #[inline(always)]
    pub fn solve(
        &mut self,
        index: usize,
        local: &LocalProblem<'_>,
        friction: &Friction,
    ) -> [f64; 3] {
        if !local.law.bilateral && local.takes_off() {
            return [0.0; 3];
        } else if self.kind == Local::Sphere && local.contact.rows > 1 {
            return sphere::solve(local);
        }
        let sticking = local
            .law
            .project(local.sticking_impulse(), local.contact.mu);
        if sticking.inside && !sticking.point[0].is_nan() {
            return sticking.point;
        }
        let found = match self.kind {
            Local::Lemke | Local::Qp if local.contact.mu > 0.0 => {
                self.by_lcp(self.kind, index, local, friction)
            }
            _ => newton::solve(
                local,
                if local.impulse[0] > 0.0 || sticking.point[0].is_nan() {
                    local.impulse
                } else {
                    sticking.point
                },
            ),
        };
        found.unwrap_or_else(|| self.fall_back(index, local, friction))
    }

    fn by_lcp(
        &mut self,
        kind: Local,
        index: usize,
        local: &LocalProblem<'_>,
        friction: &Friction,
    ) -> Option<[f64; 3]> {
        let lcp = self.lcps[index].get_or_insert_with(|| build_lcp(local.contact, friction));
        let mut impulse = [0.0; 3];
        if kind == Local::Qp {
            impulse = self.active_set.minimise(lcp, local.free_velocity)?;
        } else {
            self.pivoting.begin(lcp, &local.free_velocity);
            (0..MOST_PIVOTS)
                .find_map(|_| self.pivoting.pivot(lcp))
                .filter(|&ending| ending == Ending::Solved)?;
            self.pivoting
                .add_impulses(lcp, |row, value| impulse[row] += value);
        }
        (local.error(impulse) <= ACCEPTED_ERROR).then_some(impulse)
    }

    #[cold]
    fn fall_back(
        &mut self,
        index: usize,
        local: &LocalProblem<'_>,
        friction: &Friction,
    ) -> [f64; 3] {
        let found = match (local.contact.rows, local.law.pyramid) {
            (1, _) => None,
            (_, Some(_)) if self.kind == Local::Lemke => newton::solve(local, local.impulse),
            (_, Some(_)) => self.by_lcp(Local::Lemke, index, local, friction),
            (_, None) => {
                let judged = slip::candidates(local)
                    .into_iter()
                    .map(|impulse| (local.error(impulse), impulse));
                judged
                    .filter(|(error, _)| *error <= ACCEPTED_ERROR)
                    .min_by(|a, b| a.0.total_cmp(&b.0))
                    .map(|(_, impulse)| impulse)
            }
        };
        *(if found.is_some() {
            &mut self.rescued
        } else {
            &mut self.unsolved
        }) += 1;
        found.unwrap_or_else(|| local.projection_step())
    }

    pub fn note(&self) -> Option<String> {
        let Self {
            kind,
            rescued,
            unsolved,
            ..
        } = self;
        (rescued + unsolved > 0).then(|| {
            format!("local={kind} failed on {} of its solves: a fallback solved {rescued}, and {unsolved} took a projection step", rescued + unsolved)
        })
    }
}
