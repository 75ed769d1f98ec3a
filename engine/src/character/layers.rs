//! What an agent is playing: the one record that the pose kernels read.

use bytemuck::{Pod, Zeroable};

use super::ClipInfo;
use crate::Result;
use crate::base::error::ensure;

/// How a layer joins the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LayerMode {
    /// At each joint, these layers share the pose in the ratio of their weights.
    #[default]
    Blend,
    /// These take their weights, from 0 to 1, first, and the blended layers share what is left: a wave
    /// of weight one hides a walk's arm. Where they sum to more than one, they share the pose.
    Cover,
    /// An [additive clip](crate::asset::RawCharacter::add_difference) goes on top, by a weight from 0 to 1.
    Add,
}

/// A weight for each joint, from [`Character::mask`](crate::Character::mask).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mask(pub(crate) u8);

impl Mask {
    /// One at every joint, of any character.
    pub const ALL: Self = Self(0);
}

/// One clip's part in a pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// An index into [`Character::clips`](crate::Character::clips).
    pub clip: u16,
    /// In seconds. Before the clip's start and after its end, the pose holds still.
    pub time: f32,
    /// What it means depends on `mode`.
    pub weight: f32,
    /// Multiplies `weight`, joint by joint.
    pub mask: Mask,
    /// How it joins the others.
    pub mode: LayerMode,
}

impl Layer {
    /// `clip` at `time` seconds, blended over the whole body.
    pub const fn new(clip: u16, time: f32, weight: f32) -> Self {
        Self { clip, time, weight, mask: Mask::ALL, mode: LayerMode::Blend }
    }

    /// The same through a mask.
    #[must_use]
    pub const fn with_mask(self, mask: Mask) -> Self {
        Self { mask, ..self }
    }

    /// The same in another mode.
    #[must_use]
    pub const fn with_mode(self, mode: LayerMode) -> Self {
        Self { mode, ..self }
    }

    /// Refuses it if its clip is not among `clips` or does not suit its mode, or if its mask is not among a
    /// character's `masks`.
    #[inline(always)]
    pub(crate) fn check(&self, clips: &[ClipInfo], masks: usize) -> Result<()> {
        ensure!(
            usize::from(self.clip) < clips.len(),
            "a layer plays clip {}, but the character has {} clips",
            self.clip,
            clips.len()
        );
        let clip = &clips[usize::from(self.clip)];
        ensure!(
            clip.additive == (self.mode == LayerMode::Add),
            "a layer in the mode {:?} plays the clip {:?}, which is {}additive",
            self.mode,
            clip.name,
            if clip.additive { "" } else { "not " }
        );
        ensure!(usize::from(self.mask.0) <= masks, "a layer has another character's mask");
        Ok(())
    }
}

/// A blend of clips. The default is the start of the first clip.
///
/// Translations and scales are weighted means. Rotations are summed in order, each on the side of
/// the sum so far, and normalised, so two of them blend the short way round. A joint that every mask
/// leaves out follows the first blended layer.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Layers {
    len: u8,
    /// Whether all are blended and unmasked, so that one weight serves every joint.
    plain: bool,
    layers: [Layer; Self::MAX],
}

impl Layers {
    pub(crate) const MAX: usize = 8;
    /// The least that the first layer weighs at a joint, so that there is always something to divide by.
    pub(crate) const LEAST_WEIGHT: f32 = 1e-12;
    const UNUSED: Layer = Layer::new(0, 0.0, 0.0);

    /// Drops the layers of weight zero, which then cost nothing, and divides the weights of the blended
    /// layers by their sum. Those come first in the result, and the added ones last.
    ///
    /// # Errors
    /// If a time or weight is not finite, a weight is out of its mode's range, no blended layer has
    /// weight, or more than eight layers have.
    pub fn new(layers: &[Layer]) -> Result<Self> {
        let mut total = 0.0;
        let mut len = 0;
        for (index, layer) in layers.iter().enumerate() {
            ensure!(layer.time.is_finite(), "layer {index} has the time {}", layer.time);
            let most = if layer.mode == LayerMode::Blend { f32::MAX } else { 1.0 };
            ensure!((0.0..=most).contains(&layer.weight), "layer {index} has the weight {}", layer.weight);
            total += if layer.mode == LayerMode::Blend { f64::from(layer.weight) } else { 0.0 };
            len += usize::from(layer.weight > 0.0);
        }
        ensure!(
            (1..=Self::MAX).contains(&len),
            "a blend needs 1 to {} layers with weight, not {len}",
            Self::MAX
        );
        ensure!(total > 0.0, "covering and added layers need a blended layer with weight under them");
        let mut blend = Self { len: len as u8, plain: true, layers: [Self::UNUSED; Self::MAX] };
        for (kept, layer) in blend.layers.iter_mut().zip(layers.iter().filter(|layer| layer.weight > 0.0)) {
            let total = if layer.mode == LayerMode::Blend { total } else { 1.0 };
            *kept = Layer { weight: (f64::from(layer.weight) / total) as f32, ..*layer };
            blend.plain &= (layer.mode, layer.mask) == (LayerMode::Blend, Mask::ALL);
        }
        if !blend.plain {
            blend.layers[..len].sort_by_key(|layer| layer.mode as u8);
        }
        Ok(blend)
    }

