//! Reads joint names as rigs spell them.

use super::bone::Side;
use crate::base::names::words;

/// What exporters and rigs put before a name. Rigify's other prefixes mark controls, and so stay.
const PREFIXES: [&str; 8] = ["mixamorig", "def", "bip", "cc", "base", "character", "b", "j"];

/// A name without its namespace, numbers, punctuation and letter case.
#[derive(Debug, PartialEq)]
pub(super) struct Name {
    pub stem: String,
    pub side: Option<Side>,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let mut words = words(without_namespace(name));
        let mut side = None;
        words.retain(|word| {
            match &**word {
                "l" | "left" => side = Some(Side::Left),
                "r" | "right" => side = Some(Side::Right),
                _ => return true,
            }
            false
        });
        let stem =
            words.iter().map(String::as_str).skip_while(|word| PREFIXES.contains(word)).collect::<String>();
        // Some files are all in one letter case.
        for (word, found) in [("left", Side::Left), ("right", Side::Right)] {
            if let (None, Some(stem)) = (side, stem.strip_prefix(word)) {
                return Self { stem: stem.to_owned(), side: Some(found) };
            }
        }
        Self { stem, side }
    }
}

pub(super) fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::Name;
    use super::Side::{Left, Right};

    #[test]
    fn each_convention_gives_a_stem_and_a_side() {
        for (name, stem, side) in [
            ("mixamorig1:LeftForeArm", "forearm", Some(Left)),
            ("mixamorigRightUpLeg", "upleg", Some(Right)),
            ("LHipJoint", "hipjoint", Some(Left)),
            ("DEF-upper_arm.R.001_038", "upperarm", Some(Right)),
            ("ORG-thigh.L", "orgthigh", Some(Left)),
            ("calf_twist_01_r", "calftwist", Some(Right)),
            ("Bip01 L Thigh", "thigh", Some(Left)),
            ("rShldr", "shldr", Some(Right)),
            ("LEFTTOEBASE", "toebase", Some(Left)),
            ("", "", None),
        ] {
            assert_eq!(Name::new(name), Name { stem: stem.into(), side }, "{name}");
        }
    }
}
