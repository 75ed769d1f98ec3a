//! Frustum culling and the choice of level, on the CPU.

use fearless_simd::{f32x8, i32x8, prelude::*, u32x8};
use fearless_simd_macros::simd;
use glam::{Quat, Vec3, Vec4};
use rayon::prelude::*;

use super::rules::CullRules;
use crate::agents::Instance;
use crate::base::path::Cpu;
use crate::math::affine::{WideAffine, dot};
use crate::math::transpose::transpose;
use crate::math::wide::LANES;
use crate::profile::zone;

/// Agents in one rayon task.
const BATCH: usize = 8192;

/// A distance bin, a level and two flags, as in `cull/data.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Visibility(pub u32);

impl Visibility {
    /// 64 for each doubling of the distance, from a quarter of a unit on: the top bits of its square.
    pub const BINS: u32 = 1024;
    pub const FIRST_BIN: u32 = 0.0625_f32.to_bits() >> Self::BIN_SHIFT;
    const BIN_SHIFT: u32 = 18;
    /// The two levels past those of the meshes.
    pub const FAR: u32 = 6;
    pub const IMPOSTOR: u32 = 7;
    pub const SEEN: u32 = 0x2000;
    pub const CASTS: u32 = 0x4000;

    pub fn bin(self) -> usize {
        (self.0 % Self::BINS) as usize
    }

    pub fn level(self) -> usize {
        (self.0 / Self::BINS % 8) as usize
    }

    pub fn seen(self) -> bool {
        self.0 & Self::SEEN != 0
    }

    pub fn casts(self) -> bool {
        self.0 & Self::CASTS != 0
    }

    /// Whether the agent is to be drawn as a mesh, for the camera or the sun.
    pub fn wants_slot(self) -> bool {
        self.0 >= Self::SEEN && self.level() < Self::FAR as usize
    }
}

pub(crate) fn classify(cpu: Cpu, rules: &CullRules, agents: &[Instance], visibilities: &mut [Visibility]) {
    zone!(Cull, "cull");
    agents.par_chunks(BATCH).zip(visibilities.par_chunks_mut(BATCH)).for_each(|(agents, visibilities)| {
        zone!("cull batch");
        match cpu {
            Cpu::Scalar => {
                agents.iter().zip(visibilities).for_each(|(agent, visibility)| *visibility = classify_one(rules, agent))
            }
            Cpu::Simd(set) => {
                fearless_simd::dispatch!(set.level(), simd => classify_wide(simd, rules, agents, visibilities))
            }
        }
    });
}

fn classify_one(rules: &CullRules, agent: &Instance) -> Visibility {
    let rotation = Quat::from_vec4(Vec4::from(agent.rotation.map(f32::from)).normalize_or(Vec4::W));
    let center = Vec3::from(agent.position) + rotation * rules.center * agent.scale;
    let radius = rules.radius * agent.scale;
    // The shadow lies between the agent's sphere and this one, where the sphere's top meets the floor.
    let shadow = center + rules.shadow_fall * (center.y + radius - rules.floor).max(0.0);
    let away = center.distance(rules.eye);

    let inside = |plane: &Vec4, point: Vec3| plane.dot(point.extend(1.0)) >= -radius;
    let seen = agent.scale > 0.0 && rules.planes.iter().all(|plane| inside(plane, center));
    let casts = agent.scale > 0.0
        && rules.shadow_distance >= 0.0
        && away <= rules.shadow_distance + radius + shadow.distance(center)
        && rules.planes.iter().all(|plane| inside(plane, center) || inside(plane, shadow));

    let past = |distance: f32| if rules.perspective > 0.0 { away } else { 1.0 } >= distance * agent.scale;
    let level = if past(rules.far_distance) {
        Visibility::FAR
    } else if past(rules.impostor_distance) {
        Visibility::IMPOSTOR
    } else {
        rules.levels[1..rules.level_count as usize].iter().filter(|level| past(level.distance)).count() as u32
    };
    let bin = (center.distance_squared(rules.eye).to_bits() >> Visibility::BIN_SHIFT)
        .saturating_sub(Visibility::FIRST_BIN)
        .min(Visibility::BINS - 1);
    Visibility(
        bin + level * Visibility::BINS
            + u32::from(seen) * Visibility::SEEN
            + u32::from(casts) * Visibility::CASTS,
    )
}

