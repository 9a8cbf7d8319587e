//! A plate on more points than it needs.

use super::prelude::*;
use crate::dynamics::Vector;
use crate::problems::real::{difference, norm};
use crate::problems::{Block, FrictionModel, Problem, SparseMatrix};
use crate::solvers::{Settings, Status};

pub(super) const FIGURE: Declaration = Declaration {
    name: "redundancy",
    source: "Tasora & Anitescu 2011, §4.2 and §6.2; Negrut, Serban & Tasora 2017, §6",
    origin: Origin::Extension,
    seconds: [1.0, 1.0],
    make,
};

const SIDES: [usize; 5] = [2, 3, 4, 6, 8];
const SOLVERS: [&str; 4] = ["pgs", "pgs:order=random", "apgd", "ipm"];

/// A plate of 1 kg and 1 × 1 × 0.2 m slides at 0.1 m/s on side × side points, for a step of 10 ms.
fn plate(side: usize) -> Result<Problem> {
    let place = |index: usize| index as f64 / (side - 1) as f64 - 0.5;
    let arms =
        (0..side * side).map(|point| Vector::new(place(point / side), place(point % side), -0.1));
    let rows = arms.flat_map(|arm| {
        [Vector::z(), Vector::x(), Vector::y()].map(|axis| (axis, arm.cross(&axis)))
    });
    let rows: Vec<(Vector, Vector)> = rows.collect();
    let (inertia, free) = (
        Vector::new(1.04, 1.04, 2.0) / 12.0,
        Vector::new(0.1, 0.0, -0.0981),
    );
    let entry = |a: &(Vector, Vector), b: &(Vector, Vector)| {
        a.0.dot(&b.0) + a.1.component_div(&inertia).dot(&b.1)
    };
    let delassus: Vec<Vec<f64>> = rows
        .iter()
        .map(|a| rows.iter().map(|b| entry(a, b)).collect())
        .collect();
    let free_velocities = rows.iter().map(|(axis, _)| axis.dot(&free)).collect();
    Problem::assembled(
        vec![Block::Contact(0.5); side * side],
        SparseMatrix::from_rows(&delassus)?,
        free_velocities,
    )
}

/// The largest ω that solves the plate within 2,000 sweeps, from 1/128 to 2 in quarters of an octave.
fn largest_omega(lab: &Lab<'_>, method: &str, side: usize) -> Result<[f64; 2]> {
    let omegas: Vec<f64> = (-28..4)
        .map(|quarter| (f64::from(quarter) / 4.0).exp2())
        .collect();
    let specs: Vec<String> = omegas
        .iter()
        .map(|omega| format!("{method}:omega={omega}"))
        .collect();
    let answers = lab.solve(
        &plate(side)?,
        &specs,
        &Settings {
            max_iterations: 2000,
            ..Settings::default()
        },
    )?;
    let solving = omegas
        .iter()
        .zip(&answers)
        .filter(|(_, (run, _))| run.status == Status::Solved);
    Ok([
        (side * side) as f64,
        largest(solving.map(|(&omega, _)| omega)),
    ])
}

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    exhibit.describe(
        "One step of a square plate that slides on a grid of 4 to 64 points, with μ = 0.5 under the relaxed law. Three points would carry it.",
        "The papers state these effects and show no experiment.",
    );
    let problem = plate(4)?;
    let answers = lab.solve(
        &problem,
        &lab.with_guests(&SOLVERS),
        &Settings {
            tolerance: 1e-10,
            time_limit: Some(10.0),
            ..Settings::default()
        },
    )?;
    let others = answers
        .iter()
        .filter(|(run, _)| run.model != FrictionModel::RELAXED);
    let left_out = others.map(|(run, _)| {
        format!(
            " {} is left out, since it solves the {}.",
            run.label, run.model
        )
    });
    let comparable = answers
        .iter()
        .enumerate()
        .filter(|(_, (run, _))| run.model == FrictionModel::RELAXED);
    let curves = comparable.map(|(index, (run, impulses))| {
        let label = format!(
            "{}{}",
            run.shown_label(),
            if run.status == Status::Solved {
                ""
            } else {
                " (not solved)"
            }
        );
        Series::marked(
            &label,
            index,
            (1..)
                .zip(impulses.0.iter().step_by(3))
                .map(|(point, &normal)| [f64::from(point), normal])
                .collect(),
        )
    });
    let panel = Panel::new(
        Axis::linear("contact point"),
        Axis::linear("normal impulse (N·s)"),
        curves.collect(),
    );
    exhibit.plot(
        "Answers on 16 points",
        vec![panel],
        &format!(
            "Solved to a residual of 1e-10 unless marked.{}",
            left_out.collect::<String>()
        ),
    );
    let limits = |method: &str| {
        SIDES
            .iter()
            .map(|&side| largest_omega(lab, method, side))
            .collect::<Result<Vec<_>>>()
    };
    let (seidel, jacobi) = (limits("pgs")?, limits("pgj")?);
    let curves = vec![
        Series::marked("PGS", 0, seidel.clone()),
        Series::marked("PGJ", 1, jacobi.clone()),
    ];
    let panel = Panel::new(
        Axis::log("contact points"),
        Axis::log("largest ω that converges"),
        curves,
    );
    exhibit.plot(
        "The step length that redundancy allows",
        vec![panel],
        "To a residual of 1e-8 within 2,000 sweeps.",
    );

    let own = &answers[..SOLVERS.len()];
    let spread = |quantity: &dyn Fn(&[f64]) -> Vec<f64>| {
        let first = quantity(&own[0].1.0);
        let distances = own.iter().map(|(run, impulses)| {
            if run.status == Status::Solved {
                norm(&difference(&quantity(&impulses.0), &first)) / norm(&first)
            } else {
                f64::NAN
            }
        });
        largest(distances)
    };
    exhibit.claim(Claim::new(
        "Redundant contacts have many right impulses.",
        "largest relative distance from PGS's impulses",
        spread(&<[f64]>::to_vec),
        Above(0.1),
    ));
    exhibit.claim(Claim::new(
        "They all give one velocity.",
        "the same for the velocities",
        spread(&|impulses| problem.velocities_at(impulses)),
        AtMost(1e-6),
    ));
    exhibit.claim(Claim::new(
        "Redundancy makes PGJ diverge.",
        "exponent of its largest ω in the number of points",
        exponent(&jacobi),
        AtMost(-0.5),
    ));
    exhibit.claim(Claim::new(
        "It spares PGS.",
        "the same exponent for PGS",
        exponent(&seidel),
        Above(-0.2),
    ));
    Ok(())
}
