//! How a model stands in a scene: its size, the point on the ground, and the way that it faces.

use std::collections::HashMap;
use std::f32::consts::{FRAC_PI_2, TAU};
use std::fmt;
use std::str::FromStr;

use throng::asset::{BakeOptions, RawCharacter, RawJoint};
use throng::glam::{Affine3A, Quat, Vec3};
use throng::names::words;
use throng::{Error, Result, Transform};

use super::Model;
use super::clip_roles::Roles;
use super::gait_speed::GaitSample;
use crate::content::character::{RUN_SPEED, WALK_SPEED};

/// An imported character is scaled to this height in metres, unless that would make it longer than
/// `LONGEST`, or have it cover more square metres than `BULKIEST`.
const HEIGHT: f32 = 1.75;
const LONGEST: f32 = 2.0;
const BULKIEST: f32 = 1.0;

/// The way that a model's front points in its file, as an angle from +Z towards +X.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Facing {
    radians: f32,
}

const AXES: [&str; 4] = ["+z", "+x", "-z", "-x"];

impl Facing {
    /// From 0 up to 360.
    pub fn degrees(self) -> f32 {
        (self.radians.to_degrees() * 1e3).round() / 1e3
    }

    /// The axis nearest to `direction`. Models are built along one, and poses are not quite square to it.
    fn nearest(direction: Vec3) -> Self {
        Self { radians: ((direction.x.atan2(direction.z) / FRAC_PI_2).round() + 4.0) % 4.0 * FRAC_PI_2 }
    }
}

impl FromStr for Facing {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().to_ascii_lowercase();
        let axis = AXES.iter().position(|axis| [*axis, axis.trim_start_matches('+')].contains(&&*text));
        let degrees =
            axis.map(|axis| axis as f32 * 90.0).or(text.parse().ok().filter(|a: &f32| a.is_finite()));
        degrees
            .map(|degrees| Self { radians: degrees.to_radians().rem_euclid(TAU) })
            .ok_or_else(|| Error::Invalid("expected +z, -z, +x, -x, or degrees from +z towards +x".into()))
    }
}

impl fmt::Display for Facing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.degrees() {
            degrees if degrees % 90.0 == 0.0 => f.write_str(AXES[(degrees / 90.0) as usize % 4]),
            degrees => write!(f, "{degrees}"),
        }
    }
}

/// What takes a model from its file's space to standing at the origin, in metres, facing +Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// From the model's units to metres.
    pub scale: f32,
    /// Its height at that scale.
    pub height: f32,
    /// What turns its file's up axis to +Y. `foot` and `facing` are of the model so turned.
    pub upright: Quat,
    /// The point of the model that stands on the ground, in its own units.
    pub foot: Vec3,
    /// The way that it faces in its file.
    pub facing: Facing,
    /// What told that: `given`, `stride`, `joint names` or `default`.
    pub facing_from: &'static str,
    /// The metres a second at which the walk's feet stay planted, if it has a walk that shows that.
    pub walk_speed: Option<f32>,
    /// The same for the run.
    pub run_speed: Option<f32>,
}

impl Model {
    /// The rotation that stands it up. Retargeted clips stand as the rest pose does, and a file's own may not.
    pub(crate) fn upright(&self) -> Quat {
        self.bones.as_ref().map_or(self.raw.upright, |bones| Quat::from_rotation_arc(bones.up, Vec3::Y))
    }
}

impl Placement {
    /// What stands the model on the origin, in metres, facing +Z.
    pub fn transform(&self) -> Transform {
        let rotation = Quat::from_rotation_y(-self.facing.radians);
        let position = rotation * self.foot * -self.scale;
        Transform { position, rotation: rotation * self.upright, scale: self.scale }
    }

    /// Hangs all of `raw` from a new joint with that transform.
    pub fn apply(&self, raw: &mut RawCharacter) {
        hang(raw, self.transform());
    }

    /// The speeds of the walk and the run, with the built-in character's for one that the feet do not show.
    pub fn speeds(&self) -> [f32; 2] {
        [self.walk_speed.unwrap_or(WALK_SPEED), self.run_speed.unwrap_or(RUN_SPEED)]
    }

    pub(super) fn of(model: &Model, roles: Roles) -> Result<Self> {
        let guess = if model.is_generated() && model.follows.is_empty() {
            Self::built_in(model, roles)
        } else {
            Self::measure(model, roles, model.upright())?
        };
        let growth = model.height.filter(|_| guess.height > 0.0).map_or(1.0, |height| height / guess.height);
        Ok(Self {
            scale: guess.scale * growth,
            height: guess.height * growth,
            upright: guess.upright,
            foot: guess.foot,
            facing: model.facing.unwrap_or(guess.facing),
            facing_from: model.facing.map_or(guess.facing_from, |_| "given"),
            walk_speed: guess.walk_speed.map(|speed| speed * growth),
            run_speed: guess.run_speed.map(|speed| speed * growth),
        })
    }

