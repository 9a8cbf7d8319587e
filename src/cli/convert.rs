//! `conebench convert`.

use std::path::PathBuf;

use clap::Args;

use super::console::Exit;
use crate::commands::convert::{Convert, FrictionCoefficients};
use crate::common::Result;
use crate::common::text::real;
use crate::harness::Bench;

#[derive(Args)]
pub(super) struct ConvertArgs {
    /// A file or a dataset; or N as a Matrix Market file, with --r and --mu
    problem: PathBuf,
    /// The file to write: .json, or .hdf5, which is FCLIB where that can hold the problem
    output: PathBuf,
    /// Write N and r, FCLIB's local form, also for a matrix-free problem
    #[arg(long)]
    assemble: bool,
    /// The free velocities, as one column or row of numbers, contact by contact with the normal
    /// first
    #[arg(long = "r", value_name = "FILE", requires = "mu")]
    #[arg(help_heading = "Matrix Market")]
    free_velocities: Option<PathBuf>,
    /// One friction coefficient for all contacts, or a file with one for each
    #[arg(long, value_name = "NUMBER|FILE", requires = "free_velocities")]
    #[arg(allow_negative_numbers = true, help_heading = "Matrix Market")]
    mu: Option<PathBuf>,
    /// The rows of a contact [default: 3]
    #[arg(long, value_name = "2|3", requires = "mu")]
    #[arg(value_parser = clap::value_parser!(u8).range(2..=3), help_heading = "Matrix Market")]
    dimension: Option<u8>,
}

impl ConvertArgs {
    pub fn run(self, bench: &Bench) -> Result<Exit> {
        let request = Convert {
            assemble: self.assemble,
            free_velocities: self.free_velocities,
            mu: self.mu.map(number_or_file),
            dimension: self.dimension.map(usize::from),
            ..Convert::new(self.problem, self.output)
        };
        request.run(bench)?;
        Ok(Exit::Done)
    }
}

/// What reads as a number is one, even if a file has that name.
fn number_or_file(argument: PathBuf) -> FrictionCoefficients {
    match real(&argument.to_string_lossy()) {
        Some(mu) => FrictionCoefficients::Shared(mu),
        None => FrictionCoefficients::File(argument),
    }
}
