//! A table of text, for the terminal and for pages.

use maud::{Markup, html};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tone {
    #[default]
    Plain,
    Good,
    Weak,
    Bad,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Cell {
    pub text: String,
    /// Colour only repeats what the text says.
    pub tone: Tone,
}

impl<T: ToString> From<T> for Cell {
    fn from(content: T) -> Self {
        Self::toned(content, Tone::Plain)
    }
}

impl Cell {
    pub fn toned(content: impl ToString, tone: Tone) -> Self {
        Self {
            text: content.to_string().replace(char::is_control, " "),
            tone,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Table {
    headers: Vec<String>,
    /// This many columns from the left hold words; the others hold numbers and align right.
    word_columns: usize,
    /// Whether cells hold sentences, which a page may wrap.
    prose: bool,
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new(headers: &[impl AsRef<str>], word_columns: usize) -> Self {
        Self {
            headers: headers
                .iter()
                .map(|header| header.as_ref().to_owned())
                .collect(),
            word_columns,
            prose: false,
            rows: Vec::new(),
        }
    }

    pub fn prose(self) -> Self {
        Self {
            prose: true,
            ..self
        }
    }

    fn lines(&self) -> impl Iterator<Item = Vec<&str>> {
        let header = self.headers.iter().map(String::as_str).collect();
        std::iter::once(header).chain(
            self.rows
                .iter()
                .map(|row| row.iter().map(|cell| cell.text.as_str()).collect()),
        )
    }

    /// Aligned columns, indented by two spaces.
    pub fn text(&self) -> String {
        let mut widths = vec![0; self.headers.len()];
        for line in self.lines() {
            widths
                .iter_mut()
                .zip(line)
                .for_each(|(width, text)| *width = text.chars().count().max(*width));
        }
        let aligned = |(column, (text, width)): (usize, (&str, &usize))| -> String {
            if column < self.word_columns {
                format!("  {text:<width$}")
            } else {
                format!("  {text:>width$}")
            }
        };
        let line = |texts: Vec<&str>| {
            texts
                .into_iter()
                .zip(&widths)
                .enumerate()
                .map(aligned)
                .collect::<String>()
        };
        self.lines()
            .map(line)
            .filter(|line| !line.trim().is_empty())
            .map(|line| format!("{}\n", line.trim_end()))
            .collect()
    }

    pub fn markdown(&self) -> String {
        let mut lines: Vec<String> = self
            .lines()
            .map(|line| {
                format!(
                    "| {} |\n",
                    line.into_iter()
                        .map(escape_markdown)
                        .collect::<Vec<_>>()
                        .join(" | ")
                )
            })
            .collect();
        let rule = (0..self.headers.len()).map(|column| {
            if column < self.word_columns {
                "|---"
            } else {
                "|--:"
            }
        });
        lines.insert(1, rule.chain(["|\n"]).collect());
        lines.concat()
    }

    pub fn latex(&self) -> String {
        let row = |line: Vec<&str>| {
            format!(
                "{} \\\\\n",
                line.into_iter()
                    .map(escape_latex)
                    .collect::<Vec<_>>()
                    .join(" & ")
            )
        };
        let mut lines: Vec<String> = self.lines().map(row).collect();
        lines.insert(1, "\\midrule\n".to_owned());
        let columns: String = (0..self.headers.len())
            .map(|column| if column < self.word_columns { 'l' } else { 'r' })
            .collect();
        format!(
            "\\begin{{tabular}}{{{columns}}}\n\\toprule\n{}\\bottomrule\n\\end{{tabular}}\n",
            lines.concat()
        )
    }

    pub fn html(&self) -> Markup {
        let class = |column: usize, tone: Tone| -> Option<&str> {
            match tone {
                Tone::Plain => (column >= self.word_columns).then_some("number"),
                Tone::Good => Some("good"),
                Tone::Weak => Some("weak"),
                Tone::Bad => Some("bad"),
            }
        };
        html! {
            div.scroll { table.prose[self.prose] {
                thead { tr { @for (column, header) in self.headers.iter().enumerate() { th class=[class(column, Tone::Plain)] { (header) } } } }
                tbody { @for row in &self.rows {
                    tr { @for (column, cell) in row.iter().enumerate() { td class=[class(column, cell.tone)] { (cell.text) } } }
                } }
            } }
        }
    }
}

/// Text in which nothing is markup, but for pairs of backticks.
pub(super) fn escape_markdown(text: &str) -> String {
    let escaped = |letter: char| {
        "\\|*_[]<>&"
            .contains(letter)
            .then_some('\\')
            .into_iter()
            .chain([letter])
    };
    text.chars()
        .filter(|letter| !letter.is_control())
        .flat_map(escaped)
        .collect()
}

fn escape_latex(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        // A bracket or a star after a row's end would be read as its argument.
        '[' | ']' | '*' => format!("{{{letter}}}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' | '^' => format!("\\{letter}{{}}"),
        '<' | '>' | '|' => format!("${letter}$"),
        'µ' => "$\\mu$".to_owned(),
        '‖' => "$\\|$".to_owned(),
        'Δ' => "$\\Delta$".to_owned(),
        'γ' => "$\\gamma$".to_owned(),
        _ if letter.is_control() => String::new(),
        _ => letter.to_string(),
    };
    text.chars().map(escaped).collect()
}
