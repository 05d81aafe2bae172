//! Reads a shader's statements in order, and follows what each cell holds through its control flow.
//!
//! The branches of an `if` meet in selects, which need no mask. Breaks meet in phis.

use std::mem;

use rdc_shader::ir::{Label, Shader, Statement, Unary, Value};

use super::{
    Options,
    cells::{Cells, Change, Mark, UNKNOWN},
    forward::Moment,
    graph::{Edge, Exit, Graph, Join, Kind, Node, Origin, ZERO},
    numbering::{Numbering, Scope},
    survey::Survey,
};
use crate::{
    Error, Result,
    machine::trace::{Note, sites},
};

/// Deeper than this, statements are not moved into the `if` before them.
const DEEPEST_MOVE: usize = 64;

pub struct Flattener<'a> {
    pub shader: &'a Shader,
    pub survey: &'a Survey,
    pub options: Options<'a>,
    pub nodes: Numbering,
    pub cells: Cells,
    /// By the shader's value: the graph's, where it has no cell.
    pub renamed: Vec<Option<Value>>,
    /// The blocks and loops that are open.
    pub frames: Vec<Frame>,
    /// By slot: whether a statement has written it.
    pub is_written: Vec<bool>,
    /// The loops that could not be unrolled.
    pub rolled: foldhash::HashSet<Label>,
    pub statements_read: usize,
    /// The site of each statement, by its address. Empty unless the program is traced.
    pub sites: foldhash::HashMap<*const Statement, u32>,
    depth: usize,
}

pub struct Frame {
    label: Label,
    construct: usize,
    mark: Mark,
    /// For a loop, the first value that it defines.
    first_repeated: Option<Value>,
    is_traced_call: bool,
    pub departures: Vec<Departure>,
}

/// A path to the end of a block or a loop.
pub struct Departure {
    pub step: usize,
    changes: Vec<Change>,
    scope: Scope,
    /// The first value of the outermost loop that it leaves. Later turns overwrite such values.
    first_repeated: Option<Value>,
}

/// How many of the innermost frames end when some statements do.
type Tail = usize;

pub fn flatten(shader: &Shader, survey: &Survey, options: Options) -> Result<Graph> {
    let sites = if options.is_traced { sites(&shader.body) } else { Vec::new() };
    let mut flattener = Flattener {
        shader,
        survey,
        options,
        nodes: Numbering::new(),
        cells: Cells::new(survey.cells),
        renamed: vec![None; shader.constants.len()],
        frames: Vec::new(),
        is_written: vec![false; shader.outputs.len()],
        rolled: Default::default(),
        statements_read: 0,
        sites: sites.into_iter().map(std::ptr::from_ref).zip(0..).collect(),
        depth: 0,
    };
    flattener.statements(&shader.body, 0)?;
    if shader.stage != rdc_shader::Stage::Geometry {
        flattener.write_outputs();
    }
    Ok(flattener.nodes.graph)
}

