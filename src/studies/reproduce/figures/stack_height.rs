//! The precision of a fixed number of sweeps, by the pile's height.

use super::prelude::*;

pub(super) const FIGURE: Declaration = Declaration {
    name: "stack-height",
    source: "Tasora & Anitescu 2011, Figure 9",
    origin: Origin::Reconstructed,
    seconds: [18.0, 18.0],
    make,
};

const WIDTHS: [f64; 5] = [40.0, 28.0, 20.0, 14.0, 10.5];
const SWEEPS: [u32; 4] = [40, 80, 160, 320];

/// The height of a level pile is twice that of its centre of mass.
fn height(_: &World, world: &World) -> Vec<f64> {
    vec![2.0 * mean(world.free_bodies().map(|(body, _)| body.centre().z))]
}

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    exhibit.describe(
        "220 spheres settle for 10 s in square boxes 40 to 10.5 m wide, with h = 0.01 s and a fixed number of PGS sweeps a step.",
        "The widths and sweep counts are ours. Each step starts from zero impulses, since a warm start would hide the \
         sweeps' error. The violation is the mean over the last 2 s, and the height is twice that of the centre of mass.",
    );
    let (labels, mut panels) = (
        SWEEPS.map(|count| format!("{count} iterations")),
        Vec::new(),
    );
    for spec in lab.with_approximating_guests("pgs") {
        let rows = lab.sweep(&SWEEPS, &WIDTHS, |count, width| {
            Trial::new(
                "sphere-stack",
                &format!("duration=10 warm_start=false max_iter={count} width={width}"),
                spec,
            )
            .probed(height, 1)
        })?;
        let point = |_, trace: &Trace| {
            [
                trace.ending()[0],
                trace.mean(0.8.., |step| step.approach_speed),
            ]
        };
        panels.push(swept(
            &rows,
            &labels,
            [
                &Axis::log("height of the pile (m)"),
                &Axis::log("violation (m/s)"),
            ],
            point,
        ));
    }
    let curves = &panels[0].series;
    exhibit.claim(Claim::new(
        "A taller pile is solved less precisely.",
        "violation of the tallest pile over that of the lowest; the least over the sweep counts",
        least(
            curves
                .iter()
                .map(|curve| curve.points[4][1] / curve.points[0][1]),
        ),
        Above(1.0),
    ));
    exhibit.claim(
        Claim::new(
            "The error is proportional to the height.",
            "exponent of the fitted power law; the mean over the sweep counts",
            mean(curves.iter().map(|curve| exponent(&curve.points))),
            Between(0.7, 1.3),
        )
        .paper("1"),
    );
    exhibit.plot(
        "Precision by the pile's height",
        panels,
        "Each point is one simulation.",
    );
    Ok(())
}
