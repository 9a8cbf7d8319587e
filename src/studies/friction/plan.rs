//! What the friction study is to try.

use serde::Serialize;

use crate::common::Result;
use crate::problems::{Fit, FrictionModel, Law};

/// A relative error below this is not told from zero.
pub(super) const NEGLIGIBLE_ERROR: f64 = 1e-5;
/// Every model is tried under both laws.
pub(super) const LAWS: [Law; 2] = [Law::Coulomb, Law::Relaxed];
/// Every error rests on the answers on the cone, so they get this many times the time limit.
const REFERENCE_TIME_FACTOR: f64 = 10.0;
/// Each number of facets is tried with both fits.
pub(super) const FITS: [Fit; 2] = [Fit::Inner, Fit::Outer];
/// The pyramids that the page draws for one sliding contact, and for the onset of sliding.
pub(super) const DRAWN_FACETS: [u32; 3] = [4, 8, 16];

/// `plan` in `results.json`.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct FrictionPlan {
    /// In rising order.
    pub facets: Vec<u32>,
    /// The turns of the tangent frames, besides their own; `None` for as many as the size allows.
    pub rotations: Option<u32>,
    pub seed: u64,
    /// The velocity error that a pyramid may have.
    pub target_error: f64,
    /// Seconds for each solve.
    pub time_limit: f64,
    /// The solves that go on at once, each on one thread.
    pub jobs: usize,
    /// The scene whose motion is followed; empty if there is none.
    pub scene: String,
    /// The changes to its parameters, as `KEY=VALUE`.
    pub changes: Vec<String>,
}

impl FrictionPlan {
    /// Under each law its cone, and then its pyramids of each fit.
    pub(super) fn models(&self) -> Result<Vec<FrictionModel>> {
        let mut models = Vec::new();
        for law in LAWS {
            models.push(FrictionModel::cone(law));
            for fit in FITS {
                for &facets in &self.facets {
                    models.push(FrictionModel::pyramid(law, facets, fit)?);
                }
            }
        }
        Ok(models)
    }

    /// Seconds for each solve on a cone.
    pub(super) fn reference_time_limit(&self) -> f64 {
        REFERENCE_TIME_FACTOR * self.time_limit
    }

    /// The scene with its changes.
    pub(super) fn scene_title(&self) -> String {
        let mut words = vec![self.scene.as_str()];
        words.extend(self.changes.iter().map(String::as_str));
        words.join(" ")
    }
}
