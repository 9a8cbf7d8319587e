//! The cost of a sweep, of its set-up and of judging, on the built-in datasets.
//!
//! Throughput counts blocks. Times are those that the driver reports, so judging is not in them.
#![allow(
    missing_docs,
    reason = "Criterion's macros define undocumented functions"
)]

use std::time::Duration;

use conebench::{FrictionModel, Judge, Measure, Problem, ProblemFile, Registry, Run, Settings};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

const DATASETS: [&str; 2] = ["brazil-nut", "forklift"];

const SPECS: [&str; 9] = [
    "pgs",
    "pgs:order=colored",
    "pgs:order=colored,law=coulomb,facets=8",
    "pgs:order=random",
    "pgj",
    "nsgs",
    "nsgs:facets=8",
    "nsgs:local=lemke",
    "nsgs:local=qp",
];

/// Only a run's first sweeps are timed, since a converged iterate can be cheaper.
const SWEEPS_PER_RUN: u64 = 100;

fn kernels(criterion: &mut Criterion) {
    for name in DATASETS {
        let path = format!("{}/datasets/{name}.hdf5", env!("CARGO_MANIFEST_DIR"));
        let file = ProblemFile::read(path).expect("the dataset is in the repository");
        let assembled = file.problem.to_assembled().expect("N is finite");
        measure_problem(criterion, &format!("{name}/matrix-free"), &file.problem);
        measure_problem(criterion, &format!("{name}/assembled"), &assembled);
    }
}

fn measure_problem(criterion: &mut Criterion, name: &str, problem: &Problem) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(problem.blocks().len() as u64));
    for spec in SPECS {
        group.bench_function(spec, |bencher| {
            bencher.iter_custom(|count| time_of_sweeps(problem, spec, count));
        });
    }
    group.bench_function("set-up of pgs:order=colored", |bencher| {
        bencher.iter_custom(|count| time_of_set_ups(problem, "pgs:order=colored", count));
    });
    let judge = Judge::new(problem, FrictionModel::COULOMB, Measure::Scaled);
    let impulses = vec![1.0; problem.rows()];
    group.bench_function("judge", |bencher| {
        bencher.iter(|| judge.residual(&impulses));
    });
}

fn time_of_sweeps(problem: &Problem, spec: &str, count: u64) -> Duration {
    let runs = count.div_ceil(SWEEPS_PER_RUN);
    let mut seconds = 0.0;
    for _ in 0..runs {
        let run = run_on_one_thread(problem, spec, SWEEPS_PER_RUN);
        seconds += run.seconds - run.setup_seconds;
    }
    let seconds_per_sweep = seconds / (runs * SWEEPS_PER_RUN) as f64;
    Duration::from_secs_f64(seconds_per_sweep * count as f64)
}

fn time_of_set_ups(problem: &Problem, spec: &str, count: u64) -> Duration {
    let mut seconds = 0.0;
    for _ in 0..count {
        seconds += run_on_one_thread(problem, spec, 0).setup_seconds;
    }
    Duration::from_secs_f64(seconds)
}

fn run_on_one_thread(problem: &Problem, spec: &str, sweeps: u64) -> Run {
    let mut settings = Settings::default();
    settings.tolerance = 0.0;
    settings.max_iterations = sweeps;
    settings.threads = 1;
    let registry = Registry::standard();
    let mut contender = registry.contender(spec).expect("the spec is valid");
    let outcome = contender.run(problem, &settings);
    outcome.expect("the settings are valid").run
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = kernels
}
criterion_main!(benches);
