use super::writer::LINEAR;
use super::*;

#[test]
fn a_polygon_becomes_triangles_that_share_its_vertices() {
    let mut document = Document::default();
    let node = document.node(0, "wall", &[]);
    document.square(node);
    let raw = load(&document);
    let [mesh] = &raw.meshes[..] else { panic!("{:?}", raw.meshes) };
    assert_eq!((&*raw.joints[mesh.joint].name, mesh.indices.len()), ("wall", 6));
    assert_eq!(mesh.normals, [Vec3::Z; 4]);
    for (position, uv) in mesh.positions.iter().zip(&mesh.uvs) {
        assert_eq!(uv.to_array(), [position.x, 1.0 - position.y]);
    }
    assert!(raw.warnings.is_empty(), "{:?}", raw.warnings);
}

#[test]
fn a_pivot_moves_the_children_and_a_geometric_transform_does_not() {
    let mut document = Document::default();
    let turned = [("RotationPivot", "1,0,0"), ("Lcl Rotation", "0,0,90"), ("GeometricTranslation", "0,0,5")];
    let parent = document.node(0, "door", &turned);
    let geometry = document.square(parent);
    let child = document.node(parent, "handle", &[("Lcl Scaling", "2,2,2")]);
    document.connect(geometry, child);
    let door = [[1., -1., 5.], [1., 0., 5.], [0., 0., 5.], [0., -1., 5.]];
    let handle = [[1., -1., 0.], [1., 1., 0.], [-1., 1., 0.], [-1., -1., 0.]];
    assert_vertices(&load(&document), 0.0, &[door, handle].concat());
}

#[test]
fn weights_are_divided_by_their_sum_and_a_vertex_without_any_follows_its_node() {
    let mut document = Document::default();
    let node = document.node(0, "body", &[("Lcl Translation", "0,0,7")]);
    let geometry = document.square(node);
    let skin = document.child(geometry, "Deformer", "", "Skin", "");
    let still = document.node(0, "still", &[]);
    let moved = document.node(0, "moved", &[("Lcl Translation", "0,1,4")]);
    add_cluster(&mut document, skin, still, Vec3::ZERO, &[(0, 1.0), (1, 0.6)]);
    add_cluster(&mut document, skin, moved, Vec3::Y, &[(1, 0.2), (2, 0.5)]);
    assert_vertices(&load(&document), 0.0, &[[0., 0., 0.], [1., 0., 1.], [1., 1., 4.], [0., 1., 7.]]);
}

#[test]
fn a_channel_passes_through_its_in_between_shape() {
    let mut document = Document::default();
    let node = document.node(0, "face", &[]);
    let geometry = document.square(node);
    let channel = add_channel(&mut document, geometry, "25", &[(50.0, [0., 0., 2.]), (100.0, [-2., 0., 0.])]);
    let with_corner = |corner| [corner, [1., 0., 0.], [1., 1., 0.], [0., 1., 0.]];
    assert_vertices(&load(&document), 0.0, &with_corner([0., 0., 1.]));

    let layer = document.take("talk", [0.0, 2.0]);
    document.curve(layer, (channel, "DeformPercent", "DeformPercent"), LINEAR, &[(0.0, -50.0), (2.0, 150.0)]);
    let raw = load(&document);
    let corners = [(0.0, [0., 0., -2.]), (1.0, [0., 0., 2.]), (1.25, [-1., 0., 1.]), (2.0, [-4., 0., -2.])];
    for (time, corner) in corners {
        assert_vertices(&raw, time, &with_corner(corner));
    }
}

#[test]
fn hidden_meshes_and_coarser_levels_are_left_out() {
    let mut document = Document::default();
    let group = document.node(0, "levels", &[]);
    document.child(group, "NodeAttribute", "", "LodGroup", "");
    for (parent, name, visibility) in [(group, "fine", "1"), (group, "coarse", "1"), (0, "collider", "0")] {
        let node = document.node(parent, name, &[("Visibility", visibility)]);
        document.square(node);
    }
    let raw = load(&document);
    assert_eq!(Vec::from_iter(raw.meshes.iter().map(|mesh| &raw.joints[mesh.joint].name)), ["fine"]);
    assert_one_warning(&raw, "collider is left out: it is hidden");
}

#[test]
fn a_file_keeps_its_axes_and_says_which_is_up() {
    let mut document = Document::default();
    let node = document.node(0, "tower", &[("Lcl Translation", "0,0,3")]);
    document.square(node);
    assert_eq!(load(&document).upright, glam::Quat::IDENTITY);
    document.settings = properties(&[("UpAxis", "2"), ("FrontAxis", "1"), ("FrontAxisSign", "-1")]);
    let raw = load(&document);
    assert_vertices(&raw, 0.0, &[[0., 0., 3.], [1., 0., 3.], [1., 1., 3.], [0., 1., 3.]]);
    assert!((raw.upright * Vec3::new(1., 2., 3.)).abs_diff_eq(Vec3::new(1., 3., -2.), 1e-5));
}
