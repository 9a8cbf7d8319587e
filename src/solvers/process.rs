//! A child process that leaves nothing behind.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Child, Command, ExitStatus};

/// Results keep this many bytes from the end of a log: enough for a traceback.
const KEPT_LOG_BYTES: u64 = 4000;

/// The child and all that it starts end when this is dropped, and also when this process is killed.
pub(crate) struct Supervised {
    pub child: Child,
    guard: Option<GroupGuard>,
}

impl Supervised {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let guard = GroupGuard::for_command(command);
        let child = command.spawn()?;
        Ok(Self { child, guard })
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        drop(self.guard.take());
        // These fail only if the child has gone already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A shell that leads the child's process group, and kills that group when its input closes. The
/// operating system closes the pipe however this process ends. No text of the user's reaches it.
struct GroupGuard {
    shell: Child,
}

impl GroupGuard {
    /// Starts the shell, and has `command` join its group. `None` if there is no shell.
    #[cfg(unix)]
    fn for_command(command: &mut Command) -> Option<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let shell = Command::new("/bin/sh")
            .args(["-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .ok()?;
        command.process_group(shell.id() as i32);
        Some(Self { shell })
    }

    /// Only Unix has process groups.
    #[cfg(not(unix))]
    fn for_command(_command: &mut Command) -> Option<Self> {
        None
    }
}

impl Drop for GroupGuard {
    /// Waiting closes the shell's input first.
    fn drop(&mut self) {
        _ = self.shell.wait();
    }
}

/// Whether a process ended by a signal that only others send: a user, a scheduler, or the system
/// when memory or disk runs out.
#[cfg(unix)]
pub(crate) fn was_killed(status: ExitStatus) -> bool {
    use std::os::unix::process::ExitStatusExt;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGTERM, SIGXCPU, SIGXFSZ};

    /// A shell whose command is killed exits with this plus the signal.
    const SHELL_SIGNAL_OFFSET: i32 = 128;

    let through_shell = status.code().map(|code| code - SHELL_SIGNAL_OFFSET);
    matches!(
        status.signal().or(through_shell),
        Some(SIGHUP | SIGINT | SIGKILL | SIGTERM | SIGXCPU | SIGXFSZ)
    )
}

/// Only Unix tells why a process ended.
#[cfg(not(unix))]
pub(crate) fn was_killed(_status: ExitStatus) -> bool {
    false
}

/// The end of what a process wrote to a file, as far as it can be read.
pub(crate) fn tail(mut file: &File) -> String {
    let length = file.metadata().map_or(0, |metadata| metadata.len());
    let start = length.saturating_sub(KEPT_LOG_BYTES);
    let mut bytes = Vec::new();
    if file.seek(SeekFrom::Start(start)).is_ok() {
        _ = file.take(KEPT_LOG_BYTES).read_to_end(&mut bytes);
    }
    String::from_utf8_lossy(&bytes).trim().to_owned()
}
