//! Random programs, run on residents and on ordinary components, on every path and through changes of path.

use throng::animation::*;
use throng::curves::{Easing, Ends, Repeat};
use throng::glam::{Affine3A, Quat, Vec2, Vec3};
use throng::hecs::{Component, Entity, EntityBuilder};
use throng::kinematics::{Ik, Limb, LookAt, Turn};
use throng::steering::{Route, Steer};
use throng::{Agent, Character, LayerMode, Mask, Path, Playback, Resident, ResidentSpec, Transform};

use super::{JOINTS, Rig, SWAY, character};
use crate::rigs::Random;

/// Each agent has a plot of ground to itself, since crowds are chaotic.
const PLOTS: usize = 9;
const REPEATS: [Repeat; 3] = [Repeat::Loop, Repeat::Once, Repeat::PingPong];
const STATES: [&str; 8] = ["stand", "plane", "line", "gaits", "rest", "strike", "still", "sway"];

#[derive(Clone, Debug)]
enum Action {
    Spawn(usize, Box<ResidentSpec>),
    Despawn(usize),
    /// Spawns many bystanders, or despawns them. That leaves gaps, into which the others are moved.
    Bystanders,
    Change(usize, Input),
    Step(f32),
    Frame,
    /// On to the next of the three paths.
    NextPath,
    Compare,
}

