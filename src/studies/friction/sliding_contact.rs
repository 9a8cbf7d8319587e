//! The friction of one contact that slides fast, by the heading of its slip.
//!
//! On the cone it is μγ_n, straight against the slip. On a pyramid with k facets it is off by up to
//! π/k in direction, and by up to the factor cos(π/k) in size.

use std::f64::consts::PI;

use super::plan::{DRAWN_FACETS, FITS};
use crate::charts::Page;
use crate::charts::plot::{Axis, Figure, Panel, Series, SeriesKind, Style};
use crate::common::Result;
use crate::harness::Bench;
use crate::harness::executor::{RunRequest, Runner};
use crate::problems::{Block, Fit, FrictionModel, Law, ModelFields, Problem, SparseMatrix};
use crate::solvers::Settings;

/// It is exact on pyramids.
const SOLVER: &str = "lemke";
const MU: f64 = 0.5;
/// In units of the approach speed. Friction then hardly turns the slip within the step.
const SLIP_SPEED: f64 = 1e4;

/// The headings go once round in this many steps.
const HEADING_STEPS: u32 = 720;
/// In degrees. The slip is taken in the middle of each of those steps.
const HEADING_OFFSET: f64 = 0.25;

/// In pixels.
const PANEL_SIZE: [f64; 2] = [400.0, 360.0];
const CURVE_WIDTH: f64 = 1.3;

/// The friction impulse of a sliding contact.
#[derive(Clone, Copy, Debug)]
struct SlidingFriction {
    /// Its part against the slip, as a share of μγ_n.
    share: f64,
    /// Its angle from straight against the slip, in radians.
    angle: f64,
}

impl SlidingFriction {
    /// Solves the contact with its slip at this angle from tangent 1, in radians.
    fn measure(runner: &mut Runner<'_>, model: FrictionModel, heading: f64) -> Result<Self> {
        let identity = SparseMatrix::assemble(3, 3, (0..3).map(|row| (row, row, 1.0)));
        let free_velocities = vec![-1.0, SLIP_SPEED * heading.cos(), SLIP_SPEED * heading.sin()];
        let problem = Problem::assembled(vec![Block::Contact(MU)], identity, free_velocities)?;
        let settings = Settings {
            threads: 1,
            ..Settings::default()
        };
        let request = RunRequest::new(SOLVER, ModelFields::exactly(model), &settings);
        let impulse = runner.solve(&problem, &request)?.impulses;

        let (sin, cos) = heading.sin_cos();
        let against = -impulse[1] * cos - impulse[2] * sin;
        let across = impulse[1] * sin - impulse[2] * cos;
        Ok(Self {
            share: against / (MU * impulse[0]),
            angle: across.atan2(against).abs(),
        })
    }

    /// The share and the angle that are furthest from the cone's at any heading, in closed form.
    fn bound(facets: u32, fit: Fit) -> Self {
        let angle = PI / f64::from(facets);
        let share = match fit {
            Fit::Inner => angle.cos(),
            Fit::Outer => 1.0 / angle.cos(),
        };
        Self { share, angle }
    }
}

pub(super) fn add_to(page: &mut Page, bench: &Bench) -> Result<()> {
    let mut runner = Runner::new(bench);
    let mut panels = Vec::new();
    for fit in FITS {
        panels.extend(panels_of_fit(&mut runner, fit)?);
    }
    let mut figure = Figure::new("One sliding contact", panels);
    figure.panel_size = PANEL_SIZE;
    page.plot(
        "sliding contact",
        figure,
        "Against the slip's heading from tangent 1. The cone has 1 and 0° everywhere. The bounds \
         are cos(π/k) for the inner fit, 1/cos(π/k) for the outer, and π/k. This is Coulomb's \
         law; the relaxed one keeps the same bounds.",
    );
    Ok(())
}

/// In degrees.
fn headings() -> impl Iterator<Item = f64> {
    (0..=HEADING_STEPS).map(|step| 360.0 / f64::from(HEADING_STEPS) * f64::from(step))
}

