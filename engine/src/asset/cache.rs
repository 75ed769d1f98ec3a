//! A folder of baked characters, each under the hash of all that it was made from.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use twox_hash::XxHash3_128;

use super::{BakeOptions, RawCharacter};
use crate::character::Baked;
use crate::profile::zone;
use crate::{Character, Result};

/// Past this many bytes, the entries that were used least recently are deleted.
const MOST_BYTES: u64 = 1 << 30;
/// No model is larger.
const LARGEST_SOURCE: u64 = 1 << 31;
const ENTRY_SUFFIX: &str = ".throng-bake";
/// Of an entry while it is written. One that is older than the duration was cut off.
const PARTIAL_SUFFIX: &str = ".throng-partial";
const LONGEST_WRITE: Duration = Duration::from_secs(3600);

/// The files that a bake was read from, each with its hash if it could be read.
type Sources = Vec<(PathBuf, Option<u128>)>;

/// Keeps bakes in a folder, by their content, their options and the build of the engine.
///
/// It changes no result and causes no error: what it cannot read is baked again, and what it cannot write is not kept.
/// Any of its files may be deleted at any time, and several programs may share them. They take at most 1 GiB.
#[derive(Clone, Debug)]
pub struct BakeCache {
    folder: PathBuf,
}

impl BakeCache {
    /// The folder is made when the first bake is stored.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// As [`RawCharacter::bake`].
    ///
    /// # Errors
    /// As that.
    pub fn bake(&self, raw: &RawCharacter, options: &BakeOptions) -> Result<Character> {
        let key = key_of(&("raw", raw, options));
        if let Some(character) = key.and_then(|key| self.read(key)) {
            return Ok(character);
        }
        let character = raw.bake(options)?;
        key.and_then(|key| self.write(key, &Sources::new(), &character).ok());
        Ok(character)
    }

    /// As [`RawCharacter::load`] and then [`RawCharacter::bake`]. A model that is in the cache is not even parsed, unless
    /// that gave warnings.
    ///
    /// # Errors
    /// As those.
    pub fn load(&self, path: impl AsRef<Path>, options: &BakeOptions) -> Result<Character> {
        let path = path.as_ref();
        let current_key = || key_of(&("file", std::path::absolute(path).ok()?, hash_file(path)?, options));
        let key = current_key();
        if let Some(character) = key.and_then(|key| self.read(key)) {
            return Ok(character);
        }
        let raw = RawCharacter::load(path)?;
        if !raw.warnings.is_empty() {
            // A file that was missing may be there the next time, and only parsing would find it.
            return self.bake(&raw, options).map_err(|error| error.in_file(path));
        }
        let absolute = raw.files.iter().filter_map(|file| std::path::absolute(file).ok());
        let sources = Sources::from_iter(absolute.map(|file| (file.clone(), hash_file(&file))));
        let character = raw.bake(options).map_err(|error| error.in_file(path))?;
        // The model may have been saved again while it was read.
        key.filter(|_| key == current_key()).and_then(|key| self.write(key, &sources, &character).ok());
        Ok(character)
    }

    fn path_of(&self, key: u128) -> PathBuf {
        self.folder.join(format!("{key:032x}{ENTRY_SUFFIX}"))
    }

    /// An entry is the hash of its key and its rest, then its sources, then the character.
    fn read(&self, key: u128) -> Option<Character> {
        zone!("read cached bake");
        let path = self.path_of(key);
        path.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() <= MOST_BYTES)?;
        let bytes = fs::read(&path).ok()?;
        let (_, rest) = bytes.split_first_chunk().filter(|(sum, rest)| **sum == checksum(key, rest))?;
        let (sources, rest): (Sources, _) = postcard::take_from_bytes(rest).ok()?;
        sources.iter().all(|(file, hash)| hash_file(file) == *hash).then_some(())?;
        let baked: Baked = postcard::from_bytes(rest).ok()?;
        // The time tells which entries are in use, and nothing depends on it.
        File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now())).ok();
        Some(Character::new(baked))
    }

    fn write(&self, key: u128, sources: &Sources, character: &Character) -> io::Result<()> {
        zone!("write cached bake");
        let bytes = postcard::to_stdvec(&(sources, character.baked())).map_err(io::Error::other)?;
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::Builder::new().suffix(PARTIAL_SUFFIX).tempfile_in(&self.folder)?;
        file.write_all(&checksum(key, &bytes))?;
        file.write_all(&bytes)?;
        file.persist(self.path_of(key))?;
        self.trim()
    }

    /// Deletes only files with the cache's own suffixes.
    fn trim(&self) -> io::Result<()> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(&self.folder)?.flatten() {
            let Ok(metadata) = entry.metadata() else { continue };
            let modified = metadata.modified()?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.ends_with(ENTRY_SUFFIX) {
                entries.push((modified, metadata.len(), entry.path()));
            } else if name.ends_with(PARTIAL_SUFFIX)
                && modified.elapsed().is_ok_and(|age| age > LONGEST_WRITE)
            {
                fs::remove_file(entry.path())?;
            }
        }
        entries.sort_unstable();
        let mut total = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            total += bytes;
            if total > MOST_BYTES {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

/// Hashes what is written to it.
#[derive(Default)]
struct Hashing(XxHash3_128);

impl Write for Hashing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn key_of(inputs: &impl Serialize) -> Option<u128> {
    let build = (env!("CARGO_PKG_VERSION"), env!("THRONG_SOURCE_HASH"), std::env::consts::ARCH);
    let writer = postcard::to_io(&(build, inputs), BufWriter::new(Hashing::default())).ok()?;
    Some(writer.into_inner().ok()?.0.finish_128())
}

fn hash_file(path: &Path) -> Option<u128> {
    path.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() <= LARGEST_SOURCE)?;
    let mut hashing = Hashing::default();
    io::copy(&mut File::open(path).ok()?, &mut hashing).ok()?;
    Some(hashing.0.finish_128())
}

fn checksum(key: u128, bytes: &[u8]) -> [u8; 16] {
    (XxHash3_128::oneshot(bytes) ^ key).to_le_bytes()
}
