//! The rules that raw data must keep, and the limits on its size.

use crate::asset::{
    Interpolation, RawCharacter, RawClip, RawMask, RawMaterial, RawMesh, RawTrack, RawValues,
};
use crate::base::error::ensure;
use crate::{Error, Result, RootKey};

pub(in crate::asset) const MAX_JOINTS: usize = 16_384;
/// Joints that move, and the ancestors of one joint. The GPU walks a joint's ancestors in a loop.
pub(super) const MAX_DRIVEN_JOINTS: usize = 4_096;
pub(super) const MAX_MATRICES: usize = 32_768;
pub(super) const MAX_VERTICES: usize = 2_000_000;
pub(in crate::asset) const MAX_TRIANGLES: usize = 4_000_000;
const MAX_MESHES: usize = 16_384;
pub(in crate::asset) const MAX_INFLUENCES: usize = 64;
pub(super) const MAX_CLIPS: usize = 4_096;
/// Values in the tracks of all baked clips. Three morph weights count as one.
pub(in crate::asset) const MAX_KEYS: usize = 16_000_000;
/// Clips times joints, or times skinning matrices: each clip is measured on them all.
pub(super) const MAX_CLIP_JOINTS: usize = 1_000_000;
/// Of all baked clips together, decoded. The GPU reads them through one binding, at up to twice the size.
pub(super) const MAX_CLIP_BYTES: usize = 96 << 20;
const MAX_IMAGE_SIDE: u32 = 8_192;

/// A layer names its mask in a byte, of which one value means none.
const MAX_MASKS: usize = 255;

pub(in crate::asset) fn joints(raw: &RawCharacter) -> Result<()> {
    let joints = raw.joints.len();
    ensure!(joints <= MAX_JOINTS, "{joints} joints are more than the limit of {MAX_JOINTS}");
    for (index, joint) in raw.joints.iter().enumerate() {
        let name = &joint.name;
        ensure!(
            joint.parent.is_none_or(|parent| parent < joints),
            "joint {index} ({name:?}) has a parent that does not exist"
        );
        let finite = joint.translation.is_finite()
            && joint.rotation.is_finite()
            && joint.scale.is_finite()
            && joint.weights.iter().all(|weight| weight.is_finite());
        ensure!(finite, "joint {index} ({name:?}) has a transform that is not finite");
    }
    Ok(())
}

pub(super) fn character(raw: &RawCharacter, clips: &[&RawClip]) -> Result<()> {
    joints(raw)?;
    let joints = raw.joints.len();
    let masks = raw.masks.len();
    let of_meshes = |count: fn(&RawMesh) -> usize| raw.meshes.iter().map(count).sum();
    let keys = clips.iter().flat_map(|clip| &clip.tracks).map(|track| match &track.values {
        RawValues::Translation(values) | RawValues::Scale(values) => values.len(),
        RawValues::Rotation(values) => values.len(),
        RawValues::Weights(weights) => weights.len().div_ceil(3),
    });
    for (what, count, limit) in [
        ("clips", clips.len(), MAX_CLIPS),
        ("keys", keys.sum(), MAX_KEYS),
        ("masks", masks, MAX_MASKS),
        ("mesh primitives", raw.meshes.len(), MAX_MESHES),
        ("vertices", of_meshes(|mesh| mesh.positions.len()), MAX_VERTICES),
        ("triangles", of_meshes(|mesh| mesh.indices.len() / 3), MAX_TRIANGLES),
    ] {
        ensure!(count <= limit, "{count} {what} are more than the limit of {limit}");
    }
    ensure!(
        !clips[0].additive,
        "the first clip, {:?}, is additive, but a new agent plays that one alone; bake another clip first",
        clips[0].name
    );

    for (index, skin) in raw.skins.iter().enumerate() {
        let used = skin.joints.len();
        let binds = skin.inverse_binds.len();
        ensure!(used <= binds, "skin {index} has {used} joints but {binds} inverse bind matrices");
        ensure!(
            skin.joints.iter().all(|joint| *joint < joints),
            "skin {index} names a joint that does not exist"
        );
        ensure!(
            skin.inverse_binds.iter().all(|bind| bind.is_finite()),
            "skin {index} has an inverse bind matrix that is not finite"
        );
    }
    for (index, image) in raw.images.iter().enumerate() {
        let width = image.width;
        let height = image.height;
        let sides = 1..=MAX_IMAGE_SIDE;
        ensure!(
            sides.contains(&width) && sides.contains(&height),
            "image {index} is {width}x{height}; a side must be 1 to {MAX_IMAGE_SIDE}"
        );
        ensure!(
            image.pixels.len() == (width * height) as usize,
            "image {index} is {width}x{height} but has {} pixels",
            image.pixels.len()
        );
    }
    for raw_mesh in &raw.meshes {
        mesh(raw, raw_mesh).map_err(|cause| {
            Error::Invalid(format!("primitive {} of joint {}: {cause}", raw_mesh.primitive, raw_mesh.joint))
        })?;
    }
    raw.masks.iter().try_for_each(mask)?;
    clips.iter().try_for_each(|raw_clip| clip(raw, raw_clip))
}

pub(in crate::asset) fn mask(mask: &RawMask) -> Result<()> {
    for weight in &mask.weights {
        ensure!(
            (0.0..=1.0).contains(weight),
            "the mask {:?} has the weight {weight}, not from 0 to 1",
            mask.name
        );
    }
    Ok(())
}

