//! Each friction model's error along a whole motion.
//!
//! The [`reference`] is the motion on the Coulomb cone. [`step_errors`] solves each of its steps
//! again under every other model, and [`drift`] lets each model move the bodies on its own. The
//! [`recommendation`] rests on the worst of both.

mod body_speeds;
mod drift;
mod examination;
mod findings;
mod headline;
mod recommendation;
mod reference;
mod section;
mod step_errors;

pub(super) use examination::{examine_scene, examine_sequence};
pub use findings::{Drift, ModelOnMotion, MotionErrors, Nudge, Recommendation, TurnError};
pub(super) use section::add_sections;
