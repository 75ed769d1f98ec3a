//! `pose` and `skin` by ozz-animation-rs.
//!
//! Each agent keeps its sampling contexts from frame to frame, as ozz wants, and all share the scratch poses,
//! which so stay in the cache.

use std::cell::RefCell;
use std::rc::Rc;

use glam::{Mat4, Vec3};
use ozz_animation_rs::{
    Animation, BlendingJob, BlendingJobRc, BlendingLayer, LocalToModelJob, LocalToModelJobRc,
    SamplingContext, SamplingJob, SamplingJobRc, Skeleton, SkinningJobRef, SoaTransform,
};
use peer_task::{CLIPS, Mesh, Probe, Report, Result, STEP, Task, Work, blend_of};

struct Agent {
    samplers: [SamplingJobRc; 2],
    phase: f32,
    weight: f32,
}

struct Crowd {
    agents: Vec<Agent>,
    durations: [f32; 2],
    blend: BlendingJobRc,
    hierarchy: LocalToModelJobRc,
    models: Rc<RefCell<Vec<Mat4>>>,
    /// Each a joint and its inverse bind matrix.
    bindings: Vec<(usize, Mat4)>,
    /// Agent by agent.
    matrices: Vec<Mat4>,
}

impl Crowd {
    fn new(task: &Task) -> Result<Self> {
        let skeleton = Rc::new(Skeleton::from_path(task.archives.join("skeleton.ozz"))?);
        let [walk, run] = CLIPS
            .map(|clip| Animation::from_path(task.archives.join(format!("{}.ozz", clip.to_lowercase()))));
        let clips = [walk?, run?].map(Rc::new);
        let [first, second, blended] =
            [(); 3].map(|()| Rc::new(RefCell::new(vec![SoaTransform::default(); skeleton.num_soa_joints()])));
        let locals = [first, second];
        let models = Rc::new(RefCell::new(vec![Mat4::IDENTITY; skeleton.num_joints()]));

        let mut blend = BlendingJob::default();
        blend.set_skeleton(skeleton.clone());
        blend.layers_mut().extend(locals.clone().map(BlendingLayer::new));
        blend.set_output(blended.clone());
        let mut hierarchy = LocalToModelJob::default();
        hierarchy.set_skeleton(skeleton.clone());
        hierarchy.set_input(blended);
        hierarchy.set_output(models.clone());

        let agents = (0..task.count).map(blend_of).map(|(phase, weight)| {
            let samplers = [0, 1].map(|clip| {
                let mut sampler = SamplingJob::default();
                sampler.set_animation(clips[clip].clone());
                sampler.set_context(SamplingContext::from_animation(&clips[clip]));
                sampler.set_output(locals[clip].clone());
                sampler
            });
            Agent { samplers, phase, weight }
        });
        let bindings = task.mesh.bindings.iter().map(|(name, inverse)| {
            let joint = skeleton.joint_by_name(name).ok_or(format!("the archive has no joint {name}"))?;
            Ok((joint as usize, Mat4::from_cols_array(inverse)))
        });
        Ok(Self {
            agents: agents.collect(),
            durations: [0, 1].map(|clip| clips[clip].duration()),
            blend,
            hierarchy,
            models,
            bindings: bindings.collect::<Result<_>>()?,
            matrices: vec![Mat4::IDENTITY; task.count * task.mesh.bindings.len()],
        })
    }

    fn pose(&mut self) -> Result<()> {
        for (agent, matrices) in self.agents.iter_mut().zip(self.matrices.chunks_mut(self.bindings.len())) {
            agent.phase = (agent.phase + STEP / self.durations[0]).fract();
            let layers = self.blend.layers_mut().iter_mut().zip([1.0 - agent.weight, agent.weight]);
            for (sampler, (layer, weight)) in agent.samplers.iter_mut().zip(layers) {
                sampler.set_ratio(agent.phase);
                sampler.run()?;
                layer.weight = weight;
            }
            self.blend.run()?;
            self.hierarchy.run()?;
            let models = self.models.borrow();
            for (matrix, (joint, inverse)) in matrices.iter_mut().zip(&self.bindings) {
                *matrix = models[*joint] * *inverse;
            }
        }
        Ok(())
    }

    fn matrices_of(&self, agent: usize) -> &[Mat4] {
        &self.matrices[agent * self.bindings.len()..][..self.bindings.len()]
    }
}

/// The vertices that have one number of influences.
#[derive(Default)]
struct Part {
    influences: usize,
    /// Their places in the mesh.
    sources: Vec<usize>,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    joints: Vec<u16>,
    /// All but each vertex's last.
    weights: Vec<f32>,
}

fn partition(mesh: &Mesh) -> Vec<Part> {
    let mut parts = std::collections::BTreeMap::<usize, Part>::new();
    for (source, vertex) in mesh.vertices.iter().enumerate() {
        let influences = vertex.influences.len();
        let part = parts.entry(influences).or_insert_with(|| Part { influences, ..Part::default() });
        part.sources.push(source);
        part.positions.push(vertex.position.into());
        part.normals.push(vertex.normal.into());
        part.joints.extend(vertex.influences.iter().map(|(joint, _)| joint));
        part.weights.extend(vertex.influences[..influences - 1].iter().map(|(_, weight)| weight));
    }
    parts.into_values().collect()
}

/// `out` takes the positions and then the normals, part by part.
fn skin(parts: &[Part], matrices: &[Mat4], out: &mut [Vec3]) -> Result<()> {
    let (mut positions, mut normals) = out.split_at_mut(out.len() / 2);
    for part in parts {
        let mut job = SkinningJobRef::default();
        let count = part.sources.len();
        job.set_vertex_count(count);
        job.set_influences_count(part.influences);
        job.set_joint_matrices(matrices);
        job.set_joint_indices(&part.joints);
        job.set_joint_weights(&part.weights);
        job.set_in_positions(&part.positions);
        job.set_in_normals(&part.normals);
        job.set_out_positions(positions.split_off_mut(..count).ok_or("too few positions")?);
        job.set_out_normals(normals.split_off_mut(..count).ok_or("too few normals")?);
        job.run()?;
    }
    Ok(())
}

fn run(task: &Task) -> Result<Report> {
    let mut crowd = Crowd::new(task)?;
    let parts = partition(&task.mesh);
    let each = 2 * task.mesh.vertices.len();
    let mut skinned = Vec::new();
    let ms = if task.work == Work::Skin {
        crowd.pose()?;
        skinned.resize(task.count * each, Vec3::ZERO);
        task.time(|| {
            skinned
                .chunks_mut(each)
                .enumerate()
                .try_for_each(|(agent, out)| skin(&parts, crowd.matrices_of(agent), out))
        })?
    } else {
        task.time(|| crowd.pose())?
    };

    let probes = task.probed().map(|index| {
        let mut out = vec![Vec3::ZERO; each];
        match skinned.chunks(each).nth(index) {
            Some(timed) => out.copy_from_slice(timed),
            None => skin(&parts, crowd.matrices_of(index), &mut out)?,
        }
        let agent = &crowd.agents[index];
        let mut vertices = vec![[0.0; 3]; each / 2];
        parts
            .iter()
            .flat_map(|part| &part.sources)
            .zip(out)
            .for_each(|(source, place)| vertices[*source] = place.into());
        Ok(Probe {
            times: crowd.durations.map(|duration| duration * agent.phase),
            weight: agent.weight,
            vertices,
            ..Probe::default()
        })
    });
    Ok(Report { ms, probes: probes.collect::<Result<_>>()?, ..Report::default() })
}

fn main() -> Result<()> {
    peer_task::serve(run)
}
