//! Opens an adapter for a solver. Solvers share compiled shaders, and each has its own buffers.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::buffers::DeviceBuffers;
use super::context::DeviceContext;
use super::plan::DevicePlan;
use super::session::DeviceSession;
use crate::common::Result;
use crate::gpu::interface::{
    AdapterEntry, DeviceSchedule, DeviceSweep, DeviceSweeper, OpenDevice, Precision,
};
use crate::kernels::Relaxation;
use crate::problems::{Block, FrictionModel, Problem, SparseMatrix};

/// The contexts by their adapter's index and their precision.
type ContextCache = HashMap<(usize, Precision), Arc<DeviceContext>>;

/// Opens the adapter. The first call for each adapter and precision compiles the shaders.
pub(crate) fn open(
    adapter: &'static AdapterEntry,
    precision: Precision,
) -> Result<Box<dyn OpenDevice>> {
    Ok(Box::new(WgpuDevice {
        context: shared_context(adapter, precision)?,
        buffers: DeviceBuffers::default(),
    }))
}

struct WgpuDevice {
    context: Arc<DeviceContext>,
    buffers: DeviceBuffers,
}

impl OpenDevice for WgpuDevice {
    fn adapter(&self) -> &'static AdapterEntry {
        self.context.adapter
    }

    fn precision(&self) -> Precision {
        self.context.precision
    }

    fn upload<'a>(
        &'a mut self,
        problem: &'a Problem,
        model: FrictionModel,
        guess: Option<&[f64]>,
        sweep: DeviceSweep,
    ) -> Result<Box<dyn DeviceSweeper + 'a>> {
        let context = &*self.context;
        let mut capacity = context.capacity();
        if let Some(bytes) = sweep.binding_bytes {
            capacity = capacity.min(bytes as usize / context.precision.bytes());
        }
        let plan = DevicePlan::new(problem, model, sweep.schedule, sweep.relaxation, capacity)?;
        let session = DeviceSession::upload(context, &mut self.buffers, problem, plan, guess)?;
        Ok(Box::new(session))
    }
}

fn shared_context(
    adapter: &'static AdapterEntry,
    precision: Precision,
) -> Result<Arc<DeviceContext>> {
    static CONTEXTS: LazyLock<Mutex<ContextCache>> = LazyLock::new(Mutex::default);
    let mut contexts = CONTEXTS.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (adapter.index, precision);
    if let Some(context) = contexts.get(&key) {
        return Ok(Arc::clone(context));
    }
    let context = Arc::new(DeviceContext::new(adapter, precision)?);
    // A real solve would meet the same failure, and report it.
    _ = warm_up(&context);
    contexts.insert(key, Arc::clone(&context));
    Ok(context)
}

/// Runs each shader once. Some drivers finish compiling only then, and that must not count as a
/// solver's time.
fn warm_up(context: &DeviceContext) -> Result<()> {
    let delassus = SparseMatrix::from_rows(&[[1.0]])?;
    let problem = Problem::assembled(vec![Block::Unilateral], delassus, vec![-1.0])?;
    let relaxation = Relaxation {
        omega: 1.0,
        lambda: 1.0,
    };
    let mut plan = DevicePlan::new(
        &problem,
        FrictionModel::COULOMB,
        DeviceSchedule::Jacobi,
        relaxation,
        context.capacity(),
    )?;
    let idle_dispatches = plan.add_idle_dispatches();
    let mut buffers = DeviceBuffers::default();
    let session = DeviceSession::upload(context, &mut buffers, &problem, plan, None)?;
    session.run(&idle_dispatches);
    Ok(())
}
