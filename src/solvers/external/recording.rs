//! A program's answer as a recording: its iterates, and when it reached them.

use super::answer::ProgramAnswer;
use crate::common::{Error, Result, ensure, invalid};
use crate::problems::formats::FileRows;
use crate::problems::formats::table::{ImpulseTable, JsonImpulses};
use crate::problems::{Problem, Work};
use crate::solvers::{Details, Mark, Process, Recording, Settings, Status, Stop, Task};

/// The iterates that a program reached within the limits.
pub(super) struct ProgramRecording {
    /// One for each of the first of `iterates`.
    marks: Vec<Mark>,
    iterates: Vec<StatedIterate>,
    process: Process,
    notes: Vec<String>,
    stop: Stop,
}

/// An iterate as the program states it, in the problem's row order.
struct StatedIterate {
    iteration: u64,
    seconds: Option<f64>,
    work: Option<Work>,
    impulses: Vec<f64>,
}

impl ProgramRecording {
    /// Fails if the answer is malformed, or holds no iterate within the limits.
    pub fn new(
        answer: ProgramAnswer,
        task: &Task<'_>,
        rows: &FileRows,
        process: &Process,
    ) -> Result<Self, Stop> {
        let settings = task.settings;
        let reader = ImpulseReader::new(task.problem, rows);
        let malformed = |error: Error| Stop::new(Status::Crashed, error.cause());
        let claimed_status = answer.status;
        let uncounted = answer.iterations.is_none() && answer.history.is_empty();
        let mut notes = Vec::new();
        let iterates = stated_iterates(answer, &reader, &mut notes).map_err(malformed)?;
        let mut marks = marks_of(&iterates, process.seconds).map_err(malformed)?;

        let self_reported = iterates.iter().any(|iterate| iterate.seconds.is_some());
        if self_reported && iterates.iter().any(|iterate| iterate.seconds.is_none()) {
            let note =
                "an iterate without \"seconds\" has the time of the next, or of the whole process";
            notes.push(note.to_owned());
        }

        let stop = stop_at(marks[marks.len() - 1], claimed_status, settings);
        // A built-in solver would have stopped at the limits, so what lies beyond earns nothing.
        marks.retain(|&mark| {
            mark.iteration <= settings.max_iterations && is_in_time(mark, settings)
        });
        if marks.is_empty() {
            return Err(stop);
        }
        Ok(Self {
            marks,
            iterates,
            process: Process {
                self_reported,
                uncounted,
                ..process.clone()
            },
            notes,
            stop,
        })
    }
}

impl Recording for ProgramRecording {
    fn marks(&self) -> &[Mark] {
        &self.marks
    }

    fn impulses(&mut self, mark: usize) -> Option<Vec<f64>> {
        let iterate = self.iterates.get(mark)?;
        Some(iterate.impulses.clone())
    }

    fn is_in_memory(&self) -> bool {
        true
    }

    fn stop(&self) -> Stop {
        self.stop.clone()
    }

    fn describe(&self, details: &mut Details) {
        details.process = Some(self.process.clone());
        details.notes.extend_from_slice(&self.notes);
    }
}

/// Only the marks' times count, so the start of a program that times itself decides nothing.
fn is_in_time(mark: Mark, settings: &Settings) -> bool {
    let time_limit = settings.time_limit;
    time_limit.is_none_or(|limit| mark.seconds <= limit)
}

/// Why a program ended whose answer is at `end`. Of the statuses that it may claim, only
/// `time-limit` counts: it stopped by its own clock.
fn stop_at(end: Mark, claimed_status: Option<Status>, settings: &Settings) -> Stop {
    if !is_in_time(end, settings) {
        return Stop::time_limit(settings);
    }
    if end.iteration >= settings.max_iterations {
        return Stop::iteration_limit(settings);
    }
    if claimed_status == Some(Status::TimeLimit) && settings.time_limit.is_some() {
        return Stop::time_limit(settings);
    }
    Stop::finished("the program finished, and the judge does not accept its answer")
}

