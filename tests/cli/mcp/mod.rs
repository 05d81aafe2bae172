//! `rdscope mcp`

mod answers;
mod guards;
mod protocol;

use serde_json::Value;

use crate::support::{agent::Agent, fixture};

fn on_cpu(scene: &str) -> Agent {
    Agent::start(&[&fixture(scene), "--device", "cpu"])
}

/// One field of each of an answer's rows.
fn column(rows: &Value, name: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}
