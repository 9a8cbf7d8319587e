//! Sweeps on the speeds against sweeps on the positions, at equal work.

use std::ops::RangeFrom;

use super::prelude::*;

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "post-stabilization",
    source: "Tasora & Anitescu 2011, Figure 4",
    origin: FigureOrigin::Reconstructed,
    repetition: Repetition::Seeds(5),
    default_seconds: 20.0,
    full_seconds: 20.0,
    make,
};

/// The sweeps of one time step, on speeds and positions together.
const BUDGETS: [u32; 4] = [20, 40, 80, 160];
/// The share of the sweeps that go to the positions, in %.
const POSITION_SHARES: [u32; 6] = [0, 25, 50, 75, 90, 100];
/// The last second, as a share of the duration.
const SETTLED: RangeFrom<f64> = 0.8..;

/// For the ratio of two overlaps: within a factor of two, and beyond it.
const ABOUT_THE_SAME: Criterion = Between(0.5, 2.0);
const CLEARLY_DEEPER: Criterion = Above(2.0);

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    section.describe(
        "220 spheres settle for 5 s with h = 0.01 s. A budget of PGS sweeps is split between the \
         speed problem and a frictionless problem that corrects the positions. At 0% the speed \
         problem stabilises itself, with clamping.",
        "The paper names no scene and counts work in GPU units. We count every sweep as one, \
         although a position sweep has a third of the rows. Each solve starts from zero impulses. \
         The penetration is the mean over the last second.",
    );
    let mut grids = Vec::new();
    for spec in runner.with_approximating_user_solvers("pgs") {
        let grid = runner.simulate_grid(&BUDGETS, &POSITION_SHARES, |budget, share| {
            trial(spec, budget, share)
        })?;
        grids.push(grid);
    }
    section.plot(
        "Speed iterations against position iterations",
        grids.iter().map(|grid| panel(grid)).collect(),
        "At 100% nothing stops the velocities from growing, since the correction leaves them as \
         they are.",
    );

    let pgs = &grids[0];
    section.claim(both_stabilizations_are_alike(pgs));
    section.claim(speed_sweeps_are_needed(pgs));
    Ok(())
}

fn trial(spec: &str, budget: u32, position_share: u32) -> Trial {
    let position_sweeps = budget * position_share / 100;
    let stabilization = if position_share == 0 {
        "clamped"
    } else {
        "post"
    };
    Trial::new("sphere-stack", spec)
        .set("warm_start", false)
        .set("stabilization", stabilization)
        .set("position_iterations", position_sweeps)
        .set("max_iter", budget - position_sweeps)
}

fn overlap(record: &TrialRecord) -> f64 {
    record.mean_during(SETTLED, |step| step.penetration)
}

/// The overlap when this share of one budget goes to the positions.
fn overlap_at(row: &[TrialRecord], position_share: u32) -> f64 {
    match POSITION_SHARES
        .iter()
        .position(|&share| share == position_share)
    {
        Some(column) => overlap(&row[column]),
        None => f64::NAN,
    }
}

/// One solver's panel, with a curve for each budget.
fn panel(grid: &[Vec<TrialRecord>]) -> Panel {
    let mut curves = Vec::new();
    for (index, row) in grid.iter().enumerate() {
        let label = format!("{} iterations in all", BUDGETS[index]);
        let points = paired(POSITION_SHARES, row.iter().map(overlap));
        curves.push(Series::marked(&label, index, points));
    }
    let x = Axis::linear("iterations on positions (%)");
    let y = Axis::log("deepest overlap (m)");
    Panel {
        title: solver_title(grid),
        ..Panel::new(x, y, curves)
    }
}

/// The overlap with this share over that with none; the geometric mean over the budgets.
fn relative_overlap(grid: &[Vec<TrialRecord>], position_share: u32) -> f64 {
    let ratios = grid
        .iter()
        .map(|row| overlap_at(row, position_share) / overlap_at(row, 0));
    mean(ratios.map(f64::ln)).exp()
}

fn both_stabilizations_are_alike(grid: &[Vec<TrialRecord>]) -> Claim {
    // Without post-stabilisation the overlap is c·budgetᵖ, so an overlap R times as deep needs
    // R^(1/p) times the budget.
    let power = exponent(&paired(BUDGETS, grid.iter().map(|row| overlap_at(row, 0))));
    let relative_effort = relative_overlap(grid, 50).powf(-1.0 / power);
    Claim::new(
        "At equal work, post-stabilisation leaves about the same penetration as stabilising the \
         speeds.",
        "overlap at 50% over that at 0%; the geometric mean over the budgets",
        relative_overlap(grid, 50),
        ABOUT_THE_SAME,
    )
    .or_read_as("the same at 25%", relative_overlap(grid, 25))
    .or_read_as("the same at 75%", relative_overlap(grid, 75))
    .or_read_as(
        "the effort: the sweeps that 50% needs for an overlap, over those that 0% needs for it",
        relative_effort,
    )
    .unless_it_holds(
        "The paper compares the effort, and gives neither its scene nor its split of the sweeps. \
         Where the two differ here, post-stabilisation does better.",
    )
}

fn speed_sweeps_are_needed(grid: &[Vec<TrialRecord>]) -> Claim {
    let ratios = grid
        .iter()
        .map(|row| overlap_at(row, 100) / overlap_at(row, 50));
    Claim::new(
        "Some iterations on the speeds are still needed.",
        "overlap at 100% over that at 50%; the least over the budgets",
        least(ratios),
        CLEARLY_DEEPER,
    )
}
