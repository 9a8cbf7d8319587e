//! Gauss-Seidel sweeps on SIMD lanes that take the blocks in a new random order each time.
//!
//! No layout outlasts such a sweep. So the permutation is cut into *windows* that fit the cache.
//! Each is sorted into stages, packed, swept by the usual pass, and unpacked. Every body meets its
//! blocks in the permutation's order, so the bits are those of a sweep that takes one at a time.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::body::{BodyLine, CacheLine, LINE_LENGTH, SweeperState};
use super::instructions::Instructions;
use super::jacobian::{PackKind, store_spaced};
use super::layout::{
    ImpulsePlace, PackFields, PackRun, PackedLayout, PerPackKind, store_constants,
};
use super::lockstep::Share;
use super::order::SweepDirection;
use super::pass::{PackedArrays, Pass, PassMode};
use super::prefetch::prefetch;
use super::schedule::take_next_stage;
use crate::problems::operator::rigid::{GROUND, RigidSystem};
use crate::problems::{Laws, Problem};

/// This many packed blocks fit the second cache, and make stages that fill the lanes.
const BLOCKS_PER_WINDOW: usize = 1024;
/// A block's numbers are asked for this many blocks before they are packed, which covers the wait
/// for main memory.
const PREFETCH_DISTANCE: usize = 16;

/// All that is needed to find a block's numbers and its stage.
#[derive(Clone, Copy)]
struct BlockHead {
    /// In [`ShuffledSweeps::constants`].
    first_constant: usize,
    bodies: [u32; 2],
    first_row: u32,
    kind: PackKind,
}

/// The impulses and the bodies of a problem that is swept in random orders.
pub(super) struct ShuffledSweeps<'a> {
    /// Each block's constants, as a pack of one lane.
    constants: Vec<f64>,
    compliance: Option<&'a [f64]>,
    /// In the problem's row order.
    impulses: Vec<f64>,
    in_file_order: Vec<BlockHead>,
    /// In the order of the last sweep.
    shuffled: Vec<BlockHead>,
    random: Pcg64Mcg,
    window: PackedWindow,
}

impl<'a> ShuffledSweeps<'a> {
    /// Starts from zero impulses. The permutations are those of a
    /// [`BlockSequence`](super::BlockSequence) with this seed.
    pub fn new(
        problem: &'a Problem,
        system: &RigidSystem,
        seed: u64,
        instructions: Instructions,
    ) -> Self {
        let mut heads = Vec::with_capacity(system.links.len());
        let mut constant_count = 0;
        for (block, link) in system.links.iter().enumerate() {
            let [first, second] = link.bodies;
            let is_known = (first.max(second) as usize) < system.bodies.len();
            assert!(
                is_known && (first != second || first == GROUND),
                "a link is malformed"
            );
            let kind = PackKind::of(problem.blocks()[block], link);
            heads.push(BlockHead {
                first_constant: constant_count,
                bodies: link.bodies,
                first_row: problem.block_rows(block).start as u32,
                kind,
            });
            constant_count += PackFields::of(kind).count;
        }
        let mut constants = vec![0.0; constant_count];
        for (block, head) in heads.iter().enumerate() {
            let own = &mut constants[head.first_constant..];
            store_constants(problem, system, block, head.kind, own, 1);
        }
        Self {
            constants,
            compliance: problem.compliance(),
            impulses: vec![0.0; problem.rows()],
            shuffled: heads.clone(),
            in_file_order: heads,
            random: Pcg64Mcg::seed_from_u64(seed),
            window: PackedWindow::new(system, instructions),
        }
    }

    pub fn impulses(&self) -> &[f64] {
        &self.impulses
    }

    pub fn set_impulses(&mut self, laws: &Laws, impulses: &[f64]) {
        self.impulses.copy_from_slice(impulses);
        self.refresh(laws);
    }

