//! What a figure declares about itself.

use super::plan::FigureSize;
use super::repetition::Repetition;
use super::runner::FigureRunner;
use super::section::FigureSection;
use crate::common::{Result, named_enum};

/// About what any figure takes under `--quick`, in seconds on two cores.
const QUICK_SECONDS: f64 = 1.0;

named_enum! {
    /// How much of a figure's experiment its paper gives.
    #[non_exhaustive]
    pub enum FigureOrigin {
        /// The paper gives the set-up and numbers.
        Reproduced = "reproduced",
        /// The experiment is rebuilt from a caption and claims.
        Reconstructed = "reconstructed",
        /// The paper makes the claim and shows no experiment.
        Extension = "our extension",
    }
}

/// One experiment of a paper.
pub(crate) struct PaperFigure {
    /// Its name on the command line, and that of its files.
    pub name: &'static str,
    /// The paper, and the place in it.
    pub source: &'static str,
    pub(super) origin: FigureOrigin,
    pub(super) repetition: Repetition,
    /// The time that all its passes take at the default size, on two cores.
    pub(super) default_seconds: f64,
    /// The same at the paper's size.
    pub(super) full_seconds: f64,
    /// Asks the runner for the runs, and puts their plots and claims in the section.
    pub(super) make: fn(&mut FigureRunner<'_>, &mut FigureSection<'_>) -> Result<()>,
}

impl PaperFigure {
    /// On two cores, without the user's solvers.
    pub(crate) fn expected_seconds(&self, size: FigureSize) -> f64 {
        match size {
            FigureSize::Quick => QUICK_SECONDS,
            FigureSize::Default => self.default_seconds,
            FigureSize::Full => self.full_seconds,
        }
    }
}
