//! Penetration by time step and number of sweeps.

use std::ops::RangeFrom;

use super::prelude::*;

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "penetration",
    source: "Tasora & Anitescu 2011, Figure 11",
    origin: FigureOrigin::Reconstructed,
    repetition: Repetition::Seeds(3),
    default_seconds: 20.0,
    full_seconds: 20.0,
    make,
};

/// In seconds, each half of the one before.
const TIME_STEPS: [f64; 4] = [0.02, 0.01, 0.005, 0.0025];
/// In each time step, each twice the one before.
const SWEEPS: [u32; 4] = [20, 40, 80, 160];
/// The last half second, as a share of the duration.
const SETTLED: RangeFrom<f64> = 0.9..;

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    section.describe(
        "220 spheres settle for 5 s, with a fixed time step h and a fixed number of PGS sweeps a \
         step.",
        "The steps and sweep counts are ours, and each step starts from zero impulses. The paper \
         reads one step at 5 s. We average the last half second, over the contacts that overlap.",
    );
    let mut grids = Vec::new();
    for spec in runner.with_approximating_user_solvers("pgs") {
        let grid = runner.simulate_grid(&TIME_STEPS, &SWEEPS, |time_step, sweeps| {
            trial(spec, time_step, sweeps)
        })?;
        grids.push(grid);
    }
    section.plot(
        "Penetration by time step and iterations",
        grids.iter().map(|grid| panel(grid)).collect(),
        "Each point is one simulation.",
    );

    let pgs = &grids[0];
    section.claim(more_sweeps_help(pgs));
    section.claim(shorter_steps_help(pgs));
    Ok(())
}

fn trial(spec: &str, time_step: f64, sweeps: u32) -> Trial {
    Trial::new("sphere-stack", spec)
        .set("warm_start", false)
        .set("step", time_step)
        .set("max_iter", sweeps)
}

fn penetration(record: &TrialRecord) -> f64 {
    record.mean_during(SETTLED, |step| step.mean_penetration)
}

/// One solver's panel, with a curve for each time step.
fn panel(grid: &[Vec<TrialRecord>]) -> Panel {
    let mut curves = Vec::new();
    for (index, row) in grid.iter().enumerate() {
        let label = format!("h = {} s", TIME_STEPS[index]);
        let points = paired(SWEEPS, row.iter().map(penetration));
        curves.push(Series::marked(&label, index, points));
    }
    let x = Axis::log("iterations a step");
    let y = Axis::log("mean penetration (m)");
    Panel {
        title: solver_title(grid),
        ..Panel::new(x, y, curves)
    }
}

fn more_sweeps_help(grid: &[Vec<TrialRecord>]) -> Claim {
    let gains = grid
        .iter()
        .map(|row| least_fall(row.iter().map(penetration)));
    Claim::new(
        "More iterations give less penetration.",
        "least factor gained by doubling the sweeps",
        least(gains),
        Above(1.0),
    )
}

fn shorter_steps_help(grid: &[Vec<TrialRecord>]) -> Claim {
    let mut gains = Vec::new();
    for column in 0..SWEEPS.len() {
        let by_time_step = grid.iter().map(|row| penetration(&row[column]));
        gains.push(least_fall(by_time_step));
    }
    Claim::new(
        "A shorter time step gives less penetration.",
        "least factor gained by halving h",
        least(gains),
        Above(1.0),
    )
}
