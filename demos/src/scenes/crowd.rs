//! A field of agents on both sides of an avenue, down which the camera strolls.

use std::f32::consts::PI;

use throng::glam::Vec3;
use throng::{Result, Transform};

use crate::content::shapes;
use crate::input::Orbit;
use crate::scene::baked_model::ClipSet;
use crate::scene::layout::{spread_order, tile};
use crate::scene::routes::Oval;
use crate::scene::variety::{Goal, Pace, Stream, Variety};
use crate::scene::{Scene, SceneInfo, SceneOptions, View};

pub(super) const SCENE: SceneInfo = SceneInfo {
    agents: Some([100_000, 300]),
    has_views: true,
    ..SceneInfo::new("crowd", "A field of agents from eye height to the horizon", build)
};

/// In metres: the width of a stream, the length of its straights, and from the avenue's middle to the first.
const WIDTH: f32 = 2.2;
const STRAIGHT: f32 = 36.0;
const AVENUE: f32 = 2.0;
/// The agents on one loop, which makes 0.38 to a square metre; and the loops of a block, side by side.
const ON_LOOP: usize = 68;
const LOOPS: usize = 8;

const EYE_HEIGHT: f32 = 1.8;
/// How steeply the view from the air looks down, in radians.
const SLANT: f32 = 0.6;
/// The wall closes the avenue just ahead of where the stroll starts.
const WALL_Z: f32 = -3.3;
const WALL_HEIGHT: f32 = 2.1;

/// Loops take turns between the sides, and start at the avenue.
fn oval(index: usize) -> Oval {
    let [column, row] = tile(index / (2 * LOOPS));
    let side = if index.is_multiple_of(2) { 1.0 } else { -1.0 };
    let x = AVENUE + (column * LOOPS as f32 + (index / 2 % LOOPS) as f32 + 0.5) * 2.0 * WIDTH;
    let place = Transform::at(Vec3::new(side * x, 0.0, -(row + 0.5) * (STRAIGHT + 2.0 * WIDTH)));
    Oval { place, straight: STRAIGHT, radius: WIDTH / 2.0 }
}

/// The nearest orbit whose picture holds all the loops of so many agents.
fn from_the_air(agents: usize, size: [u32; 2]) -> Orbit {
    let loops = 2 * agents.div_ceil(2 * ON_LOOP);
    let middles = (0..loops).map(|index| oval(index).place.position.abs());
    let far_corner = middles.fold(Vec3::ZERO, Vec3::max) + Vec3::new(WIDTH, 0.0, STRAIGHT / 2.0 + WIDTH);
    let corners = [-1.0, 1.0]
        .into_iter()
        .flat_map(|side| [0.0, -1.0].map(|end| far_corner * Vec3::new(side, 0.0, end)));
    Orbit::framing(Vec3::new(0.0, 0.0, -0.4 * far_corner.z), 0.0, SLANT, size, corners)
}

/// The view from the ground after so many seconds.
fn stroll(seconds: f32) -> Orbit {
    let yaw = 0.3 * (seconds * 0.25).cos();
    let pitch = 0.06_f32;
    let distance = 10.0;
    let eye = Vec3::new(0.0, EYE_HEIGHT, -14.0 + 12.0 * (seconds * 0.07).cos());
    let ahead = -Vec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos());
    Orbit { target: eye + ahead * distance, yaw, pitch, distance }
}

fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let variety = Variety::new(scene, options, ClipSet::Crowd)?;
    let mut routes = Vec::new();
    let places = spread_order(ON_LOOP);
    scene.populate(variety, move |scene, variety, spawned| {
        // Two loops fill at once, so that both sides have people however few there are.
        let index = spawned.len();
        let number = index / (2 * ON_LOOP) * 2 + index % 2;
        let nth = index / 2 % ON_LOOP;
        let oval = oval(number);
        if routes.len() == number {
            routes.push(oval.route(scene, WIDTH * 0.6)?);
        }
        let share = (places[nth] as f32 + 0.5 + variety.jitter(Stream::Along, index, 0.2)) / ON_LOOP as f32;
        let (place, heading) = oval.at(share, variety.jitter(Stream::Across, index, WIDTH * 0.3));
        let (pace, heading) = match variety.unit(Stream::Activity, index) {
            ..0.08 => (Pace::Stand, variety.jitter(Stream::Heading, index, PI)),
            0.96.. => (Pace::Run, heading),
            _ => (Pace::Walk, heading),
        };
        let goal = if pace == Pace::Stand { Goal::Nowhere } else { Goal::Along(routes[number].clone()) };
        scene.spawn(variety.walker(index, place, heading, pace, goal))
    })?;

    scene.shadow_margin = 25.0;
    scene.render.lighting.haze = 0.004;
    if options.view == View::Air {
        scene.orbit = from_the_air(scene.agents, options.size);
        scene.render.lighting.haze = scene.render.lighting.haze.min(0.03 / scene.orbit.distance);
        // People who are smaller than a pixel would not stand out from the paving.
        scene.render.lighting.ground_color = Vec3::new(0.02, 0.045, 0.02);
        return Ok(());
    }
    if options.view == View::Wall {
        scene.orbit = stroll(0.0);
        let wall = scene.add_scenery(
            &shapes::blocks([[Vec3::new(-AVENUE, 0.0, -0.1), Vec3::new(AVENUE, WALL_HEIGHT, 0.1)]]),
            false,
        )?;
        scene.world.spawn((wall, Transform::at(Vec3::Z * WALL_Z)));
        return Ok(());
    }
    scene.camera_path = Some(Box::new(stroll));
    Ok(())
}
