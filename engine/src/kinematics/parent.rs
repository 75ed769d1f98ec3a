//! The component of the scene graph, and the ways to change that graph.

use std::collections::HashMap;

use hecs::{Entity, World};

use crate::base::error::ensure;
use crate::{Error, JointId, Result, Transform};

/// Makes its entity's [`Transform`] relative to another entity, or to a joint of another entity's agent.
///
/// Any entity can be a parent or a child: an agent, an emitter, or a bare transform as a pivot. A child
/// whose parent is gone is hidden, and its emitter stops. A cycle is an error of [`attach`] or of the step.
#[derive(Clone, Copy, Debug)]
pub struct Parent {
    entity: Entity,
    joint: Option<JointId>,
    /// Where the last step put the child.
    pub(crate) placed: Option<Transform>,
    /// The ancestor that has no parent, as of that step.
    pub(crate) root: Entity,
}

impl Parent {
    /// Hangs from `entity`.
    pub const fn new(entity: Entity) -> Self {
        Self { entity, joint: None, placed: None, root: entity }
    }

    /// Hangs from a joint of `entity`'s agent, in its final pose. The child takes the joint's position and
    /// rotation, and the agent's scale: a joint's own scale may be uneven, which a transform cannot be.
    pub const fn at_joint(entity: Entity, joint: JointId) -> Self {
        Self { entity, joint: Some(joint), placed: None, root: entity }
    }

    /// What it hangs from.
    pub const fn entity(&self) -> Entity {
        self.entity
    }

    /// The joint that it hangs from, if any.
    pub const fn joint(&self) -> Option<JointId> {
        self.joint
    }

    /// Where an entity with these components is in the world.
    #[inline]
    pub(crate) fn resolve(parent: Option<&Self>, own: Option<&Transform>) -> Option<Transform> {
        parent.map_or(Some(own.copied().unwrap_or_default()), |parent| parent.placed)
    }
}

/// The components that say where an entity is.
pub(crate) type Placement<'a> = (Option<&'a Parent>, Option<&'a Transform>);

/// Where an entity is in the world; for a child, as of the last step. `None` if it does not exist, is a
/// child that the last step could not place, or is a [`Resident`](crate::Resident).
pub fn world_transform(world: &World, entity: Entity) -> Option<Transform> {
    let entity = world.entity(entity).ok()?;
    let placed = Parent::resolve(entity.get::<&Parent>().as_deref(), entity.get::<&Transform>().as_deref());
    placed.filter(|_| !entity.has::<crate::Resident>())
}

fn missing(entity: Entity) -> Error {
    Error::Invalid(format!("entity {} does not exist", entity.id()))
}

/// Hangs `child` from `parent`, in place of any parent that it had. Its transform is now relative to that.
///
/// # Errors
/// If either entity does not exist, or `parent` is `child` or hangs from it. Nothing is changed then.
pub fn attach(world: &mut World, child: Entity, parent: Parent) -> Result<()> {
    ensure!(world.contains(parent.entity), "{}", missing(parent.entity));
    let above =
        std::iter::successors(Some(parent.entity), |entity| Some(world.get::<&Parent>(*entity).ok()?.entity));
    // A cycle that was inserted by hand would make the way up endless.
    ensure!(
        above.take(world.len() as usize).all(|entity| entity != child),
        "entity {} cannot hang from entity {}: that would make a cycle",
        child.id(),
        parent.entity.id()
    );
    world.insert_one(child, Parent { placed: None, ..parent }).map_err(|_| missing(child))
}

/// As [`attach`] to an entity, but changes the child's transform so that it stays where it is in the world.
///
/// # Errors
/// As [`attach`]; and if either has no [`world_transform`], or the parent's scale is zero.
pub fn attach_in_place(world: &mut World, child: Entity, parent: Entity) -> Result<()> {
    let unplaced =
        |entity: Entity| Error::Invalid(format!("entity {} has no place in the world", entity.id()));
    let placed = world_transform(world, child).ok_or_else(|| unplaced(child))?;
    let to_parent =
        world_transform(world, parent).and_then(|place| place.inverse()).ok_or_else(|| unplaced(parent))?;
    attach(world, child, Parent::new(parent))?;
    let parent = Parent { placed: Some(placed), ..Parent::new(parent) };
    world.insert(child, (parent, to_parent * placed)).map_err(|_| missing(child))
}

/// Frees `child` from its parent, and leaves it where the last step put it in the world.
///
/// # Errors
/// If it does not exist.
pub fn detach(world: &mut World, child: Entity) -> Result<()> {
    ensure!(world.contains(child), "{}", missing(child));
    match world.remove_one::<Parent>(child).ok().and_then(|parent| parent.placed) {
        Some(placed) => world.insert_one(child, placed).map_err(|_| missing(child)),
        None => Ok(()),
    }
}

/// Despawns `root` and all that hangs from it, and returns how many entities that was. It reads every
/// [`Parent`] in the world once.
pub fn despawn_subtree(world: &mut World, root: Entity) -> usize {
    let mut children: HashMap<Entity, Vec<Entity>> = HashMap::new();
    for (child, parent) in world.query_mut::<(Entity, &Parent)>() {
        children.entry(parent.entity).or_default().push(child);
    }
    let mut pending = vec![root];
    let mut count = 0;
    while let Some(entity) = pending.pop() {
        count += usize::from(world.despawn(entity).is_ok());
        pending.extend(children.remove(&entity).into_iter().flatten());
    }
    count
}
