//! `throng inspect`: what a model holds, and what baking makes of it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};
use throng::asset::{BakeOptions, FoundBone, FoundBones, RawCharacter, RawMesh};
use throng::{Character, Result};
use throng_bench::table::{Table, one_line};
use throng_bench::units::{count, figure, size};
use throng_demos::content::model::{Placement, Roles};

use crate::options::{Loading, Placing};
use crate::outputs::{self, Json, Kind};
use crate::{Status, console, progress};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// A glTF, VRM, FBX or BVH file, or "builtin"
    file: PathBuf,
    /// The clips to bake, by name or index [default: all]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    clips: Vec<String>,
    /// Also list every joint
    #[arg(long)]
    joints: bool,
    /// Write the bones that were found as a joint map, to edit and give to --joint-map
    #[arg(long, value_name = "FILE")]
    write_joint_map: Option<PathBuf>,
    #[command(flatten)]
    placing: Placing,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    json: Json,
}

struct Inspection<'a> {
    name: &'a str,
    raw: &'a RawCharacter,
    follows: &'a BTreeMap<usize, String>,
    bones: FoundBones,
    baked: Character,
    /// The raw index of each baked clip.
    clips: Vec<usize>,
    /// What scenes make of it, if it has a mesh to show.
    in_scenes: Option<(Roles, Placement)>,
}

pub fn run(args: &Args) -> Result<Status> {
    let outputs = [args.json.of(Kind::Inspection), (&args.write_joint_map, Kind::JointMap)];
    outputs::check(&outputs, &args.loading.inputs(std::slice::from_ref(&args.file)))?;
    let model = args.placing.apply(args.loading.open(&args.file, false)?);
    outputs::spare_inputs(&outputs, &model.raw.files)?;
    let clips: Vec<usize> = if args.clips.is_empty() {
        (0..model.raw.clips.len()).collect()
    } else {
        model.choose_clips(&args.clips)?
    };
    let mut options = BakeOptions::default();
    options.clips = Some(clips.clone());
    let baked = progress::bake(&model, &options)?;
    let roles = model.roles(&args.clips)?;
    let in_scenes =
        if baked.levels()[0].triangles > 0 { Some((roles, model.placement(roles)?)) } else { None };
    let bones = model.bones.clone().map_or_else(|| model.raw.find_bones(), Ok)?;
    let inspection = Inspection {
        name: &model.name,
        raw: &model.raw,
        follows: &model.follows,
        bones,
        baked,
        clips,
        in_scenes,
    };
    if let Some(file) = &args.write_joint_map {
        outputs::write(file, &inspection.bones.joint_map)?;
    }
    args.json.save(&inspection.json())?;
    if !outputs::take_stdout(&outputs) {
        console::print(&inspection.text(args.joints))?;
    }
    console::warn(inspection.baked.warnings());
    Ok(Status::Success)
}

/// The most joints with weight at one vertex; one for a rigid part.
fn influences(mesh: &RawMesh) -> usize {
    let slots = (mesh.influences.len() / mesh.positions.len().max(1)).max(1);
    let used =
        mesh.influences.chunks(slots).map(|vertex| vertex.iter().filter(|(_, weight)| *weight > 0.0).count());
    used.fold(1, usize::max)
}

