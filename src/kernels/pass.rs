//! One pass over a packed problem: the innermost loop of the tuned sweeps.
//!
//! [`PassShare::work_through`] is that loop. It is written once, and compiled for each instruction
//! set, each kind of block, and for wide packs and single blocks.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::Simd;

use super::body::{BodyLine, CacheLine};
use super::instructions::Instructions;
use super::jacobian::{GeneralRows, PackKind, SphereJacobian, StoredJacobian};
use super::lanes::{LaneKernel, Lanes};
use super::layout::{PackFields, PackRun, PackedLayout};
use super::lockstep::Share;
use super::order::SweepDirection;
use super::packs::Packs;
use super::update::Relaxation;
use crate::problems::Laws;
use crate::problems::real::add;

/// Packs are taken this many at a time through three short loops: velocities, updates, bodies. The
/// processor overlaps the turns of a short loop, and so hides the square root and the divisions.
const PACKS_AT_ONCE: usize = 8;
/// With fewer bytes of constants a problem stays in the cache, and asking only costs time.
const FEWEST_PREFETCHED_BYTES: usize = 2 << 20;

/// What a pass does with each block.
#[derive(Clone, Copy)]
pub(super) enum PassMode {
    /// Adds M⁻¹Dγ to the bodies.
    Load,
    /// Updates the block from the bodies, and the bodies from it.
    GaussSeidel(Relaxation),
    /// As `GaussSeidel`, but velocities are read from the frozen copy of the bodies.
    Jacobi(Relaxation),
    /// As `GaussSeidel`, but each block is solved exactly, by its `closed_form`.
    ClosedForm,
}

/// All that a pass writes.
pub(super) struct PackedArrays {
    pub impulses: Vec<CacheLine>,
    pub bodies: Vec<BodyLine>,
    /// The bodies at the start of a Jacobi sweep; empty until there is one.
    pub frozen: Vec<BodyLine>,
}

/// The arrays of a pass, shared by its threads.
pub(super) struct Pass<'a> {
    layout: &'a PackedLayout,
    laws: &'a Laws,
    mode: PassMode,
    impulses: *mut f64,
    bodies: *mut BodyLine,
    frozen: *mut BodyLine,
    arrays: PhantomData<&'a mut PackedArrays>,
}

// SAFETY: the pointers come from an exclusive borrow that lasts for 'a, and only the unsafe methods
// use them, whose callers keep threads on different blocks and bodies.
unsafe impl Sync for Pass<'_> {}

impl<'a> Pass<'a> {
    pub fn new(
        layout: &'a PackedLayout,
        laws: &'a Laws,
        mode: PassMode,
        arrays: &'a mut PackedArrays,
    ) -> Self {
        assert_eq!(arrays.impulses.len(), layout.impulse_lines);
        assert_eq!(arrays.bodies.len(), layout.body_count);
        if let PassMode::Jacobi(_) = mode {
            arrays.frozen.resize(layout.body_count, BodyLine::ZERO);
        }
        Self {
            layout,
            laws,
            mode,
            impulses: arrays.impulses.as_mut_ptr().cast(),
            bodies: arrays.bodies.as_mut_ptr(),
            frozen: arrays.frozen.as_mut_ptr(),
            arrays: PhantomData,
        }
    }

    /// Starts a Jacobi sweep by copying a share of the bodies. In other modes it does nothing.
    ///
    /// # Safety
    /// Meanwhile other threads may only freeze other shares.
    pub unsafe fn freeze(&self, share: Share) {
        if let PassMode::Jacobi(_) = self.mode {
            let span = share.of(self.layout.body_count);
            // SAFETY: `new` saw to it that both arrays hold every body, and the span is this
            // thread's alone.
            unsafe {
                let source = self.bodies.add(span.start);
                let target = self.frozen.add(span.start);
                target.copy_from_nonoverlapping(source, span.len());
            }
        }
    }

    /// Works through a share of each of these runs.
    ///
    /// # Safety
    /// Meanwhile other threads may only work on other shares, and then the runs are of one stage.
    pub unsafe fn sweep(
        &self,
        instructions: Instructions,
        runs: Range<usize>,
        direction: SweepDirection,
        share: Share,
    ) {
        instructions.run(&PassShare {
            pass: self,
            runs: &self.layout.runs[runs],
            direction,
            share,
        });
    }
}

/// The arguments of [`Pass::sweep`], whose caller vouches for every access that they lead to.
struct PassShare<'a> {
    pass: &'a Pass<'a>,
    runs: &'a [PackRun],
    direction: SweepDirection,
    share: Share,
}

impl LaneKernel for PassShare<'_> {
    fn run<S: Simd, L: Lanes>(&self, simd: S, zero: L) {
        simd.vectorize(
            #[inline(always)]
            || {
                for step in 0..self.runs.len() {
                    let run = self.direction.pick(self.runs, step);
                    if run.width == 1 {
                        self.single_blocks(run);
                    } else {
                        self.any_kind(zero, run);
                    }
                }
            },
        );
    }
}

