//! A comparison and its report through the library alone, on a dataset and a problem in memory.
//!
//!     cargo run --release --example compare_from_rust -- my-report

use conebench::commands::compare::Compare;
use conebench::{Bench, Block, Error, Input, Problem, SparseMatrix};

/// A unit point mass that is pressed on the ground and slides along it.
fn sliding_mass() -> Result<Problem, Error> {
    let delassus = SparseMatrix::from_rows(&[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]])?;
    let free_velocities = vec![-1.0, 2.0, 0.0];
    Problem::assembled(vec![Block::Contact(0.5)], delassus, free_velocities)
}

fn main() -> Result<(), Error> {
    let folder = std::env::args_os()
        .nth(1)
        .unwrap_or("conebench-report".into());
    let problems = [
        Input::from("forklift"),
        Input::in_memory("sliding mass", sliding_mass()?),
    ];

    let mut compare = Compare::new(problems, ["nsgs", "newton"]);
    compare.limits.max_iterations = Some(200);
    compare.out = Some(folder.into());
    let comparison = compare.run(&Bench::default())?;

    for record in &comparison.results.runs {
        let run = &record.run;
        println!(
            "{} on {}: {} after {} iterations",
            run.label, record.problem, run.status, run.iterations
        );
    }
    Ok(())
}
