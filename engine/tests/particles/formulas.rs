//! Formulas on every path, against closed forms and against the built-in keys.

use throng::Transform;
use throng::glam::{Quat, Vec3};

use crate::*;

const STEP: f32 = 1.0 / 60.0;

fn forced(start: &str, forces: &str) -> Effect {
    effect(&format!(
        "capacity = 400\nrate = 100\nbursts = [{{ count = 1 }}]\nlifetime = [3, 4]\n{start}\nforces = [{forces}]"
    ))
}

fn formula(acceleration: &str) -> String {
    format!("{{ kind = 'formula', acceleration = '{acceleration}' }}")
}

#[test]
fn closed_forms_are_met_within_a_centimetre_after_two_seconds() {
    let start = Vec3::new(1.0, 0.5, 0.0);
    let launch = Vec3::new(3.0, 8.0, -1.0);
    let gravity = Vec3::NEG_Y * 9.81;
    let dragged =
        move |t: f32| start + (launch - gravity * 2.0) * 2.0 * (1.0 - (-t / 2.0).exp()) + gravity * 2.0 * t;
    let polynomial = |t: f32| Vec3::new(t.powi(3), t * t - t.powi(4), t.powi(5) / 20.0);
    let cases: [(String, &dyn Fn(f32) -> Vec3); 5] = [
        (formula("vec3(0, -9.81, 0)"), &|t| start + launch * t + gravity * t * t / 2.0),
        (formula("vec3(6 * age, 2 - 12 * age^2, age^3)"), &|t| start + launch * t + polynomial(t)),
        (formula("-16 * position"), &|t| start * (4.0 * t).cos() + launch / 4.0 * (4.0 * t).sin()),
        (formula("vec3(0, -9.81, 0) - 0.5 * velocity"), &dragged),
        (format!("{{ kind = 'gravity' }}, {0}, {0}", formula("-velocity / 4")), &dragged),
    ];
    for (forces, exact) in cases {
        for path in paths() {
            let found =
                particles(path, &forced("position = [1, 0.5, 0]\nvelocity = [3, 8, -1]", &forces), 120, STEP);
            assert_eq!((found.len(), found[0].age), (201, 2.0));
            let errors = found.iter().map(|particle| particle.position.distance(exact(particle.age as f32)));
            let worst = errors.fold(0.0, f32::max);
            println!("{path}: {:.3} mm with {forces}", worst * 1e3);
            assert!(worst < 0.01, "{path}: {worst} m with {forces}");
        }
    }
}

#[test]
fn operators_and_functions_have_their_usual_values() {
    use std::f32::consts::{E, FRAC_PI_4, PI};
    let cases = [
        ("1 + 2 * 3 - 4 / 8 - x", 4.5),
        ("-x^2 + 2^3^x + (-x)^3 + x^-2 + pow(4, x / 4) + pow(0, x)", 502.25),
        ("-7 % x + mod(7.5, x) + (3 * x) % 3", 2.5),
        ("x > 1 && !(x >= 3 || x != 2) ? x <= 2 ? 5 : 6 : 7", 5.0),
        ("y = x + 1; y = y * y; vec3(1, x, y).zxy.x", 9.0),
        ("floor(-x / 4) + 10 * ceil(x / 4) + 100 * round(x * 0.8) + fract(-x / 8)", 209.75),
        ("abs(-x) * sign(-x) + sign(x - 2) + sqrt(8 * x)", 2.0),
        ("min(x, 1) + max(x, 10) + clamp(x, 3, 4) + saturate(x) + step(2, x)", 16.0),
        ("mix(10, 20, x / 8) + smoothstep(0, 8, x)", 12.656_25),
        ("sin(pi / x) + cos(tau * x) + tan(radians(90 / x))", 3.0),
        ("asin(x / 2) + acos(-x / 4) + atan(x / 2)", PI / 2.0 + 2.0 * PI / 3.0 + FRAC_PI_4),
        ("atan2(-x, -x) + 10 * atan2(x, 0) + atan2(x - 2, x - 2)", 17.0 * FRAC_PI_4),
        ("exp(x / 2) + log(x^2) / log(x) + tanh(50 * x) + tanh(x - 2)", E + 3.0),
        ("length(vec3(x, 3, 6)) + distance(vec3(x), vec3(2, 5, 6)) + dot(vec3(x), vec3(1, 2, 3))", 24.0),
        (
            "cross(vec3(x, 0, 0), vec3(0, 3, 0)).z + normalize(vec3(0, x, 0)).y + normalize(vec3(x - 2)).x",
            7.0,
        ),
    ];
    // A parameter is not known before the effect plays, so nothing is worked out ahead.
    let emitters = cases.chunks(3).map(|three| {
        let [position, size, color] = [0, 1, 2].map(|nth| {
            let (locals, result) = three[nth].0.rsplit_once(';').map_or((String::new(), three[nth].0), |(a, b)| (format!("{a};"), b));
            format!("x = given + 0 * id; {locals} {}", if nth == 1 { result.into() } else { format!("vec3({result})") })
        });
        format!("[[emitter]]\ncapacity = 9\nrate = 1\nlifetime = 1\nposition = '{position}'\nsize = '{size}'\nlook.color = '{color}'\n")
    });
    let text =
        format!("parameters.given = {{ default = 2, range = [0, 9] }}\n{}", String::from_iter(emitters));
    for path in paths() {
        let (runner, entity) = play(path, &Effect::parse(&text).unwrap(), 1, STEP);
        let found = (0..cases.len() / 3).flat_map(|emitter| {
            let particle = runner.particles(entity, emitter).unwrap()[0];
            [particle.position.x, particle.size, particle.color.unwrap().x]
        });
        for (found, (text, expected)) in found.zip(cases) {
            assert!((found - expected).abs() < 1e-4, "{path}: {text} is {found}, not {expected}");
        }
    }
}

