//! Foxes that blend two clips in step, each under its own animation player.

use bevy::gltf::Gltf;
use bevy::prelude::*;
use peer_task::{CLIPS, Probe, Report, Task, Work, blend_of, crowd};

use crate::host::Host;

pub fn run(task: &Task) -> peer_task::Result<Report> {
    let mut host = Host::new(task, |_| {});
    let file: Handle<Gltf> = host.app.world().resource::<AssetServer>().load(task.model.clone());
    let (scene, clips) = host.until("the model", |world| {
        let gltf = world.resource::<Assets<Gltf>>().get(&file)?;
        let [walk, run] = CLIPS.map(|clip| gltf.named_animations.get(clip).cloned());
        let loaded = world.resource::<AssetServer>().is_loaded_with_dependencies(&file);
        loaded.then_some((gltf.scenes.first()?.clone(), [walk?, run?]))
    })?;
    let world = host.app.world_mut();
    let durations = clips
        .each_ref()
        .map(|clip| world.resource::<Assets<AnimationClip>>().get(clip).map_or(0.0, AnimationClip::duration));
    let (graph, nodes) = AnimationGraph::from_clips(clips);
    let graph = world.resource_mut::<Assets<AnimationGraph>>().add(graph);
    let roots = Vec::from_iter((0..task.count).map(|agent| {
        let place = Transform::from_translation(crowd::place(agent).into())
            .with_rotation(Quat::from_rotation_y(crowd::HEADING));
        world.spawn((WorldAssetRoot(scene.clone()), place.with_scale(Vec3::splat(crowd::SCALE)))).id()
    }));
    let players: Vec<Entity> = host.until("the foxes", |world| {
        let player = |root| {
            family(world, root).into_iter().find(|entity| world.entity(*entity).contains::<AnimationPlayer>())
        };
        roots.iter().copied().map(player).collect()
    })?;

    // At a rate of zero they stand as they started.
    let start = |world: &mut World, rate: f32| {
        for (agent, entity) in players.iter().enumerate() {
            let (phase, weight) = blend_of(agent);
            let mut player = AnimationPlayer::default();
            let period = durations[0].lerp(durations[1], weight);
            for ((node, duration), weight) in nodes.iter().zip(durations).zip([1.0 - weight, weight]) {
                player
                    .play(*node)
                    .repeat()
                    .set_weight(weight)
                    .set_speed(rate * duration / period)
                    .seek_to(phase * duration);
            }
            world.entity_mut(*entity).insert((player, AnimationGraphHandle(graph.clone())));
        }
    };
    start(host.app.world_mut(), 1.0);
    if task.work == Work::Draw {
        let projection = PerspectiveProjection { fov: crowd::FIELD_OF_VIEW, ..default() };
        host.look(
            projection.into(),
            Transform::from_translation(crowd::EYE.into()).looking_at(crowd::TARGET.into(), Vec3::Y),
        );
        let sun = DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: false, ..default() };
        host.app
            .world_mut()
            .spawn((sun, Transform::from_xyz(0.55, 0.62, 0.56).looking_at(Vec3::ZERO, Vec3::Y)));
    }
    (0..5).try_for_each(|_| host.frame())?;
    let ms = task.time(|| host.frame())?;
    if task.work == Work::Draw {
        start(host.app.world_mut(), 0.0);
        return host.report(ms);
    }

    let world = host.app.world();
    let probes = task.probed().map(|agent| {
        let player = world.get::<AnimationPlayer>(players[agent])?;
        let to_model = world.get::<GlobalTransform>(roots[agent])?.affine().inverse();
        let joints = family(world, players[agent]).into_iter().filter_map(|entity| {
            let place = to_model.transform_point3(world.get::<GlobalTransform>(entity)?.translation());
            Some((world.get::<Name>(entity)?.to_string(), place.into()))
        });
        let times = [player.animation(nodes[0])?.seek_time(), player.animation(nodes[1])?.seek_time()];
        Some(Probe { times, weight: blend_of(agent).1, joints: joints.collect(), ..default() })
    });
    Ok(Report { ms, probes: probes.collect::<Option<_>>().ok_or("a fox has lost its player")?, ..default() })
}

/// An entity and all that hangs from it.
fn family(world: &World, root: Entity) -> Vec<Entity> {
    let children = world.get::<Children>(root).into_iter().flatten();
    std::iter::once(root).chain(children.flat_map(|child| family(world, *child))).collect()
}
