//! The count of the operations that a solve spends its time on.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::common::text::excerpt;
use crate::common::{Result, ensure, invalid};

/// A solver may add this many counters. [`Work`] holds them in place, since it is `Copy`.
const MOST_OWN_COUNTERS: usize = 8;

/// These name the other costs of a run, and the other axes of a plot.
const RESERVED_NAMES: [&str; 7] = [
    "seconds",
    "time",
    "iterations",
    "iteration",
    "step",
    "contacts",
    "rows",
];

/// The cost of a solve in operations, which unlike its time does not depend on the machine.
///
/// In JSON it is one object of all the counters, the solver's [own](crate::Problem::count) too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Work {
    /// Products with N, in whatever form it is held. A sweep over all blocks counts as one.
    pub products: u64,
    /// Numerical factorisations of a matrix.
    pub factorizations: u64,
    /// Calls of [`Problem::project`](crate::Problem::project). The built-in solvers project within
    /// their sweeps and count none, so a count of 0 is not stored.
    pub projections: u64,
    own: OwnCounts,
}

/// In the order in which the solver first used them.
type OwnCounts = [Option<OwnCount>; MOST_OWN_COUNTERS];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct OwnCount {
    name: &'static str,
    count: u64,
}

impl Work {
    pub(crate) const PRODUCTS: &'static str = "products";
    pub(crate) const FACTORIZATIONS: &'static str = "factorizations";
    const PROJECTIONS: &'static str = "projections";

    /// This many products and factorisations, and nothing else.
    pub fn new(products: u64, factorizations: u64) -> Self {
        Self {
            products,
            factorizations,
            ..Self::default()
        }
    }

    /// The name and the count of each counter that was used. The products and the factorisations
    /// are always among them.
    pub fn counters(&self) -> Vec<(&'static str, u64)> {
        let mut counters = vec![
            (Self::PRODUCTS, self.products),
            (Self::FACTORIZATIONS, self.factorizations),
        ];
        if self.projections > 0 {
            counters.push((Self::PROJECTIONS, self.projections));
        }
        for own in self.own.iter().flatten() {
            counters.push((own.name, own.count));
        }
        counters
    }

    /// The count of this name; `None` unless it is among the [`Self::counters`].
    pub fn get(&self, name: &str) -> Option<u64> {
        let mut counters = self.counters().into_iter();
        let (_, count) = counters.find(|&(known, _)| known == name)?;
        Some(count)
    }

    /// Adds to a counter of any name. See [`Problem::count`](crate::Problem::count).
    pub fn add(&mut self, name: &str, count: u64) -> Result<()> {
        let total = match name {
            Self::PRODUCTS => &mut self.products,
            Self::FACTORIZATIONS => &mut self.factorizations,
            Self::PROJECTIONS => &mut self.projections,
            _ => own_count(&mut self.own, name)?,
        };
        *total = total.saturating_add(count);
        Ok(())
    }

    /// Whether anything but projections was counted. Those alone say nothing of a solver's cost.
    pub(crate) fn is_counted(&self) -> bool {
        self.products > 0 || self.factorizations > 0 || self.own[0].is_some()
    }

    /// Adds what one problem has counted between two readings.
    pub(crate) fn add_growth(&mut self, before: &Self, after: &Self) {
        self.products += after.products - before.products;
        self.factorizations += after.factorizations - before.factorizations;
        self.projections += after.projections - before.projections;
        // A problem's counters keep their places, and new ones come last.
        let count_of = |own: Option<OwnCount>| own.map_or(0, |own| own.count);
        for (place, latest) in after.own.iter().flatten().enumerate() {
            let growth = latest.count - count_of(before.own[place]);
            self.own[place] = Some(OwnCount {
                name: latest.name,
                count: count_of(self.own[place]) + growth,
            });
        }
    }
}

/// The count of this name, which is added if it is new.
fn own_count<'a>(counts: &'a mut OwnCounts, name: &str) -> Result<&'a mut u64> {
    for place in counts {
        let own = match place {
            Some(own) => own,
            None => place.insert(OwnCount {
                name: lasting_name(name)?,
                count: 0,
            }),
        };
        if own.name == name {
            return Ok(&mut own.count);
        }
    }
    Err(invalid!(
        "cannot count `{}`: a solver may add {MOST_OWN_COUNTERS} counters at most",
        excerpt(name)
    ))
}

/// A counter's name, which is allocated once and kept for the rest of the process.
fn lasting_name(name: &str) -> Result<&'static str> {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());

    let is_in_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
    ensure!(
        name.starts_with(char::is_alphabetic) && name.chars().all(is_in_word),
        "`{}` cannot name a counter; start with a letter, and use letters, digits, - and _",
        excerpt(name)
    );
    ensure!(
        !RESERVED_NAMES.contains(&name),
        "`{name}` cannot name a counter, since the bench measures that itself"
    );
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = names.get(name) {
        return Ok(known);
    }
    let lasting = name.to_owned().leak();
    names.insert(lasting);
    Ok(lasting)
}

impl Serialize for Work {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.counters())
    }
}

impl<'de> Deserialize<'de> for Work {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let mut work = Self::default();
        for (name, value) in serde_json::Map::deserialize(source)? {
            let count = u64::deserialize(value).map_err(D::Error::custom)?;
            work.add(&name, count).map_err(D::Error::custom)?;
        }
        Ok(work)
    }
}

/// A running [`Work`]. Its clones add to the same count, from any thread.
#[derive(Clone, Debug, Default)]
pub(crate) struct WorkCounter(Arc<WorkTotals>);

#[derive(Debug, Default)]
struct WorkTotals {
    products: AtomicU64,
    factorizations: AtomicU64,
    projections: AtomicU64,
    /// The rows of N that were applied block by block.
    single_rows: AtomicU64,
    own: Mutex<OwnCounts>,
}

impl WorkCounter {
    #[inline]
    pub fn add_products(&self, count: u64) {
        self.0.products.fetch_add(count, Ordering::Relaxed);
    }

    /// Counts some of N's `total` rows. A product counts as soon as it is begun.
    pub fn add_rows(&self, rows: u64, total: u64) {
        let before = self.0.single_rows.fetch_add(rows, Ordering::Relaxed);
        self.add_products((before + rows).div_ceil(total) - before.div_ceil(total));
    }

    pub fn add_factorizations(&self, count: u64) {
        self.0.factorizations.fetch_add(count, Ordering::Relaxed);
    }

    pub fn add_projections(&self, count: u64) {
        self.0.projections.fetch_add(count, Ordering::Relaxed);
    }

    pub fn add(&self, name: &str, count: u64) -> Result<()> {
        match name {
            Work::PRODUCTS => self.add_products(count),
            Work::FACTORIZATIONS => self.add_factorizations(count),
            Work::PROJECTIONS => self.add_projections(count),
            _ => {
                let mut own = self.own();
                let total = own_count(&mut own, name)?;
                *total = total.saturating_add(count);
            }
        }
        Ok(())
    }

    pub fn total(&self) -> Work {
        Work {
            products: self.0.products.load(Ordering::Relaxed),
            factorizations: self.0.factorizations.load(Ordering::Relaxed),
            projections: self.0.projections.load(Ordering::Relaxed),
            own: *self.own(),
        }
    }

    fn own(&self) -> MutexGuard<'_, OwnCounts> {
        self.0.own.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
