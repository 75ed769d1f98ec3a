//! Writing output files so that nothing of the user's is lost, and telling whether input files have changed.

use std::hash::Hasher;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::NamedTempFile;
use throng::{Error, Result};

/// Replaces `path` with `bytes`, whole or not at all.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    match Draft::new(path)? {
        Some(draft) => {
            draft.file().write_all(bytes).map_err(|cause| unwritable(path, &cause))?;
            draft.commit()
        }
        None => std::fs::write(path, bytes).map_err(|cause| unwritable(path, &cause)),
    }
}

/// A file that is being written, and replaces another only once it is whole.
pub(crate) struct Draft {
    file: NamedTempFile,
    /// As the user gave it, and behind any links.
    name: PathBuf,
    target: PathBuf,
}

impl Draft {
    /// `None` for a pipe or a device.
    pub fn new(path: &Path) -> Result<Option<Self>> {
        let draft = draft_for(path).map_err(|cause| unwritable(path, &cause))?;
        Ok(draft.map(|(file, target)| Self { file, name: path.into(), target }))
    }

    pub fn file(&self) -> &std::fs::File {
        self.file.as_file()
    }

    /// Its own absolute name, until it is committed.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn commit(self) -> Result<()> {
        let synced = self.file().sync_all();
        let persisted = synced.and_then(|()| self.file.persist(self.target).map_err(|failure| failure.error));
        persisted.map(drop).map_err(|cause| unwritable(&self.name, &cause))
    }
}

/// Fails now if [`write_whole`] would fail later for want of a folder or of permission.
pub fn check_writable(path: &Path) -> Result<()> {
    Draft::new(path).map(drop)
}

/// The absolute name behind any links, also of a file that does not exist yet.
pub fn real_path(path: &Path) -> std::io::Result<PathBuf> {
    /// As many as Linux follows.
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Some((folder, name)) = path.parent().zip(path.file_name()).filter(|_| !path.exists()) else {
            return path.canonicalize();
        };
        match path.read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(folder.canonicalize()?.join(name)),
        }
    }
    path.canonicalize()
}

/// A file to rename over `path`, and the name behind any links. `None` for a pipe or a device,
/// which must be written to and not replaced.
fn draft_for(path: &Path) -> std::io::Result<Option<(NamedTempFile, PathBuf)>> {
    let existing = std::fs::metadata(path).ok();
    match &existing {
        Some(metadata) if metadata.is_dir() => return Err(std::io::ErrorKind::IsADirectory.into()),
        Some(metadata) if !metadata.is_file() => return Ok(None),
        // Renaming over it would not ask for its permission.
        Some(metadata) if metadata.permissions().readonly() => {
            return Err(std::io::ErrorKind::PermissionDenied.into());
        }
        _ => {}
    }
    let target = real_path(path)?;
    // A slash after a file's name hides the file from every check, and `real_path` drops that slash.
    if existing.is_none() && target.exists() {
        return Err(std::io::ErrorKind::NotADirectory.into());
    }
    // Unlike tempfile's own, this file gets the permissions that any new file would.
    let draft = tempfile::Builder::new()
        .make_in(target.parent().unwrap_or(&target), |draft| std::fs::File::create_new(draft))?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    Ok(Some((draft, target)))
}

/// Whether a name that is no built-in one was meant as a file's.
pub fn is_file_name(name: &str) -> bool {
    let path = Path::new(name);
    path.extension().is_some() || path.components().count() > 1 || path.exists()
}

/// A hash of the contents of some files, in hexadecimal; `None` for no files.
pub fn hash(files: &[PathBuf]) -> Result<Option<String>> {
    let mut hasher = twox_hash::XxHash3_64::new();
    for file in files {
        hasher.write(
            &throng::internal::fs::read(file)
                .map_err(|cause| Error::Invalid(cause.to_string()).in_file(file))?,
        );
    }
    Ok((!files.is_empty()).then(|| format!("{:016x}", hasher.finish())))
}

/// Notices when one of some files is saved.
#[derive(Debug, Default)]
pub struct FileWatch(Vec<(PathBuf, Option<(SystemTime, u64)>)>);

impl FileWatch {
    /// Only later changes will be reported.
    pub fn new(files: Vec<PathBuf>) -> Self {
        let mut watch = Self(files.into_iter().map(|file| (file, None)).collect());
        watch.has_changed();
        watch
    }

    /// Whether a file has changed since the last call.
    pub fn has_changed(&mut self) -> bool {
        self.0.iter_mut().fold(false, |changed, (file, seen)| {
            let now =
                file.metadata().ok().and_then(|metadata| Some((metadata.modified().ok()?, metadata.len())));
            changed | (std::mem::replace(seen, now) != now)
        })
    }
}

fn unwritable(path: &Path, cause: &std::io::Error) -> Error {
    Error::Invalid(format!("cannot be written: {cause}")).in_file(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_and_no_draft_is_left() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.json");
        for text in ["a longer first version", "second"] {
            check_writable(&path).unwrap();
            write_whole(&path, text.as_bytes()).unwrap();
            assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
        let error = check_writable(&folder.path().join("missing/out.json")).unwrap_err().to_string();
        assert!(error.contains("out.json: cannot be written"), "{error}");
    }
}
