//! The component that plays a particle effect.

use crate::Result;
use crate::particles::{Effect, Parameter};

/// Plays an effect at its entity's [`Transform`](crate::Transform). Spawn, move and despawn it in
/// any frame, as any hecs entity. With a [`Parent`](crate::kinematics::Parent) it follows that, and stops when that is gone.
///
/// Births are spread along the way that it moved in a step. Once born, particles are in the world.
///
/// ```
/// use throng::{Emitter, Simulation, Transform, glam::Vec3, hecs::World, particles::Effect};
///
/// let effect = Effect::parse("[[emitter]]\ncapacity = 100\nrate = 50\nlifetime = 2")?;
/// let mut world = World::new();
/// let mut simulation = Simulation::default();
/// world.spawn((Emitter::new(effect), Transform::at(Vec3::Y)));
/// simulation.step(&mut world, 1.0)?;
/// assert_eq!(simulation.particle_tally().alive, 50);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Emitter {
    /// Assigning a different one starts that. The old one's particles [`linger`](Self::linger). To have
    /// them go on under the new one, use [`Simulation::reload_effect`](crate::Simulation::reload_effect).
    pub effect: Effect,
    /// Stopping pauses the births and their clock. The particles live on.
    pub playing: bool,
    /// Whether the particles live out their time once the entity or this component is gone, or the effect is
    /// changed. On by default.
    pub linger: bool,
    /// Whether it starts as if it had been playing for its longest lifetime, as far as 1,000 steps reach. Off by default.
    pub warm_start: bool,
    pub(super) teleports: u32,
    pub(super) restarts: u32,
    /// The parameters that have been set, by name, so that they outlast a change of the effect.
    values: Vec<(String, f32)>,
}

impl Emitter {
    /// An emitter that is playing.
    pub fn new(effect: Effect) -> Self {
        Self {
            effect,
            playing: true,
            linger: true,
            warm_start: false,
            teleports: 0,
            restarts: 0,
            values: Vec::new(),
        }
    }

    /// The same, with [`warm_start`](Self::warm_start).
    #[must_use]
    pub fn warmed_up(self) -> Self {
        Self { warm_start: true, ..self }
    }

    /// Sets one of the effect's [parameters](Effect::parameters) for this entity, from the next step on. It also acts on
    /// the particles that are alive. Another effect with a parameter of that name takes the value over, within its range.
    ///
    /// # Errors
    /// If the effect has no such parameter, or the value is out of its range.
    pub fn set(&mut self, name: &str, value: f32) -> Result<()> {
        let parameter = self.effect.parameter(name)?;
        parameter.check(value)?;
        match self.values.iter_mut().find(|(name, _)| *name == parameter.name) {
            Some((_, known)) => *known = value,
            None => self.values.push((parameter.name.clone(), value)),
        }
        Ok(())
    }

    /// The value of one of the effect's parameters.
    ///
    /// # Errors
    /// If the effect has no such parameter.
    pub fn get(&self, name: &str) -> Result<f32> {
        self.effect.parameter(name).map(|parameter| self.value_of(parameter))
    }

    /// One for each of the effect's parameters.
    pub(super) fn values(&self) -> impl Iterator<Item = f32> {
        self.effect.parameters().iter().map(|parameter| self.value_of(parameter))
    }

    fn value_of(&self, parameter: &Parameter) -> f32 {
        let set = self.values.iter().find(|(name, _)| *name == parameter.name);
        set.map_or(parameter.default, |(_, value)| value.clamp(parameter.min, parameter.max))
    }

    /// Makes the next step's move a jump, which leaves no trail and passes on no velocity.
    pub fn teleport(&mut self) {
        self.teleports = self.teleports.wrapping_add(1);
    }

    /// Plays the effect again from its start, bursts included, with new random numbers.
    pub fn restart(&mut self) {
        self.restarts = self.restarts.wrapping_add(1);
        self.playing = true;
    }
}
