//! The parts of a body that retargeting knows.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Side {
    Left,
    Right,
}

/// What a body has two of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Thigh,
    Shin,
    Foot,
    Toe,
    Shoulder,
    UpperArm,
    Forearm,
    Hand,
    /// An index into [`FINGERS`], and a phalanx from 0 to 2.
    Finger(usize, usize),
}

/// Each sorts after its [`parent`](Self::parent).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Bone {
    Hips,
    /// The joint of the spine that carries the arms.
    Chest,
    Neck,
    Head,
    Sided(Part, Side),
}

pub(super) const FINGERS: [&str; 5] = ["thumb", "index", "middle", "ring", "little"];
pub(super) const SIDES: [Side; 2] = [Side::Left, Side::Right];

impl Part {
    /// The long bones of the arms and legs.
    pub const LIMBS: [Self; 4] = [Self::Thigh, Self::Shin, Self::UpperArm, Self::Forearm];

    /// The upper bone, the lower bone and the end of each kind of limb.
    pub const LEG: [Self; 3] = [Self::Thigh, Self::Shin, Self::Foot];
    pub const ARM: [Self; 3] = [Self::UpperArm, Self::Forearm, Self::Hand];

    /// The part that it points at.
    pub fn next(self) -> Option<Self> {
        match self {
            Self::Thigh => Some(Self::Shin),
            Self::Shin => Some(Self::Foot),
            Self::Foot => Some(Self::Toe),
            Self::UpperArm => Some(Self::Forearm),
            Self::Forearm => Some(Self::Hand),
            Self::Hand => Some(Self::Finger(2, 0)),
            Self::Finger(finger, phalanx @ 0..2) => Some(Self::Finger(finger, phalanx + 1)),
            Self::Toe | Self::Shoulder | Self::Finger(..) => None,
        }
    }
}

impl Bone {
    pub fn all() -> impl Iterator<Item = Self> {
        use Part::*;
        let fingers =
            (0..FINGERS.len()).flat_map(|finger| (0..3).map(move |phalanx| Finger(finger, phalanx)));
        let parts = [Thigh, Shin, Foot, Toe, Shoulder, UpperArm, Forearm, Hand].into_iter().chain(fingers);
        let sided = parts.flat_map(|part| SIDES.map(|side| Self::Sided(part, side)));
        [Self::Hips, Self::Chest, Self::Neck, Self::Head].into_iter().chain(sided)
    }

    /// What it hangs from in a body, whatever a rig's hierarchy says.
    pub fn parent(self) -> Option<Self> {
        use Part::*;
        Some(match self {
            Self::Hips => return None,
            Self::Chest | Self::Sided(Thigh, _) => Self::Hips,
            Self::Neck | Self::Sided(Shoulder, _) => Self::Chest,
            Self::Head => Self::Neck,
            Self::Sided(Shin, side) => Self::Sided(Thigh, side),
            Self::Sided(Foot, side) => Self::Sided(Shin, side),
            Self::Sided(Toe, side) => Self::Sided(Foot, side),
            Self::Sided(UpperArm, side) => Self::Sided(Shoulder, side),
            Self::Sided(Forearm, side) => Self::Sided(UpperArm, side),
            Self::Sided(Hand, side) => Self::Sided(Forearm, side),
            Self::Sided(Finger(_, 0), side) => Self::Sided(Hand, side),
            Self::Sided(Finger(finger, phalanx), side) => Self::Sided(Finger(finger, phalanx - 1), side),
        })
    }

    /// Its parent, and so on up to the hips.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |bone| bone.parent())
    }

    /// Its names in VRM 1. Of several, the first that a file has counts.
    pub fn vrm_names(self) -> Vec<String> {
        let (part, side) = match self {
            Self::Chest => return ["upperChest", "chest", "spine"].map(String::from).into(),
            Self::Hips | Self::Neck | Self::Head => return vec![self.to_string()],
            Self::Sided(part, side) => (part, if side == Side::Left { "left" } else { "right" }),
        };
        let part = match part {
            Part::Thigh => "UpperLeg",
            Part::Shin => "LowerLeg",
            Part::Foot => "Foot",
            Part::Toe => "Toes",
            Part::Shoulder => "Shoulder",
            Part::UpperArm => "UpperArm",
            Part::Forearm => "LowerArm",
            Part::Hand => "Hand",
            Part::Finger(0, phalanx) => ["ThumbMetacarpal", "ThumbProximal", "ThumbDistal"][phalanx],
            Part::Finger(finger, phalanx) => {
                let finger = ["Index", "Middle", "Ring", "Little"][finger - 1];
                let phalanx = ["Proximal", "Intermediate", "Distal"][phalanx];
                return vec![format!("{side}{finger}{phalanx}")];
            }
        };
        vec![format!("{side}{part}")]
    }

    pub fn is_limb(self) -> bool {
        matches!(self, Self::Sided(part, _) if Part::LIMBS.contains(&part))
    }
}

/// Its key in a joint map.
impl fmt::Display for Bone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (part, side) = match *self {
            Self::Hips => return f.write_str("hips"),
            Self::Chest => return f.write_str("chest"),
            Self::Neck => return f.write_str("neck"),
            Self::Head => return f.write_str("head"),
            Self::Sided(part, side) => (part, if side == Side::Left { "left" } else { "right" }),
        };
        let part = match part {
            Part::Thigh => "thigh",
            Part::Shin => "shin",
            Part::Foot => "foot",
            Part::Toe => "toe",
            Part::Shoulder => "shoulder",
            Part::UpperArm => "upper_arm",
            Part::Forearm => "forearm",
            Part::Hand => "hand",
            Part::Finger(finger, phalanx) => return write!(f, "{side}_{}_{}", FINGERS[finger], phalanx + 1),
        };
        write!(f, "{side}_{part}")
    }
}
