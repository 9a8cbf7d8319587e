//! Text made safe for Markdown. For HTML, maud does this.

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
