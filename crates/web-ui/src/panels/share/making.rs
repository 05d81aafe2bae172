//! The sender's panel: the choices, the link, and exactly what it holds.

use rdc_protocol::Command;
use rdc_session::queries::share::{Destination, MakeLink, MakeReport, Omit, ShareLink, Summarise};
use rdc_views::share::{self, Base, Form};

use super::summary;
use crate::{panels::profiler, prelude::*, sidecar::Link};

#[derive(Clone, Copy)]
pub struct Choices {
    form: Signal<Form>,
    has_names: Signal<bool>,
    has_thumbnail: Signal<bool>,
    base: Signal<String>,
    /// The panel that the sender came from.
    view: Signal<Panel>,
}

impl Choices {
    pub fn of(session: Session) -> Self {
        session.shared(|| {
            let choices = Self {
                form: create_signal(Form::Short),
                has_names: create_signal(true),
                has_thumbnail: create_signal(true),
                base: create_signal(String::new()),
                view: create_signal(Panel::Overview),
            };
            create_effect(move || choices.base.set(default_base(session.app.sidecar.share_base.get_clone())));
            create_effect(move || {
                if !matches!(session.panel.get(), Panel::Share | Panel::Diff) {
                    choices.view.set(session.panel.get());
                }
            });
            choices
        })
    }

    fn summary(self, session: Session) -> Summarise {
        let destination = Destination { eid: session.eid.get(), view: self.view.get().title().to_lowercase() };
        let has_events = session.extent.get().last_eid > 0;
        Summarise {
            destination: has_events.then_some(destination),
            omit: Omit { names: !self.has_names.get(), thumbnail: !self.has_thumbnail.get() },
            profile: profiler::results(session).get_clone().as_deref().cloned(),
        }
    }
}

/// The page's own address, unless that leads nowhere for others and a better one is stored.
fn default_base(stored: Option<String>) -> String {
    let own = window().location().href().ok().and_then(|address| address.parse::<Base>().ok());
    let stored = stored.filter(|_| own.as_ref().is_none_or(Base::is_loopback));
    stored.or(own.map(|own| own.to_string())).unwrap_or_default()
}

pub fn view(session: Session) -> View {
    let (choices, status) = (Choices::of(session), create_signal(Ok("")));
    let made = session.query(move || MakeLink {
        summary: choices.summary(session),
        base: choices.base.get_clone(),
        form: choices.form.get(),
    });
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
        let name = format!("{}.rdscope.json", session.file.with(|file| file.name()).trim_end_matches(".rdc"));
        spawn_local_scoped(async move {
            status.set(report.await.map(|text| download(&name, text.as_bytes())).map(|()| ""))
        });
    };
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
    ));
    let problem = move || status.get_clone().err().as_ref().map(failure);
    (toolbar, base_bar(session, choices.base, status), problem, made.view(|made| preview(&made))).into()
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
    (warning, made.caveat().map(notice), link, summary::view(Rc::new(made.held.clone()))).into()
}
