//! What many problems say together: performance profiles, shares solved, means and a status grid.

use std::collections::HashMap;

use super::groups::{
    ComparableRuns, ProblemRuns, RepeatedRun, SuccessCriterion, best_among, labelling_run,
};
use super::presentation::Presentation;
use super::ranking::{cost_with_share, status_cell, tone};
use crate::charts::plot::{Axis, Figure, Panel, Spread};
use crate::charts::{Cell, Page, Table, Tone};
use crate::common::grouping::grouped;
use crate::common::words::counted;
use crate::solvers::{Cost, Run, Status};

/// Seconds added to every time in the geometric mean, so that microsecond problems do not decide
/// it.
const TIME_SHIFT: f64 = 1e-3;
/// The same for a count, which may be 0.
const COUNT_SHIFT: f64 = 1.0;
/// A count has no limit to charge for an unsolved problem, so that costs this many times the
/// largest of any run.
const COUNT_PENALTY_FACTOR: f64 = 2.0;

/// A profile's axis covers at least this ratio of costs, so that a tie still has an axis.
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
    /// A run of each solver, for its label.
    solvers: Vec<&'a Run>,
    rows: Vec<OverviewRow<'g, 'a>>,
    /// The number of problems that not every solver ran on.
    left_out: usize,
    presentation: &'g Presentation,
}

/// The runs on one problem.
struct OverviewRow<'g, 'a> {
    title: &'g str,
    /// In the order of [`Overview::solvers`].
    runs: Vec<&'g RepeatedRun<'a>>,
}

