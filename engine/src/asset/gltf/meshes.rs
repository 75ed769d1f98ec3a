//! Primitives: their vertices, influences and triangles.

use glam::{Vec2, Vec3, Vec4};
use gltf::json::accessor::Type;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};

use super::accessor::{self, Component};
use super::buffers::Buffers;
use super::draco::Draco;
use super::images::Images;
use super::instances;
use super::json::lookup;
use super::maps;
use super::materials::{self, Material};
use crate::Result;
use crate::asset::import::limits::MIN_CHARGE;
use crate::asset::import::report::{Warnings, invalid, within};
use crate::asset::{RawImage, RawMesh, RawMorph};
use crate::base::error::ensure;

/// Returns a mesh for each primitive of each `shown` node, and the images that they use.
pub fn read(
    buffers: &Buffers,
    shown: &[bool],
    warnings: &mut Warnings,
) -> Result<(Vec<RawMesh>, Vec<RawImage>)> {
    let root = buffers.root;
    let materials = root.materials.iter().map(materials::read).collect();
    let mut reader = Reader { buffers, materials, images: Images::new(buffers), warnings };

    let mut meshes = Vec::new();
    for (joint, node) in root.nodes.iter().enumerate().filter(|&(joint, _)| shown[joint]) {
        let Some(index) = node.mesh else { continue };
        let mesh = lookup(&root.meshes, index, "mesh").map_err(within("node", joint))?;
        let mut instances = instances::read(buffers, node).map_err(within("node", joint))?;
        if node.skin.is_some() && instances.take().is_some() {
            reader.warnings.add(format_args!(
                "node {joint}: its instances are left out, since only its skin places its mesh"
            ));
        }
        for (primitive, source) in mesh.primitives.iter().enumerate() {
            let place = format!("mesh {index}, primitive {primitive}");
            let mesh = reader
                .primitive(source, node.skin.map(|skin| skin.value()), &place)
                .map_err(|cause| invalid(format_args!("{place}: {cause}")))?;
            let Some(mut mesh) = mesh else { continue };
            if let Some(instances) = &instances {
                mesh = instances::repeat(&mesh, instances, buffers.budget).map_err(within("node", joint))?;
            }
            meshes.push(RawMesh { joint, primitive, ..mesh });
        }
    }
    maps::decode_maps(&mut meshes, &mut reader.images, reader.warnings);
    Ok((meshes, reader.images.into_decoded()))
}

struct Reader<'a> {
    buffers: &'a Buffers<'a>,
    materials: Vec<Material>,
    images: Images<'a>,
    warnings: &'a mut Warnings,
}

impl Reader<'_> {
    fn primitive(&mut self, source: &Primitive, skin: Option<usize>, place: &str) -> Result<Option<RawMesh>> {
        let buffers = self.buffers;
        buffers.budget.spend(1, size_of::<RawMesh>())?;
        buffers.budget.spend(source.attributes.len() as u64, MIN_CHARGE as usize)?;
        if find(source, Semantic::Positions).is_none() {
            self.warnings.add(format_args!("{place} has no positions, and is left out"));
            return Ok(None);
        }
        let mut vertices = Vertices { buffers, source, draco: Draco::of(buffers, source)?, count: 0 };
        let positions = vertices.attribute(Semantic::Positions, Vec3::from_array)?;
        vertices.count = positions.len();
        let mut mesh = RawMesh { positions, ..RawMesh::default() };
        (mesh.colors, mesh.opacities) = vertices.colors()?;
        mesh.normals = vertices.attribute(Semantic::Normals, Vec3::from_array)?;
        mesh.flat = mesh.normals.is_empty();
        if skin.is_some() {
            mesh.influences = vertices.influences()?;
            mesh.skin = skin.filter(|_| !mesh.influences.is_empty());
        }
        for target in source.targets.iter().flatten() {
            buffers.budget.spend(1, size_of::<RawMorph>())?;
            let offsets = |index: Option<_>| {
                index.map_or(Ok(Vec::new()), |index| accessor::read(buffers, index, Vec3::from_array))
            };
            mesh.morphs
                .push(RawMorph { positions: offsets(target.positions)?, normals: offsets(target.normals)? });
        }
        match vertices.triangles()? {
            Some(indices) => mesh.indices = indices,
            None => self.warnings.add(format_args!("{place} is points or lines, which are not drawn")),
        }
        self.dress(&mut mesh, &vertices, place)?;
        Ok(Some(mesh))
    }

    /// Sets the material and what its images need of the vertices.
    fn dress(&mut self, mesh: &mut RawMesh, vertices: &Vertices, place: &str) -> Result<()> {
        let root = self.buffers.root;
        let mut material = materials::read(&Default::default());
        if let Some(index) = vertices.source.material {
            mesh.material_name = lookup(&root.materials, index, "material")?.name.clone().unwrap_or_default();
            material = self.materials[index.value()];
        }
        let read_uvs = |set| vertices.attribute(Semantic::TexCoords(set), Vec2::from_array);
        maps::dress(mesh, (root, &material), read_uvs, &mut self.images, (self.warnings, place))?;
        // The specification has tangents ignored where there are no normals.
        if mesh.material.normal_map.is_some() && !mesh.flat {
            mesh.tangents = vertices.attribute(Semantic::Tangents, Vec4::from_array)?;
        }
        Ok(())
    }
}

