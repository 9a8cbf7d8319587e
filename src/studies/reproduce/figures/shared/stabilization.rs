//! Hart & Anitescu's comparison: one scene with and without the gaps in its LCP.

use crate::studies::reproduce::figures::prelude::*;

/// It stands in for the paper's PATH.
pub(crate) const SOLVER: &str = "lemke";
/// What the paper calls the deepest overlap.
pub(crate) const INFEASIBILITY: &str = "infeasibility (m)";

/// The heights of the free bodies' centres, in metres.
pub(crate) type BodyHeights = Vec<f64>;

/// The two simulations that the paper compares.
pub(crate) struct StabilizationPair {
    pub stabilized: TrialRecord<BodyHeights>,
    pub unstabilized: TrialRecord<BodyHeights>,
}

impl StabilizationPair {
    fn of_first_two(mut records: Vec<TrialRecord<BodyHeights>>) -> Self {
        let unstabilized = records.remove(1);
        let stabilized = records.remove(0);
        Self {
            stabilized,
            unstabilized,
        }
    }
}

fn heights(_start: &World, world: &World) -> BodyHeights {
    world
        .free_bodies()
        .map(|(body, _)| body.centre().z)
        .collect()
}

/// Simulates a scene both ways and with the user's solvers. Shows this many frames, the
/// infeasibility on the axis `y`, and the costs.
pub(crate) fn compare(
    runner: &mut FigureRunner<'_>,
    section: &mut FigureSection<'_>,
    recipe: &'static str,
    frames: u64,
    y: &Axis,
) -> Result<StabilizationPair> {
    let trial = |spec: &str| Trial::new(recipe, spec).probed(heights, 1);
    let mut trials = vec![
        trial(SOLVER).labelled("stabilised").filmed(frames),
        trial(SOLVER)
            .set("stabilization", "zero")
            .labelled("not stabilised"),
    ];
    trials.extend(runner.user_solvers().into_iter().map(trial));
    let records = runner.simulate(&trials)?;

    section.frames(&trials[0], &records[0])?;
    let panels = over_time(&records, y, |record| {
        record.history(|step| step.penetration)
    });
    section.plot("The deepest overlap", panels, "After each step.");
    section.costs(&records);

    Ok(StabilizationPair::of_first_two(records))
}

/// Simulates a scene both ways with one parameter changed, and shows nothing.
pub(crate) fn vary(
    runner: &mut FigureRunner<'_>,
    recipe: &'static str,
    key: &str,
    value: &str,
) -> Result<StabilizationPair> {
    let trial = || {
        Trial::new(recipe, SOLVER)
            .probed(heights, 1)
            .set(key, value)
    };
    let records = runner.simulate(&[trial(), trial().set("stabilization", "zero")])?;
    Ok(StabilizationPair::of_first_two(records))
}
