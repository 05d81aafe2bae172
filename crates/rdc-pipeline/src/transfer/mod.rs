//! Clears, copies, blits, resolves and mips. Where a texture is both source and target, the source is a clone of it.
//!
//! Each works plane by plane, on the part of its box that is there. What covers a whole image replaces or shares it.

mod blit;
mod clear;
mod conversion;
mod copy;
mod images;
mod packed;
mod region;
mod resolve;
#[cfg(test)]
mod tests;

pub use self::{
    blit::{blit, generate_mips},
    clear::{clear, clear_pattern},
    copy::copy,
    packed::{download, upload},
    resolve::resolve,
};
