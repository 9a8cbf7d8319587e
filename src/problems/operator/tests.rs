//! Every form of the operators against dense algebra.

use nalgebra::{DMatrix, DVector, Matrix6, Vector3, Vector6};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::ProductScratch;
use super::rigid::{BodyMass, GROUND, Geometry, Link, RigidSystem};
use super::sphere_contact::SphereContact;
use crate::problems::block::padded;
use crate::problems::{Block, Problem, SparseMatrix};

fn random_vector(generator: &mut Pcg64Mcg, length: usize) -> Vec<f64> {
    (0..length)
        .map(|_| generator.random_range(-1.0..1.0))
        .collect()
}

fn random_six(generator: &mut Pcg64Mcg) -> [f64; 6] {
    std::array::from_fn(|_| generator.random_range(-1.0..1.0))
}

/// Two spheres that touch, of which one also touches a general body, and a body that a joint holds
/// apart from them. There is a block of every kind.
fn rigid_problem() -> Problem {
    let mut generator = Pcg64Mcg::seed_from_u64(1);
    let root = Matrix6::from_vec(random_vector(&mut generator, 36));
    let general = BodyMass::new(root * root.transpose() + Matrix6::identity()).unwrap();
    let sphere = |mass, inertia| BodyMass::Isotropic { mass, inertia };
    let contact = SphereContact {
        normal: [0.6, 0.8, 0.0],
        tangent: [0.0, 0.0, 1.0],
        radii: [0.5, 0.25],
    };
    let mut system = RigidSystem {
        bodies: vec![
            BodyMass::GROUND,
            sphere(2.0, 0.2),
            sphere(3.0, 0.1),
            general,
            sphere(1.0, 1.0),
        ],
        links: vec![Link {
            bodies: [1, 2],
            geometry: Geometry::Sphere(contact),
        }],
        rows: Vec::new(),
    };
    let mut blocks = vec![Block::Contact(0.5)];
    for (block, bodies) in [
        (Block::PlanarContact(0.3), [2, 3]),
        (Block::Bilateral, [GROUND, 4]),
        (Block::Contact(0.1), [3, GROUND]),
        (Block::Unilateral, [3, 1]),
    ] {
        let geometry = Geometry::Rows(system.rows.len());
        system.links.push(Link { bodies, geometry });
        for _ in 0..block.rows() {
            let row = [random_six(&mut generator), random_six(&mut generator)];
            system.rows.push(row);
        }
        blocks.push(block);
    }
    let mut free_motion = vec![[0.0; 6]];
    free_motion.extend((0..4).map(|_| random_six(&mut generator)));
    let bias = random_vector(&mut generator, 10);
    Problem::rigid(blocks.into(), system, free_motion, bias).unwrap()
}

/// The problem made anew from the M, D, k and b that are read back from it.
fn as_sparse_matrices(problem: &Problem) -> Problem {
    Problem::matrix_free(
        problem.blocks().to_vec(),
        problem.mass().unwrap(),
        &problem.directions().unwrap(),
        problem.momentum().unwrap(),
        problem.bias().unwrap(),
    )
    .unwrap()
}

/// A chain of masses, whose M is too large a part to be inverted.
fn finite_element_problem() -> Problem {
    let dofs = 61;
    let mut entries = vec![(0, 0, 4.0)];
    for dof in 1..dofs {
        entries.extend([(dof, dof, 4.0), (dof - 1, dof, 1.0), (dof, dof - 1, 1.0)]);
    }
    let mass = SparseMatrix::from_triplets(dofs, dofs, entries).unwrap();
    let loads = (0..4).map(|row| (2 * row, row, 1.0));
    let directions = SparseMatrix::from_triplets(dofs, 4, loads).unwrap();
    let blocks = vec![Block::Unilateral, Block::Contact(0.5)];
    Problem::matrix_free(blocks, mass, &directions, vec![1.0; dofs], vec![0.5; 4]).unwrap()
}

fn matrix_free_problems() -> [Problem; 3] {
    let rigid = rigid_problem();
    [as_sparse_matrices(&rigid), rigid, finite_element_problem()]
}

fn dense(matrix: &SparseMatrix) -> DMatrix<f64> {
    let entry = |row, column| matrix.entry(row, column);
    DMatrix::from_fn(matrix.rows(), matrix.columns(), entry)
}

/// DᵀM⁻¹.
fn dense_mobility(problem: &Problem) -> DMatrix<f64> {
    let inverse_mass = dense(&problem.mass().unwrap()).try_inverse().unwrap();
    dense(&problem.directions().unwrap()).transpose() * inverse_mass
}

/// DᵀM⁻¹D.
fn dense_delassus(problem: &Problem) -> DMatrix<f64> {
    dense_mobility(problem) * dense(&problem.directions().unwrap())
}

fn impulses_for(problem: &Problem) -> DVector<f64> {
    random_vector(&mut Pcg64Mcg::seed_from_u64(2), problem.rows()).into()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() < 1e-12, "{found}, not {expected}");
    }
}

