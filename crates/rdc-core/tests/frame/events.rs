//! Numbering where replay has a say, and where the capture asks for too much.

use rdc_core::{
    Problem, ResourceId,
    api::{gl::GlPushDebugGroup, vulkan::VkCmdCopyBuffer},
    frame::{Certainty, Frame, Kind, Readbacks, Work, Writes},
    limits,
};

use crate::support::{Packing, Parts, fixture, open};

fn draws(frame: &Frame) -> Vec<(u32, Option<(u32, u32)>)> {
    let size = |work| if let Work::Draw(draw) = work { Some((draw.vertices, draw.instances)) } else { None };
    frame.actions().iter().filter(|it| it.kind == Kind::Draw).map(|it| (it.eid, size(it.work))).collect()
}

/// Where the stream holds the byte at `offset` in the payload of the first chunk of that name.
fn field(parts: &Parts, name: &str, offset: usize) -> usize {
    parts.find(name).header.payload.start as usize + offset
}

#[test]
fn readbacks_settle_what_a_shader_wrote() {
    let written = [6_u32, 1, 0, 0, 12, 2, 0, 0, 18, 1, 0, 0, 24, 2, 0, 0, 3].map(u32::to_le_bytes).concat();
    for (name, arguments, counted, last) in [("gl-multidraw", 64, 73, 79), ("vk-indirect", 74, 84, 93)] {
        let capture = open(fixture(name));
        let wanted = Frame::build(&capture).wanted().to_vec();
        assert_eq!(wanted.iter().map(|it| it.eid).collect::<Vec<_>>(), [arguments - 1, counted - 1, counted - 1]);

        let answer =
            |offset: u64, size: u64| written.iter().copied().skip(offset as usize).take(size as usize).collect();
        let readbacks: Readbacks = wanted.iter().map(|it| (it.key, answer(it.offset, it.size))).collect();
        let frame = Frame::settle(&capture, &readbacks);
        let sizes = [(6, 1), (12, 2), (6, 1), (12, 2), (18, 1)].map(Some);
        let eids = [arguments, arguments + 1, counted, counted + 1, counted + 2];
        assert!(draws(&frame).ends_with(&eids.into_iter().zip(sizes).collect::<Vec<_>>()), "{name}");
        assert_eq!((frame.last_eid(), frame.provisional_after(), frame.wanted().len()), (last, None, 0));
    }
}

#[test]
fn a_buffer_is_known_until_a_shader_can_have_written_it() {
    let capture = open(fixture("vk-steps"));
    let frame = Frame::build(&capture);
    let copy: VkCmdCopyBuffer = capture.chunk(frame.event(10).unwrap().chunk).read().unwrap();
    let writes = Writes::of(&capture, &frame);
    let word = |offset: u64, eid| {
        let held = writes.read(&capture, copy.dest_buffer, offset..offset + 4, eid).unwrap();
        (u32::from_le_bytes(held.bytes.try_into().unwrap()), held.certainty)
    };
    assert_eq!(word(4, 10), (0, Certainty::Exact));
    assert_eq!(word(4, 11), (100, Certainty::Exact));
    assert_eq!(word(0, 52), (100, Certainty::MaybeWritten(51)));
    assert_eq!(word(0, 58), (7, Certainty::Exact));
    assert_eq!(writes.read(&capture, ResourceId(u64::MAX), 0..u64::MAX, 1), None);
}

#[test]
fn a_huge_count_stops_at_the_limit() {
    let mut parts = Parts::of("vk-indirect");
    parts.put(field(&parts, "vkCmdDrawIndexedIndirect", 24), u32::MAX);
    parts.put(field(&parts, "vkCmdDrawIndexedIndirect", 28), u32::MAX);
    let capture = open(parts.file(Packing::Raw));
    let frame = Frame::build(&capture);
    assert!(frame.events().len() <= capture.chunk_ids().len() + limits::EXTRA_EVENTS);
    assert!(matches!(frame.findings()[0].problem, Problem::Limit { what: "events", .. }));
}

#[test]
fn a_command_buffer_that_executes_itself_is_not_followed() {
    let mut parts = Parts::of("vk-secondaries");
    let (own, first_secondary) = (field(&parts, "vkCmdExecuteCommands", 0), field(&parts, "vkCmdExecuteCommands", 20));
    parts.stream.copy_within(own..own + 8, first_secondary);
    let frame = Frame::build(&open(parts.file(Packing::Raw)));
    // That secondary had two of the six draws.
    assert_eq!(draws(&frame).len(), 4);
    assert_eq!(frame.actions().last().unwrap().kind, Kind::Present);
}

#[test]
fn a_frame_with_no_present_ends_in_one() {
    let mut parts = Parts::of("gl-quads");
    let present = parts.original.chunk_count() - 2;
    let [start, end] = [present, present + 1].map(|chunk| parts.original.chunk(chunk).header.offset as usize);
    parts.stream.drain(start..end);
    let frame = Frame::build(&open(parts.file(Packing::Raw)));
    let last = frame.actions().last().unwrap();
    assert_eq!((last.eid, last.kind, last.label.as_deref()), (33, Kind::Present, Some("End of Capture")));
}

#[test]
fn a_very_long_marker_is_cut() {
    let mut parts = Parts::of("gl-quads");
    let push = parts.find("glPushDebugGroup");
    let (payload, index) = (push.header.payload.clone(), push.index);
    let name = push.read::<GlPushDebugGroup>().unwrap().message;
    let at = field(&parts, "glPushDebugGroup", 0);
    let at = at + parts.stream[at..].windows(name.len()).position(|bytes| bytes == name.as_bytes()).unwrap();
    let more = "大".repeat(6400);
    parts.put(at - 4, (name.len() + more.len()) as u32);
    parts.put(parts.length_of(index), (payload.end - payload.start) as u32 + more.len() as u32);
    parts.stream.splice(at..at, more.bytes());
    let frame = Frame::build(&open(parts.file(Packing::Raw)));
    let region = frame.actions().iter().find(|action| action.kind == Kind::Region).unwrap();
    assert_eq!(region.label.as_deref(), Some(&more[..limits::LABEL_BYTES / 3 * 3]));
}
