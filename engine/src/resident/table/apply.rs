//! Carries out a resident's changes: on its state, on its intent, and as commands for the device.

use glam::Vec3Swizzles;

use super::ResidentTable;
use crate::agents::Instance;
use crate::ik::Ik;
use crate::math::random;
use crate::pose::edit::Edit;
use crate::resident::ResidentSpec;
use crate::resident::change::Change;
use crate::resident::command::{BASE_PLANE, CommandWriter, LOOK_PLANE, PARAMETER_PLANE};
use crate::resident::state::{Base, GoalState, ResidentState, SteeringState};
use crate::steering::Goal;
use crate::steering::flock::Flock;
use crate::steering::records::{Intent, facing_of};
use crate::{Character, Playback, Transform};

impl ResidentTable {
    /// Precedes the changes of a step.
    pub fn begin_changes(&mut self) {
        // Slots that residents have just moved from stay until the step has emptied them.
        let slots = self.states.len().max(self.ids.slots.end());
        self.states.resize_with(slots, || None);
        self.agents.resize(slots);
        self.agents.revision += 1;
    }

    /// `key` seeds the animators that have no seed of their own.
    pub fn apply(&mut self, id: u32, change: Change, flock: &mut Flock, key: u32) {
        let slot = self.ids.slot_of(id);
        match change {
            Change::Join(spec) => self.join(id, slot, *spec, flock, key),
            Change::Leave => self.leave(slot, flock),
            Change::Watch(true) => drop(self.watched.entry(slot).or_default()),
            Change::Watch(false) => drop(self.watched.remove(&slot)),
            change => self.change(slot, change, flock),
        }
    }

    fn join(&mut self, id: u32, slot: u32, spec: ResidentSpec, flock: &mut Flock, key: u32) {
        self.generations = self.generations.wrapping_add(1);
        let pace = spec.locomotion.as_ref().map_or(0.0, |locomotion| locomotion.speed);
        let mut state = ResidentState {
            id,
            transform: spec.transform,
            tint: spec.tint,
            opacity: spec.opacity,
            variant: self.character.baked().variant_index(spec.variant).unwrap_or_default(),
            generation: self.generations,
            base: match (spec.playback, spec.locomotion) {
                (Some(playback), _) => Base::Playback(playback),
                (_, Some(locomotion)) => Base::Locomotion(locomotion.detached()),
                _ if spec.animator.is_some() => Base::None,
                _ => Base::Playback(Playback::new(0).with_rate(0.0)),
            },
            animator: spec.animator,
            root_motion: spec.root_motion,
            steering: None,
            goals: None,
            listener: None,
            gaits_start: 0,
            machine_start: 0,
        };
        if let Base::Locomotion(locomotion) = &state.base {
            let entries = locomotion.gaits.entries(self.character.clips());
            state.gaits_start = entries.map_or(0, |entries| self.program.intern(&entries));
        }
        if let Some(animator) = &mut state.animator {
            animator.seed_once(random::hash(key ^ random::hash(state.generation)));
            let machine = animator.machine();
            state.machine_start = match &self.last_machine {
                Some((last, start)) if last.is(machine) => *start,
                _ => {
                    let start = self.program.intern(&machine.entries(self.character.clips()));
                    self.last_machine = Some((machine.clone(), start));
                    self.planes = self.planes.max(PARAMETER_PLANE + machine.planes());
                    start
                }
            };
            self.animators += 1;
        }
        if let Some(steer) = spec.steer {
            let mut steering = SteeringState { body: flock.join(), speed: steer.speed, has_goal: false };
            flock.change(steering.body, Intent::JOINED, |intent, _, _| {
                intent.radius = steer.radius;
                intent.traits = steer.traits();
                intent.pace = pace;
                intent.position = state.transform.position.xz();
                intent.facing = facing_of(&state.transform);
            });
            order(&mut steering, &steer.goal, flock);
            state.steering = Some(steering);
        }
        CommandWriter { commands: self.commands.as_mut(), slot }.write_whole(&state);
        self.agents.write(slot as usize, state.instance());
        self.states[slot as usize] = Some(state);
        self.count += 1;
    }

    fn leave(&mut self, slot: u32, flock: &mut Flock) {
        let Some(state) = self.states[slot as usize].take() else { return };
        if let Some(steering) = state.steering {
            flock.leave(steering.body);
        }
        if let Some(goals) = state.goals {
            self.goal_ranges.give_back(goals.range);
        }
        self.listeners -= usize::from(state.listener.is_some());
        self.animators -= usize::from(state.animator.is_some());
        self.count -= 1;
        self.watched.remove(&slot);
        self.ids.give_back(state.id);
        self.agents.write(slot as usize, Instance::default());
        CommandWriter { commands: self.commands.as_mut(), slot }.write(LOOK_PLANE, [0; 4]);
    }

