//! One pass over a packed problem: the innermost loop of the tuned sweeps.
//!
//! [`PassShare::work_through`] is that loop. It is written once, and compiled for each instruction
//! set, each kind of block, and for wide packs and single blocks.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::Simd;

use super::body::{BodyLine, CacheLine, LINE_LENGTH};
use super::closed_form;
use super::instructions::Instructions;
use super::jacobian::{GeneralRows, PackKind, SphereJacobian, StoredJacobian};
use super::lanes::{LaneKernel, Lanes, WIDEST};
use super::layout::{PackFields, PackRun, PackedLayout};
use super::lockstep::Share;
use super::order::SweepDirection;
use super::prefetch::prefetch;
use super::update::Relaxation;
use crate::problems::bounds::clamp;
use crate::problems::operator::rigid::GROUND;
use crate::problems::operator::sphere_contact::Twist;
use crate::problems::real::{add, componentwise, sub};
use crate::problems::{BlockLaw, Laws};

/// Packs are taken this many at a time through three short loops: velocities, updates, bodies. The
/// processor overlaps the turns of a short loop, and so hides the square root and the divisions.
const PACKS_AT_ONCE: usize = 8;

/// The loops above read memory in bursts, which the processor's own prefetching does not bridge. So
/// each of the three asks for a third of the numbers that lie this many blocks ahead.
const NUMBERS_AHEAD: usize = 128;
const LOOPS: usize = 3;
/// The bodies are asked for this many blocks ahead, by when their indices have arrived.
const BODIES_AHEAD: usize = 64;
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
    /// As `GaussSeidel`, but each block is solved exactly, by its [`closed_form`].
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

/// Consecutive packs of one run.
struct Packs<'a, L, J> {
    fields: PackFields,
    constants: &'a [f64],
    /// Where `impulses` starts among those of the whole layout.
    first_impulse: usize,
    pairs: &'a [[u32; 2]],
    impulses: &'a mut [f64],
    prefetches: bool,
    zero: L,
    jacobian: PhantomData<J>,
}

impl<'a, L: Lanes, J: StoredJacobian> Packs<'a, L, J> {
    const IMPULSES_PER_PACK: usize = J::ROWS * L::WIDTH;

    /// Dᵀv.
    ///
    /// # Safety
    /// `bodies` holds every body of the pack, and no other thread writes those.
    #[inline(always)]
    unsafe fn response(&self, pack: usize, bodies: *const BodyLine) -> [L; 3] {
        let constants = self.constants_of(pack);
        let pairs = self.pairs_of(pack);
        // SAFETY: the caller's promise.
        let first = unsafe { gather(self.zero, bodies, pairs, 0) };
        // SAFETY: the caller's promise.
        let second = unsafe { gather(self.zero, bodies, pairs, 1) };
        J::velocity(constants, &first, &second)
    }

    /// Rγ, given the whole layout's R.
    #[inline(always)]
    fn compliant_response(&mut self, pack: usize, compliance: &[f64]) -> [L; 3] {
        componentwise(self.rows_of(pack, compliance), self.impulse(pack))
    }

    /// A pack's part of an array that is laid out as the whole layout's impulses are.
    #[inline(always)]
    fn rows_of(&self, pack: usize, values: &[f64]) -> [L; 3] {
        let stored = &values[self.first_impulse + pack * Self::IMPULSES_PER_PACK..];
        Self::block_vector(self.zero, stored, 0)
    }

    /// u = `response` + r.
    #[inline(always)]
    fn velocity(&self, pack: usize, response: [L; 3]) -> [L; 3] {
        let constants = self.constants_of(pack);
        let free = Self::block_vector(self.zero, constants, self.fields.free_velocity);
        add(response, free)
    }

    /// Stores γ⁺, and returns γ⁺ − γ.
    #[inline(always)]
    fn replace(&mut self, pack: usize, impulse: [L; 3], updated: [L; 3]) -> [L; 3] {
        let stored = self.impulses_of(pack);
        for row in 0..J::ROWS {
            updated[row].store_field(stored, row);
        }
        sub(updated, impulse)
    }

