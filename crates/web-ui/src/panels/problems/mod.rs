//! What is wrong with the frame, and the funnel of the selected draw.

mod checking;
mod evidence;
mod funnel;
mod list;
mod rules;
mod signs;

use rdc_protocol::problems::{Problem, Severity};

use self::checking::Checking;
pub use self::signs::{badge, marks, summary};
use crate::prelude::*;

const SEVERITIES: [Severity; 3] = [Severity::Error, Severity::Warning, Severity::Advice];

pub fn view(session: Session) -> View {
    let absence = create_selector(move || session.replay.absence());
    View::from_dynamic(move || match absence.get_clone() {
        Some(absence) => empty(format!("Problems are found by replay. {absence}")),
        None => untrack(|| split("problems", Axis::Column, 0.62, problems(session), funnel::view(session))),
    })
}

/// Those that the check has found so far. It is tracked.
pub fn found(session: Session) -> Rc<[Problem]> {
    Checking::of(session).problems.get_clone()
}

fn problems(session: Session) -> View {
    let checking = Checking::of(session);
    let shown = session.setting("problems.severity", None::<Severity>);
    let segment = |severity: Option<Severity>| -> View {
        let name = match severity {
            None => "All",
            Some(Severity::Error) => "Errors",
            Some(Severity::Warning) => "Warnings",
            Some(Severity::Advice) => "Advice",
        };
        let label = move || format!("{name} {}", checking.count(severity));
        button(label, move || shown.set(severity))
            .attr("role", "tab")
            .flag("aria-selected", move || shown.get() == severity)
            .into()
    };
    let segments: Vec<_> = [None].into_iter().chain(SEVERITIES.map(Some)).map(segment).collect();
    let segments = el("segments").attr("role", "tablist").attr("aria-label", "Severity").children(segments);
    let shows_rules = session.setting("problems.rules", false);
    let label = move || match checking.off.with(Vec::len) {
        0 => "Rules".into(),
        off => format!("Rules ({off} off)"),
    };
    let switch =
        button(label, move || shows_rules.set(!shows_rules.get())).flag("aria-pressed", move || shows_rules.get());
    let body = move || match shows_rules.get() {
        true => untrack(|| rules::view(checking)),
        false => untrack(|| list::view(session, checking, *shown)),
    };
    (el("toolbar").children((segments, switch, el("grow"), checking.status())), checking.failure(), body).into()
}

/// Its sign, which does not depend on colour.
fn sign(severity: Severity) -> sycamore::web::tags::HtmlSpan {
    let (class, sign) = match severity {
        Severity::Error => ("severity bad", "✖"),
        Severity::Warning => ("severity warn", "▲"),
        Severity::Advice => ("severity muted", "●"),
    };
    txt(class, sign).attr("role", "img").attr("aria-label", severity.name())
}
