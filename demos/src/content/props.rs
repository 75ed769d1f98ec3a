//! Simple shapes that show one technique each. They stand on the origin and loop one clip.

use std::f32::consts::{PI, TAU};

use throng::asset::{RawCharacter, RawClip, RawJoint, RawMesh, RawMorph, RawSkin, RawTrack, RawValues};
use throng::glam::{Affine3A, Quat, Vec2, Vec3};

use super::shapes::rings;

/// A limb's length in metres, and its joint's height.
const LENGTH: f32 = 2.0;
const ELBOW: f32 = LENGTH / 2.0;

/// What a limb's upper half does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LimbMotion {
    /// A cylinder bends by up to 120 degrees.
    Bending,
    /// A square bar twists by up to 170 degrees.
    Twisting,
}

/// One clip that eases through `keys` values in `seconds`.
fn looping(joint: usize, seconds: f32, keys: usize, values: RawValues) -> RawClip {
    let mut clip = RawClip::default();
    clip.name = "Loop".into();
    clip.tracks.push(RawTrack::new(
        joint,
        (0..keys).map(|key| seconds * key as f32 / (keys - 1) as f32).collect(),
        values,
    ));
    clip
}

/// Two joints in a striped sleeve. If `hard`, each vertex follows one joint only. It starts at its extreme.
pub fn limb(limb: LimbMotion, hard: bool) -> RawCharacter {
    const ROWS: u32 = 41;
    const COLUMNS: u32 = 48;
    const KEYS: usize = 49;
    let mut mesh = RawMesh::default();
    // The first and last rings close the ends, and their neighbours are doubled to keep the rims sharp.
    for row in 0..ROWS + 4 {
        let height = LENGTH * (row.clamp(2, ROWS + 1) - 2) as f32 / (ROWS - 1) as f32;
        let along = ((height - ELBOW) / 0.8 + 0.5).clamp(0.0, 1.0);
        let upper = if hard { along.round() } else { along * along * (3.0 - 2.0 * along) };
        for column in 0..COLUMNS {
            let round = Vec2::from_angle(column as f32 * TAU / COLUMNS as f32);
            let section = if limb == LimbMotion::Twisting {
                round / round.abs().powf(8.0).element_sum().powf(0.125)
            } else {
                round
            };
            let radius = if row == 0 || row == ROWS + 3 { 0.0 } else { 0.22 };
            mesh.positions.push(Vec3::new(section.y * radius, height, section.x * radius));
            mesh.colors.push(Vec3::splat(if (column + 6) / 12 % 2 == 0 { 1.0 } else { 0.4 }));
            mesh.influences.extend([(0, 1.0 - upper), (1, upper)]);
        }
    }
    mesh.skin = Some(0);
    mesh.indices = rings(ROWS + 4, COLUMNS);

    let mut raw = RawCharacter::default();
    raw.joints =
        vec![RawJoint::new("lower", None, Vec3::ZERO), RawJoint::new("upper", Some(0), Vec3::Y * ELBOW)];
    let mut skin = RawSkin::default();
    skin.joints = vec![0, 1];
    skin.inverse_binds = vec![Affine3A::IDENTITY, Affine3A::from_translation(Vec3::NEG_Y * ELBOW)];
    let extreme =
        if limb == LimbMotion::Twisting { Vec3::Y * 170.0 } else { Vec3::NEG_Z * 120.0 } * PI / 180.0;
    let turns = (0..KEYS).map(|key| {
        Quat::from_scaled_axis(extreme * (0.5 + 0.5 * (TAU * key as f32 / (KEYS - 1) as f32).cos()))
    });
    raw.clips.push(looping(1, 5.0, KEYS, RawValues::Rotation(turns.collect())));
    raw.skins = vec![skin];
    raw.meshes = vec![mesh];
    raw
}

