//! Where each block's x and z must stay, and where they start.

use nalgebra::Vector3;

use super::cone::step_to_boundary;
use super::interval::Interval;
use crate::problems::block::padded;
use crate::problems::operator::GROUP_ROWS;
use crate::problems::{BlockLaw, BlockPart, Bounds, PaddedLaw};
use crate::solvers::linear::ScaledLaw;

/// Whether the block is a single row or a contact that one cone of three dimensions holds.
pub(super) fn is_supported(part: &BlockPart<'_>) -> bool {
    if !part.block.has_friction_sets() {
        return true;
    }
    part.rows.len() <= GROUP_ROWS && part.set_contact().given.iter().count() == 1
}

#[derive(Clone, Copy)]
pub(super) enum Region {
    /// A joint's row, whose x is free and whose z stays zero.
    Free,
    /// A row whose bounds are both this y.
    Fixed(f64),
    Interval(Interval),
    /// A contact or a unilateral row, with its diagonal of S.
    Cone(Vector3<f64>),
}

/// One block's x and z, or their changes.
#[derive(Clone, Copy)]
pub(super) struct BlockPair {
    pub x: Vector3<f64>,
    pub z: Vector3<f64>,
}

impl Region {
    /// That of a block which [`is_supported`].
    pub fn of(law: ScaledLaw<'_>) -> Self {
        let PaddedLaw { law, mu } = match law {
            ScaledLaw::Padded(padded) => padded,
            ScaledLaw::Sets(law) => return Self::Cone(padded(law.sets().coefficients()).into()),
        };
        match law {
            BlockLaw::Bilateral => Self::Free,
            BlockLaw::Bounded(Bounds { lower, upper }) if lower == upper => Self::Fixed(lower),
            BlockLaw::Bounded(bounds) => Self::Interval(Interval(bounds)),
            BlockLaw::Cone(_)
            | BlockLaw::Pyramid(..)
            | BlockLaw::Wedge(_)
            | BlockLaw::Unilateral => Self::Cone(Vector3::new(1.0, mu, mu)),
        }
    }

    /// A point of the path's second equation with τ = `first_impulse`, given the block's r̃_n.
    pub fn start(self, free_velocity: f64, first_impulse: f64) -> BlockPair {
        let zero = Vector3::zeros();
        match self {
            Self::Free => BlockPair { x: zero, z: zero },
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
                // A wide gap starts with its own slack, and as much less impulse.
                let slack = free_velocity.max(1.0);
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
            Self::Free | Self::Fixed(_) | Self::Interval(_) => Vector3::x(),
            Self::Cone(scaling) => scaling,
        }
    }

    /// x without a bounded row's slacks, which say nothing of the impulse's size.
    pub fn without_slacks(self, x: Vector3<f64>) -> Vector3<f64> {
        match self {
            Self::Free | Self::Fixed(_) | Self::Cone(_) => x,
            Self::Interval(_) => Vector3::x() * x.x,
        }
    }

    /// x·z on the path, in units of τ.
    pub fn degree(self) -> usize {
        match self {
            Self::Free | Self::Fixed(_) => 0,
            Self::Interval(interval) => interval.sides().len(),
            Self::Cone(_) => 1,
        }
    }

    /// How far an x or a z can move along a direction before it leaves the region.
    pub fn step_to_boundary(self, point: &Vector3<f64>, direction: &Vector3<f64>) -> f64 {
        match self {
            Self::Free | Self::Fixed(_) => f64::INFINITY,
            Self::Interval(interval) => interval.step_to_boundary(point, direction),
            Self::Cone(_) => step_to_boundary(point, direction),
        }
    }
}
