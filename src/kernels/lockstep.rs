//! Threads that work through the stages of a sweep together, with a barrier after each.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::pool::own_pool_size;

/// After this many spins a waiting thread lets others run, in case threads outnumber cores.
const SPINS_BEFORE_YIELDING: u32 = 4096;

/// One of several equal parts of some work.
#[derive(Clone, Copy)]
pub(super) struct Share {
    /// Below `count`.
    index: usize,
    count: usize,
}

impl Share {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// This share of `length` items. The shares of one count do not overlap, and cover all.
    #[inline]
    pub fn of(self, length: usize) -> Range<usize> {
        // Most runs are not shared, and are spared the divisions.
        if self.count == 1 {
            return 0..length;
        }
        length * self.index / self.count..length * (self.index + 1) / self.count
    }
}

/// Runs `work` once on each of at most `wanted` threads of the pool of
/// [`with_threads`](super::with_threads). Outside such a pool, it runs once on this thread.
pub(super) fn in_lockstep(wanted: usize, work: impl Fn(&LockstepThread<'_>) + Sync) {
    let barrier = SpinBarrier::default();
    let count = wanted.clamp(1, own_pool_size().unwrap_or(1));
    let work_as = |index: usize| {
        work(&LockstepThread {
            share: Share { index, count },
            barrier: &barrier,
        });
    };
    if count == 1 {
        return work_as(0);
    }
    rayon::broadcast(|thread| {
        if thread.index() < count {
            work_as(thread.index());
        }
    });
}

/// One of the threads of [`in_lockstep`].
pub(super) struct LockstepThread<'a> {
    /// No other thread has the same.
    pub share: Share,
    barrier: &'a SpinBarrier,
}

/// A stage takes microseconds, which is less than waking a sleeping thread, so threads spin. The
/// alignment keeps other data off the cache lines that they spin on.
#[derive(Default)]
#[repr(align(128))]
struct SpinBarrier {
    /// The calls of [`LockstepThread::wait_for_all`] so far, by all threads.
    arrivals: AtomicUsize,
    /// A thread has panicked, and will never arrive.
    broken: AtomicBool,
}

impl LockstepThread<'_> {
    pub fn is_first(&self) -> bool {
        self.share.index == 0
    }

    /// Returns once every thread has called it, and then sees all that they wrote.
    pub fn wait_for_all(&self) {
        let threads = self.share.count;
        if threads == 1 {
            return;
        }
        let earlier_arrivals = self.barrier.arrivals.fetch_add(1, Ordering::AcqRel);
        let all_arrived = (earlier_arrivals + 1).next_multiple_of(threads);
        let mut spins = 0;
        while self.barrier.arrivals.load(Ordering::Acquire) < all_arrived {
            if spins < SPINS_BEFORE_YIELDING {
                spins += 1;
                std::hint::spin_loop();
            } else {
                let is_broken = self.barrier.broken.load(Ordering::Relaxed);
                assert!(!is_broken, "another thread of the sweep failed");
                std::thread::yield_now();
            }
        }
    }
}

impl Drop for LockstepThread<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.barrier.broken.store(true, Ordering::Relaxed);
        }
    }
}
