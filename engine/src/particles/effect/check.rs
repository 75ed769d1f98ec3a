//! The rules that an effect must keep. Keys are named as in an effect file.

use glam::Vec3;

use super::rules::{MOST_FIELDS, MOST_OBSTACLES};
use crate::base::fault::{Checked, require, within};
use crate::particles::{
    Between, Collider, Curve, Draw, Force, Look, Mesh, RawEmitter, Shape, Solid, Sprite, Texture,
};
use crate::steering::traits::Traits;

/// Also the most slots of one emitter over all the entities that play it.
pub(crate) const MOST_CAPACITY: u32 = 1_000_000_000;
pub(crate) const MOST_RATE: f64 = 1e9;
pub(crate) const LEAST_RATE: f64 = 1e-3;
pub(crate) const MOST_BURST: u32 = 100_000_000;
pub(crate) const MOST_RIBBON: u32 = 1 << 16;
pub(crate) const MOST_COLORS: usize = 8;
const MOST_EMITTERS: usize = 64;
const MOST_FORMULA_FORCES: usize = 4;
/// Products of two or three such values stay finite in 32 bits.
pub(crate) const LARGE: f32 = 1e6;
pub(crate) const SMALL: f32 = 1e-6;

fn signed(key: &str, value: f32) -> Checked {
    within(key, value, -LARGE, LARGE)
}

fn vector(key: &str, value: Vec3, least: f32) -> Checked {
    value.to_array().into_iter().try_for_each(|part| within(key, part, least, LARGE))
}

fn place(key: &str, value: Vec3) -> Checked {
    vector(key, value, -LARGE)
}

fn direction(key: &str, value: Vec3) -> Checked {
    place(key, value)?;
    require(key, value.length() >= SMALL, "must not be zero")
}

fn between(key: &str, value: Between, least: f32, most: f32) -> Checked {
    within(key, value.min, least, most)?;
    within(key, value.max, least, most)?;
    require(key, value.min <= value.max, "the smaller value must come first")
}

fn each<T>(key: &str, items: &[T], most: usize, check: impl Fn(usize, &T) -> Checked) -> Checked {
    require(key, items.len() <= most, format_args!("has {} entries; the limit is {most}", items.len()))?;
    items.iter().enumerate().try_for_each(|(index, item)| {
        check(index, item).map_err(|fault| fault.under(&format!("{key}[{index}]")))
    })
}

pub(crate) fn effect(emitters: &[RawEmitter]) -> Checked {
    require("emitter", !emitters.is_empty(), "an effect needs at least one")?;
    each("emitter", emitters, MOST_EMITTERS, |index, emitter| {
        births(emitter, &emitters[..index])?;
        motion(emitter)?;
        look(&emitter.look).map_err(|fault| fault.under("look"))
    })
}

fn births(emitter: &RawEmitter, earlier: &[RawEmitter]) -> Checked {
    let taken = |name: &str| !name.is_empty() && earlier.iter().any(|other| other.name == name);
    require("name", !taken(&emitter.name), format_args!("{:?} is already used", emitter.name))?;
    let ribbon = matches!(emitter.look.draw, Draw::Ribbon(_));
    within("capacity", emitter.capacity, 1, if ribbon { MOST_RIBBON } else { MOST_CAPACITY })?;
    if emitter.formulas.rate.is_some() {
        within("rate", emitter.rate, 0.0, MOST_RATE)?;
    } else if emitter.rate != 0.0 {
        within("rate", emitter.rate, LEAST_RATE, MOST_RATE)?;
    }
    within("delay", emitter.delay, 0.0, LARGE)?;
    within("duration", emitter.duration.unwrap_or(0.0), 0.0, LARGE)?;
    between("lifetime", emitter.lifetime, 0.001, 1000.0)?;
    each("bursts", &emitter.bursts, 64, |_, burst| {
        within("time", burst.time, 0.0, LARGE)?;
        within("count", burst.count, 0, MOST_BURST)?;
        within("every", burst.every.unwrap_or(1.0), 0.001, LARGE)
    })?;
    let in_a_second = emitter.bursts.iter().map(|burst| {
        f64::from(burst.count) * burst.every.map_or(1.0, |every| (1.0 / f64::from(every)).floor() + 1.0)
    });
    require("bursts", in_a_second.sum::<f64>() <= MOST_RATE, "give more than 1e9 births a second")?;
    within("per_strike", emitter.per_strike, 0, 1000)?;
    if let Some(births) = &emitter.on_event {
        within("on_event.count", births.count, 1, 1000)?;
        let is_alone = emitter.parent.is_none() && emitter.per_strike == 0;
        require("on_event", is_alone, "an emitter follows only one of a parent, strikes and clip events")?;
    }
    if let Some(parent) = &emitter.parent {
        require(
            "parent.name",
            taken(&parent.name),
            format_args!("no earlier emitter is named {:?}", parent.name),
        )?;
        within("parent.count", parent.count, 1, 1000)?;
        require("per_strike", emitter.per_strike == 0, "an emitter follows a parent or strikes, not both")?;
    } else if !emitter.follows_crowd() {
        return Ok(());
    }
    require(
        "rate",
        emitter.rate == 0.0 && emitter.formulas.rate.is_none(),
        "a sub-emitter has no rate of its own",
    )?;
    require("delay", emitter.delay == 0.0, "a sub-emitter has no delay of its own")?;
    require("duration", emitter.duration.is_none(), "a sub-emitter has no duration of its own")?;
    require("bursts", emitter.bursts.is_empty(), "a sub-emitter has no bursts of its own")?;
    require("shape", emitter.shape != Shape::Surface, "a sub-emitter cannot start on a surface")?;
    require("look.kind", !ribbon, "a sub-emitter cannot be a ribbon")
}

