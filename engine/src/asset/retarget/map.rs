//! Joint map files, which are TOML. `docs/retargeting.md` describes the format.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::bone::Bone;
use super::names::without_namespace;
use crate::asset::RawCharacter;
use crate::base::error::ensure;
use crate::base::names::choose;
use crate::base::text::{line_at, read_text};
use crate::{Error, Result};

pub(super) const FORMAT: u8 = 1;
const MOST_BYTES: usize = 256 << 10;

/// Says which joints are which, in place of what retargeting would find. The default says nothing.
///
/// ```
/// let map = throng::asset::JointMap::parse(r#"
///     format = 1
///
///     [character]
///     hips = "torso_joint_1"
///     left_upper_arm = "arm_joint_L_1"
///
///     [pairs]
///     Tail = "tail_01"
/// "#)?;
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct JointMap {
    file: Option<PathBuf>,
    character: Vec<(Bone, Entry)>,
    motion: Vec<(Bone, Entry)>,
    /// By the name of the character's joint.
    pairs: Vec<(String, Entry)>,
}

/// One line of the file.
#[derive(Clone, Debug)]
struct Entry {
    line: usize,
    key: String,
    /// Empty for none.
    joint: String,
}

/// A joint map for two given skeletons. `None` rules a bone or a joint out.
#[derive(Default)]
pub(super) struct Given {
    pub character: BTreeMap<Bone, Option<usize>>,
    pub motion: BTreeMap<Bone, Option<usize>>,
    pub pairs: BTreeMap<usize, Option<usize>>,
}

fn fault(line: usize, key: &str, cause: impl Display) -> Error {
    Error::Invalid(format!("line {line}: {key}: {cause}").replace(char::is_control, " "))
}

impl JointMap {
    /// Reads a joint map file.
    ///
    /// # Errors
    /// [`Error::File`], with the line and key of the first mistake.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let map = read_text(path, "a joint map").and_then(|text| Self::parse(&text));
        Ok(Self { file: Some(path.to_owned()), ..map.map_err(|error| error.in_file(path))? })
    }

    /// Reads the text of a joint map file.
    ///
    /// # Errors
    /// [`Error::Invalid`], with the line and key of the first mistake.
    pub fn parse(text: &str) -> Result<Self> {
        // Each entry counts the lines before it.
        ensure!(text.len() <= MOST_BYTES, "it is too large for a joint map");
        let root = DeTable::parse(text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let line = line_at(text, span.start);
            let key = text.lines().nth(line - 1).and_then(|line| line.split('=').next()).unwrap_or_default();
            fault(line, &format!("{:.60}", key.trim()), error.message())
        })?;
        let line_of = |value: &Spanned<DeValue<'_>>| line_at(text, value.span().start);
        // First, since another format may have other keys.
        let is_format = |key: &str| key.eq_ignore_ascii_case("format");
        let Some((format_key, format)) = root.get_ref().iter().find(|(key, _)| is_format(key.get_ref()))
        else {
            return Err(fault(
                1,
                "format",
                format_args!("is missing; start the file with format = {FORMAT}"),
            ));
        };
        if text[format.span()].parse() != Ok(f64::from(FORMAT)) {
            let cause = format!("this version reads format {FORMAT}, not {:.60}", &text[format.span()]);
            return Err(fault(line_of(format), "format", cause));
        }

        let mut map = Self::default();
        let bones: Vec<(String, Bone)> = Bone::all().map(|bone| (bone.to_string(), bone)).collect();
        for (title, table) in root.get_ref().iter().filter(|(title, _)| *title != format_key) {
            let fail = |cause: &dyn Display| fault(line_of(table), title.get_ref(), cause);
            let titles = ["character", "motion", "pairs"].map(|title| (title, title));
            let title = choose("table", title.get_ref(), titles).map_err(|error| fail(&error))?;
            let table = table
                .get_ref()
                .as_table()
                .ok_or_else(|| fail(&format_args!("expected the table [{title}]")))?;
            for (name, value) in table {
                let name = name.get_ref();
                let line = line_of(value);
                let key = format!("{title}.{name}");
                let Some(joint) = value.get_ref().as_str() else {
                    let hint =
                        if value.get_ref().is_table() { "; a key with a dot needs quotes too" } else { "" };
                    let found = value.get_ref().type_str();
                    let cause = format!("expected a joint's name in quotes, but found this {found}{hint}");
                    return Err(fault(line, &key, cause));
                };
                let entry = Entry { line, key, joint: joint.to_owned() };
                if title == "pairs" {
                    map.pairs.push((name.to_string(), entry));
                    continue;
                }
                let bone = choose("bone", name, bones.iter().map(|(name, bone)| (&**name, *bone)));
                let bone = bone.map_err(|error| fault(line, &entry.key, error))?;
                if title == "motion" { &mut map.motion } else { &mut map.character }.push((bone, entry));
            }
        }
        Ok(map)
    }

    pub(super) fn resolve(&self, character: &RawCharacter, motion: &RawCharacter) -> Result<Given> {
        let given = || {
            let mut pairs = BTreeMap::new();
            for (name, entry) in &self.pairs {
                pairs.insert(entry.find(name, "character", character)?, entry.joint_of("motion", motion)?);
            }
            Ok(Given {
                character: bones(&self.character, "character", character)?,
                motion: bones(&self.motion, "motion", motion)?,
                pairs,
            })
        };
        given().map_err(|error: Error| match &self.file {
            Some(file) => error.in_file(file),
            None => error,
        })
    }
}

