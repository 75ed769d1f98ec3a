use super::*;

/// A KTX2 image that is four pixels high, with one UASTC block of each colour from left to right.
fn uastc(colors: &[[u8; 4]]) -> Vec<u8> {
    const SOLID_COLOR_MODE: u128 = 0x17;
    const DESCRIPTOR_AT: u32 = 104;
    const BLOCKS_AT: u32 = 160;
    let block =
        |color: &[u8; 4]| (SOLID_COLOR_MODE | u128::from(u32::from_le_bytes(*color)) << 5).to_le_bytes();
    let blocks = Vec::from_iter(colors.iter().flat_map(block));
    let size = blocks.len() as u32;
    let header = [0, 1, 4 * colors.len() as u32, 4, 0, 0, 1, 1, 0];
    let index = [DESCRIPTOR_AT, 44, 0, 0, 0, 0, 0, 0];
    let level = [BLOCKS_AT, 0, size, 0, size, 0];
    // UASTC in sRGB, in blocks of four by four pixels and 16 bytes, with one sample of RGBA.
    let descriptor = [44, 0, 0x0028_0002, 0x0002_01a6, 0x0303, 16, 0, 0x037f_0000, 0, 0, u32::MAX];
    let mut bytes = ::ktx2::MAGIC.to_vec();
    bytes.extend([&header[..], &index, &level, &descriptor].concat().into_iter().flat_map(u32::to_le_bytes));
    bytes.resize(BLOCKS_AT as usize, 0);
    bytes.extend(blocks);
    bytes
}

fn textured_by(extension: &str, image: &[u8]) -> Model {
    let mut model = Model::triangle();
    model.texture(image);
    model.json["textures"][0] = json!({ "extensions": { extension: { "source": 0 } } });
    model.json["extensionsRequired"] = json!([extension]);
    model
}

#[test]
fn a_basis_universal_texture_is_decoded() {
    let colors = [[200, 100, 0, 255], [1, 2, 3, 4]];
    let character = textured_by("KHR_texture_basisu", &uastc(&colors)).load();
    assert!(character.warnings.is_empty(), "{:?}", character.warnings);
    let image = &character.images[character.meshes[0].material.image.unwrap()];
    assert_eq!((image.width, image.height), (8, 4));
    assert_eq!(image.pixels, colors.map(|color| [color; 4]).concat().repeat(4));
}

#[test]
fn a_large_webp_texture_of_one_colour_is_decoded() {
    let mut webp = Cursor::new(Vec::new());
    RgbImage::from_pixel(2048, 2048, [0; 3].into()).write_to(&mut webp, ImageFormat::WebP).unwrap();
    let character = textured_by("EXT_texture_webp", webp.get_ref()).load();
    assert_eq!(character.images[0].pixels.last(), Some(&[0, 0, 0, 255]), "{:?}", character.warnings);
}

#[test]
fn a_damaged_ktx2_is_a_warning_and_a_huge_one_an_error() {
    let good = uastc(&[[9; 4]]);
    let with = |at: usize, value: u32| {
        let mut bytes = good.clone();
        bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
        textured_by("KHR_texture_basisu", &bytes)
    };
    let [width, faces, unpacked_length_high, color_model] = [20, 36, 100, 116];
    assert_one_warning(&with(width, 64).load(), "its blocks cannot be decoded");
    assert_one_warning(&with(faces, 6).load(), "cube map");
    assert_one_warning(&with(unpacked_length_high, 1).load(), "a level is larger than the image");
    assert_one_warning(&with(color_model, 1).load(), "neither ETC1S nor UASTC");
    assert_one_warning(&textured_by("KHR_texture_basisu", &good[..170]).load(), "its KTX2 is damaged");
    with(width, 8196).assert_refused("image 0 is 8196 by 4 pixels");
}

#[test]
fn no_flipped_bit_of_a_ktx2_panics() {
    let good = uastc(&[[9; 4]]);
    for bit in 0..8 * good.len() {
        let mut bytes = good.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        match RawCharacter::from_gltf(&textured_by("KHR_texture_basisu", &bytes).glb(), None) {
            Ok(character) => assert_eq!(character.images.len() + character.warnings.len(), 1, "bit {bit}"),
            Err(error) => {
                assert!(error.to_string().contains("the limit is 8192 a side"), "bit {bit}: {error}")
            }
        }
    }
}
