//! The settings that a caller may give in place of a command's defaults.

use super::bench::Observer;
use crate::common::{Result, ensure};
use crate::problems::{FrictionModel, Measure, ModelFields};
use crate::solvers::{Contender, Settings};

const UNUSED_DEVICE: &str = "--device has no effect, since no solver here uses a graphics \
    adapter; drop it, or use pgs-gpu, pgj-gpu or ansgs-gpu";

/// The parts of the [`Settings`] that a caller names. The others come from the command, or from its
/// scene or suite.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    /// The residual that counts as solved; 0 runs to a limit.
    pub tolerance: Option<f64>,
    /// How the residual is measured.
    pub measure: Option<Measure>,
    /// The most iterations of a run.
    pub max_iterations: Option<u64>,
    /// The most seconds of a run, solving and judging together.
    pub time_limit: Option<f64>,
    /// Threads for a solver. They never change its answer.
    pub threads: Option<usize>,
    /// The GPU solvers' adapter: its index, or a part of its name.
    pub device: Option<String>,
}

impl Limits {
    /// The default settings with these limits in their place. Fails if a limit makes no sense.
    pub(crate) fn over(&self, default: Settings) -> Result<Settings> {
        let settings = self.over_on_any_machine(default)?;
        self.check_device_exists()?;
        Ok(settings)
    }

    /// As [`Self::over`], for runs that may be done where there are other devices.
    pub(crate) fn over_on_any_machine(&self, default: Settings) -> Result<Settings> {
        let settings = Settings {
            tolerance: self.tolerance.unwrap_or(default.tolerance),
            measure: self.measure.unwrap_or(default.measure),
            max_iterations: self.max_iterations.unwrap_or(default.max_iterations),
            time_limit: self.time_limit.or(default.time_limit),
            threads: self.threads.unwrap_or(default.threads),
            device: self.device.clone().or(default.device),
            ..default
        };
        settings.check()?;
        Ok(settings)
    }

    /// Refuses a device that this machine lacks.
    pub(crate) fn check_device_exists(&self) -> Result<()> {
        if let Some(device) = &self.device {
            crate::gpu::choose(Some(device))?;
        }
        Ok(())
    }

    /// The flags that give these limits on the command line.
    pub(crate) fn as_flags(&self) -> Vec<String> {
        // Naming every field makes a new one a compile error here.
        let Self {
            tolerance,
            measure,
            max_iterations,
            time_limit,
            threads,
            device,
        } = self;
        let flags = [
            tolerance.map(|tolerance| format!("--tol={tolerance:e}")),
            measure.map(|measure| format!("--measure={measure}")),
            max_iterations.map(|iterations| format!("--max-iter={iterations}")),
            time_limit.map(|seconds| format!("--time-limit={seconds:e}")),
            threads.map(|threads| format!("--threads={threads}")),
            device.as_ref().map(|device| format!("--device={device}")),
        ];
        flags.into_iter().flatten().collect()
    }

    /// Refuses a device or a fit that means nothing to any of the solvers. A part of the model that
    /// every spec names for itself is only warned of, since the spec is meant to win.
    pub(crate) fn check_used(
        &self,
        shared: ModelFields,
        contenders: &[Contender],
        observer: &dyn Observer,
    ) -> Result<()> {
        let models: Vec<FrictionModel> = contenders.iter().map(Contender::model).collect();
        check_fit_used(shared, &models)?;
        let uses_device = contenders.iter().any(|solver| solver.may_use_device);
        self.check_device_used(uses_device)?;
        warn_of_overridden_model(shared, &models, observer);
        Ok(())
    }

    /// Refuses a device that no solver uses.
    pub(crate) fn check_device_used(&self, is_used: bool) -> Result<()> {
        ensure!(is_used || self.device.is_none(), "{UNUSED_DEVICE}");
        Ok(())
    }

    /// Only warns of such a device, for a command whose line may serve several sets of solvers.
    pub(crate) fn warn_of_unused_device(&self, is_used: bool, observer: &dyn Observer) {
        if self.device.is_some() && !is_used {
            observer.warn(UNUSED_DEVICE);
        }
    }
}

/// Refuses a fit that applies to none of these models, since the user expects a pyramid.
pub(crate) fn check_fit_used(shared: ModelFields, models: &[FrictionModel]) -> Result<()> {
    let has_pyramid = models.iter().any(|model| model.facets().is_some());
    ensure!(
        shared.fit.is_none() || has_pyramid,
        "--fit applies to pyramids only; add --facets K"
    );
    Ok(())
}

fn warn_of_overridden_model(
    shared: ModelFields,
    models: &[FrictionModel],
    observer: &dyn Observer,
) {
    let warn = |flag: &str| {
        observer.warn(&format!(
            "{flag} has no effect, since every solver's spec names its own"
        ));
    };
    if let Some(law) = shared.law
        && models.iter().all(|model| model.law() != law)
    {
        warn("--law");
    }
    if let Some(facets) = shared.facets
        && models
            .iter()
            .all(|model| model.facets().unwrap_or(0) != facets)
    {
        warn("--facets");
    }
    if shared.fit.is_some() && models.iter().all(|model| model.fit() != shared.fit) {
        warn("--fit");
    }
}
