//! Resolves URIs and relative paths to bytes: data URIs and regular files, nothing else.

use std::cell::RefCell;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use data_url::{DataUrl, DataUrlError};
use percent_encoding::percent_decode_str;

use super::formats::refuse_other_formats;
use super::limits::Budget;
use super::report::{excerpt, invalid};
use crate::base::error::ensure;
use crate::base::fs::{self, File};
use crate::{Error, Result};

/// Outside the model's folder a file must be named as what it is asked for. Otherwise a model
/// could have any of the user's files read as its vertices.
pub const BUFFER_SUFFIXES: &[&str] = &["bin", "glbin", "glbuf"];
pub const IMAGE_SUFFIXES: &[&str] = &["png", "jpg", "jpeg", "webp", "ktx2", "tga", "bmp"];

pub struct Files<'a> {
    folder: Option<&'a Path>,
    budget: Budget,
    opened: RefCell<Vec<PathBuf>>,
}

impl<'a> Files<'a> {
    pub fn new(folder: Option<&'a Path>, model_bytes: usize) -> Result<Self> {
        let budget = Budget::for_files();
        budget.spend(model_bytes as u64, 1)?;
        // The parent of a bare file name is the empty path, which cannot be canonicalised.
        let folder = folder.map(|path| if path.as_os_str().is_empty() { Path::new(".") } else { path });
        Ok(Self { folder, budget, opened: RefCell::default() })
    }

    pub fn read(&self, uri: &str, suffixes: &[&str]) -> Result<Vec<u8>> {
        match DataUrl::process(uri) {
            Ok(data) => {
                let decoded = data.decode_to_vec().map(|(bytes, _)| bytes);
                decoded.map_err(|error| invalid(format_args!("its base64 is damaged: {error}")))
            }
            Err(DataUrlError::NoComma) => Err(invalid("its data URI has no comma")),
            Err(DataUrlError::NotADataUrl) => self
                .read_relative(uri, suffixes)
                .map_err(|cause| invalid(format_args!("{}: {cause}", excerpt(uri)))),
        }
    }

    /// Whether a relative path names a file.
    #[cfg(feature = "fbx")]
    pub fn has(&self, path: &str) -> bool {
        self.find(path).is_ok_and(|(_, path)| path.is_file())
    }

    /// The files that were read, and those of these URIs that exist.
    pub fn with_named<'u>(&self, uris: impl Iterator<Item = &'u String>) -> Vec<PathBuf> {
        let named =
            uris.filter(|uri| !uri.starts_with("data:")).filter_map(|uri| Some(self.find(uri).ok()?.1));
        let mut paths: Vec<PathBuf> = self.opened.take().into_iter().chain(named).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// The model's folder, and the file that a relative URI names.
    fn find(&self, uri: &str) -> Result<(&Path, PathBuf)> {
        let decoded = relative_path(&percent_decode_str(uri).decode_utf8_lossy())?;
        let folder = self.folder.ok_or_else(|| invalid("no folder was given to find it in"))?;
        let path = fs::canonicalize(folder.join(&decoded)).or_else(|error| {
            // Some exporters do not encode a name that has a percent sign in it.
            let unencoded = fs::canonicalize(folder.join(relative_path(uri)?)).ok();
            unencoded.or_else(|| in_any_case(folder, &decoded)).ok_or_else(|| io_error(error))
        })?;
        Ok((folder, path))
    }

    fn read_relative(&self, uri: &str, suffixes: &[&str]) -> Result<Vec<u8>> {
        let (folder, path) = self.find(uri)?;
        let suffix = path.extension().unwrap_or_default();
        ensure!(
            suffixes.iter().any(|allowed| suffix.eq_ignore_ascii_case(allowed))
                || path.starts_with(fs::canonicalize(folder).map_err(io_error)?),
            "it is outside the model's folder, and is not a .{} file",
            suffixes.join(" or .")
        );
        let bytes = read_regular(&path, &self.budget)?;
        refuse_other_formats(&bytes)?;
        self.opened.borrow_mut().push(path);
        Ok(bytes)
    }
}

/// Refuses schemes, drives and absolute paths, among which are Windows' network shares.
fn relative_path(text: &str) -> Result<PathBuf> {
    let text = text.replace('\\', "/");
    ensure!(
        !text.starts_with('/') && !text.contains(':'),
        "only relative paths and data URIs are read; put the file beside the model"
    );
    Ok(text.split('/').collect())
}

/// Finds a path whose letter case is not that on disk, as Windows and macOS would. Of two names that
/// differ only in case, neither is taken.
fn in_any_case(folder: &Path, relative: &Path) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    for part in relative {
        if path.join(part).exists() {
            path.push(part);
            continue;
        }
        let names = path.read_dir().ok()?.filter_map(|entry| Some(entry.ok()?.file_name()));
        let [name] = &names.filter(|name| name.eq_ignore_ascii_case(part)).collect::<Vec<_>>()[..] else {
            return None;
        };
        path.push(name);
    }
    path.canonicalize().ok()
}

pub fn read_regular(path: &Path, budget: &Budget) -> Result<Vec<u8>> {
    // Asked before opening, because opening a pipe waits for a writer.
    let metadata = fs::metadata(path).map_err(io_error)?;
    ensure!(!metadata.is_dir(), "it is a folder, not a file");
    ensure!(metadata.is_file(), "it is not a regular file");
    budget.spend(metadata.len(), 1)?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path).and_then(|file| file.take(metadata.len()).read_to_end(&mut bytes)).map_err(io_error)?;
    Ok(bytes)
}

fn io_error(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => invalid("there is no such file"),
        _ => invalid(format_args!("it cannot be read: {error}")),
    }
}
