//! `conebench solve`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit, Facts};
use super::flags::{ModelFlags, RunFlags};
use super::verify::assessment_facts;
use crate::commands::solve::Solve;
use crate::common::Result;
use crate::common::words::{duration, scientific};
use crate::harness::{Bench, Impulses};
use crate::solvers::{Run, Status};

#[derive(Args)]
pub(super) struct SolveArgs {
    /// A file or a dataset
    problem: PathBuf,
    /// The solver, as name:key=value,…
    #[arg(short, long, value_name = "SPEC", default_value = "auto")]
    solver: String,
    /// Start from the impulses in this JSON or FCLIB file
    #[arg(long, value_name = "FILE")]
    guess: Option<PathBuf>,
    /// Save the impulses as .json, or the problem with them as .hdf5
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: RunFlags,
    #[command(flatten)]
    model: ModelFlags,
}

impl SolveArgs {
    pub fn specs(&self) -> &[String] {
        std::slice::from_ref(&self.solver)
    }

    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let solve = Solve {
            guess: self.guess.map(Impulses::File),
            limits: self.limits.into(),
            model: self.model.into(),
            save: self.save,
            ..Solve::new(self.problem, &self.solver)
        };
        let record = solve.run(bench)?.record;
        if self.json {
            console.print_json(&record)?;
        } else {
            console.print_facts(&facts(&record.run))?;
        }
        Ok(Exit::done_if(record.run.status == Status::Solved))
    }
}

fn facts(run: &Run) -> Facts {
    let mut facts = vec![("solver", run.shown_label())];
    if let Some(device) = &run.device {
        let upload = duration(device.upload_seconds);
        let text = format!(
            "{}, {}; the upload took {upload}",
            device.name, device.precision
        );
        facts.push(("device", text));
    }
    facts.push(("model", run.model.to_string()));
    facts.push(("status", run.status.to_string()));
    facts.push(("reason", run.reason.clone().unwrap_or_default()));
    if !run.status.declined() {
        let iterations = format!("{} (each one {})", run.iterations, run.iteration_unit);
        facts.push(("iterations", iterations));
        let time = format!(
            "{}, of which set-up {}; judging took another {}",
            duration(run.seconds),
            duration(run.setup_seconds),
            duration(run.judge_seconds)
        );
        facts.push(("time", time));
        facts.extend(assessment_facts(&run.assessment, run.measure));
        if !run.increment.is_nan() {
            facts.push(("last ‖Δγ‖", scientific(run.increment)));
        }
    }
    for note in &run.notes {
        facts.push(("note", note.clone()));
    }
    facts
}
