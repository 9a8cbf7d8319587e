//! Plain lists of numbers, as `np.savetxt`, MATLAB's `writematrix` and spreadsheets write them.

use super::text::{excerpt, real};
use crate::problems::{Result, ensure, invalid};

pub(super) struct List {
    /// In the order of reading.
    pub values: Vec<f64>,
    /// Whether it has several lines and several columns.
    pub is_table: bool,
    pub has_decimal_commas: bool,
}

impl List {
    /// Commas are decimal if the whole text reads that way and has no point, and else they separate.
    pub fn parse(text: &str) -> Result<Self> {
        let lines = || {
            (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '%']))
        };
        let numbers = |separators: &[char]| -> Result<Vec<f64>> {
            let mut values = Vec::new();
            for (number, line) in lines() {
                for cell in line.trim_end_matches(separators).split(separators) {
                    ensure!(!cell.trim().is_empty(), "line {number}: a value is missing between two separators");
                    for word in cell.split_whitespace() {
                        values.push(
                            real(word).ok_or_else(|| invalid!("line {number}: `{}` is not a number", excerpt(word)))?,
                        );
                    }
                }
            }
            Ok(values)
        };
        let has = |sign: char| lines().any(|(_, line)| line.contains(sign));
        let decimal = (has(',') && !has('.')).then(|| numbers(&[';']).ok()).flatten();
        let has_decimal_commas = decimal.is_some();
        let values = decimal.map_or_else(|| numbers(&[';', ',']), Ok)?;
        Ok(Self { is_table: ![1, values.len()].contains(&lines().count()), values, has_decimal_commas })
    }
}
