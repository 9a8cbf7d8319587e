//! The shapes of workgroup that an adapter runs, and the choice among them.

use crate::gpu::backend::context::DeviceContext;
use crate::gpu::backend::encoding::NUMBERS_PER_STATE_ENTRY;
use crate::gpu::backend::pipelines::WorkgroupShape;
use crate::gpu::interface::DeviceMethod;
use crate::problems::Problem;

/// A narrow workgroup is one subgroup, whose barriers cost nothing. These bound what an adapter
/// says of its subgroups.
const NARROWEST: u32 = 8;
const WIDEST_SUBGROUP: u32 = 64;
/// A narrow one holds this many entries of `state`: 8 KiB in f64, which lets a card keep many such
/// workgroups in flight.
const NARROW_ENTRIES: usize = 256;
/// An island is narrow if its mean stage has at most this many blocks, or entries of N.
const MOST_NARROW_UPDATES: usize = 48;
/// A wide one has as many lanes as WebGPU promises.
const WIDE_LANES: u32 = 256;
/// It takes at most this much of a workgroup's memory, which is what NVIDIA's cards give.
const MOST_SHARED_BYTES: u32 = 48 << 10;

#[derive(Clone, Copy)]
pub(crate) struct WorkgroupShapes {
    narrow_lanes: usize,
    wide_lanes: usize,
    wide_entries: usize,
}

impl WorkgroupShapes {
    pub fn of(context: &DeviceContext, method: &DeviceMethod) -> Self {
        let limits = context.device.limits();
        let subgroup = context.device.adapter_info().subgroup_max_size;
        let narrow_lanes = method.narrow_lanes.unwrap_or(subgroup);
        let most_lanes = WIDE_LANES
            .min(limits.max_compute_invocations_per_workgroup)
            .min(limits.max_compute_workgroup_size_x);
        let wide_lanes = 1 << most_lanes.ilog2();
        let shared_bytes = limits
            .max_compute_workgroup_storage_size
            .min(MOST_SHARED_BYTES);
        let entry_bytes = NUMBERS_PER_STATE_ENTRY * context.precision.bytes();
        Self {
            narrow_lanes: 1 << narrow_lanes.clamp(NARROWEST, WIDEST_SUBGROUP).ilog2(),
            wide_lanes,
            // Each lane also has an entry of `partial`.
            wide_entries: shared_bytes as usize / entry_bytes - wide_lanes,
        }
    }

    /// The shapes that [`Self::choose`] may give this problem's islands, told from its size alone.
    pub fn candidates(&self, problem: &Problem) -> Vec<WorkgroupShape> {
        let blocks = problem.blocks().len();
        let system = problem.rigid_system();
        // A body has two entries, and a stage holds each body once.
        let (entries, updates) = match system {
            Some(system) => (2 * system.bodies.len(), blocks.min(system.bodies.len())),
            None => (blocks, blocks * blocks),
        };
        // A method may keep a second copy of the state.
        let largest = self.choose(system.is_none(), 2 * entries, updates);
        let smaller = self
            .all(system.is_none())
            .into_iter()
            .take_while(|&shape| shape != largest);
        smaller.chain([largest]).collect()
    }

    /// Every shape for one form of problem, from the smallest.
    fn all(&self, is_matrix: bool) -> [WorkgroupShape; 3] {
        let shape = |lanes: usize, shared_entries: usize| WorkgroupShape {
            lanes,
            shared_entries,
            is_matrix,
        };
        [
            shape(self.narrow_lanes, NARROW_ENTRIES),
            shape(self.wide_lanes, self.wide_entries),
            shape(self.wide_lanes, 0),
        ]
    }

    /// The shape for an island with so many entries of `state`, and so many updates in its mean
    /// stage.
    pub fn choose(&self, is_matrix: bool, entries: usize, updates: usize) -> WorkgroupShape {
        let [narrow, wide, wide_in_buffer] = self.all(is_matrix);
        if entries <= narrow.shared_entries && updates <= MOST_NARROW_UPDATES {
            narrow
        } else if entries <= wide.shared_entries {
            wide
        } else {
            wide_in_buffer
        }
    }
}
