//! What steered people do now and then: pause, wave and look about.
//!
//! An agent has a mixer or an IK goal only while it uses one, so the others pay nothing.

use std::f32::consts::TAU;

use throng::animation::{Channel, Mixer, Motion};
use throng::curves::Easing;
use throng::glam::{Quat, Vec3};
use throng::hecs::{Entity, World};
use throng::kinematics::Ik;
use throng::steering::Steer;
use throng::{LayerMode, Transform};

use super::cast::{Cast, Draw};

/// Only so many, which are the nearest to the camera, have habits.
const MOST: usize = 16_384;
/// In seconds: between one agent's habits, the length of one, and the fade at each end.
const PERIOD: f32 = 26.0;
const LENGTH: f32 = 4.0;
const FADE: f32 = 0.6;
/// A prime above [`MOST`], so that stepping by it visits everyone, and neighbours at different times.
const STRIDE: usize = 20_011;

/// One agent's habit, while it lasts.
struct Habit {
    elapsed: f32,
    /// The speed to go on at, if it has paused.
    resume: Option<f32>,
    waves: bool,
}

#[derive(Default)]
pub(super) struct Habits {
    started: usize,
    /// How many should have started by now.
    due: f64,
}

impl Habits {
    pub fn step(&mut self, world: &mut World, cast: &Cast, members: &[Entity], seconds: f32) {
        throng::internal::profile::zone!("habits");
        let count = members.len().min(MOST);
        self.due += f64::from(count as f32 * seconds.min(PERIOD) / PERIOD);
        while count > 0 && ((self.started + 1) as f64) < self.due {
            self.started += 1;
            let index = self.started % count * STRIDE % count;
            start(world, cast, index, members[index], cast.unit(Draw::Habit, self.started));
        }

        type Parts<'a> = (Entity, &'a mut Habit, &'a Transform, Option<&'a mut Mixer>, Option<&'a mut Ik>);
        let mut over = Vec::new();
        for (entity, habit, transform, mixer, ik) in world.query_mut::<Parts<'_>>() {
            habit.elapsed += seconds;
            let weight =
                Easing::Smooth.apply((habit.elapsed.min(LENGTH - habit.elapsed) / FADE).clamp(0.0, 1.0));
            if let Some(mixer) = mixer.filter(|_| habit.waves) {
                mixer.channels[0].weight = weight;
            }
            for look in ik.into_iter().flat_map(|ik| &mut ik.looks) {
                let aside = Quat::from_rotation_y(1.1 * (TAU * habit.elapsed / LENGTH).sin());
                (look.target, look.weight) =
                    (transform.transform_point(aside * Vec3::new(0.0, 4.0, 20.0)), weight);
            }
            over.extend((habit.elapsed >= LENGTH).then_some(entity));
        }
        over.into_iter().for_each(|entity| end(world, entity));
    }
}

/// Ends the agent's habit, if it has one.
pub(super) fn end(world: &mut World, entity: Entity) {
    let Ok(habit) = world.remove_one::<Habit>(entity) else { return };
    if let (Some(speed), Ok(steer)) = (habit.resume, world.query_one_mut::<&mut Steer>(entity)) {
        steer.speed = speed;
    }
    let _ = if habit.waves {
        world.remove_one::<Mixer>(entity).map(drop)
    } else {
        world.remove_one::<Ik>(entity).map(drop)
    };
}

/// Does nothing to one that is not steered, or is still busy. `choice` is from 0 to 1.
fn start(world: &mut World, cast: &Cast, index: usize, entity: Entity, choice: f32) {
    let Ok((steer, None, holds)) =
        world.query_one_mut::<(&mut Steer, Option<&Habit>, Option<&Mixer>)>(entity)
    else {
        return;
    };
    let (actor, waves) = (cast.actor(index), choice < 0.35 && holds.is_none());
    let resume = (0.2..0.5).contains(&choice).then(|| std::mem::take(&mut steer.speed));
    let habit = Habit { elapsed: 0.0, resume, waves };
    // The entity has just been found.
    let _ = if waves {
        let mut mixer = Mixer::default();
        mixer.channels.push(Channel::new(LayerMode::Cover, actor.arm, Motion::clip(actor.wave)));
        world.insert(entity, (habit, mixer))
    } else {
        let mut ik = Ik::default();
        ik.looks.extend(actor.look);
        world.insert(entity, (habit, ik))
    };
}
