//! Drops every node that no output or effect depends on, and turns the phis that are left into copies.
//!
//! A construct lives if anything in it does, and then so do its condition and its breaks.

use std::mem;

use rdc_shader::ir::{Expression, Value};

use super::graph::{Graph, Kind, Node, Origin, ROOT, Step};

struct Marker<'a> {
    graph: &'a mut Graph,
    is_step_live: Vec<bool>,
    is_construct_live: Vec<bool>,
    /// By construct: the steps that live if it does.
    breaks: Vec<Vec<usize>>,
    /// By array: the steps that live if it is read.
    stores: Vec<Vec<usize>>,
    pending_steps: Vec<usize>,
    pending_values: Vec<Value>,
}

pub fn sweep(graph: &mut Graph, arrays: usize) {
    let mut marker = Marker {
        is_step_live: vec![false; graph.body.len()],
        is_construct_live: vec![false; graph.constructs.len()],
        breaks: vec![Vec::new(); graph.constructs.len()],
        stores: vec![Vec::new(); arrays],
        pending_steps: Vec::new(),
        pending_values: Vec::new(),
        graph,
    };
    marker.find_roots();
    marker.mark();
    let Marker { is_step_live, is_construct_live, .. } = marker;

    let values = &graph.values;
    graph.prologue.retain(|node| node.results().any(|result| values[result.0 as usize].is_live));
    for (step, is_live) in mem::take(&mut graph.body).into_iter().zip(is_step_live) {
        match step.node {
            Node::Edge { join, edge } if is_live => add_copies(graph, join, edge, step.construct),
            Node::Begin | Node::Else | Node::End if is_construct_live[step.construct] => graph.body.push(step),
            _ if is_live => graph.body.push(step),
            _ => {}
        }
    }
}

impl Marker<'_> {
    fn find_roots(&mut self) {
        self.is_construct_live[ROOT] = true;
        // By construct: the outermost level that a break from inside it reaches.
        let mut reach = vec![u16::MAX; self.graph.constructs.len()];
        for (index, step) in self.graph.body.iter().enumerate() {
            let construct = &self.graph.constructs[step.construct];
            match &step.node {
                Node::Break { target } => {
                    self.breaks[*target].push(index);
                    reach[step.construct] = reach[step.construct].min(self.graph.constructs[*target].level);
                }
                Node::Let { expression: Expression::SetElement { array, .. }, .. } => {
                    self.stores[array.0 as usize].push(index);
                }
                Node::Let { expression, .. } if has_effect(expression) => self.pending_steps.push(index),
                Node::Note(_) => self.pending_steps.push(index),
                Node::End => {
                    reach[construct.parent] = reach[construct.parent].min(reach[step.construct]);
                    // Nothing after a loop with no way out is computed, so dropping the loop would give a wrong result.
                    if construct.kind == Kind::Loop && reach[step.construct] > construct.level {
                        self.pending_steps.push(index);
                    }
                }
                _ => {}
            }
        }
    }

    fn mark(&mut self) {
        loop {
            if let Some(value) = self.pending_values.pop() {
                self.mark_value(value);
            } else if let Some(step) = self.pending_steps.pop() {
                self.mark_step(step);
            } else {
                return;
            }
        }
    }

    fn mark_value(&mut self, value: Value) {
        if mem::replace(&mut self.graph[value].is_live, true) {
            return;
        }
        match self.graph[value].origin {
            Origin::Constant(_) | Origin::Input { .. } => {}
            Origin::Prologue(index) => {
                self.graph.prologue[index as usize].visit_operands(&mut |operand| self.pending_values.push(operand));
            }
            Origin::Body(index) => self.pending_steps.push(index as usize),
            Origin::Phi { join } => {
                let join = &self.graph.joins[join as usize];
                for edge in &join.edges {
                    self.pending_values.push(edge.sources[(value.0 - join.phis.start) as usize]);
                    self.pending_steps.push(edge.step);
                }
            }
        }
    }

    fn mark_step(&mut self, index: usize) {
        if mem::replace(&mut self.is_step_live[index], true) {
            return;
        }
        let step = &mut self.graph.body[index];
        step.node.visit_operands(&mut |operand| self.pending_values.push(operand));
        if let Node::Let { expression: Expression::Element { array, .. }, .. } = step.node {
            self.pending_steps.append(&mut self.stores[array.0 as usize]);
        }
        let mut construct = step.construct;
        while !mem::replace(&mut self.is_construct_live[construct], true) {
            self.pending_steps.append(&mut self.breaks[construct]);
            if let Kind::If { condition, .. } = self.graph.constructs[construct].kind {
                self.pending_values.push(condition);
            }
            construct = self.graph.constructs[construct].parent;
        }
    }
}

fn has_effect(expression: &Expression) -> bool {
    expression.results() == 0 || matches!(expression, Expression::Atomic { .. } | Expression::TexelAtomic(..))
}

fn add_copies(graph: &mut Graph, join: usize, edge: usize, construct: usize) {
    let phis = graph.joins[join].phis.clone();
    let edge = &mut graph.joins[join].edges[edge];
    let (sources, exit) = (mem::take(&mut edge.sources), edge.exit);
    let mut copies = Vec::new();
    for (to, mut from) in phis.clone().map(Value).zip(sources) {
        if !graph[to].is_live || to == from {
            continue;
        }
        // The copies happen as if at once, so a phi that another takes is first set aside.
        if phis.contains(&from.0) {
            let saved = graph.add_value(Origin::Body(0), false);
            graph[saved].is_live = true;
            graph.body.push(Step { node: Node::Copy { to: saved, from, exit: None }, construct });
            from = saved;
        }
        copies.push(Step { node: Node::Copy { to, from, exit }, construct });
    }
    graph.body.append(&mut copies);
}
