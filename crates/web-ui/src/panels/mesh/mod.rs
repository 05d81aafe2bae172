//! The selected draw's vertices, or any buffer.

mod provenance;
mod records;
mod rows;
mod vertices;
mod wireframe;

use rdc_session::queries::mesh::Buffers;

use crate::prelude::*;

/// What the panel shows, which outlives it.
#[derive(Clone, Copy)]
pub struct Chosen {
    session: Session,
    is_buffer: Signal<bool>,
    buffer: Signal<ResourceId>,
    layout: Signal<String>,
    offset: Signal<f64>,
    /// The selected resource, when the panel last followed it.
    followed: Signal<Option<ResourceId>>,
}

impl Chosen {
    pub fn of(session: Session) -> Self {
        session.shared(|| Self {
            session,
            is_buffer: create_signal(false),
            buffer: create_signal(ResourceId::NULL),
            layout: create_signal(String::new()),
            offset: create_signal(0.0),
            followed: create_signal(None),
        })
    }

    /// Goes to a buffer's table. An empty `layout` is hex.
    pub fn show(self, buffer: ResourceId, layout: &str, offset: u64) {
        self.set(buffer, layout, offset);
        self.session.select_resource(buffer, Panel::Mesh);
    }

    fn set(self, buffer: ResourceId, layout: &str, offset: u64) {
        batch(|| {
            self.followed.set(Some(buffer));
            self.buffer.set(buffer);
            self.layout.set(layout.into());
            self.offset.set(offset as f64);
            self.is_buffer.set(true);
        });
    }
}

pub fn view(session: Session) -> View {
    let chosen = Chosen::of(session);
    session.query(|| Buffers).view(move |buffers| {
        let known = buffers.clone();
        create_effect(on(session.resource_in(Panel::Mesh), move || {
            let new = session.resource_in(Panel::Mesh).get().filter(|&id| Some(id) != chosen.followed.get());
            new.filter(|id| known.iter().any(|buffer| buffer.id == *id)).inspect(|&id| chosen.set(id, "", 0));
        }));
        let is_buffer = create_selector(move || chosen.is_buffer.get());
        let modes = move || tabs(vec![(false, "Vertices".into()), (true, "Buffer".into())], chosen.is_buffer);
        View::from_dynamic(move || match is_buffer.get() {
            true => untrack(|| records::view(session, modes(), &buffers)),
            false => untrack(|| vertices::view(session, modes())),
        })
    })
}
