//! `conebench reproduce`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use super::flags::MachineFlags;
use crate::common::words::counted;
use crate::common::{Result, atomic};
use crate::harness::lineup::contenders;
use crate::harness::{Bench, Observer};
use crate::problems::ModelFields;
use crate::solvers::Settings;
use crate::studies::reproduce::{Request, Size, find, reproduce};

#[derive(Args)]
#[command(
    after_help = "A claim that does not hold is a finding, so the status is still 0. Runs are kept in DIR/runs: \
                        repeat an interrupted command to go on, and delete that folder to start afresh."
)]
pub(super) struct Reproduce {
    /// Names from `conebench list` [default: all]
    #[arg(value_name = "FIGURE")]
    figures: Vec<String>,
    /// Use the papers' sizes
    #[arg(long)]
    full: bool,
    /// Cut each simulation to a few steps, to see that everything runs; their claims get no verdict
    #[arg(long, conflicts_with = "full")]
    quick: bool,
    /// Add a solver to the figures, under each figure's law if it names none and can solve that; repeat the flag for more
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

impl Reproduce {
    pub fn specs(&self) -> &[String] {
        &self.solvers
    }

    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let registry = bench.registry();
        let externals = bench.externals().to_vec();
        let mut may_use_device = false;
        if !self.solvers.is_empty() {
            let guests = contenders(registry, &self.solvers, ModelFields::default())?;
            may_use_device = guests.iter().any(|guest| guest.may_use_device);
        }
        self.machine.warn_of_unused_device(may_use_device, console);
        let request = Request {
            figures: find(&self.figures)?,
            size: match (self.full, self.quick) {
                (true, _) => Size::Full,
                (_, true) => Size::Quick,
                _ => Size::Default,
            },
            guests: self.solvers,
            externals,
            machine: self.machine.over(Settings::default())?,
        };
        atomic::check_folder(&self.out)?;
        let expected = match request.expected_seconds() {
            seconds @ ..90.0 => counted(seconds.ceil() as usize, "second"),
            seconds => counted((seconds / 60.0).round() as usize, "minute"),
        };
        console.remark(&format!(
            "Expected time for {}: about {expected} on two cores{}. Runs that {} already holds are not repeated.",
            counted(request.figures.len(), "figure"),
            if request.guests.is_empty() { "" } else { ", and more for your solvers" },
            self.out.join("runs").display()
        ));
        let (results, page) = reproduce(registry, &request, &self.out, console)?;
        if self.json {
            console.print_json(&results)?;
        } else {
            console.print(&format!(
                "{}\nReport: {}\n",
                results.verdicts().text(),
                page.display()
            ))?;
        }
        Ok(Exit::Done)
    }
}
