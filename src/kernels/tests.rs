//! The schedules, the packing and the sweeps against plain loops and dense algebra.

use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x4, f64x8};
use nalgebra::{DMatrix, DVector};

use super::body::BodyLine;
use super::lanes::{Lanes, WIDEST};
use super::lockstep::in_lockstep;
use super::packed::PackedSweeps;
use super::pass::PassMode;
use super::samples::{bounded_problem, dataset, mixed_problem, random_vector};
use super::schedule::{self, COLORS};
use super::shuffled::ShuffledSweeps;
use super::sweeper::ProjectedUpdate;
use super::{
    BlockSequence, BlockwiseSweeps, ClosedFormSweeps, Instructions, REFRESH_PERIOD, Relaxation,
    Scheme, SweepOrder, Sweeper, with_threads,
};
use crate::problems::slices::{difference, norm};
use crate::problems::{Fit, FrictionModel, Law, Laws, Problem};

const RELAXATION: Relaxation = Relaxation {
    omega: 0.9,
    lambda: 0.8,
};

fn gauss_seidel(order: SweepOrder) -> Scheme {
    Scheme::GaussSeidel { order, seed: 0 }
}

fn impulses_of(problem: &Problem, sweeper: &Sweeper<'_>) -> Vec<f64> {
    let mut impulses = vec![f64::NAN; problem.rows()];
    sweeper.copy_impulses(&mut impulses);
    impulses
}

/// The pairs of different blocks that N couples, with the earlier block first.
fn coupled_blocks(problem: &Problem) -> Vec<[usize; 2]> {
    let owners = problem.row_owners();
    let mut pairs = Vec::new();
    for (row, column, _) in problem.delassus().triplets() {
        if owners[row] < owners[column] {
            pairs.push([owners[row], owners[column]]);
        }
    }
    pairs
}

#[test]
fn coupled_blocks_never_share_a_color_even_when_the_colors_run_out() {
    let sparse = mixed_problem(1, 30, 80);
    let crowded = mixed_problem(2, 2, 100);
    assert!(schedule::colored(&sparse).iter().all(|&stage| stage < 20));
    assert!(schedule::colored(&crowded).contains(&(COLORS + 1)));
    for problem in [sparse, crowded] {
        let stages = schedule::colored(&problem);
        assert_eq!(stages, schedule::colored(&problem.to_assembled().unwrap()));
        for [earlier, later] in coupled_blocks(&problem) {
            assert_ne!(stages[earlier], stages[later]);
        }
    }
}

#[test]
fn the_stages_of_the_file_order_keep_coupled_blocks_in_that_order() {
    let problem = mixed_problem(3, 30, 80);
    let stages = schedule::file_order(problem.rigid_system().unwrap());
    for [earlier, later] in coupled_blocks(&problem) {
        assert!(stages[earlier] < stages[later]);
    }
}

#[test]
fn packing_keeps_every_impulse() {
    let problem = mixed_problem(4, 40, 90);
    let system = problem.rigid_system().unwrap();
    let laws = Laws::new(FrictionModel::RELAXED);
    let impulses = random_vector(5, problem.rows());
    for instructions in Instructions::available() {
        for stages in [schedule::colored(&problem), schedule::file_order(system)] {
            let mut packed = PackedSweeps::new(&problem, system, &stages, instructions);
            packed.set_impulses(&laws, &impulses);
            let mut copy = vec![f64::NAN; problem.rows()];
            packed.copy_impulses(&mut copy);
            assert_eq!(copy, impulses);
        }
    }
}

/// One relaxed sweep as the paper writes it, on a dense N.
fn dense_sweep(problem: &Problem, scheme: Scheme, number: u64, impulses: &mut DVector<f64>) {
    let mut delassus = DMatrix::zeros(problem.rows(), problem.rows());
    for (row, column, value) in problem.delassus().triplets() {
        delassus[(row, column)] = value;
    }
    let free_velocities = DVector::from_column_slice(problem.free_velocities());
    let mut blocks: Vec<usize> = (0..problem.blocks().len()).collect();
    if scheme == gauss_seidel(SweepOrder::Colored) {
        let colors = schedule::colored(problem);
        blocks.sort_by_key(|&block| colors[block]);
    } else if scheme == gauss_seidel(SweepOrder::Symmetric) && number % 2 == 1 {
        blocks.reverse();
    }
    let laws = Laws::new(FrictionModel::RELAXED);
    let Relaxation { omega, lambda } = RELAXATION;
    let mut velocities = &delassus * &*impulses + &free_velocities;
    for block in blocks {
        if scheme != Scheme::Jacobi {
            velocities = &delassus * &*impulses + &free_velocities;
        }
        let rows = problem.block_rows(block);
        let trace: f64 = rows.clone().map(|row| delassus[(row, row)]).sum();
        let trial = &*impulses - omega * rows.len() as f64 / trace * &velocities;
        let projected = problem.projection(&laws, trial.as_slice());
        for row in rows {
            impulses[row] = lambda * projected[row] + (1.0 - lambda) * impulses[row];
        }
    }
}

