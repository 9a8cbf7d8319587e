//! The geometry of the second-order cone ‖v_T‖ ≤ v_n, and its Jordan product
//!
//!   x∘z = (x·z, x_n z_T + z_n x_T).
//!
//! A plain contact's cone has three dimensions, and a friction set's has any number.

use nalgebra::allocator::Allocator;
use nalgebra::{DefaultAllocator, Dim, OMatrix, OVector, U1};

/// A block whose ‖(x∘z)_T‖ is above this many x·z can make the plain linearisation singular.
const MISALIGNED: f64 = 1.5;

/// nalgebra's way of saying that vectors and square matrices of this dimension exist.
pub(super) trait HasMatrices<D: Dim>:
    Allocator<D> + Allocator<D, D> + Allocator<U1, D>
{
}

impl<D: Dim, A: Allocator<D> + Allocator<D, D> + Allocator<U1, D>> HasMatrices<D> for A {}

/// ‖v_T‖.
fn tangential_length(v: &[f64]) -> f64 {
    let square: f64 = v[1..].iter().map(|part| part * part).sum();
    square.sqrt()
}

/// v_n² − ‖v_T‖², in the form that stays accurate near the boundary.
fn determinant(v: &[f64]) -> f64 {
    let tangential = tangential_length(v);
    (v[0] - tangential) * (v[0] + tangential)
}

/// a_n b_n − a_T·b_T.
fn lorentz_product(a: &[f64], b: &[f64]) -> f64 {
    let mut product = a[0] * b[0];
    for (a, b) in a[1..].iter().zip(&b[1..]) {
        product -= a * b;
    }
    product
}

/// The largest t for which point + t·direction lies in the cone; ∞ if every t ≥ 0 does.
#[inline]
pub(super) fn step_to_boundary(point: &[f64], direction: &[f64]) -> f64 {
    // It is the least positive root of the determinant, at² + 2bt + c. Along the axis that root is
    // double, and rounding could hide it.
    let a = lorentz_product(direction, direction);
    let b = lorentz_product(point, direction);
    let c = determinant(point);
    let divisor = (b * b - a * c).max(0.0).sqrt() - b;
    if divisor > 0.0 {
        c.max(0.0) / divisor
    } else {
        f64::INFINITY
    }
}

/// The matrix of v∘·.
pub(super) fn arrow<D: Dim>(v: &OVector<f64, D>) -> OMatrix<f64, D, D>
where
    DefaultAllocator: HasMatrices<D>,
{
    let size = v.shape_generic().0;
    let mut matrix = OMatrix::from_diagonal_element_generic(size, size, v[0]);
    matrix.set_column(0, v);
    matrix.set_row(0, &v.transpose());
    matrix
}

/// A matrix W that maps the cone onto itself. x∘z = τe exactly if (Wx)∘(W⁻¹z) = τe.
pub(super) struct ConeScaling<D: Dim>
where
    DefaultAllocator: HasMatrices<D>,
{
    /// W.
    matrix: OMatrix<f64, D, D>,
    /// W⁻¹.
    inverse: OMatrix<f64, D, D>,
}

