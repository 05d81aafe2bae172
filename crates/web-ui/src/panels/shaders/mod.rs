//! The shaders of the selected event, or any other of the capture's: code, constants and reflection.

mod choice;
mod code;
mod constants;
mod lines;
mod machine_code;
mod reader;
mod reflection;

use rdc_core::Api;
use rdc_session::queries::shaders::{self, Key, ListBound, Listed, Reflect};
use rdc_views::{pipeline::Filter, shader::Stage};

use self::choice::Choice;
pub use self::{
    choice::{show_bound, show_editor},
    code::base_name,
    constants::{Constants, swatch},
    lines::Lines,
    reader::search,
};
use super::{edits, state::Subject};
use crate::prelude::*;

/// What stands beside the code.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Tab {
    Constants,
    Reflection,
    MachineCode,
}

/// The shader on show, and the event at which it is shown.
#[derive(Clone, Copy)]
struct Shown {
    session: Session,
    eid: ReadSignal<Eid>,
    key: ReadSignal<Option<Key>>,
    /// The shader's stage, if the event runs it.
    running: ReadSignal<Option<Stage>>,
}

/// Has the panel follow a stage, and list the constants that match `filter`. It is part of a move.
pub fn point_at(session: Session, stage: Stage, object: Option<ResourceId>, filter: &str) {
    Choice::of(session).follow(stage, object);
    session.setting("shaders.tab", Tab::Constants).set(Tab::Constants);
    session.setting("shaders.filter", String::new()).set(filter.into());
}

pub fn view(session: Session) -> View {
    session.query(|| shaders::List).view(move |all| match all.is_empty() {
        true => empty("The capture has no shaders."),
        false => browser(session, all),
    })
}

fn browser(session: Session, all: Rc<Vec<Listed>>) -> View {
    let (choice, eid) = (Choice::of(session), Subject::of(session).eid);
    choice.take_links(session, all.clone(), eid);
    let listed = session.query(move || ListBound { eid: eid.get() });
    let bound = create_selector(move || listed.get().unwrap_or_default());
    let key = create_selector(move || choice.among(&bound.get_clone()));
    let running = create_selector(move || key.get().filter(|key| bound.with(|bound| bound.contains(key)))?.stage);
    let shown = Shown { session, eid, key, running };

    let is_editing = edits::is_editing(session);
    let has_shader = create_selector(move || key.get().is_some());
    let absence =
        move |_| empty("No shader is bound at this event. Select a draw or a dispatch, or choose a shader above.");
    let body = move || match has_shader.get() {
        true if is_editing.get() => {
            View::from_dynamic(move || key.get().map(|key| untrack(|| edits::editor(session, key))))
        }
        true => untrack(|| listed.marking(shown.panes())),
        false => untrack(|| listed.view(absence)),
    };
    (choice.toolbar(session, all, bound, key), body).into()
}

impl Shown {
    fn panes(self) -> View {
        let Self { session, eid, .. } = self;
        let code = move || self.key.get().map(|key| untrack(|| code::view(session, key, eid)));
        let tab = session.setting("shaders.tab", Tab::Constants);
        let search = session.setting("shaders.filter", String::new());
        let mut titles = vec![(Tab::Constants, "Constants".into()), (Tab::Reflection, "Reflection".into())];
        if session.extent.get_untracked().api == Api::Vulkan {
            titles.push((Tab::MachineCode, "Machine code".into()));
        }
        let toolbar = el("toolbar").children((tabs(titles, tab), search_box("Filter", search).class("grow")));
        let is_running = create_selector(move || self.running.get().is_some());
        let side = move || match (tab.get(), is_running.get()) {
            (Tab::Reflection, _) => untrack(|| self.reflection(search)),
            (Tab::Constants, true) => untrack(|| self.constants(search)),
            (Tab::MachineCode, true) => untrack(|| self.machine_code(search)),
            (Tab::Constants | Tab::MachineCode, false) => {
                let draws = self.key.get().map(|key| resource_link(session, key.resource, "See its draws."));
                empty(("This shader is not bound here. ", draws))
            }
        };
        split("shaders", Axis::Row, 0.54, code, (toolbar, side))
    }

    fn constants(self, search: Signal<String>) -> View {
        let filter = create_selector(move || Filter { search: search.get_clone(), ..Filter::default() });
        let constants = Constants::new(self.session, "shaders.opened", self.eid, self.running, filter);
        let absence = move || {
            let listed = constants.listed.get().filter(|listed| listed.rows.is_empty())?;
            Some(match listed.has_blocks {
                true => empty(format!("No constant matches “{}”.", search.get_clone().trim())),
                false => empty("This stage reads no constants."),
            })
        };
        let top = self.session.setting("shaders.constants_top", 0);
        scroller("values", top).children((constants.status(), constants.view(), absence)).into()
    }

    fn machine_code(self, search: Signal<String>) -> View {
        let content = machine_code::load_at(self.session, self.eid).view(move |code| {
            View::from_dynamic(move || machine_code::view(&code, self.running.get(), &search.get_clone()))
        });
        scroller("reflection", self.session.setting("shaders.machine_code_top", 0)).children(content).into()
    }

    fn reflection(self, search: Signal<String>) -> View {
        let session = self.session;
        let of_shader = move |key: Key| {
            session.query(move || Reflect { key, eid: self.eid.get() }).view(move |declared| {
                View::from_dynamic(move || reflection::view(session, key.resource, &declared, &search.get_clone()))
            })
        };
        let content = move || self.key.get().map(|key| untrack(|| of_shader(key)));
        scroller("reflection", session.setting("shaders.reflection_top", 0)).children(content).into()
    }
}
