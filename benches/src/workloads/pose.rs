//! From layers to skinning matrices, for every agent.

use throng::Result;
use throng::internal::{GpuCrowd, Palettes, pose};

use super::path_state::PathState;
use super::pose_input::{Crowd, Mix, palette_bytes, pose_on_gpu};
use crate::device::Frame;
use crate::resources::Resources;
use crate::results::Settings;
use crate::workload::{Axis, Case, Outcome, Spec, Workload, hash};

pub(super) static POSE: Spec = Spec {
    name: "pose",
    about: "sample two clips, blend, forward kinematics and skinning matrices, for every agent",
    axes: &[Axis::Model, Axis::Rig, Axis::Layers, Axis::Staged],
    prepare: |case, resources| prepare(case, resources, Mix::Same(case.layers)),
    ..Spec::USUAL
};

pub(super) static MIXED: Spec = Spec {
    name: "pose-mixed",
    about: "as pose, with up to eight clips and one to four layers, shuffled across agents",
    axes: &[Axis::Model, Axis::AllClips, Axis::Rig, Axis::Staged],
    prepare: |case, resources| prepare(case, resources, Mix::Shuffled),
    ..Spec::USUAL
};

struct Pose {
    crowd: Crowd,
    state: PathState<Palettes, GpuCrowd>,
}

fn prepare(case: &Case, resources: &Resources, mix: Mix) -> Result<Box<dyn Workload>> {
    if case.staged {
        return super::pose_stages::prepare(case, resources, mix, None);
    }
    let crowd = Crowd::new(case, resources, mix, palette_bytes)?;
    let state = PathState::new(
        case,
        resources,
        || Palettes::new(&crowd.character, crowd.agents()),
        |device| device.allocate(|context| GpuCrowd::new(context, &crowd.character, crowd.agents(), None)),
    )?;
    Ok(Box::new(Pose { crowd, state }))
}

impl Workload for Pose {
    fn advance(&mut self) -> Result<()> {
        self.crowd.advance()
    }

    fn frame(&mut self) -> Result<Frame> {
        let Crowd { character, layers, .. } = &self.crowd;
        match &mut self.state {
            PathState::Cpu { cpu, data: palettes } => {
                pose(*cpu, character, layers, palettes).map(|()| Frame::default())
            }
            PathState::Gpu { data: gpu_crowd, device } => pose_on_gpu(gpu_crowd, device, layers),
        }
    }

    fn check(&mut self) -> Result<Outcome> {
        let crowd = &self.crowd;
        let mut outcome = Outcome {
            bytes: Some(crowd.layer_bytes() + crowd.matrix_bytes()),
            counts: crowd.counts(),
            details: vec![("mean_layers", crowd.layer_count() as f64 / crowd.agents() as f64)],
            ..Outcome::default()
        };
        let mut fetched;
        let palettes = match &mut self.state {
            PathState::Cpu { data: palettes, .. } => &*palettes,
            PathState::Gpu { data: gpu_crowd, device } => {
                fetched = Palettes::new(&crowd.character, crowd.agents())?;
                outcome.readback =
                    Some(device.time_transfer(|context| gpu_crowd.read_palettes(context, &mut fetched))?);
                outcome.upload =
                    Some(device.time_transfer(|context| gpu_crowd.upload(context, &crowd.layers))?);
                &fetched
            }
        };
        outcome.state_hash = Some(hash(palettes.as_bytes()));
        outcome.max_error = Some(crowd.pose_error(palettes)?);
        Ok(outcome)
    }

    fn settings(&self) -> Settings {
        self.crowd.settings.clone()
    }
}
