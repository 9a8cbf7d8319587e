//! The violation along PGS's sweeps, by ω.

use super::prelude::*;
use super::shared::settled_stack::{
    DIFFERENCES, OmegaScan, SettledStack, VIOLATION_AND_RESIDUAL, after_sweeps,
};
use crate::problems::Assessment;
use crate::solvers::Run;

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "omega-residual",
    source: "Tasora & Anitescu 2011, Figure 6",
    origin: FigureOrigin::Reconstructed,
    repetition: Repetition::Seeds(5),
    default_seconds: 8.0,
    full_seconds: 8.0,
    make,
};

/// The last step length is past the limit of convergence.
const OMEGAS: [f64; 5] = [0.2, 0.5, 1.0, 1.4, 1.8];
const SWEEPS: u64 = 1000;
/// PGS with a step length just below that limit.
const OVER_RELAXED: &str = "pgs:omega=1.5";

/// A run converges if its sweeps leave less than this share of the violation.
const CONVERGED_SHARE: f64 = 0.1;
/// Between equal spheres N_ii = diag(2, 7, 7)/m, so a sticking contact is stable while
/// 7ω/(16/3) < 2, or ω < 32/21. The range is two of the scan's steps to either side.
const STABILITY_LIMIT: Criterion = Between(1.48, 1.56);

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    section.describe(
        "PGS with λ = 1 on one time step of 220 settled spheres.",
        DIFFERENCES,
    );
    let stack = SettledStack::load(runner)?;
    let specs = OMEGAS.map(|omega| format!("pgs:omega={omega},label=ω = {omega}"));
    let runs = stack.run(runner, &specs, SWEEPS)?;
    stack.add_user_runs(runner, &runs)?.plot(
        section,
        "PGS by step length",
        &VIOLATION_AND_RESIDUAL,
        "The paper's quantity, and the judge's residual.",
    );
    let plain = stack.assess_each_sweep(runner, "pgs", SWEEPS)?;
    let over_relaxed = stack.assess_each_sweep(runner, OVER_RELAXED, SWEEPS)?;
    let scan = stack.scan_omega(runner, "pgs")?;

    section.claim(larger_omega_is_faster(&runs));
    section.claim(large_omega_is_less_monotone(&plain, &over_relaxed));
    section.claim(violation_is_monotone(&plain));
    section.claim(objective_is_monotone(&plain));
    section.claim(convergence_ends_at_the_stability_limit(&scan));
    Ok(())
}

fn larger_omega_is_faster(runs: &[Run]) -> Claim {
    let converging = &runs[..OMEGAS.len() - 1];
    let violation = |run| after_sweeps(run, SWEEPS, Quantity::ApproachSpeed);
    Claim::new(
        "A larger ω converges faster.",
        "least factor by which the violation after 1,000 sweeps falls from one ω to the next, up \
         to 1.4",
        least_fall(converging.iter().map(violation)),
        Above(1.0),
    )
}

fn large_omega_is_less_monotone(plain: &[Assessment], over_relaxed: &[Assessment]) -> Claim {
    let first = over_relaxed[0].approach_speed;
    let last = over_relaxed[over_relaxed.len() - 1].approach_speed;
    let excess = if last < CONVERGED_SHARE * first {
        100.0 * (steepest_rise(over_relaxed) - steepest_rise(plain))
    } else {
        f64::NAN
    };
    Claim::new(
        "A large ω can be less monotone and still converge.",
        "steepest rise of the violation in any of 1,000 sweeps, in %, at ω = 1.5 less that at \
         ω = 1; the sweeps must cut it tenfold",
        excess,
        Above(0.0),
    )
}

fn violation_is_monotone(plain: &[Assessment]) -> Claim {
    let every_tenth: Vec<Assessment> = plain.iter().step_by(10).cloned().collect();
    Claim::new(
        "With ω = 1, the paper's compromise, the iteration is monotone.",
        "sweeps of the 1,000 that raise the violation",
        count_rises(plain, |sweep| sweep.approach_speed),
        AtMost(0.0),
    )
    .or_read_as(
        "the same among every tenth sweep, as a coarser plot would show them",
        count_rises(&every_tenth, |sweep| sweep.approach_speed),
    )
    .or_read_as(
        "the violation as a Euclidean norm over all contacts: the natural residual",
        count_rises(plain, |sweep| sweep.natural),
    )
    .unless_it_holds(
        "The paper does not say in which norm it measures the violation. A sweep lowers the \
         objective, and nothing makes it lower the violation of the worst contact.",
    )
}

fn objective_is_monotone(plain: &[Assessment]) -> Claim {
    Claim::new(
        "With ω = 1 the objective is monotone.",
        "sweeps of the 1,000 that raise it",
        count_rises(plain, |sweep| sweep.objective),
        AtMost(0.0),
    )
    .ours()
}

fn convergence_ends_at_the_stability_limit(scan: &OmegaScan) -> Claim {
    Claim::new(
        "PGS stops converging at ω = 32/21 ≈ 1.52, where one sticking contact between equal \
         spheres turns unstable.",
        OmegaScan::LIMIT,
        scan.limit(),
        STABILITY_LIMIT,
    )
    .ours()
}

/// The largest relative rise of the violation in one sweep; 0 if none raises it.
fn steepest_rise(sweeps: &[Assessment]) -> f64 {
    let factor = 1.0 / least_fall(sweeps.iter().map(|sweep| sweep.approach_speed));
    largest([factor - 1.0, 0.0])
}

/// The number of sweeps that raise a quantity.
fn count_rises(sweeps: &[Assessment], quantity: fn(&Assessment) -> f64) -> f64 {
    let pairs = sweeps.array_windows();
    let rises = pairs.filter(|[earlier, later]| quantity(later) > quantity(earlier));
    rises.count() as f64
}
