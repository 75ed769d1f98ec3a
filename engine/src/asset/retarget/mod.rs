//! Moves clips from one skeleton to another, with other proportions, axes and rest pose.

mod bind_pose;
mod bone;
mod contacts;
mod found;
mod map;
mod names;
mod plan;
mod posing;
mod recognise;
mod rig;
mod surface;
mod transfer;

use self::bone::{Bone, Part};
pub use self::found::{FoundBone, FoundBones};
use self::map::Given;
pub use self::map::JointMap;
use self::plan::Plan;
use self::rig::Rig;
use self::transfer::Transfer;
use super::bake::check;
use super::sampling::ClipSampler;
use super::{RawCharacter, RawClip};
use crate::base::error::ensure;
use crate::profile::zone;
use crate::{Error, Result};

/// How to retarget.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RetargetOptions {
    /// Which joints are which, in place of what would be found.
    pub map: JointMap,
    /// Whether the hips stay over one spot, for an agent that something else moves. Off by default.
    pub in_place: bool,
    /// Whether planted feet are kept in their place and on the ground, for which the legs bend a little
    /// otherwise than the motion's. On by default.
    pub contacts: bool,
}

impl Default for RetargetOptions {
    fn default() -> Self {
        Self { map: JointMap::default(), in_place: false, contacts: true }
    }
}

/// What [`RawCharacter::retarget`] made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Retargeted {
    /// The motion's clips, in its order and with its names, for the character's joints.
    pub clips: Vec<RawClip>,
    /// Each joint of the character that they turn, and the joint of the motion that it follows most.
    pub pairs: Vec<(usize, usize)>,
    /// Which joints were taken for which bones.
    pub bones: FoundBones,
    /// What could not be matched or told for sure, a line each.
    pub warnings: Vec<String>,
}

impl RawCharacter {
    /// The bones that [`retarget`](Self::retarget) would find in this character without a joint map.
    ///
    /// # Errors
    /// If its joints or its [`humanoid`](Self::humanoid) are not valid.
    pub fn find_bones(&self) -> Result<FoundBones> {
        let mut rig = Rig::new(self)?;
        let given = Given::default();
        let doubts = recognise::recognise(&mut rig, &given.character)?;
        Ok(FoundBones::new(&rig, None, &given, doubts))
    }

    /// Makes clips for this character from those of `motion`, which may have other joints, proportions,
    /// units, axes and rest pose. Each limb points where the motion's does, and planted feet stay planted.
    ///
    /// ```no_run
    /// use throng::asset::{BakeOptions, RawCharacter, RetargetOptions};
    ///
    /// # #[cfg(feature = "import")] {
    /// let mut hero = RawCharacter::load("hero.glb")?;
    /// let jump = hero.retarget(&RawCharacter::load("jump.bvh")?, &RetargetOptions::default())?;
    /// hero.clips.extend(jump.clips);
    /// let hero = hero.bake(&BakeOptions::default())?;
    /// # }
    /// # Ok::<(), throng::Error>(())
    /// ```
    ///
    /// # Errors
    /// If either is not valid, the motion has no clip, the map names a joint that is not there, or the
    /// two cannot be matched.
    pub fn retarget(&self, motion: &Self, options: &RetargetOptions) -> Result<Retargeted> {
        zone!("retarget");
        ensure!(!motion.clips.is_empty(), "the motion has no clip");
        let entity_error = |whose: &'static str| move |error| Error::Invalid(format!("the {whose}: {error}"));
        let mut character = Rig::new(self).map_err(entity_error("character"))?;
        let mut source = Rig::new(motion).map_err(entity_error("motion"))?;
        for clip in &motion.clips {
            check::clip(motion, clip).map_err(entity_error("motion"))?;
            ensure!(!clip.additive, "the clip {:?} is additive; retarget it before it is made so", clip.name);
        }
        let given = options.map.resolve(self, motion)?;
        let mut warnings = Vec::new();
        for (whose, rig, given) in
            [("character", &mut character, &given.character), ("motion", &mut source, &given.motion)]
        {
            let doubts = recognise::recognise(rig, given).map_err(entity_error(whose))?;
            warnings.extend(doubts.iter().map(|doubt| format!("in the {whose}, {doubt}")));
            ensure!(
                rig.joint(Bone::Hips).is_some(),
                "neither the shape nor the names of the {whose}'s joints tell which is its hips; name its bones in a joint map, under [{whose}]"
            );
        }

        let bones = FoundBones::new(&character, Some(&source), &given, warnings.clone());
        let sampler = ClipSampler::new(motion, &motion.clips[0])?;
        let first_frame = source.hierarchy.models(|joint| sampler.local(joint, 0.0));
        if source.shrinks_in(&first_frame) {
            warnings.push("the motion's limbs collapse to under half their length in its first frame".into());
        }
        if source.is_folded() {
            source.rest = first_frame;
            warnings.push(
                "the motion's rest pose does not stand, so its first frame is taken for one that does".into(),
            );
        }
        let needed = |bone: &Bone| {
            bone.is_limb()
                || matches!(bone, Bone::Chest | Bone::Head | Bone::Sided(Part::Hand | Part::Foot, _))
        };
        for (whose, rig, given, other) in [
            ("character", &character, &given.character, &source),
            ("motion", &source, &given.motion, &character),
        ] {
            let lacking = other
                .bones
                .keys()
                .filter(|bone| needed(bone) && rig.joint(**bone).is_none() && !given.contains_key(bone));
            let lacking = Vec::from_iter(lacking.map(Bone::to_string)).join(", ");
            if !lacking.is_empty() {
                warnings
                    .push(format!("the {whose} has no joint known as {lacking}; a joint map can name them"));
            }
        }

        let plan = Plan::new(&character, &source, &given.pairs)?;
        let transfer = Transfer::new(&character, &source, &plan, options.in_place, options.contacts);
        let clips = motion.clips.iter().map(|clip| transfer.clip(clip));
        let pairs = plan.drives.iter().enumerate().filter_map(|(joint, drive)| {
            drive.map(|drive| (joint, drive.from[usize::from(drive.between > 0.5)]))
        });
        Ok(Retargeted { clips: clips.collect::<Result<_>>()?, pairs: pairs.collect(), bones, warnings })
    }
}
