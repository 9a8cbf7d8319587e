//! A rigid-body problem packed in the order in which a sweep reads it.
//!
//! A *stage* holds blocks that share no body. It is made of *runs*, each of one kind of block. A
//! run is made of *packs* of one block, or of as many as the processor has lanes. A pack keeps each
//! field for all of its lanes in turn:
//!
//! ```text
//! constants   J₁ J₁ J₁ J₁ | J₂ J₂ J₂ J₂ | … | r₁ r₁ r₁ r₁ | … | μ μ μ μ | η η η η
//! impulses    γ₁ γ₁ γ₁ γ₁ | γ₂ γ₂ γ₂ γ₂ | …
//! ```
//!
//! A bounded row has its two bounds in place of μ. The compliance, if the problem has any, and
//! the inverse diagonal of exact sweeps are laid out as the impulses are.
//!
//! A spare lane joins the ground to itself and is all zeros, so it changes nothing.

use std::ops::Range;

use super::body::{CacheLine, LINE_LENGTH};
use super::jacobian::{PackKind, store_jacobian, store_spaced};
use crate::problems::Problem;
use crate::problems::operator::rigid::{GROUND, RigidSystem};

/// A run of fewer blocks is not packed: a wide pack costs about as much as this many single blocks.
const FEWEST_FOR_LANES: usize = 2;

/// The places of a pack's constants that follow its Jacobian.
#[derive(Clone, Copy)]
pub(super) struct PackFields {
    /// r, with one field for each row.
    pub free_velocity: usize,
    /// μ, or the lower and then the upper bound.
    pub law: usize,
    /// η = 1/m_i.
    pub eta: usize,
    /// The number of all fields.
    pub count: usize,
}

impl PackFields {
    #[inline(always)]
    pub const fn of(kind: PackKind) -> Self {
        let law = kind.jacobian_fields() + kind.rows();
        let law_fields = if matches!(kind, PackKind::Bounded) {
            2
        } else {
            1
        };
        Self {
            free_velocity: kind.jacobian_fields(),
            law,
            eta: law + law_fields,
            count: law + law_fields + 1,
        }
    }
}

/// The blocks of one kind in one stage.
#[derive(Clone, Copy, Debug)]
pub(super) struct PackRun {
    pub kind: PackKind,
    /// The lanes of each pack: a power of two.
    pub width: usize,
    pub packs: usize,
    pub start: PackedOffsets,
}

impl PackRun {
    /// Its blocks and its spare lanes.
    pub fn lanes(&self) -> usize {
        self.packs * self.width
    }

    /// Where the first number of each kind lies for lane `position`, counted over its packs. The
    /// others follow at a distance of `width`.
    #[inline(always)]
    pub fn place_of(&self, position: usize) -> PackedOffsets {
        // The remainder by a power of two, without a division.
        let lane = position & (self.width - 1);
        let earlier_lanes = position - lane;
        PackedOffsets {
            constants: self.start.constants
                + earlier_lanes * PackFields::of(self.kind).count
                + lane,
            impulses: self.start.impulses + earlier_lanes * self.kind.rows() + lane,
            pairs: self.start.pairs + position,
        }
    }

    fn end(&self) -> PackedOffsets {
        PackedOffsets {
            constants: self.start.constants + self.lanes() * PackFields::of(self.kind).count,
            impulses: self.start.impulses + self.lanes() * self.kind.rows(),
            pairs: self.start.pairs + self.lanes(),
        }
    }
}

/// A place in each of the three packed arrays.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PackedOffsets {
    /// In numbers of [`PackedLayout::constants`].
    pub constants: usize,
    /// In numbers of the packed impulses.
    pub impulses: usize,
    /// In entries of [`PackedLayout::pairs`].
    pub pairs: usize,
}

/// Where a block's first impulse lies among the packed ones, and the distance to its next.
#[derive(Clone, Copy)]
pub(super) struct ImpulsePlace {
    pub first: usize,
    pub stride: usize,
}

