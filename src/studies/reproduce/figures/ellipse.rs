//! Infeasibility of a tumbling ellipse, with and without stabilisation.

use std::ops::{RangeFrom, RangeInclusive};

use super::prelude::*;
use super::shared::stabilization::{self, BodyHeights, INFEASIBILITY, SOLVER, StabilizationPair};

pub(super) const FIGURE: PaperFigure = PaperFigure {
    name: "ellipse",
    source: "Hart & Anitescu, Figures 1 and 2",
    origin: FigureOrigin::Reproduced,
    repetition: Repetition::Once,
    default_seconds: 1.0,
    full_seconds: 1.0,
    make,
};

/// In seconds: the paper's, then ours.
const TIME_STEPS: [f64; 5] = [0.05, 0.025, 0.0125, 0.00625, 0.003125];
const FRAMES: u64 = 10;
/// The least infeasibility that is drawn, in metres.
const AXIS_FLOOR: f64 = 1e-7;

/// Windows of the 20 s, as shares of them.
const AFTER_LANDING: RangeFrom<f64> = 0.25..;
const FROM_5_TO_10_SECONDS: RangeInclusive<f64> = 0.25..=0.5;
const LAST_5_SECONDS: RangeInclusive<f64> = 0.75..=1.0;
const LAST_2_SECONDS: RangeInclusive<f64> = 0.9..=1.0;

/// The factor that the paper gains by stabilisation.
const PAPERS_GAIN: Criterion = Above(100.0);
/// An infeasibility that grows by more than this factor drifts.
const DRIFT_FACTOR: f64 = 1.2;
/// For the exponent of a power law.
const SECOND_ORDER: Criterion = Above(1.8);

const GROWTH: &str = "its mean over the last 5 s over that from 5 to 10 s";

fn make(runner: &mut FigureRunner<'_>, section: &mut FigureSection<'_>) -> Result<()> {
    section.describe(
        "An ellipse with axes of 8 and 4 drops from a height of 8, spinning at 3 rad/s, with μ = \
         0.3. Each of 400 steps of 0.05 s solves one LCP. Without stabilisation the gaps are left \
         out of it.",
        "Lexicographic Lemke stands in for PATH. We take g = 9.81 and the long axis level at the \
         start. The runs with shorter steps are ours.",
    );
    let y = Axis {
        low: Some(AXIS_FLOOR),
        ..Axis::log(INFEASIBILITY)
    };
    let pair = stabilization::compare(runner, section, "ellipse", FRAMES, &y)?;
    let by_time_step = infeasibility_by_time_step(runner)?;
    plot_by_time_step(section, &by_time_step);

    section.claim(stabilization_gains_a_hundredfold(&pair));
    section.claim(stabilized_does_not_drift(&pair));
    section.claim(unstabilized_drifts(&pair));
    section.claim(infeasibility_is_of_second_order(&by_time_step));
    Ok(())
}

/// The largest infeasibility after the landing, with stabilisation.
fn infeasibility_by_time_step(runner: &mut FigureRunner<'_>) -> Result<Vec<[f64; 2]>> {
    let trials = TIME_STEPS.map(|time_step| Trial::new("ellipse", SOLVER).set("step", time_step));
    let records = runner.simulate(&trials)?;
    let peak = |record: &TrialRecord| record.peak_during(AFTER_LANDING, |step| step.penetration);
    Ok(paired(TIME_STEPS, records.iter().map(peak)))
}

fn plot_by_time_step(section: &mut FigureSection<'_>, points: &[[f64; 2]]) {
    let [longest_step, its_infeasibility] = points[0];
    let parabola = TIME_STEPS.map(|step| its_infeasibility * (step / longest_step).powi(2));
    let curves = vec![
        Series::marked("stabilised", 0, points.to_vec()),
        Series {
            label: "∝ h²".to_owned(),
            points: paired(TIME_STEPS, parabola),
            style: Style::guide(SeriesKind::Line),
            ..Series::default()
        },
    ];
    let x = Axis::log("time step h (s)");
    let y = Axis::log("largest infeasibility after 5 s (m)");
    section.plot(
        "Infeasibility by time step",
        vec![Panel::new(x, y, curves)],
        "The first 5 s, with the landing, are left out.",
    );
}

fn mean_infeasibility(record: &TrialRecord<BodyHeights>, window: RangeInclusive<f64>) -> f64 {
    record.mean_during(window, |step| step.penetration)
}

/// See [`GROWTH`].
fn growth(record: &TrialRecord<BodyHeights>) -> f64 {
    mean_infeasibility(record, LAST_5_SECONDS) / mean_infeasibility(record, FROM_5_TO_10_SECONDS)
}

fn stabilization_gains_a_hundredfold(pair: &StabilizationPair) -> Claim {
    let without = mean_infeasibility(&pair.unstabilized, LAST_2_SECONDS);
    let with = mean_infeasibility(&pair.stabilized, LAST_2_SECONDS);
    Claim::new(
        "Towards the end, stabilisation makes the infeasibility over 100 times smaller.",
        "mean over the last 2 s, without stabilisation over with",
        without / with,
        PAPERS_GAIN,
    )
    .paper("over 100")
}

fn stabilized_does_not_drift(pair: &StabilizationPair) -> Claim {
    Claim::new(
        "With stabilisation it does not grow.",
        GROWTH,
        growth(&pair.stabilized),
        AtMost(DRIFT_FACTOR),
    )
}

fn unstabilized_drifts(pair: &StabilizationPair) -> Claim {
    Claim::new(
        "Without, it keeps drifting.",
        GROWTH,
        growth(&pair.unstabilized),
        Above(DRIFT_FACTOR),
    )
}

fn infeasibility_is_of_second_order(by_time_step: &[[f64; 2]]) -> Claim {
    Claim::new(
        "With stabilisation it is of second order in h.",
        "exponent of the fitted power law",
        exponent(by_time_step),
        SECOND_ORDER,
    )
    .paper("2, as a bound")
}
