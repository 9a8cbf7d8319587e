//! A text word by word, with errors that name the line and what was being read.

use std::fmt::Display;
use std::str::SplitWhitespace;

use crate::common::text::{excerpt, line_number, real};
use crate::common::{Error, Result, ensure, invalid};

/// A place in a text of words. Each method's `what` names the thing being read, for its error.
///
/// The methods that read a list reserve nothing, so a false length costs no memory.
pub(super) struct Tokens<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Tokens<'a> {
    /// Starts at this byte of the text.
    pub fn new(text: &'a str, position: usize) -> Self {
        Self { text, position }
    }

    /// The bytes read so far.
    pub fn position(&self) -> usize {
        self.position
    }

    /// The words not yet read.
    pub fn rest(&self) -> SplitWhitespace<'a> {
        self.text[self.position..].split_whitespace()
    }

    /// The whole numbers that come next, at most `most` of them, without reading past them.
    pub fn peek_counts(&self, most: usize) -> Vec<usize> {
        let words = self.rest().take(most);
        words.map_while(|word| word.parse().ok()).collect()
    }

    /// Any word.
    pub fn word(&mut self, what: impl Display) -> Result<&'a str> {
        let rest = self.text[self.position..].trim_start();
        let length = rest.find(char::is_whitespace).unwrap_or(rest.len());
        self.position = self.text.len() - rest.len() + length;
        ensure!(
            length > 0,
            "the file ended while reading {what}; it is truncated, or its header claims too much"
        );
        Ok(&rest[..length])
    }

    /// Exactly this word.
    pub fn keyword(&mut self, keyword: &str, what: impl Display) -> Result<()> {
        let word = self.word(&what)?;
        if word != keyword {
            return Err(self.unexpected(word, &format!("`{keyword}`"), what));
        }
        Ok(())
    }

    /// A whole number from 0. CSparse prints a comma after some.
    pub fn count(&mut self, what: impl Display) -> Result<usize> {
        let word = self.word(&what)?;
        let digits = word.trim_end_matches(',');
        digits
            .parse()
            .map_err(|_| self.unexpected(word, "a whole number", what))
    }

    /// So many whole numbers.
    pub fn counts(&mut self, length: usize, what: impl Display) -> Result<Vec<usize>> {
        let mut counts = Vec::new();
        for _ in 0..length {
            counts.push(self.count(&what)?);
        }
        Ok(counts)
    }

    /// A number, in any spelling that [`real`] takes.
    pub fn real(&mut self, what: impl Display) -> Result<f64> {
        let word = self.word(&what)?;
        real(word).ok_or_else(|| self.unexpected(word, "a number", what))
    }

    /// The vector of this length and name.
    pub fn reals(&mut self, length: usize, name: &str) -> Result<Vec<f64>> {
        let mut values = Vec::new();
        for index in 0..length {
            values.push(self.real(format_args!("entry {index} of {name}"))?);
        }
        Ok(values)
    }

    fn unexpected(&self, word: &str, expected: &str, what: impl Display) -> Error {
        let line = line_number(self.text, self.position);
        invalid!(
            "line {line}: expected {expected} for {what}, but found `{}`",
            excerpt(word)
        )
    }
}
