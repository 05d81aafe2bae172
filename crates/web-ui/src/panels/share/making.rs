//! The sender's panel: the choices, the link, and exactly what it holds.

use rdc_protocol::Command;
use rdc_session::queries::share::{Destination, MakeLink, MakeReport, Omit, ShareLink, Summarise};
use rdc_views::{
    share::{self, Base, Form},
    viewpoint::Viewpoint,
};
use web_sys::{Event, HtmlTextAreaElement};

use super::{Layout, summary};
use crate::{
    finding,
    panels::{notes, profiler},
    prelude::*,
    saving::{self, FileName},
    sidecar::Link,
};

/// They are no settings, because they are not part of the view that is shared.
#[derive(Clone, Copy)]
struct Choices {
    form: Signal<Form>,
    has_names: Signal<bool>,
    has_thumbnail: Signal<bool>,
    base: Signal<String>,
    /// As typed here. Until then, the link carries the user's notes on what is on show.
    note: Signal<Option<String>>,
}

impl Choices {
    fn of(session: Session) -> Self {
        session.shared(|| {
            let choices = Self {
                form: create_signal(Form::Short),
                has_names: create_signal(true),
                has_thumbnail: create_signal(true),
                base: create_signal(String::new()),
                note: create_signal(None),
            };
            create_effect(move || choices.base.set(default_base(session.app.sidecar.share_base.get_clone())));
            choices
        })
    }

    /// It is tracked.
    fn note(self, session: Session) -> String {
        self.note.get_clone().unwrap_or_else(|| notes::on_show(session))
    }

    /// It is tracked.
    fn summary(self, session: Session) -> Summarise {
        let layout = Layout::of(session).get().for_link();
        let destination = Destination { eid: session.eid.get(), view: layout.panel.name() };
        let has_events = session.extent.get().last_eid > 0;
        Summarise {
            destination: has_events.then_some(destination),
            viewpoint: Some(shared_viewpoint(session, layout).to_string()),
            note: self.note(session),
            omit: Omit { names: !self.has_names.get(), thumbnail: !self.has_thumbnail.get() },
            profile: profiler::results(session).get_clone().as_deref().cloned(),
        }
    }

    fn link(self, session: Session) -> MakeLink {
        MakeLink { summary: self.summary(session), base: self.base.get_clone(), form: self.form.get() }
    }
}

/// The view that the sender came from, without the settings of other panels. It is tracked.
fn shared_viewpoint(session: Session, layout: Layout) -> Viewpoint {
    let place = layout.at(session.place.get());
    let mut viewpoint = session.viewpoint_at(place);
    let is_shown = |owner| owner == place.panel || Some(owner) == place.second_panel(true);
    let owner = |name: &str| Panel::named(name.split_once('.')?.0);
    viewpoint.settings.retain(|name, _| owner(name).is_none_or(is_shown));
    viewpoint
}

/// The page's own address, unless that leads nowhere for others and a better one is stored.
fn default_base(stored: Option<String>) -> String {
    let own = window().location().href().ok().and_then(|address| address.parse::<Base>().ok());
    let stored = stored.filter(|_| own.as_ref().is_none_or(Base::is_loopback));
    stored.or(own.map(|own| own.to_string())).unwrap_or_default()
}

/// A short link to the view, with a note.
pub async fn link_with(session: Session, note: String) -> Result<String> {
    let mut link = untrack(|| Choices::of(session).link(session));
    link.summary.note = note;
    link.form = Form::Short;
    // What is typed as the base may be half done.
    if link.base.parse::<Base>().is_err() {
        link.base = default_base(session.app.sidecar.share_base.get_clone_untracked());
    }
    Ok(session.worker().ask(link).await?.url)
}

