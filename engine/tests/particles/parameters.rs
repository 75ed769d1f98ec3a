//! Parameters that change while an effect plays.

use throng::glam::Vec3;
use throng::test_support::compiled_particle_programs;

use crate::*;

const STEP: f32 = 1.0 / 60.0;

fn with_knob(keys: &str) -> Effect {
    Effect::parse(&format!("parameters.knob = {{ default = 1, range = [-10, 10] }}\n[[emitter]]\n{keys}"))
        .unwrap()
}

fn set(runner: &mut Runner, entity: Entity, value: f32) {
    runner.world.get::<&mut Emitter>(entity).unwrap().set("knob", value).unwrap();
}

#[test]
fn a_change_in_every_frame_compiles_nothing_and_loses_no_particle() {
    let effect = with_knob(
        "capacity = 1200\nrate = 600\nlifetime = 2\nsize = 'knob'\n\
         forces = [{ kind = 'formula', acceleration = 'vec3(knob, 0, 0)' }, { kind = 'gravity', acceleration = 'vec3(0, knob, 0)' }]",
    );
    for path in paths() {
        let mut runner = runner(path);
        let [turned, untouched] = [(); 2].map(|()| runner.spawn(Emitter::new(effect.clone())));
        let mut speed = 0.0;
        for frame in 0..90 {
            let value = 5.0 * (frame as f32).sin() + 2.0;
            set(&mut runner, turned, value);
            speed += value * STEP;
            runner.step(STEP).unwrap();
            assert_eq!(compiled_particle_programs(&runner.simulation), usize::from(path == Path::Gpu));
        }
        runner.fetch().unwrap();
        for (entity, speed) in [(turned, speed), (untouched, 1.5)] {
            let found = runner.particles(entity, 0).unwrap();
            assert!(found.iter().map(|particle| particle.id).eq(0..900), "{path}");
            assert!(
                found[0].velocity.distance(Vec3::new(speed, speed, 0.0)) < 1e-4,
                "{path}: {:?}",
                found[0]
            );
            assert_eq!(found[0].size, runner.world.get::<&Emitter>(entity).unwrap().get("knob").unwrap());
        }
    }
}

#[test]
fn every_number_of_every_built_in_force_can_be_a_formula() {
    // Each `<..>` is a number or a vector, which one effect has as it is and the other times the parameter.
    let forces = "{ kind = 'gravity', acceleration = <0, -3, 1> }, { kind = 'drag', coefficient = <0.2> }, \
        { kind = 'wind', velocity = <2, 0, 1>, coefficient = <0.3> }, { kind = 'spring', position = <0, 1, 0>, stiffness = <2> }, \
        { kind = 'attractor', position = <1, 1, 0>, strength = <2>, radius = <0.7> }, \
        { kind = 'vortex', position = <0, 0, 1>, axis = <1, 2, 0>, strength = <2>, pull = <1>, radius = <0.8> }, \
        { kind = 'curl', strength = <1.5>, size = <2>, octaves = 2, drift = <0, 1, 0> }";
    let with = |write: fn(&str) -> String| {
        let pieces = forces.split(['<', '>']).enumerate();
        let forces = String::from_iter(
            pieces.map(|(nth, piece)| if nth % 2 == 1 { write(piece) } else { piece.into() }),
        );
        with_knob(&format!(
            "capacity = 200\nrate = 100\nlifetime = 2\nspeed = 2\nmass = [1, 2]\nforces = [{forces}]"
        ))
    };
    let fixed = with(|numbers| if numbers.contains(',') { format!("[{numbers}]") } else { numbers.into() });
    let varying = with(|numbers| {
        format!("'{}({numbers}) * knob / 4'", if numbers.contains(',') { "vec3" } else { "" })
    });
    let played = |path: Path, effect: &Effect| {
        let mut runner = runner(path);
        runner.spawn(Emitter::new(effect.clone()));
        let entity = runner.world.spawn((Emitter::new(effect.clone()), throng::Transform::at(Vec3::Z)));
        set(&mut runner, entity, 4.0);
        run(&mut runner, 40, STEP);
        runner.particles(entity, 0).unwrap()
    };
    let expected = played(Path::Scalar, &fixed);
    for path in paths() {
        assert_alike(&expected, &played(path, &varying), 1e-4, path.name());
    }
}

