//! A resident's state as the device holds it, and the commands that change it there.
//!
//! The state is planes of four words for each resident:
//!
//! | Plane | Words |
//! |---|---|
//! | Place | The position and the scale |
//! | Rotation | A quaternion |
//! | Look | The packed tint, the generation, the flags, and one more than the slot of its body |
//! | Base | A playback's clips, blend, phase and rate; or the start of its gaits, their speed and their two phases |
//! | Links | The entity that its events name (two words), the span of its goals, and the start of its machine |
//! | Animator, and on | As `animation/planes.rs` has them |

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use super::state::{Base, ResidentState};
use crate::Transform;
use crate::animation::Fade;
use crate::animation::planes::Words;
use crate::pose::edit::Edit;

pub(super) const PLACE_PLANE: usize = 0;
pub(super) const ROTATION_PLANE: usize = 1;
pub(super) const LOOK_PLANE: usize = 2;
pub(super) const BASE_PLANE: usize = 3;
pub(super) const LINKS_PLANE: usize = 4;
pub(super) const ANIMATOR_PLANE: usize = 5;
pub(super) const PARAMETER_PLANE: usize = 6;
/// This bounds a resident's state, so that a block of the device's table always holds many.
pub(crate) const MOST_PLANES: usize = 64;

const ALIVE: u32 = 1;
const PLAYS: u32 = 2;
const WALKS: u32 = 4;
const ROOT_MOTION: u32 = 8;
const LISTENS: u32 = 16;
const REPEAT_SHIFT: u32 = 8;
/// The bits from here on are one more than the index of its variant, or zero if its character has no choices.
const VARIANT_SHIFT: u32 = 16;

/// One change to one resident on the device.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Command {
    slot_plus_one: u32,
    /// An [`Action`], plus four times its operand.
    action: u32,
    words: Words,
}

#[derive(Clone, Copy)]
enum Action {
    /// The operand is 16 times a plane, plus a bit for each of its words to replace.
    Write,
    /// Sets bits of the animator's plane.
    Trigger,
    /// The operand is a region. The words are a state, and a fade's seconds, easing and `keep_phase`.
    Enter,
    /// The operand counts fours of words in the buffer of edits.
    WriteGoal,
}

impl Command {
    pub fn slot(&self) -> usize {
        self.slot_plus_one as usize - 1
    }
}

/// Lists the commands for one resident. Off the GPU path it lists none.
pub(super) struct CommandWriter<'a> {
    pub commands: Option<&'a mut Vec<Command>>,
    pub slot: u32,
}