fn motion(emitter: &RawEmitter) -> Checked {
    place("position", emitter.position)?;
    shape(&emitter.shape).map_err(|fault| fault.under("shape"))?;
    direction("axis", emitter.axis)?;
    place("velocity", emitter.velocity)?;
    between("speed", emitter.speed, -LARGE, LARGE)?;
    signed("swirl", emitter.swirl)?;
    signed("inherit", emitter.inherit)?;
    between("mass", emitter.mass, 1e-9, LARGE)?;
    between("size", emitter.size, SMALL, LARGE)?;
    let spins = [emitter.spin.min, emitter.spin.max];
    require(
        "spin",
        spins.iter().all(|spin| spin.abs() <= 1000.0),
        "must be at most 57,295 degrees (1,000 radians) a second, either way",
    )?;
    between("spin", emitter.spin, -1000.0, 1000.0)?;
    vector("body", emitter.body.unwrap_or(Vec3::ONE), 0.001)?;
    let is_resized = emitter.formulas.size.is_some() && emitter.body.is_some();
    require("size", !is_resized, "a rigid body keeps its size, so that cannot be a formula; look.scale can")?;
    each("forces", &emitter.forces, 64, |_, each| force(each))?;
    let formulas = emitter.forces.iter().filter(|force| matches!(force, Force::Formula { .. }));
    require(
        "forces",
        formulas.count() <= MOST_FORMULA_FORCES,
        format_args!("at most {MOST_FORMULA_FORCES} may be of the kind formula"),
    )?;
    let fields = emitter.forces.iter().map(|force| match *force.base() {
        Force::Attractor { .. } | Force::Vortex { .. } => 1,
        Force::Curl { octaves, .. } => octaves as usize,
        Force::Gravity { .. } | Force::Drag { .. } | Force::Wind { .. } | Force::Spring { .. } => 0,
        Force::Formula { .. } | Force::Varying { .. } => 0,
    });
    require(
        "forces",
        fields.sum::<usize>() <= MOST_FIELDS,
        format_args!("attractors, vortices and octaves of curl may number {MOST_FIELDS} in all"),
    )?;
    each("colliders", &emitter.colliders, MOST_OBSTACLES, |_, each| collider(each))?;
    let count =
        |is_kind: fn(&Solid) -> bool| emitter.colliders.iter().filter(|each| is_kind(&each.solid)).count();
    let walls = count(|solid| matches!(solid, Solid::Walls { .. }));
    let crowds = count(|solid| matches!(solid, Solid::Crowd { .. }));
    require("colliders", walls.max(crowds) <= 1, "the walls and the crowd may each be listed once")?;
    require(
        "colliders",
        emitter.colliders.len() + walls <= MOST_OBSTACLES,
        format_args!("the limit is {MOST_OBSTACLES}, and the walls count as two"),
    )
}

fn shape(shape: &Shape) -> Checked {
    match *shape {
        Shape::Point | Shape::Surface => Ok(()),
        Shape::Sphere { radius, inner_radius } | Shape::Disc { radius, inner_radius } => {
            within("radius", radius, 0.0, LARGE)?;
            within("inner_radius", inner_radius, 0.0, radius)
        }
        Shape::Cone { angle, radius } => {
            require("angle", (0.0..=std::f32::consts::PI).contains(&angle), "must be from 0 to 180 degrees")?;
            within("radius", radius, 0.0, LARGE)
        }
        Shape::Box { size } => vector("size", size, 0.0),
    }
}

