//! Vertex arrays. Calls edit our record, and the driver's object catches up with it whenever it is bound.

mod record;
mod table;

pub use record::{AttributeFormat, Conversion, Reach, Slot, VertexArray, VertexBuffer};
pub use table::VertexArrays;
