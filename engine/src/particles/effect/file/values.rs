//! Reads the ranges and the curves of an effect file.

use toml::de::DeValue;

use crate::base::fault::{Checked, Fault};
use crate::base::toml_table::{Read, list};
use crate::particles::{Between, Curve};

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
