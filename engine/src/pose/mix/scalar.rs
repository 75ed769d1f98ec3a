//! The reference: one track at a time.

use glam::{Quat, Vec3, Vec4};

use crate::character::clips::{Clips, Seeker};
use crate::character::{Layer, LayerMode, Layers};
use crate::math::wide::LANES;

/// One track of a pose. `track` counts the lanes of the rotation blocks, then those of the vector
/// blocks, and `sample` gives its value in a layer. A rotation is not normalised.
pub(in crate::pose) fn mix(
    clips: &Clips,
    layers: &[Layer],
    track: usize,
    mut sample: impl FnMut(usize) -> Vec4,
) -> Vec4 {
    let is_rotation = track / LANES < clips.rotation_blocks;
    let weight = |index: usize| {
        let weight = layers[index].weight * clips.mask_of(layers[index].mask, track / LANES).0[track % LANES];
        if index == 0 { weight.max(Layers::LEAST_WEIGHT) } else { weight }
    };
    let total = |mode| (0..layers.len()).filter(|index| layers[*index].mode == mode).map(weight).sum::<f32>();
    let blended = total(LayerMode::Blend);
    let covered = total(LayerMode::Cover);

    let mut sum = Vec4::ZERO;
    for (index, layer) in layers.iter().enumerate() {
        let share = match layer.mode {
            LayerMode::Blend => weight(index) * ((1.0 - covered).max(0.0) / blended),
            LayerMode::Cover => weight(index) / covered.max(1.0),
            LayerMode::Add => weight(index),
        };
        let value = sample(index);
        if is_rotation && layer.mode == LayerMode::Add {
            let turn = Vec4::W.lerp(if value.w < 0.0 { -value } else { value }, share);
            sum = (Quat::from_vec4(sum) * Quat::from_vec4(turn)).into();
        } else {
            sum += value * if is_rotation && sum.dot(value) < 0.0 { -share } else { share };
        }
    }
    sum
}

/// Samples and mixes any track of one agent.
pub(in crate::pose) struct Sampler<'a> {
    clips: &'a Clips,
    layers: &'a [Layer],
    seekers: [Seeker<'a>; Layers::MAX],
}

impl<'a> Sampler<'a> {
    pub fn new(clips: &'a Clips, layers: &'a Layers) -> Self {
        Self { clips, layers: layers.as_slice(), seekers: Seeker::for_layers(clips, layers) }
    }
}

impl TrackValues for Sampler<'_> {
    fn rotation(&mut self, track: usize) -> Vec4 {
        mix(self.clips, self.layers, track, |layer| {
            let block = &self.clips.blocks_of(self.layers[layer].clip)[track / LANES];
            let cursor = self.seekers[layer].cursor(block);
            self.clips.rotation_at(block, cursor, track)
        })
    }

    fn vector(&mut self, track: usize) -> glam::Vec3 {
        let track = self.clips.rotation_blocks * LANES + track;
        let mixed = mix(self.clips, self.layers, track, |layer| {
            let block = &self.clips.blocks_of(self.layers[layer].clip)[track / LANES];
            let cursor = self.seekers[layer].cursor(block);
            self.clips.vector_at(block, cursor, track).extend(0.0)
        });
        mixed.truncate()
    }
}

/// Gives the blended value of a track.
pub(in crate::pose) trait TrackValues {
    /// Not normalised.
    fn rotation(&mut self, track: usize) -> Vec4;
    fn vector(&mut self, track: usize) -> Vec3;
}
