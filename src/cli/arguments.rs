//! The commands, and the flag that they all take.

use clap::{CommandFactory, Parser, Subcommand};

use super::console::{Console, Exit};
use super::{
    check, compare, completions, convert, explain, friction, info, list, plot, reproduce, run,
    shrink, simulate, solve, table, throughput, verify,
};
use crate::common::{Result, ensure, invalid};
use crate::harness::executor::serve;
use crate::harness::{Bench, Observer};
use crate::solvers::{External, Spec};

/// A test bench for the solvers of frictional contact, under one independent judge.
///
/// Exit status: 0 done; 1 not solved or regressed; 2 bad usage or input.
#[derive(Parser)]
#[command(name = "conebench", version, max_term_width = 110)]
pub(super) struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Define a solver that is a program. Its words may hold {problem} or {arrays}, {request}
    /// and {solution}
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
    /// Say which blocks hold an answer's error
    Explain(explain::ExplainArgs),
    /// Measure how far pyramids are from the cone, and how many facets are needed
    Friction(friction::FrictionArgs),
    /// Step a scene through time
    Simulate(simulate::SimulateArgs),
    /// Make the papers' figures, with a verdict on each claim
    Reproduce(reproduce::ReproduceArgs),
    /// Gate a change: compare results with a baseline
    Check(check::CheckArgs),
    /// Run a suite of problems and solvers, resumably, here or on a cluster
    Run(run::RunArgs),
    /// Draw saved results for a paper: convergence, profiles, sequences and scaling
    Plot(plot::PlotArgs),
    /// Tabulate saved results for a paper
    Table(table::TableArgs),
    /// Cut a problem down to a few contacts on which a solver still fails
    Shrink(shrink::ShrinkArgs),
    /// Serves `run`
    #[command(hide = true)]
    Worker,
    /// Check the GPU solvers against the processor, and measure sweeps from small to large
    Throughput(throughput::ThroughputArgs),
    /// Diagnose problems: size, conditioning, redundancy, and the solvers that suit
    Info(info::InfoArgs),
    /// Write a problem in another format
    Convert(convert::ConvertArgs),
    /// Show the solvers with their options, the datasets, the scenes, the figures and the graphics
    /// adapters
    List(list::ListArgs),
    /// Print a script that completes commands and flags in your shell
    Completions(completions::CompletionsArgs),
}

impl Arguments {
    /// Runs the command on a bench that also has the external solvers.
    pub fn run(self, bench: &Bench, console: &Console) -> Result<Exit> {
        let bench = bench.with_externals(&self.external)?;
        self.check_externals_used(console)?;
        self.command.run(bench, console)
    }

    /// Refuses `--external` if none of its solvers would run, and warns of each that does not
    /// beside others.
    fn check_externals_used(&self, console: &Console) -> Result<()> {
        let Some(specs) = self.command.specs() else {
            return Ok(());
        };
        let mut unused: Vec<&External> = self.external.iter().collect();
        for spec in specs {
            let spec: Spec = spec.parse()?;
            unused.retain(|external| external.name != spec.name);
        }
        for external in &unused {
            let complaint = format!(
                "--external {} has no effect, since no -s names it and it would not run",
                external.name
            );
            ensure!(unused.len() < self.external.len(), "{complaint}");
            console.warn(&complaint);
        }
        Ok(())
    }
}

impl Command {
    /// The specs of the solvers that it uses; `None` if it may use any.
    fn specs(&self) -> Option<&[String]> {
        match self {
            Self::Compare(command) => command.specs(),
            Self::Explain(command) => command.specs(),
            Self::Solve(command) => Some(command.specs()),
            Self::Simulate(command) => Some(command.specs()),
            Self::Reproduce(command) => Some(command.specs()),
            Self::Shrink(command) => Some(command.specs()),
            Self::Check(command) if command.runs_solvers() => None,
            Self::Run(_) | Self::List(_) => None,
            _ => Some(&[]),
        }
    }

    fn run(self, bench: Bench, console: &Console) -> Result<Exit> {
        match self {
            Self::Compare(command) => command.run(&bench, console),
            Self::Solve(command) => command.run(&bench, console),
            Self::Verify(command) => command.run(&bench, console),
            Self::Explain(command) => command.run(&bench, console),
            Self::Friction(command) => command.run(&bench, console),
            Self::Simulate(command) => command.run(&bench, console),
            Self::Reproduce(command) => command.run(&with_own_program(bench)?, console),
            Self::Check(command) => command.run(&bench, console),
            Self::Run(command) => command.run(&with_own_program(bench)?, console),
            Self::Plot(command) => command.run(&bench, console),
            Self::Table(command) => command.run(&bench, console),
            Self::Shrink(command) => command.run(&bench, console),
            Self::Throughput(command) => command.run(&bench, console),
            Self::Info(command) => command.run(&bench, console),
            Self::Convert(command) => command.run(&bench),
            Self::List(command) => command.run(&bench, console),
            Self::Completions(command) => command.run(Arguments::command(), console),
            Self::Worker => {
                serve(&bench)?;
                Ok(Exit::Done)
            }
        }
    }
}

/// The bench with this program as its worker unless it has one, for the commands that store their
/// runs.
fn with_own_program(bench: Bench) -> Result<Bench> {
    if bench.program().is_some() {
        return Ok(bench);
    }
    let program = std::env::current_exe()
        .map_err(|error| invalid!("cannot find this program's file: {error}"))?;
    Ok(bench.with_worker(program))
}
