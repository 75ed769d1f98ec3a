//! Takes as clips.

use std::collections::{HashMap, HashSet};

use glam::Vec4;
use rayon::prelude::*;
use ufbx::{AnimCurve, AnimStack, Element, Mesh, Node, Scene, SceneRoot};

use super::sample_times::Timeline;
use super::{convert, shapes};
use crate::Result;
use crate::asset::bake::check::MAX_KEYS;
use crate::asset::curve::Property;
use crate::asset::import::limits::Budget;
use crate::asset::import::report::invalid;
use crate::asset::{RawClip, RawJoint, RawTrack, RawValues};

/// What is sampled of a node.
#[derive(Clone, Copy)]
enum Sampled {
    Transform,
    Weights,
}

/// Some tracks that are yet to be sampled.
struct Sampling {
    joint: usize,
    what: Sampled,
    /// In the file's time.
    times: Vec<f64>,
}

/// Returns a clip for every take, even one that moves nothing.
pub fn read(scene: &SceneRoot, joints: &[RawJoint], budget: &Budget) -> Result<Vec<RawClip>> {
    // All takes are planned before any is sampled, so that too many keys are refused at once.
    let mut keys_left = MAX_KEYS;
    let mut plans = Vec::new();
    for take in &scene.anim_stacks {
        budget.spend(scene.nodes.len() as u64, size_of::<usize>())?;
        plans.push(plan(scene, take, &mut keys_left)?);
    }
    let clips = plans.into_iter().enumerate().map(|(take, (begin, samplings))| RawClip {
        name: scene.anim_stacks[take].element.name.to_string(),
        start: begin as f32,
        tracks: samplings
            .par_iter()
            .flat_map_iter(|sampling| sample(scene, take, begin, sampling, &joints[sampling.joint]))
            .collect(),
        ..RawClip::default()
    });
    Ok(clips.collect())
}

/// The curves of one take. An element that the take sets to a constant is listed with none.
struct Curves<'a>(HashMap<u32, Vec<&'a AnimCurve>>);

impl<'a> Curves<'a> {
    fn of(take: &'a AnimStack) -> Self {
        let mut by_element = HashMap::<u32, Vec<_>>::new();
        for property in take.layers.into_iter().flat_map(|layer| &layer.anim_props) {
            let curves = property.anim_value.curves.iter().flatten().map(AsRef::as_ref);
            by_element.entry(property.element.element_id).or_default().extend(curves);
        }
        Self(by_element)
    }

