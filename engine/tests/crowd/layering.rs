//! Masks, covering layers and additive clips.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use throng::asset::{Base, Interpolation, RawCharacter, RawMask, RawMorph, RawTrack, RawValues};
use throng::glam::{Quat, Vec3};
use throng::internal::{Cpu, Goals, LocalPoses, Palettes, PoseGauge, PoseStage, pose};
use throng::{Character, Layer, LayerMode, Layers, Mask};

use crate::paths::assert_alike;
use crate::rigs::{
    Random, Stage, bake, clip, cpus, evaluate, on_every_path, play, pole, skinned_on, tangle, tripod,
};

/// A tangle with a mask, and clip 1 minus the rest pose as clip 3.
fn layered_tangle(seed: u64, joints: usize) -> (RawCharacter, Character, Vec<Layers>) {
    let mut raw = tangle(seed, joints);
    let mut random = Random::new(!seed);
    let mut mask = RawMask::default();
    mask.name = "some".into();
    mask.weights = (0..joints).map(|_| (random.unit() * 2.0 - 0.5).clamp(0.0, 1.0)).collect();
    raw.masks.push(mask);
    raw.add_difference("lean", 1, Base::Rest).unwrap();
    let character = bake(&raw);
    let masks = [Mask::ALL, character.mask("some").unwrap()];
    let crowd = (0..43).map(|_| {
        let layers = (0..=random.below(8)).map(|nth| {
            let mode = [LayerMode::Blend, LayerMode::Cover, LayerMode::Add]
                [if nth == 0 { 0 } else { random.below(3) }];
            let clip = if mode == LayerMode::Add { 3 } else { random.below(3) as u16 };
            let weight = random.unit() * if mode == LayerMode::Add { 0.4 } else { 0.99 } + 0.01;
            Layer::new(clip, random.unit(), weight).with_mode(mode).with_mask(masks[random.below(2)])
        });
        Layers::new(&layers.collect::<Vec<_>>()).unwrap()
    });
    let crowd = crowd.collect();
    (raw, character, crowd)
}

proptest! {
    #![proptest_config(Config { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// The larger rigs have more joints than a workgroup has threads.
    #[test]
    fn any_skeleton_and_mix_of_layers_follows_the_plain_evaluation_on_every_path(
        seed: u64,
        joints in prop_oneof![3 => 1..10_usize, 3 => 10..100_usize, 1 => 350..450_usize],
        agents in 1..=43_usize,
    ) {
        let (raw, character, mut crowd) = layered_tangle(seed, joints);
        crowd.truncate(agents);
let reference = skinned_on(Cpu::Scalar, &character, &crowd);
let extent = character.bounds().size().length();
        for (agent, layers) in crowd.iter().enumerate() {
            for (found, expected) in reference.vertices(agent, 0).zip(evaluate(&raw, layers)) {
                let close = found.0.distance(expected.0) <= 1e-4 * extent;
                prop_assert!(close, "{layers:?}: {found:?}, not {expected:?}");
            }
        }
        for (path, found) in on_every_path(&character, &crowd, &Goals::default()) {
            assert_alike(&found, &reference, agents, extent, &path);
        }
    }
}

#[test]
fn the_stages_apart_mix_as_the_fused_kernel_does() {
    let (_, character, crowd) = layered_tangle(11, 40);
    let mut expected = Palettes::new(&character, crowd.len()).unwrap();
    pose(Cpu::Scalar, &character, &crowd, &mut expected).unwrap();
    let gauge = PoseGauge::new(&character);
    let bound = 1e-5 * character.bounds().size().length();
    let check = |found: &Palettes, path: &str| {
        assert!(
            (0..crowd.len()).all(|agent| gauge.distance(found.agent(agent), expected.agent(agent)) < bound),
            "{path}"
        );
    };
    for cpu in cpus() {
        let mut found = Palettes::new(&character, crowd.len()).unwrap();
        let mut poses = LocalPoses::new(&character, crowd.len(), 8).unwrap();
        PoseStage::ALL.into_iter().for_each(|stage| poses.run(cpu, stage, &crowd, &mut found).unwrap());
        check(&found, &format!("{cpu:?}"));
    }
    #[cfg(feature = "gpu")]
    if let Some(host) = crate::host::Host::with_binding(1 << 20) {
        let context = throng::internal::Context::new(&host.device, &host.queue).unwrap();
        let mut gpu = throng::internal::GpuCrowd::staged(&context, &character, crowd.len()).unwrap();
        gpu.upload(&context, &crowd).unwrap();
        let mut encoder = host.device.create_command_encoder(&Default::default());
        gpu.pose(&context, &mut encoder);
        host.queue.submit([encoder.finish()]);
        let mut found = Palettes::new(&character, crowd.len()).unwrap();
        gpu.read_palettes(&context, &mut found).unwrap();
        check(&found, "gpu");
    }
}

