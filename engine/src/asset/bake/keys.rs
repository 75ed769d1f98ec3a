//! Resamples a clip onto shared timelines, dense enough that normalised lerp follows its curves.

use glam::Vec4;

use super::check::MAX_CLIP_BYTES;
use super::fold::{Fold, Track};
use super::measure::{Gauge, PROBES};
use super::reach::Reach;
use crate::asset::RawClip;
use crate::asset::curve::{Curve, Property};
use crate::character::clips::{Block, Clips};
use crate::character::{Baked, ClipInfo};
use crate::math::packed::pack;
use crate::math::wide::{LANES, Row, set_column};
use crate::{Error, Result};

/// A clip whose shared timeline would hold more than this many times its raw keys gets a timeline
/// for each block instead.
const MOST_GROWTH: usize = 4;

/// The most pieces that one raw interval is cut into.
const MOST_PIECES: usize = 256;

/// The share of the error bound that one track may use, and whether rotations are packed. They are tried in
/// turn until the whole skin keeps the bound. Past the second, packing would no longer pay for its keys.
const ATTEMPTS: [(f32, bool); 7] =
    [(0.7, true), (0.35, true), (0.7, false), (0.35, false), (0.12, false), (0.03, false), (0.005, false)];

/// One track in one clip.
struct Lane<'a> {
    property: Property,
    /// `None` where the track is still.
    curve: Option<&'a Curve<'a>>,
    start: Vec4,
    lever: f32,
}

/// Appends raw clip `clip` to `baked`.
pub(super) fn add_clip(
    baked: &mut Baked,
    clip: usize,
    raw: &RawClip,
    fold: &Fold,
    reach: &Reach,
    gauge: &Gauge<'_>,
    bound: f32,
) -> Result<()> {
    let lane = |track: &Track| {
        let channel = gauge.motion.channel(track.joint, track.property);
        let curve = channel.curve(clip).filter(|curve| fold.moves(reach, track, curve));
        Lane {
            property: track.property,
            curve,
            start: channel.at(clip, 0.0),
            lever: reach.lever(track.joint, track.property),
        }
    };
    let blocks: Vec<Vec<Lane<'_>>> = fold
        .rotations
        .chunks(LANES)
        .chain(fold.vectors.chunks(LANES))
        .map(|tracks| tracks.iter().map(lane).collect())
        .collect();
    let too_large = || {
        let limit = MAX_CLIP_BYTES >> 20;
        Error::Invalid(format!(
            "clip {:?} takes the baked clips past the limit of {limit} MiB; bake fewer clips",
            raw.name
        ))
    };
    let groups = group(&blocks, MAX_CLIP_BYTES.saturating_sub(baked.clips.bytes())).ok_or_else(too_large)?;

    let mark = Mark::new(&baked.clips);
    let bytes_before = baked.clips.bytes();
    let name = &raw.name;
    let mut events = raw.events.clone();
    events.sort_by(|a, b| a.time.total_cmp(&b.time));
    let mut info = ClipInfo {
        name: name.clone(),
        additive: raw.additive,
        events,
        root: raw.root.clone(),
        duration: gauge.motion.durations[clip],
        keys: 0,
        bytes: 0,
        error: Default::default(),
    };
    for (share, packed) in ATTEMPTS {
        mark.rewind(&mut baked.clips);
        let times =
            append(&mut baked.clips, &blocks, &groups, bound * share, packed).ok_or_else(too_large)?;
        info.keys = times.iter().map(Vec::len).fold(1, usize::max);
        info.error = gauge.error(baked, clip, raw.additive, times.concat());
        if info.error.distance <= bound {
            break;
        }
    }
    if info.error.distance > bound {
        baked.warnings.push(format!(
            "clip {name:?} strays by {:.1e}, past the tolerance of {bound:.1e}",
            info.error.distance
        ));
    }
    info.bytes = baked.clips.bytes() - bytes_before;
    baked.clip_infos.push(info);
    Ok(())
}

/// The lengths of the arrays of a [`Clips`].
struct Mark([usize; 5]);

impl Mark {
    fn new(clips: &Clips) -> Self {
        Self([
            clips.blocks.len(),
            clips.timelines.len(),
            clips.keys.len(),
            clips.cells.len(),
            clips.rows.len(),
        ])
    }

