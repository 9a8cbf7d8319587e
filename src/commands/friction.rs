//! Measures how far friction pyramids are from the cone, and how many facets a motion or a problem
//! needs.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::common::outputs::check_report_folder;
use crate::common::{Result, ensure};
use crate::dynamics::Scene;
use crate::dynamics::scene::Recipe;
use crate::harness::datasets::{COULOMB_DATASETS, DEFAULT_DATASETS};
use crate::harness::source::{Source, named_recipe};
use crate::harness::{Bench, Input, Limits};
use crate::solvers::Settings;
use crate::studies::friction::{self, FrictionPlan};
pub use crate::studies::friction::{
    BestSolver, Drift, ErrorNorm, FacetingError, FacetsNeeded, FrictionStudy, ModelOnMotion,
    MotionErrors, Nudge, ProblemErrors, Recommendation, TurnError,
};

/// The facet counts that a pyramid may have.
const FACET_COUNTS: RangeInclusive<u32> = 3..=4096;
const MOST_ROTATIONS: u32 = 999;
/// Smaller errors are not resolved.
const LEAST_TARGET_ERROR: f64 = 1e-5;
const DEFAULT_SEED: u64 = 1;
/// A pile small enough for every step to be solved exactly.
const DEFAULT_SCENE: &str = "sphere-stack";
const DEFAULT_SCENE_CHANGES: [&str; 3] = ["bodies=12", "width=7.5", "duration=3"];

/// Each motion and problem on the cone and on pyramids, under both laws and in several sets of
/// tangent frames.
///
/// ```
/// use conebench::commands::friction::{FacetsNeeded, Friction};
/// use conebench::{Bench, Fit, Law, ProblemFile};
///
/// // One contact that slides at 45° to its tangents: between two edges of a square, and along an
/// // edge of an octagon.
/// let json = r#"{"N": [[1,0,0], [0,1,0], [0,0,1]], "r": [-1, 5, 5], "mu": 0.5}"#;
/// let mut friction = Friction::new([ProblemFile::parse(json)?]);
/// friction.facets = vec![4, 8];
/// friction.rotations = Some(0);
/// let study = friction.run(&Bench::default())?;
///
/// let needed = study.problems[0].facets_needed(Law::Coulomb, Fit::Inner, 0.01);
/// assert_eq!(needed, FacetsNeeded::Exactly(8));
/// # Ok::<(), conebench::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Friction {
    /// Problems, and sequences, which are studied as motions. With none and no scene, the plain
    /// built-in datasets and a small pile.
    pub problems: Vec<Input>,
    /// The velocity error that a pyramid may have; at least 1e-5.
    pub target_error: f64,
    /// The facet counts to try, each from 3 to 4096.
    pub facets: Vec<u32>,
    /// The turns of the tangent frames, besides their own; fewer than 1000. With `None`, 200 for a
    /// problem of one contact and 11 for a small motion, down to 2 for large ones.
    pub rotations: Option<u32>,
    /// The seed of a problem's rotations and of a scene's nudges. With `None`, 1.
    pub seed: Option<u64>,
    /// The most seconds for a solve. A point that needs more is missing.
    pub time_limit: f64,
    /// The points that are solved at once, each on one thread. With `None`, as many as there are
    /// cores.
    pub threads: Option<usize>,
    /// A scene whose whole motion is studied.
    pub scene: Option<String>,
    /// Changes to the parameters of [`Self::scene`], as `KEY=VALUE`.
    pub set: Vec<String>,
    /// The folder for `results.json` and the report. With `None`, nothing is written.
    pub out: Option<PathBuf>,
}

impl Default for Friction {
    /// The study of the plain built-in datasets.
    fn default() -> Self {
        Self {
            problems: Vec::new(),
            target_error: 0.01,
            facets: vec![4, 8, 16, 32, 64, 128],
            rotations: None,
            seed: None,
            time_limit: 4.0,
            threads: None,
            scene: None,
            set: Vec::new(),
            out: None,
        }
    }
}

