//! Convergence plots: a quantity along the histories of some runs.

use super::groups::{ComparableRuns, RepeatedRun};
use super::presentation::{Optimum, Presentation};
use crate::charts::plot::{Axis, EndMarker, Panel, Series, SeriesKind, Spread, Style};
use crate::common::grouping::grouped;
use crate::common::named_enum;
use crate::solvers::{Cost, HistoryPoint, Run, Status};

/// A diverging curve is cut at this multiple of the others' peak, so that it does not flatten them.
const DIVERGENCE_CUTOFF: f64 = 1e3;

/// A history has a gap where it skips more than one in this many of the iterations so far. Its own
/// spacing is at most one in eight.
const GAP_DIVISOR: u64 = 4;

/// f* is known only as well as the best answer is. An iterate's gap is drawn while its residual is
/// this many times that answer's, and the gap this many roundings of f*.
const LEAST_RESIDUAL_OVER_OPTIMUMS: f64 = 10.0;
const LEAST_GAP_IN_ROUNDINGS: f64 = 100.0;

/// The built-in methods' iterations that factorise a matrix, and those that pivot.
const FACTORISING_UNITS: [&str; 4] = [
    "Newton step",
    "interior-point step",
    "conic program",
    "round (a factorisation, or a batch of cheaper steps)",
];
const PIVOT_UNIT: &str = "pivot";
/// A method of any other unit counts as one that does once it has done so this often, and in every
/// other iteration. ADMM's few factorisations stay below that.
const FEWEST_FACTORIZATIONS: u64 = 4;

named_enum! {
    /// The horizontal axis of a convergence plot.
    #[non_exhaustive]
    pub enum Abscissa {
        /// The solver's seconds, without judging.
        Time = "time",
        /// The solver's own iterations.
        Iteration = "iteration",
    }
}

named_enum! {
    /// The vertical axis of a convergence plot.
    #[non_exhaustive]
    pub enum Quantity {
        /// The judge's residual.
        Residual = "residual",
        /// ½γᵀNγ + rᵀγ.
        Objective = "objective",
        /// The largest −u_n over contacts and unilateral rows.
        ApproachSpeed = "approach-speed",
        /// The largest distance from an impulse to its friction set.
        ConeViolation = "cone-violation",
        /// The largest |u| over bilateral rows.
        JointViolation = "joint-violation",
        /// ‖Δγ‖ of one iteration.
        Increment = "increment",
        /// |f − f*|, the distance of the objective from its least value. Only the relaxed law has
        /// one.
        ObjectiveGap = "objective-gap",
    }
}

impl From<Abscissa> for Cost {
    fn from(abscissa: Abscissa) -> Self {
        match abscissa {
            Abscissa::Time => Self::Seconds,
            Abscissa::Iteration => Self::Iterations,
        }
    }
}

/// Iterations share an axis only if they are of one class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum IterationClass {
    Cheap,
    Factorising,
    Pivot,
}

impl IterationClass {
    fn of(run: &Run) -> Self {
        let unit = run.iteration_unit.as_str();
        let factorizations = run.work.map_or(0, |work| work.factorizations);
        let factorises_often =
            factorizations >= FEWEST_FACTORIZATIONS && 2 * factorizations >= run.iterations;
        if unit == PIVOT_UNIT {
            Self::Pivot
        } else if factorises_often || FACTORISING_UNITS.contains(&unit) {
            Self::Factorising
        } else {
            Self::Cheap
        }
    }

    fn axis_label(self) -> &'static str {
        match self {
            Self::Cheap => "iteration (sweep or the like)",
            Self::Factorising => "iteration (Newton step or the like)",
            Self::Pivot => "iteration (pivot)",
        }
    }
}

fn cost_axis(cost: &Cost) -> Axis {
    match cost {
        Cost::Iterations => Axis::log("iteration"),
        other => Axis::log(&other.axis_label()),
    }
}

