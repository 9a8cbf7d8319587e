//! A bounded row on the central path.
//!
//! Its x is (y, a, b), with the slacks a = y − lower and b = upper − y, and its z is
//! (0, z_a, z_b). The slacks are unknowns of their own, so that they keep their digits as they
//! vanish. The path is
//!
//!   u = z_a − z_b,   a z_a = b z_b = τ.
//!
//! With Δa = Δy = −Δb, and Δz_a and Δz_b eliminated, that leaves one equation for Δy.

use std::ops::Range;

use nalgebra::{Matrix3, Vector3};

use crate::problems::Bounds;
use crate::solvers::linear::GroupCoefficients;

/// The places of the lower and the upper bound in x and z.
const LOWER: usize = 1;
const UPPER: usize = 2;
/// How each entry of x changes with y.
const RATES: [f64; 3] = [1.0, 1.0, -1.0];
/// A bound this many loads away is out of reach, and the square of its slack could overflow.
const FARTHEST_BOUND: f64 = 1e100;

/// Scaled bounds that differ from each other.
#[derive(Clone, Copy)]
pub(super) struct Interval(pub Bounds);

impl Interval {
    /// The places in x and z of the bounds that it has. The others stay zero.
    pub fn sides(self) -> Range<usize> {
        let has_lower = self.0.lower > -FARTHEST_BOUND;
        let has_upper = self.0.upper < FARTHEST_BOUND;
        let first = if has_lower { LOWER } else { UPPER };
        let last = if has_upper { UPPER } else { LOWER };
        first..last + 1
    }

    /// The x whose y is nearest to zero among those `margin` inside the bounds, or else midway.
    pub fn first_x(self, margin: f64) -> Vector3<f64> {
        let Bounds { lower, upper } = self.0;
        let margin = margin.min(0.5 * (upper - lower));
        let impulse = 0.0_f64.max(lower + margin).min(upper - margin);
        let distances = [impulse, impulse - lower, upper - impulse];
        let mut x = Vector3::x() * impulse;
        for side in self.sides() {
            x[side] = distances[side].max(margin);
        }
        x
    }

    /// The z at which each product a z_a is τ.
    pub fn central_z(self, x: &Vector3<f64>, tau: f64) -> Vector3<f64> {
        let mut z = Vector3::zeros();
        for side in self.sides() {
            z[side] = tau / x[side];
        }
        z
    }

    /// The largest t for which the slacks, or the multipliers, of point + t·direction are not
    /// negative.
    pub fn step_to_boundary(self, point: &Vector3<f64>, direction: &Vector3<f64>) -> f64 {
        let mut longest = f64::INFINITY;
        for side in self.sides() {
            if direction[side] < 0.0 {
                longest = longest.min(-point[side] / direction[side]);
            }
        }
        longest
    }
}

/// A bounded row's equation (δ + z_a/a + z_b/b)Δy + ÑΔy = b.
pub(super) struct LinearisedInterval {
    interval: Interval,
    x: Vector3<f64>,
    z: Vector3<f64>,
    /// The factor on Δy.
    own: f64,
}

impl LinearisedInterval {
    pub fn new(interval: Interval, x: Vector3<f64>, z: Vector3<f64>, regularisation: f64) -> Self {
        let stiffness: f64 = interval.sides().map(|side| z[side] / x[side]).sum();
        Self {
            interval,
            x,
            z,
            own: regularisation + stiffness,
        }
    }

    /// Rows of one size let the factorisation pick its pivots well.
    fn row_weight(&self) -> f64 {
        1.0 / (self.own + 1.0)
    }

    pub fn coefficients(&self) -> GroupCoefficients {
        let own = Matrix3::from_diagonal(&Vector3::new(self.own * self.row_weight(), 1.0, 1.0));
        GroupCoefficients::on_impulses(own, Matrix3::identity() * self.row_weight())
    }

    /// u − z_a + z_b.
    pub fn defect(&self, velocity: f64) -> f64 {
        velocity - self.z[LOWER] + self.z[UPPER]
    }

    /// `target` holds those of a z_a and b z_b, in their places.
    pub fn right_side(&self, defect: f64, target: Vector3<f64>) -> f64 {
        let mut sum = -defect;
        for side in self.interval.sides() {
            sum += RATES[side] * (target[side] / self.x[side] - self.z[side]);
        }
        sum * self.row_weight()
    }

    /// Δx, from Δy.
    pub fn primal_change(&self, impulse_change: f64) -> Vector3<f64> {
        let mut change = Vector3::x() * impulse_change;
        for side in self.interval.sides() {
            change[side] = RATES[side] * impulse_change;
        }
        change
    }

    /// Δz, from Δx.
    pub fn dual_change(&self, dx: Vector3<f64>, target: Vector3<f64>) -> Vector3<f64> {
        let mut change = Vector3::zeros();
        for side in self.interval.sides() {
            change[side] = (target[side] - self.z[side] * dx[side]) / self.x[side] - self.z[side];
        }
        change
    }
}
