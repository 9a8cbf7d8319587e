//! Independent pieces of work, side by side.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::common::Result;

/// `work` on each item, `jobs` at a time, each on a thread of its own so that no solve waits inside another.
pub(crate) fn each<Item: Sync, Found: Send>(
    items: &[Item],
    jobs: usize,
    work: impl Fn(&Item) -> Result<Found> + Sync,
) -> Result<Vec<Found>> {
    let next = AtomicUsize::new(0);
    let job = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices
            .map_while(|index| Some((index, work(items.get(index)?))))
            .collect::<Vec<_>>()
    };
    let mut found: Vec<_> = std::thread::scope(|scope| {
        let handles: Vec<_> = (0..jobs.min(items.len()))
            .map(|_| scope.spawn(job))
            .collect();
        handles
            .into_iter()
            .flat_map(|handle| {
                handle
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    found.sort_by_key(|(index, _)| *index);
    found.into_iter().map(|(_, result)| result).collect()
}
