//! State on D3D11 and D3D12. Neither runs here, so each test writes its own capture, and takes the right values from the
//! APIs' specifications.

mod d3d11;
mod d3d12;
mod heaps;
mod problems;
mod replay;
mod uses;
pub mod writer;

use rdc_core::{
    Capture,
    frame::{Frame, Kind},
    state::{Binding, Class, State, States},
};

use self::writer::Writer;

/// The state at each draw and dispatch, and the capture that it is of.
fn states<const N: usize>(writer: Writer) -> ([State; N], Capture) {
    let capture = Capture::open(writer.finish()).unwrap();
    let frame = Frame::build(&capture);
    let mut states = States::new(&capture);
    let work = frame.actions().iter().filter(|action| matches!(action.kind, Kind::Draw | Kind::Dispatch));
    let all: Vec<_> = work.map(|action| states.at(&capture, &frame, action.eid).unwrap()).collect();
    (all.try_into().unwrap(), capture)
}

/// The slot and the resource of each binding of a class.
fn bound(state: &State, class: Class) -> Vec<(u32, u64)> {
    state.bindings.iter().filter(|it| it.class == class).map(|it| (it.slot, it.view.resource.0)).collect()
}

#[track_caller]
fn binding(state: &State, class: Class, slot: u32) -> &Binding {
    state.bindings.iter().find(|it| it.class == class && it.slot == slot).unwrap()
}

fn targets(state: &State) -> Vec<u64> {
    state.targets.iter().map(|target| target.view.resource.0).collect()
}

/// The words of a `DXBC` container with one part.
fn container(name: &[u8; 4], part: &[u32]) -> Vec<u32> {
    let size = 4 * part.len() as u32;
    let header = [u32::from_le_bytes(*b"DXBC"), 0, 0, 0, 0, 1, 44 + size, 1, 36];
    [&header[..], &[u32::from_le_bytes(*name), size], part].concat()
}
