//! Links to events, chunks and resources. Back and Forward work on them.

use rdc_core::state::Use;
use sycamore::web::tags::HtmlA;
use web_sys::MouseEvent;

use crate::prelude::*;

pub fn link(label: impl Into<View>, follow: impl Fn() + 'static) -> HtmlA {
    let click = move |event: MouseEvent| {
        event.prevent_default();
        // The row around it is not being chosen.
        event.stop_propagation();
        follow();
    };
    tags::a().href("#").on(on::click, click).children(label.into())
}

/// Selects an event, and stays in the panel.
pub fn event_link(session: Session, eid: Eid, label: impl Into<View>) -> View {
    link(label, move || session.select_event(eid)).class("event-link").title(format!("Event {eid}")).into()
}

/// Shows a chunk's fields.
pub fn chunk_link(session: Session, chunk: u32, label: impl Into<View>) -> View {
    link(label, move || session.select_chunk(chunk)).class("chunk-link").title(format!("Chunk {chunk}")).into()
}

/// Shows a resource in the resources panel.
pub fn resource_link(session: Session, resource: ResourceId, name: impl Into<View>) -> View {
    let link = link(name, move || session.select_resource(resource, Panel::Resources));
    link.class("resource-link").title(format!("Resource {resource}")).into()
}

/// Steps to the last event that wrote a resource.
pub fn previous_write(session: Session, Use { eid, role }: Use) -> View {
    let step = button(format!("Previous write: {eid}"), move || session.select_event(eid)).attr("data-key", "w");
    step.title(format!("The last event before this one that writes it: {} (w)", role.name())).into()
}
