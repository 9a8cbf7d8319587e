//! What Slurm says of a campaign's tasks, and the wait for them.
//!
//! A campaign's job is known by the path of its script. So nothing has to be stored about it, which
//! a full disk or a kill could prevent.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::common::words::counted;
use crate::common::{Result, ensure, invalid};
use crate::harness::bench::Bench;

/// The pause between two questions is the time waited so far divided by this, within the two bounds
/// below. Slurm's manual asks scripts not to call `squeue` in a tight loop.
const WAITED_PER_PAUSE: u32 = 10;
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// During a pause, the cancellation is looked at this often.
const CANCELLATION_INTERVAL: Duration = Duration::from_millis(100);
/// A busy controller leaves some questions unanswered. After this many in a row the wait ends.
const MOST_UNANSWERED: u32 = 10;

/// The tasks of one script that have not ended.
#[derive(Debug, Default, PartialEq)]
pub(super) struct QueuedTasks {
    /// The ids of their arrays.
    jobs: BTreeSet<String>,
    running: usize,
    pending: usize,
    /// Why they are pending, in Slurm's words.
    reasons: BTreeSet<String>,
}

impl QueuedTasks {
    /// `sbatch_words` may name the cluster that has them.
    pub fn of(script: &Path, sbatch_words: &[String]) -> Result<Self> {
        let mut squeue = Command::new("squeue");
        squeue.args([
            "--me",
            "--all",
            "--array",
            "--noheader",
            "--format=%F|%T|%r|%o",
        ]);
        squeue.args(cluster_option(sbatch_words));
        // These variables would filter the answer.
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("SQUEUE_") {
                squeue.env_remove(name);
            }
        }
        Ok(Self::parse(
            &reply_of(&mut squeue)?,
            &script.to_string_lossy(),
        ))
    }

    fn parse(listing: &str, script: &str) -> Self {
        let mut tasks = Self::default();
        for line in listing.lines() {
            let fields: Vec<&str> = line.splitn(4, '|').collect();
            let [job, state, reason, command] = fields[..] else {
                continue;
            };
            if command.trim_end() != script {
                continue;
            }
            tasks.jobs.insert(job.to_owned());
            if state == "PENDING" {
                tasks.pending += 1;
                tasks.reasons.insert(reason.to_owned());
            } else {
                tasks.running += 1;
            }
        }
        tasks.reasons.remove("None");
        tasks
    }

    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    /// The ids, as `scancel` takes them.
    pub fn job_ids(&self) -> String {
        Vec::from_iter(self.jobs.iter().cloned()).join(" ")
    }

    fn description(&self) -> String {
        let mut text = format!(
            "Slurm job {}: {} running, {} pending",
            self.job_ids(),
            counted(self.running, "task"),
            self.pending
        );
        if !self.reasons.is_empty() {
            let reasons = Vec::from_iter(self.reasons.iter().cloned());
            text += &format!(" ({})", reasons.join(", "));
        }
        text + "."
    }
}

/// The words that send a job to another cluster, which `squeue` takes too.
fn cluster_option(sbatch_words: &[String]) -> &[String] {
    for (place, word) in sbatch_words.iter().enumerate() {
        if word.starts_with("-M")
            || word.starts_with("--cluster=")
            || word.starts_with("--clusters")
        {
            let has_value = word != "-M" && word != "--clusters";
            let end = if has_value { place + 1 } else { place + 2 };
            return &sbatch_words[place..end.min(sbatch_words.len())];
        }
    }
    &[]
}

/// Waits until the script has no task left, and tells of each change.
pub(super) fn wait_for_tasks(script: &Path, sbatch_words: &[String], bench: &Bench) -> Result<()> {
    let begun = Instant::now();
    let mut last_told = QueuedTasks::default();
    let mut unanswered = 0;
    loop {
        match QueuedTasks::of(script, sbatch_words) {
            Ok(tasks) if tasks.is_empty() => return Ok(()),
            Ok(tasks) => {
                unanswered = 0;
                if tasks != last_told {
                    bench.observer().remark(&tasks.description());
                    last_told = tasks;
                }
            }
            Err(error) => {
                unanswered += 1;
                ensure!(
                    unanswered < MOST_UNANSWERED,
                    "{error}; the job goes on, and the same command waits for it again"
                );
            }
        }
        let pause = (begun.elapsed() / WAITED_PER_PAUSE).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        let next_question = Instant::now() + pause;
        while Instant::now() < next_question {
            bench.cancellation().check()?;
            std::thread::sleep(CANCELLATION_INTERVAL);
        }
    }
}

/// The most tasks in an array whose indices start at 1; `None` if Slurm does not say.
pub(super) fn longest_array() -> Option<u64> {
    let configuration = reply_of(Command::new("scontrol").args(["show", "config"])).ok()?;
    longest_array_in(&configuration)
}

fn longest_array_in(configuration: &str) -> Option<u64> {
    let number_after = |key: &str| {
        let (_, rest) = configuration.split_once(key)?;
        let value = rest.trim_start_matches([' ', '=']);
        let digits = value
            .split(|letter: char| !letter.is_ascii_digit())
            .next()?;
        digits.parse::<u64>().ok()
    };
    // The largest index is one less than MaxArraySize.
    let by_index = number_after("MaxArraySize")?.saturating_sub(1);
    Some(by_index.min(number_after("max_array_tasks").unwrap_or(u64::MAX)))
}

/// What one of Slurm's commands prints. Fails if the command does.
pub(super) fn reply_of(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let reply = command.stdin(Stdio::null()).output().map_err(|error| {
        invalid!("cannot run {name} ({error}); use --slurm on a cluster's login node")
    })?;
    let complaint = String::from_utf8_lossy(&reply.stderr);
    ensure!(
        reply.status.success(),
        "{name} failed: {}",
        complaint.trim()
    );
    Ok(String::from_utf8_lossy(&reply.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_tasks_of_the_campaigns_own_script_count() {
        let listing = "7|RUNNING|None|/a|b/job.sh\n7|PENDING|Priority|/a|b/job.sh\n\
            7|PENDING|None|/a|b/job.sh\n8|RUNNING|None|/other/job.sh\n";
        let tasks = QueuedTasks::parse(listing, "/a|b/job.sh");
        assert_eq!(
            tasks.description(),
            "Slurm job 7: 1 task running, 2 pending (Priority)."
        );
        assert!(QueuedTasks::parse(listing, "/job.sh").is_empty());
    }

    #[test]
    fn the_queue_of_the_cluster_that_the_options_name_is_watched() {
        let found = |line: &str| cluster_option(&shlex::split(line).unwrap()).join(" ");
        assert_eq!(found("--mem=1G -M far --quiet"), "-M far");
        assert_eq!(found("--clusters=far,near --quiet"), "--clusters=far,near");
        assert_eq!(found("--mem=1G"), "");
    }

    #[test]
    fn an_array_is_as_long_as_both_of_slurms_limits_allow() {
        let size = "MaxArraySize            = 1001\n";
        assert_eq!(longest_array_in(size), Some(1000));
        let both = format!("{size}SchedulerParameters = defer,max_array_tasks=50,bf_continue\n");
        assert_eq!(longest_array_in(&both), Some(50));
        assert_eq!(longest_array_in("MaxArraySize = 0"), Some(0));
        assert_eq!(longest_array_in(""), None);
    }
}
