//! Shim.
pub(crate) use super::executor::store::{load, save};
#[deprecated(note = "use harness::executor::Store")]
pub(crate) fn program_hasher() -> twox_hash::XxHash64 {
    twox_hash::XxHash64::with_seed(0)
}
#[deprecated(note = "use harness::executor::Store")]
pub(crate) fn hash_external(_: &[crate::solvers::External], _: &str, _: &mut twox_hash::XxHash64) {}
