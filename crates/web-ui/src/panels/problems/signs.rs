//! Where problems show outside their panel: in the event tree, the top bar and the overview.

use std::ops::Range;

use rdc_protocol::problems::{Problem, Severity};

use super::{Checking, list, sign};
use crate::prelude::*;

/// How many problems a mark, or the overview, spells out.
const SPELT_OUT: usize = 3;

/// The worst problem among `events`, with the messages on hover. Advice is too common to mark.
pub fn marks(session: Session, events: Range<Eid>) -> View {
    let checking = Checking::of(session);
    View::from_dynamic(move || {
        let problems = checking.problems.get_clone();
        let first_among = |problem: &Problem| {
            let first = problem.events.get(problem.events.partition_point(|&eid| eid < events.start))?;
            events.contains(first).then_some(*first)
        };
        // The tree has marks of its own for what the API said, which need no replay.
        let marked = problems.iter().filter(|it| it.severity != Severity::Advice && it.rule != "api-error");
        let own: Vec<_> = marked.filter_map(|problem| Some((problem, first_among(problem)?))).collect();
        let &(worst, eid) = own.first()?;
        let lines = own.iter().take(SPELT_OUT).map(|(it, eid)| format!("Event {eid}: {}", printable(&it.message)));
        let more = (own.len() > SPELT_OUT).then(|| format!("And {} more", own.len() - SPELT_OUT));
        let title = lines.chain(more).collect::<Vec<_>>().join("\n");
        let show = move || session.go_to(Panel::Problems, |place| place.select(eid));
        Some(View::from(link(sign(worst.severity), show).class("problem-mark").attr("tabindex", "-1").title(title)))
    })
}

pub fn badge(session: Session) -> View {
    let checking = Checking::of(session);
    View::from_dynamic(move || {
        let errors = Some(checking.count(Some(Severity::Error))).filter(|&errors| errors > 0)?;
        Some(View::from(to_panel(session, text::counted(errors as u64, "error", "errors")).class("badge bad")))
    })
}

/// The counts, and the problems that come first.
pub fn summary(session: Session) -> View {
    let checking = Checking::of(session);
    let counts = move || {
        let count = |severity| checking.count(Some(severity)) as u64;
        match session.replay.absence() {
            Some(_) => txt("muted", "The frame has not been checked: that takes a replay.").into(),
            None if checking.count(None) == 0 => {
                checking.is_finished().then_some("No rule finds a problem.").map(View::from).into()
            }
            None => {
                let counts = [
                    text::counted(count(Severity::Error), "error", "errors"),
                    text::counted(count(Severity::Warning), "warning", "warnings"),
                    text::counted(count(Severity::Advice), "piece of advice", "pieces of advice"),
                ];
                View::from(to_panel(session, counts.join(", ")))
            }
        }
    };
    let leading = move || {
        let problems = checking.problems.get_clone();
        let lead = |problem: &Problem| {
            View::from(el("lead").children((sign(problem.severity), list::entry(session, problem))))
        };
        untrack(|| {
            problems.iter().filter(|it| it.severity != Severity::Advice).take(SPELT_OUT).map(lead).collect::<Vec<_>>()
        })
    };
    let status = move || session.replay.absence().is_none().then(|| untrack(|| checking.status()));
    let line = el("counts").children((counts, status));
    el("problem-summary").children(section("Problems", (line, checking.failure(), leading))).into()
}

fn to_panel(session: Session, label: String) -> sycamore::web::tags::HtmlA {
    link(label, move || session.go_to(Panel::Problems, |_| ()))
}
