//! Every humanoid in `THRONG_CORPUS` plays every BVH file there, with its feet on the ground.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use throng::asset::{FoundBone, RawCharacter, RawClip, RawMesh, RawValues};
use throng::glam::{Affine3A, Vec3};
use throng_demos::content::character::humanoid;

use crate::{influences, lineage, pose, skinned};

/// Each with the joints of its hips, head, left thigh, left foot and right upper arm.
const HUMANOIDS: [(&str, &str); 9] = [
    ("characters/KayKit_Knight.glb", "hips head upperleg.l foot.l upperarm.r"),
    ("characters/Kenney_Mini.glb", "root head leg-left - arm-right"),
    ("characters/Quaternius_Hoodie.glb", "Body Head UpperLeg.L Foot.L UpperArm.R"),
    ("characters/Quaternius_Hoodie_meshopt.glb", "Body Head UpperLeg.L Foot.L UpperArm.R"),
    (
        "characters/Quaternius_UAL/AnimationLibrary_Godot_Standard.gltf",
        "DEF-hips DEF-head DEF-thigh.L DEF-foot.L DEF-upper_arm.R",
    ),
    ("characters/RobotExpressive.glb", "Body Head UpperLeg.L Foot.L UpperArm.R"),
    (
        "characters/Sketchfab_Lumberjack.glb",
        "DEF-spine_02 DEF-head_051 DEF-thigh.L_023 DEF-foot.L_027 DEF-upper_arm.R_037",
    ),
    (
        "khronos/CesiumMan.glb",
        "Skeleton_torso_joint_1 Skeleton_neck_joint_2 leg_joint_L_1 leg_joint_L_3 Skeleton_arm_joint_R",
    ),
    ("khronos/RiggedFigure.glb", "torso_joint_1 neck_joint_2 leg_joint_L_1 leg_joint_L_3 arm_joint_R_1"),
];

const SAMPLES_A_SECOND: f32 = 30.0;

/// A foot stands on the vertices within this share of the body's height from its lowest.
const TOUCHING: f32 = 0.005;

/// The stride of an ordinary walk, in lengths of a leg.
const STRIDE: f32 = 1.5;

fn corpus() -> Option<PathBuf> {
    let corpus = std::env::var_os("THRONG_CORPUS");
    if corpus.is_none() {
        // Not `eprintln!`, whose output the test harness hides.
        let note = format!(
            "SKIPPED {}: THRONG_CORPUS is unset\n",
            std::thread::current().name().unwrap_or("a test")
        );
        std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).unwrap();
    }
    corpus.map(PathBuf::from)
}

fn load(corpus: &Path, file: &str) -> RawCharacter {
    RawCharacter::load(corpus.join("gltf").join(file)).unwrap()
}

fn joint(bones: &[FoundBone], bone: &str) -> Option<usize> {
    bones.iter().find(|found| found.bone == bone).map(|found| found.joint)
}

#[test]
fn each_humanoids_bones_are_found_and_an_animals_are_not_guessed() {
    let Some(corpus) = corpus() else { return };
    for (file, wanted) in HUMANOIDS {
        let raw = load(&corpus, file);
        let found = raw.find_bones().unwrap();
        let names = ["hips", "head", "left_thigh", "left_foot", "right_upper_arm"]
            .map(|bone| joint(&found.character, bone).map_or("-", |joint| &raw.joints[joint].name));
        assert_eq!((&*names.join(" "), found.doubts), (wanted, Vec::new()), "{file}");
    }
    let mut fox = load(&corpus, "khronos/Fox.glb");
    fox.joints.iter_mut().for_each(|joint| joint.name.clear());
    assert_eq!(fox.find_bones().unwrap().character, []);
}

/// A rig's poses at even steps of a clip.
struct Take<'a> {
    raw: &'a RawCharacter,
    bones: &'a [FoundBone],
    poses: Vec<Vec<Affine3A>>,
}

