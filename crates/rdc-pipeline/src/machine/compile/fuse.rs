//! Joins a product that is used once with the sum that uses it, which saves storing the product and loading it again.

use std::mem;

use rdc_shader::ir::{Binary, Expression, Value};

use super::graph::{Graph, Node, Sum, SumForm};

const MOST_PRODUCTS: usize = 4;

struct Fuser<'a> {
    graph: &'a mut Graph,
    uses: Vec<u32>,
    /// By value: the step that defines it.
    steps: Vec<usize>,
    /// The first step since the latest branch. Work is not moved across one.
    first_movable: usize,
}

pub fn fuse(graph: &mut Graph) {
    let mut uses = vec![0; graph.values.len()];
    for step in &mut graph.body {
        step.visit_operands(&graph.constructs, &mut |operand| uses[operand.0 as usize] += 1);
    }
    let mut fuser = Fuser { steps: vec![usize::MAX; uses.len()], uses, graph, first_movable: 0 };
    for index in 0..fuser.graph.body.len() {
        match fuser.graph.body[index].node {
            Node::Let { first, expression: Expression::Binary(operation, left, right) } => {
                fuser.steps[first.0 as usize] = index;
                if let Some(sum) = fuser.sum(first, operation, left, right) {
                    fuser.graph.body[index].node = Node::Sum(Box::new(sum));
                }
            }
            ref node if node.is_control() => fuser.first_movable = index,
            _ => {}
        }
    }
    graph.body.retain(|step| !matches!(step.node, Node::Nothing));
}

impl Fuser<'_> {
    fn sum(&mut self, to: Value, operation: Binary, left: Value, right: Value) -> Option<Sum> {
        match operation {
            Binary::FloatAdd => (self.longer_dot(to, left, right))
                .or_else(|| self.longer_dot(to, right, left))
                .or_else(|| self.multiply_add(to, right, left, SumForm::Add))
                .or_else(|| self.multiply_add(to, left, right, SumForm::Add)),
            Binary::FloatSubtract => (self.multiply_add(to, right, left, SumForm::SubtractProduct))
                .or_else(|| self.multiply_add(to, left, right, SumForm::SubtractAddend)),
            _ => None,
        }
    }

    fn multiply_add(&mut self, to: Value, product: Value, addend: Value, form: SumForm) -> Option<Sum> {
        let products = vec![self.factors(product)?];
        self.take(product);
        Some(Sum { to, products, addend: Some(addend), form })
    }

    /// Adds a product to others of its kind, or a scalar to products with scalars.
    fn longer_dot(&mut self, to: Value, start: Value, next: Value) -> Option<Sum> {
        let mut products = match self.movable(start)? {
            Node::Sum(sum) if sum.addend.is_none() => sum.products.clone(),
            _ => vec![self.factors(start)?],
        };
        let has_scalars = |[_, right]: [Value; 2]| !self.graph[right].is_varying;
        let mut addend = None;
        match self.factors(next) {
            Some(factors) if has_scalars(factors) == has_scalars(products[0]) && products.len() < MOST_PRODUCTS => {
                products.push(factors);
                self.take(next);
            }
            None if products.len() > 1 && has_scalars(products[0]) && !self.graph[next].is_varying => {
                addend = Some(next)
            }
            _ => return None,
        }
        self.take(start);
        Some(Sum { to, products, addend, form: SumForm::Add })
    }

    fn factors(&self, value: Value) -> Option<[Value; 2]> {
        let &Node::Let { expression: Expression::Binary(Binary::FloatMultiply, left, right), .. } =
            self.movable(value)?
        else {
            return None;
        };
        Some(if self.graph[left].is_varying { [left, right] } else { [right, left] })
    }

    fn movable(&self, value: Value) -> Option<&Node> {
        let step = self.steps[value.0 as usize];
        let is_movable = self.uses[value.0 as usize] == 1 && step >= self.first_movable && self.graph[value].is_varying;
        self.graph.body.get(step).filter(|_| is_movable).map(|step| &step.node)
    }

    fn take(&mut self, value: Value) {
        let step = mem::replace(&mut self.steps[value.0 as usize], usize::MAX);
        self.graph.body[step].node = Node::Nothing;
    }
}
