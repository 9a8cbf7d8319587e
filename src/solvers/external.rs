//! A solver in any language, run as a program. `docs/own-solver.md` has the protocol.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wait_timeout::ChildExt;

use super::process::{Supervised, tail};
use super::{Details, Mark, Method, Process, Recording, Solver, Started, Status, Stop, Task};
use crate::problems::formats::spelling::forgiving;
use crate::problems::formats::{FclibLayout, text};
use crate::problems::{Error, ProblemFile, Result, ensure, invalid};

/// A program that keeps to its time limit gets this long to write its answer.
const GRACE: Duration = Duration::from_secs(1);

/// A name and a command, as the user gave them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct External {
    pub name: String,
    pub words: Vec<String>,
    /// Where it runs; `None` for the working folder.
    pub folder: Option<PathBuf>,
}

impl std::str::FromStr for External {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, command) =
            text.split_once('=').ok_or_else(|| invalid!("write NAME='COMMAND {{problem}} {{solution}}'"))?;
        Self::new(name.trim(), command, None)
    }
}

impl External {
    pub fn new(name: &str, command: &str, folder: Option<&Path>) -> Result<Self> {
        let words = shlex::split(command).ok_or_else(|| invalid!("the command has an open quote; close it"))?;
        ensure!(
            words.iter().any(|word| word.contains("{solution}")),
            "the command needs {{solution}}, where it writes its answer"
        );
        Ok(Self { name: name.to_owned(), words, folder: folder.map(Path::to_owned) })
    }

    pub fn method(&self) -> Method {
        let external = self.clone();
        Method::new(&self.name, "An external program", move |options| {
            Ok(Box::new(Program { external: external.clone(), options: options.rest() }))
        })
    }
}

struct Program {
    external: External,
    options: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
struct Answer {
    impulses: Vec<Option<f64>>,
    #[serde(alias = "iteration")]
    iterations: Option<u64>,
    seconds: Option<f64>,
    #[serde(default)]
    history: Vec<Answer>,
}

fn crashed(reason: impl Into<String>) -> Stop {
    Stop::new(Status::Crashed, reason)
}

impl Program {
    /// Writes the problem and the request, and returns the command that reads them.
    fn prepare_command(&self, task: &Task<'_>, layout: &FclibLayout, folder: &Path) -> Result<Command> {
        let files = [("{problem}", "problem.hdf5"), ("{request}", "request.json"), ("{solution}", "solution.json")]
            .map(|(word, name)| (word, folder.join(name)));
        ProblemFile::from(task.problem.clone()).write(&files[0].1)?;
        let (settings, model) = (task.settings, task.model);
        let request = json!({
            "format": "conebench-request", "version": 1, "law": model.law(), "facets": model.facets(), "fit": model.fit(),
            "tolerance": settings.tolerance, "measure": settings.measure, "max_iterations": settings.max_iterations,
            "time_limit": settings.time_limit, "threads": settings.threads, "history": settings.history,
            "guess": task.guess.map(|guess| layout.spread(guess)), "options": self.options,
        });
        std::fs::write(&files[1].1, request.to_string()).map_err(|error| Error::file(&files[1].1, error))?;
        let filled = |word: &String| {
            files.iter().fold(word.clone(), |word, (name, path)| word.replace(name, &path.to_string_lossy()))
        };
        let mut command = Command::new(filled(&self.external.words[0]));
        command.args(self.external.words[1..].iter().map(filled)).stdin(Stdio::null());
        self.external.folder.iter().for_each(|folder| _ = command.current_dir(folder));
        Ok(command)
    }

