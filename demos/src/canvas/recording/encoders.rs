//! The formats that hold a whole recording in one file.

use std::ffi::OsString;
use std::fs::File;
use std::io::{BufWriter, ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::canvas::Picture;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The seconds from one picture to the next, as a numerator and a denominator.
type Period = [u16; 2];

/// In hundredths of a second. Browsers slow a GIF down that has a shorter delay.
const SHORTEST_GIF_DELAY: u64 = 2;
/// Of the search for a picture's 256 colours, from 1 for the best to 30 for the fastest.
const GIF_SPEED: i32 = 10;
/// The chunk that ends a PNG file.
const PNG_END_BYTES: usize = 12;

pub(super) enum Encoder {
    Png(png::Writer<BufWriter<File>>, [u32; 2]),
    Gif(gif::Encoder<BufWriter<File>>, Period),
    Video(Ffmpeg),
}

impl Encoder {
    pub fn png(file: &File, size: [u32; 2], [seconds, divisor]: Period, pictures: u32) -> Outcome<Self> {
        let mut writer = png_header(BufWriter::new(file.try_clone()?), size, pictures)?;
        writer.set_frame_delay(seconds, divisor)?;
        Ok(Self::Png(writer, size))
    }

    pub fn gif(file: &File, [width, height]: [u32; 2], period: Period) -> Outcome<Self> {
        let mut encoder =
            gif::Encoder::new(BufWriter::new(file.try_clone()?), width.try_into()?, height.try_into()?, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self::Gif(encoder, period))
    }

    /// `file` is absolute.
    pub fn video(
        file: &Path,
        container: &str,
        [width, height]: [u32; 2],
        [seconds, divisor]: Period,
    ) -> Outcome<Self> {
        let messages = tempfile::tempfile()?;
        // The prefix keeps ffmpeg from reading the name as an option or a protocol.
        let mut output = OsString::from("file:");
        output.push(file);
        let mut command = Command::new("ffmpeg");
        command.args(["-loglevel", "error", "-y", "-f", "rawvideo", "-pixel_format", "rgb24"]);
        command.args([
            "-video_size",
            &format!("{width}x{height}"),
            "-framerate",
            &format!("{divisor}/{seconds}"),
            "-i",
            "pipe:",
        ]);
        // Players want these colours, and they want even sides.
        command.args([
            "-vf",
            "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709",
            "-pix_fmt",
            "yuv420p",
        ]);
        command.args(["-colorspace", "bt709", "-f", container]).arg(output);
        // Ctrl-C must end the run, and not the encoder.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        match command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(messages.try_clone()?).spawn() {
            Ok(child) => Ok(Self::Video(Ffmpeg { child, messages })),
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                Err("a video needs ffmpeg, which is not installed; a .png or a .gif does not".into())
            }
            Err(cause) => Err(format!("ffmpeg does not start: {cause}").into()),
        }
    }

    /// `number` counts from zero.
    pub fn add(&mut self, picture: &Picture, number: u32) -> Outcome<()> {
        let bytes = picture.pixels.as_flattened();
        match self {
            Self::Png(writer, _) => Ok(writer.write_image_data(bytes)?),
            Self::Gif(encoder, [seconds, divisor]) => {
                let start = |number: u32| u64::from(number) * 100 * u64::from(*seconds) / u64::from(*divisor);
                let [width, height] = picture.size.map(|side| side as u16);
                let mut frame = gif::Frame::from_rgb_speed(width, height, bytes, GIF_SPEED);
                frame.delay = (start(number + 1) - start(number)).max(SHORTEST_GIF_DELAY) as u16;
                Ok(encoder.write_frame(&frame)?)
            }
            Self::Video(ffmpeg) => match ffmpeg.child.stdin.as_mut().map(|input| input.write_all(bytes)) {
                Some(Ok(())) => Ok(()),
                _ => ffmpeg.finish().and(Err("ffmpeg ended early".into())),
            },
        }
    }

    /// `file` is the one that it has written, with so many `pictures`.
    pub fn finish(self, mut file: &File, pictures: u32) -> Outcome<()> {
        match self {
            Self::Png(writer, size) => {
                writer.finish()?;
                // The header counts the pictures, and there may be fewer than were planned.
                let mut header = Vec::new();
                png_header(&mut header, size, pictures)?.finish()?;
                file.rewind()?;
                Ok(file.write_all(&header[..header.len() - PNG_END_BYTES])?)
            }
            Self::Gif(encoder, _) => Ok(encoder.into_inner()?.flush()?),
            Self::Video(mut ffmpeg) => ffmpeg.finish(),
        }
    }
}

fn png_header<W: Write>(writer: W, [width, height]: [u32; 2], pictures: u32) -> Outcome<png::Writer<W>> {
    let mut encoder = png::Encoder::new(writer, width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_animated(pictures, 0)?;
    Ok(encoder.write_header()?)
}

pub(super) struct Ffmpeg {
    child: Child,
    /// Its standard error.
    messages: File,
}

impl Ffmpeg {
    /// Closes its input, and waits for it.
    fn finish(&mut self) -> Outcome<()> {
        let status = self.child.wait()?;
        let mut messages = Vec::new();
        self.messages.rewind()?;
        self.messages.read_to_end(&mut messages)?;
        if !status.success() {
            return Err(format!(
                "ffmpeg failed with {status}: {}",
                String::from_utf8_lossy(&messages).trim()
            )
            .into());
        }
        Ok(())
    }
}

/// It must not outlive the draft that it writes, or it could make that file again.
impl Drop for Ffmpeg {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
