//! Steering, on every path.

mod avoiding;
#[cfg(feature = "gpu")]
pub mod device;
mod fighting;
mod orders;
mod queries;
mod roles;
mod slopes;
mod ways;

use throng::glam::{Quat, Vec2, Vec3};
use throng::hecs::{Component, Entity, World};
use throng::navigation::{Area, Wall, WallId};
use throng::particles::{Effect, Particle};
use throng::steering::Steer;
use throng::{Emitter, Path, Resident, Settings, Simulation, Transform};

const STEP: f32 = 1.0 / 60.0;
const RADIUS: f32 = 0.3;
const SPEED: f32 = 1.4;

/// A world whose transforms are exact after each step, on the GPU path too.
struct Field {
    world: World,
    simulation: Simulation,
    #[cfg(feature = "gpu")]
    device: Option<device::Device>,
}

impl Field {
    fn on(path: Path) -> Option<Self> {
        let mut settings = Settings::default();
        settings.crowd_path = path;
        Some(Self {
            world: World::new(),
            simulation: Simulation::new(settings),
            #[cfg(feature = "gpu")]
            device: if path == Path::Gpu { Some(device::Device::new()?) } else { None },
        })
    }

    fn all() -> impl Iterator<Item = Self> {
        Path::ALL.into_iter().filter(|path| *path != Path::Gpu || cfg!(feature = "gpu")).filter_map(Self::on)
    }

    fn path(&self) -> Path {
        self.simulation.settings().crowd_path
    }

    /// An agent that faces its goal.
    fn send(&mut self, from: Vec3, to: Vec3) -> Entity {
        let mut steer = Steer::new(RADIUS, SPEED);
        steer.go_to(to);
        let rotation = Quat::from_rotation_y((to.x - from.x).atan2(to.z - from.z));
        self.world.spawn((Transform { rotation, ..Transform::at(from) }, steer))
    }

    fn wall(&mut self, corners: [f32; 4]) -> WallId {
        self.simulation.ground_mut().add_wall(Wall::rectangle(area(corners))).unwrap()
    }

    /// Takes steps of half a second, which wait for the device less often.
    fn run(&mut self, seconds: f32) {
        (0..(2.0 * seconds) as u32).for_each(|_| self.step(0.5));
    }

    fn step(&mut self, seconds: f32) {
        self.simulation.step(&mut self.world, seconds).unwrap();
        #[cfg(feature = "gpu")]
        if let Some(device) = &mut self.device {
            device.frame(&mut self.simulation);
            device.renderer.read_steering(&mut self.simulation).unwrap();
            self.simulation.step(&mut self.world, 0.0).unwrap();
        }
    }

    /// Steps until everyone has arrived, and returns the seconds taken. `watch` sees the places after each step.
    fn finish(&mut self, most_seconds: f32, mut watch: impl FnMut(&[Vec3])) -> f32 {
        let mut steps = 0;
        while steps == 0 || !self.world.query_mut::<&Steer>().into_iter().all(Steer::arrived) {
            steps += 1;
            assert!(steps as f32 * STEP < most_seconds, "on {} some have not arrived", self.path());
            self.step(STEP);
            watch(&self.places());
        }
        steps as f32 * STEP
    }

    /// Has the particles run on the crowd's path.
    fn play(&mut self, effect: &str) -> Entity {
        self.simulation.set_particle_path(self.path()).unwrap();
        self.world.spawn((Emitter::new(Effect::parse(effect).unwrap()),))
    }

    fn particles(&mut self, entity: Entity) -> Vec<Particle> {
        #[cfg(feature = "gpu")]
        if let Some(device) = &mut self.device {
            device.renderer.read_particles(&mut self.simulation).unwrap();
        }
        let mut particles: Vec<_> = self.simulation.particles(entity, 0).unwrap().collect();
        particles.sort_by_key(|particle| particle.id);
        particles
    }

    fn report(&self, entity: Entity) -> throng::resident::Report {
        self.simulation.report(&self.world.get::<&Resident>(entity).unwrap()).unwrap()
    }

    fn places(&mut self) -> Vec<Vec3> {
        self.world.query_mut::<&Transform>().with::<&Steer>().into_iter().map(|own| own.position).collect()
    }

    fn get<T: Component>(&mut self, entity: Entity) -> &mut T {
        self.world.query_one_mut::<&mut T>(entity).unwrap()
    }

    fn place(&mut self, entity: Entity) -> Vec3 {
        self.get::<Transform>(entity).position
    }
}

fn area([x0, z0, x1, z1]: [f32; 4]) -> Area {
    Area::new(Vec2::new(x0, z0), Vec2::new(x1, z1)).unwrap()
}

/// For each, the distance to the nearest other.
fn clearances(places: &[Vec3]) -> impl Iterator<Item = f32> {
    places.iter().enumerate().map(|(own, place)| {
        let others = places.iter().enumerate().filter(|(other, _)| *other != own);
        others.map(|(_, other)| other.distance_squared(*place)).fold(f32::INFINITY, f32::min).sqrt()
    })
}
