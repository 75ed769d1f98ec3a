//! Whether both sides computed the same thing.

use peer_task::{CLIPS, Mesh, Probe, Report, Result, SIZE, Task, Vertex, Work};
use throng::asset::{BakeOptions, RawCharacter};
use throng::glam::{Affine3A, Mat4, Vec3};
use throng::hecs::World;
use throng::internal::{Cpu, Palettes, Skinned, pose, skin};
use throng::{Agent, Character, Layer, Layers, Path, Simulation};
use throng_bench::workload::worse;
use throng_demos::content::model::Model;

/// The most that [`disagreement`] may be.
pub fn bound(work: Work) -> f64 {
    match work {
        // ozz's archives are lossy, and Bevy blends by slerp.
        Work::Pose | Work::Skin | Work::Update => 0.01,
        Work::Draw | Work::Simulate | Work::Spray => 0.1,
    }
}

/// For poses, the largest distance over the model's extent. For a crowd, the share of its pixels that only one side
/// covers. For particles, the share of the light that is in another place.
pub fn disagreement(task: &Task, model: &Model, ours: &Report, theirs: &Report) -> Result<f64> {
    if ours.adapter != theirs.adapter {
        return Err(format!("the adapters differ: {:?} and {:?}", ours.adapter, theirs.adapter).into());
    }
    let unlike = |a: Vec<f64>, b: Vec<f64>| {
        let (apart, both) =
            a.iter().zip(&b).fold((0.0, 0.0), |(apart, both), (a, b)| (apart + (a - b).abs(), both + a + b));
        worse(apart / both, 0.0)
    };
    Ok(match task.work {
        Work::Draw => {
            let covered =
                |report: &Report| report.picture.iter().map(|pixel| f64::from(*pixel != [0; 3])).collect();
            unlike(covered(ours), covered(theirs))
        }
        Work::Simulate | Work::Spray => unlike(light_by_tile(ours), light_by_tile(theirs)),
        _ if theirs.probes.is_empty() => f64::INFINITY,
        _ => {
            let character = bake(model)?;
            let distances =
                theirs.probes.iter().map(|probe| distance(&character, model.raw.meshes.len(), probe));
            distances.collect::<Result<Vec<_>>>()?.into_iter().fold(0.0, worse)
                / f64::from(character.bounds().size().length())
        }
    })
}

fn light_by_tile(report: &Report) -> Vec<f64> {
    const TILE: usize = 40;
    let width = SIZE[0] as usize;
    let mut tiles = vec![0.0; (SIZE[0] * SIZE[1]) as usize / (TILE * TILE)];
    for (at, [_, green, _]) in report.picture.iter().enumerate() {
        tiles[at / width / TILE * (width / TILE) + at % width / TILE] +=
            (f64::from(*green) / 255.0).powf(2.2);
    }
    tiles
}

/// With only the two clips, in their order.
pub fn bake(model: &Model) -> Result<Character> {
    let mut options = BakeOptions::default();
    options.clips = Some(model.choose_clips(&CLIPS.map(String::from))?);
    Ok(model.bake(&options)?)
}

/// How far the peer's agent is from the one that the `simd` path makes of the same clips.
fn distance(character: &Character, meshes: usize, probe: &Probe) -> Result<f64> {
    let layers = Layers::new(&[
        Layer::new(0, probe.times[0], 1.0 - probe.weight),
        Layer::new(1, probe.times[1], probe.weight),
    ])?;
    let mut pairs = Vec::new();
    if probe.vertices.is_empty() {
        let mut world = World::new();
        let mut simulation = Simulation::default();
        let mut agent = Agent::new(simulation.add_character(character.clone()));
        agent.layers = layers;
        let entity = world.spawn((agent,));
        for (name, place) in &probe.joints {
            // Bevy also names its meshes, and Throng drops joints that move nothing.
            let joint = character.joint(name).and_then(|joint| simulation.joint(&world, entity, joint));
            pairs.extend(joint.map(|joint| (Vec3::from(joint.translation), *place)));
        }
    } else {
        let cpu = Cpu::of(Path::Simd, Default::default()).ok_or("simd is a CPU path")?;
        let mut palettes = Palettes::new(character, 1)?;
        let mut skinned = Skinned::new(character, 1)?;
        pose(cpu, character, &[layers][..], &mut palettes)?;
        skin(cpu, &palettes, &mut skinned)?;
        let positions = (0..meshes).flat_map(|mesh| skinned.vertices(0, mesh)).map(|(position, _)| position);
        pairs.extend(positions.zip(probe.vertices.iter().copied()));
    }
    if pairs.len() < probe.vertices.len().max(character.matrix_count()) {
        return Err(format!("only {} points of the peer's pose could be compared", pairs.len()).into());
    }
    Ok(pairs.into_iter().map(|(ours, theirs)| ours.distance(theirs.into()).into()).fold(0.0, worse))
}

/// The skinned meshes as one, for a peer that reads none.
pub fn mesh_of(raw: &RawCharacter) -> Mesh {
    let mut out = Mesh::default();
    for mesh in &raw.meshes {
        let mut bind = |joint: u32| {
            let (joint, inverse) = mesh.skin.map_or((mesh.joint, Affine3A::IDENTITY), |skin| {
                (raw.skins[skin].joints[joint as usize], raw.skins[skin].inverse_binds[joint as usize])
            });
            let binding = (raw.joints[joint].name.clone(), Mat4::from(inverse).to_cols_array());
            out.bindings.iter().position(|known| *known == binding).unwrap_or_else(|| {
                out.bindings.push(binding);
                out.bindings.len() - 1
            }) as u16
        };
        let each = mesh.influences.len() / mesh.positions.len().max(1);
        for (vertex, position) in mesh.positions.iter().enumerate() {
            let given = if each == 0 { &[(0, 1.0)] } else { &mesh.influences[vertex * each..][..each] };
            let sum: f32 = given.iter().map(|(_, weight)| weight).sum();
            let influences = given
                .iter()
                .filter(|(_, weight)| *weight > 0.0)
                .map(|(joint, weight)| (bind(*joint), weight / sum));
            // A missing normal costs a peer the same as a true one.
            let normal = mesh.normals.get(vertex).unwrap_or(&Vec3::Y).to_array();
            out.vertices.push(Vertex {
                position: position.to_array(),
                normal,
                influences: influences.collect(),
            });
        }
    }
    out
}
