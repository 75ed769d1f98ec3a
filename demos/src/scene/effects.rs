//! A scene's effects: a main one, and secondary effects that take their shares of the particles first.
//!
//! A new count starts new emitters and lets the old ones' particles live out their time, so nothing jumps.

use std::f32::consts::TAU;

use throng::curves::{Ends, Follower, Repeat, SpeedProfile, Spline};
use throng::glam::{Quat, Vec3};
use throng::hecs::{Entity, World};
use throng::kinematics::Parent;
use throng::particles::Effect;
use throng::{Emitter, Result, Transform};

use super::baked_model::ClipSet;
use super::variety::{Activity, Variety};
use super::{Scene, SceneOptions};
use crate::content::character::RUN_SPEED;
use crate::content::effect_watch::EffectWatch;
use crate::content::effects::{self, DRAWN_COPIES, EffectSource};

/// Of the circle that a burning character runs, in metres.
const TRACK_RADIUS: f32 = 2.2;

/// A secondary effect of fewer particles would not be recognised.
const LEAST: usize = 100;

#[derive(Default)]
pub(crate) struct SceneEffects {
    main: Option<MainEffect>,
    secondary: Vec<SecondaryEffect>,
}

struct MainEffect {
    /// As last loaded.
    effect: Effect,
    /// What it is scaled to; `None` while it keeps the count of its file.
    count: Option<usize>,
    place: Attachment,
}

/// An effect that plays at several places.
pub(crate) struct SecondaryEffect {
    effect: Effect,
    /// The most particles that it may have, of all there are. It never has more than its file gives it.
    share: fn(usize) -> usize,
    places: Vec<Attachment>,
}

impl SecondaryEffect {
    pub fn new(effect: Effect, share: fn(usize) -> usize) -> Self {
        Self { effect, share, places: Vec::new() }
    }
}

/// What an emitter hangs from, and that emitter.
struct Attachment {
    parent: Entity,
    emitter: Option<Entity>,
}

impl Attachment {
    fn effect(&self, world: &World) -> Option<Effect> {
        Some(world.get::<&Emitter>(self.emitter?).ok()?.effect.clone())
    }

    fn play(&mut self, world: &mut World, effect: Option<&Effect>, warm: bool) {
        if self.effect(world).as_ref() == effect {
            return;
        }
        if let Some(old) = self.emitter.take() {
            let _ = world.despawn(old);
        }
        self.emitter = effect.map(|effect| {
            let mut emitter = Emitter::new(effect.clone());
            // What happens only once would be over before the first frame.
            emitter.warm_start = warm
                && !effects::wants_surface(effect)
                && effect.emitters().iter().any(|emitter| {
                    (emitter.rate > 0.0 && emitter.duration.is_none())
                        || emitter.bursts.iter().any(|burst| burst.every.is_some())
                });
            world.spawn((emitter, Parent::new(self.parent), Transform::IDENTITY))
        });
    }
}

impl Scene {
    /// Returns its number, for [`play_secondary_effect`](Self::play_secondary_effect).
    pub(crate) fn add_secondary_effect(&mut self, effect: SecondaryEffect) -> usize {
        self.effects.secondary.push(effect);
        self.effects.secondary.len() - 1
    }

    /// Has a secondary effect play at `parent` too, for as long as that exists.
    pub(crate) fn play_secondary_effect(&mut self, number: usize, parent: Entity) {
        self.effects.secondary[number].places.push(Attachment { parent, emitter: None });
    }

    /// Starts the chosen effect at the origin, already under way, and the secondary effects. One that starts on a
    /// surface gets a character to run round with it.
    pub(crate) fn start_effects(&mut self, options: &SceneOptions) -> Result<(EffectSource, Effect)> {
        let source = EffectSource::find(options.effect.as_deref().unwrap_or("fountain"))?;
        let own = options.particles.is_none() && !matches!(source, EffectSource::BuiltIn(info) if info.fine);
        if let EffectSource::File(path) = &source {
            self.watch = Some(EffectWatch::new(path.clone()));
        }
        let effect = source.load()?;
        let parent = if effects::wants_surface(&effect) && options.particles != Some(0) {
            self.spawn_runner(options)?
        } else {
            self.world.spawn((Transform::IDENTITY,))
        };
        self.effects.main = Some(MainEffect {
            effect: effect.clone(),
            count: None,
            place: Attachment { parent, emitter: None },
        });
        self.distribute_particles(self.particles, own, true)?;
        Ok((source, effect))
    }

