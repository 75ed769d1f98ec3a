//! What is peculiar to the GPU path: reports, attachments, and changing path.

use throng::animation::{Animator, Events, Fade, Gaits, Locomotion, Motion, Region, State, StateMachine};
use throng::asset::{BakeOptions, RawValues};
use throng::embed::{Camera, RenderOptions, Renderer, TargetFormat, wgpu};
use throng::glam::camera::rh::proj::directx;
use throng::glam::{Mat4, Quat, Vec3, vec3};
use throng::hecs::Entity;
use throng::kinematics::Parent;
use throng::steering::Steer;
use throng::{Agent, ClipEvent, LayerMode, Mask, Path, Simulation, Tint, Transform};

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

    /// `None` on a back end that does not tell.
    pub fn allocated_bytes(&self) -> Option<u64> {
        Some(self.host.device.generate_allocator_report()?.total_allocated_bytes)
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
            let covered: f32 = crate::far::coverage(&expected).map(|(_, share)| share).sum();
            assert!(covered > 30.0, "{path}: {covered}");
            assert!(found.differing(&expected, 16) < 6, "{path}: {}", found.differing(&expected, 16));
        }
    }
    assert!(exact.frame(0.0).red().1 > first.1 + 40.0);
}

/// Six balls that walk up the picture, and can each hold a pose over their gaits.
fn walking_row(host: &Host, path: Path) -> (Game<'_>, Vec<Entity>) {
    let mut game = Game::new(host, path);
    let states = [State::new("walk", Motion::NOTHING), State::new("hold", Motion::clip(0).with_rate(0.0))];
    let machine =
        StateMachine::new(&[], [Region::new(states, []).layered(LayerMode::Cover, Mask::ALL)]).unwrap();
    let balls = (0..6_u8).map(|nth| {
        let start = vec3(1.4 * f32::from(nth) - 4.0, 0.0, -1.0);
        let mut steer = Steer::new(0.1, 0.2);
        steer.go_to(start + Vec3::Z * 50.0);
        let legs = Locomotion::new(Gaits::new(0, &[(0, 1.0)]).unwrap()).with_phase(0.3);
        let place = Transform { scale: 0.5, ..Transform::at(start) };
        game.world.spawn((
            Agent::new(game.ball),
            place,
            steer,
            legs,
            Animator::new(machine.clone()),
            Tint(Vec3::ONE),
        ))
    });
    let balls = balls.collect();
    (game, balls)
}

#[test]
fn every_change_to_one_walker_among_unchanged_ones_is_drawn_even_after_a_dropped_frame() {
    let Some(host) = Host::with_binding(BINDING) else { return };
    let [(mut exact, twins), (mut game, balls)] =
        [Path::Scalar, Path::Gpu].map(|path| walking_row(&host, path));
    type Change = fn(&mut throng::hecs::World, Entity);
    let changes: [(&str, Change); 8] = [
        ("hold", |world, ball| world.get::<&mut Animator>(ball).unwrap().go_to("hold", Fade::CUT).unwrap()),
        ("walk", |world, ball| world.get::<&mut Animator>(ball).unwrap().go_to("walk", Fade::CUT).unwrap()),
        ("hold again", |world, ball| {
            world.get::<&mut Animator>(ball).unwrap().go_to("hold", Fade::CUT).unwrap()
        }),
        ("tint", |world, ball| world.get::<&mut Tint>(ball).unwrap().0 = Vec3::splat(0.1)),
        ("height", |world, ball| world.get::<&mut Transform>(ball).unwrap().position.y += 1.0),
        ("scale", |world, ball| world.get::<&mut Transform>(ball).unwrap().scale = 0.9),
        ("jump", |world, ball| world.get::<&mut Transform>(ball).unwrap().position.z -= 2.0),
        ("despawn", |world, ball| world.despawn(ball).unwrap()),
    ];
    (0..3).for_each(|_| _ = [exact.frame(STEP), game.frame(STEP)]);
    for (nth, (name, change)) in changes.into_iter().enumerate() {
        let ball = if nth < 3 { 0 } else { nth - 2 };
        let before = exact.frame(0.0);
        change(&mut exact.world, twins[ball]);
        change(&mut game.world, balls[ball]);
        let expected = exact.frame(0.0);
        assert!(expected.differing(&before, 16) > 20, "{name} does not show");

        game.simulation.step(&mut game.world, 0.0).unwrap();
        let camera = game.camera();
        let mut dropped = host.device.create_command_encoder(&Default::default());
        game.renderer.prepare(&mut game.simulation, &camera, &mut dropped).unwrap();
        drop(dropped);
        let differing = game.frame(0.0).differing(&expected, 16);
        assert!(differing < 6, "{name}: {differing}");
    }
}

#[test]
fn walkers_who_only_walk_upload_nothing_of_their_own() {
    let uploaded = |agents: u16| {
        let mut field = Field::on(Path::Gpu)?;
        let mut device = field.device.take()?;
        let ball = field.simulation.add_character(crate::rigs::bake(&crate::rigs::ball()));
        for x in (0..agents).map(f32::from) {
            let walker = field.send(vec3(x, 0.0, 0.0), vec3(x, 0.0, 50.0));
            let legs = Locomotion::new(Gaits::new(0, &[(0, 1.0)]).unwrap());
            field.world.insert(walker, (Agent::new(ball), legs)).unwrap();
        }
        for _ in 0..3 {
            field.step(STEP);
            device.frame(&mut field.simulation);
        }
        Some(device.renderer.traffic().uploaded_bytes)
    };
    assert_eq!(uploaded(200), uploaded(2000));
}

/// Spawns a walker that will take a slot which the device has reported on while it was empty. Returns its place too.
fn send_into_a_freed_slot(field: &mut Field) -> (Entity, Vec3) {
    let walkers = [0.0, 5.0, 10.0].map(|x| field.send(Vec3::X * x, vec3(x, 0.0, 50.0)));
    field.step(STEP);
    field.world.despawn(walkers[1]).unwrap();
    field.step(STEP);
    field.step(STEP);
    let start = Vec3::X * 100.0;
    let newcomer = field.send(start, start + Vec3::Z * 50.0);
    (newcomer, start)
}

#[test]
fn a_new_walker_starts_where_it_was_put_though_its_slot_had_another() {
    let Some(mut field) = Field::on(Path::Gpu) else { return };
    let (newcomer, start) = send_into_a_freed_slot(&mut field);
    field.simulation.step(&mut field.world, STEP).unwrap();
    assert!(field.place(newcomer).distance(start) < SPEED * STEP, "{}", field.place(newcomer));
}

#[test]
fn a_walker_that_was_not_valid_when_the_device_was_lost_has_no_other_s_body() {
    let Some(mut field) = Field::on(Path::Gpu) else { return };
    let (newcomer, start) = send_into_a_freed_slot(&mut field);
    field.get::<Steer>(newcomer).radius = 0.0;
    assert!(field.simulation.step(&mut field.world, 0.0).is_err());

    field.device.take().unwrap().host.device.destroy();
    field.simulation.set_crowd_path(Path::Simd);
    assert!(field.simulation.step(&mut field.world, 0.0).is_err());
    field.get::<Steer>(newcomer).radius = RADIUS;
    field.step(STEP);
    assert!(field.place(newcomer).distance(start) < SPEED * STEP, "{}", field.place(newcomer));
}
