//! From layers to skinning matrices, for every agent.

use throng::Result;
use throng::internal::{Cpu, GpuCrowd, Palettes, pose};

use super::crowd::{Crowd, Mix, palette_bytes};
use crate::lab::{Device, Lab};
use crate::results::Settings;
use crate::workload::{Axis, Case, Frame, Outcome, Spec, Workload, hash};

pub(super) static POSE: Spec = Spec {
    name: "pose",
    about: "sample two clips, blend, forward kinematics and skinning matrices, for every agent",
    axes: &[Axis::Character, Axis::Layers],
    prepare: |case, lab| prepare(case, lab, Mix::Same(case.layers)),
    ..Spec::USUAL
};

pub(super) static MIXED: Spec = Spec {
    name: "pose-mixed",
    about: "as pose, with up to eight clips and one to four layers, shuffled across agents",
    axes: &[Axis::Character],
    prepare: |case, lab| prepare(case, lab, Mix::Shuffled),
    ..Spec::USUAL
};

struct Pose {
    crowd: Crowd,
    place: Place,
}

enum Place {
    Cpu(Cpu, Palettes),
    Gpu(Box<(GpuCrowd, Device)>),
}

fn prepare(case: &Case, lab: &Lab, mix: Mix) -> Result<Box<dyn Workload>> {
    if case.staged {
        return super::stage::prepare(case, lab, mix, None);
    }
    let crowd = Crowd::new(case, lab, mix, palette_bytes)?;
    let place = match case.cpu() {
        Some(cpu) => Place::Cpu(cpu, Palettes::new(&crowd.character, crowd.agents())?),
        None => {
            let device = lab.device()?;
            let twin =
                device.allocate(|context| GpuCrowd::new(context, &crowd.character, crowd.agents(), false))?;
            Place::Gpu(Box::new((twin, device)))
        }
    };
    Ok(Box::new(Pose { crowd, place }))
}

/// One frame: the layers go up, and the matrices stay there.
pub(super) fn on_gpu(twin: &mut GpuCrowd, device: &mut Device, layers: &[throng::Layers]) -> Result<Frame> {
    device.frame(|context, encoder| {
        twin.upload(context, layers)?;
        twin.pose(context, encoder);
        Ok(())
    })
}

impl Workload for Pose {
    fn advance(&mut self) -> Result<()> {
        self.crowd.advance()
    }

    fn frame(&mut self) -> Result<Frame> {
        let Crowd { character, layers, .. } = &self.crowd;
        match &mut self.place {
            Place::Cpu(cpu, palettes) => pose(*cpu, character, layers, palettes).map(|()| Frame::default()),
            Place::Gpu(gpu) => {
                let (twin, device) = &mut **gpu;
                on_gpu(twin, device, layers)
            }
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
        let palettes = match &mut self.place {
            Place::Cpu(_, palettes) => &*palettes,
            Place::Gpu(gpu) => {
                let (twin, device) = &mut **gpu;
                fetched = Palettes::new(&crowd.character, crowd.agents())?;
                outcome.readback =
                    Some(device.time_transfer(|context| twin.read_palettes(context, &mut fetched))?);
                outcome.upload = Some(device.time_transfer(|context| twin.upload(context, &crowd.layers))?);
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
