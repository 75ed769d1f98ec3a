//! Feet and particles on a ground with heights.

use throng::glam::{Quat, Vec2, Vec3, Vec3Swizzles, vec3};
use throng::navigation::HeightMap;
use throng::steering::Steer;
use throng::{Agent, Path, ResidentSpec, Transform};

use super::{Field, RADIUS, area};
use crate::rigs::leg;

/// A bowl whose lowest point is at the height 1.
fn bowl() -> HeightMap {
    HeightMap::new(area([-8.0, -8.0, 8.0, 8.0]), [65; 2], |point| 1.0 + 0.02 * point.length_squared())
        .unwrap()
}

fn shower(more: &str) -> String {
    format!(
        "format = 1\n[[emitter]]\ncapacity = 300\nbursts = [{{ count = 300 }}]\nlifetime = 99\nposition = [0, 7, 0]\n\
         shape = {{ kind = 'box', size = [12, 1, 12] }}\nforces = [{{ kind = 'gravity' }}]\n{more}"
    )
}

#[test]
fn particles_come_to_rest_on_the_ground_at_the_same_places_on_every_path() {
    let point = "colliders = [{ kind = 'ground', bounce = 0, friction = 9 }]";
    let body = format!("{point}\nbody = [1, 1, 1]\nsize = 0.1");
    for (more, height, gap) in [(point, 0.0..=0.0, 1e-3), (&*body, 0.05..=0.054, 0.5)] {
        let mut reference = Vec::new();
        for mut field in Field::all() {
            field.simulation.ground_mut().set_heights(Some(bowl()));
            let emitter = field.play(&shower(more));
            (0..100).for_each(|_| field.step(1.0 / 30.0));
            let places = Vec::from_iter(field.particles(emitter).iter().map(|particle| particle.position));
            assert_eq!(places.len(), 300);
            for place in &places {
                let above = place.y - bowl().height(place.xz());
                assert!(
                    (above - above.clamp(*height.start(), *height.end())).abs() < 2e-3,
                    "{}: {above}",
                    field.path()
                );
            }
            if field.path() == Path::Scalar {
                reference.clone_from(&places);
            }
            let apart = places.iter().zip(&reference).filter(|(a, b)| a.distance(**b) > gap).count();
            assert!(apart <= 3, "{}: {apart}", field.path());
        }
    }
}

#[test]
fn the_ground_is_the_plane_at_zero_without_heights() {
    for mut field in Field::all() {
        let emitter = field.play(&shower("colliders = [{ kind = 'ground', bounce = 0 }]"));
        field.run(2.0);
        assert!(field.particles(emitter).iter().all(|particle| particle.position.y.abs() < 1e-4));
    }
}

#[test]
fn a_foot_lies_on_the_slope_for_an_agent_and_for_a_resident() {
    let (character, ik) = leg();
    let foot = character.joint("foot").unwrap();
    let slope = Vec2::new(0.4, -0.25);
    let ramp = HeightMap::new(area([-9.0, -9.0, 9.0, 9.0]), [2; 2], |point| point.dot(slope)).unwrap();
    let place = Transform { position: vec3(2.0, 0.0, 1.0), rotation: Quat::from_rotation_y(1.0), scale: 1.5 };
    for mut field in Field::all() {
        field.simulation.ground_mut().set_heights(Some(ramp.clone()));
        let id = field.simulation.add_character(character.clone());
        let agent = field.world.spawn((Agent::new(id), place, Steer::new(RADIUS, 0.0), ik.clone()));
        let apart = Transform { position: -place.position, ..place };
        let mut resident = field.simulation.add_resident(id, ResidentSpec::new(apart)).unwrap();
        resident.set_ik(ik.clone()).unwrap();
        resident.watch(true);
        let resident = field.world.spawn((resident,));
        field.step(0.1);
        let feet = [field.simulation.joint(&field.world, agent, foot), field.report(resident).joint(foot)];
        for foot in feet.map(Result::unwrap) {
            let at = Vec3::from(foot.translation);
            assert!((at.y - at.xz().dot(slope)).abs() < 1e-3, "{}: {at}", field.path());
            let up = foot.transform_vector3(Vec3::Y).normalize();
            assert!(
                up.abs_diff_eq(vec3(-slope.x, 1.0, -slope.y).normalize(), 1e-3),
                "{}: {up}",
                field.path()
            );
        }
    }
}
