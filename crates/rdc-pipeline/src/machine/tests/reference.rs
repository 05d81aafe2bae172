//! Runs one invocation, straight from the IR.

use rdc_shader::ir::{Expression, Label, Shader, Statement, Value};

pub struct Invocation<'a> {
    shader: &'a Shader,
    inputs: Vec<u32>,
    buffer: &'a [u8],
    values: Vec<u32>,
    variables: Vec<u32>,
    arrays: Vec<Vec<u32>>,
    pub outputs: Vec<u32>,
    /// The words of each `Name` that it reached.
    pub named: Vec<u32>,
}

pub fn run<'a>(shader: &'a Shader, inputs: Vec<u32>, buffer: &'a [u8]) -> Invocation<'a> {
    let arrays = shader.arrays.iter().map(|array| array.constant.clone().unwrap_or(vec![0; array.words as usize]));
    let mut invocation = Invocation {
        shader,
        inputs,
        buffer,
        values: vec![0; shader.constants.len()],
        variables: vec![0; shader.variables.len()],
        arrays: arrays.collect(),
        outputs: vec![0; shader.outputs.len()],
        named: Vec::new(),
    };
    assert_eq!(invocation.statements(&shader.body), Ok(()));
    invocation
}

impl Invocation<'_> {
    fn word(&self, value: Value) -> u32 {
        self.shader.constants[value.0 as usize].unwrap_or(self.values[value.0 as usize])
    }

    /// The error is the label of a break.
    fn statements(&mut self, statements: &[Statement]) -> Result<(), Label> {
        let caught = |left: Label, label: &Label| if left == *label { Ok(()) } else { Err(left) };
        statements.iter().try_for_each(|statement| match statement {
            Statement::Let { first, expression } => {
                if let Some(word) = self.expression(expression) {
                    self.values[first.0 as usize] = word;
                }
                Ok(())
            }
            Statement::If { condition, then, otherwise } => {
                self.statements(if self.word(*condition) != 0 { then } else { otherwise })
            }
            Statement::Block { label, body, .. } => self.statements(body).or_else(|left| caught(left, label)),
            Statement::Loop { label, body } => loop {
                if let Err(left) = self.statements(body) {
                    break caught(left, label);
                }
            },
            Statement::Break(label) => Err(*label),
            Statement::Name(named) => {
                self.named.push(self.word(named.words[0]));
                Ok(())
            }
            Statement::Line(_) => Ok(()),
        })
    }

    fn expression(&mut self, expression: &Expression) -> Option<u32> {
        match *expression {
            Expression::Unary(operation, value) => return Some(operation.evaluate(self.word(value))),
            Expression::Binary(operation, left, right) => {
                return Some(operation.evaluate(self.word(left), self.word(right)));
            }
            Expression::Select { condition, then, otherwise } => {
                let condition = self.word(condition);
                return Some(condition & self.word(then) | !condition & self.word(otherwise));
            }
            Expression::Get(variable) => return Some(self.variables[variable.0 as usize]),
            Expression::Input { slot, .. } => return Some(self.inputs[slot as usize]),
            Expression::Element { array, index } => {
                return Some(self.arrays[array.0 as usize].get(self.word(index) as usize).copied().unwrap_or(0));
            }
            Expression::Load { offset, bytes, .. } => {
                let found = self.buffer.get(self.word(offset) as usize..).and_then(|rest| rest.get(..bytes.into()));
                return Some(found.unwrap_or_default().iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)));
            }
            Expression::Set(variable, value) => self.variables[variable.0 as usize] = self.word(value),
            Expression::Output { slot, value, .. } => self.outputs[slot as usize] = self.word(value),
            Expression::SetElement { array, index, value } => {
                let (index, word) = (self.word(index), self.word(value));
                *self.arrays[array.0 as usize].get_mut(index as usize)? = word;
            }
            _ => panic!("the random programs have no {expression:?}"),
        }
        None
    }
}
