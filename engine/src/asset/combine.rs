//! Plays several clips as one.

use std::collections::HashMap;
use std::mem::discriminant;

use super::{RawCharacter, RawClip};
use crate::Result;
use crate::base::error::ensure;

impl RawCharacter {
    /// Appends a clip that plays `clips` at the same time, each in full, and returns its index. It is for
    /// files with a clip for each object, as Blender exports them. A blend would give each only its share.
    /// The clips keep the timing that they have in their file; see [`RawClip::start`].
    ///
    /// # Errors
    /// If a clip does not exist, two move the same property of a joint, or only some are additive.
    pub fn add_combination(&mut self, name: impl Into<String>, clips: &[usize]) -> Result<usize> {
        let parts: Vec<&RawClip> = clips.iter().map(|clip| self.clip_at(*clip)).collect::<Result<_>>()?;
        let additive = parts.iter().any(|part| part.additive);
        let mut movers = HashMap::new();
        for (nth, part) in parts.iter().enumerate() {
            ensure!(part.additive == additive, "the clip {:?} is not additive, but another is", part.name);
            for track in &part.tracks {
                let first = *movers.entry((track.joint, discriminant(&track.values))).or_insert(nth);
                ensure!(
                    first == nth,
                    "the clips {:?} and {:?} both move joint {}",
                    parts[first].name,
                    part.name,
                    track.joint
                );
            }
        }
        let start = parts.iter().map(|part| part.start).fold(0.0, f32::min);
        let parts: Vec<RawClip> = parts.into_iter().map(|part| counted_from(start, part)).collect();
        let mut travelling = parts.iter().map(|part| &part.root).filter(|root| !root.is_empty());
        let root = travelling.next().cloned().unwrap_or_default();
        ensure!(travelling.next().is_none(), "only one of the clips may have root motion");
        let tracks = parts.iter().flat_map(|part| &part.tracks).cloned().collect();
        let events = parts.iter().flat_map(|part| &part.events).cloned().collect();
        self.clips.push(RawClip { name: name.into(), start, tracks, additive, events, root });
        Ok(self.clips.len() - 1)
    }
}

/// The clip with its zero at the time `start` of its file.
fn counted_from(start: f32, clip: &RawClip) -> RawClip {
    let delay = clip.start - start;
    let mut clip = RawClip { start, ..clip.clone() };
    clip.tracks.iter_mut().flat_map(|track| &mut track.times).for_each(|time| *time += delay);
    clip.events.iter_mut().for_each(|event| event.time += delay);
    clip.root.iter_mut().for_each(|key| key.time += delay);
    clip
}
