//! Counters: the queries that go round the spans of a run, and the readings that come of them.
//!
//! [`builtin`] has the counters of core Vulkan, [`hardware`] those of `VK_KHR_performance_query`, and [`live`] times a
//! frame that replays over and over.

pub mod builtin;
mod clock;
pub mod hardware;
pub mod live;
pub mod machine_code;
pub mod overheads;
mod queries;
mod reach;
pub mod stamps;
