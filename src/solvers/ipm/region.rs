//! Where the x and z of each group of rows must stay, and where they start.

use nalgebra::Vector3;

use super::cone::step_to_boundary;
use super::interval::Interval;
use crate::problems::{BlockLaw, Bounds, PaddedLaw};

#[derive(Clone, Copy)]
pub(super) enum Region {
    /// A joint's row, whose x is free and whose z stays zero.
    Free,
    /// A row whose bounds are both this y.
    Fixed(f64),
    Interval(Interval),
    /// A contact or a unilateral row, with its diagonal of S.
    Cone(Vector3<f64>),
    /// Some rows of a contact with friction sets or a pyramid. `sets` or `facets` has its slacks,
    /// and z stays zero here.
    Apart,
}

/// One block's x and z, or their changes.
#[derive(Clone, Copy)]
pub(super) struct BlockPair {
    pub x: Vector3<f64>,
    pub z: Vector3<f64>,
}

/// A contact's first z_n, given its r̃_n. A wide gap starts with its own slack, and as much less
/// impulse.
pub(super) fn first_slack(free_velocity: f64) -> f64 {
    free_velocity.max(1.0)
}

impl Region {
    pub fn of(PaddedLaw { law, mu }: PaddedLaw<'_>) -> Self {
        match law {
            BlockLaw::Bilateral => Self::Free,
            BlockLaw::Bounded(Bounds { lower, upper }) if lower == upper => Self::Fixed(lower),
            BlockLaw::Bounded(bounds) => Self::Interval(Interval(bounds)),
            BlockLaw::Pyramid(..) => Self::Apart,
            BlockLaw::Cone(_) | BlockLaw::Wedge(_) | BlockLaw::Unilateral => {
                Self::Cone(Vector3::new(1.0, mu, mu))
            }
        }
    }

    /// A point of the path's second equation with τ = `first_impulse`, given the block's r̃_n.
    pub fn start(self, free_velocity: f64, first_impulse: f64) -> BlockPair {
        let zero = Vector3::zeros();
        match self {
            Self::Free | Self::Apart => BlockPair { x: zero, z: zero },
            Self::Fixed(impulse) => BlockPair {
                x: Vector3::x() * impulse,
                z: zero,
            },
            Self::Interval(interval) => {
                let x = interval.first_x(first_impulse);
                let z = interval.central_z(&x, first_impulse);
                BlockPair { x, z }
            }
            Self::Cone(_) => {
                let slack = first_slack(free_velocity);
                BlockPair {
                    x: Vector3::x() * (first_impulse / slack),
                    z: Vector3::x() * slack,
                }
            }
        }
    }

    /// The block's diagonal of S, which turns x into y.
    pub fn scaling(self) -> Vector3<f64> {
        match self {
            Self::Free | Self::Fixed(_) | Self::Interval(_) | Self::Apart => Vector3::x(),
            Self::Cone(scaling) => scaling,
        }
    }

    /// x without a bounded row's slacks, which say nothing of the impulse's size.
    pub fn without_slacks(self, x: Vector3<f64>) -> Vector3<f64> {
        match self {
            Self::Free | Self::Fixed(_) | Self::Cone(_) | Self::Apart => x,
            Self::Interval(_) => Vector3::x() * x.x,
        }
    }

    /// x·z on the path, in units of τ.
    pub fn degree(self) -> usize {
        match self {
            Self::Free | Self::Fixed(_) | Self::Apart => 0,
            Self::Interval(interval) => interval.sides().len(),
            Self::Cone(_) => 1,
        }
    }

    /// How far an x or a z can move along a direction before it leaves the region.
    pub fn step_to_boundary(self, point: &Vector3<f64>, direction: &Vector3<f64>) -> f64 {
        match self {
            Self::Free | Self::Fixed(_) | Self::Apart => f64::INFINITY,
            Self::Interval(interval) => interval.step_to_boundary(point, direction),
            Self::Cone(_) => step_to_boundary(point.as_slice(), direction.as_slice()),
        }
    }
}