#[derive(Clone, Debug)]
enum Input {
    Transform(Transform),
    Play(Playback),
    Rate(f32),
    Blend(f32),
    Speed(f32),
    GoTo(Vec3),
    Follow(Route),
    Stop,
    Set(&'static str, f32),
    Trigger(&'static str),
    Enter(&'static str, Fade),
    Ik(Ik),
}

fn gaits() -> Gaits {
    Gaits::new(0, &[(1, 0.8), (2, 2.0)]).unwrap()
}

/// It has every kind of motion, condition and layer, and fades that are long enough to pile up.
fn machine(character: &Character) -> StateMachine {
    let corners = [(0, Vec2::ZERO), (1, Vec2::X), (2, Vec2::Y), (3, Vec2::new(1.2, 1.1))];
    let mut in_step = Fade::new(0.43).with_easing(Easing::Linear);
    in_step.keep_phase = true;
    let line =
        Motion::line(&[(1, 0.2), (2, 0.6), (3, 0.9)]).unwrap().with_repeat(Repeat::PingPong).with_rate(-1.3);
    let body = Region::new(
        [
            State::new("stand", Motion::clip(0)).halting(),
            State::new("plane", Motion::plane(&corners).unwrap()).driven_by("x").driven_by("y"),
            State::new("line", line).driven_by("y"),
            State::new("gaits", Motion::gaits(gaits())).driven_by("x"),
        ],
        [
            Transition::new("stand", "plane", Fade::new(0.71)).when(Condition::Above("x".into(), 0.1)),
            Transition::new("plane", "line", in_step).when(Condition::Chance(1.0)),
            Transition::new("line", "gaits", Fade::CUT)
                .when(Condition::Played(0.77))
                .when(Condition::Chance(5.0)),
            Transition::from_any("stand", Fade::new(0.33)).when(Condition::Below("x".into(), -0.1)),
        ],
    );
    let strike = Motion::clip(2).with_repeat(Repeat::Once);
    let arm = Region::new(
        [State::new("rest", Motion::NOTHING), State::new("strike", strike)],
        [
            Transition::new("rest", "strike", Fade::new(0.21)).when(Condition::Triggered("hit".into())),
            Transition::new("strike", "strike", Fade::new(0.87)).when(Condition::Triggered("hit".into())),
            Transition::new("strike", "rest", Fade::new(0.39).with_easing(Easing::Out))
                .when(Condition::Played(1.1)),
        ],
    );
    let lean = Region::new(
        [State::new("still", Motion::NOTHING), State::new("sway", Motion::clip(SWAY))],
        [Transition::new("still", "sway", Fade::new(0.53)).when(Condition::Triggered("lean".into()))],
    );
    let arm = arm.layered(LayerMode::Cover, character.mask("arm").unwrap());
    let parameters = ["hit", "x", "unused", "y", "lean"];
    StateMachine::new(&parameters, [body, arm, lean.layered(LayerMode::Add, Mask::ALL)]).unwrap()
}

/// Writes a random program.
struct Author<'a> {
    random: Random,
    character: &'a Character,
    machine: StateMachine,
    specs: [Option<ResidentSpec>; PLOTS],
}

impl Author<'_> {
    fn point(&mut self, plot: usize) -> Vec3 {
        Vec3::new((plot % 3) as f32 - 1.0, 0.0, (plot / 3) as f32 - 1.0) * 9.0 + self.random.vector() * 2.0
    }

    fn transform(&mut self, plot: usize) -> Transform {
        let rotation = Quat::from_scaled_axis(self.random.vector() * Vec3::new(0.2, 3.0, 0.2));
        Transform { position: self.point(plot), rotation, scale: 0.7 + 0.6 * self.random.unit() }
    }

    fn playback(&mut self) -> Playback {
        Playback::blend(self.random.below(4) as u16, self.random.below(4) as u16, self.random.unit())
            .with_phase(self.random.unit())
            .with_rate(self.random.vector().x * 2.0)
            .with_repeat(REPEATS[self.random.below(3)])
    }

    fn spec(&mut self, plot: usize) -> ResidentSpec {
        let mut spec = ResidentSpec::new(self.transform(plot));
        let kind = self.random.below(5);
        spec.playback = (kind == 0).then(|| self.playback());
        spec.locomotion =
            (1..3).contains(&kind).then(|| Locomotion::new(gaits()).with_phase(self.random.unit()));
        spec.animator =
            (kind >= 2).then(|| Animator::new(self.machine.clone()).with_seed(self.random.below(999) as u32));
        match self.random.below(3) {
            0 => spec.root_motion = true,
            1 => spec.steer = Some(Steer::new(0.2, 1.1)),
            _ => {}
        }
        spec
    }

    fn ik(&mut self, plot: usize) -> Ik {
        let [hip, shoulder, elbow, hand] = JOINTS.map(|name| self.character.joint(name).unwrap());
        let mut look = LookAt::new(self.character, hip, Vec3::Z).unwrap();
        look.target = self.point(plot) * 5.0 + Vec3::Y * 30.0;
        look.weight = 0.5;
        let mut limb = Limb::new(self.character, [shoulder, elbow, hand], Vec3::NEG_Z).unwrap();
        limb.relative = self.random.unit() < 0.5;
        limb.target = if limb.relative { self.random.vector() * 0.03 } else { look.target };
        limb.weight = if limb.relative { 1.0 } else { 0.001 };
        limb.tip_rotation = Some(Quat::from_scaled_axis(self.random.vector()));
        let mut ik = Ik::default();
        ik.turns.extend(
            (self.random.unit() < 0.5)
                .then(|| Turn::new(self.character, hand, Quat::from_rotation_z(0.4)).unwrap()),
        );
        ik.looks.extend((self.random.unit() < 0.5).then_some(look));
        ik.limbs.extend((self.random.unit() < 0.5).then_some(limb));
        ik
    }

    /// `None` if the one drawn does not suit the agent.
    fn input(&mut self, plot: usize, spec: &ResidentSpec) -> Option<Input> {
        let plays = spec.playback.is_some();
        let steered = spec.steer.is_some();
        let animated = spec.animator.is_some();
        let easing = [Easing::Step, Easing::In, Easing::Smoother, Easing::Sine][self.random.below(4)];
        Some(match self.random.below(20) {
            0 => Input::Transform(self.transform(plot)),
            1 if plays => Input::Play(self.playback()),
            2 if plays => Input::Rate(self.random.vector().x * 3.0),
            3 if plays => Input::Blend(self.random.unit()),
            4 | 5 if steered || spec.locomotion.is_some() => Input::Speed(self.random.unit() * 2.2),
            6 | 7 if steered => Input::GoTo(self.point(plot)),
            8 if steered => {
                Input::Follow(Route::new(&[(); 2].map(|()| self.point(plot)), 0.4, Ends::Open).ok()?)
            }
            9 if steered => Input::Stop,
            10..=12 if animated => {
                Input::Set(["x", "y"][self.random.below(2)], self.random.unit() * 1.7 - 0.3)
            }
            13..=15 if animated => Input::Trigger(["hit", "hit", "lean"][self.random.below(3)]),
            16 | 17 if animated => Input::Enter(
                STATES[self.random.below(STATES.len())],
                Fade::new(self.random.unit()).with_easing(easing),
            ),
            18 => Input::Ik(self.ik(plot)),
            _ => return None,
        })
    }

    fn action(&mut self) -> Option<Action> {
        let plot = self.random.below(PLOTS);
        Some(match (self.random.below(200), self.specs[plot].clone()) {
            (..24, _) => Action::Step(self.random.unit() * 0.1),
            (24, _) => Action::Step(self.random.unit() * 2.5),
            (25..30, _) => Action::Frame,
            (30, _) => Action::NextPath,
            (31..35, _) => Action::Compare,
            (39, _) => Action::Bystanders,
            (_, None) => {
                let spec = self.spec(plot);
                self.specs[plot] = Some(spec.clone());
                Action::Spawn(plot, Box::new(spec))
            }
            (35..39, Some(_)) => {
                self.specs[plot] = None;
                Action::Despawn(plot)
            }
            (_, Some(spec)) => Action::Change(plot, self.input(plot, &spec)?),
        })
    }
}

fn program(seed: u64, character: &Character) -> Vec<Action> {
    let mut author = Author {
        random: Random::new(seed),
        character,
        machine: machine(character),
        specs: Default::default(),
    };
    (0..1500).filter_map(|_| author.action()).chain([Action::Compare]).collect()
}

/// What an agent was doing when it was compared.
#[derive(Debug)]
struct Sample {
    steered: bool,
    states: Vec<String>,
    joints: Vec<Affine3A>,
}

/// An event, with its step, its agent's entity and whether that is steered.
#[derive(Debug)]
struct Heard {
    step: u64,
    entity: Entity,
    steered: bool,
    event: Event,
}

struct Run {
    rig: Rig,
    resident: bool,
    agents: [Option<Entity>; PLOTS],
    bystanders: Vec<Entity>,
    steered: Vec<Entity>,
    samples: Vec<Sample>,
    events: Vec<Heard>,
}

impl Run {
    fn get<T: Component>(&mut self, entity: Entity) -> &mut T {
        self.rig.world.query_one_mut::<&mut T>(entity).unwrap()
    }

