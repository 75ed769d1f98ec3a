//! Reading values of the JSON that the `gltf` crate does not type.

use serde_json::Value;

pub fn items<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

/// JSON does not tell `3.0` from `3`.
pub fn whole_number(value: &Value) -> Option<u32> {
    value.as_f64().filter(|&number| f64::from(number as u32) == number).map(|number| number as u32)
}
