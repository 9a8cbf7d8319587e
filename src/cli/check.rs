//! `conebench check`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use super::flags::{MachineFlags, real};
use crate::commands::check::{Check, Thresholds};
use crate::common::Result;
use crate::harness::Bench;

#[derive(Args)]
pub(super) struct CheckArgs {
    /// The results.json or simulation.json to hold to
    baseline: PathBuf,
    /// The one to check [default: rerun what the baseline records]
    #[arg(conflicts_with_all = ["threads", "device"])]
    results: Option<PathBuf>,
    /// Make the new results the baseline
    #[arg(long)]
    update: bool,
    /// Take the external solvers of this suite
    #[arg(long, value_name = "FILE", conflicts_with = "results")]
    suite: Option<PathBuf>,
    /// End a rerun that hangs after this long
    #[arg(long, value_name = "SECONDS", value_parser = real, conflicts_with = "results")]
    time_limit: Option<f64>,
    /// Draw old and new curves here [default: conebench-check, if anything has changed]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write the table as Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// The share by which iterations to the tolerance may grow
    #[arg(long, value_name = "SHARE", help_heading = "Thresholds")]
    #[arg(default_value_t = Thresholds::default().iterations, value_parser = real)]
    iteration_growth: f64,
    /// The share by which an unsolved run's residual may grow, at equal iterations
    #[arg(long, value_name = "SHARE", help_heading = "Thresholds")]
    #[arg(default_value_t = Thresholds::default().residual, value_parser = real)]
    residual_growth: f64,
    /// How far unique velocities may move, relative to the load [default: 1e-4, or 1000 tolerances
    /// if that is more]
    #[arg(long, value_name = "SHARE", help_heading = "Thresholds")]
    #[arg(value_parser = real)]
    velocity_change: Option<f64>,
    /// For simulations: how far a point of a body may move [default: 1e-6]
    #[arg(
        long,
        visible_alias = "tolerance",
        value_name = "METRES",
        help_heading = "Thresholds"
    )]
    #[arg(value_parser = real, allow_hyphen_values = true)]
    tol: Option<f64>,
    /// Gate times too, which needs three repeats on one machine
    #[arg(long, help_heading = "Thresholds")]
    time: bool,
    /// The share by which a median time may grow
    #[arg(long, value_name = "SHARE", help_heading = "Thresholds")]
    #[arg(default_value = "0.25", value_parser = real, requires = "time")]
    time_growth: f64,
    #[command(flatten)]
    machine: MachineFlags,
}

impl CheckArgs {
    pub fn runs_solvers(&self) -> bool {
        self.results.is_none()
    }

    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let check = Check {
            baseline: self.baseline,
            results: self.results,
            problems: Vec::new(),
            update: self.update,
            thresholds: Thresholds {
                iterations: self.iteration_growth,
                residual: self.residual_growth,
                velocities: self.velocity_change,
                time: self.time.then_some(self.time_growth),
            },
            tolerance: self.tol,
            suite: self.suite,
            time_limit: self.time_limit,
            threads: self.machine.threads,
            device: self.machine.device,
            out: self.out,
            out_if_changed: Some("conebench-check".into()),
            junit: self.junit,
            markdown: self.markdown,
        };
        let outcome = check.run(bench)?;
        if self.json {
            console.print_json(&outcome)?;
        } else {
            let mut text = outcome.text().to_owned();
            if let Some(page) = &outcome.page {
                text += &format!("Report: {}\n", page.display());
            }
            if check.update {
                text += &format!("Updated {}.\n", check.baseline_file().display());
            }
            console.print(&text)?;
        }
        Ok(Exit::done_if(outcome.passed || check.update))
    }
}
