//! Makes the papers' figures, and tests their claims.

use std::path::PathBuf;

use crate::common::words::counted;
use crate::common::{Result, atomic};
use crate::harness::executor::store;
use crate::harness::{Bench, Limits, lineup};
use crate::problems::ModelFields;
use crate::solvers::Settings;
pub use crate::studies::reproduce::{
    CheckedClaim, CheckedReading, ClaimVerdict, CountedWork, FigureOrigin, FigureSize,
    FigureSummary, Reproduction,
};
use crate::studies::reproduce::{FigurePlan, PaperFigure, figures_named, reproduce};

/// A longer expected time is told in minutes.
const MOST_SECONDS_TOLD: f64 = 90.0;

/// The papers' experiments, each with a verdict on its claims.
///
/// ```
/// use conebench::Bench;
/// use conebench::commands::reproduce::{ClaimVerdict, FigureSize, Reproduce};
///
/// let mut reproduce = Reproduce::new(["ellipse"]);
/// reproduce.size = FigureSize::Quick;
/// let reproduction = reproduce.run(&Bench::default())?;
///
/// assert_eq!(reproduction.figures[0].source, "Hart & Anitescu, Figures 1 and 2");
/// assert!(reproduction.figures[0].failures.is_empty());
/// // A few steps show that everything runs, and are too few for a verdict.
/// assert_eq!(reproduction.claims[0].verdict, ClaimVerdict::Untestable);
/// # Ok::<(), conebench::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reproduce {
    /// Names from `conebench list`. With none, all the figures.
    pub figures: Vec<String>,
    /// How large the experiments are.
    pub size: FigureSize,
    /// Specs of solvers that join the figures' own, and change no verdict. Each takes a figure's
    /// law if it names none and can solve that.
    pub solvers: Vec<String>,
    /// The threads of a timed run, and the number of others that go on at once. With `None`, all
    /// cores.
    pub threads: Option<usize>,
    /// The GPU solvers' adapter: its index, or a part of its name. With `None`, the best.
    pub device: Option<String>,
    /// The folder for `results.json`, the report and the stored runs. With `None`, nothing is
    /// written.
    pub out: Option<PathBuf>,
}

impl Default for Reproduce {
    /// All the figures at their default size.
    fn default() -> Self {
        Self {
            figures: Vec::new(),
            size: FigureSize::Default,
            solvers: Vec::new(),
            threads: None,
            device: None,
            out: None,
        }
    }
}

impl Reproduce {
    /// These figures at their default size.
    pub fn new(figures: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            figures: figures.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Makes the figures. A claim that does not hold is a finding, and no error.
    ///
    /// Each run is stored in [`Self::out`] as it ends, so a call that was cancelled goes on from
    /// there when it is repeated. See [`Bench::with_worker`] for which benches share stored runs.
    pub fn run(&self, bench: &Bench) -> Result<Reproduction> {
        let limits = Limits {
            threads: self.threads,
            device: self.device.clone(),
            ..Limits::default()
        };
        self.check_solvers(bench, &limits)?;
        let figures = figures_named(&self.figures)?;
        let settings = limits.over(Settings::default())?;
        if let Some(folder) = &self.out {
            atomic::check_folder(folder)?;
        }
        bench.observer().remark(&self.expected_time(&figures));

        let plan = FigurePlan {
            size: self.size,
            user_solvers: self.solvers.clone(),
            threads: settings.threads,
            device: settings.device,
        };
        reproduce(bench, &figures, &plan, self.out.as_deref())
    }

    /// Refuses a bad spec, and warns of a device that no added solver uses.
    fn check_solvers(&self, bench: &Bench, limits: &Limits) -> Result<()> {
        let mut uses_device = false;
        if !self.solvers.is_empty() {
            let solvers =
                lineup::contenders(bench.registry(), &self.solvers, ModelFields::default())?;
            uses_device = solvers.iter().any(|solver| solver.may_use_device);
        }
        limits.warn_of_unused_device(uses_device, bench.observer());
        Ok(())
    }

    /// Tells the user how long the wait will be.
    fn expected_time(&self, figures: &[&PaperFigure]) -> String {
        let seconds: f64 = figures
            .iter()
            .map(|figure| figure.expected_seconds(self.size))
            .sum();
        let time = if seconds < MOST_SECONDS_TOLD {
            counted(seconds.ceil() as usize, "second")
        } else {
            counted((seconds / 60.0).round() as usize, "minute")
        };
        let figures = counted(figures.len(), "figure");
        let mut text = format!("Expected time for {figures}: about {time} on two cores");
        if !self.solvers.is_empty() {
            text += ", and more for your solvers";
        }
        text += ".";
        if let Some(folder) = &self.out {
            let stored_runs = folder.join(store::FOLDER_NAME);
            text += &format!(
                " Runs that {} already holds are not repeated.",
                stored_runs.display()
            );
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::cancelling::bench_cancelled_at;
    use crate::common::Error;

    #[test]
    fn a_cancelled_figure_is_an_error_and_leaves_no_result() {
        for figure in ["ellipse", "redundancy"] {
            let bench = bench_cancelled_at(0);
            let folder = tempfile::tempdir().unwrap();
            let mut reproduce = Reproduce::new([figure]);
            reproduce.out = Some(folder.path().into());

            assert!(
                matches!(reproduce.run(&bench), Err(Error::Cancelled)),
                "{figure}"
            );
            assert_eq!(folder.path().read_dir().unwrap().count(), 0, "{figure}");
        }
    }
}
