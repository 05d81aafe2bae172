//! The state panel: the pipeline at the selected event, with what changed and which call set each value.

mod elements;
mod rows;
mod subject;

use rdc_session::queries::state::{Pipeline, Prepare};
use rdc_views::pipeline::{Filter, Report, Section};

pub use self::{
    rows::{set_at_link, set_by_link},
    subject::Subject,
};
use super::{edits, resources::reached::Reached, shaders::Constants};
use crate::prelude::*;

/// Walks the frame while the user looks at other things, so that no selection has to. Each step is short, and other
/// questions go between them.
pub fn prepare(session: Session) {
    const STEP_EVENTS: usize = 8192;
    session.spawn(async move {
        for eid in (1..session.extent.get_untracked().last_eid).step_by(STEP_EVENTS) {
            _ = session.worker().ask(Prepare { eid }).await;
        }
    });
}

pub fn view(session: Session) -> View {
    let search = session.setting("state.filter", String::new());
    let only_changed = session.setting("state.only_changed", false);
    let shows_unused = session.setting("state.unused", false);
    let filter = create_selector(move || Filter {
        search: search.get_clone(),
        only_changed: only_changed.get(),
        hides_unused: !shows_unused.get(),
    });
    let overrides = session.setting("state.overrides", false);
    let override_button = button("Override", move || overrides.set(!overrides.get()))
        .title("Try other depth, stencil, blend, cull, scissor or write mask state")
        .flag("aria-pressed", move || overrides.get());
    let toolbar = el("toolbar").children((
        search_box("Filter state", search).class("grow"),
        checkbox("Only changes", only_changed),
        checkbox("Show unused", shows_unused),
        override_button,
    ));
    let subject = Subject::of(session);
    let has_event = create_selector(move || subject.has_event());
    let body = move || has_event.get().then(|| untrack(|| body(session, subject.eid, filter)));
    (toolbar, subject.chunk_note(), edits::overrides(session, subject.eid, *overrides), body).into()
}

/// What the panel knows of its event, and which of that it lists.
#[derive(Clone, Copy)]
struct Shown {
    session: Session,
    report: Loaded<Option<Report>>,
    constants: Constants,
    filter: ReadSignal<Filter>,
}

/// The scrolling area stays from one event to the next, and only its content is replaced.
fn body(session: Session, eid: ReadSignal<Eid>, filter: ReadSignal<Filter>) -> View {
    let reached = Reached::follow(session);
    let report = session.query(move || {
        reached.track();
        Pipeline { eid: eid.get() }
    });
    let constants = Constants::new(session, "state.opened", eid, *create_signal(None), filter);
    let shown = Shown { session, report, constants, filter };
    let has_constants = create_selector(move || constants.has_rows());
    let content = (
        reached.view(eid),
        report.view(move |report| View::from_dynamic(move || (*report).as_ref().map(|it| shown.objects(it)))),
        constants.status(),
        move || has_constants.get().then(|| untrack(|| section("Constants", constants.view()))),
        report.marking(move || report.get().and_then(|it| Some(shown.settings((*it).as_ref()?)))),
        move || shown.absence().map(empty),
    );
    (shown.heading(), scroller("tables", session.setting("state.top", 0)).children(content)).into()
}

impl Shown {
    fn heading(self) -> View {
        let parts = move || {
            let report = self.report.get()?;
            let report = (*report).as_ref()?;
            let name = printable(&report.name);
            let event = (tags::b().children(format!("Event {}", report.eid)), " ", name.clone());
            let compared = report.compared_with.map(|eid| {
                View::from((
                    txt("changed legend", "Changed"),
                    " since ",
                    event_link(self.session, eid, format!("event {eid}")),
                ))
            });
            Some(View::from((
                tags::span().class("event").title(name).children(event),
                tags::span().class("compared").children(compared),
            )))
        };
        el("toolbar heading").children((parts, txt("muted set-by-title", "Set by"))).into()
    }

    fn objects(self, report: &Report) -> View {
        let notes: Vec<_> = report.notes.iter().cloned().map(notice).collect();
        let array = |(at, array)| elements::view(self.session, report.eid, at, array, self.filter);
        let arrays: Vec<_> = untrack(|| (0..).zip(&report.arrays).map(array).collect());
        (notes, el("objects").children((self.sections(report, true), arrays))).into()
    }

    fn settings(self, report: &Report) -> View {
        el("settings").children(self.sections(report, false)).into()
    }

    fn sections(self, report: &Report, of_objects: bool) -> Vec<View> {
        let filter = self.filter.get_clone();
        let shown = |it: &Section| {
            let table = rows::table(self.session, &it.title, &it.rows, &it.removed, &filter)?;
            Some(section(it.title.clone(), table))
        };
        report.sections.iter().filter(|it| it.subject.has_objects() == of_objects).filter_map(shown).collect()
    }

    /// Why nothing is listed, if nothing is.
    fn absence(self) -> Option<String> {
        let (report, constants) = (self.report.get()?, self.constants.listed.get()?);
        let Some(report) = &*report else {
            return Some("There is no state to show: the frame has no events, or its API is not decoded.".into());
        };
        let filter = self.filter.get_clone();
        let admits_any = |filter: &Filter| {
            let mut sections = report.sections.iter();
            sections.any(|it| it.rows.iter().chain(&it.removed).any(|row| filter.admits(&it.title, row)))
        };
        let is_pending = self.report.is_busy.get() || self.constants.listed.is_busy.get();
        if is_pending || admits_any(&filter) || !constants.rows.is_empty() {
            return None;
        }
        let search = filter.search.trim();
        let cause = match report.compared_with {
            _ if report.sections.is_empty() => "Nothing is set at this event. Select a draw or dispatch.".into(),
            _ if !filter.only_changed && search.is_empty() => "Nothing is in use at this event.".into(),
            _ if !filter.only_changed => format!("No state matches “{search}”."),
            None => "No draw or dispatch of its kind comes before this event, so there are no changes.".into(),
            Some(eid) if search.is_empty() => format!("Nothing changed since event {eid}."),
            Some(eid) => format!("Nothing that matches “{search}” changed since event {eid}."),
        };
        let hides_some = constants.has_only_unused || admits_any(&Filter { hides_unused: false, ..filter.clone() });
        Some(if hides_some {
            format!("{cause} That leaves out unused state, which “Show unused” lists.")
        } else {
            cause
        })
    }
}
