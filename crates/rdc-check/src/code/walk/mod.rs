//! Builds a shader's graph, in one pass over its statements.
//!
//! A variable is followed exactly while its last write is sure to have run. Otherwise it can be any that was ever written.

mod expressions;
mod outputs;

use rdc_shader::ir::{self, Expression, Statement, Value, Variable};

use self::outputs::Output;
use super::graph::{Graph, Making, NodeId, Reach};

/// A variable that is computed with, or is output, though no statement before has written it.
#[derive(Clone, Copy)]
pub struct UnwrittenRead {
    pub variable: Variable,
    /// From 1.
    pub line: Option<u32>,
    pub(super) node: NodeId,
    /// False under a branch in a loop, which may wait for an earlier round to write it.
    pub(super) is_certain: bool,
}

#[derive(Clone, Copy)]
struct Word {
    node: NodeId,
    /// Its value if every index in it is 0.
    base: u32,
    /// The variable that it is a copy of, from before that was written.
    unwritten: Option<Variable>,
}

#[derive(Clone, Copy)]
struct Write {
    word: Word,
    place: Place,
}

/// Where a statement is.
#[derive(Clone, Copy, Default)]
struct Place {
    /// Statements that run together. Region 0 runs in every invocation.
    region: usize,
    /// The region of the innermost loop's body, or 0.
    in_loop: usize,
    is_under_branch: bool,
}

pub struct Walk<'a> {
    shader: &'a ir::Shader,
    pub graph: Graph,
    pub inputs: Vec<NodeId>,
    pub resources: Vec<NodeId>,
    pub is_written: Vec<bool>,
    pub stores: bool,
    pub unwritten_reads: Vec<UnwrittenRead>,
    /// By value.
    words: Vec<Word>,
    /// By variable: the choice among all its writes, and the last of them.
    variables: Vec<(NodeId, Option<Write>)>,
    arrays: Vec<NodeId>,
    /// By output slot: the writes that can be its last.
    outputs: Vec<Vec<Output>>,
    is_region_open: Vec<bool>,
    /// By label: how deep its block or loop is.
    depths: Vec<usize>,
    line: Option<u32>,
}

impl<'a> Walk<'a> {
    pub fn of(shader: &'a ir::Shader) -> Self {
        let mut graph = Graph::default();
        let [zero, other] = [Making::Zero, Making::Other].map(|making| graph.add(making, Vec::new()));
        let word = |bits: &Option<u32>| Word {
            node: if *bits == Some(0) { zero } else { other },
            base: bits.unwrap_or(0),
            unwritten: None,
        };
        let mut nodes = |count: usize, making| (0..count).map(|_| graph.add(making, Vec::new())).collect::<Vec<_>>();
        let mut walk = Self {
            shader,
            inputs: nodes(shader.inputs.len(), Making::Other),
            resources: nodes(shader.resources.len(), Making::Other),
            variables: nodes(shader.variables.len(), Making::Choice).into_iter().map(|all| (all, None)).collect(),
            arrays: nodes(shader.arrays.len(), Making::Choice),
            graph,
            is_written: vec![false; shader.outputs.len()],
            outputs: vec![Vec::new(); shader.outputs.len()],
            stores: false,
            unwritten_reads: Vec::new(),
            words: shader.constants.iter().map(word).collect(),
            is_region_open: vec![true],
            depths: vec![0; shader.labels as usize],
            line: None,
        };
        walk.body(&shader.body, Place::default(), 0);
        walk.emit(Place::default());
        walk
    }

    /// Gives the depth of the outermost block or loop that a break in it leaves.
    fn body(&mut self, statements: &[Statement], mut place: Place, depth: usize) -> usize {
        let mut left = usize::MAX;
        let mut regions = Vec::new();
        for statement in statements {
            let leaves = self.statement(statement, place, depth + 1);
            // What follows a break that may be taken is a region of its own.
            if leaves <= depth {
                place.region = self.open_region();
                regions.push(place.region);
                left = left.min(leaves);
            }
        }
        regions.into_iter().for_each(|region| self.is_region_open[region] = false);
        left
    }

    fn open_region(&mut self) -> usize {
        self.is_region_open.push(true);
        self.is_region_open.len() - 1
    }

    fn statement(&mut self, statement: &Statement, place: Place, depth: usize) -> usize {
        match statement {
            Statement::Let { first, expression } => self.expression(*first, expression, place),
            Statement::If { condition, then, otherwise } => {
                self.graph.mark(self.word(*condition).node, Reach::USED);
                let branch = |statements: &Vec<Statement>| {
                    let region = self.open_region();
                    let left = self.body(statements, Place { region, is_under_branch: true, ..place }, depth);
                    self.is_region_open[region] = false;
                    left
                };
                return [then, otherwise].map(branch).into_iter().fold(usize::MAX, usize::min);
            }
            Statement::Block { label, body, .. } => {
                self.depths[label.0 as usize] = depth;
                return self.body(body, place, depth);
            }
            Statement::Loop { label, body } => {
                self.depths[label.0 as usize] = depth;
                let region = self.open_region();
                let left = self.body(body, Place { region, in_loop: region, ..place }, depth);
                self.is_region_open[region] = false;
                return left;
            }
            Statement::Break(label) => return self.depths[label.0 as usize],
            Statement::Line(line) => self.line = (line.file == 0).then_some(line.line + 1),
            Statement::Name(_) => {}
        }
        usize::MAX
    }

    fn word(&self, value: Value) -> Word {
        self.words[value.0 as usize]
    }

    fn expression(&mut self, first: Value, expression: &Expression, place: Place) {
        let word = match *expression {
            Expression::Get(variable) => self.get(variable, place),
            Expression::Set(variable, value) => return self.set(variable, self.word(value), place),
            Expression::Output { slot, value, .. } => return self.output(slot as usize, self.word(value), place),
            Expression::EmitVertex { .. } => return self.emit(place),
            _ => self.compute(expression, place),
        };
        let words = &mut self.words[first.0 as usize..][..expression.results() as usize];
        words.fill(word);
        // Where GL has no texture, the alpha is 1.
        if let (Expression::Sample(_) | Expression::Fetch(_), [.., alpha]) = (expression, words) {
            alpha.node = self.graph.add(Making::Other, vec![word.node]);
        }
    }

    fn get(&self, variable: Variable, place: Place) -> Word {
        match self.variables[variable.0 as usize] {
            (_, Some(last)) if self.is_region_open[last.place.region] && last.place.in_loop == place.in_loop => {
                last.word
            }
            (all, last) => Word { node: all, base: 0, unwritten: last.is_none().then_some(variable) },
        }
    }

    fn set(&mut self, variable: Variable, word: Word, place: Place) {
        // A sum that is added to before it is begun is wrong in any round of a loop.
        let recent = self.unwritten_reads.iter_mut().rev().take(4);
        recent.filter(|read| read.variable == variable && read.node == word.node).for_each(|it| it.is_certain = true);
        let (all, last) = &mut self.variables[variable.0 as usize];
        *last = Some(Write { word, place });
        self.graph.add_choice(*all, word.node);
    }

    fn sink(&mut self, node: NodeId, reach: Reach, place: Place) {
        self.graph.mark(node, if place.region == 0 { reach.surely() } else { reach });
    }

    fn note_read(&mut self, word: Word, node: NodeId, place: Place) {
        let is_certain = place.in_loop == 0 || !place.is_under_branch;
        let read = |variable| UnwrittenRead { variable, line: self.line, node, is_certain };
        self.unwritten_reads.extend(word.unwritten.map(read));
    }
}