impl Inspection<'_> {
    fn joint_name(&self, joint: usize) -> String {
        let name = self.raw.joints.get(joint).map(|joint| &joint.name).filter(|name| !name.is_empty());
        name.cloned().unwrap_or_else(|| format!("node {joint}"))
    }

    fn json(&self) -> Value {
        let joints = self.raw.joints.iter().enumerate();
        let joints =
            joints.map(|(index, joint)| {
 json!({"index": index, "name": joint.name, "parent": joint.parent, "follows": self.follows.get(&index)})
});
        let meshes = self.raw.meshes.iter().map(|mesh| {
            json!({
                "node": mesh.joint, "primitive": mesh.primitive, "vertices": mesh.positions.len(),
                "triangles": mesh.indices.len() / 3, "skinned": mesh.skin.is_some(),
                "influences": influences(mesh), "textured": mesh.material.image.is_some(),
            })
        });
        let clips = self.clips.iter().zip(self.baked.clips()).map(|(index, clip)| {
            json!({
                "index": index, "name": clip.name, "duration": clip.duration, "keys": clip.keys, "bytes": clip.bytes,
                "error": {"distance": clip.error.distance, "joint": clip.error.joint, "time": clip.error.time},
            })
        });
        let levels = self.baked.levels().into_iter().map(|level| {
            json!({
                "vertices": level.vertices, "triangles": level.triangles, "joints": level.joints,
                "matrices": level.matrices, "error": level.error,
            })
        });
        let in_scenes = self.in_scenes.map(|(roles, placement)| {
            json!({
                "height": placement.height, "scale": placement.scale, "facing": placement.facing.degrees(),
                "facing_from": placement.facing_from, "roles": Value::from_iter(roles.named()),
                "walk_speed": placement.walk_speed,
                "run_speed": placement.run_speed,
            })
        });
        let by_bone =
            |found: &[FoundBone]| Value::from_iter(found.iter().map(|found| (&*found.bone, &*found.name)));
        let bones = json!({
            "character": by_bone(&self.bones.character), "motion": by_bone(&self.bones.motion),
            "doubts": self.bones.doubts,
        });
        let bounds = self.baked.bounds();
        json!({
            "format": 1, "model": self.name, "joints": Value::from_iter(joints), "meshes": Value::from_iter(meshes),
            "clips": Value::from_iter(clips), "levels": Value::from_iter(levels),
            "bounds": {"min": bounds.min.to_array(), "max": bounds.max.to_array()},
            "in_scenes": in_scenes, "bones": bones, "baked_bytes": self.baked.bytes(),
            "warnings": self.baked.warnings(),
        })
    }

    /// The guesses, each with the option that overrides it.
    fn guesses(&self) -> String {
        let Some((roles, placement)) = self.in_scenes else { return String::new() };
        let speeds = [None, placement.walk_speed, placement.run_speed, None];
        let roles = roles.named().into_iter().zip(speeds).filter_map(|((role, clip), speed)| {
            let name = Some(one_line(&self.raw.clips[clip?].name)).filter(|name| !name.is_empty());
            let speed = speed.map(|speed| format!(" at {speed:.2} m/s")).unwrap_or_default();
            Some(format!("{role}: {}{speed}", name.unwrap_or(format!("clip {}", clip?))))
        });
        let roles = roles.reduce(|all, role| format!("{all}; {role}")).unwrap_or_else(|| "none".into());
        format!(
            "\nIn scenes\n--height  {:.2} m, a scale of {}\n--facing  {} ({})\n--clips   {roles}\n",
            placement.height,
            figure(placement.scale.into()),
            placement.facing,
            placement.facing_from,
        )
    }

    /// Each bone of the character beside the motion's, and then what is in doubt.
    fn bones(&self) -> String {
        let FoundBones { character, motion, doubts, .. } = &self.bones;
        let columns = if motion.is_empty() { 2 } else { 3 };
        let mut table = Table::new(&["bone", "joint", "in the motion"][..columns]);
        let lacking = motion.iter().filter(|found| character.iter().all(|own| own.bone != found.bone));
        for FoundBone { bone, .. } in character.iter().chain(lacking) {
            let name_in = |list: &[FoundBone]| {
                list.iter().find(|found| found.bone == *bone).map_or("-".into(), |found| found.name.clone())
            };
            table.push([bone.clone(), name_in(character), name_in(motion)].into_iter().take(columns));
        }
        let doubts = String::from_iter(doubts.iter().map(|doubt| format!("Check: {doubt}\n")));
        if table.is_empty() { String::new() } else { format!("\n{}{doubts}", table.text()) }
    }

    fn text(&self, with_joints: bool) -> String {
        let raw = self.raw;
        let levels = self.baked.levels();
        let number = |value: usize| count(value as u64);
        let box_size = self.baked.bounds().size();
        let heading = format!(
            "{}\nJoints  {}, of which {} move; {} skinning matrices\nSize    {}, in the file's units\nBaked   {}\n",
            one_line(self.name),
            number(raw.joints.len()),
            number(levels[0].joints),
            number(levels[0].matrices),
            box_size.to_array().map(|edge| figure(edge.into())).join(" x "),
            size(self.baked.bytes() as u64),
        );

        let mut meshes = Table::new(&["mesh", "primitive", "vertices", "triangles", "influences", "kind"]);
        for mesh in &raw.meshes {
            let kind = if mesh.skin.is_some() { "skinned" } else { "rigid" };
            let texture = if mesh.material.image.is_some() { ", textured" } else { "" };
            let counts =
                [mesh.primitive, mesh.positions.len(), mesh.indices.len() / 3, influences(mesh)].map(number);
            meshes.push(
                [self.joint_name(mesh.joint)].into_iter().chain(counts).chain([format!("{kind}{texture}")]),
            );
        }
        let mut clips = Table::new(&["clip", "name", "seconds", "keys", "baked", "error", "worst at"]);
        for (index, clip) in self.clips.iter().zip(self.baked.clips()) {
            let worst = format!("{}, {:.2} s", self.joint_name(clip.error.joint), clip.error.time);
            clips.push([
                index.to_string(),
                clip.name.clone(),
                format!("{:.3}", clip.duration),
                number(clip.keys),
                size(clip.bytes as u64),
                format!("{:.1e}", clip.error.distance),
                if clip.error.distance > 0.0 { worst } else { String::new() },
            ]);
        }
        let mut details = Table::new(&["level", "vertices", "triangles", "joints", "error"]);
        for (index, level) in levels.iter().enumerate() {
            let counts = [index, level.vertices, level.triangles, level.joints].map(number);
            details.push(counts.into_iter().chain([format!("{:.1e}", level.error)]));
        }
        let columns = if self.follows.is_empty() { 3 } else { 4 };
        let mut joints = Table::new(&["joint", "name", "parent", "follows"][..columns]);
        for (index, joint) in raw.joints.iter().enumerate().filter(|_| with_joints) {
            let parent = joint.parent.map(|parent| self.joint_name(parent));
            let follows = self.follows.get(&index).cloned().unwrap_or_default();
            joints.push(
                [index.to_string(), joint.name.clone(), parent.unwrap_or_default(), follows]
                    .into_iter()
                    .take(columns),
            );
        }
        let tables = [meshes, clips, details, joints].into_iter().filter(|table| !table.is_empty());
        tables.fold(heading + &self.guesses(), |text, table| text + "\n" + &table.text()) + &self.bones()
    }
}
