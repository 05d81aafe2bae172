//! The vertices of the selected draw.

use rdc_session::{
    At,
    queries::{
        Named,
        mesh::{Describe, Description, Edges, Vertices},
    },
};

use super::{Chosen, provenance::provenance_notice, rows, wireframe};
use crate::prelude::*;

/// `modes` begins the toolbar.
pub fn view(session: Session, modes: View) -> View {
    let described = session.query(move || Describe { eid: session.eid.get() });
    let summary = create_selector(move || described.get().and_then(|summary| (*summary).clone().ok()));
    let (position, instance) = (create_signal(0), create_signal(0.0));
    let attributes = create_selector(move || summary.get_clone().map(|it| (it.attributes, it.position)));
    create_effect(move || position.set(attributes.get_clone().and_then(|it| it.1).unwrap_or(0)));
    let last_instance = create_selector(move || summary.get_clone().map_or(0, |it| it.instances.saturating_sub(1)));
    let shown_instance = create_selector(move || (instance.get() as u32).min(last_instance.get()));

    let controls = move || {
        let summary = summary.get_clone()?;
        let size = size(&summary);
        let buffer = |Named { id, name }| link(name, move || Chosen::of(session).show(id, "", 0)).into();
        let names: Vec<_> = summary.attributes.into_iter().enumerate().collect();
        let instances = tags::input().r#type("number").min("0").max(summary.instances.saturating_sub(1).to_string());
        Some(View::from((
            txt("summary", size),
            (summary.instances > 1).then(|| {
                let of = format!("of {}", text::count(summary.instances.into()));
                View::from(tags::label().children(("Instance", instances.bind(bind::valueAsNumber, instance), of)))
            }),
            (!names.is_empty())
                .then(|| View::from(tags::label().children(("Position", choice("Position", names, position))))),
            el("buffers").children(summary.buffers.into_iter().map(buffer).collect::<Vec<View>>()),
        )))
    };
    let absence = create_selector(move || match described.outcome.get_clone() {
        Some(Ok(summary)) => summary.as_ref().as_ref().err().map(ToString::to_string),
        Some(Err(Failure(cause))) => Some(cause),
        None => Some(String::new()),
    });
    let body = move || absence.get_clone().map_or_else(|| untrack(|| panes(session, *position, shown_instance)), empty);
    (el("toolbar").children((modes, controls)), described.marking(body)).into()
}

/// `36 indices, triangles`
fn size(draw: &Description) -> String {
    let noun = if draw.is_indexed { "indices" } else { "vertices" };
    let topology = draw.topology.as_ref().map(|topology| format!(", {topology}")).unwrap_or_default();
    format!("{} {noun}{topology}", text::count(draw.vertices.into()))
}

fn panes(session: Session, position: ReadSignal<usize>, instance: ReadSignal<u32>) -> View {
    let picked = create_signal(None::<Vec<String>>);
    let at = move || At::event(session.eid.get());
    let query = move |rows| Vertices { at: at(), instance: instance.get(), rows };
    let edges =
        load(move || session.ask_current(Edges { at: at(), instance: instance.get(), position: position.get() }));
    let marked = create_selector(move || picked.with(|cells| cells.as_ref()?.get(1)?.parse().ok()));
    let picture =
        edges.view(move |model| (provenance_notice(session, &model.provenance), wireframe::view(&model, marked)));
    split("mesh", Axis::Column, 0.55, picture, rows::view(session, "Vertices", query, picked))
}
