//! Gates a change: compares results with a baseline.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::simulate::Simulate;
use crate::charts::Page;
use crate::common::outputs::check_output;
use crate::common::{Error, Result, atomic, ensure, invalid};
use crate::harness::campaign::Suite;
pub use crate::harness::check::{
    BodyDifference, Change, Finding, MotionComparison, Thresholds, Verdict,
};
use crate::harness::check::{
    DEFAULT_MOTION_TOLERANCE, MotionCheck, Rerun, RunPair, junit_xml, pair_runs, report,
};
use crate::harness::paths::folder_of;
use crate::harness::results::{FILE_NAME, Results};
use crate::harness::simulation::StoredSimulation;
use crate::harness::source::Source;
use crate::harness::{Bench, Input, Limits};
use crate::solvers::{External, Settings, Status};

const FORMAT: &str = "conebench-check";
const VERSION: u32 = 1;

/// Holds new results to a baseline, run by run, or a simulation's motion to an earlier one.
///
/// A rerun finds each problem by its recorded name. Give those in memory as [`Check::problems`].
///
/// ```
/// use conebench::Bench;
/// use conebench::commands::check::{Check, Verdict};
/// use conebench::commands::compare::Compare;
///
/// let bench = Bench::default();
/// let folder = tempfile::tempdir()?;
/// let mut compare = Compare::new(["forklift"], ["pgs"]);
/// compare.limits.max_iterations = Some(20);
/// compare.out = Some(folder.path().into());
/// compare.run(&bench)?;
///
/// let outcome = Check::new(folder.path()).run(&bench)?;
/// assert!(outcome.passed);
/// assert_eq!(outcome.runs[0].verdict, Verdict::Unchanged);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// The `results.json` or `simulation.json` to hold to, or its folder.
    pub baseline: PathBuf,
    /// The results to check. With `None`, what the baseline records is run again.
    pub results: Option<PathBuf>,
    /// Problems that a rerun takes wherever the baseline has their name.
    pub problems: Vec<Input>,
    /// Whether the new results become the baseline.
    pub update: bool,
    /// How much worse a run may get.
    pub thresholds: Thresholds,
    /// For simulations, the metres by which a point of a body may move: 1e-6 by default.
    pub tolerance: Option<f64>,
    /// A suite whose external solvers a rerun takes.
    pub suite: Option<PathBuf>,
    /// Seconds after which a rerun that hangs is ended.
    pub time_limit: Option<f64>,
    /// A rerun's threads. By default all cores, or the baseline's if times are gated.
    pub threads: Option<usize>,
    /// A rerun's graphics adapter.
    pub device: Option<String>,
    /// The folder for a page with the old and the new curves.
    pub out: Option<PathBuf>,
    /// The folder for that page if `out` is `None` and a run has changed, unless this is an update.
    pub out_if_changed: Option<PathBuf>,
    /// The file for JUnit XML.
    pub junit: Option<PathBuf>,
    /// The file for the table as Markdown.
    pub markdown: Option<PathBuf>,
}

/// What [`Check::run`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckOutcome {
    format: &'static str,
    version: u32,
    /// Whether no run has regressed or is undecided.
    pub passed: bool,
    /// The thresholds that applied.
    pub thresholds: Thresholds,
    /// The baseline's runs, and then those that it lacks.
    pub runs: Vec<CheckedRun>,
    /// For two simulations with trajectories of the same bodies, how far those lie apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub motion: Option<MotionComparison>,
    /// The page's `index.html`, if one was written.
    #[serde(skip)]
    pub page: Option<PathBuf>,
    #[serde(skip)]
    text: String,
}

/// One solver on one problem, held to its baseline.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckedRun {
    /// The problem's name.
    pub problem: String,
    /// The solver's label.
    pub label: String,
    /// The worst of the findings' verdicts.
    pub verdict: Verdict,
    /// Every difference beyond the thresholds.
    pub findings: Vec<Finding>,
}

impl CheckOutcome {
    /// The table and the summary that the command prints.
    pub fn text(&self) -> &str {
        &self.text
    }
}

impl Check {
    /// A rerun of this baseline under the default thresholds, which writes nothing.
    pub fn new(baseline: impl Into<PathBuf>) -> Self {
        Self {
            baseline: baseline.into(),
            results: None,
            problems: Vec::new(),
            update: false,
            thresholds: Thresholds::default(),
            tolerance: None,
            suite: None,
            time_limit: None,
            threads: None,
            device: None,
            out: None,
            out_if_changed: None,
            junit: None,
            markdown: None,
        }
    }

