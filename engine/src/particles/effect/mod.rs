//! A checked effect, ready to be played.

pub(crate) mod check;
pub(crate) mod collider;
pub(crate) mod file;
pub(crate) mod force;
pub(crate) mod look;
pub(crate) mod parameter;
pub(crate) mod programs;
pub(crate) mod raw;
mod reload;
pub(crate) mod rules;
mod scaling;
pub(crate) mod schedule;
pub(crate) mod varying;

use std::sync::Arc;

use self::parameter::Parameter;
use self::programs::ParticlePrograms;
use self::rules::{
    EmitterRules, HAS_BODY, HAS_CROWD, HAS_DEATH_EVENTS, HAS_KILL_FORMULA, HAS_SLOT_SEARCH, HAS_STRIKES,
    NOTES_HITS,
};
use self::schedule::Schedule;
use self::varying::{EntityInputs, EntityPrograms};
use super::clock::TICKS_PER_SECOND;
use super::{RawEmitter, Trigger};
use crate::base::fault::{Checked, Fault};
use crate::base::names::choose;
use crate::{Error, Result};

/// One or more emitters that play together. It is immutable, and cheap to clone.
///
/// All the entities that play equal effects share their buffers and dispatches.
///
/// ```
/// use throng::glam::Vec3;
/// use throng::particles::{Effect, Force, RawEmitter};
///
/// let mut sparks = RawEmitter::new(4000, 2000.0, [1.5, 2.0]);
/// sparks.speed = 5.0.into();
/// sparks.forces.push(Force::Gravity { acceleration: Vec3::NEG_Y * 9.81 });
/// let effect = Effect::new(vec![sparks])?;
/// assert_eq!(effect.steady_count(), 3500);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Effect(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    emitters: Vec<RawEmitter>,
    parameters: Vec<Parameter>,
    baked: Vec<Baked>,
    span: u64,
    length: Option<u64>,
    /// Of all its emitters.
    features: u32,
}

#[derive(Debug)]
pub(crate) struct Baked {
    pub rules: EmitterRules,
    pub schedule: Schedule,
    pub parent: Option<(usize, Trigger)>,
    pub of_particles: ParticlePrograms,
    pub of_entities: EntityPrograms,
    /// Its births a second at first, with the parameters' defaults.
    usual_rate: f64,
}

impl PartialEq for Effect {
    fn eq(&self, other: &Self) -> bool {
        self.is(other) || (self.0.emitters == other.0.emitters && self.0.parameters == other.0.parameters)
    }
}

impl Effect {
    /// Checks and bakes `emitters`.
    ///
    /// # Errors
    /// [`Error::Invalid`], naming the emitter and field that break a rule.
    pub fn new(emitters: Vec<RawEmitter>) -> Result<Self> {
        Self::with_parameters(emitters, Vec::new())
    }

    /// The same, with parameters that their formulas can read.
    ///
    /// # Errors
    /// [`Error::Invalid`], naming the emitter or the parameter that breaks a rule.
    pub fn with_parameters(emitters: Vec<RawEmitter>, parameters: Vec<Parameter>) -> Result<Self> {
        Self::checked(emitters, parameters).map_err(|fault| Error::Invalid(fault.to_string()))
    }

    pub(crate) fn checked(emitters: Vec<RawEmitter>, parameters: Vec<Parameter>) -> Checked<Self> {
        Self::bake(emitters, parameters, |_| true)
    }

    /// `may_be_ring` is given the index of each emitter.
    fn bake(
        emitters: Vec<RawEmitter>,
        parameters: Vec<Parameter>,
        may_be_ring: impl Fn(usize) -> bool,
    ) -> Checked<Self> {
        parameter::check_all(&parameters)?;
        check::effect(&emitters)?;
        let names = Vec::from_iter(parameters.iter().map(|parameter| &*parameter.name));
        let defaults = Vec::from_iter(parameters.iter().map(|parameter| parameter.default));
        let start = EntityInputs { time: 0.0, parameters: &defaults };
        let parent_of = |emitter: &RawEmitter| {
            let parent = emitter.parent.as_ref()?;
            Some((emitters.iter().position(|other| other.name == parent.name)?, parent.on))
        };
        let mut baked = Vec::new();
        let mut spans = Vec::new();
        for (index, emitter) in emitters.iter().enumerate() {
            let children = emitters.iter().filter_map(parent_of).filter(|(parent, _)| *parent == index);
            let in_emitter = |fault: Fault| fault.under(&format!("emitter[{index}]"));
            let of_particles = ParticlePrograms::new(emitter, &names).map_err(in_emitter)?;
            let of_entities = EntityPrograms::new(emitter, &names, start).map_err(in_emitter)?;
            let usual_rate = of_entities.mean_rate(&defaults, emitter).unwrap_or(emitter.rate);
            let schedule = Schedule::new(emitter);
            let rules = EmitterRules::new(
                emitter,
                may_be_ring(index).then_some(&schedule),
                children.map(|(_, on)| on),
                parameters.len(),
            );
            let parent = parent_of(emitter);
            spans.push(u64::from(rules.longest_life()) + parent.map_or(0, |(parent, _)| spans[parent]));
            baked.push(Baked { rules, schedule, parent, of_particles, of_entities, usual_rate });
        }
        let span = spans.into_iter().max().unwrap_or(0);
        let last_birth = emitters.iter().zip(&baked).try_fold(0, |last: u64, (emitter, baked)| {
            Some(last.max(baked.schedule.end(emitter.rate > 0.0).filter(|_| !emitter.follows_crowd())?))
        });
        let length = last_birth.map(|last_birth| last_birth + span);
        let features = baked.iter().fold(0, |all, baked| all | baked.rules.features);
        Ok(Self(Arc::new(Inner { emitters, parameters, baked, span, length, features })))
    }

