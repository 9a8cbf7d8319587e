//! `conebench simulate`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit, Facts};
use super::flags::{ModelFlags, RunFlags, count};
use super::interrupt::interruptible;
use crate::commands::simulate::{Simulate, Simulated, SimulationSummary};
use crate::common::Result;
use crate::common::words::{duration, rounded, scientific};
use crate::harness::{Bench, Observer};

/// The flags that mean nothing unless the scene is stepped.
const RUN_FLAGS: [&str; 17] = [
    "set",
    "steps",
    "solver",
    "export",
    "export_every",
    "record",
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
    after_help = "--tol, --max-iter and --time-limit hold for each step. The scene sets the \
    defaults of the first two."
)]
pub(super) struct SimulateArgs {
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
    #[arg(long, value_name = "N", requires = "export")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    export_every: Option<u64>,
    /// Save every step's problem to this folder, as a sequence for `compare`
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,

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

impl SimulateArgs {
    pub fn specs(&self) -> &[String] {
        self.solver.as_slice()
    }

    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let defaults = Simulate::new(self.scene);
        let request = Simulate {
            set: self.set,
            steps: self.steps,
            solver: self.solver.unwrap_or(defaults.solver),
            limits: self.limits.into(),
            model: self.model.into(),
            export: self.export,
            export_every: self.export_every,
            record: self.record,
            out: self.out,
            // The working folder.
            failure_folder: Some(PathBuf::new()),
            ..defaults
        };
        if self.print_recipe {
            console.print(&request.recipe(bench)?)?;
            return Ok(Exit::Done);
        }

        let simulated = interruptible(bench, console, |bench| request.run(bench))?;
        if self.json {
            console.print_json(&simulated)?;
        } else {
            console.print_facts(&facts(&simulated))?;
        }
        let summary = &simulated.summary;
        if let Some(failure) = &summary.failure {
            let mut message = format!("error: the run stopped at {failure}");
            if let Some(path) = &summary.failed_problem {
                message += &format!("; that step's problem is in {}", path.display());
            }
            console.remark(&message);
        }
        Ok(Exit::done_if(summary.failure.is_none()))
    }
}

/// The lines of the text output, each with its label.
fn facts(simulated: &Simulated) -> Facts {
    let summary = &simulated.summary;
    let solver = format!(
        "{}, {}, at most {} iterations a step",
        summary.solver, summary.model, summary.max_iterations
    );
    let steps = format!("{}, to t = {} s", summary.steps, rounded(summary.time));
    let last_step = format!(
        "{} contacts, {} bilateral rows, residual {}",
        summary.contacts,
        summary.bilateral_rows,
        scientific(summary.residual)
    );
    let penetration = format!(
        "{} at the end, {} at most",
        scientific(summary.max_penetration),
        scientific(summary.max_penetration_over_run)
    );
    let mark = if summary.self_timed {
        " [self-timed]"
    } else {
        ""
    };
    let time = format!(
        "{}: solver {}{mark}, collision {}",
        duration(summary.seconds),
        duration(summary.solve_seconds),
        duration(summary.collision_seconds)
    );

    let mut facts = vec![
        ("solver", solver),
        ("steps", steps),
        ("bodies", summary.bodies.to_string()),
        ("last step", last_step),
        ("all steps", convergence_line(summary)),
        ("penetration", penetration),
    ];
    if summary.bilateral_rows > 0 {
        let error = scientific(summary.max_joint_error);
        facts.push(("joint error", format!("{error} at most")));
    }
    facts.push(("kinetic energy", scientific(summary.kinetic_energy)));
    if !summary.warnings.is_empty() {
        let kinds = summary
            .warnings
            .iter()
            .map(|warning| warning.kind.to_string());
        facts.push(("warnings", kinds.collect::<Vec<_>>().join(", ")));
    }
    facts.push(("time", time));
    if let Some(page) = &simulated.page {
        facts.push(("report", page.display().to_string()));
    }
    facts
}

fn convergence_line(summary: &SimulationSummary) -> String {
    let mut line = format!("largest residual {}", scientific(summary.max_residual));
    if let Some(unsolved) = summary.unsolved_steps {
        line += &format!("; {unsolved} did not reach the tolerance");
    }
    line
}