impl CommandWriter<'_> {
    fn push(&mut self, action: Action, operand: usize, words: Words) {
        if let Some(commands) = &mut self.commands {
            let action = action as u32 + 4 * operand as u32;
            commands.push(Command { slot_plus_one: self.slot + 1, action, words });
        }
    }

    pub fn write(&mut self, plane: usize, words: Words) {
        self.push(Action::Write, 16 * plane + 15, words);
    }

    /// Leaves the plane's other words as they are.
    pub fn write_word(&mut self, plane: usize, lane: usize, word: u32) {
        self.push(Action::Write, 16 * plane + (1 << lane), [word; 4]);
    }

    pub fn trigger(&mut self, parameter: usize) {
        self.push(Action::Trigger, 0, [0, 1 << parameter, 0, 0]);
    }

    pub fn enter(&mut self, region: usize, state: usize, fade: Fade) {
        let words = [state as u32, fade.seconds.to_bits(), fade.easing as u32, fade.keep_phase.into()];
        self.push(Action::Enter, region, words);
    }

    pub fn write_transform(&mut self, transform: &Transform) {
        self.write(PLACE_PLANE, bytemuck::cast(transform.position.extend(transform.scale)));
        self.write(ROTATION_PLANE, bytemuck::cast(transform.rotation));
    }

    pub fn write_look(&mut self, state: &ResidentState) {
        let base = match &state.base {
            Base::None => 0,
            Base::Playback(playback) => PLAYS | (playback.repeat as u32) << REPEAT_SHIFT,
            Base::Locomotion(_) => WALKS,
        };
        let root_motion = if state.root_motion { ROOT_MOTION } else { 0 };
        let listens = if state.listener.is_some() { LISTENS } else { 0 };
        let tint = u32::from_le_bytes(state.instance().tint);
        let body = state.steering.map_or(0, |steering| steering.body + 1);
        let variant = state.variant.map_or(0, |index| u32::from(index) + 1) << VARIANT_SHIFT;
        self.write(
            LOOK_PLANE,
            [tint, state.generation, ALIVE | base | root_motion | listens | variant, body],
        );
    }

    pub fn write_base(&mut self, state: &ResidentState) {
        let (first, [x, y, z]) = match &state.base {
            Base::None => return,
            Base::Playback(playback) => {
                let [first, second] = playback.clips.map(u32::from);
                (first | second << 16, [playback.blend, playback.phase, playback.rate])
            }
            Base::Locomotion(locomotion) => {
                (state.gaits_start, [locomotion.speed, locomotion.phases[0], locomotion.phases[1]])
            }
        };
        self.write(BASE_PLANE, [first, x.to_bits(), y.to_bits(), z.to_bits()]);
    }

    pub fn write_links(&mut self, state: &ResidentState) {
        let entity = state.listener.map_or(0, |entity| entity.to_bits().get());
        let goals = state.goals.as_ref().map_or(0, |goals| goals.range.first << 8 | goals.range.count);
        self.write(LINKS_PLANE, [entity as u32, (entity >> 32) as u32, goals, state.machine_start]);
    }

    /// `edits` are in the world's space, and go after the room for their twins in the model's.
    pub fn write_goals(&mut self, state: &ResidentState, edits: &[Edit]) {
        let Some(goals) = &state.goals else { return };
        let first = (goals.range.first + goals.range.count) as usize * size_of::<Edit>() / size_of::<Words>();
        for (index, words) in bytemuck::cast_slice::<_, Words>(edits).iter().enumerate() {
            self.push(Action::WriteGoal, first + index, *words);
        }
    }

    /// All but its goals.
    pub fn write_whole(&mut self, state: &ResidentState) {
        if self.commands.is_none() {
            return;
        }
        self.write_transform(&state.transform);
        self.write_look(state);
        self.write_base(state);
        self.write_links(state);
        if let Some(animator) = &state.animator {
            animator.write_planes(|plane, words| self.write(ANIMATOR_PLANE + plane, words));
        }
    }
}

/// The transform in the words of the first two planes.
pub(super) fn transform_from([x, y, z, scale]: [f32; 4], rotation: [f32; 4]) -> Transform {
    Transform { position: Vec3::new(x, y, z), rotation: Quat::from_array(rotation), scale }
}

impl ResidentState {
    /// Takes over what the control kernel has made of its planes, unless they are of the slot's last resident.
    pub(crate) fn read_planes(&mut self, read: impl Fn(usize) -> Words) {
        if read(LOOK_PLANE)[1] != self.generation {
            return;
        }
        let floats = |plane| read(plane).map(f32::from_bits);
        self.transform = transform_from(floats(PLACE_PLANE), floats(ROTATION_PLANE));
        let [_, _, first_phase, second_phase] = floats(BASE_PLANE);
        match &mut self.base {
            Base::None => {}
            Base::Playback(playback) => playback.phase = first_phase,
            Base::Locomotion(locomotion) => locomotion.phases = [first_phase, second_phase],
        }
        if let Some(animator) = &mut self.animator {
            animator.read_planes(|plane| read(ANIMATOR_PLANE + plane));
        }
    }
}

#[cfg(all(test, feature = "gpu"))]
mod tests {
    use throng_shaders::RESIDENT_APPLY;

    use super::*;
    use crate::gpu::layout_check::{assert_layout, wgsl_constant};

    #[test]
    fn layouts_match_the_shader() {
        assert_layout!(RESIDENT_APPLY, Command { slot_plus_one, action, words });
        macro_rules! same {
            ($($name:ident),+) => {
                $(assert_eq!(wgsl_constant(RESIDENT_APPLY, stringify!($name)) as usize, $name as usize, stringify!($name));)+
            };
        }
        same!(
            PLACE_PLANE,
            ROTATION_PLANE,
            LOOK_PLANE,
            BASE_PLANE,
            LINKS_PLANE,
            ANIMATOR_PLANE,
            PARAMETER_PLANE
        );
        same!(ALIVE, PLAYS, WALKS, ROOT_MOTION, LISTENS, REPEAT_SHIFT, VARIANT_SHIFT);
        let actions = [
            ("WRITE", Action::Write),
            ("TRIGGER", Action::Trigger),
            ("ENTER", Action::Enter),
            ("WRITE_GOAL", Action::WriteGoal),
        ];
        for (name, action) in actions {
            assert_eq!(wgsl_constant(RESIDENT_APPLY, name), action as u32, "{name}");
        }
    }
}
