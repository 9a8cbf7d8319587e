//! Problems that fool the natural residual, against their closed forms.

use conebench::{Block, Fit, FrictionModel, Judge, Law, Measure, Problem, SparseMatrix, Status};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::support::{Desk, distance, limits, norm, parse, solve_with, specs_for};

fn diagonal_problem(blocks: Vec<Block>, diagonal: &[f64], free_velocities: Vec<f64>) -> Problem {
    let entries = diagonal
        .iter()
        .enumerate()
        .map(|(row, &value)| (row, row, value));
    let delassus = SparseMatrix::from_triplets(diagonal.len(), diagonal.len(), entries).unwrap();
    Problem::assembled(blocks, delassus, free_velocities).unwrap()
}

struct Trap {
    problem: Problem,
    tolerance: f64,
    wrong: Vec<f64>,
    right: Vec<f64>,
}

/// A huge μ, two bodies that fly past a resting one, and a joint in other units.
fn traps() -> [Trap; 4] {
    let fly_by = |weight: f64, mu: f64, passing: [f64; 2], tolerance: f64| Trap {
        problem: diagonal_problem(
            vec![Block::Contact(0.5), Block::Contact(mu)],
            &[1.0; 6],
            vec![-weight, 0.0, 0.0, passing[0], passing[1], 0.0],
        ),
        tolerance,
        wrong: vec![0.0; 6],
        right: vec![weight, 0.0, 0.0, 0.0, 0.0, 0.0],
    };
    [
        Trap {
            problem: diagonal_problem(vec![Block::Contact(1e8)], &[1.0; 3], vec![-1.0, 1.0, 0.0]),
            tolerance: 1e-8,
            wrong: vec![0.0; 3],
            right: vec![1.0, -1.0, 0.0],
        },
        fly_by(9.81e-4, 0.5, [4.0, 10.0], 1e-4),
        fly_by(9.81e-6, 1e6, [1e4, 0.02], 1e-8),
        Trap {
            problem: diagonal_problem(
                vec![Block::Contact(0.5), Block::Bilateral],
                &[1.0, 1.0, 1.0, 1e12],
                vec![-9.81e-3, 0.0, 0.0, 1e6],
            ),
            tolerance: 1e-8,
            wrong: vec![0.0, 0.0, 0.0, -1e-6],
            right: vec![9.81e-3, 0.0, 0.0, -1e-6],
        },
    ]
}

#[test]
fn the_cross_check_rejects_what_the_natural_residual_accepts() {
    for Trap {
        problem,
        tolerance,
        wrong,
        right,
    } in traps()
    {
        let residual = |measure, impulses| {
            Judge::new(&problem, FrictionModel::COULOMB, measure).residual(impulses)
        };
        assert!(residual(Measure::Natural, &wrong) <= tolerance);
        assert!(
            residual(Measure::Scaled, &wrong) > tolerance
                && residual(Measure::Scaled, &right) < 1e-15
        );
    }
}

#[test]
fn no_solver_is_credited_with_a_wrong_answer_to_a_trap() {
    for Trap {
        problem,
        tolerance,
        right,
        ..
    } in traps()
    {
        let mut solved = 0;
        for spec in specs_for("law=coulomb,facets=0") {
            let outcome = solve_with(&problem, &spec, &limits(tolerance, 3000));
            if outcome.run.status == Status::Solved {
                // The cross-check may be 100 tolerances of the whole load, of which the contact's
                // is a hundredth at least.
                let allowed = (2e4 * tolerance).min(0.02);
                assert!(
                    distance(&outcome.impulses, &right) <= allowed * norm(&right),
                    "{spec}"
                );
                solved += 1;
            }
        }
        assert!(solved >= 5, "{solved}");
    }
}

