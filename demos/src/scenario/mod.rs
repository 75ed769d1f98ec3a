//! Scenario files: scenes that a user writes. `docs/scenarios.md` describes the format.

mod choices;
mod ground;
mod group;
pub(crate) mod placing;

use std::path::{Path, PathBuf};

use throng::glam::{Quat, Vec2, Vec3};
use throng::internal::{
    Checked, Fault, Read, TomlTable, TomlValue, fs, list, read_text, read_toml, require, within,
};
use throng::navigation::Area;
use throng::particles::Effect;
use throng::{Error, Result, Transform};

pub(crate) use self::ground::GroundSpec;
pub(crate) use self::group::Fighting;
pub use self::group::Group;
use crate::content::effects::EffectSource;
use crate::input::Orbit;

const FORMAT: u32 = 1;

const MOST_GROUPS: usize = 1024;
const MOST_AGENTS: usize = 10_000_000;
const MOST_EFFECTS: usize = 1024;
const MOST_SCENERY: usize = 256;
/// In metres. Farther from the origin, a float is too coarse for a step of a walk.
const FARTHEST: f32 = 1e5;

/// An effect that only a scenario can show, since its births need strikes.
const BLOOD: &str = include_str!("../../effects/blood.toml");

/// The tables that only a scenario has.
const TABLES: [&str; 5] = ["ground", "group", "scenery", "effect", "camera"];

/// A checked scenario file. Its models are loaded when a scene is built from it.
#[derive(Debug)]
pub struct Scenario {
    /// `None` for one that is built in.
    pub file: Option<PathBuf>,
    text: String,
    /// Those that it names, in the order read.
    files: Vec<PathBuf>,
    pub(crate) ground: GroundSpec,
    /// In the file's order.
    pub groups: Vec<Group>,
    pub(crate) scenery: Vec<Scenery>,
    pub(crate) effects: Vec<(Effect, Vec3)>,
    pub(crate) camera: Option<Orbit>,
}

/// A model, and where its copies stand. Their heights count from the ground.
#[derive(Debug)]
pub(crate) struct Scenery {
    pub model: PathBuf,
    pub places: Vec<Transform>,
}

/// Finds the files that a scenario names.
struct Folder {
    path: PathBuf,
    named: std::cell::RefCell<Vec<PathBuf>>,
}

impl Folder {
    fn file(&self, value: &TomlValue<'_>) -> Checked<PathBuf> {
        let name = String::read(value)?;
        // A file that was written on Windows has its separators.
        let path = self.path.join(name.replace('\\', "/"));
        let metadata = fs::metadata(&path)
            .map_err(|cause| Fault::new("", format_args!("cannot read {name:?}: {cause}")))?;
        // Opening a pipe would wait for ever.
        require("", metadata.is_file(), format_args!("cannot read {name:?}: it is not a regular file"))?;
        self.named.borrow_mut().push(path.clone());
        Ok(path)
    }
}

impl Scenario {
    /// Reads a file.
    pub fn load(file: &Path) -> Result<Self> {
        let text = read_text(file, "a scenario file");
        text.and_then(|text| Self::parse(text, Some(file))).map_err(|error| error.in_file(file))
    }

