//! [`Lanes`] for SIMD vectors of four and of eight numbers.
//!
//! A body is stored as a row, and a pack computes on columns: one register has the same component
//! of several bodies. Bodies are therefore loaded whole and transposed, which is much quicker than
//! the processor's gather instructions.

use fearless_simd::prelude::*;
use fearless_simd::{f64x2, f64x4, f64x8, mask64x4, mask64x8};

use super::body::{BodyLine, LINE_LENGTH};
use super::lanes::{Lanes, WIDEST};
use crate::problems::operator::sphere_contact::Twist;
use crate::problems::real::Real;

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

/// The methods of [`Lanes`] that are the same for every width.
macro_rules! load_and_store_fields {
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
    /// The linear and the angular part, each followed by a zero.
    type Momentum = [Self; 2];

    load_and_store_fields!();

    #[inline(always)]
    fn gather(self, bodies: [&BodyLine; WIDEST]) -> Twist<Self> {
        let [x, y] = two_columns(self.simd, bodies, 0);
        let [z, _inverse_mass] = two_columns(self.simd, bodies, 2);
        let [p, q] = two_columns(self.simd, bodies, 4);
        let [r, _inverse_inertia] = two_columns(self.simd, bodies, 6);
        Twist {
            linear: [x, y, z],
            angular: [p, q, r],
        }
    }

    #[inline(always)]
    fn by_lane(momentum: &Twist<Self>) -> [[Self; 2]; WIDEST] {
        let linear = four_rows(momentum.linear);
        let angular = four_rows(momentum.angular);
        let mut lanes = [[linear[0], angular[0]]; WIDEST];
        for lane in 1..Self::WIDTH {
            lanes[lane] = [linear[lane], angular[lane]];
        }
        lanes
    }

    #[inline(always)]
    fn received(body: &BodyLine, [linear, angular]: [Self; 2]) -> BodyLine {
        let before = body.numbers();
        let first_half = linear.field(before, 0) + linear.constant(body.inverse_mass) * linear;
        let second_half =
            angular.field(before, 1) + angular.constant(body.inverse_inertia) * angular;
        let mut after = [0.0; LINE_LENGTH];
        first_half.store_field(&mut after, 0);
        second_half.store_field(&mut after, 1);
        BodyLine::from_numbers(after)
    }
}

/// Numbers `first` and `first + 1` of four bodies. Loading by halves spares the slow shuffles that
/// cross the middle of a register.
#[inline(always)]
fn two_columns<S: Simd>(simd: S, bodies: [&BodyLine; WIDEST], first: usize) -> [f64x4<S>; 2] {
    let mut pairs = [f64x2::splat(simd, 0.0); 4];
    for lane in 0..4 {
        pairs[lane] = f64x2::from_slice(simd, &bodies[lane].numbers()[first..first + 2]);
    }
    unpacked(pairs[0].combine(pairs[2]), pairs[1].combine(pairs[3]))
}

/// (x, y, z, 0) of each lane.
#[inline(always)]
fn four_rows<S: Simd>([x, y, z]: [f64x4<S>; 3]) -> [f64x4<S>; 4] {
    let [even_xy, odd_xy] = unpacked(x, y);
    let [even_z, odd_z] = unpacked(z, z.constant(0.0));
    let (xy0, xy2) = even_xy.split();
    let (xy1, xy3) = odd_xy.split();
    let (z0, z2) = even_z.split();
    let (z1, z3) = odd_z.split();
    [
        xy0.combine(z0),
        xy1.combine(z1),
        xy2.combine(z2),
        xy3.combine(z3),
    ]
}

/// (a₀, b₀, a₂, b₂) and (a₁, b₁, a₃, b₃).
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn unpacked<S: Simd>(a: f64x4<S>, b: f64x4<S>) -> [f64x4<S>; 2] {
    use std::arch::x86_64::{_mm256_unpackhi_pd, _mm256_unpacklo_pd};

    // The portable form compiles to twice the shuffles on 256-bit registers.
    if a.simd.level().as_avx2().is_none() {
        return unpacked_by_halves(a, b);
    }
    // SAFETY: the level proves that the processor has AVX2.
    let even = unsafe { _mm256_unpacklo_pd(a.into(), b.into()) };
    // SAFETY: as above.
    let odd = unsafe { _mm256_unpackhi_pd(a.into(), b.into()) };
    [even.simd_into(a.simd), odd.simd_into(a.simd)]
}

#[cfg(not(target_arch = "x86_64"))]
use unpacked_by_halves as unpacked;

/// (a₀, b₀, a₂, b₂) and (a₁, b₁, a₃, b₃), on any processor.
#[inline(always)]
fn unpacked_by_halves<S: Simd>(a: f64x4<S>, b: f64x4<S>) -> [f64x4<S>; 2] {
    let (a_low, a_high) = a.split();
    let (b_low, b_high) = b.split();
    let (ab0, ab1) = a_low.interleave(b_low);
    let (ab2, ab3) = a_high.interleave(b_high);
    [ab0.combine(ab2), ab1.combine(ab3)]
}

impl<S: Simd> Lanes for f64x8<S> {
    const WIDTH: usize = 8;
    type Momentum = Self;

    load_and_store_fields!();

    #[inline(always)]
    fn gather(self, bodies: [&BodyLine; WIDEST]) -> Twist<Self> {
        let mut rows = [self; 8];
        for lane in 0..Self::WIDTH {
            rows[lane] = self.field(bodies[lane].numbers(), 0);
        }
        let [x, y, z, _inverse_mass, p, q, r, _inverse_inertia] = transposed(rows);
        Twist {
            linear: [x, y, z],
            angular: [p, q, r],
        }
    }

    #[inline(always)]
    fn by_lane(momentum: &Twist<Self>) -> [Self; WIDEST] {
        let [x, y, z] = momentum.linear;
        let [p, q, r] = momentum.angular;
        let zero = x.constant(0.0);
        transposed([x, y, z, zero, p, q, r, zero])
    }

    #[inline(always)]
    fn received(body: &BodyLine, momentum: Self) -> BodyLine {
        let inverse_mass = f64x4::splat(momentum.simd, body.inverse_mass);
        let inverse_inertia = f64x4::splat(momentum.simd, body.inverse_inertia);
        let before = momentum.field(body.numbers(), 0);
        let after = before + inverse_mass.combine(inverse_inertia) * momentum;
        BodyLine::from_numbers(after.to_array())
    }
}

/// Three perfect shuffles transpose an 8×8 matrix.
#[inline(always)]
fn transposed<S: Simd>(rows: [f64x8<S>; 8]) -> [f64x8<S>; 8] {
    shuffled(shuffled(shuffled(rows)))
}

/// Interleaves the first half of a matrix's numbers with the second.
#[inline(always)]
fn shuffled<S: Simd>([a, b, c, d, e, f, g, h]: [f64x8<S>; 8]) -> [f64x8<S>; 8] {
    let ae = a.interleave(e);
    let bf = b.interleave(f);
    let cg = c.interleave(g);
    let dh = d.interleave(h);
    [ae.0, ae.1, bf.0, bf.1, cg.0, cg.1, dh.0, dh.1]
}
