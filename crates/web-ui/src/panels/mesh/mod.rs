//! The vertices of the selected draw, or of one that is pinned, before and after each stage.

mod camera;
mod orbit;
mod output;
mod saving;
mod shape;
mod toolbar;
mod wireframe;

use rdc_session::{
    At,
    queries::{
        identity::Find,
        mesh::{Describe, Description, Edges, Vertices},
    },
};
use rdc_views::viewpoint::EventIdentity;

use self::output::Outputs;
use super::buffers::provenance::{Remarks, provenance_notice};
use crate::prelude::*;

/// The draw on show, and the user's choices as they apply to it.
#[derive(Clone, Copy)]
struct Shown {
    session: Session,
    eid: ReadSignal<Eid>,
    draw: ReadSignal<Option<Description>>,
    pinned: Signal<Option<EventIdentity>>,
    /// An attribute's name, which holds for each draw that has one so called.
    chosen_position: Signal<Option<String>>,
    chosen_instance: Signal<u32>,
}

impl Shown {
    fn position(self) -> usize {
        let chosen = self.chosen_position.get_clone();
        let of =
            |draw: Description| draw.attributes.iter().position(|it| Some(it) == chosen.as_ref()).or(draw.position);
        self.draw.get_clone().and_then(of).unwrap_or(0)
    }

    fn instances(self) -> u32 {
        self.draw.with(|draw| draw.as_ref().map_or(0, |draw| draw.instances))
    }

    fn instance(self) -> u32 {
        self.chosen_instance.get().min(self.instances().saturating_sub(1))
    }
}

/// An event, with its draw or the reason that it has none.
struct Described {
    eid: Eid,
    draw: std::result::Result<Description, String>,
}

/// Has the panel show a primitive of the event that is being selected, as part of a move.
pub fn pick_primitive(session: Session, eid: Eid, instance: u32, primitive: u32) {
    session.setting("mesh.pinned", None::<EventIdentity>).set(None);
    session.setting("mesh.instance", 0).set(instance);
    output::pick_primitive(session, eid, primitive);
}

pub fn view(session: Session) -> View {
    let pinned = session.setting("mesh.pinned", None);
    let described = load(move || {
        let found = pinned.get().map(|identity| session.ask(Find { identity }));
        let selected = if found.is_some() { 0 } else { session.eid.get() };
        session.extent.track();
        async move {
            let eid = match found {
                Some(found) => found.await?.ok_or("this frame does not have the pinned draw")?.eid,
                None => selected,
            };
            let draw = session.worker().ask(Describe { eid }).await?;
            Ok(Described { eid, draw: draw.map_err(|cause| cause.to_string()) })
        }
    });
    let shown = Shown {
        session,
        eid: create_selector(move || described.get().map_or(0, |it| it.eid)),
        draw: create_selector(move || described.get()?.draw.clone().ok()),
        pinned,
        chosen_position: session.setting("mesh.position", None),
        chosen_instance: session.setting("mesh.instance", 0),
    };
    let absence = create_selector(move || match described.outcome.get_clone() {
        Some(Ok(described)) => described.draw.clone().err().map(Ok),
        Some(Err(cause)) => Some(Err(cause)),
        None => Some(Ok(String::new())),
    });
    let outputs = Outputs::new(shown);
    let body = move || match absence.get_clone() {
        Some(Ok(reason)) => empty(reason),
        Some(Err(cause)) => failure(&cause),
        None => untrack(|| panes(shown, outputs)),
    };
    let remarks = Remarks::new(session);
    (toolbar::view(shown, outputs.shows_inputs, remarks), outputs.toolbar(), remarks.view(), described.marking(body))
        .into()
}

fn panes(shown: Shown, outputs: Outputs) -> View {
    let shape =
        move || if outputs.shows_inputs.get() { untrack(|| input_shape(shown)) } else { untrack(|| outputs.shape()) };
    split("mesh", Axis::Column, 0.55, shape, outputs.table())
}

fn input_shape(shown: Shown) -> View {
    let session = shown.session;
    let instance = create_selector(move || shown.instance());
    let position = create_selector(move || shown.position());
    let at = move || At::event(shown.eid.get());
    let vertices = move |rows| Vertices { at: at(), instance: instance.get(), rows };

    let cursor = session.setting("mesh.row", None::<u32>);
    let picked = load(move || {
        let row = cursor.get().map(u64::from);
        session.ask_current(vertices(row.map_or(0..0, |row| row..row + 1)))
    });
    let marked = create_selector(move || *picked.get()?.indices.first()?);

    let edges =
        load(move || session.ask_current(Edges { at: at(), instance: instance.get(), position: position.get() }));
    edges.view(move |model| (provenance_notice(session, &model.provenance), wireframe::view(session, &model, marked)))
}
