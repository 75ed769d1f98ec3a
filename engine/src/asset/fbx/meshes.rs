//! Polygons as triangles, with a primitive for each material of each node.

use std::collections::HashMap;

use glam::{Vec2, Vec3};
use ufbx::SkinningMethod::{BlendedDqLinear, DualQuaternion};
use ufbx::{Mesh, MeshPart, Node, SkinDeformer};

use super::materials::{self, Material};
use super::textures::Textures;
use super::{convert, nodes, shapes, skins};
use crate::Result;
use crate::asset::bake::check::MAX_TRIANGLES;
use crate::asset::import::limits::Budget;
use crate::asset::import::report::{Warnings, excerpt, invalid};
use crate::asset::{RawMesh, RawSkin};
use crate::base::error::ensure;
use crate::math::color::srgb_to_linear;

pub fn read<'a>(
    shown: &[(&'a Node, &'a Mesh)],
    textures: &mut Textures<'a>,
    budget: &Budget,
    warnings: &mut Warnings,
) -> Result<(Vec<RawMesh>, Vec<RawSkin>)> {
    let triangles: usize = shown.iter().map(|(_, mesh)| mesh.num_triangles).sum();
    ensure!(triangles <= MAX_TRIANGLES, "{triangles} triangles are more than the limit of {MAX_TRIANGLES}");
    let mut meshes = Vec::new();
    let mut skins = Vec::new();
    for &(node, mesh) in shown {
        let name = excerpt(&nodes::authored(node).element.name);
        warn_of_deformers(&name, mesh, warnings);
        let deformer = mesh.skin_deformers.into_iter().find(|deformer| !deformer.clusters.is_empty());
        if let Some(deformer) = deformer {
            skins.push(skins::skin(node, deformer, budget)?);
        }
        for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
            let index = part.index as usize;
            // Each node that shows a mesh may give it other materials.
            let source = node.materials.get(index).or(mesh.materials.get(index));
            let material = materials::read(source.map(AsRef::as_ref), mesh, textures, warnings)?;
            let mut raw = primitive(mesh, part, &material, deformer, budget)
                .map_err(|cause| invalid(format_args!("{name}: {cause}")))?;
            raw.material_name = source.map_or_else(String::new, |source| source.element.name.to_string());
            let skin = deformer.map(|_| skins.len() - 1);
            meshes.push(RawMesh { joint: node.element.typed_id as usize, primitive: index, skin, ..raw });
        }
    }
    Ok((meshes, skins))
}

fn warn_of_deformers(name: &str, mesh: &Mesh, warnings: &mut Warnings) {
    let skins = || mesh.skin_deformers.into_iter().filter(|deformer| !deformer.clusters.is_empty());
    if skins().count() > 1 {
        warnings.add(format_args!("{name} has several skins, of which only the first is used"));
    }
    if skins().any(|skin| matches!(skin.skinning_method, DualQuaternion | BlendedDqLinear)) {
        warnings.add(format_args!("{name} was made for dual-quaternion skinning, which is not the default"));
    }
    if !mesh.cache_deformers.is_empty() {
        warnings.add(format_args!("{name} has a geometry cache, which is not played"));
    }
}

/// What a polygon's corner has of its own. Corners at one control point that agree in it are one vertex.
struct Corner {
    normal: Vec3,
    uv: Vec2,
    color: Vec3,
}

impl Corner {
    fn bits(&self) -> [u32; 8] {
        let Self { normal, uv, color } = self;
        [normal.x, normal.y, normal.z, uv.x, uv.y, color.x, color.y, color.z].map(f32::to_bits)
    }
}

fn primitive(
    mesh: &Mesh,
    part: &MeshPart,
    material: &Material<'_>,
    deformer: Option<&SkinDeformer>,
    budget: &Budget,
) -> Result<RawMesh> {
    budget.spend(1, size_of::<RawMesh>())?;
    budget.spend(part.num_triangles as u64, size_of::<[u32; 3]>())?;
    let normals = Some(&mesh.vertex_normal).filter(|normals| normals.exists);
    // Beside a texture, vertex colours are mostly masks for a game's own shader.
    let colors = Some(&mesh.vertex_color).filter(|colors| colors.exists && !material.textured);
    let mut raw = RawMesh { material: material.raw, ..RawMesh::default() };
    let mut control_points = Vec::new();
    let mut vertices = HashMap::new();
    let mut corners = Vec::new();
    for &face in &part.face_indices {
        let triangles = ufbx::triangulate_face_vec(&mut corners, mesh, mesh.faces[face as usize]);
        for index in corners.iter().take(3 * triangles as usize).map(|index| *index as usize) {
            let point = mesh.vertex_indices[index];
            let corner = Corner {
                normal: normals.map_or(Vec3::ZERO, |normals| convert::vector(normals[index])),
                uv: material.uv(index).unwrap_or_default(),
                color: colors.map_or(Vec3::ONE, |colors| linear_color(colors[index])),
            };
            let next = control_points.len() as u32;
            let vertex = *vertices.entry((point, corner.bits())).or_insert(next);
            raw.indices.push(vertex);
            if vertex == next {
                // Its entry in the map is as large as the vertex itself.
                budget.spend(2, size_of::<(Vec3, Corner)>())?;
                control_points.push(point);
                raw.positions.push(convert::vector(mesh.vertex_position[index]));
                raw.normals.extend(normals.map(|_| corner.normal));
                raw.uvs.extend(material.uvs.map(|_| corner.uv));
                raw.colors.extend(colors.map(|_| corner.color));
            }
        }
    }
    if let Some(deformer) = deformer {
        raw.influences = skins::influences(deformer, &control_points, budget)?;
    }
    raw.morphs = shapes::targets(mesh, &control_points, budget)?;
    Ok(raw)
}

/// Authoring tools write vertex colours in sRGB.
fn linear_color(color: ufbx::Vec4) -> Vec3 {
    let bytes = [color.x, color.y, color.z, 1.0].map(|value| (value * 255.0).round() as u8);
    srgb_to_linear(bytes).truncate()
}
