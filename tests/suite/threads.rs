//! The library inside a program that has threads of its own.

use std::sync::{Arc, Mutex};

use conebench::{Method, ProblemFile, Registry, Solver, Started, Status, Stop, Task};
use rayon::prelude::*;

use crate::support::{contact, limits, solve};

/// A thread's name, and the size of its pool.
type Place = (Option<String>, usize);

/// Notes where it runs.
struct Witness(Arc<Mutex<Vec<Place>>>);

impl Solver for Witness {
    fn iteration(&self) -> &str {
        "look"
    }

    fn start<'a>(&'a mut self, _: &Task<'a>) -> Result<Started<'a>, Stop> {
        let name = std::thread::current().name().map(str::to_owned);
        self.0
            .lock()
            .unwrap()
            .push((name, rayon::current_num_threads()));
        Err(Stop::new(Status::Unsupported, "it only looks"))
    }
}

#[test]
fn a_solve_has_its_own_threads_also_inside_the_callers_pool() {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .thread_name(|_| "caller".to_owned())
        .build()
        .unwrap();
    for threads in 1..=3 {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&seen);
        let mut registry = Registry::standard();
        registry
            .add(Method::new("witness", "", move |_| {
                Ok(Box::new(Witness(Arc::clone(&log))))
            }))
            .unwrap();
        let mut settings = limits(1e-8, 1);
        settings.threads = threads;
        let run = |_| {
            registry
                .contender("witness")
                .unwrap()
                .run(&contact(0.5, [-1.0, 0.0, 0.0]), &settings)
                .unwrap()
        };
        assert_eq!(pool.install(|| (0..8).into_par_iter().map(run).count()), 8);
        assert_eq!(*seen.lock().unwrap(), vec![(None, threads); 8]);
    }
}

#[test]
fn factoring_leaves_the_programs_choice_of_faers_threads_alone() {
    let chosen = faer::Par::rayon(3);
    faer::set_global_parallelism(chosen);
    // A chain of 60 masses is too long to invert, so it is factored.
    let entries: Vec<_> = (0..60)
        .flat_map(|dof| {
            [
                (dof, dof, 4.0),
                (dof, (dof + 1) % 60, 1.0),
                ((dof + 1) % 60, dof, 1.0),
            ]
        })
        .collect();
    let text = serde_json::json!({
        "blocks": ["unilateral"], "M": {"rows": 60, "columns": 60, "entries": entries},
        "D": {"rows": 60, "columns": 1, "entries": [[0, 0, 1]]}, "k": vec![-6.0; 60], "b": [0],
    });
    let outcome = solve(
        &ProblemFile::parse(&text.to_string()).unwrap().problem,
        "lemke",
    );
    // Every mass falls at 1, and the diagonal of M⁻¹ on an endless chain is 1/√12.
    assert!(
        (outcome.impulses[0] - 12.0_f64.sqrt()).abs() < 1e-12,
        "{:?}",
        outcome.impulses
    );
    assert_eq!(faer::get_global_parallelism(), chosen);
}
