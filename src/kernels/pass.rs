//! One pass over a packed problem: the innermost loop of the tuned sweeps.
//!
//! Everything that touches lanes is inlined into one function per instruction set. A closure
//! would lose that function's target features, so the loops are spelt out.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x8};

use super::jacobian::{Body, Rows, Sphere, Storage};
use super::lanes::{Lanes, Line, WIDE};
use super::layout::{Kind, Layout, Run, pack_fields};
use super::update::Relaxation;
use crate::problems::friction::Friction;
use crate::problems::real::sub;
use crate::problems::rigid::GROUND;

#[derive(Clone, Copy)]
pub(super) enum Mode {
    /// Adds M⁻¹Dγ to the bodies.
    Load,
    /// Updates each block from the bodies, and the bodies from it.
    GaussSeidel(Relaxation),
    /// As `GaussSeidel`, but velocities are read from the frozen copy of the bodies.
    Jacobi(Relaxation),
}

/// The arrays of a pass, shared by its threads.
pub(super) struct Pass<'a> {
    layout: &'a Layout,
    friction: &'a Friction,
    mode: Mode,
    impulses: *mut f64,
    bodies: *mut Line,
    frozen: *mut Line,
    borrow: PhantomData<&'a mut [Line]>,
}

// SAFETY: the pointers come from exclusive borrows that last for 'a, and only the unsafe methods
// use them, whose callers keep threads on different blocks and bodies.
unsafe impl Sync for Pass<'_> {}

impl<'a> Pass<'a> {
    pub fn new(
        layout: &'a Layout,
        friction: &'a Friction,
        mode: Mode,
        impulses: &'a mut [Line],
        bodies: &'a mut [Line],
        frozen: &'a mut [Line],
    ) -> Self {
        assert!(impulses.len() == layout.impulse_lines && bodies.len() == layout.body_count);
        assert!(frozen.len() == bodies.len() || !matches!(mode, Mode::Jacobi(_)));
        let (impulses, bodies, frozen) = (impulses.as_mut_ptr().cast(), bodies.as_mut_ptr(), frozen.as_mut_ptr());
        Self { layout, friction, mode, impulses, bodies, frozen, borrow: PhantomData }
    }

    /// Starts a Jacobi sweep by copying share `part` of `parts` of the bodies.
    ///
    /// # Safety
    /// Meanwhile other threads may only freeze other shares. `part` is below `parts`.
    pub unsafe fn freeze(&self, part: usize, parts: usize) {
        if let Mode::Jacobi(_) = self.mode {
            let span = share(self.layout.body_count, part, parts);
            // SAFETY: `new` checked that both arrays hold every body, and the span is this thread's alone.
            unsafe { self.frozen.add(span.start).copy_from_nonoverlapping(self.bodies.add(span.start), span.len()) };
        }
    }

    /// Works through share `part` of `parts` of each of these runs, from the last if `backwards`.
    ///
    /// # Safety
    /// Meanwhile other threads may only work on other shares, and then the runs are of one stage.
    /// `part` is below `parts`.
    pub unsafe fn sweep(&self, level: Level, runs: Range<usize>, backwards: bool, part: usize, parts: usize) {
        let job = Job { pass: self, runs: &self.layout.runs[runs], backwards, part, parts };
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        if let Some(simd) = level.as_avx512() {
            return job.run_with(simd);
        } else if let Some(simd) = level.as_avx2() {
            return job.run_with(simd);
        } else if let Some(simd) = level.as_sse2() {
            return job.run_with(simd);
        }
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        fearless_simd::dispatch!(level, simd => job.run_with(simd));
    }
}

/// The name of the instructions that [`Pass::sweep`] picks on this processor.
pub(crate) fn instruction_set() -> &'static str {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    return Level::new().as_avx512().map(|_| "AVX-512").or(Level::new().as_avx2().map(|_| "AVX2")).unwrap_or("SSE2");
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    return if cfg!(target_arch = "aarch64") { "NEON" } else { "no SIMD" };
}

fn share(length: usize, part: usize, parts: usize) -> Range<usize> {
    if parts == 1 { 0..length } else { length * part / parts..length * (part + 1) / parts }
}

/// The arguments of [`Pass::sweep`], whose caller vouches for every access that they lead to.
struct Job<'a> {
    pass: &'a Pass<'a>,
    runs: &'a [Run],
    backwards: bool,
    part: usize,
    parts: usize,
}