fn bones(
    entries: &[(Bone, Entry)],
    whose: &str,
    raw: &RawCharacter,
) -> Result<BTreeMap<Bone, Option<usize>>> {
    let mut bones = BTreeMap::new();
    for (bone, entry) in entries {
        let joint = entry.joint_of(whose, raw)?;
        if let Some((other, _)) = bones.iter().find(|(_, taken)| joint.is_some() && **taken == joint) {
            return Err(fault(entry.line, &entry.key, format_args!("{:?} is already {other}", entry.joint)));
        }
        if bones.insert(*bone, joint).is_some() {
            return Err(fault(entry.line, &entry.key, "is given twice"));
        }
    }
    Ok(bones)
}

impl Entry {
    fn joint_of(&self, whose: &str, raw: &RawCharacter) -> Result<Option<usize>> {
        (!self.joint.is_empty()).then(|| self.find(&self.joint, whose, raw)).transpose()
    }

    fn find(&self, name: &str, whose: &str, raw: &RawCharacter) -> Result<usize> {
        find_joint(name, whose, raw).map_err(|error| fault(self.line, &self.key, error))
    }
}

/// By its name in any letter case, with or without its namespace, or by its index as in `node 12`.
fn find_joint(name: &str, whose: &str, raw: &RawCharacter) -> Result<usize> {
    let names = || raw.joints.iter().map(|joint| &*joint.name).zip(0..).filter(|(name, _)| !name.is_empty());
    let what = format!("joint of the {whose}");
    let index = name.strip_prefix("node ").and_then(|index| index.parse().ok());
    choose(&what, name, names()).or_else(|error| {
        let bare = choose(&what, name, names().map(|(name, joint)| (without_namespace(name), joint)));
        bare.ok().or(index.filter(|index| *index < raw.joints.len())).ok_or(error)
    })
}

/// What a joint map calls a joint: its name, or its index if that is empty or an earlier joint's too.
pub(super) fn spelling(raw: &RawCharacter, joint: usize) -> String {
    let name = &raw.joints[joint].name;
    let is_own = !name.is_empty() && raw.joints[..joint].iter().all(|other| other.name != *name);
    if is_own { name.clone() } else { format!("node {joint}") }
}
