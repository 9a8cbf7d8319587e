//! One block at a time, or four or eight side by side, behind one trait.

use fearless_simd::prelude::*;
use fearless_simd::{f64x2, f64x4, f64x8, mask64x4, mask64x8};

use crate::problems::real::{Real, add, scale};
use crate::problems::sphere_contact::Twist;

/// The most blocks in a pack.
pub(super) const WIDEST: usize = 8;

/// One cache line.
///
/// A body is one line: its change of linear velocity and its inverse mass, then its change of angular
/// velocity and its inverse inertia. The changes are M⁻¹Dγ, in coordinates where M is isotropic.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Line(pub [f64; 8]);

impl Line {
    pub fn resting_body([inverse_mass, inverse_inertia]: [f64; 2]) -> Self {
        Self([0.0, 0.0, 0.0, inverse_mass, 0.0, 0.0, 0.0, inverse_inertia])
    }

    pub fn bring_to_rest(&mut self) {
        *self = Self::resting_body([self.0[3], self.0[7]]);
    }

    #[inline(always)]
    pub fn change(&self) -> Twist<f64> {
        twist(self.0)
    }

    #[inline(always)]
    pub fn receive(&mut self, momentum: &Twist<f64>) {
        let change = self.change();
        let [x, y, z] = add(change.linear, scale(self.0[3], momentum.linear));
        let [p, q, r] = add(change.angular, scale(self.0[7], momentum.angular));
        self.0 = [x, y, z, self.0[3], p, q, r, self.0[7]];
    }
}

#[inline(always)]
fn twist<R: Copy>([x, y, z, _, p, q, r, _]: [R; 8]) -> Twist<R> {
    Twist {
        linear: [x, y, z],
        angular: [p, q, r],
    }
}

pub(super) trait Lanes: Real {
    const WIDTH: usize;
    /// One lane's momentum, laid out to match a [`Line`].
    type Momentum: Copy;

    /// Field `field` of a pack, which holds each field for all of its lanes in turn.
    fn field(self, pack: &[f64], field: usize) -> Self;
    fn store_field(self, pack: &mut [f64], field: usize);
    /// [`Line::change`] of each lane's body. Only the first `WIDTH` lines count.
    fn gather(self, lines: [&Line; WIDEST]) -> Twist<Self>;
    /// The momentum lane by lane. Only the first `WIDTH` count.
    fn by_lane(momentum: &Twist<Self>) -> [Self::Momentum; WIDEST];
    /// [`Line::receive`], to the same bits.
    fn received(body: &Line, momentum: Self::Momentum) -> Line;
}

impl Lanes for f64 {
    const WIDTH: usize = 1;
    type Momentum = Twist<f64>;

    #[inline(always)]
    fn field(self, pack: &[f64], field: usize) -> Self {
        pack[field]
    }
    #[inline(always)]
    fn store_field(self, pack: &mut [f64], field: usize) {
        pack[field] = self;
    }
    #[inline(always)]
    fn gather(self, lines: [&Line; WIDEST]) -> Twist<Self> {
        lines[0].change()
    }
    #[inline(always)]
    fn by_lane(momentum: &Twist<Self>) -> [Twist<f64>; WIDEST] {
        [*momentum; WIDEST]
    }
    #[inline(always)]
    fn received(body: &Line, momentum: Twist<f64>) -> Line {
        let mut body = *body;
        body.receive(&momentum);
        body
    }
}

macro_rules! real_for_vector {
    ($vector:ident, $mask:ident) => {
        impl<S: Simd> Real for $vector<S> {
            type Mask = $mask<S>;

            #[inline(always)]
            fn constant(self, value: f64) -> Self {
                Self::splat(self.simd, value)
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                SimdFloat::sqrt(self)
            }
            #[inline(always)]
            fn below(self, other: Self) -> $mask<S> {
                self.simd_lt(other)
            }
            #[inline(always)]
            fn at_most(self, other: Self) -> $mask<S> {
                self.simd_le(other)
            }
            #[inline(always)]
            fn both(first: $mask<S>, second: $mask<S>) -> $mask<S> {
                first & second
            }
            /// Lanes agree too rarely for a shortcut to repay its mispredicted branches.
            #[inline(always)]
            fn shortcut(_: $mask<S>) -> bool {
                false
            }
            #[inline(always)]
            fn pick(mask: $mask<S>, if_true: Self, if_false: Self) -> Self {
                mask.select(if_true, if_false)
            }
        }
    };
}

real_for_vector!(f64x4, mask64x4);
real_for_vector!(f64x8, mask64x8);

macro_rules! pack_fields {
    () => {
        #[inline(always)]
        fn field(self, pack: &[f64], field: usize) -> Self {
            Self::from_slice(self.simd, &pack[field * Self::WIDTH..][..Self::WIDTH])
        }
        #[inline(always)]
        fn store_field(self, pack: &mut [f64], field: usize) {
            self.store_slice(&mut pack[field * Self::WIDTH..][..Self::WIDTH]);
        }
    };
}

impl<S: Simd> Lanes for f64x4<S> {
    const WIDTH: usize = 4;
    type Momentum = [Self; 2];

    pack_fields!();

