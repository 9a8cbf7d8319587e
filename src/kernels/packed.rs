//! Sweeps over rigid bodies on SIMD lanes and threads, without forming N.

use std::ops::Range;

use super::jacobian::resting_bodies;
use super::lanes::Line;
use super::layout::Layout;
use super::pass::{Instructions, Mode, Pass};
use super::team::in_step;
use crate::problems::Problem;
use crate::problems::friction::Friction;
use crate::problems::rigid::RigidSystem;

/// A thread needs this many blocks to repay the bodies that travel between the cores' caches.
const BLOCKS_PER_THREAD: usize = 8192;
/// A stage with fewer blocks takes less time than the barrier after it.
const FEWEST_SHARED_BLOCKS: usize = 512;

/// Runs between two barriers: one stage that the threads share, or several that one thread takes.
struct Phase {
    runs: Range<usize>,
    shared: bool,
}

pub(super) struct Packed<'a> {
    problem: &'a Problem,
    layout: Layout,
    phases: Vec<Phase>,
    impulses: Vec<Line>,
    bodies: Vec<Line>,
    frozen: Vec<Line>,
    instructions: Instructions,
}

impl<'a> Packed<'a> {
    /// Starts from zero impulses.
    pub fn new(
        problem: &'a Problem,
        system: &RigidSystem,
        stages: &[u32],
        instructions: Instructions,
    ) -> Self {
        let layout = Layout::new(problem, system, stages, instructions.width());
        let mut phases: Vec<Phase> = Vec::new();
        for runs in &layout.stages {
            let shared = layout.runs[runs.clone()]
                .iter()
                .map(|run| run.packs * run.width)
                .sum::<usize>()
                >= FEWEST_SHARED_BLOCKS;
            match phases.last_mut() {
                Some(last) if !shared && !last.shared => last.runs.end = runs.end,
                _ => phases.push(Phase {
                    runs: runs.clone(),
                    shared,
                }),
            }
        }
        let (impulses, bodies) = (
            bytemuck::zeroed_vec(layout.impulse_lines),
            resting_bodies(system),
        );
        Self {
            problem,
            layout,
            phases,
            impulses,
            bodies,
            frozen: Vec::new(),
            instructions,
        }
    }

    pub fn copy_impulses(&self, impulses: &mut [f64]) {
        let packed: &[f64] = bytemuck::cast_slice(&self.impulses);
        self.layout
            .for_each_row(self.problem, |row, place| impulses[row] = packed[place]);
    }

    pub fn set_impulses(&mut self, friction: &Friction, impulses: &[f64]) {
        let packed: &mut [f64] = bytemuck::cast_slice_mut(&mut self.impulses);
        self.layout
            .for_each_row(self.problem, |row, place| packed[place] = impulses[row]);
        self.refresh(friction);
    }

    pub fn linear_state(&mut self) -> [&mut [f64]; 2] {
        [
            bytemuck::cast_slice_mut(&mut self.impulses),
            bytemuck::cast_slice_mut(&mut self.bodies),
        ]
    }

    /// Recomputes the bodies' velocities from the impulses.
    pub fn refresh(&mut self, friction: &Friction) {
        self.bodies.iter_mut().for_each(Line::bring_to_rest);
        self.sweep(friction, Mode::Load, 0..1, false);
    }

    /// Does the sweeps with these numbers. If `alternate`, those with odd numbers run backwards.
    pub fn sweep(&mut self, friction: &Friction, mode: Mode, sweeps: Range<u64>, alternate: bool) {
        let jacobi = matches!(mode, Mode::Jacobi(_));
        if jacobi {
            self.frozen.resize(self.bodies.len(), Line::default());
        }
        let (phases, instructions) = (&self.phases, self.instructions);
        let threads = self.problem.blocks().len() / BLOCKS_PER_THREAD;
        let threads = if phases.iter().any(|phase| phase.shared) {
            threads
        } else {
            1
        };
        let pass = Pass::new(
            &self.layout,
            friction,
            mode,
            &mut self.impulses,
            &mut self.bodies,
            &mut self.frozen,
        );
        in_step(threads, |member| {
            for number in sweeps.clone() {
                if jacobi {
                    // SAFETY: each member has its own share, between two barriers.
                    unsafe { pass.freeze(member.index, member.size) };
                    member.wait_for_all();
                }
                let backwards = alternate && number % 2 == 1;
                for index in 0..phases.len() {
                    let phase = &phases[if backwards {
                        phases.len() - 1 - index
                    } else {
                        index
                    }];
                    let parts = if phase.shared { member.size } else { 1 };
                    if member.index < parts {
                        // SAFETY: a shared phase is one stage, of which each member has its own
                        // share. In any other phase, all members but the first wait at the barrier.
                        unsafe {
                            pass.sweep(
                                instructions,
                                phase.runs.clone(),
                                backwards,
                                member.index,
                                parts,
                            )
                        };
                    }
                    member.wait_for_all();
                }
            }
        });
    }
}