    /// What it was made from. To change an effect, edit a copy of these and make another.
    pub fn emitters(&self) -> &[RawEmitter] {
        &self.0.emitters
    }

    /// What can be set for each entity that plays it.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.parameters
    }

    /// The parameter with this name, in any letter case.
    ///
    /// # Errors
    /// [`Error::Invalid`], with the names that it has.
    pub fn parameter(&self, name: &str) -> Result<&Parameter> {
        choose("parameter", name, self.parameters().iter().map(|parameter| (&*parameter.name, parameter)))
    }

    /// The bytes of particle state that each entity playing it needs, on any path.
    pub fn bytes(&self) -> u64 {
        self.0
            .baked
            .iter()
            .map(|baked| u64::from(baked.rules.stride) * baked.rules.columns() as u64 * 4)
            .sum()
    }

    /// Whether an emitter has its births [at strikes](RawEmitter::per_strike).
    pub fn follows_strikes(&self) -> bool {
        self.0.emitters.iter().any(|emitter| emitter.per_strike > 0)
    }

    /// Whether an emitter collides with the crowd, or has its births at the crowd's strikes or clip events. If the crowd
    /// is on the GPU path, the particles must then be so too.
    pub fn needs_crowd(&self) -> bool {
        self.has(HAS_STRIKES | HAS_CROWD)
    }

    /// Whether its births come to an end, as those of a [one-shot](crate::Simulation::play) must.
    pub fn ends(&self) -> bool {
        self.0.length.is_some()
    }

    /// The ticks of playing after which no particle is left. `None` if the births go on for ever.
    pub(crate) fn length(&self) -> Option<u64> {
        self.0.length
    }

    /// Whether any emitter has any of `features`.
    pub(crate) fn has(&self, features: u32) -> bool {
        self.0.features & features != 0
    }

    /// Whether one is a clone of the other. Two that are only equal may find their slots in different ways.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn baked(&self) -> &[Baked] {
        &self.0.baked
    }

    /// The most ticks from a scheduled birth to the death of its last descendant.
    pub(crate) fn span(&self) -> u64 {
        self.0.span
    }

    /// Longer steps are cut into equal parts. `highest_rate` is asked for each emitter whose rate is a formula.
    pub(crate) fn longest_step(&self, highest_rate: impl Fn(&Baked) -> f64) -> u32 {
        let each = self.0.emitters.iter().zip(&self.0.baked).map(|(emitter, baked)| {
            let rate = if emitter.formulas.rate.is_some() { highest_rate(baked) } else { emitter.rate };
            longest_step_of(baked, rate + rate_of_bursts(emitter))
        });
        each.fold(TICKS_PER_SECOND, u32::min)
    }
}

/// The births a second of its repeated bursts.
fn rate_of_bursts(emitter: &RawEmitter) -> f64 {
    let of_bursts =
        emitter.bursts.iter().filter_map(|burst| Some(f64::from(burst.count) / f64::from(burst.every?)));
    of_bursts.sum()
}

/// The most ticks that one emitter can take in one step.
fn longest_step_of(baked: &Baked, rate: f64) -> u32 {
    let rules = &baked.rules;
    // A particle that dies in the step of its birth still takes a slot for that step. Steps are kept so
    // short that there are no such particles, or so few that they fill about a 500th of the slots.
    let brief_lives = rules.least_life.max(rules.longest_life() / 16);
    // A collider may kill any of them, so a step's births are held to a 16th of the slots.
    let time_to_fill = f64::from(rules.capacity) / rate * f64::from(TICKS_PER_SECOND);
    let early_kills = ((time_to_fill / 16.0) as u32).max(TICKS_PER_SECOND / 2000);
    let limits = [
        (rules.has(HAS_SLOT_SEARCH), brief_lives),
        (rules.has(HAS_SLOT_SEARCH) && rules.kills(), early_kills),
        // A slot reports one death of old age a step.
        (rules.has(HAS_DEATH_EVENTS), rules.least_life),
        // A ring skips the births that it overwrites within a step, which would lose their collisions.
        (rules.has(NOTES_HITS), rules.longest_life()),
        // A formula is taken once in a step, and one that damps the velocity is stable only in short ones.
        (baked.of_particles.acceleration.is_some() || rules.has(HAS_KILL_FORMULA), TICKS_PER_SECOND / 30),
        (baked.of_entities.has_rate(), TICKS_PER_SECOND / 30),
        // Bodies loop over parts of a step, and no shader may loop for long.
        (rules.has(HAS_BODY), TICKS_PER_SECOND / 10),
    ];
    limits.into_iter().filter(|(applies, _)| *applies).map(|(_, ticks)| ticks).fold(u32::MAX, u32::min)
}
