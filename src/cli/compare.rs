//! `conebench compare`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use super::flags::{ModelFlags, RunFlags};
use crate::common::outputs::check_report_folder;
use crate::common::{Result, atomic};
use crate::harness::source::Source;
use crate::harness::{Bench, Observer};
use crate::harness::{compare, lineup, report};
use crate::solvers::Settings;

/// Seconds for each run, so that a folder of hard problems ends.
const TIME_LIMIT: f64 = 10.0;
/// The same with no problem and no solver named, so that the whole job takes under a minute.
const BARE_TIME_LIMIT: f64 = 1.0;

#[derive(Args)]
#[command(
    after_help = "Each run may take 10 s unless --time-limit says otherwise; 1 s if no problem and no solver is named."
)]
pub(super) struct Compare {
    /// Files, folders of files or datasets [default: the built-in datasets]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<PathBuf>,
    /// A solver, as name:key=value,…; repeat the flag for more [default: a line-up of every family]
    #[arg(short, long = "solver", value_name = "SPEC")]
    solvers: Vec<String>,
    /// Run each solver N times, and report the median time and its range
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// The folder for the report
    #[arg(long, value_name = "DIR", default_value = "conebench-report")]
    out: PathBuf,
    /// Print results.json in place of the tables
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: RunFlags,
    #[command(flatten)]
    model: ModelFlags,
}

impl Compare {
    /// `None` for the default line-up, which has every solver.
    pub fn specs(&self) -> Option<&[String]> {
        (!self.solvers.is_empty()).then_some(&self.solvers)
    }

    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let registry = bench.registry();
        let bare = self.problems.is_empty() && self.solvers.is_empty();
        let time_limit = Some(if bare { BARE_TIME_LIMIT } else { TIME_LIMIT });
        let settings = self.limits.over(Settings {
            time_limit,
            history: true,
            ..Settings::default()
        })?;
        let sources = Source::all(&self.problems, console)?;
        let mut contenders = lineup::contenders(registry, &self.solvers, self.model.into())?;
        self.limits.check_used(self.model, &contenders, console)?;
        check_report_folder(&self.out, sources.iter().filter_map(Source::path))?;
        let results = compare::race(
            &sources,
            &mut contenders,
            &settings,
            self.repeats,
            &self.out,
            console,
        )?;
        if results.runs.is_empty() {
            return Ok(Exit::BadInput);
        }
        atomic::create_folder(&self.out)?;
        results.write(&self.out.join("results.json"))?;
        let page = report::race::write_page(&results, &self.out)?;
        if self.json {
            console.print_json(&results)?;
            console.remark(&format!("Report: {}", page.display()));
        } else {
            console.print(&format!(
                "{}Report: {}\n",
                report::race::text(&results),
                page.display()
            ))?;
        }
        Ok(Exit::Done)
    }
}
