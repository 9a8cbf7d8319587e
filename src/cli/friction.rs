//! `conebench friction`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use super::flags::real;
use crate::commands::friction::Friction;
use crate::common::Result;
use crate::harness::Bench;

#[derive(Args)]
pub(super) struct FrictionArgs {
    /// Files, folders of files, datasets or recorded sequences [default, without --scene: the plain
    /// datasets and a small pile]
    #[arg(value_name = "PROBLEM")]
    problems: Vec<PathBuf>,
    /// The velocity error that a pyramid may have
    #[arg(long, value_name = "E", default_value_t = Friction::default().target_error)]
    #[arg(value_parser = real, allow_hyphen_values = true)]
    target_error: f64,
    /// The facet counts to try
    #[arg(
        long,
        value_name = "K,…",
        default_value = "4,8,16,32,64,128",
        value_delimiter = ','
    )]
    #[arg(value_parser = clap::value_parser!(u32).range(3..=4096))]
    facets: Vec<u32>,
    /// The turns of the tangent frames, besides their own [default: 200 for one contact and 11 for
    /// a small motion, down to 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..1000))]
    rotations: Option<u32>,
    /// The seed of a problem's rotations and a scene's nudges [default: 1]
    #[arg(long)]
    seed: Option<u64>,
    /// The most seconds for a solve; a point that needs more is missing
    #[arg(long, value_name = "SECONDS", default_value_t = Friction::default().time_limit)]
    #[arg(value_parser = real, allow_hyphen_values = true)]
    time_limit: f64,
    /// Solve this many points at once, each on one thread [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// A scene whose whole motion is studied
    #[arg(long)]
    scene: Option<String>,
    /// Change one of the scene's parameters; repeat the flag for more
    #[arg(long, value_name = "KEY=VALUE", requires = "scene")]
    set: Vec<String>,
    /// The folder for the report
    #[arg(long, value_name = "DIR", default_value = "conebench-friction")]
    out: PathBuf,
    /// Print results.json in place of the table
    #[arg(long)]
    json: bool,
}

impl FrictionArgs {
    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let request = Friction {
            problems: self.problems.into_iter().map(Into::into).collect(),
            target_error: self.target_error,
            facets: self.facets,
            rotations: self.rotations,
            seed: self.seed,
            time_limit: self.time_limit,
            threads: self.threads,
            scene: self.scene,
            set: self.set,
            out: Some(self.out),
        };
        let study = request.run(bench)?;
        if self.json {
            console.print_json(&study)?;
        } else if let Some(page) = &study.page {
            console.print(&format!("{}Report: {}\n", study.text(), page.display()))?;
        }
        Ok(Exit::Done)
    }
}