    /// Those of some elements and of the elements that drive them, or `None` if the take leaves them all alone.
    fn on(&self, elements: impl Iterator<Item = &'a Element>) -> Option<Vec<&'a AnimCurve>> {
        let mut curves: Option<Vec<_>> = None;
        let mut seen = HashSet::new();
        let mut pending: Vec<&Element> = elements.collect();
        while let Some(element) = pending.pop() {
            if !seen.insert(element.element_id) {
                continue;
            }
            if let Some(own) = self.0.get(&element.element_id) {
                curves.get_or_insert_default().extend(own);
            }
            // A property may take its value from another element's.
            let links = element.connections_dst.iter();
            let links = links.filter(|link| !link.src_prop.is_empty() && !link.dst_prop.is_empty());
            pending.extend(links.map(|link| &*link.src));
        }
        curves
    }

    /// From the first key to the last.
    fn span(&self) -> (f64, f64) {
        let times = || self.0.values().flatten().flat_map(|curve| &curve.keyframes).map(|key| key.time);
        (times().reduce(f64::min).unwrap_or(0.0), times().reduce(f64::max).unwrap_or(0.0))
    }
}

/// The time at which a take begins, and what must be sampled of it.
fn plan(scene: &Scene, take: &AnimStack, keys_left: &mut usize) -> Result<(f64, Vec<Sampling>)> {
    let curves = Curves::of(take);
    let (begin, end) =
        if take.time_begin < take.time_end { (take.time_begin, take.time_end) } else { curves.span() };
    let timeline = Timeline::new(begin, end, scene.settings.frames_per_second);
    let layer_weights = curves.on(take.layers.into_iter().map(|layer| &layer.element)).unwrap_or_default();
    let mut samplings = Vec::new();
    for (joint, node) in scene.nodes.into_iter().enumerate() {
        let mesh = node.mesh.as_deref();
        let channels = mesh.into_iter().flat_map(shapes::channels).map(|channel| &channel.element);
        for (what, own, keys_a_time) in [
            (Sampled::Transform, curves.on(transform_sources(node)), Property::ALL.len()),
            (Sampled::Weights, curves.on(channels), mesh.map_or(0, shapes::count).div_ceil(3)),
        ] {
            let Some(mut own) = own.filter(|_| keys_a_time > 0) else { continue };
            own.extend(&layer_weights);
            let times = timeline.times(&own, *keys_left / keys_a_time).ok_or_else(|| {
                invalid(format_args!("its takes need more keys than the limit of {MAX_KEYS}"))
            })?;
            *keys_left -= times.len() * keys_a_time;
            samplings.push(Sampling { joint, what, times });
        }
    }
    Ok((timeline.begin, samplings))
}

/// The elements that a node's transform depends on. Where children do not inherit scale in the usual way,
/// ufbx moves it to a helper, and multiplies it into their translations and into the helpers below.
fn transform_sources(node: &Node) -> impl Iterator<Item = &Element> {
    let ancestors =
        std::iter::successors(node.parent.as_deref(), |parent| parent.inherit_scale_node.as_deref());
    let helpers = ancestors.map_while(|ancestor| ancestor.scale_helper.as_deref());
    [node].into_iter().chain(helpers).map(|node| &node.element)
}

fn sample(scene: &Scene, take: usize, begin: f64, sampling: &Sampling, joint: &RawJoint) -> Vec<RawTrack> {
    let take = &scene.anim_stacks[take];
    let node = &scene.nodes[sampling.joint];
    let track = |keys: &[usize], values| {
        let times = keys.iter().map(|key| (sampling.times[*key] - begin) as f32);
        RawTrack::new(sampling.joint, times.collect(), values)
    };
    match (sampling.what, &node.mesh) {
        (Sampled::Weights, Some(mesh)) => {
            let weights = sample_weights(take, mesh, &sampling.times);
            let rows: Vec<&[f32]> = weights.chunks(joint.weights.len()).collect();
            let keys = needed_keys(&rows, &&*joint.weights);
            let values = keys.iter().flat_map(|key| rows[*key]).copied().collect();
            Vec::from_iter((!keys.is_empty()).then(|| track(&keys, RawValues::Weights(values))))
        }
        _ => {
            let transforms = sample_transforms(take, node, &sampling.times);
            let tracks = Property::ALL.into_iter().filter_map(|property| {
                let values: Vec<Vec4> =
                    transforms.iter().map(|transform| transform[property as usize]).collect();
                let keys = needed_keys(&values, &property.rest(joint));
                (!keys.is_empty()).then(|| track(&keys, property.values(keys.iter().map(|key| values[*key]))))
            });
            tracks.collect()
        }
    }
}

/// For each time, the values in the order of [`Property::ALL`].
fn sample_transforms(take: &AnimStack, node: &Node, times: &[f64]) -> Vec<[Vec4; 3]> {
    let at = |time: &f64| {
        let transform = ufbx::evaluate_transform(&take.anim, node, *time);
        let rotation = Property::Rotation.settle(convert::rotation(transform.rotation).into());
        [
            convert::vector(transform.translation).extend(0.0),
            rotation,
            convert::vector(transform.scale).extend(0.0),
        ]
    };
    times.iter().map(at).collect()
}

fn sample_weights(take: &AnimStack, mesh: &Mesh, times: &[f64]) -> Vec<f32> {
    let mut weights = Vec::new();
    for &time in times {
        shapes::push_weights(
            mesh,
            |channel| ufbx::evaluate_blend_weight(&take.anim, channel, time),
            &mut weights,
        );
    }
    weights
}

/// The indices of all values but those inside a run of equal ones. There are none if all are at rest.
fn needed_keys<T: PartialEq>(values: &[T], rest: &T) -> Vec<usize> {
    if values.iter().all(|value| value == rest) {
        return Vec::new();
    }
    let is_inside_run =
        |key: usize| key > 0 && values[key - 1] == values[key] && values.get(key + 1) == Some(&values[key]);
    (0..values.len()).filter(|key| !is_inside_run(*key)).collect()
}
