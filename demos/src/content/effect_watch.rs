//! Reloads an effect file when it is saved.

use std::path::PathBuf;

use throng::Result;
use throng::particles::Effect;

use crate::system::files::FileWatch;

/// Notices when an effect file is saved.
#[derive(Debug)]
pub struct EffectWatch {
    path: PathBuf,
    watch: FileWatch,
    /// What is wrong with the file as it is now.
    pub error: Option<throng::Error>,
}

impl EffectWatch {
    /// Only later changes of the file will be reported.
    pub fn new(path: PathBuf) -> Self {
        Self { watch: FileWatch::new(vec![path.clone()]), path, error: None }
    }

    /// The file's effect or its mistake, once for each change.
    pub fn poll(&mut self) -> Option<Result<Effect>> {
        self.watch.has_changed().then(|| Effect::load(&self.path))
    }
}