/// Formulas, and the numbers that they give, are checked when they are compiled.
pub(super) fn force(force: &Force) -> Checked {
    match *force {
        Force::Formula { .. } => Ok(()),
        Force::Varying { ref force, .. } => {
            let is_built_in = !matches!(**force, Force::Formula { .. } | Force::Varying { .. });
            require("kind", is_built_in, "only a built-in force can vary")
        }
        Force::Gravity { acceleration } => place("acceleration", acceleration),
        Force::Drag { coefficient } => within("coefficient", coefficient, 0.0, LARGE),
        Force::Wind { velocity, coefficient } => {
            place("velocity", velocity)?;
            within("coefficient", coefficient, 0.0, LARGE)
        }
        Force::Spring { position, stiffness } => {
            place("position", position)?;
            within("stiffness", stiffness, 0.0, LARGE)
        }
        Force::Attractor { position, strength, radius } => {
            place("position", position)?;
            signed("strength", strength)?;
            within("radius", radius, 0.001, LARGE)
        }
        Force::Vortex { position, axis, strength, pull, radius } => {
            place("position", position)?;
            direction("axis", axis)?;
            signed("strength", strength)?;
            signed("pull", pull)?;
            within("radius", radius, 0.001, LARGE)
        }
        Force::Curl { strength, size, octaves, drift } => {
            signed("strength", strength)?;
            within("size", size, 0.001, LARGE)?;
            within("octaves", octaves, 1, 4)?;
            place("drift", drift)
        }
    }
}

fn collider(collider: &Collider) -> Checked {
    within("bounce", collider.bounce, 0.0, 1.0)?;
    within("friction", collider.friction, 0.0, 100.0)?;
    match collider.solid {
        Solid::Terrain => require("attached", !collider.attached, "the ground cannot follow an entity"),
        Solid::Walls { height } => {
            require("attached", !collider.attached, "the walls cannot follow an entity")?;
            within("height", height, 0.001, 10_000.0)
        }
        Solid::Crowd { height, ref teams } => {
            require("attached", !collider.attached, "the crowd cannot follow an entity")?;
            within("height", height, 0.001, 10_000.0)?;
            teams.iter().try_for_each(|team| within("teams", u32::from(*team), 0, Traits::TEAM))
        }
        Solid::Plane { position, normal } => place("position", position).and(direction("normal", normal)),
        Solid::Sphere { position, radius } => {
            place("position", position).and(within("radius", radius, SMALL, LARGE))
        }
        Solid::Box { position, size, rotation } => {
            place("position", position).and(vector("size", size, SMALL))?;
            require("rotation", (0.5..2.0).contains(&rotation.length()), "is not a rotation")
        }
        Solid::Capsule { from, to, radius } => {
            place("from", from).and(place("to", to)).and(within("radius", radius, SMALL, LARGE))
        }
    }
}

fn curve<T: Copy>(key: &str, curve: &Curve<T>, value: impl Fn(T) -> Checked) -> Checked {
    require(key, !curve.keys.is_empty(), "needs at least one key")?;
    let mut last = 0.0;
    curve.keys.iter().try_for_each(|&(life, at)| {
        let in_order = life >= std::mem::replace(&mut last, life) && life <= 1.0;
        require(key, in_order, "the keys' shares of life must rise from 0 to 1")?;
        value(at)
    })
}

fn look(look: &Look) -> Checked {
    curve("color", &look.color, |color| vector("color", color, 0.0))?;
    curve("opacity", &look.opacity, |opacity| within("opacity", opacity, 0.0, 1.0))?;
    curve("scale", &look.scale, |scale| within("scale", scale, 0.0, LARGE))?;
    each("palette", &look.palette, MOST_COLORS, |_, color| vector("", *color, 0.0))?;
    if let Some(light) = look.light {
        within("light.intensity", light.intensity, 0.0, LARGE)?;
        within("light.range", light.range, 1e-3, LARGE)?;
        within("light.count", light.count, 1, 256)?;
    }
    match &look.draw {
        Draw::Hidden | Draw::Points => Ok(()),
        Draw::Sprites(surface) | Draw::Ribbon(surface) => sprite(surface),
        Draw::Mesh(mesh) => model(mesh).map_err(|fault| fault.under("mesh")),
    }
}

fn sprite(sprite: &Sprite) -> Checked {
    if let Texture::Image(image) = &sprite.texture {
        let pixels = u64::from(image.width) * u64::from(image.height);
        require(
            "texture",
            pixels > 0 && pixels == image.pixels.len() as u64,
            "its size and pixels disagree",
        )?;
    }
    sprite.sheet.into_iter().try_for_each(|frames| within("sheet", frames, 1, 32))?;
    within("frame_rate", sprite.frame_rate.unwrap_or(0.0), 0.0, 1000.0)?;
    within("stretch", sprite.stretch, 0.0, 100.0)?;
    within("softness", sprite.softness, 0.0, 1000.0)
}

fn model(model: &Mesh) -> Checked {
    let count = model.vertices.len();
    each("vertices", &model.vertices, 1 << 16, |_, vertex| place("", *vertex))?;
    require("colors", [0, count].contains(&model.colors.len()), "needs one colour for each vertex")?;
    each("colors", &model.colors, count, |_, color| vector("", *color, 0.0))?;
    require("triangles", !model.triangles.is_empty(), "needs at least one")?;
    each("triangles", &model.triangles, 1 << 17, |_, triangle| {
        let known = triangle.iter().all(|&index| (index as usize) < count);
        require("", known, format_args!("there are only {count} vertices"))
    })
}