    /// Whether a file is TOML with a table that only a scenario has.
    pub fn is_in(file: &Path) -> bool {
        let is_table = |key: &str| TABLES.iter().any(|table| table.eq_ignore_ascii_case(key));
        let has_table = |root: &TomlValue<'_>| {
            Ok(root.as_table().is_some_and(|table| table.keys().any(|key| is_table(key.get_ref()))))
        };
        fs::metadata(file).is_ok_and(|metadata| metadata.is_file())
            && read_text(file, "a scenario file").and_then(|text| read_toml(&text, has_table)) == Ok(true)
    }

    pub(crate) fn parse(text: String, file: Option<&Path>) -> Result<Self> {
        let folder = Folder {
            path: file.and_then(Path::parent).unwrap_or(Path::new("")).into(),
            named: Default::default(),
        };
        let scenario = read_toml(&text, |root| TomlTable::read(root, |table| Self::read(table, &folder)))?;
        Ok(Self { file: file.map(Into::into), text, files: folder.named.take(), ..scenario })
    }

    fn read(table: &mut TomlTable<'_, '_>, folder: &Folder) -> Checked<Self> {
        table.format(FORMAT)?;
        let groups = tables(table, "group", MOST_GROUPS, |table| Group::read(table, folder))?;
        let agents: usize = groups.iter().map(|group| group.count).sum();
        require(
            "group",
            agents <= MOST_AGENTS,
            format_args!("the groups have {agents} agents, and the limit is {MOST_AGENTS}"),
        )?;
        let used = groups
            .iter()
            .flat_map(|group| group.goals.iter().copied().chain([group.area]))
            .reduce(Area::union);
        let read_ground = |value| TomlTable::read(value, |table| GroundSpec::read(table, folder, used));
        Ok(Self {
            file: None,
            text: String::new(),
            files: Vec::new(),
            ground: table.with("ground", read_ground)?.unwrap_or_default(),
            groups,
            scenery: tables(table, "scenery", MOST_SCENERY, |table| read_scenery(table, folder))?,
            effects: tables(table, "effect", MOST_EFFECTS, |table| read_effect(table, folder))?,
            camera: table.with("camera", |value| TomlTable::read(value, read_camera))?,
        })
    }

    /// The agents of all its groups.
    pub fn agents(&self) -> usize {
        self.groups.iter().map(|group| group.count).sum()
    }

    /// Gives the groups that grow as much room for each of `agents` as they have for each of the file's. The point of an
    /// area that is nearest to the origin stays.
    pub(crate) fn grow_to(&mut self, agents: usize) -> Result<()> {
        let factor = (agents as f32 / self.agents().max(1) as f32).sqrt();
        for group in self.groups.iter_mut().filter(|group| group.grows) {
            let fixed = Vec2::ZERO.clamp(group.area.min(), group.area.max());
            let [min, max] =
                [group.area.min(), group.area.max()].map(|corner| fixed + (corner - fixed) * factor);
            group.area = Area::new(min, max)?;
            self.ground.ground.cover(group.area);
        }
        Ok(())
    }

    /// The particles of all its effects, once those are under way.
    pub fn particles(&self) -> usize {
        self.effects.iter().map(|(effect, _)| effect.steady_count() as usize).sum()
    }

    /// Its own file, and those that it names.
    pub fn files(&self) -> Vec<PathBuf> {
        self.file.iter().chain(&self.files).cloned().collect()
    }

    /// A hash of those, in hexadecimal; `None` for one that is built in.
    pub fn hash(&self) -> Result<Option<String>> {
        crate::system::files::hash(&self.files())
    }

    /// A mistake that only building its scene can find, with the line of its key.
    pub(crate) fn error(&self, key: &str, cause: impl std::fmt::Display) -> Error {
        let error = read_toml(&self.text, |_| Err::<(), _>(Fault::new(key, &cause))).err();
        let error = error.unwrap_or_else(|| Error::Invalid(cause.to_string()));
        self.file.iter().fold(error, Error::in_file)
    }
}

/// Reads an array of at most `most` tables.
fn tables<T>(
    table: &mut TomlTable<'_, '_>,
    key: &'static str,
    most: usize,
    read: impl Fn(&mut TomlTable<'_, '_>) -> Checked<T>,
) -> Checked<Vec<T>> {
    let read_all = |value: &TomlValue<'_>| {
        let count = value.as_array().map_or(0, |items| items.len());
        require("", !value.is_table(), format_args!("write [[{key}]], with two brackets, before each"))?;
        require("", count <= most, format_args!("there are {count}, and the limit is {most}"))?;
        list(value, |item| TomlTable::read(item, &read))
    };
    Ok(table.with(key, read_all)?.unwrap_or_default())
}

