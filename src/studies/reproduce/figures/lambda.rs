//! PGS by its smoothing parameter λ, the share of each update that is kept.

use super::prelude::*;
use super::shared::settled_stack::{
    DIFFERENCES, SettledStack, VIOLATION_AND_RESIDUAL, after_sweeps, convergence_panel,
};
use crate::harness::report::convergence::Abscissa;
use crate::solvers::Run;

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "lambda",
    source: "Tasora & Anitescu 2011, Figure 8",
    origin: FigureOrigin::Reconstructed,
    repetition: Repetition::Seeds(5),
    default_seconds: 2.0,
    full_seconds: 2.0,
    make,
};

/// In rising order.
const LAMBDAS: [f64; 5] = [0.2, 0.4, 0.6, 0.8, 1.0];
const SWEEPS: u64 = 1000;
/// Two runs with a step length that is too large without smoothing.
const UNSMOOTHED: &str = "pgs:omega=1.8,lambda=1,label=λ = 1";
const SMOOTHED: &str = "pgs:omega=1.8,lambda=0.8,label=λ = 0.8";

/// For the residual of the first of those two over that of the second.
const FAR_WORSE: Criterion = Above(10.0);
/// The λ that the paper recommends.
const NEAR_ONE: Criterion = Between(0.8, 1.0);

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    section.describe(
        "PGS with ω = 1 on one time step of 220 settled spheres. The runs with ω = 1.8 are ours.",
        DIFFERENCES,
    );
    let stack = SettledStack::load(runner)?;
    let specs = LAMBDAS.map(|lambda| format!("pgs:lambda={lambda},label=λ = {lambda}"));
    let runs = stack.run(runner, &specs, SWEEPS)?;
    stack.add_user_runs(runner, &runs)?.plot(
        section,
        "PGS by smoothing, ω = 1",
        &VIOLATION_AND_RESIDUAL,
        "The paper's quantity, and the judge's residual. The verdicts rest on the residual, since \
         the violation is one contact's and has plateaus.",
    );
    let over_relaxed = stack.run(runner, &[UNSMOOTHED, SMOOTHED], SWEEPS)?;
    let unsmoothed = &over_relaxed[0];
    let smoothed = &over_relaxed[1];
    plot_over_relaxed(section, unsmoothed, smoothed);

    let residuals: Vec<f64> = runs.iter().map(final_residual).collect();
    section.claim(higher_lambda_is_slower(&runs[LAMBDAS.len() - 1], &runs[0]));
    section.claim(lower_lambda_is_slower(&residuals));
    section.claim(smoothing_prevents_divergence(unsmoothed, smoothed));
    section.claim(best_lambda_is_near_one(&residuals));
    Ok(())
}

fn final_residual(run: &Run) -> f64 {
    after_sweeps(run, SWEEPS, Quantity::Residual)
}

fn plot_over_relaxed(section: &mut FigureSection<'_>, unsmoothed: &Run, smoothed: &Run) {
    // Each λ keeps the style that it has in the first plot.
    let styled = [(unsmoothed, Style::nth(4)), (smoothed, Style::nth(3))];
    let panel = convergence_panel(&styled, Abscissa::Iteration, Quantity::Residual);
    section.plot(
        "PGS by smoothing, ω = 1.8",
        vec![panel],
        "A step length that is too large for λ = 1.",
    );
}

fn higher_lambda_is_slower(highest: &Run, lowest: &Run) -> Claim {
    let ratio = |sweeps, quantity| {
        after_sweeps(highest, sweeps, quantity) / after_sweeps(lowest, sweeps, quantity)
    };
    Claim::new(
        "A higher λ converges more slowly.",
        "residual after 1,000 sweeps at λ = 1 over that at λ = 0.2",
        ratio(SWEEPS, Quantity::Residual),
        Above(1.0),
    )
    .or_read_as("the same after 100 sweeps", ratio(100, Quantity::Residual))
    .or_read_as(
        "the same for the violation, as in the paper's Figure 6",
        ratio(SWEEPS, Quantity::ApproachSpeed),
    )
    .or_read_as(
        "the same for ‖Δγ‖, as in its Figure 7",
        ratio(SWEEPS, Quantity::Increment),
    )
    .or_read_as(
        "the same for ‖Δγ‖ relative to that of the first sweep",
        ratio(SWEEPS, Quantity::Increment) / ratio(1, Quantity::Increment),
    )
    .unless_it_holds(
        "By every measure of the answer the paper's sentence is reversed: in its own algorithms λ \
         is the share of each update that is kept, and it recommends a λ near 1. Only the raw \
         ‖Δγ‖ can look better at a low λ, whose steps are shorter.",
    )
}

fn lower_lambda_is_slower(residuals: &[f64]) -> Claim {
    Claim::new(
        "A lower λ converges more slowly.",
        "least factor by which the residual after 1,000 sweeps falls from one λ to the next higher",
        least_fall(residuals.iter().copied()),
        Above(1.0),
    )
    .ours()
}

fn smoothing_prevents_divergence(unsmoothed: &Run, smoothed: &Run) -> Claim {
    Claim::new(
        "Smoothing lowers the risk of divergence.",
        "residual after 1,000 sweeps with ω = 1.8, at λ = 1 over that at λ = 0.8",
        final_residual(unsmoothed) / final_residual(smoothed),
        FAR_WORSE,
    )
}

fn best_lambda_is_near_one(residuals: &[f64]) -> Claim {
    let mut best = 0;
    for (index, residual) in residuals.iter().enumerate() {
        if residual.total_cmp(&residuals[best]).is_lt() {
            best = index;
        }
    }
    Claim::new(
        "A λ near 1 is a good default.",
        "the λ with the least residual after 1,000 sweeps",
        LAMBDAS[best],
        NEAR_ONE,
    )
    .paper("0.8 to 1")
}
