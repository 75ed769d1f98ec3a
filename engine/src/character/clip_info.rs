//! What a baked clip is, apart from its poses.

use std::sync::Arc;

use glam::Vec3;

/// One baked clip.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct ClipInfo {
    /// As in the raw data; may be empty.
    pub name: String,
    /// In seconds; zero for a single pose.
    pub duration: f32,
    /// Whether it holds differences, for [`LayerMode::Add`](crate::LayerMode::Add).
    pub additive: bool,
    /// In the order of their times.
    pub events: Vec<ClipEvent>,
    /// The way that it travels, if that was [extracted](crate::asset::RawCharacter::extract_root_motion).
    pub root: Vec<RootKey>,
    /// The keys of its longest timeline, once baking has added and dropped some.
    pub keys: usize,
    /// The memory that it takes.
    pub bytes: usize,
    /// How far it strays from the raw curves.
    pub error: Deviation,
}

impl ClipInfo {
    /// How far through the clip one of its events is, from 0 to 1.
    #[inline]
    pub(crate) fn phase_of(&self, event: &ClipEvent) -> f32 {
        event.time / self.duration.max(f32::MIN_POSITIVE)
    }
}

/// A named moment of a clip, such as a footstep.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct ClipEvent {
    /// Need not be unique.
    pub name: Arc<str>,
    /// In seconds, within the clip.
    pub time: f32,
}

impl ClipEvent {
    /// The name of the event at which a resident that [chases](crate::Resident::chase) strikes the agent that it has come
    /// to, if the clip has at least half the weight. See [`Condition::Struck`](crate::animation::Condition::Struck).
    pub const STRIKE: &str = "strike";

    /// An event `time` seconds into its clip.
    pub fn new(name: impl Into<Arc<str>>, time: f32) -> Self {
        Self { name: name.into(), time }
    }
}

/// Where a clip has taken its character by some time. Between keys the way is straight.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct RootKey {
    /// In seconds.
    pub time: f32,
    /// In the model's space.
    pub position: Vec3,
    /// In radians about y. It counts whole turns.
    pub yaw: f32,
}

impl RootKey {
    /// A key at `time` seconds.
    pub const fn new(time: f32, position: Vec3, yaw: f32) -> Self {
        Self { time, position, yaw }
    }
}

/// The largest distance found between a baked clip and its raw curves, at the skin.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Deviation {
    /// The distance.
    pub distance: f32,
    /// The raw joint whose skin is that far off.
    pub joint: usize,
    /// When, in seconds.
    pub time: f32,
}
