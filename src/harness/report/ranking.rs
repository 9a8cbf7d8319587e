//! The table that ranks the solvers on one problem, and the remarks under it.

use super::groups::{ComparableRuns, RepeatedRun};
use crate::charts::{Cell, Table, Tone};
use crate::common::grouping::grouped;
use crate::common::words::{MISSING, duration, scientific};
use crate::solvers::{Run, Status};

/// So many labels are as quick to read as "every solver".
const MOST_LABELS_OF_A_NOTE: usize = 2;

/// How many of the ranking's columns to show.
#[derive(Clone, Copy)]
pub(super) enum RankingWidth {
    /// The first [`TERMINAL_COLUMNS`].
    Terminal,
    Full,
}

/// The columns up to the joint violation are as many as a terminal holds.
const TERMINAL_COLUMNS: usize = 8;
/// The solver and the status.
const WORD_COLUMNS: usize = 2;

/// The parts of a ranking, from the best to the worst.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum RankClass {
    Solved,
    Unsolved,
    Declined,
}

fn class(solver: &RepeatedRun<'_>) -> RankClass {
    match solver.run().status {
        Status::Solved => RankClass::Solved,
        status if status.declined() => RankClass::Declined,
        _ => RankClass::Unsolved,
    }
}

/// Within a class, less is better.
fn score(solver: &RepeatedRun<'_>) -> f64 {
    if solver.solved() {
        solver.run().seconds
    } else {
        solver.run().assessment.residual
    }
}

/// Solved runs by time, then the others by residual.
fn ranked<'g, 'a>(group: &'g ComparableRuns<'a>) -> Vec<&'g RepeatedRun<'a>> {
    let mut solvers: Vec<_> = group.solvers.iter().collect();
    solvers.sort_by(|a, b| class(a).cmp(&class(b)).then(score(a).total_cmp(&score(b))));
    solvers
}

/// One row for each solver, the best first.
pub(super) fn table(group: &ComparableRuns<'_>, width: RankingWidth) -> Table {
    let is_repeated = group.solvers.iter().any(|solver| solver.repeats.len() > 1);
    let time_header = if is_repeated {
        "median time [range]"
    } else {
        "time"
    };
    let headers = [
        "solver",
        "status",
        "iterations",
        time_header,
        "residual",
        "approach speed",
        "cone violation",
        "joint violation",
        "‖Δγ‖",
        "objective",
        "open/stick/slide",
    ];
    let columns = match width {
        RankingWidth::Terminal => TERMINAL_COLUMNS,
        RankingWidth::Full => headers.len(),
    };
    let mut table = Table::new(&headers[..columns], WORD_COLUMNS);
    for solver in ranked(group) {
        let mut row = vec![Cell::from(solver.run().shown_label()), status_cell(solver)];
        if !solver.run().status.declined() {
            row.extend(numbers(solver).into_iter().map(Cell::from));
        }
        row.resize(columns, MISSING.into());
        table.rows.push(row);
    }
    table
}

/// The columns after the status.
fn numbers(solver: &RepeatedRun<'_>) -> Vec<String> {
    let run = solver.run();
    let found = run.assessment;
    vec![
        run.iterations.to_string(),
        time_with_range(solver),
        scientific(found.residual),
        scientific(found.approach_speed),
        scientific(found.cone_violation),
        scientific(found.joint_violation),
        scientific(run.increment),
        format!("{:.8e}", found.objective),
        format!("{}/{}/{}", found.open, found.sticking, found.sliding),
    ]
}

/// The time, with its range if there are repeats.
fn time_with_range(solver: &RepeatedRun<'_>) -> String {
    let median = duration(solver.run().seconds);
    let [fastest, .., slowest] = solver.repeats[..] else {
        return median;
    };
    let least = duration(fastest.run.seconds);
    let most = duration(slowest.run.seconds);
    format!("{median} [{least}, {most}]")
}

/// The status, and how many repeats were solved if only some were.
pub(super) fn status_cell(solver: &RepeatedRun<'_>) -> Cell {
    let status = solver.run().status;
    let statuses = solver.repeats.iter().map(|record| record.run.status);
    let solved = statuses.filter(|&status| status == Status::Solved).count();
    let repeats = solver.repeats.len();
    if solved == 0 || solved == repeats {
        return Cell::toned(status, tone(status));
    }
    let text = format!("{status} ({solved} of {repeats} solved)");
    Cell::toned(text, tone(status))
}

pub(super) fn tone(status: Status) -> Tone {
    match status {
        Status::Solved => Tone::Good,
        Status::Diverged | Status::Crashed => Tone::Bad,
        _ if status.declined() => Tone::Plain,
        _ => Tone::Weak,
    }
}

/// Each solver's notes, and its reason where the status does not say it all.
pub(super) fn remarks(group: &ComparableRuns<'_>) -> Vec<String> {
    let mut remarks = Vec::new();
    let mut notes = Vec::new();
    for solver in ranked(group) {
        let run = solver.run();
        if run.reason.is_some() && !status_says_all(run) {
            remarks.push(format!("{}: {}", run.label, run.short_reason()));
        }
        notes.extend(run.notes.iter().map(|note| (note, run.label.as_str())));
    }
    for same in grouped(notes, |&(note, _)| note) {
        let labels: Vec<&str> = same.iter().map(|&(_, label)| label).collect();
        remarks.push(format!("{}: {}", who_shares(&labels, group), same[0].0));
    }
    remarks
}

/// The solvers that have one note, or the others if those are far fewer.
fn who_shares(labels: &[&str], group: &ComparableRuns<'_>) -> String {
    let all = group
        .solvers
        .iter()
        .map(|solver| solver.run().label.as_str());
    let others: Vec<&str> = all.filter(|label| !labels.contains(label)).collect();
    if labels.len() <= others.len() + MOST_LABELS_OF_A_NOTE {
        labels.join(", ")
    } else if others.is_empty() {
        "every solver".to_owned()
    } else {
        format!("every solver but {}", others.join(", "))
    }
}

/// A limit needs no remark, unless the reason also says what kept the judge from agreeing.
fn status_says_all(run: &Run) -> bool {
    let is_limit = matches!(run.status, Status::IterationLimit | Status::TimeLimit);
    is_limit && !run.names_obstacle()
}
