//! Answers in the form that people and programs are given them. Nothing here prints, or names a flag.

pub mod buffer_table;
pub mod columns;
pub mod pixels;
pub mod shader_text;
pub mod state_text;
