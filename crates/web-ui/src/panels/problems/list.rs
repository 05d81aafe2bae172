//! The problems, grouped by their rules.

use rdc_protocol::problems::{Problem, Severity};

use super::{Checking, evidence, sign};
use crate::{panels::profiler, prelude::*};

/// The events of a problem that are links. The buttons step through the rest.
const LINKED_EVENTS: usize = 6;

pub fn view(session: Session, checking: Checking, shown: ReadSignal<Option<Severity>>) -> View {
    let groups = move || {
        let (problems, shown) = (checking.problems.get_clone(), shown.get());
        let mut groups: Vec<Vec<&Problem>> = Vec::new();
        for problem in problems.iter().filter(|it| shown.is_none_or(|shown| it.severity == shown)) {
            match groups.iter_mut().find(|it| (it[0].severity, &it[0].rule) == (problem.severity, &problem.rule)) {
                Some(group) => group.push(problem),
                None => groups.push(vec![problem]),
            }
        }
        untrack(|| groups.iter().map(|alike| group(session, checking, alike)).collect::<Vec<_>>())
    };
    let none = move || {
        let message =
            if checking.count(None) == 0 { "No rule finds a problem." } else { "There is none of this severity." };
        (checking.is_finished() && checking.count(shown.get()) == 0).then(|| empty(message))
    };
    let note = |note: String| notice(format!("Not checked: {}.", printable(&note)));
    let notes = move || checking.notes.get_clone().into_iter().map(note).collect::<Vec<_>>();
    scroller("groups", session.setting("problems.scroll", 0)).children((groups, none, notes)).into()
}

fn group(session: Session, checking: Checking, alike: &[&Problem]) -> View {
    let Problem { rule, severity, remedy, .. } = alike[0];
    let summary = checking.rules.with(|rules| Some(rules.iter().find(|it| it.name == *rule)?.summary.clone()));
    let name = rule.clone();
    let turn_off = button("Turn off", move || checking.set_rule(&name, false)).class("quiet");
    let title = tags::h3().children((sign(*severity), summary.unwrap_or_default()));
    let heading =
        tags::header().children((title, txt("mono muted", rule.clone()), turn_off.title("Turn this rule off")));
    let entries: Vec<_> = alike.iter().map(|problem| entry(session, problem)).collect();
    let remedy = tags::p().class("remedy muted").children(remedy.clone());
    let section = tags::section().class("group").attr("data-rule", rule.clone()).attr("data-severity", severity.name());
    section.children((heading, entries, remedy)).into()
}

pub fn entry(session: Session, problem: &Problem) -> View {
    let events: Rc<[Eid]> = problem.events.as_slice().into();
    let size = problem.size.map(|size| View::from(txt("badge", text::amount(size))));
    let time = (problem.severity == Severity::Advice).then(|| measured_time(session, events.clone()));
    let place = el("events").children((event_links(session, &events), size, time));
    let message = tags::p().class("message").children(printable(&problem.message));
    let links: Vec<_> = problem.evidence.iter().map(|it| evidence::link_to(session, problem.eid, it)).collect();
    let entry = el("entry").flag("data-selected", move || events.binary_search(&session.eid.get()).is_ok());
    entry.children((place, message, el("evidence").children(links))).into()
}

fn measured_time(session: Session, events: Rc<[Eid]>) -> View {
    View::from_dynamic(move || {
        let seconds = profiler::current_results(session)?.sum_of_times(events.iter().copied())?;
        let hint = "The GPU time of those of its events that were timed, one by one. Only part of it may be waste";
        Some(View::from(txt("badge", text::seconds(seconds)).title(hint)))
    })
}

fn event_links(session: Session, events: &Rc<[Eid]>) -> View {
    let select = move |eid| session.go_to(Panel::Problems, |place| place.select(eid));
    let to = |&eid: &Eid| View::from(link(eid.to_string(), move || select(eid)).class("event-link"));
    let links: Vec<_> = events.iter().take(LINKED_EVENTS).map(to).collect();
    let more = (events.len() > LINKED_EVENTS).then(|| {
        let step = |label, title, is_forward: bool| {
            let events = events.clone();
            let go = move || {
                let eid = session.eid.get();
                let place = events.partition_point(|&own| own < eid || is_forward && own == eid);
                select(events[(place + events.len() - usize::from(!is_forward)) % events.len()]);
            };
            button(label, go).class("quiet").attr("aria-label", title).title(title)
        };
        let rest = txt("muted", format!("and {} more", text::count((events.len() - LINKED_EVENTS) as u64)));
        View::from((
            rest,
            step("‹", "Previous event with this problem", false),
            step("›", "Next event with this problem", true),
        ))
    });
    let noun = ["The whole capture", "Event", "Events"][events.len().min(2)];
    (txt("muted", noun), links, more).into()
}
