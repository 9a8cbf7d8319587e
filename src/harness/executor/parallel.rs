//! Independent pieces of work, side by side.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::common::Result;

/// `work` on each item, `jobs` at a time, with the outputs in the items' order.
///
/// After an error no more items are begun, and that of the earliest item is returned.
pub(crate) fn side_by_side<Item: Sync, Output: Send>(
    items: &[Item],
    jobs: usize,
    work: impl Fn(&Item) -> Result<Output> + Sync,
) -> Result<Vec<Output>> {
    side_by_side_with(items, jobs, || (), |(), item| work(item))
}

/// As [`side_by_side`], where each job keeps a state of its own from one item to the next.
///
/// The jobs are plain threads, not tasks of a pool, so that no solve waits inside another. The
/// first is the calling thread.
pub(super) fn side_by_side_with<Item: Sync, State, Output: Send>(
    items: &[Item],
    jobs: usize,
    new_state: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, &Item) -> Result<Output> + Sync,
) -> Result<Vec<Output>> {
    let next = AtomicUsize::new(0);
    let slots: Vec<Mutex<Option<Result<Output>>>> =
        items.iter().map(|_| Mutex::new(None)).collect();
    let job = || {
        let mut state = new_state();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else {
                return;
            };
            let output = work(&mut state, item);
            if output.is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
            *slots[index].lock().unwrap_or_else(PoisonError::into_inner) = Some(output);
        }
    };
    std::thread::scope(|scope| {
        let mut others = Vec::new();
        for _ in 1..jobs.min(items.len()) {
            others.push(scope.spawn(job));
        }
        job();
        for other in others {
            if let Err(panic) = other.join() {
                std::panic::resume_unwind(panic);
            }
        }
    });
    let mut outputs = Vec::new();
    for slot in slots {
        if let Some(output) = slot.into_inner().unwrap_or_else(PoisonError::into_inner) {
            outputs.push(output?);
        }
    }
    Ok(outputs)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::ensure;

    #[test]
    fn outputs_keep_the_order_of_the_items() {
        let items: Vec<u64> = (0..200).collect();
        let expected: Vec<u64> = items.iter().map(|item| item * item).collect();
        for jobs in [1, 3, 500] {
            assert_eq!(
                side_by_side(&items, jobs, |item| Ok(item * item)).unwrap(),
                expected
            );
        }
    }

    #[test]
    fn the_earliest_error_ends_the_work() {
        let items: Vec<u64> = (0..200).collect();
        let begun = AtomicUsize::new(0);
        let outputs = side_by_side(&items, 3, |&item| {
            begun.fetch_add(1, Ordering::Relaxed);
            ensure!(item < 7, "item {item}");
            Ok(item)
        });
        assert_eq!(outputs.unwrap_err().to_string(), "item 7");
        assert!(begun.into_inner() <= 7 + 3);
    }
}
