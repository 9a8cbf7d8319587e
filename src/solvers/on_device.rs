//! `pgs-gpu` and `pgj-gpu`: the sweeps of `pgs:order=colored` and `pgj` on a graphics adapter,
//! after Negrut, Tasora & Anitescu, "Large-scale parallel multibody dynamics with frictional
//! contact on the GPU".
//!
//! One invocation of a shader gives one block the update
//!
//! ```text
//! γ_i ← λ Π_K(γ_i − ωη_i û_i) + (1 − λ)γ_i,     η_i = 1/m_i.
//! ```
//!
//! The problem and the iterate stay on the device. The device also estimates the residual, so that
//! the impulses are seldom fetched for the judge.

use super::projected::{GAUSS_SEIDEL_OMEGA, JACOBI_OMEGA, read_relaxation};
use super::{
    Advice, Details, Device, Method, Options, ProblemProperties, Progress, Settings, Solve, Solver,
    Started, Status, Stop, Task,
};
use crate::common::{Result, named_enum};
use crate::gpu::{
    self, AdapterEntry, DeviceSchedule, DeviceSweep, DeviceSweeper, OpenDevice, Precision,
};
use crate::kernels::REFRESH_PERIOD;
use crate::problems::{FrictionModel, Judge, Measure};

/// In f32, ‖F‖/‖mγ‖ does not get below this: two roundings.
const SINGLE_FLOOR: f64 = 2.0 * f32::EPSILON as f64;
/// The sweeps between two refreshes of the bodies in f32, whose sums of increments drift much
/// sooner than the processor's.
const SINGLE_REFRESH_PERIOD: u64 = 64;
/// From about this many rows, sweeps keep a graphics card busy.
const FEWEST_ROWS_FOR_A_CARD: usize = 300_000;

pub(super) fn pgs() -> Method {
    let summary = "Coloured projected Gauss-Seidel on a graphics adapter";
    Method::new("pgs-gpu", summary, build_pgs)
        .available_if(has_adapter)
        .with_advice(advice)
        .with_advice_rank(5)
}

pub(super) fn pgj() -> Method {
    let summary = "Projected Jacobi on a graphics adapter";
    Method::new("pgj-gpu", summary, build_pgj).available_if(has_adapter)
}

fn has_adapter() -> bool {
    !gpu::adapters().is_empty()
}

fn advice(problem: &ProblemProperties) -> Option<Advice> {
    if problem.rows < FEWEST_ROWS_FOR_A_CARD {
        return None;
    }
    let advice = Advice::suits("there are enough blocks for a graphics card");
    let advice = advice.unless(problem.set_contacts > 0, "it takes no friction sets");
    Some(advice.unless_indefinite(problem))
}

named_enum! {
    /// The values of the option `order`.
    enum DeviceOrder {
        Colored = "colored",
        Racy = "racy",
    }
}

named_enum! {
    /// The values of the option `precision`.
    enum PrecisionChoice {
        Auto = "auto",
        Double = "f64",
        Single = "f32",
    }
}

impl PrecisionChoice {
    fn on(self, adapter: &AdapterEntry) -> Precision {
        match self {
            Self::Double => Precision::Double,
            Self::Auto if adapter.f64 => Precision::Double,
            Self::Auto | Self::Single => Precision::Single,
        }
    }
}

fn build_pgs(options: &mut Options) -> Result<Box<dyn Solver>> {
    let order = options.variant("order", "racy is unsynchronised, and does not repeat")?;
    let schedule = match order {
        DeviceOrder::Colored => DeviceSchedule::Colored,
        DeviceOrder::Racy => DeviceSchedule::Racy,
    };
    let solver = DeviceSolver::read(options, schedule, GAUSS_SEIDEL_OMEGA)?;
    Ok(Box::new(solver))
}

fn build_pgj(options: &mut Options) -> Result<Box<dyn Solver>> {
    let solver = DeviceSolver::read(options, DeviceSchedule::Jacobi, JACOBI_OMEGA)?;
    Ok(Box::new(solver))
}

/// `pgs-gpu` or `pgj-gpu` with its options.
struct DeviceSolver {
    sweep: DeviceSweep,
    precision: PrecisionChoice,
    /// The sweeps between two refreshes of the bodies. `None` takes what suits the precision.
    refresh_period: Option<u64>,
    /// The device of the last solve.
    device: Option<Box<dyn OpenDevice>>,
}

impl DeviceSolver {
    fn read(options: &mut Options, schedule: DeviceSchedule, default_omega: f64) -> Result<Self> {
        options.model(FrictionModel::RELAXED)?;
        let relaxation = read_relaxation(options, default_omega)?;
        let precision = options.variant("precision", "auto is f64 where the adapter has it")?;
        let refresh_period = options.count(
            "refresh",
            0,
            "recompute the bodies from the impulses every N sweeps; 0 is 1024, or 64 in f32",
        )?;
        let binding_bytes = options.count(
            "binding_bytes",
            0,
            "split the problem into smaller buffers; 0 is the adapter's limit",
        )?;
        Ok(Self {
            sweep: DeviceSweep {
                schedule,
                relaxation,
                binding_bytes: (binding_bytes > 0).then_some(binding_bytes),
            },
            precision,
            refresh_period: (refresh_period > 0).then_some(refresh_period),
            device: None,
        })
    }