impl<'a> Take<'a> {
    fn new(raw: &'a RawCharacter, bones: &'a [FoundBone], clip: &RawClip) -> Self {
        let samples = 0..=(clip.duration() * SAMPLES_A_SECOND) as u16;
        Self {
            raw,
            bones,
            poses: samples.map(|sample| pose(raw, clip, f32::from(sample) / SAMPLES_A_SECOND)).collect(),
        }
    }

    fn path(&self, bone: &str) -> Option<Vec<Vec3>> {
        let joint = joint(self.bones, bone)?;
        Some(self.poses.iter().map(|pose| pose[joint].translation.into()).collect())
    }

    /// From the hip to the ankle, or for a leg of one bone to the ground.
    fn leg_length(&self) -> f32 {
        match ["left_thigh", "left_shin", "left_foot"].map(|bone| self.path(bone)) {
            [Some(hip), Some(knee), Some(ankle)] => hip[0].distance(knee[0]) + knee[0].distance(ankle[0]),
            _ => {
                pose(self.raw, &RawClip::default(), 0.0)[joint(self.bones, "left_thigh").unwrap()]
                    .translation
                    .y
            }
        }
    }

    /// For each step between samples, whether a captured toe is low and nearly still.
    fn planted(&self, side: &str) -> Vec<bool> {
        let path = self.path(&format!("{side}_toe")).or_else(|| self.path(&format!("{side}_foot"))).unwrap();
        let mut heights = Vec::from_iter(path.iter().map(|point| point.y));
        heights.sort_by(f32::total_cmp);
        let leg = self.leg_length();
        let low = heights[heights.len() / 10] + 0.03 * leg;
        let is_planted =
            |[from, to]: &[Vec3; 2]| to.y < low && from.distance(*to) * SAMPLES_A_SECOND < 0.2 * leg;
        path.array_windows().map(is_planted).collect()
    }

    /// For each sample, the vertices that mostly follow one foot.
    fn foot(&self, side: &str) -> Vec<Vec<Vec3>> {
        let foot =
            ["foot", "thigh"].iter().find_map(|bone| joint(self.bones, &format!("{side}_{bone}"))).unwrap();
        let in_foot = |(mesh, vertex): &(&RawMesh, usize)| {
            let heaviest = influences(mesh, *vertex).iter().max_by(|a, b| a.1.total_cmp(&b.1));
            let bound =
                mesh.skin.zip(heaviest).map(|(skin, (slot, _))| self.raw.skins[skin].joints[*slot as usize]);
            lineage(self.raw, bound.unwrap_or(mesh.joint)).any(|joint| joint == foot)
        };
        let all = self
            .raw
            .meshes
            .iter()
            .flat_map(|mesh| (0..mesh.positions.len()).map(move |vertex| (mesh, vertex)));
        let vertices = Vec::from_iter(all.filter(in_foot));
        let posed = |pose: &Vec<Affine3A>| {
            vertices.iter().map(|(mesh, vertex)| skinned(self.raw, pose, mesh, *vertex)).collect()
        };
        self.poses.iter().map(posed).collect()
    }
}

/// The least movement of any point between vertices that move so. It is zero for a sole that rolls or pivots.
fn least(moves: &[Vec3]) -> Vec3 {
    // Each step goes as far towards the most opposed vertex as shortens the movement.
    (0..32).fold(moves[0], |least, _| {
        let opposed = moves.iter().min_by(|a, b| a.dot(least).total_cmp(&b.dot(least))).unwrap();
        let way = opposed - least;
        least + way * (-least.dot(way) / way.length_squared().max(1e-30)).clamp(0.0, 1.0)
    })
}

