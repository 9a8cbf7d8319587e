//! `conebench check`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use super::flags::{MachineFlags, real};
use crate::common::outputs::check_output;
use crate::common::{Error, Result, atomic, ensure, invalid};
use crate::harness::Bench;
use crate::harness::Observer;
use crate::harness::campaign::Suite;
use crate::harness::check::rerun::Rerun;
use crate::harness::check::{Thresholds, Verdict, compare, output};
use crate::harness::results::Results;
use crate::solvers::{External, Settings, Status};

#[derive(Args)]
pub(super) struct Check {
    /// The results.json to hold to
    baseline: PathBuf,
    /// The results.json to check [default: rerun what the baseline records]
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
    #[arg(long, value_name = "SHARE", default_value = "0.1", value_parser = real, help_heading = "Thresholds")]
    iteration_growth: f64,
    /// The share by which an unsolved run's residual may grow, at equal iterations
    #[arg(long, value_name = "SHARE", default_value = "0.1", value_parser = real, help_heading = "Thresholds")]
    residual_growth: f64,
    /// How far unique velocities may move, relative to the load [default: 1e-4, or 1000 tolerances if that is more]
    #[arg(long, value_name = "SHARE", value_parser = real, help_heading = "Thresholds")]
    velocity_change: Option<f64>,
    /// Gate times too, which needs three repeats on one machine
    #[arg(long, help_heading = "Thresholds")]
    time: bool,
    /// The share by which a median time may grow
    #[arg(long, value_name = "SHARE", default_value = "0.25", value_parser = real, requires = "time", help_heading = "Thresholds")]
    time_growth: f64,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Check {
    pub fn runs_solvers(&self) -> bool {
        self.results.is_none()
    }

    /// One command line may serve several baselines, so none of these is an error.
    fn warn_of_unused_flags(
        &self,
        baseline: &Results,
        typed: &[External],
        of_suite: &[External],
        console: &Console,
    ) {
        let has_run = |external: &External| {
            baseline
                .runs
                .iter()
                .any(|record| record.run.solver == external.name)
        };
        for External { name, .. } in typed.iter().filter(|external| !has_run(external)) {
            console.warn(&format!(
                "--external {name} has no effect, since the baseline has no run of it"
            ));
        }
        if self.suite.is_some() && !of_suite.iter().any(has_run) {
            console.warn("--suite has no effect, since the baseline has no run of an external solver that it defines");
        }
        let used_device = baseline
            .runs
            .iter()
            .any(|record| record.run.device.is_some());
        self.machine.warn_of_unused_device(used_device, console);
    }

    pub fn run(mut self, bench: &Bench, console: &Console) -> Result<Exit> {
        let mut registry = bench.registry().clone();
        let externals = bench.externals();
        self.baseline = Results::file_of(&self.baseline);
        self.results = self.results.as_deref().map(Results::file_of);
        let shares = [
            self.iteration_growth,
            self.residual_growth,
            self.velocity_change.unwrap_or(0.0),
            self.time_growth,
        ];
        ensure!(
            shares.iter().all(|share| *share >= 0.0),
            "a threshold must be at least 0"
        );
        let thresholds = Thresholds {
            iterations: shares[0],
            residual: shares[1],
            velocities: self.velocity_change,
            time: self.time.then_some(shares[3]),
        };
        let baseline = Results::read(&self.baseline)?;
        for path in self.junit.iter().chain(&self.markdown) {
            check_output(
                path,
                std::iter::once(self.baseline.as_path()).chain(self.results.as_deref()),
            )?;
        }
        // If this check ends in an error, an earlier one's verdict must not stand in for its own.
        for path in self
            .junit
            .iter()
            .chain(&self.markdown)
            .filter(|path| path.is_file())
        {
            std::fs::write(path, "").map_err(|error| Error::file(path, error))?;
        }
        ensure!(
            self.out
                .as_ref()
                .is_none_or(|folder| !folder.join("results.json").exists()),
            "--out holds another report; name a folder of its own"
        );
        self.out.as_deref().map(atomic::check_folder).transpose()?;
        let suite_externals = match &self.suite {
            Some(path) => Suite::read(path)?.externals()?,
            None => Vec::new(),
        };
        for external in &suite_externals {
            registry.add(external.method())?;
        }
        self.warn_of_unused_flags(&baseline, externals, &suite_externals, console);
        let threads = if self.time {
            baseline.provenance.threads
        } else {
            Settings::default().threads
        };
        let machine = self.machine.over(Settings {
            time_limit: self.time_limit,
            threads,
            ..Settings::default()
        })?;
        let current = match &self.results {
            Some(path) => Results::read(path)?.moved(path, &self.baseline),
            None => Rerun {
                baseline: &baseline,
                path: &self.baseline,
                registry: &registry,
                keeps_threads: self.time && machine.threads == threads,
                is_update: self.update,
                machine,
                observer: console,
            }
            .results(thresholds)?,
        };
        let pairs = compare(&baseline, &current, thresholds)?;
        let table = output::table(&pairs);
        let summary = output::summary(&pairs);
        let passed = output::passed(&pairs);
        let regressed = pairs
            .iter()
            .filter(|pair| pair.verdict == Verdict::Regressed);
        let newly_crashed = regressed
            .filter_map(|pair| pair.new.as_ref())
            .find(|new| new.run.status == Status::Crashed);
        if let Some(new) = newly_crashed.filter(|_| self.update) {
            let reason = new.run.reason.as_deref().unwrap_or_default();
            return Err(invalid!(
                "{} crashed on {} ({reason}), so the baseline is left as it is; mend that first",
                new.run.label,
                new.problem
            ));
        }
        let changed = !table.rows.is_empty();
        let mut text = if changed { table.text() } else { String::new() };
        for explanation in output::explanations(&pairs) {
            text += &format!("{explanation}\n");
        }
        text += &format!("{summary}\n");
        if let Some(path) = &self.junit {
            atomic::write(path, output::junit(&pairs).as_bytes())?;
        }
        if let Some(path) = &self.markdown {
            atomic::write(
                path,
                format!(
                    "**{summary}**\n\n{}",
                    if changed {
                        table.markdown()
                    } else {
                        String::new()
                    }
                )
                .as_bytes(),
            )?;
        }
        if let Some(folder) = self
            .out
            .or((changed && !self.update).then(|| "conebench-check".into()))
        {
            atomic::create_folder(&folder)?;
            text += &format!(
                "Report: {}\n",
                output::write_page(&pairs, &folder)?.display()
            );
        }
        if self.update {
            current.write(&self.baseline)?;
            text += &format!("Updated {}.\n", self.baseline.display());
        }
        if self.json {
            console.print_json(&serde_json::json!({ "format": "conebench-check", "version": 1, "passed": passed, "thresholds": thresholds, "runs": pairs }))?;
        } else {
            console.print(&text)?;
        }
        Ok(Exit::done_if(passed || self.update))
    }
}
