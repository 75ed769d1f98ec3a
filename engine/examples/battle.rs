//! A battle of 100,000 residents on the GPU. Their health is the game's own component: an animation event
//! deals a hit, and a trigger starts a death. The CPU works only for the hits.
//!
//!     cargo run --release -p throng --example battle -- battle.png

mod support {
    #[expect(dead_code, reason = "this host has no shaders of its own")]
    pub mod host;
    pub mod walker;
}

use std::error::Error;
use std::f32::consts::{FRAC_PI_2, PI};

use support::host::Host;
use throng::animation::{
    Animator, Condition, Fade, Gaits, Locomotion, Motion, Region, State, StateMachine, Transition,
};
use throng::asset::{RawClip, RawTrack, RawValues};
use throng::curves::Repeat;
use throng::embed::{RenderOptions, Renderer, Targets, wgpu};
use throng::glam::{Quat, Vec3, Vec4};
use throng::hecs::{Entity, World};
use throng::steering::Steer;
use throng::{
    Character, ClipEvent, LayerMode, Mask, Path, Resident, ResidentSpec, Settings, Simulation, Tint,
    Transform,
};

const STEP: f32 = 1.0 / 20.0;
/// In metres: from one duel to the next, and from its middle to where a soldier starts and fights.
const SPACING: f32 = 5.0;
const START: f32 = 2.0;
const REACH: f32 = 0.4;
const ARMIES: [Vec3; 2] = [Vec3::new(0.8, 0.06, 0.04), Vec3::new(0.05, 0.15, 0.8)];

/// The game's own components. The engine neither knows nor minds them.
struct Health(u32);
struct Foe(Entity);

/// The walking figure, in white so that it takes a tint, with three more clips.
fn soldier() -> throng::Result<Character> {
    let mut raw = support::walker::walker();
    raw.meshes.iter_mut().for_each(|mesh| mesh.material.color = Vec4::ONE);
    let turns = |joint, times: &[f32], angles: &[f32]| {
        let keys = angles.iter().map(|angle| Quat::from_rotation_x(*angle));
        RawTrack::new(joint, times.to_vec(), RawValues::Rotation(keys.collect()))
    };
    let [mut stand, mut strike, mut fall] = [(); 3].map(|()| RawClip::default());
    stand.name = "Stand".into();
    strike.name = "Strike".into();
    strike.tracks.push(turns(raw.find_joint("right arm")?, &[0.0, 0.6, 0.8], &[-1.0, -2.8, -1.0]));
    strike.events.push(ClipEvent::new("hit", 0.75));
    fall.name = "Fall".into();
    fall.tracks.push(turns(0, &[0.0, 0.6], &[0.0, -FRAC_PI_2]));
    let drop = RawValues::Translation(vec![Vec3::Y * 1.7, Vec3::new(0.0, 0.13, -1.7)]);
    fall.tracks.push(RawTrack::new(0, vec![0.0, 0.6], drop));
    raw.clips.extend([stand, strike, fall]);
    raw.bake(&Default::default())
}

/// It plays over the gaits. After the order to fight, each soldier begins at a moment of their own.
fn machine(soldier: &Character) -> throng::Result<StateMachine> {
    let states = [
        State::new("march", Motion::NOTHING),
        State::new("fight", Motion::clip(soldier.clip("Strike")?)).halting(),
        State::new("won", Motion::NOTHING).halting(),
        State::new("dead", Motion::clip(soldier.clip("Fall")?).with_repeat(Repeat::Once)).halting(),
    ];
    let fade = Fade::new(0.15);
    let transitions = [
        Transition::from_any("dead", fade).when(Condition::Triggered("die".into())),
        Transition::new("fight", "won", fade).when(Condition::Triggered("win".into())),
        Transition::new("march", "won", fade).when(Condition::Triggered("win".into())),
        Transition::new("march", "fight", fade)
            .when(Condition::Above("order".into(), 0.5))
            .when(Condition::Chance(3.0)),
    ];
    StateMachine::new(
        &["order", "die", "win"],
        [Region::new(states, transitions).layered(LayerMode::Cover, Mask::ALL)],
    )
}

