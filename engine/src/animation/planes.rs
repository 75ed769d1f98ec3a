//! An animator's state as the planes of four words that the control kernel keeps, and back.
//!
//! The first plane has its random counter, its triggers and its wounds. Its parameters follow, four to a plane, and then each
//! region as `channel.wgsl` lays it out.

use super::mixer::Voice;
use super::program::ENDLESS;
use super::{Animator, Fade};
use crate::curves::Easing;

/// One resident's part of a plane.
pub(crate) type Words = [u32; 4];

impl Animator {
    /// Hands `write` the index and the words of each plane that is in use.
    pub(crate) fn write_planes(&self, mut write: impl FnMut(usize, Words)) {
        let triggers =
            self.parameters.iter().zip(0..).map(|((_, triggered), bit)| u32::from(*triggered) << bit);
        write(0, [self.random.unwrap_or(0), triggers.sum(), self.wounds, 0]);
        for (index, parameters) in self.parameters.chunks(4).enumerate() {
            let value = |lane: usize| parameters.get(lane).map_or(0, |(value, _)| value.to_bits());
            write(1 + index, std::array::from_fn(value));
        }
        let mut plane = 1 + self.machine.parameter_planes();
        for (graph, (_, channel)) in self.machine.graphs.iter().zip(&self.regions) {
            let counts = channel.voices.len() as u32 + 256 * channel.fade.easing as u32;
            let [seconds, elapsed, passes] =
                [channel.fade.seconds, channel.elapsed, channel.passes.min(ENDLESS)].map(f32::to_bits);
            write(plane, [counts, seconds, elapsed, passes]);
            for (index, voice) in channel.voices.iter().enumerate() {
                let [first, second] = voice.phases.map(f32::to_bits);
                write(plane + 1 + index, [voice.state as u32, first, second, voice.start.to_bits()]);
            }
            plane += graph.planes();
        }
    }

    /// Takes over what the kernel has made of those planes.
    pub(crate) fn read_planes(&mut self, read: impl Fn(usize) -> Words) {
        let [random, triggers, wounds, _] = read(0);
        self.wounds = wounds;
        self.random = Some(random);
        self.dormant = None;
        for (index, parameter) in self.parameters.iter_mut().enumerate() {
            *parameter = (f32::from_bits(read(1 + index / 4)[index % 4]), triggers >> index & 1 != 0);
        }
        let mut plane = 1 + self.machine.parameter_planes();
        for (graph, (current, channel)) in self.machine.graphs.iter().zip(&mut self.regions) {
            let header = read(plane);
            let [_, seconds, elapsed, passes] = header.map(f32::from_bits);
            channel.fade = Fade::new(seconds).with_easing(Easing::ALL[header[0] as usize / 256]);
            channel.elapsed = elapsed;
            channel.passes = if passes < ENDLESS { passes } else { f32::INFINITY };
            channel.voices.clear();
            for words in (1..=header[0] as usize % 256).map(|index| read(plane + index)) {
                *current = words[0] as usize;
                let [_, first, second, start] = words.map(f32::from_bits);
                let motion = graph.region.states[*current].motion.clone();
                channel.voices.push(Voice { motion, state: *current, phases: [first, second], start });
            }
            plane += graph.planes();
        }
    }
}
