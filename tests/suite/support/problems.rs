//! Small problems that several tests use.

use conebench::{Block, BlockList, Problem, ProblemFile, SparseMatrix};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// One contact in Siconos' local format: dimension, count, a dense matrix, q and μ.
pub const CONTACT_DAT: &str = "3\n1\n0\n3\n3\n3 3\n2 0.25 0\n0.25 1 0\n0 0 1\n-1.0e-3 0.5 0\n0.5\n";

/// The same problem as [`CONTACT_DAT`], on five lines.
pub const CONTACT_JSON: &str = "{\n \"N\": [[2, 0.25, 0], [0.25, 1, 0], [0, 0, 1]],\n \
    \"r\": [-1.0e-3, 0.5, 0],\n \"mu\": 0.5\n}\n";

/// One bilateral row, γ + 1 = 0.
pub const ONE_JOINT_JSON: &str = r#"{"blocks": ["bilateral"], "N": [[1]], "r": [1]}"#;

pub fn parse_problem(text: &str) -> Problem {
    ProblemFile::parse(text).unwrap().problem
}

/// One contact with N = I.
pub fn one_contact(mu: f64, free_velocity: [f64; 3]) -> Problem {
    parse_problem(&format!(
        r#"{{"N": [[1,0,0],[0,1,0],[0,0,1]], "r": {free_velocity:?}, "mu": {mu:?}}}"#
    ))
}

