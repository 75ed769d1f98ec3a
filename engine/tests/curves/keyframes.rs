//! Keyframes, and the tracks that play them.

use throng::curves::{Easing, Keyframes, Repeat, Tracks};
use throng::glam::{Quat, Vec3};
use throng::hecs::World;
use throng::{Opacity, Simulation, Tint, Transform};

use crate::message;

#[test]
fn keys_hold_ease_step_and_jump() {
    use Easing::{In, Linear, Step};
    let keys = Keyframes::new([
        (1.0, 2.0, In),
        (3.0, 10.0, Step),
        (4.0, 0.0, Linear),
        (5.0, 1.0, In),
        (5.0, 7.0, In),
    ]);
    let times = [0.0, 1.0, 2.0, 3.0, 3.99, 4.0, 4.5, 5.0, 6.0, f32::NAN];
    assert_eq!(
        times.map(|time| keys.as_ref().unwrap().at(time)),
        [2.0, 2.0, 4.0, 10.0, 10.0, 0.0, 0.5, 7.0, 7.0, 2.0]
    );
}

#[test]
fn tracks_set_what_they_have_keys_for_and_nothing_else() {
    let turn = |degrees: f32| Quat::from_rotation_y(degrees.to_radians());
    let mut tracks = Tracks::new(Repeat::Loop);
    tracks.rotation =
        Some(Keyframes::eased(Easing::Linear, [(0.0, turn(170.0)), (4.0, turn(-150.0))]).unwrap());
    tracks.scale = Some(Keyframes::eased(Easing::In, [(0.0, 1.0), (2.0, 5.0)]).unwrap());
    tracks.tint = Some(Keyframes::eased(Easing::Out, [(0.0, Vec3::X), (2.0, Vec3::Z)]).unwrap());
    let mut world = World::new();
    let entity = world.spawn((tracks, Transform::at(Vec3::ONE)));
    Simulation::default().step(&mut world, 9.0).unwrap();

    let transform = *world.get::<&Transform>(entity).unwrap();
    assert_eq!((transform.position, transform.scale), (Vec3::ONE, 2.0));
    assert!(transform.rotation.abs_diff_eq(turn(180.0), 1e-5));
    assert_eq!(*world.get::<&Tint>(entity).unwrap(), Tint(Vec3::new(0.25, 0.0, 0.75)));
    assert!(world.get::<&Opacity>(entity).is_err());
    assert!(!world.get::<&Tracks>(entity).unwrap().finished());
}

#[test]
fn each_misuse_is_named() {
    let keys = |keys: &[(f32, f32)]| message(Keyframes::eased(Easing::Linear, keys.iter().copied()));
    assert_eq!(keys(&[]), "keyframes need at least one key");
    assert_eq!(keys(&[(2.0, 0.0), (1.0, 0.0)]), "key 1 has the time 1, which must be finite and at least 2");
    assert!(keys(&[(0.0, f32::INFINITY)]).starts_with("the value of key 0"));
    assert!(message(Keyframes::eased(Easing::Linear, [(0.0, Quat::IDENTITY * 2.0)])).contains("unit"));
}
