//! Fixed routes for agents: each keeps to its own lane or ring at the speed of all the others there.

use throng::Transform;
use throng::glam::Quat;
use throng::hecs::World;

/// Walks along Z, and comes in at one end on leaving the other.
pub(super) struct Lane {
    /// In metres a second, towards +Z.
    pub velocity: f32,
    pub half_length: f32,
}

/// Walks around the origin.
pub(super) struct Ring {
    /// In radians a second.
    pub turning: f32,
    pub angle: f32,
    /// Where it is at an angle of zero.
    pub start: Transform,
}

pub(super) fn advance(world: &mut World, seconds: f32) {
    throng::internal::profile::zone!("move");
    for (transform, lane) in world.query_mut::<(&mut Transform, &Lane)>() {
        let z = transform.position.z + lane.velocity * seconds;
        transform.position.z =
            if z.abs() > lane.half_length { z - 2.0 * lane.half_length.copysign(z) } else { z };
    }
    for (transform, ring) in world.query_mut::<(&mut Transform, &mut Ring)>() {
        ring.angle = (ring.angle + ring.turning * seconds) % std::f32::consts::TAU;
        let turn = Quat::from_rotation_y(ring.angle);
        *transform = Transform {
            position: turn * ring.start.position,
            rotation: turn * ring.start.rotation,
            ..ring.start
        };
    }
}
