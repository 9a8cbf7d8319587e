//! Runs a program on one problem: writes its input, waits for it, and reads its answer.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use wait_timeout::ChildExt;

use super::answer::{ProgramAnswer, ProgramRefusal};
use super::input::{ARRAYS_PLACEHOLDER, PROBLEM_PLACEHOLDER, ProgramInput};
use super::recording::ProgramRecording;
use super::request::request;
use crate::common::{Error, Result, text};
use crate::problems::formats::arrays;
use crate::solvers::process::{Supervised, tail, was_killed};
use crate::solvers::{Process, Settings, Solver, Started, Status, Stop, Task};

/// A program gets this long beyond its time limit, to start and to write its answer. Python takes
/// up to two seconds to load NumPy, SciPy and h5py on a busy machine.
pub(crate) const PROGRAM_GRACE: Duration = Duration::from_secs(3);
/// The wait for a program looks for a cancellation this often. The program's end interrupts the
/// wait, so this adds nothing to its time.
const CANCELLATION_INTERVAL: Duration = Duration::from_millis(100);
/// A reason quotes this many characters of the program's last line, so that it fits a table.
const QUOTED_CHARACTERS: usize = 200;

/// How a shell or `env` exits if its command cannot be run, or is not found.
const NOT_STARTED: [i32; 2] = [126, 127];
/// How the C library words a full disk, and so most languages do.
const FULL_DISK_WORDS: [&str; 2] = ["No space left on device", "quota exceeded"];
/// A disk counts as full if it does not take this many bytes, which is more than a few blocks.
const FULL_DISK_PROBE_BYTES: usize = 1 << 16;

/// Stands in a command for the file to which the program writes its answer.
pub(super) const SOLUTION_PLACEHOLDER: &str = "{solution}";

/// A command, with the options of one spec.
pub(super) struct ExternalProgram {
    pub words: Vec<String>,
    /// Where it runs; `None` for the working folder.
    pub folder: Option<PathBuf>,
    pub options: BTreeMap<String, Value>,
}

impl Solver for ExternalProgram {
    fn iteration(&self) -> &str {
        "iteration of the program"
    }

    fn start<'a>(&'a mut self, task: &Task<'a>) -> Result<Started<'a>, Stop> {
        let mut process = Process::default();
        match self.run(task, &mut process) {
            Ok(recording) => Ok(Started::Recorded(Box::new(recording))),
            Err(stop) => Err(stop.with_process(process)),
        }
    }
}

impl ExternalProgram {
    /// `process` is filled in however the program ends.
    fn run(&self, task: &Task<'_>, process: &mut Process) -> Result<ProgramRecording, Stop> {
        let input = ProgramInput::for_command(&self.words, task.problem)?;
        let folder = tempfile::tempdir().map_err(cannot_write_input)?;
        let files = ProgramFiles::in_folder(folder.path());
        self.write_input(task, &input, &files)
            .map_err(cannot_write_input)?;
        let log = tempfile::tempfile().map_err(cannot_write_input)?;

        let ending = self.execute(&files, &log, task.settings, process);
        process.stderr = tail(&log);
        let answer = self
            .check_ending(ending, process)
            .and_then(|()| read_answer(&files.solution, process))
            .map_err(|stop| blamed_on_full_disk(stop, process, folder.path()))?;
        ProgramRecording::new(answer, task, &input.rows, process)
    }

    fn write_input(
        &self,
        task: &Task<'_>,
        input: &ProgramInput,
        files: &ProgramFiles,
    ) -> Result<()> {
        match &input.fclib {
            Some(file) => file.write_for_program(&files.problem)?,
            None => arrays::write(task.problem, &files.arrays)?,
        }
        let request = request(task, &input.rows, &self.options).to_string();
        std::fs::write(&files.request, request).map_err(|error| Error::file(&files.request, error))
    }

    /// Runs the command and times it. Nothing of it is left running when this returns.
    fn execute(
        &self,
        files: &ProgramFiles,
        log: &File,
        settings: &Settings,
        process: &mut Process,
    ) -> io::Result<ProgramEnding> {
        let mut command = Command::new(files.fill_in(&self.words[0]));
        for word in &self.words[1..] {
            command.arg(files.fill_in(word));
        }
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command.stdin(Stdio::null());
        command.stdout(Stdio::null());
        command.stderr(log.try_clone()?);

        let begun = Instant::now();
        let mut running = Supervised::spawn(&mut command)?;
        let ending = wait_for(&mut running.child, settings);
        process.seconds = begun.elapsed().as_secs_f64();
        ending
    }

