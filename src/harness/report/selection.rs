//! Picks the stored runs that a plot shows, and the labels that it shows them under.

use crate::common::{Result, ensure};
use crate::harness::results::Record;

/// Keeps the runs on these problems by these solvers. Each is given as a pattern, and one that
/// matches no run is an error.
pub(crate) fn select(
    runs: &mut Vec<Record>,
    problems: &[String],
    solvers: &[String],
) -> Result<()> {
    for pattern in problems {
        ensure!(
            runs.iter().any(|record| names_problem(pattern, record)),
            "no run is left by --problem {pattern}; see the problems in the results"
        );
    }
    for pattern in solvers {
        ensure!(
            runs.iter().any(|record| names_solver(pattern, record)),
            "no run is labelled `{pattern}`; see the labels in the results"
        );
    }
    keep_named(runs, problems, names_problem);
    keep_named(runs, solvers, names_solver);
    ensure!(
        !runs.is_empty(),
        "no run is left; loosen --problem or --solver"
    );
    Ok(())
}

/// Gives the runs with this label a new one, which no other run may have.
pub(crate) fn rename(runs: &mut [Record], label: &str, name: &str) -> Result<()> {
    ensure!(
        runs.iter().any(|record| record.run.label == label),
        "no run is labelled `{label}` among those drawn, so --rename has no effect"
    );
    ensure!(
        runs.iter().all(|record| record.run.label != name),
        "another run is labelled `{name}`; pick another name"
    );
    for record in runs {
        if record.run.label == label {
            name.clone_into(&mut record.run.label);
        }
    }
    Ok(())
}

fn matches_glob(pattern: &str, text: &str) -> bool {
    glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(text))
}

fn names_problem(pattern: &str, record: &Record) -> bool {
    record.problem.contains(pattern) || matches_glob(pattern, &record.problem)
}

fn names_solver(pattern: &str, record: &Record) -> bool {
    record.run.label == pattern || matches_glob(pattern, &record.run.label)
}

/// Keeps the runs that some pattern `names`; all of them if there is no pattern.
fn keep_named(runs: &mut Vec<Record>, patterns: &[String], names: fn(&str, &Record) -> bool) {
    if !patterns.is_empty() {
        runs.retain(|record| patterns.iter().any(|pattern| names(pattern, record)));
    }
}
