//! `conebench convert`.

use std::path::PathBuf;

use clap::Args;

use super::flags::check_output;
use super::{Console, Exit};
use crate::harness::source::Source;
use crate::problems::Result;
use crate::problems::formats::OutputFormat;

#[derive(Args)]
pub(super) struct Convert {
    /// A file or a dataset
    problem: PathBuf,
    /// The file to write: .hdf5 for FCLIB, or .json
    output: PathBuf,
    /// Write N and r, FCLIB's local form, also for a matrix-free problem
    #[arg(long)]
    assemble: bool,
}

impl Convert {
    pub fn run(self, console: &Console) -> Result<Exit> {
        let source = Source::one(&self.problem)?;
        OutputFormat::of(&self.output)?;
        check_output(&self.output, source.path())?;
        let mut file = source.load(console)?;
        if self.assemble {
            file.problem = file.problem.to_assembled()?;
        }
        file.write(&self.output)?;
        Ok(Exit::Done)
    }
}
