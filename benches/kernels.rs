//! The cost of a sweep, of its set-up and of judging, on the built-in datasets. Throughput counts blocks.
#![allow(
    missing_docs,
    reason = "Criterion's macros define undocumented functions"
)]

use std::time::Duration;

use conebench::{FrictionModel, Judge, Measure, ProblemFile, Registry, Run, Settings};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

const SWEEPS: [&str; 9] = [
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

fn kernels(criterion: &mut Criterion) {
    for name in ["brazil-nut", "forklift"] {
        let path = format!("{}/datasets/{name}.hdf5", env!("CARGO_MANIFEST_DIR"));
        let matrix_free = ProblemFile::read(path)
            .expect("the dataset is in the repository")
            .problem;
        let assembled = matrix_free.to_assembled().expect("N is finite");
        for (form, problem) in [("matrix-free", &matrix_free), ("assembled", &assembled)] {
            let mut group = criterion.benchmark_group(format!("{name}/{form}"));
            group.throughput(Throughput::Elements(problem.blocks().len() as u64));
            let run = |spec: &str, sweeps: u64| -> Run {
                let mut settings = Settings::default();
                (
                    settings.tolerance,
                    settings.max_iterations,
                    settings.threads,
                ) = (0.0, sweeps, 1);
                Registry::standard()
                    .contender(spec)
                    .and_then(|mut solver| solver.run(problem, &settings))
                    .expect("the spec is valid")
                    .run
            };
            for spec in SWEEPS {
                group.bench_function(spec, |bencher| {
                    bencher.iter_custom(|count| {
                        // Always the first 100 sweeps, since a converged iterate can be cheaper.
                        let runs = (0..count.div_ceil(100)).map(|_| run(spec, 100));
                        let seconds: f64 = runs.map(|run| run.seconds - run.setup_seconds).sum();
                        Duration::from_secs_f64(
                            seconds * count as f64 / count.next_multiple_of(100) as f64,
                        )
                    });
                });
            }
            group.bench_function("set-up of pgs:order=colored", |bencher| {
                bencher.iter_custom(|count| {
                    Duration::from_secs_f64(
                        (0..count)
                            .map(|_| run("pgs:order=colored", 0).setup_seconds)
                            .sum(),
                    )
                });
            });
            let (judge, impulses) = (
                Judge::new(problem, FrictionModel::COULOMB, Measure::Scaled),
                vec![1.0; problem.rows()],
            );
            group.bench_function("judge", |bencher| {
                bencher.iter(|| judge.residual(&impulses))
            });
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    targets = kernels
}
criterion_main!(benches);
