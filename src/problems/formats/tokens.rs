//! Numbers and matrices of a Siconos `.dat` file, word by word.

use std::fmt::Display;

use super::raw::RawMatrix;
use crate::common::text::{excerpt, real};
use crate::common::{Error, Result, ensure, invalid};

#[derive(Clone)]
pub(super) struct Tokens<'a> {
    text: &'a str,
    /// Bytes read so far.
    pub position: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0 }
    }

    /// The words not yet read.
    pub fn rest(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.text[self.position..].split_whitespace()
    }

    fn word(&mut self, what: &dyn Display) -> Result<&'a str> {
        let rest = self.text[self.position..].trim_start();
        let length = rest.find(char::is_whitespace).unwrap_or(rest.len());
        self.position = self.text.len() - rest.len() + length;
        ensure!(
            length > 0,
            "the file ended while reading {what}; it is truncated, or its header claims too much"
        );
        Ok(&rest[..length])
    }

    fn unexpected(&self, word: &str, expected: &str, what: &dyn Display) -> Error {
        let line = self.text[..self.position].matches('\n').count() + 1;
        invalid!(
            "line {line}: expected {expected} for {what}, but found `{}`",
            excerpt(word)
        )
    }

    pub fn count(&mut self, what: &dyn Display) -> Result<usize> {
        let word = self.word(what)?;
        word.trim_end_matches(',')
            .parse()
            .map_err(|_| self.unexpected(word, "a whole number", what))
    }

    pub fn real(&mut self, what: &dyn Display) -> Result<f64> {
        let word = self.word(what)?;
        real(word).ok_or_else(|| self.unexpected(word, "a number", what))
    }

    fn keyword(&mut self, keyword: &str, what: &dyn Display) -> Result<()> {
        let word = self.word(what)?;
        if word == keyword {
            Ok(())
        } else {
            Err(self.unexpected(word, &format!("`{keyword}`"), what))
        }
    }

    /// Collecting results reserves nothing, so a false length costs no memory.
    pub fn reals(&mut self, length: usize, name: &str) -> Result<Vec<f64>> {
        (0..length)
            .map(|index| self.real(&format_args!("entry {index} of {name}")))
            .collect()
    }

    fn counts(&mut self, length: usize, what: &dyn Display) -> Result<Vec<usize>> {
        (0..length).map(|_| self.count(what)).collect()
    }

    /// A matrix of any storage, with the first row of each block row if it is stored in blocks.
    pub fn matrix(&mut self, name: &str) -> Result<(RawMatrix, Vec<usize>)> {
        let header = self.counts(3, &format_args!("the header of {name}"))?;
        let mut matrix = RawMatrix::new(name, header[1], header[2]);
        let mut row_starts = Vec::new();
        match header[0] {
            0 => self.dense(&mut matrix)?,
            1 => row_starts = self.blocks(&mut matrix)?,
            2 => self.sparse(&mut matrix)?,
            kind => {
                return Err(invalid!(
                    "{name} has storage kind {kind}; expected 0 (dense), 1 (blocks) or 2 (sparse)"
                ));
            }
        }
        Ok((matrix, row_starts))
    }

    fn dense(&mut self, matrix: &mut RawMatrix) -> Result<()> {
        let shape = self.counts(2, &format_args!("the size of {}", matrix.name))?;
        ensure!(
            shape == [matrix.rows, matrix.columns],
            "the two sizes given for {} differ",
            matrix.name
        );
        self.column_major(matrix, 0..shape[0], 0..shape[1])
    }

    fn column_major(
        &mut self,
        matrix: &mut RawMatrix,
        rows: std::ops::Range<usize>,
        columns: std::ops::Range<usize>,
    ) -> Result<()> {
        for column in columns.take_while(|_| !rows.is_empty()) {
            for row in rows.clone() {
                let value = self.real(&format_args!(
                    "entry ({row}, {column}) of the matrix {}",
                    matrix.name
                ))?;
                matrix.push(row, column, value);
            }
        }
        Ok(())
    }

    fn blocks(&mut self, matrix: &mut RawMatrix) -> Result<Vec<usize>> {
        let what = format!("the block structure of {}", matrix.name);
        let sizes = self.counts(3, &what)?;
        let mut starts = |count: usize, total: usize| -> Result<Vec<usize>> {
            let starts = [vec![0], self.counts(count, &what)?].concat();
            ensure!(
                starts.is_sorted() && starts[count] == total,
                "{what} does not add up to its size"
            );
            Ok(starts)
        };
        let (row_starts, column_starts) = (
            starts(sizes[1], matrix.rows)?,
            starts(sizes[2], matrix.columns)?,
        );
        let lengths = self.counts(2, &what)?;
        let (offsets, columns) = (
            self.counts(lengths[0], &what)?,
            self.counts(lengths[1], &what)?,
        );
        ensure!(
            offsets.is_sorted()
                && offsets.len() <= row_starts.len()
                && offsets.first().is_none_or(|&first| first == 0)
                && offsets.last().copied().unwrap_or(0) == columns.len()
                && columns.len() == sizes[0]
                && columns.iter().all(|&column| column < sizes[2]),
            "{what} is inconsistent: its offsets and block columns do not describe {} blocks",
            sizes[0]
        );
        for (row, span) in offsets.windows(2).enumerate() {
            for (number, &column) in columns.iter().enumerate().take(span[1]).skip(span[0]) {
                let found = self.count(&format_args!(
                    "the number of block {number} of {}",
                    matrix.name
                ))?;
                ensure!(
                    found == number,
                    "block {number} of {} is numbered {found}; values are missing",
                    matrix.name
                );
                let (rows, columns) = (&row_starts[row..], &column_starts[column..]);
                self.column_major(matrix, rows[0]..rows[1], columns[0]..columns[1])?;
            }
        }
        Ok(row_starts)
    }

    /// CSparse's printed form, as triplets or as compressed columns.
    fn sparse(&mut self, matrix: &mut RawMatrix) -> Result<()> {
        let what = format!("the sparse matrix {}", matrix.name);
        let origin = self.count(&what)?;
        ensure!(
            matches!(origin, 1 | 2),
            "{what} has origin {origin}; expected 1 (triplets) or 2 (compressed columns)"
        );
        while self.word(&what)? != "nnz:" {}
        let stored = self.count(&what)?;
        if origin == 2 {
            self.keyword("1-norm:", &what)?;
            self.word(&what)?;
        }
        let mut entry = |tokens: &mut Self, column: Option<usize>| -> Result<()> {
            let row = tokens.count(&what)?;
            let column = column.map_or_else(|| tokens.count(&what), Ok)?;
            tokens.keyword(":", &what)?;
            matrix.push(row, column, tokens.real(&what)?);
            Ok(())
        };
        if origin == 1 {
            return (0..stored).try_for_each(|_| entry(self, None));
        }
        let mut read = 0;
        while self.rest().next() == Some("col") {
            self.word(&what)?;
            let column = self.count(&what)?;
            [":", "locations"]
                .into_iter()
                .try_for_each(|keyword| self.keyword(keyword, &what))?;
            let first = self.count(&what)?;
            self.keyword("to", &what)?;
            // An empty first column reads "0 to -1".
            let end = (self.real(&what)? + 1.0) as usize;
            (first..end).try_for_each(|_| entry(self, Some(column)))?;
            read += end.saturating_sub(first);
        }
        ensure!(
            read == stored,
            "{what} has {read} of its {stored} entries; the file is truncated or damaged"
        );
        Ok(())
    }
}
