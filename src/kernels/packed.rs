//! Sweeps over rigid bodies on SIMD lanes and threads, without forming N.

use std::ops::Range;

use super::body::{BodyLine, SweeperState};
use super::instructions::Instructions;
use super::layout::{PackRun, PackedLayout};
use super::lockstep::{Share, in_lockstep};
use super::order::SweepOrder;
use super::pass::{PackedArrays, Pass, PassMode};
use super::schedule;
use crate::problems::operator::rigid::RigidSystem;
use crate::problems::{Laws, Problem};

/// A thread needs this many blocks to repay the bodies that travel between the cores' caches.
const BLOCKS_PER_THREAD: usize = 8192;
/// A stage with fewer blocks takes less time than the barrier after it.
const FEWEST_SHARED_BLOCKS: usize = 512;

/// The bodies of this many contacts take a few MiB, which stay in the last cache while the contacts
/// stream past.
const BLOCKS_PER_TILE: usize = 1 << 17;

/// The runs between two barriers.
enum SweepPhase {
    /// One stage, of which each thread takes a share.
    Shared(Range<usize>),
    /// Consecutive small stages, which the first thread takes alone.
    Serial(Range<usize>),
}

/// The impulses and the bodies of a packed problem.
pub(super) struct PackedSweeps<'a> {
    problem: &'a Problem,
    layout: PackedLayout,
    phases: Vec<SweepPhase>,
    arrays: PackedArrays,
    instructions: Instructions,
}

impl<'a> PackedSweeps<'a> {
    /// Starts from zero impulses. Block i belongs to stage `stages[i]` of a [`super::schedule`].
    pub fn new(
        problem: &'a Problem,
        system: &RigidSystem,
        stages: &[u32],
        instructions: Instructions,
    ) -> Self {
        let tiled = schedule::tiled(system, stages, BLOCKS_PER_TILE);
        let stages = tiled.as_deref().unwrap_or(stages);
        let layout = PackedLayout::new(problem, system, stages, instructions.width());
        let arrays = PackedArrays {
            impulses: bytemuck::zeroed_vec(layout.impulse_lines),
            bodies: BodyLine::all_at_rest(system),
            frozen: Vec::new(),
        };
        Self {
            problem,
            phases: phases_of(&layout),
            layout,
            arrays,
            instructions,
        }
    }

    pub fn copy_impulses(&self, impulses: &mut [f64]) {
        let packed: &[f64] = bytemuck::cast_slice(&self.arrays.impulses);
        self.layout
            .for_each_row(self.problem, |row, place| impulses[row] = packed[place]);
    }

    pub fn set_impulses(&mut self, laws: &Laws, impulses: &[f64]) {
        let packed: &mut [f64] = bytemuck::cast_slice_mut(&mut self.arrays.impulses);
        self.layout
            .for_each_row(self.problem, |row, place| packed[place] = impulses[row]);
        self.refresh(laws);
    }

    /// What [`Self::set_inverse_diagonal`] took, laid out as the impulses are.
    pub fn inverse_diagonal(&self) -> &[f64] {
        bytemuck::cast_slice(&self.layout.inverse_diagonal)
    }

    /// Takes 1/N_jj for each row, which [`PassMode::ClosedForm`] needs.
    pub fn set_inverse_diagonal(&mut self, inverses: &[f64]) {
        // A spare lane has no velocity, so any number serves that can be divided by.
        self.layout.inverse_diagonal = self.layout.packed_rows(self.problem, inverses, 1.0);
    }

    pub fn state_mut(&mut self) -> SweeperState<'_> {
        SweeperState {
            impulses: bytemuck::cast_slice_mut(&mut self.arrays.impulses),
            bodies: bytemuck::cast_slice_mut(&mut self.arrays.bodies),
        }
    }

    /// Recomputes the bodies' velocities from the impulses.
    pub fn refresh(&mut self, laws: &Laws) {
        for body in &mut self.arrays.bodies {
            body.bring_to_rest();
        }
        self.sweep(laws, PassMode::Load, SweepOrder::File, 0..1);
    }

    /// Does the sweeps with these numbers. The stages are fixed, so `order` gives only each sweep's
    /// direction.
    pub fn sweep(&mut self, laws: &Laws, mode: PassMode, order: SweepOrder, numbers: Range<u64>) {
        let threads = self.useful_threads();
        let instructions = self.instructions;
        let phases = &self.phases;
        let pass = Pass::new(&self.layout, laws, mode, &mut self.arrays);
        in_lockstep(threads, |thread| {
            for number in numbers.clone() {
                if let PassMode::Jacobi(_) = mode {
                    // SAFETY: each thread has its own share, between two barriers.
                    unsafe { pass.freeze(thread.share) };
                    thread.wait_for_all();
                }
                let direction = order.direction(number);
                for step in 0..phases.len() {
                    match direction.pick(phases, step) {
                        // SAFETY: the runs are of one stage, and each thread has its own share.
                        SweepPhase::Shared(runs) => unsafe {
                            pass.sweep(instructions, runs.clone(), direction, thread.share);
                        },
                        // SAFETY: all the other threads wait at the barrier.
                        SweepPhase::Serial(runs) if thread.is_first() => unsafe {
                            pass.sweep(instructions, runs.clone(), direction, Share::WHOLE);
                        },
                        SweepPhase::Serial(_) => {}
                    }
                    thread.wait_for_all();
                }
            }
        });
    }

    /// The most threads that make a sweep quicker.
    fn useful_threads(&self) -> usize {
        let is_shared = |phase: &SweepPhase| matches!(phase, SweepPhase::Shared(_));
        if self.phases.iter().any(is_shared) {
            self.problem.blocks().len() / BLOCKS_PER_THREAD
        } else {
            1
        }
    }
}

fn phases_of(layout: &PackedLayout) -> Vec<SweepPhase> {
    let mut phases = Vec::new();
    for runs in &layout.stages {
        let lanes: usize = layout.runs[runs.clone()].iter().map(PackRun::lanes).sum();
        if lanes >= FEWEST_SHARED_BLOCKS {
            phases.push(SweepPhase::Shared(runs.clone()));
        } else if let Some(SweepPhase::Serial(earlier)) = phases.last_mut() {
            earlier.end = runs.end;
        } else {
            phases.push(SweepPhase::Serial(runs.clone()));
        }
    }
    phases
}
