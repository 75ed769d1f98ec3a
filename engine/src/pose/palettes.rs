//! The skinning matrices of a crowd, in one allocation.

use bytemuck::Pod;

use crate::character::{MatrixBlock, SkinMatrix};
use crate::math::stream;
use crate::{Character, Error, Result};

/// The skinning matrices of many agents of one character, agent by agent.
#[derive(Clone, Debug)]
pub struct Palettes {
    pub(crate) blocks: Vec<MatrixBlock>,
    /// Blocks an agent. Never zero.
    pub(crate) stride: usize,
    matrices: usize,
}

impl Palettes {
    /// Room for `agents` agents, at any level of detail.
    pub fn new(character: &Character, agents: usize) -> Result<Self> {
        let mut palettes = Self {
            blocks: Vec::new(),
            stride: character.baked().palette_stride(),
            matrices: character.matrix_count(),
        };
        palettes.resize(agents)?;
        Ok(palettes)
    }

    pub(crate) fn resize(&mut self, agents: usize) -> Result<()> {
        resize(&mut self.blocks, agents, self.stride)
    }

    /// How many agents there is room for.
    pub fn agents(&self) -> usize {
        self.blocks.len() / self.stride
    }

    /// The matrices of one agent.
    pub fn agent(&self, agent: usize) -> &[SkinMatrix] {
        &self.padded(agent)[..self.matrices]
    }

    #[inline]
    pub(crate) fn padded(&self, agent: usize) -> &[SkinMatrix] {
        bytemuck::cast_slice(&self.blocks[agent * self.stride..][..self.stride])
    }

    /// All of the memory, padding included.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.blocks)
    }
}

/// Makes `blocks` hold `stride` for each of `agents`, with an error where `Vec` would abort.
pub(crate) fn resize<T: Pod>(blocks: &mut Vec<T>, agents: usize, stride: usize) -> Result<()> {
    let len = agents.saturating_mul(stride);
    let capacity = blocks.capacity();
    blocks
        .try_reserve(len.saturating_sub(blocks.len()))
        .map_err(|_| Error::Invalid(format!("{agents} agents do not fit in memory")))?;
    if blocks.capacity() != capacity {
        stream::prefer_huge_pages(blocks.spare_capacity_mut());
    }
    blocks.resize(len, T::zeroed());
    Ok(())
}