    pub fn state_mut(&mut self) -> SweeperState<'_> {
        SweeperState {
            impulses: &mut self.impulses,
            bodies: bytemuck::cast_slice_mut(&mut self.window.arrays.bodies),
        }
    }

    /// Recomputes the bodies' velocities from the impulses.
    pub fn refresh(&mut self, laws: &Laws) {
        for body in &mut self.window.arrays.bodies {
            body.bring_to_rest();
        }
        let heads = std::mem::take(&mut self.in_file_order);
        self.pass_over(&heads, laws, PassMode::Load);
        self.in_file_order = heads;
    }

    /// Does one sweep.
    pub fn sweep(&mut self, laws: &Laws, mode: PassMode) {
        let mut heads = std::mem::take(&mut self.shuffled);
        heads.shuffle(&mut self.random);
        self.pass_over(&heads, laws, mode);
        self.shuffled = heads;
    }

    fn pass_over(&mut self, heads: &[BlockHead], laws: &Laws, mode: PassMode) {
        for heads in heads.chunks(BLOCKS_PER_WINDOW) {
            self.window.arrange(heads, self.compliance.is_some());
            self.pack(heads);
            self.window.sweep(laws, mode);
            self.unpack(heads);
        }
    }

    fn pack(&mut self, heads: &[BlockHead]) {
        self.window.places.clear();
        for (index, head) in heads.iter().enumerate() {
            if let Some(later) = heads.get(index + PREFETCH_DISTANCE) {
                later.prefetch(&self.constants, &self.impulses, &self.window.arrays.bodies);
            }
            // The usual kind is named again, so that its loops are compiled for their lengths.
            match head.kind {
                PackKind::Sphere => self.pack_block(index, head, PackKind::Sphere),
                kind => self.pack_block(index, head, kind),
            }
        }
    }

    /// Stores the window's block with this index in the next lane of its run.
    #[inline(always)]
    fn pack_block(&mut self, index: usize, head: &BlockHead, kind: PackKind) {
        let window = &mut self.window;
        let run_index = *window.runs_by_stage[window.stages[index] as usize].of(kind);
        let run = PackRun {
            kind,
            ..window.layout.runs[run_index]
        };
        let place = run.place_of(window.filled_lanes[run_index]);
        window.filled_lanes[run_index] += 1;

        let store = |own: &[f64], lines: &mut [CacheLine], first: usize| {
            let numbers: &mut [f64] = bytemuck::cast_slice_mut(lines);
            store_spaced(own, 0, &mut numbers[first..], run.width);
        };
        let first_row = head.first_row as usize;
        let constants = &self.constants[head.first_constant..][..PackFields::of(kind).count];
        store(constants, &mut window.layout.constants, place.constants);
        let impulse = &self.impulses[first_row..][..kind.rows()];
        store(impulse, &mut window.arrays.impulses, place.impulses);
        if let Some(compliance) = self.compliance {
            let own = &compliance[first_row..][..kind.rows()];
            store(own, &mut window.layout.compliance, place.impulses);
        }
        window.layout.pairs[place.pairs] = head.bodies;
        window.places.push(ImpulsePlace {
            first: place.impulses,
            stride: run.width,
        });
    }

    fn unpack(&mut self, heads: &[BlockHead]) {
        let packed: &[f64] = bytemuck::cast_slice(&self.window.arrays.impulses);
        for (head, place) in heads.iter().zip(&self.window.places) {
            for (offset, impulse) in self.impulses[head.rows()].iter_mut().enumerate() {
                *impulse = packed[place.first + offset * place.stride];
            }
        }
    }
}

impl BlockHead {
    #[inline(always)]
    fn rows(&self) -> std::ops::Range<usize> {
        let first = self.first_row as usize;
        first..first + self.kind.rows()
    }

    #[inline(always)]
    fn prefetch(&self, constants: &[f64], impulses: &[f64], bodies: &[BodyLine]) {
        let own = constants.as_ptr().wrapping_add(self.first_constant);
        let count = PackFields::of(self.kind).count;
        for line in 0..count.div_ceil(LINE_LENGTH) {
            prefetch(own.wrapping_add(line * LINE_LENGTH));
        }
        prefetch(own.wrapping_add(count - 1));
        prefetch(impulses.as_ptr().wrapping_add(self.rows().start));
        prefetch(impulses.as_ptr().wrapping_add(self.rows().end - 1));
        for body in self.bodies {
            prefetch(bodies.as_ptr().wrapping_add(body as usize));
        }
    }
}

