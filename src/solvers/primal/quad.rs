//! Degrees of freedom in *quads* of four, which fill a SIMD register, and the tiles between them.
//!
//! There is no fused multiply-add, so every instruction set gives the same bits.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

/// The degrees of freedom in a quad.
pub(super) const QUAD: usize = 4;

/// One quad's part of a vector.
pub(super) type Quad = [f64; QUAD];
/// A matrix between two quads, by columns.
pub(super) type QuadTile = [Quad; QUAD];

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, quad: &Quad) -> f64x4<S> {
    f64x4::load_array_ref(simd, quad)
}

/// The sum of the four lanes.
#[inline(always)]
pub(super) fn total<S: Simd>(lanes: f64x4<S>) -> f64 {
    let (low, high) = lanes.split();
    let pair = low + high;
    pair[0] + pair[1]
}

/// A tile in registers.
#[derive(Clone, Copy)]
pub(super) struct LoadedTile<S: Simd>(pub [f64x4<S>; QUAD]);

impl<S: Simd> LoadedTile<S> {
    #[inline(always)]
    pub fn new(simd: S, tile: &QuadTile) -> Self {
        let [a, b, c, d] = tile;
        Self([load(simd, a), load(simd, b), load(simd, c), load(simd, d)])
    }

    #[inline(always)]
    pub fn store(self, tile: &mut QuadTile) {
        for column in 0..QUAD {
            self.0[column].store_array(&mut tile[column]);
        }
    }

    /// Ax.
    #[inline(always)]
    pub fn times(self, x: Quad) -> f64x4<S> {
        let [a, b, c, d] = self.0;
        (a * x[0] + b * x[1]) + (c * x[2] + d * x[3])
    }

    /// Aᵀx.
    #[inline(always)]
    pub fn transposed_times(self, x: f64x4<S>) -> f64x4<S> {
        let [a, b, c, d] = self.0;
        let sums = [total(a * x), total(b * x), total(c * x), total(d * x)];
        f64x4::load_array(x.simd, sums)
    }

    /// ABᵀ.
    #[inline(always)]
    pub fn times_transposed(self, other: &QuadTile) -> Self {
        let [a, b, c, d] = other;
        let mut product = self;
        for row in 0..QUAD {
            product.0[row] = self.times([a[row], b[row], c[row], d[row]]);
        }
        product
    }

    #[inline(always)]
    pub fn subtract(&mut self, other: Self) {
        for column in 0..QUAD {
            self.0[column] -= other.0[column];
        }
    }

    /// A ← A + xyᵀ.
    #[inline(always)]
    pub fn add_outer_product(&mut self, x: f64x4<S>, y: &Quad) {
        for column in 0..QUAD {
            self.0[column] += x * y[column];
        }
    }
}

/// aᵀb, for vectors of whole quads.
#[inline(always)]
pub(super) fn dot(a: &[Quad], b: &[Quad]) -> f64 {
    let mut sums = [0.0; QUAD];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..QUAD {
            sums[lane] += a[lane] * b[lane];
        }
    }
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}

/// Makes the vector so many quads of zeros, and keeps its memory.
#[inline]
pub(super) fn set_to_zero_quads(vector: &mut Vec<Quad>, quads: usize) {
    vector.clear();
    vector.resize(quads, [0.0; QUAD]);
}
