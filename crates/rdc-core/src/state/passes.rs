//! The frame's passes: render passes where the API has them, and otherwise runs of work on the same targets.

use alloc::vec::Vec;

use super::{Role, States, Target, usage::Unreflected};
use crate::{
    Api, Capture,
    frame::{Eid, Frame, Kind},
};

/// A render pass, or where the API has none, a run of actions with the same targets.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pass {
    /// The event that begins a render pass, or a run's first action.
    pub first: Eid,
    /// The event that ends it, or a run's last action.
    pub last: Eid,
    /// Of a render pass, those of its first subpass. None for a run of dispatches.
    pub targets: Vec<Target>,
    /// How many it holds.
    pub draws: u32,
    /// How many it holds.
    pub dispatches: u32,
}

/// In order, and with no overlap. Copies, and clears of anything but a bound target, are in no pass of their own.
pub fn passes(capture: &Capture, frame: &Frame) -> Vec<Pass> {
    let mut states = States::new(capture);
    let mut passes: Vec<Pass> = Vec::new();
    let (mut in_render_pass, mut in_run) = (false, false);
    for action in frame.actions() {
        let eid = action.eid;
        let begin = |targets| Pass { first: eid, last: eid, targets, draws: 0, dispatches: 0 };
        match action.kind {
            Kind::BeginPass => {
                passes.push(begin(states.targets(capture, frame, eid)));
                (in_render_pass, in_run) = (true, false);
            }
            Kind::EndPass if in_render_pass => in_render_pass = false,
            _ if in_render_pass => {}
            Kind::Draw | Kind::Dispatch | Kind::Clear => {
                let targets =
                    if action.kind == Kind::Dispatch { Vec::new() } else { states.targets(capture, frame, eid) };
                if action.kind == Kind::Clear && !clears_target(&mut states, capture, frame, eid, &targets) {
                    continue;
                }
                let place =
                    |target: &Target| (target.attachment, target.view.resource, target.view.mip, target.view.layer);
                let is_same = |pass: &Pass| {
                    pass.targets.iter().map(place).eq(targets.iter().map(place))
                        && (pass.dispatches > 0) == (action.kind == Kind::Dispatch)
                };
                if !(in_run && passes.last().is_some_and(is_same)) {
                    passes.push(begin(targets));
                }
                in_run = true;
            }
            Kind::Present => {
                in_run = false;
                continue;
            }
            // A run does not outlast its command buffer.
            Kind::Boundary => {
                in_run &= !matches!(capture.api(), Api::Vulkan | Api::D3d12);
                continue;
            }
            _ => continue,
        }
        if let Some(pass) = passes.last_mut() {
            pass.last = eid;
            pass.draws += u32::from(action.kind == Kind::Draw);
            pass.dispatches += u32::from(action.kind == Kind::Dispatch);
        }
    }
    passes
}

/// Whether an event clears or discards one of `targets`.
fn clears_target(states: &mut States, capture: &Capture, frame: &Frame, eid: Eid, targets: &[Target]) -> bool {
    let is_target = |id| targets.iter().any(|target| target.view.resource == id);
    let uses = states.event_uses(capture, frame, eid, &mut Unreflected);
    uses.accesses.iter().any(|it| matches!(it.role, Role::Clear | Role::Discard) && is_target(it.resource))
}
