//! The command line, as a function of a registry, so that a program with solvers of its own gets
//! every command.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     conebench::cli::main(conebench::Registry::standard())
//! }
//! ```

mod arguments;
mod check;
mod compare;
mod completions;
mod console;
mod convert;
mod explain;
mod flags;
mod friction;
mod info;
mod interrupt;
mod list;
mod plot;
mod reproduce;
mod run;
mod shrink;
mod simulate;
mod solve;
mod table;
mod throughput;
mod verify;
mod viewing;

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::Arc;

use arguments::Arguments;
use clap::Parser;
use clap::error::ErrorKind;
use console::{Console, Exit};

use crate::common::{Result, invalid, panic_message};
use crate::harness::{Bench, Observer, Program};
use crate::solvers::Registry;

/// Runs the process's own command line. It replaces the panic hook, since a solver's panic is
/// reported in its result. `RUST_BACKTRACE=full` keeps the hook.
pub fn main(registry: Registry) -> ExitCode {
    let wants_backtraces = std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value == "full");
    if !wants_backtraces {
        std::panic::set_hook(Box::new(|_| {}));
    }
    ExitCode::from(run(registry, std::env::args_os()))
}

/// Runs a command line, whose first word is the program's name, and returns the exit status. The
/// `run` command starts the current program as its worker, so that must pass its own command line
/// here.
pub fn run(registry: Registry, words: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    let words = words.into_iter().map(Into::into).collect();
    run_on(Bench::new(registry), words)
}

/// As [`run`], where the current program is an interpreter. Workers are started as `program`.
pub fn run_as(program: Program, registry: Registry, words: Vec<OsString>) -> u8 {
    run_on(Bench::new(registry).with_program(program), words)
}

fn run_on(bench: Bench, words: Vec<OsString>) -> u8 {
    let console = Arc::new(Console::new());
    let bench = bench.with_observer(console.clone());
    let result = match catch_unwind(AssertUnwindSafe(|| parse_and_run(words, &bench, &console))) {
        Ok(result) => result,
        Err(panic) => Err(invalid!(
            "internal error: {}; please report it with this command line",
            panic_message(panic.as_ref())
        )),
    };
    console.finish(result) as u8
}

fn parse_and_run(words: Vec<OsString>, bench: &Bench, console: &Console) -> Result<Exit> {
    let refusal = match Arguments::try_parse_from(words) {
        Ok(arguments) => return arguments.run(bench, console),
        Err(refusal) => refusal,
    };
    let text = refusal.to_string();
    match refusal.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => {
            console.print(&text)?;
            Ok(Exit::Done)
        }
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            console.remark(text.trim_end());
            Ok(Exit::BadInput)
        }
        _ => Err(invalid!("{}; see --help", cause_in_one_line(&text))),
    }
}

/// The paragraphs of clap's message before its usage, since every error here is one line.
fn cause_in_one_line(message: &str) -> String {
    let mut causes = Vec::new();
    for paragraph in message.trim_start_matches("error: ").split("\n\n") {
        let paragraph = paragraph.trim();
        if paragraph.starts_with("Usage:") || paragraph.starts_with("For more") {
            break;
        }
        let words: Vec<&str> = paragraph.split_whitespace().collect();
        causes.push(words.join(" "));
    }
    causes.join("; ")
}
