//! Small seeded problems for the tests of the sweeps, on the processor and on the device.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::problems::{Block, BlockList, Problem, ProblemFile, SparseMatrix};

/// One of the built-in datasets.
pub(crate) fn dataset(name: &str) -> Problem {
    let path = format!("{}/datasets/{name}.hdf5", env!("CARGO_MANIFEST_DIR"));
    ProblemFile::read(path).unwrap().problem
}

/// Blocks of every kind, each between two random bodies or on one alone. No mass is isotropic.
pub(crate) fn mixed_problem(seed: u64, bodies: usize, block_count: usize) -> Problem {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let kinds = [
        Block::Contact(0.5),
        Block::Unilateral,
        Block::PlanarContact(0.3),
        Block::Bilateral,
    ];
    let blocks: Vec<Block> = kinds.into_iter().cycle().take(block_count).collect();

    let mut directions = Vec::new();
    let mut rows = 0;
    for block in &blocks {
        let mut pair = vec![
            random.random_range(0..bodies),
            random.random_range(0..bodies),
        ];
        pair.dedup();
        for _ in 0..block.rows() {
            for dof in pair.iter().flat_map(|body| 6 * body..6 * body + 6) {
                directions.push((dof, rows, random.random_range(-1.0..1.0)));
            }
            rows += 1;
        }
    }
    let dofs = 6 * bodies;
    let masses = (0..dofs).map(|dof| (dof, dof, random.random_range(0.5..4.0)));
    let mass = SparseMatrix::from_triplets(dofs, dofs, masses).unwrap();
    let directions = SparseMatrix::from_triplets(dofs, rows, directions).unwrap();
    let momentum = random_vector(seed + 1, dofs);
    let bias = random_vector(seed + 2, rows);
    let problem = Problem::matrix_free(blocks, mass, &directions, momentum, bias).unwrap();
    assert!(problem.rigid_system().is_some());
    problem
}

/// [`mixed_problem`] with compliance, and with bounded rows in place of the bilateral ones.
pub(crate) fn bounded_problem(seed: u64, bodies: usize, block_count: usize) -> Problem {
    let plain = mixed_problem(seed, bodies, block_count);
    let mut blocks = BlockList::new();
    for (index, &block) in plain.blocks().iter().enumerate() {
        if block.is_bilateral() {
            blocks.push_bounded(-0.1, 0.01 * index as f64);
        } else {
            blocks.push(block);
        }
    }
    let compliance = random_vector(seed + 3, plain.rows());
    blocks.set_compliance(compliance.iter().map(|value| value.max(0.0)).collect());
    let mass = plain.mass().unwrap();
    let directions = plain.directions().unwrap();
    let momentum = plain.momentum().unwrap();
    Problem::matrix_free_from(blocks, mass, &directions, momentum, plain.bias().unwrap()).unwrap()
}

/// Numbers between −1 and 1.
pub(crate) fn random_vector(seed: u64, length: usize) -> Vec<f64> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    (0..length)
        .map(|_| random.random_range(-1.0..1.0))
        .collect()
}
