//! From a checked emitter to its rules.

use glam::{Quat, Vec2, Vec3};

use super::codes::*;
use super::{EmitterRules, Field, LARGE_SLOT_GROUP, MANY_SLOTS, Obstacle, SLOT_GROUP};
use crate::math::random::hash;
use crate::particles::clock::ticks;
use crate::particles::effect::schedule::Schedule;
use crate::particles::{Between, Collider, Draw, Force, Formulas, RawEmitter, Shape, Solid, Trigger};

impl EmitterRules {
    /// Bakes a checked emitter, whose sub-emitters wait for `triggers`. Its births may form a ring only if it has a
    /// `schedule` that shows them to fit.
    pub fn new(
        emitter: &RawEmitter,
        schedule: Option<&Schedule>,
        triggers: impl Iterator<Item = Trigger>,
        parameters: usize,
    ) -> Self {
        let range = |value: Between| Vec2::new(value.min, value.max - value.min);
        let share = |inner: f32, outer: f32| if outer > 0.0 { inner / outer } else { 0.0 };
        let (shape, extent) = match emitter.shape {
            Shape::Point => (SHAPE_SPHERE, Vec3::ZERO),
            Shape::Sphere { radius, inner_radius } => {
                (SHAPE_SPHERE, Vec3::new(radius, share(inner_radius, radius).powi(3), 0.0))
            }
            Shape::Cone { angle, radius } => {
                (SHAPE_CONE, Vec3::new(radius, 2.0 * (angle / 2.0).sin().powi(2), 0.0))
            }
            Shape::Box { size } => (SHAPE_BOX, size),
            Shape::Disc { radius, inner_radius } => {
                (SHAPE_DISC, Vec3::new(radius, share(inner_radius, radius).powi(2), 0.0))
            }
            Shape::Surface => (SHAPE_SURFACE, Vec3::ZERO),
        };
        let least_life = ticks(emitter.lifetime.min) as u32;
        let slot_group = if emitter.capacity < MANY_SLOTS { SLOT_GROUP } else { LARGE_SLOT_GROUP };
        let mut rules = Self {
            position: emitter.position,
            shape,
            velocity: emitter.velocity,
            inherit: emitter.inherit,
            extent,
            swirl: emitter.swirl,
            axis: Quat::from_rotation_arc(Vec3::Y, emitter.axis.normalize()),
            half_box: emitter.body.unwrap_or(Vec3::splat(1.0)) / 2.0,
            births_per_event: emitter.births_per_event(),
            speed: range(emitter.speed),
            mass: range(emitter.mass),
            size: range(emitter.size),
            spin: range(emitter.spin),
            least_life,
            life_choices: ticks(emitter.lifetime.max) as u32 - least_life + 1,
            capacity: emitter.capacity,
            stride: emitter.capacity.next_multiple_of(slot_group),
            ..Self::default()
        };
        for force in &emitter.forces {
            rules.add_force(force);
        }
        for collider in &emitter.colliders {
            rules.add_collider(collider);
        }
        let formulas = &emitter.formulas;
        let has_force = |is_kind: fn(&Force) -> bool| emitter.forces.iter().any(is_kind);
        let has_formulas = has_force(|force| matches!(force, Force::Formula { .. }))
            || Formulas { rate: None, ..formulas.clone() } != Formulas::default();
        let has_varying_spring = has_force(
            |force| matches!(force, Force::Varying { force, .. } if matches!(**force, Force::Spring { .. })),
        );
        let is_ring = rules.births_per_event == 0
            && formulas.rate.is_none()
            && schedule.is_some_and(|schedule| {
                schedule.most_within(rules.longest_life()) <= emitter.capacity.into()
            });
        let own = [
            (HAS_BODY, emitter.body.is_some()),
            (HAS_MASS_RANGE, rules.mass.y > 0.0),
            (HAS_SPRING, rules.stiffness > 0.0 || has_varying_spring),
            (HAS_FORMULAS, has_formulas),
            (HAS_KILL_FORMULA, formulas.kill.is_some()),
            (HAS_VARYING_FORCES, has_force(|force| matches!(force, Force::Varying { .. }))),
            (HAS_PARENT, rules.births_per_event > 0),
            (HAS_STRIKES, emitter.follows_crowd()),
            (HAS_WALLS, rules.wall_height > 0.0),
            (HAS_CROWD, rules.agent_height > 0.0),
            (HAS_REPORTS, emitter.report_hits),
            (HAS_TERRAIN, rules.obstacles().iter().any(Obstacle::is_terrain)),
            (HAS_ATTACHED, emitter.colliders.iter().any(|collider| collider.attached)),
            (HAS_SLOT_SEARCH, !is_ring),
            (HAS_LINKS, !is_ring && matches!(emitter.look.draw, Draw::Ribbon(_))),
        ];
        let features = own.into_iter().filter(|(_, has)| *has).map(|(feature, _)| feature);
        rules.features = features.chain(triggers.map(Trigger::feature)).fold(0, |all, one| all | one);
        rules.lay_out(formulas, parameters as u32);
        rules
    }