impl Quantity {
    /// A gap is NaN here, since it needs the optimum.
    pub(crate) fn of(self, point: &HistoryPoint) -> f64 {
        match self {
            Self::Residual => point.assessment.residual,
            Self::Objective => point.assessment.objective,
            Self::ApproachSpeed => point.assessment.approach_speed,
            Self::ConeViolation => point.assessment.cone_violation,
            Self::JointViolation => point.assessment.joint_violation,
            Self::Increment => point.increment,
            Self::ObjectiveGap => f64::NAN,
        }
    }

    /// A residual's axis names the measure of `run`.
    fn axis(self, run: Option<&Run>) -> Axis {
        match self {
            Self::Residual => match run {
                Some(run) => Axis::log(&format!("residual ({})", run.measure)),
                None => Axis::log("residual"),
            },
            Self::Objective => Axis::linear("objective"),
            Self::ApproachSpeed => Axis::log("approach speed"),
            Self::ConeViolation => Axis::log("cone violation"),
            Self::JointViolation => Axis::log("joint violation"),
            Self::Increment => Axis::log("‖Δγ‖ of one iteration"),
            Self::ObjectiveGap => Axis::log("objective gap |f − f*|"),
        }
    }
}

/// A quantity along each run that has a history, in the style given with it. All runs are of one
/// problem and one model.
pub(crate) fn panel(runs: &[(&Run, Style)], abscissa: Abscissa, quantity: Quantity) -> Panel {
    let cost = Cost::from(abscissa);
    let mut shown = Vec::new();
    let mut all_series = Vec::new();
    for &(run, style) in runs.iter().filter(|(run, _)| !run.history.is_empty()) {
        let series = Series {
            label: run.label.clone(),
            tag: format!("{}{}", run.label_warning(), ending_tag(run)),
            style,
            ..Series::default()
        };
        shown.push(run);
        all_series.push(curve(series, run, &cost, |point| quantity.of(point)));
    }
    framed(all_series, &shown, cost_axis(&cost), quantity)
}

/// The same for a group's solvers, with the spread of their repeats. Against iterations there is a
/// panel for each class of them.
pub(super) fn panels(
    group: &ComparableRuns<'_>,
    cost: &Cost,
    quantity: Quantity,
    presentation: &Presentation,
) -> Vec<Panel> {
    let with_history = group
        .solvers
        .iter()
        .filter(|solver| !solver.run().history.is_empty());
    let class_of = |run: &Run| (*cost == Cost::Iterations).then(|| IterationClass::of(run));
    let classes = grouped(with_history, |solver| class_of(solver.run()));
    let mut panels = Vec::new();
    for solvers in &classes {
        let runs: Vec<&Run> = solvers.iter().map(|solver| solver.run()).collect();
        let mut x = cost_axis(cost);
        if let Some(class) = class_of(runs[0]).filter(|_| classes.len() > 1) {
            class.axis_label().clone_into(&mut x.label);
        }
        let curves = solvers
            .iter()
            .map(|solver| repeated_curve(solver, cost, quantity, presentation));
        panels.push(framed(curves.collect(), &runs, x, quantity));
    }
    panels
}

/// The panel of these runs' curves.
fn framed(mut series: Vec<Series>, runs: &[&Run], x: Axis, quantity: Quantity) -> Panel {
    let mut y = quantity.axis(runs.first().copied());
    y.high = cutoff(runs, &series);
    if let Some(first) = runs.first()
        && first.tolerance > 0.0
        && quantity == Quantity::Residual
    {
        series.push(Series::level("tolerance", first.tolerance));
    }
    Panel::new(x, y, series)
}

