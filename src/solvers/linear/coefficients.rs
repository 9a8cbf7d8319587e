//! What a method chooses in its linear system (A + BÑC)x = b.

use nalgebra::{DMatrix, DVector, Matrix3, Vector3};

use super::block_diagonal::BlockDiagonal;
use super::padded::PaddedVector;
use crate::problems::operator::RowGroups;

/// A, B and C.
#[derive(Clone)]
pub(crate) struct Coefficients {
    /// A, which multiplies each block's own unknowns.
    pub(super) own: BlockDiagonal,
    /// B, which multiplies the response ÑCx.
    pub(super) response: BlockDiagonal,
    /// The diagonal of C, which turns the unknowns into impulses.
    pub(super) scaling: PaddedVector,
}

/// One group's part of A, B and C. Rows that the group lacks must be those of the identity in A.
#[derive(Clone, Copy)]
pub(crate) struct GroupCoefficients {
    pub own: Matrix3<f64>,
    pub response: Matrix3<f64>,
    pub scaling: Vector3<f64>,
}

/// One block's part of A, B and C on all of its rows.
pub(crate) struct DenseCoefficients {
    pub own: DMatrix<f64>,
    pub response: DMatrix<f64>,
    pub scaling: DVector<f64>,
}

impl GroupCoefficients {
    /// A_i and B_i, where the unknowns are the impulses themselves: C_i = I.
    pub fn on_impulses(own: Matrix3<f64>, response: Matrix3<f64>) -> Self {
        Self {
            own,
            response,
            scaling: Vector3::repeat(1.0),
        }
    }
}

impl Coefficients {
    /// The same for each of so many groups.
    pub fn repeated(each: GroupCoefficients, groups: usize) -> Self {
        Self {
            own: BlockDiagonal::new(vec![each.own; groups]),
            response: BlockDiagonal::new(vec![each.response; groups]),
            scaling: std::iter::repeat_n(each.scaling, groups).collect(),
        }
    }

    /// A = B = 0 and C = I, for each block to be set once.
    pub fn unset(groups: usize) -> Self {
        let zero = Matrix3::zeros();
        Self::repeated(GroupCoefficients::on_impulses(zero, zero), groups)
    }

    #[inline]
    pub fn set_group(&mut self, group: usize, coefficients: GroupCoefficients) {
        self.own.set_tile(group, coefficients.own);
        self.response.set_tile(group, coefficients.response);
        self.scaling[group] = coefficients.scaling;
    }

    pub fn set_block(&mut self, groups: &RowGroups, block: usize, coefficients: DenseCoefficients) {
        let indices = groups.of_block(block).map(|group| group.index);
        self.scaling
            .set_rows(indices, coefficients.scaling.as_slice());
        self.own.set_dense(groups, block, coefficients.own);
        self.response
            .set_dense(groups, block, coefficients.response);
    }
}