/// Spawns pairs of foes who walk up to each other.
fn muster(world: &mut World, simulation: &mut Simulation, duels: u32) -> throng::Result<()> {
    let soldier = soldier()?;
    let legs = Locomotion::new(Gaits::new(soldier.clip("Stand")?, &[(soldier.clip("Walk")?, 1.5)])?);
    let animator = Animator::new(machine(&soldier)?);
    let character = simulation.add_character(soldier);
    let columns = duels.isqrt();
    for duel in 0..duels {
        let column = (duel % columns) as f32 - (columns / 2) as f32;
        let middle = Vec3::new(column, 0.0, -((duel / columns) as f32)) * SPACING;
        let pair = [(); 2].map(|()| world.reserve_entity());
        for side in [0, 1] {
            let rotation = Quat::from_rotation_y(FRAC_PI_2 + PI * side as f32);
            let ahead = rotation * Vec3::Z;
            let mut steer = Steer::new(0.25, 1.5);
            steer.go_to(middle - ahead * REACH);
            let spec = ResidentSpec::new(Transform { rotation, ..Transform::at(middle - ahead * START) })
                .tinted(Tint(ARMIES[side]))
                .steered(steer)
                .walking(legs.clone())
                .animated(animator.clone());
            let mut resident = simulation.add_resident(character, spec)?;
            resident.listen(Some(pair[side]));
            let parts = (resident, Health(2 + duel % 2), Foe(pair[1 - side]));
            world.insert(pair[side], parts).expect("the entity was reserved");
        }
    }
    Ok(())
}

/// Deals the hits that the last step delivered, and returns how many soldiers they killed.
fn deal_hits(world: &World, simulation: &Simulation) -> Result<u32, Box<dyn Error>> {
    let mut deaths = 0;
    for hit in simulation.events().iter().filter(|heard| &*heard.event.name == "hit") {
        let foe = world.get::<&Foe>(hit.entity)?.0;
        // Events come a frame late, so either of the two may have died since.
        let attacker_lives = world.get::<&Health>(hit.entity)?.0 > 0;
        let mut health = world.get::<&mut Health>(foe)?;
        if attacker_lives && health.0 > 0 {
            health.0 -= 1;
            if health.0 == 0 {
                world.get::<&mut Resident>(foe)?.trigger("die")?;
                world.get::<&mut Resident>(hit.entity)?.trigger("win")?;
                deaths += 1;
            }
        }
    }
    Ok(deaths)
}

/// Fights for eight seconds. Returns the dead after each of them, and a picture of the end.
fn fight(duels: u32) -> Result<(Vec<u32>, image::RgbaImage), Box<dyn Error>> {
    let host = Host::new()?;
    let mut options = RenderOptions::default();
    options.ground = true;
    options.sky = true;
    let mut renderer = Renderer::new(&host.device, &host.queue, host.format, options)?;
    let mut settings = Settings::default();
    settings.crowd_path = Path::Gpu;
    let mut simulation = Simulation::new(settings);
    let mut world = World::new();
    muster(&mut world, &mut simulation, duels)?;

    let mut dead = 0;
    let mut dead_by_second = Vec::new();
    for second in 0..8 {
        if second == 2 {
            world
                .query_mut::<&mut Resident>()
                .into_iter()
                .try_for_each(|resident| resident.set("order", 1.0))?;
        }
        for _ in 0..(1.0 / STEP).round() as u32 {
            simulation.step(&mut world, STEP)?;
            dead += deal_hits(&world, &simulation)?;
            // A game would call `prepare` and `draw` here. This is how a server runs the same steps.
            let mut encoder = host.device.create_command_encoder(&Default::default());
            renderer.advance(&mut simulation, &mut encoder)?;
            host.queue.submit([encoder.finish()]);
            host.device.poll(wgpu::PollType::wait_indefinitely())?;
        }
        dead_by_second.push(dead);
    }

    let mut encoder = host.device.create_command_encoder(&Default::default());
    renderer.prepare(&mut simulation, &host.camera, &mut encoder)?;
    drop(host.first_pass(&mut encoder));
    renderer.draw(&Targets::new(&host.color, &host.depth), &mut encoder)?;
    host.queue.submit([encoder.finish()]);
    Ok((dead_by_second, host.picture()?))
}

fn main() -> Result<(), Box<dyn Error>> {
    let file = std::env::args_os().nth(1).ok_or("name a PNG file to write")?;
    let (dead, picture) = fight(50_000)?;
    println!("the dead of 100,000, second by second: {dead:?}");
    Ok(picture.save(file)?)
}

#[test]
fn nobody_dies_on_the_march_and_each_duel_has_one_loser() {
    if throng::test_support::test_gpu(&Default::default()).is_none() {
        return;
    }
    let (dead, _) = fight(200).unwrap();
    assert_eq!(dead[..3], [0; 3]);
    assert!((1..200).contains(&dead[3]), "{dead:?}");
    assert_eq!(dead[7], 200);
}
