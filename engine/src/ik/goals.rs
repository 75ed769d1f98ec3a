//! The goals that the pose kernels work out themselves.

use glam::{Quat, Vec3, Vec3Swizzles};

use crate::base::error::ensure;
use crate::navigation::HeightMap;
use crate::pose::edit::Edit;
use crate::{Character, JointId, Result, Transform};

/// The baked character that a goal's joints were looked up in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Owner(u64);

impl Owner {
    pub fn of(character: &Character) -> Self {
        Self(character.baked().serial)
    }

    /// Refuses a goal of another character, or with a weight out of range.
    #[inline]
    pub fn check(self, character: &Character, weight: f32) -> Result<()> {
        ensure!(self == Self::of(character), "an IK goal was made for another character");
        ensure!((0.0..=1.0).contains(&weight), "an IK goal has the weight {weight}, not from 0 to 1");
        Ok(())
    }
}

/// A point of the world in the model's space.
#[inline]
pub(super) fn aim(target: Vec3, to_model: &Transform) -> Result<Vec3> {
    let aim = to_model.transform_point(target);
    ensure!(aim.length_squared().is_finite(), "an IK goal has the target {target}");
    Ok(aim)
}

#[inline]
fn weighted(rotation: Quat, weight: f32) -> Result<Quat> {
    ensure!(rotation.length_squared().is_normal(), "an IK goal has the rotation {rotation}");
    Ok(Quat::IDENTITY.lerp(rotation.normalize(), weight))
}

/// Bends two bones, such as an arm or a leg, so that their tip is at a target, or as near as they reach.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limb {
    /// In the world.
    pub target: Vec3,
    /// Whether `target` counts from where the tip would be without this goal. A foot then needs only
    /// the height of the ground under it.
    pub relative: bool,
    /// Whether it is a leg whose foot follows the [ground's heights](crate::navigation::Ground::set_heights). The clips' level
    /// ground is then taken to the height and the slope under the agent, and `target` counts from there. This overrides
    /// `relative` and `tip_rotation`.
    pub on_ground: bool,
    /// The direction, in the model's space, that the middle joint points in: forwards for a knee,
    /// backwards for an elbow.
    pub pole: Vec3,
    /// From 0 (the clips' pose) to 1.
    pub weight: f32,
    /// With `None` the tip turns with the lower bone. Otherwise it keeps the orientation that the clips
    /// give it, turned by this rotation of the world: for a foot, that from level ground to the slope.
    pub tip_rotation: Option<Quat>,
    owner: Owner,
    joints: [u32; 3],
    /// From the root to the tip, in the mean pose.
    usual: Vec3,
}

impl Limb {
    /// A limb of full weight whose target is the origin. Other joints may lie between the three.
    ///
    /// # Errors
    /// If one does not hang from the one before it, or was baked rigid.
    pub fn new(character: &Character, [root, middle, tip]: [JointId; 3], pole: Vec3) -> Result<Self> {
        character.check_below(middle, root)?;
        character.check_below(tip, middle)?;
        let joints = [character.driven(root)?, character.driven(middle)?, character.driven(tip)?];
        let usual = (character.bone(tip)?.usual.translation - character.bone(root)?.usual.translation).into();
        Ok(Self {
            target: Vec3::ZERO,
            relative: false,
            on_ground: false,
            pole,
            weight: 1.0,
            tip_rotation: None,
            owner: Owner::of(character),
            joints,
            usual,
        })
    }

    /// The same with the target and the tip's rotation that the ground gives an agent at `position`, if it is on that.
    #[inline]
    pub(super) fn over(mut self, heights: Option<&HeightMap>, position: Vec3) -> Self {
        if self.on_ground {
            let (point, normal) =
                heights.map_or((position, Vec3::Y), |heights| heights.point_and_normal(position.xz()));
            self.relative = true;
            self.target.y += point.y - position.y;
            self.tip_rotation = Some(Quat::from_xyzw(normal.z, 0.0, -normal.x, 1.0 + normal.y).normalize());
        }
        self
    }

