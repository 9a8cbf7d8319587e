//! The friction study: how far a pyramid's motion is from the cone's, apart from any solver's
//! error, and at what cost.
//!
//! [`motion`] measures that along a scene or a sequence, and [`errors`] on single problems. The
//! page adds three experiments of its own: one [`sliding_contact`], the [`onset`] of sliding on a
//! slope, and a [`thrown_block`].

mod cells;
mod cost_figure;
mod errors;
mod facets_needed;
mod families;
mod findings;
mod motion;
mod onset;
mod plan;
mod problem_sections;
mod race;
mod set_contacts;
mod sliding_contact;
mod slip;
mod study;
mod summary;
mod tangent_frames;
mod thrown_block;
mod trajectory;

pub use facets_needed::FacetsNeeded;
pub use findings::{ErrorNorm, FacetingError, FrictionStudy, ProblemErrors};
pub use motion::{Drift, ModelOnMotion, MotionErrors, Nudge, Recommendation, TurnError};
pub(crate) use plan::FrictionPlan;
pub use race::BestSolver;
pub(crate) use study::{examine, write_report};
