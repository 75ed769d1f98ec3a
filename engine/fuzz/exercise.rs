//! What every target does with a file's outcome.

use throng::asset::{BakeOptions, RawCharacter};
use throng::{Agent, Playback, Result, Simulation, hecs::World};

/// A character must bake and play, or be refused in one line.
pub fn exercise(loaded: Result<RawCharacter>) {
    let baked = loaded.and_then(|raw| {
        let mut options = BakeOptions::default();
        options.joint_matrices = raw.meshes.is_empty();
        raw.bake(&options)
    });
    let character = match baked {
        Ok(character) => character,
        Err(error) => return assert_eq!(error.to_string().lines().count(), 1, "{error}"),
    };
    let playback = Playback::blend(0, character.clips().len() as u16 - 1, 0.5);
    let mut world = World::new();
    let mut simulation = Simulation::default();
    world.spawn((Agent::new(simulation.add_character(character)), playback));
    simulation.step(&mut world, 0.3).and_then(|()| simulation.pose()).expect("what bakes can be played");
}
