//! The hierarchy, its up axis, and which nodes show a mesh.

use glam::{Quat, Vec3};
use ufbx::{CoordinateAxis, ElementType, Mesh, Node, Scene};

use super::{convert, shapes};
use crate::Result;
use crate::asset::RawJoint;
use crate::asset::import::limits::Budget;
use crate::asset::import::report::{Warnings, excerpt};

pub fn joints(scene: &Scene, budget: &Budget) -> Result<Vec<RawJoint>> {
    let mut joints = Vec::with_capacity(scene.nodes.len());
    for node in &scene.nodes {
        let name = if node.is_geometry_transform_helper {
            format!("{} geometry", authored(node).element.name)
        } else {
            node.element.name.to_string()
        };
        let parent = node.parent.as_ref().map(|parent| parent.element.typed_id as usize);
        let mut joint = RawJoint::new(name, parent, convert::vector(node.local_transform.translation));
        joint.rotation = convert::rotation(node.local_transform.rotation);
        joint.scale = convert::vector(node.local_transform.scale);
        if let Some(mesh) = &node.mesh {
            budget.spend(shapes::count(mesh) as u64, size_of::<f32>())?;
            shapes::push_weights(mesh, |channel| channel.weight, &mut joint.weights);
        }
        joints.push(joint);
    }
    Ok(joints)
}

/// The node of the file that a helper belongs to, or else the node itself.
pub fn authored(mut node: &Node) -> &Node {
    while let Some(parent) = &node.parent
        && (node.is_geometry_transform_helper || node.is_scale_helper)
    {
        node = parent;
    }
    node
}

/// The rotation from the file's up axis to +Y.
pub fn upright(scene: &Scene) -> Quat {
    let up = match scene.settings.axes.up {
        CoordinateAxis::PositiveX => Vec3::X,
        CoordinateAxis::NegativeX => Vec3::NEG_X,
        CoordinateAxis::PositiveY | CoordinateAxis::Unknown => Vec3::Y,
        CoordinateAxis::NegativeY => Vec3::NEG_Y,
        CoordinateAxis::PositiveZ => Vec3::Z,
        CoordinateAxis::NegativeZ => Vec3::NEG_Z,
    };
    Quat::from_rotation_arc(up, Vec3::Y)
}

/// Each mesh that is drawn, with the node that holds it.
pub fn shown_meshes<'a>(scene: &'a Scene, warnings: &mut Warnings) -> Vec<(&'a Node, &'a Mesh)> {
    let coarser = coarser_levels(scene);
    // ufbx reads every node of a file before FBX 6 as hidden.
    let has_visibility = scene.metadata.version >= 6000;
    let mut shown = Vec::new();
    for node in scene.nodes.into_iter().filter(|node| !coarser[node.element.typed_id as usize]) {
        let mut leave_out = |cause: &str| {
            warnings.add(format_args!("{} is left out: {cause}", excerpt(&authored(node).element.name)));
        };
        match (&node.mesh, node.attrib_type) {
            (Some(_), _) if has_visibility && !authored(node).visible => leave_out("it is hidden"),
            (Some(mesh), _) if mesh.num_triangles == 0 => leave_out("it has no faces"),
            (Some(mesh), _) => shown.push((node, &**mesh)),
            (None, ElementType::NurbsSurface | ElementType::NurbsTrimSurface) => {
                leave_out("it is a NURBS surface; export it as polygons");
            }
            (None, _) => {}
        }
    }
    shown
}

/// For each node, whether it is in a level of a LOD group other than the first. Baking makes its own levels.
fn coarser_levels(scene: &Scene) -> Vec<bool> {
    let mut coarser = vec![false; scene.nodes.len()];
    let groups = scene.nodes.into_iter().filter(|node| node.attrib_type == ElementType::LodGroup);
    let mut pending: Vec<&Node> = groups.flat_map(|group| group.children.into_iter().skip(1)).collect();
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut coarser[node.element.typed_id as usize], true) {
            pending.extend(&node.children);
        }
    }
    coarser
}
