//! `conebench convert`.

use std::path::PathBuf;

use clap::Args;

use super::console::{Console, Exit};
use crate::common::Result;
use crate::common::outputs::check_output;
use crate::common::text::real;
use crate::harness::Bench;
use crate::harness::Observer;
use crate::harness::source::Source;
use crate::problems::formats::OutputFormat;
use crate::problems::formats::market::{self, Coefficients};

#[derive(Args)]
pub(super) struct Convert {
    /// A file or a dataset; or N as a Matrix Market file, with --r and --mu
    problem: PathBuf,
    /// The file to write: .hdf5 for FCLIB, or .json
    output: PathBuf,
    /// Write N and r, FCLIB's local form, also for a matrix-free problem
    #[arg(long)]
    assemble: bool,
    /// The free velocities, as one column or row of numbers, contact by contact with the normal first
    #[arg(
        long = "r",
        value_name = "FILE",
        requires = "mu",
        help_heading = "Matrix Market"
    )]
    free_velocities: Option<PathBuf>,
    /// One friction coefficient for all contacts, or a file with one for each
    #[arg(
        long,
        value_name = "NUMBER|FILE",
        requires = "free_velocities",
        allow_negative_numbers = true,
        help_heading = "Matrix Market"
    )]
    mu: Option<PathBuf>,
    /// The rows of a contact [default: 3]
    #[arg(long, value_name = "2|3", requires = "mu", value_parser = clap::value_parser!(u8).range(2..=3), help_heading = "Matrix Market")]
    dimension: Option<u8>,
}

impl Convert {
    pub fn run(self, _bench: &Bench, console: &Console) -> Result<Exit> {
        let source = Source::one(&self.problem)?;
        OutputFormat::of(&self.output)?;
        check_output(
            &self.output,
            [
                source.path(),
                self.free_velocities.as_deref(),
                self.mu.as_deref(),
            ]
            .into_iter()
            .flatten(),
        )?;
        let mut file = match self.free_velocities.as_deref().zip(self.mu.as_deref()) {
            Some((free_velocities, mu)) => {
                let mu = real(&mu.to_string_lossy())
                    .map_or(Coefficients::File(mu), Coefficients::Shared);
                let file = market::read(
                    &self.problem,
                    free_velocities,
                    mu,
                    self.dimension.unwrap_or(3).into(),
                )?;
                file.warnings
                    .iter()
                    .for_each(|warning| console.warn(warning));
                file
            }
            None => source.load(console)?,
        };
        if self.assemble {
            file.problem = file.problem.to_assembled()?;
        }
        file.write(&self.output)?;
        Ok(Exit::Done)
    }
}
