//! The `{solution}` file: a program's iterates, and when it reached them.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::common::spelling::forgiving;
use crate::common::{Result, ensure, invalid};
use crate::problems::formats::FclibLayout;
use crate::problems::formats::table::{Arranged, ImpulseTable, JsonImpulses};
use crate::solvers::{Details, Mark, Process, Recording, Settings, Status, Stop};

/// The whole file, or an entry of its history.
#[derive(Deserialize)]
pub(super) struct Answer {
    impulses: JsonImpulses,
    #[serde(default, alias = "iteration", deserialize_with = "whole_number")]
    iterations: Option<u64>,
    #[serde(default, deserialize_with = "number")]
    seconds: Option<f64>,
    /// Only `time-limit` means anything here: the program stopped by its own clock.
    #[serde(default, deserialize_with = "scalar")]
    status: Value,
    #[serde(default, deserialize_with = "entries")]
    history: Vec<Answer>,
}

/// A list or `null`. MATLAB writes a list of one as the entry on its own, and Lua an empty list as `{}`.
fn entries<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<Answer>, D::Error> {
    let list = match Value::deserialize(source)? {
        Value::Null => return Ok(Vec::new()),
        Value::Object(keys) if keys.is_empty() => return Ok(Vec::new()),
        entry @ Value::Object(_) => Value::Array(vec![entry]),
        list => list,
    };
    serde_json::from_value(list).map_err(serde::de::Error::custom)
}

/// A value, also in a list of one, which is how R writes it.
fn scalar<'de, D: Deserializer<'de>>(source: D) -> Result<Value, D::Error> {
    Ok(match Value::deserialize(source)? {
        Value::Array(mut list) if list.len() == 1 => list.remove(0),
        value => value,
    })
}

fn number<'de, D: Deserializer<'de>>(source: D) -> Result<Option<f64>, D::Error> {
    serde_json::from_value(scalar(source)?).map_err(serde::de::Error::custom)
}

/// A count, also as `12.0`, which is how MATLAB and NumPy often write one.
fn whole_number<'de, D: Deserializer<'de>>(source: D) -> Result<Option<u64>, D::Error> {
    match number(source)? {
        Some(count) if count < 0.0 || count.fract() != 0.0 => Err(serde::de::Error::custom(
            format!("the iteration count {count} is not a whole number of at least 0"),
        )),
        count => Ok(count.map(|count| count as u64)),
    }
}

impl Answer {
    pub fn parse(text: &str) -> Result<Self> {
        // Python writes these words, which JSON lacks.
        let text = text
            .replace("-Infinity", "null")
            .replace("Infinity", "null")
            .replace("NaN", "null");
        forgiving(&text, |text| {
            serde_json::from_str(text).map_err(|error| invalid!("{error}"))
        })
    }
}

/// An iterate as the program states it, in the problem's row order.
struct Stated {
    iteration: u64,
    seconds: Option<f64>,
    impulses: Vec<f64>,
}

/// The history and then the answer itself. What had to be assumed goes to `notes`.
fn stated_iterates(
    answer: Answer,
    layout: &FclibLayout,
    notes: &mut Vec<String>,
) -> Result<Vec<Stated>> {
    let block_rows = layout.file_block_rows();
    let mut table_warning = None;
    let mut in_problem_order = |impulses: JsonImpulses| -> Result<Vec<f64>> {
        let Arranged {
            impulses: values,
            warning,
        } = ImpulseTable::from(impulses).arranged(&block_rows)?;
        table_warning = warning;
        let rows = layout.file_rows();
        ensure!(
            values.len() == rows,
            "the program returned {} impulses for {rows} rows",
            values.len()
        );
        Ok(layout.collect(&values))
    };
    let mut iterates = Vec::new();
    for entry in answer.history {
        let iteration = entry
            .iterations
            .ok_or_else(|| invalid!("an entry of the history has no \"iteration\""))?;
        iterates.push(Stated {
            iteration,
            seconds: entry.seconds,
            impulses: in_problem_order(entry.impulses)?,
        });
    }
    let impulses = in_problem_order(answer.impulses)?;
    notes.extend(table_warning);
    let repeated = iterates.last().filter(|entry| entry.impulses == impulses);
    let iteration = match (answer.iterations, repeated, iterates.last()) {
        (Some(stated), ..) => stated,
        (None, Some(entry), _) => entry.iteration,
        (None, None, None) => 1,
        (None, None, Some(entry)) => {
            notes.push("the program gave no \"iterations\", so its answer counts as one more than its history".into());
            entry.iteration.saturating_add(1)
        }
    };
    let seconds = answer.seconds.or(repeated
        .filter(|entry| entry.iteration == iteration)
        .and_then(|entry| entry.seconds));
    iterates.pop_if(|entry| entry.iteration == iteration);
    iterates.push(Stated {
        iteration,
        seconds,
        impulses,
    });
    Ok(iterates)
}

