//! Turns each chunk into an operation, once, and runs the operations of a range of events.

use std::ops::Range;

use rdc_core::{
    Capture,
    frame::{Eid, Part},
};

use super::{coverage, prelude::*, store::Missing};

/// The frame's uploads stay in memory between runs, up to this much. The rest are read from the file each time.
const KEPT_BYTES: u64 = 1 << 30;

pub type Handler = fn(&mut Player, &Call) -> Result<()>;

/// Declares how a module replays its calls: `Layout | Layout => body,`.
///
/// A body is an `unsafe` block with the main context current. It hands the driver no pointer whose length it has not
/// checked, and the driver checks enums, names and binding points, as GL requires of it.
macro_rules! calls {
    (|$player:ident, $call:ident| $($($layout:ident)|+ => $body:expr,)*) => {
        #[allow(unused_variables, unused_unsafe, clippy::unnecessary_cast)]
        pub fn handler(layout: Layout) -> Option<$crate::plan::Handler> {
            Some(match layout {
                $($(Layout::$layout => |$player, call| {
                    if let Call::$layout($call) = call {
                        let () = unsafe { $body };
                    }
                    Ok(())
                },)+)*
                _ => return None,
            })
        }
    };
}
pub(super) use calls;

pub enum Operation {
    Run(Handler, Call),
    Nothing,
    LeftOut(String),
}

impl Operation {
    pub fn decode(capture: &Capture, chunk: u32) -> Self {
        let Some(layout) = Layout::of(capture.chunk_ids()[chunk as usize]) else {
            return Self::LeftOut("rdscope does not know this chunk".into());
        };
        match (coverage::handlers(layout).next(), coverage::unsupported(layout)) {
            (Some(handler), _) => Call::read(&capture.chunk(chunk))
                .map_or_else(|finding| Self::LeftOut(finding.to_string()), |call| Self::Run(handler, call)),
            _ if coverage::has_no_effect(layout) => Self::Nothing,
            (_, reason) => Self::LeftOut(reason.unwrap_or("rdscope does not replay it").into()),
        }
    }
}

#[derive(Default)]
pub struct Plan {
    /// By chunk, from the frame's first. Each is decoded when replay first reaches it.
    operations: Vec<Option<Rc<Operation>>>,
    blobs: HashMap<u64, Rc<Vec<u8>>>,
    kept_bytes: u64,
    /// The driver has been asked for its errors after each event up to this one.
    checked: Eid,
}

/// The call that is being replayed.
#[derive(Clone, Default)]
pub struct Current {
    pub chunk: u32,
    /// `None` before the frame.
    pub eid: Option<Eid>,
    /// Of a multi-draw, the draws to run. `None` runs it whole.
    pub draws: Option<Range<u32>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// Asks for the driver's errors the first time that an event runs, and can be cancelled.
    Careful,
    /// Links programs and saves what will be written, but draws nothing.
    Rehearsal,
    /// Does nothing but replay.
    Measured,
}

impl Player {
    pub fn operation(&mut self, chunk: u32) -> Rc<Operation> {
        let index = chunk.saturating_sub(self.capture.frame_chunks().start) as usize;
        if index >= self.plan.operations.len() {
            self.plan.operations.resize(index + 1, None);
        }
        self.plan.operations[index].get_or_insert_with(|| Rc::new(Operation::decode(&self.capture, chunk))).clone()
    }

    /// Runs the events from where replay stands, up to and including `to`.
    pub fn advance(&mut self, to: Eid, pace: Pace) -> Result<()> {
        let frame = self.frame.clone();
        let draw_at = |eid: Eid| match frame.event(eid)?.part {
            Part::Draw(index) => Some(index),
            _ => None,
        };
        self.pace = pace;
        while let Some(event) = frame.event(self.at + 1).filter(|_| self.at < to) {
            if self.at.is_multiple_of(16) {
                self.journal.progress(self.at.into(), to.into());
                if pace != Pace::Measured {
                    self.journal.check_cancelled()?;
                }
            }
            self.at += 1;
            self.current = Current { chunk: event.chunk, eid: Some(self.at), draws: None };
            match event.part {
                Part::Call if draw_at(self.at + 1).is_none() => {}
                // Neighbouring draws go to the driver as one call, as the program gave them.
                Part::Draw(first) => {
                    let more = (self.at + 1..=to).take_while(|&eid| draw_at(eid).is_some()).count() as u32;
                    self.at += more;
                    let is_whole = first == 0 && draw_at(self.at + 1).is_none();
                    self.current.draws = (!is_whole).then_some(first..first + more + 1);
                }
                _ => continue,
            }
            let operation = self.operation(event.chunk);
            self.perform(&operation, pace != Pace::Measured && self.at > self.plan.checked);
            if pace == Pace::Careful {
                self.plan.checked = self.plan.checked.max(self.at);
            }
        }
        self.reached = self.reached.max(self.at);
        Ok(())
    }

    /// A call that cannot run costs only itself.
    pub fn perform(&mut self, operation: &Operation, asks_for_errors: bool) {
        let outcome = match operation {
            Operation::Run(handler, call) => handler(self, call),
            Operation::Nothing => return,
            Operation::LeftOut(reason) => Err(anyhow!("{reason}")),
        };
        match outcome {
            // RenderDoc drops the objects that the frame does not use, but not always the earlier calls that name them.
            Err(error) if self.current.eid.is_none() && error.is::<Missing>() => {}
            Err(error) => self.note_call(NoteKind::Suspect, format!("is left out: {error:#}")),
            Ok(()) => {}
        }
        if asks_for_errors && let Err(error) = self.gl.check() {
            self.note_call(NoteKind::Pixels, format!("failed, as it may have when it was captured: {error}"));
        }
    }

    pub fn note_call(&self, kind: NoteKind, what: String) {
        let Current { chunk, eid, .. } = self.current;
        let name = self.capture.api().chunk_name(self.capture.chunk_ids()[chunk as usize]);
        let place = if eid.is_none() { format!(" (chunk {chunk}, before the frame)") } else { String::new() };
        self.note(kind, format!("{name}{place} {what}"));
    }

    pub fn note(&self, kind: NoteKind, text: impl Into<String>) {
        self.journal.note(kind, self.current.eid, text);
    }

    pub fn is_in_frame(&self) -> bool {
        self.current.eid.is_some()
    }

    /// Whether draws, dispatches, clears and blits go to the driver.
    pub fn is_drawing(&self) -> bool {
        self.is_in_frame() && self.pace != Pace::Rehearsal && !self.queries.suppresses_drawing()
    }

    /// The bytes of a blob, which must have at least `needed`.
    pub fn bytes(&mut self, blob: Blob, needed: u64) -> Result<Rc<Vec<u8>>> {
        ensure!(blob.size >= needed, "it needs {needed} bytes, and the capture holds {}", blob.size);
        if let Some(bytes) = self.plan.blobs.get(&blob.offset).filter(|bytes| bytes.len() as u64 == blob.size) {
            return Ok(bytes.clone());
        }
        let bytes = Rc::new(self.capture.bytes(blob)?);
        if self.is_in_frame() && self.plan.kept_bytes + blob.size <= KEPT_BYTES {
            self.plan.kept_bytes += blob.size;
            self.plan.blobs.insert(blob.offset, bytes.clone());
        }
        Ok(bytes)
    }
}
