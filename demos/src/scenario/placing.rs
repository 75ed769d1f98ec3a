//! Finds the places at which a scenario's agents start: at random, apart and outside the walls.

use std::collections::HashMap;

use throng::glam::{IVec2, Vec2};
use throng::navigation::{Area, Ground, Wall};
use throng::random;

/// So many random places in a row may fail before the area counts as too full for that way of filling it.
const MOST_FAILURES: u32 = 300;
/// The walls are sorted into so many buckets along each side of an area.
const BUCKETS: i32 = 64;
/// The rows of a hexagonal lattice are this share of its spacing apart.
const ROW_SHARE: f32 = 0.866_1;
/// No lattice of more points than this for each agent is searched.
const MOST_POINTS_EACH: f32 = 4096.0;

/// The open ground in one area, for agents of one radius.
pub(crate) struct OpenGround {
    area: Area,
    radius: f32,
    key: u32,
    drawn: u32,
    buckets: HashMap<IVec2, Vec<Wall>>,
}

impl OpenGround {
    /// `key` chooses the random places.
    pub fn new(ground: &Ground, area: Area, radius: f32, key: u32) -> Self {
        let mut open = Self { area, radius, key, drawn: 0, buckets: HashMap::new() };
        for wall in ground.walls() {
            let bounds = wall.bounds().grown(radius);
            if bounds.min().cmple(area.max()).all() && area.min().cmple(bounds.max()).all() {
                for bucket in cells_between(open.bucket_of(bounds.min()), open.bucket_of(bounds.max())) {
                    open.buckets.entry(bucket).or_default().push(wall);
                }
            }
        }
        open
    }

    fn bucket_of(&self, point: Vec2) -> IVec2 {
        let share =
            (point - self.area.min()) / self.area.size().max(Vec2::splat(self.radius * BUCKETS as f32));
        (share * BUCKETS as f32).as_ivec2().clamp(IVec2::ZERO, IVec2::splat(BUCKETS))
    }

    fn is_point(&self) -> bool {
        self.area.size() == Vec2::ZERO
    }

    /// A point was chosen by the user, and may be as near to a wall as it likes.
    fn is_open(&self, point: Vec2) -> bool {
        let clearance = if self.is_point() { 0.0 } else { self.radius };
        let mut walls = self.buckets.get(&self.bucket_of(point)).into_iter().flatten();
        walls.all(|wall| wall.distance(point) > clearance)
    }

    /// A random place that is open and `is_free`.
    pub fn draw(&mut self, is_free: impl Fn(Vec2) -> bool) -> Option<Vec2> {
        (0..MOST_FAILURES).find_map(|_| {
            self.drawn = self.drawn.wrapping_add(2);
            let share = Vec2::new(random::unit(self.key, self.drawn), random::unit(self.key, self.drawn + 1));
            Some(self.area.min() + share * self.area.size())
                .filter(|point| self.is_open(*point) && is_free(*point))
        })
    }

    /// The columns and the rows of the densest lattice in its area.
    fn lattice_size(&self) -> Vec2 {
        (self.along_longer_side(self.area.size()) / self.lattice_step()).floor() + 1.0
    }

    /// Swaps x and z if the area is longer in z, so that the lattice's rows run along its longer side.
    fn along_longer_side(&self, vector: Vec2) -> Vec2 {
        let size = self.area.size();
        if size.y > size.x { Vec2::new(vector.y, vector.x) } else { vector }
    }

    fn lattice_step(&self) -> Vec2 {
        Vec2::new(1.0, ROW_SHARE) * (2.001 * self.radius)
    }

    /// The open points of that, in a random order.
    fn lattice(&self) -> Vec<Vec2> {
        let [first, last] = [IVec2::ZERO, self.lattice_size().as_ivec2() - 1];
        let shifted = |cell: IVec2| cell.as_vec2() + Vec2::X * (cell.y % 2) as f32 / 2.0;
        let points = cells_between(first, last)
            .map(|cell| self.area.min() + self.along_longer_side(shifted(cell) * self.lattice_step()));
        let mut points =
            Vec::from_iter(points.filter(|point| self.area.distance(*point) == 0.0 && self.is_open(*point)));
        points.sort_by_cached_key(|point| {
            random::hash(self.key ^ point.x.to_bits() ^ random::hash(point.y.to_bits()))
        });
        points
    }
}

