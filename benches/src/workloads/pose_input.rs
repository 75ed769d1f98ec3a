//! The input that the animation workloads share: agents, each at its own phase and weights.

use rayon::prelude::*;
use throng::internal::{Cpu, Goals, GpuCrowd, Palettes, PoseGauge, PoseInputs, pose};
use throng::{Character, Layer, Layers, Result, SkinMatrix, random};

use crate::device::{Device, Frame};
use crate::resources::{ClipChoice, Resources};
use crate::results::{Counts, Settings};
use crate::workload::{Case, STEP, worse};

/// Agents that are compared with the scalar path at a time, so that no second crowd is ever held.
pub(super) const PIECE: usize = 16;

/// A layer's clip, time and weight.
const LAYER_BYTES: usize = 2 + 4 + 4;

/// How many layers agents play, and of which clips.
#[derive(Clone, Copy, Debug)]
pub(super) enum Mix {
    /// The same clips for all, one to a layer.
    Same(usize),
    /// One to four layers of up to eight clips.
    Shuffled,
}

impl Mix {
    pub fn most_layers(self) -> usize {
        match self {
            Self::Same(layers) => layers,
            Self::Shuffled => 4,
        }
    }
}

pub(super) struct Crowd {
    pub character: Character,
    pub layers: Vec<Layers>,
    /// None, but for the workload `ik`.
    pub goals: Goals,
    pub settings: Settings,
    mix: Mix,
    seed: u64,
    frame: u32,
}

impl Crowd {
    /// `bytes_each` gives the memory that the workload will need for one agent.
    pub fn new(
        case: &Case,
        resources: &Resources,
        mix: Mix,
        bytes_each: impl FnOnce(&Character) -> Result<usize>,
    ) -> Result<Self> {
        let choice = match mix {
            Mix::Same(layers) => ClipChoice::Given(layers),
            Mix::Shuffled => ClipChoice::Filled(8),
        };
        let (character, mut settings) = resources.character(case.character, choice)?;
        if let Mix::Same(layers) = mix {
            settings.insert("layers".into(), layers.into());
        }
        // The GPU's copy, the one that is read back, and the staging between them.
        let copies = if case.cpu().is_some() { 1 } else { 3 };
        let agents = case.fit((bytes_each(&character)? + size_of::<Layers>()) * copies)?;
        let layers = vec![Layers::default(); agents];
        let mut crowd =
            Self { character, layers, goals: Goals::default(), settings, mix, seed: case.seed, frame: 0 };
        crowd.advance()?;
        Ok(crowd)
    }

    /// Moves every agent on by a frame.
    pub fn advance(&mut self) -> Result<()> {
        let clips = self.character.clips();
        let [phases, weights, choices, lengths] =
            [0, 1, 2, 3].map(|sequence| random::key(self.seed, sequence));
        // Blended clips share a phase, as a walk and a run must.
        let cycles = (self.frame as f32 * STEP / clips[0].duration.max(STEP)).fract();
        self.frame += 1;
        self.layers.par_iter_mut().enumerate().with_min_len(1024).try_for_each(|(agent, layers)| {
            let agent = agent as u32;
            let phase = random::unit(phases, agent) + cycles;
            let phase = if phase < 1.0 { phase } else { phase - 1.0 };
            let len = match self.mix {
                Mix::Same(len) => len,
                Mix::Shuffled => 1 + (random::unit(lengths, agent) * 4.0) as usize,
            };
            let mut blend = [Layer::new(0, 0.0, 0.0); 4];
            for (index, layer) in blend[..len].iter_mut().enumerate() {
                let draw = |key| random::unit(key, agent.wrapping_mul(4) + index as u32);
                let clip = match self.mix {
                    Mix::Same(_) => index % clips.len(),
                    Mix::Shuffled => (draw(choices) * clips.len() as f32) as usize,
                };
                *layer = Layer::new(clip as u16, phase * clips[clip].duration, 0.05 + draw(weights));
            }
            *layers = Layers::new(&blend[..len])?;
            Ok(())
        })
    }

