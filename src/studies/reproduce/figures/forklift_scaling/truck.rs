//! What the paper states of its trucks and their solver.

use crate::studies::reproduce::trial::Trial;

/// With the step length of §4.1.
pub(super) const PGJ: &str = "pgj:omega=0.2";
pub(super) const STEPS: u32 = 100;
/// In each time step: the paper's usual number, and the one that it tries for more precision.
pub(super) const SWEEPS: u32 = 20;
pub(super) const MORE_SWEEPS: u32 = 80;

/// On two runners the pallet makes 14 contacts a truck, near the paper's 12. The four more of a
/// third runner would make PGJ diverge at the paper's ω.
pub(super) fn truck_trial(spec: &str, trucks: u32, steps: u32) -> Trial {
    Trial::new("forklift", spec)
        .set("trucks", trucks)
        .set("steps", steps)
        .set("runners", 2)
}
