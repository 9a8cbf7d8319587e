//! Opens an adapter for a solver, and chooses each problem's path. Solvers share the device and its
//! compiled shaders, and each has its own buffers.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rayon::prelude::*;

use super::buffers::{BufferPool, STORAGE};
use super::context::DeviceContext;
use super::encoding::PartEncoder;
use super::grid::{GridPlan, GridSession};
use super::injection::InjectedFault;
use super::link::{DeviceLink, Launch};
use super::part::GridEntry;
use super::pipelines::{Kernel, PART_BINDING, PipelineKey, WORKGROUP_BINDINGS};
use super::workgroups::{IslandSplit, ProblemIslands, WorkgroupSession, WorkgroupShapes};
use crate::common::Result;
use crate::gpu::interface::{
    AdapterEntry, DeviceFault, DeviceMethod, DevicePath, DeviceResult, DeviceSchedule,
    DeviceSweeper, DeviceTask, OpenDevice, Precision,
};

/// The contexts by their adapter's index and their precision.
type ContextCache = HashMap<(usize, Precision), Arc<DeviceContext>>;

/// Opens the adapter for a method.
pub(crate) fn open(
    adapter: &'static AdapterEntry,
    precision: Precision,
    method: DeviceMethod,
) -> DeviceResult<Box<dyn OpenDevice>> {
    InjectedFault::check_name()?;
    let context = shared_context(adapter, precision)?;
    Ok(Box::new(WgpuDevice {
        shapes: WorkgroupShapes::of(&context, &method),
        context,
        method,
        pool: BufferPool::default(),
    }))
}

/// A context that has been lost is replaced.
fn shared_context(
    adapter: &'static AdapterEntry,
    precision: Precision,
) -> DeviceResult<Arc<DeviceContext>> {
    static CONTEXTS: LazyLock<Mutex<ContextCache>> = LazyLock::new(Mutex::default);
    let mut contexts = CONTEXTS.lock().unwrap_or_else(PoisonError::into_inner);
    contexts.retain(|_, context| context.check().is_ok());
    let key = (adapter.index, precision);
    if let Some(context) = contexts.get(&key) {
        return Ok(Arc::clone(context));
    }
    let context = Arc::new(DeviceContext::new(adapter, precision)?);
    context.check()?;
    contexts.insert(key, Arc::clone(&context));
    Ok(context)
}

struct WgpuDevice {
    context: Arc<DeviceContext>,
    method: DeviceMethod,
    shapes: WorkgroupShapes,
    pool: BufferPool,
}

impl OpenDevice for WgpuDevice {
    fn adapter(&self) -> &'static AdapterEntry {
        self.context.adapter
    }

    fn precision(&self) -> Precision {
        self.context.precision
    }

    fn is_lost(&self) -> bool {
        self.context.check().is_err()
    }

    fn compile_for(&mut self, tasks: &[DeviceTask<'_>]) -> DeviceResult<()> {
        let mut kernels = Vec::new();
        if self.may_take_grid(tasks) {
            kernels.extend(GridEntry::PLAIN.map(Kernel::Grid));
            if self.method.has_momentum() {
                kernels.extend(GridEntry::OF_MOMENTUM.map(Kernel::Grid));
            }
        }
        if self.may_take_workgroups() {
            let shapes = tasks
                .iter()
                .flat_map(|task| self.shapes.candidates(task.problem));
            let shapes: BTreeSet<_> = shapes.collect();
            kernels.extend(shapes.into_iter().map(Kernel::Workgroup));
        }
        for kernel in kernels {
            if !self
                .context
                .pipelines
                .has(PipelineKey::new(kernel, &self.method))
            {
                self.warm_up(kernel)?;
            }
        }
        Ok(())
    }

    fn upload<'a>(
        &mut self,
        tasks: &[DeviceTask<'a>],
    ) -> DeviceResult<Box<dyn DeviceSweeper + 'a>> {
        self.pool.begin_solve();
        let sweeper = match tasks {
            [task] if self.may_take_grid(tasks) => self.upload_one(*task),
            _ => self.upload_to_workgroups(tasks),
        };
        match sweeper {
            Ok(_) => self.pool.drop_unused(),
            // The next problem may need all the memory.
            Err(_) => self.pool = BufferPool::default(),
        }
        sweeper
    }
}

