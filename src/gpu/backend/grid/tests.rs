//! The plan, which needs no adapter. `tests/suite/gpu` runs the shaders.

use std::collections::HashSet;

use super::plan::{Dispatch, GridPlan};
use super::stages::DeviceStages;
use crate::common::Result;
use crate::gpu::backend::encoding::PartEncoder;
use crate::gpu::backend::part::{GridEntry, SLICE};
use crate::gpu::interface::DeviceSchedule::{self, Colored, Jacobi, Racy};
use crate::gpu::interface::{DeviceMethod, DevicePath, DeviceUpdate};
use crate::kernels::Relaxation;
use crate::kernels::samples::{mixed_problem, random_vector};
use crate::problems::operator::rigid::GROUND;
use crate::problems::{Block, FrictionModel, Problem, SparseMatrix};

/// Numbers in a binding: few enough to cut the problems here into several segments.
const SMALL_BINDING: usize = 3072;
const LARGE_BINDING: usize = 1 << 24;

fn plan(problem: &Problem, schedule: DeviceSchedule, capacity: usize) -> Result<GridPlan> {
    let relaxation = Relaxation {
        omega: 1.0,
        lambda: 1.0,
    };
    let method = DeviceMethod {
        model: FrictionModel::RELAXED,
        schedule,
        update: DeviceUpdate::Projected(relaxation),
        path: DevicePath::Grid,
        refresh_period: 1024,
        binding_bytes: None,
        narrow_lanes: None,
    };
    GridPlan::new(PartEncoder::new(problem, &method), &method, capacity)
}

fn invocations(dispatches: &[Dispatch], entry_point: GridEntry) -> usize {
    dispatches
        .iter()
        .filter(|dispatch| dispatch.entry_point == entry_point)
        .map(|dispatch| dispatch.invocations)
        .sum()
}

/// One field of `links` for one item, as `link` of `blocks.wgsl` reads it.
fn link(plan: &GridPlan, dispatch: &Dispatch, item: usize, field: usize) -> u32 {
    let part = &plan.parts[dispatch.part];
    let links = &plan.segments[dispatch.segment].links;
    links[part.links as usize + field * part.stride as usize + item]
}

#[test]
fn segments_fit_their_bindings_and_hold_every_block_once() {
    let problem = mixed_problem(1, 60, 200);
    let impulses = random_vector(2, problem.rows());
    for schedule in [Colored, Jacobi, Racy] {
        let plan = plan(&problem, schedule, SMALL_BINDING).unwrap();
        assert!(plan.segments.len() > 1);
        assert_eq!(invocations(&plan.sweep, GridEntry::Sweep), 200);
        assert_eq!(invocations(&plan.load, GridEntry::Load), 200);
        assert_eq!(invocations(&plan.measure, GridEntry::Measure), 200);

        let mut copy = vec![f64::NAN; problem.rows()];
        for segment in &plan.segments {
            assert!(segment.constants.len().max(segment.links.len()) <= SMALL_BINDING);
            assert!(segment.impulses.max(segment.momenta) <= SMALL_BINDING);
            let packed = segment.pack_impulses(&problem, plan.units, &impulses);
            segment.unpack_impulses(&problem, plan.units, &packed, &mut copy);
        }
        assert_eq!(copy, impulses);
    }
}

#[test]
fn no_dispatch_of_a_colored_sweep_writes_a_body_twice() {
    let plan = plan(&mixed_problem(3, 20, 200), Colored, LARGE_BINDING).unwrap();
    for dispatch in &plan.sweep {
        let mut bodies = HashSet::new();
        for item in 0..dispatch.invocations {
            for side in 0..2 {
                let body = link(&plan, dispatch, item, side);
                assert!(body == GROUND || bodies.insert(body));
            }
        }
    }
}

#[test]
fn a_jacobi_sweep_changes_the_state_only_after_all_updates() {
    let problem = mixed_problem(4, 20, 60);
    for form in [&problem, &problem.to_assembled().unwrap()] {
        let plan = plan(form, Jacobi, LARGE_BINDING).unwrap();
        let is_update = |dispatch: &Dispatch| dispatch.entry_point == GridEntry::Sweep;
        // One part for each kind of block.
        let (updates, rest) = plan.sweep.split_at(4);
        for update in updates {
            assert!(is_update(update) && plan.parts[update.part].deferred == 1);
        }
        assert!(!rest.is_empty() && !rest.iter().any(is_update));
    }
}

#[test]
fn the_encoded_matrix_is_the_problems() {
    // Each kind has more blocks than one slice holds.
    let problem = mixed_problem(5, 50, 200).to_assembled().unwrap();
    let impulses = random_vector(6, problem.rows());
    let expected = problem.response(&impulses);
    let plan = plan(&problem, Racy, LARGE_BINDING).unwrap();
    let segment = &plan.segments[0];
    for dispatch in &plan.sweep {
        let part = &plan.parts[dispatch.part];
        let columns = &segment.links[(part.links + 3 * part.stride) as usize..];
        let first_value = part.constants + (part.rows + 3) * part.stride;
        let values = &segment.constants[first_value as usize..];
        for item in 0..dispatch.invocations {
            let field = |index: usize| link(&plan, dispatch, item, index) as usize;
            let lane = item % SLICE;
            for (offset, row) in problem.block_rows(field(0)).enumerate() {
                let mut sum = 0.0;
                for entry in field(1)..field(1) + field(2) {
                    let other = columns[entry * SLICE + lane] as usize;
                    for (within, column) in problem.block_rows(other).enumerate() {
                        let number = 9 * entry + 3 * within + offset;
                        sum += values[number * SLICE + lane] * impulses[column];
                    }
                }
                assert!((sum / plan.units.mobility - expected[row]).abs() < 1e-12);
            }
        }
    }
}

/// Unilateral rows that all push one unit mass the same way.
fn crowded_body(rows: usize) -> Problem {
    let mass = SparseMatrix::from_triplets(6, 6, (0..6).map(|dof| (dof, dof, 1.0))).unwrap();
    let entries = (0..rows).map(|row| (0, row, 1.0));
    let directions = SparseMatrix::from_triplets(6, rows, entries).unwrap();
    let blocks = vec![Block::Unilateral; rows];
    Problem::matrix_free(blocks, mass, &directions, vec![0.0; 6], vec![-1.0; rows]).unwrap()
}

#[test]
fn the_mass_of_a_body_with_over_256_blocks_is_split_among_those_without_a_color() {
    let serial = DeviceStages::new(&crowded_body(256), Colored);
    assert_eq!(serial.stages.len(), 256);
    assert_eq!(serial.split_scales, None);

    let split = DeviceStages::new(&crowded_body(257), Colored);
    assert_eq!(split.stages.len(), 65);
    assert_eq!(split.split_blocks, 193);
    let scales = split.split_scales.unwrap();
    assert_eq!(scales[..64], [1.0; 64]);
    assert_eq!(scales[64..], [193.0; 193]);
}

#[test]
fn what_cannot_be_split_must_fit_one_binding() {
    let problem = mixed_problem(7, 20, 60);
    let refusal = |problem: &Problem, capacity: usize| {
        plan(problem, Jacobi, capacity).err().unwrap().to_string()
    };
    assert!(refusal(&problem, 100).starts_with("the bodies need"));
    assert!(refusal(&problem.to_assembled().unwrap(), 300).starts_with("N needs"));
}
