//! The change of the impulses in one sweep of PGS, by ω.

use super::prelude::*;
use super::shared::settled_stack::{DIFFERENCES, SettledStack, after_sweeps};
use crate::solvers::Run;

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "omega-increment",
    source: "Tasora & Anitescu 2011, Figure 7",
    origin: FigureOrigin::Reconstructed,
    repetition: Repetition::Seeds(5),
    default_seconds: 4.0,
    full_seconds: 4.0,
    make,
};

/// In rising order.
const OMEGAS: [f64; 4] = [0.2, 0.5, 1.0, 1.4];
const SWEEPS: u64 = 30_000;
/// About the sweeps that a simulation spends on one time step.
const TIME_STEP_BUDGET: u64 = 100;

/// For ‖Δγ‖ of the last sweep over that of the first.
const DIED_AWAY: Criterion = AtMost(0.01);

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    section.describe(
        "PGS with λ = 1 on one time step of 220 settled spheres, for 30,000 sweeps.",
        DIFFERENCES,
    );
    let stack = SettledStack::load(runner)?;
    let specs = OMEGAS.map(|omega| format!("pgs:omega={omega},label=ω = {omega}"));
    let runs = stack.run(runner, &specs, SWEEPS)?;
    stack.add_user_runs(runner, &runs)?.plot(
        section,
        "PGS by step length",
        &[Quantity::Increment, Quantity::Residual],
        "The Euclidean norm of what one sweep changes, and the judge's residual.",
    );

    section.claim(increment_dies_away(&runs));
    section.claim(larger_omega_wins_within_a_budget(&runs));
    section.claim(larger_omega_wins_in_the_long_run(&runs));
    Ok(())
}

fn increment_dies_away(runs: &[Run]) -> Claim {
    let shares_left = runs
        .iter()
        .map(|run| increment(run, SWEEPS) / increment(run, 1));
    Claim::new(
        "The change of the impulses dies away.",
        "largest ratio of ‖Δγ‖ in the last sweep to that in the first",
        largest(shares_left),
        DIED_AWAY,
    )
}

fn larger_omega_wins_within_a_budget(runs: &[Run]) -> Claim {
    larger_omega_wins(
        runs,
        "within a time step's budget of sweeps",
        TIME_STEP_BUDGET,
    )
}

fn larger_omega_wins_in_the_long_run(runs: &[Run]) -> Claim {
    larger_omega_wins(runs, "in the long run", SWEEPS)
}

fn larger_omega_wins(runs: &[Run], when: &str, sweep: u64) -> Claim {
    let ratio = largest_over_smallest_omega(runs, sweep);
    Claim::new(
        &format!("A larger ω makes ‖Δγ‖ small sooner, {when}."),
        &format!("‖Δγ‖ at ω = 1.4 over that at ω = 0.2, in sweep {sweep}"),
        ratio,
        AtMost(1.0),
    )
    .or_read_as(
        "the rate: the same ratio, with each ‖Δγ‖ relative to that of its first sweep",
        ratio / largest_over_smallest_omega(runs, 1),
    )
    .unless_it_holds(
        "The paper says that the iteration converges faster, and not whether it means the size of \
         ‖Δγ‖ or its rate of fall. Each update is proportional to ω, so a small ‖Δγ‖ may only mean \
         short steps.",
    )
}

/// ‖Δγ‖ of one sweep.
fn increment(run: &Run, sweep: u64) -> f64 {
    after_sweeps(run, sweep, Quantity::Increment)
}

/// ‖Δγ‖ of one sweep at the largest ω, over that at the smallest.
fn largest_over_smallest_omega(runs: &[Run], sweep: u64) -> f64 {
    increment(&runs[OMEGAS.len() - 1], sweep) / increment(&runs[0], sweep)
}
