use glam::Vec2;

use super::*;
use crate::asset::Filter::{Linear, Nearest};
use crate::asset::Wrap;
use crate::asset::import::limits::MAX_IMAGE_SIDE;

fn textured(image: &[u8]) -> Model {
    let mut model = Model::triangle();
    model.texture(image);
    model
}

#[test]
fn only_images_that_are_drawn_are_decoded_and_each_once() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg] {
        let mut model = textured(&picture(2, format));
        model.push("nodes", json!({ "mesh": 0 }));
        model.push("images", json!({ "uri": "missing.png" }));
        model.json["samplers"] = json!([{ "wrapS": 33071, "wrapT": 33648 }]);
        model.json["textures"] = json!([{ "source": 0, "sampler": 0 }, { "source": 1 }]);
        model.json["materials"][0]["emissiveTexture"] = json!({ "index": 1 });
        let character = model.load();
        assert!(character.warnings.is_empty());
        let [image] = &character.images[..] else { panic!("{:?}", character.images) };
        assert_eq!((image.width, image.height, image.pixels.len()), (2, 1, 2));
        assert!(image.pixels[1].iter().zip([200, 100, 0, 255]).all(|(a, b)| a.abs_diff(b) <= 3));
        let material = character.meshes[1].material;
        assert_eq!((material.image, material.wrap), (Some(0), [Wrap::Clamp, Wrap::Mirror]));
    }
}

#[test]
fn a_sampler_gives_the_filters() {
    let mut model = textured(&picture(1, ImageFormat::Png));
    model.json["textures"][0]["sampler"] = 0.into();
    for (sampler, expected) in [
        (json!({}), (Linear, Linear, Some(Linear))),
        (json!({ "magFilter": 9728, "minFilter": 9729 }), (Nearest, Linear, None)),
        (json!({ "magFilter": 9729, "minFilter": 9984 }), (Linear, Nearest, Some(Nearest))),
        (json!({ "minFilter": 9986 }), (Linear, Nearest, Some(Linear))),
    ] {
        model.json["samplers"] = json!([sampler]);
        let material = model.load().meshes[0].material;
        assert_eq!((material.mag_filter, material.min_filter, material.mip_filter), expected);
    }
}

#[test]
fn the_named_uv_set_is_transformed() {
    let mut model = textured(&picture(1, ImageFormat::Png));
    model.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = 1.into();
    assert_one_warning(&model.load(), "no TEXCOORD_1");
    model.attribute("TEXCOORD_1", "VEC2", F32, &[Vec2::ONE; 3]);
    assert_eq!(model.load().meshes[0].uvs, [Vec2::ONE; 3]);

    let angle = std::f32::consts::FRAC_PI_2;
    model.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = json!({
        "KHR_texture_transform": { "texCoord": 0, "offset": [10, 20], "rotation": angle, "scale": [2, 3] },
    });
    let uvs = &model.load().meshes[0].uvs;
    assert!(uvs[1].abs_diff_eq(Vec2::new(10., 18.), 1e-5));
    assert!(uvs[2].abs_diff_eq(Vec2::new(13., 20.), 1e-5));
}

#[test]
fn diffuse_stands_in_for_a_missing_base_colour() {
    let mut model = textured(&picture(1, ImageFormat::Png));
    model.json["materials"][0]["extensions"] = json!({
        "KHR_materials_pbrSpecularGlossiness": {
            "diffuseFactor": [0, 1, 0, 1],
            "diffuseTexture": { "index": 0 },
        },
    });
    assert_eq!(model.load().meshes[0].material.color.to_array(), [1.; 4]);
    model.json["materials"][0]["pbrMetallicRoughness"] = json!({});
    let material = model.load().meshes[0].material;
    assert_eq!((material.color.to_array(), material.image), ([0., 1., 0., 1.], Some(0)));
}

#[test]
fn alpha_modes_cut_or_blend() {
    let mut model = Model::triangle();
    model.primitive()["material"] = 0.into();
    for (mode, cutoff, blended) in
        [("OPAQUE", None, false), ("MASK", Some(0.25), false), ("BLEND", None, true)]
    {
        model.json["materials"] = json!([{
            "alphaMode": mode,
            "alphaCutoff": 0.25,
            "doubleSided": true,
            "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 0.75] },
        }]);
        let character = model.load();
        let material = character.meshes[0].material;
        assert_eq!((material.alpha_cutoff, material.blended, character.warnings.len()), (cutoff, blended, 0));
        assert_eq!((material.color.to_array(), material.double_sided), ([1., 0., 0., 0.75], true));
    }
}

#[test]
fn a_bad_texture_is_a_warning_and_a_huge_one_an_error() {
    let png = picture(64, ImageFormat::Png);
    let mut missing = textured(&png);
    missing.json["images"][0] = json!({ "uri": "skin.png" });
    let mut sourceless = textured(&png);
    sourceless.json["textures"][0] = json!({});
    let mut boastful = picture(1, ImageFormat::Jpeg);
    let frame = boastful.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    boastful[frame + 5..frame + 9].copy_from_slice(&[0x20, 0, 0x20, 0]);
    for (model, warning) in [
        (missing, "skin.png"),
        (sourceless, "no PNG, JPEG, WebP or KTX2 image"),
        (textured(b"GIF89a"), "not PNG, JPEG, WebP"),
        (textured(&png[..45]), "cannot be decoded"),
        (textured(&boastful), "cannot hold 8192 by 8192 pixels"),
    ] {
        let character = model.load();
        assert_one_warning(&character, warning);
        assert_eq!(character.meshes[0].material.image, None);
    }
    textured(&picture(MAX_IMAGE_SIDE + 1, ImageFormat::Png)).assert_refused("image 0 is 8193 by 1 pixels");
}

#[test]
fn each_map_has_its_own_coordinates_and_a_lost_one_takes_its_factor_along() {
    let mut model = textured(&picture(1, ImageFormat::Png));
    model.attribute("TEXCOORD_1", "VEC2", F32, &[Vec2::ONE; 3]);
    let scaled = |scale: u8| json!({ "index": 0, "extensions": { "KHR_texture_transform": { "scale": [scale, scale] } } });
    model.json["materials"][0] = json!({
        "pbrMetallicRoughness": { "baseColorTexture": scaled(2), "roughnessFactor": 0.25 },
        "normalTexture": scaled(8),
        "occlusionTexture": { "index": 0, "texCoord": 1, "strength": 0.5 },
        "emissiveFactor": [1, 0.5, 0],
        "emissiveTexture": scaled(2),
        "extensions": {
            "KHR_materials_emissive_strength": { "emissiveStrength": 4 },
            "KHR_materials_transmission": { "transmissionFactor": 0.75 },
        },
    });
    let character = model.load();
    let material = character.meshes[0].material;
    assert_eq!((character.images.len(), &*character.meshes[0].second_uvs), (1, &[Vec2::ONE; 3][..]));
    let placed =
        |map: Option<crate::asset::RawMap>| map.map(|map| (map.second_uvs, map.transform.matrix2.x_axis.x));
    let maps = [material.normal_map, material.occlusion_map, material.emission_map];
    assert_eq!(maps.map(placed), [Some((false, 4.)), Some((true, 1.)), Some((false, 1.))]);
    let factors = [material.metallic, material.roughness, material.occlusion_strength, material.transmission];
    assert_eq!((factors, material.emission.to_array()), ([1., 0.25, 0.5, 0.75], [4., 2., 0.]));

    model.json["images"][0] = json!({ "uri": "lost.png" });
    assert_eq!(model.load().meshes[0].material.emission.to_array(), [0.; 3]);
}
