//! Finds what differs between two lists.

use std::collections::HashSet;
use std::hash::Hash;

/// The items whose keys are in only one of the lists.
pub(super) fn changed<T: Copy, K: Hash + Eq>(before: &[T], after: &[T], key: impl Fn(&T) -> K) -> Vec<T> {
    let [old, new] = [before, after].map(|items| items.iter().map(&key).collect::<HashSet<K>>());
    let gone = before.iter().filter(|item| !new.contains(&key(item)));
    let come = after.iter().filter(|item| !old.contains(&key(item)));
    gone.chain(come).copied().collect()
}
