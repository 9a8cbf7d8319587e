//! Checks the GPU solvers against the processor's, and measures what a sweep costs.

use std::hint::black_box;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use serde::Serialize;

use super::bench::Bench;
use super::executor::{RunRequest, Runner};
use crate::common::Result;
use crate::dynamics::Simulation;
use crate::dynamics::scene::Recipe;
use crate::gpu::AdapterEntry;
use crate::kernels::with_threads;
use crate::problems::slices::{difference, norm};
use crate::problems::{ModelFields, Problem};
use crate::solvers::{Outcome, Run, Settings};

/// Each answer is compared after this many sweeps.
const CHECKED_SWEEPS: u64 = 100;
/// How far a GPU's answer may be from the processor's after those, relative to its norm. The
/// processor's own must not change at all with the threads.
const F64_TOLERANCE: f64 = 1e-10;
const F32_TOLERANCE: f64 = 1e-3;
/// A timed run does about this many block updates, and the best of [`TIMED_RUNS`] counts.
const TIMED_UPDATES: usize = 30_000_000;
const TIMED_RUNS: usize = 3;
/// What the processor's sweep must move for a sphere contact: 13 constants, 3 impulses both ways
/// and 2 indices.
const CONTACT_BYTES: usize = 13 * 8 + 2 * 3 * 8 + 2 * 4;
/// What it must move for a body: one cache line both ways.
const BODY_BYTES: usize = 2 * 64;
/// Three of translation and three of rotation.
const DEGREES_OF_FREEDOM_PER_BODY: usize = 6;
/// A dense pile has about this many contacts for each sphere.
const CONTACTS_PER_SPHERE: f64 = 3.5;

/// A processor's sweep and the GPU solver that does the same updates in the same order.
struct MatchingSweeps {
    processor: &'static str,
    gpu: &'static str,
}

const MATCHING_SWEEPS: [MatchingSweeps; 2] = [
    MatchingSweeps {
        processor: "pgs:order=colored",
        gpu: "pgs-gpu",
    },
    MatchingSweeps {
        processor: "pgj",
        gpu: "pgj-gpu",
    },
];

/// One way to run a sweep.
struct SweepVariant {
    spec: String,
    threads: usize,
    /// The deviation from one thread of the processor that still agrees.
    tolerance: f64,
}

/// One solver's sweep on one problem.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The problem's contacts.
    pub contacts: usize,
    /// The solver's label.
    pub solver: String,
    /// The processor's threads that it had.
    pub threads: usize,
    /// For one contact in one sweep, without set-up.
    pub nanoseconds: f64,
    /// The least traffic that a sweep needs, over its time.
    pub gigabytes_per_second: f64,
    /// The set-up, upload included, in sweeps.
    pub setup_sweeps: f64,
    /// The upload to the graphics adapter, if one was used.
    pub upload_seconds: Option<f64>,
    /// ‖γ − γ₁‖/‖γ₁‖, where γ₁ is the answer of the same sweep on one thread of the processor.
    pub deviation: f64,
    /// Whether the deviation is within what the solver's precision explains.
    pub agrees: bool,
    /// Why there are no figures, if the solver refused the problem.
    pub declined: Option<String>,
}

/// Measures each sweep on a pile of about each of these numbers of contacts. With an adapter, the
/// GPU solvers too.
pub(crate) fn measure_sweeps(
    bench: &Bench,
    sizes: &[u64],
    settings: &Settings,
    adapter: Option<&AdapterEntry>,
) -> Result<Vec<Measurement>> {
    let mut measurements = Vec::new();
    for (index, &size) in sizes.iter().enumerate() {
        let problem = with_threads(settings.threads, || dense_pile(bench, size))?;
        let guess = random_guess(problem.rows());
        for sweeps in &MATCHING_SWEEPS {
            let mut reference = None;
            for variant in sweeps.variants(settings.threads, adapter) {
                let next = format!("{} on {} contacts", variant.spec, problem.contacts());
                bench
                    .observer()
                    .progress(index as u64, sizes.len() as u64, &next);
                let mut request = RunRequest::new(&variant.spec, ModelFields::default(), settings)
                    .starting_from(Some(&guess));
                request.settings.tolerance = 0.0;
                request.settings.max_iterations = CHECKED_SWEEPS;
                request.settings.threads = variant.threads;

                let mut runner = Runner::new(bench);
                let Outcome { run, impulses, .. } = runner.solve(&problem, &request)?;
                let reference: &Vec<f64> = reference.get_or_insert_with(|| impulses.clone());
                let deviation = norm(&difference(&impulses, reference)) / norm(reference);
                let fastest = fastest_run(&mut runner, &problem, request, run)?;
                measurements.push(Measurement::new(
                    &problem,
                    &fastest,
                    deviation,
                    variant.tolerance,
                ));
            }
        }
    }
    Ok(measurements)
}

