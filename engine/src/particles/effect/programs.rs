//! Compiles the formulas that an emitter works out for each particle.

use crate::base::fault::Checked;
use crate::particles::formula::{
    Binary, BlockProgram, Builder, Input, Node, Program, Scope, Type, check_size, compile,
};
use crate::particles::{Force, RawEmitter};

/// Each formula has so many streams for its calls of `random`, which is more than the longest can make.
const STREAMS_PER_FORMULA: u32 = 1024;

/// One program, as the interpreters of both CPU paths take it.
#[derive(Debug)]
pub(crate) struct Compiled {
    pub program: Program,
    /// For particles that are born at different ticks.
    pub for_births: BlockProgram,
    /// For those that are all at the start or the end of a step.
    pub for_living: BlockProgram,
}

impl Compiled {
    fn new(builder: &Builder, outputs: &[Node]) -> Self {
        let program = builder.finish(outputs);
        Self {
            for_births: BlockProgram::new(&program, false),
            for_living: BlockProgram::new(&program, true),
            program,
        }
    }
}

#[derive(Debug)]
pub(crate) struct ParticlePrograms {
    /// These two are added at a birth, in the entity's frame.
    pub position: Option<Compiled>,
    pub velocity: Option<Compiled>,
    /// The mean over a move, from the state at its start.
    pub acceleration: Option<Compiled>,
    /// From the state at the end of a step: whether the particle dies, and then the columns of its look.
    pub ending: Option<Compiled>,
}

struct Compiler<'a> {
    builder: Builder,
    parameters: &'a [&'a str],
}

impl ParticlePrograms {
    pub fn new(emitter: &RawEmitter, parameters: &[&str]) -> Checked<Self> {
        let mut compiler = Compiler { builder: Builder::default(), parameters };
        let formulas = &emitter.formulas;
        let position = compiler.builder.vector(Input::Position);
        let at_birth = Scope { position: Some(position), ..compiler.scope(1) };
        Ok(Self {
            position: compiler.start("position", formulas.position.as_deref(), compiler.scope(0))?,
            velocity: compiler.start("velocity", formulas.velocity.as_deref(), at_birth)?,
            acceleration: compiler.acceleration(&emitter.forces)?,
            ending: compiler.ending(emitter)?,
        })
    }

    pub fn all(&self) -> [Option<&Program>; 4] {
        [&self.position, &self.velocity, &self.acceleration, &self.ending]
            .map(|compiled| compiled.as_ref().map(|compiled| &compiled.program))
    }

    /// Whether a step needs each particle's time of death.
    pub fn reads_age(&self) -> bool {
        [&self.acceleration, &self.ending]
            .into_iter()
            .flatten()
            .any(|compiled| compiled.program.reads(Input::Age))
    }
}

impl<'a> Compiler<'a> {
    /// For the formula with this number. It has no position or velocity yet.
    fn scope(&self, number: usize) -> Scope<'a> {
        let first_stream = Some((1 + number as u32) * STREAMS_PER_FORMULA);
        Scope { first_stream, ..Scope::of_entity(self.parameters) }
    }

    fn scope_of_living(&mut self, number: usize) -> Scope<'a> {
        let position = Some(self.builder.vector(Input::Position));
        let velocity = Some(self.builder.vector(Input::Velocity));
        Scope { position, velocity, ..self.scope(number) }
    }

    fn checked(&mut self, key: &str, scope: Scope<'_>, text: &str, wanted: Type) -> Checked<[Node; 3]> {
        let result = compile(&mut self.builder, scope, text, wanted);
        result
            .and_then(|nodes| check_size(&self.builder, &nodes).map(|()| nodes))
            .map_err(|fault| fault.under(key))
    }

    fn start(&mut self, key: &str, text: Option<&str>, scope: Scope<'_>) -> Checked<Option<Compiled>> {
        let outputs = text.map(|text| self.checked(key, scope, text, Type::Vector)).transpose()?;
        Ok(outputs.map(|outputs| Compiled::new(&self.builder, &outputs)))
    }

    /// The midpoint method: the formulas are taken half a move ahead. To know the velocity there, they are first taken
    /// with the velocity that the built-in forces alone would give. What does not read it is listed only once.
    fn acceleration(&mut self, forces: &[Force]) -> Checked<Option<Compiled>> {
        let mut formulas = Vec::new();
        for (index, force) in forces.iter().enumerate() {
            if let Force::Formula { acceleration } = force {
                let scope = self.scope_of_living(8 + formulas.len());
                self.checked(&format!("forces[{index}].acceleration"), scope, acceleration, Type::Vector)?;
                formulas.push((scope, acceleration));
            }
        }
        if formulas.is_empty() {
            return Ok(None);
        }
        let builder = &mut self.builder;
        let half_step = builder.input(Input::HalfStep);
        let ahead = |builder: &mut Builder, start: [Node; 3], change: [Node; 3]| {
            [0, 1, 2].map(|axis| builder.plus(start[axis], change[axis], half_step))
        };
        let position = builder.vector(Input::Position);
        let mut velocity = builder.vector(Input::Velocity);
        let middle = ahead(builder, position, velocity);
        if formulas.len() < forces.len() {
            let built_in = builder.vector(Input::BuiltIn);
            velocity = ahead(builder, velocity, built_in);
        }
        let sum_at = |builder: &mut Builder, velocity: [Node; 3]| {
            formulas.iter().try_fold([builder.constant(0.0); 3], |sum, (scope, text)| {
                let scope = Scope {
                    position: Some(middle),
                    velocity: Some(velocity),
                    lead: Some(half_step),
                    ..*scope
                };
                let term = compile(builder, scope, text, Type::Vector)?;
                Checked::Ok([0, 1, 2].map(|axis| builder.binary(Binary::Add, sum[axis], term[axis])))
            })
        };
        let estimate = sum_at(builder, velocity)?;
        let velocity = ahead(builder, velocity, estimate);
        let outputs = sum_at(builder, velocity)?;
        Ok(Some(Compiled::new(builder, &outputs)))
    }

    fn ending(&mut self, emitter: &RawEmitter) -> Checked<Option<Compiled>> {
        let formulas = &emitter.formulas;
        let all = [
            ("kill", &formulas.kill, Type::Condition),
            ("look.color", &formulas.color, Type::Vector),
            ("look.opacity", &formulas.opacity, Type::Float),
            ("look.scale", &formulas.scale, Type::Float),
            ("size", &formulas.size, Type::Float),
        ];
        if all.iter().all(|(_, text, _)| text.is_none()) {
            return Ok(None);
        }
        let mut outputs = Vec::from_iter(formulas.kill.is_none().then(|| self.builder.constant(0.0)));
        for (number, (key, text, wanted)) in (2..).zip(all) {
            let Some(text) = text else { continue };
            let scope = self.scope_of_living(number);
            let nodes = self.checked(key, scope, text, wanted)?;
            outputs.extend(&nodes[..if wanted == Type::Vector { 3 } else { 1 }]);
        }
        Ok(Some(Compiled::new(&self.builder, &outputs)))
    }
}
