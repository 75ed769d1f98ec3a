//! Work for the device that is made ready first and recorded later.
//!
//! All that can fail, such as an allocation, happens while it is listed. So a failure leaves the encoder untouched.

use std::ops::Range;

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::{Context, Groups, Kernel};
use crate::base::shared_table::{Entry, SharedTable};
use crate::profile::Stage;

struct BufferCopy {
    from: wgpu::Buffer,
    bytes: Range<u64>,
    to: wgpu::Buffer,
    offset: u64,
}

struct Dispatch {
    stage: Stage,
    pass: &'static str,
    kernel: Kernel,
    bind_group: wgpu::BindGroup,
    groups: u32,
}

/// Copies, and then dispatches.
#[derive(Default)]
pub(crate) struct Work {
    copies: Vec<BufferCopy>,
    dispatches: Vec<Dispatch>,
}

impl Work {
    /// Lists a copy of some `bytes` to `offset`, ahead of every dispatch.
    pub fn copy(&mut self, from: &wgpu::Buffer, bytes: Range<usize>, to: &wgpu::Buffer, offset: usize) {
        if !bytes.is_empty() {
            let bytes = bytes.start as u64..bytes.end as u64;
            self.copies.push(BufferCopy { from: from.clone(), bytes, to: to.clone(), offset: offset as u64 });
        }
    }

    /// Lists a dispatch. Neighbours with one name share a timed pass.
    pub fn dispatch(
        &mut self,
        stage: Stage,
        pass: &'static str,
        kernel: &Kernel,
        bind_group: &wgpu::BindGroup,
        groups: usize,
    ) {
        let dispatch = Dispatch {
            stage,
            pass,
            kernel: kernel.clone(),
            bind_group: bind_group.clone(),
            groups: groups as u32,
        };
        self.dispatches.push(dispatch);
    }

    /// Puts all the dispatches so far into one pass.
    pub fn merge_passes(&mut self, stage: Stage, pass: &'static str) {
        for dispatch in &mut self.dispatches {
            dispatch.stage = stage;
            dispatch.pass = pass;
        }
    }

    pub fn record(&self, context: &Context, encoder: &mut wgpu::CommandEncoder) {
        for BufferCopy { from, bytes, to, offset } in &self.copies {
            encoder.copy_buffer_to_buffer(from, bytes.start, to, *offset, bytes.end - bytes.start);
        }
        for dispatches in self.dispatches.chunk_by(|a, b| a.pass == b.pass) {
            context.compute_pass(encoder, dispatches[0].stage, dispatches[0].pass, |pass| {
                for Dispatch { kernel, bind_group, groups, .. } in dispatches {
                    kernel.dispatch(context, pass, bind_group, Groups::Count(*groups));
                }
            });
        }
    }
}

impl Context {
    /// A zeroed storage buffer.
    pub(crate) fn storage(&self, label: &str, bytes: usize) -> wgpu::Buffer {
        self.buffer(label, bytes as u64, BufferUsages::STORAGE)
    }

    /// A buffer of one step's own, so that many steps can share a submission. Its bytes count as uploaded.
    pub(crate) fn step_buffer<T: Pod>(&self, label: &str, contents: &[T]) -> wgpu::Buffer {
        let buffer =
            self.buffer(label, size_of_val(contents) as u64, BufferUsages::STORAGE | BufferUsages::UNIFORM);
        self.upload(&buffer, 0, contents);
        buffer
    }

    /// `commands` in pieces that each fit one such buffer.
    pub(crate) fn command_pieces<'a, T>(
        &self,
        commands: &'a [T],
    ) -> impl Iterator<Item = &'a [T]> + use<'a, T> {
        commands.chunks(self.most::<T>().min((16 << 20) / size_of::<T>()))
    }
}

/// A [`SharedTable`] on the device.
#[derive(Clone)]
pub(crate) struct TableBuffer {
    pub buffer: wgpu::Buffer,
    compactions: u64,
    uploaded: usize,
}

impl TableBuffer {
    pub fn new(context: &Context) -> Self {
        Self { buffer: context.storage("shared table", 0), compactions: 0, uploaded: 0 }
    }

    /// Sends the entries that are new.
    pub fn update(
        &mut self,
        context: &Context,
        what: &'static str,
        table: &SharedTable,
    ) -> crate::Result<()> {
        // Offsets are stored as floats.
        let fits = context.most::<Entry>().min(1 << f32::MANTISSA_DIGITS);
        crate::Error::check_fit(what, "one GPU buffer", table.entries.len() as u64, fits as u64)?;
        if self.compactions != table.compactions {
            *self = Self { compactions: table.compactions, ..Self::new(context) };
        }
        if context.grow(&mut self.buffer, "shared table", size_of_val(&*table.entries)).is_some() {
            self.uploaded = 0;
        }
        context.upload(
            &self.buffer,
            (self.uploaded * size_of::<Entry>()) as u64,
            &table.entries[self.uploaded..],
        );
        self.uploaded = table.entries.len();
        Ok(())
    }
}
