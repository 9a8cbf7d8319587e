//! Flow through an hourglass, by the order of the updates.

use super::prelude::*;
use crate::common::words::{counted, duration, rounded};

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "hourglass",
    source: "Negrut, Tasora & Anitescu, Figure 2",
    origin: FigureOrigin::Reproduced,
    repetition: Repetition::Seeds(3),
    default_seconds: 90.0,
    full_seconds: 1900.0,
    make,
};

const COLOURED: &str = "pgs:order=colored,label=coloured";
const SEQUENTIAL: &str = "pgs:order=file,label=sequential";
const RANDOM: &str = "pgs:order=random,label=random";
const JACOBI: &str = "pgj:label=Jacobi";
const ORDERS: [&str; 4] = [COLOURED, SEQUENTIAL, RANDOM, JACOBI];

struct HourglassSize {
    spheres: u32,
    /// The steps of the one long simulation.
    flow_steps: u32,
    /// The steps that each order of updating gets.
    order_steps: u32,
}

const DEFAULT_SIZE: HourglassSize = HourglassSize {
    spheres: 2000,
    flow_steps: 800,
    order_steps: 250,
};
const FULL_SIZE: HourglassSize = HourglassSize {
    spheres: 25_000,
    flow_steps: 800,
    order_steps: 100,
};

/// Of a sphere, in metres.
const DIAMETER: f64 = 0.2;
const COUNT_INTERVALS: u64 = 50;
const FRAMES: u64 = 3;
/// In metres. Spheres that meet at over 0.5 m/s cross it within a step.
const NARROW_ENVELOPE: f64 = 0.005;
/// By then the first spheres have landed, which gives the deepest overlaps.
const LANDING_STEPS: u32 = 120;
/// The overlap jumps from step to step, so it is drawn as its mean over each of this many
/// stretches.
const OVERLAP_STRETCHES: usize = 25;

/// For overlaps, in % of the diameter.
const LOW_ON_AVERAGE: Criterion = AtMost(1.0);
const LOW_EVERYWHERE: Criterion = AtMost(10.0);
/// For the ratio of two residuals.
const ABOUT_AS_WELL: Criterion = AtMost(1.25);
/// For the ratio of two counts of spheres.
const SAME_FLOW: Criterion = AtMost(1.15);
/// For a step at the paper's size, in seconds.
const FAST_STEP: Criterion = AtMost(0.25);

/// The number of spheres below the neck.
type FallenSpheres = f64;
type FlowRecord = TrialRecord<FallenSpheres>;

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    let size = runner.sized(DEFAULT_SIZE, FULL_SIZE);
    let flow_trials = [trial(COLOURED, size.spheres, size.flow_steps).filmed(FRAMES)];
    let flow_records = runner.simulate_timed(&flow_trials)?;
    let flow = &flow_records[0];
    let mut order_trials = Vec::new();
    for spec in runner.with_user_solvers(&ORDERS) {
        order_trials.push(trial(spec, size.spheres, size.order_steps));
    }
    let orders = runner.simulate(&order_trials)?;

    describe(section, size.spheres, flow);
    section.frames(&flow_trials[0], flow)?;
    section.plot(
        "The flow",
        panels(&flow_records),
        "Coloured Gauss-Seidel. The overlap is averaged over 25 stretches of the run.",
    );
    section.plot(
        "The order of the updates",
        panels(&orders),
        "The first steps again, with each order. Jacobi has ω = 0.2.",
    );
    section.costs(&orders);
    if runner.is_shown() && !runner.is_full() {
        show_narrow_envelope(runner, section)?;
    }

    let sequential = &orders[1];
    let random = &orders[2];
    section.claim(penetration_is_low_on_average(flow));
    section.claim(penetration_is_low_everywhere(flow));
    section.claim(random_order_converges_as_well(random, sequential));
    section.claim(order_leaves_the_flow(&orders[..ORDERS.len()]));
    section.claim(steps_are_fast(flow, runner.threads()).needs("--full", runner.is_full()));
    Ok(())
}

/// Shows that a narrow envelope causes deep overlaps which no number of sweeps prevents.
fn show_narrow_envelope(
    runner: &mut FigureRunner<'_>,
    section: &mut FigureSection<'_>,
) -> Result<()> {
    let landing =
        |label: &str| trial(COLOURED, DEFAULT_SIZE.spheres, LANDING_STEPS).labelled(label);
    let controls = runner.simulate(&[
        landing("envelope 5 mm, 1000 sweeps")
            .set("envelope", NARROW_ENVELOPE)
            .set("max_iter", 1000),
        landing("envelope 5 mm").set("envelope", NARROW_ENVELOPE),
        landing("envelope 30 mm"),
    ])?;
    section.paragraph(
        "A struck sphere can reach one that lay outside the envelope, and no sweep sees that \
         contact. So the envelope must be wide enough, if the overlap is to test the sweeps:",
    );
    section.costs(&controls);
    Ok(())
}

