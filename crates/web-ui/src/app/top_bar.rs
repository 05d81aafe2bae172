//! The bar that names the capture, tells how replay stands, and holds what acts on the whole frame.

use rdc_core::Severity;

use super::{App, export, file_button, messages};
use crate::{
    later,
    panels::{overview, profiler, share},
    prelude::*,
    sidecar::Status,
};

pub fn view(session: Session) -> View {
    let (app, name) = (session.app, session.name.get_clone());
    let home = button(tags::img().src("icon.svg").alt("Close the capture"), move || app.close());
    let capture = (
        home.class("quiet home").title("Close the capture"),
        later::extra(move |later| (later.diff_sides)(session)),
        txt("file-name", name.clone()).title(name),
        txt("badge", session.api.get_clone()),
        findings(session),
        later::extra(move |later| (later.problem_badge)(session)),
        messages::way_back(app, move || app.shelved.get()),
    );
    let actions = (
        profiler::toolbar(session),
        share::toolbar(session),
        export::view(session),
        file_button("Open…", move |file| app.open(file)).attr("data-key", "o"),
        theme_button(app),
        button("?", move || app.shows_keys.set(true)).class("quiet").attr("aria-label", "Keys").title("Keys"),
    );
    tags::header().class("top").children((capture, el("grow"), replay(session), actions)).into()
}

fn to_overview(session: Session, class: &'static str, label: impl Into<View>) -> View {
    link(label, move || session.go_to(Panel::Overview, |_| ())).class(class).into()
}

fn findings(session: Session) -> View {
    let checks = overview::Checks::of(session);
    View::from_dynamic(move || match checks.worst()? {
        Severity::Damage => Some(to_overview(session, "badge bad", "Damaged")),
        Severity::Unknown => Some(to_overview(session, "badge warn", "Not all understood")),
        Severity::Note => None,
    })
}

fn replay(session: Session) -> View {
    let replay = session.replay;
    let state = move |dot, label: String| to_overview(session, "replay-status", (txt(dot, ""), txt("", label)));
    let switch = move |label, runs| View::from(button(label, move || replay.run_in_tab(runs)).class("replay-switch"));
    let status = move || match replay.status.get_clone() {
        Status::Stopped => (state("dot", "No replay".into()), switch("Draw in this tab", true)).into(),
        Status::Unsupported => state("dot", "No replay for this API".into()),
        Status::Preparing(step) => (progress_bar(*replay.progress), state("dot warn", format!("{step}…"))).into(),
        Status::Ready(device) if replay.is_in_tab() => state("dot good", format!("{}, in this tab", device.name)),
        Status::Ready(device) => state("dot good", device.name),
        Status::Failed(_) => state("dot bad", "No replay".into()),
    };
    let notes = move || match replay.notes.with(Vec::len) {
        0 => None,
        1 => Some(to_overview(session, "badge warn", "1 replay note")),
        count => Some(to_overview(session, "badge warn", format!("{count} replay notes"))),
    };
    // A quick request shows no bar, and the bar stays through short gaps, so that it does not flicker.
    let is_working = lingering(create_selector(move || {
        replay.awaited.get() > 0 || matches!(replay.status.get_clone(), Status::Preparing(_))
    }));
    let shows_bar = create_selector(move || is_working.get() && replay.is_on_cpu());
    let can_stop = create_selector(move || is_working.get() && replay.is_in_tab());
    let work = (
        move || can_stop.get().then(|| switch("Stop drawing", false)),
        move || shows_bar.get().then(|| progress_bar(*replay.progress)),
    );
    let obstacle = move || {
        let is_standing_in = replay.is_in_tab() && replay.obstacle.with(Option::is_some);
        is_standing_in.then(|| to_overview(session, "badge warn", "Not in the sidecar"))
    };
    (work, status, obstacle, notes).into()
}

/// Follows `is_on`, but only once that has held for a moment.
fn lingering(is_on: ReadSignal<bool>) -> ReadSignal<bool> {
    const DELAY_MS: i32 = 300;
    let lingers = create_signal(false);
    create_effect(move || {
        let is_on = is_on.get();
        spawn_local_scoped(async move {
            sleep(DELAY_MS).await;
            lingers.set(is_on);
        });
    });
    *lingers
}

fn theme_button(app: App) -> View {
    let switch = move || {
        let system = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
        let other = if system.is_some_and(|dark| dark.matches()) { "light" } else { "dark" };
        app.theme.set(if app.theme.with(|theme| theme == other) { "" } else { other }.into());
    };
    let label = "Switch between light and dark";
    button("◐", switch).class("quiet").attr("aria-label", label).title(label).attr("data-key", "t").into()
}
