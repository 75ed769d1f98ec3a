//! A figure of five boxes that walks on the spot, so that the examples need no file.

use throng::asset::{RawCharacter, RawClip, RawJoint, RawMesh, RawTrack, RawValues};
use throng::glam::{Quat, Vec3, Vec4};

/// It is 1.7 m tall and faces +Z. Its joints are the body, two legs and two arms.
pub fn walker() -> RawCharacter {
    let mut raw = RawCharacter::default();
    raw.joints.push(RawJoint::new("body", None, Vec3::Y * 1.7));
    raw.meshes.push(hanging_box(0, Vec3::new(0.4, 0.9, 0.25)));
    let mut walk = RawClip::default();
    walk.name = "Walk".into();
    for (name, x, y, swing) in [
        ("left leg", 0.11, -0.9, 0.5),
        ("right leg", -0.11, -0.9, -0.5),
        ("left arm", 0.29, -0.2, -0.4),
        ("right arm", -0.29, -0.2, 0.4),
    ] {
        let joint = raw.joints.len();
        raw.joints.push(RawJoint::new(name, Some(0), Vec3::new(x, y, 0.0)));
        raw.meshes.push(hanging_box(joint, Vec3::new(0.16, 0.8, 0.16)));
        let keys = RawValues::Rotation([swing, -swing, swing].map(Quat::from_rotation_x).into());
        walk.tracks.push(RawTrack::new(joint, vec![0.0, 0.5, 1.0], keys));
    }
    raw.clips.push(walk);
    raw
}

/// A red box whose top is at the joint.
fn hanging_box(joint: usize, size: Vec3) -> RawMesh {
    let mut mesh = RawMesh::default();
    mesh.joint = joint;
    mesh.material.color = Vec4::new(0.8, 0.05, 0.03, 1.0);
    for normal in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z] {
        let across = Vec3::new(normal.y, normal.z, normal.x);
        let up = normal.cross(across);
        mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| mesh.positions.len() as u32 + corner));
        for corner in [across + up, up - across, -across - up, across - up] {
            mesh.positions.push((normal + corner - Vec3::Y) * size / 2.0);
            mesh.normals.push(normal);
        }
    }
    mesh
}