/// A contact that closes, and that no impulse can slow down.
pub fn infeasible_contact() -> Problem {
    parse_problem(r#"{"N": [[0,0,0],[0,1,0],[0,0,1]], "r": [-1,0,0], "mu": 0.5}"#)
}

pub fn diagonal_matrix(diagonal: &[f64]) -> SparseMatrix {
    let size = diagonal.len();
    let entries = (0..size).map(|row| (row, row, diagonal[row]));
    SparseMatrix::from_triplets(size, size, entries).unwrap()
}

/// A problem whose N has only this diagonal.
pub fn diagonal_problem(
    blocks: Vec<Block>,
    diagonal: &[f64],
    free_velocities: Vec<f64>,
) -> Problem {
    Problem::assembled(blocks, diagonal_matrix(diagonal), free_velocities).unwrap()
}

/// A body of mass `ratio` on one of mass 1. The condition number is about four times the ratio.
pub fn heavy_on_light(ratio: f64) -> Problem {
    let mut entries = Vec::new();
    for lower in 0..3 {
        let upper = lower + 3;
        entries.push((lower, lower, 1.0));
        entries.push((lower, upper, -1.0));
        entries.push((upper, lower, -1.0));
        entries.push((upper, upper, 1.0 + 1.0 / ratio));
    }
    let delassus = SparseMatrix::from_triplets(6, 6, entries).unwrap();
    let free_velocities = vec![-1.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    Problem::assembled(vec![Block::Contact(0.5); 2], delassus, free_velocities).unwrap()
}

/// A matrix-free problem with every kind of block between bodies with full mass matrices. It has
/// more degrees of freedom than rows, so N is positive definite.
pub fn random_problem(seed: u64, block_count: usize) -> Problem {
    random_chain(seed, block_count, |blocks, index, generator| {
        let mu = generator.random_range(0.0..0.8);
        let kinds = [
            Block::Contact(mu),
            Block::PlanarContact(mu),
            Block::Contact(mu),
            Block::Unilateral,
            Block::Bilateral,
        ];
        blocks.push(kinds[(index + seed as usize) % kinds.len()]);
    })
}

/// What [`random_wider_problem`] has besides plain contacts and compliance.
#[derive(Clone, Copy, PartialEq)]
pub enum WiderKinds {
    Bounds,
    /// Bounded rows and friction sets.
    All,
}

/// As [`random_problem`], with compliance on two rows of three.
pub fn random_wider_problem(seed: u64, block_count: usize, kinds: WiderKinds) -> Problem {
    let kind_count = if kinds == WiderKinds::All { 10 } else { 6 };
    random_chain(seed, block_count, |blocks, index, generator| {
        let [a, b, c] = [(); 3].map(|()| generator.random_range(0.05..0.5));
        match index % kind_count {
            0 => blocks.push(Block::Contact(a)),
            1 => blocks.push_bounded(-a, b),
            2 => blocks.push(Block::Unilateral),
            3 => blocks.push_bounded(f64::NEG_INFINITY, -a),
            4 => blocks.push_bounded(a, a + b),
            5 => blocks.push_bounded(a, a),
            6 => blocks.push_contact(&[[a + b, b]]),
            7 => blocks.push_contact(&[[a, a, b, c, c]]),
            8 => blocks.push_contact(&[[a, a], [b, b]]),
            _ => blocks.push_contact(&[vec![a, b], vec![c], vec![b, c, a]]),
        }
        blocks.set_compliance(
            (0..blocks.rows())
                .map(|row| 0.2 * (row % 3) as f64)
                .collect(),
        );
    })
}

/// A matrix-free problem with another compliance, which is a function of the row.
pub fn with_compliance(problem: &Problem, compliance: impl Fn(usize) -> f64) -> Problem {
    let mut blocks = problem.block_list().clone();
    blocks.set_compliance((0..problem.rows()).map(compliance).collect());
    let (mass, directions) = (problem.mass().unwrap(), problem.directions().unwrap());
    let (momentum, bias) = (problem.momentum().unwrap(), problem.bias().unwrap());
    Problem::matrix_free_from(blocks, mass, &directions, momentum, bias).unwrap()
}

/// Plain matrix-free problems as the islands of one, with this compliance in every row.
pub fn side_by_side(problems: &[Problem], compliance: f64) -> Problem {
    let mut blocks = Vec::new();
    let (mut mass, mut directions) = (Vec::new(), Vec::new());
    let (mut momentum, mut bias) = (Vec::new(), Vec::new());
    for problem in problems {
        let (dofs, rows) = (momentum.len(), bias.len());
        for (i, j, value) in problem.mass().unwrap().triplets() {
            mass.push((dofs + i, dofs + j, value));
        }
        for (i, j, value) in problem.directions().unwrap().triplets() {
            directions.push((dofs + i, rows + j, value));
        }
        blocks.extend(problem.blocks());
        momentum.extend(problem.momentum().unwrap());
        bias.extend(problem.bias().unwrap());
    }
    let mass = SparseMatrix::from_triplets(momentum.len(), momentum.len(), mass).unwrap();
    let directions = SparseMatrix::from_triplets(momentum.len(), bias.len(), directions).unwrap();
    let rigid = Problem::matrix_free(blocks, mass, &directions, momentum, bias).unwrap();
    with_compliance(&rigid, |_| compliance)
}

/// `add_block` adds the block with an index.
fn random_chain(
    seed: u64,
    block_count: usize,
    add_block: impl Fn(&mut BlockList, usize, &mut Pcg64Mcg),
) -> Problem {
    let mut generator = Pcg64Mcg::seed_from_u64(seed);
    let bodies = block_count + 1;
    let mass = random_mass(&mut generator, bodies);

    let mut blocks = BlockList::new();
    let mut entries = Vec::new();
    let mut rows = 0;
    for index in 0..block_count {
        add_block(&mut blocks, index, &mut generator);
        // Each block ties a new body to an earlier one.
        let pair = [index + 1, generator.random_range(0..=index)];
        for row in rows..blocks.rows() {
            for body in pair {
                for dof in 6 * body..6 * body + 6 {
                    entries.push((dof, row, generator.random_range(-1.0..1.0)));
                }
            }
        }
        rows = blocks.rows();
    }
    let directions = SparseMatrix::from_triplets(6 * bodies, rows, entries).unwrap();

    let momentum = random_vector(&mut generator, 6 * bodies);
    let bias = random_vector(&mut generator, rows);
    Problem::matrix_free_from(blocks, mass, &directions, momentum, bias).unwrap()
}

/// Each body has a multiple of the identity, with two of its rotations coupled.
fn random_mass(generator: &mut Pcg64Mcg, bodies: usize) -> SparseMatrix {
    let mut entries = Vec::new();
    for body in 0..bodies {
        let first = 6 * body;
        let mass = generator.random_range(0.5..4.0);
        let coupling = generator.random_range(-0.2..0.2);
        for dof in first..first + 6 {
            entries.push((dof, dof, mass));
        }
        entries.push((first + 3, first + 5, coupling));
        entries.push((first + 5, first + 3, coupling));
    }
    SparseMatrix::from_triplets(6 * bodies, 6 * bodies, entries).unwrap()
}

fn random_vector(generator: &mut Pcg64Mcg, length: usize) -> Vec<f64> {
    (0..length)
        .map(|_| generator.random_range(-1.0..1.0))
        .collect()
}
