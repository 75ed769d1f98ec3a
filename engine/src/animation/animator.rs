//! The controller that runs a state machine.

use glam::Vec2;

use super::dormant::Dormant;
use super::mixer::LayerList;
use super::state_machine::{Edge, Test};
use super::step::{Controller, Step};
use super::{Channel, Fade, StateMachine};
use crate::base::error::ensure;
use crate::math::random;
use crate::{Layers, Result};

/// Runs a [`StateMachine`] on the [`Agent`](crate::Agent) beside it.
#[derive(Clone, Debug)]
pub struct Animator {
    pub(super) machine: StateMachine,
    /// For each parameter, its value and whether it is triggered.
    pub(super) parameters: Vec<(f32, bool)>,
    /// For each region, its current state and what it plays.
    pub(super) regions: Vec<(usize, Channel)>,
    /// The counter of its random numbers. `None` until it has a seed.
    pub(super) random: Option<u32>,
    /// In how many steps it has been struck.
    pub(super) wounds: u32,
    /// Whether the last step left it in a state that halts, and in one that withdraws.
    halts: bool,
    withdraws: bool,
    /// Whatever changes a parameter or a region clears this.
    pub(super) dormant: Option<Dormant>,
}

impl Animator {
    /// What each random number adds to the counter: 2^32 over the golden ratio.
    pub(super) const CHANCE_STRIDE: u32 = 0x9e37_79b9;

    /// In the first state of each region, with every parameter zero.
    pub fn new(machine: StateMachine) -> Self {
        let regions = machine.graphs.iter().map(|graph| &graph.region);
        let regions = regions
            .map(|region| (0, Channel::new(region.mode, region.mask, region.states[0].motion.clone())));
        Self {
            parameters: vec![(0.0, false); machine.parameters.len()],
            regions: regions.collect(),
            machine,
            random: None,
            wounds: 0,
            halts: false,
            withdraws: false,
            dormant: None,
        }
    }

    /// The same with a seed for [`Condition::Chance`](super::Condition::Chance). Without one, the simulation makes
    /// one from its own seed and from which agent it is.
    #[must_use]
    pub fn with_seed(self, seed: u32) -> Self {
        Self { random: Some(random::hash(seed)), ..self }
    }

    /// Sets a parameter.
    ///
    /// # Errors
    /// If the machine has none of that name, or the value is not finite.
    pub fn set(&mut self, parameter: &str, value: f32) -> Result<()> {
        ensure!(value.is_finite(), "the parameter {parameter:?} cannot be {value}");
        self.set_at(self.machine.parameter(parameter)?, value);
        Ok(())
    }

    /// Makes [`Condition::Triggered`](super::Condition::Triggered) hold for the next step only.
    ///
    /// # Errors
    /// If the machine has no such parameter.
    pub fn trigger(&mut self, parameter: &str) -> Result<()> {
        self.trigger_at(self.machine.parameter(parameter)?);
        Ok(())
    }

    /// Fades to a state now, whatever the transitions say.
    ///
    /// # Errors
    /// If the machine has no such state, or the fade's time is negative or not finite.
    pub fn go_to(&mut self, state: &str, fade: Fade) -> Result<()> {
        fade.check()?;
        let (region, state) = self.machine.state(state)?;
        self.enter(region, state, fade);
        Ok(())
    }

    /// The name of each region's current state.
    pub fn states(&self) -> impl Iterator<Item = &str> {
        self.machine.names(self.current())
    }

    pub(crate) fn machine(&self) -> &StateMachine {
        &self.machine
    }

