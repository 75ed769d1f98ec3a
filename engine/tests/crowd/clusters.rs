//! The GPU culls clusters first, and must still agree with the CPU on every agent.

use throng::embed::Raster;
use throng::glam::Vec3;
use throng::hecs::Entity;
use throng::{Agent, Path, Transform};

use crate::host::{Game, Host, Shot};
use crate::rigs::Random;

fn anywhere(random: &mut Random) -> Transform {
    let position = Vec3::new(random.unit() - 0.5, 0.0, random.unit() - 0.5) * 300.0;
    Transform { scale: 0.5 + random.unit(), ..Transform::at(position) }
}

#[test]
fn counts_equal_the_cpus_as_agents_jump_come_and_go() {
    let Some(host) = Host::with_binding(1 << 24) else { return };
    let [expected, found] = [Path::Scalar, Path::Gpu].map(|path| {
        let mut game = Game::new(&host, path);
        game.renderer.options.shadows = true;
        game.renderer.options.raster = Raster::Hardware;
        game.renderer.options.pixel_error = 0.2;
        game.renderer.options.lighting.to_sun = Vec3::new(1.0, 0.2, 0.3);
        let mut random = Random::new(5);
        let mut agents: Vec<Entity> = Vec::new();
        // A change of over an eighth sorts the agents again, and a smaller one leaves the clusters as they are.
        [6000, 6000, 6300, 5800, 4200, 3000, 7000, 70].map(|count| {
            agents.drain(count.min(agents.len())..).for_each(|agent| game.world.despawn(agent).unwrap());
            while agents.len() < count {
                agents.push(game.world.spawn((Agent::new(game.ball), anywhere(&mut random))));
            }
            for agent in agents.iter().step_by(500) {
                game.world.insert_one(*agent, anywhere(&mut random)).unwrap();
            }
            game.eye = anywhere(&mut random).position / 2.0 + Vec3::Y * 2.0;
            game.gaze = anywhere(&mut random).position;
            game.frame(0.0)
        })
    });
    for (expected, found) in expected.iter().zip(&found) {
        assert_eq!(found.counts, expected.counts);
        assert!(found.differing(expected, 4) <= 4, "{:?}", found.counts);
    }
    let is_full = |shot: &&Shot| shot.counts.posed > 10 && shot.counts.impostors > 100;
    assert!(found.iter().filter(is_full).count() >= 4, "{:?}", found.map(|shot| shot.counts));
}
