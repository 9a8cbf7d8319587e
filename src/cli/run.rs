//! `conebench run`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use super::flags::RunFlags;
use crate::common::outputs::check_report_folder;
use crate::common::words::counted;
use crate::common::{Result, atomic, ensure, text};
use crate::harness::Bench;
use crate::harness::Observer;
use crate::harness::campaign::suite::{Entrant, Suite};
use crate::harness::campaign::{Campaign, Shard, slurm};
use crate::harness::report::race;
use crate::harness::source::Source;
use crate::problems::ModelFields;
use crate::solvers::Settings;

/// Seconds for a run if neither the suite nor the command line says.
const TIME_LIMIT: f64 = 60.0;
const SHARDS: u64 = 16;

#[derive(Args)]
#[command(
    after_help = "Each run is stored as it ends, and the same command does only what is left. Flags win over the suite's limits."
)]
pub(super) struct Run {
    /// A TOML file of problems and solvers
    suite: PathBuf,
    /// The folder for the stored runs and the report
    #[arg(long, value_name = "DIR", default_value = "conebench-campaign")]
    out: PathBuf,
    /// Work on N problems at once, which disturbs timings
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: u16,
    /// The most memory for a run
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u64).range(1..))]
    memory_limit: Option<u64>,
    /// Do every Nth problem only. I counts from 1; 0 is the same as N
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<Shard>,
    /// Submit the shards as a Slurm job array, wait, and merge them
    #[arg(long, conflicts_with = "shard")]
    slurm: bool,
    /// Run this solver again although its runs are stored; repeat for more
    #[arg(long, value_name = "NAME")]
    redo: Vec<String>,
    /// Store the runs and write no report
    #[arg(long, conflicts_with_all = ["slurm", "json"])]
    no_report: bool,
    /// Print results.json in place of the tables
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: RunFlags,
}

fn shard(word: &str) -> Result<Shard, String> {
    let numbers = word.split_once('/').and_then(|(index, count)| {
        Some((index.parse::<usize>().ok()?, count.parse::<usize>().ok()?))
    });
    let valid = numbers.filter(|&(index, count)| count > 0 && index <= count);
    valid
        .map(|(index, count)| Shard {
            index: index.checked_sub(1).unwrap_or(count - 1),
            count,
        })
        .ok_or_else(|| "write I/N with I from 1 to N, such as 2/8".to_owned())
}

impl Run {
    /// `words` is the command line after the program's name, and `externals` are already in the registry.
    pub fn run(self, bench: &Bench, words: &[String], console: &Console) -> Result<Exit> {
        let mut registry = bench.registry().clone();
        let mut externals = bench.externals().to_vec();
        let suite = Suite::read(&self.suite)?;
        let typed_externals: Vec<String> = externals
            .iter()
            .map(|external| external.name.clone())
            .collect();
        for external in suite.externals()? {
            registry.add(external.method())?;
            externals.push(external);
        }
        // One thread by default, so that a login node and a compute node mean the same campaign.
        let default = Settings {
            time_limit: Some(TIME_LIMIT),
            history: true,
            threads: 1,
            ..Settings::default()
        };
        let campaign = Campaign {
            entrants: suite
                .entrants(&registry, &default, &|settings| self.limits.over(settings))?,
            sources: suite.sources(console)?,
            repeats: suite.repeats()?,
            externals,
            memory_limit_mib: self.memory_limit.or(suite.memory_limit_mib()?),
            folder: self.out.clone(),
            redo: self.redo.clone(),
        };
        for name in &self.redo {
            ensure!(
                campaign
                    .entrants
                    .iter()
                    .any(|entrant| entrant.name() == name),
                "--redo {name}: the suite has no such solver"
            );
        }
        for name in &typed_externals {
            if campaign
                .entrants
                .iter()
                .all(|entrant| entrant.name() != name)
            {
                console.warn(&format!(
                    "--external {name} has no effect, since the suite does not name it"
                ));
            }
        }
        let may_use_device = |entrant: &Entrant| {
            let contender =
                registry.contender_with(&entrant.spec, ModelFields::exactly(entrant.model));
            contender.is_ok_and(|contender| contender.may_use_device)
        };
        self.limits
            .check_device_used(campaign.entrants.iter().any(may_use_device))?;
        let (shards, mut options) = suite.slurm()?;
        check_report_folder(
            &self.out,
            campaign
                .sources
                .iter()
                .filter_map(Source::path)
                .chain([self.suite.as_path()]),
        )?;
        atomic::create_folder(&self.out)?;
        if self.slurm {
            let shards = shards.unwrap_or(SHARDS).min(campaign.sources.len() as u64);
            let threads = campaign
                .entrants
                .iter()
                .map(|entrant| entrant.settings.threads)
                .fold(1, usize::max);
            options.insert(
                0,
                format!("--cpus-per-task={}", threads * usize::from(self.jobs)),
            );
            console.remark(&format!(
                "Waiting for {}. If this is interrupted they go on, and the same command merges them.",
                counted(shards as usize, "Slurm task")
            ));
            // A task only stores its runs. This process merges and prints them.
            let task_words: Vec<String> = words
                .iter()
                .filter(|word| !["--slurm", "--json"].contains(&word.as_str()))
                .cloned()
                .collect();
            slurm::submit_and_wait(&task_words, shards, &options, &self.out)?;
        } else {
            let executed = campaign.execute(
                self.shard.unwrap_or(Shard { index: 0, count: 1 }),
                self.jobs.into(),
                console,
            )?;
            console.remark(&format!("{} done now.", counted(executed as usize, "run")));
        }
        if self.no_report {
            return Ok(Exit::Done);
        }
        let (results, missing) = campaign.merge(console)?;
        let page = race::write_page(&results, &self.out)?;
        if self.json {
            console.print(&text::read(&self.out.join("results.json"))?)?;
        } else {
            console.print(&format!(
                "{}Report: {}\n",
                race::text(&results),
                page.display()
            ))?;
        }
        if self.shard.is_some() && missing > 0 {
            console.remark(&format!(
                "The report lacks {} of other shards. Run without --shard to merge them.",
                counted(missing as usize, "run")
            ));
        }
        ensure!(
            missing == 0 || self.shard.is_some(),
            "{missing} runs are missing; see the logs in {}, and repeat the command",
            self.out.join("slurm").display()
        );
        Ok(Exit::Done)
    }
}
