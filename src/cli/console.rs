//! Results go to stdout; progress, warnings and errors go to stderr.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressStyle};

use crate::common::text::{readable_json, unreadable};
use crate::common::{Error, Result, invalid};
use crate::harness::Observer;

const BAR_TEMPLATE: &str = "[{bar:28}] {pos}/{len} {elapsed} {wide_msg}";

/// Lines of a name and a value. One whose value is empty is not printed.
pub(super) type Facts = Vec<(&'static str, String)>;

/// How a command ended, as its exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
}

impl Exit {
    pub fn done_if(success: bool) -> Self {
        if success { Self::Done } else { Self::Failed }
    }
}

/// The terminal, as a command's printer and as the observer of its work.
pub(super) struct Console {
    /// It draws only on a terminal, and only once it has a length.
    bar: ProgressBar,
    /// A refused input makes the exit status 2, although the command goes on.
    has_skipped_input: AtomicBool,
    is_quiet: AtomicBool,
}

impl Console {
    pub fn new() -> Self {
        let bar = ProgressBar::no_length();
        if let Ok(style) = ProgressStyle::with_template(BAR_TEMPLATE) {
            bar.set_style(style.progress_chars("=> "));
        }
        Self {
            bar,
            has_skipped_input: AtomicBool::new(false),
            is_quiet: AtomicBool::new(false),
        }
    }

    /// From now on, progress and remarks are not shown.
    pub fn keep_quiet(&self) {
        self.is_quiet.store(true, Ordering::Relaxed);
    }

    /// Writes results. The work is over by then, so the progress bar goes.
    pub fn print(&self, text: &str) -> Result<()> {
        self.print_from(text.as_bytes())
    }

    /// Writes a file of results without holding it in memory, since a campaign's may be large.
    pub fn print_file(&self, path: &Path) -> Result<()> {
        let file = File::open(path).map_err(|error| unreadable(error).in_file(path))?;
        self.print_from(file)
    }

    fn print_from(&self, mut source: impl Read) -> Result<()> {
        self.clear_bar();
        let unprinted = |error| invalid!("cannot print the result: {error}");
        let mut out = std::io::stdout().lock();
        std::io::copy(&mut source, &mut out).map_err(unprinted)?;
        out.flush().map_err(unprinted)
    }

    pub fn print_json(&self, value: &impl serde::Serialize) -> Result<()> {
        self.print(&readable_json(value)?)
    }

    /// Prints [`Facts`] with their values aligned.
    pub fn print_facts(&self, facts: &[(&str, String)]) -> Result<()> {
        let name_lengths = facts.iter().map(|(name, _)| name.chars().count());
        let width = name_lengths.max().unwrap_or(0);
        let mut text = String::new();
        for (name, value) in facts {
            if !value.is_empty() {
                text += &format!("{name:<width$}  {}\n", one_line(value));
            }
        }
        self.print(&text)
    }

    /// Says on stderr what a reader of the result should know.
    pub fn note_all(&self, remarks: &[String]) {
        for remark in remarks {
            self.remark(&format!("note: {}", one_line(remark)));
        }
    }

    /// Prints the command's error, if it has one, and gives its exit status.
    pub fn finish(&self, result: Result<Exit>) -> Exit {
        self.clear_bar();
        match result {
            Ok(_) if self.has_skipped_input.load(Ordering::Relaxed) => Exit::BadInput,
            Ok(exit) => exit,
            Err(error) => {
                self.print_error(&error);
                Exit::BadInput
            }
        }
    }

    fn print_error(&self, error: &Error) {
        self.write_line(&format!("error: {}", one_line(&error.to_string())));
    }

    fn write_line(&self, text: &str) {
        // If stderr is closed too, there is nowhere left to complain.
        let write = || _ = writeln!(std::io::stderr(), "{text}");
        if self.has_bar() {
            self.bar.suspend(write);
        } else {
            write();
        }
    }

    fn has_bar(&self) -> bool {
        self.bar.length().is_some()
    }

    fn clear_bar(&self) {
        if self.has_bar() {
            self.bar.finish_and_clear();
        }
    }
}

impl Observer for Console {
    fn progress(&self, done: u64, total: u64, next: &str) {
        if self.is_quiet.load(Ordering::Relaxed) {
            return;
        }
        if self.bar.length() != Some(total) {
            self.bar.set_length(total);
        }
        self.bar.set_position(done);
        self.bar.set_message(one_line(next));
    }

    fn remark(&self, text: &str) {
        if !self.is_quiet.load(Ordering::Relaxed) {
            self.write_line(text);
        }
    }

    fn warn(&self, message: &str) {
        self.write_line(&format!("warning: {}", one_line(message)));
    }

    fn skip(&self, error: &Error) {
        self.has_skipped_input.store(true, Ordering::Relaxed);
        self.print_error(error);
    }
}

/// File names and titles may hold line breaks and terminal escapes.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
