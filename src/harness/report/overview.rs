//! What many problems say together: performance profiles, shares solved, means and a status grid.

use std::collections::HashMap;

use super::groups::{ComparableRuns, ProblemRuns, RepeatedRun, SuccessCriterion};
use super::ranking::{status_cell, tone};
use super::styles::SolverStyles;
use crate::charts::plot::{Axis, Figure, Panel, Series};
use crate::charts::{Cell, Page, Table};
use crate::common::grouping::grouped;
use crate::common::words::{counted, duration};
use crate::solvers::{Run, Status};

/// Seconds added to every time in the geometric mean, so that microsecond problems do not decide
/// it.
const MEAN_SHIFT: f64 = 1e-3;
/// Seconds. No time is below the clock's resolution, whatever a program reports.
const SHORTEST_TIME: f64 = 1e-7;

/// A profile's axis covers at least this ratio of times, so that a tie still has an axis.
const LEAST_WIDEST_RATIO: f64 = 2.0;
/// It goes on past the last step by this factor, so that the final shares can be read.
const RATIO_MARGIN: f64 = 1.5;

/// The axis of residuals starts at the runs' tolerance, kept between f64's precision and a decade
/// below the axis' end.
const TIGHTEST_START: f64 = 1e-16;
const LOOSEST_START: f64 = 0.01;
const LOOSEST_RESIDUAL: f64 = 0.1;

/// The axis of shares passes 0 and 1 a little, so that its frame hides no line.
const LOWEST_SHARE: f64 = -0.02;
const HIGHEST_SHARE: f64 = 1.02;

/// The solvers of one criterion, on the problems that all of them ran on.
pub(crate) struct Overview<'g, 'a> {
    pub criterion: SuccessCriterion,
    /// The first run of each solver, for its label.
    solvers: Vec<&'a Run>,
    rows: Vec<OverviewRow<'g, 'a>>,
    /// The number of problems that not every solver ran on.
    left_out: usize,
}

/// The runs on one problem.
struct OverviewRow<'g, 'a> {
    title: &'a str,
    /// In the order of [`Overview::solvers`].
    runs: Vec<&'g RepeatedRun<'a>>,
}

impl<'g, 'a> OverviewRow<'g, 'a> {
    /// `None` unless each of the solvers is in the group.
    fn new(title: &'a str, group: &'g ComparableRuns<'a>, solvers: &[&Run]) -> Option<Self> {
        let mut by_label = HashMap::new();
        for solver in &group.solvers {
            by_label.insert(&solver.run().label, solver);
        }
        let mut runs = Vec::new();
        for solver in solvers {
            runs.push(*by_label.get(&solver.label)?);
        }
        Some(Self { title, runs })
    }

    /// A solver's time, if it solved the problem.
    fn time(&self, solver: usize) -> Option<f64> {
        let run = self.runs[solver].run();
        (run.status == Status::Solved).then_some(run.seconds.max(SHORTEST_TIME))
    }

    /// The least time in which any solver solved the problem; infinite if none did.
    fn best_time(&self) -> f64 {
        let times = (0..self.runs.len()).filter_map(|solver| self.time(solver));
        times.fold(f64::INFINITY, f64::min)
    }
}

/// One overview for each criterion that occurs.
pub(crate) fn overviews<'g, 'a>(
    problems: impl IntoIterator<Item = &'g ProblemRuns<'a>>,
) -> Vec<Overview<'g, 'a>> {
    let mut titled_groups = Vec::new();
    for problem in problems {
        for group in &problem.groups {
            titled_groups.push((problem.title, group));
        }
    }
    let by_criterion = grouped(titled_groups, |(_, group)| group.criterion);
    by_criterion
        .iter()
        .map(|same| Overview::new(same))
        .collect()
}

