//! A square at dusk: a fountain, fires and fireworks, and rings of people, some with torches that light them.
//!
//! The basin, the braziers and the torches are among the agents asked for, so that the count is what is simulated.

use std::f32::consts::{PI, TAU};

use throng::embed::Lighting;
use throng::glam::{Quat, Vec3, vec3};
use throng::hecs::Entity;
use throng::kinematics::Parent;
use throng::particles::Effect;
use throng::steering::{Obstacle, Route};
use throng::{Agent, Light, Result, Transform};

use crate::content::effects::EffectSource;
use crate::content::shapes;
use crate::input::Orbit;
use crate::scene::baked_model::ClipSet;
use crate::scene::effects::SecondaryEffect;
use crate::scene::grip::{self, Grip};
use crate::scene::layout::spread;
use crate::scene::routes::Oval;
use crate::scene::variety::{Goal, Pace, Stream, Variety};
use crate::scene::{Scene, SceneInfo, SceneOptions};

pub(super) const SCENE: SceneInfo = SceneInfo {
    agents: Some([30_000, 150]),
    particles: Some([1_000_000, 20_000]),
    has_torches: true,
    ..SceneInfo::new(
        "festival",
        "A square at dusk: people with torches, a fountain, smoke and fireworks",
        build,
    )
};

/// In metres: the fountain's basin, where people start, and the width of a ring of them.
const BASIN: f32 = 4.2;
const INNER: f32 = 5.0;
const RING: f32 = 3.0;
/// People to a square metre.
const DENSITY: f32 = 0.33;

const FIRES: [Vec3; 2] = [vec3(-9.5, 0.0, -3.0), vec3(9.0, 0.0, -6.0)];
const FIRE_SCALE: f32 = 0.7;
const LAUNCH: Vec3 = vec3(6.0, 0.0, -42.0);

/// The number of the agent that is the basin. The braziers follow it.
const SCENERY: usize = 12;
/// By default every so manyth agent is a torch in the hand of the one before, up to this number.
const TORCH_EVERY: usize = 11;
const TORCHES_UNTIL: usize = 3000;
/// A torch's light, and where that is above its grip.
const TORCH_LIGHT: Light = Light::point(vec3(1.1, 0.55, 0.2), 4.0);
const FLAME: Vec3 = vec3(0.0, 0.65, 0.0);

fn dusk(lighting: &mut Lighting) {
    lighting.to_sun = vec3(-0.85, 0.2, 0.45);
    lighting.sun_color = vec3(0.34, 0.17, 0.09);
    lighting.sky_color = vec3(0.012, 0.025, 0.09);
    lighting.horizon_color = vec3(0.17, 0.12, 0.17);
    lighting.haze = 0.005;
}

struct Square {
    /// The basin, then each brazier.
    scenery: Vec<(Agent, Transform)>,
    torch: Agent,
    /// By character.
    grips: Vec<(throng::CharacterId, Grip)>,
    rings: Vec<Route>,
    /// Which of the scene's secondary effects the torches play.
    flames: usize,
    /// Every so manyth agent is a torch, up to a number.
    torch_every: usize,
    torches_until: usize,
}

impl Square {
    /// How agent `index` holds a torch, if the next one that is no scenery is that torch.
    fn grip_of(&self, variety: &Variety, index: usize) -> Option<&Grip> {
        let rank = if index < SCENERY { index } else { index - self.scenery.len() };
        let bears = (rank + 2).is_multiple_of(self.torch_every) && rank + 1 < self.torches_until;
        self.grips.iter().find(|(id, _)| bears && *id == variety.model(index).id).map(|(_, grip)| grip)
    }

