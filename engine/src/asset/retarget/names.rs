//! What a joint's name hints at, as rigs spell it.

use super::bone::{Part, Side};
use crate::base::names::words;

/// What a name calls its joint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Hint {
    Is(Part),
    /// A thigh or a shin.
    Leg,
    /// Mostly an upper arm, though some rigs call every joint of the arm so.
    Arm,
    /// A collar bone or an upper arm.
    Shoulder,
    /// The hips, or with a side a thigh.
    Hip,
    /// Which finger, if the name tells.
    Finger(Option<usize>),
    /// A bone between the wrist and a finger.
    Palm,
    Pelvis,
    Spine,
    Neck,
    Head,
}

/// The first row with a keyword in the name counts, so `HandIndex` is a finger and `ForeArm` no upper arm.
const KEYWORDS: [(Hint, &[&str]); 23] = [
    (Hint::Is(Part::Toe), &["toebase", "toes", "toe", "ball"]),
    (Hint::Finger(Some(0)), &["thumb"]),
    (Hint::Palm, &["metacarpal", "carpal", "palm"]),
    (Hint::Finger(Some(1)), &["index"]),
    (Hint::Finger(Some(2)), &["middle", "mid"]),
    (Hint::Finger(Some(3)), &["ring"]),
    (Hint::Finger(Some(4)), &["pinky", "little"]),
    (Hint::Finger(None), &["finger", "fingers"]),
    (Hint::Is(Part::Thigh), &["upleg", "upperleg", "legupper", "thigh", "femur"]),
    (Hint::Is(Part::Shin), &["lowerleg", "lowleg", "leglower", "calf", "shin", "tibia", "knee"]),
    (Hint::Is(Part::Foot), &["ankle", "foot"]),
    (Hint::Is(Part::Forearm), &["forearm", "lowerarm", "lowarm", "armlower", "radius", "elbow"]),
    (Hint::Is(Part::UpperArm), &["upperarm", "uparm", "armupper", "humerus", "shldr"]),
    (Hint::Is(Part::Shoulder), &["clavicle", "collar"]),
    (Hint::Is(Part::Hand), &["wrist", "hand"]),
    (Hint::Shoulder, &["shoulder"]),
    (Hint::Leg, &["leg"]),
    (Hint::Arm, &["arm"]),
    (Hint::Hip, &["hips", "hip"]),
    (Hint::Pelvis, &["pelvis"]),
    (Hint::Neck, &["neck"]),
    (Hint::Head, &["head"]),
    (Hint::Spine, &["spine", "chest", "torso", "abdomen", "waist"]),
];

/// These mark what an animator or a constraint works with. `org` and `mch` are Rigify's.
const CONTROLS: [&str; 10] = ["ik", "fk", "ctrl", "control", "pole", "target", "org", "mch", "tweak", "vis"];
const TIPS: [&str; 4] = ["end", "nub", "tip", "site"];
const TWISTS: [&str; 3] = ["twist", "roll", "share"];

/// A keyword of this many letters is also found inside a word, as in `upperarmtwist`.
const DISTINCTIVE: usize = 5;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Name {
    pub hint: Option<Hint>,
    pub side: Option<Side>,
    /// Whether the keyword ends the name. `shoulder_pad` is no shoulder unless the structure says so.
    pub plain: bool,
    pub control: bool,
    /// Whether the joint only marks where its parent ends.
    pub tip: bool,
    pub twist: bool,
}

impl Name {
    pub fn new(name: &str) -> Self {
        let mut words = words(&format!("{:.256}", without_namespace(name)));
        let mut side = None;
        for word in &mut words {
            // Some files are all in one letter case, so a side may start a longer word.
            for (letter, whole, found) in [("l", "left", Side::Left), ("r", "right", Side::Right)] {
                if let Some(rest) = word.strip_prefix(whole).or((word == letter).then_some("")) {
                    *word = rest.to_owned();
                    side = Some(found);
                }
            }
        }
        words.retain(|word| !word.is_empty());
        let pairs = Vec::from_iter(words.windows(2).map(<[String]>::concat));
        let has = |keyword: &&str| {
            let fits =
                |word: &String| word == keyword || keyword.len() >= DISTINCTIVE && word.contains(keyword);
            words.iter().any(fits) || pairs.iter().any(|pair| pair == keyword)
        };
        let row = KEYWORDS.iter().find(|(_, keywords)| keywords.iter().any(has));
        let letters = words.concat();
        let is_one_of = |list: &[&str]| words.iter().any(|word| list.contains(&&**word));
        Self {
            hint: row.map(|(hint, _)| *hint),
            side,
            plain: row.is_some_and(|(_, keywords)| keywords.iter().any(|keyword| letters.ends_with(keyword))),
            control: is_one_of(&CONTROLS),
            tip: is_one_of(&TIPS),
            twist: TWISTS.iter().any(has),
        }
    }

    /// How well it suits a part of a limb, from -1 to 1. A name that says nothing gives zero.
    pub fn suits(&self, part: Part) -> f32 {
        let fit = match (self.hint, part) {
            (None, _) | (Some(Hint::Leg), Part::Foot) | (Some(Hint::Arm), Part::Forearm | Part::Hand) => 0.0,
            (Some(Hint::Is(named)), _) if named == part => 1.0,
            (Some(Hint::Shoulder), Part::Shoulder) | (Some(Hint::Arm), Part::UpperArm) => 0.8,
            (Some(Hint::Leg), Part::Shin) | (Some(Hint::Hip), Part::Thigh) => 0.6,
            (Some(Hint::Leg), Part::Thigh) | (Some(Hint::Shoulder), Part::UpperArm) => 0.4,
            (Some(Hint::Palm), Part::Hand) => 0.0,
            _ => -1.0,
        };
        if self.control || self.twist { f32::min(fit, -0.3) } else { fit }
    }
}

pub(super) fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::Side::{Left, Right};
    use super::{Hint, Name, Part};

    #[test]
    fn each_convention_gives_a_hint_and_a_side() {
        for (name, hint, side) in [
            ("mixamorig1:LeftForeArm", Some(Hint::Is(Part::Forearm)), Some(Left)),
            ("mixamorigRightUpLeg", Some(Hint::Is(Part::Thigh)), Some(Right)),
            ("DEF-upper_arm.R.001_038", Some(Hint::Is(Part::UpperArm)), Some(Right)),
            ("Bip01 L Finger21", Some(Hint::Finger(None)), Some(Left)),
            ("Model_LeftHandRing2_jnt", Some(Hint::Finger(Some(3))), Some(Left)),
            ("rShldrBend", Some(Hint::Is(Part::UpperArm)), Some(Right)),
            ("LEFTTOEBASE", Some(Hint::Is(Part::Toe)), Some(Left)),
            ("J_Bip_C_Head", Some(Hint::Head), None),
            ("Armature", None, None),
            ("", None, None),
        ] {
            let found = Name::new(name);
            assert_eq!((found.hint, found.side), (hint, side), "{name}");
        }
    }

    #[test]
    fn controls_and_twist_joints_do_not_suit_their_limb() {
        for name in ["ORG-thigh.L", "thigh_twist_01_r", "l_thightwist1", "thighIK.l"] {
            assert!(Name::new(name).suits(Part::Thigh) < 0.0, "{name}");
        }
    }
}
