//! The one instruction set of an architecture other than x86-64.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x4};

use crate::kernels::lanes::LaneKernel;

/// An instruction set that the processor has.
#[derive(Clone, Copy)]
pub(crate) enum PortableInstructions {
    /// What every processor of this architecture has, such as NEON.
    Baseline,
}

impl PortableInstructions {
    /// Those that this processor has, from the fastest.
    pub fn available() -> impl Iterator<Item = Self> {
        std::iter::once(Self::Baseline)
    }

    pub fn name(self) -> &'static str {
        "baseline SIMD"
    }

    /// The blocks in a wide pack.
    pub(in crate::kernels) fn width(self) -> usize {
        4
    }

    /// Runs the kernel on lanes of [`Self::width`].
    pub(in crate::kernels) fn run(self, kernel: &impl LaneKernel) {
        let level = Level::baseline();
        fearless_simd::dispatch!(level, simd => kernel.run(simd, f64x4::splat(simd, 0.0)))
    }
}
