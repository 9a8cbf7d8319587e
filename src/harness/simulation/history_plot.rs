//! The plot of a simulation's steps against the time.

use crate::charts::plot::{Axis, Panel, Series, Style, thinned};
use crate::dynamics::StepStatistics;

/// Thinner than usual, since a history has thousands of points.
const LINE_WIDTH: f64 = 1.2;

/// A panel for each quantity that is not zero throughout.
pub(super) fn history_panels(history: &[StepStatistics]) -> Vec<Panel> {
    let single = |y_axis: Axis, quantity: fn(&StepStatistics) -> f64| {
        panel(y_axis, vec![line(history, "", Style::nth(0), quantity)])
    };
    let mut panels = vec![
        single(Axis::linear("contacts"), |step| step.contacts as f64),
        single(Axis::linear("iterations"), |step| step.iterations as f64),
        single(Axis::log("residual"), |step| step.residual),
        single(Axis::log("deepest overlap (m)"), |step| step.penetration),
        single(Axis::log("largest joint error (m or rad)"), |step| {
            step.joint_error
        }),
        single(Axis::log("kinetic energy (J)"), |step| step.kinetic_energy),
        single(Axis::linear("kinetic + potential energy (J)"), |step| {
            step.kinetic_energy + step.potential_energy
        }),
        wall_time_panel(history),
    ];
    panels.retain(Panel::has_data);
    panels
}

fn wall_time_panel(history: &[StepStatistics]) -> Panel {
    let whole = line(history, "whole step", Style::nth(3), |step| step.seconds);
    let solver = line(history, "solver", Style::nth(1), |step| step.solve_seconds);
    let collision = line(history, "collision", Style::nth(2), |step| {
        step.collision_seconds
    });
    let y_axis = Axis::log("wall time of a step (s)");
    panel(y_axis, vec![whole, solver, collision])
}

fn panel(y_axis: Axis, mut lines: Vec<Series>) -> Panel {
    lines.retain(|line| line.points.iter().any(|&[_, value]| value != 0.0));
    Panel::new(Axis::linear("simulated time (s)"), y_axis, lines)
}

fn line(
    history: &[StepStatistics],
    label: &str,
    style: Style,
    quantity: fn(&StepStatistics) -> f64,
) -> Series {
    let points: Vec<[f64; 2]> = history
        .iter()
        .map(|step| [step.time, quantity(step)])
        .collect();
    Series {
        label: label.to_owned(),
        points: thinned(&points),
        style: style.with_width(LINE_WIDTH),
        ..Series::default()
    }
}
