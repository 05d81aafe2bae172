//! A texture as a file: all its images without loss in DDS, KTX2 or EXR, or one of them as PNG.
//!
//! A [`Whole`] says which images there are, [`Images`] reads them one at a time through its client, from the capture or
//! from replay, and an [`Encoding`] says in which format the container holds them.

mod dds;
mod encoding;
mod exr;
mod images;
mod ktx2;
mod png;
mod texels;
mod whole;

pub use self::{
    encoding::{Encoding, Options},
    images::Images,
    png::{Png, Range},
    texels::from_replay,
    whole::{Whole, index_of},
};
