//! Primitives compressed with Draco, which holds their vertices and triangles in place of accessors.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointIndex};
use gltf::json::Index;
use gltf::json::accessor::ComponentType;
use gltf::json::mesh::Primitive;
use serde_json::Value;

use super::accessor::Component;
use super::buffers::Buffers;
use super::json::whole_number;
use crate::Result;
use crate::asset::import::limits::{Budget, DRACO_TRIANGLE_BYTES};
use crate::asset::import::report::{excerpt, invalid};
use crate::base::error::ensure;

pub const EXTENSION: &str = "KHR_draco_mesh_compression";

pub struct Draco<'a> {
    mesh: Mesh,
    /// For each attribute's name, its id in `mesh`.
    ids: &'a Value,
    budget: &'a Budget,
}

impl<'a> Draco<'a> {
    /// Returns `None` for a primitive that is not compressed.
    pub fn of(buffers: &'a Buffers, primitive: &'a Primitive) -> Result<Option<Self>> {
        let fields = primitive.extensions.as_ref().and_then(|extensions| extensions.others.get(EXTENSION));
        let Some(fields) = fields else { return Ok(None) };
        let view =
            whole_number(&fields["bufferView"]).ok_or_else(|| invalid("its Draco data has no view"))?;
        let bytes = buffers.view(Index::new(view))?.0;
        let budget = buffers.budget;
        budget.spend(bytes.len() as u64, 1)?;

        // A few bytes can truly hold millions of equal vertices, so only the budget bounds the counts.
        let limits = DecodeLimits::default()
            .with_max_faces(budget.left() / DRACO_TRIANGLE_BYTES as u64)
            .with_max_decoded_bytes(budget.left() / 4);
        let mut mesh = Mesh::new();
        MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh).map_err(
            |error| {
                invalid(format_args!("its Draco data cannot be decoded: {}", excerpt(&error.to_string())))
            },
        )?;
        budget.spend(mesh.num_faces() as u64, DRACO_TRIANGLE_BYTES)?;
        for attribute in (0..mesh.num_attributes()).map(|id| mesh.attribute(id)) {
            budget.spend(attribute.buffer().data_size() as u64, 1)?;
        }
        Ok(Some(Self { mesh, ids: &fields["attributes"], budget }))
    }

    /// Whether the attribute is here. One that is not is in its accessor, as usual.
    pub fn has(&self, name: &str) -> bool {
        !self.ids[name].is_null()
    }

    /// The first `N` components of an attribute, for each vertex.
    pub fn read<C: Component, const N: usize, T>(
        &self,
        name: &str,
        normalized: bool,
        convert: impl Fn([C; N]) -> T,
    ) -> Result<Vec<T>> {
        let lacking = || invalid(format_args!("its Draco data lacks values of {name}"));
        let attribute = whole_number(&self.ids[name]).and_then(|id| self.mesh.attribute_by_unique_id(id));
        let attribute = attribute.ok_or_else(lacking)?;
        let kind = match attribute.data_type() {
            DataType::Int8 => ComponentType::I8,
            DataType::Uint8 => ComponentType::U8,
            DataType::Int16 => ComponentType::I16,
            DataType::Uint16 => ComponentType::U16,
            DataType::Uint32 => ComponentType::U32,
            DataType::Float32 => ComponentType::F32,
            other => return Err(invalid(format_args!("its Draco {name} is {other:?}, which glTF lacks"))),
        };
        let components = usize::from(attribute.num_components());
        let size = kind.size();
        ensure!(components >= N, "its Draco {name} has {components} components, but needs {N}");
        ensure!(C::accepts(kind), "its Draco {name} is {kind:?}, but must be unsigned integers");
        self.budget.spend(self.mesh.num_points() as u64, size_of::<T>())?;

        let element = |point: usize| {
            let index = attribute.mapped_index(PointIndex(point as u32)).0 as usize;
            let start = index.checked_mul(usize::try_from(attribute.byte_stride()).ok()?)?;
            let bytes = attribute.buffer().data().get(start..)?.get(..N * size)?;
            Some(convert(std::array::from_fn(|i| C::decode(&bytes[i * size..], kind, normalized))))
        };
        (0..self.mesh.num_points()).map(element).collect::<Option<_>>().ok_or_else(lacking)
    }

    /// A list, even where the primitive was a strip.
    pub fn triangles(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }
}
