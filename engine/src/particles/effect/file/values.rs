//! Reads the ranges, the curves, the formulas and the parameters of an effect file.

use toml::de::DeValue;

use crate::base::fault::{Checked, Fault};
use crate::base::toml_table::{Read, TomlTable, entries, list};
use crate::particles::{Between, Curve, Parameter};

/// Returns the key's formula if it is a string. Any other value overwrites `field`.
pub(super) fn set_or_formula<T: Read>(
    table: &mut TomlTable<'_, '_>,
    key: &'static str,
    field: &mut T,
) -> Checked<Option<String>> {
    let formula = table.with(key, |value| {
        if !value.is_str() {
            *field = T::read(value)?;
        }
        Ok(value.as_str().map(str::to_owned))
    });
    formula.map(Option::flatten)
}

/// A table with an entry for each name.
pub(super) fn parameters(value: &DeValue<'_>) -> Checked<Vec<Parameter>> {
    entries(value, |name, value| {
        TomlTable::read(value, |table| Ok(Parameter::new(name, table.need("default")?, table.need("range")?)))
    })
}

impl Read for Between {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        if value.is_array() {
            <[f32; 2]>::read(value).map(Self::from)
        } else {
            f32::read(value).map(Self::from)
        }
    }
}

/// One value, or an array of `[share of life, value]`.
impl<T: Read> Read for Curve<T> {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        if !value.as_array().and_then(|keys| keys.first()).is_some_and(|key| key.get_ref().is_array()) {
            return T::read(value).map(Self::from);
        }
        let keys = list(value, |key| match key.as_array().map(|pair| &pair[..]) {
            Some([life, value]) => Ok((f32::read(life.get_ref())?, T::read(value.get_ref())?)),
            _ => Err(Fault::new("", "expected [share of life, value]")),
        });
        keys.map(Self::new)
    }
}
