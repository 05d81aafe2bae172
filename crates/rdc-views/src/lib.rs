//! What people look at in a capture, or take away from it. `rdc-session` answers its queries with these functions.

pub mod analysis;
pub mod archive;
pub mod buffer;
pub mod call;
pub mod debugger;
pub mod diff;
pub mod edits;
pub mod events;
pub mod export;
pub mod extras;
pub mod file_name;
pub mod findings;
pub mod inventory;
pub mod mesh;
pub mod notes;
pub mod outline;
pub mod overview;
pub mod pipeline;
pub mod profile;
pub mod search;
pub mod shader;
pub mod share;
mod spreadsheet;
pub mod text;
pub mod texture;
pub mod viewpoint;
