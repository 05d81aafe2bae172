//! The lists of problems and of changes.

use std::collections::BTreeMap;

use rdc_views::diff::{Change, Detail, Diff, Line, Place as Events, Problem};

use super::{
    choices::Choices,
    crossing::badge,
    links::Links,
    pair::{Findings, Pair},
};
use crate::prelude::*;

const CHANGES: usize = 50;
const PROBLEMS: usize = 10;
const DETAILS: usize = 8;
const EVENTS: usize = 8;
/// The lists are not virtual, so none grows longer than this.
const LONGEST: usize = 4096;

#[derive(Clone, Copy)]
struct Lists {
    links: Links,
    lengths: Signal<BTreeMap<String, usize>>,
    words: ReadSignal<text::Words>,
}

pub fn view(session: Session, pair: Pair, findings: Rc<Findings>) -> View {
    let choices = Choices::of(session);
    let words = create_memo(move || choices.filter.with(|filter| text::Words::of(filter)));
    let lists = Lists { links: Links::new(session, &findings), lengths: choices.lengths, words };
    let diff = &findings.comparison.diff;
    let notes: Vec<_> = diff.notes.iter().map(|note| notice(note.clone())).collect();
    let body = move || {
        let (replayed, words) = (pair.replays.replayed.get_clone(), words.get_clone());
        let diff = &findings.comparison.diff;
        let mut verdict = Diff::default();
        verdict.same = diff.same;
        verdict.problems.clone_from(&diff.problems);
        replayed.inspect(|it| verdict.add_replay_notes([&it.notes[0], &it.notes[1]]));

        let problems = positions(&verdict.problems, |problem| problem.matches(&words));
        let changes = positions(&diff.changes, |change| change.matching_details(&words).is_some());
        let same = verdict.same.then(|| View::from(tags::p().class("same good").children("The frames are the same.")));
        let is_emptied = !verdict.same && problems.is_empty() && changes.is_empty();
        let findings = findings.clone();
        let problem = move |&at: &usize| lists.problem(at, &verdict.problems[at]);
        let change = move |&at: &usize| lists.change(at, &findings.comparison.diff.changes[at]);
        View::from((
            same,
            is_emptied.then(|| empty("No change matches the filter.")),
            lists.some_of("problems".into(), problems, PROBLEMS, problem),
            lists.some_of("changes".into(), changes, CHANGES, change),
        ))
    };
    scroller("changes", choices.scroll).children((notes, el("section").children(body))).into()
}

fn positions<T>(items: &[T], is_kept: impl Fn(&T) -> bool) -> Vec<usize> {
    (0..items.len()).filter(|&at| is_kept(&items[at])).collect()
}

impl Lists {
    fn problem(self, index: usize, problem: &Problem) -> View {
        let counts = format!(" {} in A, {} in B", text::count(problem.a), text::count(problem.b));
        let title = tags::h3().children((problem.summary.clone(), txt("muted", counts)));
        let text = el("detail").children(txt("mono", printable(&problem.text)));
        let places: Vec<_> = problem.events.iter().map(|&eid| Events { a: None, b: Some(eid) }).collect();
        let events = (!places.is_empty()).then(|| self.events(format!("problem{index}"), places));
        tags::article().class("problem").children((title, text, events)).into()
    }

    fn change(self, index: usize, change: &Change) -> View {
        let location = txt("muted", format!(" {}", printable(&change.location())));
        let title = tags::h3().children((change.summary.clone(), location));
        let first = change.events.first().copied().unwrap_or(Events { a: None, b: None });
        let details = change.matching_details(&self.words.get_clone()).into_iter().flatten().cloned().collect();
        let details = self.some_of(format!("details{index}"), details, DETAILS, move |it| self.detail(it, first));
        let events = self.events(format!("events{index}"), change.events.clone());
        let class = match (change.affects_picture, index) {
            (false, _) => "change harmless",
            (true, 0) => "change leading",
            (true, _) => "change",
        };
        tags::article().class(class).children((title, details, events)).into()
    }

    fn events(self, key: String, places: Vec<Events>) -> View {
        let label = txt("muted", if places.len() == 1 { "Event" } else { "Events" });
        el("events").children((label, self.some_of(key, places, EVENTS, move |&it| self.links.events(it)))).into()
    }

    /// `first` is the change's first place, whose values a detail has.
    fn detail(self, detail: &Detail, first: Events) -> View {
        let values = if detail.a_resource.or(detail.b_resource).is_some() {
            let rows = [0, 1].into_iter().filter_map(|side| Some(self.resource(detail, side, first.on(side)?)));
            let varies = detail.varies.then(|| View::from(txt("muted", " (varies)")));
            (el("of-sides").children(rows.collect::<Vec<_>>()), varies).into()
        } else {
            let [a, b] = [&detail.a, &detail.b].map(|value| value.as_deref().unwrap_or("none"));
            View::from(txt("mono", printable(&detail.values())).title(format!("A: {a}\nB: {b}")))
        };
        let lines = detail.lines.iter().map(line).collect::<Vec<_>>();
        let lines = (!lines.is_empty()).then(|| View::from(tags::pre().children(lines)));
        (el("detail").children((txt("muted", printable(&detail.name)), " ", values)), lines).into()
    }

    fn resource(self, detail: &Detail, side: usize, eid: Eid) -> View {
        let value = printable([&detail.a, &detail.b][side].as_deref().unwrap_or("none"));
        let value = match [detail.a_resource, detail.b_resource][side] {
            Some(resource) => self.links.resource(side, eid, resource, value),
            None => txt("mono", value).into(),
        };
        el("of-side").children((badge(side), value)).into()
    }

    /// The first few, and a link to four times as many. `key` names the list in the settings.
    fn some_of<T: 'static>(
        self,
        key: String,
        items: Vec<T>,
        at_first: usize,
        show: impl Fn(&T) -> View + 'static,
    ) -> View {
        let own_key = key.clone();
        let wanted = move || self.lengths.with(|lengths| lengths.get(&own_key).copied().unwrap_or(0));
        let length = create_selector(move || wanted().clamp(at_first, LONGEST));
        View::from_dynamic(move || {
            let (key, length) = (key.clone(), length.get());
            let (listed, rest) = items.split_at(length.min(items.len()));
            let label = format!("{} more", text::count(rest.len() as u64));
            let lengthen = move || self.lengths.update(|lengths| _ = lengths.insert(key.clone(), 4 * length));
            let more = match (rest, length) {
                ([], _) => View::new(),
                (_, LONGEST) => txt("muted", format!("{label}: rdscope diff --all lists them")).into(),
                _ => link(label, lengthen).class("more").into(),
            };
            View::from((untrack(|| listed.iter().map(&show).collect::<Vec<_>>()), more))
        })
    }
}

fn line(line: &Line) -> View {
    let (class, sign) = if line.added { ("line added", '+') } else { ("line removed", '-') };
    el(class).children(format!("{sign} {:>4}  {}", line.number, printable(&line.text))).into()
}
