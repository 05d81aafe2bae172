//! The parts of a frame that are measured, a row for each.

use rdc_core::{
    Capture,
    frame::{Eid, Frame, Kind, Part},
    resources::Resources,
    state::{self, Pass},
};
use rdc_protocol::counters::{Per, Row};
use rdc_views::events;

use crate::Span;

pub struct Boundary {
    pub per: Per,
    pub span: Span,
    /// The row's name, where that is not the name of its first event.
    label: Option<Box<str>>,
}

impl Boundary {
    pub fn new(per: Per, first: Eid, last: Eid) -> Self {
        Self { per, span: Span { first, last: last.max(first) }, label: None }
    }

    /// Whether the row stands for what is inside it, and not for one call.
    pub fn is_container(&self) -> bool {
        !matches!(self.per, Per::Action | Per::Call)
    }

    pub fn describe(&self, capture: &Capture, frame: &Frame) -> Row {
        let Span { first, last } = self.span;
        let name = self.label.as_deref().map(Into::into).or_else(|| events::name(capture, frame, first));
        Row {
            per: self.per,
            eid: first,
            last,
            kind: frame.action(first).filter(|_| !self.is_container()).map(|action| action.kind),
            name: name.unwrap_or_default().into_owned(),
            markers: frame.markers(first).into_iter().map(String::from).collect(),
        }
    }
}

/// The boundaries of one kind, in the order of their first events.
pub fn list(capture: &Capture, frame: &Frame, per: Per) -> Vec<Boundary> {
    let actions = |wanted: fn(Kind) -> bool| {
        let actions = frame.actions().iter().filter(|action| wanted(action.kind));
        actions.map(|action| Boundary::new(per, action.eid, action.last)).collect()
    };
    match per {
        Per::Action => actions(Kind::is_work),
        Per::Marker => actions(|kind| kind == Kind::Region),
        Per::Call => calls(frame),
        Per::Pass => passes(capture, frame),
        Per::Frame if frame.last_eid() > 0 => {
            vec![Boundary { label: Some("Frame".into()), ..Boundary::new(per, 1, frame.last_eid()) }]
        }
        _ => Vec::new(),
    }
}

/// A call that is several events, as a multi-draw is, spans them all.
fn calls(frame: &Frame) -> Vec<Boundary> {
    let mut calls = Vec::<Boundary>::new();
    // The chunk of the last call, while more of its events can follow.
    let mut open_chunk = None;
    for (event, eid) in frame.events().iter().zip(1..) {
        match (event.part, calls.last_mut()) {
            (Part::Begin | Part::End | Part::Batch(1..), _) => open_chunk = None,
            (_, Some(call)) if open_chunk == Some(event.chunk) => call.span.last = eid,
            (Part::Close, _) => open_chunk = None,
            _ => {
                calls.push(Boundary::new(Per::Call, eid, eid));
                open_chunk = Some(event.chunk);
            }
        }
    }
    calls
}

/// A render pass is named by its number and its first target.
fn passes(capture: &Capture, frame: &Frame) -> Vec<Boundary> {
    let resources = Resources::scan(capture);
    let boundary = |(pass, number): (Pass, u32)| {
        let label = match pass.targets.first() {
            Some(target) => format!("Pass {number}: {}", resources.name(target.view.resource)),
            None if pass.dispatches > 0 => format!("Pass {number}: compute"),
            None => format!("Pass {number}"),
        };
        Boundary { label: Some(label.into()), ..Boundary::new(Per::Pass, pass.first, pass.last) }
    };
    state::passes(capture, frame).into_iter().zip(1..).map(boundary).collect()
}
