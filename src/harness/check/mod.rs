//! The regression gate: what has changed between two sets of results.

pub(crate) mod output;
pub(crate) mod rerun;

use std::collections::HashMap;

use serde::Serialize;

use super::report::standings::{Entry, standings};
use super::results::{Provenance, Record, Results};
use super::words::scientific;
use crate::problems::real::norm;
use crate::problems::{Result, ensure, named_enum};
use crate::solvers::{Run, Status};

/// Residuals below this are rounding, and are not compared.
const NOISE: f64 = 1e-13;
/// A spread needs at least this many repeats.
const FEWEST_REPEATS: usize = 3;

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Thresholds {
    /// A regression if new > old·(1 + this), and more than one iteration more.
    pub iterations: f64,
    /// A regression if new > old·(1 + this).
    pub residual: f64,
    /// A regression if ‖Δu‖ > this·‖r̃‖. By default it is max(1e-4, 1000·tolerance).
    pub velocities: Option<f64>,
    /// A regression if the median grows by more than this share and the ranges do not overlap.
    pub time: Option<f64>,
}

named_enum! {
    pub(crate) enum Verdict {
        Regressed = "regressed",
        /// A time limit cut a run short of where it could be compared.
        Undecided = "undecided",
        Improved = "improved",
        Added = "new",
        Unchanged = "unchanged",
    }
}

#[derive(Serialize)]
pub(crate) struct Finding {
    pub verdict: Verdict,
    pub kind: &'static str,
    pub old: String,
    pub new: String,
}

/// One solver on one problem, before and after.
#[derive(Serialize)]
pub(crate) struct Pair<'a> {
    pub problem: &'a str,
    pub label: &'a str,
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub runs: [Option<&'a Run>; 2],
}

fn finding(verdict: Verdict, kind: &'static str, old: impl ToString, new: impl ToString) -> Finding {
    Finding { verdict, kind, old: old.to_string(), new: new.to_string() }
}

fn entries(results: &Results) -> Vec<Entry<'_>> {
    standings(&results.runs).into_iter().flat_map(|standing| standing.heats).flat_map(|heat| heat.entries).collect()
}

pub(crate) fn compare<'a>(
    baseline: &'a Results,
    current: &'a Results,
    thresholds: Thresholds,
) -> Result<Vec<Pair<'a>>> {
    let (old_entries, new_entries) = (entries(baseline), entries(current));
    if thresholds.time.is_some() {
        let machine = |of: &Provenance| {
            (
                of.processor.clone(),
                of.simd.clone(),
                of.system.clone(),
                of.threads,
                of.device.clone(),
                of.release_build,
                of.jobs,
            )
        };
        ensure!(
            machine(&baseline.provenance) == machine(&current.provenance),
            "times from different machines or set-ups cannot be compared; drop --time, or remake the baseline here"
        );
        let repeated = old_entries.iter().chain(&new_entries).all(|entry| entry.repeats.len() >= FEWEST_REPEATS);
        ensure!(repeated, "--time needs a spread; make both results with --repeats {FEWEST_REPEATS} or more");
    }
    let key = |entry: &Entry<'a>| (entry.record().problem_hash.as_str(), entry.run().label.as_str());
    let (old_keys, new_keys): (HashMap<_, _>, HashMap<_, _>) = (
        old_entries.iter().map(|entry| (key(entry), entry)).collect(),
        new_entries.iter().map(|entry| (key(entry), entry)).collect(),
    );
    let pair = |entry: &Entry<'a>, runs: [Option<&'a Run>; 2], findings: Vec<Finding>| {
        let verdict = findings
            .iter()
            .map(|finding| finding.verdict)
            .min_by_key(|&verdict| verdict as u8)
            .unwrap_or(Verdict::Unchanged);
        Pair { problem: &entry.record().problem, label: &entry.run().label, verdict, findings, runs }
    };
    let kept = old_entries.iter().map(|old| match new_keys.get(&key(old)) {
        Some(new) => pair(old, [Some(old.run()), Some(new.run())], differences(old, new, thresholds)),
        None => {
            let altered = current.runs.iter().any(|record| {
                record.problem == old.record().problem && record.problem_hash != old.record().problem_hash
            });
            let now = if altered { "the problem's numbers have changed" } else { "none" };
            pair(old, [Some(old.run()), None], vec![finding(Verdict::Regressed, "missing run", old.run().status, now)])
        }
    });
    let added = new_entries.iter().filter(|new| !old_keys.contains_key(&key(new)));
    Ok(kept
        .chain(added.map(|new| {
            pair(new, [None, Some(new.run())], vec![finding(Verdict::Added, "new run", "none", new.run().status)])
        }))
        .collect())
}

