//! Which shader is on show: one of the selected event's, or one that the user has pinned.

use rdc_session::queries::shaders::{Key, ListBound, Listed};
use rdc_views::shader::Stage;

use crate::{panels::edits, prelude::*};

#[derive(Clone, Copy)]
pub struct Choice {
    /// It stays on show, whatever is selected.
    pinned: Signal<Option<Key>>,
    stage: Signal<Stage>,
    /// Which of the shaders that GL has linked into that stage.
    object: Signal<Option<ResourceId>>,
}

/// Goes to a shader that the selected event runs. The panel then follows the selection.
pub fn show_bound(session: Session, stage: Stage, shader: ResourceId) {
    let choice = Choice::of(session);
    session.go_to(Panel::Shaders, |_| choice.follow(stage, Some(shader)));
}

/// Goes to the editor of any shader.
pub fn show_editor(session: Session, shader: ResourceId, stage: Option<Stage>) {
    stage.inspect(|&stage| Choice::of(session).stage.set(stage));
    session.select_resource(shader, Panel::Shaders);
    edits::is_editing(session).set(true);
}

impl Choice {
    pub fn of(session: Session) -> Self {
        Self {
            pinned: session.setting("shaders.pinned", None),
            stage: session.setting("shaders.stage", Stage::Fragment),
            object: session.setting("shaders.object", None),
        }
    }

    pub fn follow(self, stage: Stage, object: Option<ResourceId>) {
        self.pinned.set(None);
        self.stage.set(stage);
        self.object.set(object);
    }

    /// The shader to show, given those that the event runs. It is tracked.
    pub fn among(self, bound: &[Key]) -> Option<Key> {
        let (pinned, stage, object) = (self.pinned.get(), self.stage.get(), self.object.get());
        let candidates = bound.iter().copied().filter(|&key| pinned.is_none_or(|pinned| pinned.covers(key)));
        candidates.min_by_key(|key| (key.stage != Some(stage), Some(key.resource) != object)).or(pinned)
    }

    /// Takes each resource that a link asks for. A shader that the event runs is followed, and any other is pinned.
    pub fn take_links(self, session: Session, all: Rc<Vec<Listed>>, eid: ReadSignal<Eid>) {
        let linked = session.resource_in(Panel::Shaders);
        create_effect(on(linked, move || {
            let Some(resource) = linked.get() else { return };
            let (bound, all) = (session.ask(ListBound { eid: eid.get() }), all.clone());
            session.attempt(async move {
                let running = self.best_of(resource, bound.await?.into_iter());
                let listed = self.best_of(resource, all.iter().rev().map(|listed| listed.key));
                batch(|| {
                    linked.set(None);
                    match running.and_then(|key| key.stage) {
                        Some(stage) => self.follow(stage, Some(resource)),
                        None => self.pinned.set(listed.or(self.pinned.get())),
                    }
                });
                running.or(listed).map(drop).ok_or_else(|| format!("resource {resource} holds no shader").into())
            });
        }));
    }

    /// A pipeline can hold a shader for each stage.
    fn best_of(self, resource: ResourceId, keys: impl Iterator<Item = Key>) -> Option<Key> {
        keys.filter(|key| key.resource == resource).min_by_key(|key| key.stage != Some(self.stage.get_untracked()))
    }

    pub fn toolbar(
        self,
        session: Session,
        all: Rc<Vec<Listed>>,
        bound: ReadSignal<Rc<Vec<Key>>>,
        shown: ReadSignal<Option<Key>>,
    ) -> View {
        let api = session.extent.get_untracked().api;
        let is_following = move || self.pinned.get().is_none();
        let stage_tab = move |stage: Stage| {
            let is_chosen = move || is_following() && shown.get().is_some_and(|key| key.stage == Some(stage));
            segment(stage.name_in(api), is_chosen, move || batch(|| self.follow(stage, None)))
        };
        let stages = create_selector(move || {
            let mut stages: Vec<_> = bound.get_clone().iter().filter_map(|key| key.stage).collect();
            stages.dedup();
            stages
        });
        let stage_tabs = move || stages.get_clone().into_iter().map(stage_tab).collect::<Vec<_>>();
        let (for_objects, for_pin) = (all.clone(), all.clone());
        let object_tabs =
            move || is_following().then(|| View::from(self.object_tabs(&for_objects, &bound.get_clone(), shown.get())));
        let toolbar = el("toolbar").children((
            el("segments stages").attr("role", "tablist").children(stage_tabs),
            self.list(all),
            self.pin_button(shown),
            edits::edit_button(session, shown),
            el("segments objects").attr("role", "tablist").children(object_tabs),
        ));
        (toolbar, move || self.pinned.get().map(|key| self.pin_note(&for_pin, key))).into()
    }

    /// GL can link several shaders into one stage. Each then has a tab.
    fn object_tabs(self, all: &[Listed], bound: &[Key], shown: Option<Key>) -> Vec<View> {
        let linked: Vec<_> = bound.iter().copied().filter(|key| Some(key.stage) == shown.map(|it| it.stage)).collect();
        let tab = |&key: &Key| {
            segment(title(all, key), move || shown == Some(key), move || self.object.set(Some(key.resource)))
        };
        if linked.len() > 1 { linked.iter().map(tab).collect() } else { Vec::new() }
    }

    /// Choosing a shader from it pins that one.
    fn list(self, all: Rc<Vec<Listed>>) -> View {
        let others = all.iter().map(|listed| (Some(listed.key), printable(&listed.title)));
        let options = [(None, "The event's shaders".to_owned())].into_iter().chain(others).collect();
        let chosen = move || Some(find(&all, self.pinned.get()?)?.key);
        choice_of("Shader", options, chosen, move |key| self.pinned.set(key))
    }

    fn pin_button(self, shown: ReadSignal<Option<Key>>) -> View {
        let toggle = move || self.pinned.set(shown.get().filter(|_| self.pinned.get().is_none()));
        button("Pin", toggle)
            .title("Keep this shader on show while you select other events")
            .flag("aria-pressed", move || self.pinned.get().is_some())
            .disabled(move || shown.get().is_none())
            .into()
    }

    fn pin_note(self, all: &[Listed], key: Key) -> View {
        let name = tags::span().class("grow").children(("Pinned: ", tags::b().children(title(all, key))));
        el("toolbar pinned").children((name, button("Follow the selection", move || self.pinned.set(None)))).into()
    }
}

fn find(all: &[Listed], key: Key) -> Option<&Listed> {
    all.iter().find(|listed| listed.key.covers(key))
}

fn title(all: &[Listed], key: Key) -> String {
    find(all, key).map_or_else(|| format!("Resource {}", key.resource), |it| printable(&it.title))
}

/// One of a row of tabs, whose choice is no signal of its own.
pub fn segment(label: impl Into<View>, is_chosen: impl Fn() -> bool + 'static, choose: impl Fn() + 'static) -> View {
    button(label, choose).attr("role", "tab").flag("aria-selected", is_chosen).into()
}
