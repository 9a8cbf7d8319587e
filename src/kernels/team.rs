//! Thread pools, and threads that work through the stages of a sweep in step.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// After this many spins a waiting thread lets others run, in case threads outnumber cores.
const SPINS_BEFORE_YIELDING: u32 = 4096;

pub(crate) fn available_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Runs `work` where rayon has `threads` threads. Each calling thread keeps its pools, so that a short
/// solve does not pay for starting one. If the system refuses the threads, rayon's global pool serves.
pub(crate) fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    thread_local!(static POOLS: RefCell<BTreeMap<usize, Option<Rc<ThreadPool>>>> = RefCell::default());
    if rayon::current_thread_index().is_some() && rayon::current_num_threads() == threads {
        return work();
    }
    let start = || ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build().ok().map(Rc::new);
    match POOLS.with_borrow_mut(|pools| pools.entry(threads).or_insert_with(start).clone()) {
        Some(pool) => pool.install(work),
        None => work(),
    }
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
        let complete = (self.barrier.arrivals.fetch_add(1, Ordering::AcqRel) / self.size + 1) * self.size;
        let mut spins = 0;
        while self.barrier.arrivals.load(Ordering::Acquire) < complete {
            if spins < SPINS_BEFORE_YIELDING {
                spins += 1;
                std::hint::spin_loop();
            } else {
                assert!(!self.barrier.broken.load(Ordering::Relaxed), "another thread of the sweep failed");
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

/// Runs `work` once on each of at most `wanted` threads of the current pool.
pub(super) fn in_step(wanted: usize, work: impl Fn(&Member<'_>) + Sync) {
    let barrier = Barrier::default();
    let size = if wanted > 1 { wanted.min(rayon::current_num_threads()) } else { 1 };
    if size == 1 {
        return work(&Member { index: 0, size, barrier: &barrier });
    }
    rayon::broadcast(|thread| {
        if thread.index() < size {
            work(&Member { index: thread.index(), size, barrier: &barrier });
        }
    });
}