impl Friction {
    /// The study of these problems.
    pub fn new(problems: impl IntoIterator<Item = impl Into<Input>>) -> Self {
        Self {
            problems: problems.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Does the study. It uses the built-in solvers, whichever ones the bench offers.
    pub fn run(&self, bench: &Bench) -> Result<FrictionStudy> {
        self.check()?;
        let plan = self.plan()?;
        let scene = self.scene_of(&plan, bench)?;
        let sources = self.sources(bench)?;
        if let Some(folder) = &self.out {
            check_report_folder(folder, sources.iter().filter_map(Source::path))?;
        }
        let mut study = friction::examine(bench, scene.as_ref(), &sources, plan)?;
        if let Some(folder) = &self.out {
            study.page = Some(friction::write_report(bench, &study, folder)?);
        }
        Ok(study)
    }

    fn has_no_input(&self) -> bool {
        self.problems.is_empty() && self.scene.is_none()
    }

    fn scene_of(&self, plan: &FrictionPlan, bench: &Bench) -> Result<Option<Scene>> {
        let recipe = match &self.scene {
            Some(scene) => named_recipe(scene, bench.observer())?,
            None if self.has_no_input() => Recipe::built_in(DEFAULT_SCENE)?,
            None => return Ok(None),
        };
        recipe.scene(&plan.changes).map(Some)
    }

    fn sources(&self, bench: &Bench) -> Result<Vec<Source>> {
        if self.has_no_input() {
            let datasets = DEFAULT_DATASETS.iter().chain(COULOMB_DATASETS);
            Ok(datasets.map(Source::Dataset).collect())
        } else if self.problems.is_empty() {
            Ok(Vec::new())
        } else {
            Source::all_of(&self.problems, bench.observer())
        }
    }

    fn check(&self) -> Result<()> {
        ensure!(
            (LEAST_TARGET_ERROR..f64::MAX).contains(&self.target_error),
            "--target-error must be at least {LEAST_TARGET_ERROR:e}, below which errors are not \
             resolved"
        );
        ensure!(
            self.seed.is_none() || self.rotations != Some(0) || self.scene.is_some(),
            "--seed has no effect with --rotations 0; drop one"
        );
        let are_valid = self.facets.iter().all(|count| FACET_COUNTS.contains(count));
        ensure!(
            are_valid && !self.facets.is_empty(),
            "--facets needs one or more counts from {} to {}",
            FACET_COUNTS.start(),
            FACET_COUNTS.end()
        );
        ensure!(
            self.rotations.is_none_or(|count| count <= MOST_ROTATIONS),
            "--rotations must be at most {MOST_ROTATIONS}"
        );
        ensure!(
            self.set.is_empty() || self.scene.is_some(),
            "--set changes a scene; name one with --scene"
        );
        Ok(())
    }

    fn plan(&self) -> Result<FrictionPlan> {
        let limits = Limits {
            time_limit: Some(self.time_limit),
            threads: self.threads,
            ..Limits::default()
        };
        let settings = limits.over(Settings::default())?;
        let mut facets = self.facets.clone();
        facets.sort_unstable();
        facets.dedup();
        let mut scene = self.scene.clone().unwrap_or_default();
        let mut changes = self.set.clone();
        if self.has_no_input() {
            DEFAULT_SCENE.clone_into(&mut scene);
            changes = DEFAULT_SCENE_CHANGES.map(str::to_owned).to_vec();
        }
        Ok(FrictionPlan {
            facets,
            rotations: self.rotations,
            seed: self.seed.unwrap_or(DEFAULT_SEED),
            target_error: self.target_error,
            time_limit: self.time_limit,
            jobs: settings.threads,
            scene,
            changes,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::cancelling::bench_cancelled_at;
    use crate::common::Error;
    use crate::problems::ProblemFile;

    fn one_contact() -> Friction {
        let json = r#"{"N": [[1,0,0], [0,1,0], [0,0,1]], "r": [-1, 5, 5], "mu": 0.5}"#;
        let mut friction = Friction::new([ProblemFile::parse(json).unwrap()]);
        friction.facets = vec![4];
        friction.rotations = Some(0);
        friction
    }

    #[test]
    fn a_bad_field_is_an_error() {
        let refuse = |change: fn(&mut Friction), words: &str| {
            let mut friction = one_contact();
            change(&mut friction);
            let message = friction.run(&Bench::default()).unwrap_err().to_string();
            assert!(message.contains(words), "{message}");
        };
        refuse(|friction| friction.facets.clear(), "--facets");
        refuse(|friction| friction.facets.push(0), "--facets");
        refuse(
            |friction| friction.rotations = Some(u32::MAX),
            "--rotations",
        );
        refuse(|friction| friction.target_error = f64::NAN, "at least 1e-5");
        refuse(|friction| friction.time_limit = 0.0, "time limit");
        refuse(|friction| friction.threads = Some(0), "threads");
        refuse(|friction| friction.set.push("steps=1".into()), "--scene");
    }

    #[test]
    fn a_cancelled_study_is_an_error_and_leaves_no_result() {
        // The problem is the first part, and the report's own experiments are the second.
        for part in [0, 1] {
            let bench = bench_cancelled_at(part);
            let folder = tempfile::tempdir().unwrap();
            let mut friction = one_contact();
            friction.out = Some(folder.path().into());

            assert!(matches!(friction.run(&bench), Err(Error::Cancelled)));
            assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        }
    }
}
