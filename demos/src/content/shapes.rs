//! Plain shapes for scenery and for things to hold. Lengths are in metres.

use std::f32::consts::{PI, TAU};

use throng::asset::{BakeOptions, RawCharacter, RawJoint, RawMesh, RawSkin};
use throng::glam::{Affine3A, BVec3, Quat, Vec2, Vec3, vec2};

const STONE: Vec3 = Vec3::new(0.55, 0.5, 0.44);

/// Triangles over `rows` rows of `columns` vertices, each row a closed ring.
pub fn rings(rows: u32, columns: u32) -> Vec<u32> {
    let at = |row: u32, column: u32| row * columns + column % columns;
    let quad = |r, c| [at(r, c), at(r, c + 1), at(r + 1, c + 1), at(r, c), at(r + 1, c + 1), at(r + 1, c)];
    (0..rows - 1).flat_map(|row| (0..columns).flat_map(move |column| quad(row, column))).collect()
}

/// Turns an outline of radii and heights, from the bottom up, about y. A point given twice makes a sharp edge.
pub fn lathe(outline: &[Vec2], sides: u32, color: Vec3) -> RawMesh {
    let mut mesh = RawMesh::default();
    for (row, point) in outline.iter().enumerate() {
        let along = outline[(row + 1).min(outline.len() - 1)] - outline[row.saturating_sub(1)];
        for side in 0..sides {
            let turn = Quat::from_rotation_y(TAU * side as f32 / sides as f32);
            mesh.positions.push(turn * Vec3::new(0.0, point.y, point.x));
            mesh.normals.push(turn * Vec3::new(0.0, -along.x, along.y).normalize_or(Vec3::Y));
        }
    }
    mesh.indices = rings(outline.len() as u32, sides);
    mesh.material.color = color.extend(1.0);
    mesh
}

fn polished(mut mesh: RawMesh, metallic: f32, roughness: f32) -> RawMesh {
    mesh.material.metallic = metallic;
    mesh.material.roughness = roughness;
    mesh
}

/// Each point twice, but the first and last.
pub fn sharp(outline: &[Vec2]) -> Vec<Vec2> {
    outline.windows(2).flatten().copied().collect()
}

/// Meshes that move as one.
pub fn rigid(meshes: impl IntoIterator<Item = RawMesh>) -> RawCharacter {
    let mut raw = RawCharacter::default();
    raw.joints.push(RawJoint::new("shape", None, Vec3::ZERO));
    raw.meshes.extend(meshes);
    raw
}

/// A white ball of radius one around the origin, with faint stripes that show it spin.
pub fn ball() -> RawCharacter {
    let outline = (0..=16).map(|ring| Vec2::from_angle(PI * (ring as f32 / 16.0 - 0.5)));
    let mut mesh = lathe(&Vec::from_iter(outline), 32, Vec3::ONE);
    mesh.colors
        .extend((0..mesh.positions.len()).map(|vertex| Vec3::splat(if vertex % 8 < 4 { 1.0 } else { 0.8 })));
    rigid([mesh])
}

/// A white cylinder that stands on the origin.
pub fn cylinder(radius: f32, height: f32) -> RawCharacter {
    rigid([lathe(
        &sharp(&[Vec2::ZERO, vec2(radius, 0.0), vec2(radius, height), vec2(0.0, height)]),
        32,
        Vec3::ONE,
    )])
}

/// Stone boxes, each between its lowest and its highest corner. They have no bottoms.
pub fn blocks(boxes: impl IntoIterator<Item = [Vec3; 2]>) -> RawCharacter {
    const SIDES: [[u32; 4]; 5] = [[2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5], [0, 2, 3, 1], [4, 5, 7, 6]];
    let mut mesh = RawMesh::default();
    for [low, high] in boxes {
        let first = mesh.positions.len() as u32;
        let is_high = |corner: u32| BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        mesh.positions.extend((0..8).map(|corner| Vec3::select(is_high(corner), high, low)));
        mesh.indices
            .extend(SIDES.iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).map(|corner| first + corner));
    }
    mesh.material.color = STONE.extend(1.0);
    mesh.flat = true;
    rigid([mesh])
}

/// A white square of side one that lies around the origin.
pub fn floor_tile() -> RawCharacter {
    let mut raw = blocks([[Vec3::new(-0.5, 0.0, -0.5), Vec3::new(0.5, 0.0, 0.5)]]);
    raw.meshes[0].indices.truncate(6);
    raw.meshes[0].material.color = Vec3::ONE.extend(1.0);
    raw
}

/// The options that bake a model without its clips.
pub fn still(levels_of_detail: bool) -> BakeOptions {
    let mut options = BakeOptions::default();
    options.clips = Some(Vec::new());
    options.levels_of_detail = levels_of_detail;
    options
}

/// A still model from a file, turned so that its up is +Y.
pub fn load_upright(file: &std::path::Path) -> throng::Result<RawCharacter> {
    let mut raw = RawCharacter::load(file)?;
    let upright = std::mem::take(&mut raw.upright);
    for root in raw.joints.iter_mut().filter(|joint| joint.parent.is_none()) {
        root.translation = upright * root.translation;
        root.rotation = upright * root.rotation;
    }
    Ok(raw)
}

