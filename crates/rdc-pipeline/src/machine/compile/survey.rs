//! Checks a shader's indices, and numbers its *cells*: the words whose value depends on the path taken.
//!
//! Cells are its variables, its outputs, the elements of its small arrays, and the values that are used outside the
//! statements that define them.

use std::ops::Range;

use rdc_shader::ir::{Array, Expression, Memory, Shader, Statement, Value};

use super::usage::resources_of;
use crate::{Error, Result, machine::limits};

pub struct Survey {
    /// The variables come first.
    pub cells: u32,
    pub first_output: u32,
    /// By array. It is empty for one that is large or constant.
    pub array_cells: Vec<Range<u32>>,
    /// By value.
    pub value_cells: Vec<Option<u32>>,
    /// Whether the shader writes any buffer or texture.
    pub writes_memory: bool,
}

impl Survey {
    pub fn element_cell(&self, array: Array, index: u32) -> Option<u32> {
        self.array_cells[array.0 as usize].clone().nth(index as usize)
    }
}

pub fn survey(shader: &Shader) -> Result<Survey> {
    let first_output = shader.variables.len() as u32;
    let mut cells = first_output + shader.outputs.len() as u32;
    let array_cells = shader.arrays.iter().map(|array| {
        let start = cells;
        if array.constant.is_none() && array.words <= limits::FORWARDED_WORDS {
            cells += array.words;
        }
        start..cells
    });
    let array_cells = array_cells.collect();
    let value_cells = vec![None; shader.constants.len()];
    let mut surveyor = Surveyor {
        shader,
        survey: Survey { cells, first_output, array_cells, value_cells, writes_memory: false },
        is_in_scope: shader.constants.iter().map(Option::is_some).collect(),
        defined: Vec::new(),
        is_valid: true,
    };
    surveyor.statements(&shader.body);
    if !surveyor.is_valid {
        return Err(Error::Invalid("its shader uses something that it does not declare".into()));
    }
    Ok(surveyor.survey)
}

struct Surveyor<'a> {
    shader: &'a Shader,
    survey: Survey,
    is_in_scope: Vec<bool>,
    /// The values in scope that statements define.
    defined: Vec<usize>,
    is_valid: bool,
}

impl Surveyor<'_> {
    fn statements(&mut self, statements: &[Statement]) {
        let outer = self.defined.len();
        for statement in statements {
            match statement {
                Statement::Let { first, expression } => self.definition(*first, expression),
                Statement::If { condition, then, otherwise } => {
                    self.operand(*condition);
                    self.statements(then);
                    self.statements(otherwise);
                }
                Statement::Block { body, .. } | Statement::Loop { body, .. } => self.statements(body),
                Statement::Name(named) => named.words.iter().for_each(|&word| self.operand(word)),
                Statement::Break(_) | Statement::Line(_) => {}
            }
        }
        for value in self.defined.drain(outer..) {
            self.is_in_scope[value] = false;
        }
    }

    fn definition(&mut self, first: Value, expression: &Expression) {
        expression.clone().visit_operands(&mut |operand| self.operand(*operand));
        self.is_valid &= self.is_declared(expression);
        self.survey.writes_memory |= match expression {
            Expression::Store { memory, .. } | Expression::Atomic { memory, .. } => *memory != Memory::Shared,
            other => matches!(other, Expression::StoreTexel(..) | Expression::TexelAtomic(..)),
        };
        for value in (first.0 as usize..).take(expression.results() as usize) {
            let Some(is_in_scope) = self.is_in_scope.get_mut(value) else {
                self.is_valid = false;
                return;
            };
            *is_in_scope = true;
            self.defined.push(value);
        }
    }

    fn operand(&mut self, value: Value) {
        match self.is_in_scope.get(value.0 as usize) {
            None => self.is_valid = false,
            Some(true) => {}
            Some(false) => {
                self.survey.value_cells[value.0 as usize].get_or_insert_with(|| {
                    self.survey.cells += 1;
                    self.survey.cells - 1
                });
            }
        }
    }

    fn is_declared(&self, expression: &Expression) -> bool {
        let shader = self.shader;
        let (index, count) = match *expression {
            Expression::Get(variable) | Expression::Set(variable, _) => (variable.0, shader.variables.len()),
            Expression::Element { array, .. } | Expression::SetElement { array, .. } => (array.0, shader.arrays.len()),
            Expression::Input { slot, .. } | Expression::Interpolate { slot, .. } => (slot, shader.inputs.len()),
            Expression::Output { slot, .. } | Expression::ReadOutput { slot, .. } => (slot, shader.outputs.len()),
            _ => return resources_of(expression).all(|resource| resource < shader.resources.len()),
        };
        (index as usize) < count
    }
}
