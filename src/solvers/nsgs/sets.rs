//! The problem of one contact with friction sets, and its solve by semismooth Newton.
//!
//! It is posed in the contact's balanced coordinates and divided by m_i, so W has a diagonal of 1.

use nalgebra::{DMatrix, DVector};

use super::local_problem::{ACCEPTED_ERROR, LARGEST_CONDITION, squared_size};
use super::newton::{MOST_STEPS, ROOT_TOLERANCE, STEP_TOLERANCE};
use crate::problems::slices::inner;
use crate::problems::{BlockPart, BlockVector, SetConstraint, SetLaw, StretchedSets};
use crate::solvers::block_equation::SetEquation;

/// Where Newton's method fails, it starts again after this many projected steps, which bring it
/// nearer to a solution. The number is empirical.
const PROJECTED_STEPS_PER_TRY: usize = 20;
/// That is tried this often. The sweeps go on from the last projected step in any case.
const MOST_TRIES: usize = 3;

/// What stays the same of the contact's problem from sweep to sweep.
pub(super) struct LocalSetBlock {
    /// W = SN_iiS/m_i.
    matrix: DMatrix<f64>,
    /// W⁻¹; `None` if W is singular.
    inverse: Option<DMatrix<f64>>,
    identity: DMatrix<f64>,
    /// 1/m_i.
    eta: f64,
    /// A projected step's length: 1 over Gershgorin's bound on the eigenvalues of W.
    step_length: f64,
}

impl LocalSetBlock {
    /// Takes N_ii.
    pub fn new(part: &BlockPart<'_>, diagonal_block: &DMatrix<f64>) -> Self {
        let stretch = &part.set_contact().balanced.stretch;
        let eta = 1.0 / part.scale;
        let matrix = diagonal_block
            .map_with_location(|row, column, entry| entry * stretch[row] * stretch[column] * eta);
        let inverse = matrix.clone().lu().try_inverse();
        Self {
            inverse: inverse.filter(|inverse| inverse.amax() * matrix.amax() < LARGEST_CONDITION),
            identity: DMatrix::identity(stretch.len(), stretch.len()),
            step_length: 1.0 / matrix.abs().column_sum().max().max(1.0),
            matrix,
            eta,
        }
    }
}

/// A contact in the midst of a sweep: u = Wy + q.
pub(super) struct LocalSetProblem<'a> {
    block: &'a LocalSetBlock,
    law: SetLaw<'a>,
    coordinates: &'a StretchedSets,
    /// y before the update.
    impulse: DVector<f64>,
    /// The velocity at that impulse.
    velocity: DVector<f64>,
    /// q.
    free_velocity: DVector<f64>,
}

/// What is left to do where Newton's method has failed.
pub(super) struct SetFallback {
    /// γ.
    pub impulse: BlockVector,
    pub is_solution: bool,
}

impl<'a> LocalSetProblem<'a> {
    /// Takes the contact's present impulse and velocity, in the problem's own units.
    pub fn new(
        block: &'a LocalSetBlock,
        constraint: SetConstraint<'a>,
        impulse: &[f64],
        velocity: &[f64],
    ) -> Self {
        let coordinates = &constraint.contact.balanced;
        let impulse = DVector::from_column_slice(&coordinates.impulse(impulse, 1.0));
        let velocity = DVector::from_column_slice(&coordinates.times(velocity, block.eta));
        Self {
            block,
            law: constraint.balanced(),
            coordinates,
            free_velocity: &velocity - &block.matrix * &impulse,
            impulse,
            velocity,
        }
    }

    /// The γ that solves it, unless Newton's method fails. The two cases that need no iteration
    /// come first: no impulse, and no motion.
    pub fn solve(&self) -> Option<BlockVector> {
        if self.takes_off() {
            return Some(BlockVector::from_elem(0.0, self.impulse.len()));
        }
        let mut start = self.impulse.clone();
        if let Some(inverse) = &self.block.inverse {
            let sticking = &self.impulse - inverse * &self.velocity;
            let nearest = self.law.project(sticking.as_slice()).point;
            if nearest.as_slice() == sticking.as_slice() {
                return Some(self.unbalanced(&sticking));
            }
            // A contact that was loaded in the last sweep starts from where it was.
            if self.impulse[0] <= 0.0 {
                start.copy_from_slice(&nearest);
            }
        }
        Some(self.unbalanced(&self.find_root(start)?))
    }

    /// Takes projected steps, which are defined for any W, and tries Newton's method from there.
    #[cold]
    pub fn fall_back(&self) -> SetFallback {
        let mut impulse = self.impulse.clone();
        for _ in 0..MOST_TRIES {
            for _ in 0..PROJECTED_STEPS_PER_TRY {
                let step = self.velocity_at(&impulse) * self.block.step_length;
                let nearest = self.law.projected_step(impulse.as_slice(), step.as_slice());
                impulse.copy_from_slice(&nearest.point);
            }
            if let Some(root) = self.find_root(impulse.clone()) {
                return SetFallback {
                    impulse: self.unbalanced(&root),
                    is_solution: true,
                };
            }
        }
        SetFallback {
            is_solution: self.is_root(&self.error_at(&impulse), &impulse, ACCEPTED_ERROR),
            impulse: self.unbalanced(&impulse),
        }
    }

    /// Whether the contact lets go, so that γ = 0 is a solution: q̂ ∈ K*.
    fn takes_off(&self) -> bool {
        let free = self.free_velocity.as_slice();
        // Under Coulomb's law, the slip term of q̂ cancels the one in the definition of K*.
        free[0] >= 0.0 && (self.law.is_coulomb() || free[0] >= self.law.slip_term(free))
    }

    /// The root of F near `impulse`, if Newton's method finds it.
    fn find_root(&self, mut impulse: DVector<f64>) -> Option<DVector<f64>> {
        let LocalSetBlock {
            matrix, identity, ..
        } = self.block;
        let mut error = self.error_at(&impulse);
        if self.is_root(&error, &impulse, ROOT_TOLERANCE) {
            return Some(impulse);
        }
        for _ in 0..MOST_STEPS {
            // ∂y/∂y = I and ∂u/∂y = W.
            let velocity = self.velocity_at(&impulse);
            let jacobian = SetEquation(self.law).derivative(&impulse, &velocity, identity, matrix);
            impulse -= jacobian.lu().solve(&DVector::from_column_slice(&error))?;
            error = self.error_at(&impulse);
            if self.is_root(&error, &impulse, STEP_TOLERANCE) {
                return Some(impulse);
            }
        }
        None
    }

    fn velocity_at(&self, impulse: &DVector<f64>) -> DVector<f64> {
        &self.block.matrix * impulse + &self.free_velocity
    }

    /// F.
    fn error_at(&self, impulse: &DVector<f64>) -> BlockVector {
        SetEquation(self.law).at(impulse.as_slice(), self.velocity_at(impulse).as_slice())
    }

    /// Whether ‖F‖ ≤ `tolerance`·‖(y, q)‖.
    fn is_root(&self, error: &[f64], impulse: &DVector<f64>, tolerance: f64) -> bool {
        let size = squared_size(impulse.norm_squared(), self.free_velocity.norm_squared());
        inner(error, error) <= tolerance * tolerance * size
    }

    /// γ = Sy.
    fn unbalanced(&self, impulse: &DVector<f64>) -> BlockVector {
        self.coordinates.times(impulse.as_slice(), 1.0)
    }
}
