//! How far the Brazil nut has risen among the grains.

use crate::studies::reproduce::figures::prelude::*;

/// The final rank is a mean over this many shakes, since it alternates from one to the next.
const FINAL_SHAKES: usize = 4;
/// In %. A little above 100, so that a nut on top stays clear of the panel's edge.
const AXIS_TOP: f64 = 102.0;

/// The percentage of the grains whose centres are below the nut's.
pub(crate) type NutRank = f64;

/// The probe, to be called once a shake.
pub(crate) fn nut_rank(_start: &World, world: &World) -> NutRank {
    let Some(nut) = world.bodies_named("nut").next() else {
        return f64::NAN;
    };
    let grains = world.bodies_named("grain");
    100.0 * mean(grains.map(|grain| f64::from(grain.centre().z < nut.centre().z)))
}

/// The mean rank over the last shakes.
pub(crate) fn final_rank(record: &TrialRecord<NutRank>) -> f64 {
    mean(record.measurements().rev().take(FINAL_SHAKES).copied())
}

/// The rank against the time.
pub(crate) fn rank_panels(records: &[TrialRecord<NutRank>]) -> Vec<Panel> {
    let y = Axis::linear("grains below the nut (%)").with_range(0.0, AXIS_TOP);
    over_time(records, &y, |record| record.probed(|&rank| rank))
}
