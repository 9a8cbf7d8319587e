//! Characters that come with text copied from a page, and look like the ones that a format needs.

/// Words that name the first such character and its fix.
pub(crate) fn find_typographic_character(text: &str) -> Option<String> {
    text.chars().find_map(|letter| {
        let (name, fix) = match letter {
            '\u{a0}' | '\u{202f}' => ("a no-break space", "type a plain space"),
            '\u{2000}'..='\u{200a}' | '\u{3000}' => ("a typographic space", "type a plain one"),
            '\u{200b}' | '\u{2060}' | '\u{feff}' => ("an invisible character", "delete it"),
            '\u{2018}'..='\u{201e}' => ("a curly quotation mark", "type a straight one"),
            '\u{2013}' | '\u{2212}' => ("a typographic minus or dash", "type a plain -"),
            _ => return None,
        };
        Some(format!("{name} (U+{:04X}); {fix}", u32::from(letter)))
    })
}