    fn run(&self, task: &Task<'_>, layout: &FclibLayout, process: &mut Process) -> Result<Answer, Stop> {
        let unprepared = |error: &dyn std::fmt::Display| crashed(format!("cannot write the program's input: {error}"));
        let folder = tempfile::tempdir().map_err(|error| unprepared(&error))?;
        let mut command = self.prepare_command(task, layout, folder.path()).map_err(|error| unprepared(&error))?;
        let log = tempfile::tempfile().map_err(|error| unprepared(&error))?;
        let begun = Instant::now();
        let ended = log
            .try_clone()
            .and_then(|copy| Supervised::spawn(command.stdout(Stdio::null()).stderr(copy)))
            .and_then(|mut running| {
                let limit =
                    task.settings.time_limit.and_then(|seconds| Duration::try_from_secs_f64(seconds.min(1e9)).ok());
                let ended = match limit {
                    Some(limit) => running.child.wait_timeout(limit + GRACE),
                    None => running.child.wait().map(Some),
                };
                process.seconds = begun.elapsed().as_secs_f64();
                ended
            });
        process.stderr = tail(&log);
        let last_words = process
            .stderr
            .lines()
            .last()
            .map_or(String::new(), |line| format!(": {}", line.chars().take(200).collect::<String>()));
        match ended.map_err(|error| crashed(format!("cannot start `{}`: {error}", self.external.words[0])))? {
            None => Err(Stop::new(
                Status::TimeLimit,
                format!("the program was still running after {:.1} s, and was ended", process.seconds),
            )),
            Some(status) if !status.success() => Err(crashed(format!("the program failed with {status}{last_words}"))),
            Some(_) => {
                let path = folder.path().join("solution.json");
                let written = path.is_file().then(|| text::read(&path).ok()).flatten();
                let written =
                    written.ok_or_else(|| crashed(format!("the program wrote no {{solution}} file{last_words}")))?;
                // Python writes these words, which JSON lacks.
                let written = written.replace("-Infinity", "null").replace("Infinity", "null").replace("NaN", "null");
                forgiving(&written, |text| serde_json::from_str(text).map_err(|error| invalid!("{error}")))
                    .map_err(|error| crashed(format!("the program's answer is not JSON with \"impulses\": {error}")))
            }
        }
    }
}

impl Solver for Program {
    fn iteration(&self) -> &str {
        "iteration of the program"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        let (layout, mut process) = (FclibLayout::of(task.problem), Process::default());
        let checked =
            self.run(task, &layout, &mut process).and_then(|answer| Replay::new(answer, task, &layout, &process));
        checked.map(|replay| Started::Recorded(Box::new(replay))).map_err(|stop| stop.with_process(process))
    }
}

struct Replay {
    marks: Vec<Mark>,
    iterates: Vec<Vec<f64>>,
    process: Process,
    stop: Stop,
}

impl Replay {
    fn new(mut answer: Answer, task: &Task<'_>, layout: &FclibLayout, process: &Process) -> Result<Self, Stop> {
        let mut entries = std::mem::take(&mut answer.history);
        let latest = entries.last().map(|entry| (entry.iterations, entry.seconds)).unwrap_or_default();
        let claimed = answer.seconds.or(latest.1);
        let end = Mark::new(answer.iterations.or(latest.0).unwrap_or(1), claimed.unwrap_or(process.seconds));
        entries.retain(|entry| entry.iterations != Some(end.iteration));
        let marks: Option<Vec<Mark>> =
            entries.iter().map(|entry| Some(Mark::new(entry.iterations?, entry.seconds?))).chain([Some(end)]).collect();
        let in_order = |marks: &Vec<Mark>| {
            marks[0].seconds >= 0.0 && marks.is_sorted_by(|a, b| a.iteration < b.iteration && a.seconds <= b.seconds)
        };
        let marks = marks.filter(in_order).ok_or_else(|| {
            crashed("the program's iterations and seconds must be given for each history entry, and rise from 0")
        })?;
        let in_problem_order = |entry: &Answer| {
            let (values, rows): (Vec<f64>, _) =
                (entry.impulses.iter().map(|value| value.unwrap_or(f64::NAN)).collect(), layout.file_rows());
            if values.len() == rows {
                Ok(layout.collect(&values))
            } else {
                Err(crashed(format!("the program returned {} impulses for {rows} rows", values.len())))
            }
        };
        let stop = match task.settings {
            settings if end.iteration >= settings.max_iterations => Stop::iteration_limit(settings),
            settings if settings.time_limit.is_some_and(|limit| process.seconds >= limit) => Stop::time_limit(settings),
            _ => Stop::finished("the program finished, and the judge does not accept its answer"),
        };
        let process = Process { self_reported: claimed.is_some(), ..process.clone() };
        // A built-in solver would have been stopped at the limits, so what lies beyond earns nothing.
        let in_time = |mark: &Mark| task.settings.time_limit.is_none_or(|limit| mark.seconds <= limit);
        let allowed = marks.partition_point(|mark| mark.iteration <= task.settings.max_iterations && in_time(mark));
        let stop = if in_time(&end) { stop } else { Stop::time_limit(task.settings) };
        if allowed == 0 {
            return Err(stop);
        }
        Ok(Self {
            marks: marks[..allowed].to_vec(),
            iterates: entries.iter().chain([&answer]).map(in_problem_order).collect::<Result<_, _>>()?,
            process,
            stop,
        })
    }
}

impl Recording for Replay {
    fn marks(&self) -> &[Mark] {
        &self.marks
    }

    fn impulses(&mut self, mark: usize) -> Option<Vec<f64>> {
        self.iterates.get(mark).cloned()
    }

    fn is_in_memory(&self) -> bool {
        true
    }

    fn stop(&self) -> Stop {
        self.stop.clone()
    }

    fn describe(&self, details: &mut Details) {
        details.process = Some(self.process.clone());
    }
}
