//! The precision of a fixed number of sweeps, by the pile's height.

use std::ops::RangeFrom;

use super::prelude::*;
use crate::dynamics::StepStatistics;

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "stack-height",
    source: "Tasora & Anitescu 2011, Figure 9",
    origin: FigureOrigin::Reconstructed,
    repetition: Repetition::Seeds(3),
    default_seconds: 45.0,
    full_seconds: 45.0,
    make,
};

/// Of the box, in metres: from the lowest pile to the tallest.
const WIDTHS: [f64; 5] = [40.0, 28.0, 20.0, 14.0, 10.5];
/// In each time step.
const SWEEPS: [u32; 4] = [40, 80, 160, 320];
/// For the one curve that starts each step warm.
const WARM_SWEEPS: u32 = 80;
/// In seconds.
const DURATION: f64 = 10.0;
/// The last 2 s, as a share of the duration.
const SETTLED: RangeFrom<f64> = 0.8..;

/// For the exponent of a power law.
const PROPORTIONAL: Criterion = Between(0.7, 1.3);

/// In metres.
type PileHeight = f64;

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    section.describe(
        "220 spheres settle for 10 s in square boxes 40 to 10.5 m wide, with h = 0.01 s and a \
         fixed number of PGS sweeps a step.",
        "The widths and sweep counts are ours. Each step starts from zero impulses, since a warm \
         start would hide the sweeps' error. The violation is the mean over the last 2 s, and the \
         height is twice that of the centre of mass.",
    );
    let mut grids = Vec::new();
    for spec in runner.with_approximating_user_solvers("pgs") {
        let grid =
            runner.simulate_grid(&SWEEPS, &WIDTHS, |sweeps, width| trial(spec, sweeps, width))?;
        grids.push(grid);
    }
    section.plot(
        "Precision by the pile's height",
        grids.iter().map(|grid| panel(grid)).collect(),
        "Each point is one simulation.",
    );

    let warm = runner.simulate(&WIDTHS.map(|width| warm_start_trial("pgs", WARM_SWEEPS, width)))?;
    let pgs = &grids[0];
    section.claim(taller_piles_are_less_precise(pgs));
    section.claim(error_is_proportional_to_height(pgs, &warm));
    Ok(())
}

fn trial(spec: &str, sweeps: u32, width: f64) -> Trial<PileHeight> {
    warm_start_trial(spec, sweeps, width).set("warm_start", false)
}

fn warm_start_trial(spec: &str, sweeps: u32, width: f64) -> Trial<PileHeight> {
    Trial::new("sphere-stack", spec)
        .set("duration", DURATION)
        .set("max_iter", sweeps)
        .set("width", width)
        .probed(pile_height, 1)
}

/// The height of a level pile is twice that of its centre of mass.
fn pile_height(_start: &World, world: &World) -> PileHeight {
    2.0 * mean(world.free_bodies().map(|(body, _)| body.centre().z))
}

fn violation(record: &TrialRecord<PileHeight>) -> f64 {
    record.mean_during(SETTLED, |step| step.approach_speed)
}

/// An error, as its mean over the settled steps, against the pile's height.
fn by_height(
    piles: &[TrialRecord<PileHeight>],
    error: fn(&StepStatistics) -> f64,
) -> Vec<[f64; 2]> {
    let heights = piles.iter().map(|pile| pile.at_end(|&height| height));
    paired(
        heights,
        piles.iter().map(|pile| pile.mean_during(SETTLED, error)),
    )
}

/// One solver's panel, with a curve for each number of sweeps.
fn panel(grid: &[Vec<TrialRecord<PileHeight>>]) -> Panel {
    let mut curves = Vec::new();
    for (index, piles) in grid.iter().enumerate() {
        let label = format!("{} iterations", SWEEPS[index]);
        curves.push(Series::marked(
            &label,
            index,
            by_height(piles, |step| step.approach_speed),
        ));
    }
    let x = Axis::log("height of the pile (m)");
    let y = Axis::log("violation (m/s)");
    Panel {
        title: solver_title(grid),
        ..Panel::new(x, y, curves)
    }
}

fn taller_piles_are_less_precise(grid: &[Vec<TrialRecord<PileHeight>>]) -> Claim {
    let tallest = WIDTHS.len() - 1;
    let ratios = grid
        .iter()
        .map(|piles| violation(&piles[tallest]) / violation(&piles[0]));
    Claim::new(
        "A taller pile is solved less precisely.",
        "violation of the tallest pile over that of the lowest; the least over the sweep counts",
        least(ratios),
        Above(1.0),
    )
}

fn error_is_proportional_to_height(
    grid: &[Vec<TrialRecord<PileHeight>>],
    warm: &[TrialRecord<PileHeight>],
) -> Claim {
    let mean_exponent = |error| mean(grid.iter().map(|piles| exponent(&by_height(piles, error))));
    Claim::new(
        "The error is proportional to the height.",
        "exponent of the power law fitted to the violation; the mean over the sweep counts",
        mean_exponent(|step| step.approach_speed),
        PROPORTIONAL,
    )
    .or_read_as(
        "the same for the mean overlap, as in the paper's Figure 11",
        mean_exponent(|step| step.mean_penetration),
    )
    .or_read_as(
        "the same for the judge's residual, which is relative to the load",
        mean_exponent(|step| step.residual),
    )
    .or_read_as(
        &format!("the violation with a warm start and {WARM_SWEEPS} sweeps"),
        exponent(&by_height(warm, |step| step.approach_speed)),
    )
    .paper("1")
    .unless_it_holds("The paper does not say which error it plots, nor whether it starts warm.")
}
