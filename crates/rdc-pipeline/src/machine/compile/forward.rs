//! Reads one expression. A variable, an output or an element at a known index is replaced by the value that it holds.

use rdc_shader::{
    Kind, Stage,
    ir::{Array, Expression, Memory, Statement, Value},
};

use super::{
    cells::UNKNOWN,
    flatten::Flattener,
    graph::{Node, ZERO},
    numbering::Repeats,
};
use crate::{Result, machine::trace::Note};

/// When a watcher hears of a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Before,
    After,
}

impl Flattener<'_> {
    /// The graph's value for one of the shader's.
    pub fn value(&mut self, value: Value) -> Value {
        let index = value.0 as usize;
        if let Some(cell) = self.survey.value_cells[index] {
            return self.cells.get(cell);
        }
        *self.renamed[index].get_or_insert_with(|| self.nodes.constant(self.shader.constants[index].unwrap_or(0)))
    }

    pub fn definition(&mut self, first: Value, expression: &Expression) -> Result<()> {
        let results = expression.results();
        let mut expression = expression.clone();
        expression.visit_operands(&mut |operand| *operand = self.value(*operand));
        if self.options.is_traced && is_access(&expression) {
            let array_words = match expression {
                Expression::Element { array, .. } | Expression::SetElement { array, .. } => {
                    self.shader.arrays[array.0 as usize].words
                }
                _ => 0,
            };
            self.note(Note::Access { expression: expression.clone(), array_words });
        }
        let new_first = self.expression(expression)?;
        for result in 0..results {
            let (old, new) = ((first.0 + result) as usize, Value(new_first.0 + result));
            match self.survey.value_cells[old] {
                Some(cell) => self.cells.set(cell, new),
                None => self.renamed[old] = Some(new),
            }
        }
        Ok(())
    }

    /// Gives its first result, if it has any.
    fn expression(&mut self, expression: Expression) -> Result<Value> {
        let has_own_outputs = self.shader.stage != Stage::TessControl;
        Ok(match expression {
            Expression::Unary(operation, operand) => self.nodes.unary(operation, operand),
            Expression::Binary(operation, left, right) => self.nodes.binary(operation, left, right),
            Expression::Select { condition, then, otherwise } => self.nodes.select(condition, then, otherwise),
            Expression::Get(variable) => self.cells.get(variable.0),
            Expression::Set(variable, value) => {
                self.cells.set(variable.0, value);
                value
            }
            Expression::Element { array, index } => self.element(array, index),
            Expression::SetElement { array, index, value } => self.set_element(array, index, value).map(|()| value)?,
            Expression::Input { slot, vertex: None } => self.nodes.input(slot),
            Expression::Output { slot, value, .. } if has_own_outputs => {
                self.cells.set(self.survey.first_output + slot, value);
                self.is_written[slot as usize] = true;
                value
            }
            Expression::ReadOutput { slot, .. } if has_own_outputs => self.cells.get(self.survey.first_output + slot),
            Expression::EmitVertex { .. } => {
                self.cells.spend(self.shader.outputs.len())?;
                self.write_outputs();
                self.nodes.add(expression, Repeats::Never)
            }
            Expression::Derivative { value, .. } if self.nodes.graph.is_invariant(value) => ZERO,
            _ => {
                let repeats = self.repeats(&expression);
                self.nodes.add(expression, repeats)
            }
        })
    }

    fn repeats(&self, expression: &Expression) -> Repeats {
        use Expression::*;
        let is_unchanging = !self.survey.writes_memory;
        let holds_constants = |resource: u32| {
            let kind = self.shader.resources[resource as usize].kind;
            matches!(kind, Kind::Constants | Kind::PushConstants | Kind::Uniforms)
        };
        match expression {
            Wide(..) | BufferSize(_) | TextureSize { .. } => Repeats::InADraw,
            Load { memory: Memory::Buffer(handle), .. } if holds_constants(handle.resource) => Repeats::InADraw,
            Load { memory, .. } if is_unchanging && *memory != Memory::Shared => Repeats::InADraw,
            Sample(_) | Fetch(_) if is_unchanging => Repeats::InAnInvocation,
            Input { .. } | Interpolate { .. } | Derivative { .. } | LevelOfDetail(_) => Repeats::InAnInvocation,
            _ => Repeats::Never,
        }
    }

    fn element(&mut self, array: Array, index: Value) -> Value {
        let declaration = &self.shader.arrays[array.0 as usize];
        let expression = Expression::Element { array, index };
        match (self.nodes.graph.known(index), &declaration.constant) {
            (Some(index), Some(table)) => self.nodes.constant(table.get(index as usize).copied().unwrap_or(0)),
            (None, Some(_)) => self.nodes.add(expression, Repeats::InADraw),
            (Some(index), None) if index >= declaration.words => ZERO,
            (known, None) => {
                let cell = known.and_then(|index| self.survey.element_cell(array, index));
                let held = cell.map(|cell| self.cells.get(cell)).filter(|&held| held != UNKNOWN);
                held.unwrap_or_else(|| self.nodes.add(expression, Repeats::Never))
            }
        }
    }

    /// The store is kept as well. It dies later if every read of the array was forwarded.
    fn set_element(&mut self, array: Array, index: Value, value: Value) -> Result<()> {
        if self.shader.arrays[array.0 as usize].constant.is_some() {
            return Ok(());
        }
        self.nodes.add(Expression::SetElement { array, index, value }, Repeats::Never);
        let Some(index) = self.nodes.graph.known(index) else { return self.forget_elements(array.0) };
        if let Some(cell) = self.survey.element_cell(array, index) {
            self.cells.set(cell, value);
        }
        Ok(())
    }

    pub fn forget_elements(&mut self, array: u32) -> Result<()> {
        let cells = self.survey.array_cells[array as usize].clone();
        self.cells.spend(cells.len())?;
        cells.for_each(|cell| self.cells.set(cell, UNKNOWN));
        Ok(())
    }

    /// Hands over the outputs: at the end of the shader, or for a vertex that it emits.
    pub fn write_outputs(&mut self) {
        for (slot, output) in (0..).zip(&self.shader.outputs) {
            // In a loop, a vertex can take what a later statement wrote in the turn before.
            let can_be_written = self.is_written[slot as usize] || self.shader.stage == Stage::Geometry;
            if can_be_written && (self.options.wants_output)(output) {
                let value = self.cells.get(self.survey.first_output + slot);
                self.nodes.add(Expression::Output { slot, vertex: None, value }, Repeats::Never);
            }
        }
    }

    /// Keeps a line or a name if the program is traced.
    pub fn remark(&mut self, statement: &Statement) {
        let mut note = match statement {
            Statement::Line(line) if self.options.is_traced => Note::Line(*line),
            Statement::Name(named) if self.options.is_traced => Note::Name((**named).clone()),
            _ => return,
        };
        note.visit_operands(&mut |operand| *operand = self.value(*operand));
        self.note(note);
    }

    /// Reports a statement if the program is traced, and this is its moment.
    pub fn note_site(&mut self, statement: &Statement, moment: Moment) {
        let (own_moment, defined) = match statement {
            _ if !self.options.is_traced => return,
            // A discard can end the run.
            Statement::If { .. } | Statement::Name(_) | Statement::Let { expression: Expression::Discard, .. } => {
                (Moment::Before, 0..0)
            }
            Statement::Let { first, expression } => (Moment::After, first.0..first.0 + expression.results()),
            _ => return,
        };
        if let Some(&site) = self.sites.get(&std::ptr::from_ref(statement)).filter(|_| moment == own_moment) {
            let results = defined.map(|value| self.value(Value(value))).collect();
            self.note(Note::Statement { site, results });
        }
    }

    pub fn note(&mut self, note: Note) {
        self.nodes.push(Node::Note(Box::new(note)));
    }
}

fn is_access(expression: &Expression) -> bool {
    use Expression::*;
    matches!(expression, Element { .. } | SetElement { .. } | Load { .. } | Store { .. } | Atomic { .. })
        || matches!(expression, Sample(_) | Fetch(_) | StoreTexel(..) | TexelAtomic(..))
}
