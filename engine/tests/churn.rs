//! Agents and emitters that come and go in every frame. It is a program of its own because it counts allocations.
#![cfg(feature = "gpu")]

#[allow(dead_code)]
#[path = "crowd/host.rs"]
mod host;
#[allow(dead_code)]
#[path = "crowd/rigs.rs"]
mod rigs;

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use host::{Game, Host};
use throng::embed::wgpu;
use throng::glam::{Vec3, vec3};
use throng::hecs::Entity;
use throng::particles::Effect;
use throng::steering::Steer;
use throng::{Agent, Emitter, Path, Settings, Simulation, Tint, Transform};

struct Counting;

static LIVE: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[allow(unsafe_code)]
// SAFETY: every call goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

const COUNT: usize = 200;
/// So many are never despawned.
const ELDERS: usize = 20;

fn game(host: &Host, path: Path) -> Game<'_> {
    let (mut game, mut settings) = (Game::new(host, path), Settings::default());
    (settings.crowd_path, settings.particle_path) = (path, path);
    game.simulation = Simulation::new(settings);
    game.ball = game.simulation.add_character(rigs::bake(&rigs::ball()));
    // Looking down on them.
    (game.eye, game.gaze) = (vec3(0.0, 9.0, 1.0), vec3(0.0, -1.0, -0.1));
    game
}

/// The agent that stands in `place`, whose pose and colour follow from `serial`.
fn spawn(game: &mut Game<'_>, place: usize, serial: u64) -> Entity {
    let (mut dice, mut agent) = (rigs::Dice::new(serial), Agent::new(game.ball));
    agent.layers = rigs::play(0, dice.unit());
    let position = vec3((place % 15) as f32 - 7.0, 0.0, (place / 15) as f32 - 7.0);
    let tint = Tint(Vec3::splat(0.1 + dice.unit()));
    game.world.spawn((agent, Transform { scale: 0.6, ..Transform::at(position) }, tint, Steer::new(0.1, 1.0)))
}

#[test]
fn memory_stays_flat_and_survivors_keep_their_poses_and_colours() {
    let Some(host) = Host::with_binding(1 << 27) else { return };
    let effect = Effect::parse("[[emitter]]\ncapacity = 40\nrate = 120\nlifetime = 0.3").unwrap();
    let emitter = || (Emitter::new(effect.clone()), Transform::at(Vec3::Y * 50.0));
    for path in Path::ALL {
        let (mut churned, mut dice) = (game(&host, path), rigs::Dice::new(0));
        let mut places: Vec<_> = (0..COUNT)
            .map(|place| {
                (spawn(&mut churned, place, place as u64), churned.world.spawn(emitter()), place as u64)
            })
            .collect();
        let mut peaks = [[0; 2]; 4];
        for frame in 0..2000 {
            for nth in 0..COUNT / 10 {
                let (place, serial) =
                    (ELDERS + dice.below(COUNT - ELDERS), (COUNT + frame * COUNT + nth) as u64);
                churned.world.despawn(places[place].0).and(churned.world.despawn(places[place].1)).unwrap();
                places[place] = (spawn(&mut churned, place, serial), churned.world.spawn(emitter()), serial);
            }
            churned.simulation.step(&mut churned.world, 1.0 / 60.0).unwrap();
            let (camera, mut encoder) =
                (churned.camera(), host.device.create_command_encoder(&Default::default()));
            churned.renderer.prepare(&mut churned.simulation, &camera, &mut encoder).unwrap();
            host.queue.submit([encoder.finish()]);
            host.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            if frame % 20 == 0 {
                let device =
                    host.device.generate_allocator_report().map_or(0, |report| report.total_allocated_bytes);
                let peak = &mut peaks[frame / 500];
                *peak = [peak[0].max(LIVE.load(Relaxed)), peak[1].max(device as usize)];
            }
        }
        // A leak of two bytes for each of the 40,000 spawns between them would show.
        println!("{path}: heap and device bytes, by quarter: {peaks:?}");
        assert!((0..2).all(|side| peaks[3][side] < peaks[1][side] + 80_000), "{path}: {peaks:?}");

        let mut fresh = game(&host, path);
        places.iter().enumerate().for_each(|(place, (.., serial))| _ = spawn(&mut fresh, place, *serial));
        let (expected, found) = (fresh.frame(0.0), churned.frame(0.0));
        assert!(expected.red().0 > 1500 && found.counts.particles > 1000, "{path}: {:?}", found.counts);
        assert_eq!(found.differing(&expected, 2), 0, "{path}");
    }
}
