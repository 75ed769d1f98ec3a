//! Runs the controllers.

use hecs::{Entity, World};

use super::Agent;
use super::crowd::Crowds;
use crate::animation::{Animator, Controller, Events, Locomotion, Mixer, RootMotion, Step};
use crate::base::parallel::each;
use crate::curves::Follower;
use crate::profile::zone;
use crate::{Playback, Result, Transform};

/// Advances every controller that is valid, and reports one that is not. `key` seeds the animators.
pub(super) fn advance(world: &mut World, crowds: &Crowds, key: u32, seconds: f32) -> Result<()> {
    zone!(Animate, "control");
    world.query_mut::<&mut Events>().into_iter().for_each(Events::clear);
    world.query_mut::<&mut RootMotion>().into_iter().for_each(RootMotion::clear);
    let outcomes = [
        each::<(&Follower, &mut Locomotion)>(world, |(follower, locomotion)| {
            locomotion.speed = follower.speed();
            Ok(())
        }),
        run::<Playback>(world, crowds, key, seconds),
        run::<Locomotion>(world, crowds, key, seconds),
        run::<Mixer>(world, crowds, key, seconds),
        run::<Animator>(world, crowds, key, seconds),
        each::<(&RootMotion, Option<&mut Transform>)>(world, |(root, transform)| {
            crate::base::error::ensure!(
                !root.apply || transform.is_some(),
                "root motion needs a Transform to move"
            );
            transform.into_iter().filter(|_| root.apply).for_each(|transform| root.carry(transform));
            Ok(())
        }),
    ];
    outcomes.into_iter().collect()
}

fn run<C: Controller>(world: &mut World, crowds: &Crowds, key: u32, seconds: f32) -> Result<()> {
    type Parts<'a, C> = (
        Entity,
        &'a mut C,
        &'a mut Agent,
        Option<&'a Transform>,
        Option<&'a mut Events>,
        Option<&'a mut RootMotion>,
        hecs::Satisfies<&'static Locomotion>,
    );
    each::<Parts<'_, C>>(world, |(entity, controller, agent, transform, events, root, walks)| {
        // Gathering reports an agent of another simulation.
        let Some(crowd) = crowds.get(agent.character) else { return Ok(()) };
        let scale = transform.map_or(1.0, |transform| transform.scale);
        let identity = key ^ entity.id();
        controller.advance(
            &mut Step { clips: crowd.character.clips(), seconds, scale, walks, identity, events, root },
            &mut agent.layers,
        )
    })
}
