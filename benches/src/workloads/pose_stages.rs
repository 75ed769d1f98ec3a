//! One stage of posing alone, or all in turn, each with its input and output in memory.

use throng::internal::{GpuCrowd, LocalPoses, Palettes, PoseStage};
use throng::{Character, Result};

use super::ik_goals::{self, GOAL_BYTES, Solved};
use super::path_state::PathState;
use super::pose_input::{Crowd, Mix, palette_bytes, pose_on_gpu};
use crate::device::Frame;
use crate::resources::Resources;
use crate::results::Settings;
use crate::workload::{Axis, Case, Outcome, Spec, Workload, hash};

const STAGE: Spec = Spec {
    full_counts: &[1_000, 10_000, 200_000],
    axes: &[Axis::Model, Axis::Rig, Axis::Layers],
    ..Spec::USUAL
};

pub(super) static SAMPLE: Spec = Spec {
    name: "sample",
    about: "the first stage of pose alone: a local pose from each layer's clip",
    prepare: |case, resources| prepare(case, resources, Mix::Same(case.layers), Some(PoseStage::Sample)),
    ..STAGE
};

pub(super) static BLEND: Spec = Spec {
    name: "blend",
    about: "the second stage of pose alone: one local pose from those of the layers",
    prepare: |case, resources| prepare(case, resources, Mix::Same(case.layers), Some(PoseStage::Blend)),
    ..STAGE
};

pub(super) static FK: Spec = Spec {
    name: "fk",
    about: "the last stage of pose alone: forward kinematics and skinning matrices",
    prepare: |case, resources| prepare(case, resources, Mix::Same(case.layers), Some(PoseStage::Fk)),
    ..STAGE
};

pub(super) static IK: Spec = Spec {
    name: "ik",
    about: "as fk, with two limbs and a look solved for every agent",
    prepare: |case, resources| {
        prepare_with(case, resources, Mix::Same(case.layers), Some(PoseStage::Fk), true)
    },
    ..STAGE
};

struct Stage {
    /// Only `ik` has goals.
    solved: Option<Solved>,
    /// `None` for all of them in turn.
    stage: Option<PoseStage>,
    crowd: Crowd,
    palettes: Palettes,
    state: PathState<LocalPoses, GpuCrowd>,
}

pub(super) fn prepare(
    case: &Case,
    resources: &Resources,
    mix: Mix,
    stage: Option<PoseStage>,
) -> Result<Box<dyn Workload>> {
    prepare_with(case, resources, mix, stage, false)
}

fn prepare_with(
    case: &Case,
    resources: &Resources,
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
    let mut crowd = Crowd::new(case, resources, mix, bytes_each)?;
    let mut solved = None;
    if has_goals {
        let (goals, limbs) = ik_goals::scatter(&crowd.character, crowd.agents(), case.seed)?;
        crowd.goals = goals;
        solved = Some(limbs);
    }
    let character = &crowd.character;
    let agents = crowd.agents();
    let on_cpu = || LocalPoses::new(character, agents, layers);
    let state = PathState::new(case, resources, on_cpu, |device| {
        let mut gpu_crowd = device.allocate(|context| GpuCrowd::staged(context, character, agents))?;
        gpu_crowd.upload(&device.context, crowd.inputs())?;
        Ok(gpu_crowd)
    })?;
    let mut workload = Stage { solved, stage, palettes: Palettes::new(character, agents)?, crowd, state };
    for earlier in PoseStage::ALL.into_iter().filter(|other| Some(*other) < stage) {
        workload.run(earlier)?;
    }
    Ok(Box::new(workload))
}

impl Stage {
    fn error(&self) -> Result<f64> {
        match &self.solved {
            Some(solved) => solved.error(&self.crowd, &self.palettes),
            None => self.crowd.pose_error(&self.palettes),
        }
    }

    fn run(&mut self, stage: PoseStage) -> Result<Frame> {
        match &mut self.state {
            PathState::Cpu { cpu, data: poses } => {
                poses.run(*cpu, stage, self.crowd.inputs(), &mut self.palettes).map(|()| Frame::default())
            }
            PathState::Gpu { data: gpu_crowd, device } => {
                device.frame(|context, encoder| gpu_crowd.pose_stage(context, encoder, stage))
            }
        }
    }
}

impl Workload for Stage {
    fn advance(&mut self) -> Result<()> {
        if self.stage.is_none() { self.crowd.advance() } else { Ok(()) }
    }

    fn frame(&mut self) -> Result<Frame> {
        match (self.stage, &mut self.state) {
            (Some(stage), _) => self.run(stage),
            (None, PathState::Cpu { .. }) => {
                PoseStage::ALL.into_iter().try_fold(Frame::default(), |_, stage| self.run(stage))
            }
            (None, PathState::Gpu { data: gpu_crowd, device }) => {
                pose_on_gpu(gpu_crowd, device, &self.crowd.layers)
            }
        }
    }

    /// The later stages carry this one's output to the skin, where it is held against the fused scalar kernel.
    fn check(&mut self) -> Result<Outcome> {
        for later in PoseStage::ALL.into_iter().skip(self.stage.unwrap_or(PoseStage::Fk) as usize + 1) {
            self.run(later)?;
        }
        if let PathState::Gpu { data: gpu_crowd, device } = &self.state {
            gpu_crowd.read_palettes(&device.context, &mut self.palettes)?;
        }
        let crowd = &self.crowd;
        let goals = self.solved.as_ref().map_or(0, |solved| solved.goals);
        let pose = LocalPoses::least_bytes(&crowd.character);
        let sampled = (crowd.layer_count() * pose) as u64;
        let blended = (crowd.agents() * pose) as u64;
        Ok(Outcome {
            bytes: Some(match self.stage {
                Some(PoseStage::Sample) => crowd.layer_bytes() + sampled,
                Some(PoseStage::Blend) => sampled + blended,
                Some(PoseStage::Fk) => {
                    blended + crowd.matrix_bytes() + (goals * crowd.agents() * GOAL_BYTES) as u64
                }
                None => crowd.layer_bytes() + crowd.matrix_bytes(),
            }),
            max_error: Some(self.error()?),
            details: Vec::from_iter((goals > 0).then_some(("goals", goals as f64))),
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
