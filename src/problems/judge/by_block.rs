//! What the judge finds in each block on its own: its state, and its part of the error.

use super::assessment::judged_point;
use crate::common::named_enum;
use crate::problems::{Block, BlockPart, Bounds, ContactState, Laws, Problem};

named_enum! {
    /// What a block does, as the projection Π_K(mγ − û) shows it.
    #[non_exhaustive]
    pub enum BlockState {
        /// A contact or a unilateral row with no impulse.
        Open = "open",
        /// A contact within its friction set.
        Sticking = "sticking",
        /// A contact on the boundary of its friction set.
        Sliding = "sliding",
        /// A unilateral row that pushes.
        Closed = "closed",
        /// A bilateral row, which has no other state.
        Bilateral = "bilateral",
        /// A bounded row between its bounds.
        BetweenBounds = "between-bounds",
        /// A bounded row at its lower bound.
        AtLowerBound = "at-lower-bound",
        /// A bounded row at its upper bound.
        AtUpperBound = "at-upper-bound",
    }
}

pub(super) fn block_states(
    problem: &Problem,
    laws: &Laws,
    impulses: &[f64],
    velocities: &[f64],
) -> Vec<BlockState> {
    let mut states = Vec::with_capacity(problem.blocks().len());
    for part in problem.block_parts() {
        let point = judged_point(&part, impulses, velocities);
        states.push(match laws.constraint(&part).state(point) {
            Some(ContactState::Open) => BlockState::Open,
            Some(ContactState::Sticking) => BlockState::Sticking,
            Some(ContactState::Sliding) => BlockState::Sliding,
            None => {
                let unprojected = point.impulse[0] - point.velocity[0] / part.scale;
                row_state(problem, &part, unprojected)
            }
        });
    }
    states
}

/// The state of a block that is one row, from γ − u/m.
fn row_state(problem: &Problem, part: &BlockPart<'_>, unprojected: f64) -> BlockState {
    if let Some(Bounds { lower, upper }) = problem.bounds(part.index) {
        return if unprojected <= lower {
            BlockState::AtLowerBound
        } else if unprojected >= upper {
            BlockState::AtUpperBound
        } else {
            BlockState::BetweenBounds
        };
    }
    if part.block == Block::Bilateral {
        BlockState::Bilateral
    } else if unprojected > 0.0 {
        BlockState::Closed
    } else {
        BlockState::Open
    }
}