/// An iterate without a time of its own gets that of the next, and the last that of the whole process,
/// so that none is credited sooner than it can be shown to have been reached.
fn marks_of(iterates: &[Stated], process_seconds: f64) -> Result<Vec<Mark>> {
    let mut seconds = iterates
        .iter()
        .filter_map(|iterate| iterate.seconds)
        .fold(process_seconds, f64::max);
    let mut marks = Vec::new();
    for iterate in iterates.iter().rev() {
        seconds = iterate.seconds.unwrap_or(seconds);
        marks.push(Mark::new(iterate.iteration, seconds));
    }
    marks.reverse();
    let rise = marks.is_sorted_by(|early, late| {
        early.iteration < late.iteration && early.seconds <= late.seconds
    });
    ensure!(
        rise && seconds >= 0.0,
        "the program's iterations and seconds must rise from 0, up to those of its answer"
    );
    Ok(marks)
}

/// The iterates that a program reached within the limits.
pub(super) struct Replay {
    marks: Vec<Mark>,
    iterates: Vec<Stated>,
    process: Process,
    notes: Vec<String>,
    stop: Stop,
}

impl Replay {
    /// Fails if the answer is malformed, or holds no iterate within the limits.
    pub fn new(
        answer: Answer,
        settings: &Settings,
        layout: &FclibLayout,
        process: &Process,
    ) -> Result<Self, Stop> {
        let crashed = |error: crate::common::Error| Stop::new(Status::Crashed, error.cause());
        let stopped_for_time = answer.status == Status::TimeLimit.to_string().as_str();
        let uncounted = answer.iterations.is_none() && answer.history.is_empty();
        let mut notes = Vec::new();
        let iterates = stated_iterates(answer, layout, &mut notes).map_err(crashed)?;
        let mut marks = marks_of(&iterates, process.seconds).map_err(crashed)?;
        let self_reported = iterates.iter().any(|iterate| iterate.seconds.is_some());
        if self_reported && iterates.iter().any(|iterate| iterate.seconds.is_none()) {
            notes.push(
                "an iterate without \"seconds\" has the time of the next, or of the whole process"
                    .to_owned(),
            );
        }
        // Only the marks' times count, so the start of a program that times itself decides nothing.
        let in_time = |mark: &Mark| {
            settings
                .time_limit
                .is_none_or(|limit| mark.seconds <= limit)
        };
        let end = marks[marks.len() - 1];
        let stop = if !in_time(&end) {
            Stop::time_limit(settings)
        } else if end.iteration >= settings.max_iterations {
            Stop::iteration_limit(settings)
        } else if stopped_for_time && settings.time_limit.is_some() {
            Stop::time_limit(settings)
        } else {
            Stop::finished("the program finished, and the judge does not accept its answer")
        };
        // A built-in solver would have been stopped at the limits, so what lies beyond earns nothing.
        marks.retain(|mark| mark.iteration <= settings.max_iterations && in_time(mark));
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

impl Recording for Replay {
    fn marks(&self) -> &[Mark] {
        &self.marks
    }

    fn impulses(&mut self, mark: usize) -> Option<Vec<f64>> {
        self.iterates
            .get(mark)
            .map(|iterate| iterate.impulses.clone())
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