#[test]
fn a_birth_is_in_the_entity_s_frame_and_reads_its_own_instant() {
    let effect = effect(
        "capacity = 300\nrate = 200\nlifetime = [1, 2]\nposition = 'vec3(id, time, lifetime)'\n\
         velocity = 'vec3(0, 0, length(position - origin) > 50 ? 1 : 0)'\nlook.color = 'vec3(age, time, position.x)'",
    );
    let place =
        Transform { position: Vec3::new(5.0, 0.0, 0.0), rotation: Quat::from_rotation_y(1.0), scale: 2.0 };
    for path in paths() {
        let mut runner = runner(path);
        let entity = runner.world.spawn((Emitter::new(effect.clone()), place));
        run(&mut runner, 30, STEP);
        let found = runner.particles(entity, 0).unwrap();
        assert_eq!(found.len(), 100);
        for Particle { id, age, lifetime, position, velocity, color, .. } in found {
            let local = Vec3::new(id as f32, id as f32 / 200.0, lifetime as f32) * 2.0;
            assert!(
                velocity.distance(place.rotation * Vec3::Z * f32::from(local.length() > 50.0)) < 1e-5,
                "{path}"
            );
            assert!(
                position.distance(place.position + place.rotation * local + velocity * age as f32) < 1e-3,
                "{path}"
            );
            assert!(color.unwrap().distance(Vec3::new(age as f32, 0.5, position.x)) < 1e-5, "{path}");
        }
    }
}

#[test]
fn random_numbers_are_uniform_apart_and_the_same_for_a_whole_life() {
    let effect = effect(
        "capacity = 4000\nbursts = [{ count = 4000 }]\nlifetime = 1\n\
         position = 'vec3(random(), random(), random(7))'\nlook.color = 'vec3(random(7), random(2, 4), noise(id / 3))'",
    );
    for path in paths() {
        let found = particles(path, &effect, 3, STEP);
        let mut cells = [0; 8];
        for Particle { position, color, .. } in &found {
            cells[position.cmplt(Vec3::splat(0.5)).bitmask() as usize] += 1;
            assert_eq!(position.z, color.unwrap().x, "{path}");
            assert!((2.0..4.0).contains(&color.unwrap().y) && color.unwrap().z.abs() <= 1.0, "{path}");
        }
        assert!(cells.iter().all(|count| (400..600).contains(count)), "{path}: {cells:?}");
        let noise = found.iter().map(|particle| particle.color.unwrap().z.abs()).sum::<f32>() / 4000.0;
        assert!((0.2..0.6).contains(&noise), "{path}: {noise}");
    }
}

