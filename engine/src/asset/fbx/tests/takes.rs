use super::writer::{CUBIC, LINEAR, STEP};
use super::*;

/// A square with one curve, in a take from the file's second 1 to its second 3.
fn animated(property: &str, interpolation: u32, keys: &[(f64, f64)]) -> Document {
    let mut document = Document::default();
    let node = document.node(0, "flag", &[]);
    document.square(node);
    let layer = document.take("wave", [1.0, 3.0]);
    document.curve(layer, (node, property, "Z"), interpolation, keys);
    document
}

fn at_depth(z: f32) -> [[f32; 3]; 4] {
    [[0., 0., z], [1., 0., z], [1., 1., z], [0., 1., z]]
}

#[test]
fn a_clip_is_the_stretch_of_its_take() {
    let mut document = animated("Lcl Translation", LINEAR, &[(0.0, 0.0), (4.0, 4.0)]);
    document.take("Take 001", [0.0, 5.0]);
    let raw = load(&document);
    let clips = raw.clips.iter().map(|clip| (&*clip.name, clip.start, clip.duration(), clip.tracks.len()));
    assert_eq!(Vec::from_iter(clips), [("wave", 1.0, 2.0, 1), ("Take 001", 0.0, 0.0, 0)]);
    assert_vertices(&raw, 0.0, &at_depth(1.0));
    assert_vertices(&raw, 2.0, &at_depth(3.0));
}

#[test]
fn steps_stay_steps_and_splines_are_followed() {
    let keys = [(1.0, 0.0), (2.0, 1.0)];
    let steps = load(&animated("Lcl Translation", STEP, &keys));
    assert_vertices(&steps, 0.999, &at_depth(0.0));
    assert_vertices(&steps, 1.0, &at_depth(1.0));
    // With flat tangents a spline is 3 u^2 - 2 u^3.
    assert_vertices(&load(&animated("Lcl Translation", CUBIC, &keys)), 0.25, &at_depth(0.15625));
}

#[test]
fn a_whole_turn_between_two_keys_is_played() {
    let raw = load(&animated("Lcl Rotation", LINEAR, &[(1.0, 0.0), (3.0, 360.0)]));
    assert_vertices(&raw, 1.5, &[[0., 0., 0.], [0., -1., 0.], [1., -1., 0.], [1., 0., 0.]]);
}

#[test]
fn a_child_that_ignores_its_parents_scale_is_only_moved_by_it() {
    let mut document = Document::default();
    let parent = document.node(0, "arm", &[]);
    let child = document.node(parent, "hand", &[("InheritType", "2"), ("Lcl Translation", "0,0,1")]);
    document.square(child);
    let layer = document.take("stretch", [0.0, 1.0]);
    document.curve(layer, (parent, "Lcl Scaling", "X,Y,Z"), LINEAR, &[(0.0, 1.0), (1.0, 3.0)]);
    assert_vertices(&load(&document), 0.5, &at_depth(2.0));
}

#[test]
fn a_property_follows_the_one_that_drives_it() {
    let mut document = Document::default();
    let [handle, flag] =
        ["handle", "flag"].map(|name| document.node(0, name, &[("Lcl Translation", "0,0,0")]));
    document.square(flag);
    document.drive((handle, "Lcl Translation"), (flag, "Lcl Translation"));
    let layer = document.take("pull", [0.0, 1.0]);
    document.curve(layer, (handle, "Lcl Translation", "Z"), LINEAR, &[(0.0, 0.0), (1.0, 4.0)]);
    assert_vertices(&load(&document), 0.5, &at_depth(2.0));
}

#[test]
fn a_take_of_a_year_has_few_keys_and_too_many_keys_are_refused() {
    let mut document = Document::default();
    let layer = document.take("drift", [0.0, 3e7]);
    let add_node = |document: &mut Document| {
        let node = document.node(0, "cloud", &[]);
        document.curve(layer, (node, "Lcl Translation", "X"), LINEAR, &[(0.0, 0.0), (3e7, 1.0)]);
    };
    add_node(&mut document);
    assert!((4000..4100).contains(&load(&document).clips[0].tracks[0].times.len()));
    (0..1400).for_each(|_| add_node(&mut document));
    let error = from_bytes(&document.binary()).unwrap_err().to_string();
    assert!(error.contains("more keys than the limit of 16000000"), "{error}");
}