fn trial(spec: &str, spheres: u32, steps: u32) -> Trial<FallenSpheres> {
    Trial::new("hourglass", spec)
        .set("bodies", spheres)
        .set("steps", steps)
        .probed(fallen_spheres, COUNT_INTERVALS)
}

/// The neck is at z = 0.
fn fallen_spheres(_start: &World, world: &World) -> FallenSpheres {
    let fallen = world
        .free_bodies()
        .filter(|(body, _)| body.centre().z < 0.0);
    fallen.count() as f64
}

fn describe(section: &mut FigureSection<'_>, spheres: u32, flow: &FlowRecord) {
    let set_up = format!(
        "{spheres} spheres of 0.2 m with μ = 0.2, at 140 sweeps a step. {} steps of 10 ms \
         simulate {} s, and took {}.",
        flow.steps.len(),
        rounded(flow.duration),
        duration(flow.seconds())
    );
    section.describe(
        &set_up,
        "The paper shows one frame of 25,000 spheres from a run of 180 s. The glass, the density, \
         the start as a lattice, the envelope, the recovery speed and the warm start are ours. So \
         are the plots, and the comparison of the orders of updating.",
    );
}

fn panels(records: &[FlowRecord]) -> Vec<Panel> {
    let fallen_axis = Axis::linear("spheres below the neck");
    let overlap_axis = Axis::linear("deepest overlap (m)");
    let mut panels = over_time(records, &fallen_axis, |record| {
        record.probed(|&count| count)
    });
    panels.extend(over_time(records, &overlap_axis, averaged_overlap));
    panels
}

fn averaged_overlap(record: &FlowRecord) -> Vec<[f64; 2]> {
    let stretch_length = record.steps.len().div_ceil(OVERLAP_STRETCHES).max(1);
    let mut points = Vec::new();
    for stretch in record.steps.chunks(stretch_length) {
        let time = mean(stretch.iter().map(|step| step.time));
        let overlap = mean(stretch.iter().map(|step| step.penetration));
        points.push([time, overlap]);
    }
    points
}

fn percent_of_diameter(overlap: f64) -> f64 {
    100.0 * overlap / DIAMETER
}

fn penetration_is_low_on_average(flow: &FlowRecord) -> Claim {
    Claim::new(
        "140 iterations keep the penetration low, on average.",
        "mean overlap in the worst step, in % of the diameter",
        percent_of_diameter(flow.peak(|step| step.mean_penetration)),
        LOW_ON_AVERAGE,
    )
}

fn penetration_is_low_everywhere(flow: &FlowRecord) -> Claim {
    Claim::new(
        "140 iterations keep the penetration low, everywhere.",
        "deepest overlap of the run, in % of the diameter",
        percent_of_diameter(flow.peak(|step| step.penetration)),
        LOW_EVERYWHERE,
    )
    .depends_on("the envelope and the height of the fall")
}

fn random_order_converges_as_well(random: &FlowRecord, sequential: &FlowRecord) -> Claim {
    Claim::new(
        "A random order of the updates converges about as well as the sequential one.",
        "its mean residual over the sequential order's",
        random.mean(|step| step.residual) / sequential.mean(|step| step.residual),
        ABOUT_AS_WELL,
    )
    .ours()
}

fn order_leaves_the_flow(orders: &[FlowRecord]) -> Claim {
    let fallen = orders.iter().map(|order| order.at_end(|&count| count));
    Claim::new(
        "The order hardly changes the flow.",
        "most spheres below the neck over fewest",
        largest(fallen.clone()) / least(fallen),
        SAME_FLOW,
    )
    .ours()
}

fn steps_are_fast(flow: &FlowRecord, threads: usize) -> Claim {
    let threads = counted(threads, "thread");
    Claim::new(
        "A step of 25,000 spheres takes a quarter of a second at most.",
        &format!(
            "mean seconds of each of the first {} steps, on {threads}",
            flow.steps.len()
        ),
        flow.mean(|step| step.seconds),
        FAST_STEP,
    )
    .paper("14, from 70 hours for 18,000 steps")
    .ours()
    .timed("updates of contacts a step", flow.block_updates())
}
