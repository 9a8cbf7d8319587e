//! Runs a campaign's shards as a Slurm job array.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::queue::{QueuedTasks, longest_array, reply_of, wait_for_tasks};
use crate::common::words::counted;
use crate::common::{Error, Result, atomic, ensure, invalid};
use crate::harness::bench::Bench;
use crate::harness::program::Program;

/// What a suite says about Slurm.
#[derive(Default)]
pub(crate) struct SlurmOptions {
    pub shards: Option<u64>,
    /// More words for `sbatch`.
    pub sbatch_words: Vec<String>,
}

/// One task for each shard. The nodes must see the program, the working folder and the campaign's
/// folder under the same paths.
pub(crate) struct JobArray<'a> {
    pub program: &'a Program,
    /// The arguments of its command `run`, without `--shard`.
    pub arguments: Vec<String>,
    pub shards: u64,
    pub cpus_per_task: usize,
    pub sbatch_words: &'a [String],
}

/// Where the script and the tasks' logs go.
pub(crate) fn log_folder(campaign_folder: &Path) -> PathBuf {
    campaign_folder.join("slurm")
}

/// As many of the wanted shards as one array of this cluster may have.
pub(crate) fn allowed_shards(wanted: u64, bench: &Bench) -> Result<u64> {
    let longest = longest_array().unwrap_or(wanted);
    ensure!(
        longest > 0,
        "this cluster's MaxArraySize allows no job array; submit `run --shard I/N` as plain jobs"
    );
    if longest < wanted {
        bench.observer().remark(&format!(
            "This cluster's arrays have at most {}, so there are that many shards, not {wanted}.",
            counted(longest as usize, "task")
        ));
    }
    Ok(wanted.min(longest))
}

impl JobArray<'_> {
    /// Waits for the tasks that an earlier command left in the queue. Then submits the shards that
    /// `unfinished_shards` lists, counted from 1, and waits for those. That function is told
    /// whether this very array has just run.
    pub fn complete(
        &self,
        campaign_folder: &Path,
        bench: &Bench,
        unfinished_shards: impl Fn(bool) -> Result<Vec<u64>>,
    ) -> Result<()> {
        let logs = log_folder(campaign_folder);
        atomic::create_folder(&logs)?;
        let logs = logs
            .canonicalize()
            .map_err(|error| Error::file(&logs, error))?;
        let script_path = logs.join("job.sh");
        let script = self.script()?;
        let mut has_just_run = false;
        loop {
            let lock = lock_submissions(&logs);
            let queued = QueuedTasks::of(&script_path, self.sbatch_words)?;
            if queued.is_empty() {
                let shards = unfinished_shards(has_just_run)?;
                if shards.is_empty() {
                    return Ok(());
                }
                atomic::write(&script_path, script.as_bytes())?;
                self.submit(&script_path, &logs, &shards, bench)?;
                drop(lock);
                return wait_for_tasks(&script_path, self.sbatch_words, bench);
            }
            drop(lock);
            bench.observer().remark(&format!(
                "Slurm job {} is still at work on this campaign. Waiting for it.",
                queued.job_ids()
            ));
            has_just_run = std::fs::read_to_string(&script_path).is_ok_and(|text| text == script);
            wait_for_tasks(&script_path, self.sbatch_words, bench)?;
        }
    }

    fn submit(&self, script: &Path, logs: &Path, shards: &[u64], bench: &Bench) -> Result<()> {
        // In a file pattern, Slurm reads a doubled per cent sign as a plain one.
        let log_pattern = logs.to_string_lossy().replace('%', "%%");
        let mut sbatch = Command::new("sbatch");
        sbatch
            .args(["--parsable", "--job-name=conebench"])
            .arg(format!("--array={}", index_ranges(shards)))
            .arg(format!("--output={log_pattern}/%A-%a.log"))
            .arg(format!("--cpus-per-task={}", self.cpus_per_task))
            .args(self.sbatch_words)
            .arg(script);
        let reply = reply_of(&mut sbatch)?;
        // It prints `ID` or `ID;CLUSTER`, but nothing with --quiet.
        let mut job = reply
            .trim()
            .split(';')
            .next()
            .unwrap_or_default()
            .to_owned();
        if job.is_empty() {
            job = QueuedTasks::of(script, self.sbatch_words)?.job_ids();
        }
        bench.observer().remark(&format!(
            "Submitted Slurm job {job} with {}. If this command is interrupted the job goes on, \
             and the same command waits for it again. `scancel {job}` ends it.",
            counted(shards.len(), "task")
        ));
        Ok(())
    }

    fn script(&self) -> Result<String> {
        let mut words = vec![self.program.executable.to_string_lossy()];
        for argument in &self.program.arguments {
            words.push(argument.to_string_lossy());
        }
        let program = quoted(words.iter().map(AsRef::as_ref))?;
        let shard = format!("\"$SLURM_ARRAY_TASK_ID/{}\"", self.shards);
        let arguments = quoted(self.arguments.iter().map(String::as_str))?;
        Ok(format!(
            "#!/bin/sh\nexec {program} run --shard {shard} {arguments}\n"
        ))
    }
}

/// Keeps two commands from both finding the queue empty. `None` where the file system has no locks,
/// as on some clusters.
fn lock_submissions(logs: &Path) -> Option<File> {
    let file = File::create(logs.join(".lock")).ok()?;
    file.lock().ok()?;
    Some(file)
}

/// Rising indices as `sbatch --array` takes them, such as `1-3,7`.
fn index_ranges(indices: &[u64]) -> String {
    let mut ranges = Vec::new();
    for run in indices.chunk_by(|a, b| a + 1 == *b) {
        ranges.push(match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
    }
    ranges.join(",")
}

/// The words as a shell reads them back.
pub(crate) fn quoted<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<String> {
    shlex::try_join(words).map_err(|error| invalid!("cannot quote the command: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_indices_make_a_range() {
        assert_eq!(index_ranges(&[1, 2, 3, 7, 9, 10]), "1-3,7,9-10");
    }
}