    fn spawn(&mut self, spec: ResidentSpec) -> Entity {
        let entity = self.rig.world.spawn(());
        self.steered.extend(spec.steer.as_ref().map(|_| entity));
        let mut parts = EntityBuilder::new();
        if self.resident {
            let mut resident = self.rig.add(spec);
            resident.listen(Some(entity));
            parts.add(resident);
        } else {
            parts.add_bundle((
                Agent::new(self.rig.character),
                spec.transform,
                Events::default(),
                Ik::default(),
            ));
            spec.playback.map(|playback| parts.add(playback));
            spec.locomotion.map(|locomotion| parts.add(locomotion));
            spec.animator.map(|animator| parts.add(animator));
            spec.steer.map(|steer| parts.add(steer));
            spec.root_motion.then(|| parts.add(RootMotion::default()));
        }
        self.rig.world.insert(entity, parts.build()).unwrap();
        entity
    }

    /// When they leave, most slots and most room for goals are gaps, so the other agents move.
    fn toggle_bystanders(&mut self) {
        let leaving = std::mem::take(&mut self.bystanders);
        if leaving.is_empty() {
            for nth in 0..80_u8 {
                let place = Transform::at(Vec3::new(3.0 * f32::from(nth), 0.0, 500.0));
                let still = Playback::new(0).with_phase(0.99).with_rate(0.0);
                let entity =
                    self.spawn(ResidentSpec::new(place).playing(still).steered(Steer::new(0.2, 1.0)));
                let (_, character) = self.rig.simulation.characters().next().unwrap();
                let hip = character.joint(JOINTS[0]).unwrap();
                let mut ik = Ik::default();
                ik.turns.push(Turn::new(character, hip, Quat::IDENTITY).unwrap());
                if self.resident {
                    self.change_resident(entity, Input::Ik(ik)).unwrap();
                }
                self.bystanders.push(entity);
            }
        }
        for entity in leaving {
            self.rig.world.despawn(entity).unwrap();
        }
    }