/// The friction's share and its direction error, each with a curve and a bound for each pyramid.
fn panels_of_fit(runner: &mut Runner<'_>, fit: Fit) -> Result<[Panel; 2]> {
    // The axes hold the square's bounds: a share of 1/√2 or √2, and 45°.
    let highest_share = match fit {
        Fit::Inner => 1.05,
        Fit::Outer => 1.5,
    };
    let share_axis = Axis::linear("friction against the slip / μγₙ").with_range(0.5, highest_share);
    let angle_axis = Axis::linear("direction error (degrees)").with_range(0.0, 50.0);
    let mut share_panel = polar_panel(fit, share_axis);
    let mut angle_panel = polar_panel(fit, angle_axis);

    for (index, facets) in DRAWN_FACETS.into_iter().enumerate() {
        let model = FrictionModel::pyramid(Law::Coulomb, facets, fit)?;
        let mut shares = Vec::new();
        let mut angles = Vec::new();
        for heading in headings().map(|heading| heading + HEADING_OFFSET) {
            let friction = SlidingFriction::measure(runner, model, heading.to_radians())?;
            shares.push([heading, friction.share]);
            angles.push([heading, friction.angle.to_degrees()]);
        }
        let bound = SlidingFriction::bound(facets, fit);
        share_panel.series.push(curve(facets, index, shares));
        share_panel.series.push(circle(bound.share));
        angle_panel.series.push(curve(facets, index, angles));
        angle_panel.series.push(circle(bound.angle.to_degrees()));
    }
    Ok([share_panel, angle_panel])
}

fn polar_panel(fit: Fit, radius: Axis) -> Panel {
    Panel {
        title: format!("{fit} fit: {}", radius.label),
        polar: true,
        ..Panel::new(Axis::linear("slip heading (degrees)"), radius, Vec::new())
    }
}

fn curve(facets: u32, index: usize, points: Vec<[f64; 2]>) -> Series {
    Series {
        label: format!("{facets} facets"),
        points,
        style: Style::nth(index).with_width(CURVE_WIDTH),
        ..Series::default()
    }
}

fn circle(bound: f64) -> Series {
    Series {
        label: "closed-form bound".to_owned(),
        points: headings().map(|heading| [heading, bound]).collect(),
        style: Style::guide(SeriesKind::Line),
        ..Series::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The largest error of the share, and the largest angle, over the headings of one facet.
    fn worst_errors(model: FrictionModel, facets: u32) -> [f64; 2] {
        let bench = Bench::default();
        let mut runner = Runner::new(&bench);
        let mut worst_share: f64 = 0.0;
        let mut worst_angle: f64 = 0.0;
        for step in 0..=400 {
            let heading = PI / f64::from(facets) * f64::from(step) / 200.0;
            let friction = SlidingFriction::measure(&mut runner, model, heading).unwrap();
            worst_share = worst_share.max((friction.share - 1.0).abs());
            worst_angle = worst_angle.max(friction.angle);
        }
        [worst_share, worst_angle]
    }

    fn check_pyramids(law: Law, fit: Fit) {
        let mut coarser = [f64::INFINITY; 2];
        for facets in [4, 8, 16, 32] {
            let model = FrictionModel::pyramid(law, facets, fit).unwrap();
            let worst = worst_errors(model, facets);
            let bound = SlidingFriction::bound(facets, fit);
            let bounds = [(bound.share - 1.0).abs(), bound.angle];
            for index in 0..2 {
                assert!(worst[index] <= bounds[index] + 1e-9, "{model}: {worst:?}");
                assert!(worst[index] < 0.6 * coarser[index], "{model}: {worst:?}");
                // Under the relaxed law γ_n grows with the slip, and friction turns the slip by a
                // finite angle.
                if law == Law::Coulomb {
                    assert!(worst[index] > 0.98 * bounds[index], "{model}: {worst:?}");
                }
            }
            coarser = worst;
        }
    }

    #[test]
    fn the_worst_errors_meet_their_closed_forms_and_shrink_as_the_facets_double() {
        for law in [Law::Coulomb, Law::Relaxed] {
            for fit in FITS {
                check_pyramids(law, fit);
            }
        }
    }
}
