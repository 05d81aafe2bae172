//! The shaders of the selected event, or any other of the capture's: code, constants and reflection.

mod code;
mod constants;
mod reflection;

use rdc_session::queries::shaders::{self, Key, ListBound, Listed, ReadCode, Reflect};
use rdc_views::shader::Stage;

use crate::prelude::*;

/// What the panel shows, which outlives it.
#[derive(Clone, Copy)]
struct Chosen {
    /// A shader that was asked for by itself. Choosing an event or a stage lets go of it.
    pinned: Signal<Option<Key>>,
    stage: Signal<Stage>,
    shows_reflection: Signal<bool>,
    filter: Signal<String>,
    /// The selected resource, when the panel last followed it.
    followed: Signal<Option<ResourceId>>,
}

impl Chosen {
    fn of(session: Session) -> Self {
        session.shared(|| {
            let pinned = create_signal(None);
            create_effect(on(session.eid, move || pinned.set(None)));
            Self {
                pinned,
                stage: create_signal(Stage::Fragment),
                shows_reflection: create_signal(false),
                filter: create_signal(String::new()),
                followed: create_signal(None),
            }
        })
    }
}

pub fn view(session: Session) -> View {
    session.query(|| shaders::List).view(move |all| match all.is_empty() {
        true => empty("The capture has no shaders."),
        false => browser(session, all),
    })
}

fn browser(session: Session, all: Rc<Vec<Listed>>) -> View {
    let (chosen, known) = (Chosen::of(session), all.clone());
    let listed = session.query(move || ListBound { eid: session.eid.get() });
    let bound = create_selector(move || listed.get().unwrap_or_default());
    create_effect(on(session.resource_in(Panel::Shaders), move || {
        let resource = session.resource_in(Panel::Shaders).get();
        if chosen.followed.replace(resource) != resource {
            let of_resource = known.iter().map(|listed| listed.key).filter(|key| Some(key.resource) == resource);
            let bound = bound.get_clone();
            let rank = |key: &Key| (key.stage != Some(chosen.stage.get()), !bound.contains(key));
            chosen.pinned.set(of_resource.min_by_key(rank));
        }
    }));
    let shown = create_selector(move || {
        let (bound, pinned) = (bound.get_clone(), chosen.pinned.get());
        let is_pinned = |key: &Key| pinned.is_none_or(|it| it == *key || it == Key { stage: None, ..*key });
        let candidates = bound.iter().copied().filter(is_pinned);
        candidates.min_by_key(|key| key.stage != Some(chosen.stage.get())).or(pinned)
    });
    let running = create_selector(move || shown.get().filter(|key| bound.with(|bound| bound.contains(key)))?.stage);

    let stages = move || {
        let (api, running) = (session.extent.get_untracked().api, running.get());
        let tab = |stage: Stage| -> View {
            let tab =
                button(stage.name_in(api), move || batch(|| (chosen.stage.set(stage), chosen.pinned.set(None)).0));
            tab.attr("role", "tab").flag("aria-selected", move || running == Some(stage)).into()
        };
        let mut stages: Vec<_> = bound.get_clone().iter().filter_map(|key| key.stage).collect();
        stages.dedup();
        stages.into_iter().map(tab).collect::<Vec<_>>()
    };
    let titles = all.clone();
    let objects = move || {
        let running = running.get();
        let linked: Vec<_> = bound.get_clone().iter().copied().filter(|key| key.stage == running).collect();
        object_tabs(&titles, &linked, chosen, shown)
    };
    let others = all.iter().map(|listed| (Some(listed.key), listed.title.clone()));
    let options = [(None, "The event's shaders".to_owned())].into_iter().chain(others).collect();
    let toolbar = el("toolbar").children((
        el("segments stages").attr("role", "tablist").children(stages),
        el("segments objects").attr("role", "tablist").children(objects),
        choice("Shader", options, chosen.pinned),
    ));
    let body = move || match shown.get() {
        Some(key) => untrack(|| panes(session, chosen, key, running)),
        None => empty("No shader is bound at this event. Select a draw or a dispatch, or choose a shader above."),
    };
    (toolbar, listed.marking(body)).into()
}

/// GL can link several shaders into one stage. Each then has a tab.
fn object_tabs(all: &[Listed], linked: &[Key], chosen: Chosen, shown: ReadSignal<Option<Key>>) -> Vec<View> {
    let tab = |listed: &Listed| -> View {
        let key = listed.key;
        let tab = button(listed.title.clone(), move || chosen.pinned.set(Some(key)));
        tab.attr("role", "tab").flag("aria-selected", move || shown.get() == Some(key)).into()
    };
    all.iter().filter(|listed| linked.len() > 1 && linked.contains(&listed.key)).map(tab).collect()
}

/// `running` is the shader's stage, if it is bound at the event.
fn panes(session: Session, chosen: Chosen, key: Key, running: ReadSignal<Option<Stage>>) -> View {
    let code = session.query(move || ReadCode { key }).view(move |code| code::view(session, code));
    let filter =
        move || (!chosen.shows_reflection.get()).then(|| View::from(search_box("Filter", chosen.filter).class("grow")));
    let sides = tabs(vec![(false, "Constants".into()), (true, "Reflection".into())], chosen.shows_reflection);
    let side = move || match (chosen.shows_reflection.get(), running.get()) {
        (true, _) => untrack(|| {
            let declared = session.query(move || Reflect { key, eid: session.eid.get() });
            declared.view(move |declared| reflection::view(session, key.resource, &declared))
        }),
        (false, Some(stage)) => untrack(|| constants::view(session, stage, chosen.filter)),
        (false, None) => {
            empty(("This shader is not bound here. ", resource_link(session, key.resource, "See its draws.")))
        }
    };
    split("shaders", Axis::Row, 0.54, code, (el("toolbar").children((sides, filter)), side))
}
