//! Compares the times of repeated runs, solved or not.

use super::ending::Ending;
use super::finding::{Change, Finding};
use crate::common::words::{counted, duration};
use crate::common::{Result, ensure};
use crate::harness::results::{Provenance, Record};

/// A spread needs at least this many repeats.
pub(super) const FEWEST_REPEATS: usize = 3;

pub(super) fn check_same_machine(old: &Provenance, new: &Provenance) -> Result<()> {
    let is_same = old.processor == new.processor
        && old.simd == new.simd
        && old.system == new.system
        && old.threads == new.threads
        && old.device == new.device
        && old.release_build == new.release_build
        && old.jobs == new.jobs;
    ensure!(
        is_same,
        "times from different machines or set-ups cannot be compared; drop --time, or remake the baseline here"
    );
    Ok(())
}

/// The times of an entry's repeats.
struct Spread {
    fastest: f64,
    /// The slower of two.
    median: f64,
    slowest: f64,
}

impl Spread {
    /// With `iterations`, each time is that of the set-up and so many of its run's iterations.
    fn of(repeats: &[&Record], iterations: Option<u64>) -> Self {
        let mut times = Vec::new();
        for run in repeats.iter().map(|record| &record.run) {
            let share = iterations.map_or(1.0, |count| count as f64 / run.iterations as f64);
            times.push(run.setup_seconds + share * (run.seconds - run.setup_seconds));
        }
        times.sort_by(f64::total_cmp);
        Self {
            fastest: times[0],
            median: times[times.len() / 2],
            slowest: times[times.len() - 1],
        }
    }

    fn is_slower_than(&self, other: &Self, threshold: f64) -> bool {
        self.median > (1.0 + threshold) * other.median && self.fastest > other.slowest
    }

    fn shown(&self, iterations: Option<u64>) -> String {
        let [median, fastest, slowest] = [self.median, self.fastest, self.slowest].map(duration);
        let work = iterations.map_or(String::new(), |count| {
            format!(" for {}", counted(count as usize, "iteration"))
        });
        format!("{median} [{fastest}, {slowest}]{work}")
    }
}

/// Runs that end by themselves are compared by their whole time. Where a limit cut one, they are compared
/// by the time of as many iterations as the shortest took.
pub(super) fn changed_time(old: &[&Record], new: &[&Record], threshold: f64) -> Option<Finding> {
    let old = &timed_repeats(old);
    let new = &timed_repeats(new);
    let all = || old.iter().chain(new);
    let endings: Vec<Ending> = all().map(|record| Ending::of(record)).collect();
    let all_end = |wanted: Ending| endings.iter().all(|&ending| ending == wanted);
    if !endings.iter().all(|ending| ending.has_answer())
        && !all_end(Ending::Ray)
        && !all_end(Ending::Diverged)
    {
        // A crash or a refusal has no time of its own, and a change of ending has its own finding.
        return None;
    }
    let fewest = all().map(|record| record.run.iterations).min()?;
    if fewest == 0 && endings.contains(&Ending::CutByTime) {
        // Such a time is only the limit's.
        return None;
    }
    if all().any(|record| how_timed(record) != how_timed(old[0])) {
        return Some(Change::OtherTiming.finding(how_timed(old[0]), how_timed(new[0])));
    }
    let iterations = (fewest > 0 && endings.iter().any(|ending| ending.is_cut())).then_some(fewest);
    let before = Spread::of(old, iterations);
    let after = Spread::of(new, iterations);
    let change = if after.is_slower_than(&before, threshold) {
        Change::Slower
    } else if before.is_slower_than(&after, threshold) {
        Change::Faster
    } else {
        return None;
    };
    Some(change.finding(before.shown(iterations), after.shown(iterations)))
}

/// The repeats that have an answer, or all of them if none has.
fn timed_repeats<'a>(repeats: &[&'a Record]) -> Vec<&'a Record> {
    let mut answered = repeats.to_vec();
    answered.retain(|record| Ending::of(record).has_answer());
    if answered.is_empty() {
        repeats.to_vec()
    } else {
        answered
    }
}

fn how_timed(record: &Record) -> String {
    format!(
        "{}{}",
        counted(record.run.threads, "thread"),
        record.run.label_warning()
    )
}
