//! The character that a command was given: a file, or the built-in one.

use std::hash::Hasher;

use std::path::{Path, PathBuf};

use throng::asset::{BakeOptions, LoadOptions, RawCharacter};
use throng::{Character, Error, Result};

/// What `--model` takes for the built-in character, where a file is expected.
pub const BUILT_IN: &str = "builtin";

/// A character before baking, and where it came from.
#[derive(Clone, Debug)]
pub struct Model {
    /// The editable data.
    pub raw: RawCharacter,
    /// The file's name without its folder.
    pub name: String,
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
            return Ok(Self::generated(BUILT_IN, crate::character::humanoid()));
        };
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { raw: RawCharacter::load_with(file, options)?, name, file: Some(file.to_owned()) })
    }

    /// A character made by code.
    pub fn generated(name: &str, raw: RawCharacter) -> Self {
        Self { raw, name: name.to_owned(), file: None }
    }

    /// Whether it was made by code, and so has the size and colours that the scenes expect.
    pub fn is_generated(&self) -> bool {
        self.file.is_none()
    }

    /// Whether it came from a BVH file, which is one motion and no mesh.
    pub fn is_motion_capture(&self) -> bool {
        self.raw.meshes.is_empty() && matches!(&self.raw.clips[..], [only] if only.name == "motion")
    }

    /// Its file, and those that that refers to.
    pub fn files(&self) -> Vec<PathBuf> {
        self.file.iter().chain(&self.raw.files).cloned().collect()
    }

    /// A hash of its [`files`](Self::files), in hexadecimal; `None` for a character made by code.
    pub fn hash(&self) -> Result<Option<String>> {
        let mut hasher = twox_hash::XxHash3_64::new();
        for file in self.files() {
            hasher.write(
                &std::fs::read(&file).map_err(|cause| Error::Invalid(cause.to_string()).in_file(file))?,
            );
        }
        Ok(self.file.as_ref().map(|_| format!("{:016x}", hasher.finish())))
    }

    /// The raw clips that `names` mean. With no names: a walk and a run where the names tell, else the first two.
    pub fn choose_clips(&self, names: &[String]) -> Result<Vec<usize>> {
        if !names.is_empty() {
            return names
                .iter()
                .map(|name| self.raw.find_clip(name).map_err(|error| self.blame(error)))
                .collect();
        }
        let gaits: Vec<usize> = [&["walk"][..], &["run", "sprint", "jog"]]
            .iter()
            .filter_map(|words| self.guess_clip(words))
            .collect();
        Ok(if gaits.is_empty() { (0..self.raw.clips.len().min(2)).collect() } else { gaits })
    }

    /// The most plainly named clip that starts with the first of `words` that any does.
    pub fn guess_clip(&self, words: &[&str]) -> Option<usize> {
        // Exporters put the armature's name before a bar.
        let plain = |name: &str| name.rsplit('|').next().unwrap_or(name).to_lowercase();
        let names: Vec<String> = self.raw.clips.iter().map(|clip| plain(&clip.name)).collect();
        words.iter().find_map(|word| {
            (0..names.len())
                .filter(|clip| names[*clip].starts_with(word))
                .min_by_key(|clip| names[*clip].len())
        })
    }

    /// Bakes it. Without a mesh the joints themselves are kept, or nothing would be. An error names the file.
    pub fn bake(&self, options: &BakeOptions) -> Result<Character> {
        let mut options = options.clone();
        options.joint_matrices |= self.raw.meshes.is_empty();
        self.raw.bake(&options).map_err(|error| self.blame(error))
    }

    fn blame(&self, error: Error) -> Error {
        match &self.file {
            Some(file) => error.in_file(file),
            None => error,
        }
    }
}

#[cfg(test)]
mod tests {
    use throng::asset::RawClip;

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
}