    /// A regression is no error: see [`CheckOutcome::passed`].
    pub fn run(&self, bench: &Bench) -> Result<CheckOutcome> {
        self.thresholds.check()?;
        if let Some(file) = StoredSimulation::file_at(&self.baseline) {
            return self.check_simulation(bench, &file);
        }
        let baseline_file = Results::file_of(&self.baseline);
        let results_file = self.results.as_deref().map(Results::file_of);
        let baseline = Results::read(&baseline_file)?;
        ensure!(
            self.tolerance.is_none(),
            "--tol applies only to simulations; results hold their own tolerances"
        );
        self.prepare_outputs(&baseline_file, results_file.as_deref())?;
        let current = match &results_file {
            Some(file) => {
                self.check_no_rerun_flags()?;
                Results::read(file)?
            }
            None => self.rerun(bench, &baseline, &baseline_file)?,
        };
        let pairs = pair_runs(&baseline, &current, self.thresholds)?;
        if self.update {
            check_no_new_crash(&pairs)?;
        }
        let page = self.write_outputs(&pairs, || report::page(&pairs))?;
        if self.update {
            current.write(&baseline_file)?;
        }
        Ok(self.outcome(&pairs, page))
    }

    /// The file that an update replaces.
    pub(crate) fn baseline_file(&self) -> PathBuf {
        StoredSimulation::file_at(&self.baseline)
            .unwrap_or_else(|| Results::file_of(&self.baseline))
    }

