//! A large disk rises through 200 small ones, at a long time step.

use super::brazil_nut::{final_rank, rank, ranks};
use super::prelude::*;

pub(super) const FIGURE: Declaration = Declaration {
    name: "brazil-nut-2d",
    source: "Hart & Anitescu, Figures 7 and 9",
    origin: Origin::Reconstructed,
    seconds: [15.0, 15.0],
    make,
};

const SHAKES: u64 = 30;

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    exhibit.describe(
        "201 disks with μ = 0.5 are shaken for 75 s in steps of 0.1 s. Each step solves the convex relaxation to a residual of 1e-6.",
        "The radii of 1 and 3, the box, the shake and the envelope are ours, and overlaps are undone at a limited speed. The envelope is 1: with the 0.3 of the paper's other examples, missed contacts leave overlaps of over a radius. The solver auto stands in for PATH.",
    );
    let mut trials: Vec<Trial> = lab
        .with_guests(&["auto"])
        .iter()
        .map(|spec| Trial::new("brazil-nut-2d", "", spec).probed(rank, SHAKES))
        .collect();
    trials[0] = trials[0].clone().filmed(4);
    let traces = lab.time(&trials)?;
    exhibit.frames(&trials[0], &traces[0])?;
    let history = |y: Axis, quantity: fn(&crate::dynamics::StepStatistics) -> f64| {
        by_model(&traces, &simulated_time(), &y, |trace| {
            trace.history(quantity)
        })
    };
    let panels = [
        history(Axis::log("solver time a step (s)"), |step| {
            step.solve_seconds
        }),
        history(Axis::linear("contacts"), |step| step.contacts as f64),
        ranks(&traces),
        history(Axis::linear("deepest overlap (m)"), |step| step.penetration),
    ];
    exhibit.plot(
        "The shaken disks",
        panels.concat(),
        "The paper plots the time and the contacts.",
    );
    exhibit.costs(&traces);

    exhibit.claim(Claim::new(
        "The large disk emerges on top.",
        "small disks below it over the last four shakes, in %",
        final_rank(&traces[0]),
        Above(80.0),
    ).if_it_fails("It rises steadily, but has not reached the top when the paper's 75 s end. The paper does not say how hard it shakes."));
    exhibit.claim(Claim::new(
        "A step as long as 0.1 s is usable.",
        "mean of each step's deepest overlap, in % of a small disk's diameter",
        100.0 * traces[0].mean(.., |step| step.penetration) / 2.0,
        AtMost(10.0),
    ));
    Ok(())
}
