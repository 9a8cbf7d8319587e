//! As many batches as fit into one binding of each buffer.

use super::batch::{BatchKind, BatchUniform, stride_of};
use super::encoding::{DeviceUnits, EncodedBatch};
use crate::problems::Problem;

/// The contents of `constants` and `links` in `sweep.wgsl`, and the lengths of `impulses` and
/// `momenta`.
#[derive(Default)]
pub(super) struct PlanSegment {
    pub constants: Vec<f64>,
    pub links: Vec<u32>,
    pub impulses: usize,
    pub momenta: usize,
    batches: Vec<PlacedBatch>,
}

/// A batch's blocks, and where their impulses start.
struct PlacedBatch {
    first_impulse: usize,
    blocks: Vec<u32>,
}

impl PlanSegment {
    /// Whether each buffer stays within `capacity` numbers with this batch added. A block has
    /// more constants than impulses, so the impulses need no check.
    pub fn has_space_for(&self, batch: &EncodedBatch, capacity: usize) -> bool {
        self.constants.len() + batch.constants.len() <= capacity
            && self.links.len() + batch.links.len() <= capacity
            && self.momenta + batch.momenta <= capacity
    }

    /// Adds a batch, and returns the uniform that tells the shaders where it lies.
    pub fn add(&mut self, kind: BatchKind, blocks: &[u32], batch: &EncodedBatch) -> BatchUniform {
        let stride = stride_of(blocks.len());
        let uniform = BatchUniform {
            count: blocks.len() as u32,
            stride: stride as u32,
            constants: self.constants.len() as u32,
            links: self.links.len() as u32,
            impulses: self.impulses as u32,
            momenta: self.momenta as u32,
            ..kind.uniform()
        };
        self.batches.push(PlacedBatch {
            first_impulse: self.impulses,
            blocks: blocks.to_vec(),
        });
        self.constants.extend(&batch.constants);
        self.links.extend(&batch.links);
        self.impulses += stride * kind.impulse_fields();
        self.momenta += batch.momenta;
        uniform
    }

    /// The segment's part of the problem's impulses, in the device's layout and units.
    pub fn pack_impulses(&self, problem: &Problem, units: DeviceUnits, all: &[f64]) -> Vec<f64> {
        let factor = units.velocity / units.mobility;
        let mut packed = vec![0.0; self.impulses];
        self.for_each_row(problem, |row, place| packed[place] = all[row] * factor);
        packed
    }

    /// The inverse of [`Self::pack_impulses`]. It leaves the other segments' rows alone.
    pub fn unpack_impulses(
        &self,
        problem: &Problem,
        units: DeviceUnits,
        packed: &[f64],
        all: &mut [f64],
    ) {
        let factor = units.mobility / units.velocity;
        self.for_each_row(problem, |row, place| all[row] = packed[place] * factor);
    }

    /// Calls `visit` with each row of the segment's blocks and its place in `impulses`.
    fn for_each_row(&self, problem: &Problem, mut visit: impl FnMut(usize, usize)) {
        for batch in &self.batches {
            let stride = stride_of(batch.blocks.len());
            for (item, &block) in batch.blocks.iter().enumerate() {
                for (field, row) in problem.block_rows(block as usize).enumerate() {
                    visit(row, batch.first_impulse + field * stride + item);
                }
            }
        }
    }
}
