//! A model made ready for a scene: sized, baked, and with a clip for each thing that it may do.

use throng::animation::{Gaits, StateMachine};
use throng::asset::{BakeOptions, RawCharacter};
use throng::{Character, CharacterId, Error, Mask, Result};

use super::{Scene, SceneOptions, habits};
use crate::character::{self, SHUFFLE_SPEED, WALK_SPEED};
use crate::model::{Model, Roles, still};

const WAVING: &str = "waving";

/// What a scene's characters must be able to do.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Repertoire {
    /// Play the clips that were asked for, or a walk and a run.
    Chosen,
    /// Stand, walk, run and wave.
    Everyday,
    /// The same, and look about.
    Crowd,
}

/// A scene's own changes to a character, before it is baked.
pub(super) type Prepare = fn(&mut RawCharacter, &mut BakeOptions);

/// A character that stands on the origin, in metres, facing +Z.
pub(super) struct Actor {
    pub id: CharacterId,
    pub character: Character,
    /// Whether only its clothes take a tint, which can then be strong.
    pub dressed: bool,
    /// The baked clip of each role, or the nearest that there is.
    pub idle: u16,
    pub wave: u16,
    /// The same for the walk and the run, each with its own metres a second.
    pub moves: [(u16, f32); 2],
    pub gaits: Gaits,
    /// What waves.
    pub arm: Mask,
    /// What it does now and then as it walks.
    pub habits: StateMachine,
}

impl Actor {
    /// Bakes `model`, and adds it to the scene with its clips' names and its warnings.
    pub fn new(
        scene: &mut Scene,
        options: &SceneOptions,
        mut model: Model,
        repertoire: Repertoire,
        prepare: Prepare,
    ) -> Result<Self> {
        if model.raw.meshes.iter().all(|mesh| mesh.indices.is_empty()) {
            return Err(Error::Invalid(format!("{} has no triangles to draw", model.name)));
        }
        let roles = model.roles(&options.clips)?;
        let stance = model.stance(roles)?;
        let clips = match repertoire {
            Repertoire::Chosen => Clips { kept: model.choose_clips(&options.clips)?, roles, shuffle: None },
            Repertoire::Everyday | Repertoire::Crowd => {
                Clips::everyday(&mut model, roles, options.clips.is_empty())
            }
        };

        let mut bake = BakeOptions::default();
        bake.clips = Some(clips.kept.clone());
        stance.apply(&mut model.raw);
        add_waving_mask(&mut model)?;
        if let Some(clip) = habits::looking_about(&model.raw).filter(|_| repertoire == Repertoire::Crowd) {
            bake.clips.get_or_insert_default().push(model.raw.clips.len());
            model.raw.clips.push(clip);
        }
        prepare(&mut model.raw, &mut bake);
        let character = model.bake(&bake)?.with_skinning(options.skinning);
        scene
            .warnings
            .extend(character.warnings().iter().map(|warning| format!("{}: {warning}", model.name)));
        scene.clips.extend(character.clips()[..clips.kept.len().max(1)].iter().map(|clip| clip.name.clone()));

        let Roles { idle, wave, .. } = clips.roles;
        let (idle, wave) = (clips.baked(idle.or(wave)), clips.baked(wave.or(idle)));
        let moves = clips.moves(stance.speeds());
        let arm = character.mask(WAVING)?;
        Ok(Self {
            id: scene.simulation.add_character(character.clone()),
            dressed: model.is_generated(),
            idle,
            wave,
            moves,
            gaits: clips.gaits(idle, moves)?,
            arm,
            habits: habits::machine(&character, wave, arm)?,
            character,
        })
    }
}

/// The raw clips that an actor bakes, and what each is for.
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
            clips.push(still::mean_of(&clips[gait]));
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

    /// The walk and the run. Either stands in for the other.
    fn moves(&self, [walk_speed, run_speed]: [f32; 2]) -> [(u16, f32); 2] {
        let [walk, run] = [(self.roles.walk, walk_speed), (self.roles.run, run_speed)]
            .map(|(clip, speed)| clip.map(|_| (self.baked(clip), speed)));
        [walk.or(run), run.or(walk)].map(|gait| gait.unwrap_or((0, WALK_SPEED)))
    }

    fn gaits(&self, idle: u16, [walk, run]: [(u16, f32); 2]) -> Result<Gaits> {
        let shuffle = self.shuffle.map(|_| (self.baked(self.shuffle), SHUFFLE_SPEED));
        let gaits = [shuffle, Some(walk), (run.1 > walk.1).then_some(run)];
        Gaits::new(idle, &Vec::from_iter(gaits.into_iter().flatten()))
    }
}

/// The built-in character waves with its right arm and leans a little. Another may use either arm, so it
/// gives its whole upper body, if the names tell where that starts.
fn add_waving_mask(model: &mut Model) -> Result<()> {
    let (generated, raw) = (model.is_generated(), &mut model.raw);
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
