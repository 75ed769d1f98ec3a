//! Short names for cases: only the settings that tell each from the others.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::grouping::grouped;
use crate::results::{Key, describe};
use crate::units::count;

/// The headings of [`Labels::cells`].
pub(crate) const KEY_HEADINGS: [&str; 5] = ["workload", "path", "settings", "threads", "count"];

/// Names the cases of one table or figure.
pub(crate) struct Labels<'a> {
    /// Each workload with each setting in which its cases differ. A setting that only some have is one.
    varying: HashSet<(&'a str, &'a str)>,
}

impl<'a> Labels<'a> {
    pub fn among(keys: impl IntoIterator<Item = &'a Key>) -> Self {
        let mut varying = HashSet::new();
        for (workload, keys) in grouped(keys, |key| key.workload.as_str()) {
            let mut values: HashMap<&str, Vec<&Value>> = HashMap::new();
            for (name, value) in keys.iter().flat_map(|key| &key.settings) {
                values.entry(name).or_default().push(value);
            }
            values.retain(|_, values| {
                values.len() < keys.len() || values.iter().any(|value| *value != values[0])
            });
            varying.extend(values.into_keys().map(|name| (workload, name)));
        }
        Self { varying }
    }

    /// The settings in which `key` differs from others of its workload, such as `lod=off`.
    pub fn settings(&self, key: &Key) -> String {
        let varies = |name: &str| self.varying.contains(&(key.workload.as_str(), name));
        let shown = key.settings.iter().filter(|(name, value)| match name.as_str() {
            "simd" | "variant" => true,
            "particle_path" => **value != key.path,
            // These follow from the model and the layers.
            "model_hash" | "clips" if varies("model") || varies("layers") => false,
            name => varies(name),
        });
        let words = shown.map(|(name, value)| match name.as_str() {
            "simd" | "variant" | "model" => describe(value),
            _ => format!("{name}={}", describe(value)),
        });
        words.collect::<Vec<_>>().join(" ")
    }

    /// `start`, followed by those settings.
    pub fn after(&self, start: &str, key: &Key) -> String {
        format!("{start} {}", self.settings(key)).trim_end().to_owned()
    }

    /// The whole case in words.
    pub fn in_full(&self, key: &Key) -> String {
        self.after(&key.to_string(), key)
    }

    /// The cells that name a case, under [`KEY_HEADINGS`].
    pub fn cells(&self, key: &Key) -> [String; 5] {
        [
            key.workload.clone(),
            key.path.clone(),
            self.settings(key),
            key.threads.to_string(),
            count(key.count),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_shows_where_it_differs_or_only_some_cases_have_it() {
        let key = |settings| Key { settings: serde_json::from_value(settings).unwrap(), ..Key::default() };
        let keys = [
            key(serde_json::json!({"seed": 1, "lod": true})),
            key(serde_json::json!({"seed": 1, "lod": false, "view": "air"})),
        ];
        let labels = Labels::among(&keys);
        assert_eq!(keys.each_ref().map(|key| labels.settings(key)), ["lod=on", "lod=off view=air"]);
    }
}
