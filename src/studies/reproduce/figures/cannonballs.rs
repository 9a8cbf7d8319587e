//! A pyramid of disks collapses, with and without stabilisation.

use std::ops::RangeFrom;

use super::prelude::*;
use super::shared::stabilization::{self, INFEASIBILITY, StabilizationPair};
use crate::dynamics::StepStatistics;

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "cannonballs",
    source: "Hart & Anitescu, Figures 3 to 6 and 8",
    origin: FigureOrigin::Reproduced,
    default_seconds: 1.0,
    full_seconds: 1.0,
    make,
};

/// Of a disk, in metres.
const RADIUS: f64 = 3.0;
const FRAMES: u64 = 4;
/// As a share of the duration.
const LAST_SECOND: RangeFrom<f64> = 0.95..;

/// An overlap or a gap above this counts as large, in metres.
const LARGE: f64 = 1e-3;

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    section.describe(
        "21 disks of radius 3 start at rest as a pyramid, with μ = 0.2. Each of 400 steps of 0.05 \
         s solves one LCP.",
        "Lexicographic Lemke stands in for PATH. The paper does not place its slanted walls. Its \
         disks all end on the table, so ours is a quarter longer than they are side by side. Each \
         row starts 1 µm off centre: an exactly symmetric collapse leaves three disks balanced on \
         one another.",
    );
    let y = Axis::linear(INFEASIBILITY);
    let pair = stabilization::compare(runner, section, "cannonballs", FRAMES, &y)?;

    section.claim(stabilization_helps_on_average(&pair));
    section.claim(large_infeasibility_persists_without(&pair));
    section.claim(all_disks_end_on_the_table(&pair));
    section.claim(infeasibility_vanishes_with_both(&pair));
    Ok(())
}

/// A quantity's mean without stabilisation, over that with it.
fn without_over_with(pair: &StabilizationPair, quantity: fn(&StepStatistics) -> f64) -> f64 {
    pair.unstabilized.mean(quantity) / pair.stabilized.mean(quantity)
}

fn stabilization_helps_on_average(pair: &StabilizationPair) -> Claim {
    Claim::new(
        "Stabilisation gives less infeasibility on average, though not at every moment.",
        "its mean over the run, without stabilisation over with",
        without_over_with(pair, |step| step.penetration),
        Above(1.0),
    )
}

fn large_infeasibility_persists_without(pair: &StabilizationPair) -> Claim {
    Claim::new(
        "Without it, large infeasibility persists.",
        "steps with an overlap above 1 mm, without stabilisation over with",
        without_over_with(pair, |step| f64::from(step.penetration > LARGE)),
        Above(1.0),
    )
}

fn all_disks_end_on_the_table(pair: &StabilizationPair) -> Claim {
    Claim::new(
        "At the end every disk lies on the table.",
        "disks more than 1 mm above it",
        pair.stabilized.at_end(|heights| count_aloft(heights)),
        AtMost(0.0),
    )
    .paper("0")
}

/// The number of disks that are clear of the table; NaN if a height is.
fn count_aloft(heights: &[f64]) -> f64 {
    if heights.iter().any(|height| height.is_nan()) {
        return f64::NAN;
    }
    let aloft = heights.iter().filter(|&&height| height > RADIUS + LARGE);
    aloft.count() as f64
}

fn infeasibility_vanishes_with_both(pair: &StabilizationPair) -> Claim {
    let with = pair
        .stabilized
        .mean_during(LAST_SECOND, |step| step.penetration);
    let without = pair
        .unstabilized
        .mean_during(LAST_SECOND, |step| step.penetration);
    Claim::new(
        "By then the infeasibility has all but vanished, with both methods.",
        "the larger of their means over the last second, in m",
        largest([with, without]),
        AtMost(LARGE),
    )
    .if_it_fails("Without stabilisation, the overlap that one fast landing leaves is never undone.")
}