#[test]
fn a_mask_holds_from_its_joint_down_and_is_normalised_across_layers() {
    let shift = |x: f32| {
        (1..4).map(move |joint| {
            RawTrack::new(joint, vec![0.0], RawValues::Translation(vec![Vec3::new(x, 1.0, 0.0)]))
        })
    };
    let (mut raw, options) = pole(4, [clip(shift(0.0)), clip(shift(6.0))]);
    raw.add_mask("upper", &[("2", 0.5), ("3", 1.0)]).unwrap();
    let character = raw.bake(&options).unwrap();
    let upper = Layer::new(1, 0.0, 1.0).with_mask(character.mask("UPPER").unwrap());
    // Blended, the second clip has 0, 1/3 and 1/2 of the joints; covering, 0, 1/2 and all.
    for (layer, expected) in
        [(upper, [0.0, 0.0, 2.0, 5.0]), (upper.with_mode(LayerMode::Cover), [0.0, 0.0, 3.0, 9.0])]
    {
        let layers = [Layers::new(&[Layer::new(0, 0.0, 1.0), layer]).unwrap()];
        for (path, found) in on_every_path(&character, &layers, &Goals::default()) {
            assert!(
                found.vertices(0, 0).zip(expected).all(|((at, _), x)| (at.x - x).abs() < 1e-5),
                "{path} {layer:?}"
            );
        }
    }
}

fn with_added(base: Layer, clip: usize, time: f32, weight: f32) -> Layers {
    Layers::new(&[base, Layer::new(clip as u16, time, weight).with_mode(LayerMode::Add)]).unwrap()
}

#[test]
fn a_difference_added_to_its_base_gives_the_clip_again() {
    let mut raw = tangle(12, 30);
    raw.clips[1].tracks.iter_mut().step_by(5).for_each(|track| track.interpolation = Interpolation::Step);
    let moving = raw.add_difference("moving", 1, Base::Clip(2)).unwrap();
    let frozen = raw.add_difference("frozen", 1, Base::Pose { clip: 0, time: 0.4 }).unwrap();
    let character = bake(&raw);
    let extent = character.bounds().size().length();
    for time in (0..20).map(|step| step as f32 / 20.0 * character.clips()[1].duration) {
        let layers = [
            play(1, time),
            with_added(Layer::new(2, time, 1.0), moving, time, 1.0),
            with_added(Layer::new(0, 0.4, 1.0), frozen, time, 1.0),
        ];
        let skinned = skinned_on(Cpu::Scalar, &character, &layers);
        for agent in [1, 2] {
            let pairs = skinned.vertices(agent, 0).zip(skinned.vertices(0, 0));
            let worst = pairs.map(|(found, expected)| found.0.distance(expected.0)).fold(0.0, f32::max);
            assert!(worst < 3e-4 * extent, "{worst} at {time} for agent {agent}");
        }
    }
    assert!(character.warnings().is_empty(), "{:?}", character.warnings());
}

#[test]
fn half_an_added_turn_follows_the_pose_under_it() {
    let turn = |rotation| clip([RawTrack::new(0, vec![0.0], RawValues::Rotation(vec![rotation]))]);
    let half_turn = std::f32::consts::PI;
    let mut raw =
        tripod([turn(Quat::from_rotation_y(half_turn / 2.0)), turn(Quat::from_rotation_z(half_turn / 2.0))]);
    let lean = raw.add_difference("lean", 1, Base::Rest).unwrap();
    let skinned =
        skinned_on(Cpu::Scalar, &bake(&raw), &[with_added(Layer::new(0, 0.0, 1.0), lean, 0.0, 0.5)]);
    // x goes 45 degrees up about its own z, and then with the base from x to -z.
    assert!(
        skinned.vertices(0, 0).next().unwrap().0.abs_diff_eq(Vec3::new(0.0, 1.0, -1.0).normalize(), 1e-6)
    );
}

