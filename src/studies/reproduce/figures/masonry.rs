//! A dry wall on ground that sinks.

use serde::{Deserialize, Serialize};

use super::prelude::*;
use super::shared::nsgs_variants::{
    CLEARLY_SLOWER, LEMKE, LOCAL_SOLVES, NEWTON, NEWTON_ON_PYRAMID, PYRAMID_NOTE, QP,
    relative_work, slowdown, solver_time_panels,
};
use crate::dynamics::body::Body;
use crate::dynamics::{Vector, transform_point};

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "masonry",
    source: "Renouf & Acary 2006, Figure 3",
    origin: FigureOrigin::Reconstructed,
    repetition: Repetition::Repeats(3),
    default_seconds: 50.0,
    full_seconds: 720.0,
    make,
};

/// How far half of the ground sinks, in metres.
const SINKING: f64 = 0.16;
/// The default wall is smaller than the recipe's, and its ground sinks sooner.
const DEFAULT_STONES: u32 = 36;
const DEFAULT_SINKING_SECONDS: f64 = 1.5;
const DEFAULT_SECONDS: f64 = 2.0;
const FULL_STONES: u32 = 105;
const SURVEY_INTERVALS: u64 = 80;
const FRAMES: u64 = 2;

/// Two stones share a joint if their centres start nearer than this, in metres.
const NEIGHBOUR_DISTANCE: f64 = 0.51;
/// They must also differ by less than this in height, so that no course lies between them.
const NEIGHBOUR_RISE: f64 = 0.3;

/// For the share of all opening that the widest fifth of the joints have, in %.
const CONCENTRATED: Criterion = Above(50.0);
/// For the distance between two walls, in % of the sinking.
const SAME_BEHAVIOUR: Criterion = AtMost(10.0);

/// The wall at one time, in metres.
#[derive(Serialize, Deserialize)]
struct WallSurvey {
    /// How far the two sides of each joint have moved apart or along, the widest first.
    openings: Vec<f64>,
    /// The coordinates of the stones' centres.
    centres: Vec<[f64; 3]>,
}

type WallRecord = TrialRecord<WallSurvey>;

/// A stone at the start and now.
struct Stone<'a> {
    start: &'a Body,
    now: &'a Body,
}

impl Stone<'_> {
    /// Where the stone has carried what started at this point.
    fn carry(&self, point: Vector) -> Vector {
        transform_point(&(self.now.pose * self.start.pose.inverse()), point)
    }

    /// The opening of the joint with another stone, if they share one.
    fn opening_to(&self, other: &Self) -> Option<f64> {
        let offset = other.start.centre() - self.start.centre();
        let share_a_joint = offset.norm() < NEIGHBOUR_DISTANCE && offset.z.abs() < NEIGHBOUR_RISE;
        if !share_a_joint {
            return None;
        }
        let joint = self.start.centre() + 0.5 * offset;
        Some((self.carry(joint) - other.carry(joint)).norm())
    }
}

impl WallSurvey {
    /// The probe.
    fn of(start: &World, world: &World) -> Self {
        let mut stones = Vec::new();
        for ((start, _), (now, _)) in start.free_bodies().zip(world.free_bodies()) {
            stones.push(Stone { start, now });
        }
        let mut openings = Vec::new();
        for (index, stone) in stones.iter().enumerate() {
            for earlier in &stones[..index] {
                openings.extend(stone.opening_to(earlier));
            }
        }
        openings.sort_by(|a, b| b.total_cmp(a));
        let centres = stones
            .iter()
            .map(|stone| stone.now.centre().into())
            .collect();
        Self { openings, centres }
    }

    fn widest_opening(&self) -> f64 {
        largest(self.openings.iter().copied())
    }

    /// The percentage of all opening that the widest fifth of the joints have.
    fn concentration(&self) -> f64 {
        let widest_fifth = &self.openings[..self.openings.len() / 5];
        100.0 * widest_fifth.iter().sum::<f64>() / self.openings.iter().sum::<f64>()
    }

