//! `pgs-gpu` and `pgj-gpu`: the sweeps of `pgs:order=colored` and `pgj` on a graphics adapter.

use std::sync::Arc;

use super::projected::read_relaxation;
use super::{
    Details, Device, Method, Options, Progress, Settings, Solve, Solver, Started, Status, Stop,
    Task,
};
use crate::common::Result;
use crate::gpu::{self, Buffers, Context, Plan, Precision, Schedule, Session};
use crate::kernels::{REFRESH_PERIOD, Relaxation};
use crate::problems::{FrictionModel, Judge, Measure};

/// In f32, ‖F‖ does not get below this many roundings of ‖mγ‖.
const SINGLE_FLOOR: f64 = 2.0 * f32::EPSILON as f64;
/// Sums of f32 increments drift much sooner than the processor's.
const SINGLE_REFRESH_PERIOD: u64 = 64;

pub(super) fn pgs() -> Method {
    Method::new(
        "pgs-gpu",
        "Coloured projected Gauss-Seidel on a graphics adapter",
        |options| {
            let order = options.choice(
                "order",
                &["colored", "racy"],
                "racy is unsynchronised, and does not repeat",
            )?;
            OnDevice::build(
                options,
                if order == "racy" {
                    Schedule::Racy
                } else {
                    Schedule::Colored
                },
                1.0,
            )
        },
    )
}

pub(super) fn pgj() -> Method {
    Method::new(
        "pgj-gpu",
        "Projected Jacobi on a graphics adapter",
        |options| OnDevice::build(options, Schedule::Jacobi, 0.2),
    )
}

struct OnDevice {
    schedule: Schedule,
    relaxation: Relaxation,
    /// `None` takes f64 where the adapter has it.
    precision: Option<Precision>,
    refresh: u64,
    /// The most bytes in a binding; 0 for the adapter's limit.
    binding_bytes: u64,
    context: Option<Arc<Context>>,
    buffers: Buffers,
}

impl OnDevice {
    fn build(options: &mut Options, schedule: Schedule, omega: f64) -> Result<Box<dyn Solver>> {
        options.model(FrictionModel::RELAXED)?;
        Ok(Box::new(Self {
            schedule,
            relaxation: read_relaxation(options, omega)?,
            precision: options
                .choice(
                    "precision",
                    &["auto", "f64", "f32"],
                    "auto is f64 where the adapter has it",
                )?
                .parse()
                .ok(),
            refresh: options.count(
                "refresh",
                0,
                "recompute the bodies from the impulses every N sweeps; 0 is 1024, or 64 in f32",
            )?,
            binding_bytes: options.count(
                "binding_bytes",
                0,
                "split the problem into smaller buffers; 0 is the adapter's limit",
            )?,
            context: None,
            buffers: Buffers::default(),
        }))
    }
}

impl Solver for OnDevice {
    fn iteration(&self) -> &str {
        "sweep"
    }

    fn prepare(&mut self, settings: &Settings) -> Result<(), Stop> {
        let context = gpu::choose(settings.device.as_deref()).and_then(|adapter| {
            Context::shared(
                adapter,
                self.precision.unwrap_or(if adapter.f64 {
                    Precision::Double
                } else {
                    Precision::Single
                }),
            )
        });
        let context = context.map_err(|error| Stop::new(Status::Unsupported, error.to_string()))?;
        if !self
            .context
            .as_ref()
            .is_some_and(|known| Arc::ptr_eq(known, &context))
        {
            (self.buffers, self.context) = (Buffers::default(), Some(context));
        }
        Ok(())
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        let context = self
            .context
            .as_deref()
            .ok_or_else(|| Stop::new(Status::Crashed, "the device was not prepared"))?;
        let single = context.precision == Precision::Single;
        let wanted = (self.binding_bytes > 0)
            .then(|| self.binding_bytes as usize / context.precision.bytes());
        let session = Plan::new(
            task.problem,
            self.schedule,
            context.capacity().min(wanted.unwrap_or(usize::MAX)),
        )
        .and_then(|plan| {
            Session::new(
                context,
                &mut self.buffers,
                task.problem,
                plan,
                (task.model, self.relaxation),
                task.guess,
            )
        })
        .map_err(|error| {
            Stop::new(
                Status::TooLarge,
                format!("{error}; use precision=f32, or pgs:order=colored"),
            )
        })?;
        let refresh = if self.refresh > 0 {
            self.refresh
        } else if single {
            SINGLE_REFRESH_PERIOD
        } else {
            REFRESH_PERIOD
        };
        Ok(Started::Stepwise(Box::new(Sweeping {
            task: *task,
            context,
            session,
            schedule: self.schedule,
            refresh,
            sweeps_done: 0,
            at_floor: false,
        })))
    }
}

struct Sweeping<'a> {
    task: Task<'a>,
    context: &'a Context,
    session: Session<'a>,
    schedule: Schedule,
    refresh: u64,
    sweeps_done: u64,
    at_floor: bool,
}

impl Solve for Sweeping<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        if self.at_floor {
            return Progress::Ended {
                iterations: 0,
                stop: Stop::finished("the accuracy of f32 ends here; use precision=f64"),
            };
        }
        self.session.sweep(
            self.sweeps_done..self.sweeps_done + iterations,
            self.refresh,
        );
        self.sweeps_done += iterations;
        Progress::Continuing
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        self.session.copy_impulses(impulses);
    }

    fn has_estimate(&self) -> bool {
        true
    }

    fn estimate_error(&mut self) -> f64 {
        let [error, size] = self.session.norms();
        self.at_floor = self.context.precision == Precision::Single
            && error <= SINGLE_FLOOR * size
            && size.is_finite();
        error
    }

    fn describe(&self, details: &mut Details) {
        let Context {
            adapter, precision, ..
        } = self.context;
        details.device = Some(Device {
            name: adapter.description(),
            software: adapter.software,
            precision: precision.to_string(),
            upload_seconds: self.session.upload_seconds,
            sweep_bytes: self.session.sweep_bytes,
        });
        if *precision == Precision::Single {
            let load = Judge::new(self.task.problem, self.task.model, Measure::Scaled)
                .scaled_divisor()
                .unwrap_or(1.0);
            let floor = SINGLE_FLOOR * self.session.norms()[1] / load;
            let place = if floor > 0.0 && floor < 1.0 {
                format!("about {floor:.0e}")
            } else {
                "1e-7·‖mγ‖/‖r̃‖".to_owned()
            };
            details.notes.push(format!(
                "in f32 the scaled residual cannot go below {place}"
            ));
        }
        if self.schedule == Schedule::Racy {
            details.notes.push(
                "order=racy loses updates where blocks share a body, so its runs do not repeat"
                    .to_owned(),
            );
        }
        if let split @ 1.. = self.session.split_blocks() {
            details.notes.push(format!(
                "{split} blocks on crowded bodies are updated together with split masses, unlike on the processor"
            ));
        }
    }
}
