//! `conebench simulate`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::console::{Console, Exit};
use super::flags::{ModelFlags, RunFlags, count};
use crate::common::outputs::{check_output, check_report_folder};
use crate::common::words::{duration, rounded, scientific};
use crate::common::{Result, ensure};
use crate::harness::Bench;
use crate::harness::Observer;
use crate::harness::simulation::{self, DEFAULT_SOLVER, Job, Summary};
use crate::harness::source::named_recipe;
use crate::kernels::with_threads;
use crate::problems::ModelFields;
use crate::problems::formats::OutputFormat;
use crate::solvers::Settings;

/// The flags that mean nothing unless the scene is stepped.
const RUN_FLAGS: [&str; 16] = [
    "set",
    "steps",
    "solver",
    "export",
    "export_every",
    "out",
    "json",
    "tol",
    "measure",
    "max_iter",
    "time_limit",
    "threads",
    "device",
    "law",
    "facets",
    "fit",
];

#[derive(Args)]
#[command(
    after_help = "--tol, --max-iter and --time-limit hold for each step. The scene sets the defaults of the first two."
)]
pub(super) struct Simulate {
    /// A built-in scene (see `list`) or a TOML file
    scene: String,
    /// Change one of the scene's parameters or settings; repeat the flag for more
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// The number of steps [default: the scene's]
    #[arg(long, value_name = "N", value_parser = count, allow_hyphen_values = true)]
    steps: Option<u64>,
    /// The solver, as name:key=value,… [default: pgs:order=colored]
    #[arg(short, long, value_name = "SPEC")]
    solver: Option<String>,
    /// Save the last step's problem, as .hdf5 or .json
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Save every Nth step's problem instead, with its number in the file's name
    #[arg(long, value_name = "N", requires = "export", value_parser = clap::value_parser!(u64).range(1..))]
    export_every: Option<u64>,
    /// Write tables, plots, pictures, an animation and VTK files to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the scene's TOML, to start one of your own from, and stop
    #[arg(long, conflicts_with_all = RUN_FLAGS)]
    print_recipe: bool,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: RunFlags,
    #[command(flatten)]
    model: ModelFlags,
}

impl Simulate {
    pub fn specs(&self) -> &[String] {
        self.solver.as_slice()
    }

    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let registry = bench.registry();
        let recipe = named_recipe(&self.scene, console)?;
        if self.print_recipe {
            return console.print(&recipe.text).map(|()| Exit::Done);
        }
        let mut scene = with_threads(self.limits.over(Settings::default())?.threads, || {
            recipe.scene(&self.set)
        })?;
        scene.steps = self.steps.unwrap_or(scene.steps);
        let scene_law = ModelFields {
            law: scene.law,
            ..ModelFields::default()
        };
        let spec = self.solver.as_deref().unwrap_or(DEFAULT_SOLVER);
        let mut contender =
            registry.contender_with(spec, ModelFields::from(self.model).or(scene_law))?;
        let settings = self.limits.over(scene.settings(&contender))?;
        self.limits
            .check_used(self.model, std::slice::from_ref(&contender), console)?;
        let (export, out) = (self.export.as_deref(), self.out.as_deref());
        out.map(|folder| check_report_folder(folder, [Path::new(&self.scene)]))
            .transpose()?;
        if let Some(path) = export {
            OutputFormat::of(path)?;
            let needed = self.export_every.unwrap_or(1);
            ensure!(
                needed <= scene.steps,
                "a run of {} steps has nothing to export; raise --steps to {needed}",
                scene.steps
            );
            // The export may go into the report's folder, which does not exist yet.
            if out.is_none() || path.parent() != out || path.exists() {
                check_output(path, [Path::new(&self.scene)])?;
            }
        }
        let job = Job {
            name: &self.scene,
            changes: &self.set,
            settings,
            export,
            export_every: self.export_every,
            out,
        };
        let (summary, page) = simulation::run(&job, scene, &mut contender, console)?;
        if self.json {
            console.print_json(&summary)?;
        } else {
            console.print_facts(&facts(&summary, page.as_deref()))?;
        }
        if summary.too_fast_steps > 0 {
            console.warn(&format!(
                "in {} steps a body outran the look-ahead, and may have passed through another; use a smaller step",
                summary.too_fast_steps
            ));
        }
        if let Some(failure) = &summary.failure {
            let saved = summary
                .failed_problem
                .as_ref()
                .map(|path| format!("; that step's problem is in {}", path.display()));
            console.remark(&format!(
                "error: the run stopped at {failure}{}",
                saved.unwrap_or_default()
            ));
        }
        Ok(Exit::done_if(summary.failure.is_none()))
    }
}

fn facts(summary: &Summary, page: Option<&Path>) -> Vec<(&'static str, String)> {
    let [seconds, solving, colliding] = [
        summary.seconds,
        summary.solve_seconds,
        summary.collision_seconds,
    ]
    .map(duration);
    let [last, deepest] =
        [summary.max_penetration, summary.max_penetration_over_run].map(scientific);
    vec![
        (
            "solver",
            format!(
                "{}, {}, at most {} iterations a step",
                summary.solver, summary.model, summary.max_iterations
            ),
        ),
        (
            "steps",
            format!("{}, to t = {} s", summary.steps, rounded(summary.time)),
        ),
        ("bodies", summary.bodies.to_string()),
        (
            "last step",
            format!(
                "{} contacts, {} bilateral rows, residual {}",
                summary.contacts,
                summary.bilateral_rows,
                scientific(summary.residual)
            ),
        ),
        (
            "all steps",
            format!(
                "largest residual {}{}",
                scientific(summary.max_residual),
                summary
                    .unsolved_steps
                    .map_or(String::new(), |count| format!(
                        "; {count} did not reach the tolerance"
                    ))
            ),
        ),
        (
            "penetration",
            format!("{last} at the end, {deepest} at most"),
        ),
        (
            "joint error",
            if summary.bilateral_rows == 0 {
                String::new()
            } else {
                format!("{} at most", scientific(summary.max_joint_error))
            },
        ),
        ("kinetic energy", scientific(summary.kinetic_energy)),
        (
            "time",
            format!("{seconds}: solver {solving}, collision {colliding}"),
        ),
        (
            "report",
            page.map(|path| path.display().to_string())
                .unwrap_or_default(),
        ),
    ]
}
