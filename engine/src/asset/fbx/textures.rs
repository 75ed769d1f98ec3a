//! Finds a texture's image, in the file or near it, and has each decoded once.

use std::borrow::Cow;
use std::collections::HashMap;

use ufbx::{Scene, Texture, TextureFile};

use crate::Result;
use crate::asset::import::files::{Files, IMAGE_SUFFIXES};
use crate::asset::import::images::DecodedImages;
use crate::asset::import::report::{Warnings, excerpt, invalid};
use crate::asset::{RawImage, RawMesh};

/// Where an image is looked for by its bare name, since its stored path is mostly one on its author's machine.
const FOLDERS: [&str; 5] = ["", "textures/", "texture/", "../textures/", "../texture/"];

pub struct Textures<'a> {
    scene: &'a Scene,
    files: &'a Files<'a>,
    decoded: DecodedImages,
    /// For each of the scene's texture files that was tried, where it is in `decoded`.
    tried: HashMap<u32, Option<usize>>,
    /// For an image and an opacity map, the image that has both.
    combined: HashMap<(usize, usize), Option<usize>>,
}

impl<'a> Textures<'a> {
    pub fn new(scene: &'a Scene, files: &'a Files<'a>) -> Self {
        Self { scene, files, decoded: DecodedImages::new(), tried: HashMap::new(), combined: HashMap::new() }
    }

    /// The index of its image, or `None` and a warning if that is left out.
    pub fn image(&mut self, texture: &Texture, warnings: &mut Warnings) -> Result<Option<usize>> {
        if let Some(&index) = self.tried.get(&texture.file_index) {
            return Ok(index);
        }
        let Some(file) = self.scene.texture_files.get(texture.file_index as usize) else {
            warnings.add(format_args!(
                "texture {} is left out: it names no file",
                excerpt(&texture.element.name)
            ));
            return Ok(None);
        };
        let name = bare_name(file);
        let bytes = if !file.content.is_empty() {
            Ok(Cow::Borrowed(&*file.content))
        } else if let Some(path) = self.find(file) {
            self.files.read(&path, IMAGE_SUFFIXES).map(Cow::Owned)
        } else {
            Err(invalid("it is not embedded, not beside the model, and not in a folder `textures` there"))
        };
        let index = self.decoded.add(excerpt(name), name, bytes, warnings)?;
        self.tried.insert(texture.file_index, index);
        Ok(index)
    }

    /// The index of an image with the colours of `image` and the opacity of a map. `None` if that is opaque.
    pub fn with_opacity(
        &mut self,
        image: usize,
        map: &Texture,
        warnings: &mut Warnings,
    ) -> Result<Option<usize>> {
        let Some(map) = self.image(map, warnings)? else { return Ok(None) };
        if let Some(&index) = self.combined.get(&(image, map)) {
            return Ok(index);
        }
        let DecodedImages { images, budget } = &mut self.decoded;
        let index = if image == map {
            has_alpha(&images[image]).then_some(image)
        } else if let Err(cause) = budget.spend(images[image].pixels.len() as u64, size_of::<[u8; 4]>()) {
            warnings.add(format_args!("an opacity map is left out: {cause}"));
            None
        } else {
            Some(combine(&images[image], &images[map])).filter(has_alpha).map(|combined| {
                images.push(combined);
                images.len() - 1
            })
        };
        self.combined.insert((image, map), index);
        Ok(index)
    }

    /// The relative paths of the images that the model refers to, also of those that nothing draws.
    pub fn named_files(&self) -> Vec<String> {
        let linked = self.scene.texture_files.iter().filter(|file| file.content.is_empty());
        linked.filter_map(|file| self.find(file)).collect()
    }

    /// The images that `meshes` draw, which get their new indices. Those that only went into another are dropped.
    pub fn into_images(mut self, meshes: &mut [RawMesh]) -> Vec<RawImage> {
        let mut kept = Vec::new();
        let mut places = HashMap::new();
        let mut keep = |image: &mut usize| {
            *image = *places.entry(*image).or_insert_with(|| {
                kept.push(std::mem::take(&mut self.decoded.images[*image]));
                kept.len() - 1
            });
        };
        for material in meshes.iter_mut().map(|mesh| &mut mesh.material) {
            material.image.iter_mut().for_each(&mut keep);
            material.maps_mut().into_iter().flatten().for_each(|map| keep(&mut map.image));
        }
        kept
    }

    /// A path from the model's folder. An absolute one is never opened, since it may be on the network.
    fn find(&self, file: &TextureFile) -> Option<String> {
        let name = bare_name(file);
        // Models often name the artist's working file, such as a PSD, and are shipped with a PNG of it.
        let as_png = format!("{}.png", name.rsplit_once('.').map_or(name, |(stem, _)| stem));
        let nearby = [name, &as_png].map(|name| FOLDERS.map(|folder| format!("{folder}{name}")));
        let mut paths = [file.relative_filename.to_string()].into_iter().chain(nearby.into_iter().flatten());
        paths.find(|path| is_image_name(path) && self.files.has(path))
    }
}

fn bare_name(file: &TextureFile) -> &str {
    let path =
        if file.relative_filename.is_empty() { &file.absolute_filename } else { &file.relative_filename };
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

fn is_image_name(path: &str) -> bool {
    let suffix = path.rsplit('.').next().unwrap_or_default();
    IMAGE_SUFFIXES.iter().any(|known| suffix.eq_ignore_ascii_case(known))
}

fn has_alpha(image: &RawImage) -> bool {
    image.pixels.iter().any(|pixel| pixel[3] < u8::MAX)
}

/// A map without alpha is a grey picture, in which white is opaque.
fn combine(image: &RawImage, map: &RawImage) -> RawImage {
    let channel = if has_alpha(map) { 3 } else { 1 };
    let mut combined = image.clone();
    for (row, y) in combined.pixels.chunks_mut(image.width as usize).zip(0_u32..) {
        let map_row = &map.pixels[(y * map.height / image.height * map.width) as usize..];
        for (pixel, x) in row.iter_mut().zip(0_u32..) {
            pixel[3] = map_row[(x * map.width / image.width) as usize][channel];
        }
    }
    combined
}
