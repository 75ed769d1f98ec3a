//! Gives up the keys and the bits of a track that its share of the error bound can spare.

use glam::Vec4;

use crate::asset::curve::Property;
use crate::math::packed::{STEPS, pack};

/// One track on a timeline.
pub(super) struct Sampled {
    pub property: Property,
    /// At each key. A rotation has the sign that is nearer to the key before.
    pub values: Vec<Vec4>,
    /// The [distance](Property::distance) by which dropping keys may change it, and rounding likewise.
    pub allowed: f32,
}

/// Drops the keys that every track can do without, and returns the times of the rest.
pub(super) fn drop_keys(times: &[f32], tracks: &mut [Sampled]) -> Vec<f32> {
    let mut kept = vec![0];
    let mut from = 0;
    while from + 1 < times.len() {
        let reaches = |span: usize| from + span < times.len() && can_skip(times, tracks, from, from + span);
        // Doubling and then halving keeps the work near linear, however long a straight stretch is.
        let mut span = 1;
        while reaches(2 * span) {
            span *= 2;
        }
        let mut more = span / 2;
        while more > 0 {
            span += if reaches(span + more) { more } else { 0 };
            more /= 2;
        }
        from += span;
        kept.push(from);
    }
    for track in tracks {
        track.values = kept.iter().map(|key| track.values[*key]).collect();
    }
    kept.into_iter().map(|key| times[key]).collect()
}

/// Whether a lerp between two keys stays near all those between them, and near the middles of their intervals.
fn can_skip(times: &[f32], tracks: &[Sampled], from: usize, to: usize) -> bool {
    // The two keys of a step stay.
    if times[from..=to].windows(2).any(|pair| pair[0] == pair[1]) {
        return false;
    }
    let share = |key: usize| (times[key] - times[from]) / (times[to] - times[from]);
    tracks.iter().all(|Sampled { property, values, allowed }| {
        // Rotations of opposite signs count as far apart here, since a lerp between them passes through zero.
        let near = |share: f32, value: Vec4| {
            let lerped = values[from] + (values[to] - values[from]) * share;
            property.settle(lerped).distance(property.settle(value)) * scale_of(*property) <= *allowed
        };
        (from..to).all(|key| {
            near(share(key), values[key])
                && near(share(key).midpoint(share(key + 1)), values[key].midpoint(values[key + 1]))
        })
    })
}

/// How many times a track's [distance](Property::distance) is that between its components.
fn scale_of(property: Property) -> f32 {
    if property == Property::Rotation { 2.0 } else { 1.0 }
}

impl Sampled {
    /// For each of its rows, its word in every key. The words are rounded so that they code shortly.
    pub fn words(&self, packed: bool) -> Vec<Vec<u32>> {
        // The errors of up to four components add to twice that of one.
        let allowed = self.allowed / (2.0 * scale_of(self.property));
        if packed {
            return pack(&self.values, |steps| round_steps(steps, allowed * STEPS)).into();
        }
        let components = if self.property == Property::Rotation { 4 } else { 3 };
        let floats = |component| Vec::from_iter(self.values.iter().map(|value| value[component]));
        (0..components).map(|component| round_floats(&floats(component), allowed)).collect()
    }
}

/// Rounds to one whole number, or else to 256 evenly spaced ones, if that moves none by more than
/// `allowed`. Otherwise each goes to the nearest.
fn round_steps(values: &mut [f32], allowed: f32) {
    let least = values.iter().copied().fold(f32::INFINITY, f32::min).round();
    let most = values.iter().copied().fold(f32::NEG_INFINITY, f32::max).round();
    let middle = least.midpoint(most).round();
    if values.iter().all(|value| (value - middle).abs() <= allowed) {
        values.fill(middle);
        return;
    }
    let step = ((most - least) / f32::from(u8::MAX)).ceil().max(1.0);
    let coarse = |value: f32| least + ((value - least) / step).round().max(0.0) * step;
    let suffices = step / 2.0 <= allowed && coarse(most) <= f32::from(i16::MAX);
    for value in values {
        *value = if suffices { coarse(value.round()) } else { value.round() };
    }
}

/// The bits of the first value for all, or else of each without its last two bytes or its last one, if
/// that moves none by more than `allowed`. Otherwise they are exact.
fn round_floats(values: &[f32], allowed: f32) -> Vec<u32> {
    let without = |bits: u32| {
        let round = move |value: &f32| value.to_bits().wrapping_add(1 << bits >> 1) >> bits << bits;
        values.iter().map(round).collect::<Vec<u32>>()
    };
    let suffices = |words: &Vec<u32>| {
        words.iter().zip(values).all(|(word, value)| (f32::from_bits(*word) - value).abs() <= allowed)
    };
    let constant = std::iter::once(vec![values[0].to_bits(); values.len()]);
    constant.chain([16, 8].into_iter().map(without)).find(suffices).unwrap_or_else(|| without(0))
}
