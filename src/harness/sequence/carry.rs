//! Where each step's solve starts, and how an answer gets from one step to the next.

use std::collections::HashMap;

use crate::common::named_enum;
use crate::problems::contact_geometry::ContactFrame;
use crate::problems::{BlockVector, Problem};

named_enum! {
    /// Where the solve of a sequence's step starts.
    #[non_exhaustive]
    pub enum Warm {
        /// From the same solver's answer to the step before, as in a simulator.
        Own = "own",
        /// From the guess that was stored with the step, the same for every solver.
        Recorded = "recorded",
        /// From zero.
        None = "none",
    }
}

/// One step's answer, by its blocks' keys.
pub(crate) struct CarriedImpulses(HashMap<String, CarriedImpulse>);

struct CarriedImpulse {
    impulse: BlockVector,
    frame: Option<ContactFrame>,
}

impl CarriedImpulses {
    /// There is one key for each of the problem's blocks.
    pub fn new(problem: &Problem, keys: &[String], impulses: &[f64]) -> Self {
        let mut by_key = HashMap::new();
        for (part, key) in problem.block_parts().zip(keys) {
            let carried = CarriedImpulse {
                impulse: BlockVector::from_slice(part.of(impulses)),
                frame: problem.contact_frame(part.index),
            };
            by_key.insert(key.clone(), carried);
        }
        Self(by_key)
    }

    /// The guess for a later step. A block that is new, or has other rows now, starts from zero.
    /// Between rigid bodies an impulse keeps its direction in the world, however its frame turns.
    pub fn guess(&self, problem: &Problem, keys: &[String]) -> Vec<f64> {
        let mut guess = vec![0.0; problem.rows()];
        for (part, key) in problem.block_parts().zip(keys) {
            let Some(carried) = self.0.get(key) else {
                continue;
            };
            if let Some(earlier) = &carried.frame
                && let Some(frame) = problem.contact_frame(part.index)
            {
                guess[part.rows].copy_from_slice(&frame.components_of(&carried.impulse, earlier));
            } else if carried.impulse.len() == part.rows.len() {
                guess[part.rows].copy_from_slice(&carried.impulse);
            }
        }
        guess
    }
}
