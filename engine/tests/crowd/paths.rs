//! Every path gives the answer of the plain evaluation, and the reference's to within rounding.

use throng::asset::{RawCharacter, RawValues};
use throng::glam::{Quat, Vec3};
use throng::internal::{Cpu, Palettes, Skinned, VertexFormat, pose, skin};
use throng::{Layers, Skinning};

use crate::deforming::sleeve;
use crate::rigs::{Random, bake, cpus, evaluate, play, skinned_on, tangle};

fn crowd(agents: usize) -> Vec<Layers> {
    let mut random = Random::new(agents as u64);
    (0..agents).map(|_| random.layers(3)).collect()
}

#[track_caller]
pub fn assert_alike(found: &Skinned, expected: &Skinned, agents: usize, extent: f32, what: &str) {
    for agent in 0..agents {
        for (found, expected) in found.vertices(agent, 0).zip(expected.vertices(agent, 0)) {
            let alike = found.0.distance(expected.0) <= 1e-5 * extent && found.1.distance(expected.1) <= 1e-4;
            assert!(alike, "{what}, agent {agent} of {agents}: {found:?}, not {expected:?}");
        }
    }
}

#[test]
fn the_reference_follows_the_raw_curves() {
    for (seed, joints) in [(1, 1), (2, 5), (3, 40), (4, 1500)] {
        let raw = tangle(seed, joints);
        let character = bake(&raw);
        let layers = crowd(12);
        let skinned = skinned_on(Cpu::Scalar, &character, &layers);
        let extent = character.bounds().size().length();
        for (agent, layers) in layers.iter().enumerate() {
            assert_eq!(skinned.vertices(agent, 0).count(), raw.meshes[0].positions.len());
            for (found, expected) in skinned.vertices(agent, 0).zip(evaluate(&raw, layers)) {
                let close =
                    found.0.distance(expected.0) <= 1e-4 * extent && found.1.distance(expected.1) <= 5e-3;
                assert!(close, "{joints} joints, {layers:?}: {found:?}, not {expected:?}");
            }
        }
    }
}

#[test]
fn every_instruction_set_agrees_with_the_reference() {
    let character = bake(&tangle(5, 40));
    // Either side of a lane group and of a batch; the last is large enough for streaming stores.
    for agents in [0, 1, 7, 8, 9, 127, 128, 129, 2500] {
        let layers = crowd(agents);
        let expected = skinned_on(Cpu::Scalar, &character, &layers);
        for cpu in &cpus()[1..] {
            assert_alike(
                &skinned_on(*cpu, &character, &layers),
                &expected,
                agents,
                character.bounds().size().length(),
                &format!("{cpu:?}"),
            );
        }
    }
}

#[test]
fn packed_vertices_are_within_their_stated_error_on_every_path() {
    // The largest crowd is streamed.
    let mut even = tangle(9, 40);
    even.joints.iter_mut().for_each(|joint| joint.scale = Vec3::splat(joint.scale.x));
    for clip in &mut even.clips {
        clip.tracks.retain(|track| !matches!(track.values, RawValues::Scale(_)));
    }
    let stretching = bake(&tangle(5, 40));
    let dual = stretching.with_skinning(Skinning::DualQuaternion);
    for (character, agents) in [(bake(&even), 3000), (stretching, 9), (dual, 9)] {
        let layers = crowd(agents);
        let expected = skinned_on(Cpu::Scalar, &character, &layers);
        let extent = character.bounds().size().length();
        let check = |found: &Skinned, what: &str| {
            assert_eq!(2 * found.as_bytes().len(), expected.as_bytes().len(), "{what}");
            for (found, (position, normal)) in found.stored_vertices(0).zip(expected.stored_vertices(0)) {
                let allowed = VertexFormat::PACKED_POSITION_ERROR * position.length() + 1e-5 * extent;
                assert!(found.0.distance(position) <= allowed, "{what}: {found:?}, not {position}");
                let allowed = VertexFormat::PACKED_NORMAL_ERROR + 1e-4;
                assert!(found.1.distance(normal) <= allowed, "{what}: {found:?}, not {normal}");
            }
        };
        let mut palettes = Palettes::new(&character, agents).unwrap();
        pose(Cpu::Scalar, &character, &layers, &mut palettes).unwrap();
        for cpu in cpus() {
            let mut packed = Skinned::with_format(&character, agents, VertexFormat::Packed).unwrap();
            skin(cpu, &palettes, &mut packed).unwrap();
            check(&packed, &format!("{cpu:?}"));
        }
        #[cfg(feature = "gpu")]
        if let Some(host) = crate::host::Host::with_binding(1 << 20) {
            check(&host.skinned_as(VertexFormat::Packed, &character, &layers, &Default::default()), "gpu");
        }
    }
}

