//! Finds the adapter that `--device` names.

use super::backend::{NO_ADAPTER, adapters};
use super::interface::AdapterEntry;
use crate::common::{Result, invalid};

/// A number from here on is a part of a card's name, such as 4090, and no index.
const SMALLEST_MODEL_NUMBER: usize = 100;

/// The adapter with this index or with this in its name; by default the first.
pub(crate) fn choose(wanted: Option<&str>) -> Result<&'static AdapterEntry> {
    choose_among(adapters(), wanted)
}

fn choose_among<'a>(entries: &'a [AdapterEntry], wanted: Option<&str>) -> Result<&'a AdapterEntry> {
    let Some(first) = entries.first() else {
        return Err(invalid!("{NO_ADAPTER}"));
    };
    let Some(wanted) = wanted else {
        return Ok(first);
    };
    if let Some(entry) = entries.iter().find(|entry| is_named(entry, wanted)) {
        return Ok(entry);
    }
    let choices: Vec<String> = entries
        .iter()
        .map(|entry| format!("{} ({})", entry.index, entry.name))
        .collect();
    let choices = choices.join(", ");
    Err(invalid!(
        "there is no adapter `{wanted}`; choose from {choices}"
    ))
}

fn is_named(entry: &AdapterEntry, wanted: &str) -> bool {
    match wanted.parse::<usize>() {
        Ok(index) if index < SMALLEST_MODEL_NUMBER => index == entry.index,
        _ => entry.name.to_lowercase().contains(&wanted.to_lowercase()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(index: usize, name: &str) -> AdapterEntry {
        AdapterEntry {
            index,
            name: name.to_owned(),
            backend: "Vulkan".to_owned(),
            software: false,
            f64: true,
        }
    }

    #[test]
    fn an_adapter_is_found_by_its_index_or_by_a_part_of_its_name() {
        let entries = [entry(0, "Arc A1"), entry(1, "GeForce RTX 4090")];
        let index_of = |wanted| choose_among(&entries, wanted).unwrap().index;
        assert_eq!(index_of(None), 0);
        assert_eq!(index_of(Some("1")), 1);
        assert_eq!(index_of(Some("4090")), 1);
        assert_eq!(index_of(Some("geforce")), 1);
    }

    #[test]
    fn a_failed_choice_says_what_there_is() {
        let refusal = |entries| choose_among(entries, Some("7")).err().unwrap().to_string();
        let entries = [entry(0, "Arc A7")];
        assert!(refusal(&entries).ends_with("choose from 0 (Arc A7)"));
        assert_eq!(refusal(&[]), NO_ADAPTER);
    }
}
