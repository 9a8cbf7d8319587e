//! Checks the GPU solvers against the processor's, and measures what a sweep costs from small
//! problems to large ones.

use std::hint::black_box;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use serde::Serialize;

use super::Observer;
use super::results::Provenance;
use crate::common::Result;
use crate::dynamics::Simulation;
use crate::dynamics::scene::Recipe;
use crate::gpu;
use crate::kernels::with_threads;
use crate::problems::Problem;
use crate::problems::real::{difference, norm};
use crate::solvers::{Outcome, Registry, Settings};

/// Each answer is compared after this many sweeps.
const CHECKED_SWEEPS: u64 = 100;
/// A timed run does about this many block updates, and the best of a few counts.
const TIMED_UPDATES: usize = 30_000_000;
const ROUNDS: usize = 3;
/// What the processor's sweep must move for a sphere contact (13 constants, 3 impulses both ways, 2
/// indices) and for a body (one line both ways).
const CONTACT_BYTES: usize = 13 * 8 + 2 * 3 * 8 + 2 * 4;
const BODY_BYTES: usize = 2 * 64;

#[derive(Serialize)]
pub(crate) struct Measurement {
    pub contacts: usize,
    pub solver: String,
    pub threads: usize,
    /// For one contact in one sweep, without set-up.
    pub nanoseconds: f64,
    /// The least traffic that a sweep needs, over its time.
    pub gigabytes_per_second: f64,
    /// The set-up, upload included, in sweeps.
    pub setup_sweeps: f64,
    pub upload_seconds: Option<f64>,
    /// ‖γ − γ_twin‖/‖γ_twin‖ against one thread of the processor.
    pub deviation: f64,
    pub agrees: bool,
    /// Why there are no figures.
    pub declined: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Throughput {
    format: &'static str,
    version: u32,
    pub provenance: Provenance,
    /// Of a stream that reads four numbers for each that it writes, as a sweep does: one thread, then all.
    pub memory_gigabytes_per_second: [f64; 2],
    pub measurements: Vec<Measurement>,
}

/// Measures at about each of these contact counts. With `on_device`, the GPU solvers too.
pub(crate) fn measure(
    registry: &Registry,
    sizes: &[u64],
    settings: &Settings,
    on_device: bool,
    observer: &dyn Observer,
) -> Result<Throughput> {
    let mut provenance = Provenance::here(settings.threads);
    let adapter = on_device
        .then(|| gpu::choose(settings.device.as_deref()))
        .transpose()?;
    provenance.device = adapter.map(gpu::AdapterEntry::description);
    let mut measurements = Vec::new();
    for (index, &size) in sizes.iter().enumerate() {
        let problem = with_threads(settings.threads, || pile(registry, size))?;
        // From zero, most of a tall pile would stay unloaded and check nothing.
        let mut generator = rand_pcg::Pcg64Mcg::seed_from_u64(0);
        let guess: Vec<f64> = (0..problem.rows())
            .map(|_| generator.random_range(-0.5..1.0))
            .collect();
        for (twin, name) in [("pgs:order=colored", "pgs-gpu"), ("pgj", "pgj-gpu")] {
            let mut specs = vec![(twin.to_owned(), 1, 0.0)];
            specs.extend((settings.threads > 1).then(|| (twin.to_owned(), settings.threads, 0.0)));
            specs.extend(
                adapter
                    .filter(|adapter| adapter.f64)
                    .map(|_| (format!("{name}:precision=f64"), 1, 1e-10)),
            );
            specs.extend(adapter.map(|_| (format!("{name}:precision=f32"), 1, 1e-3)));
            let mut reference: Option<Vec<f64>> = None;
            for (spec, threads, tolerance) in specs {
                observer.progress(
                    index as u64,
                    sizes.len() as u64,
                    &format!("{spec} on {} contacts", problem.contacts()),
                );
                let mut contender = registry.contender(&spec)?;
                let mut run = |max_iterations: u64| {
                    contender.run_from(
                        &problem,
                        Some(&guess),
                        &Settings {
                            tolerance: 0.0,
                            max_iterations,
                            threads,
                            ..settings.clone()
                        },
                    )
                };
                let mut best = run(CHECKED_SWEEPS)?;
                let reference = reference.get_or_insert_with(|| best.impulses.clone());
                let deviation = norm(&difference(&best.impulses, reference)) / norm(reference);
                let on_software = best
                    .run
                    .device
                    .as_ref()
                    .is_some_and(|device| device.software);
                for _ in 0..if on_software { 0 } else { ROUNDS } {
                    let timed =
                        run(CHECKED_SWEEPS.max((TIMED_UPDATES / problem.contacts()) as u64))?;
                    best = std::cmp::min_by(best, timed, |a, b| {
                        sweep_seconds(a).total_cmp(&sweep_seconds(b))
                    });
                }
                measurements.push(Measurement::new(&problem, &best, deviation, tolerance));
            }
        }
    }
    let memory_gigabytes_per_second =
        [1, settings.threads].map(|threads| with_threads(threads, memory_bandwidth));
    Ok(Throughput {
        format: "conebench-throughput",
        version: 1,
        provenance,
        memory_gigabytes_per_second,
        measurements,
    })
}

fn sweep_seconds(outcome: &Outcome) -> f64 {
    (outcome.run.seconds - outcome.run.setup_seconds) / outcome.run.iterations as f64
}

impl Measurement {
    fn new(problem: &Problem, outcome: &Outcome, deviation: f64, tolerance: f64) -> Self {
        let (run, seconds, contacts) = (&outcome.run, sweep_seconds(outcome), problem.contacts());
        let own_bytes =
            CONTACT_BYTES * contacts + BODY_BYTES * problem.degrees_of_freedom().unwrap_or(0) / 6;
        Self {
            contacts,
            solver: run.shown_label(),
            threads: run.threads,
            nanoseconds: 1e9 * seconds / contacts as f64,
            gigabytes_per_second: 1e-9
                * run
                    .device
                    .as_ref()
                    .map_or(own_bytes, |device| device.sweep_bytes) as f64
                / seconds,
            setup_sweeps: run.setup_seconds / seconds,
            upload_seconds: run.device.as_ref().map(|device| device.upload_seconds),
            deviation,
            agrees: deviation <= tolerance,
            declined: run.reason.clone().filter(|_| run.status.declined()),
        }
    }
}

/// The first step of a dense pile, which has about 3.5 contacts for each sphere.
fn pile(registry: &Registry, contacts: u64) -> Result<Problem> {
    let scene = Recipe::built_in("sphere-stack")?.scene(&[
        "start=dense".to_owned(),
        format!("bodies={}", (contacts as f64 / 3.5).ceil()),
    ])?;
    let settings = Settings {
        max_iterations: 0,
        threads: rayon::current_num_threads(),
        ..Settings::default()
    };
    Ok(Simulation::new(scene)
        .step(&mut registry.contender("pgj")?, &settings)?
        .problem)
}

fn memory_bandwidth() -> f64 {
    const WRITTEN: usize = 8 << 20;
    let (read, mut written) = (vec![[1_u64; 3]; WRITTEN], vec![1_u64; WRITTEN]);
    let mut pass = |_| {
        let (begun, share) = (
            Instant::now(),
            WRITTEN.div_ceil(rayon::current_num_threads()),
        );
        written
            .par_chunks_mut(share)
            .zip(black_box(&read).par_chunks(share))
            .for_each(|(written, read)| {
                written
                    .iter_mut()
                    .zip(read)
                    .for_each(|(sum, [a, b, c])| *sum ^= a ^ b ^ c);
            });
        black_box(&written);
        1e-9 * (5 * 8 * WRITTEN) as f64 / begun.elapsed().as_secs_f64()
    };
    (0..8).map(&mut pass).fold(0.0, f64::max)
}
