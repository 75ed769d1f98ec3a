//! Walls as the cells of a grid, and the files that hold them.

use std::collections::BTreeMap;

use glam::{UVec2, Vec2};

use super::Area;
use crate::base::error::ensure;
use crate::{Error, Result};

/// A grid of square cells, each open or a wall. Column `i` and row `j` cover x from `i * cell`, and z from `j * cell`.
#[derive(Clone, Debug, PartialEq)]
pub struct WallMap {
    size: UVec2,
    cell: f32,
    /// They cover the wall cells, and no others.
    rectangles: Vec<Area>,
}

impl WallMap {
    /// The most cells along a side.
    pub const MOST_SIDE: u32 = 1024;

    /// A map of `[columns, rows]` cells with the side `cell`. `is_wall` is given a column and a row.
    ///
    /// # Errors
    /// If a side is not 1 to 1,024 cells, or `cell` is not from 0.001 to 100,000.
    pub fn new(size: [u32; 2], cell: f32, is_wall: impl Fn(u32, u32) -> bool) -> Result<Self> {
        check_size(size)?;
        ensure!((1e-3..=1e5).contains(&cell), "a map's cells are 0.001 to 100,000 across, not {cell}");
        let size = UVec2::from(size);
        Ok(Self { size, cell, rectangles: rectangles(size, is_wall, |corner| corner.as_vec2() * cell) })
    }

    /// Reads the text of a Moving AI map. `.`, `G` and `S` are open, and `@`, `O`, `T` and `W` are walls.
    ///
    /// # Errors
    /// [`Error::Invalid`], with the line of the first mistake.
    pub fn parse(text: &str, cell: f32) -> Result<Self> {
        let mut lines =
            (1..).zip(text.split_terminator('\n').map(str::trim)).filter(|(_, line)| !line.is_empty());
        let size = parse_header(&mut lines)?;
        check_size(size)?;
        let [columns, rows] = size.map(|side| side as usize);
        let mut walls = Vec::with_capacity(columns * rows);
        for (number, line) in lines {
            ensure!(
                walls.len() < columns * rows,
                "line {number}: the map has more rows than its height of {rows}"
            );
            let cells = line.chars().count();
            ensure!(cells == columns, "line {number}: the row has {cells} cells, but the width is {columns}");
            for letter in line.chars() {
                ensure!(
                    ".GS@OTW".contains(letter),
                    "line {number}: {letter:?} is no cell; . is open and @ is a wall"
                );
                walls.push("@OTW".contains(letter));
            }
        }
        ensure!(
            walls.len() == columns * rows,
            "the map has {} rows, but its height is {rows}",
            walls.len() / columns
        );
        Self::new(size, cell, |column, row| walls[row as usize * columns + column as usize])
    }

    /// Reads a Moving AI map, or an image whose dark pixels are walls. What is transparent is open.
    ///
    /// # Errors
    /// [`Error::File`], with the cause.
    #[cfg(feature = "import")]
    pub fn load(path: impl AsRef<std::path::Path>, cell: f32) -> Result<Self> {
        let path = path.as_ref();
        let read = || {
            if image::ImageFormat::from_path(path).is_err() {
                return Self::parse(&crate::base::text::read_text(path, "a map")?, cell);
            }
            let image = super::image_file::read_image(path, Self::MOST_SIDE)?.into_luma_alpha8();
            Self::new(image.dimensions().into(), cell, |column, row| {
                let [brightness, opacity] = image.get_pixel(column, row).0;
                brightness < 128 && opacity >= 128
            })
        };
        read().map_err(|error| error.in_file(path))
    }

    /// The ground that it covers.
    pub fn area(&self) -> Area {
        Area::between(Vec2::ZERO, self.size.as_vec2() * self.cell)
    }

    /// The side of a cell.
    pub fn cell(&self) -> f32 {
        self.cell
    }

    /// Rectangles that together are its walls.
    pub fn rectangles(&self) -> &[Area] {
        &self.rectangles
    }

