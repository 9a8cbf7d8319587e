//! The geometry of the second-order cone ‖v_T‖ ≤ v_n, and its Jordan product
//!
//!   x∘z = (x·z, x_n z_T + z_n x_T).

use nalgebra::{Matrix3, Vector3};

/// The matrix of v∘·.
pub(super) fn arrow(v: &Vector3<f64>) -> Matrix3<f64> {
    Matrix3::new(v.x, v.y, v.z, v.y, v.x, 0.0, v.z, 0.0, v.x)
}

/// v_n² − ‖v_T‖², in the form that stays accurate near the boundary.
fn determinant(v: &Vector3<f64>) -> f64 {
    let tangential = v.yz().norm();
    (v.x - tangential) * (v.x + tangential)
}

/// a_n b_n − a_T·b_T.
fn lorentz_product(a: &Vector3<f64>, b: &Vector3<f64>) -> f64 {
    a.x * b.x - a.y * b.y - a.z * b.z
}

/// The largest t for which point + t·direction lies in the cone; ∞ if every t ≥ 0 does.
pub(super) fn step_to_boundary(point: &Vector3<f64>, direction: &Vector3<f64>) -> f64 {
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

/// A matrix W that maps the cone onto itself. x∘z = τe exactly if (Wx)∘(W⁻¹z) = τe.
#[derive(Clone, Copy)]
pub(super) struct ConeScaling {
    /// W.
    pub matrix: Matrix3<f64>,
    /// W⁻¹.
    pub inverse: Matrix3<f64>,
}

impl ConeScaling {
    pub fn identity() -> Self {
        Self {
            matrix: Matrix3::identity(),
            inverse: Matrix3::identity(),
        }
    }

    /// Nesterov and Todd's scaling, for which Wx = W⁻¹z; `None` if rounding has put x or z on the
    /// boundary.
    pub fn nesterov_todd(x: &Vector3<f64>, z: &Vector3<f64>) -> Option<Self> {
        let x_size = determinant(x).sqrt();
        let z_size = determinant(z).sqrt();
        let stretch = (z_size / x_size).sqrt();
        let x = x / x_size;
        let z = z / z_size;
        let w = Vector3::new(z.x + x.x, z.y - x.y, z.z - x.z) / (2.0 + 2.0 * x.dot(&z)).sqrt();
        let matrix = hyperbolic_rotation(&w) * stretch;
        let inverse = hyperbolic_rotation(&Vector3::new(w.x, -w.y, -w.z)) * (1.0 / stretch);
        let is_finite = (matrix + inverse).sum().is_finite();
        is_finite.then_some(Self { matrix, inverse })
    }
}

/// The symmetric map of the cone onto itself that takes e to w, whose determinant must be 1.
fn hyperbolic_rotation(w: &Vector3<f64>) -> Matrix3<f64> {
    let axis = Vector3::new(1.0 + w.x, w.y, w.z);
    axis * axis.transpose() / axis.x + Matrix3::from_diagonal(&Vector3::new(-1.0, 1.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_step_to_the_boundary_has_its_closed_forms() {
        let point = Vector3::new(5.0, 3.0, 0.0);
        // Sideways, 3² + t² = 5². Downwards, 5 − t = 3.
        assert_eq!(step_to_boundary(&point, &Vector3::z()), 4.0);
        assert_eq!(step_to_boundary(&point, &-Vector3::x()), 2.0);
        assert_eq!(step_to_boundary(&point, &Vector3::x()), f64::INFINITY);
        let through_apex = step_to_boundary(&(Vector3::x() * 0.3), &(Vector3::x() * -0.1));
        assert!((through_apex - 3.0).abs() < 1e-6);
    }

    #[test]
    fn nesterov_and_todds_scaling_takes_both_vectors_to_one_point() {
        let x = Vector3::new(2.0, 1.0, -1.5);
        let z = Vector3::new(0.7, 0.1, 0.6);
        let scaling = ConeScaling::nesterov_todd(&x, &z).unwrap();
        assert!((scaling.matrix * x - scaling.inverse * z).norm() < 1e-14);
        assert!((scaling.matrix * scaling.inverse - Matrix3::identity()).norm() < 1e-13);
        assert!(ConeScaling::nesterov_todd(&Vector3::new(5.0, 3.0, 4.0), &z).is_none());
    }
}
