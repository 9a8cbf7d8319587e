//! Sorts blocks into stages, and gives each block's stage as a number.
//!
//! The blocks of one stage do not affect each other, so lanes and threads may take them in any
//! order and the result keeps its bits.

use crate::problems::Problem;
use crate::problems::operator::rigid::{GROUND, RigidSystem};

/// A set of colours is the bits of one word. Blocks that find none free form an overflow set, which
/// is swept last and in file order, in the stages from this number on.
pub(crate) const COLORS: u32 = u64::BITS;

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
fn take_next_stage(first_free: &mut [u32], bodies: [u32; 2]) -> u32 {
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

/// The blocks by stage, and in file order within one.
pub(crate) fn sequence(stages: &[u32]) -> Vec<u32> {
    let mut blocks: Vec<u32> = (0..stages.len() as u32).collect();
    blocks.sort_by_key(|&block| stages[block as usize]);
    blocks
}
