//! Any buffer as a table, under a layout that the user types or that the buffer's binding declares.
//!
//! ```text
//! State -> Bound -> text -> Layout -> Records -> Table, CSV
//! ```

mod bound;
mod declaration;
mod field;
mod layout;
mod named;
mod pieces;
mod records;

pub use rdc_shader::placement::Rules;

pub use self::{
    bound::{Bound, bound},
    declaration::declaration,
    layout::{Fault, Form, Layout, LayoutError},
    named::{arguments, transfers},
    pieces::{Piece, TooLarge},
    records::{Records, buffer_rows},
};
