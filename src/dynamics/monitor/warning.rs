//! A way in which a simulation cannot be trusted.

use serde::Serialize;

use crate::common::named_enum;
use crate::common::words::rounded;
use crate::dynamics::Simulation;

/// A fault that is harmless for a moment is reported once it has lasted this many steps.
pub(super) const LASTING_STEPS: u64 = 20;

named_enum! {
    /// What a [`SimulationWarning`] is about.
    #[non_exhaustive]
    pub enum WarningKind {
        /// The bodies gained more energy than forces, motors and driven bodies gave them.
        Energy = "energy",
        /// A joint came apart, or went beyond its limit.
        JointError = "joint-error",
        /// Two bodies overlapped deeply, or for long.
        Penetration = "penetration",
        /// A body passed through another, or was too fast for that to be ruled out.
        Tunnelling = "tunnelling",
        /// A body with a contact or a joint turned too far in one step.
        Rotation = "rotation",
        /// The solver's answers were far from the solutions of their steps.
        Unconverged = "unconverged",
    }
}

/// One way in which a run cannot be trusted. A run has at most one of each kind.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SimulationWarning {
    /// What went wrong.
    pub kind: WarningKind,
    /// The first step at which it did, from 1.
    pub step: u64,
    /// The simulated seconds at the end of that step.
    pub time: f64,
    /// The names of the bodies at fault. A body without one has an empty name.
    pub bodies: Vec<String>,
    /// Their numbers in `bodies.csv`. The ground is 0.
    pub body_numbers: Vec<usize>,
    /// All of this in words, and what to change.
    pub message: String,
}

/// What one check has found.
pub(super) struct Symptom {
    /// Where it began.
    pub step: u64,
    /// Indices into the world's bodies.
    pub bodies: Vec<usize>,
    /// What happened, in a clause that names the bodies.
    pub account: String,
    /// What to change.
    pub remedy: String,
}

impl Symptom {
    pub fn into_warning(self, kind: WarningKind, simulation: &Simulation) -> SimulationWarning {
        let world = &simulation.world;
        let time = self.step as f64 * simulation.step_size();
        let name = |&index: &usize| world.prototype(&world.bodies[index]).name.clone();
        let message = format!(
            "{kind} at step {} (t = {} s): {}; {}",
            self.step,
            rounded(time),
            self.account,
            self.remedy
        );
        SimulationWarning {
            kind,
            step: self.step,
            time,
            bodies: self.bodies.iter().map(name).collect(),
            body_numbers: self.bodies,
            message,
        }
    }
}

/// As in: "crate" (body 1) and body 2.
pub(super) fn listed(simulation: &Simulation, bodies: &[usize]) -> String {
    let labels = bodies.iter().map(|&index| simulation.world.label_of(index));
    labels.collect::<Vec<_>>().join(" and ")
}
