//! Vertex arrays. Calls edit our record, and the driver's object catches up with it whenever it is bound.

mod constants;
mod record;
mod table;

pub use constants::set_constant;
pub use record::{Reach, VertexArray, check_edit};
pub use table::VertexArrays;
