//! Keeps the joints that move, gives their tracks lanes, and multiplies the rest into constants.

use std::cmp::Reverse;

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::check::MAX_DRIVEN_JOINTS;
use super::geometry::Geometry;
use super::hierarchy::Hierarchy;
use super::motion::JointTracks;
use super::reach::Reach;
use crate::asset::curve::{Curve, Property};
use crate::asset::{RawJoint, RawMask};
use crate::base::error::ensure;
use crate::character::bone::Bone;
use crate::character::clips::Clips;
use crate::character::rig::{Binding, Joint, Source};
use crate::math::wide::{LANES, Row};
use crate::{JointId, Result};

/// A track is still if it moves the skin by less than this share of the error bound. Exporters
/// leave rounding noise in tracks that are meant to be constant.
const STILL: f32 = 1.0 / 64.0;

/// A property of a raw joint that has a lane.
#[derive(Clone, Copy, Debug)]
pub(super) struct Track {
    pub joint: usize,
    pub property: Property,
    last_level: usize,
}

pub(super) struct Fold {
    pub joints: Vec<Joint>,
    /// For each of `joints`, its raw index and the coarsest level that animates it.
    pub origins: Vec<(usize, usize)>,
    /// In the order of their lanes.
    pub rotations: Vec<Track>,
    pub vectors: Vec<Track>,
    /// For each raw joint, the nearest driven one at or above it.
    pub anchors: Vec<u32>,
    /// For each raw joint that is not driven, its transform to its anchor.
    offsets: Vec<Option<Affine3A>>,
    /// For each raw joint, whether it is [skinless](Bone::skinless).
    skinless: Vec<bool>,
    /// For each of the geometry's matrices.
    pub bindings: Vec<Binding>,
    /// The distance at the skin below which a track is still.
    still: f32,
}

impl Fold {
    pub fn new(
        hierarchy: &Hierarchy,
        motion: &JointTracks<'_>,
        geometry: &Geometry,
        reach: &Reach,
        last_levels: &[usize],
        bound: f32,
    ) -> Result<Self> {
        let still = bound * STILL;
        let changes = |joint, property| {
            motion.channel(joint, property).deviation * reach.lever(joint, property) > still
        };
        let varies = |joint: usize, property| reach.matters(joint) && changes(joint, property);
        let driven = hierarchy.order.iter().filter(|joint| {
            motion.posable[**joint] || Property::ALL.iter().any(|property| varies(**joint, *property))
        });
        let mut origins: Vec<(usize, usize)> = driven.map(|&joint| (joint, last_levels[joint])).collect();
        ensure!(
            origins.len() <= MAX_DRIVEN_JOINTS,
            "{} animated joints are more than the limit of {MAX_DRIVEN_JOINTS}",
            origins.len()
        );
        // No joint outlasts its parent and the sort is stable, so parents still come first.
        origins.sort_by_key(|(_, last_level)| Reverse(*last_level));

        let count = hierarchy.parents.len();
        let mut fold = Self {
            joints: Vec::new(),
            origins,
            rotations: Vec::new(),
            vectors: Vec::new(),
            anchors: vec![0; count],
            offsets: Vec::new(),
            skinless: vec![false; count],
            bindings: Vec::new(),
            still,
        };
        let tracks = fold.origins.iter().flat_map(|&(joint, last_level)| {
            Property::ALL.map(|property| Track { joint, property, last_level })
        });
        let mut tracks: Vec<Track> = tracks.filter(|track| varies(track.joint, track.property)).collect();
        // Tracks that are still in the same clips share blocks, which then store a single key.
        tracks.sort_by_cached_key(|track| {
            let curves = motion.channel(track.joint, track.property).curves.iter();
            let moving: Vec<usize> =
                curves.filter(|(_, curve)| fold.moves(reach, track, curve)).map(|(clip, _)| *clip).collect();
            (Reverse(track.last_level), Reverse(moving.len()), moving)
        });
        (fold.rotations, fold.vectors) =
            tracks.into_iter().partition(|track| track.property == Property::Rotation);

        for (anchor, (joint, _)) in (1..).zip(&fold.origins) {
            fold.anchors[*joint] = anchor;
        }
        let mut offsets: Vec<Option<Affine3A>> = vec![None; count];
        for &joint in &hierarchy.order {
            if fold.anchors[joint] == 0 {
                let parent = hierarchy.parents[joint];
                fold.anchors[joint] = parent.map_or(0, |parent| fold.anchors[parent]);
                fold.skinless[joint] = parent.is_some_and(|parent| fold.skinless[parent])
                    || Property::ALL.iter().any(|property| changes(joint, *property));
                let above = parent.and_then(|parent| offsets[parent]).unwrap_or_default();
                offsets[joint] =
                    Some(if fold.skinless[joint] { above } else { above * motion.mean_local(joint) });
            }
        }
        fold.joints = fold.driven_joints(hierarchy, motion, &offsets);
        fold.bindings = Vec::from_iter(geometry.matrices.iter().map(|matrix| Binding {
            anchor: fold.anchors[matrix.joint],
            transform: (offsets[matrix.joint].unwrap_or_default() * matrix.inverse_bind).into(),
        }));
        fold.offsets = offsets;
        Ok(fold)
    }

