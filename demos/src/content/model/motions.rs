//! Gives a model the clips of several motion files, or of a folder of them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use throng::asset::{LoadOptions, RawClip, RetargetOptions};
use throng::{Error, Result};

use super::Model;
use crate::system::files::real_path;
use crate::system::status::LoadStatus;

/// What a folder's files are read for motions by.
const SUFFIXES: [&str; 5] = ["fbx", "bvh", "glb", "gltf", "vrma"];
/// A clip of up to this many seconds is a pose. Mixamo gives a character one of two frames.
const POSE_SECONDS: f32 = 0.1;
/// In the retargeted clips of several files. It is the most that one character can bake.
const MOST_KEYS: usize = 16_000_000;

impl Model {
    /// Replaces its clips with those of `paths`, retargeted. Each is a file or a folder.
    ///
    /// A file's only clip takes the file's name, and one of several is named `FILE|CLIP`. But a file that
    /// is given alone keeps the names of its clips, unless its exporter made the name up.
    pub fn take_motions(
        &mut self,
        paths: &[PathBuf],
        load: &LoadOptions,
        retarget: &RetargetOptions,
        status: &LoadStatus,
    ) -> Result<()> {
        if let [file] = paths
            && !file.is_dir()
        {
            status.reading(file);
            let mut motion = Self::open_with(Some(file), load)?;
            motion.replace_made_up_name();
            status.set(format_args!("Retargeting {}", motion.name));
            return self.take_motion(&motion, retarget);
        }

        let files = list_files(paths)?;
        let own_name = self.name.clone();
        let mut clips = Vec::new();
        let mut follows = BTreeMap::new();
        let mut keys = 0;
        for (index, file) in files.iter().enumerate() {
            let name = file.file_name().unwrap_or_default().display();
            status.set(format_args!("Retargeting {name}, {} of {}", index + 1, files.len()));
            let mut motion = Self::open_with(Some(file), load)?;
            motion.name_clips_after_file(&clips);
            if self.is_read_from(file) {
                motion.raw.clips.retain(|clip| clip.duration() > POSE_SECONDS);
            } else if motion.raw.clips.is_empty() {
                self.raw.warnings.push(format!("{name} is left out: it has no motion"));
            }
            if motion.raw.clips.is_empty() {
                self.raw.files.extend(motion.files());
                continue;
            }
            self.take_motion(&motion, retarget)?;
            self.name.clone_from(&own_name);
            keys += self
                .raw
                .clips
                .iter()
                .flat_map(|clip| &clip.tracks)
                .map(|track| track.times.len())
                .sum::<usize>();
            if keys > MOST_KEYS {
                let cause =
                    format!("the motions up to this one have more keys than the limit of {MOST_KEYS}");
                return Err(Error::Invalid(cause).in_file(file));
            }
            clips.append(&mut self.raw.clips);
            follows.append(&mut self.follows);
        }
        if clips.is_empty() {
            return Err(Error::Invalid("none of the files that were given for motions has a clip".into()));
        }

        // Motions of one skeleton all bring the same warnings.
        let mut seen = HashSet::new();
        self.raw.warnings.retain(|warning| seen.insert(warning.clone()));
        self.name =
            format!("{own_name} with {} clip{}", clips.len(), if clips.len() == 1 { "" } else { "s" });
        self.raw.clips = clips;
        self.follows = follows;
        Ok(())
    }

    /// If its only motion has a name that tells nothing, that takes the file's name, and empty clips go.
    pub(crate) fn replace_made_up_name(&mut self) {
        let mut moving = self.raw.clips.iter().filter(|clip| !clip.tracks.is_empty());
        if moving.next().is_some_and(|clip| is_made_up(&clip.name)) && moving.next().is_none() {
            self.name_clips_after_file(&[]);
        }
    }

    /// Also drops its empty clips. Where one of `earlier` has the name already, the extension is kept.
    fn name_clips_after_file(&mut self, earlier: &[RawClip]) {
        let stem = Path::new(&self.name).file_stem().unwrap_or_default().to_string_lossy();
        let is_taken = earlier.iter().any(|clip| clip.name.eq_ignore_ascii_case(&stem));
        let name = if is_taken { &self.name } else { &*stem };
        self.raw.clips.retain(|clip| !clip.tracks.is_empty());
        match &mut self.raw.clips[..] {
            [only] => only.name = name.to_owned(),
            several => several.iter_mut().for_each(|clip| clip.name = format!("{name}|{}", clip.name)),
        }
    }

    fn is_read_from(&self, file: &Path) -> bool {
        let own = self.file.as_deref().and_then(|own| real_path(own).ok());
        own.is_some() && own == real_path(file).ok()
    }
}

/// Whether it is what Mixamo, Autodesk's tools or Unreal call every take, or is no name at all.
fn is_made_up(name: &str) -> bool {
    name.is_empty() || ["mixamo.com", "Take 001", "Unreal Take"].iter().any(|usual| name.contains(usual))
}

/// The paths, with each folder replaced by its motion files in the order of their names.
fn list_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            files.extend(list_folder(path).map_err(|error| error.in_file(path))?);
        } else {
            files.push(path.clone());
        }
    }
    Ok(files)
}

fn list_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> =
        entries.map_err(|cause| Error::Invalid(format!("it cannot be read: {cause}")))?;
    files.retain(|file| {
        // macOS leaves a hidden file with the same extension beside each one that it copies.
        let is_hidden = file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let suffix = file.extension().unwrap_or_default();
        !is_hidden && !file.is_dir() && SUFFIXES.iter().any(|known| suffix.eq_ignore_ascii_case(known))
    });
    if files.is_empty() {
        return Err(Error::Invalid(format!("the folder has no .{} file", SUFFIXES.join(" or ."))));
    }
    files.sort();
    Ok(files)
}
