//! Where a few joints of one agent are, without posing the rest. It is the reference's arithmetic on
//! every path, so what hangs from a joint is in the same place on all of them.

use glam::Affine3A;

use super::edit;
use super::edit::Edit;
use super::mix::scalar::Sampler;
use super::scalar::local;
use crate::character::bone::Bone;
use crate::character::rig::Joint;
use crate::{Character, Layers, Result};

/// The local transforms that a [`Probe`] has worked out, kept to spare allocations.
#[derive(Clone, Debug, Default)]
pub(crate) struct Locals {
    transforms: Vec<Affine3A>,
    known: Vec<bool>,
}

impl Locals {
    /// Lends this thread's, and an empty list for edits. `work` must not call this again.
    pub fn with<T>(work: impl FnOnce(&mut Self, &mut Vec<Edit>) -> T) -> T {
        thread_local! {
            static SCRATCH: std::cell::RefCell<(Locals, Vec<Edit>)> = Default::default();
        }
        SCRATCH.with_borrow_mut(|(locals, edits)| {
            edits.clear();
            work(locals, edits)
        })
    }
}

pub(crate) struct Probe<'a> {
    joints: &'a [Joint],
    sampler: Sampler<'a>,
    locals: &'a mut Locals,
    skinless: Option<&'a Character>,
    layers: &'a Layers,
}

impl<'a> Probe<'a> {
    pub fn new(
        character: &'a Character,
        layers: &'a Layers,
        edits: &[Edit],
        locals: &'a mut Locals,
    ) -> Result<Self> {
        character.baked().check(layers)?;
        let rig = character.baked().rig(0);
        locals.transforms.resize(rig.joints.len(), Affine3A::IDENTITY);
        locals.known.clear();
        locals.known.resize(rig.joints.len(), false);
        let sampler = Sampler::new(rig.clips, layers);
        let skinless = character.baked().skinless.as_ref();
        let mut probe = Self { joints: rig.joints, sampler, locals, skinless, layers };
        edits.iter().for_each(|edit| probe.edit(edit));
        Ok(probe)
    }

    pub fn edit(&mut self, edit: &Edit) {
        self.sample_up_from(edit.joints[2] + 1);
        edit::scalar::apply(self.joints, edit, &mut self.locals.transforms);
    }

    /// A raw joint's model transform.
    pub fn bone(&mut self, bone: &Bone) -> Affine3A {
        let model = self.model(bone.anchor) * bone.offset.unwrap_or_default();
        let Some((joint, skinless)) = bone.skinless.zip(self.skinless) else { return model };
        let bone = &skinless.baked().bones[joint.index()];
        let rig = skinless.baked().rig(0);
        let mut sampler = Sampler::new(rig.clips, self.layers);
        let driven = |anchor: u32| rig.joints.get((anchor as usize).checked_sub(1)?);
        let lineage = std::iter::successors(driven(bone.anchor), |joint| driven(joint.parent));
        model
            * lineage.fold(bone.offset.unwrap_or_default(), |below, joint| local(joint, &mut sampler) * below)
    }

    /// A driven joint's transform to its driven parent.
    pub fn local(&mut self, joint: u32) -> Affine3A {
        self.sample_up_from(joint + 1);
        self.locals.transforms[joint as usize]
    }

    /// The model transform of an [anchor](crate::character::rig::Binding::anchor).
    pub fn model(&mut self, mut anchor: u32) -> Affine3A {
        self.sample_up_from(anchor);
        let mut model = Affine3A::IDENTITY;
        while let Some(joint) = (anchor as usize).checked_sub(1) {
            model = self.locals.transforms[joint] * model;
            anchor = self.joints[joint].parent;
        }
        model
    }

    fn sample_up_from(&mut self, mut anchor: u32) {
        while let Some(joint) = (anchor as usize).checked_sub(1)
            && self.locals.known.get(joint) == Some(&false)
        {
            self.locals.transforms[joint] = local(&self.joints[joint], &mut self.sampler);
            self.locals.known[joint] = true;
            anchor = self.joints[joint].parent;
        }
    }
}
