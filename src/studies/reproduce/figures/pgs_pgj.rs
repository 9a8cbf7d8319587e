//! Gauss-Seidel against Jacobi.

use super::prelude::*;

pub(super) const FIGURE: Declaration = Declaration {
    name: "pgs-pgj",
    source: "Tasora & Anitescu 2011, Figure 10",
    origin: Origin::Reconstructed,
    seconds: [1.0, 1.0],
    make,
};

const RUNS: [(&str, f64); 4] = [("pgs", 0.2), ("pgj", 0.2), ("pgs", 0.7), ("pgj", 0.7)];

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    let differences = format!(
        "{} The ω of its divergent run is not in its text.",
        settled::DIFFERENCES
    );
    exhibit.describe(
        "PGS and PGJ with λ = 1 on one time step of 220 settled spheres.",
        &differences,
    );
    let stack = Settled::new(lab)?;
    let specs = RUNS.map(|(method, omega)| {
        format!(
            "{method}:omega={omega},label={} at ω = {omega}",
            method.to_uppercase()
        )
    });
    let runs = stack.run(&specs, 1000)?;
    let quantities = [Quantity::ApproachSpeed, Quantity::Residual];
    stack.plot(
        exhibit,
        "PGS against PGJ",
        &runs,
        &quantities,
        "At ω = 0.2 the two curves lie on each other.",
    )?;

    let (seidel, jacobi) = (stack.scan("pgs")?, stack.scan("pgj")?);
    let curves = vec![
        Series::marked("PGS", 0, seidel.0.clone()),
        Series::marked("PGJ", 1, jacobi.0.clone()),
    ];
    let y = Axis {
        high: Some(100.0),
        ..Axis::log("residual after 3,000 sweeps")
    };
    let caption = "Ours: where each method stops converging. A curve ends where its runs diverge.";
    exhibit.plot(
        "The range of ω",
        vec![Panel::new(Axis::linear("step length ω"), y, curves)],
        caption,
    );

    let residual = |run| settled::after(run, 1000, Quantity::Residual);
    exhibit.claim(Claim::new(
        "At a low ω, PGJ converges as PGS does.",
        "difference of their residuals after 1,000 sweeps at ω = 0.2, in % of PGS's",
        100.0 * (residual(&runs[1]) / residual(&runs[0]) - 1.0).abs(),
        AtMost(10.0),
    ));
    exhibit.claim(Claim::new(
        "PGJ diverges more readily than PGS.",
        format!("PGS's limit over PGJ's, each {}", settled::Scan::LIMIT),
        seidel.limit() / jacobi.limit(),
        Above(1.0),
    ));
    exhibit.claim(
        Claim::new(
            "PGJ needs a low ω.",
            "PGJ's limit",
            jacobi.limit(),
            Between(0.2, 0.8),
        )
        .paper("0.2, for example"),
    );
    Ok(())
}
