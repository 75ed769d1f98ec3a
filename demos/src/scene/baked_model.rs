//! A model made ready for a scene: sized, baked, and with a clip for each thing that it may do.

use throng::animation::{Gaits, StateMachine};
use throng::asset::{BakeOptions, RawCharacter};
use throng::{Character, CharacterId, Error, Mask, Result};

use super::{Scene, SceneOptions, idle_actions};
use crate::content::character::{self, SHUFFLE_SPEED, WALK_SPEED};
use crate::content::model::{Model, Roles, mean_pose};

const WAVING: &str = "waving";

/// Which clips a scene's characters need.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ClipSet {
    /// Play the clips that were asked for, or a walk and a run.
    Chosen,
    /// Stand, walk, run and wave.
    Everyday,
    /// The same, and look about.
    Crowd,
}

/// A scene's own changes to a character, before it is baked.
pub(crate) type Prepare = fn(&mut RawCharacter, &mut BakeOptions);

/// A baked clip that covers ground.
#[derive(Clone, Copy)]
pub(crate) struct Gait {
    pub clip: u16,
    /// The metres a second at which its feet stay planted.
    pub speed: f32,
}

/// A character that stands on the origin, in metres, facing +Z.
pub(crate) struct BakedModel {
    pub id: CharacterId,
    pub character: Character,
    /// The room that it takes when it is steered, in metres.
    pub radius: f32,
    /// Whether only its clothes take a tint, which can then be strong.
    pub tints_only_clothes: bool,
    /// The baked clip of each role, or the nearest that there is.
    pub idle: u16,
    pub wave: u16,
    pub walk: Gait,
    pub run: Gait,
    pub gaits: Gaits,
    /// The joints that play the wave.
    pub arm: Mask,
    /// What it does now and then as it walks.
    pub idle_actions: StateMachine,
}

impl BakedModel {
    /// Bakes `model`, and adds it to the scene with its clips' names and its warnings.
    pub fn new(
        scene: &mut Scene,
        options: &SceneOptions,
        mut model: Model,
        clip_set: ClipSet,
        prepare: Prepare,
    ) -> Result<Self> {
        if model.raw.meshes.iter().all(|mesh| mesh.indices.is_empty()) {
            return Err(Error::Invalid(format!("{} has no triangles to draw", model.name)));
        }
        let roles = model.roles(&options.clips)?;
        let placement = model.placement(roles)?;
        let clips = match clip_set {
            ClipSet::Chosen => Clips { kept: model.choose_clips(&options.clips)?, roles, shuffle: None },
            ClipSet::Everyday | ClipSet::Crowd => {
                Clips::everyday(&mut model, roles, options.clips.is_empty())
            }
        };

        let mut bake = BakeOptions::default();
        bake.clips = Some(clips.kept.clone());
        placement.apply(&mut model.raw);
        add_waving_mask(&mut model)?;
        if let Some(clip) = idle_actions::looking_about(&model.raw).filter(|_| clip_set == ClipSet::Crowd) {
            bake.clips.get_or_insert_default().push(model.raw.clips.len());
            model.raw.clips.push(clip);
        }
        prepare(&mut model.raw, &mut bake);
        let character = model.bake(&bake)?.with_skinning(options.skinning);
        scene
            .warnings
            .extend(character.warnings().iter().map(|warning| format!("{}: {warning}", model.name)));
        scene.clips.extend(character.clips()[..clips.kept.len().max(1)].iter().map(|clip| clip.name.clone()));

        let idle = clips.baked(clips.roles.idle.or(clips.roles.wave));
        let wave = clips.baked(clips.roles.wave.or(clips.roles.idle));
        let [walk, run] = clips.walk_and_run(placement.speeds());
        let arm = character.mask(WAVING)?;
        Ok(Self {
            id: scene.simulation.add_character(character.clone()),
            radius: radius_of(&character),
            tints_only_clothes: model.is_generated(),
            idle,
            wave,
            walk,
            run,
            gaits: clips.gaits(idle, walk, run)?,
            arm,
            idle_actions: idle_actions::machine(&character, wave, arm)?,
            character,
        })
    }
}

/// A person is about a sixth as wide around as tall. What is long for its height, such as a fox, needs most of its length.
fn radius_of(character: &Character) -> f32 {
    let size = character.bounds().size();
    (0.16 * size.y).max(0.5 * size.x.max(size.z) - 0.2 * size.y).max(0.01)
}

/// The raw clips that are baked, and what each is for.
struct Clips {
    kept: Vec<usize>,
    roles: Roles,
    /// A gait that is slower than the walk.
    shuffle: Option<usize>,
}

impl Clips {
    /// Gives a model that can only move a way to stand, and the built-in one its shuffle if its clips were `guessed`.
    fn everyday(model: &mut Model, mut roles: Roles, guessed: bool) -> Self {
        let shuffles = guessed && model.is_generated();
        let clips = &mut model.raw.clips;
        if let (None, Some(gait)) = (roles.idle.or(roles.wave), roles.walk.or(roles.run)) {
            roles.idle = Some(clips.len());
            clips.push(mean_pose::mean_of(&clips[gait]));
        }
        let shuffle = shuffles.then_some(clips.len());
        clips.extend(shuffles.then(character::shuffle));
        let kept = [roles.walk, roles.run, roles.idle, roles.wave, shuffle].into_iter().flatten().collect();
        Self { kept, roles, shuffle }
    }

    /// Where a raw clip is among the baked ones. The first stands in for one that is not.
    fn baked(&self, clip: Option<usize>) -> u16 {
        self.kept.iter().position(|kept| Some(*kept) == clip).unwrap_or(0) as u16
    }

    /// Either replaces the other where that is missing.
    fn walk_and_run(&self, [walk_speed, run_speed]: [f32; 2]) -> [Gait; 2] {
        let [walk, run] = [(self.roles.walk, walk_speed), (self.roles.run, run_speed)]
            .map(|(clip, speed)| clip.map(|_| Gait { clip: self.baked(clip), speed }));
        [walk.or(run), run.or(walk)].map(|gait| gait.unwrap_or(Gait { clip: 0, speed: WALK_SPEED }))
    }

    fn gaits(&self, idle: u16, walk: Gait, run: Gait) -> Result<Gaits> {
        let shuffle = self.shuffle.map(|_| (self.baked(self.shuffle), SHUFFLE_SPEED));
        let gaits = [
            shuffle,
            Some((walk.clip, walk.speed)),
            (run.speed > walk.speed).then_some((run.clip, run.speed)),
        ];
        Gaits::new(idle, &Vec::from_iter(gaits.into_iter().flatten()))
    }
}

/// The built-in character waves with its right arm and leans a little. Another may use either arm, so it
/// gives its whole upper body, if the names tell where that starts.
fn add_waving_mask(model: &mut Model) -> Result<()> {
    let generated = model.is_generated();
    let raw = &mut model.raw;
    let own = [("Spine1", 0.3), ("Neck", 0.6), ("LeftShoulder", 0.0), ("RightShoulder", 1.0)];
    if generated && raw.add_mask(WAVING, &own).is_ok() {
        return Ok(());
    }
    let upper = |name: &&String| {
        ["spine", "abdomen", "torso", "chest"].iter().any(|word| name.to_lowercase().contains(word))
    };
    let names: Vec<String> = raw.joints.iter().map(|joint| &joint.name).filter(upper).cloned().collect();
    raw.add_mask(WAVING, &Vec::from_iter(names.iter().map(|name| (&**name, 1.0))))
}
