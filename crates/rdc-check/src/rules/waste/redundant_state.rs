//! A call that sets what the same call has just set. It costs the CPU its time, and a driver may validate the state again.
//!
//! Only calls with the same name and arguments are found, and only for the state in the table.

use std::{
    collections::{BTreeMap, HashMap},
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
};

use rdc_core::{
    fields::{Field, Value, Visitor},
    frame::{Eid, Kind, Part},
};
use rdc_protocol::problems::{Phase, Unit};
use rdc_replay::Result;

use crate::{
    Event,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "redundant-state",
    summary: "Calls that set what is already set",
    remedy: "Remember what is bound, and leave out the call.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<RedundantState>,
};

/// The calls that can change one piece of state, by the beginnings of their names, and how many of their first
/// arguments choose among such pieces.
const SETTERS: &[(&[&str], usize)] = &[
    (&["glUseProgram"], 0),
    (&["glBindVertexArray"], 0),
    (&["glBindFramebuffer"], 0),
    (&["glViewport"], 0),
    (&["glScissor"], 0),
    (&["glBlendFunc"], 0),
    (&["glBlendEquation"], 0),
    (&["glColorMask"], 0),
    (&["glDepthFunc"], 0),
    (&["glDepthMask"], 0),
    (&["glCullFace"], 0),
    (&["glFrontFace"], 0),
    (&["glClearColor"], 0),
    (&["glEnable", "glDisable"], 1),
    (&["glUniform", "glProgramUniform"], 2),
    (&["vkCmdBindPipeline", "vkCmdBindShaders"], 0),
    (&["vkCmdBindDescriptor", "vkCmdPushDescriptor"], 0),
    (&["vkCmdBindVertexBuffers"], 0),
    (&["vkCmdBindIndexBuffer"], 0),
    (&["IASetInputLayout"], 0),
    (&["IASetPrimitiveTopology"], 0),
    (&["IASetVertexBuffers", "SOSetTargets"], 0),
    (&["IASetIndexBuffer"], 0),
    (&["VSSetShader"], 0),
    (&["PSSetShader"], 0),
    (&["VSSetConstantBuffers"], 0),
    (&["PSSetConstantBuffers"], 0),
    (&["PSSetSamplers"], 0),
    (&["RSSetState"], 0),
    (&["RSSetViewports"], 0),
    (&["RSSetScissorRects"], 0),
    (&["OMSetBlendState"], 0),
    (&["OMSetDepthStencilState"], 0),
    (&["SetPipelineState"], 0),
    (&["SetGraphicsRootSignature"], 0),
    (&["SetDescriptorHeaps"], 0),
];
/// Calls that only begin like one of those, or whose slots D3D11 empties by itself.
const OTHERS: [&str; 5] = ["ableVertex", "ShaderResources", "BlockBinding", "Subroutines", "Stages"];
/// After these, any state may be another.
const RESETTERS: [&str; 6] = ["Context", "ClearState", "Execute", "Reset", "CommandListSet", "glLinkProgram"];
/// Fewer of one call are not worth a line.
const LEAST_CALLS: usize = 4;

#[derive(Clone, Copy)]
enum Effect {
    /// An index of [`SETTERS`].
    Sets(usize),
    Resets,
    None,
}

#[derive(Default)]
struct RedundantState {
    /// By chunk ID.
    effects: HashMap<u16, Effect>,
    /// By setter and the hash of the choosing arguments: the hash of the last call, and its event.
    last: HashMap<(usize, u64), (u64, Eid)>,
    /// By chunk ID: each redundant call, and the one that it repeats.
    repeats: BTreeMap<u16, Vec<[Eid; 2]>>,
}

impl Check for RedundantState {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        let facts = cx.facts;
        let Some(call) = facts.frame.event(event.eid) else { return Ok(()) };
        let id = facts.capture.chunk_ids()[call.chunk as usize];
        let effect = *self.effects.entry(id).or_insert_with(|| effect(&facts.api.chunk_name(id)));
        match effect {
            _ if event.kind == Some(Kind::Boundary) => self.last = HashMap::new(),
            Effect::Resets => self.last = HashMap::new(),
            Effect::Sets(setter) if call.part == Part::Call => {
                let mut arguments = Arguments { hasher: DefaultHasher::new(), choosing: SETTERS[setter].1, choice: 0 };
                facts.capture.chunk(call.chunk).walk(&mut arguments)?;
                id.hash(&mut arguments.hasher);
                let hash = arguments.hasher.finish();
                let last = self.last.entry((setter, arguments.choice)).or_insert((hash, event.eid));
                if last.0 != hash {
                    *last = (hash, event.eid);
                } else if last.1 != event.eid {
                    self.repeats.entry(id).or_default().push([event.eid, last.1]);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) {
        for (id, repeats) in self.repeats.iter().filter(|(_, repeats)| repeats.len() >= LEAST_CALLS) {
            for &[eid, earlier] in repeats {
                cx.advise(eid, id, Unit::Calls.times(1), |problem| {
                    problem.say(format!("{} sets what event {earlier} has set already.", problem.facts.call_name(eid)));
                    problem.event("set", earlier);
                });
            }
        }
    }
}

fn effect(chunk_name: &str) -> Effect {
    let name = chunk_name.rsplit("::").next().unwrap_or_default();
    match SETTERS.iter().position(|(starts, _)| starts.iter().any(|start| name.starts_with(start))) {
        _ if RESETTERS.iter().any(|part| name.contains(part)) => Effect::Resets,
        Some(setter) if !OTHERS.iter().any(|part| name.contains(part)) => Effect::Sets(setter),
        _ => Effect::None,
    }
}

struct Arguments {
    hasher: DefaultHasher,
    /// How many more of them choose the piece of state.
    choosing: usize,
    choice: u64,
}

impl Visitor for Arguments {
    fn value(&mut self, _: &Field, value: Value, _: Range<u64>) {
        let hasher = &mut self.hasher;
        match value {
            Value::Null => {}
            Value::Bool(value) => value.hash(hasher),
            Value::Char(value) => value.hash(hasher),
            Value::Unsigned(value, _) | Value::Address(value) | Value::Enum(value, _) => value.hash(hasher),
            Value::Signed(value, _) => value.hash(hasher),
            Value::Float(value) => value.to_bits().hash(hasher),
            Value::Double(value) => value.to_bits().hash(hasher),
            Value::Resource(value) => value.hash(hasher),
            Value::String(value) => value.hash(hasher),
            Value::Bytes(blob) => blob.offset.hash(hasher),
        }
        if self.choosing > 0 {
            self.choosing -= 1;
            self.choice = self.hasher.finish();
        }
    }
}
