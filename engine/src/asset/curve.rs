//! A raw track as the exact curve that glTF defines.

use glam::{Affine3A, DQuat, DVec4, Quat, Vec4};

use crate::asset::{Interpolation, RawJoint, RawTrack, RawValues};

/// What a track replaces. Values of all three are held in a `Vec4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
}

impl Property {
    pub const ALL: [Self; 3] = [Self::Translation, Self::Rotation, Self::Scale];

    /// The difference that changes nothing.
    pub fn neutral(self) -> Vec4 {
        if self == Self::Rotation { Vec4::W } else { Vec4::ZERO }
    }

    /// `base` with a whole difference on top.
    pub fn add(self, base: Vec4, difference: Vec4) -> Vec4 {
        match self {
            Self::Rotation => (Quat::from_vec4(base) * Quat::from_vec4(difference)).into(),
            _ => base + difference,
        }
    }

    /// What must be [added](Self::add) to `base` to give `value`.
    pub fn subtract(self, value: Vec4, base: Vec4) -> Vec4 {
        match self {
            Self::Rotation => (Quat::from_vec4(base).conjugate() * Quat::from_vec4(value)).into(),
            _ => value - base,
        }
    }

    /// A joint's value where no track drives it.
    pub fn rest(self, joint: &RawJoint) -> Vec4 {
        self.settle(match self {
            Self::Translation => joint.translation.extend(0.0),
            Self::Rotation => joint.rotation.into(),
            Self::Scale => joint.scale.extend(0.0),
        })
    }

    /// As the values of a track.
    pub fn values(self, values: impl Iterator<Item = Vec4>) -> RawValues {
        match self {
            Self::Translation => RawValues::Translation(values.map(Vec4::truncate).collect()),
            Self::Rotation => RawValues::Rotation(values.map(Quat::from_vec4).collect()),
            Self::Scale => RawValues::Scale(values.map(Vec4::truncate).collect()),
        }
    }

    /// A length, or for rotations a little less than the angle between them.
    pub fn distance(self, a: Vec4, b: Vec4) -> f32 {
        match self {
            Self::Rotation => 2.0 * a.distance(self.beside(a, b)),
            _ => a.distance(b),
        }
    }

    /// `value`, or for a rotation whichever of its two signs is nearer to `other`.
    pub fn beside(self, other: Vec4, value: Vec4) -> Vec4 {
        if self == Self::Rotation && other.dot(value) < 0.0 { -value } else { value }
    }

    /// A rotation made unit; a zero one means no rotation.
    pub fn settle(self, value: Vec4) -> Vec4 {
        if self == Self::Rotation { value.normalize_or(Quat::IDENTITY.into()) } else { value }
    }
}

/// A joint's transform to its parent, from its values in the order of [`Property::ALL`].
pub(super) fn compose([translation, rotation, scale]: [Vec4; 3]) -> Affine3A {
    Affine3A::from_scale_rotation_translation(
        scale.truncate(),
        Quat::from_vec4(rotation),
        translation.truncate(),
    )
}

pub(super) struct Curve<'a> {
    pub property: Property,
    /// Not empty.
    pub times: &'a [f32],
    interpolation: Interpolation,
    values: Vec<Vec4>,
}

impl<'a> Curve<'a> {
    /// `None` for a track without keys, and for morph weights, which have tracks of carriers.
    pub fn new(track: &'a RawTrack) -> Option<Self> {
        let (property, values) = match &track.values {
            RawValues::Translation(values) => {
                (Property::Translation, values.iter().map(|value| value.extend(0.0)).collect())
            }
            RawValues::Rotation(values) => {
                (Property::Rotation, values.iter().map(|value| Vec4::from(*value)).collect())
            }
            RawValues::Scale(values) => {
                (Property::Scale, values.iter().map(|value| value.extend(0.0)).collect())
            }
            RawValues::Weights(_) => return None,
        };
        (!track.times.is_empty()).then_some(Self {
            property,
            times: &track.times,
            interpolation: track.interpolation,
            values,
        })
    }

    /// Whether interpolating its keys as the kernels do would stray from it.
    pub fn bends(&self) -> bool {
        match self.interpolation {
            Interpolation::Step => false,
            Interpolation::Linear => self.property == Property::Rotation,
            Interpolation::CubicSpline => true,
        }
    }

    pub fn is_spline(&self) -> bool {
        self.interpolation == Interpolation::CubicSpline
    }

    /// The value at `time`; at a jump, the later one.
    pub fn at(&self, time: f32) -> Vec4 {
        self.within(self.times.partition_point(|key| *key <= time), time)
    }

    /// The value that the curve tends to as it nears `time` from before.
    pub fn just_before(&self, time: f32) -> Vec4 {
        self.within(self.times.partition_point(|key| *key < time), time)
    }

    /// Whether [`at`](Self::at) and [`just_before`](Self::just_before) differ, as they can only at a key.
    pub fn jumps_at(&self, time: f32) -> bool {
        let next = self.times.partition_point(|key| *key < time);
        self.times.get(next) == Some(&time) && self.within(next, time) != self.at(time)
    }

    /// Values that outline all that the curve covers: the keys, and points on a spline between them.
    pub fn outline(&self) -> impl Iterator<Item = Vec4> {
        let spline = if self.is_spline() { self.times } else { &[] };
        let between = spline.windows(2).zip(1..).flat_map(move |(pair, next)| {
            (1..8).map(move |step| self.within(next, pair[0] + (pair[1] - pair[0]) * step as f32 / 8.0))
        });
        (0..self.times.len()).map(|key| self.key(key)).chain(between)
    }

    fn key(&self, key: usize) -> Vec4 {
        self.property.settle(self.values[if self.is_spline() { key * 3 + 1 } else { key }])
    }

    /// Evaluates the stretch that ends at key `next`.
    fn within(&self, next: usize, time: f32) -> Vec4 {
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return self.key(key);
        }
        let span = f64::from(self.times[next]) - f64::from(self.times[key]);
        let u = (f64::from(time) - f64::from(self.times[key])) / span;
        if u <= 0.0 || u >= 1.0 {
            return self.key(if u <= 0.0 { key } else { next });
        }
        let value = if self.is_spline() {
            let [from, out, into, to] = [1, 2, 3, 4].map(|index| self.values[key * 3 + index].as_dvec4());
            let rise = u * u * (3.0 - 2.0 * u);
            from * (1.0 - rise) + to * rise + (out * (1.0 - u) - into * u) * (span * u * (1.0 - u))
        } else {
            let from = self.key(key).as_dvec4();
            let to = self.key(next).as_dvec4();
            match self.property {
                Property::Rotation => DVec4::from(DQuat::from_vec4(from).slerp(DQuat::from_vec4(to), u)),
                _ => from.lerp(to, u),
            }
        };
        self.property.settle(value.as_vec4())
    }
}
