//! The keys of an `[[emitter]]`. Angles are degrees in a file.

use glam::{EulerRot, Quat, Vec3};
use toml::de::DeValue;

use super::assets::Folder;
use super::values::set_or_formula;
use crate::base::fault::{Checked, within};
use crate::base::toml_table::{KindReader, Read, TomlTable, list, word};
use crate::particles::{
    Between, Burst, Collider, EventBirths, ParentEmitter, RawEmitter, Shape, Solid, Trigger,
};
use crate::steering::traits::Traits;

pub(super) fn read(value: &DeValue<'_>, folder: Option<&Folder<'_>>) -> Checked<RawEmitter> {
    TomlTable::read(value, |table| {
        let mut emitter = RawEmitter::new(table.need("capacity")?, 0.0, 0.0);
        emitter.formulas.rate = set_or_formula(table, "rate", &mut emitter.rate)?;
        if emitter.formulas.rate.is_some() {
            emitter.rate = 1.0;
        }
        table.set("name", &mut emitter.name)?;
        table.set("delay", &mut emitter.delay)?;
        table.set("duration", &mut emitter.duration)?;
        table.set("bursts", &mut emitter.bursts)?;
        table.set("parent", &mut emitter.parent)?;
        table.set("per_strike", &mut emitter.per_strike)?;
        table.set("on_event", &mut emitter.on_event)?;
        if emitter.bursts.is_empty() && emitter.on_event.is_none() && emitter.births_per_event() == 0 {
            table.insist("rate");
        }
        table.insist("lifetime");
        table.set("lifetime", &mut emitter.lifetime)?;
        table.set("kill", &mut emitter.formulas.kill)?;
        emitter.formulas.position = set_or_formula(table, "position", &mut emitter.position)?;
        table.set("shape", &mut emitter.shape)?;
        table.set("axis", &mut emitter.axis)?;
        emitter.formulas.velocity = set_or_formula(table, "velocity", &mut emitter.velocity)?;
        table.set("speed", &mut emitter.speed)?;
        table.set("swirl", &mut emitter.swirl)?;
        table.set("inherit", &mut emitter.inherit)?;
        table.set("mass", &mut emitter.mass)?;
        emitter.formulas.size = set_or_formula(table, "size", &mut emitter.size)?;
        if emitter.formulas.size.is_some() {
            emitter.size = 1.0.into();
        }
        let Between { min, max } = table.or("spin", emitter.spin)?;
        emitter.spin = [min, max].map(f32::to_radians).into();
        table.set("forces", &mut emitter.forces)?;
        table.set("colliders", &mut emitter.colliders)?;
        table.set("report_hits", &mut emitter.report_hits)?;
        table.set("body", &mut emitter.body)?;
        let look = table.with("look", |value| super::look::read(value, folder, &mut emitter.formulas))?;
        emitter.look = look.unwrap_or_default();
        Ok(emitter)
    })
}

impl Read for Burst {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        TomlTable::read(value, |table| {
            Ok(Self {
                time: table.or("time", 0.0)?,
                count: table.need("count")?,
                every: table.or("every", None)?,
            })
        })
    }
}

impl Read for EventBirths {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        TomlTable::read(value, |table| Ok(Self { name: table.need("name")?, count: table.or("count", 1)? }))
    }
}

impl Read for Trigger {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        word(value, "trigger", [("death", Self::Death), ("collision", Self::Collision)])
    }
}

impl Read for ParentEmitter {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        TomlTable::read(value, |table| {
            Ok(Self {
                name: table.need("name")?,
                on: table.or("on", Trigger::Death)?,
                count: table.or("count", 1)?,
            })
        })
    }
}

const SHAPES: &[(&str, KindReader<Shape>)] = &[
    ("point", |_| Ok(Shape::Point)),
    ("sphere", |table| {
        Ok(Shape::Sphere { radius: table.need("radius")?, inner_radius: table.or("inner_radius", 0.0)? })
    }),
    ("cone", |table| {
        Ok(Shape::Cone { angle: table.need::<f32>("angle")?.to_radians(), radius: table.or("radius", 0.0)? })
    }),
    ("box", |table| Ok(Shape::Box { size: table.need("size")? })),
    ("disc", |table| {
        Ok(Shape::Disc { radius: table.need("radius")?, inner_radius: table.or("inner_radius", 0.0)? })
    }),
    ("surface", |_| Ok(Shape::Surface)),
];

impl Read for Shape {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        TomlTable::read(value, |table| table.by_kind("shape", SHAPES))
    }
}

const SOLIDS: &[(&str, KindReader<Solid>)] = &[
    ("plane", |table| {
        Ok(Solid::Plane { position: table.or("position", Vec3::ZERO)?, normal: table.or("normal", Vec3::Y)? })
    }),
    ("sphere", |table| {
        Ok(Solid::Sphere { position: table.or("position", Vec3::ZERO)?, radius: table.need("radius")? })
    }),
    ("box", |table| {
        let [x, y, z] = table.or("rotation", [0.0; 3])?.map(f32::to_radians);
        let rotation = Quat::from_euler(EulerRot::ZYX, z, y, x);
        Ok(Solid::Box { position: table.or("position", Vec3::ZERO)?, size: table.need("size")?, rotation })
    }),
    ("ground", |_| Ok(Solid::Terrain)),
    ("walls", |table| Ok(Solid::Walls { height: table.or("height", 2.0)? })),
    ("crowd", |table| {
        let team = |value: &DeValue<'_>| {
            let team = u32::read(value)?;
            within("", team, 0, Traits::TEAM).map(|()| team as u8)
        };
        let teams = table.with("teams", |value| list(value, team))?.unwrap_or_default();
        Ok(Solid::Crowd { height: table.or("height", 1.75)?, teams })
    }),
    ("capsule", |table| {
        Ok(Solid::Capsule { from: table.need("from")?, to: table.need("to")?, radius: table.need("radius")? })
    }),
];

impl Read for Collider {
    fn read(value: &DeValue<'_>) -> Checked<Self> {
        TomlTable::read(value, |table| {
            let mut collider = Self::new(table.by_kind("collider", SOLIDS)?);
            table.set("attached", &mut collider.attached)?;
            table.set("bounce", &mut collider.bounce)?;
            table.set("friction", &mut collider.friction)?;
            table.set("kill", &mut collider.kill)?;
            Ok(collider)
        })
    }
}
