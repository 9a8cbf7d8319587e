//! Checks the GPU solvers against the processor, and measures sweeps from small to large.

use std::ops::RangeInclusive;

use serde::Serialize;

use crate::common::{Result, ensure, invalid};
use crate::gpu::{self, AdapterEntry};
use crate::harness::results::Provenance;
pub use crate::harness::throughput::Measurement;
use crate::harness::throughput::{measure_sweeps, memory_bandwidth};
use crate::harness::{Bench, Limits};
use crate::kernels::with_threads;
use crate::solvers::Settings;

const FORMAT: &str = "conebench-throughput";
const VERSION: u32 = 1;

/// A smaller pile measures only overhead, and a larger one needs over 36 GiB of main memory.
const CONTACT_RANGE: RangeInclusive<u64> = 1000..=30_000_000;
const DEFAULT_SIZES: [u64; 4] = [1000, 10_000, 100_000, 1_000_000];
/// A real graphics card is fast enough for this size too.
const SIZE_FOR_CARDS: u64 = 10_000_000;

/// The sweeps' cost on dense piles of spheres. Ten million contacts need about 12 GiB of memory.
///
/// ```
/// use conebench::Bench;
/// use conebench::commands::throughput::Throughput;
///
/// let mut throughput = Throughput::default();
/// throughput.contacts = vec![1000];
/// throughput.gpu = false;
/// throughput.threads = Some(1);
/// let report = throughput.run(&Bench::default())?;
///
/// let solvers: Vec<&str> = report.measurements.iter().map(|row| row.solver.as_str()).collect();
/// assert_eq!(solvers, ["pgs:order=colored", "pgj"]);
/// # Ok::<(), conebench::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Throughput {
    /// About these numbers of contacts. With none, 1e3 to 1e6 by tens, and 1e7 on a real card.
    pub contacts: Vec<u64>,
    /// Whether the GPU solvers are measured too. It is on by default.
    pub gpu: bool,
    /// The processor's threads; by default all cores.
    pub threads: Option<usize>,
    /// The adapter: its index, or a part of its name. By default the best.
    pub device: Option<String>,
}

/// What [`Throughput::run`] measured.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ThroughputReport {
    format: &'static str,
    version: u32,
    /// The machine.
    pub provenance: Provenance,
    /// What main memory streams in a sweep's pattern: to one thread, and to all.
    pub memory_gigabytes_per_second: [f64; 2],
    /// One for each size, solver and number of threads.
    pub measurements: Vec<Measurement>,
}

impl ThroughputReport {
    /// Whether every solver that ran agrees with one thread of the processor.
    pub fn all_agree(&self) -> bool {
        self.measurements
            .iter()
            .all(|row| row.agrees || row.declined.is_some())
    }
}

impl Default for Throughput {
    /// The default sizes, on the processor and the best adapter.
    fn default() -> Self {
        Self {
            contacts: Vec::new(),
            gpu: true,
            threads: None,
            device: None,
        }
    }
}

impl Throughput {
    /// Checks and times each sweep.
    pub fn run(&self, bench: &Bench) -> Result<ThroughputReport> {
        let limits = Limits {
            threads: self.threads,
            device: self.device.clone(),
            ..Limits::default()
        };
        let settings = limits.over(Settings::default())?;
        limits.check_device_used(self.gpu)?;
        ensure!(
            self.contacts
                .iter()
                .all(|size| CONTACT_RANGE.contains(size)),
            "--contacts takes sizes from 1000 to 3e7"
        );
        let adapter = self.adapter()?;
        let measurements = measure_sweeps(bench, &self.sizes(adapter), &settings, adapter)?;
        let mut provenance = Provenance::here(settings.threads);
        provenance.device = adapter.map(AdapterEntry::description);
        Ok(ThroughputReport {
            format: FORMAT,
            version: VERSION,
            provenance,
            memory_gigabytes_per_second: [
                with_threads(1, memory_bandwidth),
                with_threads(settings.threads, memory_bandwidth),
            ],
            measurements,
        })
    }

    fn adapter(&self) -> Result<Option<&'static AdapterEntry>> {
        if !self.gpu {
            return Ok(None);
        }
        match gpu::choose(self.device.as_deref()) {
            Ok(adapter) => Ok(Some(adapter)),
            Err(error) => Err(invalid!("{error}; or pass --no-gpu")),
        }
    }

    fn sizes(&self, adapter: Option<&AdapterEntry>) -> Vec<u64> {
        if !self.contacts.is_empty() {
            return self.contacts.clone();
        }
        let mut sizes = DEFAULT_SIZES.to_vec();
        if adapter.is_some_and(|adapter| !adapter.software) {
            sizes.push(SIZE_FOR_CARDS);
        }
        sizes
    }
}
