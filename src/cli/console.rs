//! Results go to stdout; progress, warnings and errors go to stderr.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressStyle};

use crate::common::text::readable_json;
use crate::common::{Error, Result, invalid};
use crate::harness::Observer;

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

pub(super) struct Console {
    /// It draws only on a terminal.
    bar: ProgressBar,
    skipped_input: AtomicBool,
}

impl Console {
    pub fn new() -> Self {
        let bar = ProgressBar::no_length();
        if let Ok(style) =
            ProgressStyle::with_template("[{bar:28}] {pos}/{len} {elapsed} {wide_msg}")
        {
            bar.set_style(style.progress_chars("=> "));
        }
        Self {
            bar,
            skipped_input: AtomicBool::new(false),
        }
    }

    /// Writes results. The work is over by then, so the progress bar goes.
    pub fn print(&self, text: &str) -> Result<()> {
        self.clear_bar();
        let mut out = std::io::stdout().lock();
        out.write_all(text.as_bytes())
            .and_then(|()| out.flush())
            .map_err(|error| invalid!("cannot print the result: {error}"))
    }

    pub fn print_json(&self, value: &impl serde::Serialize) -> Result<()> {
        self.print(&readable_json(value)?)
    }

    /// Prints lines of a name and a value.
    pub fn print_facts(&self, facts: &[(&str, String)]) -> Result<()> {
        let width = facts
            .iter()
            .map(|(name, _)| name.chars().count())
            .max()
            .unwrap_or(0);
        let lines = facts.iter().filter(|(_, value)| !value.is_empty());
        self.print(
            &lines
                .map(|(name, value)| format!("{name:<width$}  {}\n", one_line(value)))
                .collect::<String>(),
        )
    }

    fn clear_bar(&self) {
        if self.bar.length().is_some() {
            self.bar.finish_and_clear();
        }
    }

    pub fn finish(&self, result: Result<Exit>) -> Exit {
        self.clear_bar();
        if let Err(error) = &result {
            self.skip(error);
        }
        result
            .ok()
            .filter(|_| !self.skipped_input.load(Ordering::Relaxed))
            .unwrap_or(Exit::BadInput)
    }
}

/// File names and titles may hold line breaks and terminal escapes.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl Observer for Console {
    fn progress(&self, done: u64, total: u64, next: &str) {
        if self.bar.length() != Some(total) {
            self.bar.set_length(total);
        }
        self.bar.set_position(done);
        self.bar.set_message(one_line(next));
    }

    fn remark(&self, text: &str) {
        // If stderr is closed too, there is nowhere left to complain.
        let write = || drop(writeln!(std::io::stderr(), "{text}"));
        if self.bar.length().is_some() {
            self.bar.suspend(write)
        } else {
            write()
        }
    }

    fn warn(&self, message: &str) {
        self.remark(&format!("warning: {}", one_line(message)));
    }

    fn skip(&self, error: &Error) {
        self.skipped_input.store(true, Ordering::Relaxed);
        self.remark(&format!("error: {}", one_line(&error.to_string())));
    }
}
