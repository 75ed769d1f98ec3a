//! Plays several clips as one.

use std::collections::HashMap;
use std::mem::discriminant;

use super::{RawCharacter, RawClip};
use crate::Result;
use crate::error::ensure;

impl RawCharacter {
    /// Appends a clip that plays `clips` at the same time, each in full, and returns its index. It is for
    /// files with a clip for each object, as Blender exports them. A blend would give each only its share.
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
        let mut travelling = parts.iter().map(|part| &part.root).filter(|root| !root.is_empty());
        let root = travelling.next().cloned().unwrap_or_default();
        ensure!(travelling.next().is_none(), "only one of the clips may have root motion");
        let tracks = parts.iter().flat_map(|part| &part.tracks).cloned().collect();
        let events = parts.iter().flat_map(|part| &part.events).cloned().collect();
        self.clips.push(RawClip { name: name.into(), tracks, additive, events, root });
        Ok(self.clips.len() - 1)
    }
}
