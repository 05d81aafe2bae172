//! Any buffer, as hex or as records.

use crate::prelude::*;

pub fn view(session: Session) -> View {
    super::mesh::view(session)
}
