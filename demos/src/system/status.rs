//! What a load is doing, for another thread to show.

use std::fmt::Display;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// One line, such as "Reading hero.fbx". Its clones share it.
#[derive(Clone, Debug, Default)]
pub struct LoadStatus(Arc<Mutex<String>>);

impl LoadStatus {
    /// Says what is done from now on.
    pub fn set(&self, step: impl Display) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = step.to_string();
    }

    /// Says that a file is read from now on.
    pub fn reading(&self, file: &Path) {
        self.set(format_args!("Reading {}", file.file_name().unwrap_or(file.as_os_str()).display()));
    }

    /// What was last set.
    pub fn get(&self) -> String {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
