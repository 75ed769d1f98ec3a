//! Runs the followers and the tracks of a world.

use hecs::{Component, Entity, World};

use super::{Follower, Tracks};
use crate::base::parallel::each;
use crate::profile::zone;
use crate::{Opacity, Result, Tint, Transform};

/// Advances every follower and then all tracks, and reports one whose clock is not valid.
pub(crate) fn advance(world: &mut World, seconds: f32) -> Result<()> {
    let any = |archetype: &hecs::Archetype| archetype.has::<Follower>() || archetype.has::<Tracks>();
    if !world.archetypes().any(any) {
        return Ok(());
    }
    zone!(Animate, "curves");
    supply(world, Transform::IDENTITY, |_: &Follower| true);
    supply(world, Transform::IDENTITY, Tracks::moves);
    supply(world, Tint(glam::Vec3::ONE), |tracks: &Tracks| tracks.tint.is_some());
    supply(world, Opacity(1.0), |tracks: &Tracks| tracks.opacity.is_some());

    let followed = each::<(&mut Follower, &mut Transform)>(world, |(follower, transform)| {
        follower.advance(seconds, transform)
    });
    type Played<'a> =
        (&'a mut Tracks, Option<&'a mut Transform>, Option<&'a mut Tint>, Option<&'a mut Opacity>);
    let played = each::<Played<'_>>(world, |(tracks, transform, tint, opacity)| {
        let duration = tracks.duration().into();
        tracks.clock.advance(seconds, duration)?;
        let time = tracks.clock.read(duration).0 as f32;
        if let Some(transform) = transform {
            tracks.place(time, transform);
        }
        if let Some((tint, keys)) = tint.zip(tracks.tint.as_ref()) {
            tint.0 = keys.at(time);
        }
        if let Some((opacity, keys)) = opacity.zip(tracks.opacity.as_ref()) {
            opacity.0 = keys.at(time);
        }
        Ok(())
    });
    followed.and(played)
}

/// Gives `value` to each entity that lacks a `T`, and has a `D` that `needs` one.
fn supply<D: Component, T: Component + Copy>(world: &mut World, value: T, needs: impl Fn(&D) -> bool) {
    let lacking = world.query_mut::<(Entity, &D)>().without::<&T>().into_iter();
    let lacking: Vec<Entity> =
        lacking.filter(|(_, driver)| needs(driver)).map(|(entity, _)| entity).collect();
    for entity in lacking {
        world.insert_one(entity, value).expect("the query has just found it");
    }
}
