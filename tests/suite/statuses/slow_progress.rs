//! A run that is still on its way is called neither `stalled` nor `diverged`.

use conebench::{Progress, Settings, Solve, Solver, Started, Status, Stop, Task};

use crate::support::{
    assert_solver, distance, heavy_on_light, limits, one_contact, parse_problem, solve, solve_with,
    solve_with_all, solve_with_own,
};

#[test]
fn newton_is_not_stalled_by_a_long_detour() {
    // It wanders for hundreds of steps, whose number depends on the rounding, and then solves this.
    let problem = parse_problem(
        r#"{"mu": [0.00047, 2700.0], "k": [0, 0, 0, 0, 0, 0],
            "b": [-0.33, -1.1, 0.88, 0.057, 0.63, 1.3],
            "M": {"rows": 6, "columns": 6,
                  "entries": [[0,0,3.4],[1,1,4.3],[2,2,0.14],[3,3,4.6],[4,4,0.13],[5,5,7.6]]},
            "D": [[12.0, 5.0, 4.8, 16.0, -1.6, 0.0],
                  [25.0, 22.0, 0.0, -5.8, -8.8, 0.0],
                  [-25.0, -10.0, -2.5, 12.0, 0.0, -6.0],
                  [12.0, 32.0, -16.0, 8.5, 3.4, 2.1],
                  [-19.0, 0.0, 0.0, 7.4, -4.2, 5.7],
                  [8.5, 34.0, -40.0, 0.0, -3.4, 22.0]]}"#,
    );
    let run = solve_with(&problem, "newton", &limits(1e-8, 900)).run;
    assert!(
        matches!(run.status, Status::Solved | Status::IterationLimit),
        "{run:?}"
    );
    assert!(run.iterations > 50, "{run:?}");
}

#[test]
fn admm_goes_on_while_only_its_multipliers_move() {
    // Each contact hardly presses and slides fast, so its impulse stays at zero for over 16
    // iterations.
    for text in [
        r#"{"N": [[12,8,-15],[8,9,-12],[-15,-12,28]], "r": [-0.01,-3,-1], "mu": 0.5}"#,
        r#"{"N": [[13,0,-4],[0,3,-3],[-4,-3,11]], "r": [-0.1,2,-3], "mu": 0.5}"#,
        r#"{"N": [[14,7,10],[7,20,10],[10,10,13]], "r": [-0.001,-3,-3], "mu": 2}"#,
    ] {
        let outcome = solve(&parse_problem(text), "admm");
        assert_eq!(outcome.run.status, Status::Solved, "{text}");
        assert!(
            distance(
                &outcome.velocities,
                &solve(&parse_problem(text), "nsgs").velocities
            ) < 1e-6,
            "{text}"
        );
    }
}

#[test]
fn the_fixed_point_goes_on_while_it_drifts_away_from_a_near_solution() {
    let problem = parse_problem(
        r#"{"N": [[1.532, -0.5062, 0.5454, 1.3179, 0.6347, -0.3778],
                  [-0.5062, 0.5025, 0.0171, -0.5334, -0.1512, 0.6091],
                  [0.5454, 0.0171, 1.1036, 0.5537, 0.484, 0.8479],
                  [1.3179, -0.5334, 0.5537, 1.6681, 0.9918, 0.0561],
                  [0.6347, -0.1512, 0.484, 0.9918, 1.2428, 0.6702],
                  [-0.3778, 0.6091, 0.8479, 0.0561, 0.6702, 2.0943]],
            "r": [-3.9756, -1.6234, -2.5237, -2.2139, 2.6231, 10.4911], "mu": [0.3256, 2.2414]}"#,
    );
    let run = solve(&problem, "socp:law=coulomb").run;
    assert_eq!(run.status, Status::Solved, "{run:?}");
    assert!(run.iterations > 100, "{run:?}");
}

#[test]
fn the_interior_point_goes_on_while_heavy_impulses_grow() {
    let outcome = solve_with(&heavy_on_light(1e10), "ipm", &limits(1e-5, 1000));
    assert_eq!(outcome.run.status, Status::Solved, "{:?}", outcome.run);
    assert!(
        (outcome.impulses[0] / 1e10 - 1.0).abs() < 1e-4,
        "{:?}",
        outcome.run
    );
}

#[test]
fn an_error_as_large_as_an_open_gap_is_no_divergence() {
    let problem = parse_problem(
        r#"{"N": [[2,1],[1,2]], "r": [-1e-6,1e7], "blocks": ["unilateral", "unilateral"]}"#,
    );
    for outcome in solve_with_all(&problem, &["law=coulomb"], &Settings::default()) {
        let is_bounded = outcome.run.status != Status::Diverged;
        assert_solver(&outcome, is_bounded, "stay bounded beside a wide open gap");
    }
    let outcome = solve(&problem, "admm");
    assert_eq!(outcome.run.status, Status::Solved);
    assert!(distance(&outcome.impulses, &[5e-7, 0.0]) < 1e-13);
    let other_units = parse_problem(
        r#"{"N": [[1,5e7],[5e7,1e16]], "r": [1e7,1], "blocks": ["unilateral", "bilateral"]}"#,
    );
    assert_eq!(solve(&other_units, "admm").run.status, Status::Solved);
    let unstable = parse_problem(
        r#"{"N": [[1,0],[0,1]], "r": [-1e-6,1e7], "blocks": ["bilateral", "unilateral"]}"#,
    );
    assert_eq!(solve(&unstable, "pgs:omega=3").run.status, Status::Diverged);
}

#[test]
fn sweeps_that_still_halve_their_step_have_not_stalled() {
    for method in ["pgs", "pgj"] {
        let outcome = solve(
            &one_contact(0.5, [-1.0, 0.0, 0.0]),
            &format!("{method}:omega=1e12,halve=true"),
        );
        assert_eq!(outcome.run.status, Status::Solved, "{:?}", outcome.run);
        assert!(outcome.run.iterations > 32, "{:?}", outcome.run);
    }
}

/// Has a heavy body's impulse from the start, and creeps towards a light one's.
#[derive(Clone)]
struct Creeping {
    done: u64,
}

impl Solver for Creeping {
    fn iteration(&self) -> &str {
        "sweep"
    }

    fn start<'a>(&'a mut self, _: &Task<'a>) -> Result<Started<'a>, Stop> {
        Ok(Started::Stepwise(Box::new(Self { done: 0 })))
    }
}

impl Solve for Creeping {
    fn advance(&mut self, iterations: u64) -> Progress {
        self.done += iterations;
        Progress::Continuing
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses.copy_from_slice(&[1e12, 1.0 - 0.99_f64.powi(self.done as i32)]);
    }
}

#[test]
fn a_light_body_that_converges_within_a_heavy_ones_rounding_has_not_stalled() {
    let problem = parse_problem(
        r#"{"blocks": ["unilateral", "unilateral"], "N": [[1e-12,0],[0,1]], "r": [-1,-1]}"#,
    );
    let run = solve_with_own(&problem, Creeping { done: 0 }, &limits(1e-8, 10_000)).run;
    assert_eq!(run.status, Status::Solved);
}
