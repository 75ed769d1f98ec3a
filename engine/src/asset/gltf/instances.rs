//! `EXT_mesh_gpu_instancing`: a node's mesh at several places, which become one mesh.

use glam::{Affine3A, Mat3A, Quat, Vec3};
use gltf::json::{Index, Node};

use super::accessor;
use super::buffers::Buffers;
use super::json::whole_number;
use crate::Result;
use crate::asset::import::limits::Budget;
use crate::asset::import::report::invalid;
use crate::asset::{RawMesh, RawMorph};
use crate::base::error::ensure;

pub const EXTENSION: &str = "EXT_mesh_gpu_instancing";

/// Each instance's transform to its node. `None` if the node has no instances.
pub fn read(buffers: &Buffers, node: &Node) -> Result<Option<Vec<Affine3A>>> {
    let Some(fields) = node.extensions.as_ref().and_then(|all| all.others.get(EXTENSION)) else {
        return Ok(None);
    };
    let find = |name: &str| {
        let index = |value| {
            whole_number(value).ok_or_else(|| invalid(format_args!("its instances' {name} is no index")))
        };
        fields["attributes"].get(name).map(|value| index(value).map(Index::new)).transpose()
    };
    let vectors =
        |name| find(name)?.map(|index| accessor::read(buffers, index, Vec3::from_array)).transpose();
    let translations = vectors("TRANSLATION")?;
    let scales = vectors("SCALE")?;
    let unit = |rotation| Quat::from_vec4(glam::Vec4::from_array(rotation).normalize_or(glam::Vec4::W));
    let rotations = find("ROTATION")?.map(|index| accessor::read(buffers, index, unit)).transpose()?;

    let counts = [
        translations.as_ref().map(Vec::len),
        rotations.as_ref().map(Vec::len),
        scales.as_ref().map(Vec::len),
    ];
    let Some(count) = counts.into_iter().flatten().next() else { return Ok(None) };
    ensure!(
        counts.iter().flatten().all(|other| *other == count),
        "its instances' attributes differ in length"
    );
    buffers.budget.spend(count as u64, size_of::<Affine3A>())?;
    let transform = |instance: usize| {
        Affine3A::from_scale_rotation_translation(
            scales.as_ref().map_or(Vec3::ONE, |scales| scales[instance]),
            rotations.as_ref().map_or(Quat::IDENTITY, |rotations| rotations[instance]),
            translations.as_ref().map_or(Vec3::ZERO, |translations| translations[instance]),
        )
    };
    Ok(Some((0..count).map(transform).collect()))
}

/// A mesh without a skin, once for each instance. The vertices are in the order of the instances.
pub fn repeat(mesh: &RawMesh, instances: &[Affine3A], budget: &Budget) -> Result<RawMesh> {
    let offsets = mesh.morphs.iter().map(|morph| 1 + morph.positions.len() + morph.normals.len());
    // A vertex has at most six vectors' worth of attributes.
    let vectors = 1 + 6 * mesh.positions.len() + mesh.indices.len() / 3 + offsets.sum::<usize>();
    budget.spend(instances.len() as u64, vectors * size_of::<Vec3>())?;

    let each = |vectors: &[Vec3], transform: fn(&Affine3A, Vec3) -> Vec3| -> Vec<Vec3> {
        instances
            .iter()
            .flat_map(|instance| vectors.iter().map(move |vector| transform(instance, *vector)))
            .collect()
    };
    let morph = |morph: &RawMorph| RawMorph {
        positions: each(&morph.positions, Affine3A::transform_vector3),
        normals: each(&morph.normals, transform_normal),
    };
    let indices = instances.iter().enumerate().flat_map(|(nth, instance)| {
        let first = (nth * mesh.positions.len()) as u32;
        let mirrored = instance.matrix3.determinant() < 0.0;
        let triangles = mesh.indices.as_chunks::<3>().0.iter();
        let corners = triangles.flat_map(move |&[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] });
        corners.map(move |index| index.saturating_add(first))
    });
    let tangents = instances.iter().flat_map(|instance| {
        let handedness = instance.matrix3.determinant().signum();
        mesh.tangents
            .iter()
            .map(move |tangent| instance.transform_vector3(tangent.truncate()).extend(tangent.w * handedness))
    });
    Ok(RawMesh {
        positions: each(&mesh.positions, Affine3A::transform_point3),
        normals: each(&mesh.normals, transform_normal),
        uvs: mesh.uvs.repeat(instances.len()),
        second_uvs: mesh.second_uvs.repeat(instances.len()),
        tangents: tangents.collect(),
        colors: mesh.colors.repeat(instances.len()),
        opacities: mesh.opacities.repeat(instances.len()),
        indices: indices.collect(),
        morphs: mesh.morphs.iter().map(morph).collect(),
        flat: mesh.flat,
        material: mesh.material,
        ..RawMesh::default()
    })
}

/// An even scale leaves its length alone, so a morph target's offsets stay in proportion to unit normals.
fn transform_normal(instance: &Affine3A, normal: Vec3) -> Vec3 {
    let size = instance.matrix3.determinant().abs().cbrt();
    Mat3A::inverse_or_zero(&instance.matrix3).transpose() * normal * size
}
