//! The textures and meshes that an effect file names.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

pub(super) use self::decode::{image, model};
use crate::base::fault::{Checked, Fault};
use crate::{Error, Result};

/// An effect file's folder.
pub(super) struct Folder<'a> {
    pub path: &'a Path,
    /// The files that have been read from it.
    pub opened: RefCell<Vec<PathBuf>>,
}

/// Runs `decode` on the file `name` of `folder`. It lists any further files that it reads.
pub(super) fn load<T>(
    folder: Option<&Folder<'_>>,
    name: &str,
    decode: fn(&Path, &mut Vec<PathBuf>) -> Result<T>,
) -> Checked<T> {
    let fault = |cause: &str| Fault::new("", format_args!("cannot read {name:?}: {cause}"));
    let folder = folder.ok_or_else(|| fault("only an effect that is loaded from a file can name files"))?;
    let path = folder.path.join(name);
    // Opening a pipe would wait for ever.
    if !crate::base::fs::metadata(&path).map_err(|error| fault(&error.to_string()))?.is_file() {
        return Err(fault("it is not a regular file"));
    }
    let mut opened = folder.opened.borrow_mut();
    opened.push(path.clone());
    decode(&path, &mut opened).map_err(|error| match error {
        Error::File { cause, .. } => fault(&cause),
        other => fault(&other.to_string()),
    })
}

#[cfg(feature = "import")]
mod decode {
    use super::*;
    use crate::asset::{BakeOptions, RawCharacter, RawImage};
    use crate::particles::Mesh;
    use crate::skin::surface::Surface;

    const MOST_SIDE: u32 = 8192;

    pub fn image(path: &Path, _: &mut Vec<PathBuf>) -> Result<RawImage> {
        let decode = || {
            let mut reader = image::ImageReader::open(path)?.with_guessed_format()?;
            let mut limits = image::Limits::default();
            limits.max_image_width = Some(MOST_SIDE);
            limits.max_image_height = Some(MOST_SIDE);
            reader.limits(limits);
            reader.decode()
        };
        let image = decode().map_err(|error| Error::Invalid(error.to_string()))?.into_rgba8();
        Ok(RawImage { width: image.width(), height: image.height(), pixels: image.as_chunks().0.to_vec() })
    }

    /// A glTF scene at rest, with its base colours.
    pub fn model(path: &Path, opened: &mut Vec<PathBuf>) -> Result<Mesh> {
        let options =
            BakeOptions { clips: Some(Vec::new()), levels_of_detail: false, ..BakeOptions::default() };
        let mut raw = RawCharacter::load(path)?;
        opened.append(&mut raw.files);
        let surface = Surface::new(&raw.bake(&options)?)?;
        let mesh = surface.mesh();
        let vertices = (0..mesh.colors.len()).map(|index| surface.vertex(index)).collect();
        let colors = mesh.colors.iter().map(|color| color.truncate()).collect();
        Ok(Mesh { colors, ..Mesh::new(vertices, mesh.indices.as_chunks().0.to_vec()) })
    }
}

#[cfg(not(feature = "import"))]
mod decode {
    use super::*;

    pub fn image(_: &Path, _: &mut Vec<PathBuf>) -> Result<crate::asset::RawImage> {
        Err(lacking())
    }

    pub fn model(_: &Path, _: &mut Vec<PathBuf>) -> Result<crate::particles::Mesh> {
        Err(lacking())
    }

    fn lacking() -> Error {
        Error::Invalid("the engine was built without its `import` feature".to_owned())
    }
}