impl<'g, 'a> Overview<'g, 'a> {
    /// From the groups of one criterion, each with its problem's title.
    fn new(titled_groups: &[(&'a str, &'g ComparableRuns<'a>)]) -> Self {
        let mut runs = Vec::new();
        for (_, group) in titled_groups {
            runs.extend(group.solvers.iter().map(RepeatedRun::run));
        }
        let by_label = grouped(runs, |run| &run.label);
        let solvers: Vec<&Run> = by_label.iter().map(|same| same[0]).collect();
        let mut rows = Vec::new();
        for &(title, group) in titled_groups {
            rows.extend(OverviewRow::new(title, group, &solvers));
        }
        Self {
            criterion: SuccessCriterion::of(solvers[0]),
            left_out: titled_groups.len() - rows.len(),
            solvers,
            rows,
        }
    }

    /// The number of problems that every solver ran on.
    pub fn problems(&self) -> usize {
        self.rows.len()
    }

    fn runs(&self) -> impl Iterator<Item = &RepeatedRun<'a>> {
        self.rows.iter().flat_map(|row| &row.runs).copied()
    }

    /// Dolan and Moré's profile (2002): the share of problems that a solver solves within a factor
    /// of the fastest.
    pub fn performance_profile(&self, styles: &SolverStyles<'_>) -> Panel {
        let mut ratios = vec![Vec::new(); self.solvers.len()];
        let mut widest = LEAST_WIDEST_RATIO;
        for row in &self.rows {
            let best_time = row.best_time();
            for (solver, ratios) in ratios.iter_mut().enumerate() {
                if let Some(time) = row.time(solver) {
                    ratios.push(time / best_time);
                    widest = widest.max(time / best_time);
                }
            }
        }
        let label = "time, relative to the fastest solver";
        self.share_panel(label, 1.0, RATIO_MARGIN * widest, ratios, styles)
    }

    /// The share of problems on which a solver ended within each tolerance. A run stops at its
    /// own tolerance, so nothing is known of tighter ones.
    fn accuracy_profile(&self, styles: &SolverStyles<'_>) -> Panel {
        let tolerances = self.runs().map(|solver| solver.run().tolerance);
        let tightest = tolerances.fold(TIGHTEST_START, f64::max).min(LOOSEST_START);
        let mut residuals = vec![Vec::new(); self.solvers.len()];
        for row in &self.rows {
            for (solver, residuals) in row.runs.iter().zip(&mut residuals) {
                let record = solver.record();
                if !record.gave_no_answer() {
                    residuals.push(record.run.assessment.residual);
                }
            }
        }
        let label = "tolerance on the final residual";
        self.share_panel(label, tightest, LOOSEST_RESIDUAL, residuals, styles)
    }

    /// For each solver, the share of problems whose value is at most x, from `low` to `high`.
    fn share_panel(
        &self,
        x_label: &str,
        low: f64,
        high: f64,
        values: Vec<Vec<f64>>,
        styles: &SolverStyles<'_>,
    ) -> Panel {
        let mut series = Vec::new();
        for (solver, values) in self.solvers.iter().zip(values) {
            series.push(Series {
                label: solver.shown_label(),
                points: staircase(values, self.problems(), low, high),
                style: styles.of(&solver.label),
            });
        }
        let x = Axis::log(x_label).with_range(low, high);
        let y = Axis::linear("share of problems solved").with_range(LOWEST_SHARE, HIGHEST_SHARE);
        Panel::new(x, y, series)
    }

    /// What an unsolved problem costs in the mean: the time limit, or else the longest run.
    fn penalty(&self) -> f64 {
        let mut penalty: f64 = 0.0;
        for solver in self.runs() {
            let time_limit = solver.record().time_limit.unwrap_or(0.0);
            penalty = penalty.max(time_limit.max(solver.run().seconds));
        }
        penalty
    }

    /// exp(mean of ln(t + shift)) − shift over the problems.
    fn shifted_geometric_mean(&self, solver: usize, penalty: f64) -> f64 {
        let times = self
            .rows
            .iter()
            .map(|row| row.time(solver).unwrap_or(penalty));
        let sum: f64 = times.map(|time| (time + MEAN_SHIFT).ln()).sum();
        (sum / self.problems() as f64).exp() - MEAN_SHIFT
    }

    /// The solvers by their mean time, the fastest first.
    pub fn means(&self) -> Table {
        let penalty = self.penalty();
        let means: Vec<f64> = (0..self.solvers.len())
            .map(|solver| self.shifted_geometric_mean(solver, penalty))
            .collect();
        let mut ranked: Vec<usize> = (0..self.solvers.len()).collect();
        ranked.sort_by(|&a, &b| means[a].total_cmp(&means[b]));

        let headers = ["solver", "solved", "fastest on", "shifted geometric mean"];
        let mut table = Table::new(&headers, 1);
        for solver in ranked {
            let mut solved = 0;
            let mut fastest = 0;
            for row in &self.rows {
                if let Some(time) = row.time(solver) {
                    solved += 1;
                    fastest += usize::from(time <= row.best_time());
                }
            }
            table.rows.push(vec![
                self.solvers[solver].shown_label().into(),
                format!("{solved} of {}", self.problems()).into(),
                fastest.into(),
                duration(means[solver].max(0.0)).into(),
            ]);
        }
        table
    }

    /// How [`Self::means`] were taken.
    pub fn means_remark(&self) -> String {
        let shift = duration(MEAN_SHIFT);
        let penalty = duration(self.penalty());
        let mut remark =
            format!("The mean is shifted by {shift}, and counts an unsolved problem as {penalty}.");
        if self.left_out > 0 {
            let problems = counted(self.left_out, "problem");
            remark += &format!(" Left out, since not every solver ran there: {problems}.");
        }
        remark
    }

    /// Problems by solvers: the time if solved, and else the status.
    pub fn status_grid(&self) -> Table {
        let mut headers = vec!["problem".to_owned()];
        headers.extend(self.solvers.iter().map(|solver| solver.shown_label()));
        let mut table = Table::new(&headers, headers.len());
        for row in &self.rows {
            let mut cells = vec![Cell::from(row.title)];
            cells.extend(row.runs.iter().map(|solver| time_or_status(solver)));
            table.rows.push(cells);
        }
        table
    }

    /// Adds both profiles and the means. `scope` says which problems these are, if not all.
    pub fn add_to(&self, page: &mut Page, scope: &str, styles: &SolverStyles<'_>) {
        let criterion = self.criterion.title();
        let problems = counted(self.problems(), "problem");
        let title = format!("{criterion}, {problems}{scope}");
        page.heading(&title);
        let panels = vec![
            self.performance_profile(styles),
            self.accuracy_profile(styles),
        ];
        page.plot(
            &format!("profile {criterion}{scope}"),
            Figure::new(&title, panels),
            "The performance profile, and the share that ended within each tolerance.",
        );
        page.table(self.means());
        page.remarks(vec![self.means_remark()]);
    }
}

fn time_or_status(solver: &RepeatedRun<'_>) -> Cell {
    if solver.solved() {
        Cell::toned(duration(solver.run().seconds), tone(Status::Solved))
    } else {
        status_cell(solver)
    }
}

/// The share of `total` values that are at most x, as steps from x = `low` to x = `high`.
fn staircase(mut values: Vec<f64>, total: usize, low: f64, high: f64) -> Vec<[f64; 2]> {
    values.sort_by(f64::total_cmp);
    let share = |count: usize| count as f64 / total as f64;
    let within_low = values.partition_point(|&value| value <= low);
    let within_high = values.partition_point(|&value| value <= high);
    let mut points = vec![[low, share(within_low)]];
    for (count, &value) in values.iter().enumerate().take(within_high).skip(within_low) {
        points.push([value, share(count)]);
        points.push([value, share(count + 1)]);
    }
    points.push([high, share(within_high)]);
    points
}

#[cfg(test)]
mod tests {
    use super::staircase;

    #[test]
    fn a_staircase_counts_the_values_up_to_each_x() {
        // Of five problems one is unsolved, one is at the low end and one is beyond the high end.
        let points = staircase(vec![3.0, 1.0, 20.0, 2.0], 5, 1.0, 10.0);
        let expected = [
            [1.0, 0.2],
            [2.0, 0.2],
            [2.0, 0.4],
            [3.0, 0.4],
            [3.0, 0.6],
            [10.0, 0.6],
        ];
        assert_eq!(points, expected);
    }
}