/// The history and then the answer itself. What had to be assumed goes to `notes`.
fn stated_iterates(
    answer: ProgramAnswer,
    reader: &ImpulseReader<'_>,
    notes: &mut Vec<String>,
) -> Result<Vec<StatedIterate>> {
    let mut iterates = Vec::new();
    for entry in answer.history {
        let Some(iteration) = entry.iterations else {
            return Err(invalid!("an entry of the history has no \"iteration\""));
        };
        iterates.push(StatedIterate {
            iteration,
            seconds: entry.seconds,
            work: entry.work,
            // Only the answer's own table earns a note.
            impulses: reader.read(entry.impulses, &mut Vec::new())?,
        });
    }

    let impulses = reader.read(answer.impulses, notes)?;
    let iteration = match answer.iterations {
        Some(stated) => stated,
        None => unstated_iteration(&impulses, iterates.last(), notes),
    };
    // The answer takes the place of an entry at its own iteration, and that entry's time only if
    // the two have the same impulses.
    let mut seconds = answer.seconds;
    let mut work = answer.work;
    if let Some(replaced) = iterates.pop_if(|entry| entry.iteration == iteration)
        && replaced.impulses == impulses
    {
        seconds = seconds.or(replaced.seconds);
        work = work.or(replaced.work);
    }
    iterates.push(StatedIterate {
        iteration,
        seconds,
        work,
        impulses,
    });
    Ok(iterates)
}

/// The iteration of an answer that states none, from the last entry of its history.
fn unstated_iteration(
    impulses: &[f64],
    last_entry: Option<&StatedIterate>,
    notes: &mut Vec<String>,
) -> u64 {
    let Some(entry) = last_entry else {
        return 1;
    };
    if entry.impulses == impulses {
        return entry.iteration;
    }
    let note =
        "the program gave no \"iterations\", so its answer counts as one more than its history";
    notes.push(note.to_owned());
    entry.iteration.saturating_add(1)
}

/// Brings a program's impulses from the rows of its file to those of the problem.
struct ImpulseReader<'a> {
    rows: &'a FileRows,
    /// The number of rows in each block of the file.
    block_rows: Vec<usize>,
}

impl<'a> ImpulseReader<'a> {
    fn new(problem: &Problem, rows: &'a FileRows) -> Self {
        let mut ranges = rows.block_ranges(problem);
        ranges.sort_by_key(|range| range.start);
        Self {
            rows,
            block_rows: ranges.iter().map(|range| range.len()).collect(),
        }
    }

    /// If the table could be read in two ways, `notes` is told which was taken.
    fn read(&self, impulses: JsonImpulses, notes: &mut Vec<String>) -> Result<Vec<f64>> {
        let arranged = ImpulseTable::from(impulses).arranged(&self.block_rows)?;
        notes.extend(arranged.warning);
        let returned = arranged.impulses.len();
        let rows = self.rows.count();
        ensure!(
            returned == rows,
            "the program returned {returned} impulses for {rows} rows"
        );
        Ok(self.rows.collect(&arranged.impulses))
    }
}

/// An iterate without a time of its own gets that of the next, and the last that of the whole
/// process, so that none is credited sooner than it can be shown to have been reached. One without
/// work gets that of the next too.
fn marks_of(iterates: &[StatedIterate], process_seconds: f64) -> Result<Vec<Mark>> {
    let stated_times = iterates.iter().filter_map(|iterate| iterate.seconds);
    let mut seconds = stated_times.fold(process_seconds, f64::max);
    let mut work = None;
    let mut marks = Vec::new();
    for iterate in iterates.iter().rev() {
        seconds = iterate.seconds.unwrap_or(seconds);
        work = iterate.work.or(work);
        let mut mark = Mark::new(iterate.iteration, seconds);
        mark.work = work;
        marks.push(mark);
    }
    marks.reverse();
    let are_rising = marks.is_sorted_by(|early, late| {
        early.iteration < late.iteration && early.seconds <= late.seconds
    });
    ensure!(
        are_rising && marks[0].seconds >= 0.0,
        "the program's iterations and seconds must rise from 0, up to those of its answer"
    );
    ensure!(
        marks.is_sorted_by(|early, late| has_kept_work(early.work, late.work)),
        "the program's \"work\" must be the total so far, so no count may fall"
    );
    Ok(marks)
}

fn has_kept_work(early: Option<Work>, late: Option<Work>) -> bool {
    let (Some(early), Some(late)) = (early, late) else {
        return true;
    };
    let mut counters = early.counters().into_iter();
    counters.all(|(name, count)| count <= late.get(name).unwrap_or(0))
}
