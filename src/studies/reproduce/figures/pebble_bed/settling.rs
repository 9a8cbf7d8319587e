//! Whether a tall bed comes to rest while its outlet is closed.

use super::survey::BedSurvey;
use crate::common::words::rounded;
use crate::studies::reproduce::figures::prelude::*;

pub(super) const SOLVER: &str = "pgs:order=colored";
/// The paper's 170,000 pebbles are given this long to settle, since they have further to fall.
pub(super) const FULL_CLOSED_SECONDS: f64 = 2.25;
const DEFAULT_CLOSED_SECONDS: f64 = 1.5;
/// Over the last part of that time the bed should be at rest.
const RESTING_SECONDS: f64 = 0.25;
/// At the default size. A bed of half as many is too shallow for the control to keep bouncing.
const PEBBLES: u32 = 20_000;
/// For the kinetic energy over its peak: speeds of about 3% of those with which the bed lands.
const AT_REST: Criterion = AtMost(1e-3);

/// A closed bed and, if it is to be shown, a control that undoes its overlaps by its speeds.
pub(super) fn trials(with_control: bool) -> Vec<Trial<BedSurvey>> {
    let closed = |label: &str| {
        Trial::new("pebble-bed", SOLVER)
            .probed(BedSurvey::of, 1)
            .set("bodies", PEBBLES)
            .set("opening", DEFAULT_CLOSED_SECONDS)
            .set("duration", DEFAULT_CLOSED_SECONDS)
            .labelled(label)
    };
    let mut trials = vec![closed("post-stabilisation")];
    if with_control {
        trials.push(
            closed("control: overlaps undone at up to 0.1 m/s")
                .set("stabilization", "clamped")
                .set("recovery_speed", 0.1),
        );
    }
    trials
}

/// How long the outlet stays closed.
fn closed_seconds(bed: &TrialRecord<BedSurvey>) -> f64 {
    bed.duration.min(FULL_CLOSED_SECONDS)
}

pub(super) fn plot(section: &mut FigureSection<'_>, beds: &[TrialRecord<BedSurvey>]) {
    let y = Axis::log("kinetic energy (J)");
    let panels = over_time(beds, &y, |bed| bed.history(|step| step.kinetic_energy));
    section.plot(
        &format!(
            "{} pebbles settle, with the outlet closed for {} s",
            beds[0].bodies,
            rounded(closed_seconds(&beds[0]))
        ),
        panels,
        "Unfinished sweeps let a tall bed sink in a little at each layer. If the speeds undo those \
         overlaps, the layers' speeds add up and throw the bed, again and again. \
         Post-stabilisation moves the pebbles without throwing them.",
    );
}

pub(super) fn bed_comes_to_rest(bed: &TrialRecord<BedSurvey>) -> Claim {
    let share = |seconds: f64| seconds / bed.duration;
    let opening = closed_seconds(bed);
    let closed = ..share(opening);
    let resting = share(opening - RESTING_SECONDS)..share(opening);
    Claim::new(
        "With its outlet closed, the bed comes to rest.",
        &format!(
            "largest kinetic energy of {} pebbles in the last {RESTING_SECONDS} s, over its peak",
            bed.bodies
        ),
        bed.peak_during(resting, |step| step.kinetic_energy)
            / bed.peak_during(closed, |step| step.kinetic_energy),
        AT_REST,
    )
    .ours()
}
