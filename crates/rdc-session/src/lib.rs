//! An open capture, and every question that can be asked of it. The page and the command line are both clients of a
//! [`Session`], so their answers cannot differ.
//!
//! ```text
//! client -> Query -> Session -> indexes, each built on first use -> rdc-views, rdc-core
//!    \-> replay: the bytes for Session::settle and for a Fetch
//! ```
//!
//! A session does no I/O beyond reading its capture. Where only replay knows some bytes, it says which, and the client
//! reads them in its own way: a command blocks on its replay process, and the page's socket is on another thread.
//!
//! ```no_run
//! use rdc_session::{Session, queries::state};
//!
//! let session = Session::new(rdc_core::Capture::open(std::fs::read("frame.rdc")?)?);
//! let report = session.ask(state::Pipeline { eid: 21 })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `cargo run -p rdc-session --example draws` runs a whole program.

mod error;
mod fetch;
pub mod filter;
mod indexes;
pub mod queries;
mod query;
mod session;

pub use self::{
    error::{Error, Result},
    fetch::{At, Fetch, ReadsBuffers, read_command},
    query::{Described, Early, Query, Registry},
    session::{Extent, Session},
};
