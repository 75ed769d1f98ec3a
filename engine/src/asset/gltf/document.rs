//! Parses the JSON, and checks that its version and required extensions are supported.

use gltf::json::Root;
use gltf::json::validation::Checked::Invalid;
use serde_json::{Value, json};

use super::container::VERSION_1;
use super::json::{items, whole_number};
use super::{clips, compression, draco, instances, materials, nodes, vrm};
use crate::asset::import::limits::{MAX_JSON_OBJECTS, MAX_JSON_VALUES};
use crate::asset::import::report::{excerpt, invalid};
use crate::base::error::ensure;
use crate::base::text::{decode_text, is_garbled};
use crate::{Error, Result};

/// The extensions that a file may require, beside those of VRM and those of materials, of which
/// `materials.rs` reads a few. What the last one adds is left out with a warning.
const SUPPORTED: [&str; 12] = [
    compression::EXTENSIONS[0],
    compression::EXTENSIONS[1],
    draco::EXTENSION,
    materials::WEBP,
    materials::BASISU,
    instances::EXTENSION,
    nodes::VISIBILITY,
    clips::POINTER,
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "KHR_lights_punctual",
    "EXT_texture_avif",
];

pub fn parse(bytes: &[u8]) -> Result<Root> {
    let (decoded, encoding) = decode_text(bytes);
    // Some writers pad a GLB's JSON with zeros instead of spaces.
    let text = decoded.trim_end_matches('\0');
    ensure!(!text.trim().is_empty(), "the file is empty");
    ensure!(text.trim_start().starts_with('{'), "this is not glTF: it is neither a GLB nor a JSON object");
    check_size(text)?;

    let root: Root = match serde_json::from_str(text) {
        Ok(root) if !has_unknown_keyword(&root) => root,
        Ok(root) => {
            drop(root);
            parse_leniently(text, None)?
        }
        Err(error) if error.is_data() => parse_leniently(text, Some(&error))?,
        Err(error) => return Err(json_error(&error)),
    };
    check_version(&root.asset.version)?;
    if used_text(&root).any(is_garbled) {
        encoding?;
    }
    for name in &root.extensions_required {
        ensure!(
            SUPPORTED.contains(&name.as_str())
                || name.starts_with("KHR_materials_")
                || vrm::is_extension(name),
            "the required extension {} is not supported; export the model without it",
            excerpt(name)
        );
    }
    Ok(root)
}

/// The names and URIs that the engine uses. The rest, such as a copyright, may be in any encoding.
fn used_text(root: &Root) -> impl Iterator<Item = &str> {
    let names = root.nodes.iter().map(|node| &node.name).chain(root.animations.iter().map(|clip| &clip.name));
    let uris =
        root.buffers.iter().map(|buffer| &buffer.uri).chain(root.images.iter().map(|image| &image.uri));
    names.chain(uris).filter_map(Option::as_deref)
}

/// Bounds the parser's memory by counting the punctuation outside strings.
fn check_size(text: &str) -> Result<()> {
    let mut objects = 0;
    let mut values = 1;
    let mut in_string = false;
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match (in_string, byte) {
            (_, b'"') => in_string = !in_string,
            (true, b'\\') => _ = bytes.next(),
            // The parser takes an array in place of an object, at the same cost.
            (false, b'{' | b'[') => objects += 1,
            (false, b',') => values += 1,
            _ => {}
        }
    }
    ensure!(
        objects <= MAX_JSON_OBJECTS,
        "the JSON has {objects} objects and arrays; the limit is {MAX_JSON_OBJECTS}"
    );
    ensure!(values <= MAX_JSON_VALUES, "the JSON has {values} values; the limit is {MAX_JSON_VALUES}");
    Ok(())
}

fn check_version(version: &str) -> Result<()> {
    let major = version.split('.').next();
    ensure!(major != Some("1"), "{VERSION_1}");
    ensure!(major == Some("2"), "glTF version {} is not supported, only 2.0", excerpt(version));
    Ok(())
}

/// Accepts the forms that the specification allows and the `gltf` crate's types do not. It goes
/// through a tree several times the size of those types, so it is only the second attempt.
fn parse_leniently(text: &str, strict_error: Option<&serde_json::Error>) -> Result<Root> {
    let mut tree: Value = serde_json::from_str(text).map_err(|error| json_error(&error))?;
    match &tree["asset"]["version"] {
        Value::String(version) => check_version(version)?,
        Value::Number(version) => check_version(&version.to_string())?,
        // Version 1 keyed its items by name, and did not have to state a version.
        _ if tree["nodes"].is_object() => return Err(invalid(VERSION_1)),
        _ => return Err(invalid("this JSON is not glTF: it has no asset.version")),
    }
    make_integers(&mut tree);
    mend_letter_case(&mut tree);
    vrm::remove_unset_indices(&mut tree);
    for scene in items(&mut tree, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(json!([]));
    }
    items(&mut tree, "animations").for_each(clips::resolve_pointers);
    serde_json::from_value(tree).map_err(|error| {
        // Only the first attempt knows the line and column.
        let same_cause = strict_error.filter(|strict| strict.to_string().starts_with(&error.to_string()));
        json_error(same_cause.unwrap_or(&error))
    })
}

/// Whether one of the words that [`mend_letter_case`] knows was not understood.
fn has_unknown_keyword(root: &Root) -> bool {
    root.accessors.iter().any(|accessor| accessor.type_ == Invalid)
        || root.materials.iter().any(|material| material.alpha_mode == Invalid)
        || root.animations.iter().any(|animation| {
            animation.samplers.iter().any(|sampler| sampler.interpolation == Invalid)
                || animation.channels.iter().any(|channel| channel.target.path == Invalid)
        })
}

/// Takes `"Linear"` for `"LINEAR"`, as files that were edited or made by a script may have it.
fn mend_letter_case(tree: &mut Value) {
    let mend = |item: &mut Value, pointer: &str, case: fn(&mut str)| {
        if let Some(Value::String(word)) = item.pointer_mut(pointer) {
            case(word);
        }
    };
    items(tree, "accessors").for_each(|accessor| mend(accessor, "/type", str::make_ascii_uppercase));
    items(tree, "materials").for_each(|material| mend(material, "/alphaMode", str::make_ascii_uppercase));
    for animation in items(tree, "animations") {
        items(animation, "samplers").for_each(|item| mend(item, "/interpolation", str::make_ascii_uppercase));
        items(animation, "channels").for_each(|item| mend(item, "/target/path", str::make_ascii_lowercase));
    }
}

/// Turns `3.0` into `3`. The parser has already bounded the depth of this recursion.
fn make_integers(value: &mut Value) {
    match value {
        Value::Array(values) => values.iter_mut().for_each(make_integers),
        Value::Object(values) => values.values_mut().for_each(make_integers),
        _ => {
            if let Some(integer) = whole_number(value) {
                *value = integer.into();
            }
        }
    }
}

fn json_error(error: &serde_json::Error) -> Error {
    let problem = if error.is_eof() { "the JSON is cut off" } else { "the JSON is not valid glTF" };
    invalid(format_args!("{problem}: {}", excerpt(&error.to_string())))
}
