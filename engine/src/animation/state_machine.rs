//! A state machine as plain data, and its checked form.

use std::sync::Arc;

use super::{Fade, Motion};
use crate::base::error::ensure;
use crate::base::names::choose;
use crate::{LayerMode, Mask, Result};

/// States of which one is current at a time, such as those of the legs or of an arm.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Region {
    /// How its layers join the other regions'.
    pub mode: LayerMode,
    /// Which joints they reach.
    pub mask: Mask,
    /// It starts in the first.
    pub states: Vec<State>,
    /// In each step, the first that applies is taken.
    pub transitions: Vec<Transition>,
}

impl Region {
    /// A region that is blended over the whole body.
    pub fn new(states: impl Into<Vec<State>>, transitions: impl Into<Vec<Transition>>) -> Self {
        Self {
            mode: LayerMode::Blend,
            mask: Mask::ALL,
            states: states.into(),
            transitions: transitions.into(),
        }
    }

    /// The same in another mode, through a mask.
    #[must_use]
    pub fn layered(self, mode: LayerMode, mask: Mask) -> Self {
        Self { mode, mask, ..self }
    }
}

/// A motion with a name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct State {
    /// Unique in the machine.
    pub name: String,
    /// What it plays.
    pub motion: Motion,
    /// The one or two parameters that give the point in its blend space, or the speed for its gaits.
    pub parameters: Vec<String>,
    /// Whether a [steered](crate::steering::Steer) agent stands still, from the step after one that ends in this state.
    pub halts: bool,
    /// Whether a steered resident then also takes no room, and no chaser or query finds it. It suits one who has fallen.
    /// An ordinary agent cannot have such a state.
    pub withdraws: bool,
}

impl State {
    /// A state without parameters.
    pub fn new(name: impl Into<String>, motion: Motion) -> Self {
        Self { name: name.into(), motion, parameters: Vec::new(), halts: false, withdraws: false }
    }

    /// The same as a state that [`halts`](Self::halts).
    #[must_use]
    pub fn halting(self) -> Self {
        Self { halts: true, ..self }
    }

    /// The same as a state that [`withdraws`](Self::withdraws).
    #[must_use]
    pub fn withdrawing(self) -> Self {
        Self { halts: true, withdraws: true, ..self }
    }

    /// The same with one more of its [`parameters`](Self::parameters).
    #[must_use]
    pub fn driven_by(mut self, parameter: impl Into<String>) -> Self {
        self.parameters.push(parameter.into());
        self
    }
}

/// A way from one state to another. It may interrupt a fade.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transition {
    /// `None` for any state but `to`.
    pub from: Option<String>,
    /// A state of the same region.
    pub to: String,
    /// How the one gives way to the other.
    pub fade: Fade,
    /// It is taken when all of these hold.
    pub conditions: Vec<Condition>,
}

impl Transition {
    /// A transition without conditions.
    pub fn new(from: impl Into<String>, to: impl Into<String>, fade: Fade) -> Self {
        Self { from: Some(from.into()), ..Self::from_any(to, fade) }
    }

    /// The same from any other state.
    pub fn from_any(to: impl Into<String>, fade: Fade) -> Self {
        Self { from: None, to: to.into(), fade, conditions: Vec::new() }
    }

    /// The same with one more condition.
    #[must_use]
    pub fn when(mut self, condition: Condition) -> Self {
        self.conditions.push(condition);
        self
    }
}

/// What a transition waits for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Condition {
    /// The named parameter is above a value.
    Above(String, f32),
    /// It is below a value.
    Below(String, f32),
    /// It was [triggered](super::Animator::trigger) since the last step.
    Triggered(String),
    /// The state has made this many [passes](super::Channel::passes): 0.9 is near the end of a clip.
    Played(f32),
    /// At random, about this many times a second. Each [`Animator`](super::Animator) draws numbers of its own.
    Chance(f32),
    /// Whether the steered agent has [arrived](crate::steering::Steer::arrived) is as given.
    Arrived(bool),
    /// A chaser's [strike](crate::ClipEvent::STRIKE) reached the resident in this step, and it has now been struck in at
    /// least so many steps. An ordinary agent cannot have this condition.
    Struck(u16),
}

/// A [`Condition`] whose parameter is an index.
#[derive(Clone, Copy, Debug)]
pub(super) enum Test {
    Above(usize, f32),
    Below(usize, f32),
    Triggered(usize),
    Played(f32),
    Chance(f32),
    Arrived(bool),
    Struck(u16),
}

#[derive(Debug)]
pub(super) struct Edge {
    pub from: Option<usize>,
    pub to: usize,
    pub fade: Fade,
    pub tests: Vec<Test>,
}

impl Edge {
    /// Whether it can be taken from `state`.
    #[inline]
    pub fn leaves(&self, state: usize) -> bool {
        self.from.map_or(self.to != state, |from| from == state)
    }
}

