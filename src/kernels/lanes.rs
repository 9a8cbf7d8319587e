//! One block at a time or eight side by side, behind one trait.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};

use crate::problems::real::Real;

/// Blocks in a wide pack. It is the same on every processor; narrower ones use several registers.
pub(super) const WIDE: usize = 8;

/// One cache line. A body is one line: its velocity change (6), inverse mass and inverse inertia.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Line(pub [f64; 8]);

pub(super) trait Lanes: Real {
    const WIDTH: usize;

    /// Field `field` of a pack, which holds each field for all of its lanes in turn.
    fn field(self, pack: &[f64], field: usize) -> Self;
    fn store_field(self, pack: &mut [f64], field: usize);
    /// The eight numbers of each lane's line. Only the first `WIDTH` lines count.
    fn gather(self, lines: [&Line; WIDE]) -> [Self; 8];
    /// The inverse of [`Self::gather`].
    fn to_lines(fields: [Self; 8]) -> [Line; WIDE];
}

impl Lanes for f64 {
    const WIDTH: usize = 1;

    #[inline(always)]
    fn field(self, pack: &[f64], field: usize) -> Self {
        pack[field]
    }
    #[inline(always)]
    fn store_field(self, pack: &mut [f64], field: usize) {
        pack[field] = self;
    }
    #[inline(always)]
    fn gather(self, lines: [&Line; WIDE]) -> [Self; 8] {
        lines[0].0
    }
    #[inline(always)]
    fn to_lines(fields: [Self; 8]) -> [Line; WIDE] {
        [Line(fields); WIDE]
    }
}

impl<S: Simd> Real for f64x8<S> {
    type Mask = mask64x8<S>;

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.simd, value)
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        SimdFloat::sqrt(self)
    }
    #[inline(always)]
    fn below(self, other: Self) -> mask64x8<S> {
        self.simd_lt(other)
    }
    #[inline(always)]
    fn at_most(self, other: Self) -> mask64x8<S> {
        self.simd_le(other)
    }
    #[inline(always)]
    fn both(first: mask64x8<S>, second: mask64x8<S>) -> mask64x8<S> {
        first & second
    }
    /// Eight lanes agree too rarely for a shortcut to repay its mispredicted branches.
    #[inline(always)]
    fn shortcut(_: mask64x8<S>) -> bool {
        false
    }
    #[inline(always)]
    fn pick(mask: mask64x8<S>, if_true: Self, if_false: Self) -> Self {
        mask.select(if_true, if_false)
    }
}

impl<S: Simd> Lanes for f64x8<S> {
    const WIDTH: usize = WIDE;

    #[inline(always)]
    fn field(self, pack: &[f64], field: usize) -> Self {
        Self::from_slice(self.simd, &pack[field * WIDE..][..WIDE])
    }
    #[inline(always)]
    fn store_field(self, pack: &mut [f64], field: usize) {
        self.store_slice(&mut pack[field * WIDE..][..WIDE]);
    }
    #[inline(always)]
    fn gather(self, lines: [&Line; WIDE]) -> [Self; 8] {
        let mut rows = [self; 8];
        for lane in 0..WIDE {
            rows[lane] = Self::load_array_ref(self.simd, &lines[lane].0);
        }
        transposed(rows)
    }
    #[inline(always)]
    fn to_lines(fields: [Self; 8]) -> [Line; WIDE] {
        let rows = transposed(fields);
        let mut lines = [Line::default(); WIDE];
        for lane in 0..WIDE {
            lines[lane].0 = rows[lane].to_array();
        }
        lines
    }
}

/// Three perfect shuffles transpose an 8×8 matrix.
#[inline(always)]
fn transposed<S: Simd>(rows: [f64x8<S>; 8]) -> [f64x8<S>; 8] {
    shuffled(shuffled(shuffled(rows)))
}

#[inline(always)]
fn shuffled<S: Simd>([a, b, c, d, e, f, g, h]: [f64x8<S>; 8]) -> [f64x8<S>; 8] {
    let (ae, bf, cg, dh) = (a.interleave(e), b.interleave(f), c.interleave(g), d.interleave(h));
    [ae.0, ae.1, bf.0, bf.1, cg.0, cg.1, dh.0, dh.1]
}
