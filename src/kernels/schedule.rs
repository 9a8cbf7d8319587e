//! Sorts blocks into stages, and gives each block's stage as a number.
//!
//! The blocks of one stage do not affect each other, so lanes and threads may take them in any
//! order and the result keeps its bits.

use crate::problems::Problem;
use crate::problems::operator::rigid::{GROUND, RigidSystem};

/// A set of colours is the bits of one word. Blocks that find none free form an overflow set, which
/// is swept last and in file order, in the stages from this number on.
pub(crate) const COLORS: u32 = u64::BITS;

/// With fewer tiles, all bodies stay in the cache anyway.
const FEWEST_TILES: usize = 4;
/// With more stages, a tile's part of one is too small to share among threads. The file's order
/// has many, and keeps to a few bodies at a time anyway.
const MOST_TILED_STAGES: u32 = 32;

/// Stages that reproduce the file's order: a block follows the earlier blocks on its bodies.
pub(crate) fn file_order(system: &RigidSystem) -> Vec<u32> {
    let mut first_free = vec![0; system.bodies.len()];
    let mut stages = Vec::with_capacity(system.links.len());
    for link in &system.links {
        stages.push(take_next_stage(&mut first_free, link.bodies));
    }
    stages
}

/// The first stage in which both bodies are free. They are then busy up to and including it.
#[inline]
pub(super) fn take_next_stage(first_free: &mut [u32], bodies: [u32; 2]) -> u32 {
    let stage = first_free[bodies[0] as usize].max(first_free[bodies[1] as usize]);
    for body in bodies {
        if body != GROUND {
            first_free[body as usize] = stage + 1;
        }
    }
    stage
}

/// Greedy colouring in file order: each block takes the lowest colour that its neighbours lack.
pub(crate) fn colored(problem: &Problem) -> Vec<u32> {
    match problem.rigid_system() {
        Some(system) => colored_by_bodies(system),
        None => colored_by_matrix(problem),
    }
}

/// Blocks are neighbours if they share a moving body.
fn colored_by_bodies(system: &RigidSystem) -> Vec<u32> {
    let mut taken_colors = vec![0_u64; system.bodies.len()];
    let mut first_free_overflow = vec![COLORS; system.bodies.len()];
    let mut stages = Vec::with_capacity(system.links.len());
    for link in &system.links {
        let first = link.bodies[0] as usize;
        let second = link.bodies[1] as usize;
        let color = (taken_colors[first] | taken_colors[second]).trailing_ones();
        if color == COLORS {
            stages.push(take_next_stage(&mut first_free_overflow, link.bodies));
            continue;
        }
        taken_colors[first] |= 1 << color;
        taken_colors[second] |= 1 << color;
        taken_colors[GROUND as usize] = 0;
        stages.push(color);
    }
    stages
}

/// Blocks are neighbours if N couples them either way.
fn colored_by_matrix(problem: &Problem) -> Vec<u32> {
    let delassus = problem.delassus();
    let transposed = delassus.transposed();
    let owners = problem.row_owners();
    let mut stages: Vec<u32> = Vec::with_capacity(problem.blocks().len());
    for block in 0..problem.blocks().len() {
        let mut taken_colors = 0_u64;
        let mut first_free_overflow = COLORS;
        for row in problem.block_rows(block) {
            for (column, _) in delassus.row(row).chain(transposed.row(row)) {
                match stages.get(owners[column]) {
                    Some(&stage) if stage < COLORS => taken_colors |= 1 << stage,
                    Some(&stage) => first_free_overflow = first_free_overflow.max(stage + 1),
                    // This block, or a later one.
                    None => {}
                }
            }
        }
        let color = taken_colors.trailing_ones();
        if color == COLORS {
            stages.push(first_free_overflow);
        } else {
            stages.push(color);
        }
    }
    stages
}

/// The same sweep in stages that finish one tile of the problem before they begin the next, so that
/// its bodies stay in the cache. `None` if that would not repay its smaller stages.
///
/// A tile is a stretch of the file's blocks. A block moves to a later tile if a block that precedes
/// it on one of its bodies is there. Each body thus meets its blocks in the same order, and the
/// sweep keeps its bits.
pub(super) fn tiled(
    system: &RigidSystem,
    stages: &[u32],
    blocks_per_tile: usize,
) -> Option<Vec<u32>> {
    if stages.len() < FEWEST_TILES * blocks_per_tile {
        return None;
    }
    let stage_count = stages.iter().max()? + 1;
    if stage_count > MOST_TILED_STAGES {
        return None;
    }
    let mut latest_tiles = vec![0; system.bodies.len()];
    let mut tiled = vec![0; stages.len()];
    for block in sequence(stages) {
        let block = block as usize;
        let [first, second] = system.links[block].bodies.map(|body| body as usize);
        let own_tile = (block / blocks_per_tile) as u32;
        let tile = own_tile.max(latest_tiles[first]).max(latest_tiles[second]);
        latest_tiles[first] = tile;
        latest_tiles[second] = tile;
        latest_tiles[GROUND as usize] = 0;
        tiled[block] = tile * stage_count + stages[block];
    }
    Some(tiled)
}

/// The blocks by stage, and in file order within one.
pub(crate) fn sequence(stages: &[u32]) -> Vec<u32> {
    // A counting sort.
    let stage_count = stages.iter().max().map_or(0, |&last| last as usize + 1);
    let mut next_places = vec![0; stage_count + 1];
    for &stage in stages {
        next_places[stage as usize + 1] += 1;
    }
    for stage in 0..stage_count {
        next_places[stage + 1] += next_places[stage];
    }
    let mut blocks = vec![0; stages.len()];
    for (block, &stage) in (0..).zip(stages) {
        blocks[next_places[stage as usize]] = block;
        next_places[stage as usize] += 1;
    }
    blocks
}
