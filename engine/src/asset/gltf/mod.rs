//! Reads glTF 2.0 files, VRM and VRMA among them, into [`RawCharacter`]s.
//!
//! The `gltf` crate only parses the JSON: its validation refuses quantised and compressed files, and
//! its readers can panic. So every index, offset and count is checked here before it is followed.
//! What is merely passed on (joint and vertex indices, key times, numbers) is checked when baked.

mod accessor;
mod buffers;
mod clips;
mod compression;
mod container;
mod document;
mod draco;
mod images;
mod instances;
mod json;
mod maps;
mod materials;
mod meshes;
mod nodes;
#[cfg(test)]
mod tests;
mod vrm;

use std::path::Path;

use super::RawCharacter;
use super::import::files::Files;
use super::import::limits::Budget;
use super::import::report::Warnings;
use crate::Result;
use buffers::Buffers;

impl RawCharacter {
    /// Relative URIs start from `folder`; without one, no file is opened.
    pub(super) fn from_gltf(bytes: &[u8], folder: Option<&Path>) -> Result<Self> {
        import(bytes, folder, &Budget::for_data())
    }
}

fn import(bytes: &[u8], folder: Option<&Path>, budget: &Budget) -> Result<RawCharacter> {
    let files = Files::new(folder, bytes.len())?;
    let (json, binary) = container::split(bytes)?;
    let mut warnings = Warnings::default();
    let root = document::parse(json)?;
    let buffers = Buffers::new(&root, binary, &files, budget);

    let mut joints = nodes::joints(&root, &mut warnings)?;
    for (joint, node) in joints.iter_mut().zip(&root.nodes) {
        let of_mesh = node.mesh.and_then(|mesh| root.meshes.get(mesh.value())?.weights.as_deref());
        let weights = node.weights.as_deref().or(of_mesh).unwrap_or_default();
        budget.spend(weights.len() as u64, size_of::<f32>())?;
        joint.weights = weights.into();
    }
    let skins = nodes::skins(&buffers)?;
    let (meshes, images) = meshes::read(&buffers, &nodes::shown(&root)?, &mut warnings)?;
    let clips = clips::read(&buffers, &joints, &mut warnings)?;
    Ok(RawCharacter {
        masks: Vec::new(),
        choices: Vec::new(),
        joints,
        skins,
        meshes,
        images,
        clips,
        humanoid: vrm::humanoid(&root, &mut warnings),
        upright: glam::Quat::IDENTITY,
        warnings: warnings.into_lines(),
        files: files.with_named(root.images.iter().filter_map(|image| image.uri.as_ref())),
    })
}
