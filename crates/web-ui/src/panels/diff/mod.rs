//! The diff panel: one capture of a desk (A) against the other (B). Either can be the one on show.

mod changes;
mod choices;
mod compare;
mod counters;
mod crossing;
mod intake;
mod layers;
mod links;
mod outcome;
mod pair;
mod partner;
mod pictures;
mod replays;
mod step;

use web_sys::File;

use self::{
    choices::{Choices, Tab},
    pair::{Findings, Pair},
};
pub use self::{compare::Compare, crossing::toolbar, pictures::value_line};
use crate::{app::Desk, prelude::*};

/// A file that is to become B.
#[derive(Clone)]
pub struct Offer {
    file: File,
    /// A capture's number and name, if the user has chosen one in an archive.
    member: Option<(u32, String)>,
    accepts_damage: bool,
}

impl Offer {
    fn name(&self) -> String {
        self.member.as_ref().map_or_else(|| self.file.name(), |(_, name)| name.clone())
    }
}

/// A file was dropped to be compared with the open capture. The page then shows this panel.
pub fn compare_with(session: Session, file: File) {
    offered(session.desk).set(Some(Offer { file, member: None, accepts_damage: false }));
}

/// Apart from [`Pair`], whose code comes later.
fn offered(desk: Desk) -> Signal<Option<Offer>> {
    desk.store.shared(|| create_signal(None))
}

pub fn view(session: Session) -> View {
    let pair = Pair::of(session.desk);
    let is_offered = move || offered(pair.desk).with(Option::is_some) && pair.opening.is_running();
    let body = move || match pair.findings.get_clone() {
        Some(findings) => untrack(|| compared(session, pair, findings)),
        None if is_offered() || pair.question.with(Option::is_some) => View::new(),
        None => untrack(|| intake::invitation(session)),
    };
    (intake::view(pair), body).into()
}

fn compared(session: Session, pair: Pair, findings: Rc<Findings>) -> View {
    let Choices { tab, filter, .. } = Choices::of(session);
    let heading = heading(session, pair, &findings);
    let titles = [(Tab::Changes, "Changes"), (Tab::Pictures, "Pictures"), (Tab::Counters, "Counters")];
    let filter = move || (tab.get() == Tab::Changes).then(|| View::from(search_box("Filter", filter).class("grow")));
    let tabs = el("toolbar parts").children((tabs(titles.map(|(tab, title)| (tab, title.into())).into(), tab), filter));
    let outcome = outcome::view(session, pair.replays, &findings);
    let tab = create_selector(move || tab.get());
    let body = move || {
        let tab = tab.get();
        untrack(|| match tab {
            Tab::Changes => changes::view(session, pair, findings.clone()),
            Tab::Pictures => pictures::view(session, pair.replays, &findings),
            Tab::Counters => counters::view(session, pair.replays, &findings),
        })
    };
    (heading, pair.comparing.view("Comparing"), tabs, body, outcome).into()
}

/// The two captures, and what can be done with them.
fn heading(session: Session, pair: Pair, findings: &Findings) -> View {
    let sides = findings.basis.sides;
    let name = |side: usize| -> View {
        let (name, is_on_show) = (sides[side].name.get_clone(), sides[side] == session);
        let title = if is_on_show { format!("{name} is on show") } else { name.clone() };
        let label = (crossing::badge(side), txt("file", name));
        el("of-side").title(title).flag("aria-current", move || is_on_show).children(label).into()
    };
    let actions = (
        button("Swap", move || pair.swap()).title("Exchange A and B"),
        intake::choose_button(session),
        sides.into_iter().rev().find_map(|side| intake::archive_button(session, side)),
        button("Close B", move || pair.close()),
    );
    el("toolbar").children((el("names").children((name(0), name(1))), el("actions").children(actions))).into()
}