    /// Fails unless the program ended by itself, with success.
    fn check_ending(
        &self,
        ending: io::Result<ProgramEnding>,
        process: &Process,
    ) -> Result<(), Stop> {
        match ending {
            Ok(ProgramEnding::Exited(status)) if status.success() => Ok(()),
            Ok(ProgramEnding::Exited(status)) => {
                let quote = last_line_quoted(process);
                let stop = crashed(format!("the program failed with {status}{quote}"));
                let is_missing = status
                    .code()
                    .is_some_and(|code| NOT_STARTED.contains(&code));
                Err(if was_killed(status) || is_missing {
                    stop.by_machine()
                } else {
                    stop
                })
            }
            Ok(ProgramEnding::OutOfTime) => {
                let seconds = process.seconds;
                let reason =
                    format!("the program was still running after {seconds:.1} s, and was ended");
                Err(Stop::new(Status::TimeLimit, reason))
            }
            Ok(ProgramEnding::Cancelled) => Err(Stop::cancelled()),
            Err(error) => {
                let program = &self.words[0];
                Err(crashed(format!("cannot start `{program}`: {error}")).by_machine())
            }
        }
    }
}

/// The files through which a program is given its task and gives its answer.
struct ProgramFiles {
    problem: PathBuf,
    arrays: PathBuf,
    request: PathBuf,
    solution: PathBuf,
}

impl ProgramFiles {
    fn in_folder(folder: &Path) -> Self {
        Self {
            problem: folder.join("problem.hdf5"),
            arrays: folder.join("problem.npz"),
            request: folder.join("request.json"),
            solution: folder.join("solution.json"),
        }
    }

    /// A word of the command, with the paths in place of their placeholders.
    fn fill_in(&self, word: &str) -> String {
        word.replace(PROBLEM_PLACEHOLDER, &self.problem.to_string_lossy())
            .replace(ARRAYS_PLACEHOLDER, &self.arrays.to_string_lossy())
            .replace("{request}", &self.request.to_string_lossy())
            .replace(SOLUTION_PLACEHOLDER, &self.solution.to_string_lossy())
    }
}

/// Why the wait for a program is over.
enum ProgramEnding {
    Exited(ExitStatus),
    OutOfTime,
    Cancelled,
}

fn wait_for(child: &mut Child, settings: &Settings) -> io::Result<ProgramEnding> {
    let begun = Instant::now();
    let time_limit = settings.time_limit.unwrap_or(f64::INFINITY);
    let time_limit = Duration::try_from_secs_f64(time_limit).unwrap_or(Duration::MAX);
    let allowed = time_limit.saturating_add(PROGRAM_GRACE);
    loop {
        let time_left = allowed.saturating_sub(begun.elapsed());
        if let Some(status) = child.wait_timeout(time_left.min(CANCELLATION_INTERVAL))? {
            return Ok(ProgramEnding::Exited(status));
        }
        if settings.cancellation.is_cancelled() {
            return Ok(ProgramEnding::Cancelled);
        }
        if begun.elapsed() >= allowed {
            return Ok(ProgramEnding::OutOfTime);
        }
    }
}

fn read_answer(path: &Path, process: &Process) -> Result<ProgramAnswer, Stop> {
    // Reading anything but a plain file, such as a pipe, might never end.
    if path.is_file()
        && let Ok(written) = text::read(path)
    {
        return ProgramAnswer::parse(&written).map_err(|error| {
            let reason = format!("the program's answer is not JSON with \"impulses\": {error}");
            ProgramRefusal::stop_in(&written).unwrap_or_else(|| crashed(reason))
        });
    }
    let quote = last_line_quoted(process);
    let reason = format!("the program wrote no {SOLUTION_PLACEHOLDER} file{quote}");
    Err(crashed(reason))
}

/// A colon and the last line of the program's standard error, or nothing if it wrote none.
fn last_line_quoted(process: &Process) -> String {
    let Some(line) = process.stderr.lines().last() else {
        return String::new();
    };
    let quoted: String = line.chars().take(QUOTED_CHARACTERS).collect();
    format!(": {quoted}")
}

fn cannot_write_input(error: impl Display) -> Stop {
    crashed(format!("cannot write the program's input: {error}")).by_machine()
}

/// A crash is the machine's fault if the program says that a disk is full, or if its `folder` is.
/// In that case it could not even write its complaint.
fn blamed_on_full_disk(stop: Stop, process: &Process, folder: &Path) -> Stop {
    if stop.status != Status::Crashed {
        return stop;
    }
    let has_complained = FULL_DISK_WORDS
        .iter()
        .any(|words| process.stderr.contains(words));
    if has_complained {
        return stop.by_machine();
    }
    match std::fs::write(folder.join("probe"), vec![1; FULL_DISK_PROBE_BYTES]) {
        Ok(()) => stop,
        Err(error) => {
            let reason = format!("{}; its folder cannot be written: {error}", stop.reason);
            crashed(reason).by_machine()
        }
    }
}

fn crashed(reason: String) -> Stop {
    Stop::new(Status::Crashed, reason)
}
