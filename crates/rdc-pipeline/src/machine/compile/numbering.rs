//! Adds nodes to a graph, and gives an expression that has been computed before its earlier value.

use foldhash::HashMap;
use rdc_shader::ir::{Binary, Expression, Unary, Value};

use super::graph::{Construct, Graph, Kind, Node, Origin, ROOT, Step, ZERO};

pub struct Numbering {
    pub graph: Graph,
    /// The innermost construct that is open.
    pub construct: usize,
    constants: HashMap<u32, Value>,
    inputs: HashMap<u32, Value>,
    computed: HashMap<Expression, Value>,
    /// The values of the body that are in `computed` and available, in order.
    available: Vec<Value>,
}

/// When an expression with the same operands gives the same result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeats {
    Never,
    InAnInvocation,
    InADraw,
}

/// A moment after which values can be forgotten.
#[derive(Clone, Copy)]
pub struct Scope(Value);

impl Numbering {
    pub fn new() -> Self {
        Self {
            graph: Graph::new(),
            construct: ROOT,
            constants: [(0, ZERO)].into_iter().collect(),
            inputs: HashMap::default(),
            computed: HashMap::default(),
            available: Vec::new(),
        }
    }

    pub fn constant(&mut self, bits: u32) -> Value {
        *self.constants.entry(bits).or_insert_with(|| self.graph.add_value(Origin::Constant(bits), bits == u32::MAX))
    }

    pub fn input(&mut self, slot: u32) -> Value {
        *self.inputs.entry(slot).or_insert_with(|| self.graph.add_value(Origin::Input { slot }, false))
    }

    /// Gives the index of its step.
    pub fn push(&mut self, node: Node) -> usize {
        self.graph.body.push(Step { node, construct: self.construct });
        self.graph.body.len() - 1
    }

    pub fn begin(&mut self, kind: Kind) -> usize {
        let parent = self.construct;
        let level = self.graph.constructs[parent].level + 1;
        self.construct = self.graph.constructs.len();
        self.graph.constructs.push(Construct { kind, parent, level, is_divergent: false });
        self.push(Node::Begin);
        self.construct
    }

    pub fn end(&mut self) {
        self.push(Node::End);
        self.construct = self.graph.constructs[self.construct].parent;
    }

    pub fn scope(&self) -> Scope {
        Scope(self.graph.next_value())
    }

    /// Forgets the values that some path to the next statement has skipped.
    pub fn forget_since(&mut self, scope: Scope) {
        while let Some(value) = self.available.pop_if(|value| *value >= scope.0) {
            self.graph[value].is_available = false;
        }
    }

    /// Gives the expression's first result.
    pub fn add(&mut self, mut expression: Expression, repeats: Repeats) -> Value {
        if repeats == Repeats::Never {
            return self.define(expression, false);
        }
        if let Some(&earlier) = self.computed.get(&expression)
            && self.graph[earlier].is_available
        {
            return earlier;
        }
        let mut is_invariant = repeats == Repeats::InADraw;
        expression.visit_operands(&mut |operand| is_invariant &= self.graph.is_invariant(*operand));
        let first = self.define(expression.clone(), is_invariant);
        self.computed.insert(expression, first);
        if !is_invariant {
            self.available.push(first);
        }
        first
    }

    fn define(&mut self, expression: Expression, is_invariant: bool) -> Value {
        let first = self.graph.next_value();
        let origin = match is_invariant {
            true => Origin::Prologue(self.graph.prologue.len() as u32),
            false => Origin::Body(self.graph.body.len() as u32),
        };
        let is_boolean = self.is_boolean(&expression);
        for _ in 0..expression.results() {
            self.graph.add_value(origin, is_boolean);
        }
        let node = match expression {
            Expression::Load { memory, offset, bytes } => {
                let (base, displacement) = self.split_sum(offset);
                Node::Load { to: first, memory, base, displacement, bytes }
            }
            expression => Node::Let { first, expression },
        };
        if is_invariant {
            self.graph.prologue.push(node);
        } else {
            self.push(node);
        }
        first
    }

    /// An integer as the sum of a value and a constant.
    pub fn split_sum(&self, value: Value) -> (Value, u32) {
        if let Some(&Expression::Binary(Binary::Add, left, right)) = self.graph.expression(value)
            && let Some(constant) = self.graph.known(right)
        {
            return (left, constant);
        }
        self.graph.known(value).map_or((value, 0), |constant| (ZERO, constant))
    }

    fn is_boolean(&self, expression: &Expression) -> bool {
        use Binary::*;
        let all = |operands: &[Value]| operands.iter().all(|&operand| self.graph[operand].is_boolean);
        match *expression {
            Expression::Binary(FloatEqual | FloatNotEqual | FloatLess | FloatLessOrEqual | Equal | NotEqual, ..) => {
                true
            }
            Expression::Binary(UnsignedLess | UnsignedLessOrEqual | SignedLess | SignedLessOrEqual, ..) => true,
            Expression::Binary(And | Or | Xor, left, right) => all(&[left, right]),
            Expression::Unary(Unary::Not, operand) => all(&[operand]),
            Expression::Select { condition, then, otherwise } => all(&[condition, then, otherwise]),
            _ => matches!(expression, Expression::IsHelper),
        }
    }
}