#[simd]
fn classify_wide<S: Simd>(simd: S, rules: &CullRules, agents: &[Instance], visibilities: &mut [Visibility]) {
    let (whole, rest) = agents.as_chunks::<LANES>();
    let (whole_verdicts, rest_verdicts) =
        bytemuck::cast_slice_mut::<_, u32>(visibilities).as_chunks_mut::<LANES>();
    for (agents, visibilities) in whole.iter().zip(whole_verdicts) {
        classify_lanes(simd, rules, agents).store_array(visibilities);
    }
    let mut padded = [Instance::default(); LANES];
    padded[..rest.len()].copy_from_slice(rest);
    rest_verdicts.copy_from_slice(&classify_lanes(simd, rules, &padded).to_array()[..rest.len()]);
}

#[inline(always)]
fn classify_lanes<S: Simd>(simd: S, rules: &CullRules, agents: &[Instance; LANES]) -> u32x8<S> {
    // An instance is eight words, so one transposition puts an agent in each lane.
    let [x, y, z, scale, xy, zw, _, _] = transpose(simd, bytemuck::cast_ref(agents));
    let [qx, qy] = halves(xy);
    let [qz, qw] = halves(zw);
    let placed = WideAffine::<S>::from_rotation_translation(simd, [qx, qy, qz, qw], [x, y, z]);
    let center = placed.point([scale * rules.center.x, scale * rules.center.y, scale * rules.center.z]);
    let radius = scale * rules.radius;
    let fall = (center[1] + radius - rules.floor).max(0.0);
    let to_eye = [center[0] - rules.eye.x, center[1] - rules.eye.y, center[2] - rules.eye.z];
    let squared = dot(to_eye, to_eye);
    let away = squared.sqrt();

    let mut seen = scale.simd_gt(0.0);
    let reach = if rules.shadow_distance >= 0.0 { rules.shadow_distance } else { f32::NEG_INFINITY };
    let mut casts = seen & away.simd_le(fall.mul_add(rules.shadow_fall.length(), radius + reach));
    for plane in &rules.planes {
        let depth = center[0]
            .mul_add(plane.x, center[1].mul_add(plane.y, center[2].mul_add(plane.z, radius + plane.w)));
        seen &= depth.simd_ge(0.0);
        casts &= fall.mul_add(plane.truncate().dot(rules.shadow_fall).max(0.0), depth).simd_ge(0.0);
    }

    let shrink = if rules.perspective > 0.0 { away } else { f32x8::splat(simd, 1.0) };
    let zero = u32x8::splat(simd, 0);
    let mut level = zero;
    for rule in &rules.levels[1..rules.level_count as usize] {
        level = shrink.simd_ge(scale * rule.distance).select(level + Visibility::BINS, level);
    }
    level = shrink
        .simd_ge(scale * rules.impostor_distance)
        .select(zero + Visibility::IMPOSTOR * Visibility::BINS, level);
    level =
        shrink.simd_ge(scale * rules.far_distance).select(zero + Visibility::FAR * Visibility::BINS, level);
    let bin = ((squared.to_bits() >> Visibility::BIN_SHIFT).max(Visibility::FIRST_BIN)
        - Visibility::FIRST_BIN)
        .min(Visibility::BINS - 1);
    bin + level + seen.select(zero + Visibility::SEEN, zero) + casts.select(zero + Visibility::CASTS, zero)
}

/// The two signed 16-bit numbers in each lane's bits, the low one first.
#[inline(always)]
fn halves<S: Simd>(packed: f32x8<S>) -> [f32x8<S>; 2] {
    let bits: i32x8<S> = packed.bitcast();
    [((bits << 16) >> 16).to_float(), (bits >> 16).to_float()]
}