    fn rewind(&self, clips: &mut Clips) {
        clips.blocks.truncate(self.0[0]);
        clips.timelines.truncate(self.0[1]);
        clips.keys.truncate(self.0[2]);
        clips.cells.truncate(self.0[3]);
        clips.rows.truncate(self.0[4]);
    }
}

/// The moving blocks that share each timeline. `None` if their raw keys alone take more bytes than `room`.
fn group(blocks: &[Vec<Lane<'_>>], room: usize) -> Option<Vec<Vec<usize>>> {
    let moving: Vec<usize> =
        (0..blocks.len()).filter(|block| blocks[*block].iter().any(|lane| lane.curve.is_some())).collect();
    let curves: Vec<&Curve<'_>> = blocks.iter().flatten().filter_map(|lane| lane.curve).collect();
    let raw_keys: usize = curves.iter().map(|curve| curve.times.len()).sum();
    if raw_keys * size_of::<[f32; 3]>() > room {
        return None;
    }
    let apart =
        moving.is_empty() || union(curves.iter().copied()).len() * curves.len() > MOST_GROWTH * raw_keys;
    Some(if apart { moving.into_iter().map(|block| vec![block]).collect() } else { vec![moving] })
}

fn union<'a>(curves: impl Iterator<Item = &'a Curve<'a>>) -> Vec<f32> {
    let mut lists: Vec<&[f32]> = curves.map(|curve| curve.times).collect();
    // Most exporters give every track the same times.
    lists.dedup();
    // Adding zero turns -0 into 0, which `total_cmp` would tell apart.
    let mut times: Vec<f32> = lists.into_iter().flatten().map(|time| time.max(0.0) + 0.0).collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    times
}