    #[inline(always)]
    fn gather(self, lines: [&Line; WIDEST]) -> Twist<Self> {
        let ([x, y], [z, _]) = (
            two_columns(self.simd, lines, 0),
            two_columns(self.simd, lines, 2),
        );
        let ([p, q], [r, _]) = (
            two_columns(self.simd, lines, 4),
            two_columns(self.simd, lines, 6),
        );
        Twist {
            linear: [x, y, z],
            angular: [p, q, r],
        }
    }
    #[inline(always)]
    fn by_lane(momentum: &Twist<Self>) -> [[Self; 2]; WIDEST] {
        let (linear, angular) = (four_rows(momentum.linear), four_rows(momentum.angular));
        let mut lanes = [[linear[0], angular[0]]; WIDEST];
        for lane in 1..4 {
            lanes[lane] = [linear[lane], angular[lane]];
        }
        lanes
    }
    #[inline(always)]
    fn received(body: &Line, momentum: [Self; 2]) -> Line {
        let mut pushed = Line::default();
        for half in 0..2 {
            let like = momentum[half];
            (like.field(&body.0, half) + like.constant(body.0[4 * half + 3]) * like)
                .store_field(&mut pushed.0, half);
        }
        pushed
    }
}

/// Entries `first` and `first + 1` of four lines. Loading by halves spares the slow shuffles that
/// cross the middle of a register.
#[inline(always)]
fn two_columns<S: Simd>(simd: S, lines: [&Line; WIDEST], first: usize) -> [f64x4<S>; 2] {
    let mut pairs = [f64x2::splat(simd, 0.0); 4];
    for lane in 0..4 {
        pairs[lane] = f64x2::from_slice(simd, &lines[lane].0[first..first + 2]);
    }
    unpacked(pairs[0].combine(pairs[2]), pairs[1].combine(pairs[3]))
}

/// (a₀, b₀, a₂, b₂) and (a₁, b₁, a₃, b₃).
#[inline(always)]
fn unpacked<S: Simd>(a: f64x4<S>, b: f64x4<S>) -> [f64x4<S>; 2] {
    // The portable form below compiles to twice the shuffles on 256-bit registers.
    #[cfg(target_arch = "x86_64")]
    if a.simd.level().as_avx2().is_some() {
        use std::arch::x86_64::{_mm256_unpackhi_pd, _mm256_unpacklo_pd};
        // SAFETY: the level proves that the processor has AVX2.
        let (even, odd) = unsafe {
            (
                _mm256_unpacklo_pd(a.into(), b.into()),
                _mm256_unpackhi_pd(a.into(), b.into()),
            )
        };
        return [even.simd_into(a.simd), odd.simd_into(a.simd)];
    }
    let (a, b) = (a.split(), b.split());
    let (low, high) = (a.0.interleave(b.0), a.1.interleave(b.1));
    [low.0.combine(high.0), low.1.combine(high.1)]
}

/// (x, y, z, 0) of each lane.
#[inline(always)]
fn four_rows<S: Simd>([x, y, z]: [f64x4<S>; 3]) -> [f64x4<S>; 4] {
    let (heads, tails) = (unpacked(x, y), unpacked(z, z.constant(0.0)));
    let (heads, tails) = (
        [heads[0].split(), heads[1].split()],
        [tails[0].split(), tails[1].split()],
    );
    [
        heads[0].0.combine(tails[0].0),
        heads[1].0.combine(tails[1].0),
        heads[0].1.combine(tails[0].1),
        heads[1].1.combine(tails[1].1),
    ]
}

impl<S: Simd> Lanes for f64x8<S> {
    const WIDTH: usize = 8;
    type Momentum = Self;

    pack_fields!();

    #[inline(always)]
    fn gather(self, lines: [&Line; WIDEST]) -> Twist<Self> {
        let mut rows = [self; 8];
        for lane in 0..8 {
            rows[lane] = self.field(&lines[lane].0, 0);
        }
        twist(transposed(rows))
    }
    #[inline(always)]
    fn by_lane(
        &Twist {
            linear: [x, y, z],
            angular: [p, q, r],
        }: &Twist<Self>,
    ) -> [Self; WIDEST] {
        transposed([x, y, z, x.constant(0.0), p, q, r, x.constant(0.0)])
    }
    #[inline(always)]
    fn received(body: &Line, momentum: Self) -> Line {
        let inverses =
            f64x4::splat(momentum.simd, body.0[3]).combine(f64x4::splat(momentum.simd, body.0[7]));
        Line((momentum.field(&body.0, 0) + inverses * momentum).to_array())
    }
}

/// Three perfect shuffles transpose an 8×8 matrix.
#[inline(always)]
fn transposed<S: Simd>(rows: [f64x8<S>; 8]) -> [f64x8<S>; 8] {
    shuffled(shuffled(shuffled(rows)))
}

#[inline(always)]
fn shuffled<S: Simd>([a, b, c, d, e, f, g, h]: [f64x8<S>; 8]) -> [f64x8<S>; 8] {
    let (ae, bf, cg, dh) = (
        a.interleave(e),
        b.interleave(f),
        c.interleave(g),
        d.interleave(h),
    );
    [ae.0, ae.1, bf.0, bf.1, cg.0, cg.1, dh.0, dh.1]
}
