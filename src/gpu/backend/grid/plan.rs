//! A problem laid out for the grid, and the dispatches that work on it.
//!
//! A sweep is a sequence of *stages*. The blocks of one stage and one kind form a *part*, which is
//! one dispatch. Parts fill *segments*, each within the size of a binding, so that only the bodies
//! must fit in one. Making a plan needs no device.

use std::collections::BTreeMap;

use super::segment::PlanSegment;
use super::stages::{DeviceStage, DeviceStages};
use crate::common::{Result, ensure};
use crate::gpu::backend::encoding::{
    DeviceUnits, EncodedPart, NUMBERS_PER_STATE_ENTRY, PartEncoder, resting_body,
};
use crate::gpu::backend::part::{
    GRID_LANES, GridEntry, PartForm, PartKind, PartUniform, stride_of,
};
use crate::gpu::interface::{DeviceMethod, DeviceSchedule};

/// The most blocks in a part. Every adapter can dispatch 65,535 workgroups, and a gather has up
/// to two invocations for each block.
const LARGEST_PART: usize = 2_000_000;
/// The numbers of a binding that are allowed for one block. A compliant contact's 46 constants are
/// the most, and the rest is for padding.
const NUMBERS_PER_BLOCK: usize = 48;

/// One launch of a shader.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dispatch {
    pub entry_point: GridEntry,
    /// The segment whose buffers it binds.
    pub segment: usize,
    /// The index of its [`PartUniform`].
    pub part: usize,
    pub invocations: usize,
}

/// All that a solve uploads, and the dispatches of each thing that it can do.
pub(crate) struct GridPlan {
    pub(super) units: DeviceUnits,
    /// The first contents of `state` in `blocks.wgsl`.
    pub(super) state: Vec<f64>,
    /// The entries of `sums`: one for each workgroup that sweeps or measures.
    pub(super) sums: usize,
    /// At least one.
    pub(super) segments: Vec<PlanSegment>,
    pub(super) parts: Vec<PartUniform>,
    /// One sweep.
    pub(super) sweep: Vec<Dispatch>,
    /// Recomputes `state` from the impulses.
    pub(super) load: Vec<Dispatch>,
    /// The stopping test.
    pub(super) measure: Vec<Dispatch>,
    /// The blocks that are updated together although they share a body, each with a shorter step.
    pub(super) split_blocks: usize,
    /// The most numbers in a binding.
    capacity: usize,
}

impl GridPlan {
    /// Fails if the problem cannot be cut into bindings of `capacity` numbers.
    pub fn new(
        mut encoder: PartEncoder<'_>,
        method: &DeviceMethod,
        capacity: usize,
    ) -> Result<Self> {
        let mut state = resting_state(&encoder);
        let entries = state.len() / NUMBERS_PER_STATE_ENTRY;
        if method.has_momentum() {
            state.extend_from_within(..);
        }
        ensure!(
            state.len() <= capacity,
            "the bodies need {} numbers in one binding, and the adapter's hold {capacity}",
            state.len()
        );
        let sweep = DeviceStages::new(encoder.problem(), method.schedule);
        encoder.split_scales = sweep.split_scales;
        let mut plan = Self {
            units: encoder.units,
            state,
            sums: 0,
            segments: vec![PlanSegment::default()],
            parts: Vec::new(),
            sweep: Vec::new(),
            load: Vec::new(),
            measure: Vec::new(),
            split_blocks: sweep.split_blocks,
            capacity,
        };
        plan.load = plan.over_state(GridEntry::Rest, entries);
        if method.has_momentum() {
            plan.sweep = plan.over_state(GridEntry::Extrapolate, entries);
        }
        for stage in &sweep.stages {
            plan.add_stage(&encoder, stage)?;
        }
        let end_test = plan.over_sums(GridEntry::EndTest);
        plan.measure.push(end_test);
        if method.has_momentum() {
            let end_sweep = plan.over_sums(GridEntry::EndSweep);
            plan.sweep.push(end_sweep);
        }
        Ok(plan)
    }

    /// The bytes that a sweep must read and write if each body is moved once.
    pub fn sweep_bytes(&self, bytes_per_number: usize) -> usize {
        let mut read_numbers = 0;
        let mut rewritten_numbers = self.state.len();
        let mut link_bytes = 0;
        for segment in &self.segments {
            read_numbers += segment.constants.len();
            rewritten_numbers += segment.impulses + segment.momenta;
            link_bytes += size_of_val(segment.links.as_slice());
        }
        (read_numbers + 2 * rewritten_numbers) * bytes_per_number + link_bytes
    }

    /// Keeps the uniform, and returns a dispatch on the last segment that reads it.
    fn dispatch(&mut self, entry_point: GridEntry, uniform: PartUniform) -> Dispatch {
        self.parts.push(uniform);
        Dispatch {
            entry_point,
            segment: self.segments.len() - 1,
            part: self.parts.len() - 1,
            invocations: uniform.count as usize,
        }
    }

