//! A renderer's part in steering: it runs the steps that wait, and brings back the watched agents.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Steering;
use crate::Result;
use crate::crowd::roster::runs;
use crate::gpu::steering::GpuFlock;
use crate::gpu::{Context, Mailbox};
use crate::steering::records::{Body, Intent};
use crate::steering::walk::obey;

#[derive(Default)]
pub(crate) struct SteerStage {
    /// With the home that it is, and the revision of the intents that it holds.
    flock: Option<(GpuFlock, u64, u64)>,
    /// Each with its slots and its time.
    reports: Mailbox<Body, (Vec<u32>, f64)>,
}

impl SteerStage {
    /// The flock on the device, if the last [`prepare`](Self::prepare) ran one.
    pub fn flock(&self) -> Option<&GpuFlock> {
        self.flock.as_ref().map(|(flock, ..)| flock)
    }

    pub(in crate::sim) fn prepare(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        steering: &mut Steering,
        on_device: bool,
    ) -> Result<()> {
        if !on_device
            || steering.seats.is_empty()
            || self.flock.as_ref().is_some_and(|(_, home, _)| Some(*home) != steering.home)
        {
            *self = Self::default();
        }
        if !on_device || steering.seats.is_empty() {
            return Ok(());
        }
        let (flock, _, uploaded) = match &mut self.flock {
            Some(resident) => resident,
            vacant => {
                static HOMES: AtomicU64 = AtomicU64::new(0);
                let (flock, home) =
                    (GpuFlock::new(context, &steering.flock)?, HOMES.fetch_add(1, Ordering::Relaxed));
                steering.home = Some(home);
                // What has waited for this frame did not coast.
                let watched = steering.watched.iter().map(|slot| *slot as usize);
                watched.for_each(|slot| coast(&mut steering.flock.bodies[slot], steering.pending));
                vacant.insert((flock, home, steering.revision))
            }
        };
        if flock.fit(context, encoder, steering.seats.len())? {
            *uploaded = 0;
        }
        for run in runs(steering.pages.iter().map(|changed| changed > uploaded), steering.seats.len()) {
            flock.upload_intents(context, &steering.flock, run);
        }
        *uploaded = steering.revision;
        flock.step(context, encoder, &steering.flock, std::mem::take(&mut steering.pending));

        let report = self.reports.latest();
        if !steering.watched.is_empty() {
            let buffer = flock.report(context, encoder, &steering.watched);
            self.reports.request_many(
                context,
                encoder,
                &[buffer],
                steering.watched.len(),
                (steering.watched.clone(), steering.clock),
            );
        }
        if let Some((bodies, (slots, time))) = report {
            steering.take_report(slots.into_iter().map(|slot| slot as usize).zip(bodies), time);
        }
        Ok(())
    }

    /// Waits for the device, and brings back every body.
    pub(in crate::sim) fn read(&mut self, context: &Context, steering: &mut Steering) -> Result<()> {
        if let Some((flock, ..)) = self.flock.as_ref().filter(|(_, home, _)| Some(*home) == steering.home) {
            let bodies = flock.read(context)?;
            self.reports = Mailbox::default();
            steering
                .take_report(bodies.into_iter().enumerate(), steering.clock - f64::from(steering.pending));
        }
        Ok(())
    }
}

fn coast(body: &mut Body, seconds: f32) {
    body.position += body.velocity * seconds;
}

impl Steering {
    /// What the game has changed since `time` goes on top, and the rest is carried forward to now.
    fn take_report(&mut self, bodies: impl Iterator<Item = (usize, Body)>, time: f64) {
        (self.reported_at, self.any_reported) = (time, true);
        for (slot, mut body) in bodies {
            coast(&mut body, (self.clock - time) as f32);
            let (known, intent) = (&mut self.flock.bodies[slot], &self.flock.intents[slot]);
            let moved_since = (body.stamps ^ intent.stamps) & (Intent::JOINED | Intent::MOVED) != 0;
            obey(&mut body, intent);
            // One that the game has moved since has been coasting from there, which is the better guess.
            if moved_since && known.stamps == intent.stamps {
                body.position = known.position;
            }
            (*known, self.seats[slot].reported) = (body, true);
        }
    }
}
