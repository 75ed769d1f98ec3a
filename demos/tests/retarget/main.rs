//! Retargeting on whole characters: the built-in one in the ways of other tools, and those of the corpus.

mod conventions;
mod corpus;
mod disguise;
mod in_place;
mod seeded;

use throng::asset::{RawCharacter, RawClip, RawMesh, RawValues};
use throng::glam::{Affine3A, Vec3, Vec4};

/// Every joint's transform to the model's space at a time of a clip with linear keys.
fn pose(raw: &RawCharacter, clip: &RawClip, time: f32) -> Vec<Affine3A> {
    let mut locals =
        Vec::from_iter(raw.joints.iter().map(|joint| (joint.scale, joint.rotation, joint.translation)));
    for track in &clip.tracks {
        let next = track.times.partition_point(|key| *key <= time).min(track.times.len() - 1);
        let key = next.saturating_sub(1);
        let share =
            ((time - track.times[key]) / (track.times[next] - track.times[key]).max(1e-9)).clamp(0.0, 1.0);
        match &track.values {
            RawValues::Rotation(values) => locals[track.joint].1 = values[key].slerp(values[next], share),
            RawValues::Translation(values) => locals[track.joint].2 = values[key].lerp(values[next], share),
            RawValues::Scale(values) => locals[track.joint].0 = values[key].lerp(values[next], share),
            _ => {}
        }
    }
    let locals = Vec::from_iter(locals.into_iter().map(|(scale, rotation, translation)| {
        Affine3A::from_scale_rotation_translation(scale, rotation.normalize(), translation)
    }));
    let model =
        |joint: usize| lineage(raw, joint).fold(Affine3A::IDENTITY, |model, joint| locals[joint] * model);
    (0..locals.len()).map(model).collect()
}

fn lineage(raw: &RawCharacter, joint: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(joint), |joint| raw.joints[*joint].parent)
}

fn influences(mesh: &RawMesh, vertex: usize) -> &[(u32, f32)] {
    let slots = mesh.influences.len() / mesh.positions.len();
    &mesh.influences[vertex * slots..][..slots]
}

fn skinned(raw: &RawCharacter, pose: &[Affine3A], mesh: &RawMesh, vertex: usize) -> Vec3 {
    let position = mesh.positions[vertex];
    let Some(skin) = mesh.skin.map(|skin| &raw.skins[skin]) else {
        return pose[mesh.joint].transform_point3(position);
    };
    let moved = influences(mesh, vertex).iter().map(|&(slot, weight)| {
        let local = skin.inverse_binds[slot as usize].transform_point3(position);
        pose[skin.joints[slot as usize]].transform_point3(local).extend(1.0) * weight
    });
    let sum: Vec4 = moved.sum();
    sum.truncate() / sum.w
}
