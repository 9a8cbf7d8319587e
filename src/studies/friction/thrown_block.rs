//! How the path of a thrown block curves under each model.

use super::trajectory::{AccurateStepper, BLOCK_TIME_LIMIT};
use crate::charts::Page;
use crate::charts::plot::{Axis, Figure, Panel, Series, Style};
use crate::common::Result;
use crate::dynamics::scene::Recipe;
use crate::harness::Bench;
use crate::harness::executor::side_by_side;
use crate::problems::{Fit, FrictionModel, Law};

/// Turns the scene `incline` into a block that is thrown along a level floor.
const THROW: [&str; 3] = ["angle=0", "speed=4", "throw_heading=30"];

pub(super) fn add_to(page: &mut Page, bench: &Bench, jobs: usize) -> Result<()> {
    let scene = Recipe::built_in("incline")?.scene(&THROW)?;
    let pyramid = |facets, fit| FrictionModel::pyramid(Law::Coulomb, facets, fit);
    let models = [
        FrictionModel::COULOMB,
        pyramid(4, Fit::Inner)?,
        pyramid(4, Fit::Outer)?,
        pyramid(8, Fit::Inner)?,
        pyramid(32, Fit::Inner)?,
        FrictionModel::RELAXED,
    ];
    let trajectories = side_by_side(&models, jobs, |&model| {
        let stepper = AccurateStepper {
            bench,
            model,
            time_limit: BLOCK_TIME_LIMIT,
        };
        stepper.run(scene.clone())
    })?;
    let mut paths = Vec::new();
    for (model, trajectory) in models.iter().zip(&trajectories) {
        let remark = if trajectory.is_complete {
            ""
        } else {
            " (cut at an unsolved step)"
        };
        let centres = trajectory.samples.iter().map(|sample| sample.centres[0]);
        paths.push(Series {
            label: format!("{model}{remark}"),
            points: centres.map(|centre| [centre.x, centre.y]).collect(),
            style: Style::nth(paths.len()),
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
