//! The problem in units in which its numbers are near 1.
//!
//! With γ_i = y_i/(√m_i·unit), the velocities become Ñy + r̃, where
//!
//!   Ñ_ij = N_ij/√(m_i m_j),   r̃_i = unit·r_i/√m_i.
//!
//! Each block of Ñ then has a mean diagonal of 1, and `unit` is the power of two that brings the
//! load near 1. The cones are the same for y as for γ, and bounds are scaled as γ is. The rows of a
//! contact with friction sets differ in their units, so each has its own diagonal entry as its m_i,
//! and the coefficients change to match.

use std::sync::Arc;

use nalgebra::{DVector, Vector3};

use super::frontal::AssemblyTree;
use super::on_blocks::BlockForm;
use super::on_bodies::BodyForm;
use super::padded::PaddedVector;
use crate::problems::block::store_unpadded;
use crate::problems::operator::RowGroups;
use crate::problems::operator::rigid::RigidSystem;
use crate::problems::{
    Block, BlockLaw, BlockVector, Constraint, Laws, PaddedLaw, Problem, SetLaw, load_unit,
};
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
    /// The cheaper form; `None` if its factors would not fit. `weights` holds 1/√m_i.
    fn new(problem: &Problem, weights: &PaddedVector) -> Option<Self> {
        let blocks = problem.blocks().len();
        if blocks > MOST_BLOCKS {
            return None;
        }
        // A body has six unknowns and its contacts couple all of them, so the bodies win while
        // they are fewer than the blocks.
        let rigid_bodies = problem.rigid_system().map_or(0, RigidSystem::moving_bodies);
        let form = if (1..blocks).contains(&rigid_bodies) {
            Self::Bodies(BodyForm::new(problem, weights)?)
        } else {
            Self::Blocks(BlockForm::new(problem, weights)?)
        };
        let fits = form.tree().entries() <= MOST_ENTRIES && form.tree().flops() <= MOST_FLOPS;
        fits.then_some(form)
    }

    pub fn tree(&self) -> &Arc<AssemblyTree> {
        match self {
            Self::Blocks(form) => &form.tree,
            Self::Bodies(form) => &form.tree,
        }
    }
}

/// A block's law, for y and Ñy + r̃.
#[derive(Clone, Copy)]
pub(crate) enum ScaledLaw<'a> {
    /// On the block's one group of rows.
    Padded(PaddedLaw<'a>),
    /// On [`ScaledProblem::rows_of`].
    Sets(SetLaw<'a>),
}

impl ScaledLaw<'_> {
    /// Whether it is a contact under Coulomb's law, so that û differs from u.
    pub fn is_coulomb(self) -> bool {
        match self {
            Self::Padded(padded) => padded.law.is_coulomb(),
            Self::Sets(sets) => sets.is_coulomb(),
        }
    }
}

/// Ñ, r̃ and the analysed pattern of the linear systems. It never changes, so solves can share it.
pub(crate) struct ScaledProblem<'a> {
    pub(super) problem: &'a Problem,
    pub(super) form: SystemForm,
    pub(super) task: Task<'a>,
    laws: Laws,
    /// r̃.
    free_velocities: PaddedVector,
    /// γ/y for each row. Rows that a group lacks have a positive number too.
    impulse_units: PaddedVector,
}

impl<'a> ScaledProblem<'a> {
    /// Analyses the pattern. Fails as `too-large` if the factors would not fit.
    pub fn new(task: &Task<'a>) -> Result<Self, Stop> {
        let problem = task.problem;
        task.form_delassus()?;
        let weights = row_weights(problem);
        let Some(form) = SystemForm::new(problem, &weights) else {
            return Err(Stop::new(
                Status::TooLarge,
                "a factorisation would take over 2 GiB or 2·10¹² operations; use ansgs or nncg",
            ));
        };

        let given = problem.free_velocities();
        let loads = problem
            .block_parts()
            .map(|part| part.load(given, weights[part.index].x));
        let unit = load_unit(loads);
        let mut free_velocities =
            PaddedVector::from_rows(problem.groups(), given).component_mul(&weights);
        for part in free_velocities.iter_mut() {
            *part *= unit;
        }
        Ok(Self {
            problem,
            form,
            task: *task,
            laws: Laws::new(task.model),
            free_velocities,
            impulse_units: weights.iter().map(|weight| weight / unit).collect(),
        })
    }