impl<D: Dim> ConeScaling<D>
where
    DefaultAllocator: HasMatrices<D>,
{
    /// The identity, unless x and z have lost their alignment.
    pub fn at(x: &OVector<f64, D>, z: &OVector<f64, D>) -> Self {
        let product = arrow(x) * z;
        if tangential_length(product.as_slice()) > MISALIGNED * product[0]
            && let Some(scaling) = Self::nesterov_todd(x, z)
        {
            return scaling;
        }
        let size = x.shape_generic().0;
        Self {
            matrix: OMatrix::identity_generic(size, size),
            inverse: OMatrix::identity_generic(size, size),
        }
    }

    /// Nesterov and Todd's scaling, for which Wx = W⁻¹z; `None` if rounding has put x or z on the
    /// boundary.
    fn nesterov_todd(x: &OVector<f64, D>, z: &OVector<f64, D>) -> Option<Self> {
        let x_size = determinant(x.as_slice()).sqrt();
        let z_size = determinant(z.as_slice()).sqrt();
        let stretch = (z_size / x_size).sqrt();
        let x = x / x_size;
        let z = z / z_size;
        let w = (&z + Self::reflected(&x)) / (2.0 + 2.0 * x.dot(&z)).sqrt();
        let matrix = Self::hyperbolic_rotation(&w) * stretch;
        let inverse = Self::hyperbolic_rotation(&Self::reflected(&w)) * (1.0 / stretch);
        let is_finite = (&matrix + &inverse).sum().is_finite();
        is_finite.then_some(Self { matrix, inverse })
    }

    /// (v_n, −v_T).
    fn reflected(v: &OVector<f64, D>) -> OVector<f64, D> {
        let mut reflected = -v;
        reflected[0] = v[0];
        reflected
    }

    /// The symmetric map of the cone onto itself that takes e to w, whose determinant must be 1.
    fn hyperbolic_rotation(w: &OVector<f64, D>) -> OMatrix<f64, D, D> {
        let mut axis = w.clone();
        axis[0] += 1.0;
        let size = w.shape_generic().0;
        let mut signs = OMatrix::identity_generic(size, size);
        signs[(0, 0)] = -1.0;
        &axis * axis.transpose() / axis[0] + signs
    }

    /// P_x: the derivative of (Wx)∘(W⁻¹z) by x.
    pub fn by_x(&self, z: &OVector<f64, D>) -> OMatrix<f64, D, D> {
        arrow(&(&self.inverse * z)) * &self.matrix
    }

    /// P_z: its derivative by z.
    pub fn by_z(&self, x: &OVector<f64, D>) -> OMatrix<f64, D, D> {
        arrow(&(&self.matrix * x)) * &self.inverse
    }

    /// τe − `weight`·(WΔx)∘(W⁻¹Δz), where the second term is what the linearisation leaves out of
    /// a predicted change.
    pub fn target(
        &self,
        tau: f64,
        dx: &OVector<f64, D>,
        dz: &OVector<f64, D>,
        weight: f64,
    ) -> OVector<f64, D> {
        let mut target = arrow(&(&self.matrix * dx)) * (&self.inverse * dz) * -weight;
        target[0] += tau;
        target
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::*;

    #[test]
    fn the_step_to_the_boundary_has_its_closed_forms() {
        let point = [5.0, 3.0, 0.0];
        // Sideways, 3² + t² = 5². Downwards, 5 − t = 3.
        assert_eq!(step_to_boundary(&point, &[0.0, 0.0, 1.0]), 4.0);
        assert_eq!(step_to_boundary(&point, &[-1.0, 0.0, 0.0]), 2.0);
        assert_eq!(step_to_boundary(&point, &[1.0, 0.0, 0.0]), f64::INFINITY);
        let through_apex = step_to_boundary(&[0.3, 0.0, 0.0], &[-0.1, 0.0, 0.0]);
        assert!((through_apex - 3.0).abs() < 1e-6);
    }

    #[test]
    fn nesterov_and_todds_scaling_takes_both_vectors_to_one_point() {
        for size in 3..=4 {
            let x = DVector::from_column_slice(&[2.0, 1.0, -1.5, 0.3][..size]);
            let z = DVector::from_column_slice(&[0.7, 0.1, 0.6, -0.2][..size]);
            let ConeScaling { matrix, inverse } = ConeScaling::nesterov_todd(&x, &z).unwrap();
            assert!((&matrix * x - &inverse * &z).norm() < 1e-14);
            assert!((matrix * inverse - DMatrix::identity(size, size)).norm() < 1e-13);
            let on_boundary = DVector::from_column_slice(&[5.0, 3.0, 4.0, 0.0][..size]);
            assert!(ConeScaling::nesterov_todd(&on_boundary, &z).is_none());
        }
    }
}
