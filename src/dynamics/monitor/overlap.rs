//! Bodies that sink into each other.

use super::warning::{LASTING_STEPS, Symptom, listed};
use crate::common::words::scientific;
use crate::dynamics::correction::Overlap;
use crate::dynamics::{Simulation, Step};

/// The shares are of the thinner free shape's half thickness. One step may be this deep: the
/// papers' own scenes reach 0.4 in an impact.
const DEEP_SHARE: f64 = 0.5;

/// An overlap may last, or be there from the start, up to this depth.
const LASTING_SHARE: f64 = 0.1;

#[derive(Default)]
pub(super) struct OverlapWatch {
    /// The steps in a row with an overlap that must not last.
    deep_steps: u64,
}

impl OverlapWatch {
    pub fn check(&mut self, simulation: &Simulation, step: &Step) -> Option<Symptom> {
        let number = step.statistics.step;
        if let Some(overlap) = simulation.initial_overlap
            && overlap.share > LASTING_SHARE
        {
            let remedy = "they were moved apart before the first step, so place them clear";
            return Some(symptom(simulation, overlap, number, "at the start", remedy));
        }

        let mut remaining = None;
        if step.statistics.penetration > LASTING_SHARE * simulation.detector.least_half_thickness {
            remaining = Overlap::worst(&simulation.world, &simulation.detector);
        }
        let is_lasting = |overlap: &Overlap| overlap.share > LASTING_SHARE && !overlap.is_compliant;
        if remaining.as_ref().is_some_and(is_lasting) {
            self.deep_steps += 1;
        } else {
            self.deep_steps = 0;
        }
        for overlap in step.balance.removed_overlap.into_iter().chain(remaining) {
            if overlap.share > DEEP_SHARE {
                let remedy = remedy(simulation, overlap);
                return Some(symptom(
                    simulation,
                    overlap,
                    number,
                    "after this step",
                    remedy,
                ));
            }
        }
        let overlap = remaining.filter(|_| self.deep_steps >= LASTING_STEPS)?;
        let first_step = number + 1 - self.deep_steps;
        let when = format!("after {LASTING_STEPS} steps of deep overlaps");
        Some(symptom(
            simulation,
            overlap,
            first_step,
            &when,
            remedy(simulation, overlap),
        ))
    }
}

fn remedy(simulation: &Simulation, overlap: Overlap) -> &'static str {
    if overlap.is_compliant {
        "raise the stiffness"
    } else if !simulation.integration.corrects_errors() {
        "use stabilization = \"split\" or a smaller step"
    } else {
        "see that they have room, and use a smaller step, a wider envelope or more iterations"
    }
}

fn symptom(
    simulation: &Simulation,
    overlap: Overlap,
    step: u64,
    when: &str,
    remedy: &str,
) -> Symptom {
    Symptom {
        step,
        bodies: overlap.bodies.to_vec(),
        account: format!(
            "{} overlap by {} m {when}, which is {:.0}% of the thinner one's thickness",
            listed(simulation, &overlap.bodies),
            scientific(overlap.depth),
            50.0 * overlap.share
        ),
        remedy: remedy.to_owned(),
    }
}
