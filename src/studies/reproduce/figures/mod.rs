//! The figures. Each is one file with a declaration, and one line here.

mod brazil_nut;
mod brazil_nut_2d;
mod cannonballs;
mod ellipse;
mod forklift_scaling;
mod hourglass;
mod lambda;
mod lift_off;
mod local_solvers;
mod masonry;
mod omega_increment;
mod omega_residual;
mod pebble_bed;
mod penetration;
mod pgs_pgj;
mod post_stabilization;
mod redundancy;
mod stack_height;

use super::exhibit::Declaration;

pub(crate) const FIGURES: &[Declaration] = &[
    omega_residual::FIGURE,
    omega_increment::FIGURE,
    lambda::FIGURE,
    stack_height::FIGURE,
    pgs_pgj::FIGURE,
    penetration::FIGURE,
    post_stabilization::FIGURE,
    forklift_scaling::FIGURE,
    pebble_bed::FIGURE,
    hourglass::FIGURE,
    lift_off::FIGURE,
    redundancy::FIGURE,
    local_solvers::FIGURE,
    brazil_nut::FIGURE,
    masonry::FIGURE,
    ellipse::FIGURE,
    cannonballs::FIGURE,
    brazil_nut_2d::FIGURE,
];

/// What every figure is written with.
mod prelude {
    pub(super) use super::super::claim::Claim;
    pub(super) use super::super::claim::Criterion::{Above, AtMost, Between};
    pub(super) use super::super::exhibit::{
        Declaration, Exhibit, Origin, by_model, simulated_time, swept,
    };
    pub(super) use super::super::lab::Lab;
    pub(super) use super::super::numbers::{exponent, largest, least, least_fall, mean};
    pub(super) use super::super::settled::{self, Settled};
    pub(super) use super::super::trial::{Trace, Trial};
    pub(super) use crate::charts::plot::{Axis, Panel, Series, Style, Trace as Stroke};
    pub(super) use crate::common::Result;
    pub(super) use crate::dynamics::world::World;
    pub(super) use crate::harness::report::convergence::Quantity;
}