#[test]
fn a_condition_kills_at_the_end_of_a_step_and_has_children_there() {
    for capacity in [1200, 700] {
        let effect = effect(&format!(
            "name = 'a'\ncapacity = {capacity}\nrate = 600\nlifetime = 2\nvelocity = [0, 1, 0]\n\
             kill = 'position.y > 0.5004 || id % 10 == 0'\n\
             [[emitter]]\ncapacity = 999\nparent = {{ name = 'a' }}\nlifetime = 5"
        ));
        for path in paths() {
            let (runner, entity) = play(path, &effect, 60, STEP);
            let [alive, children] = [0, 1].map(|emitter| runner.particles(entity, emitter).unwrap());
            assert_eq!(
                Vec::from_iter(alive.iter().map(|each| each.id)),
                Vec::from_iter((300..600).filter(|id| id % 10 != 0))
            );
            assert_eq!((runner.tally(entity, 0).alive, runner.tally(entity, 0).invalid), (270, 0), "{path}");
            assert_eq!(children.len(), 330, "{path}");
            assert_eq!(
                children.iter().filter(|child| (0.5..0.52).contains(&child.position.y)).count(),
                270,
                "{path}"
            );
        }
    }
}

#[test]
fn a_nan_or_an_infinity_kills_that_particle_and_is_counted_once() {
    let keys = [
        "forces = [{ kind = 'formula', acceleration = 'vec3(id % 4 == 1 ? sqrt(-id) : 1)' }]",
        "forces = [{ kind = 'formula', acceleration = 'vec3(1 / (id % 4 - 1))' }]\nbody = [1, 1, 1]\ncolliders = [{ kind = 'plane' }]",
        "position = 'vec3(0, log(abs(id % 4 - 1)), 0)'\ncolliders = [{ kind = 'plane' }]",
        "size = 'clamp(sqrt(abs(id % 4 - 1) - 0.5), 0, 1)'",
    ];
    for keys in keys {
        let effect = effect(&format!("capacity = 600\nrate = 600\nlifetime = 1\n{keys}"));
        for path in paths() {
            let (runner, entity) = play(path, &effect, 120, STEP);
            let found = runner.particles(entity, 0).unwrap();
            let tally = runner.tally(entity, 0);
            assert_eq!((found.len(), tally.alive, tally.invalid), (450, 450, 300), "{path}: {keys}");
            assert!(found.iter().all(|each| each.id % 4 != 1 && each.position.is_finite()), "{path}: {keys}");
        }
    }
}

#[test]
fn a_particle_that_turns_invalid_in_flight_leaves_no_children() {
    let effect = effect(
        "name = 'a'\ncapacity = 600\nrate = 600\nlifetime = 1\nvelocity = [0, 1, 0]\n\
         forces = [{ kind = 'formula', acceleration = 'vec3(sqrt(0.3 - position.y), 0, 0)' }]\n\
         [[emitter]]\ncapacity = 999\nparent = { name = 'a' }\nlifetime = 5",
    );
    for path in paths() {
        let (runner, entity) = play(path, &effect, 90, STEP);
        let tally = runner.tally(entity, 0);
        assert_eq!(tally.alive + tally.invalid, 900, "{path}");
        assert!((175..190).contains(&tally.alive), "{path}: {tally:?}");
        assert_eq!(runner.particles(entity, 0).unwrap().len() as u64, tally.alive, "{path}");
        assert_eq!(runner.tally(entity, 1).alive, 0, "{path}");
    }
}

#[test]
fn formulas_work_beside_every_built_in_force_a_range_of_masses_and_bodies() {
    let forces = "{ kind = 'curl', strength = 1 }, { kind = 'spring', stiffness = 2 }, { kind = 'gravity' }";
    for start in [
        "speed = 3\nmass = [1, 2]\ncolliders = [{ kind = 'plane', position = [0, -1, 0] }]",
        "speed = 3\nbody = [1, 1, 1]",
    ] {
        let effect = forced(start, &format!("{forces}, {}", formula("cross(velocity, vec3(0, 1, 0)) * age")));
        let expected = particles(Path::Scalar, &effect, 30, STEP);
        let unforced = particles(Path::Scalar, &forced(start, forces), 30, STEP);
        assert!(expected[0].position.distance(unforced[0].position) > 0.01);
        for path in paths() {
            assert_alike(&expected, &particles(path, &effect, 30, STEP), 1e-4, path.name());
        }
    }
}
