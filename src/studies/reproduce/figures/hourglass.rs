//! Flow through an hourglass, by the order of the updates.

use super::prelude::*;
use crate::common::words::{counted, duration, rounded};

pub(super) const FIGURE: Declaration = Declaration {
    name: "hourglass",
    source: "Negrut, Tasora & Anitescu, Figure 2",
    origin: Origin::Reproduced,
    seconds: [40.0, 1400.0],
    make,
};

const ORDERS: [&str; 4] = [
    "pgs:order=colored,label=coloured",
    "pgs:order=file,label=sequential",
    "pgs:order=random,label=random",
    "pgj:label=Jacobi",
];
/// The overlap jumps from step to step, so it is drawn as its mean over each of this many stretches.
const STRETCHES: usize = 25;
const DIAMETER: f64 = 0.2;

fn fallen(_: &World, world: &World) -> Vec<f64> {
    vec![
        world
            .free_bodies()
            .filter(|(body, _)| body.centre().z < 0.0)
            .count() as f64,
    ]
}

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    let (bodies, long, short) = lab.sized((2000, 800, 250), (25_000, 3600, 100));
    let trial = |spec: &str, steps: u32| {
        Trial::new("hourglass", &format!("bodies={bodies} steps={steps}"), spec).probed(fallen, 50)
    };
    let main = [trial(ORDERS[0], long).filmed(3)];
    let flow = lab.time(&main)?;
    let (own, orders) = (
        &flow[0],
        lab.simulate(
            &lab.with_guests(&ORDERS)
                .iter()
                .map(|spec| trial(spec, short))
                .collect::<Vec<_>>(),
        )?,
    );
    exhibit.describe(
        &format!(
            "{bodies} spheres of 0.2 m with μ = 0.2, at 140 sweeps a step. {} steps of 10 ms simulate {} s, and took {}.",
            own.steps.len(),
            rounded(own.duration),
            duration(own.steps.iter().map(|step| step.seconds).sum())
        ),
        "The paper shows one frame of 25,000 spheres from a run of 180 s. The glass, the density, the start as a lattice and \
         the warm start are ours. So are the plots, and the comparison of the orders of updating.",
    );
    exhibit.frames(&main[0], own)?;
    let panels = |traces: &[Trace]| {
        let through = by_model(
            traces,
            &simulated_time(),
            &Axis::linear("spheres below the neck"),
            |trace| trace.probed(0),
        );
        let overlap = by_model(
            traces,
            &simulated_time(),
            &Axis::linear("deepest overlap (m)"),
            |trace| {
                let stretches = trace
                    .steps
                    .chunks(trace.steps.len().div_ceil(STRETCHES).max(1));
                stretches
                    .map(|steps| {
                        [
                            mean(steps.iter().map(|step| step.time)),
                            mean(steps.iter().map(|step| step.penetration)),
                        ]
                    })
                    .collect()
            },
        );
        [through, overlap].concat()
    };
    exhibit.plot(
        "The flow",
        panels(&flow),
        "Coloured Gauss-Seidel. The overlap is averaged over 25 stretches of the run.",
    );
    exhibit.plot(
        "The order of the updates",
        panels(&orders),
        "The first steps again, with each order. Jacobi has ω = 0.2.",
    );
    exhibit.costs(&orders);

    let claim = "140 iterations keep the penetration low";
    let percent = |overlap: f64| 100.0 * overlap / DIAMETER;
    exhibit.claim(Claim::new(
        &format!("{claim}, on average."),
        "mean overlap in the worst step, in % of the diameter",
        percent(own.peak(.., |step| step.mean_penetration)),
        AtMost(1.0),
    ));
    exhibit.claim(Claim::new(
        &format!("{claim}, everywhere."),
        "deepest overlap of the run, in % of the diameter",
        percent(own.peak(.., |step| step.penetration)),
        AtMost(10.0),
    ).if_it_fails("Our envelope of 5 mm is at fault more than the sweeps: a struck sphere can reach one that lay outside it. `simulate hourglass --set envelope=0.03` has far less overlap, and a third more contacts."));
    let residual = |trace: &Trace| trace.mean(.., |step| step.residual);
    exhibit.claim(
        Claim::new(
            "A random order of the updates converges about as well as the sequential one.",
            "its mean residual over the sequential order's",
            residual(&orders[2]) / residual(&orders[1]),
            AtMost(1.25),
        )
        .ours(),
    );
    let passed = || orders[..ORDERS.len()].iter().map(|trace| trace.ending()[0]);
    exhibit.claim(
        Claim::new(
            "The order hardly changes the flow.",
            "most spheres below the neck over fewest",
            largest(passed()) / least(passed()),
            AtMost(1.15),
        )
        .ours(),
    );
    exhibit.claim(
        Claim::new(
            "A step of 25,000 spheres takes a quarter of a second at most.",
            format!(
                "mean seconds of a whole step, on {}",
                counted(lab.threads(), "thread")
            ),
            own.mean(.., |step| step.seconds),
            AtMost(0.25),
        )
        .paper("14, from 70 hours for 18,000 steps")
        .ours()
        .timed()
        .needs("--full", lab.is_full()),
    );
    Ok(())
}
