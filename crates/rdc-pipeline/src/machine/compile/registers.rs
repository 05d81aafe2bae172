//! Gives each value a scalar or a register, by a linear scan. The register that was freed last is taken first, as it is
//! the likeliest to be in cache.

use rdc_shader::ir::Value;

use super::graph::{Graph, Kind, Node, Origin};
use crate::{
    Result,
    machine::{
        code::{Operand, Register, Scalar, ZERO_REGISTER},
        limits,
    },
};

/// The registers where one instruction's scalars are spread over the lanes. A sample has the most operands.
pub const SCRATCH: std::ops::Range<Register> = ZERO_REGISTER + 1..ZERO_REGISTER + 18;

pub struct Places {
    /// By value. `None` for a result that is not used.
    pub values: Vec<Option<Operand>>,
    /// What each scalar starts as.
    pub scalars: Vec<u32>,
    pub registers: usize,
    pub first_temporary: usize,
    pub inputs: Vec<Option<Register>>,
}

/// The steps during which a value must keep its place.
#[derive(Clone, Copy, Default)]
struct Span {
    start: Option<usize>,
    /// A loop that begins after this step reads the same value in every turn.
    home: usize,
    last_read: usize,
    end: usize,
    /// The phi whose place it takes, as the next turn of its loop starts with it.
    heir_of: Option<Value>,
}

struct OpenLoop {
    construct: usize,
    begin: usize,
}

impl Places {
    /// The number is checked later, with all the others.
    pub fn new_register(&mut self) -> Register {
        self.registers += 1;
        (self.registers - 1) as Register
    }

    pub fn new_scalar(&mut self, bits: u32) -> Scalar {
        self.scalars.push(bits);
        (self.scalars.len() - 1) as Scalar
    }

    pub fn check(&self) -> Result<()> {
        limits::REGISTERS.check(self.registers as u64)?;
        limits::SCALARS.check(self.scalars.len() as u64)
    }
}

pub fn allocate(graph: &mut Graph, inputs: usize) -> Result<Places> {
    let spans = find_spans(graph);
    let mut places = Places {
        values: vec![None; graph.values.len()],
        scalars: Vec::new(),
        registers: SCRATCH.end.into(),
        first_temporary: 0,
        inputs: vec![None; inputs],
    };
    let mut temporaries = Vec::new();
    for (value, facts) in graph.values.iter().enumerate().filter(|(_, facts)| facts.is_live) {
        match facts.origin {
            _ if spans[value].heir_of.is_some() => {}
            Origin::Constant(bits) => places.values[value] = Some(Operand::Scalar(places.new_scalar(bits))),
            Origin::Input { slot } => {
                places.inputs[slot as usize] = Some(places.new_register());
                places.values[value] = places.inputs[slot as usize].map(Operand::Register);
            }
            _ if !facts.is_varying => places.values[value] = Some(Operand::Scalar(places.new_scalar(0))),
            _ => temporaries.extend(spans[value].start.map(|start| (start, value))),
        }
    }
    places.first_temporary = places.registers;

    temporaries.sort_unstable();
    let mut by_end: Vec<_> = temporaries.iter().map(|&(_, value)| (spans[value].end, value)).collect();
    by_end.sort_unstable();
    let mut by_end = by_end.into_iter().peekable();
    let mut free = Vec::new();
    for (start, value) in temporaries {
        while let Some((_, ended)) = by_end.next_if(|&(end, ended)| end <= start && places.values[ended].is_some()) {
            free.extend(places.values[ended]);
        }
        places.values[value] = Some(free.pop().unwrap_or_else(|| Operand::Register(places.new_register())));
    }
    for (value, span) in spans.iter().enumerate() {
        if let Some(phi) = span.heir_of {
            places.values[value] = places.values[phi.0 as usize];
        }
    }
    places.check().map(|()| places)
}

fn find_spans(graph: &mut Graph) -> Vec<Span> {
    let mut ends = vec![0; graph.constructs.len()];
    for (index, step) in graph.body.iter().enumerate().filter(|(_, step)| matches!(step.node, Node::End)) {
        ends[step.construct] = index;
    }
    let mut spans = vec![Span::default(); graph.values.len()];
    let mut loops: Vec<OpenLoop> = Vec::new();
    // The phis that have been given their first value, for the loop that begins next.
    let mut entering: Vec<Value> = Vec::new();
    for (index, step) in graph.body.iter_mut().enumerate() {
        step.visit_operands(&graph.constructs, &mut |operand| {
            let span = &mut spans[operand.0 as usize];
            let repeated_by = loops.get(loops.partition_point(|open| open.begin <= span.home));
            span.last_read = span.last_read.max(repeated_by.map_or(index, |open| ends[open.construct]));
            span.end = span.end.max(span.last_read);
        });
        let is_loop = graph.constructs[step.construct].kind == Kind::Loop;
        let mut start = index;
        match step.node {
            Node::Begin if is_loop => {
                loops.push(OpenLoop { construct: step.construct, begin: index });
                for phi in entering.drain(..) {
                    spans[phi.0 as usize].home = index;
                    spans[phi.0 as usize].end = ends[step.construct];
                }
            }
            Node::End if is_loop => drop(loops.pop()),
            // What a lane takes out of a loop must outlast the turns of the others.
            Node::Copy { exit: Some(exit), .. } => {
                let left = loops.get(loops.partition_point(|open| open.construct < exit.construct));
                start = left.map_or(index, |open| open.begin);
            }
            Node::Copy { to, from, exit: None } => {
                let (phi, source) = (&graph.values[to.0 as usize], &graph.values[from.0 as usize]);
                match spans[to.0 as usize].start {
                    Some(_) if phi.is_varying == source.is_varying => inherit(&mut spans, to, from),
                    None if matches!(phi.origin, Origin::Phi { .. }) => entering.push(to),
                    _ => {}
                }
            }
            _ => {}
        }
        for result in step.node.results() {
            let span = &mut spans[result.0 as usize];
            if span.start.is_none() {
                span.home = index;
            }
            span.start = Some(span.start.map_or(start, |earlier| earlier.min(start)));
            span.end = span.end.max(index + 1);
        }
    }
    spans
}

/// Lets what a loop computes for its next turn go straight to the phi's place, if the phi is not read after that.
fn inherit(spans: &mut [Span], phi: Value, source: Value) {
    let Span { home, last_read, .. } = spans[phi.0 as usize];
    let span = &mut spans[source.0 as usize];
    if span.heir_of.is_none() && span.start.is_some_and(|start| start > home && start >= last_read) {
        span.heir_of = Some(phi);
    }
}
