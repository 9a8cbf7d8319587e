//! The time of a step by the number of forklifts, and their joints' errors.

mod joint_errors;
mod truck;

use joint_errors::{JointErrors, JointExperiment};
use truck::{PGJ, STEPS, SWEEPS, truck_trial};

use super::prelude::*;
use crate::charts::Table;
use crate::common::words::{MISSING, rounded};

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "forklift-scaling",
    source: "Tasora & Anitescu 2011, Table 1",
    origin: FigureOrigin::Reconstructed,
    repetition: Repetition::Repeats(5),
    default_seconds: 25.0,
    full_seconds: 180.0,
    make,
};

const DEFAULT_FLEETS: [u32; 5] = [1, 50, 100, 200, 400];
/// With its pallet.
const BODIES_PER_TRUCK: f64 = 8.0;

/// The recipe's time step.
const STEP_MILLISECONDS: f64 = 5.0;

const TABLE_1: [StepCost; 5] = [
    StepCost::new(1.0, 70.0, 0.22, 0.1),
    StepCost::new(400.0, 28_000.0, 135.0, 39.0),
    StepCost::new(800.0, 56_000.0, 268.0, 79.0),
    StepCost::new(1200.0, 84_000.0, 396.0, 130.0),
    StepCost::new(1600.0, 112_000.0, 550.0, 200.0),
];
/// For the exponent of a power law.
const ABOUT_LINEAR: Criterion = Between(0.8, 1.2);
/// For the ratio of two errors.
const UNCHANGED: Criterion = Between(0.9, 1.1);

/// A line of the paper's Table 1: the size and times of a step.
struct StepCost {
    trucks: f64,
    rows: f64,
    solver_ms: f64,
    collision_ms: f64,
}

impl StepCost {
    const fn new(trucks: f64, rows: f64, solver_ms: f64, collision_ms: f64) -> Self {
        Self {
            trucks,
            rows,
            solver_ms,
            collision_ms,
        }
    }

    fn of(record: &TrialRecord) -> Self {
        Self {
            trucks: record.bodies as f64 / BODIES_PER_TRUCK,
            rows: record.mean(|step| (3 * step.contacts + step.bilateral_rows) as f64),
            solver_ms: 1e3 * record.median(|step| step.solve_seconds),
            collision_ms: 1e3 * record.median(|step| step.collision_seconds),
        }
    }
}

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    let papers_fleets = TABLE_1.map(|line| line.trucks as u32);
    let fleets = runner.sized(DEFAULT_FLEETS, papers_fleets);
    let [.., most_trucks] = fleets;
    describe(section, most_trucks);

    let mut by_solver = Vec::new();
    for spec in runner.with_user_solvers(&[PGJ]) {
        by_solver.push(runner.simulate_serially(&fleets.map(|trucks| trial(spec, trucks)))?);
    }
    plot_times(section, &by_solver);
    section.table(comparison_table(&by_solver));

    let pgj = &by_solver[0];
    section.claim(time_is_linear_in_the_rows(&pgj[1..]));
    section.claim(one_truck_runs_in_real_time(&pgj[0]));
    if runner.is_shown() {
        let joints = JointExperiment::run(runner)?;
        section.paragraph(
            "One truck's largest joint errors, with each choice that the paper leaves open. \
             The scaled stabilisation undoes 1% of an error in a step.",
        );
        section.table(joints.table());
        for claim in joints.claims() {
            section.claim(claim);
        }
        section.claim(fleet_size_leaves_the_precision(
            &pgj[0],
            &pgj[fleets.len() - 1],
        ));
    }
    Ok(())
}

fn describe(section: &mut FigureSection<'_>, most_trucks: u32) {
    let set_up = format!(
        "Up to {most_trucks} trucks with their pallets, for 100 steps of 5 ms with 20 PGJ \
         iterations each at ω = 0.2, on one thread. Times are medians over the steps."
    );
    section.describe(
        &set_up,
        "The trucks' sizes, masses and manoeuvre are ours, with 14 contacts each against the \
         paper's 12. So is the cold start. The paper's times are means from a Centrino T2600 at \
         2.17 GHz, so they show the trend and are no race.",
    );
}

