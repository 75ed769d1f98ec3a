//! The keys of a force. Each number of a built-in force may be a formula.

use glam::Vec3;
use toml::de::DeValue;

use super::values::set_or_formula;
use crate::base::fault::Checked;
use crate::base::toml_table::{KindReader, Read, TomlTable};
use crate::particles::Force;

/// A force's table, and the formulas that were found in it.
struct Keys<'t, 'a, 'i> {
    table: &'t mut TomlTable<'a, 'i>,
    formulas: Vec<(String, String)>,
}

impl Keys<'_, '_, '_> {
    fn or<T: Read>(&mut self, key: &'static str, mut value: T) -> Checked<T> {
        let formula = set_or_formula(self.table, key, &mut value)?;
        self.formulas.extend(formula.map(|formula| (key.to_owned(), formula)));
        Ok(value)
    }

    fn need<T: Read + Default>(&mut self, key: &'static str) -> Checked<T> {
        self.table.insist(key);
        self.or(key, T::default())
    }
}

fn built_in(
    table: &mut TomlTable<'_, '_>,
    read: fn(&mut Keys<'_, '_, '_>) -> Checked<Force>,
) -> Checked<Force> {
    let mut keys = Keys { table, formulas: Vec::new() };
    let force = read(&mut keys)?;
    Ok(if keys.formulas.is_empty() {
        force
    } else {
        Force::Varying { force: force.into(), formulas: keys.formulas }
    })
}

const FORCES: &[(&str, KindReader<Force>)] = &[
    ("gravity", |table| {
        built_in(table, |keys| {
            Ok(Force::Gravity { acceleration: keys.or("acceleration", Vec3::NEG_Y * 9.81)? })
        })
    }),
    ("drag", |table| built_in(table, |keys| Ok(Force::Drag { coefficient: keys.need("coefficient")? }))),
    ("wind", |table| {
        built_in(table, |keys| {
            Ok(Force::Wind { velocity: keys.need("velocity")?, coefficient: keys.need("coefficient")? })
        })
    }),
    ("spring", |table| {
        built_in(table, |keys| {
            Ok(Force::Spring {
                position: keys.or("position", Vec3::ZERO)?,
                stiffness: keys.need("stiffness")?,
            })
        })
    }),
    ("attractor", |table| {
        built_in(table, |keys| {
            Ok(Force::Attractor {
                position: keys.or("position", Vec3::ZERO)?,
                strength: keys.need("strength")?,
                radius: keys.or("radius", 0.5)?,
            })
        })
    }),
    ("vortex", |table| {
        built_in(table, |keys| {
            Ok(Force::Vortex {
                position: keys.or("position", Vec3::ZERO)?,
                axis: keys.or("axis", Vec3::Y)?,
                strength: keys.or("strength", 0.0)?,
                pull: keys.or("pull", 0.0)?,
                radius: keys.or("radius", 0.5)?,
            })
        })
    }),
    ("curl", |table| {
        built_in(table, |keys| {
            Ok(Force::Curl {
                strength: keys.need("strength")?,
                size: keys.or("size", 1.0)?,
                octaves: keys.table.or("octaves", 1)?,
                drift: keys.or("drift", Vec3::ZERO)?,
            })
        })
    }),
    ("formula", |table| Ok(Force::Formula { acceleration: table.need("acceleration")? })),
];

impl Read for Force {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        TomlTable::read(value, |table| table.by_kind("force", FORCES))
    }
}
