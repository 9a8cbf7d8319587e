//! Convergence plots of runs.

use crate::charts::plot::{Axis, Ending, Panel, Series, Style, Trace};
use crate::common::named_enum;
use crate::solvers::{HistoryPoint, Run, Status};

/// A diverging curve is cut this far above the others, so that it does not flatten them.
const HEADROOM: f64 = 1e3;

named_enum! {
    /// What is plotted along a run.
    pub(crate) enum Abscissa {
        Time = "time",
        Iteration = "iteration",
    }
}

named_enum! {
    pub(crate) enum Quantity {
        Residual = "residual",
        Objective = "objective",
        ApproachSpeed = "approach-speed",
        ConeViolation = "cone-violation",
        JointViolation = "joint-violation",
        Increment = "increment",
    }
}

impl Quantity {
    pub fn of(self, point: &HistoryPoint) -> f64 {
        let found = point.assessment;
        [
            found.residual,
            found.objective,
            found.approach_speed,
            found.cone_violation,
            found.joint_violation,
            point.increment,
        ][self as usize]
    }

    fn axis(self, run: Option<&Run>) -> Axis {
        match (self, run) {
            (Self::Residual, Some(run)) => Axis::log(&format!("residual ({})", run.measure)),
            (Self::Objective, _) => Axis::linear("objective"),
            (Self::Increment, _) => Axis::log("‖Δγ‖ of one iteration"),
            _ => Axis::log(&self.to_string().replace('-', " ")),
        }
    }
}

impl Abscissa {
    fn of(self, point: &HistoryPoint) -> f64 {
        if self == Self::Time {
            point.seconds
        } else {
            point.iteration as f64
        }
    }
}

/// A quantity along each run, in the style given with it. All runs are of one problem and one model.
pub(crate) fn panel(runs: &[(&Run, Style)], abscissa: Abscissa, quantity: Quantity) -> Panel {
    let shown = || runs.iter().filter(|(run, _)| !run.history.is_empty());
    let mut series: Vec<Series> = shown()
        .map(|&(run, style)| curve(run, style, abscissa, quantity))
        .collect();
    let mut y = quantity.axis(shown().next().map(|(run, _)| *run));
    let heights = |(run, _): &(&Run, Style)| -> Vec<f64> {
        let counted = if run.status == Status::Diverged {
            1
        } else {
            usize::MAX
        };
        run.history
            .iter()
            .take(counted)
            .map(|point| quantity.of(point))
            .collect()
    };
    let ceiling = HEADROOM * shown().flat_map(heights).fold(0.0, f64::max);
    y.high = series
        .iter()
        .flat_map(|series| &series.points)
        .any(|point| point[1] > ceiling && ceiling > 0.0)
        .then_some(ceiling);
    if let Some((run, _)) = shown()
        .next()
        .filter(|(run, _)| run.tolerance > 0.0 && quantity == Quantity::Residual)
    {
        series.push(Series::level("tolerance", run.tolerance));
    }
    Panel::new(
        Axis::log(if abscissa == Abscissa::Time {
            "solver time (s)"
        } else {
            "iteration"
        }),
        y,
        series,
    )
}

fn curve(run: &Run, style: Style, abscissa: Abscissa, quantity: Quantity) -> Series {
    let (ending, remark) = match run.status {
        Status::Solved if run.assessment.residual == 0.0 => {
            (Ending::Success, " (ends at exactly 0)".to_owned())
        }
        Status::Solved => (Ending::Success, String::new()),
        Status::Diverged | Status::Crashed => (Ending::Failure, format!(" ({})", run.status)),
        Status::IterationLimit if run.tolerance == 0.0 => (Ending::Stopped, String::new()),
        status => (Ending::Stopped, format!(" ({status})")),
    };
    // A line must not bridge iterates that were never judged: the history's own spacing is at most an eighth.
    let has_gaps = run
        .history
        .array_windows()
        .any(|[earlier, later]| later.iteration - earlier.iteration > 1 + earlier.iteration / 4);
    let style = Style {
        trace: if has_gaps { Trace::Dots } else { Trace::Line },
        ..style
    };
    let points = run
        .history
        .iter()
        .map(|point| [abscissa.of(point), quantity.of(point)])
        .collect();
    Series {
        label: format!("{}{remark}", run.shown_label()),
        points,
        style: Style { ending, ..style },
    }
}
