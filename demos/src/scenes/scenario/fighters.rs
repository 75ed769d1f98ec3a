//! Groups with `health`: a state machine has them strike whom they have chased down, and fall.

use std::collections::HashMap;

use throng::animation::{Condition, Fade, Motion, Region, State, StateMachine, Transition};
use throng::asset::{BakeOptions, RawCharacter};
use throng::curves::Repeat;
use throng::hecs::Entity;
use throng::{Character, ClipEvent, Error, LayerMode, Mask, Resident, Result};

use crate::content::character;
use crate::content::model::{Model, best_named};
use crate::scenario::Fighting;
use crate::scene::Scene;

/// The names of the copies of the two clips that are baked.
const STRIKING: &str = "striking an enemy";
const FALLING: &str = "falling in battle";

/// How often a second one who has arrived starts to strike. It keeps a line from striking in step.
const EAGERNESS: f32 = 4.0;

const FADE_SECONDS: f32 = 0.15;

/// How often each fighter has been hit by a particle. Strikes are counted apart, by its state machine.
#[derive(Default)]
pub(super) struct Wounds(HashMap<Entity, u16>);

impl Wounds {
    /// Takes in the last step's hits. `health_of` gives `None` for an agent that does not fight.
    pub fn take_hits(&mut self, scene: &Scene, health_of: impl Fn(Entity) -> Option<u16>) -> Result<()> {
        for entity in scene.simulation.hits().iter().filter_map(|hit| hit.agent) {
            let Some(health) = health_of(entity) else { continue };
            let wounds = self.0.entry(entity).or_default();
            *wounds = wounds.saturating_add(1);
            if *wounds == health
                && let Ok(mut resident) = scene.world.get::<&mut Resident>(entity)
            {
                resident.enter("fallen", Fade::new(FADE_SECONDS))?;
            }
        }
        Ok(())
    }
}

/// Adds the two clips. A strike without an event of that name lands at its middle. An error comes with its key.
pub(super) fn add_clips(model: &mut Model, fighting: &Fighting) -> std::result::Result<(), (String, Error)> {
    if model.is_generated() {
        character::arm(&mut model.raw);
    }
    let raw = &model.raw;
    let copy = |key: &str, given: &Option<String>, words: &[&str], name: &str| {
        let guessed = || {
            best_named(raw.clips.iter().map(|clip| &*clip.name), words).ok_or_else(|| {
                Error::Invalid(format!(
                    "no clip of {} is named like a {key}; name one with the key {key}",
                    model.name
                ))
            })
        };
        let found = match given {
            Some(given) => raw.find_clip(given).map_err(|error| (key.to_owned(), error)),
            None => guessed().map_err(|error| ("health".to_owned(), error)),
        };
        found.map(|index| {
            let mut clip = raw.clips[index].clone();
            clip.name = name.into();
            clip
        })
    };
    let mut strike = copy("strike", &fighting.strike, &["strike", "attack", "slash", "punch"], STRIKING)?;
    let fall = copy("fall", &fighting.fall, &["death", "die", "dying", "fall"], FALLING)?;
    if !strike.events.iter().any(|event| *event.name == *ClipEvent::STRIKE) {
        strike.events.push(ClipEvent::new(ClipEvent::STRIKE, strike.duration() / 2.0));
    }
    model.raw.clips.extend([strike, fall]);
    Ok(())
}

/// Has those clips baked, if the model has them.
pub(super) fn prepare(raw: &mut RawCharacter, bake: &mut BakeOptions) {
    let added = raw.clips.iter().enumerate().filter(|(_, clip)| [STRIKING, FALLING].contains(&&*clip.name));
    bake.clips.get_or_insert_default().extend(added.map(|(index, _)| index));
}

/// It plays over the gaits.
pub(super) fn machine(character: &Character, health: u16) -> Result<StateMachine> {
    let fade = Fade::new(FADE_SECONDS);
    let states = [
        State::new("close", Motion::NOTHING),
        State::new("strike", Motion::clip(character.clip(STRIKING)?)),
        State::new("fallen", Motion::clip(character.clip(FALLING)?).with_repeat(Repeat::Once)).withdrawing(),
    ];
    let transitions = [
        Transition::from_any("fallen", fade).when(Condition::Struck(health)),
        Transition::new("close", "strike", fade)
            .when(Condition::Arrived(true))
            .when(Condition::Chance(EAGERNESS)),
        // A fighter follows its enemy while it strikes, and always finishes the first blow.
        Transition::new("strike", "close", fade).when(Condition::Arrived(false)).when(Condition::Played(1.0)),
    ];
    StateMachine::new(&[], [Region::new(states, transitions).layered(LayerMode::Cover, Mask::ALL)])
}