    /// The index of each region's current state.
    pub(crate) fn current(&self) -> impl Iterator<Item = usize> {
        self.regions.iter().map(|(state, _)| *state)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = f32> {
        self.parameters.iter().map(|(value, _)| *value)
    }

    #[inline]
    pub(crate) fn halts(&self) -> bool {
        self.halts
    }

    #[inline]
    pub(crate) fn withdraws(&self) -> bool {
        self.withdraws
    }

    pub(crate) fn set_at(&mut self, parameter: usize, value: f32) {
        self.parameters[parameter].0 = value;
        self.dormant = None;
    }

    pub(crate) fn trigger_at(&mut self, parameter: usize) {
        self.parameters[parameter].1 = true;
        self.dormant = None;
    }

    pub(crate) fn enter(&mut self, region: usize, state: usize, fade: Fade) {
        let (current, channel) = &mut self.regions[region];
        channel.play_for(state, self.machine.graphs[region].region.states[state].motion.clone(), fade);
        *current = state;
        self.dormant = None;
    }

    /// Does nothing to one that has a seed.
    pub(crate) fn seed_once(&mut self, seed: u32) {
        self.random.get_or_insert(seed);
    }
}

impl Controller for Animator {
    #[inline(always)]
    fn advance(&mut self, step: &mut Step<'_>, layers: &mut Layers) -> Result<()> {
        self.wounds = self.wounds.wrapping_add(u32::from(step.struck == Some(true)));
        if let Some((dormant, mut counter)) = self.dormant.as_ref().zip(self.random).filter(|_| step.walks)
            && !dormant.rates().iter().any(|rate| draw(&mut counter, *rate, step.seconds))
        {
            self.random = Some(counter);
            return Ok(());
        }
        self.advance_awake(step, layers)
    }
}

/// Whether something that happens `rate` times a second does in a step of `seconds`.
#[inline]
fn draw(counter: &mut u32, rate: f32, seconds: f32) -> bool {
    *counter = counter.wrapping_add(Animator::CHANCE_STRIDE);
    (random::hash(*counter) >> 8) as f32 / ((1 << 24) as f32) < rate * seconds
}

/// What steering tells a machine in a step.
#[derive(Clone, Copy, Default)]
struct BodyState {
    arrived: bool,
    /// Its wounds if it has just been struck, and otherwise zero.
    struck: u32,
}

/// `chance` decides a test of chance, given its rate.
#[inline]
fn holds(
    test: &Test,
    parameters: &[(f32, bool)],
    channel: &Channel,
    body: BodyState,
    chance: impl FnOnce(f32) -> bool,
) -> bool {
    match *test {
        Test::Above(parameter, value) => parameters[parameter].0 > value,
        Test::Below(parameter, value) => parameters[parameter].0 < value,
        Test::Triggered(parameter) => parameters[parameter].1,
        Test::Played(passes) => channel.passes() >= passes,
        Test::Chance(rate) => chance(rate),
        Test::Arrived(arrived) => body.arrived == arrived,
        Test::Struck(times) => body.struck >= times.max(1).into(),
    }
}

impl Animator {
    fn advance_awake(&mut self, step: &mut Step<'_>, layers: &mut Layers) -> Result<()> {
        ensure!(
            step.struck.is_some() || !self.machine.needs_resident,
            "only a resident can be struck or withdraw, and this agent's state machine has that"
        );
        let outcome = self.run_machine(step, layers);
        self.dormant = if step.walks && outcome.is_ok() { self.find_dormant() } else { None };
        outcome
    }

    /// `None` unless every region plays nothing, and only chance or the game can change that.
    fn find_dormant(&self) -> Option<Dormant> {
        if self.machine.reads_body || !self.regions.iter().all(|(_, channel)| channel.is_silent()) {
            return None;
        }
        let mut dormant = Dormant::default();
        for (graph, (state, channel)) in self.machine.graphs.iter().zip(&self.regions) {
            for edge in graph.edges.iter().filter(|edge| edge.leaves(*state)) {
                dormant = dormant.with_edge(edge, |test| {
                    holds(test, &self.parameters, channel, BodyState::default(), |_| false)
                })?;
            }
        }
        Some(dormant)
    }

    fn run_machine(&mut self, step: &mut Step<'_>, layers: &mut Layers) -> Result<()> {
        let parameters = &self.parameters;
        let struck = step.struck == Some(true);
        let body = BodyState { arrived: step.arrived, struck: if struck { self.wounds } else { 0 } };
        let mut list = LayerList::new(step, layers);
        let counter = self.random.get_or_insert_with(|| random::hash(step.identity));
        self.halts = false;
        self.withdraws = false;
        let played =
            self.machine.graphs.iter().zip(&mut self.regions).try_for_each(|(graph, (state, channel))| {
                let mut passes = |test: &Test| {
                    holds(test, parameters, channel, body, |rate| draw(counter, rate, step.seconds))
                };
                let applies = |edge: &&Edge| edge.leaves(*state) && edge.tests.iter().all(&mut passes);
                if let Some(edge) = graph.edges.iter().find(applies) {
                    *state = edge.to;
                    channel.play_for(edge.to, graph.region.states[edge.to].motion.clone(), edge.fade);
                }
                let current = &graph.region.states[*state];
                self.halts |= current.halts || current.withdraws;
                self.withdraws |= current.withdraws;
                let at = |state: usize| {
                    Vec2::from(graph.axes[state].map(|axis| axis.map_or(0.0, |axis| parameters[axis].0)))
                };
                channel.advance(step, at, &mut list)
            });
        self.parameters.iter_mut().for_each(|(_, triggered)| *triggered = false);
        played.and_then(|()| list.finish(layers))
    }
}
