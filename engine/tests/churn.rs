//! Memory while agents and emitters come and go, and while they stay. It is a program of its own because it counts allocations.
#![cfg(feature = "gpu")]

#[allow(dead_code)]
#[path = "crowd/host.rs"]
mod host;
#[allow(dead_code)]
#[path = "crowd/rigs.rs"]
mod rigs;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use host::{Game, Host};
use throng::embed::wgpu;
use throng::glam::{Quat, Vec3, vec3};
use throng::hecs::{Entity, World};
use throng::kinematics::{Ik, Turn};
use throng::particles::Effect;
use throng::steering::Steer;
use throng::{Agent, Emitter, Path, Playback, Settings, Simulation, Tint, Transform};

struct Counting;

static LIVE: AtomicUsize = AtomicUsize::new(0);

/// The bytes that watched threads have asked for.
static ASKED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static WATCHED: Cell<bool> = const { Cell::new(false) };
}

/// Held by each test, since one's memory would look like a leak to the other.
static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[allow(unsafe_code)]
// SAFETY: every call goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE.fetch_add(layout.size(), Relaxed);
        if WATCHED.get() {
            ASKED.fetch_add(layout.size(), Relaxed);
        }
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
    let mut game = Game::new(host, path);
    let mut settings = Settings::default();
    settings.crowd_path = path;
    settings.particle_path = path;
    game.simulation = Simulation::new(settings);
    game.ball = game.simulation.add_character(rigs::bake(&rigs::ball()));
    // Looking down on them.
    game.eye = vec3(0.0, 9.0, 1.0);
    game.gaze = vec3(0.0, -1.0, -0.1);
    game
}

/// The agent that stands in `place`, whose pose and colour follow from `serial`.
fn spawn(game: &mut Game<'_>, place: usize, serial: u64) -> Entity {
    let mut random = rigs::Random::new(serial);
    let mut agent = Agent::new(game.ball);
    agent.layers = rigs::play(0, random.unit());
    let position = vec3((place % 15) as f32 - 7.0, 0.0, (place / 15) as f32 - 7.0);
    let tint = Tint(Vec3::splat(0.1 + random.unit()));
    game.world.spawn((agent, Transform { scale: 0.6, ..Transform::at(position) }, tint, Steer::new(0.1, 1.0)))
}

#[test]
fn memory_stays_flat_and_survivors_keep_their_poses_and_colours() {
    let _turn = TURN.lock();
    let Some(host) = Host::with_binding(1 << 27) else { return };
    let effect = Effect::parse("[[emitter]]\ncapacity = 40\nrate = 120\nlifetime = 0.3").unwrap();
    let emitter = || (Emitter::new(effect.clone()), Transform::at(Vec3::Y * 50.0));
    for path in Path::ALL {
        let mut churned = game(&host, path);
        let mut random = rigs::Random::new(0);
        let mut places: Vec<_> = (0..COUNT)
            .map(|place| {
                (spawn(&mut churned, place, place as u64), churned.world.spawn(emitter()), place as u64)
            })
            .collect();
        let mut peaks = [[0; 2]; 4];
        for frame in 0..2000 {
            for nth in 0..COUNT / 10 {
                let place = ELDERS + random.below(COUNT - ELDERS);
                let serial = (COUNT + frame * COUNT + nth) as u64;
                churned.world.despawn(places[place].0).and(churned.world.despawn(places[place].1)).unwrap();
                places[place] = (spawn(&mut churned, place, serial), churned.world.spawn(emitter()), serial);
            }
            churned.simulation.step(&mut churned.world, 1.0 / 60.0).unwrap();
            let camera = churned.camera();
            let mut encoder = host.device.create_command_encoder(&Default::default());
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
        let expected = fresh.frame(0.0);
        let found = churned.frame(0.0);
        assert!(expected.red().0 > 1500, "{path}: {:?}", found.counts);
        assert!(found.counts.particles > 1000, "{path}: {:?}", found.counts);
        assert_eq!(found.differing(&expected, 2), 0, "{path}");
    }
}

/// The bytes that the median frame allocates, with `scale` thousands of agents, tens of emitters and
/// about ten thousands of particles.
fn steady_bytes(path: Path, scale: usize) -> usize {
    let mut world = World::new();
    let mut settings = Settings::default();
    settings.crowd_path = path;
    settings.particle_path = path;
    let mut simulation = Simulation::new(settings);
    let (raw, options) = rigs::pole(3, [rigs::ball().clips.remove(0)]);
    let character = raw.bake(&options).unwrap();
    let turn =
        Turn::new(&character, character.joints().nth(1).unwrap().0, Quat::from_rotation_x(0.3)).unwrap();
    let id = simulation.add_character(character);
    for index in 0..1000 * scale {
        let position = vec3((index % 100) as f32, 0.0, (index / 100) as f32);
        let mut steer = Steer::new(0.2, 1.0);
        steer.go_to(position + Vec3::X * 100.0);
        let agent = world.spawn((Agent::new(id), Transform::at(position), Playback::new(0), steer));
        if index % 3 == 0 {
            let mut ik = Ik::default();
            ik.turns.push(turn);
            world.insert_one(agent, ik).unwrap();
        }
    }
    let effect = Effect::parse(
        "[[emitter]]\nname = 'shell'\ncapacity = 600\nrate = 4000\nlifetime = [0.05, 0.1]\nspeed = 3
        bursts = [{ count = 2, every = 0.01 }]\ncolliders = [{ kind = 'plane' }]
        [[emitter]]\ncapacity = 600\nlifetime = 0.1\nparent = { name = 'shell', on = 'death', count = 1 }",
    )
    .unwrap();
    for _ in 0..10 * scale {
        world.spawn((Emitter::new(effect.clone()), Transform::at(Vec3::Y * 0.1)));
    }
    let mut frames = [0; 41].map(|_| {
        let before = ASKED.load(Relaxed);
        simulation.step(&mut world, 1.0 / 60.0).and_then(|()| simulation.pose()).unwrap();
        ASKED.load(Relaxed) - before
    });
    assert!(simulation.particle_tally().alive > 5000 * scale as u64, "{:?}", simulation.particle_tally());
    // Buffers grow in the first frames, and now and then after.
    frames.sort_unstable();
    frames[frames.len() / 2]
}

#[test]
fn a_steady_frame_allocates_no_more_for_more_agents_and_particles() {
    let _turn = TURN.lock();
    let threads = rayon::ThreadPoolBuilder::new().num_threads(2).start_handler(|_| WATCHED.set(true));
    threads.build().unwrap().install(|| {
        for path in [Path::Scalar, Path::Simd] {
            // Both are several batches of every kind.
            let few = steady_bytes(path, 4);
            let many = steady_bytes(path, 16);
            println!("{path}: {few} and {many} bytes a frame");
            assert!(many <= few, "{path}: {few} bytes a frame grew to {many}");
        }
    });
}
