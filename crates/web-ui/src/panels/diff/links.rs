//! Links to the events and resources of either side.

use rdc_views::diff::{NamedResource, Place as Events};

use super::{
    crossing::{self, LETTERS},
    pair::Findings,
};
use crate::prelude::*;

#[derive(Clone, Copy)]
pub struct Links {
    front: Session,
    sides: [Session; 2],
    provisional_after: [Option<Eid>; 2],
}

impl Links {
    pub fn new(front: Session, findings: &Findings) -> Self {
        Self { front, sides: findings.basis.sides, provisional_after: findings.comparison.provisional_after }
    }

    /// An event in each capture that has it.
    pub fn events(self, events: Events) -> View {
        let links = [0, 1].into_iter().filter_map(|side| Some(self.event(side, events.on(side)?)));
        tags::span().class("event-pair").children(links.collect::<Vec<_>>()).into()
    }

    pub fn resource(self, side: usize, eid: Eid, resource: NamedResource, label: String) -> View {
        let link = link(label, move || crossing::show_resource(self.sides[side], eid, resource));
        let title = format!("Show resource {} of {} at event {eid}", resource.id, LETTERS[side]);
        link.class("mono").attr("data-side", LETTERS[side]).title(title).into()
    }

    fn event(self, side: usize, eid: Eid) -> View {
        let (letter, session) = (LETTERS[side], self.sides[side]);
        // A provisional ID is the least that the event's ID can be.
        let sign = if self.provisional_after[side].is_some_and(|call| eid > call) { "≥" } else { "" };
        link(format!("{letter} {sign}{eid}"), move || crossing::show(session, |place| place.select(eid)))
            .attr("data-side", letter)
            .title(format!("Show event {eid} of {letter}"))
            .flag("aria-current", move || session == self.front && self.front.eid.get() == eid)
            .into()
    }
}