#[test]
fn stacked_additive_clips_stay_within_the_culling_sphere() {
    let mut morph = RawMorph::default();
    morph.positions = vec![Vec3::Y * 8.0; 3];
    for change in [
        RawValues::Translation(vec![Vec3::X * 5.0]),
        RawValues::Scale(vec![Vec3::splat(3.0)]),
        RawValues::Weights(vec![1.0]),
    ] {
        let mut raw = tripod([clip([]), clip([RawTrack::new(0, vec![0.0], change.clone())])]);
        raw.meshes[0].morphs.push(morph.clone());
        let added = raw.add_difference("more", 1, Base::Rest).unwrap() as u16;
        let mut layers = [Layer::new(added, 0.0, 1.0).with_mode(LayerMode::Add); 8];
        layers[0] = Layer::new(1, 0.0, 1.0);
        let character = bake(&raw);
        let (center, radius) = character.culling_sphere();
        let skinned = skinned_on(Cpu::Scalar, &character, &[Layers::new(&layers).unwrap()]);
        let farthest = skinned.vertices(0, 0).map(|(vertex, _)| vertex.distance(center)).fold(0.0, f32::max);
        assert!(farthest > 10.0, "{change:?}: {farthest} of {radius}");
        assert!(farthest <= radius, "{change:?}: {farthest} of {radius}");
    }
}

#[test]
fn morph_weights_subtract_and_add() {
    let weights =
        |values: [f32; 2]| clip([RawTrack::new(0, vec![0.0, 1.0], RawValues::Weights(values.into()))]);
    let mut raw = tripod([weights([0.5, 0.5]), weights([0.25, 1.0])]);
    let mut morph = RawMorph::default();
    morph.positions = vec![Vec3::Y * 8.0; 3];
    raw.meshes[0].morphs.push(morph);
    let rise = raw.add_difference("rise", 1, Base::Pose { clip: 1, time: 0.0 }).unwrap();
    let skinned =
        skinned_on(Cpu::Scalar, &bake(&raw), &[with_added(Layer::new(0, 0.0, 1.0), rise, 1.0, 0.5)]);
    assert!((skinned.vertices(0, 0).next().unwrap().0.y - 8.0 * (0.5 + 0.75 / 2.0)).abs() < 1e-5);
}

#[test]
fn each_misuse_is_named() {
    let (mut raw, character, _) = layered_tangle(11, 5);
    let mut stage = Stage::new(&character);
    let entity = stage.world.spawn((stage.agent,));
    let mut message = |layers| {
        stage.get::<throng::Agent>(entity).layers = layers;
        stage.error()
    };
    assert!(message(play(3, 0.0)).ends_with("the clip \"lean\", which is additive"));
    assert!(message(with_added(Layer::new(0, 0.0, 1.0), 1, 0.0, 1.0)).ends_with("which is not additive"));

    let masked = Layers::new(&[Layer::new(0, 0.0, 1.0).with_mask(character.mask("some").unwrap())]).unwrap();
    let plain = bake(&tripod([]));
    let error = pose(Cpu::Scalar, &plain, &[masked], &mut Palettes::new(&plain, 1).unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "a layer has another character's mask");

    assert!(raw.add_mask("x", &[("joint 9", 1.0)]).unwrap_err().to_string().starts_with("no joint is named"));
    assert!(raw.add_mask("x", &[("joint 1", 2.0)]).unwrap_err().to_string().contains("the weight 2"));
    assert!(raw.add_difference("x", 3, Base::Rest).unwrap_err().to_string().contains("additive already"));
    raw.clips.reverse();
    assert!(raw.bake(&Default::default()).unwrap_err().to_string().contains("bake another clip first"));
}