#[test]
fn joints_that_do_not_stretch_skin_alike_on_every_instruction_set() {
    // Even joints; some that are too nearly so to count as stretching; some scaled to nothing.
    for odd in [Vec3::ONE, Vec3::new(1.0, 1.0004, 1.0), Vec3::ZERO] {
        let mut raw = tangle(9, 40);
        for (index, joint) in raw.joints.iter_mut().enumerate() {
            joint.scale = joint.scale.x * if index == 0 { odd } else { Vec3::ONE };
        }
        for clip in &mut raw.clips {
            clip.tracks.retain(|track| !matches!(track.values, RawValues::Scale(_)));
        }
        // Whole blocks of each, or the rigid vertices would fill the spare lanes of others.
        let mesh = &mut raw.meshes[0];
        mesh.positions = mesh.positions.repeat(8);
        mesh.normals = mesh.normals.repeat(8);
        mesh.influences = mesh.influences.repeat(8);
        let character = bake(&raw);
        let layers = crowd(9);
        let expected = skinned_on(Cpu::Scalar, &character, &layers);
        let extent = character.bounds().size().length();
        for cpu in &cpus()[1..] {
            let found = skinned_on(*cpu, &character, &layers);
            assert_alike(&found, &expected, layers.len(), extent, &format!("{cpu:?}, scaled by {odd}"));
        }
    }
}

#[test]
fn corners_that_share_a_position_keep_their_own_normals_and_weights() {
    let mut raw = sleeve(Quat::from_rotation_x(1.0), Vec3::ONE);
    let mesh = &mut raw.meshes[0];
    // Each position has up to eleven normals, and every tenth vertex has weights of its own.
    let corners = (0..120).flat_map(|corner| (0..=corner % 11).map(move |face| (corner as f32, face as f32)));
    (mesh.positions, mesh.normals) = corners
        .map(|(corner, face)| {
            (Vec3::new(corner.sin(), corner.cos(), 0.5), Vec3::new(face, corner, 1.0).normalize())
        })
        .unzip();
    let weights = (0..mesh.positions.len()).map(|vertex| if vertex % 10 == 0 { 0.25 } else { 0.5 });
    mesh.influences = weights.flat_map(|weight| [(0, weight), (1, 1.0 - weight)]).collect();
    let character = bake(&raw);
    let expected = skinned_on(Cpu::Scalar, &character, &[play(0, 1.0)]);
    for cpu in cpus() {
        assert_alike(&skinned_on(cpu, &character, &[play(0, 1.0)]), &expected, 1, 1.0, &format!("{cpu:?}"));
    }
}

