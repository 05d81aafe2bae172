//! The page, and the workers behind it.
//!
//! ```text
//! app -> session -> panels, made of widgets
//!           |-> worker   a Query, answered by the rdc_session::Session that holds the capture
//!           |-> jobs     a Job, run in a second module that is loaded on demand and may crash alone
//!           \-> sidecar  replay, over a WebSocket or else from
//!               \-> cpu  the device in this tab, in a third module
//! ```
//!
//! The page and the capture's worker run `bin/page.rs`; the jobs' worker runs `bin/decoders.rs`, and the device's
//! the `web-cpu` package. The linker keeps in each only what it reaches, and most panels are split off to come
//! [`later`].

pub mod app;
pub mod cpu;
pub mod finding;
pub mod jobs;
pub mod later;
pub mod navigator;
pub mod panels;
pub mod prelude;
pub mod saving;
pub mod session;
pub mod sidecar;
pub mod widgets;
pub mod worker;
