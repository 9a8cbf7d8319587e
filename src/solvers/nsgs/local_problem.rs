//! The problem of one block while all the others stand still: u = Wγ + q, K ∋ γ ⊥ û ∈ K*.
//!
//! W and all velocities are divided by m_i, so that W is near the identity and a velocity can be
//! compared with an impulse. Vectors are padded to three rows.

use crate::kernels::matrix3x3::{Matrix3x3, times};
use crate::problems::real::{add, dot, scale, sub};
use crate::problems::{Block, BlockKind, BlockLaw};

/// An answer counts as a local solution up to this [`LocalProblem::error`].
pub(super) const ACCEPTED_ERROR: f64 = 1e-11;
/// W counts as singular from this condition number, as its largest entry and its inverse's give it.
pub(super) const LARGEST_CONDITION: f64 = 1e10;
/// A huge impulse would drown q and so excuse its own error. It earns no more allowance once ‖γ‖²
/// is this many times ‖q‖².
const LARGEST_SQUARED_IMPULSE_RATIO: f64 = 1e8;

/// ‖(γ, q)‖², against which an error is measured, from ‖γ‖² and ‖q‖².
#[inline(always)]
pub(super) fn squared_size(impulse_square: f64, load_square: f64) -> f64 {
    load_square + impulse_square.min(LARGEST_SQUARED_IMPULSE_RATIO * load_square)
}

/// What stays the same of a block's problem from sweep to sweep.
pub(super) struct LocalBlock {
    pub kind: BlockKind,
    pub mu: f64,
    /// W = N_ii/m_i. Rows that the block lacks are those of the identity.
    pub matrix: Matrix3x3,
    /// W⁻¹, or NaN if W is singular.
    inverse: Matrix3x3,
    /// 1/m_i.
    eta: f64,
}

impl LocalBlock {
    /// Takes N_ii, padded with zeros, and m_i.
    pub fn new(block: Block, diagonal_block: Matrix3x3, mean_diagonal: f64) -> Self {
        let eta = 1.0 / mean_diagonal;
        let mut matrix = diagonal_block.map(|row| scale(eta, row));
        for (row, entries) in matrix.iter_mut().enumerate().skip(block.rows()) {
            entries[row] = 1.0;
        }
        Self {
            kind: block.kind(),
            mu: block.friction(),
            matrix,
            inverse: inverse_or_nan(matrix),
            eta,
        }
    }

    /// The block as the problem has it.
    #[inline(always)]
    pub fn block(&self) -> Block {
        self.kind.with_friction(self.mu)
    }
}

fn inverse_or_nan(matrix: Matrix3x3) -> Matrix3x3 {
    // nalgebra reads and writes by columns; the two transpositions cancel.
    let dense = nalgebra::Matrix3::from(matrix);
    match dense.try_inverse() {
        Some(inverse) if inverse.amax() * dense.amax() < LARGEST_CONDITION => inverse.into(),
        _ => [[f64::NAN; 3]; 3],
    }
}

/// A block in the midst of a sweep.
#[derive(Clone, Copy)]
pub(super) struct LocalProblem<'a> {
    pub block: &'a LocalBlock,
    pub law: BlockLaw<'a>,
    /// The impulse before the update.
    pub impulse: [f64; 3],
    /// The velocity at that impulse.
    velocity: [f64; 3],
    /// q.
    pub free_velocity: [f64; 3],
}

impl<'a> LocalProblem<'a> {
    /// Takes the block's present impulse and velocity, in the problem's own units.
    #[inline(always)]
    pub fn new(
        block: &'a LocalBlock,
        law: BlockLaw<'a>,
        impulse: [f64; 3],
        velocity: [f64; 3],
    ) -> Self {
        let velocity = scale(block.eta, velocity);
        Self {
            block,
            law,
            impulse,
            velocity,
            free_velocity: sub(velocity, times(&block.matrix, impulse)),
        }
    }

    /// u = Wγ + q.
    #[inline(always)]
    pub fn velocity_at(&self, impulse: [f64; 3]) -> [f64; 3] {
        add(times(&self.block.matrix, impulse), self.free_velocity)
    }

    /// Whether the block lets go, so that γ = 0 is a solution: q̂ ∈ K*. A joint never does, and a
    /// bounded row is not asked.
    #[inline(always)]
    pub fn takes_off(&self) -> bool {
        let free = self.free_velocity;
        let can_pull = matches!(self.law, BlockLaw::Bilateral | BlockLaw::Bounded(_));
        let separates = !can_pull && free[0] >= 0.0;
        // Under Coulomb's law, the slip term of q̂ cancels the one in the definition of K*.
        separates && (self.law.is_coulomb() || free[0] >= self.block.mu * self.law.slip_speed(free))
    }

    /// The impulse that makes u zero, whether or not friction can bear it. NaN if W is singular.
    #[inline(always)]
    pub fn sticking_impulse(&self) -> [f64; 3] {
        sub(self.impulse, times(&self.block.inverse, self.velocity))
    }

    /// ‖(γ, q)‖², against which an error at this impulse is measured.
    #[inline(always)]
    pub fn squared_size(&self, impulse: [f64; 3]) -> f64 {
        squared_size(
            dot(impulse, impulse),
            dot(self.free_velocity, self.free_velocity),
        )
    }

    /// ‖F‖/‖(γ, q)‖ for the natural map F; ∞ if it is not finite.
    pub fn error(&self, impulse: [f64; 3]) -> f64 {
        let velocity = self.velocity_at(impulse);
        let error = self.law.natural_map(impulse, velocity, self.block.mu).error;
        let relative = (dot(error, error) / self.squared_size(impulse)).sqrt();
        if relative.is_nan() {
            f64::INFINITY
        } else {
            relative
        }
    }

    /// Π_K(γ − û): a step of projected Gauss-Seidel, which is defined for any W.
    pub fn projection_step(&self) -> [f64; 3] {
        let mu = self.block.mu;
        let trial = sub(self.impulse, self.law.modified(self.velocity, mu));
        self.law.project(trial, mu).point
    }
}
