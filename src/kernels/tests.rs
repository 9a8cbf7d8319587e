//! Every lane width and instruction set gives the same bits.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x4, f64x8};

use super::lanes::{Lanes, Line};
use super::packed::Packed;
use super::pass::Mode;
use super::{BlockOperator, Instructions, Itinerary, Order, Relaxation, schedule};
use crate::problems::friction::Friction;
use crate::problems::{Fit, FrictionModel, Law, ProblemFile};

fn moves_bodies_as_single_lines_do<L: Lanes>(zero: L) {
    let lines: [Line; 8] =
        std::array::from_fn(|lane| Line(std::array::from_fn(|at| ((8 * lane + at) as f64).sin())));
    let changes = zero.gather(lines.each_ref());
    let momenta = L::by_lane(&changes);
    for lane in 0..L::WIDTH {
        let mut expected = lines[7 - lane];
        expected.receive(&lines[lane].change());
        assert_eq!(L::received(&lines[7 - lane], momenta[lane]).0, expected.0);
    }
}

#[test]
fn wide_lanes_gather_and_push_as_one_lane_does() {
    fearless_simd::dispatch!(Level::new(), simd => {
        moves_bodies_as_single_lines_do(f64x4::splat(simd, 0.0));
        moves_bodies_as_single_lines_do(f64x8::splat(simd, 0.0));
    });
}

#[test]
fn packed_sweeps_have_the_bits_of_a_plain_loop() {
    let relaxation = Relaxation {
        omega: 0.9,
        lambda: 0.8,
    };
    for name in ["sphere-stack", "forklift"] {
        let problem = ProblemFile::read(format!(
            "{}/datasets/{name}.hdf5",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap()
        .problem;
        let system = problem.rigid_system().unwrap();
        for model in [
            FrictionModel::RELAXED,
            FrictionModel::pyramid(Law::Coulomb, 7, Fit::Inner).unwrap(),
        ] {
            for order in [Order::File, Order::Symmetric, Order::Colored] {
                let friction = Friction::new(model);
                let (mut plain, mut itinerary) = (
                    BlockOperator::new(&problem),
                    Itinerary::new(&problem, order, 0),
                );
                for sweep in 0..20 {
                    plain.gauss_seidel(itinerary.of_sweep(sweep), |index, impulse, velocity| {
                        let (block, eta) =
                            (problem.blocks()[index], 1.0 / problem.block_scales()[index]);
                        relaxation.update(
                            friction.law_of(block),
                            impulse,
                            velocity,
                            block.friction(),
                            eta,
                        )
                    });
                }
                let stages = if order == Order::Colored {
                    schedule::colored(&problem)
                } else {
                    schedule::file_order(system)
                };
                for instructions in Instructions::available() {
                    let (mut packed, mut impulses) = (
                        Packed::new(&problem, system, &stages, instructions),
                        vec![0.0; problem.rows()],
                    );
                    packed.sweep(
                        &friction,
                        Mode::GaussSeidel(relaxation),
                        0..20,
                        order == Order::Symmetric,
                    );
                    packed.copy_impulses(&mut impulses);
                    assert!(
                        impulses == plain.impulses(),
                        "{name}, {model}, {order}, {}",
                        instructions.name()
                    );
                }
            }
        }
    }
}

#[test]
#[should_panic(expected = "two blocks of one stage share a body")]
fn a_layout_refuses_stages_that_would_let_threads_race() {
    let problem = ProblemFile::read(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/datasets/sphere-stack.hdf5"
    ))
    .unwrap()
    .problem;
    let mut stages = schedule::colored(&problem);
    // The greedy colouring gave this block colour 1 because a neighbour has colour 0.
    *stages.iter_mut().find(|stage| **stage == 1).unwrap() = 0;
    Packed::new(
        &problem,
        problem.rigid_system().unwrap(),
        &stages,
        Instructions::best(),
    );
}
