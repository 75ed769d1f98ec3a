//! Animations.

use glam::{Quat, Vec3};
use gltf::json::Animation;
use gltf::json::animation::{self, Channel, Property};
use gltf::json::validation::Checked::{Invalid, Valid};

use super::accessor;
use super::buffers::Buffers;
use super::report::{Warnings, invalid, lookup, within};
use crate::Result;
use crate::asset::{Interpolation, RawClip, RawTrack, RawValues};

/// Returns a clip for every animation, even one that keeps no track, so that indices match.
pub fn read(buffers: &Buffers, warnings: &mut Warnings) -> Result<Vec<RawClip>> {
    let mut clips = Vec::new();
    for (index, animation) in buffers.root.animations.iter().enumerate() {
        let mut tracks = Vec::new();
        for (number, channel) in animation.channels.iter().enumerate() {
            let track = read_track(buffers, animation, channel).map_err(within("channel", number));
            tracks.extend(track.map_err(within("animation", index))?);
        }
        if animation.channels.iter().any(|channel| channel.target.path == Invalid) {
            warnings.add(format_args!("animation {index}: channels that move no node are left out"));
        }
        clips.push(RawClip {
            name: animation.name.clone().unwrap_or_default(),
            tracks,
            ..Default::default()
        });
    }
    Ok(clips)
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
