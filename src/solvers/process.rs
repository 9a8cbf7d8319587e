//! A child process that leaves nothing behind.

use std::io;
use std::process::{Child, Command, Stdio};

/// The child and all that it starts end when this is dropped, and also when this process is killed.
pub(crate) struct Supervised {
    pub child: Child,
    /// It leads the child's process group and kills that group when its input closes. The operating
    /// system closes the pipe however this process ends. No text of the user's reaches this shell.
    guard: Option<Child>,
}

impl Supervised {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut guard = guard_of(command);
        command
            .spawn()
            .inspect_err(|_| release(&mut guard))
            .map(|child| Self { child, guard })
    }
}

#[cfg(unix)]
fn guard_of(command: &mut Command) -> Option<Child> {
    use std::os::unix::process::CommandExt;

    let mut guard = Command::new("/bin/sh");
    guard
        .args(["-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    guard
        .process_group(0)
        .spawn()
        .ok()
        .inspect(|guard| _ = command.process_group(guard.id() as i32))
}

#[cfg(not(unix))]
fn guard_of(_: &mut Command) -> Option<Child> {
    None
}

/// Waiting closes the guard's input first.
fn release(guard: &mut Option<Child>) {
    _ = guard.take().map(|mut guard| guard.wait());
}

impl Drop for Supervised {
    fn drop(&mut self) {
        release(&mut self.guard);
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The end of what a process wrote to a file.
pub(crate) fn tail(mut file: &std::fs::File) -> String {
    use io::{Read, Seek};

    const KEPT_BYTES: u64 = 4000;
    let mut bytes = Vec::new();
    let start = file
        .metadata()
        .map_or(0, |metadata| metadata.len().saturating_sub(KEPT_BYTES));
    _ = file
        .seek(io::SeekFrom::Start(start))
        .and_then(|_| file.take(KEPT_BYTES).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).trim().to_owned()
}
