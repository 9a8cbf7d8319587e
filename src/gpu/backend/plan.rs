//! A problem laid out for the device, and the dispatches that work on it.
//!
//! A sweep is a sequence of *stages*. The blocks of one stage and one kind form a *batch*, which is
//! one dispatch. Batches fill *segments*, each within the size of a binding, so that only the
//! bodies must fit in one. Making a plan needs no device.

use std::collections::BTreeMap;

use super::batch::{BatchForm, BatchKind, BatchUniform, Dispatch, EntryPoint, GROUP, stride_of};
use super::encoding::{
    BatchEncoder, DeviceUnits, EncodedBatch, NUMBERS_PER_STATE_ENTRY, model_numbers, resting_state,
};
use super::segment::PlanSegment;
use super::stages::{DeviceStage, DeviceStages};
use crate::common::{Result, ensure};
use crate::gpu::interface::DeviceSchedule;
use crate::kernels::Relaxation;
use crate::problems::{FrictionModel, Problem};

/// The most blocks in a batch. Every adapter can dispatch 65,535 workgroups, and a gather has up
/// to two invocations for each block.
const LARGEST_BATCH: usize = 2_000_000;
/// The numbers of a binding that are allowed for one block. A compliant contact's 45 constants are
/// the most, and the rest is for padding.
const NUMBERS_PER_BLOCK: usize = 48;

/// All that a solve uploads, and the dispatches of each thing that it can do.
pub(super) struct DevicePlan {
    pub units: DeviceUnits,
    /// The contents of `model` in `friction.wgsl`.
    pub model: Vec<f64>,
    /// The first contents of `state` in `sweep.wgsl`.
    pub state: Vec<f64>,
    /// The entries of `sums`: the total, and one for each workgroup that measures.
    pub sums: usize,
    /// At least one.
    pub segments: Vec<PlanSegment>,
    pub batches: Vec<BatchUniform>,
    /// One sweep.
    pub sweep: Vec<Dispatch>,
    /// Recomputes `state` from the impulses.
    pub load: Vec<Dispatch>,
    /// Leaves ‖F‖² and ‖mγ‖² in the first entry of `sums`.
    pub measure: Vec<Dispatch>,
    /// The blocks that are updated together although they share a body, each with a shorter step.
    pub split_blocks: usize,
    /// The most numbers in a binding.
    capacity: usize,
}

