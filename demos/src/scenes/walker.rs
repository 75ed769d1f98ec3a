//! A character under a state machine, steered by the keyboard, among bystanders.

use std::f32::consts::PI;

use throng::animation::{Animator, Condition, Fade, Motion, Region, State, StateMachine, Transition};
use throng::curves::Repeat;
use throng::glam::{Quat, Vec3};
use throng::hecs::Entity;
use throng::{Error, LayerMode, Result, Transform};

use crate::input::{Key, Keys, Orbit};
use crate::scene::baked_model::{BakedModel, ClipSet};
use crate::scene::variety::{Activity, Stream, Variety};
use crate::scene::{Scene, SceneInfo, SceneOptions};

pub(super) const SCENE: SceneInfo = SceneInfo {
    agents: Some([40, 12]),
    key_help: &[
        ("Up, W", "walk"),
        ("Shift", "run"),
        ("Down, S", "back away"),
        ("Left, Right, A, D", "turn"),
        ("Space", "wave"),
    ],
    ..SceneInfo::new("walker", "A character that you steer: it stands, walks, runs and waves", build)
};

/// In metres a second squared, and radians a second.
const ACCELERATION: f32 = 2.5;
const TURNING: f32 = 2.2;

/// The golden angle, which spreads a spiral's points evenly.
const SPIRAL: f32 = 2.399_963;

/// The legs follow the speed, and an arm waves over them when asked.
fn machine(model: &BakedModel) -> Result<StateMachine> {
    let body = Region::new([State::new("move", Motion::gaits(model.gaits.clone())).driven_by("speed")], []);
    let arm = Region::new(
        [
            State::new("rest", Motion::NOTHING),
            State::new("wave", Motion::clip(model.wave).with_repeat(Repeat::Once)),
        ],
        [
            Transition::new("rest", "wave", Fade::new(0.35)).when(Condition::Triggered("greet".into())),
            Transition::new("wave", "rest", Fade::new(0.45)).when(Condition::Played(0.8)),
        ],
    );
    StateMachine::new(&["speed", "greet"], [body, arm.layered(LayerMode::Cover, model.arm)])
}

fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let variety = Variety::new(scene, options, ClipSet::Everyday)?;
    for index in 1..scene.agents {
        let place =
            Quat::from_rotation_y(index as f32 * SPIRAL) * Vec3::Z * (6.5 + 2.2 * (index as f32).sqrt());
        scene.spawn(variety.agent(
            index,
            place,
            variety.jitter(Stream::Heading, index, PI),
            Activity::Standing,
        ))?;
    }
    scene.orbit = Orbit { target: Vec3::Y, yaw: 0.5, pitch: 0.18, distance: 4.5 };
    scene.shadow_margin = 18.0;
    if scene.agents == 0 {
        return Ok(());
    }
    let (agent, transform, tint) = variety.body(0, Vec3::ZERO, 0.0);
    let model = variety.model(0);
    let entity = scene.world.spawn((agent, transform, tint, Animator::new(machine(model)?)));
    let mut player = Player {
        entity,
        walk_speed: model.walk.speed,
        run_speed: model.run.speed,
        speed: 0.0,
        unattended: Some(0.0),
    };
    scene.script = Some(Box::new(move |scene, seconds| player.step(scene, seconds)));
    Ok(())
}

struct Player {
    entity: Entity,
    walk_speed: f32,
    run_speed: f32,
    speed: f32,
    /// The seconds for which it has moved on its own. The first key ends that.
    unattended: Option<f32>,
}

/// What the player asks for.
#[derive(Clone, Copy, Default, PartialEq)]
struct Intent {
    ahead: f32,
    left: f32,
    run: bool,
    wave: bool,
}

impl Intent {
    fn of(keys: &Keys) -> Self {
        let axis = |less, more, [a, b]: [char; 2]| {
            (keys.axis(less, more) + keys.axis(Key::Char(a), Key::Char(b))).clamp(-1.0, 1.0)
        };
        Self {
            ahead: axis(Key::Down, Key::Up, ['s', 'w']),
            left: axis(Key::Right, Key::Left, ['d', 'a']),
            run: keys.held(Key::Shift),
            wave: keys.pressed(Key::Space),
        }
    }

    /// Walks and waves, runs, and stops to wave, round a circle.
    fn unattended(seconds: f32) -> Self {
        let time = seconds % 16.0;
        let ahead = f32::from(time < 11.5);
        let run = (5.0..9.0).contains(&time);
        Self {
            ahead,
            left: ahead * if run { 0.45 } else { 0.2 },
            run,
            wave: (0.3..0.6).contains(&(time % 12.5)),
        }
    }
}

impl Player {
    fn step(&mut self, scene: &mut Scene, seconds: f32) -> Result<()> {
        let asked = Intent::of(&scene.keys);
        self.unattended = self.unattended.filter(|_| asked == Intent::default()).map(|time| time + seconds);
        let intent = self.unattended.map_or(asked, Intent::unattended);
        let (transform, animator) = scene
            .world
            .query_one_mut::<(&mut Transform, &mut Animator)>(self.entity)
            .map_err(|_| Error::Invalid("the walker is gone".into()))?;

        let top_speed = if intent.run && intent.ahead > 0.0 { self.run_speed } else { self.walk_speed };
        let wanted = intent.ahead * top_speed * transform.scale;
        self.speed += (wanted - self.speed).clamp(-ACCELERATION * seconds, ACCELERATION * seconds);
        transform.rotation =
            (transform.rotation * Quat::from_rotation_y(intent.left * TURNING * seconds)).normalize();
        transform.position += transform.rotation * Vec3::Z * (self.speed * seconds);
        animator.set("speed", self.speed)?;
        if intent.wave {
            animator.trigger("greet")?;
        }
        scene.orbit.target = transform.position + Vec3::Y;
        let waving = if animator.states().any(|state| state == "wave") { ", waving" } else { "" };
        scene.status = Some(format!("{:.1} m/s{waving}", self.speed));
        Ok(())
    }
}
