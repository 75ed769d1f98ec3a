//! Runs batches of work on all threads, without making a list of them.

use hecs::{Entity, Query, World};
use rayon::prelude::*;

use crate::{Error, Result};

/// Entities in one rayon task.
pub(crate) const BATCH: u32 = 1024;

/// Calls `work` for every batch, also after one has failed, and returns the error of the first that did.
pub(crate) fn spread<T: Send, E: Send>(
    batches: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let mut batches = batches.peekable();
    let Some(first) = batches.next() else { return Ok(()) };
    if batches.peek().is_none() {
        // Waking the other threads would take longer.
        return work(first);
    }
    let numbered = std::iter::once(first).chain(batches).enumerate().par_bridge();
    let errors = numbered.filter_map(|(number, batch)| Some((number, work(batch).err()?)));
    errors.min_by_key(|(number, _)| *number).map_or(Ok(()), |(_, error)| Err(error))
}

/// Calls `work` for every match of `Q`, also after one has failed, and names the first entity that did.
pub(crate) fn each<Q: Query>(world: &mut World, work: impl Fn(Q::Item<'_>) -> Result<()> + Sync) -> Result<()>
where
    for<'a> Q::Item<'a>: Send,
{
    spread(world.query_mut::<(Entity, Q)>().into_iter_batched(BATCH), |batch| {
        batch
            .map(|(entity, item)| work(item).map_err(|error| entity_error(entity.id(), &error)))
            .fold(Ok(()), Result::and)
    })
}

/// An error that names the entity with this id.
#[cold]
pub(crate) fn entity_error(entity: u32, cause: &dyn std::fmt::Display) -> Error {
    Error::Invalid(format!("entity {entity}: {cause}"))
}
