//! The names that a formula can read.

use std::f32::consts::{PI, TAU};

use super::builder::Builder;
use super::program::{Binary, Input, Node};
use super::tokens::is_name;
use super::value::Value;
use crate::base::fault::{Checked, require};
use crate::base::names::choose;

const BUILT_IN: [&str; 11] =
    ["position", "velocity", "origin", "age", "lifetime", "id", "time", "pi", "tau", "true", "false"];

/// What one formula can read.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub parameters: &'a [&'a str],
    /// The stream of its first `random()`. `None` if it is not worked out for each particle.
    pub first_stream: Option<u32>,
    pub position: Option<[Node; 3]>,
    pub velocity: Option<[Node; 3]>,
    /// Seconds that are added to the age and the time.
    pub lead: Option<Node>,
}

impl<'a> Scope<'a> {
    /// The parameters and the time.
    pub fn of_entity(parameters: &'a [&'a str]) -> Self {
        Self { parameters, first_stream: None, position: None, velocity: None, lead: None }
    }

    /// The value of a name, or why it has none. `locals` are the formula's own, the latest last.
    pub(super) fn read(
        &self,
        builder: &mut Builder,
        locals: &[(&str, Value)],
        name: &str,
    ) -> Result<Value, String> {
        let own = locals.iter().rev().map(|(name, _)| *name);
        let all = own.chain(self.parameters.iter().copied()).chain(BUILT_IN);
        let name = choose("value", name, all.map(|name| (name, name))).map_err(|error| error.to_string())?;
        if let Some((_, value)) = locals.iter().rfind(|(local, _)| *local == name) {
            return Ok(*value);
        }
        if let Some(index) = self.parameters.iter().position(|parameter| *parameter == name) {
            return Ok(Value::Float(builder.input(Input::Parameter(index))));
        }
        let later = |builder: &mut Builder, input: Input| {
            let start = builder.input(input);
            Value::Float(self.lead.map_or(start, |lead| builder.binary(Binary::Add, start, lead)))
        };
        let before_birth = || format!("{name} is not known yet, since this formula comes first at a birth");
        match name {
            "pi" => Ok(Value::Float(builder.constant(PI))),
            "tau" => Ok(Value::Float(builder.constant(TAU))),
            "true" | "false" => Ok(Value::Condition(builder.constant(f32::from(name == "true")))),
            "time" => Ok(later(builder, Input::Time)),
            _ if self.first_stream.is_none() => Err(Self::needs_particle(name)),
            "position" => self.position.map(Value::Vector).ok_or_else(before_birth),
            "velocity" => self.velocity.map(Value::Vector).ok_or_else(before_birth),
            "origin" => Ok(Value::Vector(builder.vector(Input::Origin))),
            "age" => Ok(later(builder, Input::Age)),
            "lifetime" => Ok(Value::Float(builder.input(Input::Lifetime))),
            _ => Ok(Value::Float(builder.input(Input::Id))),
        }
    }

    pub(super) fn needs_particle(name: &str) -> String {
        format!(
            "this formula is the same for all particles, so it can read parameters and time, but not {name}"
        )
    }
}

/// Refuses a name by which formulas could not read a parameter.
pub(crate) fn check_parameter_name(name: &str) -> Checked {
    require(
        "",
        is_name(name),
        "a name has only the letters a to z, digits and _, and does not start with a digit",
    )?;
    let is_taken = BUILT_IN.iter().any(|taken| taken.eq_ignore_ascii_case(name));
    require("", !is_taken, format_args!("{name:?} already has a meaning in formulas"))
}