    /// Keeps the last device, and so its buffers, if that is the one wanted.
    fn open_device(&mut self, wanted: Option<&str>) -> Result<()> {
        let adapter = gpu::choose(wanted)?;
        let precision = self.precision.on(adapter);
        if let Some(device) = &self.device
            && device.adapter().index == adapter.index
        {
            return Ok(());
        }
        self.device = Some(gpu::open(adapter, precision)?);
        Ok(())
    }
}

impl Solver for DeviceSolver {
    fn iteration(&self) -> &str {
        "sweep"
    }

    fn prepare(&mut self, settings: &Settings) -> Result<(), Stop> {
        self.open_device(settings.device.as_deref())
            .map_err(|error| Stop::new(Status::Unsupported, error.to_string()))
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        if let Some(contact) = task.problem.set_contacts().next() {
            return Err(Stop::unsupported_block(
                &contact,
                "a sweep on the GPU",
                "pgs or pgj",
            ));
        }
        task.form_delassus()?;
        let Some(device) = &mut self.device else {
            return Err(Stop::new(Status::Crashed, "the device was not prepared"));
        };
        let adapter = device.adapter();
        let precision = device.precision();
        let sweeper = match device.upload(task.problem, task.model, task.guess, self.sweep) {
            Ok(sweeper) => sweeper,
            Err(error) => {
                let reason = format!("{error}; use precision=f32, or pgs:order=colored");
                return Err(Stop::new(Status::TooLarge, reason));
            }
        };
        let default_refresh_period = match precision {
            Precision::Double => REFRESH_PERIOD,
            Precision::Single => SINGLE_REFRESH_PERIOD,
        };
        Ok(Started::Stepwise(Box::new(DeviceSolve {
            task: *task,
            adapter,
            precision,
            schedule: self.sweep.schedule,
            sweeper,
            refresh_period: self.refresh_period.unwrap_or(default_refresh_period),
            sweeps_done: 0,
            is_at_floor: false,
        })))
    }
}

struct DeviceSolve<'a> {
    task: Task<'a>,
    adapter: &'static AdapterEntry,
    precision: Precision,
    schedule: DeviceSchedule,
    sweeper: Box<dyn DeviceSweeper + 'a>,
    refresh_period: u64,
    sweeps_done: u64,
    /// The last estimate was as small as f32 allows.
    is_at_floor: bool,
}

impl DeviceSolve<'_> {
    /// Says where the accuracy of f32 ends on this problem.
    fn floor_note(&self) -> String {
        let judge = Judge::new(self.task.problem, self.task.model, Measure::Scaled);
        let load = judge.scaled_divisor().unwrap_or(1.0);
        let floor = SINGLE_FLOOR * self.sweeper.norms().scaled_impulses / load;
        let place = if floor > 0.0 && floor < 1.0 {
            format!("about {floor:.0e}")
        } else {
            "1e-7·‖mγ‖/‖r̃‖".to_owned()
        };
        format!("in f32 the scaled residual cannot go below {place}")
    }
}

impl Solve for DeviceSolve<'_> {
    fn advance(&mut self, iterations: u64) -> Progress {
        if self.is_at_floor {
            return Progress::Ended {
                iterations: 0,
                stop: Stop::finished("the accuracy of f32 ends here; use precision=f64"),
            };
        }
        let numbers = self.sweeps_done..self.sweeps_done + iterations;
        self.sweeper.sweep(numbers, self.refresh_period);
        self.task.problem.count_products(iterations);
        self.sweeps_done += iterations;
        Progress::Continuing
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        self.sweeper.copy_impulses(impulses);
    }

    fn has_estimate(&self) -> bool {
        true
    }

    fn estimate_error(&mut self) -> f64 {
        let norms = self.sweeper.norms();
        self.is_at_floor = self.precision == Precision::Single
            && norms.error <= SINGLE_FLOOR * norms.scaled_impulses
            && norms.scaled_impulses.is_finite();
        norms.error
    }

    fn describe(&self, details: &mut Details) {
        let upload = self.sweeper.upload_summary();
        details.device = Some(Device {
            name: self.adapter.description(),
            software: self.adapter.software,
            precision: self.precision.to_string(),
            upload_seconds: upload.seconds,
            sweep_bytes: upload.sweep_bytes,
        });
        if self.precision == Precision::Single {
            details.notes.push(self.floor_note());
        }
        if self.schedule == DeviceSchedule::Racy {
            let note =
                "order=racy loses updates where blocks share a body, so its runs do not repeat";
            details.notes.push(note.to_owned());
        }
        if upload.split_blocks > 0 {
            details.notes.push(format!(
                "{} blocks on crowded bodies are updated together with split masses, \
                 unlike on the processor",
                upload.split_blocks
            ));
        }
    }
}
