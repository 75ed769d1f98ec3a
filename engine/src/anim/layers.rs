//! What an agent is playing: the one record that the pose kernels read.

use crate::Result;
use crate::error::ensure;

/// One clip's part in a pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// An index into [`Character::clips`](crate::Character::clips).
    pub clip: u16,
    /// In seconds. Before the clip's start and after its end, the pose holds still.
    pub time: f32,
    /// Relative to the other layers' weights.
    pub weight: f32,
}

impl Layer {
    /// `clip` at `time` seconds.
    pub const fn new(clip: u16, time: f32, weight: f32) -> Self {
        Self { clip, time, weight }
    }
}

/// A blend of clips. The default is the start of the first clip.
///
/// Translations and scales are weighted means. Rotations are summed in order, each on the side of
/// the sum so far, and normalised, so two of them blend the short way round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layers {
    len: u32,
    layers: [Layer; Self::MAX],
}

impl Layers {
    pub(crate) const MAX: usize = 4;
    const UNUSED: Layer = Layer::new(0, 0.0, 0.0);

    /// Drops the layers of weight zero, which then cost nothing, and divides the other weights by their sum.
    ///
    /// # Errors
    /// If a time or weight is not finite, a weight is negative, or none or more than four are left.
    pub fn new(layers: &[Layer]) -> Result<Self> {
        let mut total = 0.0;
        for (index, layer) in layers.iter().enumerate() {
            ensure!(layer.time.is_finite(), "layer {index} has the time {}", layer.time);
            ensure!(
                layer.weight.is_finite() && layer.weight >= 0.0,
                "layer {index} has the weight {}",
                layer.weight
            );
            total += f64::from(layer.weight);
        }
        let used = || layers.iter().filter(|layer| layer.weight > 0.0);
        let len = used().count();
        ensure!(
            (1..=Self::MAX).contains(&len),
            "a blend needs 1 to {} layers with weight, not {len}",
            Self::MAX
        );
        let mut blend = Self { len: len as u32, layers: [Self::UNUSED; Self::MAX] };
        for (kept, layer) in blend.layers.iter_mut().zip(used()) {
            *kept = Layer { weight: (f64::from(layer.weight) / total) as f32, ..*layer };
        }
        Ok(blend)
    }

    /// As [`new`](Self::new), for two layers with finite times whose weights already sum to one.
    #[inline]
    pub(crate) fn pair(first: Layer, second: Layer) -> Self {
        let (len, first, second) = match (first.weight > 0.0, second.weight > 0.0) {
            (true, true) => (2, first, second),
            (true, false) => (1, first, Self::UNUSED),
            (false, _) => (1, second, Self::UNUSED),
        };
        Self { len, layers: [first, second, Self::UNUSED, Self::UNUSED] }
    }

    /// At least one layer. The weights are positive and sum to one.
    #[inline]
    pub fn as_slice(&self) -> &[Layer] {
        &self.layers[..(self.len as usize).min(Self::MAX)]
    }

    /// Refuses a layer whose clip is not among the first `clips`.
    #[inline]
    pub(crate) fn check(&self, clips: usize) -> Result<()> {
        for layer in self.as_slice() {
            ensure!(
                usize::from(layer.clip) < clips,
                "a layer plays clip {}, but the character has {clips} clips",
                layer.clip
            );
        }
        Ok(())
    }
}

impl Default for Layers {
    fn default() -> Self {
        Self::pair(Layer::new(0, 0.0, 1.0), Self::UNUSED)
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
        assert!(message(&[Layer::new(0, 0.0, 1.0); 5]).ends_with("not 5"));
    }
}
