//! Reads a formula by precedence climbing, checks its types, and adds its operations to a program.

use super::builder::Builder;
use super::functions::{FUNCTIONS, operate};
use super::mistake::{Mistake, Parsed};
use super::program::{Input, Node};
use super::scope::Scope;
use super::tokens::{Token, cut};
use super::value::{Type, Value};
use crate::base::fault::{Checked, require};
use crate::base::names::choose;

const MOST_CHARACTERS: usize = 2000;
const MOST_DEPTH: usize = 32;
const MOST_OPERATIONS: usize = 1000;
/// The streams of `random(0)` and those after it. The emitter's own numbers lie below.
const NUMBERED_STREAMS: std::ops::Range<u32> = 64..320;

/// The operators between two values, from the loosest to the tightest.
const LEVELS: [&[&str]; 5] =
    [&["||"], &["&&"], &["<", "<=", ">", ">=", "==", "!="], &["+", "-"], &["*", "/", "%"]];

/// Adds the operations of `text`, and returns those that hold its result. One that is no vector is there three times.
pub(crate) fn compile(
    builder: &mut Builder,
    scope: Scope<'_>,
    text: &str,
    wanted: Type,
) -> Checked<[Node; 3]> {
    let length = text.chars().count();
    require(
        "",
        length <= MOST_CHARACTERS,
        format_args!("the formula has {length} characters; the limit is {MOST_CHARACTERS}"),
    )?;
    let result = cut(text).and_then(|tokens| {
        Parser { builder, scope, tokens, next: 0, depth: 0, locals: Vec::new() }.formula(wanted)
    });
    result.map(Value::axes).map_err(|mistake| mistake.locate(text))
}

/// Refuses a formula whose `result` takes too many operations.
pub(crate) fn check_size(builder: &Builder, result: &[Node]) -> Checked {
    let operations = builder.finish(result).operations.len();
    require(
        "",
        operations <= MOST_OPERATIONS,
        format_args!(
            "the formula comes to {operations} operations on floats; the limit is {MOST_OPERATIONS}"
        ),
    )
}