#[test]
fn a_number_that_leaves_its_range_is_held_to_it() {
    let effect = with_knob(
        "capacity = 1\nbursts = [{ count = 1 }]\nlifetime = 2\nvelocity = [1, 0, 0]\n\
         forces = [{ kind = 'drag', coefficient = 'knob' }, { kind = 'gravity', acceleration = 'vec3(0, sqrt(knob), 0)' }]",
    );
    for path in paths() {
        let mut runner = runner(path);
        let entity = runner.spawn(Emitter::new(effect.clone()));
        set(&mut runner, entity, -4.0);
        run(&mut runner, 1, 1.0);
        assert_eq!(runner.particles(entity, 0).unwrap()[0].velocity, Vec3::new(1.0, 1.0, 0.0), "{path}");
    }
}

#[test]
fn births_follow_the_integral_of_a_rate_that_changes() {
    let effect = with_knob("capacity = 999\nrate = '10 * knob * time'\nlifetime = 9");
    for path in paths() {
        let mut runner = runner(path);
        let entity = runner.spawn(Emitter::new(effect.clone()));
        // The integrals are 5.5, nothing and 250. The first birth is at the start.
        for (knob, alive) in [(1.1, 6), (-1.0, 6), (10.0, 256)] {
            set(&mut runner, entity, knob);
            run(&mut runner, 60, STEP);
            assert_eq!(runner.tally(entity, 0).alive, alive, "{path}");
        }
    }
}

#[test]
fn scaling_an_effect_scales_a_rate_that_is_a_formula() {
    let effect = with_knob("capacity = 4000\nrate = '1000 * knob'\nlifetime = 2");
    assert_eq!(effect.steady_count(), 2000);
    assert_eq!(particles(Path::Simd, &effect.scaled_to(100).unwrap(), 3, 1.0).len(), 100);
}

#[test]
fn a_wrong_name_or_value_is_refused() {
    let mut emitter = Emitter::new(with_knob("capacity = 1\nrate = 1\nlifetime = 1"));
    let mut error = |name, value| emitter.set(name, value).unwrap_err().to_string();
    assert_eq!(error("nob", 1.0), "no parameter is named \"nob\"; choose from knob");
    assert_eq!(error("knob", 11.0), "the parameter knob must be from -10 to 10, not 11");
    assert_eq!(error("KNOB", f32::NAN), "the parameter knob must be from -10 to 10, not NaN");
    assert_eq!(emitter.get("knob"), Ok(1.0));
}

#[test]
fn a_rate_that_is_raised_or_varies_loses_no_birth_at_any_step() {
    let raised = "[parameters]\nn = { default = 100, range = [0, 100000] }\n[[emitter]]\ncapacity = 1000\nrate = 'n'
        lifetime = 2\nposition = [0, 0.1, 0]\nvelocity = [0, -50, 0]\ncolliders = [{ kind = 'plane', kill = true }]";
    let brief = effect("capacity = 999\nrate = 'time < 0.2 ? 1000 : 0'\nlifetime = 9");
    for path in paths() {
        let mut runner = runner(path);
        let mut emitter = Emitter::new(Effect::parse(raised).unwrap());
        emitter.set("n", 100_000.0).unwrap();
        let entity = runner.spawn(emitter);
        run(&mut runner, 2, 1.0 / 60.0);
        assert_eq!(runner.tally(entity, 0).dropped, 0, "{path}");

        let (runner, entity) = play(path, &brief, 1, 1.0);
        assert_eq!(runner.particles(entity, 0).unwrap().len(), 200, "{path}");
    }
}

#[test]
fn a_formula_is_held_to_its_range_from_the_start_and_a_rate_counts_by_its_mean() {
    let pulsing = effect(
        "capacity = 999\nrate = 'time % 3 < 1 ? 300 : 0'\nlifetime = 3
        forces = [{ kind = 'attractor', strength = 1, radius = 'time' }]",
    );
    assert_eq!(pulsing.steady_count(), 300);
}
