//! A large sphere rises through shaken small ones.

use super::local_solvers::{NEWTON, ON_PYRAMID, SPHERE};
use super::prelude::*;

pub(super) const FIGURE: Declaration = Declaration {
    name: "brazil-nut",
    source: "Renouf & Acary 2006, Figure 2",
    origin: Origin::Reconstructed,
    seconds: [90.0, 400.0],
    make,
};

/// The percentage of the grains whose centres are below the nut's.
pub(super) fn rank(_: &World, world: &World) -> Vec<f64> {
    let passed = |height: f64| {
        100.0
            * mean(
                world
                    .bodies_named("grain")
                    .map(|grain| f64::from(grain.centre().z < height)),
            )
    };
    world
        .bodies_named("nut")
        .map(|nut| passed(nut.centre().z))
        .collect()
}

/// The rank over the last four shakes, since it alternates from one to the next.
pub(super) fn final_rank(trace: &Trace) -> f64 {
    if trace.failure.is_some() {
        f64::NAN
    } else {
        mean(trace.probed(0).iter().rev().take(4).map(|point| point[1]))
    }
}

pub(super) fn ranks(traces: &[Trace]) -> Vec<Panel> {
    let y = Axis {
        low: Some(0.0),
        high: Some(102.0),
        ..Axis::linear("grains below the nut (%)")
    };
    by_model(traces, &simulated_time(), &y, |trace| trace.probed(0))
}

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    let (bodies, width, shakes) = lab.sized((300, 14, 20), (800, 22, 30));
    exhibit.describe(
        &format!("A sphere of radius 2 starts under {bodies} of radius 1, in a box {width} wide. The floor rises and falls by 4, {shakes} times. Each step of 10 ms has 50 sweeps under Coulomb's law."),
        "The paper gives the radii and a count of 800. All else is ours, the two controls included. The motion is chaotic and \
         each run has one seed, so the solvers' curves can agree only in kind.",
    );
    let trial = |spec: &str, control: &str| {
        Trial::new(
            "brazil-nut",
            &format!("bodies={bodies} width={width} shakes={shakes} law=coulomb {control}"),
            spec,
        )
        .probed(rank, shakes)
    };
    let mut trials = vec![
        trial(ON_PYRAMID[2], ""),
        trial(ON_PYRAMID[1], ""),
        trial(NEWTON, "").filmed(3),
        trial(SPHERE, ""),
        trial(NEWTON, "nut_radius=1").labelled("control: a nut of radius 1"),
        trial(NEWTON, "wall_friction=0").labelled("control: frictionless walls"),
    ];
    trials.extend(lab.with_guests(&[]).iter().map(|spec| trial(spec, "")));
    let traces = lab.simulate(&trials)?;
    exhibit.frames(&trials[2], &traces[2])?;
    exhibit.plot(
        "The nut's rise",
        ranks(&traces),
        "Measured once a shake, with the floor at its lowest.",
    );
    exhibit.costs(&traces);

    let reached: Vec<f64> = traces.iter().map(final_rank).collect();
    exhibit.claim(Claim::new(
        "The large sphere rises, with every local solver.",
        "grains below it over the last four shakes, in %; the least of the four solvers",
        least(reached[..4].iter().copied()),
        Above(65.0),
    ));
    exhibit.claim(
        Claim::new(
            "It rises because it is large.",
            "its lead over a nut of radius 1, in points",
            reached[2] - reached[4],
            Above(20.0),
        )
        .if_it_fails("The small nut is carried up too, so this control does not show that size is the cause. One seed cannot separate size from convection: the same control in Chrono ended at 26% with 300 spheres and 53% with 800.")
        .ours(),
    );
    exhibit.claim(
        Claim::new(
            "It needs the walls' friction.",
            "its lead over a nut between frictionless walls",
            reached[2] - reached[5],
            Above(20.0),
        )
        .ours(),
    );
    Ok(())
}
