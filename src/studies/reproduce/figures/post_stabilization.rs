//! Sweeps on the speeds against sweeps on the positions, at equal work.

use super::prelude::*;

pub(super) const FIGURE: Declaration = Declaration {
    name: "post-stabilization",
    source: "Tasora & Anitescu 2011, Figure 4",
    origin: Origin::Reconstructed,
    seconds: [7.0, 7.0],
    make,
};

const BUDGETS: [u32; 4] = [20, 40, 80, 160];
/// The share of the sweeps that go to the positions.
const PERCENTS: [u32; 6] = [0, 25, 50, 75, 90, 100];

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    exhibit.describe(
        "220 spheres settle for 5 s with h = 0.01 s. A budget of PGS sweeps is split between the speed problem and a \
         frictionless problem that corrects the positions. At 0% the speed problem stabilises itself, with clamping.",
        "The paper names no scene and counts work in GPU units. We count every sweep as one, although a position sweep has a \
         third of the rows. Each solve starts from zero impulses. The penetration is the mean over the last second.",
    );
    let (labels, mut panels) = (
        BUDGETS.map(|budget| format!("{budget} iterations in all")),
        Vec::new(),
    );
    for spec in lab.with_approximating_guests("pgs") {
        let rows = lab.sweep(&BUDGETS, &PERCENTS, |budget, percent| {
            let (positions, kind) = (
                budget * percent / 100,
                if percent == 0 { "clamped" } else { "post" },
            );
            let split = format!(
                "stabilization={kind} position_iterations={positions} max_iter={}",
                budget - positions
            );
            Trial::new("sphere-stack", &format!("warm_start=false {split}"), spec)
        })?;
        let point = |column: usize, trace: &Trace| {
            [
                PERCENTS[column].into(),
                trace.mean(0.8.., |step| step.penetration),
            ]
        };
        panels.push(swept(
            &rows,
            &labels,
            [
                &Axis::linear("iterations on positions (%)"),
                &Axis::log("deepest overlap (m)"),
            ],
            point,
        ));
    }
    let ratios = |over: usize, under: usize| {
        panels[0]
            .series
            .iter()
            .map(move |curve| curve.points[over][1] / curve.points[under][1])
    };
    exhibit.claim(
        Claim::new(
            "At equal work, post-stabilisation leaves about the same penetration as stabilising the speeds.",
            "overlap at 50% over that at 0%; the geometric mean over the budgets",
            mean(ratios(2, 0).map(f64::ln)).exp(),
            Between(0.5, 2.0),
        )
        .if_it_fails("The two are level at small budgets. At large ones post-stabilisation does better."),
    );
    exhibit.claim(Claim::new(
        "Some iterations on the speeds are still needed.",
        "overlap at 100% over that at 50%; the least over the budgets",
        least(ratios(5, 2)),
        Above(2.0),
    ));
    let caption = "At 100% nothing stops the velocities from growing, since the correction leaves them as they are.";
    exhibit.plot(
        "Speed iterations against position iterations",
        panels,
        caption,
    );
    Ok(())
}
