//! Grouping in time that is linear in the items.

use std::collections::HashMap;
use std::hash::Hash;

/// Splits items into those that share a label, keeping their order.
pub(crate) fn grouped<T, L: Clone + Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    label: impl Fn(&T) -> L,
) -> Vec<(L, Vec<T>)> {
    let mut groups: Vec<(L, Vec<T>)> = Vec::new();
    let mut indices = HashMap::new();
    for item in items {
        let index = *indices.entry(label(&item)).or_insert_with_key(|label| {
            groups.push((label.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[index].1.push(item);
    }
    groups
}
