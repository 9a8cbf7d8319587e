//! Plain lists of numbers, as `np.savetxt`, MATLAB's `writematrix` and spreadsheets write them.

use super::table::ImpulseTable;
use crate::common::text::{excerpt, real};
use crate::common::{Result, ensure, invalid};

pub(super) struct List {
    pub table: ImpulseTable,
    pub has_decimal_commas: bool,
}

impl List {
    /// Commas are decimal if the whole text reads that way and has no point, and else they separate.
    pub fn parse(text: &str) -> Result<Self> {
        let lines = || {
            (1..)
                .zip(text.lines().map(str::trim))
                .filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '%']))
        };
        let numbers = |separators: &[char]| -> Result<ImpulseTable> {
            let mut values = Vec::new();
            let mut row_lengths = Vec::new();
            for (number, line) in lines() {
                let earlier = values.len();
                for cell in line.trim_end_matches(separators).split(separators) {
                    ensure!(
                        !cell.trim().is_empty(),
                        "line {number}: a value is missing between two separators"
                    );
                    for word in cell.split_whitespace() {
                        values.push(real(word).ok_or_else(|| {
                            invalid!("line {number}: `{}` is not a number", excerpt(word))
                        })?);
                    }
                }
                row_lengths.push(values.len() - earlier);
            }
            Ok(ImpulseTable {
                values,
                row_lengths,
            })
        };
        let has = |sign: char| lines().any(|(_, line)| line.contains(sign));
        let decimal = (has(',') && !has('.'))
            .then(|| numbers(&[';']).ok())
            .flatten();
        let has_decimal_commas = decimal.is_some();
        let table = decimal.map_or_else(|| numbers(&[';', ',']), Ok)?;
        Ok(Self {
            table,
            has_decimal_commas,
        })
    }

    /// Whether it has several lines and several columns.
    pub fn is_table(&self) -> bool {
        ![1, self.table.values.len()].contains(&self.table.row_lengths.len())
    }
}