impl<'g, 'a> OverviewRow<'g, 'a> {
    /// `None` unless each of the solvers is in the group.
    fn new(title: &'g str, group: &'g ComparableRuns<'a>, solvers: &[&Run]) -> Option<Self> {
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

    /// A solver's cost, if it solved the problem.
    fn cost(&self, solver: usize, cost: &Cost) -> Option<f64> {
        let solver = self.runs[solver];
        cost.of_run(solver.run()).filter(|_| solver.solved())
    }

    /// The least cost at which any solver solved the problem; infinite if none did.
    fn best_cost(&self, cost: &Cost) -> f64 {
        let costs = (0..self.runs.len()).filter_map(|solver| self.cost(solver, cost));
        costs.fold(f64::INFINITY, f64::min)
    }
}

/// The value of the repeat that stands for all, with the range of the others'.
#[derive(Clone, Copy)]
struct MeasuredValue {
    typical: f64,
    least: f64,
    most: f64,
}

/// How one solver did on all the problems.
struct SolverMean {
    solved: usize,
    /// The problems on which none cost less.
    wins: usize,
    mean: f64,
    /// Whether no solver solved more, and none of those that solved as many has a lower mean.
    is_best: bool,
}

/// One overview for each criterion that occurs.
pub(crate) fn overviews<'g, 'a>(
    problems: impl IntoIterator<Item = &'g ProblemRuns<'a>>,
    presentation: &'g Presentation,
) -> Vec<Overview<'g, 'a>> {
    let mut titled_groups = Vec::new();
    for problem in problems {
        for group in &problem.groups {
            titled_groups.push((presentation.sheet.problem_title(problem), group));
        }
    }
    let by_criterion = grouped(titled_groups, |(_, group)| group.criterion);
    by_criterion
        .iter()
        .map(|same| Overview::new(same, presentation))
        .collect()
}

impl<'g, 'a> Overview<'g, 'a> {
    /// From the groups of one criterion, each with its problem's title.
    fn new(
        titled_groups: &[(&'g str, &'g ComparableRuns<'a>)],
        presentation: &'g Presentation,
    ) -> Self {
        let mut runs = Vec::new();
        for (_, group) in titled_groups {
            runs.extend(group.solvers.iter().map(RepeatedRun::run));
        }
        let by_label = grouped(runs, |run| &run.label);
        let solvers: Vec<&Run> = by_label.into_iter().map(labelling_run).collect();
        let mut rows = Vec::new();
        for &(title, group) in titled_groups {
            rows.extend(OverviewRow::new(title, group, &solvers));
        }
        Self {
            criterion: SuccessCriterion::of(solvers[0]),
            left_out: titled_groups.len() - rows.len(),
            solvers,
            rows,
            presentation,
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
    /// of the least cost. Its spread is that of the solver's fastest and slowest repeats.
    pub fn performance_profile(&self) -> Panel {
        let cost = &self.presentation.cost;
        let mut ratios = vec![Vec::new(); self.solvers.len()];
        let mut widest = LEAST_WIDEST_RATIO;
        for row in &self.rows {
            let best = row.best_cost(cost).max(cost.least());
            for (solver, ratios) in ratios.iter_mut().enumerate() {
                if let Some(spent) = row.cost(solver, cost) {
                    let [least, most] = row.runs[solver].range(cost).unwrap_or([spent; 2]);
                    let ratio = |spent: f64| spent.max(cost.least()) / best;
                    ratios.push(MeasuredValue {
                        typical: ratio(spent),
                        least: ratio(least),
                        most: ratio(most),
                    });
                    widest = widest.max(spent / best);
                }
            }
        }
        let label = match cost {
            Cost::Seconds => "time, relative to the fastest solver".to_owned(),
            count => format!("{count}, relative to the fewest"),
        };
        self.share_panel(&label, 1.0, RATIO_MARGIN * widest, ratios)
    }

    /// The share of problems on which a solver ended within each tolerance. A run stops at its
    /// own tolerance, so nothing is known of tighter ones.
    fn accuracy_profile(&self) -> Panel {
        let tolerances = self.runs().map(|solver| solver.run().tolerance);
        let tightest = tolerances.fold(TIGHTEST_START, f64::max).min(LOOSEST_START);
        let mut residuals = vec![Vec::new(); self.solvers.len()];
        for row in &self.rows {
            for (solver, residuals) in row.runs.iter().zip(&mut residuals) {
                let record = solver.record();
                if !record.gave_no_answer() {
                    let typical = record.run.assessment.residual;
                    residuals.push(MeasuredValue {
                        typical,
                        least: typical,
                        most: typical,
                    });
                }
            }
        }
        let label = "tolerance on the final residual";
        self.share_panel(label, tightest, LOOSEST_RESIDUAL, residuals)
    }

    /// For each solver, the share of problems whose value is at most x, from `low` to `high`.
    fn share_panel(
        &self,
        x_label: &str,
        low: f64,
        high: f64,
        values: Vec<Vec<MeasuredValue>>,
    ) -> Panel {
        let mut all_series = Vec::new();
        for (solver, values) in self.solvers.iter().zip(values) {
            let mut series = self.presentation.series(solver, &self.presentation.cost);
            let typical = sorted(values.iter().map(|value| value.typical));
            let least = sorted(values.iter().map(|value| value.least));
            let most = sorted(values.iter().map(|value| value.most));
            for corner in staircase(&typical, low, high) {
                let share = corner.count as f64 / self.problems() as f64;
                let end = |ends: &[f64]| match corner.value {
                    Some(index) => [ends[index].clamp(low, high), share],
                    None => [corner.x, share],
                };
                series.points.push([corner.x, share]);
                series.spread.push(Spread {
                    low: end(&least),
                    high: end(&most),
                });
            }
            series.drop_empty_spread();
            all_series.push(series);
        }
        let x = Axis::log(x_label).with_range(low, high);
        let y = Axis::linear("share of problems solved").with_range(LOWEST_SHARE, HIGHEST_SHARE);
        Panel::new(x, y, all_series)
    }

    /// What an unsolved problem costs in the mean. For time that is the time limit, or else the
    /// longest run.
    fn penalty(&self) -> f64 {
        let cost = &self.presentation.cost;
        let costs = self.runs().filter_map(|solver| cost.of_run(solver.run()));
        let largest = costs.fold(0.0, f64::max);
        if *cost != Cost::Seconds {
            return COUNT_PENALTY_FACTOR * largest.max(cost.least());
        }
        let time_limits = self.runs().filter_map(|solver| solver.record().time_limit);
        time_limits.fold(largest, f64::max)
    }

    fn shift(&self) -> f64 {
        match self.presentation.cost {
            Cost::Seconds => TIME_SHIFT,
            _ => COUNT_SHIFT,
        }
    }

    /// In the order of the solvers. A mean is exp(mean of ln(cost + shift)) − shift.
    fn solver_means(&self) -> Vec<SolverMean> {
        let cost = &self.presentation.cost;
        let penalty = self.penalty();
        let mut means = Vec::new();
        for solver in 0..self.solvers.len() {
            let mut solved = 0;
            let mut wins = 0;
            let mut logarithms = 0.0;
            for row in &self.rows {
                let spent = row.cost(solver, cost);
                solved += usize::from(spent.is_some());
                wins += usize::from(spent.is_some_and(|spent| spent <= row.best_cost(cost)));
                logarithms += (spent.unwrap_or(penalty) + self.shift()).ln();
            }
            let mean = (logarithms / self.problems() as f64).exp() - self.shift();
            means.push(SolverMean {
                solved,
                wins,
                mean: mean.max(0.0),
                is_best: false,
            });
        }
        let most_solved = means.iter().map(|mean| mean.solved).max().unwrap_or(0);
        let contenders = means.iter().filter(|mean| mean.solved == most_solved);
        let least_mean = contenders
            .map(|mean| mean.mean)
            .fold(f64::INFINITY, f64::min);
        let is_contest = means.len() > 1 && most_solved > 0;
        for mean in &mut means {
            mean.is_best = is_contest && mean.solved == most_solved && mean.mean == least_mean;
        }
        means
    }

    fn solved_cell(&self, mean: &SolverMean) -> Cell {
        format!("{} of {}", mean.solved, self.problems()).into()
    }

    fn mean_cell(&self, mean: &SolverMean) -> Cell {
        let tone = if mean.is_best {
            Tone::Best
        } else {
            Tone::Plain
        };
        Cell::toned(self.presentation.cost.shown(mean.mean), tone)
    }

    /// The solvers by their mean cost, the cheapest first.
    pub fn means(&self) -> Table {
        let mut ranked: Vec<_> = self.solvers.iter().zip(self.solver_means()).collect();
        ranked.sort_by(|(_, a), (_, b)| a.mean.total_cmp(&b.mean));
        let wins = match &self.presentation.cost {
            Cost::Seconds => "fastest on".to_owned(),
            count => format!("fewest {count} on"),
        };
        let mut table = Table::new(&["solver", "solved", &wins, "shifted geometric mean"], 1);
        for (solver, mean) in ranked {
            table.rows.push(vec![
                self.presentation.table_label(solver).into(),
                self.solved_cell(&mean),
                mean.wins.into(),
                self.mean_cell(&mean),
            ]);
        }
        table
    }

    /// How [`Self::means`] were taken.
    pub fn means_remark(&self) -> String {
        let cost = &self.presentation.cost;
        let shift = cost.shown(self.shift());
        let mut penalty = cost.shown(self.penalty());
        if *cost != Cost::Seconds {
            penalty += &format!(" {cost}");
        }
        let left_out = self.left_out_remark();
        format!(
            "The mean is shifted by {shift}, and counts an unsolved problem as {penalty}.{left_out}"
        )
    }

    /// Which problems a profile is of.
    pub fn scope_remark(&self) -> String {
        let problems = counted(self.problems(), "problem");
        format!(
            "{}: {problems}.{}",
            self.criterion.title(),
            self.left_out_remark()
        )
    }

    /// Empty if no problem is left out.
    fn left_out_remark(&self) -> String {
        if self.left_out == 0 {
            return String::new();
        }
        let problems = counted(self.left_out, "problem");
        format!(" Left out, since not every solver ran there: {problems}.")
    }

    /// Problems by solvers: the cost if solved, and else the status.
    pub fn status_grid(&self) -> Table {
        let cost = &self.presentation.cost;
        let mut headers = vec!["problem".to_owned()];
        headers.extend(
            self.solvers
                .iter()
                .map(|solver| self.presentation.table_label(solver)),
        );
        let mut table = Table::new(&headers, 1);
        for row in &self.rows {
            let mut cells = vec![Cell::from(row.title)];
            for (solver, is_best) in row.runs.iter().zip(best_among(&row.runs, cost)) {
                cells.push(cost_or_status(solver, cost, is_best));
            }
            table.rows.push(cells);
        }
        table
    }

    /// The same for print: with a dash for any status, and under it the count solved and the mean.
    pub fn grid_with_means(&self) -> Table {
        let mut table = self.status_grid();
        for (cells, row) in table.rows.iter_mut().zip(&self.rows) {
            for (cell, solver) in cells[1..].iter_mut().zip(&row.runs) {
                if !solver.solved() {
                    *cell = "–".into();
                }
            }
        }
        let mut solved = vec![Cell::from("solved")];
        let mut means = vec![Cell::from("geom. mean")];
        for mean in self.solver_means() {
            solved.push(self.solved_cell(&mean));
            means.push(self.mean_cell(&mean));
        }
        table.with_footer(vec![solved, means])
    }

    /// Adds both profiles and the means. `scope` says which problems these are, if not all.
    pub fn add_to(&self, page: &mut Page, scope: &str) {
        let criterion = self.criterion.title();
        let problems = counted(self.problems(), "problem");
        let title = format!("{criterion}, {problems}{scope}");
        page.heading(&title);
        let panels = vec![self.performance_profile(), self.accuracy_profile()];
        page.plot(
            &format!("profile {criterion}{scope}"),
            Figure::new(&title, panels),
            "The performance profile, and the share that ended within each tolerance.",
        );
        page.table(self.means());
        page.remarks(vec![self.means_remark()]);
    }
}

fn cost_or_status(solver: &RepeatedRun<'_>, cost: &Cost, is_best: bool) -> Cell {
    if !solver.solved() {
        return status_cell(solver);
    }
    let text = cost_with_share(solver, cost);
    Cell::toned(
        text,
        if is_best {
            Tone::Best
        } else {
            tone(Status::Solved)
        },
    )
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values
}

/// A corner of the curve that counts the values which are at most x.
struct Corner {
    x: f64,
    count: usize,
    /// The index of the value that puts it there, if one does.
    value: Option<usize>,
}

/// The corners from x = `low` to x = `high`, for values that rise.
fn staircase(values: &[f64], low: f64, high: f64) -> Vec<Corner> {
    let within_low = values.partition_point(|&value| value <= low);
    let within_high = values.partition_point(|&value| value <= high);
    let mut corners = vec![Corner {
        x: low,
        count: within_low,
        value: within_low.checked_sub(1),
    }];
    for (index, &x) in values.iter().enumerate().take(within_high).skip(within_low) {
        for count in [index, index + 1] {
            corners.push(Corner {
                x,
                count,
                value: Some(index),
            });
        }
    }
    corners.push(Corner {
        x: high,
        count: within_high,
        value: None,
    });
    corners
}
#[cfg(test)]
mod tests {
    use super::staircase;

    #[test]
    fn a_staircase_counts_the_values_up_to_each_x() {
        // Of five problems one is unsolved, one is at the low end and one is beyond the high end.
        let corners = staircase(&[1.0, 2.0, 3.0, 20.0], 1.0, 10.0);
        let points = Vec::from_iter(
            corners
                .iter()
                .map(|corner| [corner.x, corner.count as f64 / 5.0]),
        );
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
