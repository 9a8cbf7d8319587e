//! The problem in units in which its numbers are near 1.
//!
//! With γ_i = y_i/(√m_i·unit), the velocities become Ñy + r̃, where
//!
//!   Ñ_ij = N_ij/√(m_i m_j),   r̃_i = unit·r_i/√m_i.
//!
//! Each block of Ñ then has a mean diagonal of 1, and `unit` is the power of two that brings the
//! load near 1. The cones are the same for y as for γ.

use std::rc::Rc;

use super::frontal::AssemblyTree;
use super::on_blocks::BlockForm;
use super::on_bodies::BodyForm;
use super::padded::PaddedVector;
use crate::common::Cancellation;
use crate::problems::block::{padded, store_unpadded};
use crate::problems::operator::rigid::RigidSystem;
use crate::problems::{Block, BlockLaw, Laws, Problem, load_unit};
use crate::solvers::{Status, Stop, Task};

/// The most numbers in the factors: 2 GiB.
const MOST_ENTRIES: usize = 1 << 28;
/// The most floating-point operations of one factorisation: about a minute.
const MOST_FLOPS: f64 = 2e12;
/// Beyond this many blocks, even the analysis would take long.
const MOST_BLOCKS: usize = 400_000;

/// The unknowns for which the linear systems are factored.
pub(super) enum SystemForm {
    Blocks(BlockForm),
    Bodies(BodyForm),
}

impl SystemForm {
    /// The cheaper form; `None` if its factors would not fit. `block_factors` holds 1/√m_i.
    fn new(problem: &Problem, block_factors: &[f64]) -> Option<Self> {
        let blocks = problem.blocks().len();
        if blocks > MOST_BLOCKS {
            return None;
        }
        // A body has six unknowns and its contacts couple all of them, so the bodies win while
        // they are fewer than the blocks.
        let rigid_bodies = problem.rigid_system().map_or(0, RigidSystem::moving_bodies);
        let form = if (1..blocks).contains(&rigid_bodies) {
            let jacobian = problem.whitened_jacobian(block_factors)?;
            Self::Bodies(BodyForm::new(jacobian, blocks)?)
        } else {
            Self::Blocks(BlockForm::new(problem, block_factors)?)
        };
        let fits = form.tree().entries() <= MOST_ENTRIES && form.tree().flops() <= MOST_FLOPS;
        fits.then_some(form)
    }

    pub fn tree(&self) -> &Rc<AssemblyTree> {
        match self {
            Self::Blocks(form) => &form.tree,
            Self::Bodies(form) => &form.tree,
        }
    }
}

/// Ñ, r̃ and the analysed pattern of the linear systems. It never changes, so solves can share it.
pub(crate) struct ScaledProblem<'a> {
    pub(super) problem: &'a Problem,
    pub(super) form: SystemForm,
    pub(super) cancellation: &'a Cancellation,
    laws: Laws,
    /// r̃.
    free_velocities: PaddedVector,
    /// γ_i/y_i.
    impulse_units: Vec<f64>,
}

impl<'a> ScaledProblem<'a> {
    /// Analyses the pattern. Fails as `too-large` if the factors would not fit.
    pub fn new(task: &Task<'a>) -> Result<Self, Stop> {
        let problem = task.problem;
        let scales = problem.block_scales();
        let block_factors: Vec<f64> = scales.iter().map(|scale| 1.0 / scale.sqrt()).collect();
        let Some(form) = SystemForm::new(problem, &block_factors) else {
            return Err(Stop::new(
                Status::TooLarge,
                "a factorisation would take over 2 GiB or 2·10¹² operations; use apgd or nsgs",
            ));
        };

        let mut free_velocities = split_into_blocks(problem, problem.free_velocities());
        let mut loads = Vec::with_capacity(scales.len());
        for (index, block) in problem.blocks().iter().enumerate() {
            free_velocities[index] *= block_factors[index];
            loads.push(block.load(&free_velocities[index].as_slice()[..block.rows()]));
        }
        let unit = load_unit(loads);
        for part in free_velocities.iter_mut() {
            *part *= unit;
        }
        Ok(Self {
            problem,
            form,
            cancellation: &task.settings.cancellation,
            laws: Laws::new(task.model),
            free_velocities,
            impulse_units: block_factors.iter().map(|factor| factor / unit).collect(),
        })
    }

    pub fn blocks(&self) -> &'a [Block] {
        self.problem.blocks()
    }

    #[inline]
    pub fn law_of(&self, block: Block) -> BlockLaw<'_> {
        self.laws.of(block)
    }

    /// r̃.
    pub fn free_velocities(&self) -> &PaddedVector {
        &self.free_velocities
    }

    /// The floating-point operations that each factorisation takes.
    pub fn flops_per_factorization(&self) -> f64 {
        self.form.tree().flops()
    }

    /// y for a guess of γ, or zeros if there is none.
    pub fn scale_guess(&self, guess: Option<&[f64]>) -> PaddedVector {
        let mut scaled = match guess {
            Some(impulses) => split_into_blocks(self.problem, impulses),
            None => PaddedVector::zeros(self.blocks().len()),
        };
        for (part, &unit) in scaled.iter_mut().zip(&self.impulse_units) {
            *part /= unit;
        }
        scaled
    }

    /// Writes the γ of these y, in the problem's row order.
    pub fn unscale(&self, scaled: &PaddedVector, impulses: &mut [f64]) {
        for (block, part) in scaled.iter().enumerate() {
            let impulse = part * self.impulse_units[block];
            store_unpadded(
                impulse.into(),
                &mut impulses[self.problem.block_rows(block)],
            );
        }
    }

    /// Ñy.
    pub fn response(&self, impulses: &PaddedVector) -> PaddedVector {
        match &self.form {
            SystemForm::Blocks(form) => form.response(impulses),
            SystemForm::Bodies(form) => form.response(impulses),
        }
    }

    /// Ñy + r̃.
    pub fn velocities(&self, impulses: &PaddedVector) -> PaddedVector {
        let mut velocities = self.response(impulses);
        for (velocity, free) in velocities.iter_mut().zip(self.free_velocities.iter()) {
            *velocity += free;
        }
        velocities
    }
}

fn split_into_blocks(problem: &Problem, rows: &[f64]) -> PaddedVector {
    (0..problem.blocks().len())
        .map(|block| padded(&rows[problem.block_rows(block)]).into())
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::problems::FrictionModel;
    use crate::solvers::linear::test_problems::{TestTask, flattened, scaled_delassus, two_bodies};

    #[test]
    fn the_scaled_velocities_are_the_problems_own_in_other_units() {
        for problem in [two_bodies(), two_bodies().to_assembled().unwrap()] {
            let task = TestTask::new(problem, FrictionModel::COULOMB);
            let scaled = task.scaled();
            let impulses: Vec<f64> = (0..task.problem.rows()).map(|row| row as f64).collect();
            let y = scaled.scale_guess(Some(&impulses));
            let expected = scaled_delassus(&task.problem) * flattened(&y);
            assert!((flattened(&scaled.response(&y)) - &expected).norm() < 1e-13 * expected.norm());

            // Unscaling divides by √m_i·unit, and ũ_i = u_i·unit/√m_i.
            let mut found = vec![0.0; impulses.len()];
            scaled.unscale(&scaled.velocities(&y), &mut found);
            let velocities = task.problem.velocities(&impulses).unwrap();
            for (row, scale) in task.problem.row_scales().iter().enumerate() {
                assert!((found[row] * scale - velocities[row]).abs() < 1e-11);
            }
        }
    }
}
