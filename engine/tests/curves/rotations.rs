//! Rotations in their several forms, and stretches.

use std::f32::consts::FRAC_PI_2;

use throng::curves::{
    facing, from_axes, from_euler, nlerp, slerp, stretch_along, stretch_scale, to_axes, to_euler,
};
use throng::glam::{EulerRot, Mat3, Quat, Vec3};

use crate::message;

#[test]
fn slerp_keeps_its_rate_and_nlerp_follows_the_chord() {
    let from = Quat::IDENTITY;
    let to = Quat::from_rotation_z(120_f32.to_radians());
    for to in [to, -to] {
        assert!(slerp(from, to, 0.25).abs_diff_eq(Quat::from_rotation_z(30_f32.to_radians()), 1e-6));
        // A quarter of the chord from (1, 0) to (1/2, √3/2) is (7/8, √3/8).
        assert!(
            nlerp(from, to, 0.25).abs_diff_eq(Quat::from_rotation_z(2.0 * 3_f32.sqrt().atan2(7.0)), 1e-6)
        );
    }
    assert!(slerp(to, -to, 0.5).abs_diff_eq(to, 1e-6));
    assert!(nlerp(to, -to, 0.5).abs_diff_eq(to, 1e-6));
}

#[test]
fn euler_angles_turn_about_the_moving_axes_and_survive_gimbal_lock() {
    // A quarter turn to the left, then nose down.
    let axes = to_axes(from_euler(EulerRot::YXZ, [FRAC_PI_2, FRAC_PI_2, 0.0]));
    assert!(axes.iter().zip([-Vec3::Z, Vec3::X, -Vec3::Y]).all(|(found, axis)| found.distance(axis) < 1e-6));
    for order in [EulerRot::XYZ, EulerRot::ZYX, EulerRot::YXZ, EulerRot::ZXZ] {
        for second in [0.0, 0.4, FRAC_PI_2, -FRAC_PI_2] {
            let rotation = from_euler(order, [0.7, second, -1.9]);
            assert!(from_euler(order, to_euler(order, rotation)).dot(rotation).abs() > 1.0 - 1e-6);
        }
    }
}

#[test]
fn frames_become_rotations_or_say_why_not() {
    let third = from_axes([Vec3::Y * 2.0, Vec3::Z, Vec3::X * 0.1]).unwrap();
    assert!(third.dot(Quat::from_xyzw(0.5, 0.5, 0.5, 0.5)).abs() > 1.0 - 1e-6);
    assert!(message(from_axes([Vec3::X, Vec3::Y, -Vec3::Z])).contains("left-handed"));
    assert!(message(from_axes([Vec3::X, Vec3::ONE, Vec3::Z])).contains("right angles"));
    assert!(message(from_axes([Vec3::X, Vec3::NAN, Vec3::Z])).contains("no direction"));
    for up in [Vec3::ONE, Vec3::ZERO, Vec3::NAN] {
        assert!((facing(Vec3::ONE, up) * Vec3::Z).distance(Vec3::ONE.normalize()) < 1e-6);
    }
}

#[test]
fn squash_and_stretch_keep_the_volume() {
    assert_eq!(stretch_scale(0.25), Vec3::new(2.0, 0.25, 2.0));
    for factor in [-1.0, 0.0, 0.3, 1.0, 7.0] {
        assert!((stretch_scale(factor).element_product() - 1.0).abs() < 1e-5);
    }
    let stretch = stretch_along(Vec3::new(1.0, 1.0, 0.0), 4.0);
    assert!((stretch * Vec3::X).abs_diff_eq(Vec3::new(2.25, 1.75, 0.0), 1e-5));
    assert!((stretch * Vec3::Z).abs_diff_eq(Vec3::Z * 0.5, 1e-6));
    assert_eq!(stretch_along(Vec3::ZERO, 4.0), Mat3::IDENTITY);
}
