//! Judges, by its words, whether something that FCLIB does not define could change the problem.

/// The statistics of public files and the marks of MATLAB and PyTables begin with one of these.
const DESCRIPTIVE_WORDS: &[&str] = &[
    "rank",
    "cond",
    "conditioning",
    "determinant",
    "symmetry",
    "number",
    "matlab",
    "class",
    "title",
    "version",
    "flavor",
];
/// The one statistic of public files that does not.
const ESTIMATED_NORM: &str = "norm_lsmr";

/// A name with a word from each of these states a fact about the numbers, as in `mu_max` or
/// `max_nz_sv`. With the first alone it could be a bound, as in `max_impulse`.
const STATISTICS: &[&str] = &["max", "min", "mean"];
const SUBJECTS_OF_STATISTICS: &[&str] = &["mu", "sv", "eig", "eigenvalue"];

/// Otherwise, a name with one of these words could change how the numbers are meant.
const ALTERING_WORDS: &[&str] = &[
    "mu",
    "spacedim",
    "friction",
    "triangle",
    "triangular",
    "lower",
    "upper",
    "scale",
    "scaling",
    "based",
    "order",
];
/// So could one with these, unless its value is zero or false.
const ALTERING_UNLESS_ZERO: &[&str] = &[
    "compliance",
    "rolling",
    "packed",
    "transpose",
    "transposed",
    "offset",
    "base",
];
/// So could a one-word value with these, under any name.
const ALTERING_VALUES: &[&str] = &[
    "packed",
    "triangle",
    "triangular",
    "lower",
    "upper",
    "transpose",
    "transposed",
];

/// An attribute or a dataset that FCLIB does not define.
pub(super) struct ExtraItem<'a> {
    pub name: &'a str,
    /// Its value, or empty if that is no text.
    pub text: &'a str,
    /// Whether its value is known to be zero or false.
    pub is_zero: bool,
}

/// What an [`ExtraItem`] suggests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    /// It is a statistic, or the mark of a tool.
    Descriptive,
    Unknown,
    /// It calls a matrix symmetric.
    Symmetric,
    /// It could change how the problem's numbers are meant.
    Altering,
}

impl ExtraItem<'_> {
    /// The first rule that applies decides.
    pub fn meaning(&self) -> Meaning {
        let name = words_of(self.name);
        let keyword = words_of(self.keyword());
        if has_any(&keyword, ALTERING_VALUES) {
            return Meaning::Altering;
        }
        let is_statistic = has_any(&name, STATISTICS) && has_any(&name, SUBJECTS_OF_STATISTICS);
        if is_statistic || self.name == ESTIMATED_NORM {
            return Meaning::Descriptive;
        }
        let alters_unless_zero = has_any(&name, ALTERING_UNLESS_ZERO);
        if has_any(&name, ALTERING_WORDS) || (alters_unless_zero && !self.is_zero) {
            return Meaning::Altering;
        }
        if says_symmetric(&keyword) || (says_symmetric(&name) && !self.is_zero) {
            return Meaning::Symmetric;
        }
        match name.first() {
            Some(first) if DESCRIPTIVE_WORDS.contains(&first.as_str()) => Meaning::Descriptive,
            _ => Meaning::Unknown,
        }
    }

    /// Its text, unless that is a sentence or a file's name.
    fn keyword(&self) -> &str {
        if self.text.trim().contains([' ', '.', '/']) {
            ""
        } else {
            self.text
        }
    }
}

fn says_symmetric(words: &[String]) -> bool {
    has_any(words, &["symmetric"]) && !has_any(words, &["non", "not"])
}

fn has_any(words: &[String], sought: &[&str]) -> bool {
    words.iter().any(|word| sought.contains(&word.as_str()))
}

/// The words of a name in snake case or camel case, in lower case.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        if letter.is_alphabetic() {
            spaced.push(letter);
        } else {
            spaced.push(' ');
        }
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_keywords_are_judged_by_whole_words() {
        let cases = [
            ("mu_max", "", Meaning::Descriptive),
            ("MATLAB_class", "double", Meaning::Descriptive),
            ("max_impulse", "", Meaning::Unknown),
            ("database", "", Meaning::Unknown),
            ("note", "the lower plate", Meaning::Unknown),
            ("storage", "lower", Meaning::Altering),
            ("scaleFactor", "", Meaning::Altering),
            ("index_base", "", Meaning::Altering),
            ("is_symmetric", "", Meaning::Symmetric),
            ("kind", "non-symmetric", Meaning::Unknown),
        ];
        for (name, text, expected) in cases {
            let item = ExtraItem {
                name,
                text,
                is_zero: false,
            };
            assert_eq!(item.meaning(), expected, "{name}");
        }
    }
}
