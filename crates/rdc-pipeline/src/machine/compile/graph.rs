//! A shader as the passes see it: a flat list of nodes, with phis in place of variables.

use std::ops::{Index, IndexMut, Range};

use rdc_shader::ir::{Expression, Memory, Value};

use crate::machine::trace::Note;

/// The constant 0, in every graph.
pub const ZERO: Value = Value(0);
/// The construct that holds all others.
pub const ROOT: usize = 0;

#[derive(Default)]
pub struct Graph {
    pub values: Vec<Facts>,
    /// What depends only on constants and on memory that does not change. It runs once for a draw.
    pub prologue: Vec<Node>,
    pub body: Vec<Step>,
    /// In the order that they begin.
    pub constructs: Vec<Construct>,
    pub joins: Vec<Join>,
}

/// What is known of a value.
#[derive(Clone, Copy)]
pub struct Facts {
    pub origin: Origin,
    /// It is all ones or all zeros.
    pub is_boolean: bool,
    /// It has been computed on every path to the statement that is being read.
    pub is_available: bool,
    pub is_live: bool,
    /// It can differ between the active lanes.
    pub is_varying: bool,
}

/// Indices of nodes hold until dead ones are dropped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Constant(u32),
    Input { slot: u32 },
    Prologue(u32),
    Body(u32),
    Phi { join: u32 },
}

pub struct Step {
    pub node: Node,
    /// The innermost construct around it. A construct's own `Begin`, `Else` and `End` are in it.
    pub construct: usize,
}

pub enum Node {
    Let {
        first: Value,
        expression: Expression,
    },
    /// Reads at `base + displacement`.
    Load {
        to: Value,
        memory: Memory,
        base: Value,
        displacement: u32,
        bytes: u8,
    },
    Sum(Box<Sum>),
    /// One of the paths to a join. It becomes a `Copy` for each phi that is live.
    Edge {
        join: usize,
        edge: usize,
    },
    Copy {
        to: Value,
        from: Value,
        exit: Option<Exit>,
    },
    Note(Box<Note>),
    Begin,
    Else,
    End,
    Break {
        target: usize,
    },
    /// What is left where a node has been joined to another.
    Nothing,
}

/// Products of floats that are summed from the first to the last, and then with an addend.
pub struct Sum {
    pub to: Value,
    /// The first of each pair is varying.
    pub products: Vec<[Value; 2]>,
    pub addend: Option<Value>,
    pub form: SumForm,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SumForm {
    Add,
    SubtractAddend,
    SubtractProduct,
}

/// A path out of a block or a loop.
#[derive(Clone, Copy)]
pub struct Exit {
    pub construct: usize,
    /// Other lanes can have left the construct before.
    pub follows_others: bool,
}

pub struct Construct {
    pub kind: Kind,
    pub parent: usize,
    /// How many constructs are around it.
    pub level: u16,
    /// Lanes that enter it together can take different paths to its end.
    pub is_divergent: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    If { condition: Value, is_negated: bool },
    Block,
    Loop,
}

/// A place where paths meet: the start of a loop, or the end of a loop or a block.
pub struct Join {
    pub phis: Range<u32>,
    pub edges: Vec<Edge>,
}

pub struct Edge {
    /// The index of its node.
    pub step: usize,
    /// What each phi takes.
    pub sources: Vec<Value>,
    /// `None` on a path to the start of a loop.
    pub exit: Option<Exit>,
}

impl Graph {
    pub fn new() -> Self {
        let root = Construct { kind: Kind::Block, parent: ROOT, level: 0, is_divergent: false };
        let mut graph = Self { constructs: vec![root], ..Self::default() };
        graph.add_value(Origin::Constant(0), true);
        graph
    }

    pub fn add_value(&mut self, origin: Origin, is_boolean: bool) -> Value {
        let is_varying = matches!(origin, Origin::Input { .. });
        self.values.push(Facts { origin, is_boolean, is_available: true, is_live: false, is_varying });
        Value(self.values.len() as u32 - 1)
    }

    pub fn next_value(&self) -> Value {
        Value(self.values.len() as u32)
    }

    pub fn known(&self, value: Value) -> Option<u32> {
        match self[value].origin {
            Origin::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// Whether it is the same throughout a draw.
    pub fn is_invariant(&self, value: Value) -> bool {
        matches!(self[value].origin, Origin::Constant(_) | Origin::Prologue(_))
    }

    pub fn expression(&self, value: Value) -> Option<&Expression> {
        let node = match self[value].origin {
            Origin::Prologue(index) => &self.prologue[index as usize],
            Origin::Body(index) => &self.body[index as usize].node,
            _ => return None,
        };
        match node {
            Node::Let { expression, .. } => Some(expression),
            _ => None,
        }
    }
}

impl Index<Value> for Graph {
    type Output = Facts;

    fn index(&self, value: Value) -> &Facts {
        &self.values[value.0 as usize]
    }
}

impl IndexMut<Value> for Graph {
    fn index_mut(&mut self, value: Value) -> &mut Facts {
        &mut self.values[value.0 as usize]
    }
}

impl Step {
    /// Visits each value that it reads, the condition of an `if` included.
    pub fn visit_operands(&mut self, constructs: &[Construct], visit: &mut dyn FnMut(Value)) {
        match (&mut self.node, constructs[self.construct].kind) {
            (Node::Begin, Kind::If { condition, .. }) => visit(condition),
            (node, _) => node.visit_operands(visit),
        }
    }
}

impl Node {
    pub fn visit_operands(&mut self, visit: &mut dyn FnMut(Value)) {
        match self {
            Self::Let { expression, .. } => expression.visit_operands(&mut |value| visit(*value)),
            Self::Load { memory, base, .. } => {
                memory.visit_operands(&mut |value| visit(*value));
                visit(*base);
            }
            Self::Sum(sum) => sum.products.iter().flatten().chain(&sum.addend).copied().for_each(visit),
            Self::Copy { from, .. } => visit(*from),
            Self::Note(note) => note.visit_operands(&mut |value| visit(*value)),
            Self::Edge { .. } | Self::Begin | Self::Else | Self::End | Self::Break { .. } | Self::Nothing => {}
        }
    }

    /// The values that it writes.
    pub fn results(&self) -> impl Iterator<Item = Value> + use<> {
        let range = match self {
            Self::Let { first, expression } => first.0..first.0 + expression.results(),
            Self::Load { to, .. } | Self::Copy { to, .. } => to.0..to.0 + 1,
            Self::Sum(sum) => sum.to.0..sum.to.0 + 1,
            _ => 0..0,
        };
        range.map(Value)
    }

    pub fn is_control(&self) -> bool {
        matches!(self, Self::Begin | Self::Else | Self::End | Self::Break { .. })
    }
}
