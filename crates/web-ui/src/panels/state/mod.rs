//! The state panel: the pipeline at the selected event, with what changed and which call set each value.

mod elements;
mod rows;

use rdc_session::queries::state::{Pipeline, Prepare};
use rdc_views::pipeline::{Report, Row, Section};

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

#[derive(Clone, Copy)]
struct Filter {
    only_changed: Signal<bool>,
    with_unused: Signal<bool>,
    search: Signal<String>,
}

impl Filter {
    /// It is tracked.
    fn admits(self, row: &Row) -> bool {
        let text = || format!("{} {} {}", row.name, row.shader_names().unwrap_or_default(), row.text());
        (row.changed || row.problem.is_some() || !self.only_changed.get())
            && (!row.unused || self.with_unused.get())
            && self.search.with(|search| text().to_lowercase().contains(&search.trim().to_lowercase()))
    }
}

pub fn view(session: Session) -> View {
    let filter = session.shared(|| Filter {
        only_changed: create_signal(false),
        with_unused: remembered("state-unused", false),
        search: create_signal(String::new()),
    });
    let report = session.query(move || Pipeline { eid: session.eid.get() });
    let compared = move || {
        let eid = report.get().and_then(|report| (*report).as_ref()?.compared_with);
        eid.map_or_else(View::new, |eid| {
            let legend = txt("changed legend", "Changed");
            View::from((legend, " since ", event_link(session, eid, format!("event {eid}"))))
        })
    };
    let toolbar = el("toolbar").children((
        search_box("Filter state", filter.search),
        checkbox("Only changes", filter.only_changed),
        checkbox("Show unused", filter.with_unused),
        el("grow"),
        tags::span().class("compared").children(compared),
        txt("muted set-by-title", "Set by"),
    ));
    let body = report.view(move |report| {
        View::from_dynamic(move || match &*report {
            Some(report) => sections(session, report, filter),
            None => empty("There is no state to show: the frame has no events, or its API is not decoded."),
        })
    });
    (toolbar, el("scroll").children(body)).into()
}

fn sections(session: Session, report: &Report, filter: Filter) -> View {
    let shown = |it: &Section| {
        let table = table(session, it.title.clone(), &it.rows, &it.removed, filter)?;
        Some(section(it.title.clone(), table))
    };
    let (wide, narrow): (Vec<_>, Vec<_>) = report.sections.iter().partition(|it| it.subject.has_objects());
    let mut wide: Vec<_> = wide.into_iter().filter_map(shown).collect();
    let narrow: Vec<_> = narrow.into_iter().filter_map(shown).collect();
    wide.extend((0..).zip(&report.arrays).map(|(at, array)| elements::view(session, report.eid, at, array, filter)));
    let notes: Vec<_> = report.notes.iter().cloned().map(notice).collect();
    if wide.is_empty() && narrow.is_empty() {
        let is_unset = report.sections.is_empty();
        let message =
            if is_unset { "Nothing is set at this event. Select a draw or dispatch." } else { "No state matches." };
        return (notes, empty(message)).into();
    }
    (notes, el("objects").children(wide), el("settings").children(narrow)).into()
}

/// `None` if the filter admits no row.
fn table(session: Session, label: String, rows: &[Row], removed: &[Row], filter: Filter) -> Option<View> {
    let mut shown: Vec<_> = rows.iter().filter(|it| filter.admits(it)).map(|it| rows::view(session, it)).collect();
    shown.extend(removed.iter().filter(|it| filter.admits(it)).map(rows::removed));
    let is_empty = shown.is_empty();
    (!is_empty).then(|| tags::table().attr("aria-label", label).children(tags::tbody().children(shown)).into())
}
