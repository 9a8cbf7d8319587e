//! As many parts as fit into one binding of each buffer.

use crate::gpu::backend::encoding::{DeviceUnits, EncodedPart};
use crate::gpu::backend::part::{PartKind, PartUniform, stride_of};
use crate::problems::Problem;

/// The contents of `constants` and `links` in `blocks.wgsl`, and the lengths of `impulses` and
/// `momenta`.
#[derive(Default)]
pub(super) struct PlanSegment {
    pub constants: Vec<f64>,
    pub links: Vec<u32>,
    pub impulses: usize,
    pub momenta: usize,
    parts: Vec<PlacedPart>,
}

/// A part's blocks, and where their impulses start.
struct PlacedPart {
    first_impulse: usize,
    blocks: Vec<u32>,
}

impl PlanSegment {
    /// Whether each buffer stays within `capacity` numbers with this part added. A block has
    /// more constants than impulses, so the impulses need no check.
    pub fn has_space_for(&self, part: &EncodedPart, capacity: usize) -> bool {
        self.constants.len() + part.constants.len() <= capacity
            && self.links.len() + part.links.len() <= capacity
            && self.momenta + part.momenta <= capacity
    }

    /// Adds a part, and returns the uniform that tells the shaders where it lies.
    pub fn add(&mut self, kind: PartKind, blocks: &[u32], part: &EncodedPart) -> PartUniform {
        let stride = stride_of(blocks.len());
        let uniform = PartUniform {
            count: blocks.len() as u32,
            stride: stride as u32,
            constants: self.constants.len() as u32,
            links: self.links.len() as u32,
            impulses: self.impulses as u32,
            momenta: self.momenta as u32,
            ..kind.uniform()
        };
        self.parts.push(PlacedPart {
            first_impulse: self.impulses,
            blocks: blocks.to_vec(),
        });
        self.constants.extend(&part.constants);
        self.links.extend(&part.links);
        self.impulses += stride * kind.impulse_fields();
        self.momenta += part.momenta;
        uniform
    }

    /// The segment's part of the problem's impulses, in the device's layout and units.
    pub fn pack_impulses(&self, problem: &Problem, units: DeviceUnits, all: &[f64]) -> Vec<f64> {
        let factor = units.impulse();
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
        let factor = 1.0 / units.impulse();
        self.for_each_row(problem, |row, place| all[row] = packed[place] * factor);
    }

    /// Calls `visit` with each row of the segment's blocks and its place in `impulses`.
    fn for_each_row(&self, problem: &Problem, mut visit: impl FnMut(usize, usize)) {
        for part in &self.parts {
            let stride = stride_of(part.blocks.len());
            for (item, &block) in part.blocks.iter().enumerate() {
                for (field, row) in problem.block_rows(block as usize).enumerate() {
                    visit(row, part.first_impulse + field * stride + item);
                }
            }
        }
    }
}
