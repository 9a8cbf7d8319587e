//! The thread pools in which solves run.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::hint::black_box;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::instructions::Instructions;

/// As much as a main thread has, since a whole solve runs in the pool.
const STACK_BYTES: usize = 8 << 20;
/// The stack, and the heap, that a solve of a few contacts uses.
const FIRST_BYTES: usize = 64 << 10;

thread_local! {
    /// Whether this thread belongs to a pool of [`with_threads`].
    static IN_OWN_POOL: Cell<bool> = const { Cell::new(false) };
    /// This thread's idle pools by their size, so that a short solve does not pay for starting one.
    static IDLE_POOLS: RefCell<BTreeMap<usize, ThreadPool>> = RefCell::default();
}

/// The threads that this process can run at once.
pub(crate) fn available_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Runs `work` in a rayon pool of `threads` threads that nothing else uses. If the system refuses
/// the threads it runs here, and its sweeps take one.
pub(crate) fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    if own_pool_size() == Some(threads) {
        return work();
    }
    // The pool leaves the map while it works. A caller in another rayon pool takes up that pool's
    // work while it waits, and so may come here again.
    let idle = IDLE_POOLS.with_borrow_mut(|pools| pools.remove(&threads));
    let Some(pool) = idle.or_else(|| start_pool(threads)) else {
        return work();
    };
    let result = pool.install(work);
    IDLE_POOLS.with_borrow_mut(|pools| pools.insert(threads, pool));
    result
}

/// The size of this thread's pool, if that is one of [`with_threads`]. A sweep needs all of its
/// pool's threads at once, which another program's pool, busy with its own work, cannot promise.
pub(super) fn own_pool_size() -> Option<usize> {
    IN_OWN_POOL.get().then(rayon::current_num_threads)
}

/// Whether this thread belongs to a pool of [`with_threads`] that has others to share work with.
pub(crate) fn has_threads() -> bool {
    own_pool_size().is_some_and(|threads| threads > 1)
}

/// Runs `work` so that its sweeps take no other thread. Two sweeps that each waited for all the
/// pool's threads would wait for each other.
pub(crate) fn on_this_thread<T>(work: impl FnOnce() -> T) -> T {
    /// Gives the thread back to its pool, also after a panic.
    struct Return(bool);
    impl Drop for Return {
        fn drop(&mut self) {
            IN_OWN_POOL.set(self.0);
        }
    }
    let _on_leaving = Return(IN_OWN_POOL.replace(false));
    work()
}

/// Does what the system would otherwise charge to the first solve on this thread, and spare the
/// later ones: asking the processor for its instructions, and handing out the first pages.
fn begin_thread() {
    IN_OWN_POOL.set(true);
    Instructions::best();
    black_box(&mut [1_u8; FIRST_BYTES]);
    black_box(vec![1_u8; FIRST_BYTES]);
}

fn start_pool(threads: usize) -> Option<ThreadPool> {
    ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_BYTES)
        .start_handler(|_| begin_thread())
        .build()
        .ok()
}
