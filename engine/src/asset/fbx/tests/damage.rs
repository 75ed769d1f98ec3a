//! Files as editors save them load. Damaged files load or are refused in one line; they never panic.

use image::ImageFormat;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::textures::{add_material, add_texture, picture};
use super::writer::{CUBIC, LINEAR, STEP};
use super::*;

/// The binary and the text form of a file that reaches every part of the importer.
fn full_files() -> [Vec<u8>; 2] {
    let mut document = Document::default();
    let node = document.node(0, "body", &[("GeometricTranslation", "0,0,1")]);
    let geometry = document.square(node);
    let hips = document.node(0, "hips", &[("RotationPivot", "1,0,0")]);
    let spine = document.node(hips, "spine", &[("InheritType", "2"), ("Lcl Translation", "0,1,0")]);
    let skin = document.child(geometry, "Deformer", "", "Skin", "");
    add_cluster(&mut document, skin, hips, Vec3::ZERO, &[(0, 1.0), (1, 0.5)]);
    add_cluster(&mut document, skin, spine, Vec3::Y, &[(1, 0.5), (2, 1.0)]);
    let channel = add_channel(&mut document, geometry, "25", &[(50.0, [0., 0., 2.]), (100.0, [2., 0., 0.])]);
    let layer = document.take("move", [0.0, 0.25]);
    document.curve(layer, (channel, "DeformPercent", "DeformPercent"), STEP, &[(0.0, 0.0), (0.2, 100.0)]);
    document.curve(layer, (spine, "Lcl Rotation", "X"), CUBIC, &[(0.0, 0.0), (0.2, 40.0)]);
    document.curve(layer, (hips, "Lcl Scaling", "X,Y,Z"), LINEAR, &[(0.0, 1.0), (0.2, 2.0)]);
    let material = add_material(&mut document, node);
    let binary = document.binary();
    let png = picture(&[[9; 3]; 2], ImageFormat::Png);
    add_texture(&mut document, (material, "DiffuseColor"), "skin.png", Some(&png));
    [binary, document.text().into_bytes()]
}

#[test]
fn text_is_read_as_editors_and_shells_save_it() {
    let [_, bytes] = full_files();
    let expected = from_bytes(&bytes).unwrap();
    assert!(expected.bake(&Default::default()).unwrap().warnings().is_empty());
    let text = String::from_utf8(bytes).unwrap();
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
    let without_comment = text.split_once('\n').unwrap().1;
    for variant in [marked.as_bytes(), &utf16, without_comment.as_bytes()] {
        assert_eq!(format!("{:?}", from_bytes(variant).unwrap()), format!("{expected:?}"));
    }
}

#[test]
fn a_refusal_names_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.FBX");
    let [binary, text] = full_files();
    let mut crowded = Document::default();
    (0..16_384).for_each(|_| _ = crowded.node(0, "", &[]));
    for (bytes, cause) in [
        (&binary[..binary.len() / 2], "cut off"),
        (&text[..text.len() / 2], "cut off"),
        (b"".as_slice(), "the file is empty"),
        (b"<html>", "this is not FBX"),
        (b"version https://git-lfs.github.com/spec/v1", "Git LFS pointer"),
        (&Document::default().binary(), "has no nodes"),
        (&crowded.binary(), "16385 joints are more than the limit"),
    ] {
        std::fs::write(&path, bytes).unwrap();
        let error = RawCharacter::load(&path).unwrap_err().to_string();
        assert!(error.contains(cause), "{cause}: {error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(20),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn flipped_bits_and_cuts_never_panic(
        form in 0..2_usize,
        flips in prop::collection::vec((any::<Index>(), 0..8_u32), 0..4),
        cut in prop::option::weighted(0.2, any::<Index>()),
    ) {
        let mut bytes = std::mem::take(&mut full_files()[form]);
        for (place, bit) in flips {
            *place.get_mut(&mut bytes) ^= 1_u8 << bit;
        }
        bytes.truncate(cut.map_or(bytes.len(), |cut| cut.index(bytes.len())));
        let baked = from_bytes(&bytes).and_then(|raw| raw.bake(&Default::default()));
        for line in baked.map_or_else(|error| vec![error.to_string()], |baked| baked.warnings().to_vec()) {
            prop_assert_eq!(line.lines().count(), 1, "{:?}", line);
        }
    }
}
