//! Whole motions under each model: when a block starts to slide, how a thrown one curves, and how
//! far a scene's trajectories drift apart.

use std::f64::consts::PI;

use super::{FITS, Plan, each};
use crate::charts::Page;
use crate::charts::plot::{Axis, Figure, Panel, Series, Style, Trace};
use crate::common::Result;
use crate::dynamics::scene::Recipe;
use crate::dynamics::{Scene, Simulation, Vector};
use crate::problems::Fit;
use crate::solvers::{Registry, Settings};

/// The `incline` scene's coefficient.
const MU: f64 = 0.5;
/// A step counts as solved at this residual, and is solved to a hundredth of it if that can be done.
const ACCEPTED: f64 = 1e-8;
/// The nudge that shows a scene's own chaos, as a speed.
const PERTURBATION: f64 = 1e-9;
const MOST_SAMPLES: u64 = 400;

/// The time and the free bodies' centres, at even intervals up to the first step that was not solved.
struct Trajectory {
    samples: Vec<(f64, Vec<Vector>)>,
    complete: bool,
}

fn trajectory(
    registry: &Registry,
    scene: Scene,
    model: &str,
    time_limit: f64,
) -> Result<Trajectory> {
    let mut contender = registry.contender(&format!("auto:{model}"))?;
    let settings = Settings {
        tolerance: 0.01 * ACCEPTED,
        threads: 1,
        time_limit: Some(time_limit),
        ..Settings::default()
    };
    crate::kernels::with_threads(1, || {
        let (steps, mut simulation, mut samples) =
            (scene.steps, Simulation::new(scene), Vec::new());
        loop {
            if simulation.steps_done % steps.div_ceil(MOST_SAMPLES).max(1) == 0
                || simulation.steps_done == steps
            {
                samples.push((
                    simulation.time(),
                    simulation
                        .world
                        .free_bodies()
                        .map(|(body, _)| body.centre())
                        .collect(),
                ));
            }
            let complete = simulation.steps_done == steps;
            if complete
                || simulation
                    .step(&mut contender, &settings)?
                    .statistics
                    .residual
                    > ACCEPTED
            {
                return Ok(Trajectory { samples, complete });
            }
        }
    })
}

/// The slope in degrees at which a block starts to slide downhill at this heading, by bisection.
fn onset(registry: &Registry, incline: &Recipe, model: &str, heading: f64) -> Result<f64> {
    let [mut holds, mut slides] = [10.0_f64, 45.0];
    while slides - holds > 0.005 {
        let angle = holds.midpoint(slides);
        let scene = incline.scene(&[
            format!("angle={angle}"),
            format!("heading={heading}"),
            "steps=1".to_owned(),
        ])?;
        let moved = trajectory(registry, scene, model, 1.0)?;
        if !moved.complete {
            return Ok(f64::NAN);
        }
        *(if (moved.samples[1].1[0] - moved.samples[0].1[0]).norm() > 1e-11 {
            &mut slides
        } else {
            &mut holds
        }) = angle;
    }
    Ok(holds.midpoint(slides))
}

/// atan(μρ), where ρ is the polygon's radius downhill: the contact's impulse is the one on the slope.
fn exact_onset(facets: u32, fit: Fit, heading: f64) -> f64 {
    let half = PI / f64::from(facets);
    let (inradius, first_side) = if fit == Fit::Inner {
        (half.cos(), half)
    } else {
        (1.0, 0.0)
    };
    let from_side = (heading.to_radians() - first_side + half).rem_euclid(2.0 * half) - half;
    (MU * inradius / from_side.cos()).atan().to_degrees()
}

fn onset_figure(registry: &Registry, incline: &Recipe, jobs: usize) -> Result<Figure> {
    let headings: Vec<f64> = (0..=24).map(|step| 3.75 * f64::from(step)).collect();
    let mut panels = Vec::new();
    for fit in FITS {
        let mut series = vec![Series::level("cone: atan μ", MU.atan().to_degrees())];
        for (index, facets) in [4, 8, 16].into_iter().enumerate() {
            let points = each(&headings, jobs, |&heading| {
                Ok([
                    heading,
                    onset(
                        registry,
                        incline,
                        &format!("facets={facets},fit={fit}"),
                        heading,
                    )?,
                ])
            })?;
            let exact = (0..=360)
                .map(|step| 0.25 * f64::from(step))
                .map(|heading| [heading, exact_onset(facets, fit, heading)])
                .collect();
            series.push(Series {
                label: String::new(),
                points: exact,
                style: Style {
                    width: 1.0,
                    ..Style::nth(index)
                },
            });
            series.push(Series {
                label: format!("{facets} facets"),
                points,
                style: Style {
                    trace: Trace::Dots,
                    ..Style::nth(index)
                },
            });
        }
        panels.push(Panel {
            title: format!("{fit} fit"),
            ..Panel::new(
                Axis::linear("downhill heading (degrees)"),
                Axis::linear("slope at the onset (degrees)"),
                series,
            )
        });
    }
    Ok(Figure::new("When a block starts to slide, μ = 0.5", panels))
}

