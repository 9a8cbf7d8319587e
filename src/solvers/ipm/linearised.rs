//! One block's equations of the central path, linearised.
//!
//! With the defect d = S(ÑSx + r̃) + ‖z_T‖e − z, the first equation gives
//!
//!   Δz = L((SÑS + δI)Δx + d),
//!
//! where L undoes the derivative of z − ‖z_T‖e, and δ is a regularisation. The second is taken as
//! (Wx)∘(W⁻¹z) = target. With its derivatives P_x and P_z, and Δz put in, it reads
//!
//!   (P_x + δP_z L)Δx + P_z L SÑSΔx = target − P_z(z + Ld).
//!
//! That is the block's row of (A + BÑC)Δx = b. A joint's row is ÑSΔx = −d, and `interval` has a
//! bounded row's.

use nalgebra::{Matrix3, U3, Vector3};

use super::cone::ConeScaling;
use super::interval::{Interval, LinearisedInterval};
use super::region::BlockPair;
use crate::solvers::linear::GroupCoefficients;

/// The least δ, relative to Ñ's diagonal of 1. It keeps the Jacobian regular although contacts and
/// joints are redundant.
const LEAST_REGULARISATION: f64 = 1e-11;
/// The largest δ: as large as Ñ's diagonal.
const MOST_REGULARISATION: f64 = 1.0;
/// δ grows by this factor after a short step, and shrinks by it after a long one. Empirical.
const REGULARISATION_FACTOR: f64 = 10.0;
/// The share of its trust that the slip term's derivative keeps after a short step. Empirical.
const TRUST_KEPT: f64 = 0.5;

/// How far the linearisation departs from the true derivative.
///
/// Coulomb's law is not monotone, so its path can turn back. After a short step, these two make the
/// linearisation more like a convex problem's.
#[derive(Clone, Copy)]
pub(super) struct Convexification {
    /// The share of the slip term's derivative that L has.
    pub slip_trust: f64,
    /// δ.
    pub regularisation: f64,
}

impl Convexification {
    pub const LEAST: Self = Self {
        slip_trust: 1.0,
        regularisation: LEAST_REGULARISATION,
    };

    /// After a short step. δ becomes at least the defect over ‖x‖.
    pub fn increase(&mut self, relative_defect: f64) {
        self.slip_trust *= TRUST_KEPT;
        let wanted = (self.regularisation * REGULARISATION_FACTOR).max(relative_defect);
        self.regularisation = wanted.min(MOST_REGULARISATION);
    }

    /// After a long step.
    pub fn decrease(&mut self) {
        self.slip_trust = self.slip_trust.midpoint(1.0);
        let wanted = self.regularisation * (1.0 / REGULARISATION_FACTOR);
        self.regularisation = wanted.max(LEAST_REGULARISATION);
    }
}

/// What a block with a cone is linearised at.
pub(super) struct ConePoint {
    pub x: Vector3<f64>,
    pub z: Vector3<f64>,
    /// The block's diagonal of S.
    pub friction_scaling: Vector3<f64>,
    /// The block's part of ÑSx + r̃.
    pub velocity: Vector3<f64>,
    /// ‖z_T‖ under Coulomb's law, and 0 under the relaxed one.
    pub slip: f64,
}

/// What is needed of a block, besides its A, B and C, to find b and Δz.
pub(super) struct LinearisedBlock {
    /// d. A joint's is its velocity.
    pub defect: Vector3<f64>,
    products: LinearisedProducts,
}

/// A block's part of the path's second equation.
#[allow(
    clippy::large_enum_variant,
    reason = "most blocks are cones, and each step makes them anew"
)]
enum LinearisedProducts {
    /// Its z stays zero.
    None,
    Interval(LinearisedInterval),
    Cone(LinearisedCone),
}

struct LinearisedCone {
    z: Vector3<f64>,
    /// L.
    slip_inverse: Matrix3<f64>,
    /// W.
    scaling: ConeScaling<U3>,
    /// P_z.
    by_z: Matrix3<f64>,
    /// The factor on the block's rows. Rows of one size let the factorisation pick its pivots well.
    row_weight: f64,
}

impl LinearisedBlock {
    pub fn of_joint(velocity: Vector3<f64>) -> (Self, GroupCoefficients) {
        let own = Matrix3::from_diagonal(&Vector3::new(LEAST_REGULARISATION, 1.0, 1.0));
        let coefficients = GroupCoefficients::on_impulses(own, Matrix3::identity());
        let joint = Self {
            defect: velocity,
            products: LinearisedProducts::None,
        };
        (joint, coefficients)
    }