impl Job<'_> {
    fn run_with<S: Simd>(&self, simd: S) {
        simd.vectorize(
            #[inline(always)]
            || {
                for index in 0..self.runs.len() {
                    let run = &self.runs[if self.backwards { self.runs.len() - 1 - index } else { index }];
                    if run.width == WIDE { self.any_kind(f64x8::splat(simd, 0.0), run) } else { self.single(run) }
                }
            },
        );
    }

    #[inline(never)]
    fn single(&self, run: &Run) {
        self.any_kind(0.0, run);
    }

    #[inline(always)]
    fn any_kind<L: Lanes>(&self, zero: L, run: &Run) {
        match run.kind {
            Kind::Sphere => self.packs::<L, Sphere>(zero, run, Kind::Sphere),
            Kind::Contact => self.packs::<L, Rows<3>>(zero, run, Kind::Contact),
            Kind::PlanarContact => self.packs::<L, Rows<2>>(zero, run, Kind::PlanarContact),
            Kind::Unilateral | Kind::Bilateral => self.packs::<L, Rows<1>>(zero, run, run.kind),
        }
    }

    #[inline(always)]
    fn packs<L: Lanes, J: Storage>(&self, zero: L, run: &Run, kind: Kind) {
        let Pass { layout, friction, mode, impulses, bodies, frozen, .. } = *self.pass;
        let law = friction.law_of(kind.block());
        let constants: &[f64] = bytemuck::cast_slice(&layout.constants);
        let (pack_length, impulse_length) = (pack_fields(J::FIELDS, J::ROWS) * L::WIDTH, J::ROWS * L::WIDTH);
        let read_from = if let Mode::Jacobi(_) = mode { frozen } else { bodies };
        for index in share(run.packs, self.part, self.parts) {
            let pack = &constants[run.constants + index * pack_length..][..pack_length];
            let pairs = &layout.bodies[run.slots + index * L::WIDTH..][..L::WIDTH];
            // SAFETY: the layout reserved these impulses for this pack, which is in this thread's share.
            let stored = unsafe {
                std::slice::from_raw_parts_mut(impulses.add(run.impulses + index * impulse_length), impulse_length)
            };
            // SAFETY: the layout's bodies are in bounds, and no other pack of the stage has these.
            let (mut first, mut second) =
                unsafe { (gather(zero, read_from, pairs, 0), gather(zero, read_from, pairs, 1)) };
            let mut change = [zero; 3];
            for row in 0..J::ROWS {
                change[row] = zero.field(stored, row);
            }
            if let Mode::GaussSeidel(relaxation) | Mode::Jacobi(relaxation) = mode {
                let mut velocity = J::velocity(pack, [&first.change, &second.change]);
                for row in 0..J::ROWS {
                    velocity[row] = velocity[row] + zero.field(pack, J::FIELDS + row);
                }
                let (mu, eta) = (zero.field(pack, J::FIELDS + J::ROWS), zero.field(pack, J::FIELDS + J::ROWS + 1));
                let updated = relaxation.update(law, change, velocity, mu, eta);
                for row in 0..J::ROWS {
                    updated[row].store_field(stored, row);
                }
                change = sub(updated, change);
            }
            let momenta = J::momenta(pack, change);
            // SAFETY: as for the first gather.
            unsafe {
                if read_from != bodies {
                    (first, second) = (gather(zero, bodies, pairs, 0), gather(zero, bodies, pairs, 1));
                }
                scatter(first.pushed(&momenta[0]), bodies, pairs, 0);
                scatter(second.pushed(&momenta[1]), bodies, pairs, 1);
            }
        }
    }
}

/// # Safety
/// `bodies` holds every body of `pairs`, and no other thread writes those.
#[inline(always)]
unsafe fn gather<L: Lanes>(zero: L, bodies: *const Line, pairs: &[[u32; 2]], side: usize) -> Body<L> {
    let mut lines = [&Line([0.0; 8]); WIDE];
    for lane in 0..L::WIDTH {
        // SAFETY: the caller's promise.
        lines[lane] = unsafe { &*bodies.add(pairs[lane][side] as usize) };
    }
    Body::from_fields(zero.gather(lines))
}

/// Writes bodies back. The ground, which all lanes and threads share, is never written.
///
/// # Safety
/// `bodies` holds every body of `pairs`, and no other thread uses those, the ground apart.
#[inline(always)]
unsafe fn scatter<L: Lanes>(fields: [L; 8], bodies: *mut Line, pairs: &[[u32; 2]], side: usize) {
    let lines = L::to_lines(fields);
    let mut sink = std::mem::MaybeUninit::<Line>::uninit();
    for lane in 0..L::WIDTH {
        let body = pairs[lane][side];
        let target =
            std::hint::select_unpredictable(body == GROUND, sink.as_mut_ptr(), bodies.wrapping_add(body as usize));
        // SAFETY: the caller's promise, or the local sink.
        unsafe { target.write(lines[lane]) };
    }
}
