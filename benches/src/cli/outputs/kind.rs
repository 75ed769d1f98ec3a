//! The kinds of file that commands write, and how an existing file is known to be of one.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use serde::de::IgnoredAny;
use throng::asset::JointMap;

/// Enough of a file's start to hold any of the signatures below.
const HEAD_BYTES: u64 = 1024;

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Results,
    Comparison,
    List,
    Inspection,
    Poses,
    Simulation,
    Diagnosis,
    Trace,
    Html,
    Csv,
    Markdown,
    Png,
    Gif,
    Video,
    JointMap,
}

impl Kind {
    /// With its article.
    pub fn name(self) -> &'static str {
        match self {
            Self::Results => "a result file",
            Self::Comparison => "the JSON of `throng compare`",
            Self::List => "the JSON of `throng list`",
            Self::Inspection => "the JSON of `throng inspect`",
            Self::Poses => "the JSON of `throng pose`",
            Self::Simulation => "the JSON of `throng simulate`",
            Self::Diagnosis => "the JSON of `throng doctor`",
            Self::Trace => "a trace",
            Self::Html => "a page of results",
            Self::Csv => "a CSV table of results",
            Self::Markdown => "a Markdown table of results",
            Self::Png => "a PNG image",
            Self::Gif => "a GIF image",
            Self::Video => "a video",
            Self::JointMap => "a joint map",
        }
    }

    /// Whether a regular file is of this kind. Its content decides, since its name may be anything.
    pub fn matches(self, file: &Path) -> io::Result<bool> {
        let mut bytes = Vec::new();
        File::open(file)?.take(HEAD_BYTES).read_to_end(&mut bytes)?;
        let head = String::from_utf8_lossy(&bytes);
        match self {
            Self::Results => has_keys(file, &["format", "results"]),
            Self::Comparison => has_keys(file, &["format", "changes"]),
            Self::List => has_keys(file, &["format", "entries"]),
            Self::Inspection => has_keys(file, &["format", "baked_bytes"]),
            Self::Poses => has_keys(file, &["format", "samples"]),
            Self::Simulation => has_keys(file, &["format", "state_hash"]),
            Self::Diagnosis => has_keys(file, &["format", "adapters"]),
            Self::Trace => has_keys(file, &["traceEvents"]),
            Self::Html => Ok(head.starts_with("<!doctype html>") && head.contains("<title>Throng results<")),
            Self::Csv => Ok(head.starts_with("workload,path,threads,count,")),
            // Results start with their machine. A comparison starts with its table, or without rows its verdict.
            Self::Markdown => {
                let table = head.starts_with("| workload ") && head.contains("| verdict");
                let results = head.starts_with("- Machine: ") && head.contains("\n- Build: throng ");
                Ok(table || results || head.starts_with("\n- Failed: the files have no rows in common."))
            }
            Self::Png => Ok(bytes.starts_with(b"\x89PNG\r\n\x1a\n")),
            Self::Gif => Ok(bytes.starts_with(b"GIF8")),
            // The first is that of Matroska and WebM, and the second that of MP4 and QuickTime.
            Self::Video => Ok(bytes.starts_with(b"\x1a\x45\xdf\xa3") || bytes.get(4..8) == Some(b"ftyp")),
            Self::JointMap => Ok(JointMap::load(file).is_ok()),
        }
    }
}

/// Whether a file is a JSON object with these keys.
fn has_keys(file: &Path, keys: &[&str]) -> io::Result<bool> {
    let object =
        serde_json::from_reader::<_, BTreeMap<String, IgnoredAny>>(BufReader::new(File::open(file)?));
    Ok(object.is_ok_and(|object| keys.iter().all(|key| object.contains_key(*key))))
}
