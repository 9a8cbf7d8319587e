//! Splits a problem into the islands that get a workgroup each.

use crate::gpu::backend::encoding::{DeviceCoupling, PartEncoder};
use crate::gpu::backend::grid::is_crowded;
use crate::gpu::interface::{DeviceMethod, DeviceSchedule};
use crate::kernels::schedule;
use crate::problems::operator::connected_components;
use crate::problems::operator::rigid::{GROUND, RigidSystem};

/// Smaller islands are joined until they have this many blocks, so that a workgroup has work for
/// its lanes. A problem of no more blocks is thus never split.
const FEWEST_BLOCKS: usize = 64;
/// A dispatch costs a card about two rounds of 256 lanes. So where an island's mean stage has more
/// blocks than this, the grid is the quicker.
const MOST_BLOCKS_PER_STAGE: usize = 512;

/// A problem's blocks, by island and by stage.
pub(crate) struct IslandSplit {
    /// Each island's blocks, in the order of a sweep.
    pub(super) islands: Vec<Vec<u32>>,
    /// Each block's stage.
    stages: Vec<u32>,
    /// A body has so many blocks that a sweep would take them almost one by one.
    is_crowded: bool,
}

impl IslandSplit {
    pub fn new(encoder: &PartEncoder<'_>, method: &DeviceMethod) -> Self {
        let problem = encoder.problem();
        let is_matrix = matches!(encoder.coupling, DeviceCoupling::Matrix(_));
        // Jacobi's blocks write to their bodies too, so only a matrix spares them the colours.
        let stages = if is_matrix && method.schedule == DeviceSchedule::Jacobi {
            vec![0; problem.blocks().len()]
        } else {
            schedule::colored(problem)
        };
        let mut islands: Vec<Vec<u32>> = Vec::new();
        for blocks in unjoined_islands(encoder) {
            if islands
                .last()
                .is_none_or(|last| last.len() >= FEWEST_BLOCKS)
            {
                islands.push(Vec::new());
            }
            let last = islands.len() - 1;
            islands[last].extend(blocks.into_iter().map(|block| block as u32));
        }
        for blocks in &mut islands {
            blocks.sort_by_key(|&block| stages[block as usize]);
        }
        Self {
            islands,
            is_crowded: !is_matrix && is_crowded(&stages),
            stages,
        }
    }

    /// Whether workgroups should be quicker than the grid.
    pub fn suits_workgroups(&self) -> bool {
        let has_small_stages = |blocks: &Vec<u32>| {
            blocks.len() <= MOST_BLOCKS_PER_STAGE * self.stages_of(blocks).count()
        };
        !self.is_crowded && self.islands.iter().all(has_small_stages)
    }

    /// The blocks of each of an island's stages.
    pub(super) fn stages_of<'a>(&'a self, blocks: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
        blocks.chunk_by(|&a, &b| self.stages[a as usize] == self.stages[b as usize])
    }
}

fn unjoined_islands(encoder: &PartEncoder<'_>) -> Vec<Vec<usize>> {
    let block_count = encoder.problem().blocks().len();
    if block_count <= FEWEST_BLOCKS {
        return vec![(0..block_count).collect()];
    }
    match &encoder.coupling {
        DeviceCoupling::Bodies(system) => islands_of_bodies(system),
        DeviceCoupling::Matrix(matrix) => {
            let couplings_of = |block| {
                matrix
                    .row(block)
                    .iter()
                    .map(move |tile| (block, tile.group))
            };
            connected_components(block_count, (0..block_count).flat_map(couplings_of))
        }
    }
}

/// Blocks belong together if they share a moving body.
fn islands_of_bodies(system: &RigidSystem) -> Vec<Vec<usize>> {
    let mut first_blocks = vec![None; system.bodies.len()];
    let mut couplings = Vec::with_capacity(2 * system.links.len());
    for (block, link) in system.links.iter().enumerate() {
        for body in link.bodies.into_iter().filter(|&body| body != GROUND) {
            couplings.push((block, *first_blocks[body as usize].get_or_insert(block)));
        }
    }
    connected_components(system.links.len(), couplings)
}
