//! A server's view of a crowd: where each agent's foot is, with no GPU and no wgpu.
//!
//!     cargo run -p throng --no-default-features --example cpu_only

mod support {
    pub mod walker;
}

use throng::asset::BakeOptions;
use throng::glam::{Affine3A, Vec3};
use throng::{Agent, Playback, Result, Simulation, Transform, hecs::World};

/// The left feet of agents a metre apart, each a quarter of a loop ahead of the last.
fn feet_after(seconds: f32) -> Result<Vec<Vec3>> {
    let mut options = BakeOptions::default();
    options.joint_matrices = true;
    options.levels_of_detail = false;
    let character = support::walker::walker().bake(&options)?;
    let walk = character.clip("Walk")?;
    let leg = character.joint_matrix(character.joint("left leg")?).expect("joints were baked");

    let mut world = World::new();
    let mut simulation = Simulation::default();
    let walker = simulation.add_character(character);
    let agents = [0.0, 1.0, 2.0, 3.0].map(|nth| {
        world.spawn((
            Agent::new(walker),
            Transform::at(Vec3::X * nth),
            Playback::new(walk).with_phase(nth / 4.0),
        ))
    });
    simulation.step(&mut world, seconds)?;
    simulation.pose()?;

    let foot = |agent| {
        let in_model =
            Affine3A::from(simulation.matrices(&world, agent)?[leg]).transform_point3(Vec3::NEG_Y * 0.8);
        Some(world.get::<&Transform>(agent).ok()?.transform_point(in_model))
    };
    Ok(agents.into_iter().filter_map(foot).collect())
}

fn main() -> Result<()> {
    for foot in feet_after(0.25)? {
        println!("{foot:.2}");
    }
    Ok(())
}

#[test]
fn a_foot_passes_under_its_hip_and_swings_ahead() {
    let feet = feet_after(0.25).unwrap();
    assert!(feet[0].distance(Vec3::X * 0.11) < 1e-3, "{feet:?}");
    assert!((feet[1].z - 0.8 * 0.5_f32.sin()).abs() < 1e-3, "{feet:?}");
}
