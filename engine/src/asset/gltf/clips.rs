//! Animations.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use gltf::json::Animation;
use gltf::json::animation::{self, Channel, Property};
use gltf::json::validation::Checked::{Invalid, Valid};
use serde_json::{Value, json};

use super::accessor;
use super::buffers::Buffers;
use super::json::{items, lookup};
use crate::Result;
use crate::asset::bake::check;
use crate::asset::curve::{self, Curve};
use crate::asset::import::report::{Warnings, invalid, within};
use crate::asset::{Interpolation, RawClip, RawJoint, RawTrack, RawValues, sampling};
use crate::base::error::ensure;

pub const POINTER: &str = "KHR_animation_pointer";

/// Makes ordinary channels of those that point at a node's transform or weights. Any other channel
/// without a node gets an unknown path, which has it skipped.
///
/// The parser drops a channel's extensions. So where one points at a single weight, the weight's index is
/// noted in the animation's extensions, in a list with an item for each channel.
pub fn resolve_pointers(animation: &mut Value) {
    let mut weights = Vec::new();
    for channel in items(animation, "channels") {
        let is_pointer = |target: &&mut Value| target.get("node").is_none() || target["path"] == "pointer";
        weights.push(channel.get_mut("target").filter(is_pointer).and_then(|target| {
            let pointer = target.pointer(&format!("/extensions/{POINTER}/pointer")).and_then(Value::as_str);
            let (node, path, weight) = pointer.and_then(parse_pointer).unwrap_or((0, "", None));
            *target = json!({ "node": node, "path": path });
            weight
        }));
    }
    if weights.iter().any(Option::is_some) {
        animation["extensions"] = json!({ POINTER: weights });
    }
}

/// The node, its property, and the index of a single weight.
fn parse_pointer(pointer: &str) -> Option<(u32, &str, Option<u32>)> {
    let (node, property) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
    match property.strip_prefix("weights/") {
        Some(weight) => Some((node.parse().ok()?, "weights", Some(weight.parse().ok()?))),
        None => Some((node.parse().ok()?, property, None)),
    }
}

/// Returns a clip for every animation, even one that keeps no track, so that indices match.
pub fn read(buffers: &Buffers, joints: &[RawJoint], warnings: &mut Warnings) -> Result<Vec<RawClip>> {
    let mut clips = Vec::new();
    for (index, animation) in buffers.root.animations.iter().enumerate() {
        let (start, tracks) = read_tracks(buffers, joints, animation).map_err(within("animation", index))?;
        if animation.channels.iter().any(|channel| channel.target.path == Invalid) {
            warnings.add(format_args!(
                "animation {index}: only its channels of nodes' transforms and weights are played"
            ));
        }
        clips.push(RawClip {
            name: animation.name.clone().unwrap_or_default(),
            start,
            tracks,
            ..Default::default()
        });
    }
    Ok(clips)
}

/// The time that they count from, and the tracks.
fn read_tracks(
    buffers: &Buffers,
    joints: &[RawJoint],
    animation: &Animation,
) -> Result<(f32, Vec<RawTrack>)> {
    let noted = animation.extensions.as_ref().and_then(|all| all.others.get(POINTER));
    // Each track, with its weight's index if it has only one.
    let mut all = Vec::new();
    for (number, channel) in animation.channels.iter().enumerate() {
        let weight = noted.and_then(|weights| weights[number].as_u64());
        let track = read_track(buffers, animation, channel).map_err(within("channel", number))?;
        all.extend(track.map(|track| (track, weight)));
    }

    // Blender writes frames before the first as negative times, but a clip starts at zero.
    let start = all.iter().filter_map(|(track, _)| track.times.first().copied()).fold(0.0, f32::min);
    let mut tracks = Vec::new();
    let mut singles = BTreeMap::<usize, Vec<_>>::new();
    for (mut track, weight) in all {
        track.times.iter_mut().for_each(|time| *time -= start);
        match (weight, &track.values) {
            (Some(weight), RawValues::Weights(values)) => {
                track.values = RawValues::Translation(values.iter().map(|value| Vec3::X * value).collect());
                singles.entry(track.joint).or_default().push((weight as usize, track));
            }
            _ => tracks.push(track),
        }
    }
    for (joint, singles) in singles {
        singles.iter().try_for_each(|(_, track)| check::track(joints.len(), track))?;
        tracks.push(join_weights(buffers, joint, &joints[joint].weights, &singles)?);
    }
    Ok((start, tracks))
}

/// One track of all a node's weights, from tracks that each hold one of them as the x of a translation.
fn join_weights(
    buffers: &Buffers,
    joint: usize,
    rest: &[f32],
    singles: &[(usize, RawTrack)],
) -> Result<RawTrack> {
    let mesh = buffers.root.nodes[joint].mesh.and_then(|mesh| buffers.root.meshes.get(mesh.value()));
    let primitives = mesh.into_iter().flat_map(|mesh| &mesh.primitives);
    let targets =
        primitives.filter_map(|primitive| primitive.targets.as_ref().map(Vec::len)).fold(0, usize::max);
    let mut curves = Vec::from_iter((0..targets).map(|_| None));
    for (weight, track) in singles {
        ensure!(*weight < targets, "it points at weight {weight} of node {joint}, which has {targets}");
        curves[*weight] = Curve::new(track);
    }
    let mut moments = Vec::from_iter(curves.iter().flatten().flat_map(|curve| {
        sampling::refine(&sampling::moments([curve]), curve::Property::Translation, |at| at.on(curve))
    }));
    sampling::settle(&mut moments);
    buffers.budget.spend(moments.len() as u64, targets * size_of::<f32>())?;
    let value = |at: sampling::Moment, weight: usize| {
        curves[weight].as_ref().map_or(rest.get(weight).copied().unwrap_or(0.0), |curve| at.on(curve).x)
    };
    let values = moments.iter().flat_map(|at| (0..targets).map(|weight| value(*at, weight)));
    Ok(RawTrack::new(joint, moments.iter().map(|at| at.time).collect(), RawValues::Weights(values.collect())))
}

fn read_track(buffers: &Buffers, animation: &Animation, channel: &Channel) -> Result<Option<RawTrack>> {
    let sampler = lookup(&animation.samplers, channel.sampler, "sampler")?;
    let vectors = || accessor::read(buffers, sampler.output, Vec3::from_array);
    let values = match channel.target.path {
        Valid(Property::Translation) => RawValues::Translation(vectors()?),
        Valid(Property::Scale) => RawValues::Scale(vectors()?),
        Valid(Property::Rotation) => {
            RawValues::Rotation(accessor::read(buffers, sampler.output, Quat::from_array)?)
        }
        Valid(Property::MorphTargetWeights) => {
            RawValues::Weights(accessor::read(buffers, sampler.output, |[weight]: [f32; 1]| weight)?)
        }
        Invalid => return Ok(None),
    };
    let interpolation = match sampler.interpolation {
        Valid(animation::Interpolation::Step) => Interpolation::Step,
        Valid(animation::Interpolation::Linear) => Interpolation::Linear,
        Valid(animation::Interpolation::CubicSpline) => Interpolation::CubicSpline,
        Invalid => return Err(invalid("its interpolation is not STEP, LINEAR or CUBICSPLINE")),
    };
    let times = accessor::read(buffers, sampler.input, |[time]: [f32; 1]| time)?;
    Ok(Some(RawTrack { joint: channel.target.node.value(), times, values, interpolation }))
}
