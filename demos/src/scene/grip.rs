//! Puts a torch or a sword in the hand of any character whose joints' names tell where its hands are.

use throng::animation::{Channel, Mixer, Motion};
use throng::asset::{BakeOptions, RawCharacter};
use throng::glam::Vec3;
use throng::hecs::{Entity, World};
use throng::kinematics::Parent;
use throng::{Agent, JointId, LayerMode, Layers, Mask, Result, Simulation, Transform};

use super::baked_model::BakedModel;

/// The height that torches are made for, in metres.
const PERSON: f32 = 1.8;

fn is_hand(name: &str) -> bool {
    let name = name.to_lowercase();
    let any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    any(&["hand", "wrist"]) && !any(&["ik", "pole", "target", "ctrl", "slot"])
}

/// Keeps each hand's joint through baking, and adds a mask of the same name for its arm.
pub(crate) fn prepare(raw: &mut RawCharacter, bake: &mut BakeOptions) {
    let arms = raw.joints.iter().filter(|joint| is_hand(&joint.name)).filter_map(|hand| {
        let forearm = raw.joints.get(hand.parent?).filter(|joint| !is_hand(&joint.name))?;
        let upper =
            raw.joints.get(forearm.parent?).filter(|joint| joint.name.to_lowercase().contains("arm"))?;
        Some((hand.name.clone(), upper.name.clone()))
    });
    for (hand, upper) in Vec::from_iter(arms.take(2)) {
        if raw.add_mask(&hand, &[(&upper, 1.0)]).is_ok() {
            bake.posable.push(hand);
        }
    }
}

/// How one character holds a torch: in the pose that its run starts with, whose forearm is level and whose fist is closed.
pub(crate) struct Grip {
    hand: JointId,
    arm: Mask,
    run: u16,
    /// Upright in that pose.
    torch: Transform,
}

impl Grip {
    /// In whichever hand is then higher. `None` for a character without hands.
    pub fn of(model: &BakedModel, simulation: &Simulation) -> Result<Option<Self>> {
        let character = &model.character;
        let run = model.run.clip;
        let mut world = World::new();
        let height = character.bounds().size().y;
        let scale = (height / PERSON).min(2.0);
        let mut hands = Vec::new();
        for (hand, name) in character.joints().filter(|(_, name)| is_hand(name)) {
            let Ok(arm) = character.mask(name) else { continue };
            let mut agent = Agent::new(model.id);
            let holding = throng::Layer::new(run, 0.0, 1.0).with_mode(LayerMode::Cover).with_mask(arm);
            agent.layers = Layers::new(&[throng::Layer::new(model.idle, 0.0, 1.0), holding])?;
            let entity = world.spawn((agent, Transform::IDENTITY));
            let joints = simulation.joints(&world, entity)?;
            let place = joints[hand.index()];
            let elbow = joints[character.parent(hand).unwrap_or(hand).index()];
            // The palm is a little past the wrist. What hangs from a joint takes its rotation, but not its scale.
            let palm = Vec3::from(place.translation - elbow.translation).normalize_or_zero() * 0.08 * scale;
            let (_, hand_rotation, _) = place.to_scale_rotation_translation();
            let rotation = hand_rotation.inverse();
            let torch = Transform { position: rotation * palm, rotation, scale };
            let high = place.translation.y;
            // A lower one is a forefoot.
            let holds = torch.position.is_finite() && rotation.is_normalized() && high > 0.4 * height;
            hands.extend(holds.then_some((high, Self { hand, arm, run, torch })));
        }
        Ok(hands.into_iter().max_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, grip)| grip))
    }

    /// What the bearer plays over its gait, and the components that put a torch in its hand.
    pub fn hold(&self, bearer: Entity) -> (Mixer, (Parent, Transform)) {
        let mut mixer = Mixer::default();
        mixer.channels.push(Channel::new(LayerMode::Cover, self.arm, Motion::clip(self.run).with_rate(0.0)));
        (mixer, (Parent::at_joint(bearer, self.hand), self.torch))
    }
}