fn trial(spec: &str, trucks: u32) -> Trial {
    truck_trial(spec, trucks, STEPS)
        .set("max_iter", SWEEPS)
        .set("stabilization", "clamped")
        .set("warm_start", false)
}

fn against_rows(costs: &[StepCost], time: fn(&StepCost) -> f64) -> Vec<[f64; 2]> {
    costs.iter().map(|cost| [cost.rows, time(cost)]).collect()
}

fn plot_times(section: &mut FigureSection<'_>, by_solver: &[Vec<TrialRecord>]) {
    let solver = time_panel(by_solver, "solver time a step (ms)", |cost| cost.solver_ms);
    let collision = time_panel(by_solver, "collision time a step (ms)", |cost| {
        cost.collision_ms
    });
    section.plot(
        "Time of a step",
        vec![solver, collision],
        "A slope of 1 is linear growth. Solvers of another friction model are in the table only.",
    );
}

/// A time against the rows: the paper's, and that of each solver with PGJ's friction model.
fn time_panel(by_solver: &[Vec<TrialRecord>], label: &str, time: fn(&StepCost) -> f64) -> Panel {
    let model = by_solver[0][0].model;
    let papers = against_rows(&TABLE_1, time);
    let mut curves = vec![Series::marked("the paper's Table 1", 0, papers)];
    for fleets in by_solver {
        if fleets[0].model == model {
            let costs: Vec<StepCost> = fleets.iter().map(StepCost::of).collect();
            let points = against_rows(&costs, time);
            curves.push(Series::marked(&fleets[0].label, curves.len(), points));
        }
    }
    let x = Axis::log("rows: 3 a contact, 1 a joint constraint");
    Panel::new(x, Axis::log(label), curves)
}

/// Each simulation beside the paper's line for as many trucks.
fn comparison_table(by_solver: &[Vec<TrialRecord>]) -> Table {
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
    for record in by_solver.iter().flatten() {
        let ours = StepCost::of(record);
        let papers_line = TABLE_1.iter().find(|line| line.trucks == ours.trucks);
        let papers = |column: fn(&StepCost) -> f64| match papers_line {
            Some(line) => column(line).into(),
            None => MISSING.into(),
        };
        table.rows.push(vec![
            record.label.as_str().into(),
            ours.trucks.into(),
            record.bodies.into(),
            rounded(ours.rows).into(),
            papers(|line| line.rows),
            rounded(ours.solver_ms).into(),
            papers(|line| line.solver_ms),
            rounded(ours.collision_ms).into(),
            papers(|line| line.collision_ms),
        ]);
    }
    table
}

fn time_is_linear_in_the_rows(fleets: &[TrialRecord]) -> Claim {
    let costs: Vec<StepCost> = fleets.iter().map(StepCost::of).collect();
    let updates = paired(
        costs.iter().map(|cost| cost.rows),
        fleets.iter().map(TrialRecord::block_updates),
    );
    Claim::new(
        "The solver's time grows about linearly with the rows.",
        "exponent of the fitted power law, without the single truck",
        exponent(&against_rows(&costs, |cost| cost.solver_ms)),
        ABOUT_LINEAR,
    )
    .paper("1.01, from its table")
    .timed(
        "the same exponent for the updates of contacts and joint rows",
        exponent(&updates),
    )
}

fn one_truck_runs_in_real_time(one_truck: &TrialRecord) -> Claim {
    Claim::new(
        "One truck runs faster than real time.",
        "a whole step, in ms",
        1e3 * one_truck.mean(|step| step.seconds),
        AtMost(STEP_MILLISECONDS),
    )
    .paper("0.32")
    .timed(
        "updates of contacts and joint rows a step",
        one_truck.block_updates(),
    )
}

fn fleet_size_leaves_the_precision(one_truck: &TrialRecord, fleet: &TrialRecord) -> Claim {
    let error = |record| JointErrors::during(record, ..).position;
    Claim::new(
        "The precision does not depend on the number of trucks, which do not touch.",
        "position error with the most trucks over that with one",
        error(fleet) / error(one_truck),
        UNCHANGED,
    )
}
