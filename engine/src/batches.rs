//! Runs a system over a world on all threads.

use hecs::{Entity, Query, World};
use rayon::prelude::*;

use crate::{Error, Result};

/// Entities in one rayon task.
const BATCH: u32 = 1024;

/// Calls `work` for every match of `Q`, also after one has failed, and names the first entity that did.
pub(crate) fn each<Q: Query>(world: &mut World, work: impl Fn(Q::Item<'_>) -> Result<()> + Sync) -> Result<()>
where
    for<'a> Q::Item<'a>: Send,
{
    let batches: Vec<_> = world.query_mut::<(Entity, Q)>().into_iter_batched(BATCH).collect();
    let outcomes = batches.into_par_iter().map(|batch| {
        batch
            .map(|(entity, item)| work(item).map_err(|error| blame(entity.id(), &error)))
            .fold(Ok(()), Result::and)
    });
    outcomes.reduce(|| Ok(()), Result::and)
}

/// An error that names the entity with this id.
#[cold]
pub(crate) fn blame(entity: u32, cause: &dyn std::fmt::Display) -> Error {
    Error::Invalid(format!("entity {entity}: {cause}"))
}
