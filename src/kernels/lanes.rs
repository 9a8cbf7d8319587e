//! One block at a time, or several side by side, behind one trait.

use fearless_simd::Simd;

use super::body::BodyLine;
use crate::problems::operator::sphere_contact::Twist;
use crate::problems::real::Real;

/// The most blocks in a pack.
pub(super) const WIDEST: usize = 8;

/// One number for each block of a *pack*, which is the blocks that are worked on side by side.
///
/// Where a method that loads takes `self`, its value does not matter. It only carries the proof
/// that the processor has the instructions.
pub(super) trait Lanes: Real {
    /// The blocks in a pack.
    const WIDTH: usize;
    /// One lane's momentum, laid out to match a [`BodyLine`].
    type Momentum: Copy;

    /// Loads one field of a pack, which holds each field for all of its lanes in turn.
    fn field(self, pack: &[f64], field: usize) -> Self;

    fn store_field(self, pack: &mut [f64], field: usize);

    /// [`BodyLine::change`] of each lane's body. Only the first `WIDTH` bodies count.
    fn gather(self, bodies: [&BodyLine; WIDEST]) -> Twist<Self>;

    /// The momentum lane by lane. Only the first `WIDTH` count.
    fn by_lane(momentum: &Twist<Self>) -> [Self::Momentum; WIDEST];

    /// The body after [`BodyLine::receive`], to the same bits.
    fn received(body: &BodyLine, momentum: Self::Momentum) -> BodyLine;
}

/// Work that is written once and compiled for each instruction set.
pub(super) trait LaneKernel {
    /// `L` is the set's wide pack, and `zero` is one of them.
    fn run<S: Simd, L: Lanes>(&self, simd: S, zero: L);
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
    fn gather(self, bodies: [&BodyLine; WIDEST]) -> Twist<Self> {
        bodies[0].change()
    }

    #[inline(always)]
    fn by_lane(momentum: &Twist<Self>) -> [Twist<f64>; WIDEST] {
        [*momentum; WIDEST]
    }

    #[inline(always)]
    fn received(body: &BodyLine, momentum: Twist<f64>) -> BodyLine {
        let mut body = *body;
        body.receive(&momentum);
        body
    }
}
