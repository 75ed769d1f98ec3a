//! Hard, linear blend and dual quaternion skinning, in red, yellow and blue: bending, then twisting.

use throng::{Result, Skinning};

use crate::content::props::{self, LimbMotion};
use crate::scene::{Scene, SceneInfo, SceneOptions, prop_rows};

pub(super) const SCENE: SceneInfo = SceneInfo {
    agents: Some([6, 6]),
    props: true,
    ..SceneInfo::new("twist", "Hard, linear blend and dual quaternion skinning, side by side", build)
};

fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let mut characters = Vec::new();
    for motion in [LimbMotion::Bending, LimbMotion::Twisting] {
        let hard = props::limb(motion, true).bake(&Default::default())?;
        let smooth = props::limb(motion, false).bake(&Default::default())?;
        characters.extend([hard, smooth.clone(), smooth.with_skinning(Skinning::DualQuaternion)]);
    }
    prop_rows::arrange(scene, options, characters, |_| 0.0)
}
