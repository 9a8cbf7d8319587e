//! Thread pools, and threads that work through the stages of a sweep in step.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// After this many spins a waiting thread lets others run, in case threads outnumber cores.
const SPINS_BEFORE_YIELDING: u32 = 4096;
/// As much as a main thread has, since a whole solve runs in the pool.
const STACK_BYTES: usize = 8 << 20;

pub(crate) fn available_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

thread_local! {
    /// Whether this thread belongs to a pool of [`with_threads`]. A sweep needs all of its pool's threads
    /// at once, which another program's pool, busy with its own work, cannot promise.
    static IN_OWN_POOL: Cell<bool> = const { Cell::new(false) };
    /// This thread's idle pools by their size, so that a short solve does not pay for starting one.
    static IDLE_POOLS: RefCell<BTreeMap<usize, ThreadPool>> = RefCell::default();
}

fn start_pool(threads: usize) -> Option<ThreadPool> {
    let builder = ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_BYTES);
    builder
        .start_handler(|_| IN_OWN_POOL.set(true))
        .build()
        .ok()
}

/// Runs `work` in a rayon pool of `threads` threads that nothing else uses. If the system refuses
/// the threads it runs here, and its sweeps take one.
pub(crate) fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    if IN_OWN_POOL.get() && rayon::current_num_threads() == threads {
        return work();
    }
    // A caller in another rayon pool takes up that pool's work while it waits, and so may come here again.
    let idle = IDLE_POOLS.with_borrow_mut(|pools| pools.remove(&threads));
    let Some(pool) = idle.or_else(|| start_pool(threads)) else {
        return work();
    };
    let result = pool.install(work);
    IDLE_POOLS.with_borrow_mut(|pools| pools.insert(threads, pool));
    result
}

/// One thread's view of its team.
pub(super) struct Member<'a> {
    pub index: usize,
    pub size: usize,
    barrier: &'a Barrier,
}

/// A stage takes microseconds, which is less than waking a sleeping thread, so members spin.
#[derive(Default)]
#[repr(align(128))]
struct Barrier {
    arrivals: AtomicUsize,
    broken: AtomicBool,
}

impl Member<'_> {
    /// Returns once every member has called it, and then sees all that they wrote.
    pub fn wait_for_all(&self) {
        if self.size == 1 {
            return;
        }
        let complete =
            (self.barrier.arrivals.fetch_add(1, Ordering::AcqRel) / self.size + 1) * self.size;
        let mut spins = 0;
        while self.barrier.arrivals.load(Ordering::Acquire) < complete {
            if spins < SPINS_BEFORE_YIELDING {
                spins += 1;
                std::hint::spin_loop();
            } else {
                assert!(
                    !self.barrier.broken.load(Ordering::Relaxed),
                    "another thread of the sweep failed"
                );
                std::thread::yield_now();
            }
        }
    }
}

impl Drop for Member<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.barrier.broken.store(true, Ordering::Relaxed);
        }
    }
}

/// Runs `work` once on each of at most `wanted` threads of the pool of [`with_threads`].
pub(super) fn in_step(wanted: usize, work: impl Fn(&Member<'_>) + Sync) {
    let barrier = Barrier::default();
    let size = if wanted > 1 && IN_OWN_POOL.get() {
        wanted.min(rayon::current_num_threads())
    } else {
        1
    };
    if size == 1 {
        return work(&Member {
            index: 0,
            size,
            barrier: &barrier,
        });
    }
    rayon::broadcast(|thread| {
        if thread.index() < size {
            work(&Member {
                index: thread.index(),
                size,
                barrier: &barrier,
            });
        }
    });
}
