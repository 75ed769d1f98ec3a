//! Goals for any character: two limbs and a look for each agent.

use throng::glam::Vec3;
use throng::hecs::World;
use throng::internal::Goals;
use throng::kinematics::{Ik, Limb, LookAt};
use throng::{Agent, Character, Error, JointId, Result, Simulation, random};

/// What one agent's goals take on their way to a kernel: the target, the weight and the pole or axis of each.
pub(super) const BYTES: usize = 3 * 7 * size_of::<f32>();

/// The two longest pairs of bones that share no joint, which for a person are the legs, reach for places
/// of each agent's own. The highest joint looks at another.
pub(super) fn scatter(character: &Character, agents: usize, seed: u64) -> Result<Goals> {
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
    let mut goals = Goals::default();
    goals.set(character, agents, &ik, |agent, ik| {
        let draw = |nth: u32| {
            Vec3::from(
                [0, 1, 2].map(|axis| random::unit(key, (agent as u32).wrapping_mul(9) + 3 * nth + axis)),
            ) - 0.5
        };
        for ((limb, line), nth) in ik.limbs.iter_mut().zip(lines).zip(0..) {
            limb.target = at(line[0]).lerp(at(line[2]), 0.75) + draw(nth) * shorter(&line) * 0.4;
        }
        ik.looks
            .iter_mut()
            .for_each(|look| look.target = eye.unwrap_or_default() + (Vec3::Z + draw(2) * 2.0) * extent);
    })?;
    Ok(goals)
}
