//! A scenario's groups of agents.

use std::path::{Path, PathBuf};

use throng::glam::{Vec3, Vec3Swizzles};
use throng::internal::{Checked, Read, TomlTable, list, require, within};
use throng::navigation::Area;

use super::choices::Choices;
use super::{Folder, number, rectangle};
use crate::content::model::BUILT_IN;

const MOST_GOALS: usize = 4096;
/// In metres a second: the mean of people who walk freely (Weidmann, 1993).
const USUAL_SPEED: f32 = 1.34;

/// Agents that are alike, and start in one area.
#[derive(Debug)]
pub struct Group {
    /// Empty if the file gives none.
    pub name: String,
    pub(crate) model: Option<PathBuf>,
    pub(crate) clips: Vec<String>,
    pub(crate) count: usize,
    /// Agents a second, if they come one by one.
    pub(crate) rate: Option<f32>,
    pub(crate) area: Area,
    pub(crate) goals: Vec<Area>,
    pub(crate) speed: f32,
    /// `None` for that of its character.
    pub(crate) radius: Option<f32>,
    pub(crate) mass: f32,
    pub(crate) team: u8,
    pub(crate) holds: bool,
    pub(crate) chases: bool,
    pub(crate) fighting: Option<Fighting>,
    /// Whether its area follows the scene's count of agents, so that its density stays.
    pub(crate) grows: bool,
    /// Whether an agent is despawned when it arrives.
    pub leaves: bool,
    /// In sRGB.
    pub(crate) color: Option<Vec3>,
    pub(crate) choices: Choices,
}

/// How the agents of a group fight.
#[derive(Debug, PartialEq)]
pub(crate) struct Fighting {
    /// The strikes that fell one.
    pub health: u16,
    /// The names of the clips; `None` to tell them from the model's names.
    pub strike: Option<String>,
    pub fall: Option<String>,
}

impl Fighting {
    fn read(table: &mut TomlTable<'_, '_>) -> Checked<Option<Self>> {
        let strike: Option<String> = table.or("strike", None)?;
        let fall: Option<String> = table.or("fall", None)?;
        let Some(health) = table.or::<Option<u32>>("health", None)? else {
            require("strike", strike.is_none(), "only a group with health strikes")?;
            return require("fall", fall.is_none(), "only a group with health falls").map(|()| None);
        };
        within("health", health, 1, 1000)?;
        Ok(Some(Self { health: health as u16, strike, fall }))
    }
}

impl Group {
    /// Whether an agent of it is at a goal. Steering says that it has `arrived` one step after it enters one.
    pub fn has_reached(&self, position: Vec3, arrived: bool) -> bool {
        arrived || self.goals.iter().any(|goal| goal.distance(position.xz()) == 0.0)
    }

    /// Whether the two would bake the same characters.
    pub(crate) fn shares_models_with(&self, other: &Self) -> bool {
        (&self.model, &self.clips, &self.fighting, &self.choices)
            == (&other.model, &other.clips, &other.fighting, &other.choices)
    }

    pub(super) fn read(table: &mut TomlTable<'_, '_>, folder: &Folder) -> Checked<Self> {
        table.insist("area");
        let model = table.with("model", |value| {
            if String::read(value)? == BUILT_IN { Ok(Path::new(BUILT_IN).into()) } else { folder.file(value) }
        })?;
        let team: u32 = table.or("team", 0)?;
        within("team", team, 0, 31)?;
        let group = Self {
            name: table.or("name", String::new())?,
            model,
            clips: table.or("clips", Vec::new())?,
            count: table.need::<u32>("count")? as usize,
            rate: table.or("rate", None)?,
            area: table.with("area", rectangle)?.unwrap_or_default(),
            goals: table.with("goals", |value| list(value, rectangle))?.unwrap_or_default(),
            speed: number(table, "speed", USUAL_SPEED, [0.0, 100.0])?,
            radius: table.or("radius", None)?,
            mass: number(table, "mass", 1.0, [1e-6, 1e6])?,
            team: team as u8,
            holds: table.or("hold", false)?,
            chases: table.or("chase", false)?,
            fighting: Fighting::read(table)?,
            grows: table.or("grow", false)?,
            leaves: table.or("leave", false)?,
            color: table.with("color", super::color)?,
            choices: Choices::read(table)?,
        };
        group.rate.iter().try_for_each(|rate| within("rate", *rate, 1e-3, 1e6))?;
        group.radius.iter().try_for_each(|radius| within("radius", *radius, 0.01, 100.0))?;
        let goals = group.goals.len();
        require(
            "goals",
            goals <= MOST_GOALS,
            format_args!("there are {goals}, and the limit is {MOST_GOALS}"),
        )?;
        require("chase", !group.chases || goals == 0, "a group has goals or chases, not both")?;
        require("health", group.fighting.is_none() || group.team != 0, "a group that fights needs a team")?;
        Ok(group)
    }
}