    fn change_resident(&mut self, entity: Entity, input: Input) -> throng::Result<()> {
        let resident = self.get::<Resident>(entity);
        match input {
            Input::Transform(transform) => resident.set_transform(transform),
            Input::Play(playback) => resident.play(playback),
            Input::Rate(rate) => resident.set_rate(rate),
            Input::Blend(blend) => resident.set_blend(blend),
            Input::Speed(speed) => resident.set_speed(speed),
            Input::GoTo(point) => resident.go_to(point),
            Input::Follow(route) => resident.follow(route),
            Input::Stop => resident.stop(),
            Input::Set(name, value) => resident.set(name, value),
            Input::Trigger(name) => resident.trigger(name),
            Input::Enter(state, fade) => resident.enter(state, fade),
            Input::Ik(ik) => resident.set_ik(ik),
        }
    }

    fn change_components(&mut self, entity: Entity, input: Input) {
        match input {
            Input::Transform(transform) => *self.get(entity) = transform,
            Input::Play(playback) => *self.get(entity) = playback,
            Input::Rate(rate) => self.get::<Playback>(entity).rate = rate,
            Input::Blend(blend) => self.get::<Playback>(entity).blend = blend,
            Input::Speed(speed) if self.steered.contains(&entity) => self.get::<Steer>(entity).speed = speed,
            Input::Speed(speed) => self.get::<Locomotion>(entity).speed = speed,
            Input::GoTo(point) => self.get::<Steer>(entity).go_to(point),
            Input::Follow(route) => self.get::<Steer>(entity).follow(route),
            Input::Stop => self.get::<Steer>(entity).stop(),
            Input::Set(name, value) => self.get::<Animator>(entity).set(name, value).unwrap(),
            Input::Trigger(name) => self.get::<Animator>(entity).trigger(name).unwrap(),
            Input::Enter(state, fade) => self.get::<Animator>(entity).go_to(state, fade).unwrap(),
            Input::Ik(ik) => *self.get(entity) = ik,
        }
    }

    fn step(&mut self, seconds: f32) {
        self.rig.step(seconds);
        let Rig { world, simulation, .. } = &mut self.rig;
        let mut heard: Vec<_> =
            simulation.events().iter().map(|heard| (heard.step, heard.entity, heard.event.clone())).collect();
        let mut of_components = Vec::from_iter(world.query_mut::<(Entity, &Events)>());
        of_components.sort_by_key(|(entity, _)| entity.id());
        for (entity, events) in of_components {
            heard.extend(events.as_slice().iter().map(|event| (simulation.steps(), entity, event.clone())));
        }
        self.events.extend(heard.into_iter().map(|(step, entity, event)| Heard {
            step,
            entity,
            steered: self.steered.contains(&entity),
            event,
        }));
    }

    /// The steps of no time take in the last changes, and then what the device made of them.
    fn sample(&mut self) {
        for _ in 0..2 {
            self.step(0.0);
            self.rig.catch_up();
        }
        let Rig { world, simulation, .. } = &self.rig;
        for entity in self.agents.into_iter().flatten() {
            let (states, joints) = match world.get::<&Resident>(entity) {
                Ok(resident) => {
                    let report = simulation.report(&resident).unwrap();
                    assert_eq!(report.step, simulation.steps());
                    (report.states().map(String::from).collect(), report.joints())
                }
                Err(_) => {
                    let animator = world.get::<&Animator>(entity);
                    let states =
                        animator.iter().flat_map(|animator| animator.states()).map(String::from).collect();
                    (states, simulation.joints(world, entity))
                }
            };
            self.samples.push(Sample {
                steered: self.steered.contains(&entity),
                states,
                joints: joints.unwrap(),
            });
        }
    }

