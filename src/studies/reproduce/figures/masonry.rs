//! A dry wall on ground that sinks.

use super::local_solvers::{
    CLEARLY_SLOWER, NEWTON, ON_PYRAMID, PYRAMID_NOTE, slowdown, solver_time,
};
use super::prelude::*;
use crate::dynamics::placed;
use crate::dynamics::world::Body;

pub(super) const FIGURE: Declaration = Declaration {
    name: "masonry",
    source: "Renouf & Acary 2006, Figure 3",
    origin: Origin::Reconstructed,
    seconds: [30.0, 240.0],
    make,
};

const SINKING: f64 = 0.16;
/// Stones whose centres start nearer than this share a joint.
const NEIGHBOURS: f64 = 0.51;
const WIDEST: usize = 0;
const CONCENTRATION: usize = 1;
const CENTRES: usize = 2;

fn measure(start: &World, world: &World) -> Vec<f64> {
    let stones: Vec<(&Body, &Body)> = start
        .free_bodies()
        .zip(world.free_bodies())
        .map(|(then, now)| (then.0, now.0))
        .collect();
    let mut openings = Vec::new();
    for (index, first) in stones.iter().enumerate() {
        for second in &stones[..index] {
            let offset = second.0.centre() - first.0.centre();
            if offset.norm() < NEIGHBOURS && offset.z.abs() < 0.3 {
                let joint = first.0.centre() + 0.5 * offset;
                let [here, there] = [first, second]
                    .map(|(then, now)| placed(&(now.pose * then.pose.inverse()), joint));
                openings.push((here - there).norm());
            }
        }
    }
    openings.sort_by(|a, b| b.total_cmp(a));
    let concentration =
        100.0 * openings[..openings.len() / 5].iter().sum::<f64>() / openings.iter().sum::<f64>();
    [largest(openings), concentration]
        .into_iter()
        .chain(
            stones
                .iter()
                .flat_map(|(_, now)| <[f64; 3]>::from(now.centre())),
        )
        .collect()
}

/// The RMS distance between the stones' final places in two runs.
fn distance(trace: &Trace, peer: &Trace) -> f64 {
    (3.0 * mean(
        trace
            .ending()
            .iter()
            .zip(peer.ending())
            .skip(CENTRES)
            .map(|(a, b)| (a - b).powi(2)),
    ))
    .sqrt()
}

fn make(lab: &Lab<'_>, exhibit: &mut Exhibit<'_>) -> Result<()> {
    let changes = format!(
        "sinking={SINKING} {}",
        lab.sized("bodies=36 sinking_time=1.5 duration=2", "bodies=105")
    );
    let specs = lab.with_guests(&[&[NEWTON][..], &ON_PYRAMID].concat());
    let mut trials: Vec<Trial> = specs
        .iter()
        .map(|spec| Trial::new("masonry", &changes, spec).probed(measure, 80))
        .collect();
    trials[0] = trials[0].clone().filmed(2);
    let traces = lab.time(&trials)?;
    exhibit.describe(
        &format!("A wall of {} stones with μ = 0.7 stands on ground of which half sinks by 16 cm. Each step of 5 ms has 200 sweeps.", traces[0].bodies),
        &format!("The paper gives no dimensions, so the wall is ours and is not compared with its experiment. {PYRAMID_NOTE}"),
    );
    exhibit.frames(&trials[0], &traces[0])?;
    let cracks = by_model(
        &traces,
        &simulated_time(),
        &Axis::linear("widest joint (m)"),
        |trace| trace.probed(WIDEST),
    );
    exhibit.plot(
        "Cracks and cost by local solver",
        [cracks, solver_time(&traces)].concat(),
        "A joint's width is how far its two sides have moved apart or along.",
    );
    exhibit.costs(&traces);

    exhibit.claim(Claim::new(
        "Stones come apart in limited parts of the wall.",
        "share of all the opening that the widest fifth of the joints have, in %; an even spread gives 20",
        traces[0].ending()[CONCENTRATION],
        Above(50.0),
    ));
    exhibit.claim(Claim::new(
        "Lemke and QP give the behaviour that Newton gives.",
        "RMS distance of the stones' final places from those with Newton on the cone, in % of the sinking; the larger of the two",
        100.0 * largest(traces[2..4].iter().map(|trace| distance(trace, &traces[0]))) / SINKING,
        AtMost(10.0),
    ));
    exhibit.claim(
        Claim::new(
            "They are slower than Newton.",
            "the faster one's time over Newton's",
            least(traces[2..4].iter().map(|trace| slowdown(trace, &traces[1]))),
            Above(CLEARLY_SLOWER),
        )
        .timed(),
    );
    Ok(())
}
