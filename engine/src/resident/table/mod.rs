//! The residents of one character, by slot.

mod advance;
mod apply;
mod ids;

use std::collections::BTreeMap;

use self::ids::ResidentIds;
use super::Report;
use super::command::{ANIMATOR_PLANE, BASE_PLANE, Command, CommandWriter, LINKS_PLANE};
use super::goal_ranges::GoalRanges;
use super::report::ReportInputs;
use super::state::ResidentState;
use crate::Character;
use crate::agents::table::AgentTable;
use crate::animation::StateMachine;
use crate::animation::program::clip_entries;
use crate::base::shared_table::SharedTable;
use crate::base::slots::{Move, fit_column};
use crate::navigation::HeightMap;
use crate::steering::records::Body;

/// What the device must have room for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Needs {
    pub slots: usize,
    pub planes: usize,
    pub edits: usize,
    /// Whether some resident has an animator, and so may play any layers.
    pub animators: bool,
}

impl Needs {
    pub fn max(self, other: Self) -> Self {
        Self {
            slots: self.slots.max(other.slots),
            planes: self.planes.max(other.planes),
            edits: self.edits.max(other.edits),
            animators: self.animators || other.animators,
        }
    }
}

/// One step of a table, for the device.
#[derive(Debug)]
pub(crate) struct TableStep {
    pub needs: Needs,
    pub listeners: usize,
    /// They precede the commands. Both their slots rise.
    pub moves: Vec<Move>,
    /// In the order of their slots.
    pub commands: Vec<Command>,
}

impl TableStep {
    /// Where its moves take the resident of a slot.
    pub fn slot_after_moves(&self, slot: u32) -> u32 {
        self.moves.binary_search_by_key(&slot, |moved| moved.from).map_or(slot, |nth| self.moves[nth].to)
    }
}

#[derive(Debug)]
pub(crate) struct ResidentTable {
    character: Character,
    /// Of the ground, as the last step saw them.
    pub heights: Option<HeightMap>,
    /// What culling and posing read on the CPU paths. On the GPU path only its length and its fades are current.
    pub agents: AgentTable,
    pub states: Vec<Option<ResidentState>>,
    pub ids: ResidentIds,
    /// Those that the last step saw.
    pub count: usize,
    /// The clips, then the gaits and the machines.
    pub program: SharedTable,
    /// The machine that was last put into the program, and where.
    last_machine: Option<(StateMachine, u32)>,
    goal_ranges: GoalRanges,
    /// The watched slots, each with the device's latest report.
    watched: BTreeMap<u32, Option<Report>>,
    listeners: usize,
    animators: usize,
    /// The most that a resident has needed.
    planes: usize,
    generations: u32,
    /// Whether the last step ran on the CPU, so that the states and the agents are current.
    advanced_on_cpu: bool,
    /// Those of this step so far, while a device follows the table.
    commands: Option<Vec<Command>>,
    /// Those of this step.
    moves: Vec<Move>,
}

impl ResidentTable {
    /// Where the clips start in the program.
    const CLIPS_START: u32 = 1;

    pub fn new(character: Character) -> Self {
        let mut program = SharedTable::default();
        program.intern(&clip_entries(character.clips()));
        Self {
            character,
            heights: None,
            agents: AgentTable::default(),
            states: Vec::new(),
            ids: ResidentIds::default(),
            count: 0,
            program,
            last_machine: None,
            goal_ranges: GoalRanges::default(),
            watched: BTreeMap::new(),
            listeners: 0,
            animators: 0,
            planes: ANIMATOR_PLANE,
            generations: 0,
            advanced_on_cpu: false,
            commands: None,
            moves: Vec::new(),
        }
    }

    /// From now on every change also makes commands. The first ones give an empty device every resident.
    pub fn start_commands(&mut self) {
        self.advanced_on_cpu = false;
        let commands = self.commands.insert(Vec::new());
        for (state, slot) in self.states.iter().zip(0..) {
            let Some(state) = state else { continue };
            let mut writer = CommandWriter { commands: Some(commands), slot };
            writer.write_whole(state);
            if let Some(goals) = &state.goals {
                writer.write_goals(state, &apply::world_edits(&goals.ik, &self.character));
            }
        }
    }

    pub fn stop_commands(&mut self) {
        self.commands = None;
        self.watched.values_mut().for_each(|report| *report = None);
    }

