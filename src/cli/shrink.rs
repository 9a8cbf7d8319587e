//! `conebench shrink`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use super::flags::{ModelFlags, RunFlags};
use crate::commands::shrink::Shrink;
use crate::common::Result;
use crate::harness::Bench;

#[derive(Args)]
#[command(after_help = "Every trial is a whole run, so a lower --max-iter makes it much quicker.")]
pub(super) struct ShrinkArgs {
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

impl ShrinkArgs {
    pub fn specs(&self) -> &[String] {
        std::slice::from_ref(&self.solver)
    }

    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let request = Shrink {
            limits: self.limits.into(),
            model: self.model.into(),
            out: Some(self.out),
            ..Shrink::new(self.problem, &self.solver)
        };
        let shrunk = request.run(bench)?;
        if self.json {
            console.print_json(&shrunk)?;
        } else {
            console.print(&format!("{}\n", shrunk.summary))?;
        }
        Ok(Exit::Done)
    }
}