#[derive(Debug)]
pub(super) struct Graph {
    pub region: Region,
    /// For each state.
    pub axes: Vec<[Option<usize>; 2]>,
    pub edges: Vec<Edge>,
}

/// Checked regions and their parameters, for any number of [`Animator`](super::Animator)s. Clones share the data.
#[derive(Clone, Debug)]
pub struct StateMachine {
    pub(super) parameters: Arc<[String]>,
    pub(super) graphs: Arc<[Graph]>,
    /// Whether a condition depends on steering.
    pub(super) reads_body: bool,
    /// Whether it has a state or a condition that only a resident can have.
    pub(super) needs_resident: bool,
}

impl StateMachine {
    /// Looks up every name, in any letter case.
    ///
    /// # Errors
    /// If a name is unknown or used twice, a region has no state, a state has over two
    /// parameters, or a fade or a condition has a number that is not finite.
    pub fn new(parameters: &[&str], regions: impl Into<Vec<Region>>) -> Result<Self> {
        let regions: Vec<Region> = regions.into();
        unique("parameter", parameters.iter().copied())?;
        unique("state", regions.iter().flat_map(|region| &region.states).map(|state| &*state.name))?;
        let graphs: Arc<[Graph]> =
            regions.into_iter().map(|region| Graph::new(parameters, region)).collect::<Result<_>>()?;
        let tests = || graphs.iter().flat_map(|graph| &graph.edges).flat_map(|edge| &edge.tests);
        let withdraws = graphs.iter().flat_map(|graph| &graph.region.states).any(|state| state.withdraws);
        Ok(Self {
            parameters: parameters.iter().map(|name| (*name).to_owned()).collect(),
            reads_body: tests().any(|test| matches!(test, Test::Arrived(_) | Test::Struck(_))),
            needs_resident: withdraws || tests().any(|test| matches!(test, Test::Struck(_))),
            graphs,
        })
    }

    /// Whether it is a clone of `other`.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.graphs, &other.graphs)
    }

    /// The index of a parameter.
    pub(crate) fn parameter(&self, name: &str) -> Result<usize> {
        // Games set these in every frame, and the full search allocates.
        match self.parameters.iter().position(|known| known == name) {
            Some(index) => Ok(index),
            None => choose("parameter", name, self.parameters.iter().map(String::as_str).zip(0..)),
        }
    }

    /// The index of a state's region, and its index there.
    pub(crate) fn state(&self, name: &str) -> Result<(usize, usize)> {
        let states = self.graphs.iter().enumerate().flat_map(|(region, graph)| {
            graph.region.states.iter().enumerate().map(move |(index, state)| (&*state.name, (region, index)))
        });
        choose("state", name, states)
    }

    /// The name of one state of each region.
    pub(crate) fn names(&self, states: impl Iterator<Item = usize>) -> impl Iterator<Item = &str> {
        self.graphs.iter().zip(states).map(|(graph, state)| &*graph.region.states[state].name)
    }
}

fn unique<'a>(what: &str, names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    for name in names {
        ensure!(seen.insert(name.to_lowercase()), "a state machine has two {what}s named {name:?}");
    }
    Ok(())
}

impl Graph {
    fn new(parameters: &[&str], region: Region) -> Result<Self> {
        ensure!(!region.states.is_empty(), "a region has no state");
        let parameter = |name: &String| choose("parameter", name, parameters.iter().copied().zip(0..));
        let state =
            |name: &String| choose("state", name, region.states.iter().map(|state| &*state.name).zip(0..));
        let number = |value: f32| {
            ensure!(value.is_finite(), "a condition has the value {value}");
            Ok(value)
        };
        let test = |condition: &Condition| {
            Ok(match condition {
                Condition::Above(name, value) => Test::Above(parameter(name)?, number(*value)?),
                Condition::Below(name, value) => Test::Below(parameter(name)?, number(*value)?),
                Condition::Triggered(name) => Test::Triggered(parameter(name)?),
                Condition::Played(passes) => Test::Played(number(*passes)?),
                Condition::Chance(rate) => Test::Chance(number(*rate)?),
                Condition::Arrived(arrived) => Test::Arrived(*arrived),
                Condition::Struck(times) => Test::Struck(*times),
            })
        };
        let axes = region.states.iter().map(|state| {
            ensure!(state.parameters.len() <= 2, "the state {:?} has more than two parameters", state.name);
            let axis = |index| state.parameters.get(index).map(parameter).transpose();
            Ok([axis(0)?, axis(1)?])
        });
        let edges = region.transitions.iter().map(|transition| {
            transition.fade.check()?;
            Ok(Edge {
                from: transition.from.as_ref().map(state).transpose()?,
                to: state(&transition.to)?,
                fade: transition.fade,
                tests: transition.conditions.iter().map(test).collect::<Result<_>>()?,
            })
        });
        Ok(Self { axes: axes.collect::<Result<_>>()?, edges: edges.collect::<Result<_>>()?, region })
    }
}
