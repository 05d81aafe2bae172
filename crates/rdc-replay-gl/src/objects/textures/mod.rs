//! Textures. Renderbuffers and windows are textures too, so that one path saves and reads them all.
//!
//! Sizes and places are `[x, y, z]`, where z counts layers, cube faces or slices, in a 1D array too.

mod shape;
mod stand_ins;
mod table;
mod texture;
mod transfers;

pub use shape::{Level, Region, Shape, face_count, face_of, is_multisampled, mip_size, texture_target};
pub use table::{TextureKey, Textures};
pub use texture::{Backing, Scratch, Texture};
pub use transfers::{Location, copy_texels, upload, upload_from_buffer};
