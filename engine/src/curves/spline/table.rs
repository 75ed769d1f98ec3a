//! A spline's distance table.

use super::cubic::Cubic;

/// Every segment is cut into at least this many stretches.
const STRETCHES: u32 = 16;

/// A stretch is halved until it turns by less than the angle of this cosine, 5 degrees.
const STRAIGHT_ENOUGH: f64 = 0.9962;

/// A cusp never gets that straight.
const MOST_HALVINGS: u32 = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub segment: usize,
    pub parameter: f64,
    pub distance: f64,
}

#[derive(Debug)]
pub(super) struct LengthTable {
    /// Not empty, and none is a single point.
    pub segments: Vec<Cubic>,
    /// Each segment has nodes of its own at both ends, since a corner has two tangents.
    pub nodes: Vec<Node>,
}

impl LengthTable {
    pub fn new(segments: Vec<Cubic>) -> Self {
        let mut nodes: Vec<Node> = Vec::new();
        for (segment, cubic) in segments.iter().enumerate() {
            nodes.push(Node {
                segment,
                parameter: 0.0,
                distance: nodes.last().map_or(0.0, |last| last.distance),
            });
            for stretch in 1..=STRETCHES {
                extend(&mut nodes, cubic, f64::from(stretch) / f64::from(STRETCHES), MOST_HALVINGS);
            }
        }
        Self { segments, nodes }
    }

    pub fn length(&self) -> f64 {
        self.nodes[self.nodes.len() - 1].distance
    }

    /// The node before a distance within the length, the share of the way to the next, and the parameter there.
    pub fn locate(&self, distance: f64) -> (usize, f64, f64) {
        let index =
            self.nodes.partition_point(|node| node.distance <= distance).clamp(1, self.nodes.len() - 1) - 1;
        let from = self.nodes[index];
        let to = self.nodes[index + 1];
        let whole = to.distance - from.distance;
        let part = distance - from.distance;
        if part < whole {
            (
                index,
                part / whole,
                self.segments[from.segment].parameter(from.parameter, to.parameter, whole, part),
            )
        } else {
            (index, 1.0, to.parameter)
        }
    }
}

/// Adds nodes from the last one up to the parameter `to`.
fn extend(nodes: &mut Vec<Node>, cubic: &Cubic, to: f64, halvings: u32) {
    let last = nodes[nodes.len() - 1];
    let from = last.parameter;
    let middle = last.parameter.midpoint(to);
    let length = cubic.length(from, to);
    let exact = (cubic.length(from, middle) + cubic.length(middle, to) - length).abs() <= length * 1e-8;
    if halvings == 0 || (exact && cubic.tangent(from).dot(cubic.tangent(to)) > STRAIGHT_ENOUGH) {
        nodes.push(Node { parameter: to, distance: last.distance + length, ..last });
    } else {
        extend(nodes, cubic, middle, halvings - 1);
        extend(nodes, cubic, to, halvings - 1);
    }
}
