//! A game's own components and systems, in the same `World` as the engine's.
//!
//!     cargo run -p throng --example own_systems

mod support {
    pub mod walker;
}

use throng::glam::{Quat, Vec3};
use throng::hecs::{Entity, World};
use throng::{Agent, Playback, Result, Simulation, Transform};

const STEP: f32 = 1.0 / 60.0;
/// The metres that one loop of the walk covers.
const STRIDE: f32 = 1.5;

/// The game's own component. The engine neither knows nor minds it.
struct Errand {
    goal: Vec3,
    speed: f32,
}

/// Moves agents towards their goals, with their legs keeping pace.
fn run_errands(world: &mut World) {
    for (errand, place, playback) in world.query_mut::<(&Errand, &mut Transform, &mut Playback)>() {
        let way = errand.goal - place.position;
        place.rotation = Quat::from_rotation_y(way.x.atan2(way.z));
        place.position = place.position.move_towards(errand.goal, errand.speed * STEP);
        *playback = playback.with_rate(errand.speed / STRIDE);
    }
}

/// Agents leave the crowd as any entity leaves the world.
fn dismiss_arrivals(world: &mut World) {
    let errands = world.query_mut::<(Entity, &Errand, &Transform)>().into_iter();
    let arrived = errands.filter(|(_, errand, place)| place.position == errand.goal);
    for entity in arrived.map(|(entity, ..)| entity).collect::<Vec<_>>() {
        world.despawn(entity).expect("it was just found");
    }
}

/// How many agents the engine animates after each second.
fn play() -> Result<Vec<usize>> {
    let character = support::walker::walker().bake(&Default::default())?;
    let walk = Playback::new(character.clip("Walk")?);
    let mut world = World::new();
    let mut simulation = Simulation::default();
    let walker = simulation.add_character(character);
    world.spawn_batch((0..1000_u16).map(|nth| {
        let start = Quat::from_rotation_y(nth.into()) * Vec3::Z * (1.0 + f32::from(nth % 4) * 2.0);
        (Agent::new(walker), Transform::at(start), walk, Errand { goal: Vec3::ZERO, speed: 2.0 })
    }));

    let mut second = || {
        for _ in 0..60 {
            run_errands(&mut world);
            dismiss_arrivals(&mut world);
            simulation.step(&mut world, STEP)?;
        }
        Ok(simulation.agent_count())
    };
    (0..4).map(|_| second()).collect()
}

fn main() -> Result<()> {
    println!("agents still on their way, second by second: {:?}", play()?);
    Ok(())
}

#[test]
fn a_quarter_arrives_each_second() {
    assert_eq!(play().unwrap(), [750, 500, 250, 0]);
}
