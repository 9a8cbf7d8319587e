//! Finds out whether other work is holding the processors, which would spoil a timed run.

use std::thread;
use std::time::{Duration, Instant};

/// Long enough for several of the scheduler's time slices.
const WATCH_TIME: Duration = Duration::from_millis(40);
/// A thread that reads the clock without a break was stopped if two readings are this far apart.
const SHORTEST_STOP: Duration = Duration::from_micros(200);
/// A thread that shares its processor loses about half of its time, and an idle machine takes a few
/// per cent.
const MOST_LOST_SHARE: f64 = 0.2;

/// Whether this many threads cannot all run without being stopped.
pub(super) fn is_busy(threads: usize) -> bool {
    thread::scope(|scope| {
        let watchers: Vec<_> = (0..threads).map(|_| scope.spawn(lost_share)).collect();
        let mut shares = watchers
            .into_iter()
            .filter_map(|watcher| watcher.join().ok());
        shares.any(|share| share > MOST_LOST_SHARE)
    })
}

/// The share of a short time during which this thread was stopped.
fn lost_share() -> f64 {
    let begun = Instant::now();
    let mut earlier = begun;
    let mut lost = Duration::ZERO;
    while earlier - begun < WATCH_TIME {
        let now = Instant::now();
        if now - earlier > SHORTEST_STOP {
            lost += now - earlier;
        }
        earlier = now;
    }
    lost.div_duration_f64(earlier - begun)
}
