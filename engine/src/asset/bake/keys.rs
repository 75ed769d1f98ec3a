//! Resamples a clip onto shared timelines, and stores as little of it as keeps the error bound.

use glam::Vec4;

use super::check::MAX_CLIP_BYTES;
use super::fold::{Fold, Track};
use super::key_times::{key_times, union};
use super::measure::Gauge;
use super::reach::Reach;
use super::reduce::{Sampled, drop_keys};
use super::store::{Mark, RowKeys, add_moving_blocks, add_still_block, add_still_timeline};
use crate::asset::RawClip;
use crate::asset::curve::{Curve, Property};
use crate::character::clips::{Block, Clips, Storage};
use crate::character::{Baked, ClipInfo};
use crate::math::wide::{LANES, Row};
use crate::{Error, Result};

/// A clip whose shared timeline would hold more than this many times its raw keys gets a timeline
/// for each block instead.
const MOST_GROWTH: usize = 4;

/// In radians. Under any tolerance a rotation loses no more, so that no lerp or rounding nears zero.
const MOST_LOST_ANGLE: f32 = 0.1;

/// One way to bake a clip. Its shares of the error bound are for each track by itself.
#[derive(Clone, Copy)]
struct Attempt {
    /// The share by which a lerp between neighbouring keys may stray from the curve.
    lerp: f32,
    /// The share that dropping keys may add, and rounding likewise.
    loss: f32,
    /// Whether rotations are packed.
    packed: bool,
}

/// They are tried in turn until the whole skin keeps the bound. Past the third, packing would no longer
/// pay for its keys.
const ATTEMPTS: [Attempt; 8] = [
    Attempt { lerp: 0.7, loss: 0.4, packed: true },
    Attempt { lerp: 0.7, loss: 0.12, packed: true },
    Attempt { lerp: 0.35, loss: 0.12, packed: true },
    Attempt { lerp: 0.7, loss: 0.05, packed: false },
    Attempt { lerp: 0.35, loss: 0.05, packed: false },
    Attempt { lerp: 0.12, loss: 0.02, packed: false },
    Attempt { lerp: 0.03, loss: 0.005, packed: false },
    Attempt { lerp: 0.005, loss: 0.0, packed: false },
];

/// What one clip may lose.
#[derive(Clone, Copy)]
struct Budget {
    /// The error bound, as a distance at the skin.
    bound: f32,
    /// Up to this many keys the gauge looks at every one, and so finds where the tracks' losses add up.
    gauged_keys: usize,
    /// The most tracks on one chain of joints. Past that many keys, they share the loss.
    chain_tracks: usize,
}

/// One track in one clip.
struct Lane<'a> {
    property: Property,
    /// `None` where the track is still.
    curve: Option<&'a Curve<'a>>,
    start: Vec4,
    lever: f32,
    /// The lever for what dropping keys and rounding lose, which is never shorter.
    loss_lever: f32,
}

