//! Where the commands keep their bakes.

use throng::asset::{BakeCache, RawCharacter};

/// A character with fewer vertices and keys bakes about as fast as it is read back.
const LEAST_SIZE: usize = 20_000;

/// The folder `THRONG_CACHE`, or by default `throng` in the user's cache folder. `None` if that variable is `off`, or the
/// character is small.
pub fn cache_for(raw: &RawCharacter) -> Option<BakeCache> {
    let vertices: usize = raw.meshes.iter().map(|mesh| mesh.positions.len()).sum();
    let keys: usize = raw.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.times.len()).sum();
    let folder = match std::env::var_os("THRONG_CACHE").filter(|folder| !folder.is_empty()) {
        Some(folder) => (folder != "off").then(|| folder.into()),
        None => dirs::cache_dir().map(|folder| folder.join("throng")),
    };
    folder.filter(|_| vertices + keys >= LEAST_SIZE).map(BakeCache::new)
}
