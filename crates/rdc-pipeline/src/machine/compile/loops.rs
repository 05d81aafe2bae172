//! Unrolls a loop whose turns are few and known, and gives the others phis for the cells that they change.

use rdc_shader::ir::{Expression, Label, Statement, Value};

use super::{
    cells::UNKNOWN,
    flatten::Flattener,
    graph::{Edge, Join, Node, Origin},
};
use crate::{Result, machine::limits};

/// What a loop's body can write.
#[derive(Default)]
struct Writes {
    cells: Vec<u32>,
    /// The arrays that it indexes with what may not be a constant.
    arrays: Vec<u32>,
    statements: usize,
    /// How deeply loops nest in it.
    loop_depth: usize,
}

impl Flattener<'_> {
    pub fn repeat(&mut self, label: Label, body: &[Statement]) -> Result<bool> {
        let mut writes = Writes::default();
        self.find_writes(body, 0, &mut writes);
        self.cells.spend(writes.statements)?;
        let is_affordable = self.statements_read < limits::UNROLLING_WORK && writes.loop_depth < limits::UNROLLED_DEPTH;
        if is_affordable && !self.options.is_traced && !self.rolled.contains(&label) {
            match self.unroll(label, body)? {
                Some(goes_on) => return Ok(goes_on),
                None => self.rolled.insert(label),
            };
        }
        let cells = self.carried_cells(writes)?;
        let first = self.nodes.graph.next_value();
        let join = self.nodes.graph.joins.len();
        self.nodes.graph.joins.push(Join { phis: first.0..first.0 + cells.len() as u32, edges: Vec::new() });
        self.enter_turn(join, &cells);
        let scope = self.nodes.scope();
        self.open(label, Some(first), false);
        for &cell in &cells {
            let phi = self.nodes.graph.add_value(Origin::Phi { join: join as u32 }, false);
            self.cells.set(cell, phi);
        }
        if self.statements(body, 0)? {
            self.enter_turn(join, &cells);
        }
        self.nodes.forget_since(scope);
        self.close(false)
    }

    /// Reads the body turn after turn. If that does not end soon, or some lanes leave early, it is all taken back.
    fn unroll(&mut self, label: Label, body: &[Statement]) -> Result<Option<bool>> {
        let (mark, scope, construct) = (self.cells.mark(), self.nodes.scope(), self.nodes.construct);
        let steps = self.nodes.graph.body.len();
        let most_read = self.statements_read + limits::UNROLLED_STATEMENTS;
        self.open(label, None, false);
        for _ in 0..=limits::UNROLLED_TURNS {
            if !self.statements(body, 0)? {
                return self.close(false).map(Some);
            }
            let mut latest = self.frames.iter().filter_map(|frame| frame.departures.last());
            if self.statements_read > most_read || latest.any(|departure| departure.step >= steps) {
                break;
            }
        }
        self.frames.pop();
        for frame in &mut self.frames {
            frame.departures.truncate(frame.departures.partition_point(|departure| departure.step < steps));
        }
        self.cells.go_back(mark);
        self.nodes.forget_since(scope);
        self.nodes.graph.body.truncate(steps);
        self.nodes.construct = construct;
        Ok(None)
    }

    /// The cells that need a phi at the start of each turn.
    fn carried_cells(&mut self, mut writes: Writes) -> Result<Vec<u32>> {
        writes.arrays.sort_unstable();
        writes.arrays.dedup();
        for array in writes.arrays {
            self.forget_elements(array)?;
        }
        let mut cells = self.cells.distinct(writes.cells.into_iter());
        // An element that is unknown now stays so at the start of every turn.
        cells.retain(|&cell| self.cells.get(cell) != UNKNOWN);
        Ok(cells)
    }

    fn find_writes(&self, statements: &[Statement], loop_depth: usize, writes: &mut Writes) {
        writes.statements += statements.len();
        writes.loop_depth = writes.loop_depth.max(loop_depth);
        for statement in statements {
            match statement {
                Statement::Let { first, expression } => self.add_writes(*first, expression, writes),
                Statement::If { then, otherwise, .. } => {
                    self.find_writes(then, loop_depth, writes);
                    self.find_writes(otherwise, loop_depth, writes);
                }
                Statement::Block { body, .. } => self.find_writes(body, loop_depth, writes),
                Statement::Loop { body, .. } => self.find_writes(body, loop_depth + 1, writes),
                Statement::Break(_) | Statement::Line(_) | Statement::Name(_) => {}
            }
        }
    }

    fn add_writes(&self, first: Value, expression: &Expression, writes: &mut Writes) {
        match *expression {
            Expression::Set(variable, _) => writes.cells.push(variable.0),
            Expression::Output { slot, .. } => writes.cells.push(self.survey.first_output + slot),
            Expression::SetElement { array, index, .. } => match self.shader.constants[index.0 as usize] {
                Some(index) => writes.cells.extend(self.survey.element_cell(array, index)),
                None => writes.arrays.push(array.0),
            },
            _ => {
                let results = &self.survey.value_cells[first.0 as usize..];
                writes.cells.extend(results.iter().take(expression.results() as usize).flatten());
            }
        }
    }

    /// Adds a path to the start of a loop.
    fn enter_turn(&mut self, join: usize, cells: &[u32]) {
        let edge = self.nodes.graph.joins[join].edges.len();
        let step = self.nodes.push(Node::Edge { join, edge });
        let sources = cells.iter().map(|&cell| self.cells.get(cell)).collect();
        self.nodes.graph.joins[join].edges.push(Edge { step, sources, exit: None });
    }
}
