//! The formulas that are worked out once a step for each entity: the rate, and the numbers of the built-in forces.

use glam::Vec3;

use super::check::{self, LARGE, LEAST_RATE, MOST_RATE};
use super::force::Key;
use crate::base::fault::{Checked, Fault};
use crate::particles::formula::{Builder, Input, Program, Scope, Type, check_size, compile};
use crate::particles::{Force, RawEmitter};

/// What such a formula reads.
#[derive(Clone, Copy)]
pub(crate) struct EntityInputs<'a> {
    pub time: f32,
    pub parameters: &'a [f32],
}

impl EntityInputs<'_> {
    fn evaluate(self, program: &Program) -> Vec3 {
        Vec3::from_array(program.evaluate(|input| match input {
            Input::Parameter(index) => self.parameters[index],
            _ => self.time,
        }))
    }
}

#[derive(Debug)]
struct VaryingForce {
    /// As it is at the start, with the parameters' defaults.
    usual: Force,
    programs: Vec<(String, Program)>,
}

#[derive(Debug)]
pub(crate) struct EntityPrograms {
    /// With the number that it multiplies.
    rate: Option<(f64, Program)>,
    /// All the forces, if any of them varies.
    forces: Vec<VaryingForce>,
}

fn program_of(names: &[&str], text: &str, wanted: Type) -> Checked<Program> {
    let mut builder = Builder::default();
    let outputs = compile(&mut builder, Scope::of_entity(names), text, wanted)?;
    check_size(&builder, &outputs)?;
    Ok(builder.finish(&outputs))
}

impl EntityPrograms {
    /// `names` are those of the parameters.
    pub fn new(emitter: &RawEmitter, names: &[&str], start: EntityInputs<'_>) -> Checked<Self> {
        let rate = emitter.formulas.rate.as_deref().map(|text| program_of(names, text, Type::Float));
        let rate = rate.transpose().map_err(|fault| fault.under("rate"))?;
        let varies = emitter.forces.iter().any(|force| matches!(force, Force::Varying { .. }));
        let built_in =
            emitter.forces.iter().enumerate().filter(|(_, force)| !matches!(force, Force::Formula { .. }));
        let forces = built_in.filter(|_| varies).map(|(index, force)| {
            VaryingForce::new(force, names, start).map_err(|fault| fault.under(&format!("forces[{index}]")))
        });
        Ok(Self {
            rate: rate.map(|program| (emitter.rate, program)),
            forces: forces.collect::<Checked<_>>()?,
        })
    }

    /// `None` if the rate is no formula. One that is negative or NaN counts as zero.
    pub fn rate(&self, inputs: EntityInputs<'_>) -> Option<f64> {
        let (factor, program) = self.rate.as_ref()?;
        let rate = factor * f64::from(inputs.evaluate(program).x);
        Some(if rate >= LEAST_RATE { rate.min(MOST_RATE) } else { 0.0 })
    }

    pub fn has_rate(&self) -> bool {
        self.rate.is_some()
    }

    /// The mean of that rate over the first seconds of the emitter's births.
    pub fn mean_rate(&self, parameters: &[f32], emitter: &RawEmitter) -> Option<f64> {
        const SAMPLES: u16 = 240;
        const SECONDS: f32 = 12.0;
        let seconds = emitter.duration.unwrap_or(SECONDS).min(SECONDS);
        let time = |sample: u16| emitter.delay + seconds * (f32::from(sample) + 0.5) / f32::from(SAMPLES);
        let rates = (0..SAMPLES).map(|sample| self.rate(EntityInputs { time: time(sample), parameters }));
        Some(rates.sum::<Option<f64>>()? / f64::from(SAMPLES))
    }

    /// The built-in forces. There are none unless one varies.
    pub fn forces(&self, inputs: EntityInputs<'_>) -> impl Iterator<Item = Force> {
        self.forces.iter().map(move |force| force.at(inputs))
    }
}

impl VaryingForce {
    fn new(force: &Force, names: &[&str], start: EntityInputs<'_>) -> Checked<Self> {
        let mut usual = force.base().clone();
        let mut programs = Vec::new();
        let formulas = if let Force::Varying { formulas, .. } = force { &formulas[..] } else { &[] };
        for (key, text) in formulas {
            let compile = |wanted| program_of(names, text, wanted).map_err(|fault| fault.under(key));
            let program = match usual.key_mut(key) {
                Some(Key::Float(float, least)) => compile(Type::Float)
                    .inspect(|program| *float = start.evaluate(program).x.clamp(least, LARGE)),
                Some(Key::Vector(vector)) => {
                    compile(Type::Vector).inspect(|program| *vector = start.evaluate(program))
                }
                None => Err(Fault::new(key, "this force has no such number for a formula to give")),
            };
            programs.push((key.clone(), program?));
        }
        check::force(&usual)?;
        Ok(Self { usual, programs })
    }

    /// Each number is held to its range. If the force is still not valid, it is as it was at the start.
    fn at(&self, inputs: EntityInputs<'_>) -> Force {
        let mut force = self.usual.clone();
        for (key, program) in &self.programs {
            let value = inputs.evaluate(program).map(|part| part.clamp(-LARGE, LARGE));
            match force.key_mut(key) {
                Some(Key::Float(float, least)) => *float = value.x.clamp(least, LARGE),
                Some(Key::Vector(vector)) => *vector = value,
                None => {}
            }
        }
        if check::force(&force).is_ok() { force } else { self.usual.clone() }
    }
}
