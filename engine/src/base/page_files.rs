//! The files that a web page has been given, behind the names of `std::fs`.
//!
//! A browser does not tell their folders. So a path names the file of its last part, in any letter case.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

static FILES: Mutex<BTreeMap<String, Arc<[u8]>>> = Mutex::new(BTreeMap::new());

/// Adds a file, or replaces the one of that name.
pub fn add_file(name: &str, bytes: Vec<u8>) {
    FILES.lock().unwrap_or_else(PoisonError::into_inner).insert(key(name.as_ref()), bytes.into());
}

fn key(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn contents(path: &Path) -> io::Result<Arc<[u8]>> {
    let found = FILES.lock().unwrap_or_else(PoisonError::into_inner).get(&key(path)).cloned();
    found.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no such file"))
}

/// A file that is being read.
pub struct File(Cursor<Arc<[u8]>>);

impl File {
    /// Starts at its first byte.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        contents(path.as_ref()).map(|bytes| Self(Cursor::new(bytes)))
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

/// What is known of a file.
pub struct Metadata(u64);

impl Metadata {
    /// Its bytes.
    #[expect(clippy::len_without_is_empty, reason = "it stands in for the type of `std::fs`")]
    pub fn len(&self) -> u64 {
        self.0
    }

    /// Always.
    pub fn is_file(&self) -> bool {
        true
    }

    /// Never.
    pub fn is_dir(&self) -> bool {
        false
    }
}

/// The file's size.
pub fn metadata(path: impl AsRef<Path>) -> io::Result<Metadata> {
    contents(path.as_ref()).map(|bytes| Metadata(bytes.len() as u64))
}

/// All of the file.
pub fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    contents(path.as_ref()).map(|bytes| bytes.to_vec())
}

/// The file's name within the one folder that there is, or for `.` that folder.
pub fn canonicalize(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let path = path.as_ref();
    let folder = Path::new("/");
    if path == Path::new(".") { Ok(folder.into()) } else { contents(path).map(|_| folder.join(key(path))) }
}
