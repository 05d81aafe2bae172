//! The stretches of a frame that each kind of boundary gives.

use rdc_core::{
    Capture,
    frame::{Eid, Frame, Kind, Part},
    resources::Resources,
    state::{self, Pass},
};
use rdc_protocol::counters::{Per, Row};
use rdc_views::events;

use crate::replay::Span;

pub struct Stretch {
    pub per: Per,
    pub span: Span,
    /// For one that is not named after its first event.
    label: Option<Box<str>>,
}

impl Stretch {
    pub fn new(per: Per, first: Eid, last: Eid) -> Self {
        Self { per, span: Span { first, last: last.max(first) }, label: None }
    }

    /// Whether it stands for what is inside it, and not for one call.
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

/// In the order of their first events.
pub fn list(capture: &Capture, frame: &Frame, per: Per) -> Vec<Stretch> {
    let actions = |wanted: fn(Kind) -> bool| {
        let actions = frame.actions().iter().filter(|action| wanted(action.kind));
        actions.map(|action| Stretch::new(per, action.eid, action.last)).collect()
    };
    match per {
        Per::Action => actions(Kind::is_work),
        Per::Marker => actions(|kind| kind == Kind::Region),
        Per::Call => calls(frame),
        Per::Pass => passes(capture, frame),
        Per::Frame if frame.last_eid() > 0 => {
            vec![Stretch { label: Some("Frame".into()), ..Stretch::new(per, 1, frame.last_eid()) }]
        }
        _ => Vec::new(),
    }
}

/// A call that is several events, as a multi-draw is, spans them all.
fn calls(frame: &Frame) -> Vec<Stretch> {
    let (mut calls, mut previous) = (Vec::<Stretch>::new(), None);
    for (event, eid) in frame.events().iter().zip(1..) {
        let goes_on = previous == Some(event.chunk);
        previous = match (event.part, calls.last_mut()) {
            (Part::Begin | Part::End | Part::Batch(1..), _) => None,
            (_, Some(call)) if goes_on => {
                call.span.last = eid;
                previous
            }
            (Part::Close, _) => None,
            _ => {
                calls.push(Stretch::new(Per::Call, eid, eid));
                Some(event.chunk)
            }
        };
    }
    calls
}

/// Each is named by its number and its first target.
fn passes(capture: &Capture, frame: &Frame) -> Vec<Stretch> {
    let resources = Resources::scan(capture);
    let stretch = |(pass, number): (Pass, u32)| {
        let label = match pass.targets.first() {
            Some(target) => format!("Pass {number}: {}", resources.name(target.view.resource)),
            None if pass.dispatches > 0 => format!("Pass {number}: compute"),
            None => format!("Pass {number}"),
        };
        Stretch { label: Some(label.into()), ..Stretch::new(Per::Pass, pass.first, pass.last) }
    };
    state::passes(capture, frame).into_iter().zip(1..).map(stretch).collect()
}
