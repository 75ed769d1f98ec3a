//! The checked form of a formula: a list of operations on floats, each of which reads only earlier ones.
//!
//! A vector is three of them, and a condition is one or zero. There are no names, loops or jumps.

/// The result of the operation with this index.
pub(crate) type Node = usize;

/// What a kernel gives to a program. Vectors come one axis at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Input {
    Position(usize),
    Velocity(usize),
    /// The position of the entity.
    Origin(usize),
    /// The acceleration that the built-in forces give.
    BuiltIn(usize),
    Age,
    Lifetime,
    Id,
    Time,
    /// Half the seconds of the move that follows.
    HalfStep,
    Parameter(usize),
    /// The particle's random number of this stream.
    Random(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Negate,
    Abs,
    Floor,
    Sqrt,
    Sin,
    Cos,
    Atan,
    Exp,
    Log,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// The first if it is less, or else the second, which may be NaN.
    Min,
    /// Likewise.
    Max,
    Less,
    LessOrEqual,
    Equal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ternary {
    /// The second unless the first is zero, or else the third.
    Select,
    /// Value noise at a point.
    Noise,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    /// The bits of a float.
    Constant(u32),
    Input(Input),
    Unary(Unary, [Node; 1]),
    Binary(Binary, [Node; 2]),
    Ternary(Ternary, [Node; 3]),
}

impl Operation {
    pub fn operands(&self) -> &[Node] {
        match self {
            Self::Constant(_) | Self::Input(_) => &[],
            Self::Unary(_, operands) => operands,
            Self::Binary(_, operands) => operands,
            Self::Ternary(_, operands) => operands,
        }
    }

    fn renumbered(self, numbers: &[Node]) -> Self {
        let renumber = |node: Node| numbers[node];
        match self {
            Self::Constant(_) | Self::Input(_) => self,
            Self::Unary(kind, operands) => Self::Unary(kind, operands.map(renumber)),
            Self::Binary(kind, operands) => Self::Binary(kind, operands.map(renumber)),
            Self::Ternary(kind, operands) => Self::Ternary(kind, operands.map(renumber)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Program {
    pub operations: Vec<Operation>,
    pub outputs: Vec<Node>,
}

impl Program {
    /// Keeps only those of `all` that the outputs depend on.
    pub fn new(all: &[Operation], outputs: &[Node]) -> Self {
        let mut is_needed = vec![false; all.len()];
        outputs.iter().for_each(|output| is_needed[*output] = true);
        for (node, operation) in all.iter().enumerate().rev() {
            if is_needed[node] {
                operation.operands().iter().for_each(|operand| is_needed[*operand] = true);
            }
        }
        let mut numbers = Vec::with_capacity(all.len());
        let mut operations = Vec::new();
        for (operation, is_needed) in all.iter().zip(is_needed) {
            numbers.push(operations.len());
            operations.extend(is_needed.then(|| operation.renumbered(&numbers)));
        }
        Self { operations, outputs: outputs.iter().map(|output| numbers[*output]).collect() }
    }

    pub fn reads(&self, input: Input) -> bool {
        self.operations.contains(&Operation::Input(input))
    }
}
