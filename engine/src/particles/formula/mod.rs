//! Formulas: from a user's text to one checked form, the [`Program`].
//!
//! Three back ends run that form. The plain interpreter is here, the one for blocks of lanes is in
//! `particles::simd`, and `gpu::particles` prints it as WGSL.

mod builder;
mod functions;
mod interpreter;
mod mistake;
mod parser;
mod program;
mod registers;
mod scope;
mod tokens;
mod value;

pub(crate) use self::builder::Builder;
pub(crate) use self::interpreter::NOISE_CELLS;
pub(crate) use self::parser::{check_size, compile};
pub(crate) use self::program::{Binary, Input, Node, Operation, Program, Ternary, Unary};
pub(crate) use self::registers::{BlockProgram, COLUMNS, Instruction, Opcode};
pub(crate) use self::scope::{Scope, check_parameter_name};
pub(crate) use self::value::Type;
