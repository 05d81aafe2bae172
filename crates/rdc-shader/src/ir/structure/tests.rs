//! Holds the nested statements against a walk of the graph itself.

use super::*;
use crate::{
    Stage,
    ir::{Binary, Error, Expression, Label, Shader, Statement},
};

/// Each block announces itself by an emitted vertex, and reads an input to choose its successor.
struct Tracer<'a> {
    graph: &'a [Node],
    builder: Builder,
    exit: Label,
}

impl Blocks for Tracer<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }

    fn write(&mut self, block: usize) -> Result<Exit> {
        self.builder.effect(Expression::EmitVertex { stream: block as u32 });
        let Some((&default, others)) = self.graph[block].successors.split_first() else {
            self.builder.break_to(self.exit);
            return Ok(Exit::None);
        };
        let choice = self.builder.value(Expression::Input { slot: block as u32, vertex: None });
        let cases = (1..).zip(others).map(|(case, &to)| (self.builder.binary_with(Binary::Equal, choice, case), to));
        Ok(Exit::Switch { cases: cases.collect(), default })
    }

    fn take_edge(&mut self, _from: usize, _to: usize) -> Result<()> {
        Ok(())
    }
}

fn nest(successors: &[Vec<usize>]) -> Result<Shader> {
    let graph: Vec<_> = successors.iter().map(|it| Node { successors: it.clone(), is_meeting_point: false }).collect();
    let mut builder = Builder::new(Stage::Geometry);
    let exit = builder.begin_block();
    let mut tracer = Tracer { graph: &graph, builder, exit };
    write(&graph, &mut tracer)?;
    tracer.builder.end();
    tracer.builder.finish()
}

fn outline(body: &[Statement]) -> String {
    let part = |statement: &Statement| match statement {
        Statement::Let { expression: Expression::EmitVertex { stream }, .. } => stream.to_string(),
        Statement::If { then, otherwise, .. } => format!("if({}|{})", outline(then), outline(otherwise)),
        Statement::Block { body, .. } => format!("{{{}}}", outline(body)),
        Statement::Loop { body, .. } => format!("loop({})", outline(body)),
        Statement::Break(_) => "^".into(),
        _ => String::new(),
    };
    body.iter().map(part).collect()
}

fn random(state: &mut u64, below: usize) -> usize {
    *state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    (*state >> 33) as usize % below
}

const STEPS: usize = 60;

struct Run<'a> {
    successors: &'a [Vec<usize>],
    values: Vec<Option<u32>>,
    seed: u64,
    trace: Vec<usize>,
}

impl Run<'_> {
    /// Fails with the label that a break is on its way to.
    fn body(&mut self, body: &[Statement]) -> Result<(), Label> {
        for statement in body {
            if self.trace.len() == STEPS {
                return Err(Label(0));
            }
            let caught = |left: Label, own: &Label| if left == *own { Ok(()) } else { Err(left) };
            match statement {
                Statement::Let { first, expression } => self.define(*first, expression),
                Statement::If { condition, then, otherwise } => {
                    self.body(if self.value(*condition) != 0 { then } else { otherwise })?;
                }
                Statement::Block { label, body, .. } => self.body(body).or_else(|left| caught(left, label))?,
                Statement::Loop { label, body } => {
                    (0..).try_for_each(|_: u32| self.body(body)).or_else(|left| caught(left, label))?;
                }
                Statement::Break(label) => return Err(*label),
                _ => {}
            }
        }
        Ok(())
    }

    fn value(&self, value: Value) -> u32 {
        self.values[value.0 as usize].unwrap()
    }

    fn define(&mut self, first: Value, expression: &Expression) {
        self.values[first.0 as usize] = Some(match *expression {
            Expression::EmitVertex { stream } => return self.trace.push(stream as usize),
            Expression::Input { slot, .. } => random(&mut self.seed, self.successors[slot as usize].len()) as u32,
            Expression::Unary(operation, operand) => operation.evaluate(self.value(operand)),
            Expression::Binary(operation, left, right) => operation.evaluate(self.value(left), self.value(right)),
            _ => unreachable!(),
        });
    }
}

#[test]
fn random_graphs_take_the_same_paths_when_nested() {
    let mut state = 1;
    let mut reducible = 0;
    for _ in 0..3000 {
        let count = 2 + random(&mut state, 50);
        let mut successors = vec![Vec::new(); count];
        for (block, edges) in successors.iter_mut().enumerate().take(count - 1) {
            for _ in 0..=random(&mut state, 5) / 2 {
                let is_back = random(&mut state, 9) == 0;
                let step = random(&mut state, 4);
                edges.push(if is_back { block.saturating_sub(step) } else { (block + 1 + step).min(count - 1) });
            }
        }
        let Ok(shader) = nest(&successors) else { continue };
        reducible += 1;
        for seed in 0..4 {
            let mut run = Run { successors: &successors, values: shader.constants.clone(), seed, trace: Vec::new() };
            run.body(&shader.body).unwrap();
            let mut seed = seed;
            let step =
                |&block: &usize| successors[block].get(random(&mut seed, successors[block].len().max(1))).copied();
            assert_eq!(run.trace, Vec::from_iter(std::iter::successors(Some(0), step).take(STEPS)), "{successors:?}");
        }
    }
    assert!(reducible > 1000, "{reducible}");
}

#[test]
fn diamonds_are_plain_and_exits_follow_their_loop() {
    let shape = |successors: &[Vec<usize>]| outline(&nest(successors).unwrap().body);
    assert_eq!(shape(&[vec![2, 1], vec![3], vec![3], vec![]]), "{0if(1|2)3^}");
    assert_eq!(shape(&[vec![1], vec![1, 2], vec![]]), "{0loop(1if(^|))2^}");
    assert_eq!(shape(&[vec![1, 3], vec![0, 2], vec![4], vec![4], vec![]]), "{{{loop(0if(^|)1if(^|))2^}3}4^}");
    assert_eq!(
        nest(&[vec![1, 2], vec![2], vec![1]]).err(),
        Some(Error::Unsupported("irreducible control flow".into()))
    );
}

#[test]
fn long_chains_stay_shallow() {
    const LAST: usize = 30_000;
    let chain = |edges: fn(usize) -> Vec<usize>| Vec::from_iter((0..LAST).map(edges).chain([Vec::new()]));
    let early_exits = chain(|block| vec![block + 1, LAST]);
    let diamonds = chain(|block| if block % 2 == 0 { vec![block + 1, block + 2] } else { vec![block + 1] });
    let ladder = chain(|block| if block % 2 == 0 { vec![block + 1, block + 2] } else { vec![LAST] });
    let loops = chain(|block| vec![block, block + 1]);
    for successors in [early_exits, diamonds, ladder, loops] {
        assert_eq!(nest(&successors).err(), None);
    }
}
