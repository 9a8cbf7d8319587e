//! A bench for the tests of cancellation.

use std::sync::Arc;

use crate::common::Cancellation;
use crate::harness::{Bench, Observer};

struct CancelAtPart {
    part: u64,
    cancellation: Cancellation,
}

impl Observer for CancelAtPart {
    fn progress(&self, done: u64, _total: u64, _next: &str) {
        if done == self.part {
            self.cancellation.cancel();
        }
    }
}

/// A bench that is cancelled as its work begins the part with this number, counted from 0.
pub(super) fn bench_cancelled_at(part: u64) -> Bench {
    let cancellation = Cancellation::default();
    let observer = CancelAtPart {
        part,
        cancellation: cancellation.clone(),
    };
    Bench::default()
        .with_observer(Arc::new(observer))
        .with_cancellation(cancellation)
}
