//! What many problems say together: performance profiles, shares solved, means and a status grid.

use std::collections::HashMap;

use super::race::Styles;
use super::standings::{Entry, Standing, task_of};
use crate::charts::plot::{Axis, Figure, Panel, Series};
use crate::charts::{Cell, Page, Table};
use crate::common::words::{MISSING, counted, duration, grouped};

/// Added to every time in the geometric mean, so that microsecond problems do not decide it.
const SHIFT: f64 = 1e-3;
/// No time is below the clock's resolution, whatever a program reports.
const SHORTEST: f64 = 1e-7;

/// The solvers of one model on all problems.
pub(crate) struct League<'s, 'a> {
    /// The model, the tolerance and the measure.
    pub title: String,
    /// The problems that not every solver ran on.
    left_out: usize,
    /// An entry of each solver.
    solvers: Vec<&'s Entry<'a>>,
    /// Each problem's title, and each solver's entry if it ran.
    rows: Vec<(&'a str, Vec<Option<&'s Entry<'a>>>)>,
}

pub(crate) fn leagues<'s, 'a>(
    standings: impl IntoIterator<Item = &'s Standing<'a>>,
) -> Vec<League<'s, 'a>> {
    let heats = standings
        .into_iter()
        .flat_map(|standing| standing.heats.iter().map(|heat| (standing.title, heat)));
    let league = |heats: Vec<(&'a str, &'s super::standings::Heat<'a>)>| {
        let entries = heats.iter().flat_map(|(_, heat)| &heat.entries);
        let solvers: Vec<&Entry<'_>> = grouped(entries, |entry| &entry.run().label)
            .iter()
            .map(|same| same[0])
            .collect();
        let rows = heats.iter().map(|(title, heat)| {
            let by_label: HashMap<&str, &Entry<'_>> = heat
                .entries
                .iter()
                .map(|entry| (entry.run().label.as_str(), entry))
                .collect();
            (
                *title,
                solvers
                    .iter()
                    .map(|solver| by_label.get(solver.run().label.as_str()).copied())
                    .collect(),
            )
        });
        let mut rows: Vec<(&str, Vec<Option<&Entry<'_>>>)> = rows.collect();
        rows.retain(|(_, row)| row.iter().all(Option::is_some));
        let run = solvers[0].run();
        let title = format!("{}, {:e} {}", run.model, run.tolerance, run.measure);
        League {
            title,
            left_out: heats.len() - rows.len(),
            rows,
            solvers,
        }
    };
    grouped(heats, |(_, heat)| task_of(heat.entries[0].run()))
        .into_iter()
        .map(league)
        .collect()
}

fn solved_time(entry: Option<&Entry<'_>>) -> Option<f64> {
    entry
        .filter(|entry| entry.solved())
        .map(|entry| entry.run().seconds.max(SHORTEST))
}

/// The share of `total` values that are at most x, as steps from `from` to `to`.
fn staircase(mut values: Vec<f64>, total: usize, [from, to]: [f64; 2]) -> Vec<[f64; 2]> {
    values.sort_by(f64::total_cmp);
    let share = |count: usize| count as f64 / total as f64;
    let (first, last) = (
        values.partition_point(|&value| value <= from),
        values.partition_point(|&value| value <= to),
    );
    let steps = (first..last).flat_map(|index| {
        [
            [values[index], share(index)],
            [values[index], share(index + 1)],
        ]
    });
    std::iter::once([from, share(first)])
        .chain(steps)
        .chain([[to, share(last)]])
        .collect()
}

impl League<'_, '_> {
    pub fn problems(&self) -> usize {
        self.rows.len()
    }

    fn panel(&self, x: Axis, range: [f64; 2], values: Vec<Vec<f64>>, styles: &Styles<'_>) -> Panel {
        let series = self
            .solvers
            .iter()
            .zip(values)
            .map(|(solver, values)| Series {
                label: solver.run().shown_label(),
                points: staircase(values, self.rows.len(), range),
                style: styles.of(&solver.run().label),
            });
        let y = Axis {
            low: Some(-0.02),
            high: Some(1.02),
            ..Axis::linear("share of problems solved")
        };
        Panel::new(
            Axis {
                low: Some(range[0]),
                high: Some(range[1]),
                ..x
            },
            y,
            series.collect(),
        )
    }

    /// Dolan and Moré's profile (2002): the share that a solver solves within a factor of the fastest.
    pub fn profile(&self, styles: &Styles<'_>) -> Panel {
        let ratio = |row: &[Option<&Entry<'_>>], solver: usize| {
            Some(
                solved_time(row[solver])?
                    / row
                        .iter()
                        .filter_map(|&entry| solved_time(entry))
                        .reduce(f64::min)?,
            )
        };
        let ratios: Vec<Vec<f64>> = (0..self.solvers.len())
            .map(|solver| {
                self.rows
                    .iter()
                    .filter_map(|(_, row)| ratio(row, solver))
                    .collect()
            })
            .collect();
        let widest = ratios
            .iter()
            .flatten()
            .fold(2.0, |widest: f64, &ratio| widest.max(ratio));
        self.panel(
            Axis::log("time, relative to the fastest solver"),
            [1.0, 1.5 * widest],
            ratios,
            styles,
        )
    }

    /// A run stops at its tolerance, so nothing is known of tighter ones.
    fn accuracy(&self, styles: &Styles<'_>) -> Panel {
        let entries = || self.rows.iter().flat_map(|(_, row)| row).flatten();
        let tightest = entries()
            .map(|entry| entry.run().tolerance)
            .fold(1e-16, f64::max)
            .min(0.01);
        let residuals = |solver: usize| -> Vec<f64> {
            let runs = self
                .rows
                .iter()
                .filter_map(|(_, row)| row[solver])
                .map(Entry::run);
            runs.filter(|run| {
                !run.status.declined() && run.status != crate::solvers::Status::Crashed
            })
            .map(|run| run.assessment.residual)
            .collect()
        };
        self.panel(
            Axis::log("tolerance on the final residual"),
            [tightest, 0.1],
            (0..self.solvers.len()).map(residuals).collect(),
            styles,
        )
    }

    /// What an unsolved problem costs in the mean: the time limit, or else the longest run.
    fn penalty(&self) -> f64 {
        let entries = self.rows.iter().flat_map(|(_, row)| row).flatten();
        entries
            .map(|entry| {
                entry
                    .record()
                    .time_limit
                    .unwrap_or(0.0)
                    .max(entry.run().seconds)
            })
            .fold(0.0, f64::max)
    }

    pub fn means(&self) -> Table {
        let penalty = self.penalty();
        let mean = |solver: usize| {
            let logarithms = self
                .rows
                .iter()
                .map(|(_, row)| (solved_time(row[solver]).unwrap_or(penalty) + SHIFT).ln());
            (logarithms.sum::<f64>() / self.rows.len() as f64).exp() - SHIFT
        };
        let mut ranked: Vec<(usize, f64)> = (0..self.solvers.len())
            .map(|solver| (solver, mean(solver)))
            .collect();
        ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut table = Table::new(
            &["solver", "solved", "fastest on", "shifted geometric mean"],
            1,
        );
        for (solver, mean) in ranked {
            let times = || {
                self.rows
                    .iter()
                    .filter_map(|(_, row)| Some((solved_time(row[solver])?, row)))
            };
            let wins = times().filter(|(time, row)| {
                row.iter()
                    .filter_map(|&entry| solved_time(entry))
                    .all(|other| *time <= other)
            });
            let solved = format!("{} of {}", times().count(), self.rows.len());
            table.rows.push(vec![
                self.solvers[solver].run().shown_label().into(),
                solved.into(),
                wins.count().into(),
                duration(mean.max(0.0)).into(),
            ]);
        }
        table
    }

    pub fn means_remark(&self) -> String {
        let left_out = if self.left_out == 0 {
            String::new()
        } else {
            format!(
                " Left out, since not every solver ran there: {}.",
                counted(self.left_out, "problem")
            )
        };
        format!(
            "The mean is shifted by {}, and counts an unsolved problem as {}.{left_out}",
            duration(SHIFT),
            duration(self.penalty())
        )
    }

    pub fn grid(&self) -> Table {
        let headers: Vec<String> = std::iter::once("problem".to_owned())
            .chain(self.solvers.iter().map(|solver| solver.run().shown_label()))
            .collect();
        let mut table = Table::new(&headers, headers.len());
        let cell = |entry: &Option<&Entry<'_>>| match entry {
            Some(entry) if entry.solved() => Cell {
                text: duration(entry.run().seconds),
                ..entry.status_cell()
            },
            Some(entry) => entry.status_cell(),
            None => MISSING.into(),
        };
        table.rows.extend(self.rows.iter().map(|(title, row)| {
            std::iter::once(title.into())
                .chain(row.iter().map(cell))
                .collect()
        }));
        table
    }

    /// `scope` says which problems these are, if not all.
    pub fn add_to(&self, page: &mut Page, scope: &str, styles: &Styles<'_>) {
        let title = format!(
            "{}, {}{scope}",
            self.title,
            counted(self.rows.len(), "problem")
        );
        page.heading(&title);
        let figure = Figure::new(&title, vec![self.profile(styles), self.accuracy(styles)]);
        page.plot(
            &format!("profile {}{scope}", self.title),
            figure,
            "The performance profile, and the share that ended within each tolerance.",
        );
        page.table(self.means());
        page.remarks(vec![self.means_remark()]);
    }
}
