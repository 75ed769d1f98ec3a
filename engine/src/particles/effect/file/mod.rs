//! Effect files, which are TOML. `docs/effects.md` describes the format.

mod assets;
mod emitter;
mod force;
mod look;
mod values;

use std::path::{Path, PathBuf};

use toml::de::DeValue;

use self::assets::Folder;
use crate::Result;
use crate::base::fault::Checked;
use crate::base::text::read_text;
use crate::base::toml_table::{TomlTable, list, read_toml};
use crate::particles::Effect;

const FORMAT: u32 = 1;

impl Effect {
    /// Reads an effect file. The textures and meshes that it names are found from its folder.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File), with the line and key of the first mistake.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        load(path.as_ref()).0
    }

    /// Reads the text of an effect file, which may not name other files.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), with the line and key of the first mistake.
    pub fn parse(text: &str) -> Result<Self> {
        parse(text, None)
    }

    /// The textures and meshes that loading the effect file at `path` reads, up to its first mistake. Watch them to
    /// know when to load it again.
    pub fn dependencies(path: impl AsRef<Path>) -> Vec<PathBuf> {
        load(path.as_ref()).1
    }
}

fn load(path: &Path) -> (Result<Effect>, Vec<PathBuf>) {
    let folder = Folder { path: path.parent().unwrap_or(Path::new("")), opened: Default::default() };
    let effect = read_text(path, "an effect file").and_then(|text| parse(&text, Some(&folder)));
    (effect.map_err(|error| error.in_file(path)), folder.opened.take())
}

fn parse(text: &str, folder: Option<&Folder<'_>>) -> Result<Effect> {
    read_toml(text, |root| effect(root, folder))
}

fn effect(root: &DeValue<'_>, folder: Option<&Folder<'_>>) -> Checked<Effect> {
    let (parameters, emitters) = TomlTable::read(root, |table| {
        table.format(FORMAT)?;
        let parameters = table.with("parameters", values::parameters)?;
        Ok((parameters, table.with("emitter", |value| list(value, |value| emitter::read(value, folder)))?))
    })?;
    Effect::checked(emitters.unwrap_or_default(), parameters.unwrap_or_default())
}