    /// Drops the gaits and machines that nobody uses, once there are many. No step may be waiting for a device.
    pub fn compact_program(&mut self) {
        let starts = self.states.iter().flatten().flat_map(|state| [state.gaits_start, state.machine_start]);
        let Some(moved) = self.program.compact(self.states.len(), starts.chain([Self::CLIPS_START])) else {
            return;
        };
        self.last_machine = None;
        for (state, slot) in self.states.iter_mut().zip(0..) {
            let Some(state) = state else { continue };
            let mut writer = CommandWriter { commands: self.commands.as_mut(), slot };
            let starts =
                [(&mut state.gaits_start, BASE_PLANE, 0), (&mut state.machine_start, LINKS_PLANE, 3)];
            for (start, plane, lane) in starts {
                if moved[*start as usize] != *start {
                    *start = moved[*start as usize];
                    writer.write_word(plane, lane, *start);
                }
            }
        }
    }

    /// Once most of the room for IK goals is unused, gives every goal a new place. It precedes the changes of a step.
    pub fn compact_goals(&mut self) {
        if !self.goal_ranges.is_sparse() || self.has_commands() {
            return;
        }
        self.goal_ranges = GoalRanges::default();
        for (state, slot) in self.states.iter_mut().zip(0..) {
            let Some(state) = state else { continue };
            let Some(goals) = &mut state.goals else { continue };
            let edits = apply::world_edits(&goals.ik, &self.character);
            goals.range = self.goal_ranges.take(edits.len() as u32);
            let mut writer = CommandWriter { commands: self.commands.as_mut(), slot };
            writer.write_goals(state, &edits);
            writer.write_links(state);
        }
    }

    fn has_commands(&self) -> bool {
        self.commands.as_ref().is_some_and(|commands| !commands.is_empty())
    }

    /// Follows the last change of a step. Returns the step if a device has something to do in it.
    pub fn end_changes(&mut self) -> Option<TableStep> {
        let step = self.take_step();
        self.goal_ranges.end_step();
        fit_column(&mut self.states, self.ids.slots.end());
        self.agents.resize(self.ids.slots.end());
        step
    }

    /// The commands so far, if a device follows the table and it has any slots.
    pub fn take_step(&mut self) -> Option<TableStep> {
        let needs = Needs {
            slots: self.states.len(),
            planes: self.planes,
            edits: self.goal_ranges.edits(),
            animators: self.animators > 0,
        };
        let moves = std::mem::take(&mut self.moves);
        let mut commands = std::mem::take(self.commands.as_mut().filter(|_| needs.slots > 0)?);
        commands.sort_by_key(Command::slot);
        Some(TableStep { needs, listeners: self.listeners, moves, commands })
    }

    /// `None` unless the resident is watched. `step` and `bodies` are the CPU's, which count only off the GPU path.
    pub fn report(&self, id: u32, step: u64, bodies: &[Body]) -> Option<Report> {
        let slot = self.ids.slot_of(id);
        let latest = self.watched.get(&slot)?;
        if !self.advanced_on_cpu {
            return latest.clone();
        }
        let state = self.states[slot as usize].as_ref()?;
        let body = state.body(bodies).copied().unwrap_or_default();
        let inputs = ReportInputs::of(state, &self.character, self.heights.as_ref());
        Some(Report::of(step, state, inputs, self.agents.layers[slot as usize], body))
    }

    /// The slot in the flock of a resident that is steered.
    pub fn body_of(&self, id: u32) -> Option<u32> {
        Some(self.states.get(self.ids.slot_of(id) as usize)?.as_ref()?.steering?.body)
    }

    pub fn watched_count(&self) -> usize {
        self.watched.len()
    }

    /// The watched slots in rising order, each with what its report needs.
    pub fn watched(&self) -> impl Iterator<Item = (u32, ReportInputs)> {
        self.watched.keys().filter_map(|slot| {
            Some((
                *slot,
                ReportInputs::of(
                    self.states[*slot as usize].as_ref()?,
                    &self.character,
                    self.heights.as_ref(),
                ),
            ))
        })
    }

    /// Keeps a report from the device, unless its resident has gone or is no longer watched.
    pub fn take_report(&mut self, report: Report) {
        let ReportInputs { id, generation, .. } = report.inputs;
        let slot = self.ids.slot_of(id);
        let state = self.states.get(slot as usize).and_then(Option::as_ref);
        let latest = self.watched.get_mut(&slot);
        if let Some(latest) = latest.filter(|_| state.is_some_and(|state| state.generation == generation)) {
            *latest = Some(report);
        }
    }
}