    /// Finds room for the columns that formulas fill, and for the values that they read.
    fn lay_out(&mut self, formulas: &Formulas, parameters: u32) {
        let first = self.look_column() as u32;
        let columns = [
            (&mut self.color_column, &formulas.color, 3),
            (&mut self.opacity_column, &formulas.opacity, 1),
            (&mut self.scale_column, &formulas.scale, 1),
            (&mut self.size_column, &formulas.size, 1),
        ];
        for (column, _, count) in columns.into_iter().filter(|(_, formula, _)| formula.is_some()) {
            *column = first + self.look_columns;
            self.look_columns += count;
        }
        self.first_force = if self.has(HAS_FORMULAS) { 1 + parameters } else { 0 };
        let forces = FORCE_WORDS + (size_of_val(self.fields()) / 4) as u32;
        self.value_words = self.first_force + if self.has(HAS_VARYING_FORCES) { forces } else { 0 };
    }

    /// The same rules with other numbers for their built-in forces.
    pub fn with_forces(&self, forces: impl Iterator<Item = Force>) -> Self {
        let none = Vec3::ZERO;
        let mut rules = Self {
            gravity: none,
            drag: 0.0,
            push: none,
            stiffness: 0.0,
            anchor: none,
            field_count: 0,
            ..*self
        };
        forces.for_each(|force| rules.add_force(&force));
        rules
    }

    fn add_force(&mut self, force: &Force) {
        match *force {
            Force::Formula { .. } => {}
            Force::Varying { ref force, .. } => self.add_force(force),
            Force::Gravity { acceleration } => self.gravity += acceleration,
            Force::Drag { coefficient } => self.drag += coefficient,
            Force::Wind { velocity, coefficient } => {
                self.drag += coefficient;
                self.push += velocity * coefficient;
            }
            Force::Spring { position, stiffness } => {
                self.stiffness += stiffness;
                self.anchor = self.anchor.lerp(position, stiffness / self.stiffness.max(f32::MIN_POSITIVE));
            }
            Force::Attractor { position, strength, radius } => {
                let core = radius * radius;
                self.add_field(Field { position, kind: FIELD_ATTRACTOR, strength, core, ..Field::default() });
            }
            Force::Vortex { position, axis, strength, pull, radius } => {
                let axis = axis.normalize();
                let core = radius * radius;
                let kind = FIELD_VORTEX;
                self.add_field(Field { position, kind, axis, strength, core, pull, ..Field::default() });
            }
            Force::Curl { strength, size, octaves, drift } => {
                for octave in 0..octaves {
                    let fineness = (1 << octave) as f32;
                    self.add_field(Field {
                        // The noise is still at the corners of its cells, so those of two octaves
                        // must not coincide, nor lie at the origin.
                        position: Vec3::new(0.37, 0.61, 0.29) * (octave + 1) as f32,
                        kind: FIELD_CURL,
                        axis: drift * fineness / size,
                        strength: strength / fineness,
                        frequency: fineness / size,
                        salt: hash(self.field_count + 1),
                        ..Field::default()
                    });
                }
            }
        }
    }

    fn add_collider(&mut self, collider: &Collider) {
        let obstacle = Obstacle::new(collider);
        self.add_obstacle(obstacle);
        match collider.solid {
            Solid::Walls { height } => {
                self.wall_height = height;
                self.add_obstacle(Obstacle { radius: Obstacle::WALL_RADII[1], ..obstacle });
            }
            Solid::Crowd { height, ref teams } => {
                self.agent_height = height;
                self.teams = teams.iter().map(|team| 1 << team).reduce(|a, b| a | b).unwrap_or(u32::MAX);
            }
            _ => {}
        }
    }

    fn add_obstacle(&mut self, obstacle: Obstacle) {
        self.obstacles[self.obstacle_count as usize] = obstacle;
        self.obstacle_count += 1;
    }

    fn add_field(&mut self, field: Field) {
        self.fields[self.field_count as usize] = field;
        self.field_count += 1;
    }
}

impl Obstacle {
    fn new(collider: &Collider) -> Self {
        let level = Quat::IDENTITY;
        let far = Vec3::NEG_Y * 1e12;
        let (kind, position, extent, radius, rotation) = match collider.solid {
            Solid::Plane { position, normal } => (SOLID_PLANE, position, normal.normalize(), 0.0, level),
            Solid::Terrain => (SOLID_PLANE, Vec3::ZERO, Vec3::Y, Self::TERRAIN_RADIUS, level),
            Solid::Walls { .. } => (SOLID_BOX, far, Vec3::ZERO, Self::WALL_RADII[0], level),
            Solid::Crowd { .. } => (SOLID_CAPSULE, far, Vec3::ZERO, Self::AGENT_RADIUS, level),
            Solid::Sphere { position, radius } => (SOLID_CAPSULE, position, Vec3::ZERO, radius, level),
            Solid::Capsule { from, to, radius } => (SOLID_CAPSULE, from, to - from, radius, level),
            Solid::Box { position, size, rotation } => {
                (SOLID_BOX, position, size / 2.0, 0.0, rotation.normalize())
            }
        };
        let Collider { bounce, friction, kill, attached, .. } = *collider;
        let kill = kill.into();
        let attached = attached.into();
        Self { position, kind, extent, radius, rotation, bounce, friction, kill, attached }
    }
}
