//! What is peculiar to the GPU path: reports, attachments, and changing path.

use throng::animation::{Events, Gaits, Locomotion};
use throng::asset::{BakeOptions, RawValues};
use throng::embed::{Camera, RenderOptions, Renderer, TargetFormat, wgpu};
use throng::glam::camera::rh::proj::directx;
use throng::glam::{Mat4, Quat, Vec3, vec3};
use throng::kinematics::Parent;
use throng::steering::Steer;
use throng::{Agent, ClipEvent, Path, Simulation, Transform};

use super::{Field, RADIUS, SPEED, STEP};
use crate::host::{Game, Host};

const BINDING: u64 = 1 << 24;

/// A renderer that computes and draws nothing.
pub struct Device {
    host: Host,
    pub renderer: Renderer,
}

impl Device {
    pub fn new() -> Option<Self> {
        Self::with_binding(BINDING)
    }

    pub fn with_binding(bytes: u64) -> Option<Self> {
        let host = Host::with_binding(bytes)?;
        Some(Self { renderer: Self::renderer(&host), host })
    }

    fn renderer(host: &Host) -> Renderer {
        let format = TargetFormat::new(wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Depth32Float);
        Renderer::new(&host.device, &host.queue, format, RenderOptions::default()).unwrap()
    }

    pub fn renew_renderer(&mut self) {
        self.renderer = Self::renderer(&self.host);
    }

    fn camera() -> Camera {
        Camera::new(Mat4::IDENTITY, directx::perspective(1.0, 1.0, 0.1, 100.0), [64; 2])
    }

    fn submit(
        &mut self,
        record: impl FnOnce(&mut Renderer, &mut wgpu::CommandEncoder) -> throng::Result<()>,
    ) {
        let mut encoder = self.host.device.create_command_encoder(&Default::default());
        record(&mut self.renderer, &mut encoder).unwrap();
        self.host.queue.submit([encoder.finish()]);
        self.host.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }

    pub fn frame(&mut self, simulation: &mut Simulation) {
        self.submit(|renderer, encoder| renderer.prepare(simulation, &Self::camera(), encoder));
    }

    pub fn advance(&mut self, simulation: &mut Simulation) {
        self.submit(|renderer, encoder| renderer.advance(simulation, encoder));
    }

    /// Prepares a frame, and drops its encoder.
    pub fn drop_frame(&mut self, simulation: &mut Simulation) -> throng::Result<()> {
        let mut encoder = self.host.device.create_command_encoder(&Default::default());
        self.renderer.prepare(simulation, &Self::camera(), &mut encoder)
    }

    /// Has a frame fail on more debug lines than a buffer holds, and drops its encoder.
    pub fn fail_frame(&mut self, simulation: &mut Simulation) {
        let pen = throng::embed::Pen::new(throng::glam::Vec4::ONE, 1.0);
        (0..BINDING / 32 + 1).for_each(|_| self.renderer.lines.line(pen, Vec3::ZERO, Vec3::X));
        assert!(self.drop_frame(simulation).is_err());
        self.renderer.lines = Default::default();
    }
}

#[test]
fn steered_entities_report_with_the_stated_delay() {
    let (Some(mut field), Some(mut exact)) = (Field::on(Path::Gpu), Field::on(Path::Scalar)) else { return };
    let mut device = field.device.take().unwrap();
    let watched = field.send(Vec3::ZERO, Vec3::Z * 4.0);
    let twin = exact.send(Vec3::ZERO, Vec3::Z * 4.0);
    let mut arrivals = [None; 2];
    for frame in 0..360 {
        exact.step(STEP);
        field.step(STEP);
        device.frame(&mut field.simulation);
        assert!(field.place(watched).distance(exact.place(twin)) < 0.01, "{frame}");
        assert!(
            frame < 4 || (0.5 * STEP..2.5 * STEP).contains(&field.simulation.steering_delay()),
            "{frame}"
        );
        for (arrival, steer) in
            arrivals.iter_mut().zip([exact.get::<Steer>(twin), field.get::<Steer>(watched)])
        {
            *arrival = arrival.or(steer.just_arrived().then_some(frame));
        }
    }
    assert!((1..=3).contains(&(arrivals[1].unwrap() - arrivals[0].unwrap())), "{arrivals:?}");
}

