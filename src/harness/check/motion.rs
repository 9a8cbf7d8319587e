//! Holds a simulation's motion to that of a baseline.

use super::finding::{Change, Finding};
use super::pairing::RunPair;
use crate::charts::Page;
use crate::charts::plot::{Axis, Figure, Panel, Series, Style, thinned};
use crate::common::words::{counted, rounded, scientific};
use crate::dynamics::Pose;
use crate::dynamics::world::body_label;
use crate::harness::simulation::{StoredSimulation, StoredTrajectory, TrajectoryFrame};
use serde::Serialize;

/// In metres. One machine repeats a run to the bit, so this leaves room only for another's
/// rounding.
pub(crate) const DEFAULT_MOTION_TOLERANCE: f64 = 1e-6;

/// Two frames are of one time if their times differ by less than this share.
const SAME_TIME_SHARE: f64 = 1e-12;

/// How far two simulations' motions lie apart.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MotionComparison {
    /// The metres by which a point of a body may lie from its place in the baseline.
    pub tolerance: f64,
    /// The times at which both runs have stored their poses, t = 0 included.
    pub frames: usize,
    /// The first of those at which a body is beyond the tolerance, with the one that is farthest.
    pub first_difference: Option<BodyDifference>,
    /// The largest distance at any of them.
    pub largest_difference: Option<BodyDifference>,
    /// The largest distance against the time.
    #[serde(skip)]
    history: Vec<[f64; 2]>,
}

/// How far one body lies from its place in the baseline, at one step.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BodyDifference {
    /// The baseline's step; 0 is the start.
    pub step: u64,
    /// The step that was compared before it. It is the one just before, unless some were not
    /// stored.
    pub previous_step: Option<u64>,
    /// The simulated seconds.
    pub time: f64,
    /// The body's name, which may be empty.
    pub body: String,
    /// Its number in the baseline's `bodies.csv`.
    pub body_number: usize,
    /// The distance between its two centres, and the arc that its farthest point has turned by, in
    /// metres.
    pub distance: f64,
}

/// Two simulations, and what the gate finds between them.
pub(crate) struct MotionCheck<'a> {
    old: &'a StoredSimulation,
    findings: Vec<Finding>,
    /// `None` unless both have trajectories of the same bodies.
    pub comparison: Option<MotionComparison>,
}

impl<'a> MotionCheck<'a> {
    pub fn new(old: &'a StoredSimulation, new: &StoredSimulation, tolerance: f64) -> Self {
        let mut check = Self {
            old,
            findings: Vec::new(),
            comparison: None,
        };
        match (&old.trajectory, &new.trajectory) {
            (Some(before), Some(now)) => check.compare(before, now, tolerance),
            _ if old.facts.state_hash == new.facts.state_hash => {}
            _ => {
                let hashes = [old, new].map(|run| format!("final state {}", run.facts.state_hash));
                check
                    .findings
                    .push(Change::NoTrajectory.finding(&hashes[0], &hashes[1]));
            }
        }
        if let (None, Some(failure)) = (&old.facts.failure, &new.facts.failure) {
            check
                .findings
                .push(Change::NewFailure.finding("ran to its end", failure));
        } else if !is_same_time(old.facts.time, new.facts.time) {
            let ends = [old, new].map(|run| format!("to t = {} s", run.facts.time as f32));
            check
                .findings
                .push(Change::OtherLength.finding(&ends[0], &ends[1]));
        }
        check
    }

    fn compare(&mut self, old: &StoredTrajectory, new: &StoredTrajectory, tolerance: f64) {
        let bodies = old.names.len().max(new.names.len());
        if let Some(place) = (0..bodies).find(|&place| old.names.get(place) != new.names.get(place))
        {
            let [before, now] = [old, new].map(|trajectory| described_body(trajectory, place));
            self.findings.push(Change::OtherBodies.finding(before, now));
            return;
        }
        let comparison = MotionComparison::of(old, new, tolerance);
        if let Some(first) = &comparison.first_difference {
            let allowed = format!("within {} m", scientific(tolerance));
            self.findings
                .push(Change::MovedBody.finding(allowed, first.in_words()));
        }
        self.comparison = Some(comparison);
    }

