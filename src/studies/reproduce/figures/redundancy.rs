//! A plate on more points than it needs.

use super::prelude::*;
use crate::dynamics::Vector;
use crate::harness::executor::FinishedRun;
use crate::problems::slices::{difference, norm};
use crate::problems::{Block, FrictionModel, Problem, SparseMatrix};
use crate::solvers::{Settings, Status};

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "redundancy",
    source: "Tasora & Anitescu 2011, §4.2 and §6.2; Negrut, Serban & Tasora 2017, §6",
    origin: FigureOrigin::Extension,
    repetition: Repetition::Once,
    default_seconds: 1.0,
    full_seconds: 1.0,
    make,
};

/// Each point of the plate, with μ = 0.5.
const CONTACT: Block = Block::Contact(0.5);
/// The plate weighs 1 kg and measures 1 × 1 × 0.2 m.
const HALF_THICKNESS: f64 = 0.1;
/// The squares of the two sides across each axis, added up: twelve times its moments of inertia.
const SQUARED_SIDES: Vector = Vector::new(1.04, 1.04, 2.0);
/// In m/s: the plate slides along x, and falls for a step of 10 ms.
const FREE_VELOCITY: Vector = Vector::new(0.1, 0.0, -0.0981);

/// The answers of these solvers are compared, on a grid with this many points a side.
const SOLVERS: [&str; 4] = ["pgs", "pgs:order=random", "apgd", "ipm"];
const COMPARED_SIDE: usize = 4;
const COMPARED_TOLERANCE: f64 = 1e-10;
/// A bound on a user's solver, in seconds.
const COMPARED_TIME_LIMIT: f64 = 10.0;

/// The largest ω that converges within so many sweeps is found for grids with these sides.
const SCANNED_SIDES: [usize; 5] = [2, 3, 4, 6, 8];
const SCAN_SWEEPS: u64 = 2000;

/// For the relative distance between two answers.
const DIFFERENT: Criterion = Above(0.1);
const EQUAL: Criterion = AtMost(1e-6);
/// For the exponent of the largest ω in the number of points.
const FALLING: Criterion = AtMost(-0.5);
const STEADY: Criterion = Above(-0.2);

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    section.describe(
        "One step of a square plate that slides on a grid of 4 to 64 points, with μ = 0.5 under \
         the relaxed law. Three points would carry it.",
        "The papers state these effects and show no experiment.",
    );
    let problem = plate(COMPARED_SIDE)?;
    let limits = Settings {
        tolerance: COMPARED_TOLERANCE,
        time_limit: Some(COMPARED_TIME_LIMIT),
        ..Settings::default()
    };
    let answers = runner.solve(&problem, &runner.with_user_solvers(&SOLVERS), &limits)?;
    let pgs_limits = omega_limits(runner, "pgs")?;
    let pgj_limits = omega_limits(runner, "pgj")?;

    plot_answers(section, &answers);
    plot_omega_limits(section, &pgs_limits, &pgj_limits);

    let own_answers = &answers[..SOLVERS.len()];
    section.claim(impulses_differ(own_answers));
    section.claim(velocities_agree(own_answers, &problem));
    section.claim(pgj_needs_shorter_steps(&pgj_limits));
    section.claim(pgs_is_spared(&pgs_limits));
    Ok(())
}

/// A column of D: the force and the torque of a unit impulse.
struct UnitWrench {
    force: Vector,
    torque: Vector,
}

/// One step of the plate on side × side points.
fn plate(side: usize) -> Result<Problem> {
    let coordinate = |index: usize| index as f64 / (side - 1) as f64 - 0.5;
    let mut wrenches = Vec::new();
    for x in (0..side).map(coordinate) {
        for y in (0..side).map(coordinate) {
            let arm = Vector::new(x, y, -HALF_THICKNESS);
            for force in [Vector::z(), Vector::x(), Vector::y()] {
                let torque = arm.cross(&force);
                wrenches.push(UnitWrench { force, torque });
            }
        }
    }

    // N = DᵀM⁻¹D and r = Dᵀv.
    let inertia = SQUARED_SIDES / 12.0;
    let mut delassus: Vec<Vec<f64>> = Vec::new();
    let mut free_velocities = Vec::new();
    for row in &wrenches {
        let spin = row.torque.component_div(&inertia);
        let entry = |column: &UnitWrench| row.force.dot(&column.force) + spin.dot(&column.torque);
        delassus.push(wrenches.iter().map(entry).collect());
        free_velocities.push(row.force.dot(&FREE_VELOCITY));
    }
    let blocks = vec![CONTACT; side * side];
    Problem::assembled(blocks, SparseMatrix::from_rows(&delassus)?, free_velocities)
}