/// A ball a metre across that becomes a cube, a star, a vase and an octahedron in turn. Two of its
/// four morph targets have weight at a time.
pub fn shapeshifter() -> RawCharacter {
    const ROWS: u32 = 48;
    const COLUMNS: u32 = 72;
    const STEPS: usize = 12;
    fn p_norm(direction: Vec3, power: f32) -> f32 {
        direction.abs().powf(power).element_sum().powf(power.recip())
    }
    // Each is the distance to the surface in a direction.
    let shapes: [fn(Vec3) -> f32; 4] = [
        |to| 0.42 / p_norm(to, 12.0),
        |to| 0.3 + 0.4 * to.abs().max_element().powi(14),
        |to| 0.45 + 0.12 * (to.y * 7.0).cos() * (1.0 - to.y * to.y),
        |to| 0.65 / p_norm(to, 1.08),
    ];
    let direction = |row: u32, column: u32| {
        Quat::from_rotation_y(TAU * column as f32 / COLUMNS as f32)
            * Quat::from_rotation_x(-PI * row as f32 / (ROWS - 1) as f32)
            * Vec3::NEG_Y
    };
    let directions: Vec<Vec3> =
        (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| direction(row, column))).collect();

    let mut mesh = RawMesh::default();
    mesh.positions = directions.iter().map(|to| to * 0.5).collect();
    mesh.indices = rings(ROWS, COLUMNS);
    for shape in shapes {
        let point = |to: Vec3| to.normalize() * shape(to.normalize());
        let normal = |to: Vec3| {
            let (u, v) = to.any_orthonormal_pair();
            (point(to + u * 0.02) - point(to - u * 0.02))
                .cross(point(to + v * 0.02) - point(to - v * 0.02))
                .normalize()
        };
        let mut morph = RawMorph::default();
        (morph.positions, morph.normals) =
            directions.iter().map(|&to| (point(to) - to * 0.5, normal(to) - to)).unzip();
        mesh.morphs.push(morph);
    }
    mesh.normals = directions;

    let keys = shapes.len() * STEPS + 1;
    let weights = (0..keys).flat_map(|key| {
        let from = key / STEPS % 4;
        let share = 0.5 - 0.5 * (PI * (key % STEPS) as f32 / STEPS as f32).cos();
        (0..4).map(move |target| [1.0 - share, share, 0.0, 0.0][(target + 4 - from) % 4])
    });
    let mut raw = RawCharacter::default();
    raw.joints.push(RawJoint::new("shape", None, Vec3::Y * 0.75));
    raw.clips.push(looping(0, 8.0, keys, RawValues::Weights(weights.collect())));
    raw.meshes.push(mesh);
    raw
}

#[cfg(test)]
mod tests {
    use throng::internal::{Cpu, Palettes, Skinned, pose, skin};
    use throng::{Layers, Skinning};

    use super::*;

    #[test]
    fn the_twisted_bar_keeps_its_radius_under_dual_quaternions_and_collapses_under_linear_blending() {
        let raw = limb(LimbMotion::Twisting, false);
        let linear = raw.bake(&Default::default()).unwrap();
        for cpu in [Cpu::Scalar, Cpu::Simd(Default::default())] {
            let [lbs, dqs] = [Skinning::LinearBlend, Skinning::DualQuaternion].map(|skinning| {
                let bar = linear.with_skinning(skinning);
                let mut palettes = Palettes::new(&bar, 1).unwrap();
                let mut skinned = Skinned::new(&bar, 1).unwrap();
                pose(cpu, &bar, &[Layers::default()], &mut palettes).unwrap();
                skin(cpu, &palettes, &mut skinned).unwrap();
                let radius = |point: Vec3| point.with_y(0.0).length();
                let pairs = raw.meshes[0].positions.iter().zip(skinned.vertices(0, 0));
                let middle = pairs.filter(|(rest, _)| rest.y == ELBOW);
                middle.map(|(rest, (twisted, _))| radius(twisted) / radius(*rest)).reduce(f32::min).unwrap()
            });
            println!("{cpu:?}: the middle keeps {dqs} of its radius under dqs, and {lbs} under lbs");
            assert!(dqs >= 0.98);
            assert!((lbs - 85_f32.to_radians().cos()).abs() < 1e-3);
        }
    }
}
