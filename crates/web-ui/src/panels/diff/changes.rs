//! The list of changes.

use rdc_views::diff::{Change, Detail, Line};

use super::pair_link;
use crate::prelude::*;

const CHANGES: usize = 50;
const DETAILS: usize = 8;
const EVENTS: usize = 8;

pub fn view(session: Session, changes: Vec<Change>) -> View {
    some_of(changes, CHANGES, move |change| {
        let events = some_of(change.events.clone(), EVENTS, move |&pair| pair_link(session, pair));
        let title = tags::h3()
            .children((change.summary.clone(), txt("muted", format!(" {}", text::printable(&change.location())))));
        let events =
            el("events").children((txt("muted", if change.events.len() == 1 { "Event" } else { "Events" }), events));
        let class = if change.affects_picture { "change" } else { "change harmless" };
        tags::article().class(class).children((title, some_of(change.details.clone(), DETAILS, detail), events)).into()
    })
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
