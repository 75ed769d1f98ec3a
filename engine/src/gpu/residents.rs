//! Runs the residents' kernels on the state of one table, which stays on the device.

use std::hash::Hasher;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Binding::{Read, Texture, Uniform, Write};
use super::crowd::layers::check_edits_fit;
use super::crowd::{AgentSource, LayerBuffers, PlaceBuffers};
use super::growth::refitted;
use super::moves::{MoveKernels, Records};
use super::work::{TableBuffer, Work};
use super::{Context, Kernel};
use crate::animation::planes::Words;
use crate::base::slots::Move;
use crate::character::layers::LayerRecord;
use crate::navigation::HeightMap;
use crate::pose::edit::Edit;
use crate::profile::Stage;
use crate::resident::command::MOST_PLANES;
use crate::resident::cue::MOST_CUE_NAMES;
use crate::resident::table::{Needs, ResidentTable, TableStep};
use crate::{Layers, Result};

const RESIDENT_THREADS: usize = 64;

/// A block has at most as many residents as a chunk has agents.
const LARGEST_BLOCK: usize = 1 << 20;

/// A resident's layers take at most as many bytes as so many planes.
const LAYER_PLANES: usize = ((1 + Layers::MAX) * size_of::<LayerRecord>()).div_ceil(size_of::<Words>());

/// Documented field by field in `state.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct BlockStep {
    pub first: u32,
    pub used: u32,
    pub capacity: u32,
    pub seconds: f32,
    pub decides: u32,
    pub origin: u32,
    pub event_capacity: u32,
    pub first_report: u32,
    pub cue_codes: [f32; MOST_CUE_NAMES],
    pub cue_seed: u32,
    pub padding: [u32; 3],
}

#[derive(Clone)]
pub(crate) struct ResidentKernels {
    apply: Kernel,
    control: Kernel,
    report: Kernel,
    moves: MoveKernels,
    /// Stand in for the bodies and the list of events, where there are none.
    unused: [wgpu::Buffer; 2],
}

impl ResidentKernels {
    pub fn new(context: &Context) -> Self {
        let apply = [Uniform, Read, Write, Read, Write];
        let control = [Uniform, Read, Write, Write, Write, Write, Write, Write, Write, Uniform, Texture];
        let report = [Uniform, Read, Write, Read, Read, Read, Write];
        Self {
            apply: Kernel::new(context, throng_shaders::RESIDENT_APPLY, "apply", &apply, &[]),
            control: Kernel::new(context, throng_shaders::RESIDENT_CONTROL, "control", &control, &[]),
            report: Kernel::new(context, throng_shaders::RESIDENT_REPORT, "report", &report, &[]),
            moves: MoveKernels::new(context),
            unused: [(); 2].map(|()| context.storage("unused", 0)),
        }
    }
}

/// What the kernels of every table share in a frame.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a> {
    pub context: &'a Context,
    pub kernels: &'a ResidentKernels,
    pub bodies: Option<&'a wgpu::Buffer>,
    pub events: Option<&'a wgpu::Buffer>,
}

impl Shared<'_> {
    fn bodies(&self) -> &wgpu::Buffer {
        self.bodies.unwrap_or(&self.kernels.unused[0])
    }
}

/// A stretch of slots whose buffers each fit one binding.
#[derive(Clone)]
struct Block {
    capacity: usize,
    planes: usize,
    /// The most layers that one of its residents can have.
    depth: usize,
    state: wgpu::Buffer,
    /// The control kernel writes these two anew in every step.
    places: PlaceBuffers,
    layers: LayerBuffers,
}

impl Block {
    fn new(context: &Context, capacity: usize, planes: usize, depth: usize, edits: &wgpu::Buffer) -> Self {
        let layers = context.storage("residents' layers", (1 + depth) * capacity * size_of::<LayerRecord>());
        Self {
            capacity,
            planes,
            depth,
            state: context.storage("residents", planes * capacity * size_of::<Words>()),
            places: PlaceBuffers::new(context, capacity),
            layers: LayerBuffers { layers, edits: edits.clone(), plane: capacity, general: false },
        }
    }

    /// Copies the slots from `first` on to the start of `other`.
    fn copy_state_to(&self, first: usize, other: &Self, work: &mut Work) {
        let bytes = self.capacity.saturating_sub(first).min(other.capacity) * size_of::<Words>();
        for plane in 0..self.planes.min(other.planes) {
            let start = (plane * self.capacity + first) * size_of::<Words>();
            work.copy(
                &self.state,
                start..start + bytes,
                &other.state,
                plane * other.capacity * size_of::<Words>(),
            );
        }
    }
}

