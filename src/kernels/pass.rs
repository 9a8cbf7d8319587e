//! One pass over a packed problem: the innermost loop of the tuned sweeps.
//!
//! Everything that touches lanes is inlined into one function per instruction set. A closure
//! would lose that function's target features, so the loops are spelt out.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x4, f64x8};

use super::jacobian::{Rows, Sphere, Storage};
use super::lanes::{Lanes, Line, WIDEST};
use super::layout::{Kind, Layout, Run, pack_fields};
use super::update::Relaxation;
use crate::problems::friction::Friction;
use crate::problems::real::{add, sub};
use crate::problems::rigid::GROUND;
use crate::problems::sphere_contact::Twist;

/// Packs are taken this many at a time through three short loops: velocities, updates, bodies. The
/// processor overlaps the turns of a short loop, and so hides the square root and the divisions.
const BATCH: usize = 8;

/// The instruction sets that a sweep is compiled for. All give the same bits.
#[derive(Clone, Copy)]
pub(crate) enum Instructions {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    /// What every processor of this architecture has: SSE2 or NEON.
    Baseline,
}

impl Instructions {
    /// Those that this processor has, from the fastest.
    pub fn available() -> impl Iterator<Item = Self> {
        let sets = [
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx512().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx2().map(Self::Avx2),
            Some(Self::Baseline),
        ];
        sets.into_iter().flatten()
    }

    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::Baseline)
    }

    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "AVX2",
            Self::Baseline => "baseline SIMD",
        }
    }

    /// The blocks in a wide pack.
    pub(super) fn width(self) -> usize {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => 8,
            _ => 4,
        }
    }
}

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
        let (impulses, bodies, frozen) = (
            impulses.as_mut_ptr().cast(),
            bodies.as_mut_ptr(),
            frozen.as_mut_ptr(),
        );
        Self {
            layout,
            friction,
            mode,
            impulses,
            bodies,
            frozen,
            borrow: PhantomData,
        }
    }

    /// Starts a Jacobi sweep by copying share `part` of `parts` of the bodies.
    ///
    /// # Safety
    /// Meanwhile other threads may only freeze other shares. `part` is below `parts`.
    pub unsafe fn freeze(&self, part: usize, parts: usize) {
        if let Mode::Jacobi(_) = self.mode {
            let span = share(self.layout.body_count, part, parts);
            // SAFETY: `new` checked that both arrays hold every body, and the span is this thread's alone.
            unsafe {
                self.frozen
                    .add(span.start)
                    .copy_from_nonoverlapping(self.bodies.add(span.start), span.len())
            };
        }
    }

    /// Works through share `part` of `parts` of each of these runs, from the last if `backwards`.
    ///
    /// # Safety
    /// Meanwhile other threads may only work on other shares, and then the runs are of one stage.
    /// `part` is below `parts`.
    pub unsafe fn sweep(
        &self,
        instructions: Instructions,
        runs: Range<usize>,
        backwards: bool,
        part: usize,
        parts: usize,
    ) {
        let job = Job {
            pass: self,
            runs: &self.layout.runs[runs],
            backwards,
            part,
            parts,
        };
        match instructions {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(simd) => job.run_with(simd, f64x8::splat(simd, 0.0)),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(simd) => job.run_with(simd, f64x4::splat(simd, 0.0)),
            #[cfg(target_arch = "x86_64")]
            Instructions::Baseline if let Some(simd) = Level::baseline().as_sse2() => {
                job.run_with(simd, f64x4::splat(simd, 0.0))
            }
            #[cfg(target_arch = "x86_64")]
            Instructions::Baseline => unreachable!("every x86-64 processor has SSE2"),
            #[cfg(not(target_arch = "x86_64"))]
            Instructions::Baseline => {
                fearless_simd::dispatch!(Level::baseline(), simd => job.run_with(simd, f64x4::splat(simd, 0.0)))
            }
        }
    }
}

