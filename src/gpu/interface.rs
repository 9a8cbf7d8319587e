//! What the solvers see of a graphics adapter, in builds with and without GPU support.

use serde::Serialize;

use crate::common::named_enum;
use crate::kernels::Relaxation;
use crate::problems::{FrictionModel, Problem};

/// A graphics adapter of this machine.
#[derive(Serialize)]
pub(crate) struct AdapterEntry {
    /// Its place in the list of adapters, which `--device` takes.
    pub index: usize,
    pub name: String,
    /// The interface that reaches it, such as Vulkan.
    pub backend: String,
    /// It runs on the processor, so its times say nothing about a card.
    pub software: bool,
    /// Its shaders can compute in double precision.
    pub f64: bool,
}

impl AdapterEntry {
    /// The adapter and its interface, as results name them.
    pub fn description(&self) -> String {
        let remark = if self.software {
            ", a software adapter"
        } else {
            ""
        };
        format!("{} on {}{remark}", self.name, self.backend)
    }
}

named_enum! {
    /// The numbers that the shaders compute with.
    pub(crate) enum Precision {
        Double = "f64",
        Single = "f32",
    }
}

/// Which blocks a sweep updates at the same time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DeviceSchedule {
    /// Those of one colour, which share no body: Gauss-Seidel.
    Colored,
    /// All, from the velocities of the last sweep.
    Jacobi,
    /// All, in a shuffled order, with no care for their bodies.
    Racy,
}

named_enum! {
    /// How the blocks are spread over the device.
    pub(crate) enum DevicePath {
        /// Workgroups if the problem's islands suit them, and otherwise the grid.
        Auto = "auto",
        /// A workgroup for each island, which does many sweeps in one dispatch.
        Workgroups = "workgroups",
        /// An invocation for each block, and a dispatch for each colour of each sweep.
        Grid = "grid",
    }
}

/// What a block's update is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DeviceUpdate {
    /// That of `pgs` and `pgj`.
    Projected(Relaxation),
    /// That of `ansgs`: a local solve, with Nesterov's momentum around each sweep.
    Accelerated,
}

/// How a device sweeps, whatever the problem.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DeviceMethod {
    pub model: FrictionModel,
    pub schedule: DeviceSchedule,
    pub update: DeviceUpdate,
    pub path: DevicePath,
    /// The bodies are recomputed from the impulses after this many sweeps.
    pub refresh_period: u32,
    /// The most bytes in one binding, if that is to be less than the adapter's limit.
    pub binding_bytes: Option<u64>,
    /// The lanes of a small island's workgroup, if they are not to be one subgroup.
    pub narrow_lanes: Option<u32>,
}

impl DeviceMethod {
    pub fn has_momentum(&self) -> bool {
        self.update == DeviceUpdate::Accelerated
    }
}

/// In f32, ‖F‖/‖mγ‖ does not get below this: two roundings.
pub(crate) const SINGLE_FLOOR: f64 = 2.0 * f32::EPSILON as f64;

/// Why a device could not do its work.
#[derive(Clone, Debug)]
pub(crate) enum DeviceFault {
    /// The problem does not fit its bindings or its memory.
    TooLarge(String),
    /// It cannot run this solver.
    Unsuitable(String),
    /// It was lost, as when its driver is reset. The next solve opens it anew.
    Lost(String),
}

pub(crate) type DeviceResult<T> = Result<T, DeviceFault>;

/// One problem for a device, with no friction sets.
#[derive(Clone, Copy)]
pub(crate) struct DeviceTask<'a> {
    pub problem: &'a Problem,
    pub guess: Option<&'a [f64]>,
}

/// An adapter, opened for one method. It keeps its buffers, so a simulation's steps
/// reuse them.
pub(crate) trait OpenDevice: Send {
    fn adapter(&self) -> &'static AdapterEntry;

    fn precision(&self) -> Precision;

    /// Whether it has been lost, and so must be opened again.
    fn is_lost(&self) -> bool;

    /// Compiles the shaders that these problems may need, unless that has been done.
    fn compile_for(&mut self, tasks: &[DeviceTask<'_>]) -> DeviceResult<()>;

    /// Moves problems to the device. Several always take a workgroup for each island.
    fn upload<'a>(&mut self, tasks: &[DeviceTask<'a>])
    -> DeviceResult<Box<dyn DeviceSweeper + 'a>>;
}

/// Sweeps over problems whose data lives on the device. Each is named by its place among the tasks.
pub(crate) trait DeviceSweeper {
    /// Why this problem was left out, if it was.
    fn refusal(&self, problem: usize) -> Option<&str>;

    /// Has the device test this problem, and stop it once ‖F‖ is at most `error`, in the problem's
    /// unit of velocity. A problem that had stopped goes on.
    fn aim_at(&mut self, problem: usize, error: f64);

    /// Does one submission and waits for it. Each problem does at most its `wanted` sweeps, and at
    /// least one if it wants any. Together they do about `work`.
    fn submit(&mut self, wanted: &[u64], work: f64) -> DeviceResult<SubmissionReport>;

    /// Fetches the impulses of each problem, in its row order.
    fn impulses(&mut self) -> DeviceResult<Vec<Vec<f64>>>;

    fn summary(&self, problem: usize) -> SweeperSummary;

    /// What has passed between the host and the device for all the problems.
    fn traffic(&self) -> DeviceTraffic;
}

/// What one submission did.
pub(crate) struct SubmissionReport {
    /// One for each problem.
    pub advances: Vec<DeviceAdvance>,
    /// In updates of one contact by one invocation, idle invocations included.
    pub work: f64,
}

/// How far one problem came in a submission.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DeviceAdvance {
    pub sweeps: u64,
    pub standing: DeviceStanding,
    /// ‖F‖ at the last test, in the problem's unit of velocity.
    pub error: f64,
}

/// What the device's own test says of a solve. The values are the constants of `steering.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum DeviceStanding {
    #[default]
    Running = 0,
    Arrived = 1,
    /// ‖F‖ is as small as f32 allows.
    AtFloor = 2,
    /// ‖F‖ is huge or not finite.
    RunAway = 3,
}

/// What a result says of one problem on the device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SweeperSummary {
    pub path: DevicePath,
    /// The workgroups that it has; 0 on the grid.
    pub islands: usize,
    /// The bytes that a sweep must read and write if each body is moved once.
    pub sweep_bytes: usize,
    /// The blocks that are updated together although they share a body, each with a shorter step.
    pub split_blocks: usize,
    /// The periods in which momentum gave way to plain sweeps.
    pub plain_periods: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DeviceTraffic {
    /// Of moving the problems to the device.
    pub upload_seconds: f64,
    pub dispatches: u64,
    pub uploaded_bytes: u64,
    pub read_backs: u64,
    pub read_bytes: u64,
}
