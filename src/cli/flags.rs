//! The flags that commands share.

use clap::Args;

use super::Console;
use crate::common::{Result, ensure, text};
use crate::harness::{Limits, Observer};
use crate::problems::{Fit, Law, Measure, ModelFields};
use crate::solvers::{Contender, Settings};

const UNUSED_DEVICE: &str = "--device has no effect, since no solver here uses a graphics adapter; drop it, or use pgs-gpu or pgj-gpu";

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

impl ModelFlags {
    /// Refuses a `--fit` that applies to none of these models, since the user expects a pyramid.
    pub fn check_used(
        self,
        models: impl IntoIterator<Item = crate::problems::FrictionModel>,
    ) -> Result<()> {
        let used = self.fit.is_none() || models.into_iter().any(|model| model.facets().is_some());
        ensure!(used, "--fit applies to pyramids only; add --facets K");
        Ok(())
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

impl JudgeFlags {
    pub fn over(self, default: Settings) -> Result<Settings> {
        let settings = Settings {
            tolerance: self.tol.unwrap_or(default.tolerance),
            measure: self.measure.unwrap_or(default.measure),
            ..default
        };
        settings.check().map(|()| settings)
    }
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

impl RunFlags {
    /// Refuses these and the model's flags where they mean nothing to any of the solvers. A part of
    /// the model that every spec names for itself is only warned of, since the spec is meant to
    /// win.
    pub fn check_used(
        &self,
        model: ModelFlags,
        contenders: &[Contender],
        console: &Console,
    ) -> Result<()> {
        let models = || contenders.iter().map(Contender::model);
        model.check_used(models())?;
        self.check_device_used(contenders.iter().any(|contender| contender.may_use_device))?;
        if model
            .law
            .is_some_and(|law| models().all(|used| used.law() != law))
        {
            console.warn("--law has no effect, since every solver's spec names its own");
        }
        if model
            .facets
            .is_some_and(|facets| models().all(|used| used.facets().unwrap_or(0) != facets))
        {
            console.warn("--facets has no effect, since every solver's spec names its own");
        }
        if model.fit.is_some() && models().all(|used| used.fit() != model.fit) {
            console.warn("--fit has no effect, since every solver's spec names its own");
        }
        Ok(())
    }

    pub fn check_device_used(&self, is_used: bool) -> Result<()> {
        ensure!(is_used || self.machine.device.is_none(), "{UNUSED_DEVICE}");
        Ok(())
    }

    pub fn over(&self, default: Settings) -> Result<Settings> {
        self.machine.over(self.judge.over(Settings {
            max_iterations: self.max_iter.unwrap_or(default.max_iterations),
            time_limit: self.time_limit.or(default.time_limit),
            ..default
        })?)
    }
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

impl MachineFlags {
    /// For a command whose line may serve several baselines or sets of solvers.
    pub fn warn_of_unused_device(&self, is_used: bool, console: &Console) {
        if self.device.is_some() && !is_used {
            console.warn(UNUSED_DEVICE);
        }
    }

    pub fn over(&self, default: Settings) -> Result<Settings> {
        if self.device.is_some() {
            crate::gpu::choose(self.device.as_deref())?;
        }
        let settings = Settings {
            threads: self.threads.unwrap_or(default.threads),
            device: self.device.clone().or(default.device),
            ..default
        };
        settings.check().map(|()| settings)
    }
}

impl From<JudgeFlags> for Limits {
    fn from(flags: JudgeFlags) -> Self {
        Self {
            tolerance: flags.tol,
            measure: flags.measure,
            ..Self::default()
        }
    }
}

impl From<MachineFlags> for Limits {
    fn from(flags: MachineFlags) -> Self {
        Self {
            threads: flags.threads,
            device: flags.device,
            ..Self::default()
        }
    }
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

pub(super) fn real(word: &str) -> Result<f64, String> {
    // "1,000" could be one or a thousand.
    let number = if word.contains(',') {
        None
    } else {
        text::real(word)
    };
    number.ok_or_else(|| "give a number such as 0.5 or 1e-6".to_owned())
}

/// A whole number, also as 1e6.
pub(super) fn count(word: &str) -> Result<u64, String> {
    let from_real = || {
        real(word)
            .ok()
            .filter(|value| (0.0..1e19).contains(value) && value.fract() == 0.0)
    };
    let number = word
        .parse()
        .ok()
        .or_else(|| from_real().map(|value| value as u64));
    number.ok_or_else(|| "give a whole number of at least 0".to_owned())
}
