//! How large an input may be. `docs/formats.md` states these limits.

use crate::problems::{Result, ensure};

/// The bytes of a problem or of results as text. A million contacts take about 1 GiB.
pub(crate) const LARGEST_TEXT: u64 = 64 << 30;
/// The bytes of a scene or a suite, which people type.
pub(crate) const LARGEST_TOML: u64 = 16 << 20;
/// The values in one HDF5 dataset, as FCLIB's 32-bit indices allow.
pub(super) const LONGEST_DATASET: u64 = i32::MAX as u64;

/// Fails unless this much memory can be had. A failed allocation later on would end the process without a word of the cause.
pub(super) fn check_memory(bytes: u64, what: &str) -> Result<()> {
    let mut probe = Vec::<u8>::new();
    let granted = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    // An allocation that nothing sees would be optimised away.
    std::hint::black_box(&probe);
    ensure!(granted, "{what} needs about {} MiB of memory, which is more than this process may have", bytes >> 20);
    Ok(())
}