impl WgpuDevice {
    fn may_take_grid(&self, tasks: &[DeviceTask<'_>]) -> bool {
        tasks.len() == 1 && self.method.path != DevicePath::Workgroups
    }

    fn may_take_workgroups(&self) -> bool {
        self.method.path != DevicePath::Grid && self.method.schedule != DeviceSchedule::Racy
    }

    fn new_link(&self) -> DeviceLink {
        DeviceLink::new(&self.context, self.method)
    }

    /// To workgroups if the problem suits them, and otherwise to the grid.
    fn upload_one<'a>(
        &mut self,
        task: DeviceTask<'a>,
    ) -> DeviceResult<Box<dyn DeviceSweeper + 'a>> {
        let link = self.new_link();
        let method = &self.method;
        let mut encoder = PartEncoder::new(task.problem, method);
        if let Some(islands) = self.suitable_islands(&mut encoder, task, link.capacity()) {
            drop(encoder);
            let session =
                WorkgroupSession::upload(link, &mut self.pool, &[task], vec![Ok(islands)])?;
            return Ok(Box::new(session));
        }
        encoder.numbering = None;
        let plan = GridPlan::new(encoder, method, link.capacity())
            .map_err(|error| DeviceFault::TooLarge(error.to_string()))?;
        Ok(Box::new(GridSession::upload(
            link,
            &mut self.pool,
            task,
            plan,
        )?))
    }

    /// `None` if the grid should be the quicker, or if an island is too large for a workgroup.
    fn suitable_islands(
        &self,
        encoder: &mut PartEncoder<'_>,
        task: DeviceTask<'_>,
        capacity: usize,
    ) -> Option<ProblemIslands> {
        if !self.may_take_workgroups() {
            return None;
        }
        let split = IslandSplit::new(encoder, &self.method);
        if !split.suits_workgroups() {
            return None;
        }
        ProblemIslands::new(encoder, &split, task, &self.method, self.shapes, capacity).ok()
    }

    fn upload_to_workgroups<'a>(
        &mut self,
        tasks: &[DeviceTask<'a>],
    ) -> DeviceResult<Box<dyn DeviceSweeper + 'a>> {
        if !self.may_take_workgroups() {
            let reason = "the grid takes one problem at a time; drop path=grid and order=racy";
            return Err(DeviceFault::Unsuitable(reason.to_owned()));
        }
        let link = self.new_link();
        let (method, shapes, capacity) = (&self.method, self.shapes, link.capacity());
        let plan = |&task: &DeviceTask<'_>| -> Result<ProblemIslands> {
            let mut encoder = PartEncoder::new(task.problem, method);
            let split = IslandSplit::new(&encoder, method);
            ProblemIslands::new(&mut encoder, &split, task, method, shapes, capacity)
        };
        let plans = tasks.par_iter().map(plan).collect();
        Ok(Box::new(WorkgroupSession::upload(
            link,
            &mut self.pool,
            tasks,
            plans,
        )?))
    }

    /// Compiles a kernel and runs it once on zeros, which give it nothing to do. Some drivers
    /// finish compiling only then, and that must not count as a solver's time.
    fn warm_up(&self, kernel: Kernel) -> DeviceResult<()> {
        let mut link = self.new_link();
        let mut pool = BufferPool::default();
        let is_grid = matches!(kernel, Kernel::Grid(_));
        let mut buffers = Vec::new();
        let storage_bindings = if is_grid {
            PART_BINDING
        } else {
            WORKGROUP_BINDINGS
        };
        for _ in 0..storage_bindings {
            buffers.push(pool.take(&self.context, STORAGE, 0)?);
        }
        if is_grid {
            buffers.push(pool.take(&self.context, wgpu::BufferUsages::UNIFORM, 0)?);
        }
        let bindings = link.bind(kernel, &Vec::from_iter(&buffers));
        link.launch([Launch {
            kernel,
            bindings: &bindings,
            part: is_grid.then_some(0),
            workgroups: 1,
        }]);
        link.wait()
    }
}
