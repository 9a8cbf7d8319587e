//! Text made safe for Markdown and LaTeX. For HTML, maud does this.

/// Text in which nothing is markup, but for pairs of backticks.
pub(super) fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars().filter(|letter| !letter.is_control()) {
        if matches!(letter, '\\' | '|' | '*' | '_' | '[' | ']' | '<' | '>' | '&') {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

/// Text for a cell of a `tabular`, with the symbols of the reports' tables as mathematics.
pub(super) fn escape_latex(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars().filter(|letter| !letter.is_control()) {
        escaped += &match letter {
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
            _ => letter.to_string(),
        };
    }
    escaped
}