impl Lane<'_> {
    /// Its values at `times`. `loss` is a distance at the skin.
    fn sample(&self, times: &[f32], loss: f32) -> Sampled {
        let mut previous = self.start;
        let values = times.iter().enumerate().map(|(key, &time)| {
            let jumps = times.get(key + 1) == Some(&time);
            let on_curve = |curve: &Curve<'_>| if jumps { curve.just_before(time) } else { curve.at(time) };
            previous = self.property.beside(previous, self.curve.map_or(self.start, on_curve));
            previous
        });
        let most = if self.property == Property::Rotation { MOST_LOST_ANGLE } else { f32::MAX };
        let allowed = (loss / self.loss_lever.max(f32::MIN_POSITIVE)).min(most);
        Sampled { property: self.property, values: values.collect(), allowed }
    }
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
    // The joints past the raw ones carry three morph weights each, whose errors all add at a vertex.
    let raw_joints = baked.bones.len();
    let weights = 3 * (gauge.motion.posable.len() - raw_joints);
    let lane = |track: &Track| {
        let sharing = if track.joint < raw_joints { 1 } else { weights };
        let channel = gauge.motion.channel(track.joint, track.property);
        let curve = channel.curve(clip).filter(|curve| fold.moves(reach, track, curve));
        Lane {
            property: track.property,
            curve,
            start: channel.at(clip, 0.0),
            lever: reach.lever(track.joint, track.property),
            loss_lever: reach.loss_lever(track.joint, track.property) * sharing as f32,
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
    let groups =
        group(&blocks, MAX_CLIP_BYTES.saturating_sub(baked.clips.decoded_bytes())).ok_or_else(too_large)?;

    // Additive clips are measured on top of the first, which must leave them room.
    let is_base = clip == 0 && gauge.motion.any_additive;
    let gauged_keys = if is_base { 0 } else { gauge.intervals };
    let budget = Budget { bound, gauged_keys, chain_tracks: fold.chain_tracks() };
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
    for attempt in ATTEMPTS {
        mark.rewind(&mut baked.clips);
        let (times, keys) =
            append(&mut baked.clips, &blocks, &groups, attempt, budget).ok_or_else(too_large)?;
        info.keys = keys;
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

/// Appends one clip's blocks. Returns the times of each of its timelines before keys were dropped, and
/// the most keys that one has left. `None` past the limit.
fn append(
    clips: &mut Clips,
    blocks: &[Vec<Lane<'_>>],
    groups: &[Vec<usize>],
    attempt: Attempt,
    budget: Budget,
) -> Option<(Vec<Vec<f32>>, usize)> {
    // All the times come first, so that no key of a clip that is too large is computed.
    let mut room = MAX_CLIP_BYTES.saturating_sub(clips.decoded_bytes());
    let mut timelines = Vec::new();
    for group in groups {
        let lanes = group.iter().flat_map(|block| &blocks[*block]);
        let curves: Vec<_> = lanes.filter_map(|lane| Some((lane.curve?, lane.lever))).collect();
        let rows: usize = group.iter().map(|block| rows_of(&blocks[*block], attempt.packed)).sum();
        let key_bytes = rows * size_of::<Row>();
        let times = key_times(&curves, budget.bound * attempt.lerp, room / key_bytes)?;
        room -= times.len() * key_bytes;
        timelines.push(times);
    }
    let gauged = timelines.iter().map(Vec::len).sum::<usize>() <= budget.gauged_keys;
    let loss = budget.bound * attempt.loss / if gauged { 1.0 } else { budget.chain_tracks as f32 };
    let mut placed: Vec<Option<Block>> = vec![None; blocks.len()];
    let mut most_keys = 1;
    for (group, times) in groups.iter().zip(&timelines) {
        let lanes = group.iter().flat_map(|block| &blocks[*block]);
        let mut tracks: Vec<Sampled> = lanes.map(|lane| lane.sample(times, loss)).collect();
        let times = drop_keys(times, &mut tracks);
        most_keys = most_keys.max(times.len());
        let mut tracks = tracks.into_iter();
        let words = group.iter().map(|block| {
            let lanes = &blocks[*block];
            let packed = attempt.packed && lanes[0].property == Property::Rotation;
            let words = tracks.by_ref().take(lanes.len()).map(|track| track.words(packed));
            (if packed { Storage::Packed } else { Storage::Floats }, rows_of_words(words.collect()))
        });
        for (index, block) in group.iter().zip(add_moving_blocks(clips, &times, words.collect())) {
            placed[*index] = Some(block);
        }
    }

    // A still block borrows its neighbour's timeline, so that it causes no seek.
    let first = placed.iter().flatten().next();
    let mut timeline = first.map_or_else(|| add_still_timeline(clips), |block| block.timeline);
    for (lanes, placed) in blocks.iter().zip(placed) {
        let block = placed.unwrap_or_else(|| {
            let values = Vec::from_iter(lanes.iter().map(|lane| lane.start));
            add_still_block(clips, &values, rows_of(lanes, false), timeline)
        });
        timeline = block.timeline;
        clips.blocks.push(block);
    }
    (clips.decoded_bytes() <= MAX_CLIP_BYTES).then_some((timelines, most_keys))
}

/// The rows of one of a block's keys.
fn rows_of(lanes: &[Lane<'_>], packed: bool) -> usize {
    match (lanes[0].property, packed) {
        (Property::Rotation, true) => 2,
        (Property::Rotation, false) => 4,
        _ => 3,
    }
}

/// From the words of a block by track, row and key, to its rows.
fn rows_of_words(tracks: Vec<Vec<Vec<u32>>>) -> Vec<RowKeys> {
    let row = |(row, first): (usize, &Vec<u32>)| {
        // Spare lanes hold the first track's first key, which takes no bytes and is a unit rotation.
        let word = |lane: usize, key: usize| tracks.get(lane).map_or(first[0], |track| track[row][key]);
        (0..first.len()).map(|key| std::array::from_fn(|lane| word(lane, key))).collect()
    };
    tracks[0].iter().enumerate().map(row).collect()
}