fn find(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Valid(semantic)).copied()
}

/// A primitive's attributes and triangles.
struct Vertices<'a> {
    buffers: &'a Buffers<'a>,
    source: &'a Primitive,
    draco: Option<Draco<'a>>,
    /// Of its positions, once they are read.
    count: usize,
}

impl Vertices<'_> {
    /// One value a vertex, or none if the primitive lacks the attribute.
    fn attribute<C: Component, const N: usize, T>(
        &self,
        semantic: Semantic,
        convert: impl Fn([C; N]) -> T,
    ) -> Result<Vec<T>> {
        let Some(index) = find(self.source, semantic.clone()) else { return Ok(Vec::new()) };
        let name = semantic.to_string();
        let values = match self.draco.as_ref().filter(|draco| draco.has(&name)) {
            Some(draco) => draco.read(
                &name,
                lookup(&self.buffers.root.accessors, index, "accessor")?.normalized,
                convert,
            )?,
            None => accessor::read(self.buffers, index, convert)?,
        };
        let found = values.len();
        let count = self.count;
        ensure!(
            semantic == Semantic::Positions || found == count,
            "{name} has {found} values for {count} vertices"
        );
        Ok(values)
    }

    /// The colours, and their opacities if they have any.
    fn colors(&self) -> Result<(Vec<Vec3>, Vec<f32>)> {
        let accessor =
            find(self.source, Semantic::Colors(0)).and_then(|i| self.buffers.root.accessors.get(i.value()));
        if accessor.is_some_and(|accessor| accessor.type_ == Valid(Type::Vec4)) {
            let colors = self.attribute(Semantic::Colors(0), |[r, g, b, a]| (Vec3::new(r, g, b), a))?;
            Ok(colors.into_iter().unzip())
        } else {
            Ok((self.attribute(Semantic::Colors(0), Vec3::from_array)?, Vec::new()))
        }
    }

    /// Every set of joints and weights, interleaved vertex by vertex.
    fn influences(&self) -> Result<Vec<(u32, f32)>> {
        let mut sets = Vec::new();
        for semantic in self.source.attributes.keys() {
            let Valid(Semantic::Weights(set)) = *semantic else { continue };
            ensure!(find(self.source, Semantic::Joints(set)).is_some(), "WEIGHTS_{set} has no JOINTS_{set}");
            let joints: Vec<[u32; 4]> = self.attribute(Semantic::Joints(set), |joints| joints)?;
            let weights: Vec<[f32; 4]> = self.attribute(Semantic::Weights(set), |weights| weights)?;
            sets.push((joints, weights));
        }
        let mut influences = Vec::with_capacity(self.count * sets.len() * 4);
        for vertex in 0..self.count {
            for (joints, weights) in &sets {
                influences.extend(joints[vertex].into_iter().zip(weights[vertex]));
            }
        }
        Ok(influences)
    }

    /// A triangle list, or `None` for points and lines.
    fn triangles(&self) -> Result<Option<Vec<u32>>> {
        let Valid(mode) = self.source.mode else { return Err(invalid("its mode is unknown")) };
        if !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
            return Ok(None);
        }
        if let Some(draco) = &self.draco {
            return Ok(Some(draco.triangles()));
        }
        let mut order = match self.source.indices {
            Some(index) => accessor::read(self.buffers, index, |[vertex]: [u32; 1]| vertex)?,
            None => {
                self.buffers.budget.spend(self.count as u64, size_of::<u32>())?;
                (0..self.count as u32).collect()
            }
        };
        if mode == Mode::Triangles {
            // As graphics APIs do, ignore vertices that do not complete a triangle.
            order.truncate(order.len() / 3 * 3);
            return Ok(Some(order));
        }
        self.buffers.budget.spend(order.len() as u64, size_of::<[u32; 3]>())?;
        let triangles = order.array_windows().enumerate().flat_map(|(i, &[a, b, c])| match mode {
            Mode::TriangleFan => [b, c, order[0]],
            _ if i % 2 == 1 => [a, c, b],
            _ => [a, b, c],
        });
        Ok(Some(triangles.collect()))
    }
}
