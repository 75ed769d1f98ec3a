//! Reading values of the JSON that the `gltf` crate does not type or check.

use gltf::json::{Index, Root};
use serde_json::Value;

use crate::Result;
use crate::asset::import::report::invalid;

/// Follows an index that came from the file.
pub fn lookup<'a, T>(items: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T> {
    items
        .get(index.value())
        .ok_or_else(|| invalid(format_args!("{kind} {index} does not exist (there are {})", items.len())))
}

/// An extension of the whole file.
pub fn root_extension<'a>(root: &'a Root, name: &str) -> Option<&'a Value> {
    root.extensions.as_ref()?.others.get(name)
}

pub fn items<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

/// JSON does not tell `3.0` from `3`.
pub fn whole_number(value: &Value) -> Option<u32> {
    value.as_f64().filter(|&number| f64::from(number as u32) == number).map(|number| number as u32)
}