/// Some consecutive blocks of a permutation, packed. Its memory serves one window after another.
struct PackedWindow {
    layout: PackedLayout,
    /// The window's impulses, and all the bodies.
    arrays: PackedArrays,
    instructions: Instructions,
    /// For each body, the first stage in which it is free. All are 0 between two windows.
    first_free: Vec<u32>,
    /// For each of the window's blocks.
    stages: Vec<u32>,
    places: Vec<ImpulsePlace>,
    /// For each stage, the index of each kind's run.
    runs_by_stage: Vec<PerPackKind>,
    /// For each run.
    filled_lanes: Vec<usize>,
}

impl PackedWindow {
    fn new(system: &RigidSystem, instructions: Instructions) -> Self {
        Self {
            layout: PackedLayout::empty(system),
            arrays: PackedArrays {
                impulses: Vec::new(),
                bodies: BodyLine::all_at_rest(system),
                frozen: Vec::new(),
            },
            instructions,
            first_free: vec![0; system.bodies.len()],
            stages: Vec::new(),
            places: Vec::new(),
            runs_by_stage: Vec::new(),
            filled_lanes: Vec::new(),
        }
    }

    /// Makes empty runs for these blocks.
    fn arrange(&mut self, heads: &[BlockHead], has_compliance: bool) {
        self.stages.clear();
        self.runs_by_stage.clear();
        for head in heads {
            let stage = take_next_stage(&mut self.first_free, head.bodies);
            if stage as usize == self.runs_by_stage.len() {
                self.runs_by_stage.push(PerPackKind::default());
            }
            // It counts the blocks until the runs are made.
            *self.runs_by_stage[stage as usize].of(head.kind) += 1;
            self.stages.push(stage);
        }
        for head in heads {
            for body in head.bodies {
                self.first_free[body as usize] = 0;
            }
        }

        let layout = &mut self.layout;
        layout.runs.clear();
        layout.stages.clear();
        for stage in &mut self.runs_by_stage {
            *stage = layout.add_stage(*stage, self.instructions.width());
        }
        let end = layout.end();
        let zeros: CacheLine = bytemuck::Zeroable::zeroed();
        layout.impulse_lines = end.impulses.div_ceil(LINE_LENGTH);
        layout
            .constants
            .resize(end.constants.div_ceil(LINE_LENGTH), zeros);
        layout.pairs.resize(end.pairs, [GROUND; 2]);
        self.arrays.impulses.resize(layout.impulse_lines, zeros);
        if has_compliance {
            layout.compliance.resize(layout.impulse_lines, zeros);
        }
        self.filled_lanes.clear();
        self.filled_lanes.resize(layout.runs.len(), 0);
        for run in 0..layout.runs.len() {
            self.clear_last_pack(self.layout.runs[run]);
        }
    }

    /// Makes every lane of a run's last pack spare. Blocks overwrite all the other packs.
    fn clear_last_pack(&mut self, run: PackRun) {
        let place = run.place_of(run.lanes() - run.width);
        let impulse_count = run.width * run.kind.rows();
        let constants: &mut [f64] = bytemuck::cast_slice_mut(&mut self.layout.constants);
        constants[place.constants..][..run.width * PackFields::of(run.kind).count].fill(0.0);
        let impulses: &mut [f64] = bytemuck::cast_slice_mut(&mut self.arrays.impulses);
        impulses[place.impulses..][..impulse_count].fill(0.0);
        self.layout.pairs[place.pairs..][..run.width].fill([GROUND; 2]);
    }

    fn sweep(&mut self, laws: &Laws, mode: PassMode) {
        let pass = Pass::new(&self.layout, laws, mode, &mut self.arrays);
        let runs = 0..self.layout.runs.len();
        // SAFETY: no other thread takes part.
        unsafe {
            pass.sweep(
                self.instructions,
                runs,
                SweepDirection::Forward,
                Share::WHOLE,
            )
        };
    }
}