/// The most slots of a block whose residents have so many planes. It halves as those grow, so a new block always
/// lies within an old one.
fn block_slots(context: &Context, planes: usize) -> usize {
    let fewest =
        (context.binding_bytes() as usize / (MOST_PLANES * size_of::<Words>())).clamp(1, LARGEST_BLOCK);
    let room = MOST_PLANES / planes.max(LAYER_PLANES).next_power_of_two();
    fewest * room.min(1 << (LARGEST_BLOCK / fewest).ilog2())
}

/// The device's twin of a [`ResidentTable`]. Clones share the buffers.
#[derive(Clone)]
pub(crate) struct GpuResidents {
    program: TableBuffer,
    edits: wgpu::Buffer,
    edit_capacity: usize,
    /// The slots of every block but the last.
    block_slots: usize,
    blocks: Vec<Block>,
}

impl GpuResidents {
    pub fn new(context: &Context) -> Self {
        Self {
            program: TableBuffer::new(context),
            edits: context.storage("residents' goals", 0),
            edit_capacity: 0,
            block_slots: block_slots(context, 0),
            blocks: Vec::new(),
        }
    }

    /// Fits the buffers to the `needs` of the steps that follow, and keeps the state.
    pub fn reserve(
        &mut self,
        context: &Context,
        work: &mut Work,
        table: &ResidentTable,
        needs: Needs,
    ) -> Result<()> {
        self.program.update(context, "entries of clips and state machines", &table.program)?;
        let most_edits = check_edits_fit(context, needs.edits)?;
        if let Some(capacity) = refitted(self.edit_capacity, needs.edits, most_edits) {
            let edits = context.storage("residents' goals", capacity * size_of::<Edit>());
            work.copy(&self.edits, 0..capacity.min(self.edit_capacity) * size_of::<Edit>(), &edits, 0);
            self.edits = edits;
            self.edit_capacity = capacity;
        }

        let depth = if needs.animators { Layers::MAX } else { 2 };
        let old_blocks = std::mem::take(&mut self.blocks);
        let old_slots = self.block_slots;
        self.block_slots = old_slots.min(block_slots(context, needs.planes));
        for first in (0..needs.slots).step_by(self.block_slots) {
            let slots = self.block_slots.min(needs.slots - first);
            let old = old_blocks.get(first / old_slots);
            let capacity = match old.filter(|_| self.block_slots == old_slots) {
                Some(old) => refitted(old.capacity, slots, self.block_slots).unwrap_or(old.capacity),
                None => slots,
            };
            let suits =
                |old: &&Block| old.capacity == capacity && old.planes >= needs.planes && old.depth >= depth;
            let mut block = old.filter(suits).cloned().unwrap_or_else(|| {
                let new = Block::new(context, capacity, needs.planes, depth, &self.edits);
                old.iter().for_each(|old| old.copy_state_to(first % old_slots, &new, work));
                new
            });
            let layers = &mut block.layers;
            layers.edits = self.edits.clone();
            layers.general = needs.animators || needs.edits > 0;
            self.blocks.push(block);
        }
        Ok(())
    }

    /// Each block that has some of the first `slots`, with those.
    fn blocks(&self, slots: usize) -> impl Iterator<Item = (&Block, Range<usize>)> {
        let firsts = (0..slots).step_by(self.block_slots);
        self.blocks
            .iter()
            .zip(firsts)
            .map(move |(block, first)| (block, first..slots.min(first + self.block_slots)))
    }

    fn list_moves(&self, shared: Shared<'_>, work: &mut Work, moves: &[Move]) {
        let blocks_of = |moved: &Move| [moved.from, moved.to].map(|slot| slot as usize / self.block_slots);
        for moves in moves.chunk_by(|a, b| blocks_of(a) == blocks_of(b)) {
            let indices = blocks_of(&moves[0]);
            let [from, to] = indices.map(|index| {
                let block = &self.blocks[index];
                Records {
                    buffer: &block.state,
                    first: index * self.block_slots,
                    slot_stride: 1,
                    part_stride: block.capacity,
                }
            });
            shared.kernels.moves.list(shared.context, work, moves, self.blocks[indices[0]].planes, from, to);
        }
    }

