//! The options of a recording, and the checks on the files that it would write.

use std::path::{Path, PathBuf};

use throng::Result;
use throng_demos::canvas::{Recording, RecordingFormat};

use crate::outputs::{self, Kind, Output};
use crate::{console, values};

/// Three seconds.
const USUAL_FRAMES: usize = 180;

#[derive(clap::Args, Debug)]
pub struct Record {
    /// Run off screen, and save every frame: as frames/%04d.png, an animated .png or .gif, or through ffmpeg as .mp4, .mov, .webm or .mkv
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Keep one frame in so many [default: 1, or 2 for a GIF]
    #[arg(long, value_name = "N", requires = "record", value_parser = values::count_in(1..=3600))]
    record_every: Option<usize>,
}

impl Record {
    /// The frames of the run, given those that were asked for.
    pub fn frames(&self, asked: Option<usize>) -> Option<usize> {
        asked.or(self.record.as_ref().map(|_| USUAL_FRAMES))
    }

    /// A GIF cannot show 60 pictures a second.
    fn every(&self) -> usize {
        let is_gif =
            self.record.as_deref().is_some_and(|name| RecordingFormat::of(name) == Ok(RecordingFormat::Gif));
        self.record_every.unwrap_or(if is_gif { 2 } else { 1 })
    }

    fn pictures(&self, frames: Option<usize>) -> u32 {
        u32::try_from(self.frames(frames).unwrap_or(0).div_ceil(self.every())).unwrap_or(u32::MAX)
    }

    /// Holds each of its files to the rules of every output.
    pub fn check(&self, frames: Option<usize>, others: &[Output<'_>], inputs: &[PathBuf]) -> Result<()> {
        let Some(name) = &self.record else { return Ok(()) };
        let format = RecordingFormat::of(name)?;
        let check = |file: PathBuf, kind| outputs::check(&[others, &[(&Some(file), kind)]].concat(), inputs);
        let folder = name.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        match format {
            RecordingFormat::Gif => check(name.clone(), Kind::Gif),
            RecordingFormat::Video(_) => check(name.clone(), Kind::Video),
            RecordingFormat::AnimatedPng => check(name.clone(), Kind::Png),
            // The recording makes it, so nothing can be in the way.
            RecordingFormat::Numbered(..) if !folder.exists() => Ok(()),
            RecordingFormat::Numbered(..) => {
                let existing = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
                let known = existing.chain(others.iter().filter_map(|(other, _)| (*other).clone()));
                let numbers = known.filter_map(|file| format.number_of(name, &file));
                // A new file beside the first can be written if that can.
                let mut written = numbers.filter(|number| *number < self.pictures(frames)).chain([0]);
                written.try_for_each(|number| check(format.file_of(name, number), Kind::Png))
            }
        }
    }

    /// Completes a recording, and says what it has saved.
    pub fn finish(&self, recording: Option<Recording>) -> Result<()> {
        let Some((recording, name)) = recording.zip(self.record.as_ref()) else { return Ok(()) };
        let pictures = recording.finish()?;
        let format = RecordingFormat::of(name)?;
        let [first, next] = [0, pictures].map(|number| format.file_of(name, number));
        let more = if first == next { "" } else { " and on" };
        console::note(format_args!("recorded {pictures} pictures as {}{more}", first.display()));
        if first != next && next.exists() {
            console::warn([format_args!("{} and any later numbers are from an earlier run", next.display())]);
        }
        Ok(())
    }

    pub fn start(&self, frames: Option<usize>, size: [u32; 2]) -> Result<Option<Recording>> {
        let start = |file: &PathBuf| Recording::start(file, size, self.every() as u16, self.pictures(frames));
        self.record.as_ref().map(start).transpose()
    }
}
