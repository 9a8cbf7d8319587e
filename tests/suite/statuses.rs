//! A status is true of its run: `ray` has a certificate, and `stalled` has really stopped.

use conebench::{
    Block, Method, Problem, Progress, Registry, Solve, Solver, SparseMatrix, Started, Status, Stop,
    Task,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::support::{
    Desk, contact, dataset, distance, limits, parse, solve, solve_with, specs_for,
};

/// A heavy body on a light one. The condition number is about four times their ratio.
fn heavy_on_light(ratio: f64) -> Problem {
    let entries = (0..3).flat_map(|row| {
        [
            (row, row, 1.0),
            (row, row + 3, -1.0),
            (row + 3, row, -1.0),
            (row + 3, row + 3, 1.0 + 1.0 / ratio),
        ]
    });
    let delassus = SparseMatrix::from_triplets(6, 6, entries).unwrap();
    Problem::assembled(
        vec![Block::Contact(0.5); 2],
        delassus,
        vec![-1.0, 0.0, 0.0, 0.0, 0.0, 0.0],
    )
    .unwrap()
}

/// A body between two walls that close in on it, with two open contacts besides.
fn crushed(seed: u64) -> Problem {
    let mut generator = Pcg64Mcg::seed_from_u64(seed);
    let mut directions = Vec::new();
    for dof in 0..6 {
        for row in 0..3 {
            let entry: f64 = generator.random_range(-1.0..1.0);
            directions.extend([(dof, row, entry), (dof, row + 3, -1.5 * entry)]);
        }
        directions.extend((6..12).map(|row| (dof, row, generator.random_range(-1.0..1.0))));
    }
    let mass =
        SparseMatrix::from_triplets(6, 6, (0..6).map(|dof| (dof, dof, 1.0 + dof as f64))).unwrap();
    let directions = SparseMatrix::from_triplets(6, 12, directions).unwrap();
    let bias = vec![-1.0, 0.0, 0.0, -0.5, 0.0, 0.0, 3.0, 0.1, 0.0, 3.0, 0.0, 0.1];
    Problem::matrix_free(
        vec![Block::Contact(0.3); 4],
        mass,
        &directions,
        vec![0.0; 6],
        bias,
    )
    .unwrap()
}

#[test]
fn a_problem_with_no_solution_ends_on_a_confirmed_ray() {
    for problem in (0..10)
        .map(crushed)
        .flat_map(|problem| [problem.to_assembled().unwrap(), problem])
    {
        for spec in [
            "socp",
            "socp:law=coulomb",
            "socp:facets=5",
            "lemke",
            "lemke:law=relaxed",
        ] {
            let run = solve(&problem, spec).run;
            let reason = run.reason.as_deref().unwrap_or_default();
            assert!(
                run.status == Status::Ray && reason.contains("no solution exists"),
                "{run:?}"
            );
        }
    }
}

#[test]
fn socp_finds_no_ray_where_the_solution_is_large_or_a_gap_is_wide() {
    for spec in ["socp", "socp:law=coulomb"] {
        for ratio in [1e8, 1e10, 1e12, 1e13] {
            let outcome = solve(&heavy_on_light(ratio), spec);
            assert!(
                outcome.run.status != Status::Ray
                    && (outcome.impulses[0] / ratio - 1.0).abs() < 1e-2,
                "{:?}",
                outcome.run
            );
        }
        for gap in [1e7, 1e9, 1e15] {
            let identity =
                SparseMatrix::from_triplets(6, 6, (0..6).map(|row| (row, row, 1.0))).unwrap();
            let problem = Problem::assembled(
                vec![Block::Contact(0.5); 2],
                identity,
                vec![-1.0, 0.1, 0.0, gap, 0.0, 0.0],
            );
            let outcome = solve(&problem.unwrap(), spec);
            assert_eq!(outcome.run.status, Status::Solved, "{gap}");
            assert!(distance(&outcome.impulses, &[1.0, -0.1, 0.0, 0.0, 0.0, 0.0]) < 1e-6);
        }
    }
}

#[test]
fn lemkes_ray_on_a_solvable_problem_does_not_deny_the_solution() {
    // A bimatrix game, which γ = (1, 1) solves.
    let game =
        parse(r#"{"blocks": ["unilateral", "unilateral"], "N": [[0,1],[1,0]], "r": [-1,-1]}"#);
    let run = solve(&game, "lemke").run;
    assert!(
        run.status == Status::Ray && run.reason.as_ref().unwrap().contains("may still exist"),
        "{run:?}"
    );
}

struct Claims(Stop);

impl Solver for Claims {
    fn iteration(&self) -> &str {
        "claim"
    }

    fn start<'a>(&'a mut self, _: &Task<'a>) -> Result<Started<'a>, Stop> {
        Err(self.0.clone())
    }
}

fn status_of_claim(problem: &Problem, stop: Stop) -> Status {
    let mut registry = Registry::standard();
    registry
        .add(Method::new("mine", "", move |_| {
            Ok(Box::new(Claims(stop.clone())))
        }))
        .unwrap();
    registry
        .contender("mine")
        .unwrap()
        .run(problem, &limits(1e-8, 9))
        .unwrap()
        .run
        .status
}

#[test]
fn a_ray_from_any_solver_needs_a_direction_that_proves_it() {
    let infeasible = parse(r#"{"N": [[0,0,0],[0,1,0],[0,0,1]], "r": [-1,0,0], "mu": 0.5}"#);
    assert_eq!(
        status_of_claim(&infeasible, Stop::ray(vec![1.0, 0.0, 0.0], "")),
        Status::Ray
    );
    assert_eq!(
        status_of_claim(&infeasible, Stop::new(Status::Ray, "")),
        Status::Inaccurate
    );
    for direction in [
        vec![0.0; 3],
        vec![f64::NAN; 3],
        vec![1.0],
        vec![1.0, 0.0, 0.0],
    ] {
        assert_eq!(
            status_of_claim(&contact(0.5, [-1.0, 0.0, 0.0]), Stop::ray(direction, "")),
            Status::Inaccurate
        );
    }
    let nearly_singular = Stop::ray(vec![1.0, 0.0, 0.0, 1.0, 0.0, 0.0], "");
    assert_eq!(
        status_of_claim(&heavy_on_light(1e12), nearly_singular),
        Status::Inaccurate
    );
}

/// Two rows that can jam each other at no cost, beside two with this N and r = (−1, −1).
fn jam_beside(loaded: [[f64; 2]; 2]) -> Problem {
    let [[a, b], [c, d]] = loaded;
    let rows = [
        [1.0, -1.0, 0.0, 0.0],
        [-1.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, a, b],
        [0.0, 0.0, c, d],
    ];
    let delassus = SparseMatrix::from_rows(&rows).unwrap();
    Problem::assembled(
        vec![Block::Unilateral; 4],
        delassus,
        vec![0.0, 0.0, -1.0, -1.0],
    )
    .unwrap()
}

#[test]
fn a_jam_that_bears_no_load_makes_no_ray_of_a_solvable_problem() {
    for digits in 0..=12 {
        let problem = jam_beside([[1.0, -1.0], [-1.0, 1.0 + 0.1_f64.powi(digits)]]);
        for spec in ["socp", "socp:law=coulomb", "lemke"] {
            assert_ne!(
                solve(&problem, spec).run.status,
                Status::Ray,
                "{spec}, {digits}"
            );
        }
        for share in (0..20).map(|decade| 0.1_f64.powi(decade)) {
            let claim = Stop::ray(vec![1.0, 1.0, share, share], "");
            assert_eq!(
                status_of_claim(&problem, claim),
                Status::Inaccurate,
                "{digits}, {share}"
            );
        }
    }
    let infeasible = jam_beside([[1.0, -1.0], [-1.0, 1.0]]);
    assert_eq!(
        status_of_claim(&infeasible, Stop::ray(vec![1.0, 1.0, 1e-3, 1e-3], "")),
        Status::Ray
    );
    assert_eq!(solve(&infeasible, "socp").run.status, Status::Ray);
}

#[test]
fn newton_is_not_stalled_by_a_long_detour() {
    // It wanders for hundreds of steps, whose number depends on the rounding, and then solves this.
    let problem = parse(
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
        matches!(run.status, Status::Solved | Status::IterationLimit) && run.iterations > 50,
        "{run:?}"
    );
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
        let outcome = solve(&parse(text), "admm");
        assert_eq!(outcome.run.status, Status::Solved, "{text}");
        assert!(
            distance(&outcome.velocities, &solve(&parse(text), "nsgs").velocities) < 1e-6,
            "{text}"
        );
    }
}

#[test]
fn the_fixed_point_goes_on_while_it_drifts_away_from_a_near_solution() {
    let problem = parse(
        r#"{"N": [[1.532, -0.5062, 0.5454, 1.3179, 0.6347, -0.3778],
                  [-0.5062, 0.5025, 0.0171, -0.5334, -0.1512, 0.6091],
                  [0.5454, 0.0171, 1.1036, 0.5537, 0.484, 0.8479],
                  [1.3179, -0.5334, 0.5537, 1.6681, 0.9918, 0.0561],
                  [0.6347, -0.1512, 0.484, 0.9918, 1.2428, 0.6702],
                  [-0.3778, 0.6091, 0.8479, 0.0561, 0.6702, 2.0943]],
            "r": [-3.9756, -1.6234, -2.5237, -2.2139, 2.6231, 10.4911], "mu": [0.3256, 2.2414]}"#,
    );
    let run = solve(&problem, "socp:law=coulomb").run;
    assert!(
        run.status == Status::Solved && run.iterations > 100,
        "{run:?}"
    );
}