    /// As [`new`](Self::new), for two plain layers with finite times whose weights already sum to one.
    #[inline(always)]
    pub(crate) fn set_pair(&mut self, first: Layer, second: Layer) {
        self.plain = true;
        (self.len, self.layers[0], self.layers[1]) = match (first.weight > 0.0, second.weight > 0.0) {
            (true, true) => (2, first, second),
            (true, false) => (1, first, Self::UNUSED),
            (false, _) => (1, second, Self::UNUSED),
        };
    }

    /// As assigning, but most agents have two layers at most, and their other cache line stays untouched.
    #[inline]
    pub(crate) fn set(&mut self, other: &Self) {
        if other.len <= 2 {
            self.len = other.len;
            self.plain = other.plain;
            self.layers[..2].copy_from_slice(&other.layers[..2]);
        } else {
            *self = *other;
        }
    }

    /// At least one layer. The weights are positive, and those of the blended layers sum to one.
    #[inline]
    pub fn as_slice(&self) -> &[Layer] {
        &self.layers[..usize::from(self.len).min(Self::MAX)]
    }

    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.plain
    }
}

/// A layer as the device holds it. `layer.wgsl` says what the bits of `clip` are.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LayerRecord {
    pub clip: u32,
    pub time: f32,
    pub weight: f32,
}

impl LayerRecord {
    pub const MIXED: u32 = 1 << 22;
    pub const EDITED: u32 = 1 << 23;

    /// Layer `index` of an agent, or zeroes if it has fewer.
    pub fn new(layers: &Layers, index: usize, edited: bool) -> Self {
        let Some(layer) = layers.as_slice().get(index) else { return Self::default() };
        let mixed = if layers.is_plain() { 0 } else { Self::MIXED };
        let edited = if edited { Self::EDITED } else { 0 };
        let own = u32::from(layer.clip) | (layer.mode as u32) << 20 | u32::from(layer.mask.0) << 24;
        Self {
            clip: own | u32::from(layers.len) << 16 | mixed | edited,
            time: layer.time,
            weight: layer.weight,
        }
    }

    /// The layers in an agent's records, of which the unused ones are zeroes.
    pub fn to_layers(records: &[Self; Layers::MAX]) -> Result<Layers> {
        Layers::new(&records.map(|Self { clip, time, weight }| {
            let mode = match clip >> 20 & 3 {
                0 => LayerMode::Blend,
                1 => LayerMode::Cover,
                _ => LayerMode::Add,
            };
            Layer { clip: clip as u16, time, weight, mask: Mask((clip >> 24) as u8), mode }
        }))
    }
}

impl Default for Layers {
    fn default() -> Self {
        let mut layers = [Self::UNUSED; Self::MAX];
        layers[0].weight = 1.0;
        Self { len: 1, plain: true, layers }
    }
}

impl PartialEq for Layers {
    fn eq(&self, other: &Self) -> bool {
        self.as_slice() == other.as_slice()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_are_normalised_and_empty_layers_dropped() {
        let layers =
            Layers::new(&[Layer::new(0, 0.1, 3.0), Layer::new(1, 0.2, 0.0), Layer::new(2, 0.3, 1.0)]);
        assert_eq!(layers.unwrap().as_slice(), [Layer::new(0, 0.1, 0.75), Layer::new(2, 0.3, 0.25)]);
    }

    #[test]
    fn each_misuse_is_named() {
        let message = |layers: &[Layer]| Layers::new(layers).unwrap_err().to_string();
        assert_eq!(message(&[Layer::new(0, f32::NAN, 1.0)]), "layer 0 has the time NaN");
        assert_eq!(message(&[Layer::new(0, 0.0, -1.0)]), "layer 0 has the weight -1");
        assert!(message(&[]).ends_with("not 0"));
        assert!(message(&[Layer::new(0, 0.0, 1.0); 9]).ends_with("not 9"));
        let cover = |weight| Layer::new(0, 0.0, weight).with_mode(LayerMode::Cover);
        assert_eq!(message(&[cover(1.5)]), "layer 0 has the weight 1.5");
        assert!(message(&[cover(1.0)]).contains("need a blended layer"));
    }
}
