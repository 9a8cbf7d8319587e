//! The library inside a program that has threads of its own.

use std::sync::{Arc, Mutex};

use conebench::{Solver, Started, Status, Stop, Task};
use rayon::prelude::*;

use crate::support::{limits, one_contact, parse_problem, solve, solve_with_own};

/// Where a solver was started.
#[derive(Clone, Debug, PartialEq)]
struct Place {
    thread_name: Option<String>,
    pool_size: usize,
}

/// A solver that only notes where it runs.
#[derive(Clone, Default)]
struct PlaceRecorder(Arc<Mutex<Vec<Place>>>);

impl Solver for PlaceRecorder {
    fn iteration(&self) -> &str {
        "step"
    }

    fn start<'a>(&'a mut self, _: &Task<'a>) -> Result<Started<'a>, Stop> {
        let place = Place {
            thread_name: std::thread::current().name().map(str::to_owned),
            pool_size: rayon::current_num_threads(),
        };
        self.0.lock().unwrap().push(place);
        Err(Stop::new(Status::Unsupported, "it solves nothing"))
    }
}

#[test]
fn a_solve_has_its_own_threads_also_inside_the_callers_pool() {
    let callers_pool = rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .thread_name(|_| "caller".to_owned())
        .build()
        .unwrap();
    let problem = one_contact(0.5, [-1.0, 0.0, 0.0]);
    for threads in 1..=3 {
        let recorder = PlaceRecorder::default();
        let mut settings = limits(1e-8, 1);
        settings.threads = threads;
        let run = |_| solve_with_own(&problem, recorder.clone(), &settings);
        let finished = callers_pool.install(|| (0..8).into_par_iter().map(run).count());
        assert_eq!(finished, 8);
        let own_pool = Place {
            thread_name: None,
            pool_size: threads,
        };
        assert_eq!(*recorder.0.lock().unwrap(), vec![own_pool; 8]);
    }
}

#[test]
fn factoring_leaves_the_programs_choice_of_faers_threads_alone() {
    let chosen = faer::Par::rayon(3);
    faer::set_global_parallelism(chosen);
    // A chain of 60 masses is too long to invert, so it is factored.
    let mut entries = Vec::new();
    for dof in 0..60 {
        let next = (dof + 1) % 60;
        entries.extend([(dof, dof, 4.0), (dof, next, 1.0), (next, dof, 1.0)]);
    }
    let text = serde_json::json!({
        "blocks": ["unilateral"], "M": {"rows": 60, "columns": 60, "entries": entries},
        "D": {"rows": 60, "columns": 1, "entries": [[0, 0, 1]]}, "k": vec![-6.0; 60], "b": [0],
    });
    let outcome = solve(&parse_problem(&text.to_string()), "lemke");
    // Every mass falls at 1, and the diagonal of M⁻¹ on an endless chain is 1/√12.
    assert!(
        (outcome.impulses[0] - 12.0_f64.sqrt()).abs() < 1e-12,
        "{:?}",
        outcome.impulses
    );
    assert_eq!(faer::get_global_parallelism(), chosen);
}
