//! What people and programs added to the capture: notes, bookmarks, annotations, files and the log.

use rdc_session::queries::overview::{Annotated, Owner, ReadExtras};

use super::rows;
use crate::prelude::*;

pub fn view(session: Session) -> View {
    session.query(|| ReadExtras).view(move |extras| {
        let listed =
            |title: &'static str, all: Vec<Vec<View>>| (!all.is_empty()).then(|| section(title, rows(&[], all)));
        let event = |eid: Eid| event_link(session, eid, format!("Event {eid}"));
        let notes = extras.notes.iter().map(|(title, note)| {
            section(if title == "comments" { "Notes".into() } else { title.clone() }, el("note").children(note.clone()))
        });
        let bookmarks = extras.bookmarks.iter();
        let bookmarks = bookmarks.map(|it| vec![event(it.eid), it.event_name.clone().into(), it.text.clone().into()]);
        let annotations = extras.annotations.iter().map(|Annotated { owner, annotation }| {
            let owner = match owner {
                Owner::Event(eid) => event(*eid),
                Owner::Resource(resource) => resource_link(session, resource.id, resource.name.clone()),
            };
            vec![owner, annotation.key.clone().into(), annotation.value.clone().into()]
        });
        let omission = if extras.is_log_cut { "… (rdscope info --log prints it all)\n" } else { "" };
        let log = format!("{omission}{}", extras.log);
        let files = extras.files.iter().map(|file| vec![file.name.clone().into(), text::bytes(file.size).into()]);
        (
            extras.problems.iter().map(|problem| failure(&problem.into())).collect::<Vec<_>>(),
            notes.collect::<Vec<_>>(),
            listed("Bookmarks", bookmarks.collect()),
            listed("Annotations", annotations.collect()),
            listed("Embedded files", files.collect()),
            (!log.is_empty()).then(|| section("Log", tags::pre().attr("tabindex", "0").children(log))),
        )
    })
}
