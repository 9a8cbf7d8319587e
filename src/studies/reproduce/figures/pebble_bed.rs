//! Porosity and mixing in a recirculating bed of two sizes of pebbles.

use std::f64::consts::PI;

use super::prelude::*;
use crate::common::words::{duration, rounded};
use crate::dynamics::Vector;
use crate::dynamics::shape::Shape;
use crate::dynamics::world::Body;

pub(super) const FIGURE: Declaration = Declaration {
    name: "pebble-bed",
    source: "Tasora & Anitescu 2011, Figure 12",
    origin: Origin::Reconstructed,
    seconds: [50.0, 1800.0],
    make,
};

const FUEL_DIAMETER: f64 = 0.06;
const RINGS: usize = 24;
/// The rings within half of the column's radius.
const CORE_RINGS: usize = 5;
/// The heights between which the bed is measured, in radii of the silo: above the funnel and below the surface.
const SLAB: [f64; 2] = [1.2, 2.8];
/// Where [`measure`] puts its values. Each profile has one for each ring.
const STRAYED: usize = 0;
const VOIDS: usize = 1;
const VOID_PROFILE: usize = 2;
const GRAPHITE_PROFILE: usize = VOID_PROFILE + RINGS;

fn measure(start: &World, world: &World) -> Vec<f64> {
    let radius = |body: &Body| world.prototype(body).reach(false);
    let column = largest(
        start
            .bodies_named("graphite")
            .map(|body| body.centre().xy().norm() + radius(body)),
    );
    let walls = start
        .bodies_named("silo")
        .flat_map(|silo| &start.prototype(silo).parts);
    let profiles = walls.filter_map(|(_, shape)| {
        if let Shape::Vessel(profile) = shape {
            Some(profile)
        } else {
            None
        }
    });
    let silo = largest(profiles.flat_map(|profile| profile.iter().map(|point| point[0])));
    let in_slab = |point: &Vector| (SLAB[0]..SLAB[1]).contains(&(point.z / silo));
    // A pebble's volume is shared among the points of a lattice that lie in it.
    let lattice = (0..512)
        .map(|index| Vector::from_fn(|axis, _| (f64::from(index >> (3 * axis) & 7) - 3.5) / 4.0));
    let ball: Vec<Vector> = lattice.filter(|point| point.norm() <= 1.0).collect();
    let [graphite, fuel] = ["graphite", "fuel"].map(|name| {
        let mut solid = [0.0; RINGS];
        for body in world.bodies_named(name) {
            let size = radius(body);
            for point in ball
                .iter()
                .map(|point| body.centre() + body.pose.rotation * point * size)
                .filter(in_slab)
            {
                let ring = ((point.xy().norm() / silo * RINGS as f64) as usize).min(RINGS - 1);
                solid[ring] += 4.0 / 3.0 * PI * size.powi(3) / ball.len() as f64;
            }
        }
        solid
    });
    let room = PI * silo.powi(3) * (SLAB[1] - SLAB[0]);
    let solid = |ring: usize| graphite[ring] + fuel[ring];
    let centres = world
        .bodies_named("graphite")
        .map(Body::centre)
        .filter(in_slab);
    let strayed =
        100.0 * mean(centres.map(|centre| f64::from(centre.xy().norm() > column + FUEL_DIAMETER)));
    let voids = (0..RINGS)
        .map(|ring| 1.0 - solid(ring) / (room * (2 * ring + 1) as f64 / (RINGS * RINGS) as f64));
    let shares = (0..RINGS).map(|ring| graphite[ring] / solid(ring));
    [strayed, 1.0 - (0..RINGS).map(solid).sum::<f64>() / room]
        .into_iter()
        .chain(voids)
        .chain(shares)
        .collect()
}

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    let size = lab.sized("bodies=3000 duration=14", "bodies=170000 steps=700");
    let mut trials: Vec<Trial> = lab
        .with_guests(&["pgs:order=colored"])
        .iter()
        .map(|spec| Trial::new("pebble-bed", size, spec).probed(measure, 20))
        .collect();
    trials[0] = trials[0].clone().filmed(2);
    let traces = lab.time(&trials)?;
    let own = &traces[0];
    let turnover =
        own.steps.iter().map(|step| step.recycled).sum::<usize>() as f64 / own.bodies as f64;
    exhibit.describe(
        &format!(
            "{} pebbles flow through a silo and return at its top, with 100 sweeps a step. {} steps of 5 ms simulate {} s, in \
             which {}% of the bed leaves. They took {}.",
            own.bodies,
            own.steps.len(),
            rounded(own.duration),
            rounded(100.0 * turnover),
            duration(own.steps.iter().map(|step| step.seconds).sum())
        ),
        "The paper gives the count, the fuel's diameter of 60 mm and the layout. The silo, the graphite's 50 mm, the friction \
         and the free outflow are ours. The bed starts as a lattice, which it forgets only as it is replaced.",
    );
    exhibit.frames(&trials[0], own)?;
    let profile = |first: usize, y: &str| {
        by_model(
            &traces,
            &Axis::linear("distance from the axis / silo's radius"),
            &Axis::linear(y),
            |trace| {
                (0..RINGS)
                    .map(|ring| {
                        [
                            (ring as f64 + 0.5) / RINGS as f64,
                            trace.ending()[first + ring],
                        ]
                    })
                    .collect()
            },
        )
    };
    let history = |value: usize, y: &str| {
        by_model(&traces, &simulated_time(), &Axis::linear(y), |trace| {
            trace.probed(value)
        })
    };
    let panels = [
        profile(VOID_PROFILE, "void fraction at the end"),
        profile(GRAPHITE_PROFILE, "graphite's share at the end"),
        history(VOIDS, "void fraction"),
        history(STRAYED, "graphite outside its column (%)"),
    ];
    exhibit.plot(
        "The middle of the bed",
        panels.concat(),
        "Measured between 1.2 and 2.8 radii of the silo above the outlet.",
    );
    exhibit.costs(&traces);

    let narrow = "With 3,000 pebbles the column is only some five wide, and it swells and necks as graphite returns. The paper's bed is nearly four times as wide.";
    let renewed =
        |claim: Claim| claim.needs("the whole bed to have passed through once", turnover >= 1.0);
    exhibit.claim(renewed(
        Claim::new(
            "The graphite column hardly spreads into the fuel.",
            "graphite pebbles more than a fuel diameter outside the column's first radius, in %; the most at any time",
            largest(own.probed(STRAYED).iter().map(|point| point[1]).chain([own.ending()[STRAYED]])),
            AtMost(5.0),
        )
        .if_it_fails(narrow),
    ));
    // A ring's area grows as 2·ring + 1.
    let core_fuel = (0..CORE_RINGS)
        .map(|ring| (2 * ring + 1) as f64 * (1.0 - own.ending()[GRAPHITE_PROFILE + ring]));
    exhibit.claim(renewed(
        Claim::new(
            "Nor does the fuel get into the column.",
            "fuel's share of the solid in the column's inner half at the end, in %",
            100.0 * core_fuel.sum::<f64>() / (CORE_RINGS * CORE_RINGS) as f64,
            AtMost(5.0),
        )
        .if_it_fails(narrow),
    ));
    exhibit.claim(renewed(Claim::new(
        "The porosity comes out right: we take that to mean within the range of random packings.",
        "void fraction",
        own.ending()[VOIDS],
        Between(0.36, 0.45),
    )));
    let contacts = own.mean(.., |step| step.contacts as f64).round();
    let variables = 3.0 * contacts + 6.0 * own.bodies as f64;
    for (claim, quantity, measured, paper) in [
        (
            "170,000 pebbles have over half a million contacts.",
            "mean number of contacts",
            contacts,
            500_000.0,
        ),
        (
            "They make over two million unknowns.",
            "3 a contact and 6 a body",
            variables,
            2_000_000.0,
        ),
    ] {
        exhibit.claim(
            Claim::new(claim, quantity, measured, Above(paper))
                .paper(&format!("over {paper}"))
                .needs("--full", lab.is_full()),
        );
    }
    exhibit.claim(
        Claim::new(
            "The overlaps stay small, so that they do not falsify the porosity.",
            "mean overlap in the worst step, in % of a fuel diameter",
            100.0 * own.peak(.., |step| step.mean_penetration) / FUEL_DIAMETER,
            AtMost(1.0),
        )
        .ours(),
    );
    Ok(())
}
