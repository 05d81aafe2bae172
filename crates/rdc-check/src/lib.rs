//! Says what is wrong with a frame.
//!
//! ```text
//! model    what rules can ask of a frame; the `cpu` device answers
//! rules    one file for each rule, and the table of them all
//! context  what a rule has at hand, and where it reports
//! code     where each thing that a shader reads ends up
//! uses     the parts of textures that an event reads, writes or replaces
//! found    problems with their repeats, and their order
//! checker  takes the rules through the frame, a slice at a time
//! ```
//!
//! The frame is gone through twice: by the rules that only read, and then by those that run shaders.

#![forbid(unsafe_code)]

mod checker;
mod code;
mod context;
mod facts;
mod features;
mod found;
mod model;
mod rule;
mod rules;
mod uses;

pub use self::{
    checker::Checker,
    model::{Code, Drawn, Event, Lookups, Model, Uses, Work},
    rules::{describe_rules, require_rule},
};
