//! A problem that has a primal form, split into its islands.

use std::ops::Range;

use crate::problems::operator::BodyIslands;
use crate::problems::operator::global::{GlobalSystem, LARGEST_MASS_ASYMMETRY};
use crate::problems::{Law, Laws, Problem};
use crate::solvers::{Status, Stop, Task};

/// What all islands of a solve share.
pub(super) struct PrimalSystem<'a> {
    pub problem: &'a Problem,
    pub given: &'a GlobalSystem,
    pub laws: Laws,
    pub islands: &'a BodyIslands,
    /// For each degree of freedom, its number in its island. The search's order is reversed, as
    /// Cuthill and McKee's is, which also puts a robot's leaves before its root.
    pub local_dofs: Vec<usize>,
    /// M⁻¹Dγ of the guess.
    pub guessed_motion: Option<Vec<f64>>,
}

impl<'a> PrimalSystem<'a> {
    /// Fails as `unsupported` unless the problem is a minimisation over the velocities.
    pub fn new(task: &Task<'a>) -> Result<Self, Stop> {
        let problem = task.problem;
        let unsupported = |reason: &str| Stop::new(Status::Unsupported, reason);
        if task.model.law() != Law::Relaxed {
            return Err(unsupported("Coulomb's law is no minimisation; use newton"));
        }
        if !problem.is_compliant_in_every_row() {
            return Err(unsupported(
                "it needs a compliance in every row; use newton or ansgs",
            ));
        }
        let Some(form) = problem.global_form() else {
            return Err(unsupported(
                "it needs M and D, but the problem has only N; use newton",
            ));
        };
        if problem.asymmetry() > LARGEST_MASS_ASYMMETRY {
            return Err(unsupported("it needs a symmetric M; use newton"));
        }

        let islands = &form.islands;
        let mut local_dofs = vec![0; form.system.mass.rows()];
        for island in 0..islands.count() {
            for (local, &dof) in islands.dofs(island).iter().rev().enumerate() {
                local_dofs[dof] = local;
            }
        }
        Ok(Self {
            problem,
            given: &form.system,
            laws: Laws::new(task.model),
            islands,
            local_dofs,
            guessed_motion: task.guess.and_then(|guess| problem.body_response(guess)),
        })
    }

    /// A patch's rows in the problem.
    #[inline]
    pub fn rows_of(&self, patch: usize) -> Range<usize> {
        let blocks = self.islands.patches.blocks(patch);
        self.problem.block_rows(blocks.start).start..self.problem.block_rows(blocks.end - 1).end
    }
}