#[test]
fn a_body_that_flies_past_hides_nothing_on_a_pyramid_whichever_way_it_flies() {
    for facets in [3, 4, 6, 8, 16] {
        for fit in [Fit::Inner, Fit::Outer] {
            let model = FrictionModel::pyramid(Law::Coulomb, facets, fit).unwrap();
            for x in [-1e7, 0.0, 1e7] {
                for y in [-1e7, 0.0, 1e7] {
                    let free_velocities = vec![-1e-6, 0.0, 0.0, 1.0, x, y];
                    let problem =
                        diagonal_problem(vec![Block::Contact(0.5); 2], &[1.0; 6], free_velocities);
                    // No impulse leaves the whole of the load as the error.
                    let found = Judge::new(&problem, model, Measure::Scaled)
                        .assess(&[0.0; 6])
                        .unwrap();
                    assert!(
                        (found.cross_check - 1.0).abs() < 1e-12,
                        "{model}, {x}, {y}: {found:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn where_no_impulse_is_needed_every_solver_gives_none_however_wide_a_gap_is() {
    let problem = diagonal_problem(vec![Block::Unilateral; 2], &[1.0; 2], vec![1e9, 1.0]);
    for spec in ["law=relaxed", "law=coulomb"]
        .into_iter()
        .flat_map(specs_for)
    {
        let outcome = solve_with(&problem, &spec, &limits(1e-8, 100));
        assert_eq!(
            (outcome.run.status, outcome.impulses),
            (Status::Solved, vec![0.0; 2]),
            "{spec}"
        );
    }
    for spec in ["socp", "socp:law=coulomb"] {
        let mut socp = conebench::Registry::standard().contender(spec).unwrap();
        let outcome = socp
            .run_from(&problem, Some(&[1e3, 1e3]), &limits(1e-8, 100))
            .unwrap();
        assert_eq!(
            (outcome.run.status, outcome.impulses),
            (Status::Solved, vec![0.0; 2]),
            "{spec}"
        );
    }
    // It slides along an edge, and separates just as fast as the relaxed law asks.
    let on_the_edge = diagonal_problem(vec![Block::Contact(0.5)], &[1.0; 3], vec![0.5, 1.0, 0.0]);
    for facets in [0, 4, 6, 8, 16] {
        let outcome = solve_with(
            &on_the_edge,
            &format!("socp:facets={facets}"),
            &limits(1e-8, 100),
        );
        assert_eq!(
            (outcome.run.status, outcome.impulses),
            (Status::Solved, vec![0.0; 3]),
            "{facets}"
        );
    }
}

#[test]
fn socp_does_not_take_a_slow_approach_under_a_huge_mu_for_no_load() {
    let problem = diagonal_problem(vec![Block::Contact(1e9)], &[1.0; 3], vec![-1e-6, 10.0, 0.0]);
    let run = solve_with(&problem, "socp:law=coulomb", &limits(1e-8, 5)).run;
    assert!(run.iterations > 0, "{run:?}");
}

#[test]
fn a_verdict_that_depends_on_the_unit_of_mass_says_so() {
    let desk = Desk::new();
    desk.write(
        "p.json",
        r#"{"N": [[0,-1e9],[-1e9,0]], "r": [-1,-1], "blocks": ["unilateral", "unilateral"]}"#,
    );
    desk.write("answer.txt", "-1e-9 -1e-9");
    for line in ["verify p.json answer.txt", "solve p.json -s newton"] {
        assert!(desk.run(line).out.contains("unit of mass"), "{line}");
    }
    assert!(
        !desk
            .run("solve forklift --max-iter 1")
            .out
            .contains("unit of mass")
    );
}

/// A body that lands on the ground, one that flies past, and one that a joint holds.
struct Bodies {
    problem: Problem,
    /// For each row, the mass that it moves and the size of its unit of velocity.
    masses: Vec<f64>,
    units: Vec<f64>,
    impulses: Vec<f64>,
    velocities: Vec<f64>,
}

/// μ and the gap always range over twelve decades, and the masses and the joint's unit over those
/// given.
fn bodies(generator: &mut Pcg64Mcg, mass_decades: f64, unit_decades: f64) -> Bodies {
    let mut spread = |decades: f64| 10.0_f64.powf(decades * generator.random_range(-0.5..0.5));
    let landing_mass = spread(mass_decades);
    let flying_mass = spread(mass_decades);
    let held_mass = spread(mass_decades);
    let mu = 1e2 * spread(12.0);
    let flying_mu = 1e2 * spread(12.0);
    let gap = 1e2 * spread(12.0);
    let fall = spread(1.0);
    let slide = spread(1.0);
    let pull = spread(1.0);
    let passing = gap * spread(2.0);
    let unit = spread(unit_decades);
    let braking = slide.min(mu * fall);
    let masses = [vec![landing_mass; 3], vec![flying_mass; 3], vec![held_mass]].concat();
    let units = [vec![1.0; 6], vec![unit]].concat();
    let diagonal: Vec<f64> = masses
        .iter()
        .zip(&units)
        .map(|(mass, unit)| unit * unit / mass)
        .collect();
    let blocks = vec![
        Block::Contact(mu),
        Block::Contact(flying_mu),
        Block::Bilateral,
    ];
    let landing = [-fall, 0.6 * slide, 0.8 * slide];
    let free_velocities = [&landing[..], &[gap, passing, 0.0, unit * pull]].concat();
    Bodies {
        problem: diagonal_problem(blocks, &diagonal, free_velocities),
        impulses: vec![
            landing_mass * fall,
            landing_mass * (-0.6 * braking),
            landing_mass * (-0.8 * braking),
            0.0,
            0.0,
            0.0,
            -held_mass * pull / unit,
        ],
        velocities: vec![
            0.0,
            0.6 * (slide - braking),
            0.8 * (slide - braking),
            gap,
            passing,
            0.0,
            0.0,
        ],
        masses,
        units,
    }
}

impl Bodies {
    /// The right answer, and those with one body's velocity off by anything from 1e-12 to all
    /// of it.
    fn answers(&self, generator: &mut Pcg64Mcg) -> Vec<Vec<f64>> {
        let mut answers = vec![self.impulses.clone(), vec![0.0; 7]];
        for rows in [0..3, 0..1, 1..3, 6..7] {
            for share in [1.0, 10.0_f64.powf(generator.random_range(-12.0..0.0))] {
                let mut answer = self.impulses.clone();
                for row in rows.clone() {
                    answer[row] *= 1.0 - share;
                }
                answers.push(answer);
            }
        }
        for row in 0..7 {
            let mut answer = self.impulses.clone();
            answer[row] += self.masses[row] / self.units[row]
                * 10.0_f64.powf(generator.random_range(-12.0..0.0));
            answers.push(answer);
        }
        answers
    }

    /// Each row's error as a velocity of its body. All loads are velocities near 1.
    fn errors(&self, impulses: &[f64]) -> Vec<f64> {
        let found = self.problem.velocities(impulses).unwrap();
        (0..7)
            .map(|row| (found[row] - self.velocities[row]) / self.units[row])
            .collect()
    }

    /// The root of the error's kinetic energy, over that of the loaded bodies at a speed of 1.
    fn energy_error(&self, impulses: &[f64]) -> f64 {
        let weighted: Vec<f64> = self
            .errors(impulses)
            .iter()
            .zip(&self.masses)
            .map(|(error, mass)| error * mass.sqrt())
            .collect();
        norm(&weighted) / (self.masses[0] + self.masses[6]).sqrt()
    }
}

/// Returns how many wrong answers the measure accepts. `error` is relative to the load.
fn false_verdicts(measure: Measure, decades: [f64; 2], error: fn(&Bodies, &[f64]) -> f64) -> usize {
    let mut generator = Pcg64Mcg::seed_from_u64(14);
    let mut accepted_wrongly = 0;
    for case in 0..2000 {
        let bodies = bodies(&mut generator, decades[0], decades[1]);
        let judge = Judge::new(&bodies.problem, FrictionModel::COULOMB, measure);
        assert!(
            judge.residual(&bodies.impulses) < 1e-8,
            "the closed form is rejected: {:?}",
            bodies.problem
        );
        let mut answers = bodies.answers(&mut generator);
        if case % 20 == 0 {
            for spec in ["pgs:law=coulomb", "nsgs", "admm", "newton", "ipm", "auto"] {
                let mut settings = limits(1e-8, 200);
                settings.measure = measure;
                answers.push(solve_with(&bodies.problem, spec, &settings).impulses);
            }
        }
        // The cross-check may be 100 tolerances, and a load is up to some ten times the speed of 1.
        let is_wrong = |answer: &Vec<f64>| error(&bodies, answer) > 2e-5;
        accepted_wrongly += answers
            .iter()
            .filter(|answer| judge.residual(answer) <= 1e-8 && is_wrong(answer))
            .count();
    }
    accepted_wrongly
}

#[test]
fn over_twelve_decades_no_accepted_answer_has_wrong_velocities() {
    let plain: fn(&Bodies, &[f64]) -> f64 = |bodies, answer| norm(&bodies.errors(answer));
    // With both masses and units apart, only the energy says which body's velocity matters.
    for (decades, error) in [
        ([12.0, 0.0], plain),
        ([0.0, 12.0], plain),
        ([12.0, 12.0], Bodies::energy_error),
    ] {
        assert_eq!(
            false_verdicts(Measure::Scaled, decades, error),
            0,
            "{decades:?}"
        );
        assert!(
            false_verdicts(Measure::Natural, decades, error) > 100,
            "{decades:?}"
        );
    }
}

#[test]
fn an_exact_answer_beyond_double_precision_is_told_the_tolerance_that_it_can_have() {
    let desk = Desk::new();
    desk.write(
        "p.json",
        r#"{"blocks": ["unilateral", "unilateral"],
            "N": [[1, -1], [-1, 1.0000000074505806]], "r": [-1, 0]}"#,
    );
    // The masses are 1 and 2²⁷, so the floor is ε·2²⁷·√2 = 4.21e-8.
    desk.write("exact.txt", "134217729 134217728");
    for line in [
        "verify p.json exact.txt --json",
        "solve p.json -s lemke --json",
    ] {
        let reason = desk.run(line).json()["reason"].to_string();
        assert!(
            reason.contains("rounding") && reason.contains("4.3e-8"),
            "{reason}"
        );
    }
    desk.succeed("verify p.json exact.txt --tol 4.3e-8");
}

#[test]
fn a_run_that_only_the_cross_check_fails_says_so_and_where() {
    let [trap, ..] = traps();
    let run = solve_with(
        &trap.problem,
        "pgs:law=coulomb,omega=1e-9",
        &limits(1e-8, 5),
    )
    .run;
    assert!(run.status == Status::IterationLimit && run.reason.unwrap().contains("cross-check"));
    assert_eq!(
        (run.natural_pass.unwrap().iteration, run.measure_version),
        (0, 2)
    );
}

#[test]
fn the_published_measures_have_their_sources_divisors() {
    let residual = |text: &str, measure, impulses: &[f64]| {
        Judge::new(&parse(text), FrictionModel::COULOMB, measure)
            .assess(impulses)
            .map(|found| found.residual)
    };
    let identity = "[[1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,1]]";
    let joint = format!(
        r#"{{"blocks": ["contact", "bilateral"], "mu": 0.5, "N": {identity}, "r": [-4,0,0,3]}}"#
    );
    assert_eq!(
        residual(&joint, Measure::Fclib, &[0.0; 4]).unwrap(),
        4.0 / 3.0 + 3.0 / 4.0
    );
    assert_eq!(
        residual(&joint, Measure::FclibPooled, &[0.0; 4]).unwrap(),
        5.0 / (1.0 + 5.0_f64.sqrt())
    );
    assert!(
        residual(&joint, Measure::Siconos, &[0.0; 4])
            .unwrap_err()
            .to_string()
            .contains("siconos-local")
    );
    assert_eq!(
        solve_with(&parse(&joint), "pgs", &with_measure(Measure::Siconos))
            .run
            .status,
        Status::Unsupported
    );

    let identity = "[[1,0,0],[0,1,0],[0,0,1]]";
    let global =
        format!(r#"{{"mu": 0.5, "M": {identity}, "D": {identity}, "k": [-4,0,0], "b": [0,0,0]}}"#);
    assert_eq!(
        residual(&global, Measure::Siconos, &[3.0, 0.0, 0.0]).unwrap(),
        1.0 / 3.0
    );
    assert_eq!(
        residual(&global, Measure::SiconosLocal, &[3.0, 0.0, 0.0]).unwrap(),
        1.0 / 4.0
    );
    let notes = solve_with(&parse(&global), "nsgs", &with_measure(Measure::Fclib))
        .run
        .notes;
    assert!(
        notes
            .concat()
            .contains("FCLIB has no such measure for a global problem"),
        "{notes:?}"
    );

    let lcp = r#"{"blocks": ["unilateral"], "N": [[1]], "r": [-4]}"#;
    assert_eq!(residual(lcp, Measure::Siconos, &[10.0]).unwrap(), 6.0 / 4.0);
}

fn with_measure(measure: Measure) -> conebench::Settings {
    let mut settings = limits(1e-8, 100);
    settings.measure = measure;
    settings
}
