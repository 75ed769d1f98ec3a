//! One stage of posing alone, with its input and output in memory.

use throng::internal::{Cpu, GpuCrowd, LocalPoses, Palettes, PoseStage};
use throng::{Character, Result};

use super::crowd::{Crowd, Mix, palette_bytes};
use crate::lab::{Device, Lab};
use crate::results::Settings;
use crate::workload::{Axis, Case, Frame, Outcome, Spec, Workload, hash};

const STAGE: Spec =
    Spec { full_counts: &[1_000, 10_000, 200_000], axes: &[Axis::Character, Axis::Layers], ..Spec::USUAL };

pub(super) static SAMPLE: Spec = Spec {
    name: "sample",
    about: "the first stage of pose alone: a local pose from each layer's clip",
    prepare: |case, lab| prepare(case, lab, PoseStage::Sample),
    ..STAGE
};

pub(super) static BLEND: Spec = Spec {
    name: "blend",
    about: "the second stage of pose alone: one local pose from those of the layers",
    prepare: |case, lab| prepare(case, lab, PoseStage::Blend),
    ..STAGE
};

pub(super) static FK: Spec = Spec {
    name: "fk",
    about: "the last stage of pose alone: forward kinematics and skinning matrices",
    prepare: |case, lab| prepare(case, lab, PoseStage::Fk),
    ..STAGE
};

struct Stage {
    stage: PoseStage,
    crowd: Crowd,
    palettes: Palettes,
    place: Place,
}

enum Place {
    Cpu(Cpu, LocalPoses),
    Gpu(Box<(GpuCrowd, Device)>),
}

fn prepare(case: &Case, lab: &Lab, stage: PoseStage) -> Result<Box<dyn Workload>> {
    // No local pose is larger than a matrix for each joint, padded to a block.
    let bytes_each = |character: &Character| {
        Ok(palette_bytes(character)? + (case.layers + 1) * (character.levels()[0].joints + 8) * 48)
    };
    let crowd = Crowd::new(case, lab, Mix::Same(case.layers), bytes_each)?;
    let (character, agents) = (&crowd.character, crowd.agents());
    let place = match case.cpu() {
        Some(cpu) => Place::Cpu(cpu, LocalPoses::new(character, agents, case.layers)?),
        None => {
            let device = lab.device()?;
            let mut twin = device.allocate(|context| GpuCrowd::staged(context, character, agents))?;
            twin.upload(&device.context, &crowd.layers)?;
            Place::Gpu(Box::new((twin, device)))
        }
    };
    let mut workload = Stage { stage, palettes: Palettes::new(character, agents)?, crowd, place };
    for earlier in PoseStage::ALL.into_iter().filter(|other| *other < stage) {
        workload.run(earlier)?;
    }
    Ok(Box::new(workload))
}

impl Stage {
    fn run(&mut self, stage: PoseStage) -> Result<Frame> {
        match &mut self.place {
            Place::Cpu(cpu, poses) => {
                poses.run(*cpu, stage, &self.crowd.layers, &mut self.palettes).map(|()| Frame::default())
            }
            Place::Gpu(gpu) => {
                let (twin, device) = &mut **gpu;
                device.frame(|context, encoder| twin.pose_stage(context, encoder, stage))
            }
        }
    }
}

impl Workload for Stage {
    fn frame(&mut self) -> Result<Frame> {
        self.run(self.stage)
    }

    /// The later stages carry this one's output to the skin, where it is held against the fused scalar kernel.
    fn check(&mut self) -> Result<Outcome> {
        for later in PoseStage::ALL.into_iter().skip(self.stage as usize + 1) {
            self.run(later)?;
        }
        if let Place::Gpu(gpu) = &self.place {
            gpu.0.read_palettes(&gpu.1.context, &mut self.palettes)?;
        }
        let crowd = &self.crowd;
        let pose = LocalPoses::least_bytes(&crowd.character);
        let (sampled, blended) = ((crowd.layer_count() * pose) as u64, (crowd.agents() * pose) as u64);
        Ok(Outcome {
            bytes: Some(match self.stage {
                PoseStage::Sample => crowd.layer_bytes() + sampled,
                PoseStage::Blend => sampled + blended,
                PoseStage::Fk => blended + crowd.matrix_bytes(),
            }),
            max_error: Some(crowd.pose_error(&self.palettes)?),
            counts: crowd.counts(),
            state_hash: Some(hash(self.palettes.as_bytes())),
            ..Outcome::default()
        })
    }

    fn settings(&self) -> Settings {
        self.crowd.settings.clone()
    }
}
