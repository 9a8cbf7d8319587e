//! The slope at which a block starts to slide, by the heading of the slope.
//!
//! On the cone it is atan μ at every heading. On a pyramid it is atan(μρ), where ρ is the radius of
//! the friction polygon in the downhill direction.

use std::f64::consts::PI;

use super::plan::{DRAWN_FACETS, FITS};
use super::trajectory::{AccurateStepper, BLOCK_TIME_LIMIT};
use crate::charts::Page;
use crate::charts::plot::{Axis, Figure, Panel, Series, SeriesKind, Style};
use crate::common::Result;
use crate::dynamics::scene::Recipe;
use crate::harness::Bench;
use crate::harness::executor::side_by_side;
use crate::problems::{Fit, FrictionModel, Law};

/// The `incline` scene's coefficient.
const MU: f64 = 0.5;

/// The bisection starts from slopes on which the block holds and slides under every model, and ends
/// when they are this close. All are in degrees.
const HOLDING_SLOPE: f64 = 10.0;
const SLIDING_SLOPE: f64 = 45.0;
const SLOPE_RESOLUTION: f64 = 0.005;
/// A block that moves further than this in one step slides, in metres. Empirical.
const LEAST_SLIDE: f64 = 1e-11;

/// The drawn pyramids repeat after a quarter turn. It is simulated in this many steps of the
/// heading.
const SIMULATED_HEADING_STEPS: u32 = 24;
/// The closed form is drawn in this many.
const EXACT_HEADING_STEPS: u32 = 360;
/// In pixels.
const EXACT_CURVE_WIDTH: f64 = 1.0;

pub(super) fn add_to(page: &mut Page, bench: &Bench, jobs: usize) -> Result<()> {
    let incline = Recipe::built_in("incline")?;
    let mut panels = Vec::new();
    for fit in FITS {
        panels.push(panel(bench, &incline, fit, jobs)?);
    }
    page.plot(
        "sliding onset",
        Figure::new("When a block starts to slide, μ = 0.5", panels),
        "Dots are simulated, by bisection on the slope. Lines are the closed form.",
    );
    Ok(())
}

/// The headings from 0 to 90 degrees.
fn quarter_turn(steps: u32) -> Vec<f64> {
    (0..=steps)
        .map(|step| 90.0 / f64::from(steps) * f64::from(step))
        .collect()
}

fn panel(bench: &Bench, incline: &Recipe, fit: Fit, jobs: usize) -> Result<Panel> {
    let mut series = vec![Series::level("cone: atan μ", MU.atan().to_degrees())];
    for (index, facets) in DRAWN_FACETS.into_iter().enumerate() {
        let mut exact = Vec::new();
        for heading in quarter_turn(EXACT_HEADING_STEPS) {
            exact.push([heading, exact_onset(facets, fit, heading)]);
        }
        series.push(Series {
            label: String::new(),
            points: exact,
            style: Style::nth(index).with_width(EXACT_CURVE_WIDTH),
            ..Series::default()
        });

        let model = FrictionModel::pyramid(Law::Coulomb, facets, fit)?;
        let headings = quarter_turn(SIMULATED_HEADING_STEPS);
        let simulated = side_by_side(&headings, jobs, |&heading| {
            Ok([heading, simulated_onset(bench, incline, model, heading)?])
        })?;
        series.push(Series {
            label: format!("{facets} facets"),
            points: simulated,
            style: Style::nth(index).with_kind(SeriesKind::Dots),
            ..Series::default()
        });
    }
    let x = Axis::linear("downhill heading (degrees)");
    let y = Axis::linear("slope at the onset (degrees)");
    Ok(Panel {
        title: format!("{fit} fit"),
        ..Panel::new(x, y, series)
    })
}

/// The slope at which the block starts to slide downhill at this heading, by bisection; NaN if a
/// step cannot be solved. Both angles are in degrees.
fn simulated_onset(
    bench: &Bench,
    incline: &Recipe,
    model: FrictionModel,
    heading: f64,
) -> Result<f64> {
    let stepper = AccurateStepper {
        bench,
        model,
        time_limit: BLOCK_TIME_LIMIT,
    };
    let mut holds = HOLDING_SLOPE;
    let mut slides = SLIDING_SLOPE;
    while slides - holds > SLOPE_RESOLUTION {
        let slope = holds.midpoint(slides);
        let scene = incline.scene(&[
            format!("angle={slope}"),
            format!("heading={heading}"),
            "steps=1".to_owned(),
        ])?;
        let one_step = stepper.run(scene)?;
        let [before, after] = one_step.samples.as_slice() else {
            return Ok(f64::NAN);
        };
        if (after.centres[0] - before.centres[0]).norm() > LEAST_SLIDE {
            slides = slope;
        } else {
            holds = slope;
        }
    }
    Ok(holds.midpoint(slides))
}

/// atan(μρ), in degrees as the heading is. The contact's impulse is the one on the slope.
fn exact_onset(facets: u32, fit: Fit, heading: f64) -> f64 {
    let half_facet = PI / f64::from(facets);
    let inradius = match fit {
        Fit::Inner => half_facet.cos(),
        Fit::Outer => 1.0,
    };
    // The heading at which the middle of the polygon's first side lies.
    let first_side = match fit {
        Fit::Inner => half_facet,
        Fit::Outer => 0.0,
    };
    let from_corner = (heading.to_radians() - first_side + half_facet).rem_euclid(2.0 * half_facet);
    let from_side = from_corner - half_facet;
    (MU * inradius / from_side.cos()).atan().to_degrees()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn between_its_edges_a_square_has_the_friction_over_root_two() {
        let expected = (MU / 2.0_f64.sqrt()).atan().to_degrees();
        assert!((exact_onset(4, Fit::Inner, 45.0) - expected).abs() < 1e-12);
    }

    #[test]
    fn a_block_starts_to_slide_where_the_polygon_says() {
        let bench = Bench::default();
        let incline = Recipe::built_in("incline").unwrap();
        for (facets, fit, heading) in [
            (4, Fit::Inner, 45.0),
            (4, Fit::Outer, 45.0),
            (5, Fit::Inner, 10.0),
            (8, Fit::Outer, 30.0),
        ] {
            let model = FrictionModel::pyramid(Law::Coulomb, facets, fit).unwrap();
            let onset = simulated_onset(&bench, &incline, model, heading).unwrap();
            let error = onset - exact_onset(facets, fit, heading);
            assert!(error.abs() < 0.01, "{model}: {onset}");
        }
    }
}
