//! From a formula's text to a step of its particles on both CPU paths.
#![no_main]

use throng::particles::{Effect, Force, Parameter, RawEmitter};
use throng::{Emitter, Path, Settings, Simulation, hecs::World};

fn play(emitter: RawEmitter) {
    let effect = match Effect::with_parameters(vec![emitter], vec![Parameter::new("k", 1.0, [0.0, 2.0])]) {
        Ok(effect) => effect,
        Err(error) => return assert!(!error.to_string().contains('\n'), "{error}"),
    };
    for path in [Path::Scalar, Path::Simd] {
        let mut settings = Settings::default();
        settings.particle_path = path;
        let mut simulation = Simulation::new(settings);
        let mut world = World::new();
        let entity = world.spawn((Emitter::new(effect.clone()),));
        simulation.step(&mut world, 0.05).unwrap();
        let particles = Vec::from_iter(simulation.particles(entity, 0).unwrap());
        assert_eq!(particles.len() as u64, simulation.particle_tally().alive);
        assert!(particles.iter().all(|particle| particle.position.is_finite() && particle.size.is_finite()));
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A formula has one type, so it is tried under a key of each.
    let keys: [fn(&mut RawEmitter, String); 4] = [
        |emitter, acceleration| emitter.forces.push(Force::Formula { acceleration }),
        |emitter, text| emitter.formulas.size = Some(text),
        |emitter, text| emitter.formulas.kill = Some(text),
        |emitter, text| emitter.formulas.rate = Some(text),
    ];
    for set in keys {
        let mut emitter = RawEmitter::new(8, 100.0, [0.5, 1.0]);
        emitter.speed = 1.0.into();
        set(&mut emitter, text.to_owned());
        play(emitter);
    }
});
