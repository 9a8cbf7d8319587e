//! Penetration by time step and number of sweeps.

use super::prelude::*;

pub(super) const FIGURE: Declaration = Declaration {
    name: "penetration",
    source: "Tasora & Anitescu 2011, Figure 11",
    origin: Origin::Reconstructed,
    seconds: [8.0, 8.0],
    make,
};

const STEPS: [f64; 4] = [0.02, 0.01, 0.005, 0.0025];
const SWEEPS: [u32; 4] = [20, 40, 80, 160];

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    exhibit.describe(
        "220 spheres settle for 5 s, with a fixed time step h and a fixed number of PGS sweeps a step.",
        "The steps and sweep counts are ours, and each step starts from zero impulses. The paper reads one step at 5 s. \
         We average the last half second, over the contacts that overlap.",
    );
    let (labels, mut panels) = (STEPS.map(|step| format!("h = {step} s")), Vec::new());
    for spec in lab.with_approximating_guests("pgs") {
        let rows = lab.sweep(&STEPS, &SWEEPS, |step, count| {
            Trial::new(
                "sphere-stack",
                &format!("warm_start=false step={step} max_iter={count}"),
                spec,
            )
        })?;
        let point = |column: usize, trace: &Trace| {
            [
                SWEEPS[column].into(),
                trace.mean(0.9.., |step| step.mean_penetration),
            ]
        };
        panels.push(swept(
            &rows,
            &labels,
            [
                &Axis::log("iterations a step"),
                &Axis::log("mean penetration (m)"),
            ],
            point,
        ));
    }
    let curves = &panels[0].series;
    exhibit.claim(Claim::new(
        "More iterations give less penetration.",
        "least factor gained by doubling the sweeps",
        least(
            curves
                .iter()
                .map(|curve| least_fall(curve.points.iter().map(|point| point[1]))),
        ),
        Above(1.0),
    ));
    exhibit.claim(Claim::new(
        "A shorter time step gives less penetration.",
        "least factor gained by halving h",
        least(
            (0..SWEEPS.len())
                .map(|column| least_fall(curves.iter().map(|curve| curve.points[column][1]))),
        ),
        Above(1.0),
    ));
    exhibit.plot(
        "Penetration by time step and iterations",
        panels,
        "Each point is one simulation.",
    );
    Ok(())
}