    fn spawn_runner(&mut self, options: &SceneOptions) -> Result<Entity> {
        let runner =
            Variety::new(self, options, ClipSet::Chosen)?.agent(0, Vec3::ZERO, 0.0, Activity::Running);
        let points =
            (0..16).map(|nth| Quat::from_rotation_y(TAU * nth as f32 / 16.0) * Vec3::Z * TRACK_RADIUS);
        let track = Spline::catmull_rom(&Vec::from_iter(points), Ends::Closed)?;
        let mut follower = Follower::with_top_speed(track, SpeedProfile::constant(), RUN_SPEED)?;
        follower.clock.repeat = Repeat::Loop;
        self.agents += 1;
        let runner = self.spawn_components(runner);
        // It has just been spawned.
        let _ = self.world.insert_one(runner, follower);
        Ok(runner)
    }

    /// Whether it offers [`set_particles`](Self::set_particles).
    pub fn can_set_particles(&self) -> bool {
        self.effects.main.is_some()
    }

    /// Scales its effects to about `count` particles in all. A count that memory cannot hold changes nothing.
    pub fn set_particles(&mut self, count: usize) -> Result<()> {
        if self.can_set_particles() {
            self.distribute_particles(count, false, false)
        } else {
            Err(self.cannot_change("particles"))
        }
    }

    /// Shares the particles out anew, after places have come or gone.
    pub(crate) fn redistribute_particles(&mut self) -> Result<()> {
        let own = self.effects.main.as_ref().is_some_and(|main| main.count.is_none());
        self.distribute_particles(self.particles, own, false)
    }

    /// With `own`, the main effect keeps the count of its file. With `warm`, new emitters are already under way.
    fn distribute_particles(&mut self, count: usize, own: bool, warm: bool) -> Result<()> {
        let SceneEffects { main: Some(main), secondary } = &mut self.effects else { return Ok(()) };
        let world = &mut self.world;
        let mut taken = 0;
        let mut plans = Vec::new();
        for other in secondary.iter_mut() {
            let orphans = Vec::from_iter(other.places.extract_if(.., |place| !world.contains(place.parent)));
            for mut gone in orphans {
                gone.play(world, None, false);
            }
            let full = other.effect.steady_count().max(1) as usize;
            let share = (other.share)(count);
            let each = (share / other.places.len().max(1)).clamp(full.min(LEAST), full);
            let playing = (share / each).min(other.places.len());
            let scaled =
                if each == full { other.effect.clone() } else { other.effect.scaled_to(each as u64)? };
            plans.push((playing, scaled));
            taken += playing * each;
        }
        let rest = (!own).then_some(count - taken);
        let fitted = effects::fit(main.effect.clone(), rest, DRAWN_COPIES)?;

        main.count = rest;
        self.particles = taken + rest.unwrap_or(fitted.steady_count() as usize);
        main.place.play(world, (rest != Some(0)).then_some(&fitted), warm);
        for (other, (playing, effect)) in secondary.iter_mut().zip(plans) {
            for (nth, place) in other.places.iter_mut().enumerate() {
                place.play(world, (nth < playing).then_some(&effect), warm);
            }
        }
        Ok(())
    }

    /// Takes in the effect file if it has been saved, and keeps the particles. If it is now broken, the last good effect
    /// plays on, and the mistake is returned once.
    pub fn reload_effect(&mut self) -> Result<()> {
        let (Some(watch), Some(main)) = (&mut self.watch, &mut self.effects.main) else { return Ok(()) };
        let Some(saved) = watch.poll() else { return Ok(()) };
        let fitted =
            saved.and_then(|saved| Ok((effects::fit(saved.clone(), main.count, DRAWN_COPIES)?, saved)));
        watch.error = fitted.as_ref().err().cloned();
        let fitted = fitted.map(|(fitted, saved)| {
            main.effect = saved;
            fitted
        })?;
        let Some(playing) = main.place.effect(&self.world) else { return Ok(()) };
        self.simulation.reload_effect(&mut self.world, &playing, &fitted)
    }
}
