//! Shim.
#[deprecated(note = "use harness::executor::side_by_side")]
pub(crate) fn each<Item: Sync, Found: Send>(
    items: &[Item],
    jobs: usize,
    work: impl Fn(&Item) -> crate::common::Result<Found> + Sync,
) -> crate::common::Result<Vec<Found>> {
    super::executor::side_by_side(items, jobs, work)
}
