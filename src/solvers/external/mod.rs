//! A solver in any language, run as a program. `docs/own-solver.md` has the protocol.

mod answer;
mod request;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use answer::{Answer, Replay};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wait_timeout::ChildExt;

use super::process::{Supervised, tail};
use super::{Method, Process, Solver, Started, Status, Stop, Task};
use crate::common::{Error, Result, ensure, invalid, text};
use crate::problems::ProblemFile;
use crate::problems::formats::FclibLayout;

/// A program gets this long beyond its time limit, to start and to write its answer. Python takes up to
/// two seconds to load NumPy, SciPy and h5py on a busy machine.
pub(crate) const PROGRAM_GRACE: Duration = Duration::from_secs(3);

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
        let (name, command) = text
            .split_once('=')
            .ok_or_else(|| invalid!("write NAME='COMMAND {{problem}} {{solution}}'"))?;
        Self::new(name.trim(), command, None)
    }
}

impl External {
    pub fn new(name: &str, command: &str, folder: Option<&Path>) -> Result<Self> {
        let words = shlex::split(command)
            .ok_or_else(|| invalid!("the command has an open quote; close it"))?;
        ensure!(
            words.iter().any(|word| word.contains("{solution}")),
            "the command needs {{solution}}, where it writes its answer"
        );
        Ok(Self {
            name: name.to_owned(),
            words,
            folder: folder.map(Path::to_owned),
        })
    }

    pub fn method(&self) -> Method {
        let external = self.clone();
        Method::new(&self.name, "An external program", move |options| {
            Ok(Box::new(Program {
                external: external.clone(),
                options: options.rest(),
            }))
        })
        .without_device()
    }
}

struct Program {
    external: External,
    options: BTreeMap<String, Value>,
}

fn crashed(reason: impl Into<String>) -> Stop {
    Stop::new(Status::Crashed, reason)
}

impl Program {
    /// Writes the problem and the request, and returns the command that reads them.
    fn prepare_command(
        &self,
        task: &Task<'_>,
        layout: &FclibLayout,
        folder: &Path,
    ) -> Result<Command> {
        let files = [
            ("{problem}", "problem.hdf5"),
            ("{request}", "request.json"),
            ("{solution}", "solution.json"),
        ]
        .map(|(word, name)| (word, folder.join(name)));
        ProblemFile::from(task.problem.clone()).write(&files[0].1)?;
        let request = request::request(task, layout, &self.options);
        std::fs::write(&files[1].1, request.to_string())
            .map_err(|error| Error::file(&files[1].1, error))?;
        let filled = |word: &String| {
            files.iter().fold(word.clone(), |word, (name, path)| {
                word.replace(name, &path.to_string_lossy())
            })
        };
        let mut command = Command::new(filled(&self.external.words[0]));
        command
            .args(self.external.words[1..].iter().map(filled))
            .stdin(Stdio::null());
        self.external
            .folder
            .iter()
            .for_each(|folder| _ = command.current_dir(folder));
        Ok(command)
    }

    fn run(
        &self,
        task: &Task<'_>,
        layout: &FclibLayout,
        process: &mut Process,
    ) -> Result<Answer, Stop> {
        let unprepared = |error: &dyn std::fmt::Display| {
            crashed(format!("cannot write the program's input: {error}"))
        };
        let folder = tempfile::tempdir().map_err(|error| unprepared(&error))?;
        let mut command = self
            .prepare_command(task, layout, folder.path())
            .map_err(|error| unprepared(&error))?;
        let log = tempfile::tempfile().map_err(|error| unprepared(&error))?;
        let begun = Instant::now();
        let ended = log
            .try_clone()
            .and_then(|copy| Supervised::spawn(command.stdout(Stdio::null()).stderr(copy)))
            .and_then(|mut running| {
                let limit = task
                    .settings
                    .time_limit
                    .and_then(|seconds| Duration::try_from_secs_f64(seconds.min(1e9)).ok());
                let ended = match limit {
                    Some(limit) => running.child.wait_timeout(limit + PROGRAM_GRACE),
                    None => running.child.wait().map(Some),
                };
                process.seconds = begun.elapsed().as_secs_f64();
                ended
            });
        process.stderr = tail(&log);
        let last_words = process.stderr.lines().last().map_or(String::new(), |line| {
            format!(": {}", line.chars().take(200).collect::<String>())
        });
        match ended.map_err(|error| {
            crashed(format!(
                "cannot start `{}`: {error}",
                self.external.words[0]
            ))
        })? {
            None => Err(Stop::new(
                Status::TimeLimit,
                format!(
                    "the program was still running after {:.1} s, and was ended",
                    process.seconds
                ),
            )),
            Some(status) if !status.success() => Err(crashed(format!(
                "the program failed with {status}{last_words}"
            ))),
            Some(_) => {
                let path = folder.path().join("solution.json");
                let written = path.is_file().then(|| text::read(&path).ok()).flatten();
                let written = written.ok_or_else(|| {
                    crashed(format!(
                        "the program wrote no {{solution}} file{last_words}"
                    ))
                })?;
                Answer::parse(&written).map_err(|error| {
                    crashed(format!(
                        "the program's answer is not JSON with \"impulses\": {error}"
                    ))
                })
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
        let checked = self
            .run(task, &layout, &mut process)
            .and_then(|answer| Replay::new(answer, task.settings, &layout, &process));
        checked
            .map(|replay| Started::Recorded(Box::new(replay)))
            .map_err(|stop| stop.with_process(process))
    }
}