pub(in crate::asset) fn clip(raw: &RawCharacter, clip: &RawClip) -> Result<()> {
    let name = &clip.name;
    let duration = clip.duration();
    for (index, raw_track) in clip.tracks.iter().enumerate() {
        track(raw.joints.len(), raw_track)
            .map_err(|cause| Error::Invalid(format!("track {index} of clip {name:?}: {cause}")))?;
    }
    for event in &clip.events {
        ensure!(
            (0.0..=duration).contains(&event.time),
            "the event {:?} is at {} s, but clip {name:?} lasts {duration} s",
            event.name,
            event.time
        );
    }
    let finite = |key: &RootKey| key.time.is_finite() && key.position.is_finite() && key.yaw.is_finite();
    ensure!(clip.root.iter().all(finite), "a root key of clip {name:?} is not finite");
    ensure!(clip.root.is_sorted_by_key(|key| key.time), "the root keys of clip {name:?} go backwards");
    Ok(())
}

fn mesh(raw: &RawCharacter, mesh: &RawMesh) -> Result<()> {
    let count = mesh.positions.len();
    ensure!(mesh.joint < raw.joints.len(), "that joint does not exist");
    for (what, len) in [
        ("normals", mesh.normals.len()),
        ("uvs", mesh.uvs.len()),
        ("second uvs", mesh.second_uvs.len()),
        ("tangents", mesh.tangents.len()),
        ("colours", mesh.colors.len()),
        ("opacities", mesh.opacities.len()),
    ] {
        ensure!(len == 0 || len == count, "{len} {what} for {count} positions");
    }
    ensure!(mesh.positions.iter().all(|position| position.is_finite()), "a position is not finite");
    ensure!(
        mesh.uvs.iter().chain(&mesh.second_uvs).all(|uv| uv.is_finite()),
        "a texture coordinate is not finite"
    );
    ensure!(mesh.colors.iter().all(|color| color.is_finite()), "a colour is not finite");
    ensure!(mesh.opacities.iter().all(|opacity| opacity.is_finite()), "an opacity is not finite");
    ensure!(
        mesh.indices.len().is_multiple_of(3),
        "{} indices do not make whole triangles",
        mesh.indices.len()
    );
    let highest = mesh.indices.iter().max();
    ensure!(
        highest.is_none_or(|index| (*index as usize) < count),
        "index {} is past its {count} vertices",
        highest.unwrap_or(&0)
    );

    for (index, offsets) in mesh
        .morphs
        .iter()
        .enumerate()
        .flat_map(|(index, morph)| [(index, &morph.positions), (index, &morph.normals)])
    {
        ensure!(
            [0, count].contains(&offsets.len()),
            "morph target {index} has {} offsets for {count} positions",
            offsets.len()
        );
        ensure!(
            offsets.iter().all(|offset| offset.is_finite()),
            "morph target {index} has an offset that is not finite"
        );
    }

    let material = &mesh.material;
    let RawMaterial { tint, metallic, roughness, normal_scale, occlusion_strength, transmission, .. } =
        *material;
    let maps = || material.maps().into_iter().flatten().chain(material.base_map());
    let finite = material.color.is_finite()
        && material.emission.is_finite()
        && [tint, metallic, roughness, normal_scale, occlusion_strength, transmission]
            .iter()
            .all(|value| value.is_finite())
        && material.alpha_cutoff.is_none_or(f32::is_finite)
        && maps().all(|map| map.transform.is_finite());
    ensure!(finite, "its material has a value that is not finite");
    ensure!(maps().all(|map| map.image < raw.images.len()), "its image does not exist");

    let Some(skin) = mesh.skin.filter(|_| count > 0) else { return Ok(()) };
    ensure!(skin < raw.skins.len(), "skin {skin} does not exist");
    let joints = raw.skins[skin].joints.len();
    let influences = mesh.influences.len();
    ensure!(joints > 0, "skin {skin} has no joints");
    ensure!(
        influences > 0 && influences.is_multiple_of(count),
        "{influences} influences do not divide among {count} vertices"
    );
    ensure!(
        influences / count <= MAX_INFLUENCES,
        "{} influences a vertex are more than the limit of {MAX_INFLUENCES}",
        influences / count
    );
    for &(joint, weight) in &mesh.influences {
        ensure!(weight.is_finite(), "a weight is {weight}");
        ensure!(
            weight <= 0.0 || (joint as usize) < joints,
            "a vertex uses joint {joint} of a skin that has {joints}"
        );
    }
    Ok(())
}

pub(in crate::asset) fn track(joints: usize, track: &RawTrack) -> Result<()> {
    ensure!(track.joint < joints, "joint {} does not exist", track.joint);
    ensure!(track.times.iter().all(|time| time.is_finite()), "a key time is not finite");
    ensure!(track.times.is_sorted(), "its key times go backwards");
    let needed = track.times.len() * if track.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
    let (values, finite) = match &track.values {
        RawValues::Weights(weights) => (
            if weights.len().is_multiple_of(needed) { needed } else { weights.len() },
            weights.iter().all(|weight| weight.is_finite()),
        ),
        RawValues::Translation(values) | RawValues::Scale(values) => {
            (values.len(), values.iter().all(|value| value.is_finite()))
        }
        RawValues::Rotation(values) => (values.len(), values.iter().all(|value| value.is_finite())),
    };

    ensure!(values == needed, "it has {values} values where its times need {needed}");
    ensure!(finite, "a value is not finite");
    Ok(())
}
