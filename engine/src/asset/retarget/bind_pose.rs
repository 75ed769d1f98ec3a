//! Recovers the pose that a mesh was bound in. A file's own pose is often a frame of some clip.
//!
//! Inverse bind matrices give that pose in the mesh's space, which may have other units and axes than the model's.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use crate::asset::bake::hierarchy::Hierarchy;
use crate::asset::{RawCharacter, RawSkin};

/// Matrices that differ by less than this share of their size are equal.
const EQUAL: f32 = 1e-3;

/// A skin is believed if its bones' lengths differ from the file's by less than this share of their sum.
const MOST_STRETCH: f32 = 0.25;

/// A body in the file's pose is taken to be within this share of its size from where it was bound.
const MOST_SHIFT: f32 = 0.2;

/// A joint, and its transform to the mesh's space when that was bound.
type Bind = (usize, Affine3A);

/// Each joint's transform to the model's space in the bind pose, where a skin tells it. `saved` has those of the
/// file's own pose.
pub(super) fn bind_pose(
    raw: &RawCharacter,
    hierarchy: &Hierarchy,
    saved: &[Affine3A],
    weighted: &[bool],
) -> Vec<Option<Affine3A>> {
    let mut depths = vec![0; saved.len()];
    for &joint in &hierarchy.order {
        depths[joint] = hierarchy.parents[joint].map_or(0, |parent| depths[parent] + 1);
    }
    let mut skins = Vec::from_iter(raw.skins.iter().enumerate());
    skins.sort_by_key(|(_, skin)| Reverse(skin.joints.len()));
    let mut pose: Vec<Option<Affine3A>> = vec![None; saved.len()];
    for (index, skin) in skins {
        let mut binds = binds(skin, weighted);
        binds.sort_by_key(|(joint, _)| depths[*joint]);
        let Some(&(top, _)) = binds.first() else { continue };
        let shared = binds.iter().find_map(|(joint, bind)| Some(pose[*joint]? * bind.inverse()));
        let to_model = shared.unwrap_or_else(|| {
            let holder = raw.meshes.iter().find(|mesh| mesh.skin == Some(index));
            let holder = holder.and_then(|mesh| saved.get(mesh.joint).copied());
            let members = BTreeSet::from_iter(&skin.joints);
            let mut lineage = std::iter::successors(Some(top), |joint| hierarchy.parents[*joint]);
            let armature = lineage.find(|joint| !members.contains(joint)).map(|joint| saved[joint]);
            mesh_to_model(&binds, saved, armature.unwrap_or_default(), holder.unwrap_or_default())
        });
        binds.iter_mut().for_each(|(_, bind)| *bind = to_model * *bind);
        if keeps_lengths(&binds, hierarchy, saved) {
            for (joint, bind) in binds {
                pose[joint].get_or_insert(bind);
            }
        }
    }
    pose
}

/// Some exporters write a placeholder at the origin for a joint without weights. Those are left out.
fn binds(skin: &RawSkin, weighted: &[bool]) -> Vec<Bind> {
    let binds =
        skin.joints.iter().zip(&skin.inverse_binds).map(|(joint, inverse)| (*joint, inverse.inverse()));
    let is_real = |(joint, bind): &Bind| {
        bind.is_finite()
            && weighted.get(*joint).is_some_and(|weighted| *weighted || bind.translation != Vec3A::ZERO)
    };
    binds.filter(is_real).collect()
}

/// The first of `binds` is the nearest to the root. `armature` is the node that holds the skeleton, and `holder` the mesh's node.
fn mesh_to_model(binds: &[Bind], saved: &[Affine3A], armature: Affine3A, holder: Affine3A) -> Affine3A {
    let through = |(joint, bind): &Bind| saved[*joint] * bind.inverse();
    let by_top = through(&binds[0]);
    let scale = by_top.matrix3.determinant().abs().cbrt();
    if binds.iter().all(|bind| through(bind).matrix3.abs_diff_eq(by_top.matrix3, EQUAL * scale)) {
        return by_top;
    }
    // The top joint may be posed too. Exporters turn a mesh by right angles only, against its armature or the model.
    let [by_armature, by_model] = [armature.matrix3, Mat3A::IDENTITY].map(|frame| {
        let axes = frame / frame.determinant().abs().cbrt();
        axes * nearest_right_angles(axes.inverse() * by_top.matrix3) * scale
    });
    let explains =
        |matrix: Mat3A| binds.iter().any(|bind| through(bind).matrix3.abs_diff_eq(matrix, EQUAL * scale));
    let matrix3 = if explains(by_model) && !explains(by_armature) { by_model } else { by_armature };
    let (top, bind) = binds[0];
    let fitted = saved[top].translation - matrix3 * bind.translation;
    let size = binds.iter().map(|(joint, _)| saved[*joint].translation.distance(saved[top].translation));
    let size = 2.0 * size.fold(0.0, f32::max);
    let origins = [Vec3A::ZERO, armature.translation, holder.translation].into_iter();
    let origin = origins.min_by(|a, b| a.distance(fitted).total_cmp(&b.distance(fitted)));
    let translation = origin.filter(|origin| origin.distance(fitted) < MOST_SHIFT * size).unwrap_or(fitted);
    Affine3A { matrix3, translation }
}

/// The matrix that takes each axis to an axis, and is most like `matrix`.
fn nearest_right_angles(matrix: Mat3A) -> Mat3A {
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let likeness =
        |order: &[usize; 3]| (0..3).map(|column| matrix.col(column)[order[column]].abs()).sum::<f32>();
    let order = orders.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or(orders[0]);
    let [x, y, z] =
        [0, 1, 2].map(|column| Vec3::AXES[order[column]] * matrix.col(column)[order[column]].signum());
    Mat3A::from_cols(x.into(), y.into(), z.into())
}

/// A mesh whose parts were each modelled at the origin has bind matrices that are no pose.
fn keeps_lengths(binds: &[Bind], hierarchy: &Hierarchy, saved: &[Affine3A]) -> bool {
    let places = BTreeMap::from_iter(binds.iter().map(|(joint, bind)| (*joint, bind.translation)));
    let mut total = 0.0;
    let mut stretch = 0.0;
    for (&joint, place) in &places {
        let Some((&parent, above)) =
            hierarchy.parents[joint].and_then(|parent| places.get_key_value(&parent))
        else {
            continue;
        };
        let length = saved[joint].translation.distance(saved[parent].translation);
        total += length;
        stretch += (place.distance(*above) - length).abs();
    }
    binds.iter().all(|(_, bind)| bind.is_finite()) && stretch <= MOST_STRETCH * total
}