fn cells_between(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
}

/// The agents that have been placed, by the bits of their radius.
#[derive(Default)]
pub(crate) struct Occupied(HashMap<u32, Discs>);

/// Agents of one radius, by cells that are four radii wide.
struct Discs {
    radius: f32,
    cells: HashMap<IVec2, Vec<Vec2>>,
}

impl Discs {
    fn new(radius: f32) -> Self {
        Self { radius, cells: HashMap::new() }
    }

    fn cell_of(&self, point: Vec2) -> IVec2 {
        (point / (4.0 * self.radius)).floor().as_ivec2()
    }

    fn add(&mut self, point: Vec2) {
        self.cells.entry(self.cell_of(point)).or_default().push(point);
    }

    fn is_free(&self, point: Vec2, radius: f32) -> bool {
        let reach = self.radius + radius;
        let [first, last] = [point - reach, point + reach].map(|corner| self.cell_of(corner));
        let is_apart = |other: &Vec2| other.distance(point) >= reach;
        // A giant among a few small ones would look through more cells than there are.
        if (last - first).as_vec2().element_product() > self.cells.len() as f32 {
            return self.cells.values().flatten().all(is_apart);
        }
        cells_between(first, last).filter_map(|cell| self.cells.get(&cell)).flatten().all(is_apart)
    }
}

impl Occupied {
    /// The places of `count` more agents. Random places fill an area only so far, and past that they are a lattice's.
    /// The error is the most that fit.
    pub fn place(&mut self, open: &mut OpenGround, count: usize) -> Result<Vec<Vec2>, usize> {
        let radius = open.radius;
        let room = open.lattice_size().element_product();
        if count as f32 > room {
            return Err(room as usize);
        }
        let is_point = open.is_point();
        let is_free = |point: Vec2| is_point || self.0.values().all(|discs| discs.is_free(point, radius));
        let mut own = Discs::new(radius);
        let mut places = Vec::new();
        while places.len() < count {
            let Some(point) = open.draw(|point| own.is_free(point, radius) && is_free(point)) else { break };
            own.add(point);
            places.push(point);
        }
        if places.len() < count && room <= MOST_POINTS_EACH * count as f32 && room <= 1e8 {
            let on_lattice =
                Vec::from_iter(open.lattice().into_iter().filter(|point| is_free(*point)).take(count));
            places = std::cmp::max_by_key(places, on_lattice, Vec::len);
        }
        if places.len() < count {
            return Err(places.len());
        }
        let discs = self.0.entry(radius.to_bits()).or_insert(Discs::new(radius));
        places.iter().for_each(|point| discs.add(*point));
        Ok(places)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agents_start_apart_and_off_the_walls_however_full_the_area_is() {
        let area = |x0, z0, x1, z1| Area::new(Vec2::new(x0, z0), Vec2::new(x1, z1)).unwrap();
        let wall = Wall::rectangle(area(2.0, -1.0, 3.0, 3.0));
        let mut ground = Ground::default();
        ground.add_wall(wall).unwrap();
        let open = |radius| OpenGround::new(&ground, area(0.0, 0.0, 6.0, 6.0), radius, 7);
        for count in [20, 190] {
            let mut occupied = Occupied::default();
            let giant = occupied.place(&mut open(0.5), 1).unwrap()[0];
            let places = occupied.place(&mut open(0.2), count).unwrap();
            assert_eq!(places.len(), count);
            for (nth, place) in places.iter().enumerate() {
                assert!(wall.distance(*place) > 0.2 && place.distance(giant) >= 0.7, "{place}");
                assert!(places[..nth].iter().all(|other| other.distance(*place) >= 0.4), "{place}");
            }
        }
        assert!((200..260).contains(&Occupied::default().place(&mut open(0.2), 270).unwrap_err()));
    }
}
