//! `conebench shrink`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use super::flags::{ModelFlags, RunFlags};
use crate::common::Result;
use crate::common::outputs::check_output;
use crate::harness::Bench;
use crate::harness::shrink::shrink;
use crate::harness::simulation::{as_note, noted_warning};
use crate::harness::source::Source;
use crate::problems::ProblemFile;
use crate::problems::formats::OutputFormat;
use crate::solvers::Settings;

#[derive(Args)]
#[command(after_help = "Every trial is a whole run, so a lower --max-iter makes it much quicker.")]
pub(super) struct Shrink {
    /// A file or a dataset that the solver fails on
    problem: PathBuf,
    /// The solver, as name:key=value,…
    #[arg(short, long, value_name = "SPEC")]
    solver: String,
    /// The file for the small problem: .hdf5 or .json
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: RunFlags,
    #[command(flatten)]
    model: ModelFlags,
}

impl Shrink {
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
        OutputFormat::of(&self.out)?;
        check_output(&self.out, source.path())?;
        let ProblemFile {
            problem: original,
            description: origin,
            ..
        } = source.load(console)?;
        settings.measure.check(&original)?;
        let small = shrink(&original, &mut contender, &settings, console)?;
        let summary = format!(
            "Blocks {:?} of the {} in {}. On the {}, with a tolerance of {:e} and at most {} iterations, {} ends as {}.",
            small.blocks,
            original.blocks().len(),
            source.name(),
            small.run.model,
            settings.tolerance,
            settings.max_iterations,
            small.run.label,
            small.run.status
        );
        let description = match noted_warning(&origin) {
            Some(warning) => format!("{summary} {}", as_note(&warning)),
            None => summary.clone(),
        };
        ProblemFile {
            description,
            ..small.problem.into()
        }
        .write(&self.out)?;
        if self.json {
            console.print_json(&serde_json::json!({ "blocks": small.blocks, "run": small.run }))
        } else {
            console.print(&format!("{summary}\n"))
        }?;
        Ok(Exit::Done)
    }
}
