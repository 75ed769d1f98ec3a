//! Runs the controllers.

use hecs::World;

use super::Agent;
use super::herd::Herd;
use crate::animation::{Animator, Controller, Events, Locomotion, Mixer, RootMotion, Step};
use crate::batches::each;
use crate::curves::Follower;
use crate::profile::zone;
use crate::{Playback, Result, Transform};

/// Advances every controller that is valid, and reports one that is not.
pub(super) fn advance(world: &mut World, herds: &[Herd], seconds: f32) -> Result<()> {
    zone!("control");
    world.query_mut::<&mut Events>().into_iter().for_each(Events::clear);
    world.query_mut::<&mut RootMotion>().into_iter().for_each(RootMotion::clear);
    let outcomes = [
        each::<(&Follower, &mut Locomotion)>(world, |(follower, locomotion)| {
            locomotion.speed = follower.speed();
            Ok(())
        }),
        run::<Playback>(world, herds, seconds),
        run::<Locomotion>(world, herds, seconds),
        run::<Mixer>(world, herds, seconds),
        run::<Animator>(world, herds, seconds),
        each::<(&RootMotion, Option<&mut Transform>)>(world, |(root, transform)| {
            crate::error::ensure!(
                !root.apply || transform.is_some(),
                "root motion needs a Transform to move"
            );
            transform.into_iter().filter(|_| root.apply).for_each(|transform| root.carry(transform));
            Ok(())
        }),
    ];
    outcomes.into_iter().collect()
}

fn run<C: Controller>(world: &mut World, herds: &[Herd], seconds: f32) -> Result<()> {
    type Parts<'a, C> = (
        &'a mut C,
        &'a mut Agent,
        Option<&'a Transform>,
        Option<&'a mut Events>,
        Option<&'a mut RootMotion>,
        hecs::Satisfies<&'static Locomotion>,
    );
    each::<Parts<'_, C>>(world, |(controller, agent, transform, events, root, walks)| {
        // Gathering reports an agent of another simulation.
        let Some(herd) = herds.get(agent.character.0 as usize) else { return Ok(()) };
        let scale = transform.map_or(1.0, |transform| transform.scale);
        controller.advance(
            &mut Step { clips: herd.character.clips(), seconds, scale, walks, events, root },
            &mut agent.layers,
        )
    })
}
