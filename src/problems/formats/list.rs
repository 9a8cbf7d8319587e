//! Plain lists of numbers, as `np.savetxt`, MATLAB's `writematrix` and spreadsheets write them.

use super::table::ImpulseTable;
use crate::common::text::{excerpt, real};
use crate::common::{Result, ensure, invalid};

/// The numbers of a text, which white space, semicolons or commas separate.
pub(super) struct NumberList {
    pub table: ImpulseTable,
    /// Whether its commas were read as decimal points, and not as separators.
    pub has_decimal_commas: bool,
}

impl NumberList {
    /// Commas are decimal if the whole text reads that way and has no point. Else they separate.
    pub fn parse(text: &str) -> Result<Self> {
        let has_comma = data_lines(text).any(|(_, line)| line.contains(','));
        let has_point = data_lines(text).any(|(_, line)| line.contains('.'));
        if has_comma
            && !has_point
            && let Ok(table) = parse_table(text, &[';'])
        {
            return Ok(Self {
                table,
                has_decimal_commas: true,
            });
        }
        Ok(Self {
            table: parse_table(text, &[';', ','])?,
            has_decimal_commas: false,
        })
    }

    /// Whether it is one line, or has one number on each line.
    pub fn is_vector(&self) -> bool {
        self.table.rows() == 1 || self.table.rows() == self.table.values.len()
    }
}

/// The lines that are neither blank nor comments, each with its number.
fn data_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let numbered = (1..).zip(text.lines().map(str::trim));
    numbered.filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '%']))
}

fn parse_table(text: &str, separators: &[char]) -> Result<ImpulseTable> {
    let mut table = ImpulseTable::default();
    for (number, line) in data_lines(text) {
        let earlier = table.values.len();
        for cell in line.trim_end_matches(separators).split(separators) {
            ensure!(
                !cell.trim().is_empty(),
                "line {number}: a value is missing between two separators"
            );
            for word in cell.split_whitespace() {
                let value = real(word).ok_or_else(|| {
                    invalid!("line {number}: `{}` is not a number", excerpt(word))
                })?;
                table.values.push(value);
            }
        }
        table.row_lengths.push(table.values.len() - earlier);
    }
    Ok(table)
}
