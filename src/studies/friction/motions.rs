//! Whole motions under each model: how a thrown block curves, and how far a scene's trajectories
//! drift apart.

use super::plan::FrictionPlan;
use super::trajectory::{BLOCK_TIME_LIMIT, Trajectory};
use crate::charts::Page;
use crate::charts::plot::{Axis, Figure, Panel, Series, Style};
use crate::common::Result;
use crate::dynamics::Scene;
use crate::dynamics::scene::Recipe;
use crate::harness::Bench;
use crate::harness::executor::side_by_side;
use crate::problems::{Fit, FrictionModel, Law};

/// Turns the scene `incline` into a block that is thrown along a level floor.
const THROW: [&str; 3] = ["angle=0", "speed=4", "throw_heading=30"];
/// The change of one body's speed that shows a scene's own chaos, in m/s.
const NUDGE: f64 = 1e-9;
/// The least drift that is drawn, in metres.
const DRIFT_AXIS_FLOOR: f64 = 1e-13;

/// A motion to be simulated.
struct ComparedMotion<'a> {
    label: String,
    model: FrictionModel,
    scene: &'a Scene,
}

impl<'a> ComparedMotion<'a> {
    /// A scene under each of the compared models. The first is the Coulomb cone.
    fn under_each_model(scene: &'a Scene) -> Result<Vec<Self>> {
        let motion = |label: &str, model| Self {
            label: label.to_owned(),
            model,
            scene,
        };
        let pyramid = |facets, fit| FrictionModel::pyramid(Law::Coulomb, facets, fit);
        Ok(vec![
            motion("Coulomb cone", FrictionModel::COULOMB),
            motion("4 facets, inner", pyramid(4, Fit::Inner)?),
            motion("4 facets, outer", pyramid(4, Fit::Outer)?),
            motion("8 facets, inner", pyramid(8, Fit::Inner)?),
            motion("32 facets, inner", pyramid(32, Fit::Inner)?),
            motion("relaxed cone", FrictionModel::RELAXED),
        ])
    }

    /// The label of its curve, which says if the trajectory ends early.
    fn label_for(&self, trajectory: &Trajectory) -> String {
        if trajectory.is_complete {
            self.label.clone()
        } else {
            format!("{} (cut at an unsolved step)", self.label)
        }
    }
}

fn simulate(
    bench: &Bench,
    motions: &[ComparedMotion<'_>],
    jobs: usize,
    time_limit: f64,
) -> Result<Vec<Trajectory>> {
    side_by_side(motions, jobs, |motion| {
        Trajectory::of(bench, motion.scene.clone(), motion.model, time_limit)
    })
}

/// Plots the path of a thrown block under each model.
pub(super) fn add_thrown_block(page: &mut Page, bench: &Bench, jobs: usize) -> Result<()> {
    let scene = Recipe::built_in("incline")?.scene(&THROW)?;
    let motions = ComparedMotion::under_each_model(&scene)?;
    let trajectories = simulate(bench, &motions, jobs, BLOCK_TIME_LIMIT)?;

    let mut paths = Vec::new();
    for (index, trajectory) in trajectories.iter().enumerate() {
        let centres = trajectory.samples.iter().map(|sample| sample.centres[0]);
        paths.push(Series {
            label: motions[index].label_for(trajectory),
            points: centres.map(|centre| [centre.x, centre.y]).collect(),
            style: Style::nth(index),
            ..Series::default()
        });
    }
    let x = Axis::linear("along tangent 1 (m)");
    let y = Axis::linear("along tangent 2 (m)");
    let panels = vec![Panel::new(x, y, paths)];
    page.plot(
        "thrown block",
        Figure::new("A block thrown at 30° from tangent 1", panels),
        "Seen from above, until it stops. On the cone it goes straight.",
    );
    Ok(())
}

/// Plots how far each model, and a nudge, take a scene's bodies from those on the Coulomb cone.
pub(super) fn add_drift(
    page: &mut Page,
    bench: &Bench,
    scene: &Scene,
    plan: &FrictionPlan,
) -> Result<()> {
    let nudged = nudged(scene);
    let mut motions = ComparedMotion::under_each_model(scene)?;
    motions.push(ComparedMotion {
        label: format!("Coulomb cone, one body nudged by {NUDGE:e} m/s"),
        model: FrictionModel::COULOMB,
        scene: &nudged,
    });
    let trajectories = simulate(bench, &motions, plan.jobs, plan.time_limit)?;

    let panel = drift_panel(&motions, &trajectories);
    let remark = if trajectories[0].is_complete {
        ""
    } else {
        " The cone's own run was cut at a step that could not be solved."
    };
    if panel.has_data() {
        let title = format!("{} {}", plan.scene, plan.changes.join(" "));
        let caption = format!(
            "Once the nudged run has drifted as far as a model's, that model's error cannot be \
             told from chaos.{remark}"
        );
        page.plot("drift", Figure::new(&title, vec![panel]), caption);
    } else {
        page.paragraph(format!(
            "No model moves the bodies of {} away from the cone's.{remark}",
            plan.scene
        ));
    }
    Ok(())
}

/// The scene with its first free body a little faster along x.
fn nudged(scene: &Scene) -> Scene {
    let mut nudged = scene.clone();
    let world = &scene.world;
    let first_free = world
        .bodies
        .iter()
        .position(|body| world.inertial(body).is_some());
    if let Some(body) = first_free {
        nudged.world.bodies[body].velocity.x += NUDGE;
    }
    nudged
}

/// The distance of each later trajectory from the first, against the time.
fn drift_panel(motions: &[ComparedMotion<'_>], trajectories: &[Trajectory]) -> Panel {
    let reference = &trajectories[0];
    let mut curves = Vec::new();
    for (index, trajectory) in trajectories.iter().enumerate().skip(1) {
        let mut points = Vec::new();
        for (sample, on_cone) in trajectory.samples.iter().zip(&reference.samples) {
            points.push([sample.time, sample.distance_from(on_cone)]);
        }
        curves.push(Series {
            label: motions[index].label_for(trajectory),
            points,
            style: Style::nth(index),
            ..Series::default()
        });
    }
    let y = Axis {
        low: Some(DRIFT_AXIS_FLOOR),
        ..Axis::log("RMS distance from the cone's bodies (m)")
    };
    Panel::new(Axis::linear("simulated time (s)"), y, curves)
}
