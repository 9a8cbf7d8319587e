//! The time of a step by the number of forklifts, and their joints' errors.

use super::prelude::*;
use crate::charts::{Cell, Table};
use crate::common::words::{MISSING, rounded};

pub(super) const FIGURE: Declaration = Declaration {
    name: "forklift-scaling",
    source: "Tasora & Anitescu 2011, Table 1",
    origin: Origin::Reconstructed,
    seconds: [4.0, 20.0],
    make,
};

/// The paper's trucks, its solver's and its collision detection's milliseconds, and its rows.
const TABLE_1: [[f64; 4]; 5] = [
    [1.0, 0.22, 0.1, 70.0],
    [400.0, 135.0, 39.0, 28_000.0],
    [800.0, 268.0, 79.0, 56_000.0],
    [1200.0, 396.0, 130.0, 84_000.0],
    [1600.0, 550.0, 200.0, 112_000.0],
];
const PGJ: &str = "pgj:omega=0.15";
const STEP_MILLISECONDS: f64 = 5.0;

fn trial(spec: &str, trucks: f64, sweeps: u32) -> Trial {
    Trial::new(
        "forklift",
        &format!(
            "trucks={trucks} steps=100 max_iter={sweeps} stabilization=clamped warm_start=false"
        ),
        spec,
    )
}

/// A run's line in the form of [`TABLE_1`].
fn line(trace: &Trace) -> [f64; 4] {
    [
        trace.bodies as f64 / 8.0,
        1e3 * trace.mean(.., |step| step.solve_seconds),
        1e3 * trace.mean(.., |step| step.collision_seconds),
        trace.mean(.., |step| (3 * step.contacts + step.bilateral_rows) as f64),
    ]
}

fn table(runs: &[Vec<Trace>]) -> Table {
    let headers = [
        "solver",
        "trucks",
        "bodies",
        "rows",
        "paper",
        "solver, ms",
        "paper",
        "collision, ms",
        "paper",
    ];
    let mut table = Table::new(&headers, 1);
    for trace in runs.iter().flatten() {
        let ours = line(trace);
        let paper = |column: usize| {
            TABLE_1
                .iter()
                .find(|line| line[0] == ours[0])
                .map_or(MISSING.to_owned(), |line| line[column].to_string())
        };
        let pairs = [3, 1, 2]
            .into_iter()
            .flat_map(|column| [rounded(ours[column]), paper(column)]);
        let cells = [
            trace.label.clone(),
            ours[0].to_string(),
            trace.bodies.to_string(),
        ]
        .into_iter()
        .chain(pairs);
        table.rows.push(cells.map(Cell::from).collect());
    }
    table
}

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    let counts = lab.sized(
        [1.0, 50.0, 100.0, 200.0, 400.0],
        TABLE_1.map(|line| line[0]),
    );
    exhibit.describe(
        &format!(
            "Up to {} trucks with their pallets, for 100 steps of 5 ms with 20 PGJ iterations each. Times are means over the steps.",
            counts[4]
        ),
        "The trucks' sizes, masses and manoeuvre are ours, with 18 contacts each against the paper's 12. So are the cold start \
         and ω = 0.15: at 0.2 the pallet's 12 redundant contacts make PGJ oscillate, although the joints would hold a little better. The paper's times are from a Centrino T2600 at 2.17 GHz, so they show the trend and are no race.",
    );
    let specs = lab.with_guests(&[PGJ]);
    let runs: Vec<Vec<Trace>> = specs
        .iter()
        .map(|spec| lab.time(&counts.map(|trucks| trial(spec, trucks, 20))))
        .collect::<Result<_>>()?;
    let against_rows = |lines: &[[f64; 4]], column: usize| {
        lines
            .iter()
            .map(|line| [line[3], line[column]])
            .collect::<Vec<_>>()
    };
    let panel = |column: usize, quantity: &str, runs: &[&Vec<Trace>]| {
        let curves = runs.iter().zip(1..).map(|(row, index)| {
            Series::marked(
                &row[0].label,
                index,
                against_rows(&row.iter().map(line).collect::<Vec<_>>(), column),
            )
        });
        let curves = std::iter::once(Series::marked(
            "the paper's Table 1",
            0,
            against_rows(&TABLE_1, column),
        ))
        .chain(curves);
        Panel::new(
            Axis::log("rows: 3 a contact, 1 a joint constraint"),
            Axis::log(quantity),
            curves.collect(),
        )
    };
    let same_model: Vec<&Vec<Trace>> = runs
        .iter()
        .filter(|row| row[0].model == runs[0][0].model)
        .collect();
    let panels = vec![
        panel(1, "solver time a step (ms)", &same_model),
        panel(2, "collision time a step (ms)", &same_model),
    ];
    exhibit.plot(
        "Time of a step",
        panels,
        "A slope of 1 is linear growth. Solvers of another friction model are in the table only.",
    );
    exhibit.table(table(&runs));

    let own = &runs[0];
    exhibit.claim(
        Claim::new(
            "The solver's time grows about linearly with the rows.",
            "exponent of the fitted power law, without the single truck",
            exponent(&against_rows(
                &own[1..].iter().map(line).collect::<Vec<_>>(),
                1,
            )),
            Between(0.8, 1.2),
        )
        .paper("1.01, from its table")
        .timed(),
    );
    let one_truck = 1e3 * own[0].mean(.., |step| step.seconds);
    exhibit.claim(
        Claim::new(
            "One truck runs faster than real time.",
            "a whole step, in ms",
            one_truck,
            AtMost(STEP_MILLISECONDS),
        )
        .paper("0.32")
        .timed(),
    );
    let single =
        lab.simulate(&[20, 80].map(|sweeps| trial(PGJ, 1.0, sweeps).labelled("one truck")))?;
    exhibit.costs(&single);
    let errors = |trace: &Trace| {
        [
            1e3 * trace.peak(.., |step| step.joint_error),
            trace.peak(.., |step| step.joint_speed_error),
        ]
    };
    let (coarse, fine) = (errors(&own[0]), errors(&single[1]));
    let explanation = "The paper gives no masses. Our frame is 48 times as heavy as a wheel, and so few Jacobi sweeps do not carry its weight across the joints. An exact solver holds the same joints to rounding.";
    for (claim, quantity, measured, paper) in [
        (
            "20 iterations hold the joints' positions closely.",
            "largest error, in mm or mrad",
            coarse[0],
            0.031,
        ),
        (
            "80 iterations hold them more closely.",
            "the same at 80 iterations",
            fine[0],
            0.006,
        ),
        (
            "20 iterations hold the joints' speeds closely.",
            "largest error, in m/s or rad/s",
            coarse[1],
            0.024,
        ),
        (
            "80 iterations hold them more closely.",
            "the same at 80 iterations",
            fine[1],
            0.002,
        ),
    ] {
        exhibit.claim(
            Claim::new(claim, quantity, measured, AtMost(2.0 * paper))
                .paper(&paper.to_string())
                .if_it_fails(explanation),
        );
    }
    exhibit.claim(
        Claim::new(
            "More iterations are more precise.",
            "position error at 20 iterations over that at 80",
            coarse[0] / fine[0],
            Above(1.0),
        )
        .paper("5.2"),
    );
    exhibit.claim(Claim::new(
        "The precision does not depend on the number of trucks, which do not touch.",
        "position error with the most trucks over that with one",
        errors(&own[4])[0] / coarse[0],
        Between(0.9, 1.1),
    ));
    Ok(())
}
