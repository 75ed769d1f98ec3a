//! Tweens between outlines.

use throng::curves::{Ends, OutlineTween};
use throng::glam::{Vec2, vec2};

use crate::message;

fn area(ring: &[Vec2]) -> f32 {
    (0..ring.len()).map(|index| ring[index].perp_dot(ring[(index + 1) % ring.len()])).sum::<f32>() / 2.0
}

const SQUARE: [Vec2; 4] = [vec2(1.0, 1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0), vec2(1.0, -1.0)];

#[test]
fn a_square_grows_points_from_the_middles_of_its_edges_whatever_the_start_and_winding() {
    let star = |spike: f32| SQUARE.map(|corner| [corner, (corner + corner.perp()) / 2.0 * spike]).concat();
    for (start, reversed) in [(0, false), (3, false), (5, true)] {
        let mut target = star(3.0);
        target.rotate_left(start);
        if reversed {
            target.reverse();
        }
        let halfway: Vec<Vec2> = OutlineTween::new(&SQUARE, &target, Ends::Closed).unwrap().at(0.5).collect();
        assert!(halfway.len() == 8, "{halfway:?}");
        assert!(star(2.0).iter().all(|point| halfway.contains(point)), "{halfway:?}");
        assert_eq!(area(&halfway), 8.0);
    }
}

#[test]
fn both_ends_keep_their_shapes_when_vertices_are_bunched() {
    let bunched = [0.0, 0.01, 0.02, 0.03, 0.04, 3.0].map(Vec2::from_angle);
    let tween = OutlineTween::new(&bunched, &SQUARE, Ends::Closed).unwrap();
    assert_eq!(Vec::from_iter(tween.at(0.0)), bunched);
    let end = Vec::from_iter(tween.at(1.0));
    assert!(SQUARE.iter().all(|corner| end.contains(corner)), "{end:?}");
    assert!((area(&end) - 4.0).abs() < 1e-5, "{end:?}");
    let from_point = OutlineTween::new(&[Vec2::ONE; 5], &SQUARE, Ends::Closed).unwrap();
    assert_eq!(area(&Vec::from_iter(from_point.at(0.5))), 1.0);
}

#[test]
fn each_misuse_is_named() {
    assert!(message(OutlineTween::new(&SQUARE, &[], Ends::Open)).starts_with("the second outline needs two"));
    assert!(
        message(OutlineTween::new(&[Vec2::NAN; 2], &SQUARE, Ends::Open)).starts_with("vertex 0 of the first")
    );
}
