//! What the solvers see of a graphics adapter, in builds with and without GPU support.

use std::ops::Range;

use serde::Serialize;

use crate::common::{Result, named_enum};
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

/// How a device sweeps, whatever the problem.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DeviceSweep {
    pub schedule: DeviceSchedule,
    pub relaxation: Relaxation,
    /// The most bytes in one binding, if that is to be less than the adapter's limit.
    pub binding_bytes: Option<u64>,
}

/// An adapter with compiled shaders. It keeps its buffers, so a simulation's steps reuse them.
pub(crate) trait OpenDevice: Send {
    fn adapter(&self) -> &'static AdapterEntry;

    fn precision(&self) -> Precision;

    /// Moves a problem to the device. Fails if it does not fit the bindings or the memory.
    fn upload<'a>(
        &'a mut self,
        problem: &'a Problem,
        model: FrictionModel,
        guess: Option<&[f64]>,
        sweep: DeviceSweep,
    ) -> Result<Box<dyn DeviceSweeper + 'a>>;
}

/// Sweeps over a problem whose data lives on the device. A lost device is a panic.
pub(crate) trait DeviceSweeper {
    /// Does the sweeps with these numbers, counted from 0, and waits for them. After every
    /// `refresh_period` sweeps, the bodies are recomputed from the impulses.
    fn sweep(&self, numbers: Range<u64>, refresh_period: u64);

    /// The norms of the present iterate, reduced on the device.
    fn norms(&self) -> DeviceNorms;

    /// Fetches the impulses, in the problem's row order.
    fn copy_impulses(&self, impulses: &mut [f64]);

    fn upload_summary(&self) -> UploadSummary;
}

/// The two norms of the natural residual, in the problem's unit of velocity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DeviceNorms {
    /// ‖F‖.
    pub error: f64,
    /// ‖mγ‖.
    pub scaled_impulses: f64,
}

/// What a result says about a problem's way to the device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UploadSummary {
    pub seconds: f64,
    /// The bytes that a sweep must read and write if each body is moved once.
    pub sweep_bytes: usize,
    /// The blocks that are updated together although they share a body, each with a shorter step.
    pub split_blocks: usize,
}