pub fn view(session: Session) -> View {
    let (choices, status) = (Choices::of(session), create_signal(Ok("")));
    let made = session.query(move || choices.link(session));
    create_effect(move || {
        made.outcome.track();
        status.set(Ok(""));
    });
    let copy = move |part: fn(&ShareLink) -> &str, done| {
        move || {
            _ = made
                .get()
                .map(|made| spawn_local_scoped(async move { status.set(copy_text(part(&made)).await.map(|()| done)) }))
        }
    };
    let save = move || {
        let report = session.ask(MakeReport { summary: choices.summary(session) });
        session.attempt(async move {
            saving::save(session, FileName::new(), "rdscope.json", report.await?.as_bytes());
            Ok(())
        });
    };
    let save_finding = move || session.attempt(finding::save(session, choices.note(session)));
    let is_stale = move || made.is_busy.get() || made.get().is_none();

    let forms = vec![(Form::Short, "Short link".into()), (Form::Long, "Long link".into())];
    let toolbar = el("toolbar").children((
        tabs(forms, choices.form),
        checkbox("Names", choices.has_names),
        checkbox("Thumbnail in long links and reports", choices.has_thumbnail),
        el("grow"),
        tags::span().class("good").attr("role", "status").children(move || status.get_clone().unwrap_or_default()),
        button("Copy link", copy(|made| &made.url, "Link copied")).class("primary").disabled(is_stale),
        button("Copy Markdown", copy(|made| &made.markdown, "Markdown copied")).disabled(is_stale),
        button("Save report", save),
        button("Save finding", save_finding)
            .title("One HTML file with the note and the panels, for a reader without the capture"),
    ));
    let problem = move || status.get_clone().err().as_ref().map(failure);
    (
        toolbar,
        note_box(session, choices),
        base_bar(session, choices.base, status),
        problem,
        made.view(|made| preview(&made)),
    )
        .into()
}

fn note_box(session: Session, choices: Choices) -> View {
    let typed = move |event: Event| {
        choices.note.set(event.target().map(|it| it.unchecked_into::<HtmlTextAreaElement>().value()))
    };
    let note = tags::textarea().class("grow").attr("aria-label", "Note").attr("rows", "2");
    let note = note
        .placeholder("A note for the reader")
        .prop("value", move || wasm_bindgen::JsValue::from(choices.note(session)));
    el("toolbar").children(note.on(on::input, typed)).into()
}

fn base_bar(session: Session, base: Signal<String>, status: Signal<Result<&'static str>>) -> View {
    let sidecar = session.app.sidecar;
    let store = move || {
        let Link::Up(connection) = sidecar.link.get_clone() else { return };
        let base = Some(base.get_clone()).filter(|base| !base.trim().is_empty());
        let stored = connection.send(Command::SetShareBase { base: base.clone() }, &[]).last();
        spawn_local_scoped(async move {
            stored.await.map_or_else(|cause| status.set(Err(cause)), |_| sidecar.share_base.set(base));
        });
    };
    let is_stored = move || sidecar.share_base.with(|stored| base.with(|base| stored.as_ref() == Some(base)));
    let store =
        button(move || if is_stored() { "Stored as default" } else { "Store as default" }, store).disabled(is_stored);
    let store = store.bool_attr("hidden", move || !matches!(sidecar.link.get_clone(), Link::Up(_)));
    let input = tags::input().r#type("url").class("grow").attr("aria-label", "Base").bind(bind::value, base);
    el("toolbar").children((txt("muted", "Opens the page at"), input.attr("spellcheck", "false"), store)).into()
}

fn preview(made: &ShareLink) -> View {
    let length = format!(
        "{} characters. Nothing is uploaded: the link itself holds all that is shown below, and no more.",
        text::count(made.url.len() as u64)
    );
    let link = tags::textarea().class("mono").attr("aria-label", "Link").attr("rows", "3").bool_attr("readonly", true);
    let link = el("link").children((link.children(made.url.clone()), txt("muted", length)));
    let warning = made.is_loopback.then(|| notice(share::LOOPBACK_WARNING));
    (warning, link, summary::view(Rc::new(made.summary()), None)).into()
}
