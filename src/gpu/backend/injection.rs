//! Faults on request, so that the way out of them can be tried on any adapter.

use std::sync::atomic::{AtomicBool, Ordering};

/// The environment variable that names a fault. It strikes once in a process.
const VARIABLE: &str = "CONEBENCH_GPU_FAULT";

#[derive(Clone, Copy)]
pub(super) enum InjectedFault {
    /// The device is destroyed before its first submission of sweeps.
    DeviceLoss,
    /// The first buffer is asked for with more bytes than the device allows.
    OversizedBuffer,
}

impl InjectedFault {
    pub fn is_due(self) -> bool {
        static HAS_STRUCK: AtomicBool = AtomicBool::new(false);
        let name = match self {
            Self::DeviceLoss => "device-loss",
            Self::OversizedBuffer => "oversized-buffer",
        };
        std::env::var_os(VARIABLE).is_some_and(|value| value == name)
            && !HAS_STRUCK.swap(true, Ordering::Relaxed)
    }
}