/// One number for each [`PackKind`].
#[derive(Clone, Copy, Default)]
pub(super) struct PerPackKind {
    sphere: usize,
    contact: usize,
    planar_contact: usize,
    unilateral: usize,
    bilateral: usize,
    bounded: usize,
}

impl PerPackKind {
    #[inline]
    pub fn of(&mut self, kind: PackKind) -> &mut usize {
        match kind {
            PackKind::Sphere => &mut self.sphere,
            PackKind::Contact => &mut self.contact,
            PackKind::PlanarContact => &mut self.planar_contact,
            PackKind::Unilateral => &mut self.unilateral,
            PackKind::Bilateral => &mut self.bilateral,
            PackKind::Bounded => &mut self.bounded,
        }
    }
}

/// All that a sweep reads and never changes.
#[derive(Default)]
pub(super) struct PackedLayout {
    pub runs: Vec<PackRun>,
    /// The runs of each stage that has any.
    pub stages: Vec<Range<usize>>,
    pub constants: Vec<CacheLine>,
    /// R; empty if the problem has none.
    pub compliance: Vec<CacheLine>,
    /// 1/N_jj; empty unless the sweeps are exact.
    pub inverse_diagonal: Vec<CacheLine>,
    /// The two bodies of each lane. All are below `body_count`, and none but the ground is twice
    /// in a stage. The sweeps' `unsafe` code relies on both.
    pub pairs: Vec<[u32; 2]>,
    pub body_count: usize,
    /// The cache lines that the packed impulses take.
    pub impulse_lines: usize,
    /// One for each block.
    places: Vec<ImpulsePlace>,
}

impl PackedLayout {
    /// Packs a problem whose block i belongs to stage `stages[i]` of a [`super::schedule`], for a
    /// processor with `wide` lanes.
    ///
    /// # Panics
    /// If two blocks of one stage share a moving body.
    pub fn new(problem: &Problem, system: &RigidSystem, stages: &[u32], wide: usize) -> Self {
        assert_eq!(stages.len(), problem.blocks().len(), "a block has no stage");
        let kind_of = |block: usize| PackKind::of(problem.blocks()[block], &system.links[block]);
        let stage_count = stages.iter().max().map_or(0, |&last| last as usize + 1);
        let mut counts = vec![PerPackKind::default(); stage_count];
        for (block, &stage) in stages.iter().enumerate() {
            *counts[stage as usize].of(kind_of(block)) += 1;
        }

        let mut layout = Self {
            places: Vec::with_capacity(stages.len()),
            ..Self::empty(system)
        };
        let mut runs_by_stage = Vec::with_capacity(stage_count);
        for counts_of_stage in counts {
            runs_by_stage.push(layout.add_stage(counts_of_stage, wide));
        }
        layout.allocate();

        let mut filled_lanes = vec![0; layout.runs.len()];
        for (block, &stage) in stages.iter().enumerate() {
            let run = *runs_by_stage[stage as usize].of(kind_of(block));
            layout.store_block(problem, system, block, layout.runs[run], filled_lanes[run]);
            filled_lanes[run] += 1;
        }
        if let Some(compliance) = problem.compliance() {
            layout.compliance = layout.packed_rows(problem, compliance, 0.0);
        }
        layout.check_stages();
        layout
    }

    /// A layout of no blocks on these bodies.
    pub fn empty(system: &RigidSystem) -> Self {
        Self {
            body_count: system.bodies.len(),
            ..Self::default()
        }
    }

    /// Adds empty runs for these counts of blocks, and returns the index of each kind's run.
    pub fn add_stage(&mut self, mut counts: PerPackKind, wide: usize) -> PerPackKind {
        let first_run = self.runs.len();
        let mut run_indices = PerPackKind::default();
        for kind in PackKind::ALL {
            let count = *counts.of(kind);
            if count == 0 {
                continue;
            }
            let width = if count >= FEWEST_FOR_LANES { wide } else { 1 };
            // Each field of a pack is one aligned load.
            let mut start = self.end();
            start.constants = start.constants.next_multiple_of(width);
            start.impulses = start.impulses.next_multiple_of(width);
            *run_indices.of(kind) = self.runs.len();
            self.runs.push(PackRun {
                kind,
                width,
                packs: count.div_ceil(width),
                start,
            });
        }
        if self.runs.len() > first_run {
            self.stages.push(first_run..self.runs.len());
        }
        run_indices
    }

