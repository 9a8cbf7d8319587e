//! Runs sorted into what may be compared: one problem under one friction model.

use crate::charts::{Cell, Table, Tone};
use crate::common::words::{MISSING, counted, duration, grouped, scientific};
use crate::harness::results::Record;
use crate::problems::{FrictionModel, Measure};
use crate::solvers::{Run, Status};

/// The repeats of one solver on one problem.
pub(crate) struct Entry<'a> {
    /// From the fastest to the slowest.
    pub repeats: Vec<&'a Record>,
}

impl<'a> Entry<'a> {
    /// The repeat that stands for all: the one of median time, the slower of two. If some failed, as
    /// can happen near a time limit, it is the median of those.
    pub fn record(&self) -> &'a Record {
        let failed: Vec<&Record> = self
            .repeats
            .iter()
            .copied()
            .filter(|record| record.run.status != Status::Solved)
            .collect();
        let pool = if failed.is_empty() {
            &self.repeats
        } else {
            &failed
        };
        pool[pool.len() / 2]
    }

    pub fn run(&self) -> &'a Run {
        &self.record().run
    }

    pub fn solved(&self) -> bool {
        self.run().status == Status::Solved
    }

    pub fn status_cell(&self) -> Cell {
        let status = self.run().status;
        let solved = self
            .repeats
            .iter()
            .filter(|record| record.run.status == Status::Solved)
            .count();
        let share = if solved == 0 || self.solved() {
            String::new()
        } else {
            format!(" ({solved} of {} solved)", self.repeats.len())
        };
        Cell::toned(format!("{status}{share}"), tone(status))
    }

    /// The time, with its range if there are repeats.
    pub fn time(&self) -> String {
        let middle = duration(self.run().seconds);
        match self.repeats[..] {
            [first, .., last] => format!(
                "{middle} [{}, {}]",
                duration(first.run.seconds),
                duration(last.run.seconds)
            ),
            _ => middle,
        }
    }
}

fn tone(status: Status) -> Tone {
    match status {
        Status::Solved => Tone::Good,
        Status::Diverged | Status::Crashed => Tone::Bad,
        _ if status.declined() => Tone::Plain,
        _ => Tone::Weak,
    }
}

/// Runs are comparable only if this is the same.
pub(crate) fn task_of(run: &Run) -> (FrictionModel, u64, Measure) {
    (run.model, run.tolerance.to_bits(), run.measure)
}

/// The solvers of one model, tolerance and measure on one problem, in the order in which they ran.
pub(crate) struct Heat<'a> {
    pub model: FrictionModel,
    pub entries: Vec<Entry<'a>>,
}

/// Everything that ran on one problem.
pub(crate) struct Standing<'a> {
    /// The problem's name without the folders that all problems share.
    pub title: &'a str,
    pub first: &'a Record,
    pub heats: Vec<Heat<'a>>,
}

pub(crate) fn standings(records: &[Record]) -> Vec<Standing<'_>> {
    let first_name = records.first().map_or("", |record| &record.problem);
    let mut folders = first_name
        .match_indices('/')
        .map(|(at, _)| &first_name[..=at])
        .rev();
    let shared = folders
        .find(|folder| {
            records
                .iter()
                .all(|record| record.problem.starts_with(folder))
        })
        .map_or(0, str::len);
    let problems = grouped(records, |record| (&record.problem, &record.problem_hash)).into_iter();
    problems
        .map(|records| {
            let first = records[0];
            let heats = grouped(records, |record| task_of(&record.run))
                .into_iter()
                .map(|records| {
                    let model = records[0].run.model;
                    let entries = grouped(records, |record| &record.run.label)
                        .into_iter()
                        .map(|mut repeats| {
                            repeats.sort_by(|a, b| a.run.seconds.total_cmp(&b.run.seconds));
                            Entry { repeats }
                        });
                    Heat {
                        model,
                        entries: entries.collect(),
                    }
                });
            Standing {
                title: &first.problem[shared..],
                first,
                heats: heats.collect(),
            }
        })
        .collect()
}

impl Standing<'_> {
    pub fn size(&self) -> String {
        format!(
            "{}, {}",
            counted(self.first.run.contacts, "contact"),
            counted(self.first.rows, "row")
        )
    }
}

impl Heat<'_> {
    /// Solved runs by time, then the others by residual.
    fn ranked(&self) -> Vec<&Entry<'_>> {
        let class = |entry: &Entry<'_>| (!entry.solved(), entry.run().status.declined());
        let score = |entry: &Entry<'_>| {
            if entry.solved() {
                entry.run().seconds
            } else {
                entry.run().assessment.residual
            }
        };
        let mut entries: Vec<&Entry<'_>> = self.entries.iter().collect();
        entries.sort_by(|a, b| class(a).cmp(&class(b)).then(score(a).total_cmp(&score(b))));
        entries
    }

    /// The ranking. The `full` one has more columns than a terminal holds.
    pub fn table(&self, full: bool) -> Table {
        let repeated = self.entries.iter().any(|entry| entry.repeats.len() > 1);
        let time = if repeated {
            "median time [range]"
        } else {
            "time"
        };
        let headers = [
            "solver",
            "status",
            "iterations",
            time,
            "residual",
            "approach speed",
            "cone violation",
            "joint violation",
            "‖Δγ‖",
            "objective",
            "open/stick/slide",
        ];
        let columns = if full { headers.len() } else { 8 };
        let mut table = Table::new(&headers[..columns], 2);
        for entry in self.ranked() {
            let (run, found) = (entry.run(), entry.run().assessment);
            let mut row = vec![Cell::from(run.shown_label()), entry.status_cell()];
            if !run.status.declined() {
                let errors = [
                    found.residual,
                    found.approach_speed,
                    found.cone_violation,
                    found.joint_violation,
                    run.increment,
                ];
                row.extend([run.iterations.into(), entry.time().into()]);
                row.extend(errors.map(|error| scientific(error).into()));
                row.push(format!("{:.8e}", found.objective).into());
                row.push(format!("{}/{}/{}", found.open, found.sticking, found.sliding).into());
            }
            row.resize(columns, MISSING.into());
            table.rows.push(row);
        }
        table
    }

    /// Each solver's notes, and its reason where the status does not say it all.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        for run in self.ranked().into_iter().map(Entry::run) {
            // A reason with a second clause also says what kept the judge from agreeing.
            let names_limit = matches!(run.status, Status::IterationLimit | Status::TimeLimit);
            let reason = run
                .reason
                .iter()
                .filter(|reason| !names_limit || reason.contains(';'));
            remarks.extend(
                reason
                    .chain(&run.notes)
                    .map(|remark| format!("{}: {remark}", run.label)),
            );
        }
        remarks
    }
}
