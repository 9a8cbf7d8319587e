//! The host's side of `Progress` in `steering.wgsl`, and of when the device tests and refreshes.

use bytemuck::{Pod, Zeroable};

use crate::gpu::interface::{DeviceMethod, DeviceStanding, Precision};

/// `goal`, `error`, and then four that only the shaders use.
const REALS: usize = 6;

/// How far one solve has come. All zeros is its start, with no test.
#[derive(Clone, Copy, Default)]
pub(super) struct SolveProgress {
    reals: [f64; REALS],
    pub counts: ProgressCounts,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ProgressCounts {
    standing: u32,
    is_tested: u32,
    pub allowance: u32,
    /// It wraps round.
    pub sweeps: u32,
    pub plain_periods: u32,
    only_for_shaders: [u32; 5],
}

impl SolveProgress {
    pub fn bytes(precision: Precision) -> usize {
        REALS * precision.bytes() + size_of::<ProgressCounts>()
    }

    /// Lets the solve go on until ‖F‖² is at most `goal`. One at the floor of f32 stays there.
    pub fn aim_at(&mut self, goal: f64) {
        self.reals[0] = goal;
        self.counts.is_tested = 1;
        if self.standing() != DeviceStanding::AtFloor {
            self.counts.standing = DeviceStanding::Running as u32;
        }
    }

    pub fn is_tested(&self) -> bool {
        self.counts.is_tested != 0
    }

    /// ‖F‖² at the last test.
    pub fn error_square(&self) -> f64 {
        self.reals[1]
    }

    pub fn standing(&self) -> DeviceStanding {
        use DeviceStanding::{Arrived, AtFloor, RunAway, Running};

        let mut stopped = [Arrived, AtFloor, RunAway].into_iter();
        let found = stopped.find(|&standing| standing as u32 == self.counts.standing);
        found.unwrap_or(Running)
    }

    pub fn encode_all(solves: &[Self], precision: Precision) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(solves.len() * Self::bytes(precision));
        for solve in solves {
            bytes.extend_from_slice(&precision.encode(&solve.reals));
            bytes.extend_from_slice(bytemuck::bytes_of(&solve.counts));
        }
        bytes
    }

    pub fn decode_all(bytes: &[u8], precision: Precision) -> Vec<Self> {
        let mut solves = Vec::new();
        for own in bytes.chunks_exact(Self::bytes(precision)) {
            let (reals, counts) = own.split_at(REALS * precision.bytes());
            let mut solve = Self {
                reals: [0.0; REALS],
                counts: bytemuck::pod_read_unaligned(counts),
            };
            solve.reals.copy_from_slice(&precision.decode(reals));
            solves.push(solve);
        }
        solves
    }
}

/// A test costs about a sweep. It follows each of the first 32 sweeps and then every second or
/// fourth, and from 512 on a solve stops at most one part in this many late.
const SWEEPS_PER_LATE_INTERVAL: u32 = 64;
const SWEEPS_PER_EARLY_INTERVAL: u32 = 16;
const LONGEST_EARLY_INTERVAL: u32 = 4;

/// The sweeps between two tests, after so many.
pub(super) fn test_interval(sweeps: u32) -> u32 {
    let doubling = 1 << (sweeps | 1).ilog2();
    let early = (doubling / SWEEPS_PER_EARLY_INTERVAL).clamp(1, LONGEST_EARLY_INTERVAL);
    early.max(doubling / SWEEPS_PER_LATE_INTERVAL)
}

/// Whether the sweep that comes after so many others is followed by a test.
pub(super) fn is_test_due(sweeps: u32) -> bool {
    sweeps.wrapping_add(1).is_multiple_of(test_interval(sweeps))
}

/// Whether the bodies are recomputed after so many sweeps.
pub(super) fn is_refresh_due(sweeps: u32, method: &DeviceMethod) -> bool {
    let period = method.refresh_period;
    sweeps.is_multiple_of(period)
        || (method.has_momentum() && sweeps.wrapping_add(1).is_multiple_of(period))
}
