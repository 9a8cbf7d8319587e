//! Numbers and names as tables, legends and file names show them.

/// Stands for a number that is not known.
pub(crate) const MISSING: &str = "-";

/// Three significant digits and an exponent.
pub(crate) fn scientific(value: f64) -> String {
    match value {
        _ if value.is_nan() => MISSING.to_owned(),
        0.0 => "0".to_owned(),
        _ => format!("{value:.2e}"),
    }
}

/// Three significant digits, with an exponent only where the number is far from 1.
pub(crate) fn rounded(value: f64) -> String {
    if !(1e-3..1e6).contains(&value.abs()) {
        return scientific(value);
    }
    let decimals = (2.0 - value.abs().log10().floor()).max(0.0) as usize;
    format!("{value:.decimals$}")
}

pub(crate) fn duration(seconds: f64) -> String {
    let (factor, unit) = match seconds {
        ..0.9995e-3 => (1e6, "µs"),
        ..0.9995 => (1e3, "ms"),
        _ => (1.0, "s"),
    };
    format!("{} {unit}", rounded(seconds * factor))
}

/// "1 contact", "2 contacts".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A name that is safe in a file name and as an anchor.
pub(crate) fn slug(name: &str) -> String {
    let words = name
        .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("-").to_lowercase();
    // The end of a long path tells files apart better than its start.
    let short = joined[joined.len().saturating_sub(120)..].trim_start_matches('-');
    if short.is_empty() {
        "plot".to_owned()
    } else {
        short.to_owned()
    }
}

/// The distinct items, in the order of their first appearance, each with all that share its key.
pub(crate) fn grouped<T, K: Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut places = std::collections::HashMap::new();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Vec::new());
        }
        groups[place].push(item);
    }
    groups
}
