//! What people and programs added to the capture: notes, bookmarks, annotations, files and the log.

use rdc_views::{
    events,
    extras::{self, Annotation, EmbeddedFile},
};

use super::rows;
use crate::prelude::*;

/// Of a longer log, the page shows the end.
const LOG_BYTES: usize = 256 << 10;

#[derive(Serialize, Deserialize)]
pub struct Read;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Extras {
    notes: Vec<(String, String)>,
    /// Each with its event's name, and its text.
    bookmarks: Vec<(Eid, String, String)>,
    on_events: Vec<(Eid, Annotation)>,
    on_objects: Vec<(ResourceId, String, Annotation)>,
    files: Vec<EmbeddedFile>,
    log: String,
    /// Why sections could not be read.
    problems: Vec<Failure>,
}

impl Query for Read {
    type Answer = Extras;

    fn answer(self, open: &Open) -> Result<Extras> {
        Ok(Extras::clone(&open.cached(|| read(open))))
    }
}

fn read(open: &Open) -> Extras {
    fn or_note<T: Default>(section: std::result::Result<T, extras::Error>, problems: &mut Vec<Failure>) -> T {
        section.map_err(|error| problems.push(error.into())).unwrap_or_default()
    }
    let (capture, container, resources, mut problems) =
        (open.capture, open.capture.container(), open.resources(), Vec::new());
    let name = |eid| events::name(capture, open.frame, eid).unwrap_or_default().into_owned();
    let bookmarks = or_note(extras::bookmarks(container), &mut problems);
    let is_annotation =
        |chunk: u32| capture.api().chunk_name(capture.chunk_ids()[chunk as usize]).contains("Annotation");
    let calls = (1..).zip(open.frame.events()).filter(|(_, event)| is_annotation(event.chunk));
    let on_objects = extras::object_annotations(capture).into_iter().flat_map(|(id, all)| {
        let name = resources.name(id).into_owned();
        all.into_iter().map(move |annotation| (id, name.clone(), annotation))
    });
    let log = or_note(extras::log(container), &mut problems);
    let cut = log.ceil_char_boundary(log.len().saturating_sub(LOG_BYTES));
    Extras {
        notes: or_note(extras::notes(container), &mut problems)
            .into_iter()
            .filter(|(_, note)| !note.is_empty())
            .collect(),
        bookmarks: bookmarks.into_iter().map(|mark| (mark.eid, name(mark.eid), mark.text)).collect(),
        on_events: calls
            .filter_map(|(eid, event)| Some((eid, extras::command_annotation(&capture.chunk(event.chunk))?)))
            .collect(),
        on_objects: on_objects.collect(),
        files: or_note(extras::embedded_files(container), &mut problems),
        log: format!("{}{}", if cut > 0 { "… (rdscope info --log prints it all)\n" } else { "" }, &log[cut..]),
        problems,
    }
}

pub fn view(session: Session) -> View {
    session.query(|| Read).view(move |extras| {
        let listed =
            |title: &'static str, all: Vec<Vec<View>>| (!all.is_empty()).then(|| section(title, rows(&[], all)));
        let event = |eid: Eid| event_link(session, eid, format!("Event {eid}"));
        let pair = |owner, it: &Annotation| vec![owner, it.key.clone().into(), it.value.clone().into()];
        let notes = extras.notes.iter().map(|(title, note)| {
            section(if title == "comments" { "Notes".into() } else { title.clone() }, el("note").children(note.clone()))
        });
        let bookmarks = extras
            .bookmarks
            .iter()
            .map(|(eid, name, note)| vec![event(*eid), name.clone().into(), note.clone().into()]);
        let annotations = (extras.on_events.iter().map(|(eid, it)| pair(event(*eid), it)))
            .chain(extras.on_objects.iter().map(|(id, name, it)| pair(resource_link(session, *id, name.clone()), it)));
        let files = extras.files.iter().map(|file| vec![file.name.clone().into(), text::bytes(file.size).into()]);
        (
            extras.problems.iter().map(failure).collect::<Vec<_>>(),
            notes.collect::<Vec<_>>(),
            listed("Bookmarks", bookmarks.collect()),
            listed("Annotations", annotations.collect()),
            listed("Embedded files", files.collect()),
            (!extras.log.is_empty())
                .then(|| section("Log", tags::pre().attr("tabindex", "0").children(extras.log.clone()))),
        )
    })
}
