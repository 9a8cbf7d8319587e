//! `conebench explain`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use super::flags::{ModelFlags, RunFlags, count};
use crate::commands::explain::Explain;
use crate::common::Result;
use crate::harness::{Bench, Observer};

#[derive(Args)]
#[command(
    after_help = "The model defaults as in `verify`. Finding a reference and watching a solver may \
    each take 5 s unless --time-limit says otherwise."
)]
pub(super) struct ExplainArgs {
    /// A file or a dataset
    problem: PathBuf,

    /// The answer, as for `verify` [default: what the solver of -s finds]
    #[arg(required_unless_present = "solver")]
    solution: Option<PathBuf>,

    /// The solver to watch for blocks that keep switching [default: the one that saved the answer]
    #[arg(short, long, value_name = "SPEC")]
    solver: Option<String>,

    /// Watch it for N iterations from the answer [default: 100]
    #[arg(long, value_name = "N", value_parser = count)]
    watch: Option<u64>,

    /// The answer to compare with [default: the problem's own, or else one from `auto`]
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,

    /// List only the N worst blocks [default: 10 in a table, and all in JSON]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// Write a page to this folder, with a picture where the problem has geometry
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    limits: RunFlags,

    #[command(flatten)]
    model: ModelFlags,
}

impl ExplainArgs {
    /// `None` without `-s`, since the answer may name any solver.
    pub fn specs(&self) -> Option<&[String]> {
        self.solver.as_ref().map(std::slice::from_ref)
    }

    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let request = Explain {
            solution: self.solution.map(Into::into),
            solver: self.solver,
            watch: self.watch,
            reference: self.reference.map(Into::into),
            top: self.top,
            limits: self.limits.into(),
            model: self.model.into(),
            out: self.out,
            ..Explain::of_problem(self.problem)
        };
        let explanation = request.run(bench)?;
        if self.json {
            console.print_json(&explanation)?;
        } else {
            console.print(&explanation.text())?;
        }
        if let Some(page) = &explanation.page {
            console.remark(&format!("Report: {}", page.display()));
        }
        Ok(Exit::Done)
    }
}
