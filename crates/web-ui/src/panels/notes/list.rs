//! The Notes panel: all of the user's notes in the frame's order, and the bookmarks that RenderDoc left in the capture.

use rdc_session::queries::overview::{Bookmark, ReadExtras};
use rdc_views::notes::{Located, Note, Notebook, Subject};

use super::{Editor, Notes, exchange, finding_button};
use crate::{app::file_button, panels::textures, prelude::*};

/// A filter finds the rest.
const MOST_CARDS: usize = 500;

pub fn view(session: Session) -> View {
    let notes = Notes::of(session);
    let filter = session.setting("notes.filter", String::new());
    let words = create_selector(move || filter.with(|filter| text::Words::of(filter)));
    let exports = move || {
        vec![
            MenuItem::new("JSON", move || exchange::export(notes, "json", Notebook::json)),
            MenuItem::new("Markdown", move || session.attempt(exchange::export_markdown(notes))),
        ]
    };
    let has_notes = move || notes.book.notebook.with(|notebook| !notebook.notes().is_empty());
    let toolbar = el("toolbar").children((
        search_box("Filter notes", filter).class("grow"),
        file_button("Import…", move |file| session.attempt(exchange::import_file(session.app, file))),
        menu_if("Export", has_notes, exports),
        finding_button(session),
    ));
    let body = scroller("note-list", session.setting("notes.scroll", 0));
    (toolbar, body.children((own(notes, words), captured(session, words)))).into()
}

fn own(notes: Notes, words: ReadSignal<text::Words>) -> View {
    let found = create_selector(move || {
        let located = notes.located.get().unwrap_or_default();
        let words = words.get_clone();
        let is_found = |located: &&Located| {
            let note = notes.book.get(located.subject);
            let event = located.event.as_ref().map(|event| format!("{} {}", event.eid, event.path()));
            !note.is_empty() && words.are_in(&[&note.name, &note.text, &located.title(), &event.unwrap_or_default()])
        };
        located.iter().filter(is_found).take(MOST_CARDS + 1).cloned().collect::<Vec<_>>()
    });
    let listed = create_memo(move || found.with(|found| found.iter().take(MOST_CARDS).cloned().collect::<Vec<_>>()));
    let remark = move || match (notes.located.outcome.get_clone(), found.with(Vec::len)) {
        (Some(Err(cause)), _) => failure(&cause),
        (_, 0) if notes.book.notebook.with(|notebook| notebook.notes().is_empty()) => invitation(),
        (_, 0) if !words.with(text::Words::is_empty) => empty("None of your notes matches."),
        (_, count) if count > MOST_CARDS => {
            notice(format!("These are the first {MOST_CARDS}. A filter finds the rest."))
        }
        _ => View::new(),
    };
    let cards = view! { Indexed(list = listed, view = move |located| card(notes, located)) };
    notes.located.marking((cards, remark))
}

fn invitation() -> View {
    let key = |key: &'static str| tags::kbd().children(key);
    empty((
        ("Press ", key("b"), "to bookmark the selected event, and ", key("n")),
        "to write a note on it or on the pinned pixel. Use ✎ to name a resource. ",
        "Notes stay in this browser, for this address, and never change the capture.",
    ))
}

fn card(notes: Notes, located: Located) -> View {
    let Notes { session, book, .. } = notes;
    let subject = located.subject;
    let note = create_selector(move || book.get(subject));
    let part = move |class, read: fn(&Note) -> String| {
        tags::p().class(class).bool_attr("hidden", move || note.with(read).is_empty()).children(move || note.with(read))
    };
    let is_bookmark = move || note.with(|note| note.is_bookmark);
    let toggle = move || book.change(subject, |note| note.is_bookmark = !note.is_bookmark);
    // A note that is only its star goes with it.
    let is_only_star = move || note.with(|note| note.is_bookmark && note.name.is_empty() && note.text.is_empty());
    let star = button(
        move || if is_bookmark() { "★" } else { "☆" },
        move || match is_only_star() {
            true => notes.delete(subject),
            false => toggle(),
        },
    );
    let action = |button: tags::HtmlButton, label| button.class("quiet").attr("aria-label", label).title(label);

    let eid = located.eid();
    let number = located.event.as_ref().map(|event| View::from(txt("muted", event.number())));
    let head = tags::header().children((
        star.class("quiet star").attr("aria-label", "Bookmark").flag("aria-pressed", is_bookmark),
        number,
        link(located.title(), move || lead_to(session, subject, eid)).title(located.title()),
        txt("muted path", located.event.as_ref().map(|event| event.path()).unwrap_or_default()),
        action(button("✎", move || Editor::of(notes).open_on(subject)), "Edit"),
        action(button("✕", move || notes.delete(subject)), "Delete"),
    ));
    let caveat = located.caveat().map(|caveat| View::from(tags::p().class("warn").children(caveat)));
    let card = tags::article().class("note-card").flag("aria-current", move || eid == Some(session.eid.get()));
    card.children((head, part("name", Note::label), part("text", |note| note.text.trim().into()), caveat)).into()
}

fn lead_to(session: Session, subject: Subject, eid: Option<Eid>) {
    match (subject, eid) {
        (Subject::Resource(id), _) => session.select_resource(id, Panel::Resources),
        (Subject::Pixel(_, pixel), _) => session.go_to(Panel::Textures, |place| {
            eid.inspect(|&eid| place.select(eid));
            textures::hold_image(session, pixel.image);
            ImageView::pin_of(session).set(Some(Pixel { x: pixel.x, y: pixel.y }));
        }),
        (_, Some(eid)) => lead_to_event(session, eid),
        (_, None) => session.app.report("the frame does not have the call that this note is on".into()),
    }
}

/// A second panel shows the event. With none, the Event panel does.
fn lead_to_event(session: Session, eid: Eid) {
    match session.beside.get_untracked() {
        Some(_) => session.select_event(eid),
        None => session.go_to(Panel::Event, |place| place.select(eid)),
    }
}

fn captured(session: Session, words: ReadSignal<text::Words>) -> View {
    session.query(|| ReadExtras).view(move |extras| {
        let card = move |bookmark: &Bookmark| -> View {
            let eid = bookmark.eid;
            let name = printable(&bookmark.event_name);
            let head =
                (txt("star", "★"), txt("muted", eid.to_string()), link(name, move || lead_to_event(session, eid)));
            let text = tags::p().class("text").children(bookmark.text.clone());
            tags::article().class("note-card captured").children((tags::header().children(head), text)).into()
        };
        View::from_dynamic(move || {
            let words = words.get_clone();
            let is_found = |it: &&Bookmark| words.are_in(&[&it.eid.to_string(), &it.event_name, &it.text, "RenderDoc"]);
            let cards: Vec<_> = extras.bookmarks.iter().filter(is_found).take(MOST_CARDS).map(card).collect();
            (!cards.is_empty()).then(|| section("RenderDoc's bookmarks in the capture", cards))
        })
    })
}