impl MatchingSweeps {
    /// One thread of the processor comes first, and is the reference for the others.
    fn variants(&self, threads: usize, adapter: Option<&AdapterEntry>) -> Vec<SweepVariant> {
        let on_processor = |threads: usize| SweepVariant {
            spec: self.processor.to_owned(),
            threads,
            tolerance: 0.0,
        };
        let on_gpu = |precision: &str, tolerance: f64| SweepVariant {
            spec: format!("{}:precision={precision}", self.gpu),
            threads: 1,
            tolerance,
        };
        let mut variants = vec![on_processor(1)];
        if threads > 1 {
            variants.push(on_processor(threads));
        }
        if let Some(adapter) = adapter {
            if adapter.f64 {
                variants.push(on_gpu("f64", F64_TOLERANCE));
            }
            variants.push(on_gpu("f32", F32_TOLERANCE));
        }
        variants
    }
}

/// The run with the fastest sweeps, of `checked` and a few longer ones. A software adapter is too
/// slow for those, and its times mean nothing.
fn fastest_run(
    runner: &mut Runner<'_>,
    problem: &Problem,
    mut request: RunRequest,
    checked: Run,
) -> Result<Run> {
    if let Some(device) = &checked.device
        && device.software
    {
        return Ok(checked);
    }
    let sweeps = (TIMED_UPDATES / problem.contacts()) as u64;
    request.settings.max_iterations = sweeps.max(CHECKED_SWEEPS);
    let mut fastest = checked;
    for _ in 0..TIMED_RUNS {
        let timed = runner.solve(problem, &request)?.run;
        if sweep_seconds(&timed) < sweep_seconds(&fastest) {
            fastest = timed;
        }
    }
    Ok(fastest)
}

fn sweep_seconds(run: &Run) -> f64 {
    (run.seconds - run.setup_seconds) / run.iterations as f64
}

impl Measurement {
    fn new(problem: &Problem, run: &Run, deviation: f64, tolerance: f64) -> Self {
        let seconds = sweep_seconds(run);
        let contacts = problem.contacts();
        let bodies = problem.degrees_of_freedom().unwrap_or(0) / DEGREES_OF_FREEDOM_PER_BODY;
        let bytes = match &run.device {
            Some(device) => device.sweep_bytes,
            None => CONTACT_BYTES * contacts + BODY_BYTES * bodies,
        };
        Self {
            contacts,
            solver: run.shown_label(),
            threads: run.threads,
            nanoseconds: 1e9 * seconds / contacts as f64,
            gigabytes_per_second: 1e-9 * bytes as f64 / seconds,
            setup_sweeps: run.setup_seconds / seconds,
            upload_seconds: run.device.as_ref().map(|device| device.upload_seconds),
            deviation,
            agrees: deviation <= tolerance,
            declined: run.reason.clone().filter(|_| run.status.declined()),
        }
    }
}

/// The first step of a dense pile with about this many contacts.
fn dense_pile(bench: &Bench, contacts: u64) -> Result<Problem> {
    let spheres = (contacts as f64 / CONTACTS_PER_SPHERE).ceil();
    let changes = ["start=dense".to_owned(), format!("bodies={spheres}")];
    let scene = Recipe::built_in("sphere-stack")?.scene(&changes)?;
    let no_iterations = Settings {
        max_iterations: 0,
        threads: rayon::current_num_threads(),
        ..Settings::default()
    };
    let mut contender = bench.registry().contender("pgj")?;
    let step = Simulation::new(scene).step(&mut contender, &bench.cancellable(&no_iterations))?;
    Ok(step.problem)
}

/// From zero, most of a tall pile would stay unloaded and check nothing.
fn random_guess(rows: usize) -> Vec<f64> {
    let mut generator = rand_pcg::Pcg64Mcg::seed_from_u64(0);
    (0..rows)
        .map(|_| generator.random_range(-0.5..1.0))
        .collect()
}

/// Gigabytes a second of a stream that reads four numbers for each that it writes, as a sweep
/// does, on the threads of the present pool.
pub(crate) fn memory_bandwidth() -> f64 {
    /// With three more numbers for each, 256 MiB: far beyond any cache.
    const WRITTEN_NUMBERS: usize = 8 << 20;
    const STREAMED_BYTES: usize = 5 * 8 * WRITTEN_NUMBERS;
    /// The first also maps the memory, and the best counts.
    const PASSES: usize = 8;

    let inputs = vec![[1_u64; 3]; WRITTEN_NUMBERS];
    let mut sums = vec![1_u64; WRITTEN_NUMBERS];
    let share = WRITTEN_NUMBERS.div_ceil(rayon::current_num_threads());
    let mut best = 0.0_f64;
    for _ in 0..PASSES {
        let begun = Instant::now();
        let shares = sums
            .par_chunks_mut(share)
            .zip(black_box(&inputs).par_chunks(share));
        shares.for_each(|(sums, inputs)| {
            for (sum, [a, b, c]) in sums.iter_mut().zip(inputs) {
                *sum ^= a ^ b ^ c;
            }
        });
        black_box(&sums);
        best = best.max(1e-9 * STREAMED_BYTES as f64 / begun.elapsed().as_secs_f64());
    }
    best
}