#[test]
fn sweeps_agree_with_dense_algebra_on_both_forms() {
    let problem = mixed_problem(6, 8, 16);
    let guess = random_vector(7, problem.rows());
    for scheme in [
        gauss_seidel(SweepOrder::File),
        gauss_seidel(SweepOrder::Symmetric),
        gauss_seidel(SweepOrder::Colored),
        Scheme::Jacobi,
    ] {
        let mut expected = DVector::from_column_slice(&guess);
        for number in 0..3 {
            dense_sweep(&problem, scheme, number, &mut expected);
        }
        for form in [&problem, &problem.to_assembled().unwrap()] {
            let mut sweeper = Sweeper::new(form, FrictionModel::RELAXED, scheme);
            sweeper.set_impulses(&guess);
            sweeper.sweep(RELAXATION, 3);
            let error = difference(&impulses_of(form, &sweeper), expected.as_slice());
            assert!(norm(&error) < 1e-12 * expected.norm(), "{scheme:?}");
        }
    }
}

#[test]
fn splitting_the_sweeps_over_calls_changes_neither_a_bit_nor_the_count_of_products() {
    let problem = mixed_problem(8, 3, 8);
    for order in [SweepOrder::Symmetric, SweepOrder::Random] {
        let after = |counts: &[u64]| {
            let problem = problem.with_own_count();
            let mut sweeper = Sweeper::new(&problem, FrictionModel::COULOMB, gauss_seidel(order));
            for &count in counts {
                sweeper.sweep(RELAXATION, count);
            }
            assert_eq!(problem.work().products, REFRESH_PERIOD + 6);
            impulses_of(&problem, &sweeper)
        };
        assert_eq!(
            after(&[REFRESH_PERIOD + 6]),
            after(&[1, REFRESH_PERIOD - 2, 0, 4, 3])
        );
    }
}

fn moves_bodies_as_single_lines_do<L: Lanes>(zero: L) {
    let numbers = random_vector(9, 8 * WIDEST);
    let lines: [BodyLine; WIDEST] =
        std::array::from_fn(|lane| BodyLine::from_numbers(numbers.as_chunks().0[lane]));
    let changes = zero.gather(lines.each_ref());
    let momenta = L::by_lane(&changes);
    for lane in 0..L::WIDTH {
        let body = &lines[WIDEST - 1 - lane];
        let mut expected = *body;
        expected.receive(&lines[lane].change());
        assert_eq!(L::received(body, momenta[lane]), expected);
    }
}

#[test]
fn wide_lanes_gather_and_push_as_one_lane_does() {
    fearless_simd::dispatch!(Level::new(), simd => {
        moves_bodies_as_single_lines_do(f64x4::splat(simd, 0.0));
        moves_bodies_as_single_lines_do(f64x8::splat(simd, 0.0));
    });
}

fn assert_packed_sweeps_have_plain_bits(problem: &Problem, laws: &Laws, order: SweepOrder) {
    const SWEEPS: u64 = 20;
    let mut plain = BlockwiseSweeps::new(problem);
    let mut sequence = BlockSequence::new(problem, order, 0);
    let etas: Vec<f64> = problem
        .block_scales()
        .iter()
        .map(|scale| 1.0 / scale)
        .collect();
    let mut update = ProjectedUpdate {
        relaxation: RELAXATION,
        etas: &etas,
    };
    for number in 0..SWEEPS {
        plain.gauss_seidel(laws, sequence.of_sweep(number), &mut update);
    }
    let system = problem.rigid_system().unwrap();
    let stages = match order {
        SweepOrder::Colored => schedule::colored(problem),
        _ => schedule::file_order(system),
    };
    for instructions in Instructions::available() {
        let mut packed = PackedSweeps::new(problem, system, &stages, instructions);
        packed.sweep(laws, PassMode::GaussSeidel(RELAXATION), order, 0..SWEEPS);
        let mut impulses = vec![0.0; problem.rows()];
        packed.copy_impulses(&mut impulses);
        let name = instructions.name();
        assert!(impulses == plain.impulses(), "{laws:?}, {order}, {name}");
    }
}