impl DevicePlan {
    /// Fails if the problem cannot be cut into bindings of `capacity` numbers.
    pub fn new(
        problem: &Problem,
        model: FrictionModel,
        schedule: DeviceSchedule,
        relaxation: Relaxation,
        capacity: usize,
    ) -> Result<Self> {
        let units = DeviceUnits::of(problem);
        let state = resting_state(problem, units);
        ensure!(
            state.len() <= capacity,
            "the bodies need {} numbers in one binding, and the adapter's hold {capacity}",
            state.len()
        );
        let sweep = DeviceStages::new(problem, schedule);
        let encoder = BatchEncoder::new(problem, units, &sweep.step_scales);
        let mut plan = Self {
            units,
            model: model_numbers(model, relaxation),
            state,
            sums: 1,
            segments: vec![PlanSegment::default()],
            batches: Vec::new(),
            sweep: Vec::new(),
            load: Vec::new(),
            measure: Vec::new(),
            split_blocks: sweep.split_blocks,
            capacity,
        };
        plan.add_rest();
        for stage in &sweep.stages {
            plan.add_stage(&encoder, stage)?;
        }
        plan.add_total();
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

    /// Dispatches that launch one workgroup of each shader on a batch without blocks.
    pub fn add_idle_dispatches(&mut self) -> Vec<Dispatch> {
        let mut dispatches = Vec::new();
        for entry_point in EntryPoint::ALL {
            let mut dispatch = self.dispatch(entry_point, BatchUniform::default());
            dispatch.invocations = 1;
            dispatches.push(dispatch);
        }
        dispatches
    }

    /// Keeps the uniform, and returns a dispatch on the last segment that reads it.
    fn dispatch(&mut self, entry_point: EntryPoint, uniform: BatchUniform) -> Dispatch {
        self.batches.push(uniform);
        Dispatch {
            entry_point,
            segment: self.segments.len() - 1,
            batch: self.batches.len() - 1,
            invocations: uniform.count as usize,
        }
    }

    /// Loading starts by clearing `state`.
    fn add_rest(&mut self) {
        let entries = self.state.len() / NUMBERS_PER_STATE_ENTRY;
        for first in (0..entries).step_by(LARGEST_BATCH) {
            let uniform = BatchUniform {
                count: LARGEST_BATCH.min(entries - first) as u32,
                links: first as u32,
                ..BatchUniform::default()
            };
            let rest = self.dispatch(EntryPoint::Rest, uniform);
            self.load.push(rest);
        }
    }

    /// Measuring ends by adding up the workgroups' sums.
    fn add_total(&mut self) {
        let uniform = BatchUniform {
            count: 1,
            sums: self.sums as u32,
            ..BatchUniform::default()
        };
        let total = self.dispatch(EntryPoint::Total, uniform);
        self.measure.push(total);
    }

    fn add_stage(&mut self, encoder: &BatchEncoder<'_>, stage: &DeviceStage) -> Result<()> {
        let mut blocks_by_kind: BTreeMap<BatchKind, Vec<u32>> = BTreeMap::new();
        for &block in &stage.blocks {
            let kind = encoder.kind_of(block as usize);
            blocks_by_kind.entry(kind).or_default().push(block);
        }
        let batch_size = (self.capacity / NUMBERS_PER_BLOCK).clamp(1, LARGEST_BATCH);
        // A Jacobi stage changes `state` only after all of its batches have read it.
        let mut after_updates = Vec::new();
        for (kind, blocks) in blocks_by_kind {
            for blocks in blocks.chunks(batch_size) {
                let batch = encoder.encode(kind, blocks, stage.schedule)?;
                let uniform = self.place(kind, blocks, &batch)?;
                let deferred = self.add_dispatches(kind, &batch, uniform, stage.schedule);
                after_updates.extend(deferred);
            }
        }
        self.sweep.extend(after_updates);
        Ok(())
    }

    /// Stores a batch in the last segment, or in a new one, and returns where it lies.
    fn place(
        &mut self,
        kind: BatchKind,
        blocks: &[u32],
        batch: &EncodedBatch,
    ) -> Result<BatchUniform> {
        let capacity = self.capacity;
        ensure!(
            batch.constants.len() <= capacity,
            "N needs {} numbers in one binding, and the adapter's hold {capacity}",
            batch.constants.len()
        );
        let mut last = self.segments.len() - 1;
        if !self.segments[last].has_space_for(batch, capacity) {
            self.segments.push(PlanSegment::default());
            last += 1;
        }
        let mut uniform = self.segments[last].add(kind, blocks, batch);
        uniform.sums = self.sums as u32;
        self.sums += blocks.len().div_ceil(GROUP);
        Ok(uniform)
    }

    /// Adds a batch to sweeping, loading and measuring. Returns the dispatches that must end the
    /// stage in order to bring the batch's updates to `state`.
    fn add_dispatches(
        &mut self,
        kind: BatchKind,
        batch: &EncodedBatch,
        direct: BatchUniform,
        schedule: DeviceSchedule,
    ) -> Vec<Dispatch> {
        let deferred = BatchUniform {
            deferred: 1,
            ..direct
        };
        let gathers = self.gather_dispatches(batch, direct);

        let loading = if gathers.is_empty() { direct } else { deferred };
        let load = self.dispatch(EntryPoint::Load, loading);
        self.load.push(load);
        self.load.extend(&gathers);

        let measure = self.dispatch(EntryPoint::Measure, direct);
        self.measure.push(measure);

        let is_jacobi = schedule == DeviceSchedule::Jacobi;
        let sweeping = if is_jacobi { deferred } else { direct };
        let sweep = self.dispatch(EntryPoint::Sweep, sweeping);
        self.sweep.push(sweep);

        if !is_jacobi {
            return Vec::new();
        }
        match kind.form {
            BatchForm::Sphere | BatchForm::Rows => gathers,
            BatchForm::Matrix => vec![load],
        }
    }

    /// One dispatch for each level of the gather trees of a batch that lies at `placed`.
    fn gather_dispatches(&mut self, batch: &EncodedBatch, placed: BatchUniform) -> Vec<Dispatch> {
        let mut dispatches = Vec::new();
        for level in &batch.gather_levels {
            let uniform = BatchUniform {
                count: level.sums as u32,
                stride: stride_of(level.sums) as u32,
                links: placed.links + level.first_link as u32,
                ..placed
            };
            dispatches.push(self.dispatch(EntryPoint::Gather, uniform));
        }
        dispatches
    }
}