    fn outcome(&self, pairs: &[RunPair<'_>], page: Option<PathBuf>) -> CheckOutcome {
        CheckOutcome {
            format: FORMAT,
            version: VERSION,
            passed: report::passed(pairs),
            thresholds: self.thresholds,
            runs: pairs.iter().map(CheckedRun::of).collect(),
            motion: None,
            page,
            text: report::text(pairs),
        }
    }

    fn check_simulation(&self, bench: &Bench, baseline_file: &Path) -> Result<CheckOutcome> {
        let tolerance = self.tolerance.unwrap_or(DEFAULT_MOTION_TOLERANCE);
        ensure!(
            tolerance >= 0.0 && tolerance.is_finite(),
            "--tol must be a distance of at least 0"
        );
        ensure!(
            self.thresholds == Thresholds::default()
                && self.suite.is_none()
                && self.problems.is_empty(),
            "a simulation is gated by --tol alone; drop the other thresholds, the suite and the \
             problems"
        );
        let results_file = self
            .results
            .as_ref()
            .map(|path| StoredSimulation::file_at(path).unwrap_or_else(|| Results::file_of(path)));
        let baseline = StoredSimulation::read(baseline_file)?;
        self.prepare_outputs(baseline_file, results_file.as_deref())?;
        let mut current = match &results_file {
            Some(file) => {
                self.check_no_rerun_flags()?;
                StoredSimulation::read(file)?
            }
            None => Simulate::rerun(&baseline, self.rerun_limits(), bench)?,
        };
        if self.update
            && baseline.facts.failure.is_none()
            && let Some(failure) = &current.facts.failure
        {
            return Err(invalid!(
                "the simulation stopped at {failure}, so the baseline is left as it is; mend \
                 that first"
            ));
        }

        let motion = MotionCheck::new(&baseline, &current, tolerance);
        let pairs = [motion.pair()];
        let page = self.write_outputs(&pairs, || {
            let mut page = report::page(&pairs);
            motion.add_to(&mut page);
            page
        })?;
        if self.update {
            let json = current.json_in(folder_of(baseline_file))?;
            atomic::write(baseline_file, json.as_bytes())?;
        }
        let mut outcome = self.outcome(&pairs, page);
        outcome.text = format!("{}\n{}", motion.sentence(), outcome.text);
        outcome.motion = motion.comparison;
        Ok(outcome)
    }

    fn rerun_limits(&self) -> Limits {
        Limits {
            time_limit: self.time_limit,
            threads: self.threads,
            device: self.device.clone(),
            ..Limits::default()
        }
    }

    /// Fails before any work if an output cannot be written or would replace an input.
    fn prepare_outputs(&self, baseline: &Path, results: Option<&Path>) -> Result<()> {
        let files: Vec<&PathBuf> = self.junit.iter().chain(&self.markdown).collect();
        for file in &files {
            check_output(file, [baseline].into_iter().chain(results))?;
        }
        // If this check ends in an error, an earlier one's verdict must not stand in for its own.
        for file in files {
            if file.is_file() {
                std::fs::write(file, "").map_err(|error| Error::file(file, error))?;
            }
        }
        if let Some(folder) = &self.out {
            ensure!(
                !folder.join(FILE_NAME).exists() && StoredSimulation::file_at(folder).is_none(),
                "--out holds another report; name a folder of its own"
            );
            atomic::check_folder(folder)?;
        }
        Ok(())
    }

    fn check_no_rerun_flags(&self) -> Result<()> {
        let has_rerun_flag = self.suite.is_some()
            || !self.problems.is_empty()
            || self.time_limit.is_some()
            || self.threads.is_some()
            || self.device.is_some();
        ensure!(
            !has_rerun_flag,
            "a suite, problems, a time limit, threads and a device apply only to a rerun; drop \
             them, or the results"
        );
        Ok(())
    }

    fn rerun(&self, bench: &Bench, baseline: &Results, path: &Path) -> Result<Results> {
        let suite_externals = match &self.suite {
            Some(suite) => Suite::read(suite)?.externals()?,
            None => Vec::new(),
        };
        let suite_bench = bench.with_externals(&suite_externals)?;
        self.warn_of_unused_externals(bench, baseline, &suite_externals);
        let limits = self.rerun_limits();
        let uses_device = baseline
            .runs
            .iter()
            .any(|record| record.run.device.is_some());
        limits.warn_of_unused_device(uses_device, bench.observer());

        let gates_times = self.thresholds.time.is_some();
        let mut default = Settings::default();
        if gates_times {
            default.threads = baseline.provenance.threads;
        }
        let machine = limits.over(default)?;
        let rerun = Rerun {
            bench: &suite_bench,
            baseline,
            path,
            given: self
                .problems
                .iter()
                .map(Source::of)
                .collect::<Result<_>>()?,
            keeps_threads: gates_times && machine.threads == baseline.provenance.threads,
            is_update: self.update,
            machine,
        };
        rerun.results(self.thresholds)
    }

    /// One command line may serve several baselines, so none of these is an error.
    fn warn_of_unused_externals(&self, bench: &Bench, baseline: &Results, of_suite: &[External]) {
        let has_run = |external: &External| {
            baseline
                .runs
                .iter()
                .any(|record| record.run.solver == external.name)
        };
        for external in bench.externals() {
            if !has_run(external) {
                bench.observer().warn(&format!(
                    "--external {} has no effect, since the baseline has no run of it",
                    external.name
                ));
            }
        }
        if self.suite.is_some() && !of_suite.iter().any(has_run) {
            bench.observer().warn(
                "--suite has no effect, since the baseline has no run of an external solver that \
                 it defines",
            );
        }
    }

    /// Returns the page, if there is one.
    fn write_outputs(
        &self,
        pairs: &[RunPair<'_>],
        page: impl FnOnce() -> Page,
    ) -> Result<Option<PathBuf>> {
        if let Some(file) = &self.junit {
            atomic::write(file, junit_xml(pairs).as_bytes())?;
        }
        if let Some(file) = &self.markdown {
            atomic::write(file, report::markdown(pairs).as_bytes())?;
        }
        let mut folder = self.out.as_ref();
        if folder.is_none() && report::has_changes(pairs) && !self.update {
            folder = self.out_if_changed.as_ref();
        }
        let Some(folder) = folder else {
            return Ok(None);
        };
        atomic::create_folder(folder)?;
        Ok(Some(page().write(folder)?))
    }
}

impl CheckedRun {
    fn of(pair: &RunPair<'_>) -> Self {
        Self {
            problem: pair.problem.to_owned(),
            label: pair.label.to_owned(),
            verdict: pair.verdict(),
            findings: pair.findings.clone(),
        }
    }
}

/// A crash is more often a broken set-up than a result, so it never replaces a baseline's answer.
fn check_no_new_crash(pairs: &[RunPair<'_>]) -> Result<()> {
    for pair in pairs {
        if let Some(new) = &pair.new
            && new.run.status == Status::Crashed
            && pair.verdict() == Verdict::Regressed
        {
            return Err(invalid!(
                "{} crashed on {} ({}), so the baseline is left as it is; mend that first",
                new.run.label,
                new.problem,
                new.run.short_reason()
            ));
        }
    }
    Ok(())
}