#[test]
fn packed_sweeps_have_the_bits_of_a_plain_loop_at_every_width() {
    let pyramid = FrictionModel::pyramid(Law::Coulomb, 7, Fit::Inner).unwrap();
    for problem in [
        dataset("sphere-stack"),
        dataset("forklift"),
        mixed_problem(10, 40, 90),
        bounded_problem(11, 40, 90),
    ] {
        for model in [FrictionModel::RELAXED, pyramid] {
            for order in [SweepOrder::File, SweepOrder::Symmetric, SweepOrder::Colored] {
                assert_packed_sweeps_have_plain_bits(&problem, &Laws::new(model), order);
            }
        }
    }
}

#[test]
#[should_panic(expected = "two blocks of one stage share a body")]
fn a_layout_refuses_stages_that_would_let_threads_race() {
    let problem = dataset("sphere-stack");
    let mut stages = schedule::colored(&problem);
    // The greedy colouring gave this block colour 1 because a neighbour has colour 0.
    let block = stages.iter().position(|&stage| stage == 1).unwrap();
    stages[block] = 0;
    let system = problem.rigid_system().unwrap();
    PackedSweeps::new(&problem, system, &stages, Instructions::best());
}

#[test]
fn threads_in_lockstep_share_the_work_and_see_all_of_it_after_a_barrier() {
    const ITEMS: usize = 10;
    let visits: [AtomicUsize; ITEMS] = Default::default();
    with_threads(3, || {
        in_lockstep(8, |thread| {
            for round in 1..=5 {
                for item in thread.share.of(ITEMS) {
                    visits[item].fetch_add(1, Ordering::Relaxed);
                }
                thread.wait_for_all();
                for count in &visits {
                    assert_eq!(count.load(Ordering::Relaxed), round);
                }
                thread.wait_for_all();
            }
        });
    });
}

#[test]
fn exact_sweeps_have_the_same_bits_on_every_instruction_set() {
    let problem = dataset("sphere-stack");
    for law in [Law::Coulomb, Law::Relaxed] {
        let pyramid = FrictionModel::pyramid(law, 5, Fit::Outer).unwrap();
        for model in [FrictionModel::cone(law), pyramid] {
            let mut all = Vec::new();
            for instructions in Instructions::available() {
                let sweeps =
                    ClosedFormSweeps::on(instructions, &problem, model, SweepOrder::Colored);
                let mut sweeps = sweeps.unwrap();
                let mut impulses = vec![f64::NAN; problem.rows()];
                sweeps.sweep(0..20);
                sweeps.copy_impulses(&mut impulses);
                all.push(impulses);
            }
            assert!(all.iter().all(|impulses| *impulses == all[0]), "{model}");
        }
    }
    let general = mixed_problem(1, 30, 80);
    assert!(ClosedFormSweeps::new(&general, FrictionModel::COULOMB, SweepOrder::File).is_none());
}

#[test]
fn tiles_keep_coupled_blocks_in_the_order_of_their_colors() {
    let problem = dataset("brazil-nut");
    let colors = schedule::colored(&problem);
    let stages = schedule::tiled(problem.rigid_system().unwrap(), &colors, 100).unwrap();
    assert!(stages.iter().max().unwrap() > &(3 * colors.iter().max().unwrap()));
    for [earlier, later] in coupled_blocks(&problem) {
        let order = |stages: &[u32]| stages[earlier].cmp(&stages[later]);
        assert_eq!(order(&stages), order(&colors));
    }
}

#[test]
fn random_orders_on_lanes_have_the_bits_of_one_block_at_a_time() {
    let laws = Laws::new(FrictionModel::COULOMB);
    // The first two take several windows, and the last has stages of single blocks.
    for problem in [
        mixed_problem(11, 400, 2500),
        bounded_problem(12, 400, 2500),
        mixed_problem(13, 3, 60),
    ] {
        let guess = random_vector(14, problem.rows());
        let etas: Vec<f64> = problem
            .step_scales()
            .iter()
            .map(|scale| 1.0 / scale)
            .collect();
        let mut update = ProjectedUpdate {
            relaxation: RELAXATION,
            etas: &etas,
        };
        let mut expected = BlockwiseSweeps::new(&problem);
        let mut sequence = BlockSequence::new(&problem, SweepOrder::Random, 7);
        expected.set_impulses(&guess);
        for number in 0..3 {
            expected.gauss_seidel(&laws, sequence.of_sweep(number), &mut update);
        }
        for instructions in Instructions::available() {
            let system = problem.rigid_system().unwrap();
            let mut shuffled = ShuffledSweeps::new(&problem, system, 7, instructions);
            shuffled.set_impulses(&laws, &guess);
            for _ in 0..3 {
                shuffled.sweep(&laws, PassMode::GaussSeidel(RELAXATION));
            }
            assert!(shuffled.impulses() == expected.impulses());
        }
    }
}