    fn of(program: &[Action], rig: Rig, resident: bool, paths: &[Path]) -> Self {
        let mut run = Self {
            rig,
            resident,
            agents: [None; PLOTS],
            bystanders: Vec::new(),
            steered: Vec::new(),
            samples: Vec::new(),
            events: Vec::new(),
        };
        let mut later_paths = paths.iter().cycle().skip(1);
        // Now the simulation knows its device, and can leave the GPU path with steps still waiting.
        run.rig.catch_up();
        for action in program.iter().cloned() {
            match action {
                Action::Spawn(plot, spec) => run.agents[plot] = Some(run.spawn(*spec)),
                Action::Despawn(plot) => run.rig.world.despawn(run.agents[plot].take().unwrap()).unwrap(),
                Action::Change(plot, input) if resident => {
                    run.change_resident(run.agents[plot].unwrap(), input).unwrap()
                }
                Action::Change(plot, input) => run.change_components(run.agents[plot].unwrap(), input),
                Action::Bystanders => run.toggle_bystanders(),
                Action::Step(seconds) => run.step(seconds),
                Action::Frame => run.rig.catch_up(),
                Action::NextPath => {
                    run.rig.simulation.set_crowd_path(*later_paths.next().unwrap());
                    run.step(0.0);
                    run.rig.catch_up();
                }
                Action::Compare => run.sample(),
            }
        }
        run
    }

    /// Without `steered` it leaves out the steered agents' legs and events.
    fn assert_like(&self, expected: &Self, steered: bool, extent: f32, label: &str) {
        assert_eq!(self.samples.len(), expected.samples.len(), "{label}");
        for (nth, (found, expected)) in self.samples.iter().zip(&expected.samples).enumerate() {
            assert_eq!(found.states, expected.states, "{label}: sample {nth}");
            // No clip moves the first joint, so it tells where the agent is.
            let apart = found.joints[0].translation.distance(expected.joints[0].translation);
            assert!(apart < 1e-4 * extent, "{label}: sample {nth} is {apart} away: {found:?}");
            let corners = |joint: &Affine3A| Vec3::AXES.map(|axis| joint.transform_point3(axis * 0.3));
            let pairs = found.joints.iter().flat_map(corners).zip(expected.joints.iter().flat_map(corners));
            for (a, b) in pairs.filter(|_| steered || !found.steered) {
                assert!(a.distance(b) < 1e-4 * extent, "{label}: sample {nth} has {a}, not {b}: {found:?}");
            }
        }
        let [found, expected] = [self, expected]
            .map(|run| Vec::from_iter(run.events.iter().filter(|heard| steered || !heard.steered)));
        for (found, expected) in found.iter().zip(&expected) {
            let identity = |Heard { step, entity, event, .. }: &Heard| {
                (*step, *entity, event.name.clone(), event.clip, event.passes)
            };
            assert_eq!(identity(found), identity(expected), "{label}: {found:?}, not {expected:?}");
            assert!(
                (found.event.weight - expected.event.weight).abs() < 1e-3,
                "{label}: {found:?}, not {expected:?}"
            );
            assert!(
                (found.event.at - expected.event.at).abs() < 1e-2,
                "{label}: {found:?}, not {expected:?}"
            );
        }
        assert_eq!(found.len(), expected.len(), "{label}");
    }
}

#[test]
fn residents_and_components_agree_on_every_path_through_random_programs() {
    let character = character();
    let extent = character.bounds().size().length();
    let seeds = std::env::var("THRONG_SEEDS").map_or(4, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let program = program(seed, &character);
        let run = |resident: bool, paths: &[Path]| {
            Some(Run::of(
                &program,
                Rig::new(paths[0], paths.contains(&Path::Gpu), &character)?,
                resident,
                paths,
            ))
        };
        let expected = run(false, &[Path::Scalar]).unwrap();
        assert!(expected.events.len() > 200, "{}", expected.events.len());
        assert!(expected.samples.len() > 100, "{}", expected.samples.len());
        let tours = [
            &[Path::Scalar][..],
            &[Path::Simd],
            &[Path::Gpu],
            &[Path::Gpu, Path::Simd, Path::Gpu, Path::Scalar],
        ];
        for (resident, paths) in
            [true, false].into_iter().flat_map(|resident| tours.map(|paths| (resident, paths)))
        {
            // On the GPU path, a steered entity's legs learn of its body some frames late.
            let steered = resident || !paths.contains(&Path::Gpu);
            let label =
                format!("seed {seed}, {}, {paths:?}", if resident { "residents" } else { "components" });
            run(resident, paths)
                .into_iter()
                .for_each(|run| run.assert_like(&expected, steered, extent, &label));
        }
    }
}
