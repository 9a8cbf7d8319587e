//! A pyramid of disks collapses, with and without stabilisation.

use super::ellipse::compare_stabilization;
use super::prelude::*;

pub(super) const FIGURE: Declaration = Declaration {
    name: "cannonballs",
    source: "Hart & Anitescu, Figures 3 to 6 and 8",
    origin: Origin::Reproduced,
    seconds: [1.0, 1.0],
    make,
};

const RADIUS: f64 = 3.0;
/// An overlap above this counts as large, in metres.
const LARGE: f64 = 1e-3;

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    exhibit.describe(
        "21 disks of radius 3 start at rest as a pyramid, with μ = 0.2. Each of 400 steps of 0.05 s solves one LCP.",
        "Lexicographic Lemke stands in for PATH. The paper does not place its slanted walls. Its disks all end on the table, so \
         ours is a quarter longer than they are side by side. Each row starts 1 µm off centre: an exactly symmetric \
         collapse leaves three disks balanced on one another.",
    );
    let traces = compare_stabilization(lab, exhibit, "cannonballs", 4, Axis::linear)?;
    let overlap = |run: usize| traces[run].mean(.., |step| step.penetration);
    exhibit.claim(Claim::new(
        "Stabilisation gives less infeasibility on average, though not at every moment.",
        "its mean over the run, without stabilisation over with",
        overlap(1) / overlap(0),
        Above(1.0),
    ));
    let persistence = |run: usize| traces[run].mean(.., |step| f64::from(step.penetration > LARGE));
    exhibit.claim(Claim::new(
        "Without it, large infeasibility persists.",
        "steps with an overlap above 1 mm, without stabilisation over with",
        persistence(1) / persistence(0),
        Above(1.0),
    ));
    let aloft = traces[0].ending().into_iter().map(|height| {
        if height.is_nan() {
            height
        } else {
            f64::from(height > RADIUS + LARGE)
        }
    });
    exhibit.claim(
        Claim::new(
            "At the end every disk lies on the table.",
            "disks more than 1 mm above it",
            aloft.sum(),
            AtMost(0.0),
        )
        .paper("0"),
    );
    exhibit.claim(
        Claim::new(
            "By then the infeasibility has all but vanished, with both methods.",
            "the larger of their means over the last second, in m",
            largest([0, 1].map(|run| traces[run].mean(0.95.., |step| step.penetration))),
            AtMost(LARGE),
        )
        .if_it_fails(
            "Without stabilisation, the overlap that one fast landing leaves is never undone.",
        ),
    );
    Ok(())
}
