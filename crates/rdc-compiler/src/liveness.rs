//! What a shader really uses, of all that its front end wrote.

use std::collections::{BTreeSet, HashSet};

use rdc_shader::ir::{Expression, Label, Shader, Statement, Value};

#[derive(Default)]
pub struct Liveness {
    /// The input slots that it reads.
    pub inputs: BTreeSet<u32>,
    /// The output slots that it reads or writes.
    pub(crate) outputs: BTreeSet<u32>,
    /// The blocks and loops that a break leaves.
    pub(crate) targets: HashSet<Label>,
    values: HashSet<Value>,
}

impl Liveness {
    pub fn of(shader: &Shader) -> Self {
        let mut liveness = Self::default();
        liveness.visit(&shader.body);
        liveness
    }

    pub(crate) fn needs(&self, value: Value) -> bool {
        self.values.contains(&value)
    }

    /// Whether an expression has an effect, or a result that is needed.
    pub(crate) fn keeps(&self, first: Value, expression: &Expression) -> bool {
        let results = expression.results();
        let has_effect = results == 0 || matches!(expression, Expression::Atomic { .. } | Expression::TexelAtomic(..));
        has_effect || (0..results).any(|index| self.needs(Value(first.0 + index)))
    }

    /// A value is defined before its uses, so one walk backwards finds all.
    fn visit(&mut self, statements: &[Statement]) {
        for statement in statements.iter().rev() {
            match statement {
                Statement::Let { first, expression } if self.keeps(*first, expression) => self.keep(expression),
                Statement::If { condition, then, otherwise } => {
                    self.visit(otherwise);
                    self.visit(then);
                    self.values.insert(*condition);
                }
                Statement::Block { body, .. } | Statement::Loop { body, .. } => self.visit(body),
                Statement::Break(label) => _ = self.targets.insert(*label),
                Statement::Let { .. } | Statement::Line(_) | Statement::Name(_) => {}
            }
        }
    }

    fn keep(&mut self, expression: &Expression) {
        match *expression {
            Expression::Input { slot, .. } | Expression::Interpolate { slot, .. } => _ = self.inputs.insert(slot),
            Expression::Output { slot, .. } | Expression::ReadOutput { slot, .. } => _ = self.outputs.insert(slot),
            _ => {}
        }
        expression.clone().visit_operands(&mut |operand| _ = self.values.insert(*operand));
    }
}