/// A sword that points up from the middle of its grip.
pub fn sword() -> RawCharacter {
    let flattened = |outline: &[Vec2], sides, color, depth: f32| {
        let mut mesh = lathe(&sharp(outline), sides, color);
        mesh.positions.iter_mut().for_each(|position| position.x *= depth);
        mesh.normals.iter_mut().for_each(|normal| *normal = normal.with_x(normal.x / depth).normalize());
        mesh
    };
    let steel = Vec3::new(0.75, 0.8, 0.86);
    let brass = Vec3::new(0.8, 0.55, 0.12);
    let leather = Vec3::new(0.16, 0.07, 0.03);
    rigid([
        flattened(&[vec2(0.0, -0.12), vec2(0.03, -0.09), vec2(0.0, -0.06)], 12, brass, 1.0),
        flattened(&[vec2(0.015, -0.08), vec2(0.015, 0.07)], 12, leather, 1.0),
        flattened(&[vec2(0.0, 0.06), vec2(0.12, 0.07), vec2(0.12, 0.09), vec2(0.0, 0.1)], 12, brass, 0.2),
        polished(
            flattened(&[vec2(0.038, 0.09), vec2(0.032, 0.8), vec2(0.0, 0.92)], 4, steel, 0.25),
            1.0,
            0.35,
        ),
    ])
}

/// A round pool with a stone rim, and a spout in its middle.
pub fn basin(radius: f32) -> RawCharacter {
    let stone = Vec3::new(0.55, 0.5, 0.44);
    let inner = radius - 0.35;
    let rim = [vec2(radius, 0.0), vec2(radius - 0.04, 0.42), vec2(inner, 0.42), vec2(inner, 0.0)];
    let spout = [vec2(0.7, 0.0), vec2(0.45, 0.3), vec2(0.35, 0.3), vec2(0.35, 0.0)];
    rigid([
        lathe(&sharp(&rim), 64, stone),
        lathe(&sharp(&spout), 24, stone),
        polished(lathe(&[vec2(inner, 0.02), vec2(0.0, 0.02)], 64, Vec3::new(0.05, 0.2, 0.35)), 0.0, 0.15),
    ])
}

/// Of the coals of a [`brazier`].
pub const BRAZIER_HEIGHT: f32 = 1.9;

/// An iron bowl on a pillar.
pub fn brazier() -> RawCharacter {
    let top = BRAZIER_HEIGHT;
    let pillar = [vec2(0.45, 0.0), vec2(0.45, 0.2), vec2(0.22, 0.3), vec2(0.17, top - 0.3)];
    let bowl = [vec2(0.0, top - 0.32), vec2(0.35, top - 0.25), vec2(0.58, top + 0.05), vec2(0.0, top)];
    rigid([
        lathe(&sharp(&pillar), 12, Vec3::new(0.55, 0.5, 0.44)),
        lathe(&sharp(&bowl), 20, Vec3::splat(0.06)),
    ])
}

/// A torch that points up from its grip.
pub fn torch() -> RawCharacter {
    let stick = [vec2(0.0, -0.14), vec2(0.014, -0.14), vec2(0.02, 0.4)];
    let head = [vec2(0.02, 0.38), vec2(0.045, 0.5), vec2(0.0, 0.52)];
    let mut embers = lathe(&sharp(&head), 8, Vec3::splat(0.05));
    embers.material.emission = Vec3::new(3.0, 0.8, 0.1);
    rigid([lathe(&sharp(&stick), 8, Vec3::new(0.3, 0.16, 0.07)), embers])
}

/// A tapering arm that stands on the origin, with joints called "0" at its foot to `bones` at its tip.
pub fn tentacle(bones: usize, length: f32) -> RawCharacter {
    const SIDES: usize = 16;
    let rings = bones * 4;
    let bone = length / bones as f32;
    let radius =
        |ring: usize| if ring == rings { 0.0 } else { length * (0.06 - 0.05 * ring as f32 / rings as f32) };
    let outline = (0..=rings).map(|ring| vec2(radius(ring), ring as f32 * bone / 4.0));
    let mut mesh = lathe(&Vec::from_iter(outline), SIDES as u32, Vec3::ONE);
    for ring in (0..mesh.positions.len()).map(|vertex| vertex / SIDES) {
        let along = (ring as f32 / 4.0 - 0.5).max(0.0);
        mesh.influences.extend([(along as u32, 1.0 - along.fract()), (along as u32 + 1, along.fract())]);
        mesh.colors.push(Vec3::splat(if ring % 4 == 0 { 0.55 } else { 1.0 }));
    }
    mesh.skin = Some(0);

    let mut raw = RawCharacter::default();
    let mut skin = RawSkin::default();
    for joint in 0..=bones {
        raw.joints.push(RawJoint::new(
            joint.to_string(),
            joint.checked_sub(1),
            Vec3::Y * bone * joint.min(1) as f32,
        ));
        skin.joints.push(joint);
        skin.inverse_binds.push(Affine3A::from_translation(Vec3::NEG_Y * bone * joint as f32));
    }
    raw.skins = vec![skin];
    raw.meshes = vec![mesh];
    raw
}

/// The ground out to `radius`, at the heights that `height` gives, paler where it is high.
pub fn terrain(radius: f32, height: impl Fn(Vec3) -> f32) -> RawCharacter {
    let outline = (0..=72).map(|ring| vec2(radius * (1.0 - ring as f32 / 72.0), 0.0));
    let mut mesh = lathe(&Vec::from_iter(outline), 192, Vec3::ONE);
    mesh.normals.clear();
    for position in &mut mesh.positions {
        position.y = height(*position);
        mesh.colors.push(
            Vec3::new(0.13, 0.24, 0.07).lerp(Vec3::new(0.42, 0.4, 0.16), (position.y * 1.6).clamp(0.0, 1.0)),
        );
    }
    rigid([mesh])
}