    /// As [`Self::update`], where γ⁺ is the block's solution. `inverses` is the layout's 1/N_jj.
    #[inline(always)]
    fn solve(
        &mut self,
        pack: usize,
        response: [L; 3],
        law: Option<BlockLaw<'_>>,
        inverses: &[f64],
    ) -> [L; 3] {
        let constants = self.constants_of(pack);
        let impulse = self.impulse(pack);
        let inverse_diagonal = self.rows_of(pack, inverses);
        let velocity = self.velocity(pack, response);
        let mut solution = sub(impulse, componentwise(inverse_diagonal, velocity));
        if let Some(law) = law {
            let mu = self.zero.field(constants, self.fields.law);
            solution = closed_form::solution(law, solution, mu, inverse_diagonal);
        } else {
            let lower = self.zero.field(constants, self.fields.law);
            let upper = self.zero.field(constants, self.fields.law + 1);
            solution[0] = clamp(solution[0], lower, upper);
        }
        self.replace(pack, impulse, solution)
    }

    /// Stores γ⁺ for the velocity u = `response` + r, and returns γ⁺ − γ. `law` is
    /// [`PackKind::law`].
    #[inline(always)]
    fn update(
        &mut self,
        pack: usize,
        response: [L; 3],
        law: Option<BlockLaw<'_>>,
        relaxation: Relaxation,
    ) -> [L; 3] {
        let zero = self.zero;
        let fields = self.fields;
        let constants = self.constants_of(pack);
        let impulse = self.impulse(pack);
        let velocity = self.velocity(pack, response);
        let eta = zero.field(constants, fields.eta);
        let updated = if let Some(law) = law {
            let mu = zero.field(constants, fields.law);
            relaxation.update(law, impulse, velocity, mu, eta)
        } else {
            let lower = zero.field(constants, fields.law);
            let upper = zero.field(constants, fields.law + 1);
            relaxation.update_bounded(impulse, velocity, [lower, upper], eta)
        };
        self.replace(pack, impulse, updated)
    }

    /// γ.
    #[inline(always)]
    fn impulse(&mut self, pack: usize) -> [L; 3] {
        Self::block_vector(self.zero, self.impulses_of(pack), 0)
    }

    /// v += M⁻¹D·`impulse`.
    ///
    /// # Safety
    /// `bodies` holds every body of the pack, and no other thread uses those, the ground apart.
    #[inline(always)]
    unsafe fn push_bodies(&self, pack: usize, impulse: [L; 3], bodies: *mut BodyLine) {
        let momenta = J::momenta(self.constants_of(pack), impulse);
        for side in 0..2 {
            // SAFETY: the caller's promise.
            unsafe { scatter(&momenta[side], bodies, self.pairs_of(pack), side) };
        }
    }

    #[inline(always)]
    fn without_first(self, count: usize) -> Self {
        let skipped_impulses = count * Self::IMPULSES_PER_PACK;
        Self {
            fields: self.fields,
            constants: &self.constants[count * self.fields.count * L::WIDTH..],
            first_impulse: self.first_impulse + skipped_impulses,
            pairs: &self.pairs[count * L::WIDTH..],
            impulses: &mut self.impulses[skipped_impulses..],
            prefetches: self.prefetches,
            zero: self.zero,
            jacobian: PhantomData,
        }
    }

    #[inline(always)]
    fn constants_of(&self, pack: usize) -> &'a [f64] {
        let length = self.fields.count * L::WIDTH;
        &self.constants[pack * length..][..length]
    }

    #[inline(always)]
    fn pairs_of(&self, pack: usize) -> &'a [[u32; 2]] {
        &self.pairs[pack * L::WIDTH..][..L::WIDTH]
    }

    #[inline(always)]
    fn impulses_of(&mut self, pack: usize) -> &mut [f64] {
        &mut self.impulses[pack * Self::IMPULSES_PER_PACK..][..Self::IMPULSES_PER_PACK]
    }

    /// A vector with one field for each row, from field `first` on, padded with zeros.
    #[inline(always)]
    fn block_vector(zero: L, fields: &[f64], first: usize) -> [L; 3] {
        let mut vector = [zero.constant(0.0); 3];
        for row in 0..J::ROWS {
            vector[row] = zero.field(fields, first + row);
        }
        vector
    }
}

