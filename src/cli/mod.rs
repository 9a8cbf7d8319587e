//! The command line, as a function of a registry, so that a program with solvers of its own gets
//! every command.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     conebench::cli::main(conebench::Registry::standard())
//! }
//! ```

mod check;
mod compare;
mod completions;
mod console;
mod convert;
mod flags;
mod friction;
mod info;
mod list;
mod plot;
mod reproduce;
mod run;
mod shrink;
mod simulate;
mod solve;
mod throughput;
mod verify;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use clap::error::ErrorKind;
use clap::{Parser, Subcommand};
use console::{Console, Exit};

use crate::common::{Result, ensure, invalid, panic_message};
use crate::harness::{Bench, Observer};
use crate::solvers::{External, Registry, Spec};

/// A test bench for the solvers of frictional contact, under one independent judge.
///
/// Exit status: 0 done; 1 not solved or regressed; 2 bad usage or input.
#[derive(Parser)]
#[command(name = "conebench", version, max_term_width = 110)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Define a solver that is a program. Its words may hold {problem}, {request} and {solution}
    #[arg(
        long,
        global = true,
        value_name = "NAME=COMMAND",
        help_heading = "Your own solver"
    )]
    external: Vec<External>,
}

#[derive(Subcommand)]
enum Command {
    /// Race solvers on problems, and write a report
    Compare(compare::CompareArgs),
    /// Solve one problem
    Solve(solve::SolveArgs),
    /// Judge a saved answer
    Verify(verify::VerifyArgs),
    /// Measure how far pyramids are from the cone, and how many facets are needed
    Friction(friction::Friction),
    /// Step a scene through time
    Simulate(simulate::Simulate),
    /// Make the papers' figures, with a verdict on each claim
    Reproduce(reproduce::Reproduce),
    /// Gate a change: compare results with a baseline
    Check(check::CheckArgs),
    /// Run a suite of problems and solvers, resumably, here or on a cluster
    Run(run::RunArgs),
    /// Redraw saved results
    Plot(plot::Plot),
    /// Cut a problem down to a few contacts on which a solver still fails
    Shrink(shrink::ShrinkArgs),
    /// Serves `run`
    #[command(hide = true)]
    Worker,
    /// Check the GPU solvers against the processor, and measure sweeps from small to large
    Throughput(throughput::ThroughputArgs),
    /// Diagnose problems: size, conditioning, redundancy, and the solvers that suit
    Info(info::Info),
    /// Write a problem in another format
    Convert(convert::Convert),
    /// Show the solvers with their options, the datasets, the scenes, the figures and the graphics adapters
    List(list::List),
    /// Print a script that completes commands and flags in your shell
    Completions(completions::Completions),
}

impl Command {
    /// The specs of the solvers that it uses; `None` if it may use any.
    fn specs(&self) -> Option<&[String]> {
        match self {
            Self::Compare(command) => command.specs(),
            Self::Solve(command) => Some(command.specs()),
            Self::Simulate(command) => Some(command.specs()),
            Self::Reproduce(command) => Some(command.specs()),
            Self::Shrink(command) => Some(command.specs()),
            Self::Check(command) if command.runs_solvers() => None,
            Self::Run(_) | Self::List(_) => None,
            _ => Some(&[]),
        }
    }
}

/// Refuses `--external` if none of its solvers would run, and warns of each that does not beside others.
fn check_externals_used(arguments: &Arguments, console: &Console) -> Result<()> {
    let Some(specs) = arguments.command.specs() else {
        return Ok(());
    };
    let specs: Vec<Spec> = specs
        .iter()
        .map(|spec| spec.parse())
        .collect::<Result<_>>()?;
    let mut unused = arguments.external.clone();
    unused.retain(|external| specs.iter().all(|spec| spec.name != external.name));
    for External { name, .. } in &unused {
        let complaint =
            format!("--external {name} has no effect, since no -s names it and it would not run");
        ensure!(unused.len() < arguments.external.len(), "{complaint}");
        console.warn(&complaint);
    }
    Ok(())
}

/// Runs the process's own command line. It replaces the panic hook, since a solver's panic is
/// reported in its result.
pub fn main(registry: Registry) -> ExitCode {
    if std::env::var_os("RUST_BACKTRACE").is_none_or(|setting| setting != "full") {
        std::panic::set_hook(Box::new(|_| {}));
    }
    ExitCode::from(run(registry, std::env::args_os()))
}

/// Runs a command line, whose first word is the program's name, and returns the exit status. The `run`
/// command starts the current program as its worker, so that must pass its own command line here.
pub fn run(registry: Registry, words: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    let console = Arc::new(Console::new());
    let words: Vec<OsString> = words.into_iter().map(Into::into).collect();
    let attempt = std::panic::AssertUnwindSafe(|| dispatch(registry, words, &console));
    let result = std::panic::catch_unwind(attempt).unwrap_or_else(|payload| {
        Err(invalid!(
            "internal error: {}; please report it with this command line",
            panic_message(payload.as_ref())
        ))
    });
    console.finish(result) as u8
}

fn dispatch(registry: Registry, words: Vec<OsString>, console: &Arc<Console>) -> Result<Exit> {
    let arguments = match Arguments::try_parse_from(words) {
        Ok(arguments) => arguments,
        Err(error) => return usage(&error, console),
    };
    let mut bench = Bench::new(registry).with_observer(console.clone());
    for external in &arguments.external {
        bench.register_external(external.clone())?;
    }
    check_externals_used(&arguments, console)?;
    match arguments.command {
        Command::Compare(command) => command.run(&bench, console),
        Command::Solve(command) => command.run(&bench, console),
        Command::Verify(command) => command.run(&bench, console),
        Command::Simulate(command) => command.run(&bench, console),
        Command::Throughput(command) => command.run(&bench, console),
        Command::Check(command) => command.run(&bench, console),
        Command::Run(command) => command.run(&with_own_program(bench)?, console),
        Command::Reproduce(command) => command.run(&with_own_program(bench)?, console),
        Command::Plot(command) => command.run(&bench, console),
        Command::Shrink(command) => command.run(&bench, console),
        Command::Worker => crate::harness::executor::serve(&bench).map(|()| Exit::Done),
        Command::Friction(command) => command.run(&bench, console),
        Command::Info(command) => command.run(&bench, console),
        Command::Convert(command) => command.run(&bench, console),
        Command::Completions(command) => command.run(console),
        Command::List(command) => command.run(&bench, console),
    }
}

/// The bench with this program as its worker, for the commands that store their runs.
fn with_own_program(bench: Bench) -> Result<Bench> {
    let program = std::env::current_exe()
        .map_err(|error| invalid!("cannot find this program's file: {error}"))?;
    Ok(bench.with_worker(program))
}

/// Prints help if that was asked for, and otherwise turns clap's paragraphs into one line.
fn usage(error: &clap::Error, console: &Console) -> Result<Exit> {
    let text = error.to_string();
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => {
            console.print(&text).map(|()| Exit::Done)
        }
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            console.remark(text.trim_end());
            Ok(Exit::BadInput)
        }
        _ => {
            let paragraphs = text
                .trim_start_matches("error: ")
                .split("\n\n")
                .map(str::trim);
            let useful = paragraphs
                .take_while(|text| !text.starts_with("Usage:") && !text.starts_with("For more"));
            let lines: Vec<String> = useful
                .map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "))
                .collect();
            Err(invalid!("{}; see --help", lines.join("; ")))
        }
    }
}
