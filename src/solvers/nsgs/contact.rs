//! The problem of one block while all the others stand still: u = Wγ + q.

use nalgebra::Matrix3 as Dense;

use crate::kernels::Matrix3;
use crate::problems::friction::BlockLaw;
use crate::problems::real::{add, dot, scale, sub};

/// Solves Ax = b by Cramer's rule. It is not finite if A is singular.
#[inline(always)]
pub(super) fn solve3([a, b, c]: Matrix3, right: [f64; 3]) -> [f64; 3] {
    use crate::problems::real::cross;
    let columns = [cross(b, c), cross(c, a), cross(a, b)];
    let sum = add(
        add(scale(right[0], columns[0]), scale(right[1], columns[1])),
        scale(right[2], columns[2]),
    );
    scale(1.0 / dot(a, columns[0]), sum)
}

#[inline(always)]
pub(super) fn times(matrix: &Matrix3, vector: [f64; 3]) -> [f64; 3] {
    [
        dot(matrix[0], vector),
        dot(matrix[1], vector),
        dot(matrix[2], vector),
    ]
}

/// A block's own constants. W and all velocities are divided by m_i, so that W is near the identity
/// and a velocity can be compared with an impulse.
pub(super) struct Contact {
    /// N_ii/m_i. Rows that the block lacks are those of the identity.
    pub matrix: Matrix3,
    /// NaN if W is singular.
    pub inverse: Matrix3,
    pub mu: f64,
    /// 1/m_i.
    pub eta: f64,
    pub rows: usize,
}

impl Contact {
    pub fn new(diagonal_block: Matrix3, rows: usize, mu: f64, mean_diagonal: f64) -> Self {
        let eta = 1.0 / mean_diagonal;
        let mut matrix = diagonal_block.map(|row| scale(eta, row));
        (rows..3).for_each(|row| matrix[row][row] = 1.0);
        // `Dense` reads and writes by columns; the two transpositions cancel.
        let dense = Dense::from(matrix);
        let inverse = dense
            .try_inverse()
            .filter(|inverse| inverse.amax() * dense.amax() < 1e10);
        Self {
            matrix,
            inverse: inverse.map_or([[f64::NAN; 3]; 3], Into::into),
            mu,
            eta,
            rows,
        }
    }
}

/// A block in the midst of a sweep.
#[derive(Clone, Copy)]
pub(super) struct LocalProblem<'a> {
    pub contact: &'a Contact,
    pub law: BlockLaw<'a>,
    /// The impulse before the update, and its velocity.
    pub impulse: [f64; 3],
    pub velocity: [f64; 3],
    /// q.
    pub free_velocity: [f64; 3],
}

impl<'a> LocalProblem<'a> {
    #[inline(always)]
    pub fn new(
        contact: &'a Contact,
        law: BlockLaw<'a>,
        impulse: [f64; 3],
        velocity: [f64; 3],
    ) -> Self {
        let velocity = scale(contact.eta, velocity);
        Self {
            contact,
            law,
            impulse,
            velocity,
            free_velocity: sub(velocity, times(&contact.matrix, impulse)),
        }
    }

    #[inline(always)]
    pub fn velocity_at(&self, impulse: [f64; 3]) -> [f64; 3] {
        add(times(&self.contact.matrix, impulse), self.free_velocity)
    }

    /// Whether no impulse is a solution: q̂ ∈ K*.
    #[inline(always)]
    pub fn takes_off(&self) -> bool {
        let free = self.free_velocity;
        free[0] >= 0.0
            && (self.law.coulomb || free[0] >= self.contact.mu * self.law.slip_speed(free))
    }

    /// The impulse that makes u zero, whether or not friction can bear it.
    #[inline(always)]
    pub fn sticking_impulse(&self) -> [f64; 3] {
        sub(self.impulse, times(&self.contact.inverse, self.velocity))
    }

    /// ‖F‖ of the natural map, relative to the sizes in it; ∞ if it is not finite.
    pub fn error(&self, impulse: [f64; 3]) -> f64 {
        let (error, _) = self
            .law
            .natural_map(impulse, self.velocity_at(impulse), self.contact.mu);
        // A huge impulse would drown q, so beyond a bound it earns no more allowance.
        let load = dot(self.free_velocity, self.free_velocity);
        let relative = (dot(error, error) / (load + dot(impulse, impulse).min(1e8 * load))).sqrt();
        if relative.is_nan() {
            f64::INFINITY
        } else {
            relative
        }
    }

    /// A step of projected Gauss-Seidel, which is defined for any W.
    pub fn projection_step(&self) -> [f64; 3] {
        let mu = self.contact.mu;
        self.law
            .project(sub(self.impulse, self.law.modified(self.velocity, mu)), mu)
            .point
    }
}