/// # Asking for what later packs need
impl<L: Lanes, J: StoredJacobian> Packs<'_, L, J> {
    /// One of [`LOOPS`] parts of the constants and impulses.
    #[inline(always)]
    fn prefetch_numbers(&self, pack: usize, part: usize) {
        if L::WIDTH == 1 || !self.prefetches {
            return;
        }
        let later_lane = pack * L::WIDTH + NUMBERS_AHEAD;
        Self::prefetch_part(self.constants, self.fields.count, later_lane, part);
        Self::prefetch_part(self.impulses, J::ROWS, later_lane, part);
        if part == 0 {
            prefetch(self.pairs.as_ptr().wrapping_add(later_lane + NUMBERS_AHEAD));
        }
    }

    /// An array that is laid out as the whole layout's impulses are.
    #[inline(always)]
    fn prefetch_rows(&self, pack: usize, values: &[f64]) {
        if L::WIDTH == 1 || !self.prefetches {
            return;
        }
        let later_lane = pack * L::WIDTH + NUMBERS_AHEAD;
        for part in 0..LOOPS {
            Self::prefetch_part(&values[self.first_impulse..], J::ROWS, later_lane, part);
        }
    }

    /// A part of the pack that starts at `lane`, in an array with so many fields.
    #[inline(always)]
    fn prefetch_part(values: &[f64], fields: usize, lane: usize, part: usize) {
        let start = values.as_ptr().wrapping_add(lane * fields);
        let lines = (fields * L::WIDTH).div_ceil(LINE_LENGTH);
        for line in lines * part / LOOPS..lines * (part + 1) / LOOPS {
            prefetch(start.wrapping_add(line * LINE_LENGTH));
        }
    }

    #[inline(always)]
    fn prefetch_bodies(&self, pack: usize, read: *const BodyLine, written: *const BodyLine) {
        let later_lane = pack * L::WIDTH + BODIES_AHEAD;
        if L::WIDTH == 1 || !self.prefetches || later_lane + L::WIDTH > self.pairs.len() {
            return;
        }
        let pairs = &self.pairs[later_lane..][..L::WIDTH];
        for lane in 0..L::WIDTH {
            for side in 0..2 {
                let body = pairs[lane][side] as usize;
                prefetch(read.wrapping_add(body));
                if written != read {
                    prefetch(written.wrapping_add(body));
                }
            }
        }
    }
}

/// The velocity change of each lane's body on one side.
///
/// # Safety
/// `bodies` holds every body of `pairs`, and no other thread writes those.
#[inline(always)]
unsafe fn gather<L: Lanes>(
    zero: L,
    bodies: *const BodyLine,
    pairs: &[[u32; 2]],
    side: usize,
) -> Twist<L> {
    let mut lines = [&BodyLine::ZERO; WIDEST];
    for lane in 0..L::WIDTH {
        // SAFETY: the caller's promise.
        lines[lane] = unsafe { &*bodies.add(pairs[lane][side] as usize) };
    }
    zero.gather(lines)
}

/// Gives each lane's body on one side its momentum. The ground, which all lanes and threads share,
/// is never written.
///
/// # Safety
/// `bodies` holds every body of `pairs`, and no other thread uses those, the ground apart.
#[inline(always)]
unsafe fn scatter<L: Lanes>(
    momentum: &Twist<L>,
    bodies: *mut BodyLine,
    pairs: &[[u32; 2]],
    side: usize,
) {
    let momenta = L::by_lane(momentum);
    for lane in 0..L::WIDTH {
        let body = pairs[lane][side];
        if body != GROUND {
            // SAFETY: the caller's promise.
            let line = unsafe { &mut *bodies.add(body as usize) };
            *line = L::received(line, momenta[lane]);
        }
    }
}
