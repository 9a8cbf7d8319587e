//! Compares the times of repeated runs, solved or not.

use super::ending::Ending;
use super::finding::{Change, Finding};
use crate::common::words::{counted, duration};
use crate::common::{Result, ensure};
use crate::harness::results::{Provenance, Record};

/// A median and a range need at least this many repeats.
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
        "times from different machines or set-ups cannot be compared; drop --time, or remake the \
         baseline here"
    );
    Ok(())
}

/// Which part of a run is timed.
#[derive(Clone, Copy)]
enum TimedPart {
    Whole,
    /// The set-up and this many iterations, each taken to cost the run's mean.
    Iterations(u64),
}

/// The times of a run's repeats, in seconds.
struct TimeSpread {
    part: TimedPart,
    fastest: f64,
    /// The slower of two.
    median: f64,
    slowest: f64,
}

impl TimeSpread {
    fn of(repeats: &[&Record], part: TimedPart) -> Self {
        let mut times = Vec::new();
        for record in repeats {
            let run = &record.run;
            let share = match part {
                TimedPart::Whole => 1.0,
                TimedPart::Iterations(count) => count as f64 / run.iterations as f64,
            };
            times.push(run.setup_seconds + share * (run.seconds - run.setup_seconds));
        }
        times.sort_by(f64::total_cmp);
        Self {
            part,
            fastest: times[0],
            median: times[times.len() / 2],
            slowest: times[times.len() - 1],
        }
    }

    fn is_slower_than(&self, other: &Self, threshold: f64) -> bool {
        self.median > (1.0 + threshold) * other.median && self.fastest > other.slowest
    }
}

impl std::fmt::Display for TimeSpread {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let median = duration(self.median);
        let fastest = duration(self.fastest);
        let slowest = duration(self.slowest);
        write!(formatter, "{median} [{fastest}, {slowest}]")?;
        if let TimedPart::Iterations(count) = self.part {
            write!(formatter, " for {}", counted(count as usize, "iteration"))?;
        }
        Ok(())
    }
}

/// A finding if the new repeats are slower or faster than the old by more than `threshold`.
pub(super) fn changed_time(old: &[&Record], new: &[&Record], threshold: f64) -> Option<Finding> {
    let old = timed_repeats(old);
    let new = timed_repeats(new);
    let all = [old.as_slice(), new.as_slice()].concat();
    let part = comparable_part(&all)?;
    let old_timing = how_timed(old[0]);
    if all.iter().any(|record| how_timed(record) != old_timing) {
        return Some(Change::OtherTiming.finding(old_timing, how_timed(new[0])));
    }
    let before = TimeSpread::of(&old, part);
    let after = TimeSpread::of(&new, part);
    if after.is_slower_than(&before, threshold) {
        Some(Change::Slower.finding(before, after))
    } else if before.is_slower_than(&after, threshold) {
        Some(Change::Faster.finding(before, after))
    } else {
        None
    }
}

/// Runs that end by themselves are compared by their whole time. Where a limit cut one, they are
/// compared by the time of as many iterations as the shortest took. `None` if their times say
/// nothing.
fn comparable_part(repeats: &[&Record]) -> Option<TimedPart> {
    let endings: Vec<Ending> = repeats.iter().map(|record| Ending::of(record)).collect();
    let all_end_as = |wanted: Ending| endings.iter().all(|&ending| ending == wanted);
    let all_have_answers = endings.iter().all(|ending| ending.has_answer());
    if !all_have_answers && !all_end_as(Ending::Ray) && !all_end_as(Ending::Diverged) {
        // A crash or a refusal has no time of its own, and a change of ending has its own finding.
        return None;
    }
    let fewest = repeats.iter().map(|record| record.run.iterations).min()?;
    if fewest == 0 && endings.contains(&Ending::CutByTime) {
        // Such a time is only the limit's.
        return None;
    }
    if fewest > 0 && endings.iter().any(|ending| ending.is_cut()) {
        Some(TimedPart::Iterations(fewest))
    } else {
        Some(TimedPart::Whole)
    }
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

/// The run's threads and whose clock timed it, in words.
fn how_timed(record: &Record) -> String {
    let threads = counted(record.run.threads, "thread");
    let mut words = format!("{threads}{}", record.run.label_warning());
    if let Some(batch) = record.run.batch {
        words += &format!(" of {}", counted(batch.problems, "problem"));
    }
    words
}
