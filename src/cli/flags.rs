//! The flags that commands share.

use std::ops::Range;

use clap::Args;

use crate::common::text;
use crate::harness::Limits;
use crate::problems::{Fit, Law, Measure, ModelFields};

/// The counts that may be written as real numbers. It ends at the last power of ten in a `u64`.
const REAL_COUNTS: Range<f64> = 0.0..1e19;

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Friction model, for every solver that names none")]
pub(super) struct ModelFlags {
    /// coulomb or relaxed
    #[arg(long)]
    law: Option<Law>,
    /// Use a pyramid with K facets; 0 is the cone
    #[arg(long, value_name = "K")]
    facets: Option<u32>,
    /// inner or outer: whether the pyramid's edges or its facets touch the cone
    #[arg(long)]
    fit: Option<Fit>,
}

impl From<ModelFlags> for ModelFields {
    fn from(ModelFlags { law, facets, fit }: ModelFlags) -> Self {
        Self { law, facets, fit }
    }
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Judging and limits")]
pub(super) struct JudgeFlags {
    /// The residual that counts as solved; 0 runs to a limit [default: 1e-8]
    #[arg(long, value_parser = real, allow_hyphen_values = true)]
    pub tol: Option<f64>,
    /// scaled; natural, which lacks its cross-check; or a published measure: faf, siconos, fclib
    /// [default: scaled]
    #[arg(long)]
    pub measure: Option<Measure>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Judging and limits")]
pub(super) struct RunFlags {
    #[command(flatten)]
    judge: JudgeFlags,
    /// The most iterations of a run [default: 100000]
    #[arg(long, value_name = "N", value_parser = count, allow_hyphen_values = true)]
    max_iter: Option<u64>,
    /// The most seconds of a run, solving and judging together
    #[arg(long, value_name = "SECONDS", value_parser = real, allow_hyphen_values = true)]
    time_limit: Option<f64>,
    #[command(flatten)]
    machine: MachineFlags,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Machine")]
pub(super) struct MachineFlags {
    /// Threads for a solver; they never change its answer [default: all cores]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    pub threads: Option<usize>,
    /// The GPU solvers' adapter: its number in `list`, or a part of its name [default: the best]
    #[arg(long, value_name = "ADAPTER")]
    pub device: Option<String>,
}

impl From<RunFlags> for Limits {
    fn from(flags: RunFlags) -> Self {
        Self {
            tolerance: flags.judge.tol,
            measure: flags.judge.measure,
            max_iterations: flags.max_iter,
            time_limit: flags.time_limit,
            threads: flags.machine.threads,
            device: flags.machine.device,
        }
    }
}

/// A real number. A comma is refused, since "1,000" could be one or a thousand.
pub(super) fn real(word: &str) -> Result<f64, String> {
    match text::real(word) {
        Some(number) if !word.contains(',') => Ok(number),
        _ => Err("give a number such as 0.5 or 1e-6".to_owned()),
    }
}

/// A whole number, also as 1e6.
pub(super) fn count(word: &str) -> Result<u64, String> {
    if let Ok(count) = word.parse() {
        return Ok(count);
    }
    match real(word) {
        Ok(number) if REAL_COUNTS.contains(&number) && number.fract() == 0.0 => Ok(number as u64),
        _ => Err("give a whole number of at least 0".to_owned()),
    }
}
