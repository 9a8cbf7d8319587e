//! The judge in `../shared`, which shares no code with this crate.

use std::process::Command;

use serde_json::Value;

use super::{Output, TestDir, project_file, shared};

/// Each answer names the `files` that hold its problem, the saved `answer`, and what was `printed`.
pub fn assert_second_opinion_agrees(dir: &TestDir, answers: Vec<Value>) {
    dir.write("answers.json", Value::from(answers).to_string());
    let mut judge = Command::new("python3");
    judge.arg(project_file("tests/second_opinion.py"));
    judge.arg(dir.path("answers.json"));
    judge.env("PYTHONPATH", shared("tools"));
    judge.env("PYTHONDONTWRITEBYTECODE", "1");
    Output::of(&mut judge).assert_status(0);
}
