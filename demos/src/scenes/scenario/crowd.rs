//! A scenario's agents: it spawns them, and takes away those who leave.

use throng::animation::Animator;
use throng::glam::{Vec2, Vec3};
use throng::kinematics::Ik;
use throng::navigation::{Area, Destination};
use throng::steering::{Query, Steer};
use throng::{Error, Resident, ResidentSpec, Result, Tint, random};

use super::{feet, fighters};
use crate::content::model::Model;
use crate::scenario::placing::{Occupied, OpenGround};
use crate::scenario::{Group, Scenario};
use crate::scene::baked_model::ClipSet;
use crate::scene::spawn::NewAgent;
use crate::scene::variety::Variety;
use crate::scene::{Scene, SceneOptions};

/// In metres: that of the built-in character, for which speeds and flows match measured people.
const PERSON_RADIUS: f32 = 0.2;
/// The random sequence of the first group's places.
const FIRST_PLACES: u32 = 0x706c_0000;
/// The queries for those who leave list at most so many agents in a step, and each at most the second number.
const MOST_LISTED: [usize; 2] = [1 << 18, 1024];
/// In radii: how far outside its goal an agent that has arrived can be.
const LEEWAY: f32 = 3.0;

/// Unless the file says, no larger crowd bends its legs to the ground.
const MOST_WITH_FEET: usize = 100_000;

/// The component that says which of a scenario's agents an entity is.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// The index of its group.
    pub group: usize,
    /// Its own index in that.
    pub index: usize,
    /// Where it started.
    pub start: Vec3,
}

/// One group as it runs.
struct Source {
    /// Its index among the crowd's varieties.
    variety: usize,
    steer: Steer,
    /// One for each of the variety's models.
    extras: Vec<Extras>,
    color: Option<Vec3>,
    goals: Vec<Area>,
    /// The way that they face at first, if they have no goal.
    ahead: Vec2,
    leaves: bool,
    /// `None` unless they fight.
    health: Option<u16>,
    open: OpenGround,
    rate: Option<f32>,
    count: usize,
    spawned: usize,
    left: usize,
}

/// What a group's agents of one model have besides their gaits.
struct Extras {
    fighting: Option<Animator>,
    feet: Option<Ik>,
}

impl Extras {
    fn new(character: &throng::Character, group: &Group, has_feet: bool) -> Result<Self> {
        let machine = group.fighting.as_ref().map(|fighting| fighters::machine(character, fighting.health));
        Ok(Self {
            fighting: machine.transpose()?.map(Animator::new),
            feet: has_feet.then(|| feet::goals(character)).flatten(),
        })
    }
}

pub(super) struct Crowd {
    varieties: Vec<Variety>,
    sources: Vec<Source>,
    wounds: fighters::Wounds,
    spawned: usize,
}

