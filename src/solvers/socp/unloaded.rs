//! A problem that needs no impulse.
//!
//! Clarabel has no load to measure its errors by there. Beside a wide gap it returns impulses that are far from
//! zero, and the judge, which has no load either, may accept them.

use crate::problems::block::padded;
use crate::problems::friction::Friction;
use crate::problems::real::max_abs;
use crate::solvers::{Progress, Solve, Stop, Task};

/// What the projection leaves of a block's r, as a share of it, where that lies on the edge of needing an impulse.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

pub(super) struct Unloaded;

impl Unloaded {
    /// `None` unless γ = 0 solves the task to within rounding.
    pub fn of(task: &Task<'_>) -> Option<Self> {
        let friction = Friction::new(task.model);
        for (index, &block) in task.problem.blocks().iter().enumerate() {
            let free_velocity =
                padded(&task.problem.free_velocities()[task.problem.block_rows(index)]);
            let (error, _) =
                friction
                    .law_of(block)
                    .natural_map([0.0; 3], free_velocity, block.friction());
            // A huge μ shrinks the natural map of an approach to the size of rounding.
            let approaches = free_velocity[0] < 0.0;
            if approaches || max_abs(&error) > ROUNDING * max_abs(&free_velocity) {
                return None;
            }
        }
        Some(Self)
    }
}

impl Solve for Unloaded {
    fn advance(&mut self, _: u64) -> Progress {
        Progress::Ended {
            iterations: 0,
            stop: Stop::finished("no block needs an impulse"),
        }
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses.fill(0.0);
    }
}