#[test]
fn every_form_has_the_n_and_r_of_dense_algebra() {
    // One scratch serves them all, whatever the last problem left in it.
    let mut scratch = ProductScratch::default();
    for problem in matrix_free_problems() {
        let delassus = dense_delassus(&problem);
        assert_close(dense(&problem.delassus()).as_slice(), delassus.as_slice());

        let momentum = DVector::from(problem.momentum().unwrap());
        let bias = DVector::from(problem.bias().unwrap());
        let free_velocities = dense_mobility(&problem) * momentum + bias;
        assert_close(problem.free_velocities(), free_velocities.as_slice());

        let impulses = impulses_for(&problem);
        let expected = &delassus * &impulses;
        for form in [problem.to_assembled().unwrap(), problem] {
            let mut response = vec![f64::NAN; form.rows()];
            form.apply(&mut response, impulses.as_slice(), &mut scratch);
            assert_close(&response, expected.as_slice());
            for part in form.block_parts() {
                let mean = delassus.diagonal().rows_range(part.rows).mean();
                assert_close(&[part.scale], &[mean]);
            }
        }
    }
}

#[test]
fn the_block_sparse_form_has_the_rows_and_diagonal_blocks_of_n() {
    for problem in matrix_free_problems() {
        let delassus = dense_delassus(&problem);
        let impulses = impulses_for(&problem);
        let response = &delassus * &impulses;
        let matrix = problem.block_sparse();
        for (index, part) in problem.block_parts().enumerate() {
            let expected = padded(&response.as_slice()[part.rows.clone()]);
            assert_close(&matrix.row_times(index, impulses.as_slice()), &expected);
            let own = delassus.view_range(part.rows.clone(), part.rows.clone());
            let by_rows = own.resize(3, 3, 0.0).transpose();
            assert_close(
                matrix.tile(index, part.rows).as_flattened(),
                by_rows.as_slice(),
            );
        }
    }
}

#[test]
fn the_tiles_and_the_whitened_jacobian_give_the_weighted_n() {
    let problem = rigid_problem();
    let weights = [0.5, 2.0, 3.0, 0.25, 1.5];
    let by_blocks = |vector: &DVector<f64>| -> Vec<Vector3<f64>> {
        let parts = problem.block_parts();
        parts
            .map(|part| padded(&vector.as_slice()[part.rows]).into())
            .collect()
    };
    let row_weights = problem.row_owners().into_iter().map(|block| weights[block]);
    let weighting = DMatrix::from_diagonal(&DVector::from_iterator(problem.rows(), row_weights));
    let impulses = impulses_for(&problem);
    let expected = by_blocks(&(&weighting * dense_delassus(&problem) * &weighting * &impulses));

    let mut from_tiles = [Vector3::zeros(); 5];
    let tiles = problem.tiled().scaled(&weights.map(Vector3::repeat));
    tiles.apply(&mut from_tiles, &by_blocks(&impulses));
    let mut from_bodies = [Vector3::zeros(); 5];
    let mut bodies = [Vector6::repeat(f64::NAN); 4];
    let jacobian = problem
        .whitened_jacobian(&weights.map(Vector3::repeat))
        .unwrap();
    jacobian.apply(&mut from_bodies, &by_blocks(&impulses), &mut bodies);

    for (block, expected) in expected.iter().enumerate() {
        assert_close(from_tiles[block].as_slice(), expected.as_slice());
        assert_close(from_bodies[block].as_slice(), expected.as_slice());
    }
    assert_eq!(problem.work().products, 2);
}

#[test]
fn spheres_are_recognised_in_sparse_matrices_and_finite_elements_are_not() {
    let problem = as_sparse_matrices(&rigid_problem());
    let links = &problem.rigid_system().unwrap().links;
    assert!(matches!(links[0].geometry, Geometry::Sphere(_)));
    assert!(matches!(links[3].geometry, Geometry::Rows(_)));
    assert!(finite_element_problem().rigid_system().is_none());
}

#[test]
fn every_form_splits_into_the_same_islands_and_keeps_their_velocities() {
    let rigid = rigid_problem();
    for problem in [
        rigid.to_assembled().unwrap(),
        as_sparse_matrices(&rigid),
        rigid,
    ] {
        assert_eq!(problem.islands(), [vec![0, 1, 3, 4], vec![2]]);
        let impulses = impulses_for(&problem);
        let velocities = problem.velocities_at(impulses.as_slice());
        let rows = problem.block_rows(2);
        let joint = problem.subset(&[2]).unwrap();
        let alone = joint.velocities_at(&impulses.as_slice()[rows.clone()]);
        assert_close(&alone, &velocities[rows]);
    }
}

#[test]
fn clones_share_a_count_unless_they_are_given_their_own() {
    let problem = rigid_problem();
    let shared = problem.clone();
    let apart = problem.with_own_count();
    shared.response(&[0.0; 10]);
    apart.count_factorizations(3);
    assert_eq!(problem.work().products, 1);
    assert_eq!(problem.work().factorizations, 0);
    assert_eq!(apart.work().products, 0);
    assert_eq!(apart.work().factorizations, 3);
}