impl Crowd {
    /// Spawns the agents that are there from the start. The groups keep their shares of the scene's count.
    pub fn new(scene: &mut Scene, options: &SceneOptions, scenario: &Scenario) -> Result<Self> {
        options.check_steered(scene.agents)?;
        let mut crowd =
            Self { varieties: Vec::new(), sources: Vec::new(), wounds: Default::default(), spawned: 0 };
        let mut loaded: Vec<&Group> = Vec::new();
        let mut destinations: Vec<Destination> = Vec::new();
        let mut occupied = Occupied::default();
        let total = scene.agents as u64;
        let scaled = |agents: usize| (agents as u64 * total / scenario.agents().max(1) as u64) as usize;
        let mut before = 0;
        let has_heights = scene.simulation.ground().heights().is_some();
        let has_feet = has_heights && scenario.ground.feet.unwrap_or(scene.agents <= MOST_WITH_FEET);
        for (nth, group) in scenario.groups.iter().enumerate() {
            let known = loaded.iter().position(|other| other.shares_models_with(group));
            if known.is_none() {
                let at_key = |(key, error)| scenario.error(&format!("group[{nth}].{key}"), error);
                crowd.varieties.push(load_variety(scene, options, group).map_err(at_key)?);
                loaded.push(group);
            }
            let variety = known.unwrap_or(loaded.len() - 1);
            let steer = steer_of(group, &crowd.varieties[variety], &mut destinations)?;
            let models = crowd.varieties[variety].models().iter();
            let extras =
                models.map(|model| Extras::new(&model.character, group, has_feet)).collect::<Result<_>>()?;
            if group.fighting.is_some() && !options.resident {
                return Err(scenario.error(
                    &format!("group[{nth}].health"),
                    "only residents fight, and those are turned off",
                ));
            }
            let key = random::key(options.settings.seed, FIRST_PLACES + nth as u32);
            let mut open = OpenGround::new(scene.simulation.ground(), group.area, steer.radius, key);
            let count = scaled(before + group.count) - scaled(before);
            before += group.count;
            let places = match group.rate {
                Some(_) => open.draw(|_| true).map(|_| Vec::new()).ok_or(0),
                None => occupied.place(&mut open, count),
            };
            let places = places.map_err(|fit| {
                let cause = format_args!(
                    "it has room for {fit} agents of radius {} outside the walls, not {count}",
                    steer.radius
                );
                scenario.error(&format!("group[{nth}].area"), cause)
            })?;
            let Group { color, leaves, rate, .. } = *group;
            // A tint at random would spoil the colours that were chosen.
            let color = color.or(group.choices.has_palettes().then_some(Vec3::ONE));
            let goals = group.goals.clone();
            crowd.sources.push(Source {
                variety,
                steer,
                extras,
                color,
                goals,
                ahead: towards_enemies(scenario, group),
                leaves,
                health: group.fighting.as_ref().map(|fighting| fighting.health),
                open,
                rate,
                count,
                spawned: 0,
                left: 0,
            });
            places.into_iter().try_for_each(|place| crowd.spawn(scene, nth, place))?;
        }
        Ok(crowd)
    }

    fn spawn(&mut self, scene: &mut Scene, group: usize, place: Vec2) -> Result<()> {
        let source = &mut self.sources[group];
        let variety = &self.varieties[source.variety];
        let start = Vec3::new(place.x, scene.simulation.ground().height(place), place.y);
        let goal = source.goals.iter().min_by(|a, b| a.distance(place).total_cmp(&b.distance(place)));
        let ahead = goal.map_or(source.ahead, |goal| place.clamp(goal.min(), goal.max()) - place);
        let (agent, transform, tint) = variety.body(self.spawned, start, ahead.x.atan2(ahead.y));
        let mut spec = ResidentSpec::new(transform)
            .tinted(source.color.map_or(tint, |color| Tint(color.powf(2.2))))
            .walking(variety.locomotion(self.spawned))
            .steered(source.steer.clone());
        spec.variant = variety.variant(self.spawned)?;
        let extras = &source.extras[variety.model_index(self.spawned)];
        spec.animator.clone_from(&extras.fighting);
        let entity = scene.spawn(NewAgent { character: agent.character(), spec })?;
        // It has just been spawned, so neither insertion fails.
        let _ = scene.world.insert_one(entity, Member { group, index: source.spawned, start });
        if let Some(feet) = extras.feet.clone() {
            match scene.world.query_one_mut::<&mut Resident>(entity) {
                Ok(resident) => resident.set_ik(feet)?,
                Err(_) => drop(scene.world.insert_one(entity, feet)),
            }
        }
        source.spawned += 1;
        self.spawned += 1;
        Ok(())
    }

