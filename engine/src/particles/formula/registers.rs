//! Lays a program out for the interpreter that runs each operation over a block of lanes.
//!
//! What is the same for all of an entity's particles is worked out once. Every other result gets a register, which is
//! used again after its last reader, so that a long formula still fits the first cache.

use super::program::{Binary, Input, Node, Operation, Program, Ternary, Unary};

/// The first sources are no registers, but the particles' own columns of position and velocity.
pub(crate) const COLUMNS: usize = 6;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Opcode {
    Input(Input),
    Unary(Unary),
    Binary(Binary),
    Ternary(Ternary),
    /// `b + a * c`. If one factor is the same in all lanes, it is `c`.
    AddProduct,
    /// `b - a * c`, likewise.
    SubtractProduct,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instruction {
    pub opcode: Opcode,
    /// The number of a register. It is none of the sources.
    pub target: usize,
    /// Each is a column, or [`COLUMNS`] plus a register.
    pub sources: [usize; 3],
}

#[derive(Debug)]
pub(crate) struct BlockProgram {
    /// Its outputs fill the first registers.
    pub uniform: Program,
    pub instructions: Vec<Instruction>,
    /// Registers.
    pub outputs: Vec<usize>,
    pub registers: usize,
}

/// An operation that differs from lane to lane, before it has registers.
struct Varying {
    node: Node,
    opcode: Opcode,
    operands: Vec<Node>,
}

impl BlockProgram {
    /// With `at_one_instant`, all lanes have the same time and the same step before them.
    pub fn new(program: &Program, at_one_instant: bool) -> Self {
        let Program { operations, outputs } = program;
        let is_uniform = find_uniform(operations, at_one_instant);
        let varying = list_varying(program, &is_uniform);

        let mut last_reader = vec![None; operations.len()];
        for (index, Varying { operands, .. }) in varying.iter().enumerate() {
            operands.iter().for_each(|operand| last_reader[*operand] = Some(index));
        }
        outputs.iter().for_each(|output| last_reader[*output] = Some(usize::MAX));

        let is_read = |node: &Node| last_reader[*node].is_some();
        let uniform = Vec::from_iter((0..operations.len()).filter(|node| is_uniform[*node]).filter(is_read));
        let mut source_of = vec![0; operations.len()];
        uniform.iter().zip(COLUMNS..).for_each(|(node, source)| source_of[*node] = source);

        let mut registers = uniform.len();
        let mut free = Vec::new();
        let mut instructions = Vec::new();
        for (index, Varying { node, opcode, operands }) in varying.iter().enumerate() {
            if let Some(column) = column_of(*opcode).filter(|_| !outputs.contains(node)) {
                source_of[*node] = column;
                continue;
            }
            let target = free.pop().unwrap_or_else(|| {
                registers += 1;
                registers - 1
            });
            source_of[*node] = COLUMNS + target;
            let sources = [0, 1, 2].map(|nth| operands.get(nth).map_or(0, |operand| source_of[*operand]));
            instructions.push(Instruction { opcode: *opcode, target, sources });
            for operand in operands.iter().filter(|operand| !is_uniform[**operand]) {
                if last_reader[*operand].take_if(|last| *last == index).is_some() {
                    free.extend(source_of[*operand].checked_sub(COLUMNS));
                }
            }
        }
        Self {
            uniform: Program::new(operations, &uniform),
            instructions,
            outputs: outputs.iter().map(|output| source_of[*output] - COLUMNS).collect(),
            registers,
        }
    }
}

fn column_of(opcode: Opcode) -> Option<usize> {
    match opcode {
        Opcode::Input(Input::Position(axis)) => Some(axis),
        Opcode::Input(Input::Velocity(axis)) => Some(3 + axis),
        _ => None,
    }
}

fn find_uniform(operations: &[Operation], at_one_instant: bool) -> Vec<bool> {
    let mut is_uniform: Vec<bool> = Vec::new();
    for operation in operations {
        is_uniform.push(match operation {
            Operation::Input(Input::Time | Input::HalfStep) => at_one_instant,
            Operation::Input(input) => matches!(input, Input::Parameter(_) | Input::Origin(_)),
            _ => operation.operands().iter().all(|operand| is_uniform[*operand]),
        });
    }
    is_uniform
}

/// A product whose only reader is a sum becomes part of that.
fn list_varying(program: &Program, is_uniform: &[bool]) -> Vec<Varying> {
    let operations = &program.operations;
    let mut readers = vec![0; operations.len()];
    operations
        .iter()
        .flat_map(Operation::operands)
        .chain(&program.outputs)
        .for_each(|node| readers[*node] += 1);
    let lone_product = |node: Node| match operations[node] {
        Operation::Binary(Binary::Multiply, factors) if readers[node] == 1 && !is_uniform[node] => {
            Some(factors)
        }
        _ => None,
    };
    let uniform_last = |[a, b]: [Node; 2]| if is_uniform[a] { [b, a] } else { [a, b] };
    let mut is_fused = vec![false; operations.len()];
    let mut varying = Vec::new();
    for (node, operation) in operations.iter().enumerate().filter(|(node, _)| !is_uniform[*node]) {
        let sum = match *operation {
            Operation::Binary(Binary::Add, [a, b]) if lone_product(a).is_some() => {
                Some((Opcode::AddProduct, b, a))
            }
            Operation::Binary(Binary::Add, [a, b]) => Some((Opcode::AddProduct, a, b)),
            Operation::Binary(Binary::Subtract, [a, b]) => Some((Opcode::SubtractProduct, a, b)),
            _ => None,
        };
        if let Some((opcode, term, product)) = sum
            && let Some([a, c]) = lone_product(product).map(uniform_last)
        {
            is_fused[product] = true;
            varying.push(Varying { node, opcode, operands: vec![a, term, c] });
            continue;
        }
        let opcode = match *operation {
            Operation::Constant(_) => continue,
            Operation::Input(input) => Opcode::Input(input),
            Operation::Unary(kind, _) => Opcode::Unary(kind),
            Operation::Binary(kind, _) => Opcode::Binary(kind),
            Operation::Ternary(kind, _) => Opcode::Ternary(kind),
        };
        let operands = match *operation {
            Operation::Binary(Binary::Add | Binary::Multiply, pair) => uniform_last(pair).to_vec(),
            _ => operation.operands().to_vec(),
        };
        varying.push(Varying { node, opcode, operands });
    }
    varying.retain(|varying| !is_fused[varying.node]);
    varying
}
