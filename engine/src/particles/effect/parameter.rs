//! The numbers of an effect that a program can change while it plays.

use super::check::LARGE;
use crate::base::error::ensure;
use crate::base::fault::{Checked, require, within};
use crate::particles::formula::check_parameter_name;

const MOST_PARAMETERS: usize = 16;

/// A number that formulas read by its name, and that [`Emitter::set`](crate::Emitter::set) changes for one entity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Letters, digits and underscores.
    pub name: String,
    /// Its value until one is set.
    pub default: f32,
    /// The least that it can be.
    pub min: f32,
    /// The most.
    pub max: f32,
}

impl Parameter {
    /// A parameter that can be from `min` to `max`.
    pub fn new(name: impl Into<String>, default: f32, [min, max]: [f32; 2]) -> Self {
        Self { name: name.into(), default, min, max }
    }

    /// Refuses a value that is out of its range.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), with the range.
    pub fn check(&self, value: f32) -> crate::Result<()> {
        let Self { name, min, max, .. } = self;
        ensure!(
            (*min..=*max).contains(&value),
            "the parameter {name} must be from {min} to {max}, not {value}"
        );
        Ok(())
    }

    fn check_among(&self, earlier: &[Self]) -> Checked {
        check_parameter_name(&self.name)?;
        let is_taken = earlier.iter().any(|other| other.name.eq_ignore_ascii_case(&self.name));
        require("", !is_taken, "another parameter has this name")?;
        within("range", self.min, -LARGE, LARGE)?;
        within("range", self.max, -LARGE, LARGE)?;
        require("range", self.min <= self.max, "the smaller value must come first")?;
        within("default", self.default, self.min, self.max)
    }
}

pub(super) fn check_all(parameters: &[Parameter]) -> Checked {
    let count = parameters.len();
    let cause = format_args!("has {count} entries; the limit is {MOST_PARAMETERS}");
    require("parameters", count <= MOST_PARAMETERS, cause)?;
    parameters.iter().enumerate().try_for_each(|(index, parameter)| {
        parameter
            .check_among(&parameters[..index])
            .map_err(|fault| fault.under(&parameter.name).under("parameters"))
    })
}
