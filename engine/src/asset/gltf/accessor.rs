//! The one reader of accessors: any component type and stride, normalised, sparse or without a view.

use gltf::json::accessor::sparse::Sparse;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType, Type};
use gltf::json::buffer::View;
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};

use super::buffers::{Buffers, slice};
use super::json::lookup;
use crate::Result;
use crate::asset::import::limits::MAX_UNBACKED_ELEMENTS;
use crate::asset::import::report::{invalid, within};
use crate::base::error::ensure;

/// What components are read as: `f32` for measures, `u32` for indices.
pub trait Component: Copy + Default {
    /// Whether components stored as `kind` can be read as this type.
    fn accepts(kind: ComponentType) -> bool;
    /// Reads the component that `bytes` starts with.
    fn decode(bytes: &[u8], kind: ComponentType, normalized: bool) -> Self;
}

impl Component for u32 {
    fn accepts(kind: ComponentType) -> bool {
        matches!(kind, ComponentType::U8 | ComponentType::U16 | ComponentType::U32)
    }

    fn decode(bytes: &[u8], kind: ComponentType, _: bool) -> Self {
        match kind {
            ComponentType::I8 | ComponentType::U8 => bytes[0].into(),
            ComponentType::I16 | ComponentType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            ComponentType::U32 | ComponentType::F32 => {
                u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])
            }
        }
    }
}

impl Component for f32 {
    fn accepts(_: ComponentType) -> bool {
        true
    }

    fn decode(bytes: &[u8], kind: ComponentType, normalized: bool) -> Self {
        let bits = u32::decode(bytes, kind, false);
        let (value, largest) = match kind {
            ComponentType::F32 => return f32::from_bits(bits),
            ComponentType::I8 => (f32::from(bits as i8), f32::from(i8::MAX)),
            ComponentType::I16 => (f32::from(bits as i16), f32::from(i16::MAX)),
            ComponentType::U8 => (bits as f32, f32::from(u8::MAX)),
            ComponentType::U16 => (bits as f32, f32::from(u16::MAX)),
            ComponentType::U32 => (bits as f32, u32::MAX as f32),
        };
        if normalized { (value / largest).max(-1.0) } else { value }
    }
}

/// Reads an accessor whose elements have `N` components, and converts each with `convert`.
pub fn read<C: Component, const N: usize, T>(
    buffers: &Buffers,
    index: Index<Accessor>,
    convert: impl Fn([C; N]) -> T,
) -> Result<Vec<T>> {
    let accessor = lookup(&buffers.root.accessors, index, "accessor")?;
    read_elements(buffers, accessor, convert).map_err(within("accessor", index.value()))
}

fn read_elements<C: Component, const N: usize, T>(
    buffers: &Buffers,
    accessor: &Accessor,
    convert: impl Fn([C; N]) -> T,
) -> Result<Vec<T>> {
    let (Valid(shape), Valid(GenericComponentType(kind))) = (accessor.type_, accessor.component_type) else {
        return Err(invalid("its type or component type is unknown"));
    };
    // A 2x2 matrix has four components too, but pads its columns.
    ensure!(shape.multiplicity() == N && shape != Type::Mat2, "it is {shape:?}, but needs {N} components");
    ensure!(C::accepts(kind), "its components are {kind:?}, but must be unsigned integers");
    let count = accessor.count.0;
    let size = kind.size();
    let decode = |bytes: &[u8]| {
        convert(std::array::from_fn(|i| C::decode(&bytes[i * size..], kind, accessor.normalized)))
    };

    let mut values: Vec<T> = if let Some(view) = accessor.buffer_view {
        let stored = elements(buffers, view, accessor.byte_offset.unwrap_or_default().0, count, N * size)?;
        buffers.budget.spend(count, size_of::<T>())?;
        stored.map(decode).collect()
    } else {
        ensure!(
            count <= MAX_UNBACKED_ELEMENTS,
            "it claims {count} elements without a buffer view; the limit is {MAX_UNBACKED_ELEMENTS}"
        );
        buffers.budget.spend(count, size_of::<T>())?;
        (0..count).map(|_| convert([C::default(); N])).collect()
    };
    if let Some(sparse) = &accessor.sparse {
        substitute(buffers, sparse, N * size, decode, &mut values)?;
    }
    Ok(values)
}

/// Overwrites the values that a sparse accessor lists. Each is stored in `size` bytes.
fn substitute<T>(
    buffers: &Buffers,
    sparse: &Sparse,
    size: usize,
    decode: impl Fn(&[u8]) -> T,
    values: &mut [T],
) -> Result<()> {
    let count = sparse.count.0;
    let total = values.len();
    ensure!(count <= total as u64, "it has {count} sparse values for {total} elements");
    let Valid(IndexComponentType(kind)) = sparse.indices.component_type else {
        return Err(invalid("its sparse indices are not unsigned integers"));
    };
    let indices =
        elements(buffers, sparse.indices.buffer_view, sparse.indices.byte_offset.0, count, kind.size())?;
    let stored = elements(buffers, sparse.values.buffer_view, sparse.values.byte_offset.0, count, size)?;
    for (index, bytes) in indices.zip(stored) {
        let index = u32::decode(index, kind, false) as usize;
        ensure!(index < total, "its sparse index {index} is beyond its {total} elements");
        values[index] = decode(bytes);
    }
    Ok(())
}

/// Exactly `count` slices of at least `size` bytes, each starting at an element.
fn elements<'a>(
    buffers: &'a Buffers,
    view: Index<View>,
    offset: u64,
    count: u64,
    size: usize,
) -> Result<std::slice::Chunks<'a, u8>> {
    let (bytes, stride) = buffers.view(view)?;
    let stride = stride.unwrap_or(size);
    ensure!(stride >= size, "its stride of {stride} bytes is less than its elements' {size}");
    // The last element need not be followed by padding.
    let length =
        count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride as u64).saturating_add(size as u64));
    Ok(slice(bytes, offset, length).map_err(within("buffer view", view.value()))?.chunks(stride))
}