impl PassShare<'_> {
    /// All instruction sets share this one copy.
    #[inline(never)]
    fn single_blocks(&self, run: &PackRun) {
        self.any_kind(0.0, run);
    }

    /// Each arm names its kind again, so that the law is known where the loop is compiled.
    #[inline(always)]
    fn any_kind<L: Lanes>(&self, zero: L, run: &PackRun) {
        use PackKind::{Bilateral, Bounded, Contact, PlanarContact, Sphere, Unilateral};

        match run.kind {
            Sphere => self.work_through::<L, SphereJacobian>(zero, run, Sphere),
            Contact => self.work_through::<L, GeneralRows<3>>(zero, run, Contact),
            PlanarContact => self.work_through::<L, GeneralRows<2>>(zero, run, PlanarContact),
            Unilateral => self.work_through::<L, GeneralRows<1>>(zero, run, Unilateral),
            Bilateral => self.work_through::<L, GeneralRows<1>>(zero, run, Bilateral),
            Bounded => self.work_through::<L, GeneralRows<1>>(zero, run, Bounded),
        }
    }

    /// For each block: u = Dᵀv + Rγ + r, then γ⁺ from u, then v += M⁻¹D(γ⁺ − γ).
    #[inline(always)]
    fn work_through<L: Lanes, J: StoredJacobian>(&self, zero: L, run: &PackRun, kind: PackKind) {
        let mode = self.pass.mode;
        let law = kind.law(self.pass.laws);
        let written_bodies = self.pass.bodies;
        let read_bodies = match mode {
            PassMode::Jacobi(_) => self.pass.frozen,
            PassMode::Load | PassMode::GaussSeidel(_) | PassMode::ClosedForm => written_bodies,
        };
        let mut packs = self.packs_of::<L, J>(zero, run, kind);
        // For each of the packs at hand: first Dᵀv, and then the change of its impulses.
        let mut work = [[zero; 3]; PACKS_AT_ONCE];
        while !packs.pairs.is_empty() {
            let count = PACKS_AT_ONCE.min(packs.pairs.len() / L::WIDTH);
            if !matches!(mode, PassMode::Load) {
                for pack in 0..count {
                    packs.prefetch_numbers(pack, 0);
                    // SAFETY: the layout's bodies are in bounds, and no other pack of the stage
                    // has these.
                    work[pack] = unsafe { packs.response(pack, read_bodies) };
                }
                if !self.pass.layout.compliance.is_empty() {
                    let compliance = bytemuck::cast_slice(&self.pass.layout.compliance);
                    for pack in 0..count {
                        work[pack] = add(work[pack], packs.compliant_response(pack, compliance));
                    }
                }
            }
            match mode {
                PassMode::Load => {
                    for pack in 0..count {
                        work[pack] = packs.impulse(pack);
                    }
                }
                PassMode::GaussSeidel(relaxation) | PassMode::Jacobi(relaxation) => {
                    for pack in 0..count {
                        packs.prefetch_numbers(pack, 1);
                        work[pack] = packs.update(pack, work[pack], law, relaxation);
                    }
                }
                PassMode::ClosedForm => {
                    let inverses = bytemuck::cast_slice(&self.pass.layout.inverse_diagonal);
                    for pack in 0..count {
                        packs.prefetch_numbers(pack, 1);
                        packs.prefetch_rows(pack, inverses);
                        work[pack] = packs.solve(pack, work[pack], law, inverses);
                    }
                }
            }
            for pack in 0..count {
                packs.prefetch_numbers(pack, 2);
                packs.prefetch_bodies(pack, read_bodies, written_bodies);
                // SAFETY: as for the response.
                unsafe { packs.push_bodies(pack, work[pack], written_bodies) };
            }
            packs = packs.without_first(count);
        }
    }

    /// This share of a run.
    #[inline(always)]
    fn packs_of<L: Lanes, J: StoredJacobian>(
        &self,
        zero: L,
        run: &PackRun,
        kind: PackKind,
    ) -> Packs<'_, L, J> {
        assert_eq!(
            run.width,
            L::WIDTH,
            "the layout was made for other instructions"
        );
        let layout = self.pass.layout;
        let span = self.share.of(run.packs);
        let skipped_lanes = span.start * L::WIDTH;
        let lanes = span.len() * L::WIDTH;
        let fields = PackFields::of(kind);
        let constants: &[f64] = bytemuck::cast_slice(&layout.constants);
        let first_impulse = run.start.impulses + skipped_lanes * J::ROWS;
        // SAFETY: the layout reserved these impulses for these packs, which are this thread's
        // share, and it works through one run at a time.
        let impulses = unsafe {
            std::slice::from_raw_parts_mut(self.pass.impulses.add(first_impulse), lanes * J::ROWS)
        };
        let first_constant = run.start.constants + skipped_lanes * fields.count;
        Packs {
            fields,
            constants: &constants[first_constant..][..lanes * fields.count],
            first_impulse,
            pairs: &layout.pairs[run.start.pairs + skipped_lanes..][..lanes],
            impulses,
            prefetches: size_of_val(constants) >= FEWEST_PREFETCHED_BYTES,
            zero,
            jacobian: PhantomData,
        }
    }
}