fn differences(old_entry: &Entry<'_>, new_entry: &Entry<'_>, thresholds: Thresholds) -> Vec<Finding> {
    let (old, new) = (old_entry.run(), new_entry.run());
    let task = |run: &Run| format!("{}, {:e} {}", run.model, run.tolerance, run.measure);
    if task(old) != task(new) {
        return vec![finding(Verdict::Regressed, "another model or tolerance", task(old), task(new))];
    }
    let many_more = |before: &Run, after: &Run| {
        after.iterations > before.iterations + 1
            && after.iterations as f64 > (1.0 + thresholds.iterations) * before.iterations as f64
    };
    let is_broken =
        |run: &Run| run.status.declined() || matches!(run.status, Status::Diverged | Status::Crashed | Status::Ray);
    let statuses = |verdict: Verdict, kind: &'static str| Some(finding(verdict, kind, old.status, new.status));
    let mut findings: Vec<Finding> = match (old_entry.solved(), new_entry.solved()) {
        (true, true) if many_more(old, new) => {
            Some(finding(Verdict::Regressed, "more iterations", old.iterations, new.iterations))
        }
        (true, true) => {
            many_more(new, old).then(|| finding(Verdict::Improved, "fewer iterations", old.iterations, new.iterations))
        }
        (true, false) if new.status == Status::TimeLimit && new.iterations > 0 && !many_more(old, new) => {
            statuses(Verdict::Undecided, "cut by its time limit")
        }
        (true, false) => statuses(Verdict::Regressed, "lost solve"),
        (false, true) if old.status == Status::TimeLimit => None,
        (false, true) => statuses(Verdict::Improved, "new solve"),
        _ if new.status == Status::TimeLimit && new.iterations == 0 && old.iterations > 0 => {
            statuses(Verdict::Regressed, "no answer in time")
        }
        _ if new.status == Status::IterationLimit
            && old.status != Status::TimeLimit
            && new.iterations < old.iterations =>
        {
            Some(finding(Verdict::Regressed, "lower iteration limit", old.iterations, new.iterations))
        }
        _ if is_broken(new) && !is_broken(old) => statuses(Verdict::Regressed, "new failure"),
        _ if is_broken(old) && !is_broken(new) => statuses(Verdict::Improved, "mended failure"),
        _ => None,
    }
    .into_iter()
    .collect();
    if old_entry.solved() && new_entry.solved() {
        findings.extend(moved_velocities(old_entry.record(), new_entry.record(), thresholds.velocities));
        findings.extend(thresholds.time.and_then(|threshold| changed_time(old_entry, new_entry, threshold)));
    } else if !is_broken(old) && !is_broken(new) && findings.iter().all(|found| found.verdict != Verdict::Improved) {
        findings.extend(changed_residual(old, new, thresholds.residual));
    }
    findings
}

/// Compares at the last iteration that both runs judged or, if both ended by themselves, at their ends.
fn changed_residual(old: &Run, new: &Run, threshold: f64) -> Option<Finding> {
    let residuals = |run: &Run| -> Vec<(u64, f64)> {
        run.history
            .iter()
            .map(|point| (point.iteration, point.assessment.residual))
            .chain([(run.iterations, run.assessment.residual)])
            .collect()
    };
    let (before, after) = (residuals(old), residuals(new));
    let was_cut = |run: &Run| matches!(run.status, Status::IterationLimit | Status::TimeLimit);
    let ends_alone = |run: &Run, other: &Run| !was_cut(run) && (run.iterations <= other.iterations || !was_cut(other));
    let common = before
        .iter()
        .rev()
        .find_map(|&early| Some((early, *after.iter().find(|late| late.0 == early.0 && early.0 > 0)?)));
    let ends =
        (ends_alone(new, old) || ends_alone(old, new)).then(|| (before[before.len() - 1], after[after.len() - 1]));
    let Some((early, late)) = ends.or(common) else {
        return (old.iterations != new.iterations)
            .then(|| finding(Verdict::Undecided, "no iteration in common", old.iterations, new.iterations));
    };
    let exceeds = |high: f64, low: f64| high > (1.0 + threshold) * low.max(NOISE);
    let shown = |(iteration, residual): (u64, f64)| format!("{} at iteration {iteration}", scientific(residual));
    let worse = exceeds(late.1, early.1).then_some((Verdict::Regressed, "worse residual"));
    let (verdict, kind) = worse.or(exceeds(early.1, late.1).then_some((Verdict::Improved, "better residual")))?;
    Some(finding(verdict, kind, shown(early), shown(late)))
}

fn moved_velocities(old: &Record, new: &Record, threshold: Option<f64>) -> Option<Finding> {
    let changes: Vec<f64> = old
        .fingerprint
        .iter()
        .zip(&new.fingerprint)
        .map(|(a, b)| a.unwrap_or(f64::NAN) - b.unwrap_or(f64::NAN))
        .collect();
    let (change, allowed) =
        (norm(&changes) / old.load_norm, threshold.unwrap_or((1000.0 * old.run.tolerance).max(1e-4)));
    (old.unique_velocities && change > allowed).then(|| {
        finding(
            Verdict::Regressed,
            "moved velocities",
            format!("within {}", scientific(allowed)),
            format!("{} of the load", scientific(change)),
        )
    })
}

fn changed_time(old: &Entry<'_>, new: &Entry<'_>, threshold: f64) -> Option<Finding> {
    let slower = |before: &Entry<'_>, after: &Entry<'_>| {
        after.run().seconds > (1.0 + threshold) * before.run().seconds
            && after.repeats[0].run.seconds > before.repeats[before.repeats.len() - 1].run.seconds
    };
    let (verdict, kind) = slower(old, new)
        .then_some((Verdict::Regressed, "slower"))
        .or(slower(new, old).then_some((Verdict::Improved, "faster")))?;
    Some(finding(verdict, kind, old.time(), new.time()))
}
