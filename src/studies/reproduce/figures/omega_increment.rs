//! The change of the impulses in one sweep of PGS, by ω.

use super::prelude::*;

pub(super) const FIGURE: Declaration = Declaration {
    name: "omega-increment",
    source: "Tasora & Anitescu 2011, Figure 7",
    origin: Origin::Reconstructed,
    seconds: [2.0, 2.0],
    make,
};

const OMEGAS: [f64; 4] = [0.2, 0.5, 1.0, 1.4];
const SWEEPS: u64 = 30_000;

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    exhibit.describe(
        "PGS with λ = 1 on one time step of 220 settled spheres, for 30,000 sweeps.",
        settled::DIFFERENCES,
    );
    let stack = Settled::new(lab)?;
    let runs = stack.run(
        &OMEGAS.map(|omega| format!("pgs:omega={omega},label=ω = {omega}")),
        SWEEPS,
    )?;
    let caption = "The Euclidean norm of what one sweep changes, and the judge's residual.";
    stack.plot(
        exhibit,
        "PGS by step length",
        &runs,
        &[Quantity::Increment, Quantity::Residual],
        caption,
    )?;

    let increment = |run, sweeps| settled::after(run, sweeps, Quantity::Increment);
    exhibit.claim(Claim::new(
        "The change of the impulses dies away.",
        "largest ratio of ‖Δγ‖ in the last sweep to that in the first",
        largest(
            runs.iter()
                .map(|run| increment(run, SWEEPS) / increment(run, 1)),
        ),
        AtMost(0.01),
    ));
    exhibit.claim(
        Claim::new(
            "A larger ω makes ‖Δγ‖ small sooner, within a time step's budget of sweeps.",
            "‖Δγ‖ at ω = 1.4 over that at ω = 0.2, in sweep 100",
            increment(&runs[3], 100) / increment(&runs[0], 100),
            AtMost(1.0),
        )
        .if_it_fails("Each update is proportional to ω. A small ‖Δγ‖ may thus mean short steps, and is no sign of a good answer."),
    );
    exhibit.claim(
        Claim::new(
            "A larger ω makes ‖Δγ‖ small sooner, in the long run.",
            "the same ratio in sweep 30,000",
            increment(&runs[3], SWEEPS) / increment(&runs[0], SWEEPS),
            AtMost(1.0),
        )
        .if_it_fails("By then the curves have merged, although the residuals have not."),
    );
    Ok(())
}
