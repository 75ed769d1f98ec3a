//! Has ufbx parse a file within the limit on memory, and puts its errors into words.

use ufbx::{
    AllocatorOpts, ErrorType, FileFormat, GeometryTransformHandling, InheritModeHandling, LoadOpts,
    SceneRoot, WarningType,
};

use crate::asset::bake::check::MAX_JOINTS;
use crate::asset::import::formats::{BINARY_FBX, is_fbx};
use crate::asset::import::limits::MAX_DATA_BYTES;
use crate::asset::import::report::{Warnings, excerpt, invalid};
use crate::base::error::ensure;
use crate::base::text::decode_text;
use crate::{Error, Result};

pub fn parse(bytes: &[u8], warnings: &mut Warnings) -> Result<SceneRoot> {
    ensure!(!bytes.is_empty(), "the file is empty");
    ensure!(is_fbx(bytes), "this is not FBX: it has neither the binary header nor that of the text form");
    let text = (!bytes.starts_with(BINARY_FBX)).then(|| decode_text(bytes).0);
    let bytes = text.as_deref().map_or(bytes, str::as_bytes);
    let scene = ufbx::load_memory(bytes, options()).map_err(|error| refusal(&error))?;

    let nodes = scene.nodes.len();
    // ufbx adds a root to every file.
    ensure!(nodes > 1, "the FBX file has no nodes");
    ensure!(nodes <= MAX_JOINTS, "{nodes} joints are more than the limit of {MAX_JOINTS}");
    for warning in &scene.metadata.warnings {
        match warning.type_ {
            WarningType::DuplicateConnection | WarningType::EmptyFaceRemoved => {}
            _ => warnings.add(format_args!("the FBX file has a fault: {}", excerpt(&warning.description))),
        }
    }
    Ok(scene)
}

/// With these, every node is a plain translation, rotation and scale in its parent's space. Where that
/// cannot express the file, ufbx adds a helper node. It opens no other file.
fn options() -> LoadOpts<'static> {
    let allocator = || AllocatorOpts { memory_limit: MAX_DATA_BYTES as usize, ..Default::default() };
    LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: FileFormat::Fbx,
        geometry_transform_handling: GeometryTransformHandling::HelperNodes,
        inherit_mode_handling: InheritModeHandling::Compensate,
        generate_missing_normals: true,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        node_depth_limit: MAX_JOINTS as u32,
        ..Default::default()
    }
}

fn refusal(error: &ufbx::Error) -> Error {
    match error.type_ {
        ErrorType::TruncatedFile => invalid("the FBX file is cut off"),
        ErrorType::MemoryLimit => {
            invalid(format_args!("the unpacked FBX file exceeds the limit of {} MiB", MAX_DATA_BYTES >> 20))
        }
        ErrorType::NodeDepthLimit => {
            invalid(format_args!("its joints are more than the limit of {MAX_JOINTS}"))
        }
        ErrorType::UnsupportedVersion => {
            invalid("this version of FBX is not supported; export it as FBX 2020")
        }
        // ufbx has no words for most faults of structure.
        ErrorType::Unknown => invalid("the FBX file is damaged or cut off"),
        _ => invalid(format_args!("the FBX file is damaged: {}", excerpt(&error.description))),
    }
}
