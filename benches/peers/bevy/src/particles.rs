//! The fountain as an effect of bevy_hanabi.

use bevy::camera::ScalingMode;
use bevy::prelude::*;
use bevy_hanabi::prelude::*;
use peer_task::fountain::*;
use peer_task::{Report, STEP, Task, Work};

use crate::host::Host;

fn effect(count: usize) -> EffectAsset {
    let writer = ExprWriter::new();
    let origin = writer.lit(Vec3::ZERO).expr();
    let zero = writer.lit(0.0).expr();
    // The velocity comes from a point on a tiny sphere.
    let position = SetPositionSphereModifier {
        center: origin,
        radius: writer.lit(0.01).expr(),
        dimension: ShapeDimension::Surface,
    };
    let outward = writer.attr(Attribute::POSITION).normalized() * writer.lit(SPREAD);
    let velocity =
        SetAttributeModifier::new(Attribute::VELOCITY, (outward + writer.lit(Vec3::Y * RISE)).expr());
    let lifetime = SetAttributeModifier::new(Attribute::LIFETIME, writer.lit(LIFETIME).expr());
    let gravity = AccelModifier::new(writer.lit(Vec3::NEG_Y * GRAVITY).expr());
    let drag = LinearDragModifier::new(writer.lit(DRAG).expr());
    EffectAsset::new(count as u32, SpawnerSettings::rate((count as f32 / LIFETIME).into()), writer.finish())
        .with_simulation_condition(SimulationCondition::Always)
        .with_alpha_mode(bevy_hanabi::AlphaMode::Add)
        .init(position)
        .init(velocity)
        .init(SetAttributeModifier::new(Attribute::AGE, zero))
        .init(lifetime)
        .update(gravity)
        .update(drag)
        .render(SetColorModifier::new(Vec3::splat(LIGHT).extend(1.0)))
        .render(SetSizeModifier { size: Vec3::splat(WIDTH).into() })
}

pub fn run(task: &Task) -> peer_task::Result<Report> {
    let mut host = Host::new(task, |app| _ = app.add_plugins(HanabiPlugin));
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: HEIGHT };
    let projection = OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() };
    let camera = host.look(Projection::Orthographic(projection), Transform::from_xyz(0.0, 0.0, 50.0));
    let world = host.app.world_mut();
    let effect = world.resource_mut::<Assets<EffectAsset>>().add(effect(task.count));
    let fountain = world.spawn(ParticleEffect::new(effect)).id();
    // Without a camera at work, a frame is the simulation and nothing else.
    let show = |world: &mut World, shown: bool| {
        world.entity_mut(fountain).insert(if shown { Visibility::Visible } else { Visibility::Hidden });
        world.get_mut::<Camera>(camera).into_iter().for_each(|mut camera| camera.is_active = shown);
    };
    (0..5).try_for_each(|_| host.frame())?;
    show(host.app.world_mut(), false);
    (0..(LIFETIME / STEP) as usize + 5).try_for_each(|_| host.frame())?;

    show(host.app.world_mut(), task.work == Work::Spray);
    let ms = task.time(|| host.frame())?;
    show(host.app.world_mut(), true);
    host.report(ms)
}
