//! The character that a command was given: a file, or the built-in one.

mod clip_roles;
mod gait_speed;
pub(crate) mod mean_pose;
mod motions;
mod placement;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use throng::asset::{BakeOptions, FoundBones, LoadOptions, RawCharacter, RawClip, RetargetOptions};
use throng::{Character, Error, Result};

pub use self::clip_roles::Roles;
pub(crate) use self::clip_roles::best_named;
pub use self::placement::{Facing, Placement};

/// What `--model` takes for the built-in character, where a file is expected.
pub const BUILT_IN: &str = "builtin";

/// The name of the clip that is added to a file whose clips each move something else.
const TOGETHER: &str = "together";

/// A character before baking, and where it came from.
#[derive(Clone, Debug)]
pub struct Model {
    /// The editable data.
    pub raw: RawCharacter,
    /// The file's name without its folder.
    pub name: String,
    /// Its height in a scene in metres, in place of the guess.
    pub height: Option<f32>,
    /// The way that it faces in its file, in place of the guess.
    pub facing: Option<Facing>,
    /// If its clips are retargeted: the name of the joint of the motion that each of its joints follows.
    pub follows: BTreeMap<usize, String>,
    /// If its clips are retargeted: the bones that were found in it and in the motion.
    pub bones: Option<FoundBones>,
    file: Option<PathBuf>,
}

impl Model {
    /// Loads a file, or with `None` or [`BUILT_IN`] makes the built-in character.
    pub fn open(file: Option<&Path>) -> Result<Self> {
        Self::open_with(file, &LoadOptions::default())
    }

    /// The same with options.
    pub fn open_with(file: Option<&Path>, options: &LoadOptions) -> Result<Self> {
        let Some(file) = file.filter(|file| *file != Path::new(BUILT_IN)) else {
            return Ok(Self::generated(BUILT_IN, crate::content::character::humanoid()));
        };
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut raw = RawCharacter::load_with(file, options)?;
        let moving = Vec::from_iter((0..raw.clips.len()).filter(|clip| !raw.clips[*clip].tracks.is_empty()));
        if moving.len() > 1 && raw.find_clip(TOGETHER).is_err() {
            // This refuses clips that move the same joints, which are alternatives and not parts.
            raw.add_combination(TOGETHER, &moving).ok();
        }
        Ok(Self { file: Some(file.to_owned()), ..Self::generated(&name, raw) })
    }

    /// A character made by code.
    pub fn generated(name: &str, raw: RawCharacter) -> Self {
        Self {
            raw,
            name: name.to_owned(),
            height: None,
            facing: None,
            follows: BTreeMap::new(),
            bones: None,
            file: None,
        }
    }

    /// Replaces its clips with those of `motion`, retargeted.
    pub fn take_motion(&mut self, motion: &Self, options: &RetargetOptions) -> Result<()> {
        let name = format!("{} with {}", self.name, motion.name);
        let made = self.raw.retarget(&motion.raw, options).map_err(|error| error.in_file(&name))?;
        self.follows =
            made.pairs.iter().map(|&(own, other)| (own, motion.raw.joints[other].name.clone())).collect();
        // What a motion's meshes lost is of no concern here.
        let lost = motion.raw.warnings.iter().filter(|_| motion.raw.meshes.is_empty());
        self.raw.warnings.extend(lost.cloned().chain(made.warnings));
        self.raw.files.extend(motion.files());
        self.raw.clips = made.clips;
        self.bones = Some(made.bones);
        self.name = name;
        Ok(())
    }

    /// Whether it was made by code, and so has the size and colours that the scenes expect.
    pub fn is_generated(&self) -> bool {
        self.file.is_none()
    }

    /// Whether it is there for its first clip: it is a BVH file, or was given a motion of one clip.
    pub fn is_motion_capture(&self) -> bool {
        let captured = |clip: &RawClip| self.raw.meshes.is_empty() && clip.name == "motion";
        matches!(&self.raw.clips[..], [only] if captured(only) || !self.follows.is_empty())
    }

    /// Its file, and those that that refers to.
    pub fn files(&self) -> Vec<PathBuf> {
        self.file.iter().chain(&self.raw.files).cloned().collect()
    }

    /// A hash of its [`files`](Self::files), in hexadecimal; `None` for a character made by code.
    pub fn hash(&self) -> Result<Option<String>> {
        crate::system::files::hash(&self.files())
    }

