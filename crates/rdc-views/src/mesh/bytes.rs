//! Buffers as they are at an event, and how far those bytes can be trusted.

use rdc_core::{
    Capture, ResourceId,
    contents::Contents,
    frame::{Eid, Frame, Kind},
};
use rdc_protocol::LeftOut;
use serde::{Deserialize, Serialize};

use crate::pipeline::shader_writes;

/// A buffer up to this size is asked of replay whole, so that scattered reads make one request.
const WHOLE_BYTES: u64 = 16 << 20;

/// Bytes of a buffer, after the event `eid`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Span {
    pub buffer: ResourceId,
    pub eid: Eid,
    pub offset: u64,
    pub size: u64,
}

impl Span {
    fn covers(&self, other: &Self) -> bool {
        (self.buffer, self.eid) == (other.buffer, other.eid)
            && other
                .offset
                .checked_sub(self.offset)
                .is_some_and(|skipped| skipped.saturating_add(other.size) <= self.size)
    }
}

/// What replay found for a [`Provenance::wanted`] span.
pub type Replayed = (Span, Vec<u8>);

/// Where the bytes behind a view come from. The default says that the capture holds them all, as they are at the event.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Provenance {
    /// The last event at which the GPU may have changed some of them. They are shown without that change.
    pub stale_since: Option<Eid>,
    /// The capture does not hold some of them, and those are shown as zero.
    pub has_gaps: bool,
    pub is_replayed: bool,
    /// Why some could not be read.
    pub error: Option<String>,
    /// What replay has to read to make the view current.
    pub wanted: Vec<Span>,
    /// The work that replay left out, and on which they depend.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOut>,
}

impl Provenance {
    /// What has to be said beside the values, if anything.
    pub fn caveat(&self) -> Option<String> {
        let stale = self.stale_since.map(|eid| {
            format!("May be out of date: the GPU may have written the buffer at event {eid}, and only replay can tell.")
        });
        let gaps = self.has_gaps.then(|| "The capture does not hold all of these bytes. The rest show as zero.".into());
        let left_out = LeftOut::caveat(&self.left_out).map(|caveat| format!("May be wrong: the buffer {caveat}."));
        self.error.clone().or(left_out).or(stale).or(gaps)
    }
}

#[derive(Clone, Copy)]
pub struct Buffers<'a> {
    pub capture: &'a Capture,
    pub contents: &'a Contents,
    /// They are read as they are after this event. 0 is the frame's start.
    pub eid: Eid,
    pub replayed: &'a [Replayed],
}

impl<'a> Buffers<'a> {
    /// As a draw or dispatch finds them, or as any other event leaves them.
    pub fn for_event(capture: &'a Capture, frame: &Frame, contents: &'a Contents, eid: Eid) -> Self {
        let runs_shaders = frame.action(eid).is_some_and(|action| matches!(action.kind, Kind::Draw | Kind::Dispatch));
        Self { capture, contents, eid: eid - Eid::from(runs_shaders), replayed: &[] }
    }

    /// Fewer than `size` bytes if the buffer ends sooner.
    pub(crate) fn read(&self, buffer: ResourceId, offset: u64, size: u64, provenance: &mut Provenance) -> Vec<u8> {
        let whole = Span { buffer, eid: self.eid, offset: 0, size: self.contents.size(buffer).unwrap_or(0) };
        let span = Span { offset, size: size.min(whole.size.saturating_sub(offset)), ..whole };
        if span.size == 0 {
            return Vec::new();
        }
        if let Some((held, bytes)) = self.replayed.iter().find(|(held, _)| held.covers(&span)) {
            provenance.is_replayed = true;
            return bytes.iter().skip((offset - held.offset) as usize).take(span.size as usize).copied().collect();
        }
        let range = offset..offset + span.size;
        match self.contents.reflected_buffer_bytes(self.capture, buffer, range, self.eid, shader_writes) {
            Ok(found) => {
                provenance.stale_since = provenance.stale_since.max(found.stale_since);
                provenance.has_gaps |= found.has_gaps;
                let wanted = if whole.size <= WHOLE_BYTES { whole } else { span };
                if found.stale_since.is_some() && !provenance.wanted.contains(&wanted) {
                    provenance.wanted.push(wanted);
                }
                found.bytes
            }
            Err(error) => {
                provenance.error = Some(format!("The buffer cannot be read: {error}."));
                Vec::new()
            }
        }
    }
}
