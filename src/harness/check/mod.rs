//! The regression gate: what has changed between two sets of results.
//!
//! `pairing` matches each run of the baseline with its new one, `rules` and `timing` say how the
//! two differ, and `rerun` makes the new runs where none are given. `motion` holds one simulation
//! to another.

mod curves;
mod ending;
mod finding;
mod junit;
mod motion;
mod pairing;
pub(crate) mod report;
mod rerun;
mod restate;
mod rules;
mod timing;

pub use finding::{Change, Finding, Thresholds, Verdict};
pub(crate) use junit::junit_xml;
pub use motion::{BodyDifference, MotionComparison};
pub(crate) use motion::{DEFAULT_MOTION_TOLERANCE, MotionCheck};
pub(crate) use pairing::{RunPair, pair_runs};
pub(crate) use rerun::Rerun;
