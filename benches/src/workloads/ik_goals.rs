//! Goals for any character: two limbs and a look for each agent.

use std::sync::{Mutex, PoisonError};

use throng::glam::Vec3;
use throng::hecs::World;
use throng::internal::{Goals, LimbGauge, Palettes, PoseGauge};
use throng::kinematics::{Ik, Limb, LookAt};
use throng::{Agent, Character, Error, JointId, Result, Simulation, random};

use super::pose_input::Crowd;
use crate::statistics;
use crate::workload::worse;

/// What a goal takes on its way to a kernel: its target, its weight, and its pole or axis.
pub(super) const GOAL_BYTES: usize = 7 * size_of::<f32>();

/// What every agent solves.
pub(super) struct Solved {
    limbs: [Reaching; 2],
    /// The limbs and the look.
    pub goals: usize,
}

/// A limb, and the cube in which its targets lie.
#[derive(Clone, Copy)]
struct Reaching {
    /// The root, the middle and the tip.
    joints: [JointId; 3],
    centre: Vec3,
    side: f32,
    key: u32,
    nth: u32,
}

impl Reaching {
    fn target(&self, agent: usize) -> Vec3 {
        self.centre + draw(self.key, agent, self.nth) * self.side * 0.4
    }
}

/// An agent's `nth` random point in the unit cube around zero.
fn draw(key: u32, agent: usize, nth: u32) -> Vec3 {
    let first = (agent as u32).wrapping_mul(9).wrapping_add(3 * nth);
    Vec3::from([0, 1, 2].map(|axis| random::unit(key, first.wrapping_add(axis)))) - 0.5
}

impl Solved {
    /// How far the tips miss their targets, and how far the skin is from the scalar path's, over the extent.
    ///
    /// In the few agents whose limb is nearly straight or bent against its pole, rounding swings the limb's middle
    /// about the line between its ends. So within the limbs the error of nine agents in ten counts, and of the rest
    /// its square, which still shows a knee that bends the wrong way.
    pub fn error(&self, crowd: &Crowd, palettes: &Palettes) -> Result<f64> {
        let character = &crowd.character;
        let extent = crowd.extent();
        let whole = PoseGauge::new(character);
        let mut ends = whole.clone();
        let mut gauges = Vec::new();
        for limb in &self.limbs {
            ends.hold_only_ends_of(character, limb.joints)?;
            gauges.push(LimbGauge::new(character, limb.joints)?);
        }
        // The second limb is solved last, and takes the first off its target if that hangs from it.
        let [first, second] = self.limbs.map(|limb| limb.joints[0]);
        let is_carried =
            std::iter::successors(Some(first), |joint| character.parent(*joint)).any(|joint| joint == second);
        let all_apart = Mutex::new(Vec::new());
        let worst = crowd.error_by(palettes, |agent, expected, found| {
            let apart = f64::from(whole.distance(expected, found));
            all_apart.lock().unwrap_or_else(PoisonError::into_inner).push(apart);
            let limbs = gauges.iter().zip(&self.limbs).skip(usize::from(is_carried));
            let misses =
                limbs.filter_map(|(gauge, limb)| Some(gauge.as_ref()?.miss(found, limb.target(agent))));
            misses.chain([ends.distance(expected, found)]).map(f64::from).fold(apart * apart / extent, worse)
        })?;
        let all_apart = statistics::sorted(all_apart.into_inner().unwrap_or_else(PoisonError::into_inner));
        let usual = all_apart.get(all_apart.len().saturating_sub(1) * 9 / 10).copied().unwrap_or(0.0);
        Ok(worse(worst, usual / extent))
    }
}

/// The two longest pairs of bones that share no joint, which for a person are the legs, reach for places
/// of each agent's own. The highest joint looks at another.
pub(super) fn scatter(character: &Character, agents: usize, seed: u64) -> Result<(Goals, Solved)> {
    let mut world = World::new();
    let mut simulation = Simulation::default();
    let entity = world.spawn((Agent::new(simulation.add_character(character.clone())),));
    let joints = simulation.joints(&world, entity)?;
    let at = |joint: JointId| Vec3::from(joints[joint.index()].translation);

    let lines = character.joints().filter_map(|(tip, _)| {
        let middle = character.parent(tip)?;
        Some([character.parent(middle)?, middle, tip])
    });
    let bones =
        |[root, middle, tip]: [JointId; 3]| [at(root).distance(at(middle)), at(middle).distance(at(tip))];
    let shorter = |line: &[JointId; 3]| bones(*line).into_iter().fold(f32::MAX, f32::min);
    let mut lines: Vec<_> =
        lines.filter(|line| shorter(line) > 0.0 && Limb::new(character, *line, Vec3::Z).is_ok()).collect();
    lines.sort_by(|a, b| shorter(b).total_cmp(&shorter(a)));
    let first = *lines
        .first()
        .ok_or_else(|| Error::Invalid("ik needs a character with three animated joints in a line".into()))?;
    let second = lines.iter().find(|line| line.iter().all(|joint| !first.contains(joint)));
    let lines = [first, *second.unwrap_or(&first)];

    let mut ik = Ik::default();
    for line in lines {
        let pole = (at(line[2]) - at(line[0])).cross(Vec3::X).normalize_or(Vec3::Z);
        ik.limbs.push(Limb::new(character, line, pole)?);
    }
    let looks = character
        .joints()
        .filter_map(|(joint, _)| Some((at(joint), LookAt::new(character, joint, Vec3::Z).ok()?)));
    let (eye, look) = looks.max_by(|a, b| a.0.y.total_cmp(&b.0.y)).unzip();
    ik.looks.extend(look);

    let key = random::key(seed, 4);
    let extent = character.bounds().size().length();
    let limbs = [0, 1].map(|nth| {
        let joints = lines[nth];
        let centre = at(joints[0]).lerp(at(joints[2]), 0.75);
        Reaching { joints, centre, side: shorter(&joints), key, nth: nth as u32 }
    });
    let mut goals = Goals::default();
    goals.set(character, agents, &ik, |agent, ik| {
        for (limb, reaching) in ik.limbs.iter_mut().zip(&limbs) {
            limb.target = reaching.target(agent);
        }
        ik.looks.iter_mut().for_each(|look| {
            look.target = eye.unwrap_or_default() + (Vec3::Z + draw(key, agent, 2) * 2.0) * extent
        });
    })?;
    Ok((goals, Solved { limbs, goals: ik.limbs.len() + ik.looks.len() }))
}
