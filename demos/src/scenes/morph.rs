//! Balls that take other shapes, by morph targets.

use throng::Result;

use crate::content::props;
use crate::scene::{Scene, SceneInfo, SceneOptions, prop_rows};

pub(super) const SCENE: SceneInfo = SceneInfo {
    agents: Some([6, 6]),
    props: true,
    ..SceneInfo::new("morph", "Balls that take other shapes, by morph targets", build)
};

fn build(scene: &mut Scene, options: &SceneOptions) -> Result<()> {
    let ball = props::shapeshifter().bake(&Default::default())?;
    let phase = |index: usize| (index as f32 * 0.25 + (index / 4) as f32 * 0.125).fract();
    prop_rows::arrange(scene, options, vec![ball], phase)
}