#[test]
fn the_interior_point_goes_on_while_heavy_impulses_grow() {
    let outcome = solve_with(&heavy_on_light(1e10), "ipm", &limits(1e-5, 1000));
    assert!(
        outcome.run.status == Status::Solved && (outcome.impulses[0] / 1e10 - 1.0).abs() < 1e-4,
        "{:?}",
        outcome.run
    );
}

#[test]
fn an_error_as_large_as_an_open_gap_is_no_divergence() {
    let problem =
        parse(r#"{"N": [[2,1],[1,2]], "r": [-1e-6,1e7], "blocks": ["unilateral", "unilateral"]}"#);
    for spec in specs_for("law=coulomb") {
        assert_ne!(
            solve(&problem, &spec).run.status,
            Status::Diverged,
            "{spec}"
        );
    }
    let outcome = solve(&problem, "admm");
    assert!(
        outcome.run.status == Status::Solved && distance(&outcome.impulses, &[5e-7, 0.0]) < 1e-13
    );
    let other_units = parse(
        r#"{"N": [[1,5e7],[5e7,1e16]], "r": [1e7,1], "blocks": ["unilateral", "bilateral"]}"#,
    );
    assert_eq!(solve(&other_units, "admm").run.status, Status::Solved);
    let unstable =
        parse(r#"{"N": [[1,0],[0,1]], "r": [-1e-6,1e7], "blocks": ["bilateral", "unilateral"]}"#);
    assert_eq!(solve(&unstable, "pgs:omega=3").run.status, Status::Diverged);
}

#[test]
fn sweeps_that_still_halve_their_step_have_not_stalled() {
    for method in ["pgs", "pgj"] {
        let outcome = solve(
            &contact(0.5, [-1.0, 0.0, 0.0]),
            &format!("{method}:omega=1e12,halve=true"),
        );
        assert!(
            outcome.run.status == Status::Solved && outcome.run.iterations > 32,
            "{:?}",
            outcome.run
        );
    }
}

/// Has a heavy body's impulse from the start, and creeps towards a light one's.
struct Creeping(u64);

impl Solver for Creeping {
    fn iteration(&self) -> &str {
        "sweep"
    }

    fn start<'a>(&'a mut self, _: &Task<'a>) -> Result<Started<'a>, Stop> {
        Ok(Started::Stepwise(Box::new(Self(0))))
    }
}

impl Solve for Creeping {
    fn advance(&mut self, iterations: u64) -> Progress {
        self.0 += iterations;
        Progress::Continuing
    }

    fn copy_impulses(&mut self, impulses: &mut [f64]) {
        impulses.copy_from_slice(&[1e12, 1.0 - 0.99_f64.powi(self.0 as i32)]);
    }
}

#[test]
fn a_light_body_that_converges_within_a_heavy_ones_rounding_has_not_stalled() {
    let problem =
        parse(r#"{"blocks": ["unilateral", "unilateral"], "N": [[1e-12,0],[0,1]], "r": [-1,-1]}"#);
    let mut registry = Registry::standard();
    registry
        .add(Method::new("creeping", "", |_| Ok(Box::new(Creeping(0)))))
        .unwrap();
    let run = registry
        .contender("creeping")
        .unwrap()
        .run(&problem, &limits(1e-8, 10_000))
        .unwrap()
        .run;
    assert_eq!(run.status, Status::Solved);
}

#[test]
fn auto_never_returns_worse_than_its_guess() {
    let problem = dataset("sphere-stack");
    for spec in ["auto", "auto:law=relaxed"] {
        // Sweeps from an interior point's answer first raise its residual.
        let guess = solve_with(&problem, &spec.replace("auto", "ipm"), &limits(1e-3, 100));
        for rounds in 1..8 {
            let mut auto = Registry::standard().contender(spec).unwrap();
            let found = auto
                .run_from(&problem, Some(&guess.impulses), &limits(1e-12, rounds))
                .unwrap();
            assert!(
                found.run.assessment.residual <= guess.run.assessment.residual,
                "{spec}, {rounds}"
            );
        }
    }
    // Gauss-Seidel runs away from the solution (1, 1) of this indefinite problem.
    let saddle =
        parse(r#"{"blocks": ["bilateral", "bilateral"], "N": [[1,2],[2,1]], "r": [-3,-3]}"#);
    let guess = [1.001, 0.999];
    let found = Registry::standard()
        .contender("auto")
        .unwrap()
        .run_from(&saddle, Some(&guess), &limits(1e-12, 1))
        .unwrap();
    assert_eq!(found.impulses, guess);
}

#[test]
fn a_lowered_option_is_recorded_as_it_was_used() {
    let run = solve(&contact(0.5, [-1.0, 2.0, 0.0]), "admm:memory=500").run;
    assert!(
        run.options["memory"] == 100 && run.notes.concat().contains("memory=500"),
        "{run:?}"
    );
    let notes = solve(&contact(0.5, [-1.0, 2.0, 0.0]), "pgs:seed=5,beta=0.5")
        .run
        .notes
        .concat();
    assert!(
        notes.contains("seed has no effect") && notes.contains("beta has no effect"),
        "{notes}"
    );
}

#[test]
fn a_problem_from_steps_that_did_not_converge_says_so_wherever_it_goes() {
    let desk = Desk::new();
    let rough = "scene:sphere-stack;bodies=30;width=8;steps=200;max_iter=2";
    let reply = desk.run(&format!("solve {rough} --json"));
    assert!(
        reply.err.contains("did not converge") && reply.json()["problem_warnings"][0].is_string(),
        "{}",
        reply.err
    );
    desk.write(
        "s.toml",
        "solvers = 'pgs'\nmax_iter = 5\n[[problems]]\nscene = 'sphere-stack'\n\
         set = { bodies = 30, width = 8, steps = 200, max_iter = 2 }",
    );
    assert!(
        desk.succeed("run s.toml --out r")
            .out
            .contains("did not converge")
    );
    assert!(desk.text("r/index.html").contains("did not converge"));
    let exported = desk.succeed(
        "simulate sphere-stack --set bodies=30 --set width=8 --steps 200 --max-iter 2 \
         --export p.json",
    );
    assert!(
        exported.err.contains("did not converge")
            && desk.text("p.json").contains("did not converge")
    );
    desk.succeed(&format!("convert {rough} p.hdf5"));
    desk.succeed("shrink p.json -s pgs --max-iter 0 --out small.json");
    for file in ["p.json", "p.hdf5", "small.json"] {
        let reply = desk.run(&format!("solve {file} --max-iter 1 --json"));
        assert!(
            reply.json()["problem_warnings"][0]
                .to_string()
                .contains("did not converge"),
            "{file}"
        );
    }
    desk.succeed("friction p.hdf5 --facets 4 --rotations 0 --time-limit 0.05 --out f");
    assert!(
        ["f/index.html", "f/results.json"]
            .iter()
            .all(|file| desk.text(file).contains("did not converge"))
    );
    assert_eq!(
        desk.succeed("solve scene:sliding-ball;steps=5;max_iter=1000;tolerance=1e-9")
            .err,
        ""
    );
}
