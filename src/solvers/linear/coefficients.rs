//! What a method chooses in its linear system (A + BÑC)x = b.

use nalgebra::{Matrix3, Vector3};

/// One block's part of A, B and C. Rows that the block lacks must be those of the identity in A.
#[derive(Clone, Copy)]
pub(crate) struct BlockCoefficients {
    /// A_i, which multiplies the block's own unknowns.
    pub own: Matrix3<f64>,
    /// B_i, which multiplies the block's part of the response ÑCx.
    pub response: Matrix3<f64>,
    /// The diagonal of C_i, which turns the block's unknowns into its impulse.
    pub scaling: Vector3<f64>,
}

impl BlockCoefficients {
    /// A_i and B_i, where the unknowns are the impulses themselves: C_i = I.
    pub fn on_impulses(own: Matrix3<f64>, response: Matrix3<f64>) -> Self {
        Self {
            own,
            response,
            scaling: Vector3::repeat(1.0),
        }
    }
}
