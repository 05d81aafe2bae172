//! The constants at an event, as a tree with what changed. State lists every stage's, and Shaders one stage's.
//!
//! Its rows differ in height, so it is no virtual list. The session lists only those that are open.

mod row;

use std::collections::BTreeMap;

use rdc_session::{
    At,
    queries::constants::{self, Listed},
};
use rdc_views::{
    pipeline::Filter,
    shader::{
        Stage,
        rows::{Choice, Row},
    },
};
use web_sys::{Element, HtmlElement, KeyboardEvent};

pub use self::row::swatch;
use crate::{panels::edits::Setter, prelude::*};

#[derive(Clone, Copy)]
pub struct Constants {
    pub listed: Loaded<Listed>,
    session: Session,
    setter: Setter,
    opened: Signal<BTreeMap<String, bool>>,
}

impl Constants {
    /// `setting` names where the open rows are kept. With no `stage`, it lists them all.
    pub fn new(
        session: Session,
        setting: &str,
        eid: ReadSignal<Eid>,
        stage: ReadSignal<Option<Stage>>,
        filter: ReadSignal<Filter>,
    ) -> Self {
        let opened = session.setting(setting, BTreeMap::new());
        let listed = load(move || {
            let choice = Choice { filter: filter.get_clone(), opened: opened.get_clone() };
            let at = At::event(eid.get()).in_revision(session.replay.revision.get());
            session.ask_current(constants::List { at, stage: stage.get(), choice })
        });
        Self { listed, session, setter: Setter::new(session, eid), opened }
    }

    /// It is tracked.
    pub fn has_rows(self) -> bool {
        self.listed.get().is_some_and(|listed| !listed.rows.is_empty())
    }

    /// Says that they are loading, or why they failed, also while there is no [`view`](Self::view).
    pub fn status(self) -> View {
        let caveat = move || {
            let caveat = rdc_protocol::LeftOut::caveat(&self.listed.get()?.left_out)?;
            Some(notice(format!("Some values may be wrong: their buffer {caveat}.")))
        };
        self.listed.marking((self.listed.failure(), caveat))
    }

    pub fn view(self) -> View {
        let count = create_selector(move || self.listed.get().map_or(0, |listed| listed.rows.len()));
        let indices = create_memo(move || (0..count.get()).collect::<Vec<_>>());
        let row = move |index| self.row(index);
        let rows = view! { Keyed(list = indices, view = row, key = |index| *index) };
        self.listed.marking(el("constants").attr("role", "tree").attr("aria-label", "Constants").children(rows))
    }

    /// Its element outlives its content, and so keeps the focus.
    fn row(self, index: usize) -> View {
        let row = create_selector(move || self.listed.get()?.rows.get(index).cloned());
        let toggle = move || row.get_clone_untracked().into_iter().for_each(|row| self.toggle(&row));
        let is_open = move || row.with(|row| row.as_ref()?.is_open);
        tags::div()
            .class(move || row.with(|row| row.as_ref().map_or("", row::class)))
            .attr("role", "treeitem")
            .attr("tabindex", if index == 0 { "0" } else { "-1" })
            .attr("aria-level", move || row.with(|row| row.as_ref().map_or(1, |row| row.depth + 1)).to_string())
            .attr("aria-expanded", move || is_open().map(|is_open| std::borrow::Cow::from(is_open.to_string())))
            .on(on::keydown, move |event| key(&event, is_open(), toggle))
            .children(move || row.get_clone().map(|row| untrack(|| row::view(self.session, self.setter, row, toggle))))
            .into()
    }

    fn toggle(self, row: &Row) {
        let Some(is_open) = row.is_open else { return };
        self.opened.update(|opened| {
            if is_open == row.begins_open {
                opened.insert(row.key.clone(), !is_open);
            } else {
                opened.remove(&row.key);
            }
        });
    }
}

fn key(event: &KeyboardEvent, is_open: Option<bool>, toggle: impl Fn()) {
    let Some(row) = event.current_target().map(JsCast::unchecked_into::<Element>) else { return };
    let focus = |to: Option<Element>| _ = to.map(|to| to.unchecked_into::<HtmlElement>().focus());
    match (event.key().as_str(), is_open) {
        ("ArrowRight", Some(false)) | ("ArrowLeft", Some(true)) => toggle(),
        ("ArrowLeft", _) => focus(parent(&row)),
        ("ArrowUp", _) => focus(row.previous_element_sibling()),
        ("ArrowDown" | "ArrowRight", _) => focus(row.next_element_sibling()),
        ("Enter", _) if event.target() == event.current_target() => {
            row.query_selector("a").ok().flatten().inspect(|link| link.unchecked_ref::<HtmlElement>().click());
        }
        _ => return,
    }
    event.prevent_default();
}

fn parent(row: &Element) -> Option<Element> {
    let level = |row: &Element| row.get_attribute("aria-level")?.parse::<u32>().ok();
    let mut above = std::iter::successors(row.previous_element_sibling(), Element::previous_element_sibling);
    above.find(|other| level(other) < level(row))
}
