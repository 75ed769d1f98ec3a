//! The built-in character: a person in a T-shirt, modelled and animated by code.
//!
//! Lengths are in metres and angles in degrees. Y is up, the character faces +Z, and its left is +X.
//! Only the left side is described; the right is its reflection.
//!
//! The surface is one closed cage of rings, subdivided once. Skin weights are subdivided with the
//! positions, which is what keeps the shoulders and hips smooth when they bend.

mod body;
mod cage;
mod clips;
mod face;
mod fighting;
mod foot;
mod gait;
mod hand;
mod head;
mod meshes;
mod pose;
mod skeleton;
mod subdivide;
#[cfg(test)]
mod tests;

use throng::asset::{RawCharacter, RawClip};

pub(crate) use fighting::arm;
use skeleton::Skeleton;

/// The speed, in metres a second, at which the planted foot of "Walk" does not slide.
pub const WALK_SPEED: f32 = 1.25;

/// The speed, in metres a second, at which the planted foot of "Run" does not slide.
pub const RUN_SPEED: f32 = 3.2;

/// A person 1.75 m tall who stands on the origin and faces +Z, with 52 joints named as Mixamo's are.
///
/// The clips are "Idle", "Walk", "Run" and "Wave", in that order. All loop and stay in place. "Walk"
/// and "Run" each hold one cycle from the left heel's strike, so they blend at equal phases.
pub fn humanoid() -> RawCharacter {
    let skeleton = Skeleton::new();
    let mut surface = subdivide::catmull_clark(&body::cage());
    face::add_features(&mut surface);

    let mut character = RawCharacter::default();
    character.joints = skeleton.raw_joints();
    character.skins = vec![skeleton.raw_skin()];
    character.meshes = meshes::by_material(&surface);
    character.clips = clips::all(&skeleton);
    character
}

/// The speed, in metres a second, at which the planted foot of [`shuffle`] does not slide.
pub(crate) const SHUFFLE_SPEED: f32 = 0.05;

/// A gait of tiny steps for [`humanoid`]. Blended with "Walk" it gives every speed between, where "Idle" would let
/// the swinging foot scuff the ground.
pub(crate) fn shuffle() -> RawClip {
    clips::shuffle(&Skeleton::new())
}
