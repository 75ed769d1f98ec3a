//! Saves the frames of a run: as numbered pictures, as one animated picture, or as a video.

mod encoders;

use std::path::{Path, PathBuf};

use throng::{Error, Result};

use self::encoders::Encoder;
use super::Picture;
use crate::system::files::Draft;

/// Frames are a sixtieth of a second apart.
const FRAMES_PER_SECOND: u16 = 60;

/// What a recording is saved as, which its name says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RecordingFormat {
    /// A PNG file for each frame. Its name is its number in at least so many digits, between two texts.
    Numbered(String, usize, String),
    /// One animated PNG file.
    AnimatedPng,
    /// One animated GIF file.
    Gif,
    /// A video in the container that ffmpeg has this name for.
    Video(&'static str),
}

impl RecordingFormat {
    /// The format that a file's name asks for.
    pub fn of(file: &Path) -> Result<Self> {
        let suffix = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let numbered = name.rsplit_once('%').and_then(|(before, rest)| {
            let (digits, after) = rest.split_once('d')?;
            let digits =
                if digits.is_empty() { 1 } else { digits.parse().ok().filter(|digits| *digits <= 20)? };
            Some(Self::Numbered(before.into(), digits, after.into()))
        });
        match (&*suffix, numbered) {
            ("png", Some(numbered)) => Ok(numbered),
            ("png" | "apng", _) => Ok(Self::AnimatedPng),
            ("gif", _) => Ok(Self::Gif),
            ("mp4", _) => Ok(Self::Video("mp4")),
            ("mov", _) => Ok(Self::Video("mov")),
            ("webm", _) => Ok(Self::Video("webm")),
            ("mkv", _) => Ok(Self::Video("matroska")),
            _ => Err(Error::Invalid(
                "a recording's name must be like frames/%04d.png, or end in .png, .gif, .mp4, .mov, .webm or .mkv".into(),
            )
            .in_file(file)),
        }
    }

    /// The number of the picture that would have the name of `other`, in a recording called `file`.
    pub fn number_of(&self, file: &Path, other: &Path) -> Option<u32> {
        let Self::Numbered(before, _, after) = self else { return None };
        let name = other.file_name()?.to_str()?;
        // In any letter case, as on Windows and macOS.
        let number = name.get(before.len()..name.len().checked_sub(after.len())?)?.parse().ok()?;
        self.file_of(file, number).file_name()?.eq_ignore_ascii_case(name).then_some(number)
    }

    /// The file that holds a picture, in a recording called `file`.
    pub fn file_of(&self, file: &Path, number: u32) -> PathBuf {
        match self {
            Self::Numbered(before, digits, after) => {
                file.with_file_name(format!("{before}{number:0digits$}{after}"))
            }
            _ => file.into(),
        }
    }
}

/// A recording that is under way. One that is dropped leaves its numbered pictures, and no other file.
pub struct Recording {
    file: PathBuf,
    format: RecordingFormat,
    /// It keeps one frame in so many.
    every: u16,
    frames: u64,
    pictures: u32,
    /// `None` for numbered pictures.
    encoder: Option<(Encoder, Draft)>,
}

impl Recording {
    /// Starts a recording that keeps one frame in `every`, and so at most so many `pictures`.
    pub fn start(file: &Path, size: [u32; 2], every: u16, pictures: u32) -> Result<Self> {
        let format = RecordingFormat::of(file)?;
        let mut encoder = None;
        if let RecordingFormat::Numbered(..) = format {
            file.parent()
                .map_or(Ok(()), std::fs::create_dir_all)
                .map_err(|cause| failed(file, cause.into()))?;
        } else {
            let draft = Draft::new(file)?.ok_or_else(|| failed(file, "it is not a regular file".into()))?;
            let started = match format {
                RecordingFormat::Video(container) => {
                    Encoder::video(draft.path(), container, size, [every, FRAMES_PER_SECOND])
                }
                RecordingFormat::Gif => Encoder::gif(draft.file(), size, [every, FRAMES_PER_SECOND]),
                _ => Encoder::png(draft.file(), size, [every, FRAMES_PER_SECOND], pictures),
            };
            encoder = Some((started.map_err(|cause| failed(file, cause))?, draft));
        }
        Ok(Self { file: file.into(), format, every, frames: 0, pictures: 0, encoder })
    }

    /// Takes the next frame, which it reads only if it keeps that.
    pub(super) fn add(&mut self, read: impl FnOnce() -> Result<Picture>) -> Result<()> {
        self.frames += 1;
        if !(self.frames - 1).is_multiple_of(self.every.into()) {
            return Ok(());
        }
        let picture = read()?;
        match &mut self.encoder {
            Some((encoder, _)) => {
                encoder.add(&picture, self.pictures).map_err(|cause| failed(&self.file, cause))?
            }
            None => picture.save(&self.format.file_of(&self.file, self.pictures))?,
        }
        self.pictures += 1;
        Ok(())
    }

    /// Completes its file, also if the run was cut short. Returns the number of its pictures.
    pub fn finish(self) -> Result<u32> {
        if let Some((encoder, draft)) = self.encoder.filter(|_| self.pictures > 0) {
            encoder.finish(draft.file(), self.pictures).map_err(|cause| failed(&self.file, cause))?;
            draft.commit()?;
        }
        Ok(self.pictures)
    }
}

fn failed(file: &Path, cause: Box<dyn std::error::Error>) -> Error {
    Error::Invalid(format!("cannot be recorded: {cause}")).in_file(file)
}

#[cfg(test)]
mod tests {
    use image::AnimationDecoder;

    use super::*;

    #[test]
    fn an_animation_that_is_cut_short_holds_the_pictures_so_far() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("short.png");
        let mut recording = Recording::start(&file, [3, 2], 2, 100).unwrap();
        for frame in 0..5 {
            recording.add(|| Ok(Picture { size: [3, 2], pixels: vec![[frame; 3]; 6] })).unwrap();
        }
        assert!(!file.exists());
        assert_eq!(recording.finish().unwrap(), 3);
        let reader = std::io::Cursor::new(std::fs::read(&file).unwrap());
        let frames = image::codecs::png::PngDecoder::new(reader).unwrap().apng().unwrap().into_frames();
        let frames = frames.collect_frames().unwrap();
        assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame.buffer()[(2, 1)][0])), [0, 2, 4]);
        assert_eq!(frames[1].delay().numer_denom_ms(), (100, 3));
    }
}
