//! Faults on request, so that the way out of them can be tried on any adapter.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::common::named_enum;
use crate::gpu::interface::{DeviceFault, DeviceResult};

/// The environment variable that names a fault. It strikes once in a process.
const VARIABLE: &str = "CONEBENCH_GPU_FAULT";

named_enum! {
    pub(super) enum InjectedFault {
        /// The device is destroyed before its first submission of sweeps.
        DeviceLoss = "device-loss",
        /// The first buffer is asked for with more bytes than the device allows.
        OversizedBuffer = "oversized-buffer",
    }
}

impl InjectedFault {
    /// Fails if the variable is set to something that is no fault's name.
    pub fn check_name() -> DeviceResult<()> {
        let name = std::env::var(VARIABLE).unwrap_or_default();
        match name.parse::<Self>() {
            Err(error) if !name.is_empty() => {
                Err(DeviceFault::Lost(format!("{VARIABLE}: {error}")))
            }
            _ => Ok(()),
        }
    }

    pub fn is_due(self) -> bool {
        static HAS_STRUCK: AtomicBool = AtomicBool::new(false);
        std::env::var(VARIABLE).is_ok_and(|name| name == self.to_string())
            && !HAS_STRUCK.swap(true, Ordering::Relaxed)
    }
}
