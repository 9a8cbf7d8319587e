//! Matches each run of a baseline with its new one, and each new repeat with an old one.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::ending::Ending;
use super::finding::{Change, Finding, Thresholds, Verdict, overall};
use super::restate::restated;
use super::rules::differences;
use super::timing::{FEWEST_REPEATS, changed_time, check_same_machine};
use crate::common::{Result, ensure};
use crate::harness::report::groups::{RepeatedRun, SuccessCriterion, repeated_runs};
use crate::harness::results::{Record, Results};

/// One solver on one problem, before and after.
pub(crate) struct RunPair<'a> {
    pub problem: &'a str,
    pub label: &'a str,
    pub findings: Vec<Finding>,
    /// The baseline's repeat that the findings are about; `None` for a new run.
    pub old: Option<&'a Record>,
    /// The new repeat that they are about; `None` for a missing run.
    pub new: Option<Cow<'a, Record>>,
}

impl RunPair<'_> {
    pub fn verdict(&self) -> Verdict {
        overall(&self.findings)
    }

    /// The findings that fail the gate.
    pub fn failures(&self) -> impl Iterator<Item = &Finding> {
        self.findings
            .iter()
            .filter(|finding| finding.verdict.fails())
    }
}

/// Runs are matched by the problem's numbers and the solver's label.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct MatchKey<'a> {
    problem_hash: &'a str,
    label: &'a str,
}

impl<'a> MatchKey<'a> {
    fn of(run: &RepeatedRun<'a>) -> Self {
        let record = run.record();
        Self {
            problem_hash: &record.problem_hash,
            label: &record.run.label,
        }
    }
}

/// A pair for each run of the baseline, in its order, and then one for each run that it lacks.
pub(crate) fn pair_runs<'a>(
    baseline: &'a Results,
    current: &'a Results,
    thresholds: Thresholds,
) -> Result<Vec<RunPair<'a>>> {
    let old_runs = repeated_runs(&baseline.runs);
    let new_runs = repeated_runs(&current.runs);
    if thresholds.time.is_some() {
        check_same_machine(&baseline.provenance, &current.provenance)?;
        let mut all_runs = old_runs.iter().chain(&new_runs);
        ensure!(
            all_runs.all(|run| run.repeats.len() >= FEWEST_REPEATS),
            "--time needs a spread; make both results with --repeats {FEWEST_REPEATS} or more"
        );
    }
    let mut candidates: HashMap<MatchKey<'a>, Vec<&RepeatedRun<'a>>> = HashMap::new();
    for new in &new_runs {
        candidates.entry(MatchKey::of(new)).or_default().push(new);
    }
    let mut pairs = Vec::new();
    for old in &old_runs {
        let same_key = candidates.get(&MatchKey::of(old));
        match same_key.and_then(|runs| best_match(old, runs)) {
            Some(new) => pairs.push(compare_repeats(old, new, thresholds)),
            None => pairs.push(missing(old.record(), current)),
        }
    }
    let old_keys: HashSet<MatchKey<'a>> = old_runs.iter().map(MatchKey::of).collect();
    for new in &new_runs {
        if !old_keys.contains(&MatchKey::of(new)) {
            pairs.push(added(new.record()));
        }
    }
    Ok(pairs)
}

/// Two files can hold the same numbers. Their names then tell them apart, and next the criterion.
fn best_match<'r, 'a>(
    old: &RepeatedRun<'a>,
    candidates: &[&'r RepeatedRun<'a>],
) -> Option<&'r RepeatedRun<'a>> {
    candidates.iter().copied().max_by_key(|new| {
        let has_same_name = new.record().problem == old.record().problem;
        let has_same_criterion = SuccessCriterion::of(new.run()) == SuccessCriterion::of(old.run());
        (has_same_name, has_same_criterion)
    })
}

fn missing<'a>(old: &'a Record, current: &Results) -> RunPair<'a> {
    let is_altered =
        |new: &Record| new.problem == old.problem && new.problem_hash != old.problem_hash;
    let now = if current.runs.iter().any(is_altered) {
        "the problem's numbers have changed"
    } else {
        "none"
    };
    RunPair {
        problem: &old.problem,
        label: &old.run.label,
        findings: vec![Change::MissingRun.finding(old.run.status, now)],
        old: Some(old),
        new: None,
    }
}

