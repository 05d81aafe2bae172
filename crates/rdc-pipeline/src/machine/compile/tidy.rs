//! Drops control flow that costs more than it saves: breaks to where the lanes go anyway, blocks that nothing leaves,
//! empty branches, and an `if` around a little arithmetic, whose results are chosen by selects in any case.

use std::mem;

use rdc_shader::ir::{Binary, Expression, Unary};

use super::graph::{Graph, Kind, Node, Step};

/// The most operations that run in place of a test of every lane.
const SPECULATED: usize = 4;

pub fn tidy(graph: &mut Graph) {
    let mut breaks = vec![0_usize; graph.constructs.len()];
    let mut body: Vec<Step> = Vec::with_capacity(graph.body.len());
    for step in mem::take(&mut graph.body) {
        let construct = &mut graph.constructs[step.construct];
        let last = body.last().map(|last| &last.node);
        match (&step.node, &mut construct.kind) {
            (Node::Break { target }, _) => breaks[*target] += 1,
            (Node::Else, Kind::If { is_negated, .. }) if matches!(last, Some(Node::Begin)) => {
                *is_negated = !*is_negated;
                continue;
            }
            (Node::End, Kind::If { .. }) => {
                body.pop_if(|last| matches!(last.node, Node::Else));
                if speculate(&mut body, step.construct, if construct.is_divergent { SPECULATED } else { 1 }) {
                    continue;
                }
            }
            (Node::End, Kind::Block) => {
                if body.pop_if(|last| matches!(last.node, Node::Break { target } if target == step.construct)).is_some()
                {
                    breaks[step.construct] -= 1;
                }
                if breaks[step.construct] == 0 {
                    continue;
                }
            }
            (Node::Begin, Kind::Block) => {
                // It does nothing, and is put back below if its block stays.
                body.push(Step { node: Node::Nothing, ..step });
                continue;
            }
            _ => {}
        }
        body.push(step);
    }
    for step in &mut body {
        if matches!(step.node, Node::Nothing) && breaks[step.construct] > 0 {
            step.node = Node::Begin;
        }
    }
    body.retain(|step| !matches!(step.node, Node::Nothing));
    graph.body = body;
}

/// Takes the `if` that is about to end from around its contents, if they are few and cheap.
fn speculate(body: &mut Vec<Step>, construct: usize, most: usize) -> bool {
    let is_marker = |step: &Step| step.construct == construct && matches!(step.node, Node::Begin | Node::Else);
    let mut operations = 0;
    for index in (0..body.len()).rev() {
        match &body[index].node {
            Node::Begin if is_marker(&body[index]) => {
                body.extract_if(index.., |step| is_marker(step)).for_each(drop);
                return true;
            }
            Node::Else | Node::Nothing => {}
            Node::Let { expression, .. } if is_cheap(expression) && operations < most => operations += 1,
            _ => break,
        }
    }
    false
}

fn is_cheap(expression: &Expression) -> bool {
    use {Binary::*, Unary::*};
    match expression {
        Expression::Unary(operation, _) => !matches!(operation, Exp2 | Log2 | Sin | Cos | FloatToHalf | HalfToFloat),
        Expression::Binary(operation, ..) => {
            !matches!(operation, UnsignedDivide | SignedDivide | UnsignedRemainder | SignedRemainder)
        }
        _ => matches!(expression, Expression::Select { .. }),
    }
}
