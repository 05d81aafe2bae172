//! What the fuzz targets and the property tests do with untrusted bytes. Each gives whether they were a sound capture.

use std::ops::ControlFlow;

use rdc_core::{
    Api, Capture, Chunk, Finding, Problem, Severity,
    about::About,
    api::{d3d11, d3d12, gl, vulkan},
    contents::Contents,
    frame::Frame,
    resources::Resources,
    state::{States, passes},
};

/// A whole file: the container and the codecs.
pub fn file(bytes: &[u8]) -> bool {
    let Ok(capture) = Capture::open(bytes.to_vec()) else { return false };
    let container = capture.container();
    _ = container.thumbnail();
    for section in container.sections.iter().skip(1) {
        _ = container.contents(section);
    }
    capture.chunks().for_each(|chunk| both_readers_agree(&chunk));
    meaning(&capture);
    let findings = capture.verify(&mut |_| ControlFlow::Continue(())).unwrap();
    findings.iter().all(|finding| finding.problem.severity() == Severity::Note)
}

/// A driver and a version, then an uncompressed stream: the index, the fields and the frame.
pub fn stream(bytes: &[u8]) -> bool {
    file_around(bytes).is_some_and(|whole| file(&whole))
}

/// The file that holds what [`stream`] takes.
pub fn file_around(bytes: &[u8]) -> Option<Vec<u8>> {
    let [driver, version, stream @ ..] = bytes else { return None };
    let mut whole = b"RDOC\0\0\0\0".to_vec();
    whole.extend([0x101_u32, 54].map(u32::to_le_bytes).concat());
    whole.resize(48, 0);
    whole.extend([*driver, 0, 0, 0, 1, 0]);
    whole.extend([0_u32, 1].map(u32::to_le_bytes).concat());
    whole.extend([stream.len() as u64, stream.len() as u64, u64::from(*version)].map(u64::to_le_bytes).concat());
    whole.extend([0, 0, 0, 0, 1, 0, 0, 0, 0]);
    whole.extend(stream);
    Some(whole)
}

/// A driver, a version and a chunk ID, then one payload: every layout of the schema, in both its readers.
pub fn chunk(bytes: &[u8]) -> bool {
    let [driver, version, low, high, payload @ ..] = bytes else { return false };
    stream(&[&[*driver, *version, *low, *high, 0, 0], &(payload.len() as u32).to_le_bytes()[..], payload].concat())
}

/// All that is worked out from the chunks.
fn meaning(capture: &Capture) {
    let frame = Frame::build(capture);
    _ = (About::of(capture), Resources::scan(capture), Contents::build(capture, &frame), passes(capture, &frame));
    let mut states = States::new(capture);
    for action in frame.actions().iter().take(100) {
        states.at(capture, &frame, action.eid);
    }
}

/// The interpreter and the typed readers come from one schema, so a chunk is readable by both or by neither.
fn both_readers_agree(chunk: &Chunk) {
    // A chunk that is known only by name has bytes to show, and no type.
    if chunk.capture.api().schema().layout(chunk.id).is_none() {
        return;
    }
    let typed = match chunk.capture.api() {
        Api::Vulkan => vulkan::Call::read(chunk).err(),
        Api::Gl => gl::Call::read(chunk).err(),
        Api::D3d11 => d3d11::Call::read(chunk).err(),
        Api::D3d12 => d3d12::Call::read(chunk).err(),
        _ => return,
    };
    let interpreted = chunk.children(&[0], 0..4).1;
    // Only the interpreter looks at the tail, and each has its own use of memory and depth.
    let is_own = |fault: &Option<Finding>| {
        fault.as_ref().is_some_and(|fault| matches!(fault.problem, Problem::TrailingBytes(_) | Problem::Limit { .. }))
    };
    if !is_own(&typed) && !is_own(&interpreted) {
        assert_eq!(typed.is_some(), interpreted.is_some(), "{}: {typed:?} and {interpreted:?}", chunk.name());
    }
}
