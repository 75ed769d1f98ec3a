//! The textures and meshes that an effect file names.

use std::path::Path;

pub(super) use self::decode::{image, model};
use crate::particles::check::{Checked, Fault};
use crate::{Error, Result};

/// Runs `decode` on the file `name` of `folder`.
pub(super) fn load<T>(folder: Option<&Path>, name: &str, decode: fn(&Path) -> Result<T>) -> Checked<T> {
    let fault = |cause: &str| Fault::new("", format_args!("cannot read {name:?}: {cause}"));
    let path =
        folder.ok_or_else(|| fault("only an effect that is loaded from a file can name files"))?.join(name);
    // Opening a pipe would wait for ever.
    if !path.metadata().map_err(|error| fault(&error.to_string()))?.is_file() {
        return Err(fault("it is not a regular file"));
    }
    decode(&path).map_err(|error| match error {
        Error::File { cause, .. } => fault(&cause),
        other => fault(&other.to_string()),
    })
}

#[cfg(feature = "import")]
mod decode {
    use super::*;
    use crate::asset::{BakeOptions, RawCharacter, RawImage};
    use crate::particles::Mesh;
    use crate::particles::surface::Surface;

    const MOST_SIDE: u32 = 8192;

    pub fn image(path: &Path) -> Result<RawImage> {
        let decode = || {
            let mut reader = image::ImageReader::open(path)?.with_guessed_format()?;
            let mut limits = image::Limits::default();
            (limits.max_image_width, limits.max_image_height) = (Some(MOST_SIDE), Some(MOST_SIDE));
            reader.limits(limits);
            reader.decode()
        };
        let image = decode().map_err(|error| Error::Invalid(error.to_string()))?.into_rgba8();
        Ok(RawImage { width: image.width(), height: image.height(), pixels: image.as_chunks().0.to_vec() })
    }

    /// A glTF scene at rest, with its base colours.
    pub fn model(path: &Path) -> Result<Mesh> {
        let options =
            BakeOptions { clips: Some(Vec::new()), levels_of_detail: false, ..BakeOptions::default() };
        let surface = Surface::new(&RawCharacter::load(path)?.bake(&options)?)?;
        let mesh = surface.mesh();
        let vertices = (0..mesh.colors.len()).map(|index| surface.vertex(index)).collect();
        let colors = mesh.colors.iter().map(|color| color.truncate()).collect();
        Ok(Mesh { colors, ..Mesh::new(vertices, mesh.indices.as_chunks().0.to_vec()) })
    }
}

#[cfg(not(feature = "import"))]
mod decode {
    use super::*;

    pub fn image(_: &Path) -> Result<crate::asset::RawImage> {
        Err(lacking())
    }

    pub fn model(_: &Path) -> Result<crate::particles::Mesh> {
        Err(lacking())
    }

    fn lacking() -> Error {
        Error::Invalid("the engine was built without its `import` feature".to_owned())
    }
}