struct Parser<'a> {
    builder: &'a mut Builder,
    scope: Scope<'a>,
    tokens: Vec<(usize, Token<'a>)>,
    next: usize,
    depth: usize,
    locals: Vec<(&'a str, Value)>,
}

/// Such as `(vec3, float)`.
fn types_of(values: &[Value]) -> String {
    format!("({})", Vec::from_iter(values.iter().map(|value| value.ty().to_string())).join(", "))
}

impl<'a> Parser<'a> {
    fn peek(&self) -> (usize, Token<'a>) {
        self.tokens[self.next]
    }

    /// Takes the next token if it is one of `symbols`, and returns its offset and the symbol.
    fn take(&mut self, symbols: &[&str]) -> Option<(usize, &'static str)> {
        let (offset, Token::Symbol(symbol)) = self.peek() else { return None };
        symbols.contains(&symbol).then(|| {
            self.next += 1;
            (offset, symbol)
        })
    }

    fn unexpected(&self, expected: &str) -> Mistake {
        let (offset, found) = self.peek();
        Mistake::new(offset, format_args!("expected {expected}, but found {found}"))
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        self.take(&[symbol]).map(drop).ok_or_else(|| self.unexpected(&format!("{symbol:?}")))
    }

    /// Runs `read` for what follows the bracket or the operator at `offset`.
    fn nested<T>(&mut self, offset: usize, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MOST_DEPTH {
            return Err(Mistake::new(
                offset,
                format_args!("the formula is nested more than {MOST_DEPTH} deep"),
            ));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn operate(&mut self, (offset, symbol): (usize, &str), operands: &[Value]) -> Parsed<Value> {
        operate(self.builder, symbol, operands)
            .ok_or_else(|| Mistake::new(offset, format_args!("{symbol} cannot take {}", types_of(operands))))
    }

    /// Any number of `name = value;`, and then the result.
    fn formula(mut self, wanted: Type) -> Parsed<Value> {
        while let [(_, Token::Name(name)), (_, Token::Symbol("=")), ..] = self.tokens[self.next..] {
            self.next += 2;
            let value = self.choice()?;
            self.expect(";")?;
            self.locals.push((name, value));
        }
        let (offset, _) = self.peek();
        let value = self.choice()?;
        if self.peek().1 != Token::End {
            return Err(self.unexpected("an operator or the end of the formula"));
        }
        if value.ty() != wanted {
            return Err(Mistake::new(
                offset,
                format_args!("expected a {wanted}, but this is a {}", value.ty()),
            ));
        }
        Ok(value)
    }

    fn choice(&mut self) -> Parsed<Value> {
        let test = self.chain(0)?;
        let Some(operator) = self.take(&["?"]) else { return Ok(test) };
        let yes = self.nested(operator.0, Self::choice)?;
        self.expect(":")?;
        let no = self.nested(operator.0, Self::choice)?;
        self.operate(operator, &[test, yes, no])
    }

    /// Values with the operators of one of the [`LEVELS`] between them.
    fn chain(&mut self, level: usize) -> Parsed<Value> {
        let Some(symbols) = LEVELS.get(level) else { return self.signed() };
        let mut left = self.chain(level + 1)?;
        while let Some(operator) = self.take(symbols) {
            let right = self.chain(level + 1)?;
            left = self.operate(operator, &[left, right])?;
        }
        Ok(left)
    }

    fn signed(&mut self) -> Parsed<Value> {
        if let Some(operator) = self.take(&["-", "+", "!"]) {
            let operand = self.nested(operator.0, Self::signed)?;
            return self.operate(operator, &[operand]);
        }
        let mut base = self.primary()?;
        while self.take(&["."]).is_some() {
            base = self.swizzle(base)?;
        }
        let Some(operator) = self.take(&["^"]) else { return Ok(base) };
        let exponent = self.nested(operator.0, Self::signed)?;
        self.operate(operator, &[base, exponent])
    }

    fn swizzle(&mut self, value: Value) -> Parsed<Value> {
        let (offset, Token::Name(letters)) = self.peek() else { return Err(self.unexpected("x, y or z")) };
        self.next += 1;
        let Value::Vector(axes) = value else {
            return Err(Mistake::new(offset, format_args!("a {} has no parts; a vec3 has", value.ty())));
        };
        let part = |letter: char| "xyz".find(letter.to_ascii_lowercase()).map(|axis| axes[axis]);
        match letters.chars().map(part).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[one]) => Ok(Value::Float(one)),
            Some(&[x, y, z]) => Ok(Value::Vector([x, y, z])),
            _ => Err(Mistake::new(
                offset,
                format_args!("expected one or three of x, y and z, not {letters:?}"),
            )),
        }
    }

    fn primary(&mut self) -> Parsed<Value> {
        let (offset, token) = self.peek();
        if !matches!(token, Token::Number(_) | Token::Name(_) | Token::Symbol("(")) {
            return Err(self.unexpected("a value"));
        }
        self.next += 1;
        match token {
            Token::Number(number) => Ok(Value::Float(self.builder.constant(number))),
            Token::Name(name) if self.take(&["("]).is_some() => {
                let arguments = self.nested(offset, Self::arguments)?;
                self.call(name, &arguments).map_err(|cause| Mistake::new(offset, cause))
            }
            Token::Name(name) => {
                self.scope.read(self.builder, &self.locals, name).map_err(|cause| Mistake::new(offset, cause))
            }
            _ => {
                let value = self.nested(offset, Self::choice)?;
                self.expect(")").map(|()| value)
            }
        }
    }

    fn arguments(&mut self) -> Parsed<Vec<Value>> {
        let mut arguments = Vec::new();
        while self.take(&[")"]).is_none() {
            if !arguments.is_empty() && self.take(&[","]).is_none() {
                return Err(self.unexpected("\",\" or \")\""));
            }
            arguments.push(self.choice()?);
        }
        Ok(arguments)
    }

    fn call(&mut self, name: &str, arguments: &[Value]) -> Result<Value, String> {
        let all = FUNCTIONS.iter().map(|function| (function.0, Some(function))).chain([("random", None)]);
        match choose("function", name, all).map_err(|error| error.to_string())? {
            Some((name, takes, apply)) => apply(self.builder, arguments)
                .ok_or_else(|| format!("{name} takes {takes}, not {}", types_of(arguments))),
            None => self.random(arguments),
        }
    }

    fn random(&mut self, arguments: &[Value]) -> Result<Value, String> {
        let Some(next_stream) = &mut self.scope.first_stream else {
            return Err(Scope::needs_particle("random"));
        };
        let mut draw = |builder: &mut Builder| {
            *next_stream += 1;
            builder.input(Input::Random(*next_stream - 1))
        };
        let builder = &mut *self.builder;
        let value = match *arguments {
            [] => Some(Value::Float(draw(builder))),
            [Value::Float(number)] => {
                let count = NUMBERED_STREAMS.len() as f32;
                let is_valid = |number: &f32| number.fract() == 0.0 && (0.0..count).contains(number);
                let stream = builder.value_of(number).filter(is_valid).map(|number| number as u32);
                stream
                    .map(|stream| Value::Float(builder.input(Input::Random(NUMBERED_STREAMS.start + stream))))
            }
            _ => Value::each(arguments, |[least, most]| {
                let share = draw(builder);
                builder.mix(least, most, share)
            }),
        };
        value.ok_or_else(|| {
            format!(
                "random takes nothing, a whole constant below {}, or two floats or vec3s, not this {}",
                NUMBERED_STREAMS.len(),
                types_of(arguments)
            )
        })
    }
}