    pub fn blocks(&self) -> &'a [Block] {
        self.problem.blocks()
    }

    pub fn groups(&self) -> &'a RowGroups {
        self.problem.groups()
    }

    #[inline(always)]
    pub fn law_of(&self, block: usize) -> ScaledLaw<'_> {
        match self.laws.constraint(&self.problem.part(block)) {
            Constraint::Padded(law) => {
                ScaledLaw::Padded(law.scaled(1.0 / self.impulse_units[block].x))
            }
            Constraint::Sets(sets) => ScaledLaw::Sets(sets.balanced()),
        }
    }

    /// The law of a plain 3D contact, whatever its μ.
    pub fn contact_law(&self) -> BlockLaw<'_> {
        self.laws.of_contact()
    }

    /// All of one block's rows of a vector.
    pub fn rows_of(&self, block: usize, vector: &PaddedVector) -> BlockVector {
        let groups = self.groups().of_block(block).map(|group| group.index);
        vector.rows(groups, self.blocks()[block].rows())
    }

    /// [`Self::rows_of`], for dense algebra.
    pub fn vector_of(&self, block: usize, vector: &PaddedVector) -> DVector<f64> {
        DVector::from_column_slice(&self.rows_of(block, vector))
    }

    /// The inverse of [`Self::rows_of`].
    pub fn set_rows_of(&self, block: usize, vector: &mut PaddedVector, rows: &[f64]) {
        let groups = self.groups().of_block(block).map(|group| group.index);
        vector.set_rows(groups, rows);
    }

    /// Π_K of each block.
    pub fn projected(&self, vector: &PaddedVector) -> PaddedVector {
        self.map_blocks(vector, PaddedLaw::project, |law, rows| {
            law.project(rows).point
        })
    }

    /// û of each block.
    pub fn modified(&self, velocities: &PaddedVector) -> PaddedVector {
        self.map_blocks(velocities, PaddedLaw::modified, SetLaw::modified)
    }

    /// Applies to each block the function for its kind of law.
    #[inline(always)]
    fn map_blocks<'s>(
        &'s self,
        vector: &PaddedVector,
        of_padded: impl Fn(PaddedLaw<'s>, [f64; 3]) -> [f64; 3],
        of_sets: impl Fn(SetLaw<'s>, &[f64]) -> BlockVector,
    ) -> PaddedVector {
        let mut image = PaddedVector::zeros(vector.len());
        for block in 0..self.blocks().len() {
            match self.law_of(block) {
                ScaledLaw::Padded(law) => {
                    image[block] = of_padded(law, vector[block].into()).into()
                }
                ScaledLaw::Sets(law) => {
                    let rows = of_sets(law, &self.rows_of(block, vector));
                    self.set_rows_of(block, &mut image, &rows);
                }
            }
        }
        image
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
            Some(impulses) => PaddedVector::from_rows(self.groups(), impulses),
            None => PaddedVector::zeros(self.groups().count()),
        };
        for (part, units) in scaled.iter_mut().zip(self.impulse_units.iter()) {
            part.component_div_assign(units);
        }
        scaled
    }

    /// Writes the γ of these y, in the problem's row order.
    pub fn unscale(&self, scaled: &PaddedVector, impulses: &mut [f64]) {
        for group in self.groups().iter() {
            let impulse = scaled[group.index].component_mul(&self.impulse_units[group.index]);
            store_unpadded(impulse.into(), &mut impulses[group.rows]);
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

/// 1/√m_i for each row. The rows that a group lacks repeat its last.
fn row_weights(problem: &Problem) -> PaddedVector {
    let scales = problem.row_scales();
    let mut weights = PaddedVector::zeros(problem.groups().count());
    for group in problem.groups().iter() {
        let scale_of = |offset: usize| scales[(group.rows.start + offset).min(group.rows.end - 1)];
        weights[group.index] = Vector3::from_fn(|offset, _| 1.0 / scale_of(offset).sqrt());
    }
    weights
}

#[cfg(test)]
mod tests {
    use crate::problems::FrictionModel;
    use crate::solvers::linear::test_problems::{
        TestTask, both_forms_of_two_bodies, flattened, scaled_delassus,
    };

    #[test]
    fn the_scaled_velocities_are_the_problems_own_in_other_units() {
        for problem in both_forms_of_two_bodies() {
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
