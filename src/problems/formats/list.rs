//! Plain lists of numbers, as `np.savetxt`, MATLAB's `writematrix` and spreadsheets write them.

use super::table::ImpulseTable;
use crate::common::text::{excerpt, find_typographic_character, real};
use crate::common::{Error, Result, ensure, invalid};

/// The numbers of a text, which white space, semicolons or commas separate. Each may be quoted.
pub(super) struct NumberList {
    pub table: ImpulseTable,
    /// Whether its commas were read as decimal points, and not as separators.
    pub has_decimal_commas: bool,
}

impl NumberList {
    /// Commas are decimal if the whole text reads that way and has no point. Else they separate,
    /// unless they stand in a quoted cell.
    pub fn parse(text: &str) -> Result<Self> {
        check_no_error_cell(text)?;
        check_no_quoted_thousands(text)?;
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
        let quoted_comma = quoted_commas(text).next();
        if has_point && let Some((number, cell)) = quoted_comma {
            return Err(invalid!(
                "line {number}: the quoted `{}` has a comma, while other numbers have a point; \
                 write one number in each cell, with no separator of thousands",
                excerpt(cell)
            ));
        }
        Ok(Self {
            table: parse_table(text, &[';', ','])?,
            has_decimal_commas: quoted_comma.is_some(),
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

/// The quoted cells that hold a comma, each with the number of its line.
fn quoted_commas(text: &str) -> impl Iterator<Item = (usize, &str)> {
    data_lines(text).flat_map(|(number, line)| {
        let quoted_cells = line.split('"').skip(1).step_by(2);
        let with_comma = quoted_cells.filter(|cell| cell.contains(','));
        with_comma.map(move |cell| (number, cell))
    })
}

/// Fails if every quoted comma could as well separate thousands, as in `"1,500"`.
fn check_no_quoted_thousands(text: &str) -> Result<()> {
    let may_have_thousands = |cell: &str| {
        let digits = cell.trim().trim_start_matches('-');
        digits.split_once(',').is_some_and(|(thousands, units)| {
            (1..=3).contains(&thousands.len()) && !thousands.starts_with('0') && units.len() == 3
        })
    };
    if let Some((number, cell)) = quoted_commas(text).next()
        && quoted_commas(text).all(|(_, cell)| may_have_thousands(cell))
    {
        return Err(invalid!(
            "line {number}: the comma in `{}` may be decimal or not; write a decimal point, and \
             no separator of thousands",
            excerpt(cell)
        ));
    }
    Ok(())
}

/// Fails on what a spreadsheet writes for a formula that has failed, such as `#DIV/0!`. At the
/// start of a line it would pass for a comment.
fn check_no_error_cell(text: &str) -> Result<()> {
    for (number, line) in (1..).zip(text.lines()) {
        let cells = line.split([';', ',', '\t', '"']).map(str::trim);
        // The first cell that starts so is an error or a comment.
        let mut marked = cells.filter(|cell| cell.starts_with(['#', '%']));
        if let Some(cell) = marked.next()
            && is_spreadsheet_error(cell)
        {
            return Err(invalid!(
                "line {number}: `{}` is a spreadsheet's error, and no number; mend that cell",
                excerpt(cell)
            ));
        }
    }
    Ok(())
}

/// In any language such an error is one word in capitals, which ends in `!` or `?` unless it says
/// "not available".
fn is_spreadsheet_error(cell: &str) -> bool {
    let Some(word) = cell.strip_prefix('#') else {
        return false;
    };
    let is_word_in_capitals = word.contains(char::is_uppercase)
        && !word.contains(|letter: char| letter.is_lowercase() || letter.is_whitespace());
    let letters: Vec<char> = word.chars().collect();
    let says_not_available = matches!(letters[..], [_, '/', _] | ['N', 'V']);
    is_word_in_capitals && (word.ends_with(['!', '?']) || says_not_available)
}

fn parse_table(text: &str, separators: &[char]) -> Result<ImpulseTable> {
    let mut table = ImpulseTable::default();
    for (number, line) in data_lines(text) {
        let earlier = table.values.len();
        let mut is_quoted = false;
        let ends_cell = |letter: char| {
            is_quoted ^= letter == '"';
            !is_quoted && separators.contains(&letter)
        };
        let mut has_empty_cell = false;
        for cell in line.trim_end_matches(separators).split(ends_cell) {
            let cell = unquoted(cell.trim());
            has_empty_cell |= cell.trim().is_empty();
            for word in cell.split_whitespace() {
                let Some(value) = real(unquoted(word)) else {
                    return Err(not_a_number(word, line, number));
                };
                table.values.push(value);
            }
        }
        ensure!(
            !has_empty_cell,
            "line {number}: a value is missing between two separators"
        );
        table.row_lengths.push(table.values.len() - earlier);
    }
    Ok(table)
}

fn not_a_number(word: &str, line: &str, line_number: usize) -> Error {
    let error = invalid!("line {line_number}: `{}` is not a number", excerpt(word));
    if let Some(cause) = find_typographic_character(word) {
        return invalid!("{error}; it has {cause}");
    }
    if line.contains(|letter: char| letter.is_numeric()) {
        return error;
    }
    invalid!("{error}; remove any header and names of rows")
}

/// What stands within a pair of quotes, if that is all of the text.
fn unquoted(text: &str) -> &str {
    let inner = text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|inner| !inner.contains('"')).unwrap_or(text)
}
