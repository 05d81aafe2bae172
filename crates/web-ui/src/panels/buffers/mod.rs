//! Any buffer, as hex or as records.

use crate::prelude::*;

pub fn view(session: Session) -> View {
    super::mesh::view(session)
}

/// Goes to a buffer's table, from byte `offset`. With an empty `layout`, the panel chooses one.
pub fn show(session: Session, buffer: ResourceId, layout: &str, offset: u64) {
    super::mesh::Chosen::of(session).show(buffer, layout, offset);
}
