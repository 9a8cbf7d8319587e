//! Verdicts on random problems with closed forms, whose numbers span twelve decades.

use conebench::{Block, FrictionModel, Judge, Measure, Problem};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::support::{diagonal_problem, limits, norm, solve_with};

/// A body that lands on the ground (rows 0 to 2), one that flies past (rows 3 to 5), and one that a
/// joint holds (row 6).
struct Bodies {
    problem: Problem,
    /// For each row, the mass that it moves.
    masses: Vec<f64>,
    /// For each row, the size of its unit of velocity.
    units: Vec<f64>,
    /// The exact γ.
    impulses: Vec<f64>,
    /// The exact u.
    velocities: Vec<f64>,
}

/// The decades over which the masses and the joint's unit range. μ and the gap always have twelve.
#[derive(Clone, Copy, Debug)]
struct Decades {
    masses: f64,
    unit: f64,
}

fn random_bodies(generator: &mut Pcg64Mcg, decades: Decades) -> Bodies {
    let mut spread = |decades: f64| 10.0_f64.powf(decades * generator.random_range(-0.5..0.5));
    let landing_mass = spread(decades.masses);
    let flying_mass = spread(decades.masses);
    let held_mass = spread(decades.masses);
    let mu = 1e2 * spread(12.0);
    let flying_mu = 1e2 * spread(12.0);
    let gap = 1e2 * spread(12.0);
    let fall = spread(1.0);
    let slide = spread(1.0);
    let pull = spread(1.0);
    let passing = gap * spread(2.0);
    let unit = spread(decades.unit);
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
            let speed = 10.0_f64.powf(generator.random_range(-12.0..0.0));
            answer[row] += self.masses[row] / self.units[row] * speed;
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

    fn velocity_error(&self, impulses: &[f64]) -> f64 {
        norm(&self.errors(impulses))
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

/// The error of an answer, relative to the load.
type ErrorMeasure = fn(&Bodies, &[f64]) -> f64;

/// How many wrong answers the measure accepts, among made-up ones and those of solvers.
fn false_verdicts(measure: Measure, decades: Decades, error: ErrorMeasure) -> usize {
    let tolerance = 1e-8;
    // The cross-check may be 100 tolerances, and a load is up to some ten times the speed of 1.
    let largest_right_error = 2e-5;
    let mut settings = limits(tolerance, 200);
    settings.measure = measure;
    let mut generator = Pcg64Mcg::seed_from_u64(14);
    let mut accepted_wrongly = 0;
    for case in 0..2000 {
        let bodies = random_bodies(&mut generator, decades);
        let judge = Judge::new(&bodies.problem, FrictionModel::COULOMB, measure);
        assert!(
            judge.residual(&bodies.impulses) < tolerance,
            "the closed form is rejected: {:?}",
            bodies.problem
        );
        let mut answers = bodies.answers(&mut generator);
        if case % 20 == 0 {
            for spec in ["pgs:law=coulomb", "nsgs", "admm", "newton", "ipm", "auto"] {
                answers.push(solve_with(&bodies.problem, spec, &settings).impulses);
            }
        }
        for answer in &answers {
            let is_accepted = judge.residual(answer) <= tolerance;
            if is_accepted && error(&bodies, answer) > largest_right_error {
                accepted_wrongly += 1;
            }
        }
    }
    accepted_wrongly
}

#[test]
fn over_twelve_decades_no_accepted_answer_has_wrong_velocities() {
    let cases: [(f64, f64, ErrorMeasure); 3] = [
        (12.0, 0.0, Bodies::velocity_error),
        (0.0, 12.0, Bodies::velocity_error),
        // With both masses and units apart, only the energy says which body's velocity matters.
        (12.0, 12.0, Bodies::energy_error),
    ];
    for (masses, unit, error) in cases {
        let decades = Decades { masses, unit };
        let with_cross_check = false_verdicts(Measure::Scaled, decades, error);
        let without = false_verdicts(Measure::Natural, decades, error);
        assert_eq!(with_cross_check, 0, "{decades:?}");
        assert!(without > 100, "{decades:?}");
    }
}
