//! The arrays that a shader indexes as it runs.
//!
//! Every local starts as plain variables, which are quicker. The first index that is no constant promotes it to an
//! array, and at the end its other uses are changed to match.

use std::collections::{BTreeMap, HashMap};

use super::places::Local;
use crate::ir::{Array, ArrayDeclaration, Builder, Expression, Statement, Value, Variable};

#[derive(Default)]
pub struct Arrays {
    /// By each local's first variable.
    promoted: BTreeMap<Variable, Array>,
    /// By their contents.
    tables: HashMap<Vec<u32>, Array>,
}

/// The word of an array that has taken a variable's place.
#[derive(Clone, Copy)]
struct Element {
    array: Array,
    index: Value,
}

impl Arrays {
    pub fn promote(&mut self, local: Local, builder: &mut Builder) -> Array {
        *self.promoted.entry(local.first).or_insert_with(|| {
            let name = builder.shader.variables.get(local.first.0 as usize).cloned().unwrap_or_default();
            builder.array(ArrayDeclaration { name, words: local.words, constant: None })
        })
    }

    /// An array that holds `words`, if all are constants.
    pub fn table(&mut self, words: &[Value], builder: &mut Builder) -> Option<Array> {
        let contents = words.iter().map(|&word| builder.known(word)).collect::<Option<_>>()?;
        Some(*self.tables.entry(contents).or_insert_with_key(|contents| {
            let constant = Some(contents.clone());
            builder.array(ArrayDeclaration { name: String::new(), words: contents.len() as u32, constant })
        }))
    }

    /// Makes each use of a promoted variable one of its array.
    pub fn move_promoted(&self, builder: &mut Builder) {
        if self.promoted.is_empty() {
            return;
        }
        let mut elements = vec![None; builder.shader.variables.len()];
        for (first, &array) in &self.promoted {
            let words = builder.shader.arrays[array.0 as usize].words;
            for (element, index) in elements[first.0 as usize..].iter_mut().zip(0..words) {
                *element = Some(Element { array, index: builder.constant(index) });
            }
        }
        replace(&mut builder.shader.body, &elements);
    }
}

fn replace(statements: &mut [Statement], elements: &[Option<Element>]) {
    for statement in statements {
        match statement {
            Statement::Let { expression, .. } => {
                let (Expression::Get(variable) | Expression::Set(variable, _)) = *expression else { continue };
                let Some(Element { array, index }) = elements[variable.0 as usize] else { continue };
                *expression = match *expression {
                    Expression::Set(_, value) => Expression::SetElement { array, index, value },
                    _ => Expression::Element { array, index },
                };
            }
            Statement::If { then, otherwise, .. } => {
                replace(then, elements);
                replace(otherwise, elements);
            }
            Statement::Block { body, .. } | Statement::Loop { body, .. } => replace(body, elements),
            Statement::Break(_) | Statement::Line(_) | Statement::Name(_) => {}
        }
    }
}
