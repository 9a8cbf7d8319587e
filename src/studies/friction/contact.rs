//! One contact that slides fast in a given direction.

use std::f64::consts::PI;

use super::FITS;
use crate::charts::Page;
use crate::charts::plot::{Axis, Figure, Panel, Series, Style, Trace};
use crate::common::Result;
use crate::problems::{Block, Fit, Problem, SparseMatrix};
use crate::solvers::{Registry, Settings};

const DRAWN_FACETS: [u32; 3] = [4, 8, 16];
const MU: f64 = 0.5;
/// In units of the approach speed. Friction then hardly turns the slip within the step.
const SLIP: f64 = 1e4;

/// The friction that opposes the slip as a share of μγ_n, and its angle from straight against it.
pub(crate) fn friction_at(registry: &Registry, model: &str, heading: f64) -> Result<[f64; 2]> {
    let identity = SparseMatrix::assemble(3, 3, (0..3).map(|row| (row, row, 1.0)));
    let problem = Problem::assembled(
        vec![Block::Contact(MU)],
        identity,
        vec![-1.0, SLIP * heading.cos(), SLIP * heading.sin()],
    )?;
    let outcome = registry.contender(&format!("lemke:{model}"))?.run(
        &problem,
        &Settings {
            threads: 1,
            ..Settings::default()
        },
    )?;
    let (impulse, (sin, cos)) = (&outcome.impulses, heading.sin_cos());
    let (against, across) = (
        -impulse[1] * cos - impulse[2] * sin,
        impulse[1] * sin - impulse[2] * cos,
    );
    Ok([against / (MU * impulse[0]), across.atan2(against).abs()])
}

pub(super) fn add_to(page: &mut Page, registry: &Registry) -> Result<()> {
    let headings = || (0..=720).map(|step| 0.5 * f64::from(step));
    let mut panels = Vec::new();
    for fit in FITS {
        let mut pair = [
            (
                "friction against the slip / μγₙ",
                0.5,
                if fit == Fit::Inner { 1.05 } else { 1.5 },
            ),
            ("direction error (degrees)", 0.0, 50.0),
        ]
        .map(|(quantity, low, high)| Panel {
            title: format!("{fit} fit: {quantity}"),
            polar: true,
            ..Panel::new(
                Axis::linear("slip heading (degrees)"),
                Axis {
                    low: Some(low),
                    high: Some(high),
                    ..Axis::linear(quantity)
                },
                Vec::new(),
            )
        });
        for (index, facets) in DRAWN_FACETS.into_iter().enumerate() {
            let model = format!("facets={facets},fit={fit}");
            let found: Vec<[f64; 2]> = headings()
                .map(|heading| friction_at(registry, &model, (heading + 0.25).to_radians()))
                .collect::<Result<_>>()?;
            let half = PI / f64::from(facets);
            let bounds = [
                if fit == Fit::Inner {
                    half.cos()
                } else {
                    1.0 / half.cos()
                },
                half.to_degrees(),
            ];
            for (at, panel) in pair.iter_mut().enumerate() {
                let points = headings()
                    .zip(&found)
                    .map(|(heading, found)| [heading + 0.25, [found[0], found[1].to_degrees()][at]])
                    .collect();
                panel.series.push(Series {
                    label: format!("{facets} facets"),
                    points,
                    style: Style {
                        width: 1.3,
                        ..Style::nth(index)
                    },
                });
                panel.series.push(Series {
                    label: "closed-form bound".to_owned(),
                    points: headings().map(|heading| [heading, bounds[at]]).collect(),
                    style: Style::guide(Trace::Line),
                });
            }
        }
        panels.extend(pair);
    }
    page.section("One sliding contact");
    let caption = "Against the slip's heading from tangent 1. The cone has 1 and 0° everywhere. The bounds are cos(π/k) for the inner fit, \
                   1/cos(π/k) for the outer, and π/k. This is Coulomb's law; the relaxed one keeps the same bounds.";
    page.plot(
        "sliding contact",
        Figure {
            panel_size: [400.0, 360.0],
            ..Figure::new("One sliding contact", panels)
        },
        caption,
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_worst_errors_meet_their_closed_forms_and_shrink_as_the_facets_double() {
        let registry = Registry::standard();
        for (law, fit) in ["coulomb", "relaxed"]
            .into_iter()
            .flat_map(|law| FITS.map(|fit| (law, fit)))
        {
            let mut coarser = [f64::INFINITY; 2];
            for facets in [4, 8, 16, 32] {
                let (half, model) = (
                    PI / f64::from(facets),
                    format!("law={law},facets={facets},fit={fit}"),
                );
                // Under the relaxed law γ_n grows with the slip, and friction turns the slip by a finite angle.
                let found: Vec<[f64; 2]> = (0..=400)
                    .map(|step| {
                        friction_at(&registry, &model, half * f64::from(step) / 200.0).unwrap()
                    })
                    .collect();
                let worst = [
                    found
                        .iter()
                        .map(|found| (found[0] - 1.0).abs())
                        .fold(0.0, f64::max),
                    found.iter().map(|found| found[1]).fold(0.0, f64::max),
                ];
                let bounds = [
                    if fit == Fit::Inner {
                        1.0 - half.cos()
                    } else {
                        1.0 / half.cos() - 1.0
                    },
                    half,
                ];
                for at in 0..2 {
                    assert!(
                        worst[at] <= bounds[at] + 1e-9 && worst[at] < 0.6 * coarser[at],
                        "{model}: {worst:?}"
                    );
                    assert!(
                        law == "relaxed" || worst[at] > 0.98 * bounds[at],
                        "{model}: {worst:?}"
                    );
                }
                coarser = worst;
            }
        }
    }
}
