//! What each measure divides ‖F‖ by.

use super::measure::{Measure, SiconosForm};
use crate::problems::slices::norm;
use crate::problems::{BlockPart, Problem};

/// The divisor of ‖F‖ on one problem.
#[derive(Clone, Copy)]
pub(super) enum Divisor {
    Fixed(f64),
    /// The largest of this, ‖γ‖ and ‖u‖.
    AtLeast(f64),
    /// The joints' error and that of the other blocks are divided apart, and then added.
    Split {
        contacts: f64,
        joints: f64,
    },
}

impl Divisor {
    pub fn new(problem: &Problem, measure: Measure) -> Self {
        let whole = norm(problem.free_velocities());
        match measure {
            Measure::Scaled | Measure::Natural => Self::Fixed(load(problem)),
            Measure::Faf => Self::Fixed(unless_tiny(whole)),
            Measure::Fclib => Self::Split {
                contacts: 1.0 + norm_over(problem, |part| !part.block.is_bilateral()).sqrt(),
                joints: 1.0 + norm_over(problem, |part| part.block.is_bilateral()),
            },
            Measure::FclibPooled => Self::Fixed(1.0 + whole.sqrt()),
            Measure::SiconosLocal => Self::AtLeast(whole),
            Measure::Siconos => match SiconosForm::of(problem) {
                SiconosForm::Local | SiconosForm::Mixed => Self::AtLeast(whole),
                // Siconos adds the error of Mv = Dγ + k, which is zero here: v is computed from γ.
                SiconosForm::Global => Self::AtLeast(0.0),
                SiconosForm::Lcp => Self::Fixed(unless_tiny(whole)),
            },
        }
    }

    /// The divisor for this answer.
    pub fn value(self, impulses: &[f64], velocities: &[f64]) -> f64 {
        match self {
            Self::Fixed(divisor) => divisor,
            Self::AtLeast(least) => unless_tiny(least.max(norm(impulses)).max(norm(velocities))),
            Self::Split { contacts, .. } => contacts,
        }
    }

    /// [`Self::value`], if it does not depend on the answer.
    pub fn fixed(self) -> Option<f64> {
        match self {
            Self::Fixed(divisor) => Some(divisor),
            Self::AtLeast(_) => None,
            Self::Split { contacts, .. } => Some(contacts),
        }
    }

    /// The joints' own divisor, if they have one.
    pub fn of_joints(self) -> Option<f64> {
        match self {
            Self::Fixed(_) | Self::AtLeast(_) => None,
            Self::Split { joints, .. } => Some(joints),
        }
    }
}

/// ‖r̃‖: r without the blocks that are at ease with no impulse, so that a wide open gap cannot hide
/// an error. If that is 0 it is ‖r‖, and if that is 0, 1.
fn load(problem: &Problem) -> f64 {
    let loaded = norm_over(problem, |part| part.is_loaded(problem.free_velocities()));
    if loaded > 0.0 {
        return loaded;
    }
    let whole = norm_over(problem, |_| true);
    if whole > 0.0 { whole } else { 1.0 }
}

/// The published measures skip a division by ε or less.
fn unless_tiny(divisor: f64) -> f64 {
    if divisor > f64::EPSILON { divisor } else { 1.0 }
}

/// ‖r‖ over the blocks that `counts` picks, in the coordinates where friction sets are round.
fn norm_over(problem: &Problem, counts: impl Fn(&BlockPart<'_>) -> bool) -> f64 {
    let mut counted = problem.free_velocities().to_vec();
    for part in problem.block_parts() {
        let free_velocities = &mut counted[part.rows.clone()];
        if !counts(&part) {
            free_velocities.fill(0.0);
        } else if part.block.has_friction_sets() {
            let stretched = part.set_contact().round.times(free_velocities, 1.0);
            free_velocities.copy_from_slice(&stretched);
        }
    }
    norm(&counted)
}