#[test]
fn a_steered_entity_has_its_joints_and_its_footsteps() {
    let (Some(mut field), Some(mut exact)) = (Field::on(Path::Gpu), Field::on(Path::Scalar)) else { return };
    let mut device = field.device.take().unwrap();
    // Its one joint goes out and back in a stride, and stands still when idle.
    let mut raw = crate::rigs::ball();
    let mut options = BakeOptions::default();
    raw.clips[0].tracks[0].times = vec![0.0, 0.5, 1.0];
    raw.clips[0].tracks[0].values = RawValues::Translation(vec![Vec3::ZERO, Vec3::X * 0.5, Vec3::ZERO]);
    raw.clips[0].events.push(ClipEvent::new("step", 0.5));
    raw.clips.push(Default::default());
    raw.joints[0].name = "hip".into();
    options.posable.push("hip".into());
    let character = raw.bake(&options).unwrap();
    let [agent, twin] = [&mut field, &mut exact].map(|field| {
        let entity = field.send(Vec3::ZERO, Vec3::Z * 50.0);
        let id = field.simulation.add_character(character.clone());
        let legs = Locomotion::new(Gaits::new(1, &[(0, 1.0)]).unwrap());
        field.world.insert(entity, (Agent::new(id), legs, Events::default())).unwrap();
        entity
    });
    let hip = character.joint("hip").unwrap();
    let mut steps = [0; 2];
    for frame in 0..300 {
        exact.step(STEP);
        field.step(STEP);
        device.frame(&mut field.simulation);
        let [found, expected] =
            [(&mut field, agent, 0), (&mut exact, twin, 1)].map(|(field, entity, nth)| {
                steps[nth] += field.get::<Events>(entity).as_slice().len();
                field.simulation.joint(&field.world, entity, hip).unwrap().translation
            });
        assert!(found.distance(expected) < 0.05, "{frame}: {found}, not {expected}");
    }
    assert!(steps[0] == steps[1], "{steps:?}");
    assert!(steps[1] >= 5, "{steps:?}");
}

/// A ball that walks across the picture, with another that hangs from it.
fn walking_pair(host: &Host, path: Path) -> Game<'_> {
    let mut game = Game::new(host, path);
    let mut steer = Steer::new(RADIUS, SPEED);
    steer.go_to(vec3(50.0, 0.0, -4.0));
    let start =
        Transform { rotation: Quat::from_rotation_y(0.3), scale: 0.5, ..Transform::at(Vec3::X * -3.0) };
    let legs = Locomotion::new(Gaits::new(0, &[(0, 1.0)]).unwrap());
    let walker = game.world.spawn((Agent::new(game.ball), start, steer, legs));
    game.world.spawn((Agent::new(game.ball), Parent::new(walker), Transform::at(vec3(1.0, 3.0, 2.0))));
    game
}

#[test]
fn what_hangs_from_an_agent_follows_it_at_once_and_through_changes_of_path() {
    let Some(host) = Host::with_binding(BINDING) else { return };
    let [mut exact, mut game] = [Path::Scalar, Path::Gpu].map(|path| walking_pair(&host, path));
    let first = exact.frame(0.0).red();
    for path in [Path::Gpu, Path::Simd, Path::Gpu, Path::Scalar] {
        game.simulation.set_crowd_path(path);
        for _ in 0..10 {
            let expected = exact.frame(0.1);
            let found = game.frame(0.1);
            assert!(expected.red().0 > 30, "{path}: {}", found.differing(&expected, 16));
            assert!(found.differing(&expected, 16) < 6, "{path}: {}", found.differing(&expected, 16));
        }
    }
    assert!(exact.frame(0.0).red().1 > first.1 + 40.0);
}
