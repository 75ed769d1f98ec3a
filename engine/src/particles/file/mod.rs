//! Effect files, which are TOML. `docs/effects.md` describes the format.

mod assets;
mod emitter;
mod look;
mod table;

use std::io::Read as _;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use self::table::{Read, Table, list, locate};
use super::Effect;
use super::check::{Checked, Fault};
use crate::error::ensure;
use crate::{Error, Result};

const FORMAT: u32 = 1;
const MOST_BYTES: u64 = 16 << 20;

impl Effect {
    /// Reads an effect file. The textures and meshes that it names are found from its folder.
    ///
    /// # Errors
    /// [`Error::File`], with the line and key of the first mistake.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let parse = |text: String| parse(&text, Some(path.parent().unwrap_or(Path::new(""))));
        read_text(path).and_then(parse).map_err(|error| error.in_file(path))
    }

    /// Reads the text of an effect file, which may not name other files.
    ///
    /// # Errors
    /// [`Error::Invalid`], with the line and key of the first mistake.
    pub fn parse(text: &str) -> Result<Self> {
        parse(text, None)
    }
}

fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::Invalid(error.to_string()))?;
    ensure!(bytes.len() as u64 <= MOST_BYTES, "it is too large for an effect file");
    let text = crate::text::decode_text(&bytes);
    ensure!(!text.contains('\0'), "it is not text, as an effect file is");
    Ok(text.into_owned())
}

fn parse(text: &str, folder: Option<&Path>) -> Result<Effect> {
    let fail = |offset: usize, cause: &str| {
        let line = text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1;
        Error::Invalid(format!("line {line}: {}", cause.replace(char::is_control, " ")))
    };
    let root = DeTable::parse(text)
        .map_err(|error| fail(error.span().map_or(0, |span| span.start), error.message()))?;
    let root = DeValue::Table(root.into_inner());
    effect(&root, folder).map_err(|fault| fail(locate(&root, &fault.key), &fault.to_string()))
}

fn effect(root: &DeValue<'_>, folder: Option<&Path>) -> Checked<Effect> {
    let emitters = Table::read(root, |table| {
        table.with("format", |value| match u32::read(value)? {
            FORMAT => Ok(()),
            other => Err(Fault::new("", format_args!("this version reads format {FORMAT}, not {other}"))),
        })?;
        table.with("emitter", |value| list(value, |value| emitter::read(value, folder)))
    })?;
    Effect::checked(emitters.unwrap_or_default())
}