/// A number within a range, or `default`.
fn number(
    table: &mut TomlTable<'_, '_>,
    key: &'static str,
    default: f32,
    [least, most]: [f32; 2],
) -> Checked<f32> {
    let value = table.or(key, default)?;
    within(key, value, least, most).map(|()| value)
}

/// Red, green and blue.
fn color(value: &TomlValue<'_>) -> Checked<Vec3> {
    let color = Vec3::read(value)?;
    color.to_array().into_iter().try_for_each(|part| within("", part, 0.0, 1.0))?;
    Ok(color)
}

fn coordinates<const N: usize>(value: &TomlValue<'_>) -> Checked<[f32; N]> {
    let numbers = <[f32; N]>::read(value)?;
    numbers.iter().try_for_each(|number| within("", *number, -FARTHEST, FARTHEST)).map(|()| numbers)
}

fn point(value: &TomlValue<'_>) -> Checked<Vec3> {
    coordinates(value).map(Vec3::from)
}

fn rectangle(value: &TomlValue<'_>) -> Checked<Area> {
    let [x0, z0, x1, z1] = coordinates(value)?;
    Area::new([x0, z0].into(), [x1, z1].into()).map_err(|error| Fault::new("", error))
}

fn read_scenery(table: &mut TomlTable<'_, '_>, folder: &Folder) -> Checked<Scenery> {
    table.insist("model");
    let model = table.with("model", |value| folder.file(value))?.unwrap_or_default();
    let rotation = Quat::from_rotation_y(number(table, "heading", 0.0, [-360.0, 360.0])?.to_radians());
    let scale = number(table, "scale", 1.0, [1e-4, 1e4])?;
    let positions = table.with("positions", |value| list(value, point))?.unwrap_or(vec![Vec3::ZERO]);
    Ok(Scenery {
        model,
        places: positions.into_iter().map(|position| Transform { position, rotation, scale }).collect(),
    })
}

fn read_effect(table: &mut TomlTable<'_, '_>, folder: &Folder) -> Checked<(Effect, Vec3)> {
    let effect = match table.with("effect", |value| load_effect(value, folder))? {
        Some(effect) => effect,
        None => load_source(&EffectSource::find("fountain"), folder)?,
    };
    let is_free = !crate::content::effects::wants_surface(&effect);
    require(
        "effect",
        is_free,
        "it starts on a character's skin, and a scenario's effects stand by themselves",
    )?;
    Ok((effect, table.with("position", point)?.unwrap_or_default()))
}

fn load_effect(value: &TomlValue<'_>, folder: &Folder) -> Checked<Effect> {
    let name = String::read(value)?;
    if name.eq_ignore_ascii_case("blood") {
        return Effect::parse(BLOOD).map_err(|error| Fault::new("", error));
    }
    let source = match EffectSource::find(&name) {
        Ok(built_in @ EffectSource::BuiltIn(_)) => Ok(built_in),
        Ok(EffectSource::File(_)) => Ok(EffectSource::File(folder.file(value)?)),
        Err(error) => folder.file(value).map(EffectSource::File).map_err(|_| error),
    };
    load_source(&source, folder)
}

fn load_source(source: &Result<EffectSource>, folder: &Folder) -> Checked<Effect> {
    let source = source.as_ref().map_err(|error| Fault::new("", error))?;
    folder.named.borrow_mut().extend(source.files().into_iter().skip(1));
    source.load().map_err(|error| Fault::new("", error))
}

fn read_camera(table: &mut TomlTable<'_, '_>) -> Checked<Orbit> {
    Ok(Orbit {
        target: table.with("target", point)?.unwrap_or(Vec3::Y),
        yaw: number(table, "yaw", 0.0, [-360.0, 360.0])?.to_radians(),
        pitch: number(table, "pitch", 35.0, [-88.0, 88.0])?.to_radians(),
        distance: number(table, "distance", 30.0, [0.3, 1e4])?,
    })
}
