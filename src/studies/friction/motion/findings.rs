//! What the study finds along a motion, as `results.json` holds it.

use serde::Serialize;

use crate::problems::{Fit, FrictionModel, Law};
use crate::studies::friction::facets_needed::FacetsNeeded;
use crate::studies::friction::race::BestSolver;

/// A scene or a recorded sequence under every model.
///
/// An error is how far one body's velocity after one step is from that on the Coulomb cone, when
/// both start from the same state. It is relative to the change of velocity that the contacts and
/// joints give that body in that step, or to its [`Self::typical_changes`] if that is more.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MotionErrors {
    /// The scene with its changes, or the sequence's folder.
    pub motion: String,
    /// The finding in a few sentences.
    pub headline: String,
    /// For each law and fit. A planar motion has none, since it takes no facets.
    pub recommendations: Vec<Recommendation>,
    /// What a reader of the result should know about the motion.
    pub warnings: Vec<String>,
    /// The steps that the motion has.
    pub steps: usize,
    /// Those that were solved on the Coulomb cone, and so could be measured.
    pub measured_steps: usize,
    /// Those of them in which a contact slides.
    pub sliding_steps: usize,
    /// Whether the states come from Coulomb's law, or may. The relaxed law leaves sliding contacts
    /// apart, so its states can show that a model is not enough, but not that it is.
    pub has_coulomb_states: bool,
    /// For each moving body, the median change of velocity that the contacts and joints give it in
    /// one step.
    pub typical_changes: Vec<f64>,
    /// How far a small push takes the bodies on the cone. A sequence has none.
    pub nudges: Vec<Nudge>,
    /// Under each law the cone comes first.
    pub models: Vec<ModelOnMotion>,
}

/// The fewest facets of one law and fit that follow a motion well enough.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Recommendation {
    /// The law.
    pub law: Law,
    /// The fit.
    pub fit: Fit,
    /// In JSON, its words.
    #[serde(serialize_with = "as_words")]
    pub facets_needed: FacetsNeeded,
    /// The count that is known to be enough, if there is one.
    pub facets: Option<u32>,
}

fn as_words<S: serde::Serializer>(needed: &FacetsNeeded, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(needed)
}

/// One model along the motion.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ModelOnMotion {
    /// The model.
    #[serde(flatten)]
    pub model: FrictionModel,
    /// The one of [`Self::turns`] that has the largest error.
    #[serde(flatten)]
    pub worst: TurnError,
    /// The pyramid as the motion has it, and then turned through the angle of one facet in equal
    /// steps. One more turn is the one that a finer search of the worst step finds. A cone has only
    /// the first.
    pub turns: Vec<TurnError>,
    /// Its free run, with the pyramid as the motion has it. A sequence has none.
    pub drift: Option<Drift>,
    /// The largest drift at any other of [`Self::turns`] that has an error.
    pub turned_drift: Option<Drift>,
    /// On a few of the motion's steps; `None` if no solver solved them in time.
    pub best: Option<BestSolver>,
}

/// One model along the motion, with every pyramid turned about its normal by one angle.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct TurnError {
    /// The angle in degrees, from tangent 1 towards tangent 2.
    pub turn: f64,
    /// The largest error of any body in any step; `None` if no step was solved.
    pub error: Option<f64>,
    /// The number of that step; `None` if the error is negligible.
    pub step: Option<u64>,
    /// That body, if the problems have rigid bodies.
    pub body: Option<String>,
    /// The median, over the steps in which a contact slides, of each step's largest error.
    pub median_error: Option<f64>,
    /// The measured steps that were not solved under this model.
    pub missing_steps: usize,
    /// Each step's number and its largest error.
    #[serde(skip)]
    pub(super) history: Vec<[f64; 2]>,
}

/// How far the bodies of a free run get from their places on the Coulomb cone.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Drift {
    /// The turn of the pyramids, in degrees.
    pub turn: f64,
    /// The largest distance of any body's centre at any time, in metres.
    pub distance: f64,
    /// That body; `None` if none moves away.
    pub body: Option<String>,
    /// That time, in seconds.
    pub time: f64,
    /// The largest distance of a body over the length of its path on the cone, or over its radius
    /// if that is more.
    pub share_of_path: f64,
    /// Whether the run was solved as far as the cone's. If not, the drift may be larger.
    pub is_complete: bool,
    /// Each body's largest distance.
    #[serde(skip)]
    pub(super) by_body: Vec<BodyDrift>,
    /// The time, and the largest distance then.
    #[serde(skip)]
    pub(super) history: Vec<[f64; 2]>,
}

/// One body's largest distance from its place on the cone.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BodyDrift {
    /// In metres.
    pub distance: f64,
    /// Over the length of its path, or over its radius if that is more.
    pub share_of_path: f64,
}

/// The motion on the Coulomb cone, after one push to every body in a random direction.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Nudge {
    /// The largest push that a body gets, in m/s.
    pub speed: f64,
    /// How far that speed would carry a body during the motion, in metres. Chaos takes it further.
    pub coasting_distance: f64,
    /// The largest over several seeds.
    pub drift: Drift,
}

impl Drift {
    /// The farthest of several runs, with the most that each body drifts in any of them.
    pub(super) fn largest_of(runs: &[Self]) -> Option<Self> {
        let farthest = runs
            .iter()
            .max_by(|one, other| one.distance.total_cmp(&other.distance))?;
        let mut largest = farthest.clone();
        for run in runs {
            largest.share_of_path = largest.share_of_path.max(run.share_of_path);
            largest.is_complete &= run.is_complete;
            for (most, body) in largest.by_body.iter_mut().zip(&run.by_body) {
                if body.distance > most.distance {
                    *most = *body;
                }
            }
        }
        Some(largest)
    }
}

impl ModelOnMotion {
    /// The larger of its drifts.
    pub(super) fn largest_drift(&self) -> Option<&Drift> {
        self.drifts()
            .max_by(|one, other| one.distance.total_cmp(&other.distance))
    }

    pub(super) fn drifts(&self) -> impl Iterator<Item = &Drift> {
        self.drift.iter().chain(&self.turned_drift)
    }
}
