//! From raw data to a [`Character`].

pub(super) mod check;
mod features;
mod fold;
mod gaps;
mod geometry;
pub(super) mod hierarchy;
mod impostor;
mod key_times;
mod keys;
mod lanes;
mod levels;
mod measure;
mod morphs;
mod motion;
mod reach;
mod reduce;
mod simplify;
mod skinless;
mod store;
mod surfaces;
mod tangents;
mod triangles;
mod variety;
mod weights;
mod weld;

use glam::Vec3;

#[cfg(feature = "import")]
pub(super) use self::check::{MAX_JOINTS, MAX_KEYS};
use self::fold::Fold;
use self::geometry::Geometry;
use self::hierarchy::Hierarchy;
use self::motion::JointTracks;
use self::reach::Reach;
use super::{RawCharacter, RawClip};
use crate::base::error::ensure;
use crate::character::{Baked, Bounds, Character};
use crate::profile::zone;
use crate::{Error, Result};

/// How to bake a character.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct BakeOptions {
    /// The raw clips to keep, by index and in this order; `None` keeps all. Posing costs what the
    /// kept clips move between them, so keep only those that will play.
    pub clips: Option<Vec<usize>>,
    /// How far the skin may stray from the raw curves, as a share of the model's diagonal. The
    /// default is 1e-4.
    pub tolerance: f32,
    /// Whether to make simpler meshes and skeletons for distant agents. On by default.
    pub levels_of_detail: bool,
    /// Whether each agent's matrices should include every joint's model transform; see
    /// [`Character::joint_matrix`]. Off by default.
    pub joint_matrices: bool,
    /// The names of joints that [inverse kinematics](crate::kinematics::Ik) or springs will turn. They stay
    /// joints at every level of detail, even if no clip moves them or no skin follows them.
    pub posable: Vec<String>,
}

impl Default for BakeOptions {
    fn default() -> Self {
        Self {
            clips: None,
            tolerance: 1e-4,
            levels_of_detail: true,
            joint_matrices: false,
            posable: Vec::new(),
        }
    }
}

impl RawCharacter {
    /// The index of the clip that a person means by `text`: a name in any letter case, or an index.
    ///
    /// # Errors
    /// If there is no such clip; the message offers the nearest names.
    pub fn find_clip(&self, text: &str) -> Result<usize> {
        let named = self.clips.iter().zip(0..).filter(|(clip, _)| !clip.name.is_empty());
        crate::base::names::choose("clip", text, named.map(|(clip, index)| (&*clip.name, index))).or_else(
            |error| match text.trim().parse() {
                Ok(index) => self.clip_at(index).map(|_| index),
                Err(_) => Err(error),
            },
        )
    }

    pub(super) fn clip_at(&self, index: usize) -> Result<&RawClip> {
        let missing = || {
            Error::Invalid(format!(
                "there is no clip {index}: the model has {}, counted from 0",
                self.clips.len()
            ))
        };
        self.clips.get(index).ok_or_else(missing)
    }

