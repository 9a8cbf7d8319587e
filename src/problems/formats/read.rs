//! Reads a problem or an answer from a file of any format.

use std::path::Path;

use super::content::{Content, check_fetched};
use super::list::NumberList;
use super::problem_file::ProblemFile;
use super::solution::Solution;
use super::{dat, fclib, json, market};
use crate::common::{Result, ensure, invalid, limits};

impl ProblemFile {
    /// Reads FCLIB HDF5, Siconos `.dat` or JSON. The content decides which, not the name.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = match Content::of(path)? {
            Content::Hdf5 => fclib::read(path),
            Content::Text(text) => Self::parse(&text),
        };
        file.map_err(|error| error.in_file(path))
    }

    /// Parses JSON or Siconos `.dat` text.
    pub fn parse(text: &str) -> Result<Self> {
        check_fetched(text)?;
        ensure!(
            !market::has_banner(text),
            "a Matrix Market file holds only N; make a problem with `conebench convert N.mtx \
             problem.hdf5 --r r.txt --mu 0.5`"
        );
        ensure!(
            !text.trim().is_empty(),
            "the file is empty; expected FCLIB HDF5, Siconos .dat or JSON"
        );
        limits::check_numbers(text, 1)?;
        let mut file = if text.trim_start().starts_with(['{', '[']) {
            json::parse(text)?
        } else {
            dat::parse(text)?
        };
        file.warn_of_undecoded_words();
        Ok(file)
    }
}

impl Solution {
    /// Reads JSON with an `impulses` list, plain numbers, or the solution stored in a problem file.
    /// A table may have a contact in each row or in each column; [`Self::fit_to`] settles which.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        read_answer(path.as_ref(), stored_solution)
    }

    /// As [`Self::read`], but a problem file whose solution is missing or all zero gives its first
    /// guess.
    pub fn read_guess(path: impl AsRef<Path>) -> Result<Self> {
        read_answer(path.as_ref(), stored_guess)
    }
}

/// Picks the answer from a file that turns out to hold a whole problem.
type AnswerPicker = fn(ProblemFile) -> Result<Solution>;

fn read_answer(path: &Path, take_from: AnswerPicker) -> Result<Solution> {
    let answer = match Content::of(path)? {
        Content::Hdf5 => fclib::read(path).and_then(take_from),
        Content::Text(text) => answer_in_text(&text, take_from),
    };
    answer.map_err(|error| error.in_file(path))
}

/// A text that is neither an answer nor a problem gets the error of an answer.
fn answer_in_text(text: &str, take_from: AnswerPicker) -> Result<Solution> {
    let answer = parse_answer(text);
    if answer.is_err()
        && let Ok(file) = json::parse(text)
    {
        return take_from(file);
    }
    answer
}

/// A text that holds an answer and no problem.
fn parse_answer(text: &str) -> Result<Solution> {
    let start = text.trim_start();
    if start.starts_with('{') {
        return Solution::from_json_object(text);
    }
    if start.starts_with('[') {
        return Solution::from_json_list(text);
    }
    ensure!(
        !market::has_banner(text),
        "is a Matrix Market file; write the impulses as plain numbers"
    );
    let list = NumberList::parse(text)?;
    Ok(Solution::from_table(list.table, None))
}

fn stored_solution(file: ProblemFile) -> Result<Solution> {
    if let Some(solution) = file.solution {
        return Ok(solution);
    }
    // A solution that could not be read has left its cause among the warnings.
    let causes: String = file
        .warnings
        .iter()
        .map(|warning| format!(" ({warning})"))
        .collect();
    Err(invalid!(
        "holds a problem but no solution{causes}; make one with `conebench solve --save`"
    ))
}

fn stored_guess(mut file: ProblemFile) -> Result<Solution> {
    let is_blank = match &file.solution {
        Some(solution) => solution.impulses.iter().all(|&value| value == 0.0),
        None => true,
    };
    if is_blank && !file.guesses.is_empty() {
        return Ok(Solution::new(file.guesses.remove(0), None));
    }
    stored_solution(file)
}
