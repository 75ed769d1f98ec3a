//! Colours the floor by how dense the crowd is on it. Queries do the counting, so it works on every path.

use throng::glam::{Vec2, Vec3};
use throng::hecs::Entity;
use throng::navigation::Area;
use throng::steering::{Query, QueryId};
use throng::{Result, Tint, Transform};

use crate::content::shapes;
use crate::scene::Scene;

/// In metres: the least side of a tile, and how far it lies above the ground.
const LEAST_SIDE: f32 = 1.0;
const LIFT: f32 = 0.02;
const MOST_TILES: f32 = 4096.0;
/// A tile counts the agents within this share of its side, which smooths the map.
const REACH: f32 = 1.2;
/// In seconds, from one count to the next.
const PERIOD: f32 = 0.25;
/// The linear colours of one to four agents a square metre. A tile with under half of one is not drawn.
const COLORS: [Vec3; 4] = [
    Vec3::new(0.1, 0.45, 0.5),
    Vec3::new(0.3, 0.65, 0.1),
    Vec3::new(0.9, 0.7, 0.03),
    Vec3::new(0.85, 0.04, 0.02),
];

pub(super) struct DensityMap {
    side: f32,
    tiles: Vec<Entity>,
    /// The query for each tile, in rising order, until they are answered.
    asked: Vec<QueryId>,
    seconds: f32,
}

impl DensityMap {
    pub fn new(scene: &mut Scene, area: Area) -> Result<Self> {
        let side = (area.size().element_product() / MOST_TILES)
            .sqrt()
            .max(LEAST_SIDE)
            .max(area.size().max_element() / MOST_TILES);
        let size = (area.size() / side).ceil().as_uvec2();
        let tile = scene.add_scenery(&shapes::floor_tile(), false)?;
        let tiles = (0..size.element_product()).map(|index| {
            let point =
                area.min() + (Vec2::new((index % size.x) as f32, (index / size.x) as f32) + 0.5) * side;
            let position = Vec3::new(point.x, scene.simulation.ground().height(point) + LIFT, point.y);
            scene.world.spawn((tile, Transform { scale: 0.0, ..Transform::at(position) }, Tint(Vec3::ONE)))
        });
        Ok(Self { side, tiles: tiles.collect(), asked: Vec::new(), seconds: PERIOD })
    }

    pub fn update(&mut self, scene: &mut Scene, seconds: f32) -> Result<()> {
        let reach = REACH * self.side;
        let mut view = scene.world.view_mut::<(&mut Transform, &mut Tint)>();
        let mut is_answered = false;
        for answer in scene.simulation.answers() {
            let tile =
                self.asked.binary_search(&answer.query).ok().and_then(|nth| view.get_mut(self.tiles[nth]));
            let Some((transform, tint)) = tile else { continue };
            let density = answer.count as f32 / (std::f32::consts::PI * reach * reach);
            let along = (density - 1.0).clamp(0.0, 2.999);
            transform.scale = if density < 0.5 { 0.0 } else { self.side };
            tint.0 = COLORS[along as usize].lerp(COLORS[along as usize + 1], along.fract());
            is_answered = true;
        }
        if is_answered {
            self.asked.clear();
        }
        self.seconds += seconds;
        if self.asked.is_empty() && self.seconds >= PERIOD {
            self.seconds = 0.0;
            for tile in &self.tiles {
                let center = view.get_mut(*tile).map_or(Vec3::ZERO, |(transform, _)| transform.position);
                self.asked.push(scene.simulation.ask(Query::circle(center, reach).at_most(0))?);
            }
        }
        Ok(())
    }
}
