//! Keeps the feet of any two-legged character on the ground, if its joints' names tell where its legs are.

use throng::glam::Vec3;
use throng::kinematics::{Ik, Limb};
use throng::names::words;
use throng::{Character, JointId};

/// `None` unless it has two feet that hang from shins.
pub(super) fn goals(character: &Character) -> Option<Ik> {
    let is_named = |joint: JointId, wanted: &[&str]| {
        let name = character.joints().nth(joint.index()).map_or("", |(_, name)| name);
        words(name).iter().any(|word| wanted.contains(&&**word))
    };
    let legs =
        character.joints().filter(|(foot, _)| is_named(*foot, &["foot", "ankle"])).filter_map(|(foot, _)| {
            let shin = character
                .parent(foot)
                .filter(|shin| is_named(*shin, &["leg", "lowerleg", "shin", "calf", "knee"]))?;
            let mut leg = Limb::new(character, [character.parent(shin)?, shin, foot], Vec3::Z).ok()?;
            leg.on_ground = true;
            Some(leg)
        });
    let mut ik = Ik::default();
    ik.limbs.extend(legs);
    (ik.limbs.len() == 2).then_some(ik)
}