/// A label for each model, and its options.
const COMPARED: [(&str, &str); 6] = [
    ("Coulomb cone", "law=coulomb"),
    ("4 facets, inner", "facets=4"),
    ("4 facets, outer", "facets=4,fit=outer"),
    ("8 facets, inner", "facets=8"),
    ("32 facets, inner", "facets=32"),
    ("relaxed cone", "law=relaxed"),
];

fn labelled(index: usize, label: &str, trajectory: &Trajectory, points: Vec<[f64; 2]>) -> Series {
    Series {
        label: format!(
            "{label}{}",
            if trajectory.complete {
                ""
            } else {
                " (cut at an unsolved step)"
            }
        ),
        points,
        style: Style::nth(index),
    }
}

pub(super) fn add_to(
    page: &mut Page,
    registry: &Registry,
    recipe: &Recipe,
    plan: &Plan,
) -> Result<()> {
    let incline = Recipe::built_in("incline")?;
    page.section("Whole motions");
    page.plot(
        "sliding onset",
        onset_figure(registry, &incline, plan.jobs)?,
        "Dots are simulated, by bisection on the slope. Lines are the closed form.",
    );

    let thrown = incline.scene(&["angle=0", "speed=4", "throw_heading=30"])?;
    let paths = each(&COMPARED, plan.jobs, |(_, model)| {
        trajectory(registry, thrown.clone(), model, 1.0)
    })?;
    let top_view = paths
        .iter()
        .zip(COMPARED)
        .enumerate()
        .map(|(index, (path, (label, _)))| {
            labelled(
                index,
                label,
                path,
                path.samples
                    .iter()
                    .map(|(_, centres)| [centres[0].x, centres[0].y])
                    .collect(),
            )
        });
    let panel = Panel::new(
        Axis::linear("along tangent 1 (m)"),
        Axis::linear("along tangent 2 (m)"),
        top_view.collect(),
    );
    page.plot(
        "thrown block",
        Figure::new("A block thrown at 30° from tangent 1", vec![panel]),
        "Seen from above, until it stops. On the cone it goes straight.",
    );

    let scene = recipe.scene(&plan.changes)?;
    let mut nudged = scene.clone();
    let first_free = nudged
        .world
        .bodies
        .iter()
        .position(|body| nudged.world.inertial(body).is_some());
    first_free
        .into_iter()
        .for_each(|body| nudged.world.bodies[body].velocity.x += PERTURBATION);
    let nudge = format!("Coulomb cone, one body nudged by {PERTURBATION:e} m/s");
    let runs: Vec<(&str, &str, &Scene)> = COMPARED
        .iter()
        .map(|&(label, model)| (label, model, &scene))
        .chain([(nudge.as_str(), COMPARED[0].1, &nudged)])
        .collect();
    let found = each(&runs, plan.jobs, |(_, model, scene)| {
        trajectory(registry, (*scene).clone(), model, plan.time_limit)
    })?;
    let drifts =
        found
            .iter()
            .zip(&runs)
            .enumerate()
            .skip(1)
            .map(|(index, (other, (label, ..)))| {
                let apart = other.samples.iter().zip(&found[0].samples).map(
                    |((time, centres), (_, reference))| {
                        [
                            *time,
                            (centres
                                .iter()
                                .zip(reference)
                                .map(|(a, b)| (a - b).norm_squared())
                                .sum::<f64>()
                                / centres.len() as f64)
                                .sqrt(),
                        ]
                    },
                );
                labelled(index, label, other, apart.collect())
            });
    let y = Axis {
        low: Some(1e-13),
        ..Axis::log("RMS distance from the cone's bodies (m)")
    };
    let panel = Panel::new(Axis::linear("simulated time (s)"), y, drifts.collect());
    let ending = if found[0].complete {
        ""
    } else {
        " The cone's own run was cut at a step that could not be solved."
    };
    let caption = format!(
        "Once the nudged run has drifted as far as a model's, that model's error cannot be told from chaos.{ending}"
    );
    if panel.has_data() {
        page.plot(
            "drift",
            Figure::new(
                &format!("{} {}", plan.scene, plan.changes.join(" ")),
                vec![panel],
            ),
            caption,
        );
    } else {
        page.paragraph(format!(
            "No model moves the bodies of {} away from the cone's.{ending}",
            plan.scene
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_starts_to_slide_where_the_polygon_says() {
        let (registry, incline) = (Registry::standard(), Recipe::find("incline").unwrap());
        assert!(
            (exact_onset(4, Fit::Inner, 45.0) - (MU / 2.0_f64.sqrt()).atan().to_degrees()).abs()
                < 1e-12
        );
        for (facets, fit, heading) in [
            (4, Fit::Inner, 45.0),
            (4, Fit::Outer, 45.0),
            (5, Fit::Inner, 10.0),
            (8, Fit::Outer, 30.0),
        ] {
            let found = onset(
                &registry,
                &incline,
                &format!("facets={facets},fit={fit}"),
                heading,
            )
            .unwrap();
            assert!(
                (found - exact_onset(facets, fit, heading)).abs() < 0.01,
                "{facets}, {fit}: {found}"
            );
        }
    }
}
