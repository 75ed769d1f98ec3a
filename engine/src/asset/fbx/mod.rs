//! Reads FBX files, binary and text, into [`RawCharacter`]s.
//!
//! ufbx parses the file, checks its indices, and evaluates its curves, layers and pivots. Each of its
//! nodes becomes the joint of the same index. What is merely passed on is checked when baked.

mod convert;
mod materials;
mod meshes;
mod nodes;
mod parse;
mod sample_times;
mod shapes;
mod skins;
mod takes;
#[cfg(test)]
mod tests;
mod textures;

use std::path::Path;

use super::RawCharacter;
use super::import::files::Files;
use super::import::limits::Budget;
use super::import::report::Warnings;
use crate::Result;
use textures::Textures;

impl RawCharacter {
    /// Textures are looked for around `folder`; without one, no file is opened.
    pub(super) fn from_fbx(bytes: &[u8], folder: Option<&Path>) -> Result<Self> {
        let files = Files::new(folder, bytes.len())?;
        let budget = Budget::for_data();
        let mut warnings = Warnings::default();
        let scene = parse::parse(bytes, &mut warnings)?;
        let shown = nodes::shown_meshes(&scene, &mut warnings);
        let joints = nodes::joints(&scene, &budget)?;
        let mut textures = Textures::new(&scene, &files);
        let (mut meshes, skins) = meshes::read(&shown, &mut textures, &budget, &mut warnings)?;
        let clips = takes::read(&scene, &joints, &budget)?;
        Ok(Self {
            joints,
            skins,
            clips,
            upright: nodes::upright(&scene),
            files: files.with_named(textures.named_files().iter()),
            images: textures.into_images(&mut meshes),
            meshes,
            warnings: warnings.into_lines(),
            ..Self::default()
        })
    }
}