    /// The same with a ring of wall cells around it, so that nobody leaves it.
    #[must_use]
    pub fn enclosed(mut self) -> Self {
        let inside = self.area();
        let outside = inside.grown(self.cell);
        self.rectangles.extend([
            Area::between(outside.min(), outside.max().with_y(inside.min().y)),
            Area::between(outside.min(), outside.max().with_x(inside.min().x)),
            Area::between(outside.min().with_y(inside.max().y), outside.max()),
            Area::between(outside.min().with_x(inside.max().x), outside.max()),
        ]);
        self
    }
}

fn check_size([columns, rows]: [u32; 2]) -> Result<()> {
    ensure!(
        [columns, rows].iter().all(|side| (1..=WallMap::MOST_SIDE).contains(side)),
        "a map has 1 to {} cells a side, not {columns} by {rows}",
        WallMap::MOST_SIDE
    );
    Ok(())
}

/// Reads up to the line `map`, and returns the width and the height.
fn parse_header<'a>(lines: &mut impl Iterator<Item = (usize, &'a str)>) -> Result<[u32; 2]> {
    let mut size = [None; 2];
    for (number, line) in lines {
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let side = match key.to_ascii_lowercase().as_str() {
            "type" => continue,
            "width" => 0,
            "height" => 1,
            "map" => match size {
                [Some(width), Some(height)] => return Ok([width, height]),
                _ => {
                    return Err(Error::Invalid(format!(
                        "line {number}: the width and the height must come first"
                    )));
                }
            },
            _ => return Err(Error::Invalid(format!("line {number}: expected type, height, width or map"))),
        };
        ensure!(size[side].is_none(), "line {number}: the {key} is given twice");
        size[side] = value.trim().parse().ok();
        ensure!(size[side].is_some(), "line {number}: the {key} must be a whole number");
    }
    Err(Error::Invalid("it is no Moving AI map, since it has no line that says map".into()))
}

/// Covers the solid cells of a grid: each run in a row is a rectangle, which goes on through the rows that repeat it.
/// `place` gives the point of a cell's corner.
pub(super) fn rectangles(
    size: UVec2,
    is_solid: impl Fn(u32, u32) -> bool,
    place: impl Fn(UVec2) -> Vec2,
) -> Vec<Area> {
    let mut done = Vec::new();
    // For the first and the end column of each run of the row before: the row where its rectangle starts.
    let mut open = BTreeMap::new();
    for row in 0..=size.y {
        let mut runs = BTreeMap::new();
        let mut first = 0;
        while row < size.y && first < size.x {
            let end = (first..size.x).find(|column| !is_solid(*column, row)).unwrap_or(size.x);
            if end > first {
                runs.insert((first, end), open.remove(&(first, end)).unwrap_or(row));
            }
            first = end + 1;
        }
        for ((first, end), top) in std::mem::replace(&mut open, runs) {
            done.push(Area::between(place(UVec2::new(first, top)), place(UVec2::new(end, row))));
        }
    }
    done
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAP: &str = "type octile\nheight 3\nwidth 4\nmap\n@@.T\n@@..\n.@@.\n";

    #[test]
    fn the_rectangles_cover_the_wall_cells_and_no_others() {
        for text in [MAP.to_owned(), MAP.replace('\n', " \r\n"), format!("\n{}", MAP.trim())] {
            let map = WallMap::parse(&text, 2.0).unwrap();
            assert_eq!(map.rectangles().len(), 3);
            for (row, line) in MAP.lines().skip(4).enumerate() {
                for (column, letter) in line.chars().enumerate() {
                    let middle = Vec2::new(column as f32, row as f32) * 2.0 + 1.0;
                    let is_wall = map.rectangles().iter().any(|area| area.distance(middle) == 0.0);
                    assert_eq!(is_wall, letter != '.');
                }
            }
        }
    }

    #[test]
    fn a_mistake_names_its_line() {
        let cases = [
            ("@@..", "@@.", "line 6: the row has 3 cells"),
            ("@@..", "@x..", "line 6: 'x' is no cell"),
            ("height 3", "height 2", "line 7: the map has more rows"),
            ("height 3", "height 4", "has 3 rows"),
            ("width 4", "width 4000000000", "1 to 1024 cells a side"),
            ("width 4", "width four", "line 3: the width must be"),
            ("map\n", "", "line 4: expected"),
        ];
        for (right, wrong, cause) in cases {
            let error = WallMap::parse(&MAP.replace(right, wrong), 1.0).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
