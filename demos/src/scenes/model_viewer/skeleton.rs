//! A model's joints, as points and as lines.

use throng::asset::RawCharacter;
use throng::embed::{Lines, Pen};
use throng::glam::{Affine3A, Vec3};
use throng::{Character, JointId, Layers, Result, SkinMatrix};

/// Poses a character on the CPU, whichever path draws it.
pub(super) struct PosedSkeleton {
    character: Character,
    matrices: Vec<SkinMatrix>,
    /// The matrix of each joint that shows, and that of its parent if it shows too.
    joints: Vec<(usize, Option<usize>)>,
}

impl PosedSkeleton {
    /// `character` is `raw`, baked with its joints' matrices.
    pub fn new(raw: &RawCharacter, character: &Character) -> Result<Self> {
        // Around a skin are nodes that only hold a scene together.
        let mut shows = vec![raw.skins.iter().all(|skin| skin.joints.is_empty()); raw.joints.len()];
        raw.skins.iter().flat_map(|skin| &skin.joints).for_each(|joint| shows[*joint] = true);
        let matrix = |joint: JointId| character.joint_matrix(joint).filter(|_| shows[joint.index()]);
        let joints = character
            .joints()
            .filter_map(|(joint, _)| Some((matrix(joint)?, character.parent(joint).and_then(matrix))));
        Ok(Self {
            character: character.clone(),
            matrices: character.matrices_at(&Layers::default())?,
            joints: joints.collect(),
        })
    }

    pub fn pose(&mut self, layers: Layers) -> Result<()> {
        self.matrices = self.character.matrices_at(&layers)?;
        Ok(())
    }

    fn point(&self, matrix: usize) -> Vec3 {
        Affine3A::from(self.matrices[matrix]).translation.into()
    }

    /// In the model's space.
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.joints.iter().map(|(joint, _)| self.point(*joint))
    }

    pub fn middle(&self) -> Vec3 {
        self.points().sum::<Vec3>() / self.joints.len().max(1) as f32
    }

    pub fn draw(&self, lines: &mut Lines, place: Affine3A, bones: Pen, joints: Option<Pen>) {
        let point = |matrix| place.transform_point3(self.point(matrix));
        for (joint, parent) in self.joints.iter().filter_map(|(joint, parent)| Some((*joint, (*parent)?))) {
            lines.line(bones, point(parent), point(joint));
        }
        if let Some(pen) = joints {
            self.joints.iter().for_each(|(joint, _)| lines.dot(pen, point(*joint)));
        }
    }
}