    /// The raw clips that `names` mean. With no names: a walk and a run where the names tell, else the first two
    /// that move anything.
    pub fn choose_clips(&self, names: &[String]) -> Result<Vec<usize>> {
        if !names.is_empty() {
            return names
                .iter()
                .map(|name| self.raw.find_clip(name).map_err(|error| self.with_file_name(error)))
                .collect();
        }
        let roles = self.roles_by_name(0..self.raw.clips.len());
        let gaits: Vec<usize> = roles.walk.into_iter().chain(roles.run).collect();
        Ok(if gaits.is_empty() { self.playable_clips().take(2).collect() } else { gaits })
    }

    /// The raw clip for each role: among those that `names` mean, or with no names among all.
    ///
    /// A given clip whose name tells no role takes the first that is free: of three or more, in the
    /// order idle, walk, run, wave; of fewer, walk and run.
    pub fn roles(&self, names: &[String]) -> Result<Roles> {
        if names.is_empty() {
            return Ok(self.guess_roles());
        }
        let chosen = self.choose_clips(names)?;
        Ok(self.roles_by_name(chosen.iter().copied()).filled_from(&chosen))
    }

    /// Where no name tells a gait, all clips [together](TOGETHER) or else the first without a role is taken for the walk.
    fn guess_roles(&self) -> Roles {
        let roles = self.roles_by_name(0..self.raw.clips.len());
        if roles.walk.or(roles.run).is_some() {
            return roles;
        }
        let free = self.playable_clips().find(|clip| ![roles.idle, roles.wave].contains(&Some(*clip)));
        Roles { walk: self.raw.find_clip(TOGETHER).ok().or(free), ..roles }
    }

    /// The clips that move anything, or all if none does. Many FBX files start with an empty take.
    fn playable_clips(&self) -> impl Iterator<Item = usize> {
        let all_empty = self.raw.clips.iter().all(|clip| clip.tracks.is_empty());
        (0..self.raw.clips.len()).filter(move |clip| all_empty || !self.raw.clips[*clip].tracks.is_empty())
    }

    fn roles_by_name(&self, clips: impl Iterator<Item = usize>) -> Roles {
        Roles::by_name(clips.map(|clip| (clip, &*self.raw.clips[clip].name)))
    }

    /// How scenes size, place and turn it, and how fast the gaits of `roles` go. This bakes a file's
    /// gaits and samples them, so keep the result.
    pub fn placement(&self, roles: Roles) -> Result<Placement> {
        Placement::of(self, roles)
    }

    /// Bakes it. Without a mesh the joints themselves are kept, or nothing would be. An error names the file.
    pub fn bake(&self, options: &BakeOptions) -> Result<Character> {
        let mut options = options.clone();
        options.joint_matrices |= self.raw.meshes.is_empty();
        let cache = self.file.as_ref().and_then(|_| crate::system::cache::cache_for(&self.raw));
        let baked = cache.map_or_else(|| self.raw.bake(&options), |cache| cache.bake(&self.raw, &options));
        baked.map_err(|error| self.with_file_name(error))
    }

    fn with_file_name(&self, error: Error) -> Error {
        match &self.file {
            Some(file) => error.in_file(file),
            None => error,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_clips(names: &[&str]) -> Model {
        let mut raw = RawCharacter::default();
        for name in names {
            let mut clip = RawClip::default();
            clip.name = (*name).to_owned();
            raw.clips.push(clip);
        }
        Model::generated("test", raw)
    }

    #[test]
    fn gaits_are_found_by_their_usual_names() {
        let model = with_clips(&["Idle", "Run_Back", "Armature|running", "Walking_Backwards", "Walking_A"]);
        assert_eq!(model.choose_clips(&[]).unwrap(), [4, 2]);
        assert_eq!(with_clips(&["a", "b", "c"]).choose_clips(&[]).unwrap(), [0, 1]);
        assert_eq!(model.choose_clips(&["idle".into(), "3".into()]).unwrap(), [0, 3]);
    }

    #[test]
    fn given_clips_take_the_roles_that_their_names_tell_and_then_the_free_ones() {
        let model = with_clips(&["Idle", "Run", "Walk", "a", "b", "c"]);
        let roles = |names: &str| {
            let names: Vec<String> = names.split_terminator(',').map(Into::into).collect();
            model.roles(&names).unwrap().named().map(|(_, clip)| clip)
        };
        assert_eq!(roles(""), [Some(0), Some(2), Some(1), None]);
        assert_eq!(roles("Run,a"), [None, Some(3), Some(1), None]);
        assert_eq!(roles("b,a"), [None, Some(4), Some(3), None]);
        assert_eq!(roles("a,b,c"), [Some(3), Some(4), Some(5), None]);
        assert_eq!(with_clips(&["mixamo.com"]).roles(&[]).unwrap().walk, Some(0));
        assert_eq!(with_clips(&[]).roles(&[]).unwrap(), Roles::default());
    }
}
