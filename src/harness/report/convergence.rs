//! Convergence plots: a quantity along the histories of some runs.

use crate::charts::plot::{Axis, EndMarker, Panel, Series, SeriesKind, Style};
use crate::common::named_enum;
use crate::solvers::{HistoryPoint, Run, Status};

/// A diverging curve is cut at this multiple of the others' peak, so that it does not flatten them.
const DIVERGENCE_CUTOFF: f64 = 1e3;

/// A history has a gap where it skips more than one in this many of the iterations so far. Its own
/// spacing is at most one in eight.
const GAP_DIVISOR: u64 = 4;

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
    }
}

impl Abscissa {
    fn of(self, point: &HistoryPoint) -> f64 {
        match self {
            Self::Time => point.seconds,
            Self::Iteration => point.iteration as f64,
        }
    }

    fn axis(self) -> Axis {
        match self {
            Self::Time => Axis::log("solver time (s)"),
            Self::Iteration => Axis::log("iteration"),
        }
    }
}

impl Quantity {
    pub(crate) fn of(self, point: &HistoryPoint) -> f64 {
        match self {
            Self::Residual => point.assessment.residual,
            Self::Objective => point.assessment.objective,
            Self::ApproachSpeed => point.assessment.approach_speed,
            Self::ConeViolation => point.assessment.cone_violation,
            Self::JointViolation => point.assessment.joint_violation,
            Self::Increment => point.increment,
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
        }
    }
}

/// A quantity along each run that has a history, in the style given with it. All runs are of one
/// problem and one model.
pub(crate) fn panel(runs: &[(&Run, Style)], abscissa: Abscissa, quantity: Quantity) -> Panel {
    let mut shown = Vec::new();
    let mut series = Vec::new();
    for &(run, style) in runs {
        if !run.history.is_empty() {
            shown.push(run);
            series.push(curve(run, style, abscissa, quantity));
        }
    }
    let mut y = quantity.axis(shown.first().copied());
    y.high = cutoff(&shown, quantity);
    if let Some(first) = shown.first()
        && first.tolerance > 0.0
        && quantity == Quantity::Residual
    {
        series.push(Series::level("tolerance", first.tolerance));
    }
    Panel::new(abscissa.axis(), y, series)
}

/// The height at which to cut the curves, if one diverges beyond it.
fn cutoff(runs: &[&Run], quantity: Quantity) -> Option<f64> {
    let mut peak: f64 = 0.0;
    let mut peak_without_divergence: f64 = 0.0;
    for run in runs {
        for (index, point) in run.history.iter().enumerate() {
            let height = quantity.of(point);
            peak = peak.max(height);
            if run.status != Status::Diverged || index == 0 {
                peak_without_divergence = peak_without_divergence.max(height);
            }
        }
    }
    let cutoff = DIVERGENCE_CUTOFF * peak_without_divergence;
    (cutoff > 0.0 && peak > cutoff).then_some(cutoff)
}

fn curve(run: &Run, style: Style, abscissa: Abscissa, quantity: Quantity) -> Series {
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
    let place = |point| [abscissa.of(point), quantity.of(point)];
    Series {
        label: legend_label(run),
        points: run.history.iter().map(place).collect(),
        style: style.with_kind(kind).with_end_marker(end_marker),
    }
}

fn has_gaps(history: &[HistoryPoint]) -> bool {
    history.array_windows().any(|[earlier, later]| {
        later.iteration - earlier.iteration > 1 + earlier.iteration / GAP_DIVISOR
    })
}

/// The label, with how the run ended if that is not as was asked.
fn legend_label(run: &Run) -> String {
    let label = run.shown_label();
    match run.status {
        Status::Solved if run.assessment.residual == 0.0 => format!("{label} (ends at exactly 0)"),
        Status::Solved => label,
        Status::IterationLimit if run.tolerance == 0.0 => label,
        status => format!("{label} ({status})"),
    }
}
