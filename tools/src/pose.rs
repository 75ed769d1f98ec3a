//! `throng pose`: positions, from the kernels that crowds use.

use std::path::PathBuf;

use serde::Serialize;
use throng::asset::BakeOptions;
use throng::glam::{Affine3A, Vec3};
use throng::internal::{Context, Cpu, GpuCrowd, Palettes, Skinned};
use throng::{Character, Error, InstructionSet, Layer, Layers, Path, Result};
use throng_bench::table::Table;

use crate::options::{Device, Loading, Threads};
use crate::outputs::{self, Json, Kind};
use crate::{Status, console, progress, values};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// A glTF, VRM, FBX or BVH file, or "builtin"
    file: PathBuf,
    /// A clip, by name or index [default: the rest pose; a BVH file's motion]
    #[arg(long, value_name = "NAME|INDEX")]
    clip: Option<String>,
    /// Times in seconds, clamped to the clip
    #[arg(long, value_name = "T,T", value_delimiter = ',', default_value = "0", allow_hyphen_values = true, value_parser = values::finite)]
    time: Vec<f32>,
    /// Mix in a second clip at the same time, with a weight from 0 to 1
    #[arg(long, value_name = "CLIP=WEIGHT", value_parser = blend)]
    blend: Option<(String, f32)>,
    /// Where to compute: scalar, simd or gpu
    #[arg(long, default_value = "simd")]
    path: Path,
    /// The instruction set of the simd path [default: the widest]
    #[arg(long, value_name = "SET")]
    simd: Option<InstructionSet>,
    /// Linear blend or dual quaternion skinning
    #[arg(long, value_name = "lbs|dqs", default_value = "lbs")]
    skinning: throng::Skinning,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    device: Device,
    #[command(flatten)]
    json: Json,
}

fn blend(text: &str) -> Result<(String, f32), String> {
    let (clip, weight) = text.rsplit_once('=').ok_or("expected a clip and a weight, such as Run=0.5")?;
    let weight = values::finite(weight).ok().filter(|weight| (0.0..=1.0).contains(weight));
    Ok((clip.to_owned(), weight.ok_or("the weight must be from 0 to 1")?))
}

#[derive(Serialize)]
struct Poses<'a> {
    format: u32,
    samples: Vec<Sample<'a>>,
}

#[derive(Serialize)]
struct Sample<'a> {
    time: f32,
    nodes: Vec<Node<'a>>,
    primitives: Vec<Primitive>,
}

#[derive(Serialize)]
struct Node<'a> {
    index: usize,
    name: &'a str,
    position: [f32; 3],
}

#[derive(Serialize)]
struct Primitive {
    node: usize,
    primitive: usize,
    positions: Vec<[f32; 3]>,
}

pub fn run(args: &Args) -> Result<Status> {
    let outputs = [args.json.of(Kind::Poses)];
    outputs::check(&outputs, &args.loading.inputs(std::slice::from_ref(&args.file)))?;
    let mut model = args.loading.open(&args.file, false)?;
    outputs::spare_inputs(&outputs, &model.raw.files)?;
    let find = |clip: &str| model.raw.find_clip(clip).map_err(|error| error.in_file(&args.file));
    let first = args.clip.as_deref().map(find).transpose()?;
    let second = args.blend.as_ref().map(|(clip, _)| find(clip)).transpose()?;
    let first = first.or(model.is_motion_capture().then_some(0)).unwrap_or_else(|| {
        // A clip with no tracks is the rest pose.
        model.raw.clips.push(Default::default());
        model.raw.clips.len() - 1
    });

    let mut options = BakeOptions::default();
    options.clips = Some([first].into_iter().chain(second).collect());
    options.levels_of_detail = false;
    options.joint_matrices = true;
    let character = progress::bake(&model, &options)?.with_skinning(args.skinning);
    console::warn(character.warnings());

    // The matrices, the vertices, their copy here and their text.
    let bytes_each = 200 * (character.matrix_count() + character.levels()[0].vertices);
    throng_demos::system::memory::check("times", args.time.len() as u64, bytes_each as u64)?;
    let weight = args.blend.as_ref().map_or(0.0, |(_, weight)| *weight);
    let layers =
        |time: &f32| Layers::new(&[Layer::new(0, *time, 1.0 - weight), Layer::new(1, *time, weight)]);
    let layers: Vec<Layers> = args.time.iter().map(layers).collect::<Result<_>>()?;
    let (palettes, skinned) = args.threads.pool()?.install(|| compute(args, &character, &layers))?;

    let sample = |(agent, &time): (usize, &f32)| {
        let nodes = character.joints().filter_map(|(joint, name)| {
            let matrix = Affine3A::from(palettes.agent(agent)[character.joint_matrix(joint)?]);
            Some(Node { index: joint.index(), name, position: matrix.translation.into() })
        });
        let primitives = model.raw.meshes.iter().enumerate().map(|(index, mesh)| Primitive {
            node: mesh.joint,
            primitive: mesh.primitive,
            positions: skinned.vertices(agent, index).map(|(position, _)| position.into()).collect(),
        });
        Sample { time, nodes: nodes.collect(), primitives: primitives.collect() }
    };
    let poses = Poses { format: 1, samples: args.time.iter().enumerate().map(sample).collect() };
    let mut positions = poses.samples.iter().flat_map(|sample| {
        let vertices = sample.primitives.iter().flat_map(|primitive| &primitive.positions);
        vertices.chain(sample.nodes.iter().map(|node| &node.position))
    });
    if positions.any(|position| !Vec3::from(*position).is_finite()) {
        return Err(Error::Invalid("the pose has positions that a 32-bit float cannot hold".into())
            .in_file(&args.file));
    }
    args.json.emit(&poses, || text(&poses))?;
    Ok(Status::Success)
}

/// One agent for each of `layers`.
fn compute(args: &Args, character: &Character, layers: &[Layers]) -> Result<(Palettes, Skinned)> {
    let mut palettes = Palettes::new(character, layers.len())?;
    let mut skinned = Skinned::new(character, layers.len())?;
    if let Some(cpu) = Cpu::of(args.path, args.simd.unwrap_or_default()) {
        throng::internal::pose(cpu, character, layers, &mut palettes)?;
        throng::internal::skin(cpu, &palettes, &mut skinned)?;
    } else {
        let gpu = args.device.open()?;
        let context = Context::new(&gpu.device, &gpu.queue)?;
        let mut crowd =
            GpuCrowd::new(&context, character, layers.len(), Some(throng::internal::VertexFormat::Full))?;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        crowd.upload(&context, layers)?;
        crowd.pose(&context, &mut encoder);
        crowd.skin(&context, &mut encoder);
        gpu.queue.submit([encoder.finish()]);
        gpu.wait()?;
        crowd.read_palettes(&context, &mut palettes)?;
        crowd.read_skinned(&context, &mut skinned)?;
    }
    Ok((palettes, skinned))
}

fn text(poses: &Poses<'_>) -> String {
    let mut table = Table::new(&["time", "node", "name", "x", "y", "z"]);
    for sample in &poses.samples {
        for node in &sample.nodes {
            let names = [sample.time.to_string(), node.index.to_string(), node.name.to_owned()];
            table.push(names.into_iter().chain(node.position.map(|value| format!("{value:.5}"))));
        }
    }
    let vertices: usize = poses.samples[0].primitives.iter().map(|primitive| primitive.positions.len()).sum();
    format!("{}\n--json also gives the positions of the {vertices} vertices.\n", table.text())
}
