//! Draws into an image, for a program that has no targets of its own.

use wgpu::{TextureFormat, TextureUsages};

use super::{RenderOptions, Renderer};
use crate::asset::RawImage;
use crate::base::error::ensure;
use crate::draw::{Camera, TargetFormat, Targets, ToneMapper};
use crate::gpu::{Context, Gpu};
use crate::{Error, Result, Simulation};

const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DRAWN: TextureFormat = ToneMapper::SOURCE_FORMAT;
const SAMPLES: u32 = 4;

/// A renderer that draws off screen, with four samples a pixel. It adds bloom and maps the tones, as its options ask.
#[derive(Debug)]
pub struct ImageRenderer {
    /// For its options, its lines and its counts. At first it draws the ground and the sky.
    pub renderer: Renderer,
    tone_mapper: ToneMapper,
    gpu: Gpu,
}

impl ImageRenderer {
    /// One for cameras with ordinary Z, such as [`Camera::looking_at`].
    ///
    /// # Errors
    /// If the device fails.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let format =
            TargetFormat { samples: SAMPLES, ..TargetFormat::new(DRAWN, TextureFormat::Depth32Float) };
        let options = RenderOptions { ground: true, sky: true, ..RenderOptions::default() };
        Ok(Self {
            renderer: Renderer::new(&gpu.device, &gpu.queue, format, options)?,
            tone_mapper: ToneMapper::new(&gpu.device, COLOR)?,
            gpu: gpu.clone(),
        })
    }

    /// Runs the steps that wait, and draws the simulation at the size of the camera's viewport. It waits for the device.
    ///
    /// # Errors
    /// As [`Renderer::prepare`], or if the picture is too large for the device.
    pub fn render(&mut self, simulation: &mut Simulation, camera: &Camera) -> Result<RawImage> {
        let device = &self.gpu.device;
        let [width, height] = camera.viewport;
        let largest = device.limits().max_texture_dimension_2d;
        camera.check()?;
        ensure!(
            width.max(height) <= largest,
            "a picture of {width}x{height} has a side of over {largest} pixels"
        );
        let target = |format, sample_count, usage| {
            let descriptor = wgpu::TextureDescriptor {
                label: Some("image"),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::RENDER_ATTACHMENT | usage,
                view_formats: &[],
            };
            device.create_texture(&descriptor).create_view(&Default::default())
        };
        let [color, depth, resolved, finished] = Context::guard(device, || {
            Ok([
                target(DRAWN, SAMPLES, TextureUsages::empty()),
                target(
                    TextureFormat::Depth32Float,
                    SAMPLES,
                    TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
                ),
                target(DRAWN, 1, TextureUsages::TEXTURE_BINDING),
                target(COLOR, 1, TextureUsages::COPY_SRC),
            ])
        })?;
        let targets = Targets {
            resolve: Some(&resolved),
            clear: Some(wgpu::Color::BLACK),
            ..Targets::new(&color, &depth)
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        self.renderer.prepare(simulation, camera, &mut encoder)?;
        self.renderer.draw(&targets, &mut encoder)?;
        self.renderer.post_process(&self.tone_mapper, &resolved, &finished, &mut encoder)?;
        self.gpu.queue.submit([encoder.finish()]);
        read_texture(&self.gpu, finished.texture())
    }
}

/// Waits for the device, and copies back a texture of 8-bit RGBA or BGRA that has the usage `COPY_SRC`.
///
/// # Errors
/// If the texture is of another kind, or the device fails.
pub fn read_texture(gpu: &Gpu, texture: &wgpu::Texture) -> Result<RawImage> {
    let is_bytes = matches!(
        texture.format().remove_srgb_suffix(),
        TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm
    );
    ensure!(
        is_bytes
            && texture.sample_count() == 1
            && texture.depth_or_array_layers() == 1
            && texture.usage().contains(TextureUsages::COPY_SRC),
        "only a flat texture of 8-bit RGBA or BGRA, with one sample and the usage COPY_SRC, can be read as an image"
    );
    let size = [texture.width(), texture.height()];
    let row_bytes = (size[0] * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("picture"),
        size: u64::from(row_bytes) * u64::from(size[1]),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    gpu.check()?;
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., |_| {});
    gpu.queue.submit([encoder.finish()]);
    gpu.wait()?;

    let bytes = buffer.get_mapped_range(..).map_err(|cause| Error::Device(cause.to_string()))?;
    let swapped = texture.format().remove_srgb_suffix() == wgpu::TextureFormat::Bgra8Unorm;
    let pixels = bytes.chunks(row_bytes as usize).flat_map(|row| &row.as_chunks().0[..size[0] as usize]);
    let pixels =
        pixels.map(|&[a, b, c, opacity]| if swapped { [c, b, a, opacity] } else { [a, b, c, opacity] });
    Ok(RawImage { width: size[0], height: size[1], pixels: pixels.collect() })
}

#[cfg(feature = "import")]
impl RawImage {
    /// The bytes of a PNG file of it.
    ///
    /// # Errors
    /// If it has no pixels, or not as many as its size says.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let image = image::RgbaImage::from_raw(self.width, self.height, self.pixels.as_flattened().to_vec())
            .filter(|image| image.pixels().len() == self.pixels.len());
        let image = image
            .ok_or_else(|| Error::Invalid("the image has not as many pixels as its size says".into()))?;
        let mut bytes = std::io::Cursor::new(Vec::new());
        image
            .write_to(&mut bytes, image::ImageFormat::Png)
            .map_err(|cause| Error::Invalid(cause.to_string()))?;
        Ok(bytes.into_inner())
    }
}
