//! The hierarchy, which nodes show, and the skins.

use glam::{Affine3A, Mat3, Mat4, Quat, Vec3};
use gltf::json::{Index, Node, Root, Skin};

use super::accessor;
use super::buffers::Buffers;
use super::json::lookup;
use crate::Result;
use crate::asset::import::report::{Warnings, within};
use crate::asset::{RawJoint, RawSkin};
use crate::base::error::ensure;

pub const VISIBILITY: &str = "KHR_node_visibility";

/// A cosine between a matrix's axes beyond what printing it with four digits would explain.
const SHEAR_TOLERANCE: f32 = 1e-3;

pub fn joints(root: &Root, warnings: &mut Warnings) -> Result<Vec<RawJoint>> {
    let mut joints = Vec::with_capacity(root.nodes.len());
    for (index, node) in root.nodes.iter().enumerate() {
        let mut joint = RawJoint::new(node.name.clone().unwrap_or_default(), None, Vec3::ZERO);
        // Some exporters write an identity matrix beside the real transform.
        let matrix = node.matrix.as_ref().map_or(Mat4::IDENTITY, Mat4::from_cols_array);
        if matrix != Mat4::IDENTITY {
            let linear = Mat3::from_mat4(matrix);
            joint.translation = matrix.w_axis.truncate();
            (joint.rotation, joint.scale) = decompose(linear);
            if is_sheared(linear) {
                warnings.add(format_args!("node {index}: the shear in its matrix is left out"));
            }
        } else {
            joint.translation = node.translation.map_or(Vec3::ZERO, Vec3::from_array);
            joint.rotation = Quat::from_array(node.rotation.unwrap_or_default().0);
            joint.scale = node.scale.map_or(Vec3::ONE, Vec3::from_array);
        }
        joints.push(joint);
    }
    for (parent, node) in root.nodes.iter().enumerate() {
        for &child in node.children.iter().flatten() {
            lookup(&root.nodes, child, "child node").map_err(within("node", parent))?;
            let earlier = joints[child.value()].parent.replace(parent).unwrap_or(parent);
            ensure!(earlier == parent, "node {child} has two parents, nodes {earlier} and {parent}");
        }
    }
    Ok(joints)
}

fn unit_axes(matrix: Mat3) -> [Vec3; 3] {
    // In double precision, so that the square of a tiny scale is not zero.
    [0, 1, 2].map(|i| matrix.col(i).as_dvec3().normalize_or_zero().as_vec3())
}

fn is_sheared(matrix: Mat3) -> bool {
    let [x, y, z] = unit_axes(matrix);
    Vec3::new(x.dot(y), y.dot(z), z.dot(x)).abs().max_element() > SHEAR_TOLERANCE
}

/// Splits a matrix into rotation and scale. glam's own method divides by the scale, which exporters
/// set to zero to hide a part.
fn decompose(matrix: Mat3) -> (Quat, Vec3) {
    let mut axes = unit_axes(matrix);
    if axes[0].dot(axes[1].cross(axes[2])) < 0.0 {
        axes[0] = -axes[0];
    }
    let Some(i) = axes.iter().position(|&axis| axis != Vec3::ZERO) else {
        return (Quat::IDENTITY, Vec3::new(matrix.x_axis.x, matrix.y_axis.y, matrix.z_axis.z));
    };
    // Complete a right-handed basis around axis `i`, from whichever of the others has a direction.
    let j = (i + 1) % 3;
    let k = (i + 2) % 3;
    axes[j] = [axes[i].cross(axes[j]).cross(axes[i]), axes[k].cross(axes[i])]
        .into_iter()
        .find(|axis| axis.length() > SHEAR_TOLERANCE)
        .map_or_else(|| axes[i].any_orthonormal_vector(), Vec3::normalize);
    axes[k] = axes[i].cross(axes[j]);
    let rotation = Quat::from_mat3(&Mat3::from_cols(axes[0], axes[1], axes[2]));
    (rotation, Vec3::from_array([0, 1, 2].map(|i| matrix.col(i).dot(axes[i]))))
}

/// For each node, whether it is in the default scene, and neither it nor an ancestor is hidden.
pub fn shown(root: &Root) -> Result<Vec<bool>> {
    let hides = |node: &Node| {
        let visibility = node.extensions.as_ref().and_then(|all| all.others.get(VISIBILITY));
        visibility.is_some_and(|fields| fields["visible"] == false)
    };
    let mut shown = in_default_scene(root)?;
    let mut pending: Vec<usize> = (0..root.nodes.len()).filter(|node| hides(&root.nodes[*node])).collect();
    while let Some(node) = pending.pop() {
        if shown.get_mut(node).is_some_and(std::mem::take) {
            pending.extend(root.nodes[node].children.iter().flatten().map(Index::value));
        }
    }
    Ok(shown)
}

/// For each node, whether it is in the default scene, or else the first. Without scenes, all are.
fn in_default_scene(root: &Root) -> Result<Vec<bool>> {
    if root.scenes.is_empty() {
        return Ok(vec![true; root.nodes.len()]);
    }
    let scene = root.scene.unwrap_or(Index::new(0));
    let mut pending = lookup(&root.scenes, scene, "the default scene")?.nodes.clone();
    let mut reached = vec![false; root.nodes.len()];
    while let Some(index) = pending.pop() {
        let node = lookup(&root.nodes, index, "node").map_err(within("scene", scene.value()))?;
        if !std::mem::replace(&mut reached[index.value()], true) {
            pending.extend(node.children.iter().flatten());
        }
    }
    Ok(reached)
}

pub fn skins(buffers: &Buffers) -> Result<Vec<RawSkin>> {
    let skins = buffers.root.skins.iter().enumerate();
    skins.map(|(index, skin)| read_skin(buffers, skin).map_err(within("skin", index))).collect()
}

fn read_skin(buffers: &Buffers, skin: &Skin) -> Result<RawSkin> {
    let count = skin.joints.len();
    let mut inverse_binds = match skin.inverse_bind_matrices {
        Some(index) => accessor::read(buffers, index, |m| Affine3A::from_mat4(Mat4::from_cols_array(&m)))?,
        None => {
            buffers.budget.spend(count as u64, size_of::<Affine3A>())?;
            vec![Affine3A::IDENTITY; count]
        }
    };
    let found = inverse_binds.len();
    ensure!(found >= count, "it has {count} joints but {found} inverse bind matrices");
    inverse_binds.truncate(count);
    Ok(RawSkin { joints: skin.joints.iter().map(Index::value).collect(), inverse_binds })
}