    /// The resident has refused a change that its controllers cannot take.
    fn change(&mut self, slot: u32, change: Change, flock: &mut Flock) {
        let Some(state) = &mut self.states[slot as usize] else { return };
        let mut writer = CommandWriter { commands: self.commands.as_mut(), slot };
        match change {
            Change::Join(_) | Change::Leave | Change::Watch(_) => {}
            Change::Transform(transform) => {
                state.transform = transform;
                if let Some(steering) = state.steering {
                    flock.change(steering.body, Intent::MOVED | Intent::TURNED, |intent, _, _| {
                        intent.position = transform.position.xz();
                        intent.facing = facing_of(&transform);
                    });
                }
                writer.write_transform(&transform);
                self.agents.write(slot as usize, state.instance());
            }
            Change::Tint(tint) => {
                state.tint = tint;
                writer.write_look(state);
            }
            Change::Variant(variant) => {
                state.variant = variant;
                writer.write_look(state);
            }
            Change::Opacity(opacity) => {
                state.opacity = opacity;
                writer.write_look(state);
                self.agents.write(slot as usize, state.instance());
            }
            Change::Play(playback) => {
                state.base = Base::Playback(playback);
                writer.write_look(state);
                writer.write_base(state);
            }
            Change::Rate(rate) => {
                if let Base::Playback(playback) = &mut state.base {
                    playback.rate = rate;
                    writer.write_word(BASE_PLANE, 3, rate.to_bits());
                }
            }
            Change::Blend(blend) => {
                if let Base::Playback(playback) = &mut state.base {
                    playback.blend = blend;
                    writer.write_word(BASE_PLANE, 1, blend.to_bits());
                }
            }
            Change::Speed(speed) => {
                if let Some(steering) = &mut state.steering {
                    steering.speed = speed;
                    flock.change(steering.body, 0, |intent, _, _| intent.speed = steering.wanted_speed());
                } else if let Base::Locomotion(locomotion) = &mut state.base {
                    locomotion.speed = speed;
                    writer.write_word(BASE_PLANE, 1, speed.to_bits());
                }
            }
            Change::Goal(goal) => {
                state.steering.iter_mut().for_each(|steering| order(steering, &goal, flock))
            }
            Change::Traits(mask, traits) => {
                if let Some(steering) = state.steering {
                    flock.change(steering.body, 0, |intent, _, _| intent.traits.replace(mask, traits));
                }
            }
            Change::Parameter { index, value } => {
                state.animator.iter_mut().for_each(|animator| animator.set_at(index, value));
                writer.write_word(PARAMETER_PLANE + index / 4, index % 4, value.to_bits());
            }
            // These two depend on the voices, which only a device knows while it runs the animator.
            Change::Trigger { index } if writer.commands.is_some() => writer.trigger(index),
            Change::Enter { region, state, fade } if writer.commands.is_some() => {
                writer.enter(region, state, fade)
            }
            Change::Trigger { index } => {
                state.animator.iter_mut().for_each(|animator| animator.trigger_at(index))
            }
            Change::Enter { region, state: wanted, fade } => {
                state.animator.iter_mut().for_each(|animator| animator.enter(region, wanted, fade));
            }
            Change::Ik(ik) => {
                if let Some(goals) = state.goals.take() {
                    self.goal_ranges.give_back(goals.range);
                }
                if let Some(ik) = ik {
                    let edits = world_edits(&ik, &self.character);
                    state.goals = Some(GoalState { ik, range: self.goal_ranges.take(edits.len() as u32) });
                    writer.write_goals(state, &edits);
                }
                writer.write_links(state);
            }
            Change::Listen(entity) => {
                self.listeners += usize::from(entity.is_some());
                self.listeners -= usize::from(state.listener.is_some());
                state.listener = entity;
                writer.write_look(state);
                writer.write_links(state);
            }
        }
    }
}

impl SteeringState {
    fn wanted_speed(&self) -> f32 {
        if self.has_goal { self.speed } else { 0.0 }
    }
}

fn order(steering: &mut SteeringState, goal: &Goal, flock: &mut Flock) {
    steering.has_goal = !matches!(goal, Goal::None);
    flock.change(steering.body, Intent::ORDERED, |intent, table, ways| {
        intent.aim(goal, table, ways);
        intent.speed = steering.wanted_speed();
    });
}

/// The goals as edits whose targets are still in the world. The resident has checked them.
pub(super) fn world_edits(ik: &Ik, character: &Character) -> Vec<Edit> {
    let mut edits = Vec::new();
    let checked = ik.append_edits(character, &Transform::IDENTITY, None, &mut edits);
    debug_assert!(checked.is_ok());
    edits
}
