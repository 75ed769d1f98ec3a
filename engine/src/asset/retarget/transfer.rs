//! Plays one clip through a plan, and writes down the character's tracks.

use glam::{Affine3A, Quat, Vec3};

use super::bone::Bone;
use super::contacts::{self, Fix, Footing, Stance};
use super::plan::Plan;
use super::posing::Poser;
use super::rig::{Rig, saved_rotation, split};
use crate::asset::curve::Property;
use crate::asset::sampling::{ClipSampler, Moment, moments, settle};
use crate::asset::{RawClip, RawTrack, RawValues};
use crate::base::error::ensure;
use crate::{Result, RootKey};

/// Two rigs' joints do not move alike between keys, so sparse keys are filled in up to this rate.
const KEYS_A_SECOND: f32 = 30.0;
const MOST_BETWEEN_KEYS: f32 = 256.0;

/// Of key times multiplied by joints.
const MOST_KEYS: usize = 24 << 20;

/// A joint whose bind pose is this near to the file's own pose needs no track.
const SAME_POSE: f32 = 1e-4;

pub(super) struct Transfer<'a> {
    character: &'a Rig<'a>,
    motion: &'a Rig<'a>,
    plan: &'a Plan,
    poser: Poser<'a>,
    own_footing: Footing<'a>,
    source_footing: Footing<'a>,
    /// From the motion's lengths to the character's. It is the ratio of their legs.
    scale: f32,
    in_place: bool,
    contacts: bool,
}

/// The keys of one joint.
struct Keys {
    joint: usize,
    rotations: Vec<Quat>,
    /// `None` if it keeps its place on its parent.
    translations: Option<Vec<Vec3>>,
}

impl<'a> Transfer<'a> {
    pub fn new(
        character: &'a Rig<'a>,
        motion: &'a Rig<'a>,
        plan: &'a Plan,
        in_place: bool,
        contacts: bool,
    ) -> Self {
        let own_footing = Footing::new(character);
        let source_footing = Footing::new(motion);
        let scale =
            Some(own_footing.leg_length / source_footing.leg_length).filter(|scale| scale.is_normal());
        let poser = Poser::new(character, motion, plan);
        Self {
            character,
            motion,
            plan,
            poser,
            own_footing,
            source_footing,
            scale: scale.unwrap_or(1.0),
            in_place,
            contacts,
        }
    }

    pub fn clip(&self, clip: &RawClip) -> Result<RawClip> {
        let Self { character, motion, plan, .. } = *self;
        let sampler = ClipSampler::new(motion.raw, clip)?;
        let most = MOST_KEYS / character.rest.len().max(motion.rest.len());
        let moments: Vec<Moment> =
            key_moments(&sampler, motion.rest.len(), clip.duration()).take(most + 1).collect();
        ensure!(
            moments.len() <= most,
            "the clip {:?} needs more than {most} keys a joint, the limit for these skeletons",
            clip.name
        );
        let times = Vec::from_iter(moments.iter().map(|moment| moment.time));
        // All poses of a long clip could take a gigabyte, so each pass samples them again.
        let source = |key: usize| motion.hierarchy.models(|joint| sampler.local(joint, moments[key]));

        let stances = self.source_footing.measure((0..times.len()).map(source));
        let path = self.path(&stances);
        let pose = |key: usize, pelvis: Vec3, fix: &Fix| {
            self.poser.pose(&source(key), pelvis + plan.up * fix.lift, &fix.corrections)
        };
        let detect = || contacts::detect(&self.source_footing, &times, &stances, plan.space, self.scale);
        let fixes = match self.contacts.then(detect).flatten() {
            Some(found) => contacts::keep(&self.own_footing, &found, |key, fix| pose(key, path[key], fix)),
            None => vec![Fix::default(); times.len()],
        };
        let home = character.pelvis(&character.rest);
        let mut keys = self.keyed_joints();
        for (key, fix) in fixes.iter().enumerate() {
            let pelvis = if self.in_place {
                home + (path[key] - home).project_onto_normalized(plan.up)
            } else {
                path[key]
            };
            let pose = pose(key, pelvis, fix);
            keys.iter_mut().for_each(|keys| keys.push(character, &pose));
        }

        let mut tracks = self.bind_pose_tracks(&keys);
        for Keys { joint, rotations, translations } in keys {
            tracks.push(RawTrack::new(joint, times.clone(), RawValues::Rotation(rotations)));
            tracks.extend(
                translations
                    .map(|values| RawTrack::new(joint, times.clone(), RawValues::Translation(values))),
            );
        }
        let root = clip
            .root
            .iter()
            .map(|key| RootKey::new(key.time, plan.space * key.position * self.scale, key.yaw));
        Ok(RawClip {
            name: clip.name.clone(),
            start: clip.start,
            tracks,
            additive: false,
            events: clip.events.clone(),
            root: root.collect(),
        })
    }