/// The largest ω that solves the plate, against the number of its points. The ω that are tried rise
/// from 1/128 towards 2, in quarters of an octave.
fn omega_limits(runner: &mut FigureRunner<'_>, method: &str) -> Result<Vec<[f64; 2]>> {
    let omegas: Vec<f64> = (-28..4)
        .map(|quarter| (f64::from(quarter) / 4.0).exp2())
        .collect();
    let specs: Vec<String> = omegas
        .iter()
        .map(|omega| format!("{method}:omega={omega}"))
        .collect();
    let limits = Settings {
        max_iterations: SCAN_SWEEPS,
        ..Settings::default()
    };
    let mut points = Vec::new();
    for side in SCANNED_SIDES {
        let answers = runner.solve(&plate(side)?, &specs, &limits)?;
        let last_solved = answers.iter().rposition(is_solved);
        let largest_omega = last_solved.map_or(f64::NAN, |index| omegas[index]);
        points.push([(side * side) as f64, largest_omega]);
    }
    Ok(points)
}

fn is_solved(answer: &FinishedRun) -> bool {
    answer.record.run.status == Status::Solved
}

fn plot_answers(section: &mut FigureSection<'_>, answers: &[FinishedRun]) {
    let mut caption = "Solved to a residual of 1e-10 unless marked.".to_owned();
    let mut curves = Vec::new();
    for (index, answer) in answers.iter().enumerate() {
        let run = &answer.record.run;
        if run.model != FrictionModel::RELAXED {
            caption += &format!(
                " {} is left out, since it solves the {}.",
                run.label, run.model
            );
            continue;
        }
        let mark = if is_solved(answer) {
            ""
        } else {
            " (not solved)"
        };
        let label = format!("{}{mark}", run.shown_label());
        let by_contact = answer.impulses.chunks(CONTACT.rows());
        let points = paired(1_u32.., by_contact.map(|impulse| impulse[0]));
        curves.push(Series::marked(&label, index, points));
    }
    let x = Axis::linear("contact point");
    let y = Axis::linear("normal impulse (N·s)");
    section.plot(
        "Answers on 16 points",
        vec![Panel::new(x, y, curves)],
        &caption,
    );
}

fn plot_omega_limits(section: &mut FigureSection<'_>, pgs: &[[f64; 2]], pgj: &[[f64; 2]]) {
    let curves = vec![
        Series::marked("PGS", 0, pgs.to_vec()),
        Series::marked("PGJ", 1, pgj.to_vec()),
    ];
    let x = Axis::log("contact points");
    let y = Axis::log("largest ω that converges");
    section.plot(
        "The step length that redundancy allows",
        vec![Panel::new(x, y, curves)],
        "To a residual of 1e-8 within 2,000 sweeps.",
    );
}

/// The largest relative distance from the first answer, in a quantity that follows from the
/// impulses; NaN unless all are solved.
fn spread(answers: &[FinishedRun], quantity: impl Fn(&[f64]) -> Vec<f64>) -> f64 {
    if !answers.iter().all(is_solved) {
        return f64::NAN;
    }
    let first = quantity(&answers[0].impulses);
    let mut distances = Vec::new();
    for answer in answers {
        let deviation = difference(&quantity(&answer.impulses), &first);
        distances.push(norm(&deviation) / norm(&first));
    }
    largest(distances)
}

fn impulses_differ(answers: &[FinishedRun]) -> Claim {
    Claim::new(
        "Redundant contacts have many right impulses.",
        "largest relative distance from PGS's impulses",
        spread(answers, |impulses| impulses.to_vec()),
        DIFFERENT,
    )
}

fn velocities_agree(answers: &[FinishedRun], problem: &Problem) -> Claim {
    Claim::new(
        "They all give one velocity.",
        "the same for the velocities",
        spread(answers, |impulses| problem.velocities_at(impulses)),
        EQUAL,
    )
}

fn pgj_needs_shorter_steps(omega_limits: &[[f64; 2]]) -> Claim {
    Claim::new(
        "Redundancy makes PGJ diverge.",
        "exponent of its largest ω in the number of points",
        exponent(omega_limits),
        FALLING,
    )
}

fn pgs_is_spared(omega_limits: &[[f64; 2]]) -> Claim {
    Claim::new(
        "It spares PGS.",
        "the same exponent for PGS",
        exponent(omega_limits),
        STEADY,
    )
}
