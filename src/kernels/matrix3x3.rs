//! A diagonal block of N, as the methods that take one block at a time compute with it.

use crate::problems::real::{add, cross, dot, scale};

/// A 3×3 matrix, by rows.
pub(crate) type Matrix3x3 = [[f64; 3]; 3];

/// Ax.
#[inline(always)]
pub(crate) fn times(matrix: &Matrix3x3, vector: [f64; 3]) -> [f64; 3] {
    [
        dot(matrix[0], vector),
        dot(matrix[1], vector),
        dot(matrix[2], vector),
    ]
}

/// A⁻¹b by Cramer's rule. It is not finite if A is singular.
#[inline(always)]
pub(crate) fn inverse_times([a, b, c]: Matrix3x3, right: [f64; 3]) -> [f64; 3] {
    let adjugate_columns = [cross(b, c), cross(c, a), cross(a, b)];
    let determinant = dot(a, adjugate_columns[0]);
    let mut sum = scale(right[0], adjugate_columns[0]);
    sum = add(sum, scale(right[1], adjugate_columns[1]));
    sum = add(sum, scale(right[2], adjugate_columns[2]));
    scale(1.0 / determinant, sum)
}