fn share(length: usize, part: usize, parts: usize) -> Range<usize> {
    if parts == 1 {
        0..length
    } else {
        length * part / parts..length * (part + 1) / parts
    }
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
    fn run_with<S: Simd, L: Lanes>(&self, simd: S, zero: L) {
        simd.vectorize(
            #[inline(always)]
            || {
                for index in 0..self.runs.len() {
                    let run = &self.runs[if self.backwards {
                        self.runs.len() - 1 - index
                    } else {
                        index
                    }];
                    if run.width == 1 {
                        self.single(run)
                    } else {
                        self.any_kind(zero, run)
                    }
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
        assert_eq!(
            run.width,
            L::WIDTH,
            "the layout was made for other instructions"
        );
        let Pass {
            layout,
            friction,
            mode,
            impulses,
            bodies,
            frozen,
            ..
        } = *self.pass;
        let law = friction.law_of(kind.block());
        let (pack_length, impulse_length) = (
            pack_fields(J::FIELDS, J::ROWS) * L::WIDTH,
            J::ROWS * L::WIDTH,
        );
        let read_from = if let Mode::Jacobi(_) = mode {
            frozen
        } else {
            bodies
        };
        let span = share(run.packs, self.part, self.parts);
        let constants: &[f64] = bytemuck::cast_slice(&layout.constants);
        let mut constants =
            &constants[run.constants + span.start * pack_length..][..span.len() * pack_length];
        let mut pairs =
            &layout.bodies[run.slots + span.start * L::WIDTH..][..span.len() * L::WIDTH];
        // SAFETY: the layout reserved these impulses for these packs, which are this thread's share.
        let mut stored = unsafe {
            let first = impulses.add(run.impulses + span.start * impulse_length);
            std::slice::from_raw_parts_mut(first, span.len() * impulse_length)
        };
        // The velocities of a batch, and then the changes of its impulses.
        let mut work = [[zero; 3]; BATCH];
        while !pairs.is_empty() {
            let count = BATCH.min(pairs.len() / L::WIDTH);
            if let Mode::GaussSeidel(relaxation) | Mode::Jacobi(relaxation) = mode {
                for index in 0..count {
                    let (pack, pairs) = (
                        part(constants, index, pack_length),
                        part(pairs, index, L::WIDTH),
                    );
                    // SAFETY: the layout's bodies are in bounds, and no other pack of the stage has these.
                    let [first, second] = unsafe {
                        [
                            gather(zero, read_from, pairs, 0),
                            gather(zero, read_from, pairs, 1),
                        ]
                    };
                    work[index] = J::velocity(pack, [&first, &second]);
                }
                for index in 0..count {
                    let (pack, stored) = (
                        part(constants, index, pack_length),
                        &mut stored[index * impulse_length..][..impulse_length],
                    );
                    let (impulse, free) = (
                        rows::<L, J>(zero, stored, 0),
                        rows::<L, J>(zero, pack, J::FIELDS),
                    );
                    let (mu, eta) = (
                        zero.field(pack, J::FIELDS + J::ROWS),
                        zero.field(pack, J::FIELDS + J::ROWS + 1),
                    );
                    let updated = relaxation.update(law, impulse, add(work[index], free), mu, eta);
                    for row in 0..J::ROWS {
                        updated[row].store_field(stored, row);
                    }
                    work[index] = sub(updated, impulse);
                }
            } else {
                for index in 0..count {
                    work[index] = rows::<L, J>(zero, part(stored, index, impulse_length), 0);
                }
            }
            for index in 0..count {
                let momenta = J::momenta(part(constants, index, pack_length), work[index]);
                for side in 0..2 {
                    // SAFETY: as for the gather.
                    unsafe { push(&momenta[side], bodies, part(pairs, index, L::WIDTH), side) };
                }
            }
            (constants, pairs) = (
                &constants[count * pack_length..],
                &pairs[count * L::WIDTH..],
            );
            stored = &mut stored[count * impulse_length..];
        }
    }
}

#[inline(always)]
fn part<T>(items: &[T], index: usize, length: usize) -> &[T] {
    &items[index * length..][..length]
}

/// A vector with a field for each row, from field `first` on.
#[inline(always)]
fn rows<L: Lanes, J: Storage>(zero: L, pack: &[f64], first: usize) -> [L; 3] {
    let mut vector = [zero.constant(0.0); 3];
    for row in 0..J::ROWS {
        vector[row] = zero.field(pack, first + row);
    }
    vector
}

/// # Safety
/// `bodies` holds every body of `pairs`, and no other thread writes those.
#[inline(always)]
unsafe fn gather<L: Lanes>(
    zero: L,
    bodies: *const Line,
    pairs: &[[u32; 2]],
    side: usize,
) -> Twist<L> {
    let mut lines = [&Line([0.0; 8]); WIDEST];
    for lane in 0..L::WIDTH {
        // SAFETY: the caller's promise.
        lines[lane] = unsafe { &*bodies.add(pairs[lane][side] as usize) };
    }
    zero.gather(lines)
}

/// Gives each lane's body its momentum. The ground, which all lanes and threads share, is never written.
///
/// # Safety
/// `bodies` holds every body of `pairs`, and no other thread uses those, the ground apart.
#[inline(always)]
unsafe fn push<L: Lanes>(momentum: &Twist<L>, bodies: *mut Line, pairs: &[[u32; 2]], side: usize) {
    let momenta = L::by_lane(momentum);
    for lane in 0..L::WIDTH {
        if pairs[lane][side] != GROUND {
            // SAFETY: the caller's promise.
            let line = unsafe { &mut *bodies.add(pairs[lane][side] as usize) };
            *line = L::received(line, momenta[lane]);
        }
    }
}
