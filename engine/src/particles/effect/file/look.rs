//! The keys of an emitter's `look`.

use toml::de::DeValue;

use super::assets;
use super::assets::Folder;
use super::values::set_or_formula;
use crate::base::fault::Checked;
use crate::base::toml_table::{Read, TomlTable, word};
use crate::particles::{Blend, Draw, Formulas, Look, Mesh, ParticleLight, Sprite, Texture};

pub(super) fn read(
    value: &DeValue<'_>,
    folder: Option<&Folder<'_>>,
    formulas: &mut Formulas,
) -> Checked<Look> {
    TomlTable::read(value, |table| {
        let kinds = ["sprites", "points", "ribbon", "mesh", "hidden"].map(|kind| (kind, kind));
        let draw = match table.with("kind", |value| word(value, "look", kinds))?.unwrap_or("sprites") {
            "sprites" => {
                let surface = sprite(table, folder)?;
                Draw::Sprites(Sprite { stretch: table.or("stretch", surface.stretch)?, ..surface })
            }
            "points" => Draw::Points,
            "ribbon" => Draw::Ribbon(sprite(table, folder)?),
            "mesh" => {
                let mesh = table.with("mesh", |value| model(value, folder))?.unwrap_or_else(Mesh::cube);
                Draw::Mesh(Mesh { face_velocity: table.or("face_velocity", false)?, ..mesh })
            }
            _ => Draw::Hidden,
        };
        let mut look = Look { draw, ..Look::default() };
        formulas.color = set_or_formula(table, "color", &mut look.color)?;
        formulas.opacity = set_or_formula(table, "opacity", &mut look.opacity)?;
        formulas.scale = set_or_formula(table, "scale", &mut look.scale)?;
        table.set("palette", &mut look.palette)?;
        look.light = table.with("light", light)?;
        Ok(look)
    })
}

fn light(value: &DeValue<'_>) -> Checked<ParticleLight> {
    TomlTable::read(value, |table| {
        let mut light = ParticleLight::default();
        table.set("intensity", &mut light.intensity)?;
        table.set("range", &mut light.range)?;
        table.set("count", &mut light.count)?;
        Ok(light)
    })
}

impl Read for Blend {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        word(value, "blend", [("additive", Self::Additive), ("alpha", Self::Alpha)])
    }
}

fn sprite(table: &mut TomlTable<'_, '_>, folder: Option<&Folder<'_>>) -> Checked<Sprite> {
    let mut sprite = Sprite::default();
    sprite.texture = table.with("texture", |value| texture(value, folder))?.unwrap_or(sprite.texture);
    sprite.sheet = table.or("sheet", if sprite.texture == Texture::Smoke { [4, 4] } else { [1, 1] })?;
    table.set("blend", &mut sprite.blend)?;
    table.set("frame_rate", &mut sprite.frame_rate)?;
    table.set("softness", &mut sprite.softness)?;
    sprite.lit = table.or("lit", sprite.texture == Texture::Smoke && sprite.blend == Blend::Alpha)?;
    Ok(sprite)
}

/// The name of a file, which has a suffix, or `None` for the name of something built in.
fn file_name<'a>(value: &'a DeValue<'_>) -> Option<&'a str> {
    value.as_str().filter(|name| name.contains('.'))
}

fn texture(value: &DeValue<'_>, folder: Option<&Folder<'_>>) -> Checked<Texture> {
    match file_name(value) {
        Some(name) => assets::load(folder, name, assets::image).map(|image| Texture::Image(image.into())),
        None => word(
            value,
            "built-in texture",
            [("glow", Texture::Glow), ("disc", Texture::Disc), ("smoke", Texture::Smoke)],
        ),
    }
}

fn model(value: &DeValue<'_>, folder: Option<&Folder<'_>>) -> Checked<Mesh> {
    match file_name(value) {
        Some(name) => assets::load(folder, name, assets::model),
        None if value.is_str() => word(value, "built-in mesh", [("cube", Mesh::cube())]),
        None => TomlTable::read(value, |table| {
            let mesh = Mesh::new(table.need("vertices")?, table.need("triangles")?);
            Ok(Mesh { colors: table.or("colors", Vec::new())?, ..mesh })
        }),
    }
}
