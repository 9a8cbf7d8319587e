//! Sorts blocks into stages. The blocks of one stage do not affect each other, so lanes and threads
//! may take them in any order and the result keeps its bits.

use crate::problems::Problem;
use crate::problems::rigid::{GROUND, RigidSystem};

/// Blocks that find no free colour form an overflow set, which is swept last and in file order.
pub(crate) const COLORS: u32 = u64::BITS;

/// Stages that reproduce the file's order: a block follows the earlier blocks on its bodies.
pub(crate) fn file_order(system: &RigidSystem) -> Vec<u32> {
    let mut first_free = vec![0; system.bodies.len()];
    system
        .links
        .iter()
        .map(|link| next_stage(&mut first_free, link.bodies))
        .collect()
}

fn next_stage(first_free: &mut [u32], bodies: [u32; 2]) -> u32 {
    let stage = first_free[bodies[0] as usize].max(first_free[bodies[1] as usize]);
    for body in bodies.into_iter().filter(|&body| body != GROUND) {
        first_free[body as usize] = stage + 1;
    }
    stage
}

/// Greedy colouring in file order: each block takes the lowest colour that its neighbours lack.
pub(crate) fn colored(problem: &Problem) -> Vec<u32> {
    problem
        .rigid_system()
        .map_or_else(|| colored_matrix(problem), colored_bodies)
}

/// Blocks are neighbours if they share a moving body.
fn colored_bodies(system: &RigidSystem) -> Vec<u32> {
    let mut taken = vec![0_u64; system.bodies.len()];
    let mut first_free = vec![COLORS; system.bodies.len()];
    let mut color_of = |[first, second]: [u32; 2]| -> u32 {
        let color = (taken[first as usize] | taken[second as usize]).trailing_ones();
        if color == COLORS {
            return next_stage(&mut first_free, [first, second]);
        }
        taken[first as usize] |= 1 << color;
        taken[second as usize] |= 1 << color;
        taken[GROUND as usize] = 0;
        color
    };
    system
        .links
        .iter()
        .map(|link| color_of(link.bodies))
        .collect()
}

/// Blocks are neighbours if N couples them either way.
fn colored_matrix(problem: &Problem) -> Vec<u32> {
    let delassus = problem.delassus();
    let (owners, transposed) = (problem.row_owners(), delassus.transposed());
    let mut stages: Vec<u32> = Vec::with_capacity(problem.blocks().len());
    for block in 0..problem.blocks().len() {
        let (mut taken, mut first_free) = (0_u64, COLORS);
        for (column, _) in problem
            .block_rows(block)
            .flat_map(|row| delassus.row(row).chain(transposed.row(row)))
        {
            match stages.get(owners[column]) {
                Some(&stage) if stage < COLORS => taken |= 1 << stage,
                Some(&stage) => first_free = first_free.max(stage + 1),
                None => {}
            }
        }
        stages.push(if taken == u64::MAX {
            first_free
        } else {
            taken.trailing_ones()
        });
    }
    stages
}

/// The blocks by stage, and in file order within one.
pub(crate) fn sequence(stages: &[u32]) -> Vec<u32> {
    let mut blocks: Vec<u32> = (0..stages.len() as u32).collect();
    blocks.sort_by_key(|&block| stages[block as usize]);
    blocks
}
