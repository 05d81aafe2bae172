//! The gates' verdicts, for a terminal, for a CI server and for a job's page.

pub mod junit;
pub mod markdown;
pub mod text;
