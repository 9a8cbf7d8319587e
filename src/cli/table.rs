//! `conebench table`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use super::flags::real;
use super::viewing::ViewFlags;
use crate::commands::table::Tabulate;
use crate::common::Result;
use crate::harness::Bench;

#[derive(Args)]
pub(super) struct TableArgs {
    /// One or more results.json files
    #[arg(value_name = "RESULTS", required = true)]
    results: Vec<PathBuf>,

    /// Also write a .tex, .md or .csv file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Give only each solver's count of solved problems and its mean cost
    #[arg(long)]
    summary: bool,

    /// The most that a LaTeX table may take, in millimetres [default: 85, a column]
    #[arg(long, value_name = "MM", value_parser = real)]
    width: Option<f64>,

    #[command(flatten)]
    view: ViewFlags,
}

impl TableArgs {
    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let request = Tabulate {
            out: self.out,
            selection: self.view.selection(),
            renames: self.view.renames(),
            problems: self.view.problem,
            solvers: self.view.solver,
            cost: self.view.cost,
            style: self.view.style,
            summary: self.summary,
            width: self.width,
            ..Tabulate::new(self.results)
        };
        let tables = request.run(bench)?;
        console.print(&tables.text)?;
        console.note_all(&tables.remarks);
        Ok(Exit::Done)
    }
}
