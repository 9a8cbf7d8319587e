//! The violation along PGS's sweeps, by ω.

use super::prelude::*;
use crate::problems::Assessment;

pub(super) const FIGURE: Declaration = Declaration {
    name: "omega-residual",
    source: "Tasora & Anitescu 2011, Figure 6",
    origin: Origin::Reconstructed,
    seconds: [2.0, 2.0],
    make,
};

const OMEGAS: [f64; 5] = [0.2, 0.5, 1.0, 1.4, 1.8];

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    exhibit.describe(
        "PGS with λ = 1 on one time step of 220 settled spheres.",
        settled::DIFFERENCES,
    );
    let stack = Settled::new(lab)?;
    let runs = stack.run(
        &OMEGAS.map(|omega| format!("pgs:omega={omega},label=ω = {omega}")),
        1000,
    )?;
    let quantities = [Quantity::ApproachSpeed, Quantity::Residual];
    stack.plot(
        exhibit,
        "PGS by step length",
        &runs,
        &quantities,
        "The paper's quantity, and the judge's residual.",
    )?;

    let violation = |run| settled::after(run, 1000, Quantity::ApproachSpeed);
    exhibit.claim(Claim::new(
        "A larger ω converges faster.",
        "least factor by which the violation after 1,000 sweeps falls from one ω to the next, up to 1.4",
        least_fall(runs[..4].iter().map(violation)),
        Above(1.0),
    ));
    let rises = |sweeps: &[Assessment], quantity: fn(&Assessment) -> f64| {
        sweeps
            .array_windows()
            .filter(|[earlier, later]| quantity(later) > quantity(earlier))
            .count() as f64
    };
    let (plain, eager) = (
        stack.each_sweep("pgs", 1000)?,
        stack.each_sweep("pgs:omega=1.5", 1000)?,
    );
    let steepest_rise = |sweeps: &[Assessment]| {
        1.0 / least_fall(sweeps.iter().map(|found| found.approach_speed)) - 1.0
    };
    let converges = eager[999].approach_speed < 0.1 * eager[0].approach_speed;
    exhibit.claim(Claim::new(
        "A large ω can be less monotone and still converge.",
        "steepest relative rise of the violation in any of 1,000 sweeps, at ω = 1.5 over that at ω = 1; the sweeps must cut it tenfold",
        if converges { steepest_rise(&eager) / steepest_rise(&plain) } else { f64::NAN },
        Above(1.0),
    ));
    exhibit.claim(
        Claim::new(
            "With ω = 1, the paper's compromise, the iteration is monotone.",
            "sweeps of the 1,000 that raise the violation",
            rises(&plain, |found| found.approach_speed),
            AtMost(0.0),
        )
        .if_it_fails("A sweep lowers the objective. Nothing makes it lower the violation of the worst contact, and where that rises depends on the pile."),
    );
    exhibit.claim(
        Claim::new(
            "With ω = 1 the objective is monotone.",
            "sweeps of the 1,000 that raise it",
            rises(&plain, |found| found.objective),
            AtMost(0.0),
        )
        .ours(),
    );
    // Between equal spheres N_ii = diag(2, 7, 7)/m, so a sticking contact is stable while 7ω/(16/3) < 2.
    exhibit.claim(
        Claim::new(
            "PGS stops converging at ω = 32/21 ≈ 1.52, where one sticking contact between equal spheres turns unstable.",
            settled::Scan::LIMIT,
            stack.scan("pgs")?.limit(),
            Between(1.48, 1.56),
        )
        .ours(),
    );
    Ok(())
}