    fn built_in(model: &Model, roles: Roles) -> Self {
        let own = model.guess_roles();
        let known = [(own.walk, WALK_SPEED), (own.run, RUN_SPEED)];
        let [walk_speed, run_speed] = [roles.walk, roles.run].map(|clip| {
            known.iter().find(|(gait, _)| clip.is_some() && *gait == clip).map(|(_, speed)| *speed)
        });
        let foot = Vec3::ZERO;
        let facing = Facing::default();
        let upright = Quat::IDENTITY;
        Self {
            scale: 1.0,
            height: HEIGHT,
            upright,
            foot,
            facing,
            facing_from: "default",
            walk_speed,
            run_speed,
        }
    }

    /// Size and facing come from the gait that the names suggest, so that they do not change with `roles`.
    fn measure(model: &Model, roles: Roles, upright: Quat) -> Result<Self> {
        let guessed = model.guess_roles();
        let mut clips: Vec<usize> = guessed.walk.or(guessed.run).into_iter().collect();
        for clip in [roles.walk, roles.run].into_iter().flatten() {
            if !clips.contains(&clip) {
                clips.push(clip);
            }
        }
        let mut options = BakeOptions::default();
        options.levels_of_detail = false;
        options.tolerance = 1e-2;
        options.clips = Some(clips.clone());
        let character = model.bake(&options)?;
        let seen = (0..clips.len().max(1)).map(|clip| GaitSample::measure(&character, clip, upright));
        let seen: Vec<GaitSample> = seen.collect::<Result<_>>()?;

        let bounds = seen[0].bounds;
        let size = bounds.size();
        let scale =
            (HEIGHT / size.y).min(LONGEST / size.x.max(size.z)).min((BULKIEST / size.x / size.z).sqrt());
        let scale = if scale.is_normal() { scale } else { 1.0 };
        // An origin near the feet is the author's ground, which a hover or a sunken heel should keep.
        let base = bounds.center().with_y(bounds.min.y);
        let foot = Vec3::select((base.abs() * scale).cmplt(Vec3::new(0.5, 0.1, 0.5)), Vec3::ZERO, base);

        let (direction, facing_from) = match (seen[0].travel, ahead_of_sides(&model.raw, upright)) {
            (Some(travel), _) => (travel, "stride"),
            (None, Some(ahead)) => (ahead, "joint names"),
            (None, None) => (Vec3::Z, "default"),
        };
        let [walk_speed, run_speed] = [roles.walk, roles.run].map(|clip| {
            let stride = &seen[clips.iter().position(|seen| Some(*seen) == clip)?];
            Some(stride.travel?.length() * scale).filter(|speed| speed.is_normal())
        });
        let height = size.y * scale;
        let facing = Facing::nearest(direction);
        Ok(Self { scale, height, upright, foot, facing, facing_from, walk_speed, run_speed })
    }
}

/// Hangs all of `raw` from a new joint, unless that would do nothing.
fn hang(raw: &mut RawCharacter, transform: Transform) {
    let index = raw.joints.len();
    if transform == Transform::IDENTITY {
        return;
    }
    raw.joints.iter_mut().for_each(|joint| joint.parent = joint.parent.or(Some(index)));
    let mut root = RawJoint::new("", None, transform.position);
    root.rotation = transform.rotation;
    root.scale = Vec3::splat(transform.scale);
    raw.joints.push(root);
}

/// Where ahead is, from the rest positions of the joints that are named as a left and a right of one thing.
fn ahead_of_sides(raw: &RawCharacter, upright: Quat) -> Option<Vec3> {
    let mut pairs: HashMap<Vec<String>, [Option<usize>; 2]> = HashMap::new();
    let bones = raw.humanoid.iter().map(|(bone, joint)| (*joint, bone));
    for (index, name) in raw.joints.iter().map(|joint| &joint.name).enumerate().chain(bones) {
        let mut name = words(name);
        let side =
            |word: &String| [["l", "left"], ["r", "right"]].iter().position(|side| side.contains(&&**word));
        if let Some((at, side)) = name.iter().enumerate().find_map(|(at, word)| Some((at, side(word)?))) {
            name.remove(at);
            pairs.entry(name).or_default()[side].get_or_insert(index);
        }
    }
    let mut pairs: Vec<[usize; 2]> =
        pairs.into_values().filter_map(|[left, right]| Some([left?, right?])).collect();
    // A few dozen settle it, and each walks to the root.
    pairs.sort_unstable();
    pairs.truncate(64);
    let position = |joint: usize| {
        let chain = std::iter::successors(raw.joints.get(joint), |joint| raw.joints.get(joint.parent?));
        chain.fold(Vec3::ZERO, |point, joint| {
            Affine3A::from_scale_rotation_translation(
                joint.scale,
                joint.rotation.normalize(),
                joint.translation,
            )
            .transform_point3(point)
        })
    };
    let lefts = pairs.iter().map(|[left, right]| (position(*left) - position(*right)).normalize_or_zero());
    let ahead = (upright * lefts.sum::<Vec3>()).cross(Vec3::Y);
    (ahead.length() > 0.5 * pairs.len() as f32).then_some(ahead)
}