    /// Precedes each step.
    pub fn update(&mut self, scene: &mut Scene) -> Result<()> {
        for nth in 0..self.sources.len() {
            let Source { rate: Some(rate), count, spawned, .. } = self.sources[nth] else { continue };
            let due = ((scene.seconds * f64::from(rate)) as usize + 1).min(count);
            for _ in spawned..due {
                let Some(place) = self.sources[nth].open.draw(|_| true) else { break };
                self.spawn(scene, nth, place)?;
            }
        }
        self.wounds
            .take_hits(scene, |entity| self.sources[scene.world.get::<&Member>(entity).ok()?.group].health)?;
        self.despawn_arrivals(scene);
        self.ask_for_arrivals(scene)
    }

    fn despawn_arrivals(&mut self, scene: &mut Scene) {
        let found = scene.simulation.answers().iter().flat_map(|answer| &answer.found);
        for entity in found.filter(|found| found.arrived).filter_map(|found| found.entity) {
            let Ok(group) = scene.world.get::<&Member>(entity).map(|member| member.group) else { continue };
            let source = &mut self.sources[group];
            if source.leaves && scene.world.despawn(entity).is_ok() {
                source.left += 1;
            }
        }
    }

    fn ask_for_arrivals(&self, scene: &mut Scene) -> Result<()> {
        let leaving = || self.sources.iter().filter(|source| source.leaves && source.left < source.spawned);
        let goals: usize = leaving().map(|source| source.goals.len()).sum();
        let [in_all, in_each] = MOST_LISTED;
        let most = (in_all / goals.max(1)).clamp(1, in_each).min(self.spawned);
        let areas = leaving()
            .flat_map(|source| source.goals.iter().map(|goal| goal.grown(LEEWAY * source.steer.radius)));
        areas
            .take(in_all)
            .try_for_each(|area| scene.simulation.ask(Query::area(area).at_most(most as u32)).map(drop))
    }
}

/// From a group that chases to the first of another team, and otherwise +Z.
fn towards_enemies(scenario: &Scenario, group: &Group) -> Vec2 {
    let enemies =
        scenario.groups.iter().find(|other| group.chases && other.team != 0 && other.team != group.team);
    enemies.map_or(Vec2::Y, |enemies| enemies.area.center() - group.area.center())
}

/// A group without a model of its own has those of the options. An error comes with the group's key that it is about.
fn load_variety(
    scene: &mut Scene,
    options: &SceneOptions,
    group: &Group,
) -> std::result::Result<Variety, (String, Error)> {
    let of_model = |error| ("model".to_owned(), error);
    let mut options = options.clone();
    if let Some(file) = &group.model {
        let model = Model::open(Some(file)).map_err(of_model)?;
        scene.files.extend(model.files());
        options.models = vec![model];
        options.clips = Vec::new();
    }
    if options.models.is_empty() {
        options.models.push(Model::open(None).map_err(of_model)?);
    }
    if !group.clips.is_empty() {
        options.clips.clone_from(&group.clips);
    }
    for model in &mut options.models {
        group.fighting.iter().try_for_each(|fighting| fighters::add_clips(model, fighting))?;
        group.choices.add_to(&mut model.raw)?;
    }
    Variety::prepared(scene, &options, ClipSet::Everyday, fighters::prepare).map_err(of_model)
}

/// Groups with the same goals share one of the `destinations`, and so a flow field.
fn steer_of(group: &Group, variety: &Variety, destinations: &mut Vec<Destination>) -> Result<Steer> {
    let radii = variety
        .models()
        .iter()
        .map(|model| if model.tints_only_clothes { PERSON_RADIUS } else { model.radius });
    let mut steer = Steer::new(group.radius.unwrap_or(radii.fold(0.0, f32::max)), group.speed);
    steer.mass = group.mass;
    steer.team = group.team;
    steer.holds_ground = group.holds;
    if group.chases {
        steer.chase();
    } else if let Some(shared) = destinations.iter().find(|known| known.areas() == group.goals) {
        steer.head_for(shared.clone());
    } else if !group.goals.is_empty() {
        let destination = Destination::new(&group.goals)?;
        destinations.push(destination.clone());
        steer.head_for(destination);
    }
    Ok(steer)
}
