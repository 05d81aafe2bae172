//! Records a multi-draw in parts, where replay stops, measures or edits among its draws.
//!
//! Soundness: each part stays within the draws that the call was checked for, or is a list of copies of them.

use std::ops::{Range, RangeInclusive};

use rdc_protocol::NoteKind;
use rdc_replay::Result;

use super::Recorder;
use crate::{
    commands::{
        draws::{CheckedDraw, DrawList, locate},
        script::Op,
    },
    driver::HostBuffer,
    plan::IndirectDraw,
};

/// The most room for the lists that let the draws of a part keep their indices.
const PADDED_LIST_BYTES: u64 = 256 << 20;

/// An indirect call, and the runs of its draws that each go to the driver as a call of their own.
pub struct Parts<'a> {
    step: usize,
    draw: &'a CheckedDraw,
    indirect: &'a IndirectDraw,
    runs: Vec<Range<u32>>,
}

impl Parts<'_> {
    /// The runs, less any draws that the call has no room for.
    fn checked_runs(&self) -> impl Iterator<Item = Range<u32>> {
        let most = self.indirect.draw_count;
        self.runs.iter().map(move |run| if run.start < most { run.start..run.end.min(most) } else { 0..0 })
    }
}

impl<'a> Recorder<'a> {
    /// Gives `None` for a step that is recorded whole, or not at all.
    pub(super) fn parts_of(&self, step: usize) -> Option<Parts<'a>> {
        let is_cut = step == self.stop.steps;
        let Op::Draw(draw) = &self.script.steps.get(step)?.op else { return None };
        let indirect = draw.indirect()?;
        let first = self.script.timeline.first_eid(step) + 1;
        let last = self.script.timeline.last_eid(step);
        let count = if is_cut { self.stop.draws } else { last + 1 - first };

        let edited = self.edits.map_or(&[][..], |edits| edits.runs(step));
        let runs: Vec<_> = if self.measuring.as_ref().is_some_and(|measuring| measuring.splits(first, last)) {
            (0..count).map(|index| index..index + 1).collect()
        } else if edited.len() > 1 {
            edited.iter().map(|run| run.draws.start..run.draws.end.min(count)).filter(|run| !run.is_empty()).collect()
        } else if is_cut && count > 0 {
            std::iter::once(0..count).collect()
        } else {
            return None;
        };
        Some(Parts { step, draw, indirect, runs })
    }

    pub(super) fn draw_in_parts(&mut self, parts: &Parts) -> Result<()> {
        let IndirectDraw { kind, arguments, stride, .. } = *parts.indirect;
        let arguments = locate(self.objects, arguments)?;
        let mut padded_list = self.scratch.padded_lists.get(&parts.step).map(HostBuffer::start);
        let first_eid = self.script.timeline.first_eid(parts.step) + 1;
        for (run, draws) in parts.runs.iter().zip(parts.checked_runs()) {
            let list = match &mut padded_list {
                Some(next) if draws.start > 0 => {
                    let list = DrawList { arguments: *next, count: draws.end, stride: kind.argument_bytes() };
                    *next = next.plus(u64::from(list.count) * u64::from(list.stride));
                    list
                }
                _ => {
                    let arguments = arguments.plus(u64::from(draws.start) * u64::from(stride));
                    DrawList { arguments, count: draws.end - draws.start, stride }
                }
            };
            let last_eid = first_eid + run.end - 1;
            let edit = self.begin_edit(parts.step, run.start);
            self.before_events(last_eid)?;
            if edit.is_none_or(|edit| !edit.is_skipped) {
                self.begin_work(parts.draw.work())?;
                unsafe { parts.draw.record_list(self.commands, list) }?;
                self.end_work();
            }
            self.after_events(last_eid)?;
            self.end_edit(parts.step, edit);
        }
        Ok(())
    }

    /// Makes the padded lists for the steps of a pass. They are copies, so they must precede the pass.
    pub(super) fn pad_draw_lists(&mut self, steps: RangeInclusive<usize>) -> Result<()> {
        if self.measuring.is_none() && self.edits.is_none() {
            return Ok(());
        }
        for step in steps {
            if let Some(parts) = self.parts_of(step)
                && (parts.draw.reads_draw_index || self.edits.is_some_and(|edits| edits.reads_draw_index))
            {
                self.pad_draw_list(&parts)?;
            }
        }
        Ok(())
    }

    fn pad_draw_list(&mut self, parts: &Parts) -> Result<()> {
        let IndirectDraw { kind, arguments, stride, .. } = *parts.indirect;
        let draw_bytes = u64::from(kind.argument_bytes());
        let later_runs = || parts.checked_runs().filter(|run| run.start > 0);
        let size: u64 = later_runs().map(|run| u64::from(run.end) * draw_bytes).sum();
        let spent: u64 = self.scratch.padded_lists.values().map(HostBuffer::size).sum();
        if size == 0 {
            return Ok(());
        }
        if spent + size > PADDED_LIST_BYTES {
            let text = "a multi-draw is too long for each of its draws to keep its index when it runs alone";
            self.objects.journal().note(NoteKind::Suspect, Some(self.script.timeline.first_eid(parts.step)), text);
            return Ok(());
        }
        let buffer = self.objects.buffer(arguments.buffer)?;
        let mut lists = HostBuffer::new(self.commands.gpu(), size)?;
        lists.bytes().fill(0);
        self.commands.full_barrier();
        let mut list = lists.start();
        for run in later_runs() {
            for index in run.clone().map(u64::from) {
                let own_arguments = buffer.at(arguments.offset + index * u64::from(stride));
                unsafe { self.commands.copy(own_arguments, list.plus(index * draw_bytes), draw_bytes) };
            }
            list = list.plus(u64::from(run.end) * draw_bytes);
        }
        self.commands.full_barrier();
        self.scratch.padded_lists.insert(parts.step, lists);
        Ok(())
    }
}
