//! A standing clip for a character that has only gaits.

use throng::asset::{Interpolation, RawClip, RawTrack, RawValues};
use throng::glam::{Quat, Vec3, Vec4};

/// The mean of a gait's keys, in which the swings of the legs and arms cancel.
pub(crate) fn mean_of(gait: &RawClip) -> RawClip {
    let mut clip = RawClip::default();
    clip.name = "Stand".into();
    clip.tracks.extend(gait.tracks.iter().filter_map(|track| {
        let splined = usize::from(track.interpolation == Interpolation::CubicSpline);
        let keys = |len: usize| (splined..len).step_by(1 + 2 * splined);
        let mean = |values: &[Vec3]| {
            keys(values.len()).map(|key| values[key]).sum::<Vec3>() / track.times.len() as f32
        };
        let values = match &track.values {
            RawValues::Translation(values) => RawValues::Translation(vec![mean(values)]),
            RawValues::Scale(values) => RawValues::Scale(vec![mean(values)]),
            RawValues::Rotation(values) => {
                let add = |sum: Vec4, next: Vec4| sum + next * sum.dot(next).signum();
                let sum = keys(values.len()).map(|key| Vec4::from(values[key])).reduce(add)?;
                RawValues::Rotation(vec![Quat::from_vec4(sum.try_normalize()?)])
            }
            _ => return None,
        };
        (!track.times.is_empty()).then(|| RawTrack::new(track.joint, vec![0.0], values))
    }));
    clip
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_swing_cancels_whatever_the_signs_of_its_keys() {
        let swing = vec![Quat::from_rotation_x(0.7), -Quat::from_rotation_x(-0.3)];
        let mut gait = RawClip::default();
        gait.tracks.push(RawTrack::new(3, vec![0.0, 1.0], RawValues::Rotation(swing)));
        let still = mean_of(&gait);
        let RawValues::Rotation(values) = &still.tracks[0].values else { panic!("no rotation") };
        assert!(still.duration() == 0.0);
        assert!(values[0].abs_diff_eq(Quat::from_rotation_x(0.2), 1e-6));
    }
}
