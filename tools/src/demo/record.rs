//! The options of a recording, and the checks on the files that it would write.

use std::path::PathBuf;

use throng::{Error, Result};
use throng_demos::canvas::{Recording, RecordingFormat};

use crate::outputs::{self, Kind, Output};
use crate::values;

/// Three seconds.
const USUAL_FRAMES: usize = 180;

#[derive(clap::Args, Debug)]
pub struct Record {
    /// Run off screen, and save every frame: as frames/%04d.png, an animated .png or .gif, or through ffmpeg as .mp4, .mov, .webm or .mkv
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Keep one frame in so many
    #[arg(long, value_name = "N", default_value_t = 1, requires = "record", value_parser = values::count_in(1..=3600))]
    record_every: usize,
}

impl Record {
    /// The frames of the run, given those that were asked for.
    pub fn frames(&self, asked: Option<usize>) -> Option<usize> {
        asked.or(self.record.as_ref().map(|_| USUAL_FRAMES))
    }

    fn pictures(&self, frames: Option<usize>) -> u32 {
        u32::try_from(self.frames(frames).unwrap_or(0).div_ceil(self.record_every)).unwrap_or(u32::MAX)
    }

    /// Holds each of its files to the rules of every output. It makes the folder of numbered pictures.
    pub fn check(&self, frames: Option<usize>, others: &[Output<'_>], inputs: &[PathBuf]) -> Result<()> {
        let Some(name) = &self.record else { return Ok(()) };
        let format = RecordingFormat::of(name)?;
        let kind = match format {
            RecordingFormat::Gif => Kind::Gif,
            RecordingFormat::Video(_) => Kind::Video,
            RecordingFormat::AnimatedPng => Kind::Png,
            RecordingFormat::Numbered(..) => {
                let made = name.parent().map_or(Ok(()), std::fs::create_dir_all);
                made.map_err(|cause| {
                    Error::Invalid(format!("its folder cannot be made: {cause}")).in_file(name)
                })?;
                Kind::Png
            }
        };
        for (number, file) in format.files(name, self.pictures(frames)).enumerate() {
            let has_namesake = |(other, _): &Output<'_>| {
                other.as_ref().is_some_and(|other| other.file_name() == file.file_name())
            };
            // A new file beside the first can be written if that can.
            if number == 0 || file.symlink_metadata().is_ok() || others.iter().any(has_namesake) {
                outputs::check(&[others, &[(&Some(file), kind)]].concat(), inputs)?;
            }
        }
        Ok(())
    }

    pub fn start(&self, frames: Option<usize>, size: [u32; 2]) -> Result<Option<Recording>> {
        let start =
            |file: &PathBuf| Recording::start(file, size, self.record_every as u16, self.pictures(frames));
        self.record.as_ref().map(start).transpose()
    }
}
