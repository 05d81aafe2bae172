//! Finds the values that can differ between the lanes that are active together. The others become scalars.
//!
//! A loop's counter is a scalar even if lanes leave at different turns, as each takes its own copy when it leaves.

use std::mem;

use rdc_shader::ir::{Expression, Shader};

use super::graph::{Construct, Exit, Graph, Kind, Node, Origin, Step};

/// Each round carries what it has found once round every loop. After so many, all that is copied is taken to vary.
const ROUNDS: usize = 12;

pub fn analyse(graph: &mut Graph, shader: &Shader) {
    if (0..ROUNDS).any(|_| !spread(graph, shader)) {
        return;
    }
    graph.constructs.iter_mut().for_each(|construct| construct.is_divergent = true);
    for facts in &mut graph.values {
        facts.is_varying |= matches!(facts.origin, Origin::Phi { .. });
    }
    spread(graph, shader);
}

/// Gives whether it found anything that an earlier step can depend on.
fn spread(graph: &mut Graph, shader: &Shader) -> bool {
    let mut has_changed = false;
    for step in &mut graph.body {
        let mut is_varying = false;
        step.visit_operands(&graph.constructs, &mut |operand| {
            is_varying |= graph.values[operand.0 as usize].is_varying
        });
        match step.node {
            Node::Begin => graph.constructs[step.construct].is_divergent |= is_varying,
            Node::Break { target } | Node::Copy { exit: Some(Exit { construct: target, .. }), .. } => {
                if !graph.constructs[target].is_divergent && is_taken_by_some(&graph.constructs, step, target) {
                    graph.constructs[target].is_divergent = true;
                    has_changed |= graph.constructs[target].kind == Kind::Loop;
                }
                is_varying |= graph.constructs[target].is_divergent;
            }
            Node::Let { ref expression, .. } => is_varying |= !has_scalar_form(expression, shader),
            _ => {}
        }
        for result in step.node.results().filter(|_| is_varying) {
            let is_news = !mem::replace(&mut graph.values[result.0 as usize].is_varying, true);
            has_changed |= is_news && matches!(step.node, Node::Copy { exit: None, .. });
        }
    }
    has_changed
}

/// Whether a break can be reached by only some of the lanes that are in its target.
fn is_taken_by_some(constructs: &[Construct], step: &Step, target: usize) -> bool {
    let around = std::iter::successors(Some(step.construct), |&construct| Some(constructs[construct].parent));
    around.take_while(|&construct| construct != target).any(|construct| constructs[construct].is_divergent)
}

fn has_scalar_form(expression: &Expression, shader: &Shader) -> bool {
    use Expression::*;
    match expression {
        Element { array, .. } => shader.arrays[array.0 as usize].constant.is_some(),
        _ => {
            matches!(expression, Unary(..) | Binary(..) | Select { .. } | Wide(..) | BufferSize(_) | TextureSize { .. })
        }
    }
}
