//! Residents, on every path.

#[cfg(feature = "gpu")]
mod device;
mod inputs;
mod programs;

use std::f32::consts::TAU;

use throng::asset::{BakeOptions, Base, RawCharacter, RawJoint, RawMesh, RawSkin, RawTrack, RawValues};
use throng::glam::{Affine3A, Quat, Vec3};
use throng::hecs::World;
use throng::{
    Character, CharacterId, ClipEvent, Path, Resident, ResidentSpec, RootKey, Settings, Simulation,
};

use crate::rigs::{Random, clip};

const JOINTS: [&str; 4] = ["hip", "shoulder", "elbow", "hand"];

/// The clips before this one loop and blend. This one is additive.
const SWAY: u16 = 4;

/// A bent chain of joints. Its clips differ in length, have events and travel, and it has the mask `arm`.
fn character() -> Character {
    let mut random = Random::new(3);
    let mut raw = RawCharacter::default();
    let mut skin = RawSkin::default();
    let mut mesh = RawMesh::default();
    for (index, name) in JOINTS.into_iter().enumerate() {
        let mut joint = RawJoint::new(name, index.checked_sub(1), Vec3::Y * 0.5);
        joint.rotation = Quat::from_rotation_x(0.5);
        raw.joints.push(joint);
        skin.joints.push(index);
        skin.inverse_binds.push(Affine3A::IDENTITY);
        mesh.positions.extend(Vec3::AXES.map(|axis| axis * 0.3));
        mesh.influences.extend([(index as u32, 1.0); 3]);
    }
    mesh.indices = (0..mesh.positions.len() as u32).collect();
    mesh.skin = Some(0);
    raw.meshes.push(mesh);
    raw.skins.push(skin);
    for duration in [2.1_f32, 0.93, 0.61, 1.37] {
        let shares = Vec::from_iter((0..=8_u8).map(|key| f32::from(key) / 8.0));
        let times = Vec::from_iter(shares.iter().map(|share| share * duration));
        let mut swinging = clip((0..JOINTS.len()).map(|joint| {
            let axis = random.vector() * 0.2;
            let swing =
                |share: &f32| Quat::from_rotation_x(0.7) * Quat::from_scaled_axis(axis * (TAU * share).sin());
            RawTrack::new(joint, times.clone(), RawValues::Rotation(shares.iter().map(swing).collect()))
        }));
        swinging.events =
            vec![ClipEvent::new("start", 0.0), ClipEvent::new("step", duration * random.unit())];
        let key = |time: &f32| RootKey::new(*time, Vec3::new(0.1 * time * time, 0.0, 0.4 * time), 0.3 * time);
        swinging.root = times.iter().map(key).collect();
        raw.clips.push(swinging);
    }
    raw.add_difference("sway", 3, Base::Pose { clip: 3, time: 0.0 }).unwrap();
    raw.add_mask("arm", &[("shoulder", 0.5), ("elbow", 1.0)]).unwrap();
    let mut options = BakeOptions::default();
    options.posable = JOINTS.map(String::from).into();
    raw.bake(&options).unwrap()
}

/// A simulation, and a renderer if there is an adapter.
struct Rig {
    world: World,
    simulation: Simulation,
    character: CharacterId,
    #[cfg(feature = "gpu")]
    device: Option<crate::steering::device::Device>,
}

impl Rig {
    /// With `device` it has a renderer, and is `None` without an adapter.
    fn new(path: Path, device: bool, character: &Character) -> Option<Self> {
        if device && !cfg!(feature = "gpu") {
            return None;
        }
        let mut settings = Settings::default();
        settings.crowd_path = path;
        let mut simulation = Simulation::new(settings);
        Some(Self {
            world: World::new(),
            character: simulation.add_character(character.clone()),
            simulation,
            #[cfg(feature = "gpu")]
            device: if device { Some(crate::steering::device::Device::new()?) } else { None },
        })
    }

    fn on_every_path() -> impl Iterator<Item = Self> {
        let character = character();
        Path::ALL.into_iter().filter_map(move |path| Self::new(path, path == Path::Gpu, &character))
    }

    /// A watched resident.
    fn add(&mut self, spec: ResidentSpec) -> Resident {
        let mut resident = self.simulation.add_resident(self.character, spec).unwrap();
        resident.watch(true);
        resident
    }

    fn step(&mut self, seconds: f32) {
        self.simulation.step(&mut self.world, seconds).unwrap();
    }

    /// Runs the steps that wait, and takes in what the device sends back.
    fn catch_up(&mut self) {
        #[cfg(feature = "gpu")]
        if let Some(device) = &mut self.device {
            device.advance(&mut self.simulation);
            device.renderer.read_steering(&mut self.simulation).unwrap();
        }
    }
}
