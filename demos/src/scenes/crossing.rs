//! Two streams that pass through each other, beside a circle whose agents swap sides.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use throng::glam::{Quat, Vec3, vec3};
use throng::hecs::World;
use throng::steering::Steer;
use throng::{Resident, Result, Tint, Transform};

use crate::input::Orbit;
use crate::scene::baked_model::ClipSet;
use crate::scene::layout::{centred_tile, spread_order};
use crate::scene::routes::Oval;
use crate::scene::variety::{Goal, Pace, Stream, Variety};
use crate::scene::{Scene, SceneInfo, SceneOptions};

pub(super) const SCENE: SceneInfo = SceneInfo {
    agents: Some([1_296, 144]),
    ..SceneInfo::new(
        "crossing",
        "Steering: two streams through each other, and a circle whose agents swap sides",
        build,
    )
};

/// The agents in a stream or a circle. More than three times that fill further squares.
const GROUP: usize = 48;
/// In metres: from square to square, from its middle to the streams' and to the circle's, and their sizes.
const SQUARE: Vec3 = vec3(44.0, 0.0, -27.0);
const STREAMS: Vec3 = vec3(-8.0, 0.0, 0.0);
const CIRCLE: Vec3 = vec3(12.5, 0.0, 0.0);
const WIDTH: f32 = 2.2;
const RADIUS: f32 = 7.5;
/// The seconds after which the circles swap again: time enough for the slowest.
const SWAP: f32 = 26.0;

const STREAM_COLORS: [Vec3; 2] = [vec3(0.75, 0.08, 0.04), vec3(0.04, 0.2, 0.75)];

/// The two places of an agent of a circle.
struct Sides {
    from: Vec3,
    to: Vec3,
}

fn swap(world: &mut World) -> Result<()> {
    for (sides, steer, resident) in
        world.query_mut::<(&mut Sides, Option<&mut Steer>, Option<&mut Resident>)>()
    {
        std::mem::swap(&mut sides.from, &mut sides.to);
        if let Some(steer) = steer {
            steer.go_to(sides.to);
        }
        if let Some(resident) = resident {
            resident.go_to(sides.to)?;
        }
    }
    Ok(())
}

fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let variety = Variety::new(scene, options, ClipSet::Crowd)?;
    let mut routes = Vec::new();
    let places = spread_order(GROUP);
    scene.populate(variety, move |scene, variety, spawned| {
        let index = spawned.len();
        let square = index / (3 * GROUP);
        let group = index % 3;
        let [column, row] = centred_tile(square);
        let middle = SQUARE * vec3(column, 0.0, row);
        let share = places[index / 3 % GROUP] as f32 / GROUP as f32;
        // Colours that tell the groups apart would also dye an imported character's skin.
        let dye = |color: Vec3| {
            Tint(if variety.model(index).tints_only_clothes { color } else { Vec3::ONE.lerp(color, 0.5) })
        };
        if group == 2 {
            let out = Quat::from_rotation_y(share * TAU) * Vec3::Z * RADIUS;
            let sides = Sides { from: middle + CIRCLE + out, to: middle + CIRCLE - out };
            let mut walker =
                variety.walker(index, sides.from, share * TAU + PI, Pace::Walk, Goal::To(sides.to));
            let hue =
                Vec3::from([0.0, 1.0, 2.0].map(|third| 0.5 + 0.45 * (TAU * (share + third / 3.0)).cos()));
            walker.spec.tint = dye(hue * hue);
            let entity = scene.spawn(walker)?;
            // It has just been spawned.
            let _ = scene.world.insert_one(entity, sides);
            return Ok(entity);
        }
        let rotation = Quat::from_rotation_y(FRAC_PI_2 * group as f32);
        let oval = Oval {
            place: Transform { rotation, ..Transform::at(middle + STREAMS) },
            straight: 14.0,
            radius: 3.0,
        };
        if routes.len() == 2 * square + group {
            routes.push(oval.route(scene, WIDTH)?);
        }
        let (place, heading) = oval.at(share, variety.jitter(Stream::Across, index, WIDTH / 2.0));
        let mut walker = variety.walker(
            index,
            place,
            heading,
            Pace::Walk,
            Goal::Along(routes[2 * square + group].clone()),
        );
        walker.spec.tint = dye(STREAM_COLORS[group]);
        scene.spawn(walker)
    })?;

    let mut waited = 0.0;
    scene.script = Some(Box::new(move |scene, seconds| {
        waited += seconds;
        if waited > SWAP {
            waited = 0.0;
            swap(&mut scene.world)?;
        }
        Ok(())
    }));
    // The first square's streams and circle, each with a margin.
    let corners = [(STREAMS, 12.0), (CIRCLE, RADIUS + 1.5)].into_iter().flat_map(|(middle, reach)| {
        (0..16).map(move |nth| middle + Quat::from_rotation_y(TAU * nth as f32 / 16.0) * Vec3::Z * reach)
    });
    scene.orbit = Orbit::framing(vec3(0.5, 0.0, 1.0), 0.0, 0.65, options.size, corners);
    scene.shadow_margin = 35.0;
    Ok(())
}