#[cfg(test)]
mod tests {
    use throng::asset::RawJoint;

    use super::*;

    /// The built-in character as a file might hold it: in centimetres, turned, and off the origin.
    fn exported(turn: f32) -> Model {
        let mut raw = crate::content::character::humanoid();
        let mut root = RawJoint::new("Armature", None, Vec3::new(300.0, 50.0, 0.0));
        root.rotation = Quat::from_rotation_y(turn.to_radians());
        root.scale = Vec3::splat(100.0);
        let index = raw.joints.len();
        raw.joints.iter_mut().for_each(|joint| joint.parent = joint.parent.or(Some(index)));
        raw.joints.push(root);
        Model { file: Some("test.glb".into()), ..Model::generated("test", raw) }
    }

    fn placement_of(model: &Model) -> Placement {
        model.placement(model.guess_roles()).unwrap()
    }

    #[test]
    fn chosen_gaits_are_measured_and_leave_the_size_alone() {
        let model = exported(0.0);
        let usual = placement_of(&model);
        let placement = model.placement(Roles { walk: Some(2), run: Some(0), ..Roles::default() }).unwrap();
        assert!((placement.walk_speed.unwrap() / RUN_SPEED - 1.0).abs() < 0.06, "{placement:?}");
        assert!(placement.run_speed.is_none(), "{placement:?}");
        assert!((placement.scale / usual.scale - 1.0).abs() < 0.01, "{placement:?}");
    }

    #[test]
    fn a_model_in_centimetres_is_scaled_grounded_and_turned() {
        for (turn, axis) in [(0.0, "+z"), (90.0, "+x"), (180.0, "-z"), (270.0, "-x")] {
            let placement = placement_of(&exported(turn));
            assert_eq!(&*placement.facing.to_string(), axis);
            assert_eq!(placement.facing_from, "stride");
            let near = |found: f32, wanted: f32| (found / wanted - 1.0).abs() < 0.06;
            assert!(near(placement.scale, 0.01), "{placement:?}");
            assert!(near(placement.height, 1.75), "{placement:?}");
            assert!(near(placement.walk_speed.unwrap(), WALK_SPEED), "{placement:?}");
            assert!(near(placement.run_speed.unwrap(), RUN_SPEED), "{placement:?}");

            let Transform { position, rotation, scale } = Transform::at(Vec3::X) * placement.transform();
            let origin = position + rotation * Vec3::new(300.0, 50.0, 0.0) * scale;
            assert!(origin.distance(Vec3::X) < 0.1, "{origin}");
            assert!(origin.y.abs() < 0.01, "{origin}");
            assert!((rotation * Quat::from_rotation_y(turn.to_radians()) * Vec3::Z).z > 0.999);
        }
    }

    #[test]
    fn a_model_with_z_up_is_stood_upright() {
        let level = placement_of(&exported(90.0));
        let mut model = exported(90.0);
        let lying = Quat::from_rotation_x(FRAC_PI_2);
        let root = model.raw.joints.last_mut().unwrap();
        root.rotation = lying * root.rotation;
        root.translation = lying * root.translation;
        model.raw.upright = lying.inverse();
        let placement = placement_of(&model);
        assert_eq!((placement.facing, placement.facing_from), (level.facing, "stride"));
        assert!((placement.scale / level.scale - 1.0).abs() < 0.01, "{placement:?}");
        assert!((placement.transform().rotation * Vec3::Z).y > 0.999, "{placement:?}");
        assert!(placement.transform().position.distance(level.transform().position) < 0.02, "{placement:?}");
        model.raw.clips.clear();
        assert_eq!(placement_of(&model).facing, level.facing);
    }

    #[test]
    fn a_model_with_z_up_stands_when_it_is_given_a_motion() {
        let mut model = exported(0.0);
        hang(&mut model.raw, Transform { rotation: Quat::from_rotation_x(FRAC_PI_2), ..Transform::IDENTITY });
        model.take_motion(&Model::open(None).unwrap(), &Default::default()).unwrap();
        let Transform { rotation, scale, .. } = placement_of(&model).transform();
        assert!((rotation * Vec3::Z).y > 0.999 && (rotation * Vec3::NEG_Y).z > 0.999, "{rotation}");
        assert!((scale - 0.01).abs() < 6e-4, "{scale}");
    }

    #[test]
    fn without_a_stride_the_joints_tell_and_options_override_both() {
        let mut model = exported(270.0);
        model.raw.clips.clear();
        let told = |model: &Model| {
            let placement = placement_of(model);
            (placement.facing.degrees(), placement.facing_from)
        };
        assert_eq!(told(&model), (270.0, "joint names"));
        model.raw.joints.iter_mut().for_each(|joint| joint.name.clear());
        assert_eq!(told(&model), (0.0, "default"));
        model.height = Some(3.5);
        model.facing = Some("-45".parse().unwrap());
        assert_eq!(told(&model), (315.0, "given"));
        assert!((placement_of(&model).scale - 0.02).abs() < 1e-3);
    }
}