fn added(new: &Record) -> RunPair<'_> {
    RunPair {
        problem: &new.problem,
        label: &new.run.label,
        findings: vec![Change::NewRun.finding("none", new.run.status)],
        old: None,
        new: Some(Cow::Borrowed(new)),
    }
}

/// The pair with the worst of the new repeats, and what the repeats show together.
fn compare_repeats<'a>(
    old: &RepeatedRun<'a>,
    new: &RepeatedRun<'a>,
    thresholds: Thresholds,
) -> RunPair<'a> {
    let measure = old.run().measure;
    let new_repeats: Vec<Cow<'a, Record>> = new
        .repeats
        .iter()
        .map(|record| restated(record, measure))
        .collect();
    let pairs = new_repeats
        .iter()
        .map(|record| nearest_pair(old, record, thresholds));
    let mut worst = pairs
        .min_by_key(RunPair::verdict)
        .expect("a run has a repeat");

    let new_repeats: Vec<&Record> = new_repeats.iter().map(Cow::as_ref).collect();
    if !worst.verdict().fails() {
        worst
            .findings
            .extend(more_failed_repeats(&old.repeats, &new_repeats));
    }
    if let Some(threshold) = thresholds.time {
        worst
            .findings
            .extend(changed_time(&old.repeats, &new_repeats, threshold));
    }
    worst
}

/// A new repeat against the baseline's repeat that it differs least from. Repeats differ only
/// through the clock or a solver's own randomness, so a run has regressed if it is worse than each
/// that it can be compared with.
fn nearest_pair<'a>(
    old: &RepeatedRun<'a>,
    new: &Cow<'a, Record>,
    thresholds: Thresholds,
) -> RunPair<'a> {
    let named = old.record();
    let mut pairs = Vec::new();
    for repeat in repeats_like(&old.repeats, new) {
        pairs.push(RunPair {
            problem: &named.problem,
            label: &named.run.label,
            findings: differences(repeat, new, thresholds),
            old: Some(repeat),
            new: Some(new.clone()),
        });
    }
    let nearest = pairs
        .into_iter()
        .min_by_key(|pair| distance(pair.verdict()));
    nearest.expect("a run has a repeat")
}

/// How far apart two runs with this verdict are, as a rank.
fn distance(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Unchanged | Verdict::Added => 0,
        Verdict::Improved => 1,
        Verdict::Regressed => 2,
        Verdict::Undecided => 3,
    }
}

/// The baseline's repeats that ended as this one did, or all of them if none has. So a repeat that
/// the clock cut short excuses no solved one.
fn repeats_like<'a>(old: &[&'a Record], new: &Record) -> Vec<&'a Record> {
    let mut alike = old.to_vec();
    alike.retain(|record| Ending::of(record) == Ending::of(new));
    if alike.is_empty() {
        old.to_vec()
    } else {
        alike
    }
}

/// A class of endings whose share of the repeats must not grow.
struct FailureClass {
    change: Change,
    word: &'static str,
    includes: fn(Ending) -> bool,
}

/// From the widest to the narrowest.
const FAILURE_CLASSES: [FailureClass; 3] = [
    FailureClass {
        change: Change::LostSolve,
        word: "unsolved",
        includes: |ending| ending != Ending::Solved,
    },
    FailureClass {
        change: Change::NewFailure,
        word: "failed",
        includes: |ending| !ending.has_answer(),
    },
    FailureClass {
        change: Change::NewFailure,
        word: "crashed",
        includes: |ending| ending == Ending::Crashed,
    },
];

impl FailureClass {
    fn count(&self, repeats: &[&Record]) -> usize {
        let endings = repeats.iter().map(|record| Ending::of(record));
        endings.filter(|&ending| (self.includes)(ending)).count()
    }
}

/// A failure in one of the baseline's repeats excuses no larger share of the new ones.
fn more_failed_repeats(old: &[&Record], new: &[&Record]) -> Option<Finding> {
    for class in &FAILURE_CLASSES {
        let old_failures = class.count(old);
        let new_failures = class.count(new);
        if old_failures > 0 && new_failures * old.len() > old_failures * new.len() {
            let before = format!("{old_failures} of {} {}", old.len(), class.word);
            let after = format!("{new_failures} of {} {}", new.len(), class.word);
            return Some(class.change.finding(before, after));
        }
    }
    None
}
