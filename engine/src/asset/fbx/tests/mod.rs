//! Tests of the importer through whole files, which are built here in code.

mod damage;
mod geometry;
mod takes;
mod textures;
mod writer;

use glam::{Affine3A, Vec3};

use self::writer::{Document, array, properties};
use crate::asset::RawCharacter;
use crate::{Layer, Layers};

/// Loads the text form, and checks that the binary form gives the same.
#[track_caller]
fn load(document: &Document) -> RawCharacter {
    let [text, binary] =
        [document.text().into_bytes(), document.binary()].map(|bytes| from_bytes(&bytes).unwrap());
    assert_eq!(format!("{text:?}"), format!("{binary:?}"));
    text
}

fn from_bytes(bytes: &[u8]) -> crate::Result<RawCharacter> {
    RawCharacter::from_bytes(bytes, None, &Default::default())
}

/// Checks that the vertices are at these places, in any order, at a time of the first clip.
#[track_caller]
fn assert_vertices(raw: &RawCharacter, time: f32, expected: &[[f32; 3]]) {
    let layers = Layers::new(&[Layer::new(0, time, 1.0)]).unwrap();
    let found = raw.bake(&Default::default()).unwrap().vertices_at(&layers).unwrap();
    assert_eq!(found.len(), expected.len(), "{found:?}");
    for place in expected {
        assert!(
            found.iter().any(|vertex| vertex.distance(Vec3::from(*place)) < 2e-3),
            "{place:?}: {found:?}"
        );
    }
}

#[track_caller]
fn assert_one_warning(raw: &RawCharacter, text: &str) {
    assert!(matches!(&raw.warnings[..], [line] if line.contains(text)), "{:?}", raw.warnings);
}

/// Has `bone` move some control points. It was at `bind` in the mesh's space when it was bound.
fn add_cluster(document: &mut Document, skin: u64, bone: u64, bind: Vec3, weights: &[(u32, f64)]) {
    let matrix = |offset| glam::Mat4::from(Affine3A::from_translation(offset)).to_cols_array();
    let (points, weights): (Vec<u32>, Vec<f64>) = weights.iter().copied().unzip();
    let body = [
        array("Indexes", &points),
        array("Weights", &weights),
        array("Transform", &matrix(-bind)),
        array("TransformLink", &matrix(bind)),
    ];
    let cluster = document.child(skin, "Deformer", "", "Cluster", &body.concat());
    document.connect(bone, cluster);
}

/// Adds a channel that moves the square's first corner. A shape is its weight in percent and its offset.
fn add_channel(document: &mut Document, geometry: u64, percent: &str, shapes: &[(f64, [f64; 3])]) -> u64 {
    let deformer = document.child(geometry, "Deformer", "", "BlendShape", "");
    let weights = array("FullWeights", &Vec::from_iter(shapes.iter().map(|(weight, _)| *weight)));
    let body = properties(&[("DeformPercent", percent)]) + &weights;
    let channel = document.child(deformer, "Deformer", "smile", "BlendShapeChannel", &body);
    for (_, offset) in shapes {
        document.child(
            channel,
            "Geometry",
            "",
            "Shape",
            &(array("Indexes", &[0]) + &array("Vertices", offset)),
        );
    }
    channel
}
