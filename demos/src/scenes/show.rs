//! A scene's effects: a main one, and side effects that take their shares of the particles first.
//!
//! A new count starts new emitters and lets the old ones' particles live out their time, so nothing jumps.

use std::f32::consts::TAU;

use throng::curves::{Ends, Follower, Repeat, SpeedProfile, Spline};
use throng::glam::{Quat, Vec3};
use throng::hecs::{Entity, World};
use throng::kinematics::Parent;
use throng::particles::Effect;
use throng::{Emitter, Result, Transform};

use super::actor::Repertoire;
use super::cast::{Activity, Cast};
use super::{Scene, SceneOptions};
use crate::character::RUN_SPEED;
use crate::effects::{self, DRAWN_COPIES, Source, Watch};

/// Of the circle that a burning character runs, in metres.
const TRACK_RADIUS: f32 = 2.2;

/// A side effect of fewer particles would not be recognised.
const LEAST: usize = 100;

#[derive(Default)]
pub(super) struct Show {
    main: Option<Main>,
    sides: Vec<Side>,
}

struct Main {
    /// As last loaded.
    effect: Effect,
    /// What it is scaled to; `None` while it keeps the count of its file.
    count: Option<usize>,
    place: Place,
}

/// An effect that plays at several places.
pub(super) struct Side {
    effect: Effect,
    /// The most particles that it may have, of all there are. It never has more than its file gives it.
    share: fn(usize) -> usize,
    places: Vec<Place>,
}

impl Side {
    pub fn new(effect: Effect, share: fn(usize) -> usize) -> Self {
        Self { effect, share, places: Vec::new() }
    }
}

/// What an emitter hangs from, and that emitter.
struct Place {
    holder: Entity,
    emitter: Option<Entity>,
}

impl Place {
    fn play(&mut self, world: &mut World, effect: Option<&Effect>, warm: bool) {
        let playing =
            self.emitter.and_then(|entity| Some(world.get::<&Emitter>(entity).ok()?.effect.clone()));
        if playing.as_ref() == effect {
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
            world.spawn((emitter, Parent::new(self.holder), Transform::IDENTITY))
        });
    }
}

impl Scene {
    /// Returns its number, for [`light`](Self::light).
    pub(super) fn add_side(&mut self, side: Side) -> usize {
        self.show.sides.push(side);
        self.show.sides.len() - 1
    }

    /// Has a side effect play at `holder` too, for as long as that exists.
    pub(super) fn light(&mut self, side: usize, holder: Entity) {
        self.show.sides[side].places.push(Place { holder, emitter: None });
    }

    /// Starts the chosen effect at the origin, already under way, and the side effects. One that starts on a
    /// surface gets a character to run round with it.
    pub(super) fn start_show(&mut self, options: &SceneOptions) -> Result<(Source, Effect)> {
        let source = Source::find(options.effect.as_deref().unwrap_or("fountain"))?;
        let own = options.particles.is_none() && !matches!(source, Source::BuiltIn(info) if info.fine);
        if let Source::File(path) = &source {
            self.watch = Some(Watch::new(path.clone()));
        }
        let effect = source.load()?;
        let holder = if effects::wants_surface(&effect) && options.particles != Some(0) {
            self.spawn_runner(options)?
        } else {
            self.world.spawn((Transform::IDENTITY,))
        };
        self.show.main =
            Some(Main { effect: effect.clone(), count: None, place: Place { holder, emitter: None } });
        self.share_out(self.particles, own, true)?;
        Ok((source, effect))
    }

    fn spawn_runner(&mut self, options: &SceneOptions) -> Result<Entity> {
        let runner =
            Cast::new(self, options, Repertoire::Chosen)?.agent(0, Vec3::ZERO, 0.0, Activity::Running);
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
    pub fn live_particles(&self) -> bool {
        self.show.main.is_some()
    }

    /// Scales its effects to about `count` particles in all. A count that memory cannot hold changes nothing.
    pub fn set_particles(&mut self, count: usize) -> Result<()> {
        if self.live_particles() { self.share_out(count, false, false) } else { Err(self.fixed("particles")) }
    }

    /// Shares the particles out anew, after places have come or gone.
    pub(super) fn relight(&mut self) -> Result<()> {
        self.share_out(
            self.particles,
            self.show.main.as_ref().is_some_and(|main| main.count.is_none()),
            false,
        )
    }

    /// With `own`, the main effect keeps the count of its file. With `warm`, new emitters are already under way.
    fn share_out(&mut self, count: usize, own: bool, warm: bool) -> Result<()> {
        let (Show { main: Some(main), sides }, world) = (&mut self.show, &mut self.world) else {
            return Ok(());
        };
        let (mut taken, mut plans) = (0, Vec::new());
        for side in sides.iter_mut() {
            for mut gone in Vec::from_iter(side.places.extract_if(.., |place| !world.contains(place.holder)))
            {
                gone.play(world, None, false);
            }
            let (full, share) = (side.effect.steady_count().max(1) as usize, (side.share)(count));
            let each = (share / side.places.len().max(1)).clamp(full.min(LEAST), full);
            let lit = (share / each).min(side.places.len());
            plans.push((
                lit,
                if each == full { side.effect.clone() } else { side.effect.scaled_to(each as u64)? },
            ));
            taken += lit * each;
        }
        let rest = (!own).then_some(count - taken);
        let fitted = effects::fit(main.effect.clone(), rest, DRAWN_COPIES)?;

        (main.count, self.particles) = (rest, taken + rest.unwrap_or(fitted.steady_count() as usize));
        main.place.play(world, (rest != Some(0)).then_some(&fitted), warm);
        for (side, (lit, effect)) in sides.iter_mut().zip(plans) {
            for (nth, place) in side.places.iter_mut().enumerate() {
                place.play(world, (nth < lit).then_some(&effect), warm);
            }
        }
        Ok(())
    }

    /// Plays the effect file anew if it has been saved. If it is now broken, the last good effect
    /// plays on, and the mistake is returned once.
    pub fn reload_effect(&mut self) -> Result<()> {
        let (Some(watch), Some(main)) = (&mut self.watch, &mut self.show.main) else { return Ok(()) };
        let Some(saved) = watch.poll() else { return Ok(()) };
        let fitted =
            saved.and_then(|saved| Ok((effects::fit(saved.clone(), main.count, DRAWN_COPIES)?, saved)));
        watch.error = fitted.as_ref().err().cloned();
        let fitted = fitted.map(|(fitted, saved)| {
            main.effect = saved;
            fitted
        })?;
        if let Some(Ok(emitter)) =
            main.place.emitter.map(|entity| self.world.query_one_mut::<&mut Emitter>(entity))
        {
            // The picture is to show the file as it is now.
            (emitter.effect, emitter.linger) = (fitted, false);
        }
        Ok(())
    }
}