    fn spawn(&mut self, scene: &mut Scene, variety: &Variety, spawned: &[Entity]) -> Result<Entity> {
        let index = spawned.len();
        if let Some(prop) = self.scenery.get(index.wrapping_sub(SCENERY)) {
            return Ok(scene.world.spawn(*prop));
        }
        let before =
            index.checked_sub(1 + if index == SCENERY + self.scenery.len() { self.scenery.len() } else { 0 });
        if let Some((bearer, grip)) =
            before.and_then(|bearer| Some((spawned[bearer], self.grip_of(variety, bearer)?)))
        {
            let (mixer, (parent, transform)) = grip.hold(bearer);
            let _ = scene.world.insert_one(bearer, mixer);
            let torch = scene.world.spawn((self.torch, parent, transform));
            scene.play_secondary_effect(self.flames, torch);
            scene.world.spawn((TORCH_LIGHT, Parent::new(torch), Transform::at(FLAME)));
            return Ok(torch);
        }

        let radius = (INNER * INNER + index as f32 / (PI * DENSITY)).sqrt();
        let ring = ((radius - INNER) / RING) as usize;
        // Neighbouring rings go opposite ways.
        let oval = |ring: usize| {
            let radius =
                (INNER + (ring as f32 + 0.5) * RING) * if ring.is_multiple_of(2) { 1.0 } else { -1.0 };
            Oval { place: Transform::IDENTITY, straight: 0.0, radius }
        };
        while self.rings.len() <= ring {
            self.rings.push(oval(self.rings.len()).route(scene, RING * 0.7)?);
        }
        let angle = TAU * spread(index) + variety.jitter(Stream::Along, index, 0.4) / radius;
        let mut place = Quat::from_rotation_y(angle) * Vec3::Z * radius;
        for fire in FIRES {
            place = fire + (place - fire).clamp_length_min(1.1);
        }
        let activity = variety.unit(Stream::Activity, index);
        let mut walker = if activity < 0.1 || radius < INNER + 0.6 {
            variety.walker(
                index,
                place,
                angle + PI + variety.jitter(Stream::Heading, index, 0.4),
                Pace::Stand,
                Goal::Nowhere,
            )
        } else {
            let pace = if activity > 0.98 { Pace::Run } else { Pace::Walk };
            let heading = angle + (PI / 2.0).copysign(oval(ring).radius);
            variety.walker(index, place, heading, pace, Goal::Along(self.rings[ring].clone()))
        };
        if self.grip_of(variety, index).is_none() {
            return scene.spawn(walker);
        }
        // Nothing can hang from a resident, and a mixer holds up the torch in place of the idle actions.
        walker.spec.animator = None;
        Ok(scene.spawn_components(walker))
    }
}

/// Lets each torch's light waver, and despawns those whose torch is gone.
fn flicker(scene: &mut Scene) -> Result<()> {
    let mut orphans = Vec::new();
    for (entity, light, parent) in scene.world.query::<(Entity, &mut Light, &Parent)>().iter() {
        let wave = |rate: f64| (scene.seconds * rate + f64::from(entity.id())).sin() as f32;
        light.color = TORCH_LIGHT.color * (1.0 + 0.1 * wave(13.0) + 0.07 * wave(29.0));
        orphans.extend((!scene.world.contains(parent.entity())).then_some(entity));
    }
    orphans.into_iter().for_each(|orphan| _ = scene.world.despawn(orphan));
    Ok(())
}

fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let variety = Variety::prepared(scene, options, ClipSet::Crowd, grip::prepare)?;
    let mut grips = Vec::new();
    for model in variety.models() {
        grips.extend(Grip::of(model, &scene.simulation)?.map(|grip| (model.id, grip)));
    }

    // One rocket makes hundreds of stars at once, which would swamp a small count.
    let fireworks = scene
        .add_secondary_effect(SecondaryEffect::new(EffectSource::find("fireworks")?.load()?, |all| {
            all.saturating_sub(5000) / 3
        }));
    let smoke = scene
        .add_secondary_effect(SecondaryEffect::new(EffectSource::find("smoke")?.load()?, |all| all / 16));
    let flames = scene.add_secondary_effect(SecondaryEffect::new(
        Effect::parse(include_str!("../../effects/torch.toml"))?,
        |all| all / 8,
    ));
    let launch = scene.world.spawn((Transform::at(LAUNCH),));
    scene.play_secondary_effect(fireworks, launch);
    scene.world.spawn((Obstacle::circle(BASIN), Transform::IDENTITY));
    let brazier = scene.add_prop(&shapes::brazier())?;
    let mut scenery = vec![(scene.add_prop(&shapes::basin(BASIN))?, Transform::IDENTITY)];
    for fire in FIRES {
        let hearth = Transform { scale: FIRE_SCALE, ..Transform::at(fire.with_y(shapes::BRAZIER_HEIGHT)) };
        let hearth = scene.world.spawn((Obstacle::circle(1.0), hearth));
        scene.play_secondary_effect(smoke, hearth);
        scenery.push((brazier, Transform::at(fire)));
    }

    let people = scene.agents - scene.agents.saturating_sub(SCENERY).min(scenery.len());
    let [torch_every, torches_until] = match options.torches {
        Some(torches) if torches > people / 2 => {
            let agents = scene.agents;
            return Err(throng::Error::Invalid(format!(
                "{agents} agents have at most {} torches, since each torch and its bearer are two of them",
                people / 2
            )));
        }
        Some(torches) => {
            let every = people / torches.max(1);
            [every, every * torches]
        }
        None => [TORCH_EVERY, TORCHES_UNTIL],
    };
    let torch = scene.add_prop(&shapes::torch())?;
    let mut square = Square { scenery, torch, grips, rings: Vec::new(), flames, torch_every, torches_until };
    scene.populate(variety, move |scene, variety, spawned| square.spawn(scene, variety, spawned))?;
    scene.start_effects(options)?;

    scene.orbit = Orbit { target: Vec3::Y * 3.4, yaw: 0.0, pitch: 0.06, distance: 21.0 };
    scene.script = Some(Box::new(|scene, _| flicker(scene)));
    scene.shadow_margin = 25.0;
    dusk(&mut scene.render.lighting);
    Ok(())
}
