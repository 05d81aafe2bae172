//! The state panel: the pipeline at the selected event, with what changed and which call set each value.

use rdc_session::queries::state::{Pipeline, Prepare};
use rdc_views::pipeline::{Report, Row, Section};

use crate::prelude::*;

/// These have long rows, and take the panel's whole width.
const WIDE: [&str; 6] = ["Shaders", "Targets", "Vertex input", "Resources", "Samplers", "Stream output"];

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
        let text = || format!("{} {} {}", row.name, row.shader_name.as_deref().unwrap_or_default(), row.text());
        (row.changed || !self.only_changed.get())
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
    let shown = |Section { title, rows, .. }: &Section| {
        let panel = if title == "Shaders" { Panel::Shaders } else { Panel::Resources };
        let rows: Vec<_> = rows.iter().filter(|it| filter.admits(it)).map(|it| row(session, it, panel)).collect();
        let is_empty = rows.is_empty();
        let table = tags::table().attr("aria-label", title.clone()).children(tags::tbody().children(rows));
        (!is_empty).then(|| section(title.clone(), table))
    };
    let (wide, narrow): (Vec<_>, Vec<_>) = report.sections.iter().partition(|it| WIDE.contains(&it.title.as_str()));
    let [wide, narrow] = [wide, narrow].map(|all| all.into_iter().filter_map(shown).collect::<Vec<_>>());
    if wide.is_empty() && narrow.is_empty() {
        let is_unset = report.sections.is_empty();
        return empty(if is_unset {
            "Nothing is set at this event. Select a draw or dispatch."
        } else {
            "No state matches."
        });
    }
    let notes: Vec<_> = report.notes.iter().cloned().map(notice).collect();
    (notes, el("objects").children(wide), el("settings").children(narrow)).into()
}

fn row(session: Session, row: &Row, panel: Panel) -> View {
    let printable = |text: &str| text::printable(text).to_string();
    let shader_name =
        row.shader_name.as_deref().map_or_else(View::new, |name| (" ", txt("mono declared", printable(name))).into());
    let resource = row.resource.as_ref().map_or_else(View::new, |resource| {
        // A pipeline has no code of its own to show, unless it is listed as a stage.
        let (id, panel) =
            (resource.id, if matches!(&*row.name, "Pipeline" | "Program") { Panel::Resources } else { panel });
        (link(printable(&resource.name), move || session.select_resource(id, panel)).class("resource-link"), " ").into()
    });
    let was = row
        .was
        .as_deref()
        .map_or_else(View::new, |was| (" ", txt("muted was", format!("was {}", printable(was)))).into());
    let set_by: View = match row.set_by.eid {
        Some(eid) => {
            link(eid.to_string(), move || session.go(|at| (at.eid, at.chunk, at.panel) = (eid, None, Panel::Event)))
                .title(format!("Set by event {eid}"))
                .into()
        }
        None => link("start", {
            let chunk = row.set_by.chunk;
            move || session.select_chunk(chunk)
        })
        .title("Set before the frame")
        .into(),
    };
    let class = match (row.changed, row.unused) {
        (true, false) => "changed",
        (true, true) => "changed unused",
        (false, true) => "unused",
        (false, false) => "",
    };
    let cells = (
        tags::th().attr("scope", "row").children((row.name.clone(), shader_name)),
        tags::td().class("value").children((resource, printable(&row.value), was)),
        tags::td().class("number set-by").children(set_by),
    );
    tags::tr().class(class).children(cells).into()
}
