//! Checks every call of the frame before any of it runs, and decides what each fault costs.

use std::{collections::BTreeMap, rc::Rc};

use rdc_core::{
    Chunk,
    api::vulkan::Layout,
    frame::{Eid, Frame, Part},
};
use rdc_protocol::NoteKind;
use rdc_replay::{FaultKind, Result, fault};

use super::{
    barriers::CheckedBarrier,
    bindings,
    context::{Bound, Context},
    draws::{CheckedDispatch, CheckedDraw},
    dynamic_state, passes, queries, regions,
    script::{Op, Script, Step},
    submissions::{self, Queues, StagedWrite},
    transfers,
};
use crate::{
    objects::{Objects, QueryPool},
    plan::{self, Barrier, Batch, Dispatch, Draw, MappedWrite, Subject, Timeline, Treatment},
};

pub struct Translation {
    pub script: Script,
    /// All that the frame needs and cannot have, each with the first event that needs it. The script lacks those calls.
    pub lacking: BTreeMap<String, Eid>,
}

/// Makes the objects that the frame uses, and finds what it writes. A call that breaks Vulkan's rules is left out, with
/// a note. Only a failure of the driver ends the translation.
pub fn frame(objects: &mut Objects, frame: &Frame) -> Result<Translation> {
    let capture = objects.capture.clone();
    let mut context = Context::new(objects);
    let mut queues = Queues::default();
    let mut steps = Vec::new();
    let mut lacking = BTreeMap::new();
    for (eid, event) in plan::steps(frame) {
        let cursor = &mut context.objects.cursor;
        cursor.journal.progress(eid.into(), frame.last_eid().into());
        cursor.step = steps.len();
        cursor.eid = Some(eid);

        let chunk_id = capture.chunk_ids()[event.chunk as usize];
        let outcome = match event.part {
            Part::Call => call(&mut context, chunk_id, event.chunk),
            Part::Batch(index) => batch(&context, &mut queues, &capture.chunk(event.chunk), index),
            Part::Begin | Part::End => {
                context.bound = Bound::default();
                Ok(Op::Boundary)
            }
            _ => Ok(Op::None),
        };
        if let Err(fault) = &outcome {
            context.objects.journal().leave_out([eid], fault);
            match fault.kind() {
                FaultKind::Driver => return Err(fault.clone()),
                FaultKind::Unsupported => _ = lacking.entry(fault.to_string()).or_insert(eid),
                FaultKind::Consequence => {}
                _ => {
                    let name = capture.api().chunk_name(chunk_id);
                    context.objects.cursor.note(NoteKind::Suspect, format!("{name} is left out: {fault}"));
                }
            }
        }
        steps.push(Step { op: outcome.unwrap_or(Op::None), targets: context.targets.clone() });
    }

    let Context { objects, staging, .. } = context;
    objects.cursor.eid = None;
    let consumed_pools: Vec<Rc<QueryPool>> = objects.all::<QueryPool>().filter(|pool| pool.is_consumed.get()).collect();
    Ok(Translation {
        script: Script { timeline: Timeline::new(frame), steps, consumed_pools, _staging: staging },
        lacking,
    })
}

fn batch(context: &Context, queues: &mut Queues, submission: &Chunk, index: u32) -> Result<Op> {
    context.require_no_pass()?;
    queues.submit(context, &Batch::read(submission, index as usize)?);
    Ok(Op::Wait)
}

fn call(context: &mut Context, chunk_id: u16, chunk_index: u32) -> Result<Op> {
    let subject = match plan::treatment(chunk_id) {
        Some(Treatment::Replayed(subject)) => subject,
        Some(Treatment::Defines | Treatment::NoEffect) => return Ok(Op::None),
        Some(Treatment::Unreadable(argument)) => return Err(fault!(Invalid, "rdscope cannot read its {argument}")),
        Some(Treatment::Unsupported(feature)) => {
            return Err(fault!(Unsupported, "{feature}, which rdscope does not replay"));
        }
        None => return Err(fault!(Invalid, "rdscope does not know this call")),
    };
    let layout = Layout::of(chunk_id).ok_or_else(plan::misrouted)?;
    let capture = context.objects.capture.clone();
    let outcome = replayed_call(context, subject, layout, &capture.chunk(chunk_index));
    if outcome.is_err() && matches!(subject, Subject::Binding | Subject::DynamicState) {
        context.bound.is_spoiled = true;
    }
    outcome
}

fn replayed_call(context: &mut Context, subject: Subject, layout: Layout, chunk: &Chunk) -> Result<Op> {
    plan::needs::portability::check_call(&context.objects.gpu.features.subset, layout, chunk)?;
    Ok(match subject {
        Subject::Barrier => CheckedBarrier::new(context, &Barrier::read(layout, chunk)?)?.map_or(Op::None, Op::Barrier),
        Subject::Binding => Op::Bind(Box::new(bindings::translate(context, layout, chunk)?)),
        Subject::DescriptorUpdate => {
            submissions::update_sets(context, layout, chunk)?;
            Op::None
        }
        Subject::Dispatch => Op::Dispatch(Box::new(CheckedDispatch::new(context, Dispatch::read(layout, chunk)?)?)),
        Subject::Draw => Op::Draw(Box::new(CheckedDraw::new(context, Draw::read(layout, chunk)?)?)),
        Subject::DynamicState => dynamic_state::translate(context, layout, chunk)?.map_or(Op::None, Op::SetState),
        Subject::EmptySubmission => {
            submissions::check_empty(context, layout, chunk)?;
            Op::Wait
        }
        Subject::MappedWrite => {
            StagedWrite::new(context, &MappedWrite::read(layout, chunk)?)?.map_or(Op::None, Op::MappedWrite)
        }
        Subject::Pass => Op::Pass(passes::translate(context, layout, chunk)?),
        Subject::Present => {
            submissions::present(context, layout, chunk)?;
            Op::None
        }
        Subject::Query => Op::Query(Box::new(queries::translate(context, layout, chunk)?)),
        Subject::Region => Op::Region(Box::new(regions::translate(context, layout, chunk)?)),
        Subject::Transfer => Op::Transfer(Box::new(transfers::translate(context, layout, chunk)?)),
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use rdc_core::{Api, Capture};
    use rdc_replay::Journal;

    use super::*;
    use crate::{
        driver::{self, Gpu, Instance},
        plan::Definitions,
    };

    /// Every kind of call is read from the same chunk. That makes no sense as any of them, but shows who reads which.
    #[test]
    fn every_call_is_read_where_its_treatment_sends_it() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/vk-quads.rdc");
        let capture = Rc::new(Capture::open(fs::read(path).unwrap()).unwrap());
        let definitions = Definitions::default();
        let gpu =
            Gpu::open(Instance::new(driver::load().unwrap(), 0).unwrap(), None, definitions.requested(), &[]).unwrap();
        let journal = Rc::new(Journal::new(|_| {}, || false));
        let mut objects = crate::objects::create(gpu, capture.clone(), journal, definitions);
        let mut context = Context::new(&mut objects);

        for known in &Api::Vulkan.schema().chunks {
            let fault = match Layout::of(known.id) {
                Some(layout) if plan::treatment(known.id) == Some(Treatment::Defines) => {
                    Definitions::default().read_chunk(layout, &capture.chunk(0)).err()
                }
                _ => call(&mut context, known.id, 0).err(),
            };
            assert_ne!(fault, Some(plan::misrouted()), "{}", known.name);
        }
    }
}
