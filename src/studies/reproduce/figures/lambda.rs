//! PGS by its smoothing parameter.

use super::prelude::*;
use crate::harness::report::convergence::Abscissa;

pub(super) const FIGURE: Declaration = Declaration {
    name: "lambda",
    source: "Tasora & Anitescu 2011, Figure 8",
    origin: Origin::Reconstructed,
    seconds: [1.0, 1.0],
    make,
};

const LAMBDAS: [f64; 5] = [0.2, 0.4, 0.6, 0.8, 1.0];

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    exhibit.describe(
        "PGS with ω = 1 on one time step of 220 settled spheres. The runs with ω = 1.8 are ours.",
        settled::DIFFERENCES,
    );
    let stack = Settled::new(lab)?;
    let runs = stack.run(
        &LAMBDAS.map(|lambda| format!("pgs:lambda={lambda},label=λ = {lambda}")),
        1000,
    )?;
    let quantities = [Quantity::ApproachSpeed, Quantity::Residual];
    stack.plot(
        exhibit,
        "PGS by smoothing, ω = 1",
        &runs,
        &quantities,
        "The paper's quantity, and the judge's residual. The verdicts rest on the residual, since the violation is one contact's and has plateaus.",
    )?;
    let eager = stack.run(
        &[1.0, 0.8].map(|lambda| format!("pgs:omega=1.8,lambda={lambda},label=λ = {lambda}")),
        1000,
    )?;
    let panel = settled::panel(
        &[(&eager[0], Style::nth(4)), (&eager[1], Style::nth(3))],
        Abscissa::Iteration,
        Quantity::Residual,
    );
    exhibit.plot(
        "PGS by smoothing, ω = 1.8",
        vec![panel],
        "A step length that is too large for λ = 1.",
    );

    let residual = |run| settled::after(run, 1000, Quantity::Residual);
    let residuals: Vec<f64> = runs.iter().map(residual).collect();
    exhibit.claim(
        Claim::new(
            "A higher λ converges more slowly.",
            "residual after 1,000 sweeps at λ = 1 over that at λ = 0.2",
            residuals[4] / residuals[0],
            Above(1.0),
        )
        .if_it_fails(
            "The paper's sentence is reversed: λ is the share of each update that is kept.",
        ),
    );
    exhibit.claim(
        Claim::new(
            "A lower λ converges more slowly.",
            "least factor by which the residual after 1,000 sweeps falls from one λ to the next higher",
            least_fall(residuals.iter().copied()),
            Above(1.0),
        )
        .ours(),
    );
    exhibit.claim(Claim::new(
        "Smoothing lowers the risk of divergence.",
        "residual after 1,000 sweeps with ω = 1.8, at λ = 1 over that at λ = 0.8",
        residual(&eager[0]) / residual(&eager[1]),
        Above(10.0),
    ));
    let best = LAMBDAS
        .iter()
        .zip(&residuals)
        .min_by(|a, b| a.1.total_cmp(b.1))
        .map_or(f64::NAN, |(lambda, _)| *lambda);
    exhibit.claim(
        Claim::new(
            "A λ near 1 is a good default.",
            "the λ with the least residual after 1,000 sweeps",
            best,
            Between(0.8, 1.0),
        )
        .paper("0.8 to 1"),
    );
    Ok(())
}
