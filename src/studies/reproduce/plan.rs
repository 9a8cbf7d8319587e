//! What the user chooses for all the figures: their size, added solvers and the machine.

use crate::common::named_enum;
use crate::solvers::External;

named_enum! {
    /// How large the figures' experiments are.
    #[non_exhaustive]
    pub enum FigureSize {
        /// The default sizes, with every simulation cut to a few steps. Their claims get no
        /// verdict.
        Quick = "quick",
        /// Sizes at which all the figures take about a quarter of an hour on two cores.
        Default = "default",
        /// The papers' own.
        Full = "full",
    }
}

/// The choices that hold for every figure.
pub(crate) struct FigurePlan {
    pub size: FigureSize,
    /// The specs of the solvers that join each figure's own.
    pub user_solvers: Vec<String>,
    /// For one timed run, or for as many others side by side.
    pub threads: usize,
    /// The graphics adapter of the GPU solvers; `None` for the best.
    pub device: Option<String>,
}

impl FigurePlan {
    /// The command line that makes one of the figures.
    pub(super) fn command(&self, figure: &str, externals: &[External]) -> String {
        let mut words = vec![
            "conebench".to_owned(),
            "reproduce".to_owned(),
            figure.to_owned(),
        ];
        if self.size != FigureSize::Default {
            words.push(format!("--{}", self.size));
        }
        for external in externals {
            words.push("--external".to_owned());
            words.push(format!("{}={}", external.name, shell_line(&external.words)));
        }
        for spec in &self.user_solvers {
            words.push("-s".to_owned());
            words.push(spec.clone());
        }
        shell_line(&words)
    }
}

/// The words, quoted so that a shell splits them alike.
fn shell_line(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
