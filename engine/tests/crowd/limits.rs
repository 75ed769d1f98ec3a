//! Small data that would take baking a great deal of time or memory.

use throng::asset::{RawCharacter, RawJoint, RawTrack, RawValues};
use throng::glam::{Quat, Vec3};

use crate::rigs::{Stage, bake, clip, tripod};

#[track_caller]
fn assert_refused(raw: &RawCharacter, cause: &str) {
    let error = raw.bake(&Default::default()).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn each_count_past_its_limit_is_named() {
    let mut raw = tripod([]);
    raw.meshes[0].indices = vec![0; 3 * 4_000_001];
    assert_refused(&raw, "4000001 triangles are more than the limit");
    raw.meshes = vec![tripod([]).meshes.remove(0); 16_385];
    assert_refused(&raw, "16385 mesh primitives are more than the limit");

    let mut raw = tripod(vec![clip([]); 1001]);
    raw.joints.resize(1000, RawJoint::new("", None, Vec3::ZERO));
    assert_refused(&raw, "1001 clips times 1000 joints are more than the limit");
}

#[test]
fn keys_that_would_be_cut_too_finely_are_refused() {
    let turns = (0..40_000).map(|key| Quat::from_rotation_z((key % 2) as f32 * 3.0));
    let track =
        RawTrack::new(0, (0..40_000).map(|key| key as f32).collect(), RawValues::Rotation(turns.collect()));
    let mut raw = tripod([clip([track])]);
    raw.meshes[0].positions[2] = Vec3::X + Vec3::Y * 0.01;
    raw.meshes[0].positions[1] = Vec3::X + Vec3::Z * 0.01;
    assert_refused(&raw, "takes the baked clips past the limit of 96 MiB");
}

#[test]
fn a_knot_of_triangles_is_kept_and_simplified() {
    let mut raw = tripod([]);
    let mesh = &mut raw.meshes[0];
    let rim = (0..=100_000).map(|step| Quat::from_rotation_y(step as f32 * 6e-5) * Vec3::X);
    mesh.positions = std::iter::once(Vec3::Y).chain(rim).collect();
    mesh.normals = Vec::new();
    mesh.indices = (1..=100_000).flat_map(|step| [0, step, step + 1]).collect();
    let levels = bake(&raw).levels();
    assert!(levels[0].triangles == 100_000, "{levels:?}");
    assert!(levels.last().unwrap().triangles < 100, "{levels:?}");
}

#[test]
fn a_clip_of_almost_no_length_is_a_pose() {
    let track = RawTrack::new(0, vec![0.0, 1e-42], RawValues::Translation(vec![Vec3::ZERO, Vec3::X]));
    let character = bake(&tripod([clip([track])]));
    assert_eq!(character.clips()[0].duration, 0.0);
    let mut stage = Stage::new(&character);
    stage.world.spawn((stage.agent, throng::Playback::new(0)));
    stage.step(0.3);
}

#[test]
#[cfg(feature = "gpu")]
fn clips_too_large_for_one_binding_are_refused_by_name() {
    use throng::internal::{Context, GpuCrowd};

    let Some(host) = crate::host::Host::with_binding(256 << 10) else { return };
    let context = Context::new(&host.device, &host.queue).unwrap();
    let [few, many] = [16_000_u16, 17_000].map(|keys| {
        let times = Vec::from_iter((0..keys).map(f32::from));
        let turns = times.iter().map(|time| Quat::from_rotation_z(0.01 * (time % 2.0))).collect();
        let raw = tripod([clip([RawTrack::new(0, times, RawValues::Rotation(turns))])]);
        GpuCrowd::new(&context, &bake(&raw), 1, None).err().map(|error| error.to_string())
    });
    assert!(few.is_none(), "{few:?}, {many:?}");
    assert!(
        many.as_ref().is_some_and(|error| error.contains("keys of the baked clips")),
        "{few:?}, {many:?}"
    );
}
