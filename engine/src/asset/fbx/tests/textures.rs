use std::fs;
use std::io::Cursor;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use image::{ImageFormat, RgbImage};

use super::*;

const ORANGE: [u8; 3] = [200, 100, 0];

/// An image of one row.
pub fn picture(pixels: &[[u8; 3]], format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let image = RgbImage::from_raw(pixels.len() as u32, 1, pixels.concat()).unwrap();
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Gives a node a dark red material.
pub fn add_material(document: &mut Document, node: u64) -> u64 {
    let body = "ShadingModel: \"lambert\"\n".to_owned() + &properties(&[("DiffuseColor", "0.5,0,0")]);
    document.child(node, "Material", "paint", "", &body)
}

/// Connects a texture to a property of a material. Only the text form can embed `content` so.
pub fn add_texture(document: &mut Document, target: (u64, &str), path: &str, content: Option<&[u8]>) {
    let names = format!("FileName: \"{path}\"\nRelativeFilename: \"{path}\"\n");
    let texture = document.object("Texture", "", "", &names);
    document.connect_to_property(texture, target.0, target.1);
    if let Some(content) = content {
        let body = format!("{names}Content: ,\"{}\"\n", STANDARD.encode(content));
        document.child(texture, "Video", "", "Clip", &body);
    }
}

fn painted() -> (Document, u64) {
    let mut document = Document::default();
    let node = document.node(0, "wall", &[]);
    document.square(node);
    let material = add_material(&mut document, node);
    (document, material)
}

#[test]
fn an_embedded_texture_takes_the_place_of_the_colour() {
    let (mut document, material) = painted();
    assert_eq!(load(&document).meshes[0].material.color.to_array(), [0.5, 0., 0., 1.]);
    let png = picture(&[ORANGE], ImageFormat::Png);
    add_texture(&mut document, (material, "DiffuseColor"), "skin.png", Some(&png));
    let raw = from_bytes(document.text().as_bytes()).unwrap();
    let material = raw.meshes[0].material;
    assert_eq!((material.color.to_array(), material.image, material.alpha_cutoff), ([1.; 4], Some(0), None));
    assert_eq!(raw.images[0].pixels, [[200, 100, 0, 255]]);
}

#[test]
fn an_opacity_map_blends_the_surface() {
    let (mut document, material) = painted();
    let colors = picture(&[ORANGE; 4], ImageFormat::Png);
    let opacity = picture(&[[0; 3], [255; 3]], ImageFormat::Png);
    add_texture(&mut document, (material, "DiffuseColor"), "hair.png", Some(&colors));
    add_texture(&mut document, (material, "TransparentColor"), "strands.png", Some(&opacity));
    let raw = from_bytes(document.text().as_bytes()).unwrap();
    let material = raw.meshes[0].material;
    assert_eq!((material.blended, raw.images.len()), (true, 1));
    assert_eq!(
        raw.images[material.image.unwrap()].pixels,
        [0, 0, 255, 255].map(|alpha| [200, 100, 0, alpha])
    );
}

#[test]
fn a_linked_texture_is_found_where_people_keep_it() {
    for (stored, on_disk) in [
        (r"hero.fbm\skin.png", "source/hero.fbm/skin.png"),
        (r"C:\Users\artist\Skin.TGA", "source/skin.tga"),
        (r"..\..\..\work\skin.bmp", "source/Textures/skin.bmp"),
        ("/home/artist/skin.psd", "textures/skin.png"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let (mut document, material) = painted();
        add_texture(&mut document, (material, "DiffuseColor"), stored, None);
        let model = folder.path().join("source/hero.fbx");
        fs::create_dir(folder.path().join("source")).unwrap();
        fs::write(&model, document.binary()).unwrap();
        let raw = RawCharacter::load(&model).unwrap();
        assert_one_warning(&raw, "is left out: it is not embedded");
        assert_eq!(raw.meshes[0].material.color.to_array(), [0.5, 0., 0., 1.]);

        let image = folder.path().join(on_disk);
        fs::create_dir_all(image.parent().unwrap()).unwrap();
        fs::write(&image, picture(&[ORANGE], ImageFormat::from_path(on_disk).unwrap())).unwrap();
        let raw = RawCharacter::load(&model).unwrap();
        assert!(raw.warnings.is_empty(), "{stored}: {:?}", raw.warnings);
        assert_eq!(raw.images[0].pixels, [[200, 100, 0, 255]], "{stored}");
        assert_eq!(raw.files, [image.canonicalize().unwrap()]);
    }
}

#[test]
fn an_absolute_path_is_not_opened_and_a_huge_image_is_refused() {
    let [here, elsewhere] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let image = elsewhere.path().join("skin.png");
    fs::write(&image, picture(&[ORANGE], ImageFormat::Png)).unwrap();
    let (mut document, material) = painted();
    add_texture(&mut document, (material, "DiffuseColor"), image.to_str().unwrap(), None);
    let load = || RawCharacter::from_bytes(&document.binary(), Some(here.path()), &Default::default());
    assert_one_warning(&load().unwrap(), "image skin.png is left out");
    fs::write(here.path().join("skin.png"), picture(&[ORANGE; 8193], ImageFormat::Png)).unwrap();
    assert!(load().unwrap_err().to_string().contains("image skin.png is 8193 by 1 pixels"));
}

#[test]
fn a_normal_map_goes_with_the_colours_image() {
    let (mut document, material) = painted();
    let [colors, normals] = [ORANGE, [128, 128, 255]].map(|texel| picture(&[texel], ImageFormat::Png));
    add_texture(&mut document, (material, "NormalMap"), "normals.png", Some(&normals));
    add_texture(&mut document, (material, "DiffuseColor"), "skin.png", Some(&colors));
    let raw = from_bytes(document.text().as_bytes()).unwrap();
    assert_eq!(raw.images[raw.meshes[0].material.normal_map.unwrap().image].pixels, [[128, 128, 255, 255]]);
}