impl Flattener<'_> {
    /// Gives whether their end can be reached, as each method that reads statements does.
    pub fn statements(&mut self, statements: &[Statement], tail: Tail) -> Result<bool> {
        self.depth += 1;
        let goes_on = self.each_statement(statements, tail);
        self.depth -= 1;
        goes_on
    }

    fn each_statement(&mut self, statements: &[Statement], tail: Tail) -> Result<bool> {
        let is_kept =
            |statement| self.options.is_traced || !matches!(statement, &Statement::Line(_) | &Statement::Name(_));
        let count = statements.iter().rposition(is_kept).map_or(0, |last| last + 1);
        for (index, statement) in statements[..count].iter().enumerate() {
            self.statements_read += 1;
            let rest = &statements[index + 1..count];
            let own_tail = if rest.is_empty() { tail } else { 0 };
            self.note_site(statement, Moment::Before);
            let goes_on = match statement {
                Statement::Let { first, expression } => self.definition(*first, expression).map(|()| true)?,
                // What follows an early return is the other branch.
                Statement::If { condition, then, otherwise } if otherwise.is_empty() && self.returns(then, tail) => {
                    return self.branches(*condition, then, rest, tail);
                }
                Statement::If { condition, then, otherwise } if then.is_empty() && self.returns(otherwise, tail) => {
                    return self.branches(*condition, rest, otherwise, tail);
                }
                Statement::If { condition, then, otherwise } => self.branches(*condition, then, otherwise, own_tail)?,
                Statement::Block { label, function, body } => {
                    self.block(*label, function.as_deref(), body, own_tail)?
                }
                Statement::Loop { label, body } => self.repeat(*label, body)?,
                Statement::Break(label) if self.ends(*label, tail) => return Ok(true),
                Statement::Break(label) => self.leave(*label).map(|()| false)?,
                Statement::Line(_) | Statement::Name(_) => {
                    self.remark(statement);
                    true
                }
            };
            if !goes_on {
                return Ok(false);
            }
            self.note_site(statement, Moment::After);
        }
        Ok(true)
    }

    fn ends(&self, label: Label, tail: Tail) -> bool {
        self.frames.iter().rev().take(tail).any(|frame| frame.label == label)
    }

    fn returns(&self, branch: &[Statement], tail: Tail) -> bool {
        self.depth < DEEPEST_MOVE && matches!(branch.last(), Some(&Statement::Break(label)) if self.ends(label, tail))
    }

    fn branches(&mut self, condition: Value, then: &[Statement], otherwise: &[Statement], tail: Tail) -> Result<bool> {
        let condition = self.value(condition);
        let condition = self.nodes.truth(condition);
        if let Some(bits) = self.nodes.graph.known(condition) {
            return self.statements(if bits != 0 { then } else { otherwise }, tail);
        }
        let negated = self.nodes.operand_of(Unary::Not, condition);
        self.nodes.begin(Kind::If { condition: negated.unwrap_or(condition), is_negated: negated.is_some() });
        let first = self.branch(then, tail)?;
        self.nodes.push(Node::Else);
        let second = self.branch(otherwise, tail)?;
        self.nodes.end();
        match (first, second) {
            (None, None) => return Ok(false),
            (Some(changes), None) | (None, Some(changes)) => {
                changes.iter().for_each(|change| self.cells.set(change.cell, change.value));
            }
            (Some(first), Some(second)) => {
                let merge = self.cells.merge(&[&first, &second])?;
                for (index, &cell) in merge.cells.iter().enumerate() {
                    let (then, otherwise) = (merge.paths[0][index], merge.paths[1][index]);
                    let is_known = then != UNKNOWN && otherwise != UNKNOWN;
                    let value = if is_known { self.nodes.select(condition, then, otherwise) } else { UNKNOWN };
                    self.cells.set(cell, value);
                }
            }
        }
        Ok(true)
    }

    /// Gives what the branch changes, if its end can be reached.
    fn branch(&mut self, statements: &[Statement], tail: Tail) -> Result<Option<Vec<Change>>> {
        let (mark, scope) = (self.cells.mark(), self.nodes.scope());
        let goes_on = self.statements(statements, tail)?;
        let changes = goes_on.then(|| self.cells.changes_since(mark)).transpose()?;
        self.cells.go_back(mark);
        self.nodes.forget_since(scope);
        Ok(changes)
    }

    fn block(&mut self, label: Label, function: Option<&str>, body: &[Statement], tail: Tail) -> Result<bool> {
        let call = function.filter(|_| self.options.is_traced);
        if let Some(function) = call {
            self.note(Note::Call(function.into()));
        }
        self.open(label, None, call.is_some());
        let goes_on = self.statements(body, if call.is_some() { 1 } else { tail + 1 })?;
        let goes_on = self.close(goes_on)?;
        if call.is_some() {
            self.note(Note::Return);
        }
        Ok(goes_on)
    }

    /// Begins a loop if it has `first_repeated`, and else a block.
    pub fn open(&mut self, label: Label, first_repeated: Option<Value>, is_traced_call: bool) {
        let construct = self.nodes.begin(if first_repeated.is_some() { Kind::Loop } else { Kind::Block });
        let mark = self.cells.mark();
        self.frames.push(Frame { label, construct, mark, first_repeated, is_traced_call, departures: Vec::new() });
    }

    fn leave(&mut self, label: Label) -> Result<()> {
        let target = self.frames.iter().rposition(|frame| frame.label == label);
        let target = target.ok_or_else(|| Error::Invalid("its shader leaves a block that it is not in".into()))?;
        for _ in 0..self.frames[target + 1..].iter().filter(|frame| frame.is_traced_call).count() {
            self.note(Note::Return);
        }
        self.depart(target)?;
        self.nodes.push(Node::Break { target: self.frames[target].construct });
        Ok(())
    }

    fn depart(&mut self, target: usize) -> Result<()> {
        let departure = Departure {
            step: self.nodes.push(Node::Nothing),
            changes: self.cells.changes_since(self.frames[target].mark)?,
            scope: self.nodes.scope(),
            first_repeated: self.frames[target..].iter().find_map(|frame| frame.first_repeated),
        };
        self.frames[target].departures.push(departure);
        Ok(())
    }

    /// Ends the innermost frame. `falls_out` says that a path leads to its end with no break.
    pub fn close(&mut self, falls_out: bool) -> Result<bool> {
        let innermost = self.frames.len() - 1;
        if falls_out && !self.frames[innermost].departures.is_empty() {
            self.depart(innermost)?;
        }
        let frame = self.frames.remove(innermost);
        self.nodes.end();
        if frame.departures.is_empty() {
            return Ok(falls_out);
        }
        self.nodes.forget_since(frame.departures[0].scope);
        self.cells.go_back(frame.mark);
        self.join(&frame)?;
        Ok(true)
    }

    fn join(&mut self, frame: &Frame) -> Result<()> {
        let paths: Vec<_> = frame.departures.iter().map(|departure| &departure.changes[..]).collect();
        let mut merge = self.cells.merge(&paths)?;
        let first_repeated = frame.departures.iter().filter_map(|departure| departure.first_repeated).min();
        let graph = &mut self.nodes.graph;
        let (join, first_phi) = (graph.joins.len(), graph.next_value().0);
        for (index, &cell) in merge.cells.iter().enumerate() {
            let mut sources = merge.paths.iter().map(|path| path[index]);
            let first = sources.clone().next().unwrap_or(ZERO);
            let lasts = |value| first_repeated.is_none_or(|repeated| value < repeated) || graph.is_invariant(value);
            if sources.clone().any(|source| source == UNKNOWN) {
                self.cells.set(cell, UNKNOWN);
            } else if lasts(first) && sources.clone().all(|source| source == first) {
                self.cells.set(cell, first);
            } else {
                let is_boolean = sources.all(|source| graph[source].is_boolean);
                let phi = graph.add_value(Origin::Phi { join: join as u32 }, is_boolean);
                self.cells.set(cell, phi);
                // The sources of the phis gather at the front of each path.
                merge.paths.iter_mut().for_each(|path| path[(phi.0 - first_phi) as usize] = path[index]);
            }
        }
        let edges = frame.departures.iter().zip(&mut merge.paths).enumerate().map(|(edge, (departure, sources))| {
            graph.body[departure.step].node = Node::Edge { join, edge };
            let follows_others = edge > 0 || departure.first_repeated.is_some();
            let exit = Some(Exit { construct: frame.construct, follows_others });
            Edge { step: departure.step, sources: mem::take(sources), exit }
        });
        let edges = edges.collect();
        graph.joins.push(Join { phis: first_phi..graph.next_value().0, edges });
        Ok(())
    }
}
