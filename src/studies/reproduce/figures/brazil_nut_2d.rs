//! A large disk rises through 200 small ones, at a long time step.

use super::prelude::*;
use super::shared::nut_rank::{NutRank, final_rank, nut_rank, rank_panels};
use crate::dynamics::StepStatistics;

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "brazil-nut-2d",
    source: "Hart & Anitescu, Figures 7 and 9",
    origin: FigureOrigin::Reconstructed,
    repetition: Repetition::Seeds(5),
    default_seconds: 30.0,
    full_seconds: 30.0,
    make,
};

/// It stands in for the paper's PATH.
const SOLVER: &str = "auto";
/// As in the recipe.
const SHAKES: u64 = 30;
/// Of a small disk, in metres.
const DIAMETER: f64 = 2.0;
const FRAMES: u64 = 4;
/// Other choices for two things that the paper does not state, in metres. The recipe has 3 for
/// both.
const HARDER_AMPLITUDE: f64 = 4.5;
const LARGER_NUT_RADIUS: f64 = 4.0;

/// For the nut's final rank, in %.
const ON_TOP: Criterion = Above(80.0);
/// For an overlap, in % of the diameter.
const USABLE_OVERLAP: Criterion = AtMost(10.0);

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    section.describe(
        "201 disks with μ = 0.5 are shaken for 75 s in steps of 0.1 s. Each step solves the \
         convex relaxation to a residual of 1e-6.",
        "The radii of 1 and 3, the box, the shake and the envelope are ours, and overlaps are \
         undone at a limited speed. The envelope is 1: with the 0.3 of the paper's other \
         examples, missed contacts leave overlaps of over a radius. The solver auto stands in for \
         PATH.",
    );
    let mut trials = vec![trial(SOLVER).filmed(FRAMES)];
    trials.extend(runner.user_solvers().into_iter().map(trial));
    let records = runner.simulate_timed(&trials)?;
    let shaken = &records[0];

    section.frames(&trials[0], shaken)?;
    plot(section, &records);
    section.costs(&records);

    let others = runner.simulate(&[
        trial(SOLVER).set("amplitude", HARDER_AMPLITUDE),
        trial(SOLVER).set("nut_radius", LARGER_NUT_RADIUS),
    ])?;
    section.claim(nut_emerges_on_top(shaken, &others[0], &others[1]));
    section.claim(long_step_is_usable(shaken));
    Ok(())
}

fn trial(spec: &str) -> Trial<NutRank> {
    Trial::new("brazil-nut-2d", spec).probed(nut_rank, SHAKES)
}

fn plot(section: &mut FigureSection<'_>, records: &[TrialRecord<NutRank>]) {
    let history = |y: Axis, quantity: fn(&StepStatistics) -> f64| {
        over_time(records, &y, |record| record.history(quantity))
    };
    let panels = [
        history(Axis::log("solver time a step (s)"), |step| {
            step.solve_seconds
        }),
        history(Axis::linear("contacts"), |step| step.contacts as f64),
        rank_panels(records),
        history(Axis::linear("deepest overlap (m)"), |step| step.penetration),
    ];
    section.plot(
        "The shaken disks",
        panels.concat(),
        "The paper plots the time and the contacts.",
    );
}

fn nut_emerges_on_top(
    shaken: &TrialRecord<NutRank>,
    shaken_harder: &TrialRecord<NutRank>,
    with_larger_nut: &TrialRecord<NutRank>,
) -> Claim {
    Claim::new(
        "The large disk emerges on top.",
        "small disks below it over the last four shakes, in %",
        final_rank(shaken),
        ON_TOP,
    )
    .or_read_as(
        &format!("the same with a shake of amplitude {HARDER_AMPLITUDE} in place of 3"),
        final_rank(shaken_harder),
    )
    .or_read_as(
        &format!("the same with a large disk of radius {LARGER_NUT_RADIUS} in place of 3"),
        final_rank(with_larger_nut),
    )
    .unless_it_holds("The paper shows one run, and gives neither its shake nor its radii.")
}

fn long_step_is_usable(shaken: &TrialRecord<NutRank>) -> Claim {
    Claim::new(
        "A step as long as 0.1 s is usable.",
        "mean of each step's deepest overlap, in % of a small disk's diameter",
        100.0 * shaken.mean(|step| step.penetration) / DIAMETER,
        USABLE_OVERLAP,
    )
}
