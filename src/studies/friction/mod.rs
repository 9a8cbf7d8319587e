//! The friction study: how far a pyramid's motion is from the cone's, apart from any solver's error.

pub(crate) mod contact;
mod motions;
mod points;
mod report;

use std::path::{Path, PathBuf};

pub(crate) use points::Findings;
pub(crate) use report::{answers, missing};
use serde::Serialize;

use crate::charts::Page;
use crate::common::{Result, atomic, text};
use crate::dynamics::scene::Recipe;
use crate::harness::Observer;
use crate::harness::jobs::each;
use crate::harness::results::Provenance;
use crate::harness::source::Source;
use crate::problems::Fit;
use crate::solvers::Registry;

const FITS: [Fit; 2] = [Fit::Inner, Fit::Outer];

#[derive(Clone, Serialize)]
pub(crate) struct Plan {
    /// In rising order.
    pub facets: Vec<u32>,
    /// The seeded rotations of the tangent frames; `None` for as many as a problem's size allows.
    pub rotations: Option<u32>,
    pub seed: u64,
    pub target_error: f64,
    /// Seconds for each solve.
    pub time_limit: f64,
    /// Solves that go on at once.
    pub jobs: usize,
    /// The scene whose trajectories are compared, with its changes.
    pub scene: String,
    pub changes: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct Study {
    format: &'static str,
    version: u32,
    pub provenance: Provenance,
    pub plan: Plan,
    pub skipped: Vec<String>,
    pub problems: Vec<Findings>,
}

/// Runs the study, with the recipe of the plan's scene, and writes its report. Returns it with the page's path.
pub(crate) fn study(
    sources: &[Source],
    plan: Plan,
    recipe: &Recipe,
    folder: &Path,
    observer: &dyn Observer,
) -> Result<(Study, PathBuf)> {
    let registry = Registry::standard();
    recipe.scene(&plan.changes)?;
    let provenance = Provenance {
        jobs: plan.jobs,
        ..Provenance::here(1)
    };
    let mut study = Study {
        format: "conebench-friction",
        version: 1,
        provenance,
        plan,
        skipped: Vec::new(),
        problems: Vec::new(),
    };
    let total = sources.len() as u64 + 1;
    for (index, source) in sources.iter().enumerate() {
        observer.progress(index as u64, total, &source.name());
        match source.load(observer) {
            Ok(file) => study.problems.push(points::examine(
                &registry,
                source.name(),
                &file,
                &study.plan,
            )?),
            Err(error) => {
                observer.skip(&error);
                study
                    .skipped
                    .push(format!("{}: {}", source.name(), error.cause()));
            }
        }
    }
    observer.progress(total - 1, total, "single contacts and whole motions");
    let mut page = Page::new("Cone against pyramid");
    report::add_answers(&mut page, &study);
    contact::add_to(&mut page, &registry)?;
    motions::add_to(&mut page, &registry, recipe, &study.plan)?;
    report::add_problems(&mut page, &study);
    atomic::create_folder(folder)?;
    atomic::write(
        &folder.join("results.json"),
        text::readable_json(&study)?.as_bytes(),
    )?;
    page.write(folder).map(|path| (study, path))
}
