//! Parts, palettes and builds.

use throng::asset::{RawCharacter, RawJoint};
use throng::glam::{Vec3, Vec4};

use crate::rigs::{bake, ball};

/// A white body under a green hat. Its choices are `hat` (none, or one), `cloth` (red or blue) and `build`.
fn figure() -> RawCharacter {
    let mut raw = ball();
    raw.clips.clear();
    raw.meshes[0].material.color = Vec4::ONE;
    raw.meshes[0].material_name = "Cloth".into();
    let mut hat = raw.meshes[0].clone();
    hat.joint = 1;
    hat.material.color = Vec4::new(0.0, 1.0, 0.0, 1.0);
    hat.material_name = "Felt".into();
    raw.joints.push(RawJoint::new("Hat", Some(0), Vec3::Y));
    raw.meshes.push(hat);
    raw.add_parts("hat", &[&[], &["hat"]]).unwrap();
    raw.add_palette("cloth", &["cloth"], &[Vec3::X, Vec3::Z]).unwrap();
    raw.add_builds("build", &[1.0, 1.5]);
    raw
}

#[test]
fn seeds_draw_every_variant_and_given_options_hold() {
    let character = bake(&figure());
    assert!(character.choices().eq([("hat", 2), ("cloth", 2), ("build", 2)]));
    let count = |given: &[(&str, usize)]| {
        std::collections::HashSet::<_>::from_iter(
            (0..200).map(|seed| character.variant(seed, given).unwrap()),
        )
        .len()
    };
    assert_eq!([count(&[]), count(&[("Hat", 1)])], [8, 4]);
}

#[test]
fn seeds_go_on_past_the_limit_of_variants_and_given_options_do_not() {
    let mut raw = figure();
    ["a", "b", "c"].iter().for_each(|name| raw.add_palette(name, &["felt"], &[Vec3::ONE; 32]).unwrap());
    let character = bake(&raw);
    let variants = std::collections::HashSet::<_>::from_iter(
        (0..9000).map(|seed| character.variant(seed, &[]).unwrap()),
    );
    assert!((4095..=4096).contains(&variants.len()));
    let error = (0..99).find_map(|seed| character.variant(seed + 9000, &[("a", 0)]).err()).unwrap();
    assert!(error.to_string().contains("at most 4096"), "{error}");
}

#[test]
fn mistakes_name_their_cause() {
    let character = bake(&figure());
    let changed = |change: fn(&mut RawCharacter)| {
        let mut raw = figure();
        change(&mut raw);
        raw.bake(&Default::default()).unwrap_err()
    };
    let mut simulation = throng::Simulation::default();
    let mut world = throng::hecs::World::new();
    world.spawn((
        throng::Agent::new(simulation.add_character(bake(&figure()))),
        character.variant(0, &[]).unwrap(),
    ));
    let errors = [
        (figure().add_parts("more", &[&["Hta"]]).unwrap_err(), "Hat"),
        (character.variant(0, &[("cloht", 0)]).unwrap_err(), "cloth"),
        (character.variant(0, &[("hat", 2)]).unwrap_err(), "no option 2"),
        (changed(|raw| raw.add_builds("more", &[1.0])), "one choice of builds"),
        (changed(|raw| raw.add_parts("HAT", &[&[]]).unwrap()), "two choices"),
        (changed(|raw| raw.add_parts("more", &[]).unwrap()), "0 options"),
        (changed(|raw| raw.add_palette("more", &[], &[Vec3::NAN]).unwrap()), "a colour"),
        (changed(|raw| drop(raw.meshes.pop())), "does not exist"),
        (simulation.step(&mut world, 0.1).unwrap_err(), "another character"),
    ];
    for (error, cause) in errors {
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[cfg(feature = "gpu")]
#[test]
fn a_variant_holds_at_every_distance_on_every_path() {
    use throng::embed::{Camera, ImageRenderer, Raster};
    use throng::{Agent, Path, ResidentSpec, Settings, Simulation, Transform, hecs::World};

    let Some(gpu) = throng::test_support::test_gpu(&Default::default()) else { return };
    let mut images = ImageRenderer::new(&gpu).unwrap();
    let options = &mut images.renderer.options;
    [options.ground, options.sky, options.shadows, options.bloom, options.tone_map] = [false; 5];
    options.lighting.haze = 0.0;
    let character = bake(&figure());
    for (path, is_resident) in
        [(Path::Scalar, true), (Path::Simd, false), (Path::Gpu, false), (Path::Gpu, true)]
    {
        let mut settings = Settings::default();
        settings.crowd_path = path;
        let mut simulation = Simulation::new(settings);
        let id = simulation.add_character(character.clone());
        let mut world = World::new();
        let mut drawn_by = Vec::new();
        for (distance, raster) in [
            (4.0, Raster::Auto),
            (12.0, Raster::Auto),
            (22.0, Raster::Compute),
            (90.0, Raster::Compute),
            (90.0, Raster::Hardware),
        ] {
            images.renderer.options.raster = raster;
            let camera = Camera::looking_at(Vec3::new(0.0, 1.0, distance), Vec3::Y, [128, 128]);
            let [plain, hatted, wide] = [[0, 0, 0], [1, 1, 0], [0, 0, 1]].map(|[hat, cloth, build]| {
                let variant =
                    character.variant(0, &[("hat", hat), ("cloth", cloth), ("build", build)]).unwrap();
                world.clear();
                if is_resident {
                    let mut resident =
                        simulation.add_resident(id, ResidentSpec::new(Transform::IDENTITY)).unwrap();
                    resident.set_variant(variant).unwrap();
                    world.spawn((resident,));
                } else {
                    world.spawn((Agent::new(id), variant));
                }
                simulation.step(&mut world, 0.1).unwrap();
                let pixels = images.render(&mut simulation, &camera).unwrap().pixels;
                let linear = |pixel: &[u8; 4]| {
                    (Vec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into()) / 255.0).powf(2.2)
                };
                pixels.iter().map(linear).sum::<Vec3>()
            });
            let counts = images.renderer.counts();
            drawn_by.push((counts.posed, counts.rasterised, counts.impostors));
            let case = format!("{path} at {distance}: {plain}, {hatted} and {wide}");
            assert!(plain.x > 0.0 && plain.y + plain.z < 0.02 * plain.x, "{case}");
            assert!(hatted.x < 0.02 * hatted.z && hatted.y > 0.3 * hatted.z, "{case}");
            assert!(distance > 50.0 || (1.25..1.75).contains(&(wide.x / plain.x)), "{case}");
        }
        if path != Path::Gpu {
            assert_eq!(drawn_by, [(1, 0, 0), (1, 0, 0), (0, 1, 0), (0, 1, 0), (0, 0, 1)]);
        }
    }
}
