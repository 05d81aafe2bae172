//! Which call of which function each step is in.

use rdc_protocol::explain::Step;

pub struct Call {
    pub function: u32,
    depth: u32,
    /// The step that made it. `None` for the entry point.
    pub caller: Option<u32>,
    /// Its own, without those of what it calls. There is at least one.
    pub steps: Vec<u32>,
}

#[derive(Default)]
pub struct Calls {
    /// In the order in which they begin.
    pub all: Vec<Call>,
    /// For each step, an index of `all`.
    pub of_step: Vec<usize>,
}

impl Calls {
    pub fn of(steps: &[Step]) -> Self {
        let mut calls = Self::default();
        let mut stack: Vec<usize> = Vec::new();
        for (index, &Step { function, depth, .. }) in (0..).zip(steps) {
            let has_ended = |call: &Call| call.depth > depth || call.depth == depth && call.function != function;
            while stack.pop_if(|&mut call| has_ended(&calls.all[call])).is_some() {}
            let innermost = stack.last().map(|&call| &calls.all[call]);
            if innermost.is_none_or(|call| call.depth < depth) {
                let caller = innermost.and_then(|call| call.steps.last().copied());
                stack.push(calls.all.len());
                calls.all.push(Call { function, depth, caller, steps: Vec::new() });
            }
            let call = stack[stack.len() - 1];
            calls.all[call].steps.push(index);
            calls.of_step.push(call);
        }
        calls
    }

    pub fn around(&self, step: u32) -> &Call {
        &self.all[self.of_step[step as usize]]
    }
}
