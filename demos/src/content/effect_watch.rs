//! Reloads an effect file when it is saved.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use throng::Result;
use throng::particles::Effect;

/// Notices when an effect file is saved.
#[derive(Debug)]
pub struct EffectWatch {
    path: PathBuf,
    seen: Option<(SystemTime, u64)>,
    /// What is wrong with the file as it is now.
    pub error: Option<throng::Error>,
}

impl EffectWatch {
    /// Only later changes of the file will be reported.
    pub fn new(path: PathBuf) -> Self {
        Self { seen: version(&path), path, error: None }
    }

    /// The file's effect or its mistake, once for each change.
    pub fn poll(&mut self) -> Option<Result<Effect>> {
        let now = version(&self.path);
        (std::mem::replace(&mut self.seen, now) != now).then(|| Effect::load(&self.path))
    }
}

fn version(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