    /// Checks the data and builds the form that the kernels read.
    ///
    /// # Errors
    /// [`Error::Invalid`], naming the joint, mesh or clip at fault, or the limit that was passed.
    pub fn bake(&self, options: &BakeOptions) -> Result<Character> {
        zone!("bake");
        ensure!(
            options.tolerance > 0.0 && options.tolerance <= 1.0,
            "the tolerance must be above 0 and at most 1, not {}",
            options.tolerance
        );
        let rest = RawClip { name: "rest".into(), ..Default::default() };
        let mut clips: Vec<&RawClip> = match &options.clips {
            Some(indices) => indices.iter().map(|index| self.clip_at(*index)).collect::<Result<_>>()?,
            None => self.clips.iter().collect(),
        };
        if clips.is_empty() {
            clips.push(&rest);
        }
        check::character(self, &clips)?;

        let mut warnings = self.warnings.clone();
        let lowered = weights::lower(self, &Hierarchy::new(&self.joints)?, &clips)?;
        let hierarchy = Hierarchy::new(&lowered.joints)?;
        let posable: Vec<usize> =
            options.posable.iter().map(|name| self.find_joint(name)).collect::<Result<_>>()?;
        let motion = JointTracks::new(
            &lowered.joints,
            &Vec::from_iter(lowered.clips.iter().map(|clip| &**clip)),
            &posable,
        );
        let owners = lowered.owners();
        let mean_pose = hierarchy.models(|joint| motion.mean_local(joint));
        let (mut variety, sections) = variety::sections(self)?;
        let mut geometry = Geometry::new(self, &sections, options.joint_matrices, &mean_pose, &mut warnings)?;
        morphs::add(&mut geometry, self, &lowered.carried, &motion)?;
        tangents::add(&mut geometry, self, &mut warnings);
        let gauge = measure::Gauge::new(&hierarchy, &motion, &geometry)?;
        let posed = geometry.posed(&mean_pose);
        let bounds = Bounds::around(posed.iter().map(|(position, _)| *position))
            .or_else(|| Bounds::around(mean_pose.iter().map(|model| model.translation.into())))
            .unwrap_or(Bounds { min: Vec3::ZERO, max: Vec3::ZERO });
        let extent = Some(bounds.size().length()).filter(|extent| *extent != 0.0).unwrap_or(1.0);
        let reach = Reach::new(&hierarchy, &motion, &geometry, extent);
        let sphere = Reach::stacked(&hierarchy, &motion, &geometry, extent)
            .sphere(&hierarchy, &motion, &mean_pose, bounds);
        let widest = variety.widest();
        let sphere =
            (sphere.0, sphere.1 * widest + sphere.0.x.abs() * if variety.exists() { 0.5 } else { 0.0 });
        let finite = extent.is_finite()
            && sphere.1.is_finite()
            && posed.iter().all(|(position, _)| position.is_finite());
        ensure!(finite, "the joints' transforms multiply to more than a 32-bit float holds");

        let mut surface = weld::Welded::new(self, &geometry, &posed, extent);
        variety::measure(&mut variety, &surface, extent);
        surface.error = surface.error.max(morphs::swing(&geometry, &motion));
        let simpler = if options.levels_of_detail {
            let extreme_pose = hierarchy.models(|joint| motion.extreme_local(joint));
            let moves: Vec<_> = extreme_pose
                .iter()
                .zip(&mean_pose)
                .map(|(extreme, mean)| *extreme * mean.inverse())
                .collect();
            simplify::chain(&surface, &moves)?
        } else {
            Vec::new()
        };
        let bound = options.tolerance * extent;
        let last_levels = levels::last_levels(&hierarchy, &motion, &reach, &surface, &simpler);
        let fold = Fold::new(&hierarchy, &motion, &geometry, &reach, &last_levels, bound)?;
        let (full, vertex_lanes, images) = levels::full(self, &geometry, &fold);
        let mut levels = vec![full];
        levels.extend(
            simpler
                .iter()
                .zip(1..)
                .map(|(mesh, level)| levels::simple(&surface, mesh, level, &fold, &mean_pose)),
        );

        let mut baked = Baked {
            serial: Baked::new_serial(),
            clips: fold.empty_clips(&self.masks, |joint| owners[joint]),
            clip_infos: Vec::new(),
            joints: fold.joints.clone(),
            bones: fold.bones(&self.joints, &mean_pose),
            skinless: None,
            mask_names: self.masks.iter().map(|mask| mask.name.clone()).collect(),
            levels,
            impostor: impostor::make(&surface, &simpler, bounds),
            images,
            stretches: motion.stretches() || geometry.stretches(&mean_pose),
            bounds,
            sphere,
            vertex_lanes,
            joint_matrices: geometry.joint_matrices.clone(),
            variety,
            warnings,
        };

        for (index, clip) in clips.iter().enumerate() {
            keys::add_clip(&mut baked, index, clip, &fold, &reach, &gauge, bound)?;
        }
        // A carrier is no joint of the caller's: the fault is with the joint whose weights it carries.
        for error in baked.clip_infos.iter_mut().map(|clip| &mut clip.error) {
            error.joint = owners.get(error.joint).copied().unwrap_or(0);
        }
        skinless::add(&mut baked, self, &clips, options.tolerance)?;
        Ok(Character::new(baked))
    }
}