#[test]
fn dual_quaternions_agree_on_every_path() {
    check_dual_quaternions(&tangle(8, 40));
    // Joints that scale evenly have a kernel of their own, which groups that turn far apart must not take.
    for (turn, uneven) in [(1.0, false), (5.0, false), (1.0, true)] {
        let mut raw = tangle(8, 40);
        for (index, joint) in raw.joints.iter_mut().enumerate() {
            joint.rotation = Quat::from_scaled_axis(joint.rotation.to_scaled_axis() * turn);
            joint.scale = if uneven && index < 8 { joint.scale } else { Vec3::splat(joint.scale.x) };
        }
        for clip in &mut raw.clips {
            clip.tracks.retain(|track| {
                !matches!(track.values, RawValues::Scale(_)) && (turn == 1.0 || track.joint % 2 == 0)
            });
        }
        check_dual_quaternions(&raw);
    }
}

fn check_dual_quaternions(raw: &RawCharacter) {
    let linear = bake(raw);
    let character = linear.with_skinning(throng::Skinning::DualQuaternion);
    let layers = crowd(9);
    let expected = skinned_on(Cpu::Scalar, &character, &layers);
    assert!(!expected.vertices(0, 0).eq(skinned_on(Cpu::Scalar, &linear, &layers).vertices(0, 0)));
    let others = cpus().into_iter().skip(1).map(|cpu| skinned_on(cpu, &character, &layers));
    #[cfg(feature = "gpu")]
    let others =
        others.chain(crate::host::Host::with_binding(1 << 20).map(|host| host.skinned(&character, &layers)));
    others.for_each(|found| assert_alike(&found, &expected, 9, character.bounds().size().length(), "dqs"));
}

#[test]
fn an_agent_rounds_alike_in_any_lane() {
    let character = bake(&tangle(6, 20));
    let layers = crowd(11);
    for cpu in cpus() {
        let together = skinned_on(cpu, &character, &layers);
        for (agent, layers) in layers.iter().enumerate() {
            assert!(skinned_on(cpu, &character, &[*layers]).vertices(0, 0).eq(together.vertices(agent, 0)));
        }
    }
}

#[cfg(feature = "gpu")]
#[test]
fn the_gpu_agrees_with_the_reference() {
    use throng::internal::{Context, GpuCrowd};

    let Some(host) = crate::host::Host::with_binding(1 << 20) else { return };
    let context = Context::new(&host.device, &host.queue).unwrap();
    // The second rig has more joints than a workgroup has threads.
    for (joints, stride) in [(40, 1), (400, 5)] {
        let character = bake(&tangle(7, joints));
        let chunks =
            |agents| GpuCrowd::new(&context, &character, agents, Some(VertexFormat::Full)).unwrap().chunks();
        let full =
            (1..1000).collect::<Vec<_>>().partition_point(|agents| *agents < 400 && chunks(*agents) == 1);
        assert_eq!((chunks(full), chunks(full + 1)), (1, 2));
        // Six agents of the first rig fill a workgroup.
        for agents in
            [0, 1, 5, 6, 7].into_iter().step_by(stride).chain([full - 1, full, full + 1, 2 * full + 1])
        {
            let layers = crowd(agents);
            let found = host.skinned(&character, &layers);
            assert_alike(
                &found,
                &skinned_on(Cpu::Scalar, &character, &layers),
                agents,
                character.bounds().size().length(),
                "gpu",
            );
        }
    }
}

#[cfg(feature = "gpu")]
#[test]
fn a_dispatch_may_pass_65535_workgroups() {
    use throng::internal::{Context, GpuCrowd};

    let Some(host) = crate::host::Host::with_binding(128 << 20) else { return };
    let context = Context::new(&host.device, &host.queue).unwrap();
    let character = bake(&crate::rigs::ball());
    let agents = 65_536 * 64 / character.levels()[0].vertices + 2;
    let layers: Vec<_> =
        (0..agents).map(|agent| crate::rigs::play(0, agent as f32 / agents as f32)).collect();
    assert_eq!(GpuCrowd::new(&context, &character, agents, Some(VertexFormat::Full)).unwrap().chunks(), 1);
    let found = host.skinned(&character, &layers);
    assert_alike(&found, &skinned_on(Cpu::Scalar, &character, &layers), agents, 1.0, "gpu");
}