    fn driven_joints(
        &self,
        hierarchy: &Hierarchy,
        motion: &JointTracks<'_>,
        offsets: &[Option<Affine3A>],
    ) -> Vec<Joint> {
        let mut lanes = vec![[None; 3]; offsets.len()];
        for (track, lane) in self.rotations.iter().zip(0..).chain(self.vectors.iter().zip(0..)) {
            lanes[track.joint][track.property as usize] = Some(lane);
        }
        fn source<T>(lane: Option<u32>, mean: Vec4, convert: fn(Vec4) -> T) -> Source<T> {
            lane.map_or(Source::Fixed(convert(mean)), Source::Track)
        }
        let driven = |&(joint, _): &(usize, usize)| {
            let parent = hierarchy.parents[joint];
            let [translation, rotation, scale] = lanes[joint];
            let means = Property::ALL.map(|property| motion.channel(joint, property).mean);
            let offset =
                parent.and_then(|parent| offsets[parent]).filter(|offset| *offset != Affine3A::IDENTITY);
            let scale = source::<Vec3>(scale, means[2], Vec4::truncate);
            Joint {
                parent: parent.map_or(0, |parent| self.anchors[parent]),
                offset: offset.map(Into::into),
                translation: source::<Vec3>(translation, means[0], Vec4::truncate),
                rotation: source(rotation, means[1], Quat::from_vec4),
                scale,
                is_rigid: offset.is_none() && scale == Source::Fixed(Vec3::ONE),
            }
        };
        self.origins.iter().map(driven).collect()
    }

    /// Whether a track changes within the clip that `curve` is from.
    pub fn moves(&self, reach: &Reach, track: &Track, curve: &Curve<'_>) -> bool {
        let first = curve.at(0.0);
        let lever = reach.lever(track.joint, track.property);
        curve.outline().any(|value| track.property.distance(first, value) * lever > self.still)
    }

    /// The most tracks on one chain of joints, and at least one.
    pub fn chain_tracks(&self) -> usize {
        let mut chains = vec![0];
        for Joint { parent, translation, rotation, scale, .. } in &self.joints {
            let tracks = [translation.is_track(), rotation.is_track(), scale.is_track()];
            chains.push(chains[*parent as usize] + tracks.map(usize::from).iter().sum::<usize>());
        }
        chains.into_iter().fold(1, usize::max)
    }

    /// The leading joints, rotation tracks and vector tracks that a level uses.
    pub fn counts(&self, level: usize) -> (usize, usize, usize) {
        let tracks = |tracks: &[Track]| tracks.partition_point(|track| track.last_level >= level);
        (
            self.origins.partition_point(|(_, last_level)| *last_level >= level),
            tracks(&self.rotations),
            tracks(&self.vectors),
        )
    }

    /// What became of each raw joint.
    pub fn bones(&self, joints: &[RawJoint], mean_pose: &[Affine3A]) -> Vec<Bone> {
        let mut skinless = (0..).map(JointId);
        let bone = |(index, joint): (usize, &RawJoint)| Bone {
            name: joint.name.clone(),
            parent: joint.parent.map(|parent| JointId(parent as u32)),
            anchor: self.anchors[index],
            offset: self.offsets[index],
            skinless: if self.skinless[index] { skinless.next() } else { None },
            rest: Quat::from_vec4(Property::Rotation.rest(joint)),
            usual: mean_pose[index],
        };
        joints.iter().enumerate().map(bone).collect()
    }

    /// This track layout with its masks, and no clip in it yet. `owner` gives the raw joint whose
    /// weight a joint takes.
    pub fn empty_clips(&self, masks: &[RawMask], owner: impl Fn(usize) -> usize) -> Clips {
        let blocks = || self.rotations.chunks(LANES).chain(self.vectors.chunks(LANES));
        let mut rows: Vec<Row> = blocks().map(|_| Row([1.0; LANES])).collect();
        for mask in masks {
            let weight = |track: &Track| mask.weights.get(owner(track.joint)).copied();
            rows.extend(blocks().map(|tracks| {
                Row(std::array::from_fn(|lane| tracks.get(lane).and_then(weight).unwrap_or(0.0)))
            }));
        }
        Clips {
            rotation_blocks: self.rotations.len().div_ceil(LANES),
            vector_blocks: self.vectors.len().div_ceil(LANES),
            masks: rows,
            ..Default::default()
        }
    }
}