    /// The dispatches of a shader that works on each entry of `state`.
    fn over_state(&mut self, entry_point: GridEntry, entries: usize) -> Vec<Dispatch> {
        let mut dispatches = Vec::new();
        for first in (0..entries).step_by(LARGEST_PART) {
            let uniform = PartUniform {
                count: LARGEST_PART.min(entries - first) as u32,
                stride: entries as u32,
                links: first as u32,
                ..PartUniform::default()
            };
            dispatches.push(self.dispatch(entry_point, uniform));
        }
        dispatches
    }

    /// The dispatch of a shader whose one workgroup adds up all of `sums`.
    fn over_sums(&mut self, entry_point: GridEntry) -> Dispatch {
        let uniform = PartUniform {
            count: 1,
            sums: self.sums as u32,
            ..PartUniform::default()
        };
        self.dispatch(entry_point, uniform)
    }

    fn add_stage(&mut self, encoder: &PartEncoder<'_>, stage: &DeviceStage) -> Result<()> {
        let mut blocks_by_kind: BTreeMap<PartKind, Vec<u32>> = BTreeMap::new();
        for &block in &stage.blocks {
            let kind = encoder.kind_of(block as usize);
            blocks_by_kind.entry(kind).or_default().push(block);
        }
        let part_size = (self.capacity / NUMBERS_PER_BLOCK).clamp(1, LARGEST_PART);
        // A Jacobi stage changes `state` only after all of its parts have read it.
        let mut after_updates = Vec::new();
        for (kind, blocks) in blocks_by_kind {
            for blocks in blocks.chunks(part_size) {
                let mut part = EncodedPart::default();
                encoder.append(kind, blocks, stage.schedule, &mut part)?;
                let uniform = self.place(kind, blocks, &part)?;
                let deferred = self.add_dispatches(kind, &part, uniform, stage.schedule);
                after_updates.extend(deferred);
            }
        }
        self.sweep.extend(after_updates);
        Ok(())
    }

    /// Stores a part in the last segment, or in a new one, and returns where it lies.
    fn place(&mut self, kind: PartKind, blocks: &[u32], part: &EncodedPart) -> Result<PartUniform> {
        let capacity = self.capacity;
        ensure!(
            part.constants.len() <= capacity,
            "N needs {} numbers in one binding, and the adapter's hold {capacity}",
            part.constants.len()
        );
        let mut last = self.segments.len() - 1;
        if !self.segments[last].has_space_for(part, capacity) {
            self.segments.push(PlanSegment::default());
            last += 1;
        }
        let mut uniform = self.segments[last].add(kind, blocks, part);
        uniform.sums = self.sums as u32;
        self.sums += blocks.len().div_ceil(GRID_LANES);
        Ok(uniform)
    }

    /// Adds a part to sweeping, loading and measuring. Returns the dispatches that must end the
    /// stage in order to bring the part's updates to `state`.
    fn add_dispatches(
        &mut self,
        kind: PartKind,
        part: &EncodedPart,
        direct: PartUniform,
        schedule: DeviceSchedule,
    ) -> Vec<Dispatch> {
        let deferred = PartUniform {
            deferred: 1,
            ..direct
        };
        let gathers = self.gather_dispatches(part, direct);

        let loading = if gathers.is_empty() { direct } else { deferred };
        let load = self.dispatch(GridEntry::Load, loading);
        self.load.push(load);
        self.load.extend(&gathers);

        let measure = self.dispatch(GridEntry::Measure, direct);
        self.measure.push(measure);

        let is_jacobi = schedule == DeviceSchedule::Jacobi;
        let sweeping = if is_jacobi { deferred } else { direct };
        let sweep = self.dispatch(GridEntry::Sweep, sweeping);
        self.sweep.push(sweep);

        if !is_jacobi {
            return Vec::new();
        }
        match kind.form {
            PartForm::Sphere | PartForm::Rows => gathers,
            PartForm::Matrix => vec![load],
        }
    }

    /// One dispatch for each level of the gather trees of a part that lies at `placed`.
    fn gather_dispatches(&mut self, part: &EncodedPart, placed: PartUniform) -> Vec<Dispatch> {
        let mut dispatches = Vec::new();
        for level in &part.gather_levels {
            let uniform = PartUniform {
                count: level.sums as u32,
                stride: stride_of(level.sums) as u32,
                links: placed.links + level.first_link as u32,
                ..placed
            };
            dispatches.push(self.dispatch(GridEntry::Gather, uniform));
        }
        dispatches
    }
}

/// `state` for zero impulses: the bodies at rest, or zeros for a matrix.
fn resting_state(encoder: &PartEncoder<'_>) -> Vec<f64> {
    let problem = encoder.problem();
    let Some(system) = problem.rigid_system() else {
        return vec![0.0; NUMBERS_PER_STATE_ENTRY * problem.blocks().len()];
    };
    let bodies = 0..system.bodies.len();
    bodies
        .flat_map(|body| resting_body(system, body, encoder.units))
        .collect()
}