    /// As the gate's reports take it.
    pub fn pair(&self) -> RunPair<'a> {
        RunPair {
            problem: &self.old.facts.scene,
            label: &self.old.facts.solver,
            findings: self.findings.clone(),
            old: None,
            new: None,
        }
    }

    /// What was compared, and how near the two came.
    pub fn sentence(&self) -> String {
        let Some(comparison) = &self.comparison else {
            return "No trajectories were compared, only the hashes of the final states or the \
                    lists of bodies."
                .to_owned();
        };
        let times = counted(comparison.frames, "time");
        match &comparison.largest_difference {
            Some(largest) => format!(
                "Compared at {times}. The largest difference: {}.",
                largest.in_words()
            ),
            None => format!("Compared at {times}, with no difference at all."),
        }
    }

    /// Adds the sentence, and the distance against the time.
    pub fn add_to(&self, page: &mut Page) {
        page.paragraph(self.sentence());
        let Some(comparison) = &self.comparison else {
            return;
        };
        let line = |label: &str, style: usize, points: Vec<[f64; 2]>| Series {
            label: label.to_owned(),
            points,
            style: Style::nth(style),
            ..Series::default()
        };
        let ends = [0.0, self.old.facts.time].map(|time| [time, comparison.tolerance]);
        let lines = vec![
            line("farthest body", 0, thinned(&comparison.history)),
            line("tolerance", 1, ends.to_vec()),
        ];
        let y_axis = Axis::log("distance from the baseline (m)");
        let panel = Panel::new(Axis::linear("simulated time (s)"), y_axis, lines);
        if comparison.largest_difference.is_some() {
            let figure = Figure::new(&self.old.facts.scene, vec![panel]);
            page.plot("difference", figure, "A log axis leaves out exact zeros.");
        }
    }
}

fn is_same_time(one: f64, other: f64) -> bool {
    (one - other).abs() <= SAME_TIME_SHARE * one.max(other)
}

/// The number of free bodies, and the one at this place among them.
fn described_body(trajectory: &StoredTrajectory, place: usize) -> String {
    let count = trajectory.names.len();
    match trajectory.names.get(place) {
        Some(name) => format!(
            "{} among {count}",
            body_label(name, trajectory.numbers[place])
        ),
        None => format!("only {count}"),
    }
}

impl MotionComparison {
    /// Frames are matched by their times, so the two runs may have different steps.
    fn of(old: &StoredTrajectory, new: &StoredTrajectory, tolerance: f64) -> Self {
        let mut comparison = Self {
            tolerance,
            frames: 0,
            first_difference: None,
            largest_difference: None,
            history: Vec::new(),
        };
        let mut previous_step = None;
        for frame in &old.frames {
            let earliest = frame.time * (1.0 - SAME_TIME_SHARE);
            let place = new.frames.partition_point(|other| other.time < earliest);
            let Some(other) = new
                .frames
                .get(place)
                .filter(|other| is_same_time(other.time, frame.time))
            else {
                continue;
            };
            if let Some(difference) = farthest_body(old, [frame, other], previous_step) {
                comparison.add(difference);
            }
            comparison.frames += 1;
            previous_step = Some(frame.step);
        }
        comparison
    }

    fn add(&mut self, difference: BodyDifference) {
        self.history.push([difference.time, difference.distance]);
        if difference.distance > self.tolerance && self.first_difference.is_none() {
            self.first_difference = Some(difference.clone());
        }
        let largest = self
            .largest_difference
            .as_ref()
            .map_or(0.0, |largest| largest.distance);
        if difference.distance > largest {
            self.largest_difference = Some(difference);
        }
    }
}

/// `None` if there is no body.
fn farthest_body(
    trajectory: &StoredTrajectory,
    [old, new]: [&TrajectoryFrame; 2],
    previous_step: Option<u64>,
) -> Option<BodyDifference> {
    let poses = old.poses().zip(new.poses()).zip(&trajectory.radii);
    let distances = poses.map(|((before, now), &radius)| distance_between(&before, &now, radius));
    let (place, distance) = distances
        .enumerate()
        .max_by(|one, other| one.1.total_cmp(&other.1))?;
    Some(BodyDifference {
        step: old.step,
        previous_step,
        time: old.time,
        body: trajectory.names[place].clone(),
        body_number: trajectory.numbers[place],
        distance,
    })
}

/// No point within `radius` of the centre has moved further. ∞ if a pose is not finite.
fn distance_between(before: &Pose, now: &Pose, radius: f64) -> f64 {
    let shift = (now.translation.vector - before.translation.vector).norm();
    // Unit quaternions an angle α apart differ by 2 sin(α/4), and q and −q are one rotation.
    let [one, other] = [before.rotation.coords, now.rotation.coords];
    let chord = (one - other).norm().min((one + other).norm());
    let distance = shift + radius * 4.0 * (0.5 * chord).asin();
    if distance.is_nan() {
        f64::INFINITY
    } else {
        distance
    }
}

impl BodyDifference {
    fn in_words(&self) -> String {
        let mut words = format!(
            "{} is {} m away at step {} (t = {} s)",
            body_label(&self.body, self.body_number),
            scientific(self.distance),
            self.step,
            rounded(self.time)
        );
        if let Some(previous) = self
            .previous_step
            .filter(|previous| previous + 1 < self.step)
        {
            words += &format!(", the first that is stored after step {previous}");
        }
        words
    }
}
