//! The friction study: how far a pyramid's motion is from the cone's, apart from any solver's
//! error.
//!
//! [`errors`] measures that on the user's problems. The page adds three experiments of its own: one
//! [`sliding_contact`], the [`onset`] of sliding on a slope, and whole [`motions`].

mod errors;
mod families;
mod findings;
mod motions;
mod onset;
mod plan;
mod problem_sections;
mod set_contacts;
mod sliding_contact;
mod study;
mod summary;
mod tangent_frames;
mod trajectory;

pub use families::FacetsNeeded;
pub use findings::{ErrorNorm, FacetingError, FrictionStudy, ProblemErrors};
pub(crate) use plan::FrictionPlan;
pub(crate) use study::{examine_problems, write_report};
