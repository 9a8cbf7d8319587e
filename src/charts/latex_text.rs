//! Any text, in a form that pdfLaTeX sets with no package.

/// The letters that LaTeX has only as mathematics. Greek capitals that look Latin are those.
const MATHEMATICS: &[(&str, &str)] = &[
    ("α", r"\alpha"),
    ("β", r"\beta"),
    ("γ", r"\gamma"),
    ("δ", r"\delta"),
    ("ε", r"\varepsilon"),
    ("ϵ", r"\epsilon"),
    ("ζ", r"\zeta"),
    ("η", r"\eta"),
    ("θ", r"\theta"),
    ("ϑ", r"\vartheta"),
    ("ι", r"\iota"),
    ("κ", r"\kappa"),
    ("λ", r"\lambda"),
    // The Greek letter, and the sign for micro.
    ("μµ", r"\mu"),
    ("ν", r"\nu"),
    ("ξ", r"\xi"),
    ("ο", "o"),
    ("π", r"\pi"),
    ("ρ", r"\rho"),
    ("ϱ", r"\varrho"),
    ("σ", r"\sigma"),
    ("ς", r"\varsigma"),
    ("τ", r"\tau"),
    ("υ", r"\upsilon"),
    ("φ", r"\varphi"),
    ("ϕ", r"\phi"),
    ("χ", r"\chi"),
    ("ψ", r"\psi"),
    ("ω", r"\omega"),
    ("Γ", r"\Gamma"),
    ("Δ∆", r"\Delta"),
    ("Θ", r"\Theta"),
    ("Λ", r"\Lambda"),
    ("Ξ", r"\Xi"),
    ("Π", r"\Pi"),
    ("Σ", r"\Sigma"),
    ("Υ", r"\Upsilon"),
    ("Φ", r"\Phi"),
    ("Ψ", r"\Psi"),
    ("Ω", r"\Omega"),
    ("<", "<"),
    (">", ">"),
    ("|", "|"),
    ("‖", r"\|"),
    ("−", "-"),
    ("±", r"\pm"),
    ("×", r"\times"),
    ("·", r"\cdot"),
    ("≤", r"\leq"),
    ("≥", r"\geq"),
    ("≈", r"\approx"),
    ("≠", r"\neq"),
    ("∞", r"\infty"),
    ("→", r"\rightarrow"),
    ("∇", r"\nabla"),
    ("∂", r"\partial"),
    ("√", r"\surd"),
    ("ℓ", r"\ell"),
    ("°", r"^\circ"),
    ("′", "'"),
    ("ᵀ", "^T"),
];

/// Each letter of the first text is set as the one at its place in the second.
const GREEK_AS_LATIN: [&str; 2] = ["ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX"];
const SUPERSCRIPTS: [&str; 2] = ["⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "0123456789+-n"];
const SUBSCRIPTS: [&str; 2] = ["₀₁₂₃₄₅₆₇₈₉ₙₜᵢ", "0123456789nti"];

/// The letters beyond ASCII that LaTeX's default font encoding has.
const ACCENTED_AND_PUNCTUATION: &str = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ\
    ĀāĂăĆćČčĎďĒēĖėĚěĞğĪīİıŁłŃńŇňŌōŐőŒœŘřŚśŞşŠšŢţŤťŪūŮůŰűŸŹźŻżŽž§–—‘’“”…½\u{a0}";

/// The text with no markup. A letter that LaTeX lacks is written as its code, such as `[U+4E2D]`.
pub(super) fn escape_latex(text: &str) -> String {
    let letters = text.chars().filter(|letter| !letter.is_control());
    letters.map(latex_letter).collect()
}

pub(super) fn latex_letter(letter: char) -> String {
    if let Some((_, command)) = MATHEMATICS.iter().find(|(known, _)| known.contains(letter)) {
        return format!("${command}$");
    }
    if let Some(raised) = counterpart(letter, SUPERSCRIPTS) {
        return format!("$^{raised}$");
    }
    if let Some(lowered) = counterpart(letter, SUBSCRIPTS) {
        return format!("$_{lowered}$");
    }
    match counterpart(letter, GREEK_AS_LATIN).unwrap_or(letter) {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        // A bracket or a star after a row's end would be read as its argument.
        '[' | ']' | '*' => format!("{{{letter}}}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' | '^' => format!("\\{letter}{{}}"),
        plain if plain.is_ascii() || ACCENTED_AND_PUNCTUATION.contains(plain) => plain.to_string(),
        other => format!("{{[}}U+{:04X}{{]}}", u32::from(other)),
    }
}

fn counterpart(letter: char, [letters, counterparts]: [&str; 2]) -> Option<char> {
    let place = letters.chars().position(|known| known == letter)?;
    counterparts.chars().nth(place)
}

/// An estimate in ems of Computer Modern, which errs on the wide side.
pub(super) fn text_width(text: &str) -> f64 {
    let letter_width = |letter: char| match letter {
        'i' | 'j' | 'l' | 'f' | '.' | ',' | ':' | ';' | '[' | ']' | '!' | '\'' => 0.31,
        ' ' | '-' | 't' | 'r' | 's' | '(' | ')' | 'I' => 0.4,
        '0'..='9' | 'a' | 'c' | 'e' | 'g' | 'o' | 'z' | '/' | '_' => 0.5,
        'm' | 'w' | '%' => 0.84,
        'b'..='y' => 0.56,
        'M' | 'W' => 1.03,
        _ if latex_letter(letter).contains("U+") => 4.5,
        _ => 0.8,
    };
    text.chars().map(letter_width).sum()
}
