//! The clip events that a step passed.

use std::sync::Arc;

use super::span::Span;
use crate::curves::Repeat;
use crate::{ClipInfo, Layer};

/// A [`ClipEvent`](crate::ClipEvent) that was passed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The event's name.
    pub name: Arc<str>,
    /// The clip that it is in.
    pub clip: u16,
    /// That clip's weight. Each clip of a blend reports its own events.
    pub weight: f32,
    /// How many times it was passed: more than once only in a step longer than the clip.
    pub passes: u32,
    /// The share of the step after which it was first passed.
    pub at: f32,
}

/// Collects the events that the controller beside it passes in each step, forwards or backwards.
///
/// An event fires as playback leaves its time, so one at zero fires in the first step, and once in each loop.
/// Playback that stops at an end also fires the events there.
#[derive(Clone, Debug, Default)]
pub struct Events(Vec<Event>);

impl Events {
    /// Those of the last step, in the order that they were passed.
    pub fn as_slice(&self) -> &[Event] {
        &self.0
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    pub(crate) fn drain(&mut self) -> impl Iterator<Item = Event> {
        self.0.drain(..)
    }

    pub(super) fn hear(&mut self, clip: &ClipInfo, layer: &Layer, span: &Span) {
        if span.from == span.to {
            return;
        }
        // Seen in a mirror, backwards is forwards.
        let sign = (span.to - span.from).signum();
        let from = span.from * sign;
        let to = span.to * sign;
        let every = |phase: f64, period: f64| {
            let laps = |end: f64| ((end - phase * sign) / period).ceil();
            (laps(to) - laps(from), phase * sign + laps(from) * period)
        };
        for event in &clip.events {
            let phase = f64::from(clip.phase_of(event));
            let (passes, first) = match span.repeat {
                Repeat::Once => {
                    let stops_there = phase == span.to && (phase == 0.0 || phase == 1.0);
                    (f64::from(stops_there || (from..to).contains(&(phase * sign))), phase * sign)
                }
                Repeat::Loop => every(phase, 1.0),
                Repeat::PingPong if phase == 0.0 || phase == 1.0 => every(phase, 2.0),
                Repeat::PingPong => {
                    let there = every(phase, 2.0);
                    let back = every(2.0 - phase, 2.0);
                    (there.0 + back.0, there.1.min(back.1))
                }
            };
            if passes > 0.0 {
                let name = event.name.clone();
                let at = ((first - from) / (to - from)) as f32;
                let event = Event { name, clip: layer.clip, weight: layer.weight, passes: passes as u32, at };
                self.0.insert(self.0.partition_point(|earlier| earlier.at <= at), event);
            }
        }
    }
}
