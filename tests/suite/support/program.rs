//! Runs the program as a user does, in a temporary folder.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::project_file;

const PROGRAM: &str = env!("CARGO_BIN_EXE_conebench");

/// A shell command that limits a process to 1 GiB of address space.
pub const ONE_GIBIBYTE: &str = "ulimit -v 1048576";

/// The text as one word of a command line.
pub fn quoted(text: impl AsRef<std::ffi::OsStr>) -> String {
    let text = text.as_ref().to_str().unwrap();
    shlex::try_quote(text).unwrap().into_owned()
}

/// The argument of `--external` that makes the NumPy example the solver `mine`.
pub fn numpy_solver() -> String {
    let script = quoted(project_file("examples/numpy_solver.py"));
    format!("mine=python3 {script} {{problem}} {{request}} {{solution}}")
}

/// What a process printed, and how it ended.
#[derive(Debug)]
pub struct Output {
    command: String,
    /// −1 if a signal ended it.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Runs the command to its end.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            command: format!("{command:?}"),
            status: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("{error}: {self:?}"),
        }
    }

    #[track_caller]
    pub fn assert_status(&self, status: i32) {
        assert_eq!(
            self.status, status,
            "{}\n{}{}",
            self.command, self.stdout, self.stderr
        );
    }

    /// Status 2, and one line of error that has these words.
    #[track_caller]
    pub fn assert_error(&self, words: &str) {
        self.assert_status(2);
        assert_eq!(self.stderr.lines().count(), 1, "{self:?}");
        assert!(self.stderr.contains(words), "no `{words}` in {self:?}");
    }
}

/// An empty folder in which the program runs. Command lines are split into words as by a shell,
/// so quotes group them, but nothing is expanded.
pub struct TestDir(tempfile::TempDir);

impl TestDir {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read_bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn read_text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read_text(name)).unwrap()
    }

    /// The runs in the `results.json` of this folder.
    pub fn runs(&self, folder: &str) -> Vec<Value> {
        let results = self.read_json(&format!("{folder}/results.json"));
        results["runs"].as_array().unwrap().clone()
    }

    /// Writes a copy of the results file `from` in which the runs are edited.
    pub fn edit_runs(&self, from: &str, to: &str, edit: impl FnOnce(&mut Vec<Value>)) {
        let mut results = self.read_json(from);
        edit(results["runs"].as_array_mut().unwrap());
        self.write(to, results.to_string());
    }

    /// The files and folders directly in it.
    pub fn entry_count(&self) -> usize {
        std::fs::read_dir(self.0.path()).unwrap().count()
    }

    /// Builds one of the project's C programs here, against Debian's Siconos and FCLIB.
    pub fn compile_with_siconos(&self, source: &str, name: &str) {
        self.compile_with_siconos_and(source, name, &[]);
    }

    /// The same with more arguments for the compiler.
    pub fn compile_with_siconos_and(&self, source: &str, name: &str, arguments: &[String]) {
        let script = "cc -O2 -o \"$0\" \"$@\" -I/usr/include/siconos \
                      -I/usr/include/siconos/numerics -I/usr/include/suitesparse \
                      $(pkg-config --cflags --libs hdf5) -lsiconos_numerics -lfclib -lm";
        let mut shell = Command::new("sh");
        shell.args(["-c", script]);
        shell.arg(self.path(name)).arg(project_file(source));
        shell.args(arguments);
        Output::of(&mut shell).assert_status(0);
    }

    /// Any program, set to run here with these arguments.
    pub fn command_of(&self, program: impl AsRef<std::ffi::OsStr>, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(shlex::split(line).unwrap());
        command.current_dir(self.0.path());
        command
    }

    /// conebench, set to run here with these arguments.
    pub fn command(&self, line: &str) -> Command {
        self.command_of(PROGRAM, line)
    }

    pub fn run(&self, line: &str) -> Output {
        Output::of(&mut self.command(line))
    }

    /// `definition` is the argument of `--external`.
    pub fn run_with_external(&self, line: &str, definition: &str) -> Output {
        Output::of(self.command(line).args(["--external", definition]))
    }

    /// Runs the line after these shell commands, which set limits.
    pub fn run_limited(&self, limits: &str, line: &str) -> Output {
        let script = quoted(format!("{limits}; exec \"$0\" \"$@\""));
        let arguments = format!("-c {script} {} {line}", quoted(PROGRAM));
        Output::of(&mut self.command_of("sh", &arguments))
    }

    /// The command must give status 0.
    #[track_caller]
    pub fn run_ok(&self, line: &str) -> Output {
        let output = self.run(line);
        output.assert_status(0);
        output
    }

    /// The command must give status 1, for "not solved" or "regressed".
    #[track_caller]
    pub fn run_failing(&self, line: &str) -> Output {
        let output = self.run(line);
        output.assert_status(1);
        output
    }

    /// The command must give status 2 and one line with these words, and write nothing.
    #[track_caller]
    pub fn assert_refused(&self, line: &str, words: &str) {
        let before = self.entry_count();
        let output = self.run(line);
        output.assert_error(words);
        assert_eq!(output.stdout, "", "{line}");
        assert_eq!(self.entry_count(), before, "{line} left a file");
    }

    /// The hash of the numbers that the program reads from this file.
    #[track_caller]
    pub fn problem_hash(&self, name: &str) -> Value {
        let info = self.run_ok(&format!("info {name} --json")).json();
        info["problem_hash"].clone()
    }
}
