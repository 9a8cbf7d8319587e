//! A table as LaTeX that fits a column of a paper, and needs only the package booktabs.
//!
//! Long texts wrap. A table that is still too wide is cut into several, one under the other, which
//! each repeat its first column. Widths are estimated, in ems of Computer Modern at 8 pt.

use std::ops::Range;

use super::latex_text::{escape_latex, latex_letter, text_width};
use super::table::{Cell, Table, Tone};

/// In millimetres: a journal's column.
pub(crate) const COLUMN_WIDTH: f64 = 85.0;

/// The em of `\footnotesize` in a document of 10 pt, in millimetres.
const EM: f64 = 2.99;
/// On each side of a column.
const PADDING: f64 = 0.5;
/// Bold letters are this much wider.
const BOLD_STRETCH: f64 = 1.17;
/// A column of words takes at most this share of the width, so that another fits beside it.
const WIDEST_SHARE: f64 = 0.4;
/// A header wraps rather than make its column wider than this.
const WIDEST_HEADER: f64 = 6.5;
/// A line may break after these, and anywhere after so many ems without any.
const BREAKS_AFTER: &str = ",:;/=-_.";
const LONGEST_UNBROKEN: f64 = 2.0;
/// A `tabular` cannot go on over a page, which holds this many rows with room for wrapped ones.
const MOST_ROWS: usize = 40;
/// The lines of 8 pt on a page, and those that the header and the rules of a `tabular` take.
const LINES_OF_PAGE: usize = 65;
const LINES_OF_HEAD: usize = 3;

/// One column's place in the table, and its width without padding.
#[derive(Clone, Copy)]
struct LatexColumn {
    index: usize,
    width: f64,
}

impl Table {
    /// One `tabular` or more, none wider than this many millimetres.
    pub fn latex(&self, width: f64) -> String {
        let mut tabulars = Vec::new();
        for columns in self.columns_that_fit(width / EM) {
            for first in (0..self.rows.len()).step_by(MOST_ROWS) {
                let rows = first..self.rows.len().min(first + MOST_ROWS);
                tabulars.push(self.tabular(&columns, rows));
            }
        }
        let body = tabulars.join("\\par\\smallskip\\noindent\n");
        format!(
            "{{\\footnotesize\\setlength{{\\tabcolsep}}{{{PADDING}em}}\\noindent\n{body}\\par}}\n"
        )
    }

    /// Whether [`Self::latex`] stays within the height of a page.
    pub fn fits_latex_page(&self, width: f64) -> bool {
        self.columns_that_fit(width / EM).len() * (self.rows.len() + LINES_OF_HEAD) <= LINES_OF_PAGE
    }

    /// A line to stand above a table, on the same page.
    pub fn latex_title(title: &str) -> String {
        let title = breakable(title);
        format!("{{\\footnotesize\\medskip\\noindent\\raggedright {title}\\par\\nopagebreak}}\n")
    }

    /// The columns of each `tabular`.
    fn columns_that_fit(&self, width: f64) -> Vec<Vec<LatexColumn>> {
        let mut columns = (0..self.headers.len()).map(|index| self.column(index, width));
        let Some(first) = columns.next() else {
            return Vec::new();
        };
        let mut parts = Vec::new();
        let mut part = vec![first];
        for column in columns {
            let used: f64 = part.iter().map(|column| column.width + 2.0 * PADDING).sum();
            if used + column.width > width && part.len() > 1 {
                parts.push(std::mem::replace(&mut part, vec![first]));
            }
            part.push(column);
        }
        parts.push(part);
        parts
    }

    fn column(&self, index: usize, table_width: f64) -> LatexColumn {
        let header = &self.headers[index];
        let longest_word = header.split(' ').map(text_width).fold(0.0, f64::max);
        let mut width = longest_word.min(WIDEST_HEADER);
        for cell in self.rows.iter().filter_map(|row| row.get(index)) {
            width = width.max(cell_width(cell));
        }
        LatexColumn {
            index,
            width: width.min(WIDEST_SHARE * table_width),
        }
    }

    fn tabular(&self, columns: &[LatexColumn], rows: Range<usize>) -> String {
        let alignment = |column: &LatexColumn| {
            if self.holds_numbers(column.index) {
                'r'
            } else {
                'l'
            }
        };
        let alignments: String = columns.iter().map(alignment).collect();
        let headers: Vec<Cell> = self.headers.iter().map(Cell::from).collect();
        let mut tabular = format!("\\begin{{tabular}}{{@{{}}{alignments}@{{}}}}\n\\toprule\n");
        tabular += &self.line(columns, &headers, 'b');
        tabular += "\\midrule\n";
        for row in rows.clone() {
            if row + self.footer_rows == self.rows.len() && row > rows.start {
                tabular += "\\midrule\n";
            }
            tabular += &self.line(columns, &self.rows[row], 't');
        }
        tabular + "\\bottomrule\n\\end{tabular}"
    }

    /// `baseline` says which line of a wrapped cell stands level with the others: `t` or `b`.
    fn line(&self, columns: &[LatexColumn], row: &[Cell], baseline: char) -> String {
        let mut cells = Vec::new();
        for column in columns {
            let cell = row.get(column.index).cloned().unwrap_or_default();
            let wraps = cell_width(&cell) > column.width;
            let mut text = if wraps {
                breakable(&cell.text)
            } else {
                escape_latex(&cell.text)
            };
            if cell.tone == Tone::Best {
                text = format!("\\textbf{{\\boldmath {text}}}");
            }
            if wraps {
                let ragged = if self.holds_numbers(column.index) {
                    "raggedleft"
                } else {
                    "raggedright"
                };
                let width = column.width;
                text = format!(
                    "\\parbox[{baseline}]{{{width:.2}em}}{{\\{ragged}\\strut {text}\\strut}}"
                );
            }
            cells.push(text);
        }
        format!("{} \\\\\n", cells.join(" & "))
    }
}

/// The escaped text, with the places where a line may break.
fn breakable(text: &str) -> String {
    let mut escaped = String::new();
    let mut unbroken = 0.0;
    for letter in text.chars() {
        escaped += &latex_letter(letter);
        unbroken += text_width(&letter.to_string());
        if letter == ' ' {
            unbroken = 0.0;
        } else if BREAKS_AFTER.contains(letter) {
            escaped += "\\allowbreak{}";
            unbroken = 0.0;
        } else if unbroken >= LONGEST_UNBROKEN {
            // The penalty keeps a word whole wherever that is possible.
            escaped += "\\penalty5000{}";
        }
    }
    escaped
}

fn cell_width(cell: &Cell) -> f64 {
    let stretch = if cell.tone == Tone::Best {
        BOLD_STRETCH
    } else {
        1.0
    };
    stretch * text_width(&cell.text)
}
