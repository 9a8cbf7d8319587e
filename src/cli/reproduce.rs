//! `conebench reproduce`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use super::flags::MachineFlags;
use crate::commands::reproduce::{FigureSize, Reproduce};
use crate::common::Result;
use crate::harness::Bench;

#[derive(Args)]
#[command(
    after_help = "A claim that does not hold is a finding, so the status is still 0. Runs are \
    kept in DIR/runs: repeat an interrupted command to go on, and delete that folder to start \
    afresh."
)]
pub(super) struct ReproduceArgs {
    /// Names from `conebench list` [default: all]
    #[arg(value_name = "FIGURE")]
    figures: Vec<String>,
    /// Use the papers' sizes
    #[arg(long)]
    full: bool,
    /// Cut each simulation to a few steps, to see that everything runs; their claims get no verdict
    #[arg(long, conflicts_with = "full")]
    quick: bool,
    /// Add a solver to the figures, under each figure's law if it names none and can solve that;
    /// repeat the flag for more
    #[arg(short, long = "solver", value_name = "SPEC")]
    solvers: Vec<String>,
    /// The folder for the report, which replaces an earlier one but keeps its runs
    #[arg(long, value_name = "DIR", default_value = "conebench-figures")]
    out: PathBuf,
    /// Print results.json in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: MachineFlags,
}

impl ReproduceArgs {
    pub fn specs(&self) -> &[String] {
        &self.solvers
    }

    fn size(&self) -> FigureSize {
        if self.full {
            FigureSize::Full
        } else if self.quick {
            FigureSize::Quick
        } else {
            FigureSize::Default
        }
    }

    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let size = self.size();
        let request = Reproduce {
            figures: self.figures,
            size,
            solvers: self.solvers,
            threads: self.machine.threads,
            device: self.machine.device,
            out: Some(self.out),
        };
        let reproduction = request.run(bench)?;
        if self.json {
            console.print_json(&reproduction)?;
        } else if let Some(page) = &reproduction.page {
            let verdicts = reproduction.text();
            console.print(&format!("{verdicts}\nReport: {}\n", page.display()))?;
        }
        Ok(Exit::Done)
    }
}
