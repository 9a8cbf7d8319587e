//! How large an input may be. `docs/formats.md` states these limits.

use super::{Result, ensure};

/// The bytes of a problem or of results as text. A million contacts take about 1 GiB.
pub(crate) const LARGEST_TEXT: u64 = 64 << 30;
/// The bytes of a scene or a suite, which people type.
pub(crate) const LARGEST_TOML: u64 = 16 << 20;
/// The values in one HDF5 dataset, as FCLIB's 32-bit indices allow.
pub(crate) const LONGEST_DATASET: u64 = i32::MAX as u64;

/// About the bytes that a matrix's value takes on its way into a problem.
pub(crate) const MEMORY_PER_VALUE: u64 = 80;
/// The same for a zero. It is not stored, but a dense row holds it for a while.
const MEMORY_PER_ZERO: u64 = 16;

/// Fails unless there is memory for each number in a text to become `copies` entries of a matrix.
pub(crate) fn check_numbers(text: &str, copies: u64) -> Result<()> {
    let mut bytes = 0;
    for word in text.as_bytes().split(|&byte| byte <= b' ' || byte == b',') {
        bytes += match word {
            [] => 0,
            b"0" | b"0.0" => MEMORY_PER_ZERO,
            _ => MEMORY_PER_VALUE,
        };
    }
    check_memory(copies * bytes, "parsing it")
}

/// Fails unless this much memory can be had for `what`. A failed allocation later on would end the
/// process without a word of the cause.
pub(crate) fn check_memory(bytes: u64, what: &str) -> Result<()> {
    let mut probe = Vec::<u8>::new();
    let granted = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    // An allocation that nothing sees would be optimised away.
    std::hint::black_box(&probe);
    ensure!(
        granted,
        "{what} needs about {} MiB of memory, which is more than this process may have",
        bytes >> 20
    );
    Ok(())
}
