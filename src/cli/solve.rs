//! `conebench solve`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use super::flags::{ModelFlags, RunFlags};
use super::verify::{assessment_facts, fitted};
use crate::common::outputs::check_output;
use crate::common::words::{duration, scientific};
use crate::common::{Result, atomic};
use crate::harness::Bench;
use crate::harness::results::Subject;
use crate::harness::source::Source;
use crate::problems::Solution;
use crate::problems::formats::OutputFormat;
use crate::solvers::{Run, Settings, Status};

#[derive(Args)]
pub(super) struct Solve {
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

impl Solve {
    pub fn specs(&self) -> &[String] {
        std::slice::from_ref(&self.solver)
    }

    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let registry = bench.registry();
        let settings = self.limits.over(Settings::default())?;
        let mut contender = registry.contender_with(&self.solver, self.model.into())?;
        self.limits
            .check_used(self.model, std::slice::from_ref(&contender), console)?;
        let source = Source::one(&self.problem)?;
        if let Some(path) = &self.save {
            OutputFormat::of(path)?;
            check_output(path, source.path().into_iter().chain(self.guess.as_deref()))?;
        }
        let mut file = source.load(console)?;
        settings.measure.check(&file.problem)?;
        let guess = match &self.guess {
            Some(path) => Some(fitted(
                Solution::read_guess(path)?,
                path,
                &file.problem,
                console,
            )?),
            None => None,
        };
        let outcome = contender
            .run_from(
                &file.problem,
                guess.as_ref().map(|guess| guess.impulses.as_slice()),
                &settings,
            )
            .map_err(|error| error.in_file(self.guess.as_ref().unwrap_or(&self.problem)))?;
        let record = Subject::new(source.name(), &file).record(&outcome, &settings, 0);
        if let Some(path) = &self.save {
            let solution = Solution::new(outcome.impulses, Some(contender.model()));
            if OutputFormat::of(path)? == OutputFormat::Json {
                atomic::write(path, solution.to_json(&record)?.as_bytes())?;
            } else {
                file.solution = Some(solution);
                file.write(path)?;
            }
        }
        if self.json {
            console.print_json(&record)
        } else {
            console.print_facts(&facts(&record.run))
        }?;
        Ok(Exit::done_if(record.run.status == Status::Solved))
    }
}

fn facts(run: &Run) -> Vec<(&'static str, String)> {
    let mut facts = vec![
        ("solver", run.shown_label()),
        (
            "device",
            run.device
                .as_ref()
                .map(|device| {
                    format!(
                        "{}, {}; the upload took {}",
                        device.name,
                        device.precision,
                        duration(device.upload_seconds)
                    )
                })
                .unwrap_or_default(),
        ),
        ("model", run.model.to_string()),
        ("status", run.status.to_string()),
        ("reason", run.reason.clone().unwrap_or_default()),
    ];
    if !run.status.declined() {
        let [seconds, setup, judging] =
            [run.seconds, run.setup_seconds, run.judge_seconds].map(duration);
        facts.push((
            "iterations",
            format!("{} (each one {})", run.iterations, run.iteration_unit),
        ));
        facts.push((
            "time",
            format!("{seconds}, of which set-up {setup}; judging took another {judging}"),
        ));
        facts.extend(assessment_facts(&run.assessment, run.measure));
        facts.push((
            "last ‖Δγ‖",
            if run.increment.is_nan() {
                String::new()
            } else {
                scientific(run.increment)
            },
        ));
    }
    facts.extend(run.notes.iter().map(|note| ("note", note.clone())));
    facts
}
