//! Runs a campaign's shards as a Slurm job array.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::common::{Result, atomic, ensure, invalid};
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

impl JobArray<'_> {
    /// Submits the tasks, and waits for them all.
    pub fn submit_and_wait(&self, campaign_folder: &Path) -> Result<()> {
        let logs = log_folder(campaign_folder);
        atomic::create_folder(&logs)?;
        let script = logs.join("job.sh");
        atomic::write(&script, self.script()?.as_bytes())?;
        // In a file pattern, Slurm reads a doubled per cent sign as a plain one.
        let log_pattern = logs.to_string_lossy().replace('%', "%%");
        let reply = Command::new("sbatch")
            .args(["--wait", "--job-name=conebench"])
            .arg(format!("--array=1-{}", self.shards))
            .arg(format!("--output={log_pattern}/%A-%a.log"))
            .arg(format!("--cpus-per-task={}", self.cpus_per_task))
            .args(self.sbatch_words)
            .arg(Path::new(".").join(&script))
            .stdin(Stdio::null())
            .output()
            .map_err(|error| {
                invalid!("cannot run sbatch ({error}); use --slurm on a cluster's login node")
            })?;
        // A failed task also fails sbatch, but then the merge tells what is missing.
        let was_submitted = !reply.stdout.is_empty();
        let complaint = String::from_utf8_lossy(&reply.stderr);
        ensure!(
            was_submitted,
            "sbatch refused the job: {}",
            complaint.trim()
        );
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

/// The words as a shell reads them back.
pub(crate) fn quoted<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<String> {
    shlex::try_join(words).map_err(|error| invalid!("cannot quote the command: {error}"))
}
