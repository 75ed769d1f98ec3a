//! One effect on its own.

use throng::embed::Lighting;
use throng::glam::Vec3;
use throng::hecs::World;
use throng::particles::Effect;
use throng::{Emitter, Result, Simulation};

use crate::content::effects::EffectSource;
use crate::input::Orbit;
use crate::scene::{Scene, SceneInfo, SceneOptions};

pub(crate) const SCENE: SceneInfo = SceneInfo {
    particles: Some([1_000_000, 50_000]),
    ..SceneInfo::new("particles", "One effect on its own", build)
};

fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let (source, effect) = scene.start_effects(options)?;
    let name = match source {
        EffectSource::BuiltIn(info) => info.name,
        EffectSource::File(_) => "",
    };
    let view = |height: f32, yaw, pitch, distance| Orbit { target: Vec3::Y * height, yaw, pitch, distance };
    scene.orbit = match name {
        "fountain" => view(2.6, 0.0, 0.16, 10.5),
        "smoke" => view(3.8, 0.0, 0.05, 13.0),
        "waterfall" => view(2.7, 0.45, 0.14, 12.0),
        "rain" => view(1.6, 0.0, 0.1, 8.0),
        "fireworks" => view(13.0, 0.0, -0.2, 42.0),
        "galaxy" => view(3.0, 0.0, 0.75, 14.0),
        "swarm" => view(2.8, 0.0, 0.08, 11.0),
        "debris" => view(1.0, 0.0, 0.3, 9.5),
        "embers" => view(1.0, 0.0, 0.22, 6.5),
        "attractor" => view(3.2, -0.75, 0.05, 9.5),
        "arrows" => view(6.0, 0.0, 0.1, 24.0),
        _ => frame(&effect)?,
    };
    scene.shadow_margin = 10.0;
    if !matches!(name, "smoke" | "swarm" | "debris" | "arrows") {
        night(&mut scene.render.lighting);
    }
    if matches!(name, "galaxy" | "attractor") {
        scene.render.ground = false;
        scene.render.sky = false;
    }
    Ok(())
}

fn night(lighting: &mut Lighting) {
    lighting.sun_color = Vec3::new(0.05, 0.06, 0.09);
    lighting.sky_color = Vec3::new(0.002, 0.004, 0.014);
    lighting.horizon_color = Vec3::new(0.018, 0.024, 0.05);
}

/// A view that holds most of a small trial of the effect.
fn frame(effect: &Effect) -> Result<Orbit> {
    const TRIAL: u64 = 5000;
    let trial = if effect.steady_count() > TRIAL { effect.scaled_to(TRIAL)? } else { effect.clone() };
    let longest = effect.emitters().iter().map(|emitter| emitter.lifetime.max).fold(0.0, f32::max);
    let mut world = World::new();
    let mut simulation = Simulation::default();
    let entity = world.spawn((Emitter::new(trial),));
    let mut places = Vec::new();
    for _ in 0..40 {
        simulation.step(&mut world, longest.min(30.0) / 20.0)?;
        for emitter in 0..effect.emitters().len() {
            let particles = simulation.particles(entity, emitter)?;
            places.extend(particles.map(|particle| particle.position).filter(|place| place.is_finite()));
        }
    }
    let quantile = |share: f32| {
        Vec3::from([0, 1, 2].map(|axis| {
            let mut parts: Vec<_> = places.iter().map(|place| place[axis]).collect();
            parts.sort_by(f32::total_cmp);
            parts.get((share * parts.len() as f32) as usize).copied().unwrap_or(0.0)
        }))
    };
    // The ground hides what is below it.
    let [low, high] = [0.02, 0.98].map(quantile).map(|corner| corner.with_y(corner.y.max(0.0)));
    Ok(Orbit {
        target: low.midpoint(high),
        yaw: 0.0,
        pitch: 0.2,
        distance: (1.5 * low.distance(high)).clamp(5.0, 5000.0),
    })
}
