//! The controller that runs a state machine.

use glam::Vec2;

use super::machine::{Edge, Test};
use super::mixer::Heap;
use super::step::{Controller, Step};
use super::{Channel, Fade, StateMachine};
use crate::error::ensure;
use crate::names::choose;
use crate::{Layers, Result};

/// Runs a [`StateMachine`] on the [`Agent`](crate::Agent) beside it.
#[derive(Clone, Debug)]
pub struct Animator {
    machine: StateMachine,
    /// For each parameter, its value and whether it is triggered.
    parameters: Vec<(f32, bool)>,
    /// For each region, its current state and what it plays.
    regions: Vec<(usize, Channel)>,
}

impl Animator {
    /// In the first state of each region, with every parameter zero.
    pub fn new(machine: StateMachine) -> Self {
        let regions = machine.graphs.iter().map(|graph| &graph.region);
        let regions = regions
            .map(|region| (0, Channel::new(region.mode, region.mask, region.states[0].motion.clone())));
        Self { parameters: vec![(0.0, false); machine.parameters.len()], regions: regions.collect(), machine }
    }

    /// Sets a parameter.
    ///
    /// # Errors
    /// If the machine has none of that name, or the value is not finite.
    pub fn set(&mut self, parameter: &str, value: f32) -> Result<()> {
        ensure!(value.is_finite(), "the parameter {parameter:?} cannot be {value}");
        self.parameter(parameter)?.0 = value;
        Ok(())
    }

    /// Makes [`Condition::Triggered`](super::Condition::Triggered) hold for the next step only.
    ///
    /// # Errors
    /// If the machine has no such parameter.
    pub fn trigger(&mut self, parameter: &str) -> Result<()> {
        self.parameter(parameter)?.1 = true;
        Ok(())
    }

    /// Fades to a state now, whatever the transitions say.
    ///
    /// # Errors
    /// If the machine has no such state, or the fade's time is negative or not finite.
    pub fn go_to(&mut self, state: &str, fade: Fade) -> Result<()> {
        fade.check()?;
        let states = self.machine.graphs.iter().enumerate().flat_map(|(region, graph)| {
            graph.region.states.iter().enumerate().map(move |(index, state)| (&*state.name, (region, index)))
        });
        let (region, state) = choose("state", state, states)?;
        let (current, channel) = &mut self.regions[region];
        channel.play_for(state, self.machine.graphs[region].region.states[state].motion.clone(), fade);
        *current = state;
        Ok(())
    }

    /// The name of each region's current state.
    pub fn states(&self) -> impl Iterator<Item = &str> {
        self.machine
            .graphs
            .iter()
            .zip(&self.regions)
            .map(|(graph, (state, _))| &*graph.region.states[*state].name)
    }

    fn parameter(&mut self, name: &str) -> Result<&mut (f32, bool)> {
        let names = &self.machine.parameters;
        // Games set these in every frame, and the full search allocates.
        let index = match names.iter().position(|known| known == name) {
            Some(index) => index,
            None => choose("parameter", name, names.iter().map(String::as_str).zip(0..))?,
        };
        Ok(&mut self.parameters[index])
    }
}

impl Controller for Animator {
    fn advance(&mut self, step: &mut Step<'_>, layers: &mut Layers) -> Result<()> {
        let (parameters, mut heap) = (&self.parameters, Heap::new(step, layers));
        let played =
            self.machine.graphs.iter().zip(&mut self.regions).try_for_each(|(graph, (state, channel))| {
                let holds = |test: &Test| match *test {
                    Test::Above(parameter, value) => parameters[parameter].0 > value,
                    Test::Below(parameter, value) => parameters[parameter].0 < value,
                    Test::Triggered(parameter) => parameters[parameter].1,
                    Test::Played(passes) => channel.passes() >= passes,
                };
                let applies = |edge: &&Edge| {
                    edge.from.map_or(edge.to != *state, |from| from == *state) && edge.tests.iter().all(holds)
                };
                if let Some(edge) = graph.edges.iter().find(applies) {
                    *state = edge.to;
                    channel.play_for(edge.to, graph.region.states[edge.to].motion.clone(), edge.fade);
                }
                let at = |state: usize| {
                    Vec2::from(graph.axes[state].map(|axis| axis.map_or(0.0, |axis| parameters[axis].0)))
                };
                channel.advance(step, at, &mut heap)
            });
        self.parameters.iter_mut().for_each(|(_, triggered)| *triggered = false);
        played.and_then(|()| heap.finish(layers))
    }
}
