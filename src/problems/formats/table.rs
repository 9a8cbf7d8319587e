//! Impulses in several rows and columns, whose order only the problem's blocks can settle.

use serde::{Deserialize, Serialize};

use crate::common::{Result, ensure};

/// The rows of a 3D contact.
const MOST_ROWS: usize = 3;

/// Impulses as JSON has them. `null` is how JSON writers spell NaN. Such an answer is not malformed
/// but wrong: its residual is ∞.
#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "impulses must be a list of numbers, or a list of such lists"
)]
pub(crate) enum JsonImpulses {
    /// MATLAB writes a list of one so.
    Single(f64),
    Flat(Vec<Option<f64>>),
    Nested(Vec<Vec<Option<f64>>>),
}

/// Numbers in the rows that a file gave them, which need not be of one length.
#[derive(Clone, Debug, Default)]
pub(crate) struct ImpulseTable {
    /// In the order of reading.
    pub values: Vec<f64>,
    /// The number of values in each line of a text, or in each inner list of JSON.
    pub row_lengths: Vec<usize>,
}

/// Flat impulses, with a warning if their order was not the plain one.
pub(crate) struct Arranged {
    pub impulses: Vec<f64>,
    pub warning: Option<String>,
}

impl From<JsonImpulses> for ImpulseTable {
    fn from(impulses: JsonImpulses) -> Self {
        let rows = match impulses {
            JsonImpulses::Single(value) => vec![vec![Some(value)]],
            JsonImpulses::Flat(values) => vec![values],
            JsonImpulses::Nested(rows) => rows,
        };
        let mut table = Self::default();
        for row in rows {
            table.row_lengths.push(row.len());
            let values = row.into_iter().map(|value| value.unwrap_or(f64::NAN));
            table.values.extend(values);
        }
        table
    }
}

impl ImpulseTable {
    pub fn rows(&self) -> usize {
        self.row_lengths.len()
    }

    /// The number of columns, if there are several of them and several rows, all of one length.
    pub fn columns(&self) -> Option<usize> {
        let columns = *self.row_lengths.first()?;
        let is_rectangle = self.row_lengths.iter().all(|&length| length == columns);
        (is_rectangle && columns > 1 && self.rows() > 1).then_some(columns)
    }

    /// The likeliest order where the problem is not known: by columns, if only those are short
    /// enough to be contacts.
    pub fn flattened(&self) -> Vec<f64> {
        match self.columns() {
            Some(columns) if columns > MOST_ROWS && self.rows() <= MOST_ROWS => {
                self.by_columns(columns)
            }
            _ => self.values.clone(),
        }
    }

    /// The impulses for blocks with these numbers of rows. A wrong count is left for the caller to
    /// name.
    pub fn arranged(&self, block_rows: &[usize]) -> Result<Arranged> {
        let Some(columns) = self.columns() else {
            return Ok(self.as_read(None));
        };
        if self.values.len() != block_rows.iter().sum::<usize>() {
            return Ok(self.as_read(None));
        }
        let rows = self.rows();
        let shape = format!("{rows} by {columns} table");
        let largest_block = block_rows.iter().copied().max().unwrap_or(1);
        let columns_hold_blocks = lines_hold_whole_blocks(rows, block_rows);
        let columns_are_contacts = columns_hold_blocks && rows == largest_block;
        let rows_are_contacts = columns == largest_block;

        if columns_are_contacts && rows_are_contacts {
            let warning = format!(
                "in a {shape} a contact could be a row or a column; it was read as a row. One flat \
                 list has no such ambiguity"
            );
            return Ok(self.as_read(Some(warning)));
        }
        if columns_are_contacts {
            let warning = format!("the {shape} of impulses was read with a contact in each column");
            return Ok(Arranged {
                impulses: self.by_columns(columns),
                warning: Some(warning),
            });
        }
        ensure!(
            lines_hold_whole_blocks(columns, block_rows),
            "the impulses are a {shape}, in which neither the rows nor the columns are the \
             problem's blocks; write them as one list, block by block"
        );
        if columns_hold_blocks && !rows_are_contacts {
            let warning =
                format!("the {shape} of impulses could run either way; it was read row by row");
            return Ok(self.as_read(Some(warning)));
        }
        Ok(self.as_read(None))
    }

    fn as_read(&self, warning: Option<String>) -> Arranged {
        Arranged {
            impulses: self.values.clone(),
            warning,
        }
    }

    fn by_columns(&self, columns: usize) -> Vec<f64> {
        let mut impulses = Vec::with_capacity(self.values.len());
        for column in 0..columns {
            impulses.extend(self.values.iter().skip(column).step_by(columns));
        }
        impulses
    }
}

/// Whether no block straddles two rows, or two columns, of this length.
fn lines_hold_whole_blocks(length: usize, block_rows: &[usize]) -> bool {
    let mut start = 0;
    for &size in block_rows {
        if start % length + size > length {
            return false;
        }
        start += size;
    }
    true
}
