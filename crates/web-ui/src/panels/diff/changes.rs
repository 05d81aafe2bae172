//! The lists of problems and of changes.

use rdc_views::diff::{Change, Detail, Line, Place as Pair, Problem};

use super::Links;
use crate::prelude::*;

const CHANGES: usize = 50;
const PROBLEMS: usize = 10;
const DETAILS: usize = 8;
const EVENTS: usize = 8;

pub fn problems(links: Links, problems: Vec<Problem>) -> View {
    some_of(problems, PROBLEMS, move |problem| {
        let counts = format!(" {} in A, {} in B", text::count(problem.a), text::count(problem.b));
        let title = tags::h3().children((problem.summary.clone(), txt("muted", counts)));
        let text = el("detail").children(txt("mono", text::printable(&problem.text).to_string()));
        let places: Vec<_> = problem.events.iter().map(|&eid| Pair { a: None, b: Some(eid) }).collect();
        let events = (!places.is_empty()).then(|| events(links, places));
        tags::article().class("problem").children((title, text, events)).into()
    })
}

pub fn view(links: Links, changes: Vec<Change>) -> View {
    some_of(changes, CHANGES, move |change| {
        let title = tags::h3()
            .children((change.summary.clone(), txt("muted", format!(" {}", text::printable(&change.location())))));
        let events = events(links, change.events.clone());
        let class = if change.affects_picture { "change" } else { "change harmless" };
        tags::article().class(class).children((title, some_of(change.details.clone(), DETAILS, detail), events)).into()
    })
}

fn events(links: Links, places: Vec<Pair>) -> View {
    let label = txt("muted", if places.len() == 1 { "Event" } else { "Events" });
    el("events").children((label, some_of(places, EVENTS, move |&pair| links.to(pair)))).into()
}

/// The first few, and a link to four times as many.
fn some_of<T: 'static>(items: Vec<T>, at_first: usize, show: impl Fn(&T) -> View + 'static) -> View {
    let shown = create_signal(at_first);
    View::from_dynamic(move || {
        let (listed, rest) = items.split_at(shown.get().min(items.len()));
        let more = |_| {
            View::from(
                link(format!("{} more", text::count(rest.len() as u64)), move || shown.set(4 * shown.get()))
                    .class("more"),
            )
        };
        View::from((untrack(|| listed.iter().map(&show).collect::<Vec<_>>()), rest.first().map(more)))
    })
}

fn detail(detail: &Detail) -> View {
    let printable = |text: &str| text::printable(text).to_string();
    let whole = [("A", &detail.a), ("B", &detail.b)]
        .map(|(side, value)| format!("{side}: {}", value.as_deref().unwrap_or("none")));
    let values = txt("mono", printable(&detail.values())).title(whole.join("\n"));
    let line = |line: &Line| {
        let (class, sign) = if line.added { ("line added", '+') } else { ("line removed", '-') };
        View::from(el(class).children(format!("{sign} {:>4}  {}", line.number, printable(&line.text))))
    };
    let lines = (!detail.lines.is_empty())
        .then(|| View::from(tags::pre().children(detail.lines.iter().map(line).collect::<Vec<_>>())));
    (el("detail").children((txt("muted", printable(&detail.name)), " ", values)), lines).into()
}