/// Appends one clip's blocks, and returns the times of each of its timelines. `None` past the limit.
fn append(
    clips: &mut Clips,
    blocks: &[Vec<Lane<'_>>],
    groups: &[Vec<usize>],
    allowed: f32,
    packed: bool,
) -> Option<Vec<Vec<f32>>> {
    let stride_of =
        |group: &[usize]| group.iter().map(|block| rows_of(&blocks[*block], packed)).sum::<usize>();
    // All the times come first, so that no key of a clip that is too large is computed.
    let mut room = MAX_CLIP_BYTES.saturating_sub(clips.bytes());
    let mut timelines = Vec::new();
    for group in groups {
        let lanes: Vec<&Lane<'_>> = group.iter().flat_map(|block| &blocks[*block]).collect();
        let key_bytes = stride_of(group) * size_of::<Row>();
        let times = key_times(&lanes, allowed, room / key_bytes)?;
        room -= times.len() * key_bytes;
        timelines.push(times);
    }
    let mut placed: Vec<Option<Block>> = vec![None; blocks.len()];
    for (group, times) in groups.iter().zip(&timelines) {
        let stride = stride_of(group);
        let timeline = clips.add_timeline(times);
        let mut first_row = clips.rows.len();
        clips.rows.resize(first_row + stride * times.len(), Row::default());
        for &block in group {
            let packed = packed && blocks[block][0].property == Property::Rotation;
            write_keys(&mut clips.rows[first_row..], stride, packed, &blocks[block], times);
            placed[block] =
                Some(Block { timeline, first_row: first_row as u32, key_stride: stride as u32, packed });
            first_row += rows_of(&blocks[block], packed);
        }
    }

    // A still block borrows its neighbour's timeline, so that it causes no seek.
    let mut timeline = placed
        .iter()
        .flatten()
        .next()
        .map(|block| block.timeline)
        .unwrap_or_else(|| clips.add_timeline(&[0.0]));
    for (lanes, placed) in blocks.iter().zip(placed) {
        let block = placed.unwrap_or_else(|| {
            let first_row = clips.rows.len();
            let rows = rows_of(lanes, false);
            clips.rows.resize(first_row + rows, Row::default());
            write_keys(&mut clips.rows[first_row..], rows, false, lanes, &[0.0]);
            Block { timeline, first_row: first_row as u32, key_stride: 0, packed: false }
        });
        timeline = block.timeline;
        clips.blocks.push(block);
    }
    (clips.bytes() <= MAX_CLIP_BYTES).then_some(timelines)
}

/// The raw key times, twice where a track jumps, and more between them where one bends. `None` if
/// that comes to more than `most`.
fn key_times(lanes: &[&Lane<'_>], allowed: f32, most: usize) -> Option<Vec<f32>> {
    let curves: Vec<_> = lanes.iter().filter_map(|lane| Some((lane.curve?, lane.lever))).collect();
    let raw = union(curves.iter().map(|(curve, _)| *curve));
    if raw.len() > most {
        return None;
    }
    // The other curves only add to the first one's cuts, so it alone may refuse, for a share of the work.
    if raw.len() * MOST_PIECES > most
        && let Some(first) = curves.iter().find(|(curve, _)| curve.bends())
    {
        subdivide(&raw, &[*first], allowed, most)?;
    }
    subdivide(&raw, &curves, allowed, most)
}

/// As [`key_times`], for curves with their levers.
fn subdivide(raw: &[f32], curves: &[(&Curve<'_>, f32)], allowed: f32, most: usize) -> Option<Vec<f32>> {
    let mut times = Vec::new();
    for (index, &time) in raw.iter().enumerate() {
        if time > 0.0 && curves.iter().any(|(curve, _)| curve.jumps_at(time)) {
            times.push(time);
        }
        times.push(time);
        let Some(&next) = raw.get(index + 1) else { break };
        let mut pieces = 1;
        for (curve, lever) in curves.iter().filter(|(curve, _)| curve.bends()) {
            while pieces < MOST_PIECES && strays(curve, time, next, pieces, allowed / lever) {
                pieces += pieces.div_ceil(4);
            }
        }
        for between in (1..pieces).map(|piece| cut(time, next, piece, pieces)) {
            // An interval a few floats wide cannot be cut as often as was asked.
            if between < next && times.last().is_some_and(|last| *last < between) {
                times.push(between);
            }
        }
        if times.len() > most {
            return None;
        }
    }
    (times.len() <= most).then_some(times)
}

fn cut(from: f32, to: f32, piece: usize, pieces: usize) -> f32 {
    if piece == pieces { to } else { from + (to - from) * (piece as f32 / pieces as f32) }
}

/// Whether normalised lerp gets farther than `allowed` from the curve when `from..to` is cut into even pieces.
fn strays(curve: &Curve<'_>, from: f32, to: f32, pieces: usize, allowed: f32) -> bool {
    let property = curve.property;
    // An arc at a constant rate is alike in every piece.
    (0..if curve.is_spline() { pieces } else { 1 }).any(|piece| {
        let start = cut(from, to, piece, pieces);
        let end = cut(from, to, piece + 1, pieces);
        let first = curve.at(start);
        let last = property.beside(first, curve.just_before(end));
        // Normalised lerp strays from an arc by less than this share of the cube of its chord.
        if !curve.is_spline() && 0.06 * first.distance(last).powi(3) <= allowed {
            return false;
        }
        PROBES.map(|u| start + (end - start) * u).into_iter().filter(|time| *time < end).any(|time| {
            let lerped = property.settle(first.lerp(last, (time - start) / (end - start)));
            property.distance(lerped, curve.at(time)) > allowed
        })
    })
}

/// The rows of one of a block's keys.
fn rows_of(lanes: &[Lane<'_>], packed: bool) -> usize {
    match (lanes[0].property, packed) {
        (Property::Rotation, true) => 2,
        (Property::Rotation, false) => 4,
        _ => 3,
    }
}

/// Writes a block's key for each of `times`, `stride` rows apart.
fn write_keys(rows: &mut [Row], stride: usize, packed: bool, lanes: &[Lane<'_>], times: &[f32]) {
    for index in 0..LANES {
        // Spare lanes repeat the first track, so that they hold unit rotations.
        let lane = lanes.get(index).unwrap_or(&lanes[0]);
        let mut previous = lane.start;
        for (key, &time) in times.iter().enumerate() {
            let jumps = times.get(key + 1) == Some(&time);
            let value = lane
                .curve
                .map_or(lane.start, |curve| if jumps { curve.just_before(time) } else { curve.at(time) });
            previous = lane.property.beside(previous, value);
            let values: &[f32] = if packed { &pack(previous) } else { &previous.to_array() };
            set_column(&mut rows[key * stride..][..rows_of(lanes, packed)], index, values);
        }
    }
}
