//! The gap that the relaxed law opens under a sliding ball.

use serde::{Deserialize, Serialize};

use super::prelude::*;
use crate::problems::Law;

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "lift-off",
    source: "Tasora & Anitescu 2011, §2.7; Negrut, Serban & Tasora 2017, §3",
    origin: FigureOrigin::Extension,
    repetition: Repetition::Once,
    default_seconds: 1.0,
    full_seconds: 1.0,
    make,
};

/// In seconds.
const TIME_STEPS: [f64; 5] = [0.02, 0.01, 0.005, 0.0025, 0.00125];
const MU: f64 = 0.3;
/// Of the ball, in metres.
const RADIUS: f64 = 0.5;
/// Gravity on a slope of 60°, on which a ball cannot roll without slipping: tan 60° > 7μ/2.
const SLOPE_GRAVITY: &str = "[8.496,0,-4.905]";
/// In m/s.
const THROW_SPEED: f64 = 5.0;
/// In seconds.
const DURATION: f64 = 1.0;
/// In metres: wide enough that the floor stays a contact of the lifted ball.
const ENVELOPE: f64 = 1.0;
const SAMPLE_INTERVALS: u64 = 200;

/// For the gap over μh times the slip speed.
const MATCHES_THE_FORMULA: Criterion = Between(0.95, 1.05);
/// For the order of an error in h.
const FIRST_ORDER: Criterion = Above(0.8);
const ZEROTH_ORDER: Criterion = Between(-0.2, 0.2);

/// How the ball starts, in contact and without spin.
#[derive(Clone, Copy)]
enum BallStart {
    AtRestOnSlope,
    ThrownOnLevelFloor,
}

/// The ball at one time.
#[derive(Serialize, Deserialize)]
struct BallState {
    /// From the floor, in metres.
    gap: f64,
    /// Of its lowest point, in m/s.
    slip_speed: f64,
    /// Along the floor, in metres.
    travel: f64,
}

type BallRecord = TrialRecord<BallState>;

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    section.describe(
        "A ball with μ = 0.3 slips down a slope of 60° from rest. Another is thrown along a level \
         floor at 5 m/s without spin. Every step is solved to a residual of 1e-12.",
        "The papers argue these effects and show no experiment. They belong to the friction law \
         and not to the solver, so -s adds nothing here.",
    );
    let sloped = simulate(runner, BallStart::AtRestOnSlope, Law::Relaxed)?;
    let sloped_exactly = simulate(runner, BallStart::AtRestOnSlope, Law::Coulomb)?;
    let thrown = simulate(runner, BallStart::ThrownOnLevelFloor, Law::Relaxed)?;
    let pairs = sloped.iter().zip(&sloped_exactly);
    let distances = paired(
        TIME_STEPS,
        pairs.map(|(relaxed, exact)| final_distance(relaxed, exact)),
    );
    let highest_gaps = paired(TIME_STEPS, thrown.iter().map(highest_gap));

    plot_gaps(section, &sloped, &thrown);
    plot_departures(section, &distances, &highest_gaps);

    section.claim(gap_matches_the_formula(&sloped[1], TIME_STEPS[1]));
    section.claim(motion_from_rest_converges(&distances));
    section.claim(thrown_ball_always_takes_off(&highest_gaps));
    Ok(())
}

/// One simulation for each time step.
fn simulate(runner: &mut FigureRunner<'_>, start: BallStart, law: Law) -> Result<Vec<BallRecord>> {
    runner.simulate(&TIME_STEPS.map(|time_step| trial(start, law, time_step)))
}

fn trial(start: BallStart, law: Law, time_step: f64) -> Trial<BallState> {
    let ball = Trial::new("sliding-ball", "nsgs");
    let started = match start {
        BallStart::AtRestOnSlope => ball.set("speed", 0).set("gravity", SLOPE_GRAVITY),
        BallStart::ThrownOnLevelFloor => ball.set("speed", THROW_SPEED),
    };
    started
        .set("step", time_step)
        .set("duration", DURATION)
        .set("envelope", ENVELOPE)
        .set("friction", MU)
        .set("radius", RADIUS)
        .set("law", law)
        .labelled(&format!("h = {time_step} s"))
        .probed(ball_state, SAMPLE_INTERVALS)
}

