//! Collects a program's operations. It works out constants, and lists each different operation once.

use std::collections::HashMap;

use super::program::{Binary, Input, Node, Operation, Program, Ternary, Unary};

#[derive(Default)]
pub(crate) struct Builder {
    operations: Vec<Operation>,
    known: HashMap<Operation, Node>,
}

impl Builder {
    pub fn finish(&self, outputs: &[Node]) -> Program {
        Program::new(&self.operations, outputs)
    }

    fn push(&mut self, operation: Operation) -> Node {
        *self.known.entry(operation).or_insert_with(|| {
            self.operations.push(operation);
            self.operations.len() - 1
        })
    }

    /// `None` unless the node is a constant.
    pub fn value_of(&self, node: Node) -> Option<f32> {
        match self.operations[node] {
            Operation::Constant(bits) => Some(f32::from_bits(bits)),
            _ => None,
        }
    }

    pub fn constant(&mut self, value: f32) -> Node {
        self.push(Operation::Constant(value.to_bits()))
    }

    pub fn input(&mut self, input: Input) -> Node {
        self.push(Operation::Input(input))
    }

    pub fn vector(&mut self, input: fn(usize) -> Input) -> [Node; 3] {
        [0, 1, 2].map(|axis| self.input(input(axis)))
    }

    pub fn unary(&mut self, kind: Unary, a: Node) -> Node {
        match self.value_of(a) {
            Some(a) => self.constant(kind.apply(a)),
            None => self.push(Operation::Unary(kind, [a])),
        }
    }

    pub fn binary(&mut self, kind: Binary, a: Node, b: Node) -> Node {
        match (kind, self.value_of(a), self.value_of(b)) {
            (_, Some(a), Some(b)) => self.constant(kind.apply(a, b)),
            (Binary::Add | Binary::Subtract, _, Some(0.0)) => a,
            (Binary::Multiply | Binary::Divide, _, Some(1.0)) => a,
            (Binary::Add, Some(0.0), _) | (Binary::Multiply, Some(1.0), _) => b,
            _ => self.push(Operation::Binary(kind, [a, b])),
        }
    }

    pub fn ternary(&mut self, kind: Ternary, operands: [Node; 3]) -> Node {
        match (kind, operands.map(|operand| self.value_of(operand))) {
            (_, [Some(a), Some(b), Some(c)]) => self.constant(kind.apply(a, b, c)),
            (Ternary::Select, [Some(condition), ..]) => operands[if condition != 0.0 { 1 } else { 2 }],
            _ => self.push(Operation::Ternary(kind, operands)),
        }
    }

    /// `a`, combined with a constant that comes second.
    pub fn with(&mut self, kind: Binary, a: Node, b: f32) -> Node {
        let b = self.constant(b);
        self.binary(kind, a, b)
    }

    /// The same where the constant comes first.
    pub fn after(&mut self, kind: Binary, a: f32, b: Node) -> Node {
        let a = self.constant(a);
        self.binary(kind, a, b)
    }

    /// `a + b * by`.
    pub fn plus(&mut self, a: Node, b: Node, by: Node) -> Node {
        let product = self.binary(Binary::Multiply, b, by);
        self.binary(Binary::Add, a, product)
    }

    pub fn select(&mut self, condition: Node, yes: Node, no: Node) -> Node {
        self.ternary(Ternary::Select, [condition, yes, no])
    }
}
