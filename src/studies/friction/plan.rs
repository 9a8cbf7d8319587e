//! What the friction study is to try.

use serde::Serialize;

use crate::problems::Fit;

/// Each number of facets is tried with both fits.
pub(super) const FITS: [Fit; 2] = [Fit::Inner, Fit::Outer];
/// The pyramids that the page draws for one sliding contact, and for the onset of sliding.
pub(super) const DRAWN_FACETS: [u32; 3] = [4, 8, 16];

/// `plan` in `results.json`.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct FrictionPlan {
    /// In rising order.
    pub facets: Vec<u32>,
    /// The seeded rotations of the tangent frames; `None` for as many as a problem's size allows.
    pub rotations: Option<u32>,
    pub seed: u64,
    /// The velocity error that a pyramid may have.
    pub target_error: f64,
    /// Seconds for each solve.
    pub time_limit: f64,
    /// The solves that go on at once, each on one thread.
    pub jobs: usize,
    /// The scene whose trajectories are compared.
    pub scene: String,
    /// The changes to its parameters, as `KEY=VALUE`.
    pub changes: Vec<String>,
}