    /// Lists a step: its moves, its commands, and then its controllers. `like` has all that is the same for every block.
    pub fn step(
        &self,
        shared: Shared<'_>,
        work: &mut Work,
        step: &TableStep,
        like: BlockStep,
        heights: Option<&HeightMap>,
    ) {
        let Shared { context, kernels, .. } = shared;
        self.list_moves(shared, work, &step.moves);
        let mut commands = &step.commands[..];
        for (block, slots) in self.blocks(step.needs.slots) {
            let uniform = context.step_buffer("block step", &[block_step(block, &slots, slots.len(), like)]);
            let own;
            (own, commands) =
                commands.split_at(commands.partition_point(|command| command.slot() < slots.end));
            for piece in context.command_pieces(own) {
                let list = context.step_buffer("commands", piece);
                let buffers = [&uniform, &self.program.buffer, &block.state, &list, &self.edits];
                let bound = kernels.apply.bind(context, &buffers);
                work.dispatch(
                    Stage::Animate,
                    "control",
                    &kernels.apply,
                    &bound,
                    piece.len().div_ceil(RESIDENT_THREADS),
                );
            }
            let buffers = [
                &uniform,
                &self.program.buffer,
                &block.state,
                shared.bodies(),
                &block.places.places,
                &block.places.looks,
                &block.layers.layers,
                &self.edits,
                shared.events.unwrap_or(&kernels.unused[1]),
            ];
            let bound = kernels.control.bind_with_heights(context, &buffers, heights);
            work.dispatch(
                Stage::Animate,
                "control",
                &kernels.control,
                &bound,
                slots.len().div_ceil(RESIDENT_THREADS),
            );
        }
    }

    /// Lists writing a record for each of the rising `watched` slots, from index `first` of `out` on.
    pub fn report(
        &self,
        shared: Shared<'_>,
        work: &mut Work,
        watched: &[u32],
        out: &wgpu::Buffer,
        first: usize,
    ) {
        let Shared { context, kernels, .. } = shared;
        for (block, slots) in self.blocks(watched.last().map_or(0, |last| *last as usize + 1)) {
            let [start, end] =
                [slots.start, slots.end].map(|end| watched.partition_point(|slot| (*slot as usize) < end));
            if start == end {
                continue;
            }
            let like = BlockStep { first_report: (first + start) as u32, ..Default::default() };
            let uniform = context.step_buffer("block step", &[block_step(block, &slots, end - start, like)]);
            let list = context.step_buffer("watched", &watched[start..end]);
            let buffers = [
                &uniform,
                &self.program.buffer,
                &block.state,
                shared.bodies(),
                &block.layers.layers,
                &list,
                out,
            ];
            let bound = kernels.report.bind(context, &buffers);
            work.dispatch(
                Stage::Steer,
                "report",
                &kernels.report,
                &bound,
                (end - start).div_ceil(RESIDENT_THREADS),
            );
        }
    }

    /// Where the block that has `slot` ends. A chunk lies within one block.
    pub fn block_end(&self, slot: usize) -> usize {
        (slot + 1).next_multiple_of(self.block_slots)
    }

    /// The buffers for a chunk that starts at `slot`.
    pub fn source(&self, slot: usize) -> Option<AgentSource<'_>> {
        let block = self.blocks.get(slot / self.block_slots)?;
        Some(AgentSource { places: &block.places, layers: &block.layers, first: slot % self.block_slots })
    }

    /// Waits for the submitted work, and hashes all the state.
    pub fn hash(&self, context: &Context, hasher: &mut impl Hasher) -> Result<()> {
        self.blocks.iter().try_for_each(|block| {
            let bytes = block.planes * block.capacity * size_of::<Words>();
            context.read_pieces(&block.state, bytes, size_of::<Words>(), |_, piece| hasher.write(piece))
        })
    }

    /// Waits for the submitted work. Then it hands `take` each of the first `slots`, and a way to read its planes.
    pub fn read(
        &self,
        context: &Context,
        slots: usize,
        mut take: impl FnMut(usize, &dyn Fn(usize) -> Words),
    ) -> Result<()> {
        for (block, slots) in self.blocks(slots) {
            let bytes = block.planes * block.capacity * size_of::<Words>();
            let words: Vec<Words> = context.read(&block.state, 0..bytes as u64)?;
            for (index, slot) in slots.take(block.capacity).enumerate() {
                take(slot, &|plane| words[plane * block.capacity + index]);
            }
        }
        Ok(())
    }
}

fn block_step(block: &Block, slots: &Range<usize>, used: usize, like: BlockStep) -> BlockStep {
    BlockStep { first: slots.start as u32, used: used as u32, capacity: block.capacity as u32, ..like }
}

#[cfg(test)]
mod tests {
    use throng_shaders::RESIDENT_CONTROL;

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(
            RESIDENT_CONTROL,
            BlockStep {
                first,
                used,
                capacity,
                seconds,
                decides,
                origin,
                event_capacity,
                first_report,
                cue_codes,
                cue_seed
            }
        );
        assert_eq!(wgsl_constant(RESIDENT_CONTROL, "RESIDENT_THREADS") as usize, RESIDENT_THREADS);
        assert_eq!(
            wgsl_constant(RESIDENT_CONTROL, "MOST_CUES") as usize,
            crate::steering::chase::MOST_STRIKES
        );
    }
}
