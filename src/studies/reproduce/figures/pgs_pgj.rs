//! Gauss-Seidel against Jacobi.

use super::prelude::*;
use super::shared::settled_stack::{
    DIFFERENCES, OmegaScan, SettledStack, VIOLATION_AND_RESIDUAL, after_sweeps,
};
use crate::solvers::Run;

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "pgs-pgj",
    source: "Tasora & Anitescu 2011, Figure 10",
    origin: FigureOrigin::Reconstructed,
    repetition: Repetition::Seeds(5),
    default_seconds: 2.0,
    full_seconds: 2.0,
    make,
};

/// Both methods at the paper's ω, then at one for which PGJ diverges.
const SPECS: [&str; 4] = [
    "pgs:omega=0.2,label=PGS at ω = 0.2",
    "pgj:omega=0.2,label=PGJ at ω = 0.2",
    "pgs:omega=0.7,label=PGS at ω = 0.7",
    "pgj:omega=0.7,label=PGJ at ω = 0.7",
];
const SWEEPS: u64 = 1000;
/// The residual at which the scan's curves are cut, as their runs blow up.
const SCAN_CEILING: f64 = 100.0;

/// For the difference of two residuals, in %.
const ALIKE: Criterion = AtMost(10.0);
/// For the ω at which PGJ stops converging.
const LOW_OMEGA: Criterion = Between(0.2, 0.8);

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    section.describe(
        "PGS and PGJ with λ = 1 on one time step of 220 settled spheres.",
        &format!("{DIFFERENCES} The ω of its divergent run is not in its text."),
    );
    let stack = SettledStack::load(runner)?;
    let runs = stack.run(runner, &SPECS, SWEEPS)?;
    stack.add_user_runs(runner, &runs)?.plot(
        section,
        "PGS against PGJ",
        &VIOLATION_AND_RESIDUAL,
        "At ω = 0.2 the two curves lie on each other.",
    );
    let pgs_scan = stack.scan_omega(runner, "pgs")?;
    let pgj_scan = stack.scan_omega(runner, "pgj")?;
    plot_scans(section, &pgs_scan, &pgj_scan);

    section.claim(both_converge_alike_at_low_omega(&runs[0], &runs[1]));
    section.claim(pgj_diverges_sooner(&pgs_scan, &pgj_scan));
    section.claim(pgj_needs_low_omega(&pgj_scan));
    Ok(())
}

fn plot_scans(section: &mut FigureSection<'_>, pgs: &OmegaScan, pgj: &OmegaScan) {
    let curves = vec![
        Series::marked("PGS", 0, pgs.points.clone()),
        Series::marked("PGJ", 1, pgj.points.clone()),
    ];
    let y = Axis {
        high: Some(SCAN_CEILING),
        ..Axis::log("residual after 3,000 sweeps")
    };
    section.plot(
        "The range of ω",
        vec![Panel::new(Axis::linear("step length ω"), y, curves)],
        "Ours: where each method stops converging. A curve ends where its runs diverge.",
    );
}

fn both_converge_alike_at_low_omega(pgs: &Run, pgj: &Run) -> Claim {
    let residual = |run| after_sweeps(run, SWEEPS, Quantity::Residual);
    Claim::new(
        "At a low ω, PGJ converges as PGS does.",
        "difference of their residuals after 1,000 sweeps at ω = 0.2, in % of PGS's",
        100.0 * (residual(pgj) / residual(pgs) - 1.0).abs(),
        ALIKE,
    )
}

fn pgj_diverges_sooner(pgs: &OmegaScan, pgj: &OmegaScan) -> Claim {
    Claim::new(
        "PGJ diverges more readily than PGS.",
        &format!("PGS's limit over PGJ's, each {}", OmegaScan::LIMIT),
        pgs.limit() / pgj.limit(),
        Above(1.0),
    )
}

fn pgj_needs_low_omega(pgj: &OmegaScan) -> Claim {
    Claim::new("PGJ needs a low ω.", "PGJ's limit", pgj.limit(), LOW_OMEGA)
        .paper("0.2, for example")
}