    pub fn inputs(&self) -> PoseInputs<'_> {
        self.goals.with(&self.layers)
    }

    pub fn agents(&self) -> usize {
        self.layers.len()
    }

    /// Of all agents together.
    pub fn layer_count(&self) -> usize {
        self.layers.iter().map(|layers| layers.as_slice().len()).sum()
    }

    /// The least that the agents' layers take.
    pub fn layer_bytes(&self) -> u64 {
        (self.layer_count() * LAYER_BYTES) as u64
    }

    /// The agents' skinning matrices, without padding.
    pub fn matrix_bytes(&self) -> u64 {
        (self.agents() * self.character.matrix_count() * size_of::<SkinMatrix>()) as u64
    }

    pub fn counts(&self) -> Counts {
        let all = Some(self.agents() as u64);
        let none = Some(0);
        Counts {
            simulated: all,
            posed: all,
            drawn: none,
            triangles: none,
            particles: none,
            ..Counts::default()
        }
    }

    /// The largest distance that `measure` finds, over the model's extent. It gets the scalar path's
    /// matrices for some agents, and the index of the first.
    pub fn error(&self, measure: impl Fn(usize, &Palettes) -> Result<f64> + Sync) -> Result<f64> {
        let distances = self.layers.par_chunks(PIECE).enumerate().map(|(piece, layers)| {
            let mut expected = Palettes::new(&self.character, layers.len())?;
            let agents = self.inputs().slice(piece * PIECE..piece * PIECE + layers.len());
            pose(Cpu::Scalar, &self.character, agents, &mut expected)?;
            measure(piece * PIECE, &expected)
        });
        let distance = distances.try_reduce(|| 0.0, |a, b| Ok(worse(a, b)))?;
        Ok(distance / self.extent())
    }

    /// The diagonal of the model's bounds, or one if that is zero.
    pub fn extent(&self) -> f64 {
        let extent = f64::from(self.character.bounds().size().length());
        if extent > 0.0 { extent } else { 1.0 }
    }

    /// How far `palettes` put the skin from where the scalar path does, over the extent.
    pub fn pose_error(&self, palettes: &Palettes) -> Result<f64> {
        let gauge = PoseGauge::new(&self.character);
        self.error_by(palettes, |_, expected, found| gauge.distance(expected, found).into())
    }

    /// The same by any `distance`, which gets an agent with its expected matrices and those found.
    pub fn error_by(
        &self,
        palettes: &Palettes,
        distance: impl Fn(usize, &[SkinMatrix], &[SkinMatrix]) -> f64 + Sync,
    ) -> Result<f64> {
        self.error(|first, expected| {
            let distance =
                |agent| distance(first + agent, expected.agent(agent), palettes.agent(first + agent));
            Ok((0..expected.agents()).map(distance).fold(0.0, worse))
        })
    }
}

/// One frame: the layers go up, and the matrices stay there.
pub(super) fn pose_on_gpu(gpu_crowd: &mut GpuCrowd, device: &mut Device, layers: &[Layers]) -> Result<Frame> {
    device.frame(|context, encoder| {
        gpu_crowd.upload(context, layers)?;
        gpu_crowd.pose(context, encoder);
        Ok(())
    })
}

/// The memory of one agent's matrices.
pub(super) fn palette_bytes(character: &Character) -> Result<usize> {
    Ok(Palettes::new(character, 1)?.as_bytes().len())
}

#[cfg(test)]
mod tests {
    use throng::Path;

    use super::*;

    #[test]
    fn one_wrong_agent_shows_in_the_error() {
        let resources = Resources::new(Vec::new(), Vec::new(), Default::default()).unwrap();
        let case =
            Case { count: 2 * PIECE as u64 + 1, ..Case::new(&crate::workload::Spec::USUAL, Path::Scalar) };
        let mut crowd = Crowd::new(&case, &resources, Mix::Shuffled, palette_bytes).unwrap();
        let mut palettes = Palettes::new(&crowd.character, crowd.agents()).unwrap();
        pose(Cpu::Scalar, &crowd.character, &crowd.layers, &mut palettes).unwrap();
        assert_eq!(crowd.pose_error(&palettes), Ok(0.0));
        crowd.layers[2 * PIECE] = Layers::default();
        assert!(crowd.pose_error(&palettes).unwrap() > 0.01);
    }
}
