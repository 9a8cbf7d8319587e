//! The regression gate: what has changed between two sets of results.

mod ending;
mod finding;
pub(crate) mod output;
pub(crate) mod rerun;
mod restate;
mod rules;
mod timing;

use std::borrow::Cow;
use std::collections::HashMap;

use ending::Ending;
use finding::{Change, Finding, overall};
pub(crate) use finding::{Thresholds, Verdict};
use restate::restated;
use serde::Serialize;
use timing::FEWEST_REPEATS;

use super::report::standings::{Entry, standings, task_of};
use super::results::{Record, Results};
use crate::common::{Result, ensure};

/// One solver on one problem, before and after.
#[derive(Serialize)]
pub(crate) struct Pair<'a> {
    pub problem: &'a str,
    pub label: &'a str,
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    /// The repeats that the findings are about.
    #[serde(skip)]
    pub old: Option<&'a Record>,
    #[serde(skip)]
    pub new: Option<Cow<'a, Record>>,
}

impl<'a> Pair<'a> {
    fn new(
        named: &'a Record,
        old: Option<&'a Record>,
        new: Option<Cow<'a, Record>>,
        findings: Vec<Finding>,
    ) -> Self {
        Self {
            problem: &named.problem,
            label: &named.run.label,
            verdict: overall(&findings),
            findings,
            old,
            new,
        }
    }
}

fn entries(results: &Results) -> Vec<Entry<'_>> {
    standings(&results.runs)
        .into_iter()
        .flat_map(|standing| standing.heats)
        .flat_map(|heat| heat.entries)
        .collect()
}

/// Runs are matched by the problem's numbers and the solver's label.
fn key<'a>(entry: &Entry<'a>) -> (&'a str, &'a str) {
    (&entry.record().problem_hash, &entry.run().label)
}

pub(crate) fn compare<'a>(
    baseline: &'a Results,
    current: &'a Results,
    thresholds: Thresholds,
) -> Result<Vec<Pair<'a>>> {
    let old_entries = entries(baseline);
    let new_entries = entries(current);
    if thresholds.time.is_some() {
        timing::check_same_machine(&baseline.provenance, &current.provenance)?;
        let repeated = old_entries
            .iter()
            .chain(&new_entries)
            .all(|entry| entry.repeats.len() >= FEWEST_REPEATS);
        ensure!(
            repeated,
            "--time needs a spread; make both results with --repeats {FEWEST_REPEATS} or more"
        );
    }
    let mut candidates: HashMap<_, Vec<&Entry<'a>>> = HashMap::new();
    for entry in &new_entries {
        candidates.entry(key(entry)).or_default().push(entry);
    }
    let mut pairs = Vec::new();
    for old in &old_entries {
        // Two files can hold the same numbers, and then their names tell them apart.
        let likeness = |new: &&&Entry<'a>| {
            (
                new.record().problem == old.record().problem,
                task_of(new.run()) == task_of(old.run()),
            )
        };
        match candidates
            .get(&key(old))
            .and_then(|found| found.iter().max_by_key(likeness))
        {
            Some(new) => pairs.push(compare_repeats(old, new, thresholds)),
            None => pairs.push(missing(old.record(), current)),
        }
    }
    for old in &old_entries {
        candidates.remove(&key(old));
    }
    for new in new_entries
        .iter()
        .filter(|new| candidates.contains_key(&key(new)))
    {
        let findings = vec![Change::NewRun.finding("none", new.run().status)];
        pairs.push(Pair::new(
            new.record(),
            None,
            Some(Cow::Borrowed(new.record())),
            findings,
        ));
    }
    Ok(pairs)
}

fn missing<'a>(old: &'a Record, current: &Results) -> Pair<'a> {
    let is_altered =
        |record: &Record| record.problem == old.problem && record.problem_hash != old.problem_hash;
    let now = if current.runs.iter().any(is_altered) {
        "the problem's numbers have changed"
    } else {
        "none"
    };
    Pair::new(
        old,
        Some(old),
        None,
        vec![Change::MissingRun.finding(old.run.status, now)],
    )
}

/// The baseline's repeats that ended as this one did, or all of them if none has. So a repeat that the clock cut
/// short excuses no solved one.
fn like_repeats<'a>(old: &[&'a Record], new: &Record) -> Vec<&'a Record> {
    let mut alike = old.to_vec();
    alike.retain(|record| Ending::of(record) == Ending::of(new));
    if alike.is_empty() {
        old.to_vec()
    } else {
        alike
    }
}

/// Which of those repeats a new one is held to: the lowest. Repeats differ only through the clock or
/// a solver's own randomness, so a run has regressed if it is worse than each that it can be compared with.
fn distance(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Unchanged | Verdict::Added => 0,
        Verdict::Improved => 1,
        Verdict::Regressed => 2,
        Verdict::Undecided => 3,
    }
}

/// A new repeat against the baseline's repeat that it is held to.
fn nearest_pair<'a>(old: &Entry<'a>, new: &Cow<'a, Record>, thresholds: Thresholds) -> Pair<'a> {
    let mut pairs = Vec::new();
    for before in like_repeats(&old.repeats, new) {
        let findings = rules::differences(before, new, thresholds);
        pairs.push(Pair::new(
            old.record(),
            Some(before),
            Some(new.clone()),
            findings,
        ));
    }
    let nearest = pairs.into_iter().min_by_key(|pair| distance(pair.verdict));
    nearest.expect("an entry has a repeat")
}

/// The pair with the worst of the new repeats.
fn compare_repeats<'a>(old: &Entry<'a>, new: &Entry<'a>, thresholds: Thresholds) -> Pair<'a> {
    let new_repeats: Vec<_> = new
        .repeats
        .iter()
        .map(|record| restated(record, old.run().measure))
        .collect();
    let pairs = new_repeats
        .iter()
        .map(|record| nearest_pair(old, record, thresholds));
    let mut pair = pairs
        .min_by_key(|pair| pair.verdict)
        .expect("an entry has a repeat");
    let after: Vec<&Record> = new_repeats.iter().map(Cow::as_ref).collect();
    if !pair.verdict.fails() {
        pair.findings
            .extend(more_failed_repeats(&old.repeats, &after));
    }
    if let Some(threshold) = thresholds.time {
        pair.findings
            .extend(timing::changed_time(&old.repeats, &after, threshold));
    }
    pair.verdict = overall(&pair.findings);
    pair
}

/// A failure in one of the baseline's repeats excuses no larger share of the new ones.
fn more_failed_repeats(old: &[&Record], new: &[&Record]) -> Option<Finding> {
    let grown_share = |change: Change, word: &str, is_failure: fn(Ending) -> bool| {
        let count = |repeats: &[&Record]| {
            repeats
                .iter()
                .filter(|record| is_failure(Ending::of(record)))
                .count()
        };
        let shown = |repeats: &[&Record]| format!("{} of {} {word}", count(repeats), repeats.len());
        let has_grown = count(old) > 0 && count(new) * old.len() > count(old) * new.len();
        has_grown.then(|| change.finding(shown(old), shown(new)))
    };
    grown_share(Change::LostSolve, "unsolved", |ending| {
        ending != Ending::Solved
    })
    .or_else(|| grown_share(Change::NewFailure, "failed", |ending| !ending.has_answer()))
    .or_else(|| {
        grown_share(Change::NewFailure, "crashed", |ending| {
            ending == Ending::Crashed
        })
    })
}