    /// The RMS distance between the stones' places in two walls.
    fn distance_from(&self, other: &Self) -> f64 {
        let coordinates = self.centres.as_flattened().iter();
        let pairs = coordinates.zip(other.centres.as_flattened());
        let mean_square = mean(pairs.map(|(first, second)| (first - second).powi(2)));
        (3.0 * mean_square).sqrt()
    }
}

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    let mut trials = vec![trial(runner, NEWTON).filmed(FRAMES)];
    for spec in runner.with_user_solvers(&[NEWTON_ON_PYRAMID, LEMKE, QP]) {
        trials.push(trial(runner, spec));
    }
    let records = runner.simulate_timed(&trials)?;
    let [newton, newton_on_pyramid, lemke, qp, ..] = records.as_slice() else {
        unreachable!("each trial has a record");
    };

    describe(section, newton.bodies);
    section.frames(&trials[0], newton)?;
    plot(section, &records);
    section.costs(&records);

    section.claim(cracks_are_local(newton));
    section.claim(both_behave_as_newton([lemke, qp], newton));
    section.claim(both_are_slower_than_newton([lemke, qp], newton_on_pyramid));
    Ok(())
}

fn trial(runner: &FigureRunner<'_>, spec: &str) -> Trial<WallSurvey> {
    let wall = Trial::new("masonry", spec)
        .set("sinking", SINKING)
        .probed(WallSurvey::of, SURVEY_INTERVALS);
    if runner.is_full() {
        wall.set("bodies", FULL_STONES)
    } else {
        wall.set("bodies", DEFAULT_STONES)
            .set("sinking_time", DEFAULT_SINKING_SECONDS)
            .set("duration", DEFAULT_SECONDS)
    }
}

fn describe(section: &mut FigureSection<'_>, stones: usize) {
    let set_up = format!(
        "A wall of {stones} stones with μ = 0.7 stands on ground of which half sinks by 16 cm. \
         Each step of 5 ms has 200 sweeps."
    );
    let differences = format!(
        "The paper gives no dimensions, so the wall is ours and is not compared with its \
         experiment. {PYRAMID_NOTE}"
    );
    section.describe(&set_up, &differences);
}

fn plot(section: &mut FigureSection<'_>, records: &[WallRecord]) {
    let y = Axis::linear("widest joint (m)");
    let mut panels = over_time(records, &y, |wall| wall.probed(WallSurvey::widest_opening));
    panels.extend(solver_time_panels(records));
    section.plot(
        "Cracks and cost by local solver",
        panels,
        "A joint's width is how far its two sides have moved apart or along.",
    );
}

fn cracks_are_local(wall: &WallRecord) -> Claim {
    Claim::new(
        "Stones come apart in limited parts of the wall.",
        "share of all the opening that the widest fifth of the joints have, in %; an even spread \
         gives 20",
        wall.at_end(WallSurvey::concentration),
        CONCENTRATED,
    )
}

fn both_behave_as_newton(both: [&WallRecord; 2], newton: &WallRecord) -> Claim {
    let distances = both.map(|wall| final_distance(wall, newton));
    Claim::new(
        "Lemke and QP give the behaviour that Newton gives.",
        "RMS distance of the stones' final places from those with Newton on the cone, in % of the \
         sinking; the larger of the two",
        100.0 * largest(distances) / SINKING,
        SAME_BEHAVIOUR,
    )
}

fn final_distance(wall: &WallRecord, peer: &WallRecord) -> f64 {
    match peer.final_measurement() {
        Some(peer_survey) => wall.at_end(|survey| survey.distance_from(peer_survey)),
        None => f64::NAN,
    }
}

fn both_are_slower_than_newton(both: [&WallRecord; 2], newton: &WallRecord) -> Claim {
    Claim::new(
        "They are slower than Newton.",
        "the faster one's time over Newton's",
        least(both.map(|wall| slowdown(wall, newton))),
        CLEARLY_SLOWER,
    )
    .timed(
        LOCAL_SOLVES,
        least(both.map(|wall| relative_work(wall, newton))),
    )
}