/// The curve of the repeat that stands for all. Its spread is the range of the times at which the
/// repeats reached each of its iterations.
fn repeated_curve(
    solver: &RepeatedRun<'_>,
    cost: &Cost,
    quantity: Quantity,
    presentation: &Presentation,
) -> Series {
    let run = solver.run();
    let mut series = presentation.series(run, cost);
    if !presentation.is_for_print {
        series.tag = format!("{}{}", run.label_warning(), ending_tag(run));
    }
    let optimum = presentation.optimum(solver.record());
    let height = |point: &HistoryPoint| match (quantity, optimum) {
        (Quantity::ObjectiveGap, Some(optimum)) => objective_gap(point, optimum),
        _ => quantity.of(point),
    };
    let mut series = curve(series, run, cost, height);
    if *cost == Cost::Seconds && series.style.kind == SeriesKind::Line {
        for (point, &[x, y]) in run.history.iter().zip(&series.points) {
            let histories = solver.repeats.iter().map(|repeat| &repeat.run.history);
            let same = histories
                .flatten()
                .filter(|other| other.iteration == point.iteration);
            let times = same.map(|other| other.seconds);
            series.spread.push(Spread {
                low: [times.clone().fold(x, f64::min), y],
                high: [times.fold(x, f64::max), y],
            });
        }
        series.drop_empty_spread();
    }
    if quantity == Quantity::ObjectiveGap {
        // The curve ends where f* is no longer known well enough, which says nothing of the run.
        let known = series
            .points
            .iter()
            .rposition(|[_, gap]| gap.is_finite())
            .map_or(0, |last| last + 1);
        if known < series.points.len() {
            series.style.end_marker = EndMarker::None;
        }
        series.points.truncate(known);
        series.spread.truncate(known);
    }
    series
}

/// NaN where the optimum is not known well enough to tell.
fn objective_gap(point: &HistoryPoint, optimum: Optimum) -> f64 {
    let gap = (point.assessment.objective - optimum.objective).abs();
    let is_far = point.assessment.residual >= LEAST_RESIDUAL_OVER_OPTIMUMS * optimum.residual;
    let is_above_rounding = gap > LEAST_GAP_IN_ROUNDINGS * f64::EPSILON * optimum.objective.abs();
    if is_far && is_above_rounding {
        gap
    } else {
        f64::NAN
    }
}

/// The height at which to cut the curves, if one diverges beyond it.
fn cutoff(runs: &[&Run], curves: &[Series]) -> Option<f64> {
    let mut peak: f64 = 0.0;
    let mut peak_without_divergence: f64 = 0.0;
    for (run, curve) in runs.iter().zip(curves) {
        for (index, &[_, height]) in curve.points.iter().enumerate() {
            peak = peak.max(height);
            if run.status != Status::Diverged || index == 0 {
                peak_without_divergence = peak_without_divergence.max(height);
            }
        }
    }
    let cutoff = DIVERGENCE_CUTOFF * peak_without_divergence;
    (cutoff > 0.0 && peak > cutoff).then_some(cutoff)
}

/// Gives a series the points of a run's history, and the marker of its end.
fn curve(
    mut series: Series,
    run: &Run,
    cost: &Cost,
    height: impl Fn(&HistoryPoint) -> f64,
) -> Series {
    // A line must not bridge iterates that were never judged.
    let kind = if has_gaps(&run.history) {
        SeriesKind::Dots
    } else {
        SeriesKind::Line
    };
    let end_marker = match run.status {
        Status::Solved => EndMarker::Dot,
        Status::Diverged | Status::Crashed => EndMarker::Cross,
        _ => EndMarker::Ring,
    };
    series.style = series.style.with_kind(kind).with_end_marker(end_marker);
    for point in &run.history {
        let spent = cost.of(point.spending()).unwrap_or(f64::NAN);
        series.points.push([spent, height(point)]);
    }
    series
}

fn has_gaps(history: &[HistoryPoint]) -> bool {
    history.array_windows().any(|[earlier, later]| {
        later.iteration - earlier.iteration > 1 + earlier.iteration / GAP_DIVISOR
    })
}

/// How the run ended, if that is not as was asked.
fn ending_tag(run: &Run) -> String {
    match run.status {
        Status::Solved if run.assessment.residual == 0.0 => " (ends at exactly 0)".to_owned(),
        Status::Solved => String::new(),
        Status::IterationLimit if run.tolerance == 0.0 => String::new(),
        status => format!(" ({status})"),
    }
}