    #[inline]
    pub(super) fn edit(&self, character: &Character, to_model: &Transform) -> Result<Edit> {
        self.owner.check(character, self.weight)?;
        ensure!(self.pole.length_squared().is_normal(), "a limb has the pole {}", self.pole);
        let axis = self.pole.normalize();
        let square = self.usual.reject_from_normalized(axis);
        let apart = square.length_squared() > 1e-6 * self.usual.length_squared();
        let tip = self
            .tip_rotation
            .map(|tip| weighted(to_model.rotation * tip * to_model.rotation.conjugate(), self.weight));
        Ok(Edit {
            joints: self.joints,
            kind: if self.tip_rotation.is_some() { Edit::LIMB_AND_TIP } else { Edit::LIMB },
            aim: aim(
                self.target,
                &Transform {
                    position: if self.relative { Vec3::ZERO } else { to_model.position },
                    ..*to_model
                },
            )?,
            sine: self.relative.into(),
            cosine: self.on_ground.into(),
            weight: self.weight,
            rotation: tip.transpose()?.unwrap_or_default(),
            axis,
            usual: if apart { square.normalize() } else { axis.any_orthonormal_vector() },
        })
    }
}

/// Turns a joint, such as a head, towards a target. It lets go of one that passes behind, so it never flips.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LookAt {
    /// In the world.
    pub target: Vec3,
    /// From 0 (the clips' pose) to 1. Share a look out by giving the spine a third, the neck a half and the head one.
    pub weight: f32,
    /// The most that it turns by, in radians up to π. At first 1.3, or 75 degrees.
    pub max_angle: f32,
    owner: Owner,
    joint: u32,
    /// In the joint's own frame.
    forward: Vec3,
}

impl LookAt {
    /// A look of full weight whose target is the origin. `forward` is the direction, in the model's
    /// space, that the joint faces in the mean pose of the clips.
    ///
    /// # Errors
    /// If the joint was baked rigid, or `forward` is no direction.
    pub fn new(character: &Character, joint: JointId, forward: Vec3) -> Result<Self> {
        let own = character.bone(joint)?.usual.inverse().transform_vector3(forward).normalize_or_zero();
        ensure!(own != Vec3::ZERO, "a look cannot have the forward direction {forward}");
        let owner = Owner::of(character);
        let joint = character.driven(joint)?;
        Ok(Self { target: Vec3::ZERO, weight: 1.0, max_angle: 1.3, owner, joint, forward: own })
    }

    #[inline]
    pub(super) fn edit(&self, character: &Character, to_model: &Transform) -> Result<Edit> {
        self.owner.check(character, self.weight)?;
        ensure!(
            (0.0..=std::f32::consts::PI).contains(&self.max_angle),
            "a look has the max_angle {}, not from 0 to π",
            self.max_angle
        );
        let (sine, cosine) = self.max_angle.sin_cos();
        let joints = [self.joint; 3];
        let aim = aim(self.target, to_model)?;
        Ok(Edit {
            joints,
            kind: Edit::LOOK,
            aim,
            weight: self.weight,
            axis: self.forward,
            cosine,
            sine,
            ..Default::default()
        })
    }
}

/// Turns a joint on top of its clips.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Turn {
    /// In the joint's own frame.
    pub rotation: Quat,
    /// From 0 (the clips' pose) to 1.
    pub weight: f32,
    owner: Owner,
    joint: u32,
}

impl Turn {
    /// A turn of full weight.
    ///
    /// # Errors
    /// If the joint was baked rigid.
    pub fn new(character: &Character, joint: JointId, rotation: Quat) -> Result<Self> {
        Ok(Self { rotation, weight: 1.0, owner: Owner::of(character), joint: character.driven(joint)? })
    }

    #[inline]
    pub(super) fn edit(&self, character: &Character) -> Result<Edit> {
        self.owner.check(character, self.weight)?;
        Ok(Edit { weight: self.weight, ..Edit::turn(self.joint, weighted(self.rotation, self.weight)?) })
    }
}