fn ball_state(_start: &World, world: &World) -> BallState {
    let mut balls = world.bodies_named("ball");
    let ball = balls.next().expect("the built-in scene has a ball");
    BallState {
        gap: ball.centre().z - RADIUS,
        slip_speed: (ball.velocity.x - RADIUS * ball.spin.y).abs(),
        travel: ball.centre().x,
    }
}

/// The gap on which the papers say that a sliding body rides.
fn predicted_gap(ball: &BallState, time_step: f64) -> f64 {
    MU * time_step * ball.slip_speed
}

/// How far apart two simulations leave the ball.
fn final_distance(first: &BallRecord, second: &BallRecord) -> f64 {
    let across = first.at_end(|ball| ball.gap) - second.at_end(|ball| ball.gap);
    let along = first.at_end(|ball| ball.travel) - second.at_end(|ball| ball.travel);
    across.hypot(along)
}

fn highest_gap(record: &BallRecord) -> f64 {
    largest(record.measurements().map(|ball| ball.gap))
}

fn plot_gaps(section: &mut FigureSection<'_>, sloped: &[BallRecord], thrown: &[BallRecord]) {
    let mut panels = gap_panels("from rest on the slope", sloped);
    for (record, time_step) in sloped.iter().zip(TIME_STEPS) {
        panels[0].series.push(Series {
            label: "μh × slip speed".to_owned(),
            points: record.probed(|ball| predicted_gap(ball, time_step)),
            style: Style::guide(SeriesKind::Line),
            ..Series::default()
        });
    }
    panels.extend(gap_panels("thrown", thrown));
    section.plot(
        "The gap under the relaxed law",
        panels,
        "Under Coulomb's law both gaps are zero.",
    );
}

fn gap_panels(title: &str, records: &[BallRecord]) -> Vec<Panel> {
    let y = Axis::linear("gap (m)");
    let mut panels = over_time(records, &y, |record| record.probed(|ball| ball.gap));
    for panel in &mut panels {
        panel.title = title.to_owned();
    }
    panels
}

fn plot_departures(
    section: &mut FigureSection<'_>,
    distances: &[[f64; 2]],
    highest_gaps: &[[f64; 2]],
) {
    let curves = vec![
        Series::marked("from rest: distance after 1 s", 0, distances.to_vec()),
        Series::marked("thrown: highest gap", 1, highest_gaps.to_vec()),
    ];
    let x = Axis::log("time step h (s)");
    let y = Axis::log("departure from Coulomb's motion (m)");
    section.plot(
        "The relaxed motion as h falls",
        vec![Panel::new(x, y, curves)],
        "A slope of 1 is an error of first order.",
    );
}

fn gap_matches_the_formula(sloped: &BallRecord, time_step: f64) -> Claim {
    Claim::new(
        "A sliding body rides on a gap of μh times its slip speed.",
        &format!("gap over that product, at h = {time_step} s"),
        sloped.at_end(|ball| ball.gap / predicted_gap(ball, time_step)),
        MATCHES_THE_FORMULA,
    )
    .paper("1")
}

fn motion_from_rest_converges(distances: &[[f64; 2]]) -> Claim {
    Claim::new(
        "As h falls, the relaxed motion from rest approaches Coulomb's.",
        "order of their distance in h",
        exponent(distances),
        FIRST_ORDER,
    )
}

fn thrown_ball_always_takes_off(highest_gaps: &[[f64; 2]]) -> Claim {
    Claim::new(
        "The exception is a body that starts in contact and slides fast: it takes off, however \
         small h is.",
        "order of the highest gap in h",
        exponent(highest_gaps),
        ZEROTH_ORDER,
    )
}
