//! Runs a campaign's shards as a Slurm job array.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::common::{Result, atomic, ensure, invalid};

/// Submits this program with `words` and `--shard`, once for each shard, and waits for them all. The
/// nodes must see this program, the working folder and `folder` under the same paths.
pub(crate) fn submit_and_wait(
    words: &[String],
    shards: u64,
    options: &[String],
    folder: &Path,
) -> Result<()> {
    let program = std::env::current_exe()
        .map_err(|error| invalid!("cannot find this program's file: {error}"))?;
    let program = program.to_string_lossy();
    let command =
        shlex::try_join(std::iter::once(&*program).chain(words.iter().map(String::as_str)))
            .map_err(|error| invalid!("cannot quote the command: {error}"))?;
    let logs = folder.join("slurm");
    atomic::create_folder(&logs)?;
    let script = logs.join("job.sh");
    atomic::write(
        &script,
        format!(
            "#!/bin/sh\nexec {command} --no-report --shard \"$SLURM_ARRAY_TASK_ID/{shards}\"\n"
        )
        .as_bytes(),
    )?;
    // In a file pattern, Slurm reads a doubled per cent sign as a plain one.
    let output = format!(
        "--output={}/%A-%a.log",
        logs.to_string_lossy().replace('%', "%%")
    );
    let mut sbatch = Command::new("sbatch");
    sbatch
        .args([
            "--wait",
            "--job-name=conebench",
            &format!("--array=1-{shards}"),
            &output,
        ])
        .args(options)
        .arg(Path::new(".").join(&script));
    let reply = sbatch.stdin(Stdio::null()).output().map_err(|error| {
        invalid!("cannot run sbatch ({error}); use --slurm on a cluster's login node")
    })?;
    let complaint = String::from_utf8_lossy(&reply.stderr);
    // A failed task also fails sbatch, but then the merge tells what is missing.
    ensure!(
        !reply.stdout.is_empty(),
        "sbatch refused the job: {}",
        complaint.trim()
    );
    Ok(())
}
