//! One stage of posing alone, or all in turn, each with its input and output in memory.

use throng::internal::{Cpu, GpuCrowd, LocalPoses, Palettes, PoseStage};
use throng::{Character, Result};

use super::crowd::{Crowd, Mix, palette_bytes};
use super::goals;
use crate::lab::{Device, Lab};
use crate::results::Settings;
use crate::workload::{Axis, Case, Frame, Outcome, Spec, Workload, hash};

const STAGE: Spec =
    Spec { full_counts: &[1_000, 10_000, 200_000], axes: &[Axis::Character, Axis::Layers], ..Spec::USUAL };

pub(super) static SAMPLE: Spec = Spec {
    name: "sample",
    about: "the first stage of pose alone: a local pose from each layer's clip",
    prepare: |case, lab| prepare(case, lab, Mix::Same(case.layers), Some(PoseStage::Sample)),
    ..STAGE
};

pub(super) static BLEND: Spec = Spec {
    name: "blend",
    about: "the second stage of pose alone: one local pose from those of the layers",
    prepare: |case, lab| prepare(case, lab, Mix::Same(case.layers), Some(PoseStage::Blend)),
    ..STAGE
};

pub(super) static FK: Spec = Spec {
    name: "fk",
    about: "the last stage of pose alone: forward kinematics and skinning matrices",
    prepare: |case, lab| prepare(case, lab, Mix::Same(case.layers), Some(PoseStage::Fk)),
    ..STAGE
};

pub(super) static IK: Spec = Spec {
    name: "ik",
    about: "as fk, with two limbs and a look solved for every agent",
    prepare: |case, lab| prepare_with(case, lab, Mix::Same(case.layers), Some(PoseStage::Fk), true),
    ..STAGE
};

struct Stage {
    has_goals: bool,
    /// `None` for all of them in turn.
    stage: Option<PoseStage>,
    crowd: Crowd,
    palettes: Palettes,
    place: Place,
}

enum Place {
    Cpu(Cpu, LocalPoses),
    Gpu(Box<(GpuCrowd, Device)>),
}

pub(super) fn prepare(
    case: &Case,
    lab: &Lab,
    mix: Mix,
    stage: Option<PoseStage>,
) -> Result<Box<dyn Workload>> {
    prepare_with(case, lab, mix, stage, false)
}

fn prepare_with(
    case: &Case,
    lab: &Lab,
    mix: Mix,
    stage: Option<PoseStage>,
    has_goals: bool,
) -> Result<Box<dyn Workload>> {
    let layers = mix.most_layers();
    // No local pose is larger than a matrix for each joint, padded to a block. The GPU's nine poses an
    // agent, whatever its layers, are three for each of the copies that are counted there.
    let poses = if case.cpu().is_some() { layers + 1 } else { 3 };
    let bytes_each = |character: &Character| {
        Ok(palette_bytes(character)?
            + poses * (character.levels()[0].joints + 8) * 48
            + usize::from(has_goals) * 512)
    };
    let mut crowd = Crowd::new(case, lab, mix, bytes_each)?;
    if has_goals {
        crowd.goals = goals::scatter(&crowd.character, crowd.agents(), case.seed)?;
    }
    let (character, agents) = (&crowd.character, crowd.agents());
    let place = match case.cpu() {
        Some(cpu) => Place::Cpu(cpu, LocalPoses::new(character, agents, layers)?),
        None => {
            let device = lab.device()?;
            let mut twin = device.allocate(|context| GpuCrowd::staged(context, character, agents))?;
            twin.upload(&device.context, crowd.stances())?;
            Place::Gpu(Box::new((twin, device)))
        }
    };
    let mut workload = Stage { has_goals, stage, palettes: Palettes::new(character, agents)?, crowd, place };
    for earlier in PoseStage::ALL.into_iter().filter(|other| Some(*other) < stage) {
        workload.run(earlier)?;
    }
    Ok(Box::new(workload))
}

impl Stage {
    fn run(&mut self, stage: PoseStage) -> Result<Frame> {
        match &mut self.place {
            Place::Cpu(cpu, poses) => {
                poses.run(*cpu, stage, self.crowd.stances(), &mut self.palettes).map(|()| Frame::default())
            }
            Place::Gpu(gpu) => {
                let (twin, device) = &mut **gpu;
                device.frame(|context, encoder| twin.pose_stage(context, encoder, stage))
            }
        }
    }
}

impl Workload for Stage {
    fn advance(&mut self) -> Result<()> {
        if self.stage.is_none() { self.crowd.advance() } else { Ok(()) }
    }

    fn frame(&mut self) -> Result<Frame> {
        match (self.stage, &mut self.place) {
            (Some(stage), _) => self.run(stage),
            (None, Place::Cpu(..)) => {
                PoseStage::ALL.into_iter().try_fold(Frame::default(), |_, stage| self.run(stage))
            }
            (None, Place::Gpu(gpu)) => {
                let (twin, device) = &mut **gpu;
                super::pose::on_gpu(twin, device, &self.crowd.layers)
            }
        }
    }

    /// The later stages carry this one's output to the skin, where it is held against the fused scalar kernel.
    fn check(&mut self) -> Result<Outcome> {
        for later in PoseStage::ALL.into_iter().skip(self.stage.unwrap_or(PoseStage::Fk) as usize + 1) {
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
                Some(PoseStage::Sample) => crowd.layer_bytes() + sampled,
                Some(PoseStage::Blend) => sampled + blended,
                Some(PoseStage::Fk) => {
                    blended
                        + crowd.matrix_bytes()
                        + (usize::from(self.has_goals) * crowd.agents() * goals::BYTES) as u64
                }
                None => crowd.layer_bytes() + crowd.matrix_bytes(),
            }),
            max_error: Some(crowd.pose_error(&self.palettes)?),
            counts: crowd.counts(),
            state_hash: Some(hash(self.palettes.as_bytes())),
            ..Outcome::default()
        })
    }

    fn settings(&self) -> Settings {
        let staged = self.stage.is_none().then(|| ("staged".into(), true.into()));
        self.crowd.settings.clone().into_iter().chain(staged).collect()
    }
}