/// The most that a planted foot slides, in strides, and that it floats and any foot sinks, in heights of the body.
/// Last comes the count of planted steps.
fn footing(character: &RawCharacter, motion: &RawCharacter) -> ([f32; 3], usize) {
    let made = character.retarget(motion, &Default::default()).unwrap();
    let source = Take::new(motion, &made.bones.motion, &motion.clips[0]);
    let played = Take::new(character, &made.bones.character, &made.clips[0]);
    assert!(played.poses.iter().flatten().all(Affine3A::is_finite));
    let saved = pose(character, &RawClip::default(), 0.0);
    let top = |mesh: &RawMesh| {
        (0..mesh.positions.len()).map(|vertex| skinned(character, &saved, mesh, vertex).y).fold(0.0, f32::max)
    };
    let height = character.meshes.iter().map(top).fold(0.0, f32::max);
    let stride = STRIDE * played.leg_length();

    let [mut slide, mut float, mut sink] = [0.0_f32; 3];
    let mut steps = 0;
    for side in ["left", "right"] {
        let foot = played.foot(side);
        sink = foot.iter().flatten().map(|vertex| -vertex.y / height).fold(sink, f32::max);
        let mut slid = Vec3::ZERO;
        for ([before, after], planted) in foot.array_windows().zip(source.planted(side)) {
            let moves =
                before.iter().zip(after).map(|(from, to)| (from.y.midpoint(to.y), (to - from).with_y(0.0)));
            let lowest = moves.clone().map(|(level, _)| level).fold(f32::INFINITY, f32::min);
            let touching = moves.filter(|(level, _)| *level < lowest + TOUCHING * height);
            slid = if planted {
                slid + least(&Vec::from_iter(touching.map(|(_, moved)| moved)))
            } else {
                Vec3::ZERO
            };
            slide = slide.max(slid.length() / stride);
            float = float.max(if planted { lowest / height } else { 0.0 });
            steps += usize::from(planted);
        }
    }
    ([slide, float, sink], steps)
}

/// Drops the keys of a capture that are later than this.
fn shortened(mut motion: RawCharacter, seconds: f32) -> RawCharacter {
    for track in &mut motion.clips[0].tracks {
        track.times.retain(|time| *time <= seconds);
        match &mut track.values {
            RawValues::Rotation(values) => values.truncate(track.times.len()),
            RawValues::Translation(values) | RawValues::Scale(values) => values.truncate(track.times.len()),
            _ => unreachable!("a BVH file has no other tracks"),
        }
    }
    motion
}

#[test]
fn planted_feet_neither_slide_nor_sink() {
    check_footing(4.0);
}

#[test]
#[ignore = "it plays 65 seconds of captures on each character"]
fn planted_feet_hold_through_whole_captures() {
    check_footing(f32::INFINITY);
}

fn check_footing(seconds: f32) {
    let Some(corpus) = corpus() else { return };
    let files = corpus.join("bvh").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = files.filter(|file| file.extension() == Some("bvh".as_ref()));
    let motions =
        Vec::from_iter(files.map(|file| (shortened(RawCharacter::load(&file).unwrap(), seconds), file)));
    let mut characters = Vec::from_iter(HUMANOIDS.map(|(file, _)| (load(&corpus, file), file)));
    characters.push((humanoid(), "builtin"));

    let faults = characters.par_iter().flat_map_iter(|(character, name)| {
        let mut planted = 0;
        let mut faults = Vec::new();
        for (motion, file) in &motions {
            let (shares, steps) = footing(character, motion);
            let [slide, float, sink] = shares.map(|share| 100.0 * share);
            let file = file.file_name().unwrap().display();
            let line =
                format!("{name} with {file}: slides {slide:.2}%, floats {float:.2}%, sinks {sink:.2}%");
            println!("{line}");
            faults.extend((slide >= 2.0 || float >= 1.0 || sink >= 1.0).then_some(line));
            planted += steps;
        }
        assert!(planted > 300, "only {planted} steps were measured");
        faults
    });
    assert_eq!(faults.collect::<Vec<_>>(), [""; 0]);
}
