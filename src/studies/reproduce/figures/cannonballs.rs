//! A pyramid of disks collapses, with and without stabilisation.

use std::ops::RangeFrom;

use super::prelude::*;
use super::shared::stabilization::{self, INFEASIBILITY, StabilizationPair};
use crate::common::words::rounded;
use crate::dynamics::StepStatistics;

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "cannonballs",
    source: "Hart & Anitescu, Figures 3 to 6 and 8",
    origin: FigureOrigin::Reproduced,
    repetition: Repetition::Once,
    default_seconds: 2.0,
    full_seconds: 2.0,
    make,
};

/// Of a disk, in metres.
const RADIUS: f64 = 3.0;
const FRAMES: u64 = 4;
/// As a share of the duration.
const LAST_SECOND: RangeFrom<f64> = 0.95..;

/// An overlap or a gap above this counts as large, in metres.
const LARGE: f64 = 1e-3;

/// Twice the paper's envelope, in metres.
const WIDER_ENVELOPE: &str = "0.6";

/// Another choice for something that the paper does not state.
struct SceneReading {
    words: &'static str,
    key: &'static str,
    value: &'static str,
}

const READINGS: [SceneReading; 6] = [
    SceneReading {
        words: "an exactly symmetric start",
        key: "imperfection",
        value: "0",
    },
    SceneReading {
        words: "rows 1 mm off centre",
        key: "imperfection",
        value: "1e-3",
    },
    SceneReading {
        words: "rows that start 0.1 off centre and 0.1 above each other",
        key: "imperfection",
        value: "0.1",
    },
    SceneReading {
        words: "a table that just holds the disks",
        key: "half_table",
        value: "63.5",
    },
    SceneReading {
        words: "g = 9.8 m/s²",
        key: "gravity",
        value: "[0, -9.8]",
    },
    SceneReading {
        words: "g = 10 m/s²",
        key: "gravity",
        value: "[0, -10]",
    },
];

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

    let mut varied = Vec::new();
    for reading in READINGS {
        varied.push(stabilization::vary(
            runner,
            "cannonballs",
            reading.key,
            reading.value,
        )?);
    }
    let collapses = Collapses {
        plain: pair,
        varied,
    };
    let widened = stabilization::vary(runner, "cannonballs", "envelope", WIDER_ENVELOPE)?;

    section.claim(stabilization_helps_on_average(&collapses));
    section.claim(large_infeasibility_persists_without(&collapses));
    section.claim(all_disks_end_on_the_table(&collapses));
    section.claim(infeasibility_vanishes_with_both(&collapses, &widened));
    Ok(())
}

/// The figure's own runs, and those under each of [`READINGS`].
struct Collapses {
    plain: StabilizationPair,
    varied: Vec<StabilizationPair>,
}

impl Collapses {
    /// A claim that is measured under every reading.
    fn claim(
        &self,
        statement: &str,
        quantity: &str,
        measure: fn(&StabilizationPair) -> f64,
        criterion: Criterion,
    ) -> Claim {
        let mut claim = Claim::new(statement, quantity, measure(&self.plain), criterion);
        for (reading, pair) in READINGS.iter().zip(&self.varied) {
            claim = claim.or_read_as(&format!("the same with {}", reading.words), measure(pair));
        }
        claim
    }
}

/// A quantity's mean without stabilisation, over that with it.
fn without_over_with(pair: &StabilizationPair, quantity: fn(&StepStatistics) -> f64) -> f64 {
    pair.unstabilized.mean(quantity) / pair.stabilized.mean(quantity)
}

fn stabilization_helps_on_average(collapses: &Collapses) -> Claim {
    collapses.claim(
        "Stabilisation gives less infeasibility on average, though not at every moment.",
        "its mean over the run, without stabilisation over with",
        |pair| without_over_with(pair, |step| step.penetration),
        Above(1.0),
    )
}

fn large_infeasibility_persists_without(collapses: &Collapses) -> Claim {
    collapses.claim(
        "Without it, large infeasibility persists.",
        "steps with an overlap above 1 mm, without stabilisation over with",
        |pair| without_over_with(pair, |step| f64::from(step.penetration > LARGE)),
        Above(1.0),
    )
}

fn all_disks_end_on_the_table(collapses: &Collapses) -> Claim {
    collapses
        .claim(
            "At the end every disk lies on the table.",
            "disks more than 1 mm above it, with stabilisation",
            |pair| pair.stabilized.at_end(|heights| count_aloft(heights)),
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

/// The larger of the two methods' mean overlaps over the last second, in metres.
fn final_infeasibility(pair: &StabilizationPair) -> f64 {
    let both = [&pair.stabilized, &pair.unstabilized];
    largest(both.map(|record| record.mean_during(LAST_SECOND, |step| step.penetration)))
}

fn infeasibility_vanishes_with_both(collapses: &Collapses, widened: &StabilizationPair) -> Claim {
    let claim = collapses.claim(
        "By then the infeasibility has all but vanished, with both methods.",
        "the larger of their means over the last second, in m",
        final_infeasibility,
        AtMost(LARGE),
    );
    claim.unless_it_holds(&format!(
        "A disk that falls faster than 6 m/s can cross the paper's envelope of 0.3 within a step, \
         and without stabilisation the table does not push it out. Whether one does is decided by \
         the phase of its fall, and in nearly every start one does. With an envelope of \
         {WIDER_ENVELOPE}, which is not the paper's, {} m remain.",
        rounded(final_infeasibility(widened))
    ))
}
