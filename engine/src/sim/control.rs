//! Runs the controllers.

use hecs::World;

use crate::animation::{Animator, Controller, Events, Locomotion, Mixer, RootMotion, Step};
use crate::base::error::ensure;
use crate::base::parallel::each;
use crate::{ClipInfo, Layers, Playback, Result, Transform};

/// The components that [`Controllers`] holds, as a query.
pub(super) type ControllerQuery<'a> = (
    Option<&'a mut Playback>,
    Option<&'a mut Locomotion>,
    Option<&'a mut Mixer>,
    Option<&'a mut Animator>,
    Option<&'a mut Events>,
    Option<&'a mut RootMotion>,
);

/// One entity's controllers, and the components that listen to them.
pub(super) struct Controllers<'a> {
    pub playback: Option<&'a mut Playback>,
    pub locomotion: Option<&'a mut Locomotion>,
    pub mixer: Option<&'a mut Mixer>,
    pub animator: Option<&'a mut Animator>,
    pub events: Option<&'a mut Events>,
    pub root: Option<&'a mut RootMotion>,
}

impl<'a> Controllers<'a> {
    #[inline]
    pub fn new((playback, locomotion, mixer, animator, events, root): ControllerQuery<'a>) -> Self {
        Self { playback, locomotion, mixer, animator, events, root }
    }

    /// Advances each that is valid, and reports one that is not. `identity` seeds an animator.
    #[inline(always)]
    pub fn advance(
        self,
        clips: &[ClipInfo],
        seconds: f32,
        scale: f32,
        identity: u32,
        arrived: bool,
        layers: &mut Layers,
    ) -> Result<()> {
        let Self { playback, locomotion, mixer, animator, events, root } = self;
        let mut step = Step {
            clips,
            seconds,
            scale,
            walks: locomotion.is_some(),
            identity,
            arrived,
            struck: None,
            events,
            root,
        };
        let mut outcome = Ok(());
        run(playback, &mut step, layers, &mut outcome);
        run(locomotion, &mut step, layers, &mut outcome);
        run(mixer, &mut step, layers, &mut outcome);
        run(animator, &mut step, layers, &mut outcome);
        outcome
    }
}

/// Keeps the first error in `outcome`.
#[inline(always)]
fn run(
    controller: Option<&mut impl Controller>,
    step: &mut Step<'_>,
    layers: &mut Layers,
    outcome: &mut Result<()>,
) {
    if let Some(Err(error)) = controller.map(|controller| controller.advance(step, layers))
        && outcome.is_ok()
    {
        *outcome = Err(error);
    }
}

/// Precedes the controllers of a step.
pub(super) fn begin_step(world: &mut World) {
    world.query_mut::<&mut Events>().into_iter().for_each(Events::clear);
    world.query_mut::<&mut RootMotion>().into_iter().for_each(RootMotion::clear);
}

/// Follows them.
pub(super) fn apply_root_motion(world: &mut World) -> Result<()> {
    each::<(&RootMotion, Option<&mut Transform>)>(world, |(root, transform)| {
        ensure!(!root.apply || transform.is_some(), "root motion needs a Transform to move");
        transform.into_iter().filter(|_| root.apply).for_each(|transform| root.carry(transform));
        Ok(())
    })
}
