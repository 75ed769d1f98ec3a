//! What VRM 0, VRM 1 and VRMA add to glTF: the map from humanoid bones to nodes.

use std::collections::BTreeMap;

use gltf::json::Root;
use serde_json::Value;

use super::json::{items, root_extension, whole_number};
use crate::asset::import::report::{Warnings, excerpt};

const VERSION_0: &str = "VRM";
const VERSION_1: &str = "VRMC_vrm";
const ANIMATION: &str = "VRMC_vrm_animation";

/// Whether an extension is one of VRM's. A model can be drawn and posed without any of them.
pub fn is_extension(name: &str) -> bool {
    name == VERSION_0 || name.starts_with("VRMC_")
}

/// Each bone's name in VRM 1 and its node, in the order of the names. It is empty for plain glTF.
pub fn humanoid(root: &Root, warnings: &mut Warnings) -> Vec<(String, usize)> {
    let mut humanoid = BTreeMap::new();
    for (bone, node) in listed_bones(root) {
        match whole_number(node).map(|node| node as usize).filter(|node| *node < root.nodes.len()) {
            Some(node) => _ = humanoid.entry(bone).or_insert(node),
            // Exporters list a bone that the model lacks with -1, or without a node.
            None if node.is_null() || *node == -1 => {}
            None => warnings.add(format_args!(
                "the humanoid bone {} is left out: node {} does not exist",
                excerpt(&bone),
                excerpt(&node.to_string())
            )),
        }
    }
    let animation = root_extension(root, ANIMATION);
    if animation.is_some_and(|fields| fields["expressions"].is_object() || fields["lookAt"].is_object()) {
        warnings.add("the motion's expressions and gaze are not played");
    }
    humanoid.into_iter().collect()
}

fn listed_bones(root: &Root) -> Vec<(String, &Value)> {
    let bones_of = |extension| root_extension(root, extension)?.pointer("/humanoid/humanBones");
    if let Some(Value::Object(bones)) = bones_of(VERSION_1).or(bones_of(ANIMATION)) {
        return bones.iter().map(|(name, bone)| (name.clone(), &bone["node"])).collect();
    }
    let bones = bones_of(VERSION_0).and_then(Value::as_array).into_iter().flatten();
    bones.filter_map(|bone| Some((name_in_version_1(bone["bone"].as_str()?), &bone["node"]))).collect()
}

/// The versions differ only in the first two bones of a thumb.
fn name_in_version_1(name: &str) -> String {
    name.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")
}

/// Early exporters of VRM 0 write -1 for an index that is not set, where glTF leaves it out.
pub fn remove_unset_indices(tree: &mut Value) {
    if tree["extensions"][VERSION_0].is_null() {
        return;
    }
    fn remove(object: &mut Value) {
        if let Some(fields) = object.as_object_mut() {
            fields.retain(|_, value| *value != -1);
        }
    }
    for list in ["nodes", "skins", "textures", "images", "accessors"] {
        items(tree, list).for_each(remove);
    }
    for primitive in items(tree, "meshes").flat_map(|mesh| items(mesh, "primitives")) {
        remove(primitive);
        primitive.get_mut("attributes").into_iter().for_each(remove);
        items(primitive, "targets").for_each(remove);
    }
}
