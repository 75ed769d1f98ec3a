//! Small results that come back from the GPU frames later, with nothing waiting for them.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;

use super::Context;

/// With this many on their way, the newest is given up, so that the others arrive however late the GPU is.
const MOST_IN_FLIGHT: usize = 8;

#[derive(Debug)]
struct Request<Note> {
    buffer: wgpu::Buffer,
    /// Whether mapping worked, once that is known.
    mapped: Arc<OnceLock<bool>>,
    note: Note,
}

impl<Note> Request<Note> {
    /// Whether its encoder, which holds the other end of `mapped`, was dropped and not submitted.
    fn was_dropped(&self) -> bool {
        Arc::strong_count(&self.mapped) == 1 && self.mapped.get().is_none()
    }
}

/// Brings back a `T` from the start of each of some buffers, with a `Note` of what they mean.
#[derive(Debug)]
pub(crate) struct Readback<T, Note> {
    in_flight: VecDeque<Request<Note>>,
    most_in_flight: usize,
    spare: Option<wgpu::Buffer>,
    contents: PhantomData<T>,
}

impl<T, Note> Default for Readback<T, Note> {
    fn default() -> Self {
        Self {
            in_flight: VecDeque::new(),
            most_in_flight: MOST_IN_FLIGHT,
            spare: None,
            contents: PhantomData,
        }
    }
}

impl<T: Pod, Note> Readback<T, Note> {
    /// One that gives up no request. Empty it with [`take_oldest`](Self::take_oldest).
    pub fn lossless() -> Self {
        Self { most_in_flight: usize::MAX, ..Self::default() }
    }

    /// Whether nothing is on its way.
    pub fn is_empty(&self) -> bool {
        self.in_flight.is_empty()
    }

    /// Hands `take` the oldest request, if that has arrived. Returns whether it had.
    pub fn take_oldest(&mut self, take: impl FnOnce(&[T], Note)) -> bool {
        self.in_flight.retain(|request| !request.was_dropped());
        let Some(Request { buffer, note, .. }) =
            self.in_flight.pop_front_if(|request| request.mapped.get().is_some())
        else {
            return false;
        };
        // It fails only on a lost device, which the next frame reports.
        let taken = buffer.get_mapped_range(..).map(|contents| take(bytemuck::cast_slice(&contents), note));
        if taken.is_ok() {
            buffer.unmap();
            self.spare = Some(buffer);
        }
        true
    }

    /// Copies from `sources`, which is not empty, at this point of the encoder.
    pub fn request(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        sources: &[&wgpu::Buffer],
        note: Note,
    ) {
        self.request_many(context, encoder, sources, 1, note);
    }

    /// The same for the first `count` of each source, which is not zero.
    pub fn request_many(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        sources: &[&wgpu::Buffer],
        count: usize,
        note: Note,
    ) {
        let each = (count * size_of::<T>()) as u64;
        let bytes = each * sources.len() as u64;
        let buffer = self
            .spare
            .take()
            .filter(|spare| spare.size() == bytes)
            .unwrap_or_else(|| context.read_buffer(bytes));
        for (source, index) in sources.iter().zip(0..) {
            encoder.copy_buffer_to_buffer(source, 0, &buffer, index * each, each);
        }
        let mapped = Arc::new(OnceLock::new());
        let outcome = Arc::clone(&mapped);
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
            outcome.get_or_init(|| result.is_ok());
        });
        if self.in_flight.len() == self.most_in_flight {
            self.in_flight.pop_back();
        }
        self.in_flight.push_back(Request { buffer, mapped, note });
    }

    /// The newest that has arrived since the last call.
    pub fn latest(&mut self) -> Option<(Vec<T>, Note)> {
        self.take_latest(|contents, note| (contents.to_vec(), note))
    }

    /// Hands the same to `take`, without a copy.
    pub fn take_latest<R>(&mut self, take: impl FnOnce(&[T], Note) -> R) -> Option<R> {
        let newest = self.in_flight.iter().rposition(|request| request.mapped.get() == Some(&true))?;
        let Request { buffer, note, .. } = self.in_flight.drain(..=newest).next_back()?;
        let taken = take(bytemuck::cast_slice(&buffer.get_mapped_range(..).ok()?), note);
        buffer.unmap();
        self.spare = Some(buffer);
        Some(taken)
    }
}
