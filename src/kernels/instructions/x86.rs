//! The instruction sets of x86-64, chosen when the program runs.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x4, f64x8};

use crate::kernels::lanes::LaneKernel;

/// An instruction set, with the proof that the processor has it.
#[derive(Clone, Copy)]
pub(crate) enum X86Instructions {
    Avx512(fearless_simd::Avx512),
    Avx2(fearless_simd::Avx2),
    /// SSE2.
    Baseline,
}

impl X86Instructions {
    /// Those that this processor has, from the fastest.
    pub fn available() -> impl Iterator<Item = Self> {
        let level = Level::new();
        let sets = [
            level.as_avx512().map(Self::Avx512),
            level.as_avx2().map(Self::Avx2),
            Some(Self::Baseline),
        ];
        sets.into_iter().flatten()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Avx512(_) => "AVX-512",
            Self::Avx2(_) => "AVX2",
            Self::Baseline => "baseline SIMD",
        }
    }

    /// The blocks in a wide pack.
    pub(in crate::kernels) fn width(self) -> usize {
        match self {
            Self::Avx512(_) => 8,
            Self::Avx2(_) | Self::Baseline => 4,
        }
    }

    /// Runs the kernel on lanes of [`Self::width`].
    pub(in crate::kernels) fn run(self, kernel: &impl LaneKernel) {
        match self {
            Self::Avx512(simd) => kernel.run(simd, f64x8::splat(simd, 0.0)),
            Self::Avx2(simd) => kernel.run(simd, f64x4::splat(simd, 0.0)),
            Self::Baseline => {
                let sse2 = Level::baseline().as_sse2();
                let simd = sse2.expect("every x86-64 processor has SSE2");
                kernel.run(simd, f64x4::splat(simd, 0.0));
            }
        }
    }
}
