//! `conebench friction`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use super::flags::real;
use crate::common::outputs::check_report_folder;
use crate::common::{Result, ensure};
use crate::dynamics::scene::Recipe;
use crate::harness::Bench;
use crate::harness::source::{Source, named_recipe};
use crate::solvers::Settings;
use crate::studies::friction::{Plan, answers, missing, study};

/// A pile small enough for every step to be solved exactly.
const DEFAULT_SCENE: (&str, [&str; 3]) = ("sphere-stack", ["bodies=12", "width=7.5", "duration=3"]);

#[derive(Args)]
pub(super) struct Friction {
    /// Files, folders of files or datasets [default: the built-in datasets]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<PathBuf>,
    /// The velocity error that a pyramid may have
    #[arg(long, value_name = "E", default_value = "0.01", value_parser = real, allow_hyphen_values = true)]
    target_error: f64,
    /// The facet counts to try
    #[arg(long, value_name = "K,…", default_value = "4,8,16,32,64,128", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(3..=4096))]
    facets: Vec<u32>,
    /// The seeded rotations of the tangent frames, besides the problem's own [default: 200 for one contact, down to 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..1000))]
    rotations: Option<u32>,
    /// The rotations' seed [default: 1]
    #[arg(long)]
    seed: Option<u64>,
    /// The most seconds for a solve; a point that needs more is missing
    #[arg(long, value_name = "SECONDS", default_value = "4", value_parser = real, allow_hyphen_values = true)]
    time_limit: f64,
    /// Solve this many points at once, each on one thread [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// The scene whose trajectories are compared [default: a pile of 12 spheres]
    #[arg(long)]
    scene: Option<String>,
    /// Change one of the scene's parameters; repeat the flag for more
    #[arg(long, value_name = "KEY=VALUE", requires = "scene")]
    set: Vec<String>,
    /// The folder for the report
    #[arg(long, value_name = "DIR", default_value = "conebench-friction")]
    out: PathBuf,
    /// Print results.json in place of the table
    #[arg(long)]
    json: bool,
}

impl Friction {
    pub fn run(mut self, _bench: &Bench, console: &Console) -> Result<Exit> {
        ensure!(
            (1e-5..f64::MAX).contains(&self.target_error),
            "--target-error must be at least 1e-5, below which errors are not resolved"
        );
        ensure!(
            self.seed.is_none() || self.rotations != Some(0),
            "--seed has no effect with --rotations 0; drop one"
        );
        let default = Settings::default();
        let settings = Settings {
            time_limit: Some(self.time_limit),
            threads: self.threads.unwrap_or(default.threads),
            ..default
        };
        settings.check()?;
        self.facets.sort_unstable();
        self.facets.dedup();
        let recipe = match &self.scene {
            Some(scene) => named_recipe(scene, console)?,
            None => Recipe::built_in(DEFAULT_SCENE.0)?,
        };
        let (scene, changes) = self.scene.map_or_else(
            || {
                (
                    DEFAULT_SCENE.0.to_owned(),
                    DEFAULT_SCENE.1.map(str::to_owned).into(),
                )
            },
            |scene| (scene, self.set),
        );
        let plan = Plan {
            facets: self.facets,
            rotations: self.rotations,
            seed: self.seed.unwrap_or(1),
            target_error: self.target_error,
            time_limit: self.time_limit,
            jobs: settings.threads,
            scene,
            changes,
        };
        let sources = Source::all(&self.problems, console)?;
        check_report_folder(&self.out, sources.iter().filter_map(Source::path))?;
        let (found, page) = study(&sources, plan, &recipe, &self.out, console)?;
        if self.json {
            console.print_json(&found)?;
        } else {
            let heading = format!(
                "Facets for a velocity error within {} in the worst of the tried frames",
                self.target_error
            );
            console.print(&format!(
                "{heading}\n{}{}\nReport: {}\n",
                answers(&found).text(),
                missing(&found),
                page.display()
            ))?;
        }
        Ok(Exit::Done)
    }
}