    /// Where the character's pelvis is in each pose, before its feet are planted.
    fn path(&self, stances: &[Stance]) -> Vec<Vec3> {
        let Self { character, motion, plan, .. } = *self;
        let start = if motion.is_modelled() { motion.pelvis(&motion.rest) } else { stances[0].pelvis };
        let ground = self.source_footing.standing_level(stances, |stance| stance.lower_ankle);
        let home = character.pelvis(&character.rest).reject_from_normalized(plan.up)
            + plan.up * self.own_footing.at_rest.lower_ankle;
        let place = |&Stance { pelvis, .. }: &Stance| {
            let away = (plan.space * (pelvis - start)).reject_from_normalized(plan.up);
            home + (away + plan.up * (pelvis.dot(self.source_footing.up) - ground)) * self.scale
        };
        stances.iter().map(place).collect()
    }

    fn keyed_joints(&self) -> Vec<Keys> {
        let hips = self.character.bones[&Bone::Hips];
        let parents = &self.character.hierarchy.parents;
        let legs = if self.contacts { &self.own_footing.legs[..] } else { &[] };
        let keys = |joint: usize| {
            let slides = legs.iter().any(|leg| leg.thigh == joint && leg.shin.is_none());
            let bends = legs
                .iter()
                .any(|leg| [Some(leg.thigh), leg.shin, Some(leg.last), leg.toe].contains(&Some(joint)));
            let is_carried = joint == hips || slides || self.plan.leaders.parents[joint] != parents[joint];
            let keys = Keys { joint, rotations: Vec::new(), translations: is_carried.then(Vec::new) };
            (is_carried || bends || self.plan.drives[joint].is_some()).then_some(keys)
        };
        (0..parents.len()).filter_map(keys).collect()
    }

    /// One key for whatever `keys` do not move, and the file did not save in the bind pose.
    fn bind_pose_tracks(&self, keys: &[Keys]) -> Vec<RawTrack> {
        let rig = self.character;
        let mut tracks = Vec::new();
        for (joint, raw) in rig.raw.joints.iter().enumerate() {
            let keyed = keys.binary_search_by_key(&joint, |keys| keys.joint).ok().map(|index| &keys[index]);
            let (rotation, translation) = split(raw, rig.scales[joint], local(rig, &rig.rest, joint));
            let saved = saved_rotation(raw);
            if keyed.is_none()
                && !rotation.abs_diff_eq(saved, SAME_POSE)
                && !rotation.abs_diff_eq(-saved, SAME_POSE)
            {
                tracks.push(RawTrack::new(joint, vec![0.0], RawValues::Rotation(vec![rotation])));
            }
            let parent = raw.parent.map_or(Affine3A::IDENTITY, |parent| rig.rest[parent]);
            let moved = parent.transform_vector3(translation - raw.translation).length();
            if keyed.is_none_or(|keys| keys.translations.is_none())
                && moved > SAME_POSE * self.own_footing.leg_length
            {
                tracks.push(RawTrack::new(joint, vec![0.0], RawValues::Translation(vec![translation])));
            }
            if rig.scales[joint] != raw.scale {
                tracks.push(RawTrack::new(joint, vec![0.0], RawValues::Scale(vec![rig.scales[joint]])));
            }
        }
        tracks
    }
}

impl Keys {
    fn push(&mut self, rig: &Rig<'_>, pose: &[Affine3A]) {
        let (rotation, translation) =
            split(&rig.raw.joints[self.joint], rig.scales[self.joint], local(rig, pose, self.joint));
        let flipped = self.rotations.last().is_some_and(|last| last.dot(rotation) < 0.0);
        self.rotations.push(if flipped { -rotation } else { rotation });
        if let Some(translations) = &mut self.translations {
            translations.push(translation);
        }
    }
}

/// A joint's transform to its parent in a pose.
fn local(rig: &Rig<'_>, pose: &[Affine3A], joint: usize) -> Affine3A {
    rig.hierarchy.parents[joint].map_or(Affine3A::IDENTITY, |parent| pose[parent].inverse()) * pose[joint]
}

/// Those of all keys, and more where they are sparse. Not empty.
fn key_moments(sampler: &ClipSampler<'_>, joints: usize, duration: f32) -> impl Iterator<Item = Moment> {
    let curves = (0..joints).flat_map(|joint| Property::ALL.map(|property| sampler.curve(joint, property)));
    let mut keys = moments(curves.flatten());
    keys.push(duration.max(0.0).into());
    settle(&mut keys);
    let mut before = 0.0;
    keys.into_iter().flat_map(move |key| {
        let from = std::mem::replace(&mut before, key.time);
        let pieces = ((key.time - from) * KEYS_A_SECOND - 0.01).ceil().min(MOST_BETWEEN_KEYS);
        (1..pieces as u16)
            .map(move |piece| Moment::from(from + (key.time - from) * (f32::from(piece) / pieces)))
            .chain([key])
    })
}
