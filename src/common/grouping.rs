//! Sorts items into groups, for the rows and panels of reports.

use std::collections::HashMap;
use std::hash::Hash;

/// The items in groups that share a key, in the order of each key's first appearance.
pub(crate) fn grouped<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut group_of_key = HashMap::new();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        let group = *group_of_key.entry(key(&item)).or_insert(groups.len());
        if group == groups.len() {
            groups.push(Vec::new());
        }
        groups[group].push(item);
    }
    groups
}