    /// Its row is Δy = 0.
    pub fn of_fixed_row() -> (Self, GroupCoefficients) {
        let coefficients = GroupCoefficients::on_impulses(Matrix3::identity(), Matrix3::zeros());
        let row = Self {
            defect: Vector3::zeros(),
            products: LinearisedProducts::None,
        };
        (row, coefficients)
    }

    /// It adds nothing to the system, since `sets` or `facets` linearises the contact.
    pub fn of_contact_apart() -> (Self, GroupCoefficients) {
        let coefficients = GroupCoefficients::on_impulses(Matrix3::zeros(), Matrix3::zeros());
        (Self::of_fixed_row().0, coefficients)
    }

    pub fn of_interval(
        interval: Interval,
        point: BlockPair,
        velocity: f64,
        convexification: Convexification,
    ) -> (Self, GroupCoefficients) {
        let linearised =
            LinearisedInterval::new(interval, point.x, point.z, convexification.regularisation);
        let coefficients = linearised.coefficients();
        let row = Self {
            defect: Vector3::x() * linearised.defect(velocity),
            products: LinearisedProducts::Interval(linearised),
        };
        (row, coefficients)
    }

    pub fn of_cone(
        point: &ConePoint,
        convexification: Convexification,
    ) -> (Self, GroupCoefficients) {
        let ConePoint { x, z, slip, .. } = *point;
        let mut slip_inverse = Matrix3::identity();
        if slip > 0.0 {
            slip_inverse.m12 = convexification.slip_trust * z.y / slip;
            slip_inverse.m13 = convexification.slip_trust * z.z / slip;
        }
        let scaling = ConeScaling::at(&x, &z);
        let by_x = scaling.by_x(&z);
        let by_z = scaling.by_z(&x);
        let own = by_x + by_z * slip_inverse * convexification.regularisation;
        let response = by_z * slip_inverse * Matrix3::from_diagonal(&point.friction_scaling);
        let row_weight = 1.0 / (own.amax() + response.amax());

        let cone = LinearisedCone {
            z,
            slip_inverse,
            scaling,
            by_z,
            row_weight,
        };
        let scaled_velocity = point.friction_scaling.component_mul(&point.velocity);
        let block = Self {
            defect: scaled_velocity + Vector3::x() * slip - z,
            products: LinearisedProducts::Cone(cone),
        };
        let coefficients = GroupCoefficients {
            own: own * row_weight,
            response: response * row_weight,
            scaling: point.friction_scaling,
        };
        (block, coefficients)
    }

    /// The block's part of b, for this target of its product.
    pub fn right_side(&self, target: Vector3<f64>) -> Vector3<f64> {
        match &self.products {
            LinearisedProducts::None => -self.defect,
            LinearisedProducts::Interval(interval) => {
                Vector3::x() * interval.right_side(self.defect.x, target)
            }
            LinearisedProducts::Cone(cone) => {
                let reached = cone.by_z * (cone.z + cone.slip_inverse * self.defect);
                (target - reached) * cone.row_weight
            }
        }
    }

    /// Δx and Δz, from the block's parts of the system's solution and of (SÑS + δI) times it.
    pub fn change(
        &self,
        solution: Vector3<f64>,
        response: Vector3<f64>,
        target: Vector3<f64>,
    ) -> BlockPair {
        match &self.products {
            LinearisedProducts::None => BlockPair {
                x: solution,
                z: Vector3::zeros(),
            },
            LinearisedProducts::Interval(interval) => {
                let x = interval.primal_change(solution.x);
                let z = interval.dual_change(x, target);
                BlockPair { x, z }
            }
            LinearisedProducts::Cone(cone) => BlockPair {
                x: solution,
                z: cone.slip_inverse * (response + self.defect),
            },
        }
    }

    /// What the corrector aims the product at: τe, less `weight` times the second-order term of the
    /// predicted change.
    pub fn target(&self, tau: f64, predicted: BlockPair, weight: f64) -> Vector3<f64> {
        let BlockPair { x: dx, z: dz } = predicted;
        match &self.products {
            LinearisedProducts::None => Vector3::zeros(),
            LinearisedProducts::Interval(_) => {
                Vector3::repeat(tau) - dx.component_mul(&dz) * weight
            }
            LinearisedProducts::Cone(cone) => cone.scaling.target(tau, &dx, &dz, weight),
        }
    }
}
