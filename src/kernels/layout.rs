//! A rigid-body problem packed in the order in which a sweep reads it.
//!
//! A *stage* holds blocks that share no body. It is made of *runs*, each of one kind of block, and
//! a run of *packs* of one block, or of as many as the processor has lanes. A pack keeps each field for all of its lanes in turn.
//! A spare lane joins the ground to itself and is all zeros, so it changes nothing.

use std::ops::Range;

use super::jacobian::{Rows, Sphere, Storage, store_jacobian};
use super::lanes::Line;
use crate::problems::rigid::{GROUND, Geometry, Link, RigidSystem};
use crate::problems::{Block, Problem};

/// A wide pack costs about as much as this many single blocks.
const FEWEST_FOR_LANES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Sphere,
    Contact,
    PlanarContact,
    Unilateral,
    Bilateral,
}

impl Kind {
    const ALL: [Self; 5] = [
        Self::Sphere,
        Self::Contact,
        Self::PlanarContact,
        Self::Unilateral,
        Self::Bilateral,
    ];

    #[inline]
    fn of(block: Block, link: &Link) -> Self {
        match (block, link.geometry) {
            (_, Geometry::Sphere(_)) => Self::Sphere,
            (Block::Contact(_), _) => Self::Contact,
            (Block::PlanarContact(_), _) => Self::PlanarContact,
            (Block::Unilateral, _) => Self::Unilateral,
            (Block::Bilateral, _) => Self::Bilateral,
        }
    }

    /// A block with this kind's law.
    #[inline(always)]
    pub fn block(self) -> Block {
        match self {
            Self::Sphere | Self::Contact => Block::Contact(0.0),
            Self::PlanarContact => Block::PlanarContact(0.0),
            Self::Unilateral => Block::Unilateral,
            Self::Bilateral => Block::Bilateral,
        }
    }

    #[inline]
    fn jacobian_fields(self) -> usize {
        if self == Self::Sphere {
            Sphere::FIELDS
        } else {
            Rows::<1>::FIELDS * self.block().rows()
        }
    }

    fn fields(self) -> usize {
        pack_fields(self.jacobian_fields(), self.block().rows())
    }
}

/// The Jacobian, then r, μ and η.
pub(super) const fn pack_fields(jacobian_fields: usize, rows: usize) -> usize {
    jacobian_fields + rows + 2
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub kind: Kind,
    pub width: usize,
    pub packs: usize,
    /// Where the run starts in [`Layout::constants`], in the packed impulses and in [`Layout::bodies`].
    pub constants: usize,
    pub impulses: usize,
    pub slots: usize,
}

/// Where a block's first impulse lies among the packed ones, and the distance to its next.
#[derive(Clone, Copy)]
struct Place {
    first: usize,
    stride: usize,
}

#[derive(Default)]
pub(super) struct Layout {
    pub runs: Vec<Run>,
    /// The runs of each stage that has any.
    pub stages: Vec<Range<usize>>,
    pub constants: Vec<Line>,
    /// The two bodies of each lane. All are below `body_count`, and none but the ground is twice in a stage.
    pub bodies: Vec<[u32; 2]>,
    pub body_count: usize,
    pub impulse_lines: usize,
    places: Vec<Place>,
}

impl Layout {
    /// Packs a problem whose block i belongs to stage `stages[i]` of a [`super::schedule`], for `wide` lanes.
    ///
    /// # Panics
    /// If two blocks of one stage share a moving body.
    pub fn new(problem: &Problem, system: &RigidSystem, stages: &[u32], wide: usize) -> Self {
        let kinds = || {
            problem
                .blocks()
                .iter()
                .zip(&system.links)
                .map(|(&block, link)| Kind::of(block, link))
        };
        let mut counts = vec![
            [0_usize; Kind::ALL.len()];
            stages.iter().max().map_or(0, |&last| last as usize + 1)
        ];
        kinds()
            .zip(stages)
            .for_each(|(kind, &stage)| counts[stage as usize][kind as usize] += 1);
        let mut layout = Self {
            body_count: system.bodies.len(),
            ..Self::default()
        };
        let run_of = layout.reserve(&counts, wide);

        let mut filled = vec![0_usize; layout.runs.len()];
        let constants: &mut [f64] = bytemuck::cast_slice_mut(&mut layout.constants);
        layout.places.reserve_exact(stages.len());
        for (index, (kind, &stage)) in kinds().zip(stages).enumerate() {
            let run_index = run_of[stage as usize][kind as usize];
            let (run, position) = (layout.runs[run_index], filled[run_index]);
            filled[run_index] += 1;
            let lane = position & (run.width - 1);
            let (link, rows) = (&system.links[index], problem.block_rows(index));
            let fields = &mut constants[run.constants + (position - lane) * kind.fields() + lane..];
            store_jacobian(system, link, rows.len(), fields, run.width);
            let law = [
                problem.blocks()[index].friction(),
                1.0 / problem.block_scales()[index],
            ];
            for (field, &value) in problem.free_velocities()[rows.clone()]
                .iter()
                .chain(&law)
                .enumerate()
            {
                fields[(kind.jacobian_fields() + field) * run.width] = value;
            }
            assert!(
                link.bodies
                    .iter()
                    .all(|&body| (body as usize) < layout.body_count),
                "a link names a missing body"
            );
            layout.bodies[run.slots + position] = link.bodies;
            layout.places.push(Place {
                first: run.impulses + (position - lane) * rows.len() + lane,
                stride: run.width,
            });
        }
        assert_eq!(
            layout.places.len(),
            problem.blocks().len(),
            "a block has no stage"
        );
        layout.check_stages();
        layout
    }

    /// Panics if a moving body is twice in a stage. The sweeps' `unsafe` code relies on that never happening.
    fn check_stages(&self) {
        let mut latest_stage = vec![u32::MAX; self.body_count];
        for (stage, runs) in (0..).zip(&self.stages) {
            for run in &self.runs[runs.clone()] {
                let pairs = &self.bodies[run.slots..][..run.packs * run.width];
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

    /// Lays out empty runs for these counts of each kind in each stage, and returns their indices.
    fn reserve(
        &mut self,
        counts: &[[usize; Kind::ALL.len()]],
        wide: usize,
    ) -> Vec<[usize; Kind::ALL.len()]> {
        let (mut constants, mut impulses, mut slots) = (0_usize, 0_usize, 0);
        let mut run_of = counts.to_vec();
        for stage in &mut run_of {
            let first_run = self.runs.len();
            for (kind, entry) in Kind::ALL
                .into_iter()
                .zip(stage)
                .filter(|(_, count)| **count > 0)
            {
                let count = std::mem::replace(entry, self.runs.len());
                let width = if count >= FEWEST_FOR_LANES { wide } else { 1 };
                let packs = count.div_ceil(width);
                (constants, impulses) = (
                    constants.next_multiple_of(width),
                    impulses.next_multiple_of(width),
                );
                self.runs.push(Run {
                    kind,
                    width,
                    packs,
                    constants,
                    impulses,
                    slots,
                });
                constants += packs * width * kind.fields();
                impulses += packs * width * kind.block().rows();
                slots += packs * width;
            }
            if self.runs.len() > first_run {
                self.stages.push(first_run..self.runs.len());
            }
        }
        self.constants = bytemuck::zeroed_vec(constants.div_ceil(8));
        self.bodies = vec![[GROUND; 2]; slots];
        self.impulse_lines = impulses.div_ceil(8);
        run_of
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
