//! A scenario's ground: its walls, its costs and its heights.

use std::f32::consts::TAU;
use std::path::PathBuf;

use throng::glam::{Vec2, Vec3};
use throng::internal::{Checked, Fault, TomlTable, list, require, within};
use throng::navigation::{Area, Ground, HeightMap, Wall, WallMap};

use super::{Folder, number, rectangle, tables};

const MOST_WALLS: usize = 100_000;
const MOST_COSTS: usize = 4096;
/// Hills are the sum of these waves. Each is its cycles for each `size` along x and z, and its phase.
const WAVES: [[f32; 3]; 4] = [[1.0, 0.2, 0.4], [-0.35, 0.9, 4.4], [0.55, 0.5, 2.1], [0.8, -1.1, 5.0]];
/// The points of the height map from one top to the next.
const HILL_POINTS: f32 = 48.0;
/// A mesh is sampled at about so many points a side.
const MESH_SAMPLES: f32 = 1024.0;

#[derive(Debug, Default)]
pub(crate) struct GroundSpec {
    pub ground: Ground,
    /// The walls to draw, and how high.
    pub solids: Vec<Area>,
    pub wall_height: f32,
    /// In sRGB.
    pub color: Option<Vec3>,
    /// Whether the floor shows how dense the crowd is.
    pub density_map: bool,
    /// They become the ground's heights once the scene knows how far its groups reach.
    pub hills: Option<Hills>,
    /// Whether legs bend to the slope; `None` to go by the size of the crowd.
    pub feet: Option<bool>,
}

/// Rolling ground, in metres.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hills {
    /// From the deepest valley to the highest top, and from one top to the next.
    height: f32,
    size: f32,
    /// The greatest rise for each unit that can be walked.
    steepest: f32,
}

impl Hills {
    /// Gives `ground` their heights in and around `area`.
    pub fn raise(self, ground: &mut Ground, area: Area, has_walls: bool) -> throng::Result<()> {
        /// In metres. Walls need a fine grid, which must cover the hills too.
        const WIDEST_WITH_WALLS: f32 = 400.0;
        let room = if has_walls { (WIDEST_WITH_WALLS - area.size().max_element()) / 2.0 } else { f32::MAX };
        let area = area.grown((3.0 * self.size).min(room).max(0.0));
        let points = (area.size() * (HILL_POINTS / self.size)).as_uvec2().max([2; 2].into());
        let height = |point: Vec2| {
            let wave = |[x, z, phase]: [f32; 3]| (TAU * point.dot(Vec2::new(x, z)) / self.size + phase).sin();
            let sum: f32 = WAVES.into_iter().map(wave).sum();
            self.height * (0.5 + 0.5 * sum / WAVES.len() as f32)
        };
        let heights = HeightMap::new(area, points.min([HeightMap::MOST_SIDE; 2].into()).into(), height)?;
        ground.set_heights_with_steepest(Some(heights), self.steepest);
        Ok(())
    }
}

/// Makes the engine's error that of a key.
fn at<T>(key: &str, outcome: throng::Result<T>) -> Checked<T> {
    outcome.map_err(|error| Fault::new(key, error))
}

impl GroundSpec {
    /// `used` is around all the groups' areas and goals.
    pub(super) fn read(table: &mut TomlTable<'_, '_>, folder: &Folder, used: Option<Area>) -> Checked<Self> {
        let mut ground = Ground::default();
        used.into_iter().for_each(|used| ground.cover(used));
        let mut solids = table.with("walls", |value| list(value, rectangle))?.unwrap_or_default();
        let walls = solids.len();
        require(
            "walls",
            walls <= MOST_WALLS,
            format_args!("there are {walls}, and the limit is {MOST_WALLS}"),
        )?;
        for solid in &solids {
            at("walls", ground.add_wall(Wall::rectangle(*solid)))?;
        }

        let cell = number(table, "cell", 1.0, [0.001, 100.0])?;
        let enclosed: Option<bool> = table.or("enclosed", None)?;
        if let Some(file) = table.with("map", |value| folder.file(value))? {
            let map = at("map", WallMap::load(file, cell))?;
            solids.extend(map.rectangles());
            let is_enclosed = enclosed.unwrap_or(used.is_none_or(|used| map.area().contains(used)));
            ground.set_map(Some(if is_enclosed { map.enclosed() } else { map }));
        }

        let costs = tables(table, "costs", MOST_COSTS, |table| {
            table.insist("area");
            Ok((
                table.with("area", rectangle)?.unwrap_or_default(),
                number(table, "cost", 1.0, [1.0, 1000.0])?,
            ))
        })?;
        costs.into_iter().try_for_each(|(area, cost)| at("costs", ground.set_cost(area, cost)))?;
        let steepest = number(table, "steepest", 45.0, [1.0, 89.0])?.to_radians().tan();
        let heights =
            table.with("heights", |value| TomlTable::read(value, |table| HeightFile::read(table, folder)))?;
        let read_hills = |table: &mut TomlTable<'_, '_>| {
            let height = number(table, "height", 8.0, [0.0, 1e4])?;
            Ok(Hills { height, size: number(table, "size", 80.0, [1.0, 1e4])?, steepest })
        };
        let hills = table.with("hills", |value| TomlTable::read(value, read_hills))?;
        require("hills", hills.is_none() || heights.is_none(), "a ground has heights or hills, not both")?;
        ground.set_heights_with_steepest(heights.map(|file| file.load(folder)).transpose()?, steepest);
        at("spacing", ground.set_spacing(table.or("spacing", None)?))?;
        ground.set_crowding(table.or("crowding", true)?);
        let color = table.with("color", super::color)?;
        let wall_height = number(table, "wall_height", 2.0, [0.01, 1000.0])?;
        Ok(Self {
            ground,
            solids,
            wall_height,
            color,
            density_map: table.or("density_map", false)?,
            hills,
            feet: table.or("feet", None)?,
        })
    }
}

/// An image with its area and the height of white, or a mesh.
struct HeightFile {
    image: Option<PathBuf>,
    mesh: Option<PathBuf>,
    area: Option<Area>,
    height: Option<f32>,
}

impl HeightFile {
    fn read(table: &mut TomlTable<'_, '_>, folder: &Folder) -> Checked<Self> {
        Ok(Self {
            image: table.with("image", |value| folder.file(value))?,
            mesh: table.with("mesh", |value| folder.file(value))?,
            area: table.with("area", rectangle)?,
            height: table.or("height", None)?,
        })
    }

    fn load(self, folder: &Folder) -> Checked<HeightMap> {
        match self {
            Self { image: Some(image), mesh: None, area: Some(area), height: Some(height) } => {
                within("heights.height", height, -1e4, 1e4)?;
                at("heights.image", HeightMap::load(image, area, height))
            }
            Self { image: None, mesh: Some(mesh), area: None, height: None } => {
                let mut raw = at("heights.mesh", crate::content::shapes::load_upright(&mesh))?;
                folder.named.borrow_mut().append(&mut raw.files);
                let model = at("heights.mesh", raw.bake(&crate::content::shapes::still(false)))?;
                let spacing = model.bounds().size().with_y(0.0).max_element() / MESH_SAMPLES;
                at("heights.mesh", HeightMap::from_model(&model, spacing))
            }
            _ => Err(Fault::new("heights", "give an image with its area and its height, or a mesh alone")),
        }
    }
}