    pub fn end(&self) -> PackedOffsets {
        self.runs.last().map(PackRun::end).unwrap_or_default()
    }

    /// Makes the arrays for all the runs, with every lane spare.
    fn allocate(&mut self) {
        let end = self.end();
        self.constants = bytemuck::zeroed_vec(end.constants.div_ceil(LINE_LENGTH));
        self.pairs = vec![[GROUND; 2]; end.pairs];
        self.impulse_lines = end.impulses.div_ceil(LINE_LENGTH);
    }

    /// Stores the next block of the problem in lane `position` of a run, counted over its packs.
    #[inline]
    fn store_block(
        &mut self,
        problem: &Problem,
        system: &RigidSystem,
        block: usize,
        run: PackRun,
        position: usize,
    ) {
        let link = &system.links[block];
        let place = run.place_of(position);
        let constants: &mut [f64] = bytemuck::cast_slice_mut(&mut self.constants);
        let own = &mut constants[place.constants..];
        store_constants(problem, system, block, run.kind, own, run.width);

        for body in link.bodies {
            assert!(
                (body as usize) < self.body_count,
                "a link names a missing body"
            );
        }
        self.pairs[place.pairs] = link.bodies;
        self.places.push(ImpulsePlace {
            first: place.impulses,
            stride: run.width,
        });
    }

    /// Panics if a moving body is twice in a stage.
    fn check_stages(&self) {
        let mut latest_stage = vec![u32::MAX; self.body_count];
        for (stage, runs) in (0..).zip(&self.stages) {
            for run in &self.runs[runs.clone()] {
                let pairs = &self.pairs[run.start.pairs..][..run.lanes()];
                for &body in pairs.as_flattened() {
                    let is_repeated = latest_stage[body as usize] == stage;
                    assert!(
                        !is_repeated || body == GROUND,
                        "two blocks of one stage share a body"
                    );
                    latest_stage[body as usize] = stage;
                }
            }
        }
    }

    /// One number for each row, laid out as the impulses are. Spare lanes get `spare`.
    pub fn packed_rows(&self, problem: &Problem, values: &[f64], spare: f64) -> Vec<CacheLine> {
        let mut lines = bytemuck::zeroed_vec(self.impulse_lines);
        let packed: &mut [f64] = bytemuck::cast_slice_mut(&mut lines);
        packed.fill(spare);
        self.for_each_row(problem, |row, place| packed[place] = values[row]);
        lines
    }

    /// Calls `visit` with each row of the problem and its place among the packed impulses.
    #[inline]
    pub fn for_each_row(&self, problem: &Problem, mut visit: impl FnMut(usize, usize)) {
        for (block, place) in self.places.iter().enumerate() {
            for (offset, row) in problem.block_rows(block).enumerate() {
                visit(row, place.first + offset * place.stride);
            }
        }
    }
}

/// Writes the constants of a block of this kind, one every `stride` places.
#[inline(always)]
pub(super) fn store_constants(
    problem: &Problem,
    system: &RigidSystem,
    block: usize,
    kind: PackKind,
    own: &mut [f64],
    stride: usize,
) {
    let rows = problem.block_rows(block);
    let fields = PackFields::of(kind);
    let free_velocity = &problem.free_velocities()[rows.clone()];
    store_jacobian(system, &system.links[block], 0..rows.len(), own, stride);
    store_spaced(free_velocity, fields.free_velocity, own, stride);
    if let Some(bounds) = problem.bounds(block) {
        store_spaced(&[bounds.lower, bounds.upper], fields.law, own, stride);
    } else {
        own[fields.law * stride] = problem.blocks()[block].friction();
    }
    own[fields.eta * stride] = 1.0 / problem.step_scales()[block];
}
