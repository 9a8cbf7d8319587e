//! The count of the operations that a solve spends its time on.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

/// The cost of a solve in operations, which unlike its time does not depend on the machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Work {
    /// Products with N, in whatever form it is held. A sweep over all blocks counts as one.
    pub products: u64,
    /// Numerical factorisations of a matrix.
    pub factorizations: u64,
    /// Calls of [`Problem::project`](crate::Problem::project). The built-in solvers project within
    /// their sweeps and count none, so a count of 0 is not stored.
    #[serde(skip_serializing_if = "is_zero")]
    pub projections: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// A running [`Work`]. Its clones add to the same count, from any thread.
#[derive(Clone, Debug, Default)]
pub(crate) struct WorkCounter(Arc<WorkTotals>);

#[derive(Debug, Default)]
struct WorkTotals {
    products: AtomicU64,
    factorizations: AtomicU64,
    projections: AtomicU64,
}

impl WorkCounter {
    #[inline]
    pub fn add_products(&self, count: u64) {
        self.0.products.fetch_add(count, Ordering::Relaxed);
    }

    pub fn add_factorizations(&self, count: u64) {
        self.0.factorizations.fetch_add(count, Ordering::Relaxed);
    }

    pub fn add_projection(&self) {
        self.0.projections.fetch_add(1, Ordering::Relaxed);
    }

    pub fn total(&self) -> Work {
        Work {
            products: self.0.products.load(Ordering::Relaxed),
            factorizations: self.0.factorizations.load(Ordering::Relaxed),
            projections: self.0.projections.load(Ordering::Relaxed),
        }
    }
}
