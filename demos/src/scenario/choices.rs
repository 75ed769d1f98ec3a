//! The ways in which the agents of a group differ: its keys `parts`, `palettes` and `builds`.

use throng::asset::RawCharacter;
use throng::glam::Vec3;
use throng::internal::{Checked, Read, TomlTable, TomlValue, list, require, within};

/// Of choices of each kind, and of the options of one.
const MOST_CHOICES: usize = 15;
const MOST_OPTIONS: usize = 32;

#[derive(Debug, PartialEq)]
pub(crate) struct Choices {
    /// For each choice and each of its options, the names of the parts.
    parts: Vec<Vec<Vec<String>>>,
    palettes: Vec<Palette>,
    builds: Vec<f32>,
}

#[derive(Debug, PartialEq)]
struct Palette {
    names: Vec<String>,
    /// In sRGB.
    colors: Vec<Vec3>,
}

/// One name, or a list of them. An empty name is none.
fn names(value: &TomlValue<'_>) -> Checked<Vec<String>> {
    let names = if value.is_array() { Vec::read(value)? } else { vec![String::read(value)?] };
    Ok(names.into_iter().filter(|name: &String| !name.is_empty()).collect())
}

fn options<T>(value: &TomlValue<'_>, read: impl Fn(&TomlValue<'_>) -> Checked<T>) -> Checked<Vec<T>> {
    let options = list(value, read)?;
    let count = options.len();
    require(
        "",
        (1..=MOST_OPTIONS).contains(&count),
        format_args!("has {count} options, not 1 to {MOST_OPTIONS}"),
    )?;
    Ok(options)
}

impl Choices {
    pub fn read(table: &mut TomlTable<'_, '_>) -> Checked<Self> {
        let parts =
            table.with("parts", |value| list(value, |choice| options(choice, names)))?.unwrap_or_default();
        let count = parts.len();
        require(
            "parts",
            count <= MOST_CHOICES,
            format_args!("there are {count}, and the limit is {MOST_CHOICES}"),
        )?;
        let palettes = super::tables(table, "palettes", MOST_CHOICES, |table| {
            table.insist("of");
            table.insist("colors");
            let names = table.with("of", names)?.unwrap_or_default();
            Ok(Palette {
                names,
                colors: table.with("colors", |value| options(value, super::color))?.unwrap_or_default(),
            })
        })?;
        let width = |value: &TomlValue<'_>| {
            f32::read(value).and_then(|width| within("", width, 0.5, 1.5).map(|()| width))
        };
        Ok(Self {
            parts,
            palettes,
            builds: table.with("builds", |value| options(value, width))?.unwrap_or_default(),
        })
    }

    pub fn has_palettes(&self) -> bool {
        !self.palettes.is_empty()
    }

    /// Gives them to a model. An error comes with the key that it is about.
    pub fn add_to(&self, raw: &mut RawCharacter) -> Result<(), (String, throng::Error)> {
        fn borrowed(names: &[String]) -> Vec<&str> {
            names.iter().map(String::as_str).collect()
        }
        for (nth, options) in self.parts.iter().enumerate() {
            let key = format!("parts[{nth}]");
            let options = Vec::from_iter(options.iter().map(|names| borrowed(names)));
            raw.add_parts(&key, &Vec::from_iter(options.iter().map(Vec::as_slice)))
                .map_err(|error| (key, error))?;
        }
        for (nth, Palette { names, colors }) in self.palettes.iter().enumerate() {
            let key = format!("palettes[{nth}]");
            let linear = Vec::from_iter(colors.iter().map(|color| color.powf(2.2)));
            raw.add_palette(&key, &borrowed(names), &linear).map_err(|error| (key, error))?;
        }
        if !self.builds.is_empty() {
            raw.add_builds("builds", &self.builds);
        }
        Ok(())
    }
}
