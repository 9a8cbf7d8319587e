//! A problem that needs no impulse.
//!
//! Clarabel has no load to measure its errors by there. Beside a wide gap it returns impulses that
//! are far from zero, and the judge, which has no load either, may accept them.

use crate::problems::block::padded;
use crate::problems::slices::max_abs;
use crate::problems::{BlockVector, Constraint, Laws, PaddedLaw};
use crate::solvers::{Progress, Solve, Stop, Task};

/// What the projection leaves of a block's r, as a share of it, where that lies on the edge of
/// needing an impulse.
const PROJECTION_ROUNDING: f64 = 8.0 * f64::EPSILON;

/// Whether γ = 0 solves the task to within rounding.
pub(super) fn needs_no_impulse(task: &Task<'_>) -> bool {
    let laws = Laws::new(task.model);
    for part in task.problem.block_parts() {
        let velocity = part.of(task.problem.free_velocities());
        // A huge μ shrinks the natural map of an approach to the size of rounding.
        let approaches = velocity[0] < 0.0;
        let error = match laws.constraint(&part) {
            Constraint::Padded(PaddedLaw { law, mu }) => {
                BlockVector::from_slice(&law.natural_map([0.0; 3], padded(velocity), mu).error)
            }
            Constraint::Sets(sets) => sets
                .given()
                .natural_map(&vec![0.0; velocity.len()], velocity),
        };
        if approaches || max_abs(&error) > PROJECTION_ROUNDING * max_abs(velocity) {
            return false;
        }
    }
    true
}

/// Ends at once, with γ = 0.
pub(super) struct UnloadedSolve;

impl Solve for UnloadedSolve {
    fn advance(&mut self, _iterations: u64) -> Progress {
        Progress::Ended {
            iterations: 0,
            stop: Stop::finished("no block needs an impulse"),
        }
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses.fill(0.0);
    }
}
